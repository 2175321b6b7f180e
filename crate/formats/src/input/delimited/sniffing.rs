//! Finding a file's layout from its head, which is read further until it has enough rows to judge by.

use std::sync::Arc;

use headrace_columns::{Result, bail};

use super::head::{Row, detect_separator, detect_tsv_dialect, is_list_of_decimals, is_padded, rows_of};
use super::heading::{Heading, add_groups};
use super::layout::{Layout, shown};
use super::splitter::{Cell, Splitter};
use crate::input::bytes::ByteStream;
use crate::input::sheet_facts::SheetFacts;
use crate::input::{Note, NoteKind, Source};
use crate::names::{Dialect, csv_separator};

const HEAD_BYTES: usize = 64 << 10;
/// A head that is still too short at this size has a quote that is never closed.
const MOST_HEAD_BYTES: usize = 16 << 20;

pub(super) async fn find_layout(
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
        let rows = read_heading(&mut layout, source, header_rows, &text[..end], splitter)?;
        if is_all || rows >= 10 || length >= MOST_HEAD_BYTES {
            return Ok(layout);
        }
        length *= 4;
    }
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

/// Gives the number of rows that it judged by.
fn read_heading(
    layout: &mut Layout,
    source: &Source,
    header_rows: usize,
    text: &[u8],
    mut splitter: Splitter<'_>,
) -> Result<usize> {
    let settings = &source.settings;
    let is_detected = layout.is_detected;
    layout.start = text.len() - splitter.rest.len();
    let all_rows = rows_of(splitter.clone(), is_detected);
    let heading = Heading { layout, source, text };
    let is_ours = layout.sheet.as_ref().is_some_and(|sheet| sheet.is_ours);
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
    let is_csv_file = is_detected && layout.sheet.is_none() && layout.dialect == Dialect::Csv;
    layout.is_exported = is_ours || is_csv_file && above.is_empty() && heading.quotes_all_text(rows);
    layout.keeps_spaces &= !(is_detected && is_padded(rows));
    let is_quoted = |row: &Row<'_>| row.cells.iter().all(|cell| cell.is_quoted || cell.is_blank());
    layout.quotes_mark_text = !(is_csv_file && rows.iter().all(is_quoted));
    // Spreadsheets save columns at the right that were once formatted, and hold nothing.
    let filled = if is_detected { all_rows[titles..].iter().map(Row::filled_width).max() } else { None };
    layout.width = first.cells.len().min(filled.unwrap_or(usize::MAX));

    let heading = Heading { layout, source, text };
    let has_names = match settings.input_format_header.as_str() {
        "auto" => header_rows > 0 || is_ours || above.len() > titles || heading.has_names(rows),
        said => said == "true",
    };
    let second = if has_names && header_rows != 1 && !is_ours { rows.get(1) } else { None };
    let types = second.and_then(|row| heading.types_in(row, header_rows));
    let units =
        if is_detected && types.is_none() && second.is_some() && heading.has_units(rows) { second } else { None };
    let left_out = above.iter().map(|row| (NoteKind::Title, row)).chain(units.map(|row| (NoteKind::Units, row)));
    layout.notes = left_out.map(|(kind, row)| note_of(kind, row, heading.line_of(row))).collect();
    if has_names {
        if header_rows == 2 && types.is_none() && source.columns.given().is_none() {
            bail!(INCORRECT_DATA, "The second row does not have a type for each column");
        }
        let has_second = types.is_some() || units.is_some() || header_rows == 2;
        let last = &rows[usize::from(has_second).min(rows.len() - 1)];
        splitter.rest = last.from;
        splitter.row()?;
        let mut names: Vec<String> = first.cells.iter().take(layout.width).map(|cell| name_in(layout, cell)).collect();
        above[titles..].iter().rev().for_each(|groups| add_groups(&mut names, groups));
        (layout.names, layout.types) = (Some(names), types);
    } else if layout.is_exported {
        layout.width = first.cells.len();
    } else if is_detected {
        splitter.rest = first.from;
    }
    layout.start = text.len() - splitter.rest.len();
    Ok(rows.len())
}

fn name_in(layout: &Layout, cell: &Cell<'_>) -> String {
    let mut scratch = Vec::new();
    let name = String::from_utf8_lossy(layout.text_of(cell.value(&mut scratch)));
    if layout.is_detected { name.trim().into() } else { name.into() }
}

fn note_of(kind: NoteKind, row: &Row<'_>, line: u64) -> Note {
    let what = if kind == NoteKind::Units { "A line of units" } else { "A line above the column names" };
    Note { kind, line, column: None, message: format!("{what} was left out: {}", shown(&row.cells)) }
}
