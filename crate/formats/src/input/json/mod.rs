//! The JSON formats.

mod envelope;
mod layout;
mod node;
mod parser;
mod pieces;
mod shape;

use std::sync::Arc;

use envelope::{Constant, Member, Settled};
use headrace_columns::json::Cursor;
use headrace_columns::text::write_json_quoted;
use headrace_columns::{CompactSort, DataType, Field, Header, JsonType, Result, Settings, bail, error};
use headrace_pipeline::Pipe;
use layout::Layout;
use parser::PieceParser;
pub(super) use pieces::Pieces;
use shape::{Members, Place};

use super::bytes::{ByteStream, PIECE_BYTES};
use super::guess::{Conventions, Guess};
use super::json_items::each_item;
use super::matching::{match_names, mismatch, positions};
use super::null_words::NullWords;
use super::pipe::{PieceSender, read_pieces};
use super::spelling::{Spelling, wrongly_inferred};
use super::{BYTES_PER_ROW, BadRow, Columns, Input, MemoryFile, Note, ReadOptions, Source, pause};
use crate::column_names::distinct_names;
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
    constants: Vec<Constant>,
    nulls: NullWords,
    notes: Vec<Note>,
    is_strings: bool,
    is_sampled: bool,
}

/// The keys and shapes of the first rows, and unless there are more, the members that follow them.
async fn survey(source: &Source, layout: &Layout, nulls: &NullWords) -> Result<(Members, Option<Vec<Member>>)> {
    let is_typed = source.columns.given().is_some() || layout.types.is_some();
    let mut members = Members::default();
    let mut budget = source.sample_bytes(if is_typed { 1 } else { SAMPLE_BYTES });
    let mut pieces = Pieces::new(source, layout).await?;
    let mut first_error = None;
    while budget > 0 {
        let Some(rows) = pieces.next().await? else { break };
        let mut cursor = Cursor(&rows.text);
        while cursor.has_row() {
            let start = cursor;
            let line = rows.line_at(rows.text.len() - cursor.0.len());
            let place = Place {
                line,
                depth: 0,
                zone: &source.settings.session_timezone,
                nulls,
                is_lenient: source.is_lenient(),
            };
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
        if budget > 0 && !pieces.has_ended {
            pause().await;
        }
    }
    match first_error {
        Some(row) if members.0.is_empty() && !is_typed => Err(row.into_error()),
        _ => Ok((members, pieces.has_ended.then_some(pieces.later_members))),
    }
}

/// A file that has an array for each column, as one that has an array for each row.
async fn transposed(source: Source, has_names: bool) -> Result<Source> {
    let (text, _) = ByteStream::text(&source)?.head(usize::MAX).await?;
    let mut arrays = Vec::new();
    let mut columns = Vec::new();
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
    let nulls = NullWords::of(&source)?;
    let (members, later_members) = survey(&source, &layout, &nulls).await?;
    let is_sampled = later_members.is_none();
    let mut notes = Vec::new();
    let found: Vec<String> =
        layout.names.clone().unwrap_or_else(|| members.0.iter().map(|member| member.0.clone()).collect());
    let shape_of = |index: usize| match layout.is_compact {
        true => members.0.get(index).map(|member| &member.1),
        false => members.0.iter().find(|member| Some(&member.0) == found.get(index)).map(|member| &member.1),
    };
    let names = distinct_names(found.iter().cloned());
    let guesses: Vec<&Guess> = members.0.iter().filter_map(|member| member.1.guess()).collect();
    let conventions = Conventions::new(&guesses, &source);
    let hints = source.hints()?;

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
    // ClickHouse makes a tuple of all the keys that objects have.
    let objects = source.settings.dialect.is_standard().then(|| {
        DataType::Json(Arc::new(JsonType::new(true, source.settings.session_timezone.clone()))).make_nullable()
    });
    let mut readings = vec![(Spelling::Plain, false); fields.len().max(targets.len())];
    for (index, at) in targets.iter().enumerate().filter_map(|(index, target)| Some((index, (*target)?))) {
        let name = fields.get(at).map_or_else(|| names[index].clone(), |field| field.name.clone());
        let stated = fields.get(at).or(hints.position(&name).map(|hint| &hints[hint])).map(|field| &field.data_type);
        let given = stated.or_else(|| layout.types.as_ref()?.get(index));
        let (data_type, spelling) = match (shape_of(index).map(|shape| (shape, shape.guess())), given) {
            (Some((shape, None)), None) => (shape.data_type(&conventions, objects.as_ref()), Spelling::Plain),
            (shape, _) => {
                conventions.settle(shape.and_then(|shape| shape.1).unwrap_or(&Guess::default()), &name, given)?
            }
        };
        readings[at] = (spelling, given.is_none());
        let guess = shape_of(index).and_then(|shape| shape.guess());
        if given.is_none() {
            notes.extend(guess.and_then(|guess| guess.note(&name)));
        }
        if at == fields.len() {
            fields.push(Field::new(name, data_type));
        }
    }
    let of_rows = fields.len();
    let beside = [layout.members.clone(), later_members.unwrap_or_default()].concat();
    let settled = Settled { fields: &mut fields, readings: &mut readings, taken: &targets };
    let (constants, note) = envelope::add_columns(&beside, settled, &source)?;
    notes.extend(note);
    notes.compact_sort_by_key(|note| note.line);
    let mut keys: Vec<_> = found.into_iter().chain(std::iter::repeat(String::new())).zip(targets).collect();
    if !layout.is_compact {
        keys.extend(fields[..of_rows].iter().enumerate().map(|(at, field)| (field.name.clone(), Some(at))));
    }
    let header = if source.columns.given().is_some() { Header::new(fields) } else { source.hinted(fields)? };
    Ok(Json {
        source,
        layout,
        header,
        keys,
        readings,
        constants,
        nulls,
        notes,
        is_strings: format.is_strings,
        is_sampled,
    })
}

/// For `JSONAsString`: objects one after another, or the items of one array.
pub(super) async fn layout_of_values(source: &Source) -> Result<Layout> {
    Layout::find(source, false, Some(false), 0).await
}

pub(super) fn take_value<'a>(text: &mut &'a [u8]) -> Result<Option<&'a [u8]>> {
    let mut cursor = Cursor(text);
    let has_value = cursor.has_row() || !cursor.0.is_empty();
    *text = cursor.0;
    let value = has_value.then(|| cursor.value()).transpose()?;
    *text = cursor.0;
    Ok(value)
}

