//! What the head of a file shows: how its rows and fields are written, its names and types, and where its data starts.

use std::sync::Arc;

use headrace_columns::time::TimeZone;
use headrace_columns::{DataType, Result, bail};

use super::head::{Row, detect_separator, detect_tsv_dialect, is_list_of_decimals, is_padded, rows_of, swallowed_rows};
use super::heading::{Heading, add_groups};
use super::splitter::{Cell, Splitter};
use crate::formulas::unescaped;
use crate::input::bytes::ByteStream;
use crate::input::guess::Guess;
use crate::input::kinds::Reading;
use crate::input::null_words::NullWords;
use crate::input::sheet_facts::SheetFacts;
use crate::input::{Note, NoteKind, Source};
use crate::names::{Dialect, csv_separator};

const HEAD_BYTES: usize = 64 << 10;
/// A head that is still too short at this size has a quote that is never closed.
const MOST_HEAD_BYTES: usize = 16 << 20;

pub(super) struct Layout {
    pub dialect: Dialect,
    pub separator: u8,
    /// No format was named, so the file is read as a person would read it.
    pub is_detected: bool,
    /// The text stands for the cells of a workbook.
    pub sheet: Option<Arc<SheetFacts>>,
    /// As in ClickHouse, `"1"` is text, unless the file quotes everything.
    pub quotes_mark_text: bool,
    /// A program wrote the file, so a row of empty fields is a row of NULLs, and no quote is a stray one.
    pub is_exported: bool,
    pub unescapes_formulas: bool,
    /// Whether the spaces around a field belong to it in a column of text.
    pub keeps_spaces: bool,
    pub nulls: NullWords,
    /// What format_csv_null_representation adds to `\N` and the empty field.
    null_field: Option<String>,
    /// The fields in a row.
    pub width: usize,
    pub names: Option<Vec<String>>,
    pub types: Option<Vec<DataType>>,
    /// Where the data starts in the text.
    pub start: usize,
    /// The lines above the data that are left out.
    pub notes: Vec<Note>,
}

/// A splitter for the text, past the lines that the settings skip and any line that names the separator.
fn splitter_for<'a>(source: &Source, dialect: Dialect, header_rows: usize, text: &'a [u8]) -> Result<Splitter<'a>> {
    let settings = &source.settings;
    let is_detected = source.format.is_none();
    let mut splitter = Splitter { rest: text, dialect, separator: b'\t' };
    (0..settings.input_format_csv_skip_first_lines.min(text.len() as u64)).for_each(|_| splitter.skip_line());
    let mut separator = csv_separator(settings)?;
    if let [b's', b'e', b'p', b'=', named, b'\r' | b'\n', ..] = splitter.rest
        && is_detected
    {
        separator = separator.or(Some(*named));
        splitter.skip_line();
    }
    if dialect != Dialect::Csv && !(is_detected && (separator.is_some() || !text.contains(&b'\t'))) {
        if is_detected {
            splitter.dialect = detect_tsv_dialect(splitter.rest).unwrap_or(Dialect::Tsv);
        }
        return Ok(splitter);
    }
    // The rows of a lone column are never cut at a guessed separator.
    let is_list = source.columns.given().is_some_and(|header| header.len() == 1) && !is_detected && header_rows == 0;
    let has_decimal_commas = settings.input_format_decimal_separator.as_str() == ",";
    let found = match separator {
        None if has_decimal_commas && is_list_of_decimals(splitter.rest) && !text.contains(&b'\t') => {
            detect_separator(splitter.rest).filter(|&found| found != b',').or(Some(b';'))
        }
        None if !is_list => detect_separator(splitter.rest),
        given => given,
    };
    if let Some(found) = found.or((dialect == Dialect::Csv).then_some(b',')) {
        (splitter.dialect, splitter.separator) = (Dialect::Csv, found);
    }
    if is_detected && separator.is_none() && found == Some(b'\t') {
        splitter.dialect = detect_tsv_dialect(splitter.rest).unwrap_or(Dialect::Csv);
    }
    Ok(splitter)
}

impl Layout {
    pub async fn find(
        source: &Source,
        dialect: Dialect,
        header_rows: usize,
        sheet: Option<Arc<SheetFacts>>,
    ) -> Result<Layout> {
        let mut length = HEAD_BYTES;
        loop {
            let (text, is_all) = ByteStream::text(source)?.head(length).await?;
            let end = if is_all { text.len() } else { memchr::memrchr2(b'\n', b'\r', &text).unwrap_or(0) };
            let splitter = splitter_for(source, dialect, header_rows, &text[..end])?;
            let mut layout = Layout::new(source, &splitter, sheet.clone())?;
            let rows = layout.read_heading(source, header_rows, &text[..end], splitter)?;
            if is_all || rows >= 10 || length >= MOST_HEAD_BYTES {
                return Ok(layout);
            }
            length *= 4;
        }
    }

