//! Rounding a date or time down to the start of a period.

use headrace_columns::IntervalKind::{self, *};
use headrace_columns::{DataType, Result, bail};

use super::arithmetic::scale_for;
use super::fields::field_name;
use super::intervals::{converted, interval_of_text, unit_of};
use super::parts::week_mode;
use super::period::{Period, clamped, start_of_month};
use super::{moment, time};
use crate::calendar::{self, first_of_month, iso_week, month_number, scale_of, weekday};
use crate::framework::{Call, Kernel, Monotonic};
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    macro_rules! start_of {
        ($period:literal, $count:literal, $unit:ident) => {
            (
                concat!("toStartOf", $period),
                concat!("toStartOf", $period, "(toDateTime64('2024-05-17 10:27:31.123456', 6))"),
                $count,
                $unit,
            )
        };
    }
    for (name, example, count, unit) in [
        start_of!("Year", 1, Year),
        start_of!("Quarter", 1, Quarter),
        start_of!("Month", 1, Month),
        ("toMonday", "toMonday(toDate('2024-05-17'))", 1, Week),
        start_of!("Day", 1, Day),
        start_of!("Hour", 1, Hour),
        ("timeSlot", "timeSlot(toDateTime('2024-05-17 10:47:31'))", 30, Minute),
        start_of!("FifteenMinutes", 15, Minute),
        start_of!("TenMinutes", 10, Minute),
        start_of!("FiveMinutes", 5, Minute),
        start_of!("Minute", 1, Minute),
        start_of!("Second", 1, Second),
        start_of!("Millisecond", 1, Millisecond),
        start_of!("Microsecond", 1, Microsecond),
        start_of!("Nanosecond", 1, Nanosecond),
    ] {
        let definition = registry.function(name, 1..=2, move |call| start_of(call, count, unit));
        definition.doc("The start of the period that the name says.", example);
        if name == "toStartOfFiveMinutes" {
            definition.alias("toStartOfFiveMinute");
        }
    }
    register_calendar_days(registry);
    registry
        .function("dateTrunc", 2..=3, date_trunc)
        .any_case()
        .alias("DATE_TRUNC")
        .any_case()
        .doc("The start of the named unit.", "dateTrunc('hour', toDateTime('2024-05-17 10:27:31'))");
    registry
        .function("toStartOfInterval", 2..=4, start_of_interval)
        .alias("time_bucket")
        .any_case()
        .alias("date_bin")
        .any_case()
        .doc(
            "The start of an interval, counted from an origin if one is given.",
            "toStartOfInterval(toDateTime('2024-05-17 10:27:31'), INTERVAL 20 MINUTE)",
        );
}

