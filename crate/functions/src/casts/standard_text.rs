//! Conversions to and from strings, as PostgreSQL and DuckDB make them.

use headrace_columns::text::{self, Interval, Strictness, Style, TextParser, TextWriter};
use headrace_columns::time::TimeZone;
use headrace_columns::{Column, ColumnBuilder, DataType, DecimalType, I256, IntervalKind, StringBuilder, Value};

use super::Mode;
use super::best_effort::Guesser;
use super::conversion::Rules;
use super::kernel::CastKernel;
use super::text::parse_rows;
use crate::calendar::{intervals_of, is_interval, range_of, ticks_of};
use crate::numeric::power_of_ten;

/// A decimal has all the digits of its scale, a time no last zeros, and an interval its units.
pub(super) fn to_text(from: &DataType) -> CastKernel {
    let from = from.clone();
    if is_interval(&from) {
        return CastKernel::total(move |column| {
            let mut texts = StringBuilder::with_capacity(column.len(), 8 * column.len());
            for interval in intervals_of(column, &from) {
                interval.write(&mut texts.bytes);
                texts.end_row();
            }
            texts.into()
        });
    }
    if !matches!(from, DataType::Decimal(_) | DataType::DateTime64(..)) && !from.is_float() {
        return super::text::to_text(&from);
    }
    CastKernel::total(move |column| {
        let writer = TextWriter::new(&from, column, Style::Raw);
        let mut texts = StringBuilder::with_capacity(column.len(), 8 * column.len());
        let mut text = Vec::new();
        for row in 0..column.len() {
            text.clear();
            writer.write(row, &mut text);
            restyle(&from, column, row, &mut text);
            texts.push(&text);
        }
        texts.into()
    })
}

fn restyle(from: &DataType, column: &Column, row: usize, text: &mut Vec<u8>) {
    let point = text.iter().position(|&byte| byte == b'.');
    match from {
        DataType::Decimal(DecimalType { scale: 0, .. }) => {}
        DataType::Decimal(decimal) => {
            let end = point.unwrap_or(text.len()) + 1 + usize::from(decimal.scale);
            text.extend(point.is_none().then_some(b'.'));
            text.resize(end, b'0');
        }
        DataType::DateTime64(scale, zone) => {
            while point.is_some_and(|point| text.len() > point) && matches!(text.last(), Some(b'0' | b'.')) {
                text.pop();
            }
            // This is what TIMESTAMP WITH TIME ZONE names.
            if *scale == 6 && zone.is_explicit() {
                let minutes = zone.offset_at(column.as_slice::<i64>()[row].div_euclid(1_000_000)) / 60;
                text.extend(format!("{}{:02}", if minutes < 0 { '-' } else { '+' }, minutes.abs() / 60).bytes());
                if minutes % 60 != 0 {
                    text.extend(format!(":{:02}", minutes.abs() % 60).bytes());
                }
            }
        }
        _ => {
            let value = text::parse_f64(text).unwrap_or_default();
            if value.is_finite() && value != 0.0 && !(1e-4..1e16).contains(&value.abs()) {
                *text = scientific(text);
            }
        }
    }
}

/// `0.00001` as `1e-05`.
fn scientific(text: &[u8]) -> Vec<u8> {
    let mut parts = text.split(|&byte| byte == b'e');
    let mantissa = parts.next().unwrap_or_default();
    let exponent = parts.next().and_then(text::parse_i64);
    let whole = mantissa.iter().take_while(|&&byte| byte != b'.').filter(|byte| byte.is_ascii_digit()).count();
    let digits: String = mantissa.iter().filter(|byte| byte.is_ascii_digit()).map(|&byte| char::from(byte)).collect();
    let zeros = digits.len() - digits.trim_start_matches('0').len();
    let exponent = exponent.unwrap_or(0) + whole as i64 - 1 - zeros as i64;
    let (first, rest) = digits.trim_matches('0').split_at(1);
    let sign = if text[0] == b'-' { "-" } else { "" };
    let point = if rest.is_empty() { "" } else { "." };
    format!("{sign}{first}{point}{rest}e{exponent:+03}").into_bytes()
}

