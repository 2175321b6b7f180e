//! Adding intervals to dates and times, and subtracting one from another.

use headrace_columns::time::SECONDS_PER_DAY;
use headrace_columns::{Column, DataType, DecimalType, IntervalKind, NumberKind, Result, error};

use super::intervals::{converted, unit_of};
use crate::calendar::{self, add_months, column_of, range_of, scale_of, ticks_per_second};
use crate::framework::{Call, Kernel, Monotonic};
use crate::numeric::{bits, to_vec};
use crate::scalar::operator::{Operator, compute, monotonic_while_fitting};
use crate::scalar::tuples::elements;
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    macro_rules! names {
        ($verb:literal) => {
            names!($verb: "Nanoseconds", "Microseconds", "Milliseconds", "Seconds", "Minutes", "Hours", "Days", "Weeks",
                "Months", "Quarters", "Years")
        };
        ($verb:literal: $($units:literal),*) => {
            [$((concat!($verb, $units), concat!($verb, $units, "(toDateTime('2024-01-31 10:00:00'), 1)"))),*]
        };
    }
    for (names, sign, summary) in [
        (names!("add"), 1, "The date or time, this many units later."),
        (names!("subtract"), -1, "The date or time, this many units earlier."),
    ] {
        for ((name, example), unit) in names.into_iter().zip(IntervalKind::ALL) {
            let bind = move |call: &mut Call<'_>| {
                call.require(1, DataType::is_native_number, "a number")?;
                call.move_to_zone(0, 2)?;
                shift(call, unit, sign)
            };
            registry.function(name, 2..=3, bind).doc(summary, example);
        }
    }
    for (name, operator, summary, example) in [
        ("addDate", "plus", "Adds an interval.", "addDate(toDate('2024-01-31'), INTERVAL 1 MONTH)"),
        ("subDate", "minus", "Subtracts an interval.", "subDate(toDate('2024-03-31'), INTERVAL 1 MONTH)"),
        (
            "addTupleOfIntervals",
            "plus",
            "Adds intervals in turn.",
            "addTupleOfIntervals(toDate('2024-01-31'), (INTERVAL 1 DAY, INTERVAL 1 YEAR))",
        ),
        (
            "subtractTupleOfIntervals",
            "minus",
            "Subtracts intervals in turn.",
            "subtractTupleOfIntervals(toDate('2024-01-31'), (INTERVAL 1 DAY, INTERVAL 1 YEAR))",
        ),
        ("addInterval", "plus", "Adds an interval to intervals.", "addInterval(INTERVAL 1 DAY, INTERVAL 1 MONTH)"),
        (
            "subtractInterval",
            "minus",
            "Subtracts an interval from intervals.",
            "subtractInterval(INTERVAL 1 DAY, INTERVAL 1 MONTH)",
        ),
    ] {
        let bind = move |call: &mut Call<'_>| {
            call.require(1, |data_type| unit_of(data_type).is_some() || data_type.as_tuple().is_some(), "an interval")?;
            call.context.call(operator, call.args.clone())
        };
        let definition = registry.function(name, 2..=2, bind).doc(summary, example);
        if name.ends_with("Date") {
            definition.any_case();
        }
    }
}

/// The digits after the second that it takes to count a unit.
pub(super) fn scale_for(unit: IntervalKind) -> u8 {
    9u8.saturating_sub(3 * unit as u8)
}

/// `+` or `-` with a date, a time or an interval on one side at least.
pub(in crate::scalar) fn operator(call: &mut Call<'_>, operator: Operator) -> Result<Expr> {
    let sign = match operator {
        Operator::Plus => 1,
        Operator::Minus => -1,
        _ => return Err(call.illegal_types()),
    };
    let is_moment = |data_type: &DataType| data_type.is_temporal() || data_type.is_string();
    if sign > 0 && is_moment(&call.type_of(1)) {
        call.args.swap(0, 1);
    }
    let (left, right) = (call.type_of(0), call.type_of(1));
    match unit_of(&right) {
        // In PostgreSQL and DuckDB a date plus any interval is a timestamp.
        Some(unit) if left.is_date() && unit >= IntervalKind::Day && call.settings().time_difference_as_interval => {
            let day = shift(call, unit, sign)?;
            let zone = call.zone(0, 2)?;
            converted(call, &day, DataType::DateTime64(0, zone))
        }
        Some(unit) if is_moment(&left) => shift(call, unit, sign),
        Some(_) if left == right => wrapping(call, operator, left),
        Some(_) => append_interval(call, sign),
        None if !left.is_temporal() => Err(call.illegal_types()),
        None if right.as_tuple().is_some() => {
            elements(call, 1)?.iter().try_fold(call.args[0].clone(), |sum, next| call.apply(call.name(), &[&sum, next]))
        }
        None if right.is_native_number()
            && (call.settings().extended_date_range || matches!(left, DataType::DateTime64(..) | DataType::Date32)) =>
        {
            shift(call, if left.is_date() { IntervalKind::Day } else { IntervalKind::Second }, sign)
        }
        None if right.is_integer() || right.is_float() => wrapping(call, operator, left),
        None if sign < 0
            && left.number_kind() == right.number_kind()
            && right.is_temporal()
            && left.number_kind() != Some(NumberKind::I64) =>
        {
            wrapping(call, operator, DataType::Int32)
        }
        None if sign < 0 && left.time_zone().is_some() && right.time_zone().is_some() => {
            let scale = scale_of(&left).max(scale_of(&right));
            let seconds = DataType::Decimal(DecimalType::of_width(8, scale.into())?);
            call.cast(0, &seconds)?;
            call.cast(1, &seconds)?;
            call.context.call("minus", call.args.clone())
        }
        None => Err(call.illegal_types()),
    }
}

