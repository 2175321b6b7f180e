//! Looking through the first rows of a file for the type and spelling of each column.

use headrace_columns::time::TimeZone;
use headrace_columns::{DataType, Result};

use super::layout::Layout;
use super::pieces::{Ending, Pieces};
use super::splitter::Cell;
use crate::input::bytes::PIECE_BYTES;
use crate::input::guess::Guess;
use crate::input::kinds::Reading;
use crate::input::units::{currency_in, is_measure, without_currency};
use crate::input::{Note, NoteKind, Source, pause};

pub(super) const SAMPLE_BYTES: usize = 256 << 10;

/// What the values of one column show.
#[derive(Clone, Default)]
pub(super) struct ColumnSurvey {
    pub guess: Guess,
    /// The sign of the first value that has a digit. Every number must have the same.
    currency: Option<Option<&'static str>>,
    /// The first value and its line.
    first: Option<(String, u64)>,
    /// Whether any value is not marked as text by its quotes.
    has_bare_value: bool,
    /// Whether any value is not a number with a unit.
    has_other_than_measures: bool,
}

impl ColumnSurvey {
    fn add(&mut self, cell: &Cell<'_>, line: u64, layout: &Layout, zone: &TimeZone) {
        let text = layout.trimmed(cell.text);
        let mut reading = layout.reading(cell);
        if !layout.is_detected {
            return self.guess.add(text, reading, line, zone);
        }
        self.first.get_or_insert_with(|| (cell.string().chars().take(100).collect(), line));
        self.has_other_than_measures = self.has_other_than_measures || !is_measure(text);
        if self.guess.is_complete() {
            return;
        }
        // Quotes mark a column as text only if all its values have them.
        self.has_bare_value |= reading != Reading::Quoted;
        if reading == Reading::Quoted {
            reading = Reading::Anything;
        }
        if self.currency.is_none() && text.iter().any(u8::is_ascii_digit) {
            self.currency = Some(currency_in(text));
        }
        let Some(sign) = self.currency() else { return self.guess.add(text, reading, line, zone) };
        let is_amount = |number: &Vec<u8>| Guess::of(number, reading, zone).is_number();
        match without_currency(text, sign).filter(is_amount) {
            Some(number) => self.guess.add(&number, reading, line, zone),
            None => self.guess.add_misfit(text, line),
        }
    }

    pub fn currency(&self) -> Option<&'static str> {
        self.currency.flatten()
    }

    /// Whether quotes alone keep it from being numbers or truth values. A workbook has no other way to keep `$5`.
    pub fn is_quoted_text(&self, layout: &Layout) -> bool {
        let is_typed_amounts = self.currency().is_some() && layout.sheet.is_some() && !layout.is_exported;
        layout.is_detected && !self.has_bare_value && self.guess.needs_no_quotes() && !is_typed_amounts
    }

    /// What the user should know of the column, now that it has this type.
    pub fn note(&self, column: &str, data_type: &DataType, is_inferred: bool, layout: &Layout) -> Option<Note> {
        let about_first = |kind, message: &dyn Fn(&str) -> String| {
            let (text, line) = self.first.as_ref()?;
            Some(Note { kind, line: *line, column: Some(column.into()), message: message(text) })
        };
        if data_type.base().is_number()
            && let Some(sign) = self.currency()
        {
            return about_first(NoteKind::Currency, &|_| {
                format!("The numbers of the column {column} had the sign {sign}")
            });
        }
        if !is_inferred || *data_type.base() != DataType::String {
            return None;
        }
        if self.is_quoted_text(layout) && self.guess.is_number() {
            return about_first(NoteKind::NotANumber, &|text| {
                format!(
                    "The column {column} is text, since the file marks '{text}' and its other numbers as text. The option `types` makes them numbers"
                )
            });
        }
        if !self.has_other_than_measures {
            return about_first(NoteKind::NotANumber, &|text| {
                format!("The column {column} is text, since its numbers have a unit, as in '{text}'")
            });
        }
        self.guess.note(column)
    }
}

/// A survey for each field, and whether the file goes on after the rows that they come from.
pub(super) async fn survey(source: &Source, layout: &Layout, ending: &Ending) -> Result<(Vec<ColumnSurvey>, bool)> {
    let mut columns = vec![ColumnSurvey::default(); layout.width];
    let zone = &source.settings.session_timezone;
    let mut budget = source.sample_bytes(SAMPLE_BYTES as u64);
    let step = budget.clamp(1 << 12, PIECE_BYTES as u64) as usize;
    let mut pieces = Pieces::new(source, layout, ending, step).await?;
    while budget > 0 {
        let Some(rows) = pieces.next().await? else { break };
        let mut splitter = layout.splitter(&rows.text);
        while !splitter.rest.is_empty() {
            layout.skip_blanks(&mut splitter, layout.width);
            splitter.skip_blank_lines();
            let line = layout.shown_line(rows.line_at(rows.text.len() - splitter.rest.len()));
            // The parser reports a malformed row.
            match splitter.row() {
                Ok(row) if row.len() < layout.width || row[layout.width..].iter().any(|cell| !cell.text.is_empty()) => {
                }
                Ok(row) => {
                    for (column, cell) in columns.iter_mut().zip(&row).filter(|(_, cell)| !layout.is_missing(cell)) {
                        column.add(cell, line, layout, zone);
                    }
                }
                Err(_) => splitter.skip_line(),
            }
        }
        budget = budget.saturating_sub(rows.text.len().max(step) as u64);
        if budget > 0 && !pieces.stream.is_at_end() {
            pause().await;
        }
    }
    Ok((columns, !pieces.stream.is_at_end()))
}
