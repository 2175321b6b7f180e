//! The JSON formats.

mod cursor;
mod layout;
mod parser;
mod shape;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use cursor::Cursor;
use headrace_columns::text::write_json_quoted;
use headrace_columns::{Field, Header, Result, Settings, bail};
use headrace_pipeline::Pipe;
use layout::{Layout, each_item};
use parser::PieceParser;
use shape::{Members, Place};

use super::bytes::{ByteStream, PIECE_BYTES, Rows};
use super::guess::{Guess, Habits};
use super::matching::{match_names, mismatch, positions};
use super::pipe::{Outlet, read_pieces};
use super::spelling::Spelling;
use super::{BYTES_PER_ROW, BadRow, Columns, Input, MemoryFile, ReadOptions, Source, distinct_names};
use crate::names::{self, JsonLayout};

/// Far more than for CSV, since a key may first appear late.
const SAMPLE_BYTES: u64 = 32 << 20;

pub(super) struct Json {
    source: Source,
    layout: Layout,
    header: Header,
    /// Each key that is known, or each position of a row that is an array, with its column.
    keys: Vec<(String, Option<usize>)>,
    /// For each column, its spelling and whether its type is inferred.
    readings: Vec<(Spelling, bool)>,
    is_strings: bool,
    is_sampled: bool,
}

/// Gives the rows in pieces, and checks how they end.
struct Pieces<'a> {
    stream: ByteStream,
    layout: &'a Layout,
    has_ended: bool,
}