/// Computes on the machine numbers of the result type.
fn wrapping(call: &mut Call<'_>, operator: Operator, result: DataType) -> Result<Expr> {
    let kind = result.number_kind().unwrap_or(NumberKind::I64);
    call.cast(0, &DataType::number(kind))?;
    call.cast(1, &DataType::number(kind))?;
    let kernel = Kernel::new(move |args, _| Ok(compute(operator, kind, &args[0], &args[1])));
    call.finish(result, kernel.sees_constants().cheap().monotonic(monotonic_while_fitting(call, operator, kind)))
}

/// Intervals of different units add up to a tuple.
fn append_interval(call: &Call<'_>, sign: i64) -> Result<Expr> {
    let mut intervals =
        if call.type_of(0).as_tuple().is_some() { elements(call, 0)? } else { vec![call.args[0].clone()] };
    if intervals.is_empty() || intervals.iter().any(|interval| unit_of(interval.data_type().base()).is_none()) {
        return Err(call.illegal_types());
    }
    let next = if sign > 0 { call.args[1].clone() } else { call.apply("negate", &[&call.args[1]])? };
    match intervals.last_mut() {
        Some(last) if last.data_type() == next.data_type() => *last = call.apply("plus", &[last, &next])?,
        _ => intervals.push(next),
    }
    call.context.call("tuple", intervals)
}

/// Moves the first argument by as many units as the second says.
fn shift(call: &mut Call<'_>, unit: IntervalKind, sign: i64) -> Result<Expr> {
    let arg_type = call.type_of(0);
    let zone = call.zone(0, 2)?;
    let needed = scale_for(unit);
    let is_checked = call.settings().extended_date_range;
    let result = match arg_type {
        DataType::Date | DataType::Date32 if is_checked && unit >= IntervalKind::Day => DataType::Date32,
        DataType::Date | DataType::Date32 if is_checked => DataType::DateTime64(needed.max(3), zone),
        DataType::DateTime(_) if is_checked && unit >= IntervalKind::Day => DataType::DateTime64(0, zone),
        _ if arg_type.is_string() => DataType::DateTime64(needed.max(3), zone),
        DataType::Date | DataType::Date32 if unit >= IntervalKind::Day => arg_type,
        DataType::Date | DataType::DateTime(_) if needed == 0 => DataType::DateTime(zone),
        DataType::Date32 if needed == 0 => DataType::DateTime64(3, zone),
        DataType::DateTime(_) | DataType::DateTime64(..) => DataType::DateTime64(needed.max(scale_of(&arg_type)), zone),
        _ => return Err(call.illegal_type(0, "a date or time that can hold the unit")),
    };
    call.args[0] = converted(call, &call.args[0], result.clone())?;
    call.cast(1, &DataType::Int64)?;
    call.cast(1, &DataType::Interval(unit))?;
    call.args.truncate(2);
    let data_type = result.clone();
    let monotonic = monotonic_shift(call, &result, unit, sign);
    if is_checked {
        let kernel = Kernel::new(move |args, _| checked_shift(&args[0].flat(), &data_type, bits(&args[1]), unit, sign));
        let name = if sign > 0 { "checkedPlus" } else { "checkedMinus" };
        return call.finish_as(name, result, kernel.sees_constants().speculative().monotonic(monotonic));
    }
    let kernel = Kernel::new(move |args, _| Ok(shifted(&args[0].flat(), &data_type, bits(&args[1]), unit, sign)));
    call.finish(result, kernel.sees_constants().cheap().monotonic(monotonic))
}

/// A constant shift keeps order while the result fits. That of a time by months does not, as the last days of a month
/// all move to one day. Nor does one by days on a wall clock that has gaps.
fn monotonic_shift(call: &Call<'_>, data_type: &DataType, unit: IntervalKind, sign: i64) -> Option<Monotonic> {
    let count = call.args[1].constant_value()?.as_i128()? * i128::from(sign);
    let ticks = match (data_type.time_zone(), unit.months()) {
        (None, Some(months)) => 31 * months,
        (None, None) => unit.nanoseconds()? / (SECONDS_PER_DAY * 1_000_000_000),
        (Some(zone), None) if unit < IntervalKind::Day || zone.fixed_offset().is_some() => {
            unit.nanoseconds()? / (1_000_000_000 / ticks_per_second(data_type))
        }
        (Some(_), _) => return None,
    };
    let furthest = count * i128::from(ticks);
    let (least, greatest) = range_of(data_type);
    Some(Monotonic::in_argument(0).within(i128::from(least) - furthest.min(0)..=i128::from(greatest) - furthest.max(0)))
}

