//! Reading CSV and TSV. One reader cuts the file into pieces of whole rows, and any number of parsers convert them.

mod infer;
mod layout;
mod memory_file;
mod parser;
mod pipe;
mod reader;
mod splitter;

use std::sync::Arc;

use headrace_columns::host::File;
use headrace_columns::{DataType, Field, Header, Result, bail};

pub use infer::infer_schema;
pub use memory_file::MemoryFile;
use parser::PieceParser;
pub use pipe::read_file;
use reader::{Piece, PieceReader};

use crate::names::{self, Dialect};

/// A format, and what is known of how one file uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InputFormat {
    dialect: Dialect,
    /// `None` until the text has been seen.
    separator: Option<u8>,
    heading: Heading,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Heading {
    /// The format's name promises none, but a row of names is recognized.
    Unlikely,
    /// Only the file's extension is known.
    Likely,
    /// This many rows, the first of which names the columns.
    Named(usize),
    /// This many rows, from which the schema was inferred.
    Inferred(usize),
}

impl InputFormat {
    pub fn named(name: &str) -> Result<InputFormat> {
        let (dialect, header_rows) = names::delimited(name).ok_or_else(|| names::unavailable(name, "input"))?;
        let heading = if header_rows == 0 { Heading::Unlikely } else { Heading::Named(header_rows) };
        Ok(InputFormat { dialect, separator: (dialect != Dialect::Csv).then_some(b'\t'), heading })
    }

    /// The format that a file's extension stands for.
    pub fn of_file(file_name: &str) -> Result<InputFormat> {
        let extension = file_name.rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase();
        let name = match extension.as_str() {
            "csv" | "psv" | "txt" => "CSV",
            "tsv" | "tab" => "TSV",
            "json" | "jsonl" | "ndjson" => "JSONEachRow",
            "parquet" => "Parquet",
            "arrow" | "feather" => "Arrow",
            "gz" | "zst" | "bz2" | "xz" | "zip" => {
                bail!(NOT_IMPLEMENTED, "Reading compressed files is not implemented")
            }
            _ => bail!(
                CANNOT_DETECT_FORMAT,
                "The name {file_name} does not tell the format: give it, as in file('{file_name}', CSV)"
            ),
        };
        Ok(InputFormat { heading: Heading::Likely, ..InputFormat::named(name)? })
    }
}

#[derive(Clone)]
pub struct ReadOptions {
    pub file: Arc<dyn File>,
    pub format: InputFormat,
    /// Every column of the file.
    pub schema: Header,
    /// The positions in `schema` of the columns to convert.
    pub columns: Vec<usize>,
    /// Positions in `schema`. Each adds a UInt8 column after `columns`, which is 1 where the field was empty or absent
    /// and the column's DEFAULT should be used.
    pub mark_missing: Vec<usize>,
    /// How many parsers may work at once.
    pub streams: usize,
    pub block_rows: usize,
}

impl ReadOptions {
    /// The columns of the chunks that are read.
    pub fn header(&self) -> Header {
        let marks = self
            .mark_missing
            .iter()
            .map(|&at| Field::new(format!("{}.missing", self.schema[at].name), DataType::UInt8));
        self.columns.iter().map(|&at| self.schema[at].clone()).chain(marks).collect()
    }
}
