//! Intervals as standard SQL has them: the difference of two times is one, and they scale, add up and compare.
//!
//! An interval type counts one unit. Months and days have no unit in common, so together they are a tuple of two.

use headrace_columns::IntervalKind::*;
use headrace_columns::text::Interval;
use headrace_columns::time::SECONDS_PER_DAY;
use headrace_columns::{Column, DataType, IntervalKind, Result, Value, bail, error};

use crate::calendar::{intervals_of, is_interval, scale_of};
use crate::framework::{Call, Kernel};
use crate::scalar::operator::Operator;
use crate::scalar::tuples::elements;
use crate::{Expr, cast};

const MICROSECONDS_PER_DAY: u64 = SECONDS_PER_DAY as u64 * 1_000_000;

/// The constant that a text such as `1 day 2 hours` spells.
pub(in crate::scalar) fn interval_of_text(text: &str) -> Result<Expr> {
    let invalid = || error!(CANNOT_PARSE_TEXT, "Cannot parse '{text}' as an interval");
    let whole = Interval::parse(text.as_bytes()).ok_or_else(invalid)?;
    let rest = Interval { months: 0, ..whole };
    let units: &[IntervalKind] = match (rest.days, rest.nanoseconds) {
        (_, 0) => &[Day],
        (0, _) => &[Second, Microsecond, Nanosecond],
        _ => &[Microsecond, Nanosecond],
    };
    let (count, unit) = units.iter().find_map(|&unit| Some((rest.count_of(unit)?, unit))).ok_or_else(invalid)?;
    let months = Value::Int(whole.months.try_into().map_err(|_| invalid())?);
    Ok(match (whole.months, count) {
        (0, _) => Expr::constant(&Value::Int(count), DataType::Interval(unit)),
        (_, 0) => Expr::constant(&months, DataType::Interval(Month)),
        _ => {
            let both = DataType::tuple(vec![DataType::Interval(Month), DataType::Interval(unit)]);
            Expr::constant(&Value::Tuple(vec![months, Value::Int(count)]), both)
        }
    })
}

/// The same bits under another type, which is nullable if they are.
pub(super) fn retyped(expr: &Expr, data_type: DataType) -> Expr {
    expr.retyped(if expr.data_type().is_nullable() { data_type.make_nullable() } else { data_type })
}

pub(super) fn converted(call: &Call<'_>, expr: &Expr, data_type: DataType) -> Result<Expr> {
    cast(expr, &if expr.data_type().is_nullable() { data_type.make_nullable() } else { data_type }, call.context)
}

fn unit_in(interval: &Expr) -> IntervalKind {
    unit_of(interval.data_type().base()).unwrap_or(Microsecond)
}

/// The count of a unit that is no longer than the interval's own. A month is 30 days.
fn count_in(call: &Call<'_>, interval: &Expr, unit: IntervalKind) -> Result<Expr> {
    let length = |unit: IntervalKind| match unit.months() {
        Some(months) => months as u64 * 30 * MICROSECONDS_PER_DAY * 1_000,
        None => unit.nanoseconds().unwrap_or(1) as u64,
    };
    let count = retyped(interval, DataType::Int64);
    match length(unit_in(interval)) / length(unit) {
        1 => Ok(count),
        factor => call.apply("multiply", &[&count, &Expr::number(factor)]),
    }
}

fn parts(call: &Call<'_>, position: usize) -> Result<Vec<Expr>> {
    if call.type_of(position).as_tuple().is_some() {
        elements(call, position)
    } else {
        Ok(vec![call.args[position].clone()])
    }
}

fn total(call: &Call<'_>, parts: &[Expr], unit: IntervalKind) -> Result<Expr> {
    let mut sum = count_in(call, &parts[0], unit)?;
    for part in &parts[1..] {
        sum = call.apply("plus", &[&sum, &count_in(call, part, unit)?])?;
    }
    Ok(retyped(&sum, DataType::Interval(unit)))
}