/// [`shifted`], or an error where that would clamp or wrap.
fn checked_shift(
    column: &Column,
    data_type: &DataType,
    counts: &[i64],
    unit: IntervalKind,
    sign: i64,
) -> Result<Column> {
    let (least, greatest) = range_of(data_type);
    let is_steady = data_type.time_zone().is_none_or(|zone| unit < IntervalKind::Day || zone.fixed_offset().is_some());
    let outside =
        || error!(VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "The result of date arithmetic does not fit {data_type}");
    if is_steady && let Some(nanoseconds) = unit.nanoseconds() {
        let tick = if data_type.is_date() {
            SECONDS_PER_DAY * 1_000_000_000
        } else {
            1_000_000_000 / ticks_per_second(data_type)
        };
        let step = sign * (nanoseconds / tick);
        let mut values = to_vec::<i64>(column);
        let longest = i64::MAX / step.abs();
        let mut fits = true;
        let mut add = |value: &mut i64, count: i64| {
            let moved = value.wrapping_add(count.wrapping_mul(step));
            let has_wrapped = (moved < *value) != (count.wrapping_mul(step) < 0);
            fits &= (moved >= least) & (moved <= greatest) & !has_wrapped & (count.unsigned_abs() <= longest as u64);
            *value = moved;
        };
        match *counts {
            [count] => values.iter_mut().for_each(|value| add(value, count)),
            _ => values.iter_mut().zip(counts).for_each(|(value, &count)| add(value, count)),
        }
        return if fits { Ok(column_of(values, data_type)) } else { Err(outside()) };
    }
    let (first, last) = match data_type {
        DataType::Date32 => (least, greatest),
        _ => [least, greatest].map(|end| end.div_euclid(ticks_per_second(data_type) * SECONDS_PER_DAY)).into(),
    };
    let month = |day: i64| i64::from(calendar::month_number(day as i32));
    let (range, step) = match unit.months() {
        Some(months) => (month(first)..=month(last), months),
        None => (first..=last, if unit == IntervalKind::Week { 7 } else { 1 }),
    };
    let fits = |(day, count): (i32, &i64)| {
        let start = if unit.months().is_some() { month(day.into()) } else { day.into() };
        range.contains(&start.saturating_add(count.saturating_mul(sign * step)))
    };
    let all_fit = calendar::local_days(column, data_type).into_iter().zip(counts.iter().cycle()).all(fits);
    if all_fit { Ok(shifted(column, data_type, counts, unit, sign)) } else { Err(outside()) }
}

fn shifted(column: &Column, data_type: &DataType, counts: &[i64], unit: IntervalKind, sign: i64) -> Column {
    let mut values: Vec<i64> = to_vec(column);
    let rows = values.iter_mut().zip(counts.iter().cycle().map(|count| count.wrapping_mul(sign)));
    let per_second = ticks_per_second(data_type);
    let (least, greatest) = range_of(data_type);
    let days_in_unit = if unit == IntervalKind::Week { 7 } else { 1 };
    let move_day = |day: i64, count: i64| match unit.months() {
        Some(months) => i64::from(add_months(day as i32, count.saturating_mul(months))),
        None => day.saturating_add(count.saturating_mul(days_in_unit)),
    };
    match (data_type.time_zone(), unit.nanoseconds()) {
        (None, Some(_)) if *data_type == DataType::Date => rows.for_each(|(day, count)| *day = move_day(*day, count)),
        (None, _) => rows.for_each(|(day, count)| *day = move_day(*day, count).clamp(least, calendar::LAST_DAY.into())),
        (Some(zone), Some(nanoseconds)) if unit < IntervalKind::Day || zone.fixed_offset().is_some() => {
            let step = nanoseconds / (1_000_000_000 / per_second);
            rows.for_each(|(ticks, count)| *ticks = ticks.wrapping_add(count.wrapping_mul(step)));
        }
        (Some(zone), _) => rows.for_each(|(ticks, count)| {
            let local = zone.to_local(ticks.div_euclid(per_second));
            let day = move_day(local.div_euclid(SECONDS_PER_DAY), count)
                .clamp(calendar::FIRST_DAY.into(), calendar::LAST_DAY.into());
            let instant = zone.to_instant(day * SECONDS_PER_DAY + local.rem_euclid(SECONDS_PER_DAY));
            let moved = instant.saturating_mul(per_second).saturating_add(ticks.rem_euclid(per_second));
            *ticks = if unit.months().is_some() && greatest == i64::from(u32::MAX) { moved.max(least) } else { moved };
        }),
    }
    column_of(values, data_type)
}
