//! Reading files. Opening one settles its format and columns. Reading it fetches pieces in order, which any number
//! of threads decode.

mod bad_rows;
mod blocks;
mod bytes;
mod conversion;
mod decoding;
mod delimited;
mod detection;
mod guess;
mod inflating;
mod json;
mod json_items;
mod kinds;
mod matching;
mod memory_file;
mod misfits;
mod notes;
mod null_words;
mod parquet;
mod parquet_brotli;
mod parquet_dictionaries;
mod parquet_footer;
mod parquet_int96;
mod parquet_ranges;
mod pipe;
mod several;
mod sheet_facts;
mod spelling;
mod units;
mod whole_rows;
pub(crate) mod workbook;

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::Poll;

pub use bad_rows::{BadRow, BadRows};
use headrace_columns::host::File;
use headrace_columns::{Column, DataType, Field, Header, Result, Settings, bail, error, modules};
use headrace_functions::resolve_type;
use headrace_pipeline::Pipe;
use headrace_sql::ast::ColumnDef;
pub use memory_file::MemoryFile;
pub use notes::{Note, NoteKind};
pub use several::*;

use crate::names::Format;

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
    pub table: TableHints,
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
        let mark_count = if self.marks_missing { self.columns.len() } else { 0 };
        let marks = (0..mark_count).map(|_| Field::new("missing", DataType::UInt8));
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
    fn min_max(&self, _column: usize) -> Option<[Column; 2]> {
        None
    }
}

type PendingInput = Pin<Box<dyn Future<Output = Result<Arc<dyn Input>>>>>;

impl Source {
    /// Behind a pointer, the code of every format is compiled once, and not into each caller.
    #[inline(never)]
    pub fn open(self) -> PendingInput {
        Box::pin(self.open_in_format())
    }

    async fn open_in_format(self) -> Result<Arc<dyn Input>> {
        let (format, header_rows) = match &self.format {
            Some(name) => Format::named(name)?,
            None => (detection::detect_format(&self).await?, 0),
        };
        match format {
            Format::Delimited(dialect) => Ok(Arc::new(delimited::open(self, dialect, header_rows, None).await?)),
            Format::Json(json) => Ok(Arc::new(json::open(self, json, header_rows).await?)),
            Format::Xlsx => {
                modules::Files::run_async(|| async { Ok(Arc::new(workbook::open(self).await?) as _) }).await
            }
            Format::LineAsString | Format::JsonAsString => modules::Formats::run(|| {
                conversion::wrap(Arc::new(whole_rows::open(self.clone(), format == Format::JsonAsString)?), &self)
            }),
            Format::Parquet => {
                modules::Parquet::run_async(|| async { conversion::wrap(Arc::new(parquet::open(&self).await?), &self) })
                    .await
            }
            Format::Arrow | Format::ArrowStream | Format::Native => {
                let blocks = || blocks::open(self.clone(), format == Format::Native);
                modules::Formats::run_async(|| async { conversion::wrap(Arc::new(blocks().await?), &self) }).await
            }
            _ => bail!(NOT_IMPLEMENTED, "Reading the format {} is not implemented", self.format.unwrap_or_default()),
        }
    }

    /// In lower case, and before that of any compression.
    fn extension(&self) -> String {
        let name = self.name.to_ascii_lowercase();
        let name = [".gz", ".gzip", ".zst", ".zstd"].iter().fold(&name[..], |name, end| name.trim_end_matches(end));
        name.rsplit_once('.').unwrap_or_default().1.into()
    }

    /// Whether words such as `NA` are NULL, and what else ClickHouse would take literally is read as it was meant.
    fn is_lenient(&self) -> bool {
        self.format.is_none() || self.settings.input_format_lenient_inference
    }

    /// The inferred columns, but with the types that the settings give for some of them.
    fn hinted(&self, mut fields: Vec<Field>) -> Result<Header> {
        if self.settings.input_format_lenient_inference && !self.table.leaves_blanks_untyped {
            fields.iter_mut().for_each(|field| field.data_type = storable(&field.data_type));
        }
        for hint in self.hints()?.iter() {
            let Some(position) = fields.iter().position(|field| field.name == hint.name) else {
                if self.table.types.position(&hint.name).is_some() {
                    continue;
                }
                let error = error!(THERE_IS_NO_COLUMN, "A type is given for {}, which is not in the file", hint.name);
                return Err(error.suggest(&hint.name, fields.iter().map(|field| field.name.as_str())));
            };
            fields[position] = hint.clone();
        }
        Ok(Header::new(fields))
    }

    fn hints(&self) -> Result<Header> {
        let stated = stated_types(&self.settings)?;
        let others = stated.iter().filter(|field| self.table.types.position(&field.name).is_none());
        let hints: Header = self.table.types.iter().chain(others).cloned().collect();
        // A blank must not become 0.
        let nullable = |hint: &Field| match hint.data_type.as_tuple() {
            None => Field::new(&hint.name, hint.data_type.make_nullable()),
            Some(_) => hint.clone(),
        };
        Ok(if self.is_lenient() { hints.iter().map(nullable).collect() } else { hints })
    }

    fn sample_bytes(&self, usual: u64) -> u64 {
        Some(self.settings.input_format_max_bytes_to_read_for_schema_inference)
            .filter(|&most| most > 0)
            .unwrap_or(usual)
    }
}

/// No table can have a column of nothing but NULL, so that becomes text, as where a file gives no types.
fn storable(data_type: &DataType) -> DataType {
    match data_type.base() {
        DataType::Nothing => DataType::String.make_nullable(),
        _ => data_type.map_children(&storable),
    }
}

/// Lets the engine end its time slice, or the call, in long work that waits for nothing.
async fn pause() {
    let mut has_paused = false;
    poll_fn(|task| {
        if std::mem::replace(&mut has_paused, true) {
            return Poll::Ready(());
        }
        task.waker().wake_by_ref();
        Poll::Pending
    })
    .await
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

/// Marks a row in which the file has NULL for a column that is not nullable. A value that is only absent is marked 1.
pub const NULL_MARK: u8 = 2;
