//! Telling apart the rows at the top of a table: titles, labels of groups of columns, names, types and units.

use headrace_columns::text::{Strictness, TextParser};
use headrace_columns::{ColumnBuilder, DataType, Field};
use headrace_functions::parse_type;

use super::head::{Row, usual_width};
use super::layout::Layout;
use super::splitter::Cell;
use crate::input::Source;
use crate::input::detection::find_clock;
use crate::input::guess::Guess;
use crate::input::kinds::Reading;
use crate::input::matching::positions;
use crate::input::sheet_facts::Merge;
use crate::input::units::{currency_in, is_unit, without_currency};
use crate::names::leaves;

pub(super) struct Heading<'a> {
    pub layout: &'a Layout,
    pub source: &'a Source,
    /// The head of the file, which the rows are parts of.
    pub text: &'a [u8],
}

impl Heading<'_> {
    pub fn line_of(&self, row: &Row<'_>) -> u64 {
        let before = &self.text[..self.text.len() - row.from.len()];
        self.layout.shown_line(memchr::memchr_iter(b'\n', before).count() as u64 + 1)
    }

    fn merges_from(&self, row: &Row<'_>) -> Vec<Merge> {
        let Some(sheet) = &self.layout.sheet else { return Vec::new() };
        let line = self.line_of(row);
        sheet.merges.iter().copied().filter(|merge| merge.row == line).collect()
    }

    /// The rows above the table. They are narrower than it, and hold one text each or are set off by an empty row.
    pub fn title_rows(&self, rows: &[Row<'_>]) -> usize {
        let (_, width) = usual_width(rows);
        let most = rows.iter().filter(|row| row.cells.len() == width).map(Row::filled_width).max().unwrap_or(0);
        let narrow = rows.iter().take_while(|row| row.filled_width() <= most / 2 || row.cells.len() < width).count();
        let is_table_at = |&start: &usize| {
            let (titles, table) = rows.split_at(start);
            if table.len() < 2 {
                return false;
            }
            let is_single = titles.iter().all(|row| row.filled_width() <= 1);
            let is_short = titles.iter().all(|row| row.cells.len() < width);
            let is_prose = titles.iter().all(|row| self.is_text(row));
            let has_names = self.is_text(&table[0]) || is_years(&table[0]);
            if table[0].follows_gap {
                return has_names || is_single && is_prose;
            }
            // One word above rows such as `Smith, John` is as likely the name of a lone column.
            let reads_as_title =
                width > 2 || titles[0].text.contains(&b' ') && !table[0].text.windows(2).any(|pair| pair == b", ");
            let is_said_headless = self.source.settings.input_format_header.as_str() == "false";
            is_single && has_names && (self.tops_typed_column(table) || is_years(&table[0]))
                || is_single && is_short && is_prose && (has_names && reads_as_title || is_said_headless)
        };
        let titles = (1..=narrow).rev().find(is_table_at).unwrap_or(0);
        let is_merged_title = |row: &&Row<'_>| {
            row.cells.iter().filter(|cell| !cell.text.is_empty()).count() == 1
                && self.merges_from(row).iter().any(|merge| merge.is_wide)
        };
        titles + rows[titles..rows.len().saturating_sub(1).max(titles)].iter().take_while(is_merged_title).count()
    }

    /// Whether the first row labels groups of the columns that the second names. Merged cells leave it with gaps.
    pub fn has_groups(&self, rows: &[Row<'_>]) -> bool {
        let [groups, names, _, ..] = rows else { return false };
        let pairs = || groups.cells.iter().zip(&names.cells).take(groups.filled_width().max(names.filled_width()));
        let gaps = pairs().filter(|(group, _)| group.text.is_empty()).count();
        let merges = self.merges_from(groups);
        let is_shown = match gaps > 1 || !merges.is_empty() {
            true => merges.iter().any(|merge| merge.is_tall) || self.tops_typed_column(&rows[1..]),
            false => false,
        };
        is_shown && self.is_text(names) && pairs().all(|(group, name)| group.text != name.text) && !self.has_units(rows)
    }

    /// Whether the second row holds the units of the numbers below it.
    pub fn has_units(&self, rows: &[Row<'_>]) -> bool {
        let [_, units, data @ ..] = rows else { return false };
        let is_empty = |cell: &Cell<'_>| self.layout.is_missing(cell) || cell.text == b"-";
        if !self.source.settings.input_format_skip_units_and_totals
            || !units.cells.iter().all(|cell| is_empty(cell) || !self.is_typed(cell, Reading::Anything))
        {
            return false;
        }
        let mut known = 0;
        let mut unknown = 0;
        let mut texts = 0;
        for (index, cell) in units.cells.iter().enumerate().filter(|(_, cell)| !is_empty(cell)) {
            let (typed, other) = self.count_typed(data, index, |cell| self.layout.reading(cell));
            match (typed > other, is_unit(cell.string().trim())) {
                (true, true) => known += 1,
                (true, false) => unknown += 1,
                (false, is_unit) => texts += usize::from(!is_unit),
            }
        }
        // A row of data with a stray word among its numbers has its own text in the other columns.
        let is_lone_letter =
            matches!(&units.cells[..], [cell] if cell.text.len() == 1 && cell.text[0].is_ascii_alphabetic());
        known > 0 && texts == 0 && !is_lone_letter || known > 1 && unknown == 0
    }

    fn is_typed(&self, cell: &Cell<'_>, reading: Reading) -> bool {
        let text = self.layout.trimmed(cell.text);
        let zone = &self.source.settings.session_timezone;
        let amount = if self.layout.is_detected {
            currency_in(text).and_then(|sign| without_currency(text, sign))
        } else {
            None
        };
        let reading = if self.layout.is_stored_value(cell) { Reading::Literal } else { reading };
        !Guess::of(amount.as_deref().unwrap_or(text), reading, zone).is_text()
    }

    fn is_text(&self, row: &Row<'_>) -> bool {
        row.cells.iter().all(|cell| cell.is_blank() || !self.is_typed(cell, self.layout.reading(cell)))
    }

    /// Whether all text in the rows is quoted. Our own CSV output does that, and no spreadsheet does.
    pub fn quotes_all_text(&self, rows: &[Row<'_>]) -> bool {
        let mut cells = rows.iter().flat_map(|row| &row.cells);
        cells.all(|cell| cell.is_quoted || cell.is_blank() || self.is_typed(cell, Reading::Anything))
    }

    /// How many values of a column parse as some type other than text, and how many do not.
    fn count_typed(&self, rows: &[Row<'_>], index: usize, reading: impl Fn(&Cell<'_>) -> Reading) -> (usize, usize) {
        let cells = rows.iter().filter_map(|row| row.cells.get(index)).filter(|cell| !self.layout.is_missing(cell));
        cells.fold((0, 0), |(typed, other), cell| match self.is_typed(cell, reading(cell)) {
            true => (typed + 1, other),
            false => (typed, other + 1),
        })
    }

    fn tops_typed_column(&self, rows: &[Row<'_>]) -> bool {
        let layout = self.layout;
        let zone = &self.source.settings.session_timezone;
        let allows_misfits = layout.is_detected && self.is_text(&rows[0]);
        let tops = rows[0].cells.iter().enumerate();
        tops.filter(|(_, top)| !top.is_blank() && !self.is_typed(top, Reading::Anything)).any(|(index, _)| {
            if allows_misfits {
                let (typed, other) = self.count_typed(&rows[1..], index, |_| Reading::Anything);
                return typed > other;
            }
            let mut guess = Guess::default();
            for cell in rows[1..].iter().filter_map(|row| row.cells.get(index)).filter(|cell| !layout.is_missing(cell))
            {
                let reading = if layout.is_detected { Reading::Anything } else { layout.reading(cell) };
                guess.add(layout.trimmed(cell.text), reading, 0, zone);
            }
            guess.is_typed()
        })
    }

    /// Whether the first row names the columns.
    pub fn has_names(&self, rows: &[Row<'_>]) -> bool {
        let first = &rows[0];
        let is_text = self.is_text(&rows[0]);
        if let Some(header) = self.source.columns.given() {
            let fields: Vec<Field> = header.iter().flat_map(|field| leaves(field, self.layout.dialect)).collect();
            let names = &first.strings()[..self.layout.width];
            let is_exact = |name: &String| fields.iter().any(|field| field.name == *name);
            return match self.layout.is_detected {
                true => positions(names, &fields).iter().any(Option::is_some) || cannot_be_data(names, &fields),
                false => names.iter().all(is_exact) || fields.iter().all(|field| names.contains(&field.name)),
            };
        }
        let has_types = || rows.get(1).is_some_and(|row| self.types_in(row, 0).is_some());
        if !self.layout.is_detected {
            return is_text && (has_types() || self.tops_typed_column(rows));
        }
        let recurs =
            |row: &Row<'_>| row.cells.iter().zip(&first.cells).any(|(a, b)| !a.text.is_empty() && a.text == b.text);
        is_text && !self.is_sentence(first) && !rows[1..].iter().any(recurs)
            || has_types()
            || self.tops_typed_column(rows)
            || is_years(first)
            || self.has_dates_over_numbers(rows)
    }

    /// A row such as `region,2024-01-01,2024-02-01` above numbers.
    fn has_dates_over_numbers(&self, rows: &[Row<'_>]) -> bool {
        let guess_of =
            |cell: &Cell<'_>| Guess::of(cell.text, Reading::Anything, &self.source.settings.session_timezone);
        let tops_numbers = |index: usize| {
            let cells = rows[1..].iter().filter_map(|row| row.cells.get(index));
            cells.filter(|cell| !self.layout.is_missing(cell)).map(|cell| guess_of(cell).is_number()).min()
                == Some(true)
        };
        rows[0].cells.iter().enumerate().any(|(index, top)| guess_of(top).is_date() && tops_numbers(index))
    }

    /// Whether the row reads as a line of a log or of prose, rather than as names.
    fn is_sentence(&self, row: &Row<'_>) -> bool {
        let is_table = self.layout.sheet.is_some() || matches!(&self.source.extension()[..], "csv" | "tsv" | "tab");
        match &row.cells[..] {
            [line] if !line.is_quoted => find_clock(line.text).is_some() || !is_table && line.text.contains(&b' '),
            cells => cells.iter().any(|cell| !cell.is_quoted && find_clock(cell.text).is_some()),
        }
    }

    /// Unless the format promises them, types count only as ClickHouse prints them: `date` may be a value.
    pub fn types_in(&self, row: &Row<'_>, header_rows: usize) -> Option<Vec<DataType>> {
        let parse = |name: &String| {
            let data_type = parse_type(name, &self.source.settings).ok();
            data_type.filter(|data_type| header_rows == 2 || data_type.to_string() == *name)
        };
        row.strings().get(..self.layout.width).filter(|names| !names.is_empty())?.iter().map(parse).collect()
    }
}

/// Puts the label of its group before each name that comes twice, and in place of one that is missing.
pub(super) fn add_groups(names: &mut [String], groups: &Row<'_>) {
    let labels = groups.strings();
    let plain = names.to_vec();
    let mut group = "";
    for (name, label) in names.iter_mut().zip(&labels) {
        if name.is_empty() {
            (*name, group) = (label.trim().into(), "");
            continue;
        }
        if !label.is_empty() {
            group = label.trim();
        }
        if !group.is_empty() && plain.iter().filter(|other| *other == name).count() > 1 {
            *name = format!("{group} {name}");
        }
    }
}

/// A row such as `country,2022,2023,2024`.
fn is_years(row: &Row<'_>) -> bool {
    let years: Vec<u16> = row.strings().iter().filter_map(|text| text.parse().ok()).collect();
    let is_run = years.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
    years.len() >= 2 && years.len() < row.cells.len() && years.iter().all(|year| (1800..2200).contains(year)) && is_run
}

/// Whether the row is all words, and one of them does not parse as its column's type.
fn cannot_be_data(row: &[String], fields: &[Field]) -> bool {
    let is_refused = |(text, field): (&String, &Field)| {
        let parser = TextParser::new(&field.data_type, Strictness::Cast);
        !parser.try_parse(text.as_bytes(), &mut ColumnBuilder::new(&field.data_type))
    };
    row.iter().all(|text| text.starts_with(char::is_alphabetic)) && row.iter().zip(fields).any(is_refused)
}
