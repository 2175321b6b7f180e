//! The first rows of a file, and the separator and quoting that they show.

use headrace_columns::CompactSort;

use super::splitter::{Cell, Splitter};
use crate::names::Dialect;

const HEAD_ROWS: usize = 100;

pub(super) struct Row<'a> {
    pub cells: Vec<Cell<'a>>,
    /// The text from its start on.
    pub from: &'a [u8],
    pub text: &'a [u8],
    pub follows_gap: bool,
}

impl Row<'_> {
    /// Up to its last field that is not empty.
    pub fn filled_width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn strings(&self) -> Vec<String> {
        self.cells.iter().map(Cell::string).collect()
    }
}

/// The first rows that are not empty. A malformed one has no fields.
pub(super) fn rows_of(mut splitter: Splitter<'_>, is_detected: bool) -> Vec<Row<'_>> {
    let next = || {
        let follows_gap = is_detected && splitter.skip_empty_rows();
        splitter.skip_blank_lines();
        let from = Some(splitter.rest).filter(|rest| !rest.is_empty())?;
        let cells = splitter.row().inspect_err(|_| splitter.skip_line()).unwrap_or_default();
        Some(Row { cells, from, text: &from[..from.len() - splitter.rest.len()], follows_gap })
    };
    std::iter::from_fn(next).take(HEAD_ROWS).collect()
}

/// Whether spaces are the file's layout, as in `id, name`: most separators have one beside them, in the first row and in
/// most others.
pub(super) fn is_padded(rows: &[Row<'_>]) -> bool {
    let has_padding = |row: &&Row<'_>| {
        let padded = row.cells.windows(2).filter(|pair| {
            // A cell in quotes does not know of the spaces around it, but the text between two cells has them.
            let start = pair[0].text.as_ptr_range().end.addr() - row.text.as_ptr().addr();
            let between = &row.text[start..pair[1].text.as_ptr().addr() - row.text.as_ptr().addr()];
            between.iter().filter(|byte| **byte != b'"').count() > 1
        });
        2 * padded.count() >= row.cells.len().max(1)
    };
    rows.first().is_some_and(|first| has_padding(&first)) && 2 * rows.iter().filter(has_padding).count() > rows.len()
}

/// How many rows have the most common number of fields, and that number.
pub(super) fn usual_width(rows: &[Row<'_>]) -> (usize, usize) {
    let mut widths: Vec<usize> = rows.iter().map(|row| row.cells.len()).collect();
    widths.compact_sort();
    widths.chunk_by(|a, b| a == b).map(|run| (run.len(), run[0])).max().unwrap_or_default()
}

/// The separator that cuts the most rows, the first one or nearly all among them, into the same number of fields.
pub(super) fn detect_separator(text: &[u8]) -> Option<u8> {
    let score = |&separator: &u8| {
        memchr::memchr(separator, text)?;
        let rows = rows_of(Splitter { rest: text, dialect: Dialect::Csv, separator }, true);
        let first = rows.first()?.cells.len();
        let (count, width) = Some(usual_width(&rows)).filter(|usual| usual.1 > 1).unwrap_or((1, first));
        // A lone column may hold the separator in its values, but its name then does not.
        let is_words = |row: &Row<'_>| row.cells.iter().all(|cell| !cell.text.first().is_some_and(u8::is_ascii_digit));
        let table = rows.iter().find(|row| row.cells.len() == width)?;
        let is_table = width > 1 && (first > 1 || is_words(table) || table.follows_gap);
        // Commas also stand in numbers, so the rarer separator wins where both cut every row alike.
        is_table.then_some((count, separator != b',' && separator != b'|', width, separator))
    };
    b"|\t;,".iter().filter_map(score).max().map(|score| score.3)
}

/// Whether each comma could be the decimal comma of a number that has its line to itself.
pub(super) fn is_list_of_decimals(text: &[u8]) -> bool {
    let rows = rows_of(Splitter { rest: text, dialect: Dialect::Csv, separator: b',' }, true);
    rows.iter().all(|row| match &row.cells[..] {
        [_] => true,
        [whole, fraction] => {
            whole.text.last().is_some_and(u8::is_ascii_digit) && fraction.text.first().is_some_and(u8::is_ascii_digit)
        }
        _ => false,
    })
}

/// Detects rows that a stray quote has swallowed. Splits a row with quoted line breaks into lines and fields, ignoring
/// quotes, and gives them if every line has the table's width.
pub(super) fn swallowed_rows(row: &[u8], separator: u8, width: usize) -> Option<Vec<Vec<&[u8]>>> {
    let row = &row[..row.iter().rposition(|byte| !matches!(byte, b'\r' | b'\n'))? + 1];
    memchr::memchr(b'\n', row)?;
    let lines = row.split(|&byte| byte == b'\n').filter(|line| !matches!(line, [] | [b'\r']));
    let rows: Vec<Vec<&[u8]>> = lines.map(|line| line.split(|&byte| byte == separator).collect()).collect();
    (width > 1 && rows.iter().all(|fields| fields.len() == width)).then_some(rows)
}

/// Text with tabs may come from a spreadsheet, which quotes as CSV does, and for which `\` is a plain character.
/// `None` if it has neither quotes nor backslashes to tell by.
pub(super) fn detect_tsv_dialect(text: &[u8]) -> Option<Dialect> {
    let as_csv = rows_of(Splitter { rest: text, dialect: Dialect::Csv, separator: b'\t' }, true);
    let has_stray_quote =
        |row: &Row<'_>| row.cells.is_empty() || swallowed_rows(row.text, b'\t', row.cells.len()).is_some();
    let has_stray_quotes = as_csv.iter().any(has_stray_quote);
    let has_quotes = as_csv.iter().any(|row| row.cells.iter().any(|cell| cell.is_quoted));
    if has_quotes && !has_stray_quotes || !text.contains(&b'\n') && text.contains(&b'\r') {
        return Some(Dialect::Csv);
    }
    let is_windows_path = |field: &[u8]| matches!(field, [b'A'..=b'Z', b':', b'\\', next, ..] if *next != b'\\');
    if text.split(|byte| matches!(byte, b'\t' | b'\n')).any(is_windows_path) {
        return Some(Dialect::TsvRaw);
    }
    let mut bytes = text.iter();
    while bytes.any(|&byte| byte == b'\\') {
        if bytes.next().is_some_and(|letter| !b"\\'tnrbf0N".contains(letter)) {
            return Some(Dialect::TsvRaw);
        }
    }
    (has_stray_quotes || text.contains(&b'\\')).then_some(Dialect::Tsv)
}
