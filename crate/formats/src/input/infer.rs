//! Guessing the names and types of a file's columns from its first rows, without ever changing a value.

use std::collections::BTreeSet;
use std::sync::Arc;

use headrace_columns::host::File;
use headrace_columns::text::{parse_date_time, parse_f64, parse_i64, parse_u64};
use headrace_columns::time::{SECONDS_PER_DAY, TimeZone};
use headrace_columns::{DataType, Field, Header, Result, bail};

use super::reader::RowCutter;
use super::splitter::Cell;
use super::{Heading, InputFormat};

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
/// What a field without a value fits.
const ANYTHING: u16 = u16::MAX;

/// Gives the columns, all nullable, and the format with its separator and heading settled, to read the file with.
pub async fn infer_schema(file: Arc<dyn File>, format: InputFormat, zone: &TimeZone) -> Result<(Header, InputFormat)> {
    if format.heading == Heading::Named(2) {
        bail!(NOT_IMPLEMENTED, "Taking the structure from a row of types is not implemented: give file() a structure");
    }
    let mut cutter = RowCutter::new(file, format.dialect, format.separator);
    let text = std::future::poll_fn(|context| cutter.poll_rows(context)).await?.unwrap_or_default();
    let mut splitter = cutter.splitter(&text);
    let first_row = splitter.row()?;
    if first_row.is_empty() {
        bail!(CANNOT_EXTRACT_TABLE_STRUCTURE, "The file has no rows to infer its columns from");
    }
    let mut kinds = vec![ANYTHING; first_row.len()];
    let mut first_row_recurs = false;
    // A malformed row ends the sample, and the parser then reports it with its line.
    while let Some(row) = splitter.row().ok().filter(|row| !row.is_empty()) {
        for ((kinds, cell), first) in kinds.iter_mut().zip(&row).zip(&first_row) {
            *kinds &= if *kinds == 0 { 0 } else { kinds_of(cell, zone) };
            first_row_recurs |= !cell.text.is_empty() && cell.text == first.text;
        }
    }
    let is_all_text = first_row.iter().all(|cell| matches!(kinds_of(cell, zone), 0 | ANYTHING));
    let tops_typed_column =
        first_row.iter().zip(&kinds).any(|(cell, &kinds)| kinds_of(cell, zone) == 0 && !matches!(kinds, 0 | ANYTHING));
    let has_names = match format.heading {
        Heading::Named(_) | Heading::Inferred(1..) => true,
        Heading::Likely => tops_typed_column || is_all_text && !first_row_recurs,
        Heading::Unlikely => tops_typed_column && is_all_text,
        Heading::Inferred(0) => false,
    };
    let (mut taken, mut fields) = (BTreeSet::new(), Vec::new());
    for (index, (cell, kinds)) in first_row.iter().zip(kinds).enumerate() {
        let base = if has_names && !cell.text.is_empty() { cell.string() } else { format!("c{}", index + 1) };
        let mut name = base.clone();
        while !taken.insert(name.clone()) {
            name = if name == base { format!("{base}_{}", index + 1) } else { name + "_" };
        }
        let kinds = if has_names { kinds } else { kinds & kinds_of(cell, zone) };
        fields.push(Field::new(name, narrowest(kinds, zone).make_nullable()));
    }
    let heading = Heading::Inferred(has_names.into());
    Ok((Header::new(fields), InputFormat { separator: Some(splitter.separator), heading, ..format }))
}

fn narrowest(kinds: u16, zone: &TimeZone) -> DataType {
    match kinds & kinds.wrapping_neg() {
        _ if kinds == ANYTHING => DataType::String,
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
        _ => DataType::String,
    }
}

fn bit(kind: u16, holds: bool) -> u16 {
    if holds { kind } else { 0 }
}

/// The kinds that hold the field exactly.
fn kinds_of(cell: &Cell<'_>, zone: &TimeZone) -> u16 {
    let text = cell.text;
    match text {
        _ if text.is_empty() || cell.is_null() => ANYTHING,
        [_, _, _, _, b'-', _, _, b'-', _, _, ..] => time_kinds(text, zone).unwrap_or(0),
        // As in ClickHouse, quotes make a number text.
        _ if cell.is_quoted => 0,
        _ if text.eq_ignore_ascii_case(b"true") || text.eq_ignore_ascii_case(b"false") => BOOL,
        _ if !is_number_kept(text, false) => 0,
        _ => {
            let is_float = parse_f64(text).is_some_and(|value| value.is_finite() || text.len() <= 4);
            bit(INT, parse_i64(text).is_some())
                | bit(UINT, parse_u64(text).is_some())
                | bit(FLOAT, is_float && is_number_kept(text, true))
        }
    }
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
