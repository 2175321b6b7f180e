//! Turning the XML of a sheet into CSV, with a line for each row. Texts are in quotes, and no other value is.

use headrace_columns::Result;
use headrace_columns::text::parse_u64;

use super::archive::{Archive, damaged};
use super::numbers::{Shown, write_number};
use super::strings::{Content, SharedStrings};
use super::xml::{Attributes, Event};
use super::{MOST_COLUMNS, MOST_ROWS};
use crate::input::sheet_facts::{Merge, SheetFacts};
use crate::input::{Note, NoteKind, pause};

/// Only merged cells near the top can be titles or names.
const MOST_MERGES: usize = 10_000;
const LAST_HEADING_ROW: u64 = 200;
const SLICE_ROWS: usize = 1 << 14;

/// What the cells of every sheet refer to.
pub(super) struct Shared {
    pub strings: SharedStrings,
    pub styles: Vec<Shown>,
    pub is_1904: bool,
}

#[derive(Clone, Copy, Default)]
enum CellType {
    #[default]
    Number,
    SharedString,
    Text,
    Bool,
    IsoDate,
    Error,
}

#[derive(Default)]
struct Cell {
    /// From 1.
    column: usize,
    kind: CellType,
    style: usize,
    has_formula: bool,
    has_value: bool,
}

/// A row in the text, which has a field for each column from A to its last value.
struct RowEnd {
    end: usize,
    fields: usize,
}

struct Converter<'a> {
    archive: &'a Archive,
    shared: &'a Shared,
    facts: SheetFacts,
    text: Vec<u8>,
    rows: Vec<RowEnd>,
    is_in_row: bool,
    /// The fields of the row so far.
    fields: usize,
    first_column: usize,
    cell: Cell,
    content: Content,
}

/// The column and the row of a name such as `AB12`.
fn position(name: &[u8]) -> (usize, u64) {
    let (letters, digits) = name.split_at(name.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
    let place = |column: usize, letter: &u8| column * 26 + usize::from(letter.to_ascii_uppercase() - b'A') + 1;
    (letters.iter().take(4).fold(0, place), parse_u64(digits).unwrap_or(0))
}

impl Converter<'_> {
    #[inline]
    fn visit(&mut self, event: Event<'_>) -> Result<()> {
        match event {
            Event::Start(b"c", attributes) if self.is_in_row => self.start_cell(attributes),
            Event::End(b"c") if self.is_in_row => self.end_cell()?,
            Event::Start(b"row", attributes) => self.start_row(attributes)?,
            Event::End(b"row") if self.is_in_row => {
                self.rows.push(RowEnd { end: self.text.len(), fields: std::mem::take(&mut self.fields) });
                self.is_in_row = false;
            }
            Event::Start(b"f", _) => self.cell.has_formula = true,
            Event::Start(b"mergeCell", attributes) => self.add_merge(&attributes.text("ref")),
            _ if self.is_in_row => {
                self.cell.has_value |= matches!(event, Event::Start(b"v" | b"is", _));
                self.content.take_in(&event);
            }
            _ => {}
        }
        Ok(())
    }

    fn start_row(&mut self, mut attributes: Attributes<'_>) -> Result<()> {
        let next = self.rows.len() as u64 + 1;
        let number = attributes.find(|attribute| attribute.0 == b"r").and_then(|(_, number)| parse_u64(number));
        // Some programs write rows past Excel's limit, but none skips row numbers there.
        if self.is_in_row || number.is_some_and(|number| number < next || number > next.max(MOST_ROWS)) {
            return Err(damaged("its rows are out of order"));
        }
        self.rows.resize_with(number.unwrap_or(next) as usize - 1, || RowEnd { end: self.text.len(), fields: 0 });
        (self.is_in_row, self.cell.column) = (true, 0);
        Ok(())
    }

    #[inline]
    fn start_cell(&mut self, attributes: Attributes<'_>) {
        self.cell = Cell { column: self.cell.column + 1, ..Cell::default() };
        self.content.text.clear();
        for attribute in attributes {
            match attribute {
                (b"r", name) => self.cell.column = position(name).0,
                (b"s", style) => self.cell.style = parse_u64(style).unwrap_or(0) as usize,
                (b"t", b"s") => self.cell.kind = CellType::SharedString,
                (b"t", b"str" | b"inlineStr") => self.cell.kind = CellType::Text,
                (b"t", b"b") => self.cell.kind = CellType::Bool,
                (b"t", b"d") => self.cell.kind = CellType::IsoDate,
                (b"t", b"e") => self.cell.kind = CellType::Error,
                _ => {}
            }
        }
    }

    fn end_cell(&mut self) -> Result<()> {
        let Cell { column, kind, style, has_formula, has_value } = &self.cell;
        let shared = self.shared;
        let value = self.content.text.trim_ascii();
        let is_empty = !has_value || value.is_empty() && !matches!(kind, CellType::Text);
        if is_empty && !has_formula {
            return Ok(());
        }
        if *column <= self.fields || *column > MOST_COLUMNS {
            return Err(damaged("the cells of a row are out of order"));
        }
        self.text.extend(std::iter::repeat_n(b',', column - self.fields.max(1)));
        (self.fields, self.first_column) = (*column, self.first_column.min(*column));
        let start = self.text.len();
        let row = self.rows.len() as u64 + 1;
        let malformed = || damaged(&format!("a cell in row {row} does not hold what its type says"));
        match kind {
            _ if is_empty || matches!(kind, CellType::Error) => {
                self.text.extend_from_slice(b"\\N");
                if self.facts.notes.is_empty() {
                    self.facts.notes.push(error_note(row, *column, value));
                }
            }
            CellType::Number => {
                let shown = shared.styles.get(*style).copied().unwrap_or(Shown::Number);
                write_number(value, shown, shared.is_1904, &mut self.text).ok_or_else(malformed)?;
            }
            CellType::Bool => {
                self.text.extend_from_slice(if matches!(value, b"0" | b"false") { b"false" } else { b"true" })
            }
            CellType::IsoDate if value.iter().all(|byte| byte.is_ascii_digit() || b"-:.+TZ".contains(byte)) => {
                let is_day = shared.styles.get(*style) == Some(&Shown::Date);
                let day = if is_day { value.strip_suffix(b"T00:00:00") } else { None };
                self.text.extend_from_slice(day.unwrap_or(value));
            }
            CellType::SharedString => {
                let index = parse_u64(value).and_then(|index| usize::try_from(index).ok());
                self.text.extend_from_slice(index.and_then(|index| shared.strings.get(index)).ok_or_else(malformed)?);
            }
            _ => self.content.write_quoted(&mut self.text)?,
        }
        if self.text[start] == b'"' {
            for _ in memchr::memchr_iter(b'\n', &self.text[start..]) {
                self.facts.inner_lines.push(row + self.facts.inner_lines.len() as u64 + 1);
            }
        }
        self.archive.check_size(self.text.len() as u64)
    }

    fn add_merge(&mut self, range: &str) {
        let Some((first, last)) = range.split_once(':') else { return };
        let (left, top) = position(first.as_bytes());
        let (right, bottom) = position(last.as_bytes());
        if top <= LAST_HEADING_ROW && self.facts.merges.len() < MOST_MERGES {
            self.facts.merges.push(Merge { row: top, is_wide: right > left, is_tall: bottom > top });
        }
    }
}

