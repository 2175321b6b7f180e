//! What the head of a file shows: how its rows and fields are written, its names and types, and where its data starts.

use std::sync::Arc;

use headrace_columns::time::TimeZone;
use headrace_columns::{DataType, Result};

use super::head::swallowed_rows;
use super::splitter::{Cell, Splitter};
use crate::formulas::unescaped;
use crate::input::guess::Guess;
use crate::input::kinds::Reading;
use crate::input::null_words::NullWords;
use crate::input::sheet_facts::SheetFacts;
use crate::input::{Note, Source};
use crate::names::Dialect;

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

impl Layout {
    pub fn new(source: &Source, splitter: &Splitter<'_>, sheet: Option<Arc<SheetFacts>>) -> Result<Layout> {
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

    /// Skips blank lines. With one column, a blank line is an empty value.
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

/// The start of the texts of a row.
pub(super) fn shown(cells: &[Cell<'_>]) -> String {
    let texts: Vec<String> = cells.iter().filter(|cell| !cell.is_blank()).map(Cell::string).collect();
    texts.join(", ").chars().take(200).collect()
}