impl<'a> Pieces<'a> {
    async fn new(source: &Source, layout: &'a Layout) -> Result<Pieces<'a>> {
        let mut stream = ByteStream::text(source)?;
        stream.skip(layout.start, PIECE_BYTES).await?;
        Ok(Pieces { stream, layout, has_ended: false })
    }

    async fn next(&mut self) -> Result<Option<Rows>> {
        if self.has_ended {
            return Ok(None);
        }
        let (layout, is_closed) = (self.layout, AtomicBool::new(false));
        let cut = |text: &[u8]| match layout.whole_rows(text) {
            (end, true) => end + usize::from(!is_closed.swap(true, Relaxed)),
            (end, false) => end,
        };
        let mut rows = self.stream.next_rows(PIECE_BYTES, &cut).await?;
        self.has_ended = self.stream.is_at_end() || is_closed.load(Relaxed);
        if !self.has_ended || !layout.is_enclosed {
            return Ok(rows);
        }
        let closed = rows.as_mut().map(|rows| (layout.whole_rows(&rows.text), rows));
        let Some(((end, true), closed)) = closed else {
            bail!(
                INCORRECT_DATA,
                "The JSON array of rows is never closed: the file is cut short, or a bracket or quote is missing"
            )
        };
        let mut trailer = closed.text.split_off(end);
        while let Some(more) = self.stream.next_rows(PIECE_BYTES, &<[u8]>::len).await? {
            trailer.extend(more.text);
        }
        // What follows the rows may describe them, but must not be more of them.
        let trailer: Vec<u8> = trailer[1..].iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
        if layout.is_sole_table && memchr::memmem::find(&trailer, b":[{").is_some() {
            bail!(
                INCORRECT_DATA,
                "The JSON has several arrays of objects: take one out, or read it as one row of JSONEachRow"
            );
        }
        let is_fine = match layout.is_wrapped {
            true => trailer.ends_with(b"}") && (layout.types.is_some() || trailer.len() < PIECE_BYTES / 2),
            false => trailer.is_empty(),
        };
        if !is_fine {
            bail!(INCORRECT_DATA, "The JSON goes on after its array of rows, or is cut short there");
        }
        Ok(rows)
    }
}

/// The keys and shapes of the first rows, and whether there are more.
async fn survey(source: &Source, layout: &Layout) -> Result<(Members, bool)> {
    let is_typed = source.columns.given().is_some() || layout.types.is_some();
    let (mut members, mut budget) = (Members::default(), source.sample_bytes(if is_typed { 1 } else { SAMPLE_BYTES }));
    let (mut pieces, mut first_error) = (Pieces::new(source, layout).await?, None);
    while budget > 0 {
        let Some(rows) = pieces.next().await? else { break };
        let mut cursor = Cursor(&rows.text);
        while cursor.has_row() {
            let (start, line) = (cursor, rows.line_at(rows.text.len() - cursor.0.len()));
            let place = Place { line, depth: 0, zone: &source.settings.session_timezone };
            let is_row = cursor.0.starts_with(if layout.is_compact { b"[" } else { b"{" });
            let outcome = if is_row { members.add(&mut cursor, place) } else { Err(cursor.unexpected("a row")) };
            // The parser reports a malformed row.
            if let Err(error) = outcome {
                if error.code().name == "TOO_MANY_COLUMNS" {
                    return Err(error);
                }
                cursor = start;
                cursor.skip_row(layout.is_lines);
                first_error
                    .get_or_insert_with(|| BadRow::new(error, line, None, &start.0[..start.0.len() - cursor.0.len()]));
            }
        }
        budget = budget.saturating_sub(rows.text.len() as u64);
    }
    match first_error.filter(|_| members.0.is_empty() && !is_typed) {
        Some(row) => Err(row.into_error()),
        None => Ok((members, !pieces.has_ended)),
    }
}

/// A file that has an array for each column, as one that has an array for each row.
async fn transposed(source: Source, has_names: bool) -> Result<Source> {
    let (text, _) = ByteStream::text(&source)?.head(usize::MAX).await?;
    let (mut arrays, mut columns) = (Vec::new(), Vec::new());
    each_item(&mut Cursor(&text), &mut |name, array| arrays.push((name, array)))?;
    let mut names = vec![Vec::new(); arrays.len()];
    for ((name, mut array), quoted) in arrays.into_iter().zip(&mut names) {
        write_json_quoted(name.as_bytes(), quoted);
        let mut values: Vec<&[u8]> = if has_names { vec![quoted] } else { Vec::new() };
        each_item(&mut array, &mut |_, mut value| values.extend(value.value()))?;
        columns.push(values);
    }
    if columns.windows(2).any(|pair| pair[0].len() != pair[1].len()) {
        bail!(INCORRECT_DATA, "The columns of the JSON differ in length");
    }
    let mut rows = Vec::new();
    for row in 0..columns.first().map_or(0, Vec::len) {
        rows.extend(
            [&b"["[..], &columns.iter().map(|column| column[row]).collect::<Vec<_>>().join(&b','), b"]\n"].concat(),
        );
    }
    let settings = Arc::new(Settings { input_format_encoding: "binary".into(), ..(*source.settings).clone() });
    Ok(Source { file: Arc::new(MemoryFile::new(rows)), settings, ..source })
}

pub(super) async fn open(mut source: Source, format: names::Json, mut header_rows: usize) -> Result<Json> {
    let is_document = format.layout == JsonLayout::Document && !matches!(&source.extension()[..], "jsonl" | "ndjson");
    let mut is_compact = (format.layout == JsonLayout::EachRow).then_some(format.is_compact);
    if format.layout == JsonLayout::Columns {
        (header_rows, is_compact) = (usize::from(!format.is_compact), Some(true));
        source = transposed(source, !format.is_compact).await?;
    }
    let layout = Layout::find(&source, is_document, is_compact, header_rows).await?;
    let (members, is_sampled) = survey(&source, &layout).await?;
    let found: Vec<String> =
        layout.names.clone().unwrap_or_else(|| members.0.iter().map(|own| own.0.clone()).collect());
    let shape_of = |index: usize| match layout.is_compact {
        true => members.0.get(index).map(|member| &member.1),
        false => members.0.iter().find(|member| Some(&member.0) == found.get(index)).map(|member| &member.1),
    };
    let names = distinct_names(found.iter().cloned());
    let guesses: Vec<&Guess> = members.0.iter().filter_map(|member| member.1.guess()).collect();
    let (habits, hints) = (Habits::new(&guesses, &source), source.hints()?);

    let mut fields: Vec<Field> = source.columns.given().map(|header| header.to_vec()).unwrap_or_default();
    let targets = match &source.columns {
        Columns::Inferred if names.is_empty() => {
            bail!(CANNOT_EXTRACT_TABLE_STRUCTURE, "The file has no rows to infer its columns from")
        }
        Columns::Inferred => (0..names.len()).map(Some).collect(),
        _ if layout.is_compact && layout.names.is_none() => (0..fields.len()).map(Some).collect(),
        Columns::Table(_) => match_names(&names, &fields, &source.columns)?,
        Columns::Structure(_) => match positions(&names, &fields) {
            targets if !targets.is_empty() && targets.iter().all(Option::is_none) => {
                return Err(mismatch(&names, &fields));
            }
            targets => targets,
        },
    };
    let mut readings = vec![(Spelling::Plain, false); fields.len().max(targets.len())];
    for (index, at) in targets.iter().enumerate().filter_map(|(index, target)| Some((index, (*target)?))) {
        let name = fields.get(at).map_or_else(|| names[index].clone(), |field| field.name.clone());
        let stated = fields.get(at).or(hints.position(&name).map(|hint| &hints[hint])).map(|field| &field.data_type);
        let given = stated.or_else(|| layout.types.as_ref()?.get(index));
        let (data_type, spelling) = match (shape_of(index).map(|shape| (shape, shape.guess())), given) {
            (Some((shape, None)), None) => (shape.data_type(&habits), Spelling::Plain),
            (shape, _) => habits.settle(shape.and_then(|shape| shape.1).unwrap_or(&Guess::default()), &name, given)?,
        };
        readings[at] = (spelling, given.is_none());
        if at == fields.len() {
            fields.push(Field::new(name, data_type));
        }
    }
    let mut keys: Vec<_> = found.into_iter().chain(std::iter::repeat(String::new())).zip(targets).collect();
    if !layout.is_compact {
        keys.extend(fields.iter().enumerate().map(|(at, field)| (field.name.clone(), Some(at))));
    }
    let header = if source.columns.given().is_some() { Header::new(fields) } else { source.hinted(fields)? };
    Ok(Json { source, layout, header, keys, readings, is_strings: format.is_strings, is_sampled })
}

impl Json {
    async fn fetch_pieces(self: Arc<Self>, options: ReadOptions, outlet: Outlet) -> Result<()> {
        let mut pieces = Pieces::new(&self.source, &self.layout).await?;
        while let Some(rows) = pieces.next().await? {
            let mut parser = PieceParser::new(self.clone(), options.clone(), rows);
            outlet.send(Box::new(move || parser.next_chunk()), pieces.stream.take_progress(), 0).await;
        }
        Ok(())
    }
}

impl Input for Json {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(self: Arc<Self>, options: ReadOptions) -> Pipe {
        let streams = if self.source.file.size() < PIECE_BYTES as u64 / 4 { 1 } else { options.streams };
        read_pieces(options.header(&self.header), streams, |outlet| Box::pin(self.fetch_pieces(options, outlet)))
    }

    fn estimated_rows(&self) -> u64 {
        self.source.file.size() / BYTES_PER_ROW
    }

    fn is_sampled(&self) -> bool {
        self.is_sampled
    }
}
