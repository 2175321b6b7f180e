//! Guessing the type and spelling of a column from its texts, without ever changing a value.

use headrace_columns::text::{Strictness, TextParser, parse_date_time, parse_f64, parse_i64, parse_time, parse_u64};
use headrace_columns::time::{SECONDS_PER_DAY, TimeZone};
use headrace_columns::{ColumnBuilder, DataType, Result};

use super::misfits::{Class, Tally};
use super::spelling::{Spelling, ambiguous};
use super::{Note, Source};

/// The kinds that a column may have, from the narrowest. A set of them is a bit mask.
const BOOL: u16 = 1;
const INT: u16 = 1 << 1;
const UINT: u16 = 1 << 2;
const FLOAT: u16 = 1 << 3;
const DATE: u16 = 1 << 4;
const DATE32: u16 = 1 << 5;
const SECONDS: u16 = 1 << 6;
const MILLISECONDS: u16 = 1 << 7;
const MICROSECONDS: u16 = 1 << 8;
const NANOSECONDS: u16 = 1 << 9;
const INT_ARRAY: u16 = 1 << 10;
const FLOAT_ARRAY: u16 = 1 << 11;
const STRING_ARRAY: u16 = 1 << 12;
const TIME: u16 = 1 << 13;
/// What a field without a value fits.
const ANYTHING: u16 = u16::MAX;

const MOST_ARRAY_DEPTH: usize = 8;
const NUMBERS: u16 = INT | UINT | FLOAT;
const DATES: u16 = DATE | DATE32 | SECONDS | MILLISECONDS | MICROSECONDS | NANOSECONDS | TIME;
const SPELLINGS: [Spelling; 3] = [Spelling::Plain, Spelling::American, Spelling::European];

/// What a text may stand for, besides itself.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Anything,
    /// Quotes mark it as text, but CSV has no other way to write a date or an array.
    Quoted,
    /// A string of JSON, which has no other way to write a date.
    Date,
    /// A bare word or number of JSON, or a cell of a workbook that is not text.
    Literal,
}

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

    /// Whether it has values, and they are more than text.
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
pub(super) struct Habits {
    /// For numbers, then for dates.
    set: [Option<Spelling>; 2],
    shown: [Option<Spelling>; 2],
    zone: TimeZone,
    infers_nanoseconds: bool,
    /// Whether `1.234` is as likely to be a thousand and more.
    pub doubts_points: bool,
    /// The type of a column that has no values.
    pub blank_type: DataType,
}

impl Habits {
    pub fn new(guesses: &[&Guess], source: &Source) -> Habits {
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
        Habits {
            set,
            shown,
            zone: settings.session_timezone.clone(),
            infers_nanoseconds: source.infers_nanoseconds,
            doubts_points: false,
            blank_type: source.table.blank_type(),
        }
    }

