//! `date_part` and EXTRACT: a field of a date, a time or an interval, by its name.

use headrace_columns::text::Interval;
use headrace_columns::time::TimeZone;
use headrace_columns::{DataType, IntervalKind, Result, Value, bail};

use super::intervals::{converted, retyped, unit_of};
use crate::calendar::{intervals_of, is_interval, ticks_per_second};
use crate::framework::{Call, Kernel};
use crate::{Expr, Registry};

const SECOND: i128 = 1_000_000_000;

pub(super) fn register(registry: &mut Registry) {
    registry
        .function("date_part", 2..=2, date_part)
        .any_case()
        .alias("datepart")
        .any_case()
        .doc("The named field of a date, a time or an interval.", "date_part('dow', toDate('2024-03-01'))");
    registry
        .function("epoch", 1..=1, |call| call.apply("date_part", &[&Expr::string("epoch"), &call.args[0]]))
        .any_case()
        .doc("The seconds since 1970, or those of an interval.", "epoch(toDate('1969-12-31'))");
    registry
        .function("epoch_ms", 1..=1, |call| match call.type_of(0).base() {
            arg_type if arg_type.is_integer() => {
                call.apply("fromUnixTimestamp64Milli", &[&converted(call, &call.args[0], DataType::Int64)?])
            }
            DataType::DateTime64(4.., _) => {
                let ticks = call.apply("toUnixTimestamp64Micro", &[&call.args[0]])?;
                let rounded = call.apply("round", &[&ticks, &Expr::constant(&Value::Int(-3), DataType::Int8)])?;
                call.apply("intDiv", &[&rounded, &Expr::constant(&Value::Int(1000), DataType::Int64)])
            }
            arg_type if arg_type.is_temporal() => {
                let time = converted(call, &call.args[0], DataType::DateTime64(3, TimeZone::utc()))?;
                call.apply("toUnixTimestamp64Milli", &[&time])
            }
            _ => Err(call.illegal_type(0, "a date, a time or an integer")),
        })
        .any_case()
        .doc(
            "The milliseconds since 1970 of a date or a time, or the time of such a number.",
            "epoch_ms(toDate('1969-12-31'))",
        );
}

/// The field's own name, for a plural or an abbreviation.
pub(super) fn field_name(typed: &str) -> String {
    const OTHER_NAMES: [(&str, &str); 16] = [
        ("millennium", "millennia"),
        ("century", "centuries"),
        ("decade", "decades"),
        ("year", "years y yr yrs"),
        ("quarter", "quarters qtr"),
        ("month", "months mon mons"),
        ("week", "weeks w weekofyear"),
        ("day", "days d dayofmonth"),
        ("hour", "hours h hr hrs"),
        ("minute", "minutes min mins"),
        ("second", "seconds s sec secs"),
        ("millisecond", "milliseconds ms msec"),
        ("microsecond", "microseconds us usec"),
        ("nanosecond", "nanoseconds ns"),
        ("dow", "dayofweek weekday"),
        ("doy", "dayofyear"),
    ];
    let typed = typed.to_ascii_lowercase();
    let known = OTHER_NAMES.iter().find(|(_, others)| others.split(' ').any(|other| other == typed));
    known.map_or(typed, |known| known.0.into())
}

