//! Conversions from strings, as PostgreSQL and DuckDB make them.

use headrace_columns::text::{self, Interval, Strictness, TextParser};
use headrace_columns::time::TimeZone;
use headrace_columns::{ColumnBuilder, DataType, IntervalKind, Value};

use super::Mode;
use super::best_effort::Guesser;
use super::kernel::{CastKernel, Rules, parse_rows};
use super::numbers::parse_rounded;
use crate::calendar::{range_of, ticks_of};
use crate::numeric::power_of_ten;

/// Reads a number, a date, a time or an interval. Blanks around it are ignored, and it must fit.
pub(super) fn parse(rules: Rules<'_>, to: &DataType) -> CastKernel {
    let parser = TextParser::new(to, Strictness::Exact);
    let to = to.clone();
    let rounds = rules.mode == Mode::Rounded;
    let form = rules.settings.cast_string_to_date_time_mode.as_str();
    let zone = to.time_zone().cloned().unwrap_or_else(TimeZone::utc);
    // A guess for each row would read 01/02 and 01/13 of one column in different orders.
    let month_first = (form == "best_effort_us").then_some(true);
    let guesser = (form != "basic").then(|| Guesser { zone: zone.clone(), month_first, today: None });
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