/// One interval, or a tuple of two where some parts are months and some are not.
fn combined(call: &Call<'_>, parts: Vec<Expr>) -> Result<Expr> {
    let (months, others): (Vec<Expr>, Vec<Expr>) = parts.into_iter().partition(|part| unit_in(part) >= Month);
    let mut sums = Vec::new();
    for parts in [months, others] {
        let units = || parts.iter().map(unit_in);
        let (Some(shortest), Some(longest)) = (units().min(), units().max()) else { continue };
        // Days are told from hours only in a count of fractions of a second.
        let keeps_days = shortest < Day && longest >= Day;
        sums.push(total(call, &parts, if keeps_days { shortest.min(Microsecond) } else { shortest })?);
    }
    if sums.len() == 1 { Ok(sums.remove(0)) } else { call.context.call("tuple", sums) }
}

/// Brings the two sides of a comparison to one unit, if either is an interval.
pub(in crate::scalar) fn align_intervals(call: &mut Call<'_>) -> Result<()> {
    if !call.settings().time_difference_as_interval || !call.types().iter().any(is_interval) {
        return Ok(());
    }
    for side in 0..2 {
        if let Some(text) = call.args[side].constant_value().as_ref().and_then(Value::as_str) {
            call.args[side] = interval_of_text(text)?;
        }
    }
    if !call.types().iter().all(is_interval) {
        bail!(ILLEGAL_TYPE_OF_ARGUMENT, "An interval compares only with an interval, such as INTERVAL '30 minutes'");
    }
    let sides = [parts(call, 0)?, parts(call, 1)?];
    let shortest = sides.iter().flatten().map(unit_in).min().unwrap_or(Day);
    let has_months = sides.iter().flatten().any(|part| unit_in(part) >= Month);
    let unit = if shortest == Week && has_months { Day } else { shortest };
    call.args = vec![total(call, &sides[0], unit)?, total(call, &sides[1], unit)?];
    Ok(())
}

/// The arithmetic that ClickHouse lacks or answers otherwise. None for the rest.
pub(in crate::scalar) fn standard_operator(call: &mut Call<'_>, operator: Operator) -> Result<Option<Expr>> {
    use Operator::*;
    if !call.settings().time_difference_as_interval {
        return Ok(None);
    }
    let (left, right) = (call.type_of(0), call.type_of(1));
    let is_moment = |data_type: &DataType| data_type.is_temporal() || *data_type == DataType::TimeOfDay;
    let is_reversed = match operator {
        Plus => is_interval(&left) && is_moment(&right) || left == DataType::TimeOfDay && right.is_date(),
        Multiply => is_interval(&right),
        Minus | Divide => false,
    };
    if is_reversed {
        call.args.swap(0, 1);
    }
    if is_moment(&left)
        && let Some(text) = call.args[1].constant_value().as_ref().and_then(Value::as_str)
    {
        let as_moment = if operator == Minus { converted(call, &call.args[1], left.clone()).ok() } else { None };
        call.args[1] = as_moment.map_or_else(|| interval_of_text(text), Ok)?;
    }
    let (left, right) = (call.type_of(0), call.type_of(1));
    let (a, b) = (&call.args[0], &call.args[1]);
    Ok(Some(match operator {
        Minus if left.is_temporal() && right.is_temporal() => difference(call)?,
        Plus | Minus if is_interval(&left) && is_interval(&right) => {
            let signed = |part: Expr| if operator == Minus { call.apply("negate", &[&part]) } else { Ok(part) };
            let later: Vec<Expr> = parts(call, 1)?.into_iter().map(signed).collect::<Result<_>>()?;
            combined(call, [parts(call, 0)?, later].concat())?
        }
        Multiply | Divide if is_interval(&left) && right.is_number() => scaled(call, operator)?,
        Divide if is_interval(&left) && is_interval(&right) => {
            align_intervals(call)?;
            call.apply("divide", &[&retyped(&call.args[0], DataType::Int64), &retyped(&call.args[1], DataType::Int64)])?
        }
        Plus if left.is_date() && right == DataType::TimeOfDay => {
            call.apply("plus", &[a, &retyped(b, DataType::Interval(Microsecond))])?
        }
        Minus if left == DataType::TimeOfDay && right == DataType::TimeOfDay => {
            let microseconds = call.apply("minus", &[&retyped(a, DataType::Int64), &retyped(b, DataType::Int64)])?;
            retyped(&microseconds, DataType::Interval(Microsecond))
        }
        Plus | Minus if left == DataType::TimeOfDay && unit_of(&right).is_some_and(|unit| unit > Nanosecond) => {
            let moved = call.apply(call.name(), &[&retyped(a, DataType::Int64), &count_in(call, b, Microsecond)?])?;
            retyped(
                &call
                    .apply(
                        "positiveModulo",
                        &[&moved, &Expr::constant(&Value::UInt(MICROSECONDS_PER_DAY), DataType::Int64)],
                    )
                    .and_then(|wrapped| converted(call, &wrapped, DataType::Int64))?,
                DataType::TimeOfDay,
            )
        }
        _ => return Ok(None),
    }))
}

