//! Conversions to dates and times, from one another and from numbers.

use headrace_columns::time::{SECONDS_PER_DAY, TimeZone};
use headrace_columns::{Column, DataType, I256, NumberKind, codes};

use super::Mode;
use super::kernel::{CastKernel, Rules, either, failures};
use super::numbers::{between_numbers, outside, rescale};
use crate::calendar::{self, column_of, range_of, scale_of, ticks_per_second};
use crate::numeric::{bits, bounds, convert, to_vec};

/// What becomes of a value outside the range of the type.
#[derive(Clone, Copy, PartialEq)]
enum Overflow {
    Wrap,
    Clamp,
    Fail,
}

pub(super) fn to_temporal(rules: Rules<'_>, from: &DataType, to: &DataType) -> Option<CastKernel> {
    let is_date_time64 = matches!(to, DataType::DateTime64(..));
    let overflow = match rules.settings.date_time_overflow_behavior.as_str() {
        _ if rules.mode >= Mode::Inserted || (rules.mode == Mode::Accurate && !from.is_temporal()) => Overflow::Fail,
        "throw" if always_fits(from, to) => Overflow::Wrap,
        "throw" => Overflow::Fail,
        "ignore" if from.is_temporal() && !is_date_time64 => Overflow::Wrap,
        _ => Overflow::Clamp,
    };
    if from.time_zone().is_some() && from.number_kind() == to.number_kind() && scale_of(from) == scale_of(to) {
        return Some(CastKernel::IDENTITY);
    }
    if let (Some(decimal), true) = (from.as_decimal(), is_date_time64) {
        let kind = NumberKind::I64;
        return Some(rescale(decimal.kind(), decimal.scale, kind, scale_of(to), bounds(kind), rules.mode));
    }
    if from.is_integer() || from.is_float() || from.as_enum().is_some() || matches!(from, DataType::Interval(_)) {
        let whole = match to {
            _ if rules.mode <= Mode::Rounded || is_date_time64 => CastKernel::IDENTITY,
            DataType::Date => between_numbers(Mode::Lossless, from, &DataType::UInt32)?,
            _ => between_numbers(Mode::Lossless, from, &DataType::Int64)?,
        };
        // Standard SQL's CAST takes no timestamp, since 20240301 would then be a day in 1970.
        let timestamp_zone = (rules.mode != Mode::Rounded).then(|| rules.settings.session_timezone.clone());
        let target = to.clone();
        let values = move |column: &Column| from_numbers(column, &target, timestamp_zone.as_ref(), overflow);
        return Some(whole.then(fitting(to.clone(), overflow, values)));
    }
    if !from.is_temporal() {
        return None;
    }
    let source = from.clone();
    let target = to.clone();
    let step = match to {
        DataType::Date32 => CastKernel::total(move |column| calendar::local_days(column, &source).into()),
        _ => fitting(to.clone(), overflow, move |column| from_temporal(column, &source, &target)),
    };
    let loses_digits = scale_of(from) > scale_of(to) || (to.is_date() && !from.is_date());
    if rules.mode != Mode::Lossless || !loses_digits {
        return Some(step);
    }
    let (from, to) = (from.clone(), to.clone());
    Some(CastKernel::new(step.code, move |column| {
        let (converted, failed) = step.run(column);
        let changed = from_temporal(&converted, &to, &from).into_iter().zip(to_vec::<i64>(column));
        (converted, either(failed, failures(changed.map(|(after, before)| u8::from(after != before)).collect())))
    }))
}

pub(super) fn to_time_of_day(from: &DataType) -> CastKernel {
    let (from, unit) = (from.clone(), ticks_per_second(from));
    CastKernel::total(move |column| {
        let microseconds = |(local, ticks): (i64, i64)| {
            local.rem_euclid(SECONDS_PER_DAY) * 1_000_000 + ticks.rem_euclid(unit) * 1_000_000 / unit
        };
        calendar::local_seconds(column, &from).into_iter().zip(to_vec(column)).map(microseconds).collect()
    })
}

