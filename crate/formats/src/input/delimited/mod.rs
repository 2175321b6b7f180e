//! CSV and TSV, and the sheets of workbooks once they have been turned into CSV.

mod head;
mod heading;
mod index;
mod layout;
mod leaf;
mod parser;
mod pieces;
mod scanner;
mod sniffing;
mod splitter;
mod survey;
mod totals;
mod usual;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use headrace_columns::{CompactSort, DataType, Field, Header, Result, bail};
use headrace_pipeline::Pipe;
use layout::Layout;
use parser::PieceParser;
use pieces::{Ending, Pieces};
use sniffing::find_layout;
use survey::{ColumnSurvey, SAMPLE_BYTES, survey};
pub(super) use totals::totals_label_words;

use super::bytes::PIECE_BYTES;
use super::guess::Conventions;
use super::matching::match_names;
use super::pipe::{PieceSender, read_pieces};
use super::sheet_facts::SheetFacts;
use super::spelling::Spelling;
use super::{BYTES_PER_ROW, Input, Note, NoteKind, ReadOptions, Source};
use crate::column_names::distinct_names;
use crate::names::{Dialect, leaves};

/// What becomes of one field of each row.
#[derive(Clone, Copy)]
struct Target {
    /// Its position among the leaves of the header.
    leaf: usize,
    spelling: Spelling,
    currency: Option<&'static str>,
    is_inferred: bool,
}

pub(super) struct Delimited {
    source: Source,
    layout: Layout,
    header: Header,
    targets: Vec<Option<Target>>,
    is_sampled: bool,
    /// About the columns.
    notes: Vec<Note>,
    ending: Ending,
    /// The number of the first line that was skipped for having only separators, or `u64::MAX`.
    first_empty_row: AtomicU64,
}

pub(super) async fn open(
    source: Source,
    dialect: Dialect,
    header_rows: usize,
    sheet: Option<Arc<SheetFacts>>,
) -> Result<Delimited> {
    let layout = find_layout(&source, dialect, header_rows, sheet).await?;
    let ending = Ending::new();
    let (columns, is_sampled) = survey(&source, &layout, &ending).await?;
    let unquoted = columns.iter().filter(|column| !column.is_quoted_text(&layout));
    let mut conventions = Conventions::new(&unquoted.map(|column| &column.guess).collect::<Vec<_>>(), &source);
    // Locales with a decimal comma separate fields by semicolons, and may write a thousand as `1.000`.
    conventions.points_may_be_thousands = layout.separator == b';' && source.is_lenient();
    let mut targets = Vec::new();
    let mut notes = Vec::new();
    let mut settle = |column: &ColumnSurvey, leaf: usize, name: &str, given: Option<&DataType>| -> Result<_> {
        let (data_type, spelling) = match given {
            None if column.is_quoted_text(&layout) => (DataType::String.make_nullable(), Spelling::Plain),
            _ => conventions.settle(&column.guess, name, given)?,
        };
        notes.extend(column.note(name, &data_type, given.is_none(), &layout));
        let is_inferred = given.is_none() || source.table.is_inferred(name);
        Ok((data_type, Target { leaf, spelling, currency: column.currency(), is_inferred }))
    };
    let header = if let Some(header) = source.columns.given() {
        let fields: Vec<Field> = header.iter().flat_map(|field| leaves(field, layout.dialect)).collect();
        let found = match &layout.names {
            Some(names) => match_names(&distinct_names(names.iter().cloned()), &fields, &source.columns)?,
            None => (0..fields.len()).map(Some).collect(),
        };
        for (index, leaf) in found.into_iter().enumerate() {
            let column = columns.get(index).cloned().unwrap_or_default();
            let settled = leaf.map(|leaf| settle(&column, leaf, &fields[leaf].name, Some(&fields[leaf].data_type)));
            targets.push(settled.transpose()?.map(|(_, target)| target));
        }
        header.clone()
    } else {
        if layout.width == 0 {
            bail!(CANNOT_EXTRACT_TABLE_STRUCTURE, "The file has no rows to infer its columns from");
        }
        let names =
            distinct_names(layout.names.clone().unwrap_or_else(|| vec![String::new(); layout.width]).into_iter());
        let hints = source.hints()?;
        let mut fields = Vec::new();
        for (leaf, (name, column)) in names.into_iter().zip(&columns).enumerate() {
            let hint = hints.position(&name).map(|at| &hints[at].data_type);
            let given = hint.or(layout.types.as_ref().map(|types| &types[leaf]));
            let (data_type, target) = settle(column, leaf, &name, given)?;
            targets.push(Some(target));
            fields.push(Field::new(name, data_type));
        }
        if fields.iter().any(|field| leaves(field, layout.dialect).len() > 1) {
            bail!(NOT_IMPLEMENTED, "A tuple takes several fields of CSV: give the whole structure");
        }
        source.hinted(fields)?
    };
    Ok(Delimited { source, layout, header, targets, is_sampled, notes, ending, first_empty_row: u64::MAX.into() })
}

impl Delimited {
    async fn fetch_pieces(self: Arc<Self>, options: ReadOptions, sender: PieceSender) -> Result<()> {
        let mut pieces = Pieces::new(&self.source, &self.layout, &self.ending, PIECE_BYTES).await?;
        while let Some(rows) = pieces.next().await? {
            let mut parser = PieceParser::new(self.clone(), options.clone(), rows);
            sender.send(Box::new(move || parser.next_chunk()), pieces.stream.take_progress(), 0).await;
        }
        Ok(())
    }
}

impl Input for Delimited {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(self: Arc<Self>, options: ReadOptions) -> Pipe {
        let streams = if self.source.file.size() < SAMPLE_BYTES as u64 { 1 } else { options.streams };
        read_pieces(options.header(&self.header), streams, |sender| Box::pin(self.fetch_pieces(options, sender)))
    }

    fn estimated_rows(&self) -> u64 {
        self.source.file.size() / BYTES_PER_ROW
    }

    fn is_sampled(&self) -> bool {
        self.is_sampled
    }

    fn notes(&self) -> Vec<Note> {
        let of_sheet = self.layout.sheet.iter().flat_map(|sheet| &sheet.notes);
        let ending = self.ending.get().into_iter().flatten();
        let mut notes: Vec<Note> =
            of_sheet.chain(&self.layout.notes).chain(&self.notes).chain(ending).cloned().collect();
        let line = self.first_empty_row.load(Relaxed);
        if line != u64::MAX {
            let message = "Rows that hold no value were left out, of which this is the first".into();
            notes.push(Note { kind: NoteKind::EmptyRows, line, column: None, message });
        }
        notes.compact_sort_by_key(|note| note.line);
        notes
    }
}
