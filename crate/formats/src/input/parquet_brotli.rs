//! Row groups with Brotli pages. The `parquet` crate's own support would add an encoder to the package, so it is told
//! that the pages are not compressed, and they are decompressed here.

use std::io::Read;
use std::sync::Arc;

use brotli_decompressor::Decompressor;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReader, RowGroups};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_field_levels};
use parquet::basic::Compression;
use parquet::column::page::{Page, PageIterator, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, RowGroupMetaData};
use parquet::file::serialized_reader::SerializedPageReader;

use super::parquet_ranges::Fetched;

/// A page's header has 31 bits for its size.
const MOST_PAGE_BYTES: u64 = i32::MAX as u64;

pub(super) fn is_brotli(column: &ColumnChunkMetaData) -> bool {
    matches!(column.compression(), Compression::BROTLI(_))
}

pub(super) fn batches(
    metadata: &ArrowReaderMetadata,
    group: usize,
    bytes: Fetched,
    mask: ProjectionMask,
    rows: usize,
) -> Result<ParquetRecordBatchReader> {
    let levels = parquet_to_arrow_field_levels(metadata.parquet_schema(), mask, Some(metadata.schema().fields()))?;
    let file = metadata.metadata();
    ParquetRecordBatchReader::try_new_with_row_groups(
        &levels,
        &RowGroup { file, group: file.row_group(group), bytes: Arc::new(bytes) },
        rows,
        None,
    )
}

struct RowGroup<'a> {
    file: &'a ParquetMetaData,
    group: &'a RowGroupMetaData,
    bytes: Arc<Fetched>,
}

impl RowGroups for RowGroup<'_> {
    fn num_rows(&self) -> usize {
        self.group.num_rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>> {
        let column = self.group.column(leaf);
        let pages =
            |column: &ColumnChunkMetaData| SerializedPageReader::new(self.bytes.clone(), column, self.num_rows(), None);
        let pages: Box<dyn PageReader> = if is_brotli(column) {
            Box::new(BrotliPages(pages(
                &column.clone().into_builder().set_compression(Compression::UNCOMPRESSED).build()?,
            )?))
        } else {
            Box::new(pages(column)?)
        };
        Ok(Box::new(OneChunk(Some(pages))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.group))
    }

    fn metadata(&self) -> &ParquetMetaData {
        self.file
    }
}

struct OneChunk(Option<Box<dyn PageReader>>);

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageIterator for OneChunk {}

struct BrotliPages(SerializedPageReader<Fetched>);

impl PageReader for BrotliPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(mut page) = self.0.get_next_page()? else { return Ok(None) };
        // The second version of pages has its levels before what is compressed.
        let (buffer, start) = match &mut page {
            Page::DataPageV2 { is_compressed: false, .. } => return Ok(Some(page)),
            Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, .. } => {
                (buf, *def_levels_byte_len as usize + *rep_levels_byte_len as usize)
            }
            Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. } => (buf, 0),
        };
        let cut_short = || ParquetError::EOF("a page is shorter than its levels".into());
        let (levels, compressed) = buffer.split_at_checked(start).ok_or_else(cut_short)?;
        let mut plain = levels.to_vec();
        if !compressed.is_empty() {
            Decompressor::new(compressed, 1 << 16).take(MOST_PAGE_BYTES).read_to_end(&mut plain)?;
        }
        *buffer = plain.into();
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.0.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.0.skip_next_page()
    }
}

impl Iterator for BrotliPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