fn error_note(row: u64, column: usize, error: &[u8]) -> Note {
    let what = match error {
        [] => "a formula that was never computed".into(),
        _ => String::from_utf8_lossy(error),
    };
    let message =
        format!("The cell {}{row} holds {what}. It is NULL, as is any other such cell", super::column_name(column));
    Note { kind: NoteKind::ErrorCells, line: row, column: None, message }
}

/// The rows all have the same fields: those from the first column that has any value to the last.
pub(super) async fn read_sheet(
    archive: &Archive,
    part: &str,
    shared: &Shared,
    is_ours: bool,
) -> Result<(Vec<u8>, SheetFacts)> {
    let mut converter = Converter {
        archive,
        shared,
        facts: SheetFacts { is_ours, ..SheetFacts::default() },
        text: Vec::new(),
        rows: Vec::new(),
        is_in_row: false,
        fields: 0,
        first_column: usize::MAX,
        cell: Cell::default(),
        content: Content::default(),
    };
    archive.read_xml(part, &mut |event| converter.visit(event)).await?;
    let Converter { facts, text, rows, first_column, is_in_row, .. } = converter;
    if is_in_row {
        return Err(damaged("its last row has no end"));
    }
    let width = rows.iter().map(|row| row.fields).max().unwrap_or(0);
    if width == 0 {
        return Ok((Vec::new(), facts));
    }
    // Our own export has a row without cells for a row of NULLs.
    let padding = |row: &RowEnd| if row.fields > 0 || is_ours { width - row.fields.max(first_column) } else { 0 };
    let size = text.len() as u64 + rows.iter().map(|row| padding(row) as u64 + 1).sum::<u64>();
    archive.check_size(size)?;
    let mut csv = Vec::with_capacity(size as usize);
    let mut start = 0;
    for slice in rows.chunks(SLICE_ROWS) {
        for row in slice {
            csv.extend_from_slice(&text[row.end.min(start + first_column - 1)..row.end]);
            csv.extend(std::iter::repeat_n(b',', padding(row)));
            csv.push(b'\n');
            start = row.end;
        }
        pause().await;
    }
    Ok((csv, facts))
}