/// Whether every date or time of one type is in the range of the other.
fn always_fits(from: &DataType, to: &DataType) -> bool {
    match (from, to) {
        (DataType::DateTime(zone), DataType::Date) => zone.fixed_offset().is_some_and(|offset| offset >= 0),
        (DataType::Date | DataType::DateTime(_), DataType::DateTime64(..)) => true,
        (_, DataType::Date32 | DataType::DateTime64(..=6, _)) => from.is_temporal(),
        _ => false,
    }
}

fn fitting(
    to: DataType,
    overflow: Overflow,
    values: impl Fn(&Column) -> Vec<i64> + Send + Sync + 'static,
) -> CastKernel {
    let (least, greatest) = range_of(&to);
    let code = (overflow == Overflow::Fail).then_some(codes::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE);
    CastKernel::new(code, move |column| {
        let mut values = values(column);
        // The ends of `i64` are where a multiplication saturated.
        let is_outside = |&value: &i64| u8::from(value < least.max(-i64::MAX) || value > greatest.min(i64::MAX - 1));
        let failed = code.and_then(|_| failures(values.iter().map(is_outside).collect()));
        if overflow == Overflow::Clamp {
            values.iter_mut().for_each(|value| *value = (*value).clamp(least, greatest));
        }
        (column_of(values, &to), failed)
    })
}

fn from_temporal(column: &Column, from: &DataType, to: &DataType) -> Vec<i64> {
    let Some(zone) = to.time_zone() else {
        return calendar::local_days(column, from).into_iter().map(i64::from).collect();
    };
    let (before, after) = (ticks_per_second(from), ticks_per_second(to));
    if before > after && matches!(to, DataType::DateTime64(..)) {
        return bits::<i64>(column).iter().map(|ticks| ticks / (before / after)).collect();
    }
    let mut values =
        if from.is_date() || before > after { calendar::instants(column, from, zone) } else { to_vec(column) };
    if *from == DataType::Date && matches!(to, DataType::DateTime(_)) {
        // East of UTC, 1970 began before the first DateTime. ClickHouse then takes the next day.
        values.iter_mut().for_each(|value| *value += if *value < 0 { SECONDS_PER_DAY } else { 0 });
    }
    if after > before {
        values.iter_mut().for_each(|value| *value = value.saturating_mul(after / before));
    }
    values
}

/// With a zone, a number too large to be days is taken for a Unix timestamp.
fn from_numbers(column: &Column, to: &DataType, timestamp_zone: Option<&TimeZone>, overflow: Overflow) -> Vec<i64> {
    let unit = ticks_per_second(to);
    let kind = column.as_numbers().kind();
    let mut values: Vec<i64> = if kind.is_float() {
        to_vec::<f64>(column)
            .iter()
            .map(|seconds| if seconds.is_nan() { i64::MIN } else { (seconds * unit as f64) as i64 })
            .collect()
    } else {
        let mut values: Vec<i64> = to_vec(column);
        if let Some(too_wide) = outside(column, i64::MIN.into(), I256::from(i64::MAX)) {
            let floats = convert(column, NumberKind::F64);
            for row in headrace_columns::selected_rows(&too_wide) {
                values[row as usize] = bits::<f64>(&floats)[row as usize] as i64;
            }
        }
        if unit > 1 {
            values.iter_mut().for_each(|seconds| *seconds = seconds.saturating_mul(unit));
        }
        values
    };
    if to.is_date()
        && let Some(zone) = timestamp_zone
    {
        let last_second = if *to == DataType::Date { u32::MAX.into() } else { calendar::LAST_SECOND };
        let last_day = range_of(to).1;
        // Where overflow fails, a timestamp past the type's end is left out of range.
        let greatest = if overflow == Overflow::Fail { last_second } else { i64::MAX };
        for value in values.iter_mut().filter(|value| (last_day + 1..=greatest).contains(value)) {
            *value = zone.to_local(last_second.min(*value)) / SECONDS_PER_DAY;
        }
    }
    values
}
