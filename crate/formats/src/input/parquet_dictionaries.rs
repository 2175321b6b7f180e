//! Strings that a Parquet file has as a dictionary stay one.

use std::sync::Arc;

use arrow_data::ArrayData;
use arrow_schema::{DataType as Arrow, Schema};
use headrace_columns::{Column, DataType, Dictionary, DictionaryColumn};
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::basic::{Encoding, EncodingMask, Type as Physical};
use parquet::file::metadata::ColumnChunkMetaData;

use crate::arrow::column_of;

/// A writer gives up a dictionary that grows too large, and the reader would then have to build one.
fn is_all_coded(chunk: &ColumnChunkMetaData) -> bool {
    let is_coded =
        |pages: &EncodingMask| pages.is_only(Encoding::RLE_DICTIONARY) || pages.is_only(Encoding::PLAIN_DICTIONARY);
    let is_coded_by_list = || {
        chunk.encodings().any(|encoding| matches!(encoding, Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY))
            && !chunk.encodings().any(|encoding| matches!(encoding, Encoding::PLAIN | Encoding::DELTA_BYTE_ARRAY))
    };
    chunk.column_type() == Physical::BYTE_ARRAY
        && chunk.page_encoding_stats_mask().map_or_else(is_coded_by_list, is_coded)
}

/// Asks for codes in those of the columns that have nothing else in this row group. `None` if there are none such.
pub(super) fn with_dictionaries(
    metadata: &ArrowReaderMetadata,
    group: usize,
    columns: &[usize],
) -> Option<ArrowReaderMetadata> {
    let mut fields = metadata.schema().fields().to_vec();
    let mut has_any = false;
    for (leaf, chunk) in metadata.metadata().row_group(group).columns().iter().enumerate() {
        let column = metadata.parquet_schema().get_column_root_idx(leaf);
        let values = match fields[column].data_type() {
            Arrow::Utf8 | Arrow::LargeUtf8 | Arrow::Utf8View => Arrow::Utf8,
            Arrow::Binary | Arrow::LargeBinary | Arrow::BinaryView => Arrow::Binary,
            _ => continue,
        };
        if columns.contains(&column) && is_all_coded(chunk) {
            let coded = Arrow::Dictionary(Box::new(Arrow::Int32), Box::new(values));
            (fields[column], has_any) = (Arc::new((*fields[column]).clone().with_data_type(coded)), true);
        }
    }
    let options = has_any.then(|| ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields))))?;
    ArrowReaderMetadata::try_new(metadata.metadata().clone(), options).ok()
}

/// The last dictionary of one column, which the batches of a row group share.
#[derive(Default)]
pub(super) struct Dictionaries(Option<(ArrayData, Arc<Dictionary>)>);

impl Dictionaries {
    pub fn column_of(&mut self, data: &ArrayData, data_type: &DataType) -> Column {
        let (Arrow::Dictionary(keys, _), [entries]) = (data.data_type(), data.child_data()) else {
            return column_of(data, data_type);
        };
        let is_plain = **keys == Arrow::Int32 && *data_type.base() == DataType::String && entries.null_count() == 0;
        if !is_plain || entries.is_empty() || data.null_count() > 0 && !data_type.is_nullable() {
            return column_of(data, data_type);
        }
        let known = self.0.take().filter(|(known, _)| known.ptr_eq(entries));
        let read = || (entries.clone(), Dictionary::new(column_of(entries, &DataType::String).as_strings().clone()));
        let dictionary = self.0.insert(known.unwrap_or_else(read)).1.clone();
        // The reader has checked all codes but those under a NULL.
        let last = entries.len() as u32 - 1;
        let codes = data.buffer::<u32>(0)[..data.len()].iter().map(|&code| code.min(last)).collect();
        let coded = Column::Dictionary(DictionaryColumn { codes, dictionary });
        match data.nulls().filter(|nulls| nulls.null_count() > 0) {
            Some(nulls) => {
                Column::nullable(nulls.iter().map(|is_valid| u8::from(!is_valid)).collect::<Vec<_>>(), coded)
            }
            None if data_type.is_nullable() => coded.make_nullable(),
            None => coded,
        }
    }
}