fn date_part(call: &mut Call<'_>) -> Result<Expr> {
    let field = field_name(&call.constant_string(0)?);
    let arg_type = call.type_of(1);
    if is_interval(&arg_type) {
        return of_interval(call, &field);
    }
    let needs_time =
        ["hour", "minute", "second", "millisecond", "microsecond", "nanosecond", "epoch"].contains(&&*field);
    let value = match arg_type {
        DataType::TimeOfDay if needs_time => retyped(&call.args[1], DataType::DateTime64(6, TimeZone::utc())),
        _ if arg_type.is_date() && needs_time => {
            converted(call, &call.args[1], DataType::DateTime64(0, TimeZone::utc()))?
        }
        _ if arg_type.is_string() => converted(call, &call.args[1], DataType::DateTime64(6, call.zone(1, 2)?))?,
        _ if arg_type.is_temporal() => call.args[1].clone(),
        _ => return Err(call.illegal_type(1, "a date, a time or an interval that has this field")),
    };
    let per_second = ticks_per_second(value.data_type().base()) as u64;
    let of = |name: &str| call.apply(name, &[&value]);
    let with = |name: &str, expr: Expr, number: u64| {
        call.apply(name, &[&expr, &converted(call, &Expr::number(number), DataType::UInt32)?])
    };
    let in_minute = |fraction: &str, per_second: u64| {
        call.apply("plus", &[&with("multiply", of("toSecond")?, per_second)?, &of(fraction)?])
    };
    let ordinal = |years: u64| with("intDiv", with("plus", of("toYear")?, years - 1)?, years);
    match field.as_str() {
        "millennium" => ordinal(1_000),
        "century" => ordinal(100),
        "decade" => with("intDiv", of("toYear")?, 10),
        "year" => of("toYear"),
        "isoyear" => of("toISOYear"),
        "quarter" => of("toQuarter"),
        "month" => of("toMonth"),
        "week" => of("toISOWeek"),
        "day" => of("toDayOfMonth"),
        "doy" => of("toDayOfYear"),
        "dow" => with("toDayOfWeek", value.clone(), 2),
        "isodow" => of("toDayOfWeek"),
        "julian" if arg_type.is_date() => with("plus", of("toDaysSinceYearZero")?, 1_721_060),
        "hour" => of("toHour"),
        "minute" => of("toMinute"),
        "second" if per_second == 1 => of("toSecond"),
        "second" => with("divide", in_minute("toNanosecond", 1_000_000_000)?, 1_000_000_000),
        "millisecond" => in_minute("toMillisecond", 1_000),
        "microsecond" => in_minute("toMicrosecond", 1_000_000),
        "nanosecond" => of("toNanosecond"),
        "epoch" => converted(call, &value, if per_second == 1 { DataType::Int64 } else { DataType::Float64 }),
        "timezone" => of("timezoneOffset"),
        "timezone_hour" => with("intDiv", of("timezoneOffset")?, 3_600),
        "timezone_minute" => with("modulo", with("intDiv", of("timezoneOffset")?, 60)?, 60),
        _ => bail!(BAD_ARGUMENTS, "A date or time has no field '{field}'"),
    }
}

fn of_interval(call: &Call<'_>, field: &str) -> Result<Expr> {
    let arg_type = call.type_of(1);
    if let ("epoch", Some(length)) = (field, unit_of(&arg_type).and_then(IntervalKind::nanoseconds)) {
        let count = retyped(&call.args[1], DataType::Int64);
        let length = length as u64;
        return match length.checked_div(SECOND as u64).filter(|seconds| *seconds > 0) {
            Some(seconds) => call.apply("multiply", &[&count, &Expr::number(seconds)]),
            None => call.apply("divide", &[&count, &Expr::number(SECOND as u64 / length)]),
        };
    }
    let pick: fn(Interval) -> i128 = match field {
        "millennium" => |interval| interval.months / 12_000,
        "century" => |interval| interval.months / 1_200,
        "decade" => |interval| interval.months / 120,
        "year" => |interval| interval.months / 12,
        "quarter" => |interval| interval.months % 12 / 3 + 1,
        "month" => |interval| interval.months % 12,
        "day" => |interval| interval.days,
        "hour" => |interval| interval.nanoseconds / (3_600 * SECOND),
        "minute" => |interval| interval.nanoseconds / (60 * SECOND) % 60,
        "second" => |interval| interval.nanoseconds % (60 * SECOND),
        "millisecond" => |interval| interval.nanoseconds % (60 * SECOND) / 1_000_000,
        "microsecond" => |interval| interval.nanoseconds % (60 * SECOND) / 1_000,
        // A year has 365.25 days, and a month 30.
        "epoch" => |Interval { months, days, nanoseconds }| {
            (months / 12 * 31_557_600 + (months % 12 * 30 + days) * 86_400) * SECOND + nanoseconds
        },
        _ => bail!(BAD_ARGUMENTS, "An interval has no field '{field}'"),
    };
    let is_seconds = matches!(field, "second" | "epoch");
    let kernel = Kernel::new(move |args, _| {
        let values = intervals_of(&args[1].flat(), &arg_type).into_iter().map(pick);
        Ok(if is_seconds {
            values.map(|length| length as f64 / 1e9).collect()
        } else {
            values.map(|count| count as i64).collect()
        })
    });
    call.finish(if is_seconds { DataType::Float64 } else { DataType::Int64 }, kernel.sees_constants())
}