/// Reads a number, a date, a time or an interval. Blanks around it are ignored, and it must fit.
pub(super) fn parse(rules: Rules<'_>, to: &DataType) -> CastKernel {
    let parser = TextParser::new(to, Strictness::Exact);
    let to = to.clone();
    let rounds = rules.mode == Mode::Rounded;
    let form = rules.settings.cast_string_to_date_time_mode.as_str();
    let zone = to.time_zone().cloned().unwrap_or_else(TimeZone::utc);
    let guesser =
        (form != "basic").then(|| Guesser { zone: zone.clone(), month_first: form == "best_effort_us", today: None });
    CastKernel::new(Some(parser.error(b"").code()), move |column| {
        let fits = |ticks: &i64| (range_of(&to).0..=range_of(&to).1).contains(ticks);
        let read = |text: &[u8], builder: &mut ColumnBuilder| {
            let text = text.trim_ascii();
            let value = match &to {
                _ if to.is_temporal() && text.starts_with(b"0000-00") => None,
                DataType::DateTime(_) | DataType::DateTime64(..) => {
                    let ticks = |(seconds, nanoseconds)| match to {
                        DataType::DateTime(_) => Some(seconds),
                        _ => ticks_of(seconds, nanoseconds, &to),
                    };
                    parse_time(text, &zone, guesser.as_ref()).and_then(ticks).filter(fits).map(Value::Int)
                }
                DataType::Interval(unit) if rounds => parse_count(text, *unit).map(Value::Int),
                _ if parser.try_parse(text, builder) => return true,
                DataType::Date | DataType::Date32 => parse_day(text).filter(fits).map(Value::Int),
                DataType::TimeOfDay if parse_day(text).is_some() => {
                    text.get(11..).and_then(text::parse_time).map(Value::Int)
                }
                DataType::TimeOfDay => None,
                DataType::Decimal(decimal) => {
                    let cut = || text::parse_decimal(text, decimal.precision, decimal.scale).map(|number| number.0);
                    let unscaled = if rounds { parse_rounded(text, decimal.scale) } else { cut() };
                    unscaled.filter(|unscaled| unscaled.abs() < power_of_ten(decimal.precision)).map(Value::WideInt)
                }
                _ => None,
            };
            value.map(|value| builder.push_value(&value)).is_some()
        };
        parse_rows(column, &to, &read)
    })
}

/// The unscaled value, with halves taken away from zero.
pub(super) fn parse_rounded(text: &[u8], scale: u8) -> Option<I256> {
    let (tenths, _) = text::parse_decimal(text, DecimalType::MAX_PRECISION, scale + 1)?;
    Some((tenths + 5 * tenths.signum()) / 10)
}

/// The day of a date that a time follows.
fn parse_day(text: &[u8]) -> Option<i64> {
    parse_time(text, &TimeZone::utc(), None)?;
    let date = text.split(|byte| matches!(byte, b' ' | b'T')).next()?;
    text::parse_date(date).filter(|date| date.1).map(|date| date.0.into())
}

fn parse_time(text: &[u8], zone: &TimeZone, guesser: Option<&Guesser>) -> Option<(i64, u32)> {
    let is_iso = text.get(4) == Some(&b'-');
    match text::parse_date_time(text, zone) {
        Some((seconds, nanoseconds, true)) if is_iso => Some((seconds, nanoseconds)),
        Some((seconds, 0, false)) if is_iso && let Some(date) = text.strip_suffix(b" 24:00:00") => {
            text::parse_date(date)?.1.then_some((seconds, 0))
        }
        Some(_) if is_iso => None,
        // A number that is no date in any form is still a timestamp.
        plain => {
            guesser.and_then(|guesser| guesser.read(text)).or(plain.filter(|time| time.2).map(|time| (time.0, time.1)))
        }
    }
}

fn parse_count(text: &[u8], unit: IntervalKind) -> Option<i64> {
    Interval::parse(text)?.count_of(unit)
}