/// Days between dates, and else an interval that is at least as fine as milliseconds.
fn difference(call: &Call<'_>) -> Result<Expr> {
    let types = call.types();
    let Some(zone) = types.iter().find_map(DataType::time_zone) else {
        let days = |side: usize| converted(call, &call.args[side], DataType::Int32);
        return converted(call, &call.apply("minus", &[&days(0)?, &days(1)?])?, DataType::Int32);
    };
    let (scale, unit) = match scale_of(&types[0]).max(scale_of(&types[1])) {
        ..=3 => (3, Millisecond),
        4..=6 => (6, Microsecond),
        _ => (9, Nanosecond),
    };
    let ticks = |side: usize| {
        converted(call, &call.args[side], DataType::DateTime64(scale, zone.clone()))
            .map(|time| retyped(&time, DataType::Int64))
    };
    Ok(retyped(&call.apply("minus", &[&ticks(0)?, &ticks(1)?])?, DataType::Interval(unit)))
}

fn scaled(call: &mut Call<'_>, operator: Operator) -> Result<Expr> {
    let parts = parts(call, 0)?;
    if operator == Operator::Multiply && call.type_of(1).is_integer() {
        let factor = converted(call, &call.args[1], DataType::Int64)?;
        let times = |part: &Expr| {
            let count = call.apply("multiply", &[&retyped(part, DataType::Int64), &factor])?;
            Ok(retyped(&count, DataType::Interval(unit_in(part))))
        };
        return combined(call, parts.iter().map(times).collect::<Result<_>>()?);
    }
    let arg_type = call.type_of(0);
    let has_months = parts.iter().any(|part| unit_in(part) >= Month);
    call.cast(1, &DataType::Float64)?;
    let kernel = Kernel::new(move |args, rows| {
        let mut months = Vec::with_capacity(rows);
        let mut microseconds = Vec::with_capacity(rows);
        for (interval, &factor) in intervals_of(&args[0], &arg_type).into_iter().zip(args[1].as_slice::<f64>()) {
            let scale = |value: f64| if operator == Operator::Divide { value / factor } else { value * factor };
            let exact_months = scale(interval.months as f64);
            let day = MICROSECONDS_PER_DAY as f64;
            let own_length = interval.days as f64 * day + interval.nanoseconds as f64 / 1e3;
            let length = (scale(own_length) + exact_months.fract() * 30.0 * day).round_ties_even();
            if !(length.abs() < 9e18 && exact_months.abs() < 9e18) {
                bail!(VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "An interval is divided by zero, or becomes too long");
            }
            months.push(exact_months as i64);
            microseconds.push(length as i64);
        }
        Ok(match has_months {
            true => Column::tuple(vec![months.into(), microseconds.into()], rows),
            false => microseconds.into(),
        })
    });
    call.finish(if has_months { months_and_rest() } else { DataType::Interval(Microsecond) }, kernel)
}

pub(super) fn months_and_rest() -> DataType {
    DataType::tuple(vec![DataType::Interval(Month), DataType::Interval(Microsecond)])
}

pub(super) fn unit_of(data_type: &DataType) -> Option<IntervalKind> {
    if let DataType::Interval(unit) = data_type { Some(*unit) } else { None }
}
