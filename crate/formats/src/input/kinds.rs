//! The kinds of value that hold a text exactly, and the type that each stands for.

use headrace_columns::text::{Strictness, TextParser, parse_date_time, parse_f64, parse_i64, parse_time, parse_u64};
use headrace_columns::time::{SECONDS_PER_DAY, TimeZone};
use headrace_columns::{ColumnBuilder, DataType};

/// The kinds that a column may have, from the narrowest. A set of them is a bit mask.
pub(super) const BOOL: u16 = 1;
const INT: u16 = 1 << 1;
const UINT: u16 = 1 << 2;
pub(super) const FLOAT: u16 = 1 << 3;
const DATE: u16 = 1 << 4;
pub(super) const DATE32: u16 = 1 << 5;
const SECONDS: u16 = 1 << 6;
pub(super) const MILLISECONDS: u16 = 1 << 7;
pub(super) const MICROSECONDS: u16 = 1 << 8;
const NANOSECONDS: u16 = 1 << 9;
const INT_ARRAY: u16 = 1 << 10;
const FLOAT_ARRAY: u16 = 1 << 11;
const STRING_ARRAY: u16 = 1 << 12;
const TIME: u16 = 1 << 13;
/// What a field without a value fits.
pub(super) const ANYTHING: u16 = u16::MAX;

const MOST_ARRAY_DEPTH: usize = 8;
pub(super) const NUMBERS: u16 = INT | UINT | FLOAT;
pub(super) const DATES: u16 = DATE | DATE32 | SECONDS | MILLISECONDS | MICROSECONDS | NANOSECONDS | TIME;

pub(super) fn narrowest(kinds: u16, array_depth: usize, zone: &TimeZone) -> DataType {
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
        TIME => DataType::TimeOfDay,
        INT_ARRAY if kinds & STRING_ARRAY == 0 => nested(DataType::Int64, array_depth),
        FLOAT_ARRAY => nested(DataType::Float64, array_depth),
        STRING_ARRAY => nested(DataType::String, array_depth),
        _ => DataType::String,
    }
}

pub(super) fn bit(kind: u16, holds: bool) -> u16 {
    if holds { kind } else { 0 }
}

/// The kinds that hold the text exactly.
pub(super) fn kinds_of(text: &[u8], reading: Reading, zone: &TimeZone) -> u16 {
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
pub(super) fn array_depth(text: &[u8]) -> Option<usize> {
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

pub(super) fn time_kinds(text: &[u8], zone: &TimeZone) -> Option<u16> {
    let (seconds, nanoseconds, _) = parse_date_time(text, zone).filter(|time| time.2 && !text.starts_with(b"0000"))?;
    let is_date = text.len() == 10;
    // `2024-03-01_0002` is more likely a name than two minutes past midnight.
    if !is_date && text.get(10) != Some(&b'T') && !text.contains(&b':') {
        return None;
    }
    let days = zone.to_local(seconds).div_euclid(SECONDS_PER_DAY);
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

/// Whether reading the text as a number loses nothing. It does lose something for `00501`, `+4930123`, or more digits
/// than a float holds.
#[inline]
pub(super) fn is_number_kept(text: &[u8], as_float: bool) -> bool {
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    if matches!(unsigned, [b'+', ..] | [b'0', b'0'..=b'9', ..]) {
        return false;
    }
    if !as_float || unsigned.len() <= 15 || unsigned.len() <= 18 && unsigned.contains(&b'.') {
        return true;
    }
    if unsigned.iter().all(u8::is_ascii_digit) {
        return parse_u64(unsigned).is_some_and(|whole| whole <= 1 << 53);
    }
    let digits = unsigned.iter().take_while(|byte| !byte.is_ascii_alphabetic()).filter(|byte| byte.is_ascii_digit());
    digits.skip_while(|&&digit| digit == b'0').enumerate().all(|(index, &digit)| index < 17 || digit == b'0')
}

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
