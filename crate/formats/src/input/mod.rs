//! Reading files. Opening one settles its format and columns. Reading it fetches pieces in order, which any number
//! of threads decode.

mod bad_rows;
mod blocks;
mod bytes;
mod conversion;
mod delimited;
mod guess;
mod json;
mod matching;
mod memory_file;
mod notes;
mod parquet;
mod parquet_footer;
mod pipe;
mod spelling;

use std::sync::Arc;

pub use bad_rows::{BadRow, BadRows};
use bytes::{ByteStream, fetch};
use headrace_columns::host::File;
use headrace_columns::{Column, DataType, Field, Header, Result, Settings, bail, error};
use headrace_functions::resolve_type;
use headrace_pipeline::Pipe;
use headrace_sql::ast::ColumnDef;
pub(crate) use matching::distinct_names;
pub use memory_file::MemoryFile;
pub use notes::{Note, NoteKind};

use crate::names::{Dialect, Format};

/// Only for guessing how many rows a file has.
const BYTES_PER_ROW: u64 = 64;

/// A file, and all that is said of it before it is opened.
#[derive(Clone)]
pub struct Source {
    pub file: Arc<dyn File>,
    /// Its extension hints at the format. It may be empty.
    pub name: String,
    /// Without one, the file is taken for something that a person saved, and its layout is detected.
    pub format: Option<String>,
    /// Whether times that Date and DateTime cannot hold are nanoseconds or else text, as in ClickHouse's table functions.
    pub infers_nanoseconds: bool,
    pub columns: Columns,
    pub settings: Arc<Settings>,
}

#[derive(Clone)]
pub enum Columns {
    Inferred,
    /// The file may have others too.
    Structure(Header),
    /// Each column of the file must be one of these.
    Table(Header),
}

impl Columns {
    fn given(&self) -> Option<&Header> {
        if let Columns::Structure(header) | Columns::Table(header) = self { Some(header) } else { None }
    }
}

#[derive(Clone)]
pub struct ReadOptions {
    /// The positions in the header of the columns to give.
    pub columns: Vec<usize>,
    /// Whether each column adds a UInt8 column after them all, which is 1 where the file has no value and the
    /// column's DEFAULT should be used.
    pub marks_missing: bool,
    /// A byte for each of [`Input::row_groups`], which is 0 to leave it out.
    pub row_groups: Option<Vec<u8>>,
    pub bad_rows: Arc<BadRows>,
    /// How many pieces may be decoded at once.
    pub streams: usize,
    pub block_rows: usize,
}

impl ReadOptions {
    /// The columns of the chunks that are read.
    fn header(&self, all: &Header) -> Header {
        let marks = self.columns.iter().filter(|_| self.marks_missing).map(|_| Field::new("missing", DataType::UInt8));
        self.columns.iter().map(|&at| all[at].clone()).chain(marks).collect()
    }
}

/// An open file.
pub trait Input: Send + Sync {
    fn header(&self) -> &Header;

    /// One stream, in the file's order.
    fn read(self: Arc<Self>, options: ReadOptions) -> Pipe;

    fn estimated_rows(&self) -> u64;

    /// Whether more of the file than was looked at could change the columns or how they are read.
    fn is_sampled(&self) -> bool {
        false
    }

    /// What was left out or found, in the order of the lines. It is complete once the file has been read.
    fn notes(&self) -> Vec<Note> {
        Vec::new()
    }

    /// The parts that can be left out. Only Parquet has any.
    fn row_groups(&self) -> usize {
        0
    }

    /// A column's least and greatest value in each row group.
    fn extremes(&self, _column: usize) -> Option<[Column; 2]> {
        None
    }
}

impl Source {
    pub async fn open(self) -> Result<Arc<dyn Input>> {
        let (format, header_rows) = match &self.format {
            Some(name) => Format::named(name)?,
            None => (self.detect_format().await?, 0),
        };
        Ok(match format {
            Format::Delimited(dialect) => Arc::new(delimited::open(self, dialect, header_rows).await?),
            Format::Json(json) => Arc::new(json::open(self, json, header_rows).await?),
            Format::Parquet => conversion::wrap(Arc::new(parquet::open(&self).await?), &self)?,
            Format::Arrow | Format::ArrowStream | Format::Native => {
                conversion::wrap(Arc::new(blocks::open(self.clone(), format == Format::Native).await?), &self)?
            }
            _ => bail!(NOT_IMPLEMENTED, "Reading the format {} is not implemented", self.format.unwrap_or_default()),
        })
    }

