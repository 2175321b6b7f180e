//! What the head of a file shows: its separator, any title above the table, and the rows of names and types.

use headrace_columns::text::{Strictness, TextParser};
use headrace_columns::{ColumnBuilder, DataType, Field, Result, bail};
use headrace_functions::parse_type;

use super::splitter::{Cell, Splitter};
use crate::input::Source;
use crate::input::bytes::ByteStream;
use crate::input::guess::{Guess, Reading};
use crate::input::matching::positions;
use crate::names::{Dialect, csv_separator, leaves};

const HEAD_BYTES: usize = 64 << 10;
/// A head that is still too short at this size has a quote that is never closed.
const MOST_HEAD_BYTES: usize = 16 << 20;
const HEAD_ROWS: usize = 100;

pub(super) struct Layout {
    pub dialect: Dialect,
    pub separator: u8,
    /// No format was named, so the file is read as a person would read it.
    pub is_detected: bool,
    /// As in ClickHouse, `"1"` is text, unless the file quotes everything.
    pub quotes_mark_text: bool,
    /// The fields in a row.
    pub width: usize,
    pub names: Option<Vec<String>>,
    pub types: Option<Vec<DataType>>,
    /// Where the data starts in the text.
    pub start: usize,
}

struct Row<'a> {
    cells: Vec<Cell<'a>>,
    /// The text from its start on.
    from: &'a [u8],
    follows_gap: bool,
}

impl Row<'_> {
    /// Up to its last field that is not empty.
    fn filled_width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |last| last + 1)
    }

    fn strings(&self) -> Vec<String> {
        self.cells.iter().map(Cell::string).collect()
    }
}