impl Json {
    async fn fetch_pieces(self: Arc<Self>, options: ReadOptions, sender: PieceSender) -> Result<()> {
        let mut pieces = Pieces::new(&self.source, &self.layout).await?;
        while let Some(rows) = pieces.next().await? {
            let mut parser = PieceParser::new(self.clone(), options.clone(), rows);
            sender.send(Box::new(move || parser.next_chunk()), pieces.stream.take_progress(), 0).await;
        }
        let is_wanted = |member: &&Member| match self.source.columns.given() {
            _ if !self.is_sampled || !self.source.settings.input_format_json_rows_key.is_empty() => false,
            Some(header) => header.position(&member.key).is_some(),
            None => true,
        };
        if let Some(Member { key, .. }) = pieces.later_members.iter().find(is_wanted) {
            return Err(wrongly_inferred(&error!(INCORRECT_DATA, "The JSON has the member {key} after its rows")));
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
        read_pieces(options.header(&self.header), streams, |sender| Box::pin(self.fetch_pieces(options, sender)))
    }

    fn estimated_rows(&self) -> u64 {
        self.source.file.size() / BYTES_PER_ROW
    }

    fn is_sampled(&self) -> bool {
        self.is_sampled
    }

    fn notes(&self) -> Vec<Note> {
        self.notes.clone()
    }
}
