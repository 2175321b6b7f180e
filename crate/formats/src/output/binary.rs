//! Parquet, Arrow and Native. Their writers fill a vector, which is emptied after each call.

use arrow_ipc::writer::{FileWriter, StreamWriter};
use headrace_columns::{Chunk, Error, Header, Result, Settings, error};
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::properties::WriterProperties;

use super::OutputFormat;
use crate::arrow::Exporter;
use crate::native;

const ROW_GROUP_ROWS: usize = 1 << 18;
const ROW_GROUP_BYTES: usize = 64 << 20;

fn failed(problem: impl ToString) -> Error {
    error!(BAD_ARGUMENTS, "Cannot write the result: {}", problem.to_string())
}

pub(super) struct Parquet(Exporter, ArrowWriter<Vec<u8>>);

impl Parquet {
    pub fn new(header: &Header, settings: &Settings) -> Result<Parquet> {
        let exporter = Exporter::new(header, settings.output_format_parquet_string_as_string, "parquet")?;
        let properties = WriterProperties::builder().set_compression(Compression::ZSTD(ZstdLevel::default())).build();
        let writer = ArrowWriter::try_new(Vec::new(), exporter.schema.clone(), Some(properties)).map_err(failed)?;
        Ok(Parquet(exporter, writer))
    }
}

impl OutputFormat for Parquet {
    fn chunk(&mut self, chunk: &Chunk, out: &mut Vec<u8>) -> Result<()> {
        let Parquet(exporter, writer) = self;
        writer.write(&exporter.batch(chunk)?).map_err(failed)?;
        if writer.in_progress_rows() >= ROW_GROUP_ROWS || writer.in_progress_size() >= ROW_GROUP_BYTES {
            writer.flush().map_err(failed)?;
        }
        out.append(writer.inner_mut());
        Ok(())
    }

    fn suffix(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.1.finish().map_err(failed)?;
        out.append(self.1.inner_mut());
        Ok(())
    }
}

enum ArrowContainer {
    File(FileWriter<Vec<u8>>),
    Stream(StreamWriter<Vec<u8>>),
}

/// Not compressed, since Arrow's JavaScript library could then not read it.
pub(super) struct Arrow(Exporter, ArrowContainer);

impl Arrow {
    pub fn new(header: &Header, is_file: bool, settings: &Settings) -> Result<Arrow> {
        let exporter = Exporter::new(header, settings.output_format_arrow_string_as_string, "arrow")?;
        let container = match is_file {
            true => FileWriter::try_new(Vec::new(), &exporter.schema).map(ArrowContainer::File),
            false => StreamWriter::try_new(Vec::new(), &exporter.schema).map(ArrowContainer::Stream),
        };
        Ok(Arrow(exporter, container.map_err(failed)?))
    }
}

impl OutputFormat for Arrow {
    fn chunk(&mut self, chunk: &Chunk, out: &mut Vec<u8>) -> Result<()> {
        let batch = self.0.batch(chunk)?;
        let written = match &mut self.1 {
            ArrowContainer::File(writer) => writer.write(&batch).map(|()| writer.get_mut()),
            ArrowContainer::Stream(writer) => writer.write(&batch).map(|()| writer.get_mut()),
        };
        written.map(|bytes| out.append(bytes)).map_err(failed)
    }

    fn suffix(&mut self, out: &mut Vec<u8>) -> Result<()> {
        let written = match &mut self.1 {
            ArrowContainer::File(writer) => writer.finish().map(|()| writer.get_mut()),
            ArrowContainer::Stream(writer) => writer.finish().map(|()| writer.get_mut()),
        };
        written.map(|bytes| out.append(bytes)).map_err(failed)
    }
}

pub(super) struct Native {
    header: Header,
    has_block: bool,
}

impl Native {
    pub fn new(header: &Header) -> Result<Native> {
        header.iter().try_for_each(|field| native::check_type(&field.data_type))?;
        Ok(Native { header: header.clone(), has_block: false })
    }
}

impl OutputFormat for Native {
    fn chunk(&mut self, chunk: &Chunk, out: &mut Vec<u8>) -> Result<()> {
        native::write_block(&self.header, chunk, out);
        self.has_block = true;
        Ok(())
    }

    /// A result without rows still says what its columns are.
    fn suffix(&mut self, out: &mut Vec<u8>) -> Result<()> {
        if self.has_block { Ok(()) } else { self.chunk(&self.header.empty_chunk(), out) }
    }
}