/// The first rows that are not empty. A malformed one has no fields.
fn rows_of(mut splitter: Splitter<'_>, is_detected: bool) -> Vec<Row<'_>> {
    let next = || {
        let follows_gap = is_detected && splitter.skip_empty_rows();
        splitter.skip_blank_lines();
        let from = Some(splitter.rest).filter(|rest| !rest.is_empty())?;
        let cells = splitter.row().inspect_err(|_| splitter.skip_line()).unwrap_or_default();
        Some(Row { cells, from, follows_gap })
    };
    std::iter::from_fn(next).take(HEAD_ROWS).collect()
}

/// How many rows have the most common number of fields, and that number.
fn usual_width(rows: &[Row<'_>]) -> (usize, usize) {
    let count = |width: usize| (rows.iter().filter(|row| row.cells.len() == width).count(), width);
    rows.iter().map(|row| count(row.cells.len())).max().unwrap_or_default()
}

/// The separator that cuts the most rows, the first one or nearly all among them, into the same number of fields.
fn detect_separator(text: &[u8]) -> Option<u8> {
    let score = |&separator: &u8| {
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

/// A file named .tsv may come from a spreadsheet, which quotes as CSV does, and for which `\` is a plain character.
fn detect_tsv_dialect(text: &[u8]) -> Dialect {
    let as_csv = rows_of(Splitter { rest: text, dialect: Dialect::Csv, separator: b'\t' }, true);
    let has_quotes = as_csv.iter().any(|row| row.cells.iter().any(|cell| cell.is_quoted));
    if has_quotes && as_csv.iter().all(|row| !row.cells.is_empty()) || !text.contains(&b'\n') && text.contains(&b'\r') {
        return Dialect::Csv;
    }
    let mut bytes = text.iter();
    while bytes.any(|&byte| byte == b'\\') {
        if bytes.next().is_some_and(|letter| !b"\\'tnrbf0N".contains(letter)) {
            return Dialect::TsvRaw;
        }
    }
    Dialect::Tsv
}

impl Layout {
    pub async fn find(source: &Source, dialect: Dialect, header_rows: usize) -> Result<Layout> {
        let mut length = HEAD_BYTES;
        loop {
            let (text, is_all) = ByteStream::text(source)?.head(length).await?;
            let end = if is_all { text.len() } else { memchr::memrchr2(b'\n', b'\r', &text).unwrap_or(0) };
            let (layout, rows) = Layout::of_head(source, dialect, header_rows, &text[..end])?;
            if is_all || rows >= 10 || length >= MOST_HEAD_BYTES {
                return Ok(layout);
            }
            length *= 4;
        }
    }

    /// With the number of rows that it was judged by.
    fn of_head(source: &Source, dialect: Dialect, header_rows: usize, text: &[u8]) -> Result<(Layout, usize)> {
        let (settings, is_detected) = (&source.settings, source.format.is_none());
        let mut splitter = Splitter { rest: text, dialect, separator: b'\t' };
        (0..settings.input_format_csv_skip_first_lines.min(text.len() as u64)).for_each(|_| splitter.skip_line());
        let mut separator = csv_separator(settings)?;
        if let [b's', b'e', b'p', b'=', named, b'\r' | b'\n', ..] = splitter.rest
            && is_detected
        {
            separator = separator.or(Some(*named));
            splitter.skip_line();
        }
        let is_list =
            source.columns.given().is_some_and(|header| header.len() == 1) && !is_detected && header_rows == 0;
        if dialect == Dialect::Csv || is_detected && (separator.is_some() || !text.contains(&b'\t')) {
            // The rows of a lone column are never cut at a guessed separator.
            let detected = || (!is_list).then(|| detect_separator(splitter.rest))?;
            if let Some(found) = separator.or_else(detected).or((dialect == Dialect::Csv).then_some(b',')) {
                (splitter.dialect, splitter.separator) = (Dialect::Csv, found);
            }
        } else if is_detected {
            splitter.dialect = detect_tsv_dialect(splitter.rest);
        }
        let all_rows = rows_of(splitter.clone(), is_detected);
        let mut layout = Layout {
            dialect: splitter.dialect,
            separator: splitter.separator,
            is_detected,
            quotes_mark_text: true,
            width: 0,
            names: None,
            types: None,
            start: text.len() - splitter.rest.len(),
        };
        let has_titles = is_detected && settings.input_format_csv_skip_first_lines == 0;
        let rows = &all_rows[if has_titles { layout.title_rows(&all_rows, source) } else { 0 }..];
        let Some(first) = rows.first() else { return Ok((layout, 0)) };
        let is_quoted = |row: &Row<'_>| row.cells.iter().all(|cell| cell.is_quoted || cell.is_blank());
        layout.quotes_mark_text = !(is_detected && rows.iter().all(is_quoted));
        // Spreadsheets save columns at the right that were once formatted, and hold nothing.
        let filled = rows.iter().map(Row::filled_width).max().filter(|_| is_detected);
        layout.width = first.cells.len().min(filled.unwrap_or(usize::MAX));
        if first.cells.is_empty() {
            splitter.rest = first.from;
            splitter.row().map_err(|error| error.context("the first row"))?;
        }
        let has_names = match settings.input_format_header.as_str() {
            "auto" => header_rows > 0 || layout.is_heading(rows, source),
            said => said == "true",
        };
        if has_names {
            let name = |name: String| if is_detected { name.trim().into() } else { name };
            layout.names = Some(first.strings().into_iter().take(layout.width).map(name).collect());
            layout.types =
                rows.get(1).filter(|_| header_rows != 1).and_then(|row| layout.types_in(row, source, header_rows));
            if header_rows == 2 && layout.types.is_none() && source.columns.given().is_none() {
                bail!(INCORRECT_DATA, "The second row does not have a type for each column");
            }
            let last = &rows[usize::from(layout.types.is_some() || header_rows == 2).min(rows.len() - 1)];
            splitter.rest = last.from;
            splitter.row()?;
        } else if is_detected {
            splitter.rest = first.from;
        }
        layout.start = text.len() - splitter.rest.len();
        Ok((layout, rows.len()))
    }

    /// The rows above the table. They are narrower than it, and hold one text each or are set off by an empty row.
    fn title_rows(&self, rows: &[Row<'_>], source: &Source) -> usize {
        let (_, width) = usual_width(rows);
        let most = rows.iter().filter(|row| row.cells.len() == width).map(Row::filled_width).max().unwrap_or(0);
        let narrow = rows.iter().take_while(|row| row.filled_width() <= most / 2 || row.cells.len() < width).count();
        let is_table_at = |&start: &usize| {
            let (titles, table) = rows.split_at(start);
            let is_single = titles.iter().all(|row| row.filled_width() <= 1);
            let is_short = titles.iter().all(|row| row.cells.len() < width);
            let is_set_off = table.first().is_some_and(|row| row.follows_gap);
            let tops_types =
                || !table.is_empty() && self.tops_typed_column(table, source) && self.is_text(&table[0], source);
            table.len() > 1
                && (is_single && is_short || (is_single || is_set_off) && tops_types() || is_single && is_set_off)
        };
        let titles = (1..=narrow).rev().find(is_table_at).unwrap_or(0);
        // Merged cells above the names, which label groups of columns, leave a row with gaps.
        let has_gaps = |row: &Row<'_>| row.cells.iter().take(most).any(|cell| cell.text.is_empty());
        let has_groups = matches!(&rows[titles..], [groups, names, _, ..] if has_gaps(groups) && !has_gaps(names)
            && self.is_text(groups, source) && self.is_text(names, source)
            && self.tops_typed_column(&rows[titles + 1..], source)
            && names.cells.iter().zip(&groups.cells).all(|(name, group)| name.text != group.text));
        titles + usize::from(has_groups && rows[titles].cells.iter().filter(|cell| cell.text.is_empty()).count() > 1)
    }

    fn guess_of(&self, cell: &Cell<'_>, source: &Source) -> Guess {
        Guess::of(self.trimmed(cell.text), self.reading(cell), &source.settings.session_timezone)
    }

    fn is_text(&self, row: &Row<'_>, source: &Source) -> bool {
        row.cells.iter().all(|cell| cell.is_blank() || self.guess_of(cell, source).is_text())
    }

    fn tops_typed_column(&self, rows: &[Row<'_>], source: &Source) -> bool {
        rows[0].cells.iter().enumerate().any(|(index, top)| {
            let mut guess = Guess::default();
            for cell in rows[1..].iter().filter_map(|row| row.cells.get(index)).filter(|cell| !cell.is_blank()) {
                let reading = if self.is_detected { Reading::Anything } else { self.reading(cell) };
                guess.add(self.trimmed(cell.text), reading, 0, &source.settings.session_timezone);
            }
            let zone = &source.settings.session_timezone;
            guess.is_typed() && !top.is_blank() && Guess::of(self.trimmed(top.text), Reading::Anything, zone).is_text()
        })
    }

    /// Whether the first row names the columns.
    fn is_heading(&self, rows: &[Row<'_>], source: &Source) -> bool {
        let (first, is_text) = (&rows[0], self.is_text(&rows[0], source));
        if let Some(header) = source.columns.given() {
            let fields: Vec<Field> = header.iter().flat_map(|field| leaves(field, self.dialect)).collect();
            let names = &first.strings()[..self.width];
            let is_exact = |name: &String| fields.iter().any(|field| field.name == *name);
            return match self.is_detected {
                true => positions(names, &fields).iter().any(Option::is_some) || cannot_be_data(names, &fields),
                false => names.iter().all(is_exact) || fields.iter().all(|field| names.contains(&field.name)),
            };
        }
        let has_types = rows.get(1).is_some_and(|row| self.types_in(row, source, 0).is_some());
        if !self.is_detected {
            return is_text && (has_types || self.tops_typed_column(rows, source));
        }
        let recurs =
            |row: &Row<'_>| row.cells.iter().zip(&first.cells).any(|(a, b)| !a.text.is_empty() && a.text == b.text);
        has_types || self.tops_typed_column(rows, source) || is_text && !rows[1..].iter().any(recurs) || is_years(first)
    }

    /// Unless the format promises them, types count only as ClickHouse prints them: `date` may be a value.
    fn types_in(&self, row: &Row<'_>, source: &Source, header_rows: usize) -> Option<Vec<DataType>> {
        let parse = |name: &String| {
            let data_type = parse_type(name, &source.settings).ok();
            data_type.filter(|data_type| header_rows == 2 || data_type.to_string() == *name)
        };
        row.strings().get(..self.width).filter(|names| !names.is_empty())?.iter().map(parse).collect()
    }
}

/// A row such as `country,2022,2023,2024`.
fn is_years(row: &Row<'_>) -> bool {
    let years: Vec<u16> = row.strings().iter().filter_map(|text| text.parse().ok()).collect();
    let is_run = years.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
    years.len() >= 2 && years.len() < row.cells.len() && years.iter().all(|year| (1800..2200).contains(year)) && is_run
}

/// Whether the row is all words, and one of them stands where the column takes none.
fn cannot_be_data(row: &[String], fields: &[Field]) -> bool {
    let is_refused = |(text, field): (&String, &Field)| {
        let parser = TextParser::new(&field.data_type, Strictness::Cast);
        !parser.try_parse(text.as_bytes(), &mut ColumnBuilder::new(&field.data_type))
    };
    row.iter().all(|text| text.starts_with(char::is_alphabetic)) && row.iter().zip(fields).any(is_refused)
}
