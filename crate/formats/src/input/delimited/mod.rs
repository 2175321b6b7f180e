//! CSV and TSV.

mod index;
mod layout;
mod parser;
mod splitter;

use std::sync::Arc;

use headrace_columns::{DataType, Field, Header, Result, bail};
use headrace_pipeline::Pipe;
use layout::Layout;
use parser::PieceParser;
use splitter::{Cell, Splitter};

use super::bytes::{ByteStream, PIECE_BYTES};
use super::guess::{Guess, Habits, Reading};
use super::matching::match_names;
use super::pipe::{Outlet, read_pieces};
use super::spelling::Spelling;
use super::{BYTES_PER_ROW, Input, ReadOptions, Source, distinct_names};
use crate::names::{Dialect, leaves};

const SAMPLE_BYTES: usize = 256 << 10;

/// What becomes of one field of each row.
#[derive(Clone, Copy)]
struct Target {
    /// Its position among the leaves of the header.
    leaf: usize,
    spelling: Spelling,
    is_inferred: bool,
}

pub(super) struct Delimited {
    source: Source,
    layout: Layout,
    header: Header,
    targets: Vec<Option<Target>>,
    is_sampled: bool,
}

pub(super) async fn open(source: Source, dialect: Dialect, header_rows: usize) -> Result<Delimited> {
    let layout = Layout::find(&source, dialect, header_rows).await?;
    let (guesses, is_sampled) = survey(&source, &layout).await?;
    let habits = Habits::new(&guesses.iter().collect::<Vec<_>>(), &source);
    let mut targets = Vec::new();
    let header = if let Some(header) = source.columns.given() {
        let fields: Vec<Field> = header.iter().flat_map(|field| leaves(field, layout.dialect)).collect();
        let found = match &layout.names {
            Some(names) => match_names(&distinct_names(names.iter().cloned()), &fields, &source.columns)?,
            None => (0..fields.len()).map(Some).collect(),
        };
        for (index, leaf) in found.into_iter().enumerate() {
            let guess = guesses.get(index).cloned().unwrap_or_default();
            let target = leaf.map(|leaf| {
                let (_, spelling) = habits.settle(&guess, &fields[leaf].name, Some(&fields[leaf].data_type))?;
                Ok(Target { leaf, spelling, is_inferred: false })
            });
            targets.push(target.transpose()?);
        }
        header.clone()
    } else {
        if layout.width == 0 {
            bail!(CANNOT_EXTRACT_TABLE_STRUCTURE, "The file has no rows to infer its columns from");
        }
        let names =
            distinct_names(layout.names.clone().unwrap_or_else(|| vec![String::new(); layout.width]).into_iter());
        let (hints, mut fields) = (source.hints()?, Vec::new());
        for (leaf, (name, guess)) in names.into_iter().zip(&guesses).enumerate() {
            let hint = hints.position(&name).map(|at| &hints[at].data_type);
            let given: Option<&DataType> = hint.or(layout.types.as_ref().map(|types| &types[leaf]));
            let (data_type, spelling) = habits.settle(guess, &name, given)?;
            targets.push(Some(Target { leaf, spelling, is_inferred: given.is_none() }));
            fields.push(Field::new(name, data_type));
        }
        if fields.iter().any(|field| leaves(field, layout.dialect).len() > 1) {
            bail!(NOT_IMPLEMENTED, "A tuple takes several fields of CSV: give the whole structure");
        }
        source.hinted(fields)?
    };
    Ok(Delimited { source, layout, header, targets, is_sampled })
}

/// A guess for each field, and whether the file goes on after the rows that they come from.
async fn survey(source: &Source, layout: &Layout) -> Result<(Vec<Guess>, bool)> {
    let (mut guesses, zone) = (vec![Guess::default(); layout.width], &source.settings.session_timezone);
    let mut budget = source.sample_bytes(SAMPLE_BYTES as u64);
    let step = budget.clamp(1 << 12, PIECE_BYTES as u64) as usize;
    let mut stream = ByteStream::text(source)?;
    stream.skip(layout.start, step).await?;
    while budget > 0 {
        let Some(rows) = stream.next_rows(step, &|text| layout.whole_rows(text)).await? else { break };
        let mut splitter = layout.splitter(&rows.text);
        while !splitter.rest.is_empty() {
            layout.skip_blanks(&mut splitter);
            let line = rows.line_at(rows.text.len() - splitter.rest.len());
            // The parser reports a malformed row.
            match splitter.row() {
                Ok(row) if row.len() < layout.width || row[layout.width..].iter().any(|cell| !cell.text.is_empty()) => {
                }
                Ok(row) => {
                    for (guess, cell) in guesses.iter_mut().zip(&row).filter(|(_, cell)| !cell.is_blank()) {
                        guess.add(layout.trimmed(cell.text), layout.reading(cell), line, zone);
                    }
                }
                Err(_) => splitter.skip_line(),
            }
        }
        budget = budget.saturating_sub(rows.text.len().max(step) as u64);
    }
    Ok((guesses, !stream.is_at_end()))
}

impl Layout {
    fn splitter<'a>(&self, text: &'a [u8]) -> Splitter<'a> {
        Splitter { rest: text, dialect: self.dialect, separator: self.separator }
    }

    fn whole_rows(&self, text: &[u8]) -> usize {
        self.splitter(text).whole_rows().unwrap_or(0)
    }

    #[inline]
    fn skip_blanks(&self, splitter: &mut Splitter<'_>) {
        if self.is_detected {
            splitter.skip_empty_rows();
        } else {
            splitter.skip_blank_lines();
        }
    }

    /// A field without the spaces that people leave around a number or a date.
    #[inline]
    fn trimmed<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        if self.is_detected { text.trim_ascii() } else { text }
    }

    fn reading(&self, cell: &Cell<'_>) -> Reading {
        // A number with the separator in it has to be quoted.
        let is_marked =
            cell.is_quoted && self.quotes_mark_text && !(self.is_detected && cell.text.contains(&self.separator));
        if is_marked { Reading::Quoted } else { Reading::Anything }
    }
}

impl Delimited {
    async fn fetch_pieces(self: Arc<Self>, options: ReadOptions, outlet: Outlet) -> Result<()> {
        let mut stream = ByteStream::text(&self.source)?;
        stream.skip(self.layout.start, PIECE_BYTES).await?;
        while let Some(rows) = stream.next_rows(PIECE_BYTES, &|text| self.layout.whole_rows(text)).await? {
            let mut parser = PieceParser::new(self.clone(), options.clone(), rows);
            outlet.send(Box::new(move || parser.next_chunk()), stream.take_progress(), 0).await;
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
        read_pieces(options.header(&self.header), streams, |outlet| Box::pin(self.fetch_pieces(options, outlet)))
    }

    fn estimated_rows(&self) -> u64 {
        self.source.file.size() / BYTES_PER_ROW
    }

    fn is_sampled(&self) -> bool {
        self.is_sampled
    }
}
