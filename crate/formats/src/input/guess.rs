//! Guessing the type and spelling of a column from its texts, without ever changing a value.

use headrace_columns::time::TimeZone;
use headrace_columns::{DataType, Result};

use super::kinds::{
    ANYTHING, BOOL, DATE32, DATES, FLOAT, MICROSECONDS, MILLISECONDS, NUMBERS, Reading, array_depth, bit, kinds_of,
    narrowest, time_kinds,
};
use super::misfits::{Class, Tally};
use super::spelling::{Spelling, ambiguous};
use super::{Note, Source};

const SPELLINGS: [Spelling; 3] = [Spelling::Plain, Spelling::American, Spelling::European];

#[derive(Clone)]
pub(super) struct Guess {
    /// The kinds that hold every value so far, under each spelling.
    kinds: [u16; 3],
    /// The first value that the American and the European spelling read differently, and its line.
    doubt: Option<(Vec<u8>, u64)>,
    array_depth: Option<usize>,
    tally: Tally,
}

impl Default for Guess {
    fn default() -> Guess {
        Guess { kinds: [ANYTHING; 3], doubt: None, array_depth: None, tally: Tally::default() }
    }
}

impl Guess {
    pub fn of(text: &[u8], reading: Reading, zone: &TimeZone) -> Guess {
        let mut guess = Guess::default();
        guess.narrow(text, reading, 0, zone);
        guess
    }

    pub fn is_text(&self) -> bool {
        self.kinds == [0; 3]
    }

    /// Whether it has values, and they all parse as some type other than text.
    pub fn is_typed(&self) -> bool {
        !self.is_text() && self.kinds[0] != ANYTHING
    }

    /// Whether it is text, and more values would tell nothing new.
    pub fn is_complete(&self) -> bool {
        self.tally.is_complete()
    }

    pub fn is_number(&self) -> bool {
        self.is_typed() && self.class() == Class::Number
    }

    pub fn is_date(&self) -> bool {
        self.is_typed() && self.class() == Class::Date
    }

    /// Whether its values are numbers or truth values, which a program writes without quotes.
    pub fn needs_no_quotes(&self) -> bool {
        self.is_number() || self.kinds[0] == BOOL
    }

    fn class(&self) -> Class {
        match self.kinds[0] | self.kinds[1] | self.kinds[2] {
            kinds if kinds & NUMBERS != 0 => Class::Number,
            kinds if kinds & DATES != 0 => Class::Date,
            _ => Class::Other,
        }
    }

    /// Names the first value that keeps a column of text from being numbers or dates, if few do.
    pub fn note(&self, column: &str) -> Option<Note> {
        self.tally.note(column)
    }

    pub fn add(&mut self, text: &[u8], reading: Reading, line: u64, zone: &TimeZone) {
        if self.is_complete() {
            return;
        }
        if !self.is_text() {
            self.narrow(text, reading, line, zone);
        }
        if self.is_text() {
            self.tally.blame(text, line);
            let unmarked = if reading == Reading::Literal { reading } else { Reading::Anything };
            self.tally.count(Guess::of(text, unmarked, zone).class(), text, line);
        } else {
            self.tally.count(self.class(), text, line);
        }
    }

    /// Makes the column text, whatever the value looks like.
    pub fn add_misfit(&mut self, text: &[u8], line: u64) {
        self.kinds = [0; 3];
        self.tally.blame(text, line);
        self.tally.count(Class::Other, text, line);
    }