    /// The column's nullable type, or the one that is given, and how its values are spelled.
    pub fn settle(&self, guess: &Guess, name: &str, given: Option<&DataType>) -> Result<(DataType, Spelling)> {
        let [plain, american, european] = guess.kinds;
        let is_date = given.map_or((american | european) & NUMBERS == 0, |given| given.base().is_temporal());
        let (set, shown) = (self.set[usize::from(is_date)], self.shown[usize::from(is_date)]);
        let spelling = match set.or(guess.evidence(is_date)).or(shown) {
            _ if given.is_some_and(|given| !is_date && !given.base().is_number()) => Spelling::Plain,
            Some(Spelling::European) if european != 0 && (plain == 0 || guess.doubt.is_some()) => Spelling::European,
            None if self.doubts_points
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

fn narrowest(kinds: u16, array_depth: usize, zone: &TimeZone) -> DataType {
    match kinds & kinds.wrapping_neg() {
        BOOL => DataType::Bool,
        INT => DataType::Int64,
        UINT => DataType::UInt64,
        FLOAT => DataType::Float64,
        DATE => DataType::Date,
        DATE32 => DataType::Date32,
        SECONDS => DataType::DateTime(zone.clone()),
        MILLISECONDS => DataType::DateTime64(3, zone.clone()),
        MICROSECONDS => DataType::DateTime64(6, zone.clone()),
        NANOSECONDS => DataType::DateTime64(9, zone.clone()),
        TIME => DataType::Time,
        INT_ARRAY if kinds & STRING_ARRAY == 0 => nested(DataType::Int64, array_depth),
        FLOAT_ARRAY => nested(DataType::Float64, array_depth),
        STRING_ARRAY => nested(DataType::String, array_depth),
        _ => DataType::String,
    }
}

fn bit(kind: u16, holds: bool) -> u16 {
    if holds { kind } else { 0 }
}

/// The kinds that hold the text exactly.
fn kinds_of(text: &[u8], reading: Reading, zone: &TimeZone) -> u16 {
    match text {
        [_, _, _, _, b'-', _, _, b'-', _, _, ..] => time_kinds(text, zone).unwrap_or(0),
        [_, _, b':', ..] if reading == Reading::Literal => bit(TIME, parse_time(text).is_some()),
        [b'[', .., b']'] if reading != Reading::Date => array_kinds(text, zone),
        _ if matches!(reading, Reading::Quoted | Reading::Date) => 0,
        _ if text.eq_ignore_ascii_case(b"true") || text.eq_ignore_ascii_case(b"false") => BOOL,
        _ if !is_number_kept(text, false) => 0,
        _ => {
            let is_float =
                parse_f64(text).is_some_and(|value| value.is_finite() || !text.iter().any(u8::is_ascii_digit));
            // A fraction in JSON is a float by convention, however many digits it has.
            let is_kept = is_number_kept(text, true) || reading == Reading::Literal && text.contains(&b'.');
            bit(INT, parse_i64(text).is_some()) | bit(UINT, parse_u64(text).is_some()) | bit(FLOAT, is_float && is_kept)
        }
    }
}

/// How many brackets are open at the first element that is no array, if there is one.
fn array_depth(text: &[u8]) -> Option<usize> {
    let before = &text[..text.iter().position(|byte| !b"[], ".contains(byte))?];
    let count = |bracket: u8| before.iter().filter(|&&byte| byte == bracket).count();
    Some(count(b'[').saturating_sub(count(b']')))
}

fn nested(element: DataType, depth: usize) -> DataType {
    (0..depth).fold(element.make_nullable(), |inner, _| DataType::array(inner))
}

/// Only arrays of numbers or of strings, as SQL writes them.
fn array_kinds(text: &[u8], zone: &TimeZone) -> u16 {
    let Some(depth) = array_depth(text) else { return bit(INT_ARRAY | FLOAT_ARRAY | STRING_ARRAY, text == b"[]") };
    let holds = |element| {
        let array = nested(element, depth.min(MOST_ARRAY_DEPTH));
        TextParser::new(&array, Strictness::Exact).try_parse(text, &mut ColumnBuilder::new(&array))
    };
    if text.contains(&b'\'') {
        return bit(STRING_ARRAY, holds(DataType::String));
    }
    let elements = text.split(|byte| b"[], ".contains(byte)).filter(|word| !matches!(*word, b"" | b"NULL"));
    let kinds = elements.fold(ANYTHING, |kinds, element| kinds & kinds_of(element, Reading::Anything, zone));
    let arrays = bit(INT_ARRAY, kinds & INT != 0) | bit(FLOAT_ARRAY, kinds & FLOAT != 0);
    bit(arrays | bit(STRING_ARRAY, kinds == ANYTHING), holds(DataType::Float64))
}

fn time_kinds(text: &[u8], zone: &TimeZone) -> Option<u16> {
    let (seconds, nanoseconds, _) = parse_date_time(text, zone).filter(|time| time.2 && !text.starts_with(b"0000"))?;
    let (is_date, days) = (text.len() == 10, zone.to_local(seconds).div_euclid(SECONDS_PER_DAY));
    let has_fraction = text.contains(&b'.');
    Some(
        bit(DATE, is_date && u16::try_from(days).is_ok())
            | bit(DATE32, is_date)
            | bit(SECONDS, !has_fraction && u32::try_from(seconds).is_ok())
            | bit(MILLISECONDS, nanoseconds % 1_000_000 == 0)
            | bit(MICROSECONDS, nanoseconds % 1_000 == 0)
            | bit(NANOSECONDS, seconds.abs() < i64::MAX / 1_000_000_000),
    )
}

/// Whether a number says all that the text does: not so for `00501`, `+4930123`, or more digits than a float holds.
#[inline]
pub(super) fn is_number_kept(text: &[u8], as_float: bool) -> bool {
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    if matches!(unsigned, [b'+', ..] | [b'0', b'0'..=b'9', ..]) {
        return false;
    }
    if !as_float || unsigned.len() <= 15 {
        return true;
    }
    if unsigned.iter().all(u8::is_ascii_digit) {
        return parse_u64(unsigned).is_some_and(|whole| whole <= 1 << 53);
    }
    let digits = unsigned.iter().take_while(|byte| !byte.is_ascii_alphabetic()).filter(|byte| byte.is_ascii_digit());
    digits.skip_while(|&&digit| digit == b'0').enumerate().all(|(index, &digit)| index < 17 || digit == b'0')
}