    fn new(source: &Source, splitter: &Splitter<'_>, sheet: Option<Arc<SheetFacts>>) -> Result<Layout> {
        let null_field = &source.settings.format_csv_null_representation;
        let has_null_field =
            splitter.dialect == Dialect::Csv && sheet.is_none() && !matches!(&null_field[..], "" | "\\N");
        Ok(Layout {
            dialect: splitter.dialect,
            separator: splitter.separator,
            is_detected: source.format.is_none(),
            quotes_mark_text: true,
            is_exported: false,
            unescapes_formulas: source.settings.input_format_unescape_formulas && sheet.is_none(),
            keeps_spaces: !source.settings.input_format_csv_trim_whitespaces,
            sheet,
            nulls: NullWords::of(source)?,
            null_field: has_null_field.then(|| null_field.clone()),
            width: 0,
            names: None,
            types: None,
            start: 0,
            notes: Vec::new(),
        })
    }

    /// Gives the number of rows that it judged by.
    fn read_heading(
        &mut self,
        source: &Source,
        header_rows: usize,
        text: &[u8],
        mut splitter: Splitter<'_>,
    ) -> Result<usize> {
        let settings = &source.settings;
        let is_detected = self.is_detected;
        self.start = text.len() - splitter.rest.len();
        let all_rows = rows_of(splitter.clone(), is_detected);
        let heading = Heading { layout: self, source, text };
        let is_ours = self.sheet.as_ref().is_some_and(|sheet| sheet.is_ours);
        let has_titles = is_detected && !is_ours && settings.input_format_csv_skip_first_lines == 0;
        let titles = if has_titles { heading.title_rows(&all_rows) } else { 0 };
        let may_have_groups = has_titles && settings.input_format_header.as_str() != "false";
        let has_groups_at = |at: &usize| may_have_groups && heading.has_groups(&all_rows[*at..]);
        let (above, rows) = all_rows.split_at(titles + (titles..all_rows.len()).take_while(has_groups_at).count());
        let Some(first) = rows.first() else { return Ok(0) };
        if first.cells.is_empty() {
            splitter.rest = first.from;
            splitter.row().map_err(|error| error.context(format_args!("line {}", heading.line_of(first))))?;
        }
        let is_csv_file = is_detected && self.sheet.is_none() && self.dialect == Dialect::Csv;
        self.is_exported = is_ours || is_csv_file && above.is_empty() && heading.quotes_all_text(rows);
        self.keeps_spaces &= !(is_detected && is_padded(rows));
        let is_quoted = |row: &Row<'_>| row.cells.iter().all(|cell| cell.is_quoted || cell.is_blank());
        self.quotes_mark_text = !(is_csv_file && rows.iter().all(is_quoted));
        // Spreadsheets save columns at the right that were once formatted, and hold nothing.
        let filled = if is_detected { all_rows[titles..].iter().map(Row::filled_width).max() } else { None };
        self.width = first.cells.len().min(filled.unwrap_or(usize::MAX));

        let heading = Heading { layout: self, source, text };
        let has_names = match settings.input_format_header.as_str() {
            "auto" => header_rows > 0 || is_ours || above.len() > titles || heading.has_names(rows),
            said => said == "true",
        };
        let second = if has_names && header_rows != 1 && !is_ours { rows.get(1) } else { None };
        let types = second.and_then(|row| heading.types_in(row, header_rows));
        let units =
            if is_detected && types.is_none() && second.is_some() && heading.has_units(rows) { second } else { None };
        let left_out = above.iter().map(|row| (NoteKind::Title, row)).chain(units.map(|row| (NoteKind::Units, row)));
        self.notes = left_out.map(|(kind, row)| note_of(kind, row, heading.line_of(row))).collect();
        if has_names {
            if header_rows == 2 && types.is_none() && source.columns.given().is_none() {
                bail!(INCORRECT_DATA, "The second row does not have a type for each column");
            }
            let has_second = types.is_some() || units.is_some() || header_rows == 2;
            let last = &rows[usize::from(has_second).min(rows.len() - 1)];
            splitter.rest = last.from;
            splitter.row()?;
            let mut names: Vec<String> = first.cells.iter().take(self.width).map(|cell| self.name_in(cell)).collect();
            above[titles..].iter().rev().for_each(|groups| add_groups(&mut names, groups));
            (self.names, self.types) = (Some(names), types);
        } else if self.is_exported {
            self.width = first.cells.len();
        } else if is_detected {
            splitter.rest = first.from;
        }
        self.start = text.len() - splitter.rest.len();
        Ok(rows.len())
    }