fn register_calendar_days(registry: &mut Registry) {
    let mut define = |name, has_mode: bool, pick: fn(i32, u8) -> i32, summary, example| {
        let bind = move |call: &mut Call<'_>| {
            let mode = if has_mode { week_mode(call)? } else { 0 };
            let arg_type = moment(call, 0, 1 + usize::from(has_mode))?;
            check_zone(call, 1 + usize::from(has_mode), true)?;
            // These days may lie before the first Date, or after the last.
            let result = match call.settings().extended_date_range {
                true => DataType::Date32,
                false => date_result(call.settings().enable_extended_results_for_datetime_functions, &arg_type),
            };
            let last_day = if name == "toStartOfISOYear" && result == DataType::Date {
                u16::MAX.into()
            } else {
                calendar::LAST_DAY
            };
            let output = result.clone();
            let monotonic = Monotonic::in_moment(0, &arg_type);
            let kernel = Kernel::new(move |args, _| {
                let days = calendar::local_days(&args[0], &arg_type)
                    .into_iter()
                    .map(|day| pick(day.clamp(calendar::FIRST_DAY, last_day), mode).into());
                Ok(clamped(days.collect(), &output))
            });
            call.finish(result, kernel.monotonic(monotonic))
        };
        let definition = registry.function(name, 1..=2 + usize::from(has_mode), bind).doc(summary, example);
        if name == "toLastDayOfMonth" {
            definition.alias("LAST_DAY").any_case();
        }
    };
    fn start_of_week(day: i32, mode: u8) -> i32 {
        day - weekday(day + i32::from(mode & 1 == 0))
    }
    define(
        "toStartOfWeek",
        true,
        start_of_week,
        "The Sunday, or in an odd mode the Monday, that starts the week.",
        "toStartOfWeek(toDate('2024-05-17'))",
    );
    define(
        "toLastDayOfWeek",
        true,
        |day, mode| start_of_week(day, mode) + 6,
        "The Saturday, or in an odd mode the Sunday, that ends the week.",
        "toLastDayOfWeek(toDate('2024-05-17'))",
    );
    define(
        "toLastDayOfMonth",
        false,
        |day, _| start_of_month(i64::from(month_number(day)) + 1) as i32 - 1,
        "The last day of the month.",
        "toLastDayOfMonth(toDate('2024-02-10'))",
    );
    define(
        "toStartOfISOYear",
        false,
        |day, _| start_of_week(first_of_month(iso_week(day).0, 1) + 3, 1),
        "The Monday of ISO week 1.",
        "toStartOfISOYear(toDate('2025-05-17'))",
    );
}

/// A zone that is given must have a name, and a time to apply to.
fn check_zone(call: &Call<'_>, position: usize, gives_date: bool) -> Result<()> {
    if position < call.args.len()
        && (call.constant_string(position)?.is_empty() || gives_date && call.type_of(0).is_date())
    {
        bail!(ILLEGAL_TYPE_OF_ARGUMENT, "The zone given to {} is empty, or has no time to apply to", call.name());
    }
    Ok(())
}

fn is_wide(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Date32 | DataType::DateTime64(..))
}

fn date_result(keeps_range: bool, arg_type: &DataType) -> DataType {
    if keeps_range && is_wide(arg_type) { DataType::Date32 } else { DataType::Date }
}

fn start_of(call: &mut Call<'_>, count: i64, unit: IntervalKind) -> Result<Expr> {
    let arg_type = if unit < Day { time(call, 1)? } else { moment(call, 0, 1)? };
    check_zone(call, 1, unit > Day)?;
    let zone = call.zone(0, 1)?;
    let keeps_range = call.settings().enable_extended_results_for_datetime_functions;
    let result = match arg_type {
        _ if unit == Week && call.settings().extended_date_range => DataType::Date32,
        _ if unit > Day => date_result(keeps_range, &arg_type),
        DataType::DateTime64(scale, _) if unit <= Second || keeps_range => {
            DataType::DateTime64(scale.max(scale_for(unit)), zone.clone())
        }
        _ if unit <= Second => return Err(call.illegal_type(0, "a DateTime64")),
        DataType::Date32 if keeps_range => DataType::DateTime64(3, zone.clone()),
        DataType::Date if call.settings().extended_date_range => DataType::DateTime64(0, zone.clone()),
        _ => DataType::DateTime(zone.clone()),
    };
    Period { count, unit, zone }.bind(call, 0, result)
}

fn date_trunc(call: &mut Call<'_>) -> Result<Expr> {
    let (count, unit) = match field_name(&call.constant_string(0)?).as_str() {
        "decade" => (10, Year),
        "century" => (100, Year),
        "millennium" => (1_000, Year),
        _ => (1, call.constant_unit(0)?),
    };
    let arg_type = moment(call, 1, 2)?;
    let zone = call.zone(1, 2)?;
    if call.settings().extended_date_range {
        // A time stays a time, and a date a date.
        let result = match arg_type {
            _ if arg_type.is_date() && unit >= Day => DataType::Date32,
            DataType::DateTime(_) if (Second..=Day).contains(&unit) => arg_type.clone(),
            _ => DataType::DateTime64(scale_for(unit), zone.clone()),
        };
        if arg_type.is_date() && unit < Day {
            call.cast(1, &result)?;
        }
        return Period { count, unit, zone }.bind(call, 1, result);
    }
    if (unit < Day && arg_type.is_date()) || (unit < Second && !is_wide(&arg_type)) {
        return Err(call.illegal_type(1, "a time that has this unit"));
    }
    let result = match is_wide(&arg_type) {
        _ if unit > Day => date_result(true, &arg_type),
        true => DataType::DateTime64(scale_for(unit), zone.clone()),
        false => DataType::DateTime(zone.clone()),
    };
    Period { count, unit, zone }.bind(call, 1, result)
}