    fn narrow(&mut self, text: &[u8], reading: Reading, line: u64, zone: &TimeZone) {
        let depth = text.starts_with(b"[").then(|| array_depth(text)).flatten();
        let is_as_deep = depth.is_none_or(|depth| *self.array_depth.get_or_insert(depth) == depth);
        let plain = bit(kinds_of(text, reading, zone), is_as_deep);
        self.kinds[0] &= plain;
        // Most values read the same in every spelling.
        if reading == Reading::Literal || plain != 0 && (plain & FLOAT == 0 || !text.contains(&b'.')) {
            self.kinds = self.kinds.map(|kinds| kinds & plain);
            return;
        }
        let mut texts = [Vec::new(), Vec::new()];
        for ((spelling, kinds), out) in SPELLINGS.iter().zip(&mut self.kinds).skip(1).zip(&mut texts) {
            if *kinds != 0 {
                let date = spelling.date(text, out).and_then(|date| time_kinds(date, zone));
                let number = || spelling.number(text, out).map(|number| kinds_of(number, reading, zone) & NUMBERS);
                *kinds &= date.or_else(number).unwrap_or(0);
            }
        }
        if self.doubt.is_none() && texts[0] != texts[1] {
            self.doubt = Some((text.to_vec(), line));
        }
    }

    /// The one spelling that fits, if the values rule the other out.
    fn evidence(&self, is_date: bool) -> Option<Spelling> {
        match self.kinds.map(|kinds| kinds != 0 && (kinds & NUMBERS == 0) == is_date) {
            [_, true, false] => Some(Spelling::American),
            [_, false, true] => Some(Spelling::European),
            _ => None,
        }
    }
}

/// How one file writes dates and numbers, as the settings say or its columns show.
pub(super) struct Conventions {
    /// For numbers, then for dates.
    set: [Option<Spelling>; 2],
    shown: [Option<Spelling>; 2],
    zone: TimeZone,
    infers_nanoseconds: bool,
    /// Whether the point in `1.234` is as likely to separate thousands as to start a fraction.
    pub points_may_be_thousands: bool,
    /// The type of a column that has no values.
    pub blank_type: DataType,
}

impl Conventions {
    pub fn new(guesses: &[&Guess], source: &Source) -> Conventions {
        let settings = &source.settings;
        let set = [&settings.input_format_decimal_separator, &settings.input_format_date_order];
        let set = set.map(|choice| match choice.as_str() {
            "." | "mdy" => Some(Spelling::American),
            "," | "dmy" => Some(Spelling::European),
            _ => None,
        });
        let shown = [false, true].map(|is_date| {
            let mut all = guesses.iter().filter_map(|guess| guess.evidence(is_date));
            all.next().filter(|first| all.all(|other| other == *first))
        });
        Conventions {
            set,
            shown,
            zone: settings.session_timezone.clone(),
            infers_nanoseconds: source.infers_nanoseconds,
            points_may_be_thousands: false,
            blank_type: source.table.blank_type(),
        }
    }

    /// The column's nullable type, or the one that is given, and how its values are spelled.
    pub fn settle(&self, guess: &Guess, name: &str, given: Option<&DataType>) -> Result<(DataType, Spelling)> {
        let [plain, american, european] = guess.kinds;
        let is_date = given.map_or((american | european) & NUMBERS == 0, |given| given.base().is_temporal());
        let set = self.set[usize::from(is_date)];
        let shown = self.shown[usize::from(is_date)];
        let spelling = match set.or(guess.evidence(is_date)).or(shown) {
            _ if given.is_some_and(|given| !is_date && !given.base().is_number()) => Spelling::Plain,
            Some(Spelling::European) if european != 0 && (plain == 0 || guess.doubt.is_some()) => Spelling::European,
            None if self.points_may_be_thousands
                && !is_date
                && european != 0
                && let Some((example, line)) = &guess.doubt =>
            {
                return Err(ambiguous(example, name, *line, false));
            }
            _ if plain != 0 || guess.is_text() => Spelling::Plain,
            Some(spelling) => spelling,
            None => match &guess.doubt {
                Some((example, line)) => return Err(ambiguous(example, name, *line, is_date)),
                None => Spelling::American,
            },
        };
        let mut kinds = guess.kinds[spelling as usize];
        if self.infers_nanoseconds && kinds != ANYTHING {
            kinds &= !(DATE32 | MILLISECONDS | MICROSECONDS);
        }
        let inferred = || match kinds {
            ANYTHING => self.blank_type.clone(),
            _ => narrowest(kinds, guess.array_depth.unwrap_or(1), &self.zone).make_nullable(),
        };
        Ok((given.cloned().unwrap_or_else(inferred), spelling))
    }
}
