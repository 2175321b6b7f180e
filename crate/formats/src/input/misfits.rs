//! Finding the few values that keep a column from being numbers or dates.

use super::{Note, NoteKind};

/// With this many more texts than numbers and dates, a column is plain text.
const TEXT_LEAD: u64 = 5;
/// Once a column is text, this many more values show what it mostly holds.
const MOST_LATER_VALUES: u64 = 1000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Number,
    Date,
    Other,
}

#[derive(Clone)]
struct Example {
    line: u64,
    text: String,
}

impl Example {
    fn new(text: &[u8], line: u64) -> Example {
        Example { line, text: String::from_utf8_lossy(&text[..text.len().min(100)]).into_owned() }
    }
}

/// How many values of each class a column has, and the first of each.
#[derive(Clone, Default)]
pub(super) struct Tally {
    counts: [u64; 3],
    firsts: [Option<Example>; 3],
    /// The value that made the column text.
    decisive: Option<Example>,
    later_values: u64,
}

impl Tally {
    #[inline]
    pub fn count(&mut self, class: Class, text: &[u8], line: u64) {
        self.counts[class as usize] += 1;
        self.firsts[class as usize].get_or_insert_with(|| Example::new(text, line));
    }

    /// Called for the value that made the column text, and for each later one.
    pub fn blame(&mut self, text: &[u8], line: u64) {
        self.later_values += 1;
        self.decisive.get_or_insert_with(|| Example::new(text, line));
    }

    /// Whether the column is text, and more values would tell nothing new.
    pub fn is_complete(&self) -> bool {
        let [numbers, dates, others] = self.counts;
        self.later_values > MOST_LATER_VALUES || self.later_values > 0 && others > numbers + dates + TEXT_LEAD
    }

    /// For a column that is text, though at least half of its values are numbers, or dates.
    pub fn note(&self, column: &str) -> Option<Note> {
        let decisive = self.decisive.as_ref()?;
        let [numbers, dates, others] = self.counts;
        let (usual, kind, what) = match numbers >= dates {
            true => (Class::Number, NoteKind::NotANumber, "numbers"),
            false => (Class::Date, NoteKind::NotADate, "dates"),
        };
        if 2 * self.counts[usual as usize] < numbers + dates + others {
            return None;
        }
        let unusual = (0..3).filter(|&class| class != usual as usize).filter_map(|class| self.firsts[class].as_ref());
        let (Example { line, text }, advice) = match unusual.min_by_key(|example| example.line) {
            Some(example) => (example, "If that stands for no value, name it in the option `nullValues`"),
            None => (decisive, "It is marked as text, or spelled unlike the others. The option `types` gives a type"),
        };
        let message = format!("The column {column} is text and not {what} because of '{text}'. {advice}");
        Some(Note { kind, line: *line, column: Some(column.into()), message })
    }
}