    fn name_in(&self, cell: &Cell<'_>) -> String {
        let mut scratch = Vec::new();
        let name = String::from_utf8_lossy(self.text_of(cell.value(&mut scratch)));
        if self.is_detected { name.trim().into() } else { name.into() }
    }

    pub fn splitter<'a>(&self, text: &'a [u8]) -> Splitter<'a> {
        Splitter { rest: text, dialect: self.dialect, separator: self.separator }
    }

    pub fn whole_rows(&self, text: &[u8]) -> usize {
        self.splitter(text).whole_rows().unwrap_or(0)
    }

    /// The number that the user knows a line of the text by.
    pub fn shown_line(&self, line: u64) -> u64 {
        self.sheet.as_ref().map_or(line, |sheet| sheet.row_of(line))
    }

    /// Moves past what is no row. With one column, a blank line is an empty value.
    #[inline]
    pub fn skip_blanks(&self, splitter: &mut Splitter<'_>, width: usize) {
        match width {
            1 => {}
            _ if !self.is_detected => splitter.skip_blank_lines(),
            _ if self.is_exported => splitter.skip_lines_of_spaces(),
            _ => _ = splitter.skip_empty_rows(),
        }
    }

    /// A field without the spaces that people leave around a number or a date.
    #[inline]
    pub fn trimmed<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        if self.is_detected { text.trim_ascii() } else { text }
    }

    /// A text without the apostrophe that kept a spreadsheet from running it.
    #[inline]
    pub fn text_of<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        if self.unescapes_formulas { unescaped(text) } else { text }
    }

    /// Whether a workbook has it as a number, a time or a truth value, which no spelling applies to.
    #[inline]
    pub fn is_stored_value(&self, cell: &Cell<'_>) -> bool {
        self.sheet.is_some() && !cell.is_quoted
    }

    pub fn reading(&self, cell: &Cell<'_>) -> Reading {
        // A number with the separator in it has to be quoted, but a program writes none.
        let is_spelled_by_people = self.is_detected && !(self.is_exported && self.names.is_some());
        let had_to_be_quoted = is_spelled_by_people && cell.text.contains(&self.separator);
        match cell.is_quoted && self.quotes_mark_text && !had_to_be_quoted {
            true => Reading::Quoted,
            false if self.is_stored_value(cell) => Reading::Literal,
            false => Reading::Anything,
        }
    }

    /// Whether the settings name texts that are NULL in any column.
    pub fn has_named_nulls(&self) -> bool {
        self.nulls.has_named() || self.null_field.is_some()
    }

    /// Whether one of those texts has a digit, and so may be a number or a date.
    pub fn names_digits_as_null(&self) -> bool {
        self.nulls.named().iter().chain(&self.null_field).any(|word| word.bytes().any(|byte| byte.is_ascii_digit()))
    }

    pub fn is_named_null(&self, cell: &Cell<'_>) -> bool {
        self.nulls.is_named(self.trimmed(cell.text))
            || !cell.is_quoted && self.null_field.as_ref().is_some_and(|field| field.as_bytes() == cell.text)
    }

    /// Whether it stands for no value in a column that is not text.
    pub fn is_missing(&self, cell: &Cell<'_>) -> bool {
        let text = self.trimmed(cell.text);
        text.is_empty() || cell.is_blank() || self.nulls.is_null_among_values(text) || self.is_named_null(cell)
    }

    pub fn may_have_stray_quotes(&self) -> bool {
        self.is_detected && self.dialect == Dialect::Csv && self.sheet.is_none() && !self.is_exported
    }

    /// Whether the quotes of a row enclose what look like further rows: as wide, and with numbers in the same place.
    pub fn swallows_rows(&self, row: &[u8], zone: &TimeZone) -> bool {
        let Some(rows) = swallowed_rows(row, self.separator, self.width) else { return false };
        let is_typed = |field: &[u8]| !field.is_empty() && Guess::of(field, Reading::Anything, zone).is_typed();
        let has_typed_column = (0..self.width).any(|index| rows.iter().all(|row| is_typed(row[index].trim_ascii())));
        self.separator == b'\t' || has_typed_column || self.width > 2 && rows.len() > 2
    }
}

fn note_of(kind: NoteKind, row: &Row<'_>, line: u64) -> Note {
    let what = if kind == NoteKind::Units { "A line of units" } else { "A line above the column names" };
    Note { kind, line, column: None, message: format!("{what} was left out: {}", shown(&row.cells)) }
}

/// The start of the texts of a row.
pub(super) fn shown(cells: &[Cell<'_>]) -> String {
    let texts: Vec<String> = cells.iter().filter(|cell| !cell.is_blank()).map(Cell::string).collect();
    texts.join(", ").chars().take(200).collect()
}