    /// In lower case, and before that of any compression.
    fn extension(&self) -> String {
        let name = self.name.to_ascii_lowercase();
        let name = [".gz", ".gzip", ".zst", ".zstd"].iter().fold(&name[..], |name, end| name.trim_end_matches(end));
        name.rsplit_once('.').unwrap_or_default().1.into()
    }

    async fn detect_format(&self) -> Result<Format> {
        let extension = self.extension();
        match &extension[..] {
            "parquet" => return Ok(Format::Parquet),
            "native" => return Ok(Format::Native),
            _ => {}
        }
        let unreadable = |what: &str| error!(CANNOT_DETECT_FORMAT, "The file is {what}");
        match &fetch(&self.file, 0, 8).await?[..] {
            [b'P', b'A', b'R', b'1', 0x15, ..] => return Ok(Format::Parquet),
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] | [0xFF, 0xFF, 0xFF, 0xFF, ..] => return Ok(Format::Arrow),
            [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => {
                return Err(unreadable("a workbook or a ZIP archive: save it as CSV, or unpack it"));
            }
            [b'B', b'Z', b'h', _, b'1', b'A', ..] | [0xFD, b'7', b'z', b'X', b'Z', ..] => {
                return Err(unreadable("compressed with bzip2 or xz, and only gzip and zstd can be read"));
            }
            _ if matches!(&extension[..], "arrow" | "arrows" | "feather") => return Ok(Format::Arrow),
            _ => {}
        }
        let head = ByteStream::text(self)?.next(1 << 12).await?.unwrap_or_default();
        let head = head.trim_ascii_start();
        let is_tag = |tag: &str| head.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag.as_bytes()));
        let is_json = match head {
            [b'{' | b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [b'"' | b'{' | b'[' | b']' | b'}', ..]),
            _ => false,
        };
        Ok(match &extension[..] {
            _ if is_tag("<!doctype html") || is_tag("<html") => return Err(unreadable("a web page, not data")),
            "json" | "jsonl" | "ndjson" | "geojson" => Format::named("JSON")?.0,
            "tsv" | "tab" => Format::Delimited(Dialect::Tsv),
            other if is_json && other != "csv" => Format::named("JSON")?.0,
            other if head.contains(&0) && other != "csv" => {
                return Err(unreadable("in no known format: name one with the option `format`"));
            }
            _ => Format::Delimited(Dialect::Csv),
        })
    }

    /// The inferred columns, but with the types that the settings give for some of them.
    fn hinted(&self, mut fields: Vec<Field>) -> Result<Header> {
        for hint in self.hints()?.iter() {
            let Some(position) = fields.iter().position(|field| field.name == hint.name) else {
                let error = error!(THERE_IS_NO_COLUMN, "A type is given for {}, which is not in the file", hint.name);
                return Err(error.suggest(&hint.name, fields.iter().map(|field| field.name.as_str())));
            };
            fields[position] = hint.clone();
        }
        Ok(Header::new(fields))
    }

    fn hints(&self) -> Result<Header> {
        match &self.settings.schema_inference_hints[..] {
            "" => Ok(Header::default()),
            hints => parse_structure(hints, &self.settings),
        }
    }

    fn sample_bytes(&self, usual: u64) -> u64 {
        Some(self.settings.input_format_max_bytes_to_read_for_schema_inference)
            .filter(|&most| most > 0)
            .unwrap_or(usual)
    }
}

/// The columns that a text such as `id UInt32, name String` lists.
pub fn parse_structure(text: &str, settings: &Settings) -> Result<Header> {
    let field_of = |column: ColumnDef| match (&column.data_type, &column.default) {
        (Some(name), None) => Ok(Field::new(column.name, resolve_type(name, settings)?)),
        _ => bail!(NOT_IMPLEMENTED, "The structure of a table function takes a type, and no default, for each column"),
    };
    let fields = headrace_sql::parse_columns(text).and_then(|columns| columns.into_iter().map(field_of).collect());
    fields.map_err(|error| error.without_span())
}

/// In the marks of missing values, which are otherwise 1: the file has NULL for a column that cannot hold it.
pub const NULL_MARK: u8 = 2;