/// `time_bucket(interval, time, origin)`. The origin may lie after the time, and by default is a Monday in 2000.
fn bucket(call: &mut Call<'_>, unit: IntervalKind) -> Result<Expr> {
    let Some(count) = call.constant(0)?.as_i64().filter(|count| *count > 0) else {
        bail!(ARGUMENT_OUT_OF_BOUND, "The interval of a bucket must be positive");
    };
    let arg_type = moment(call, 1, usize::MAX)?;
    let zone = call.zone(1, usize::MAX)?;
    if call.args.len() == 2 {
        call.args.push(Expr::string(if unit >= Month { "2000-01-01" } else { "2000-01-03" }));
    }
    let result = match arg_type.is_date() && unit >= Day && call.type_of(2).time_zone().is_none() {
        true => DataType::Date32,
        false => {
            DataType::DateTime64(scale_of(&arg_type).max(scale_of(&call.type_of(2))).max(scale_for(unit)), zone.clone())
        }
    };
    for position in 1..3 {
        call.args[position] = converted(call, &call.args[position], result.clone())?;
    }
    let period = Period { count, unit, zone };
    let output = result.clone();
    let kernel = Kernel::new(move |args, _| period.floor_from(&args[1], &args[2], &output, true));
    call.finish(result.clone(), kernel.monotonic(Monotonic::in_moment(1, &result)))
}

fn start_of_interval(call: &mut Call<'_>) -> Result<Expr> {
    if call.type_of(0).is_string() && call.type_of(1).is_temporal() {
        call.args[0] = interval_of_text(&call.constant_string(0)?)?;
    }
    if call.args.len() < 4
        && let Some(unit) = unit_of(&call.type_of(0))
    {
        return bucket(call, unit);
    }
    let has_origin = call.args.len() > 2 && call.type_of(2).is_temporal();
    let zone_at = 2 + usize::from(has_origin);
    let arg_type = moment(call, 0, zone_at)?;
    let zone = call.zone(0, zone_at)?;
    let unit = unit_of(&call.type_of(1)).ok_or_else(|| call.illegal_type(1, "an interval"))?;
    let Some(count) = call.constant(1)?.as_i64().filter(|count| *count > 0) else {
        bail!(ARGUMENT_OUT_OF_BOUND, "The interval of toStartOfInterval must be positive");
    };
    if (unit < Day && arg_type.is_date()) || (unit < Second && !is_wide(&arg_type)) {
        return Err(call.illegal_type(0, "a time that has this unit"));
    }
    let result = match arg_type {
        DataType::DateTime64(scale, _) => DataType::DateTime64(scale.max(scale_for(unit)), zone.clone()),
        _ => arg_type.clone(),
    };
    let period = Period { count, unit, zone };
    if !has_origin {
        return period.bind(call, 0, result);
    }
    if call.type_of(2).number_kind() != arg_type.number_kind() {
        bail!(BAD_ARGUMENTS, "The origin of toStartOfInterval must have the type of the value");
    }
    call.cast(0, &result)?;
    call.cast(2, &result)?;
    let output = result.clone();
    let kernel = Kernel::new(move |args, _| period.floor_from(&args[0], &args[2], &output, false));
    call.finish(result.clone(), kernel.monotonic(Monotonic::in_moment(0, &result)))
}
