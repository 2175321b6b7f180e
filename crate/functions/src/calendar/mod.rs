//! Columns of dates and times as plain days and seconds, which is how functions compute with them.

mod seconds;

use headrace_columns::text::Interval;
use headrace_columns::time::{CivilDate, SECONDS_PER_DAY, TimeZone, days_in_month};
use headrace_columns::{Column, DataType, NumberKind};
pub(crate) use seconds::Seconds;

use crate::numeric::{Divisor, convert, to_vec};

/// 0000-01-01 and 9999-12-31, the range of Date32 and DateTime64.
pub(crate) const FIRST_DAY: i32 = -719_528;
pub(crate) const LAST_DAY: i32 = 2_932_896;
pub(crate) const FIRST_SECOND: i64 = FIRST_DAY as i64 * SECONDS_PER_DAY;
pub(crate) const LAST_SECOND: i64 = (LAST_DAY as i64 + 1) * SECONDS_PER_DAY - 1;

pub(crate) const DAY: Divisor = Divisor::new(86_400);

pub(crate) const MONTH_NAMES: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub(crate) const WEEKDAY_NAMES: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// The digits after the second: 0 for all but DateTime64.
pub(crate) fn scale_of(data_type: &DataType) -> u8 {
    if let DataType::DateTime64(scale, _) = data_type { *scale } else { 0 }
}

pub(crate) fn ticks_per_second(data_type: &DataType) -> i64 {
    10i64.pow(scale_of(data_type).into())
}

/// Seconds since 1970, rounded down. A date stands for its midnight in `zone`.
pub(crate) fn instants(column: &Column, data_type: &DataType, zone: &TimeZone) -> Vec<i64> {
    let mut values: Vec<i64> = to_vec(column);
    match ticks_per_second(data_type) {
        _ if data_type.is_date() => values.iter_mut().for_each(|day| *day = start_of_day(*day, zone)),
        1 => {}
        1_000 => values.iter_mut().for_each(|ticks| *ticks = ticks.div_euclid(1_000)),
        unit => values.iter_mut().for_each(|ticks| *ticks = ticks.div_euclid(unit)),
    }
    values
}

/// The first instant of a day, which is not midnight where the clocks skip that.
#[inline]
pub(crate) fn start_of_day(day: i64, zone: &TimeZone) -> i64 {
    first_instant_from(day.wrapping_mul(SECONDS_PER_DAY), zone)
}

/// The instant of a wall-clock time, or the end of the gap where the clocks skip it.
#[inline]
pub(crate) fn first_instant_from(local: i64, zone: &TimeZone) -> i64 {
    let instant = zone.to_instant(local);
    if zone.fixed_offset().is_some() {
        instant
    } else {
        instant.wrapping_add(local.wrapping_sub(zone.to_local(instant)).max(0))
    }
}

/// Seconds since 1970 on the wall clock of the type's zone.
pub(crate) fn local_seconds(column: &Column, data_type: &DataType) -> Vec<i64> {
    if let Some(near) = Seconds::of(column, data_type)
        && let Some(local) = data_type.time_zone().and_then(|zone| near.local(zone))
    {
        return local.iter().map(|&at| near.origin() + i64::from(at)).collect();
    }
    let mut seconds = instants(column, data_type, &TimeZone::utc());
    if let Some(zone) = data_type.time_zone() {
        seconds.iter_mut().for_each(|instant| *instant = zone.to_local(*instant));
    }
    seconds
}

/// Days since 1970 on the calendar of the type's zone.
pub(crate) fn local_days(column: &Column, data_type: &DataType) -> Vec<i32> {
    match data_type {
        DataType::Date | DataType::Date32 => to_vec(column),
        DataType::DateTime(zone) if zone.fixed_offset() == Some(0) => {
            column.as_slice::<u32>().iter().map(|&seconds| DAY.quotient(seconds) as i32).collect()
        }
        _ if let Some(days) =
            data_type.time_zone().and_then(|zone| Seconds::of(column, data_type)?.local_days(zone)) =>
        {
            days
        }
        _ => {
            let day = |seconds: &i64| (*seconds).clamp(FIRST_SECOND, LAST_SECOND).div_euclid(SECONDS_PER_DAY) as i32;
            local_seconds(column, data_type).iter().map(day).collect()
        }
    }
}

/// A function of days, which is worked out once for each if the days are far fewer than the rows, as they mostly are.
pub(crate) fn for_each_day<T: Copy>(days: &[i32], function: impl FnOnce(Vec<i32>) -> Vec<T>) -> Vec<T> {
    let (first, last) = days.iter().fold((i32::MAX, i32::MIN), |(first, last), &day| (first.min(day), last.max(day)));
    if last.abs_diff(first) as usize >= days.len() / 2 {
        return function(days.to_vec());
    }
    let table = function((first..=last).collect());
    days.iter().map(|&day| table[(day - first) as usize]).collect()
}

/// A column of the given type from its days or ticks. What does not fit wraps.
pub(crate) fn column_of(values: Vec<i64>, data_type: &DataType) -> Column {
    convert(&values.into(), data_type.number_kind().unwrap_or(NumberKind::I64))
}

/// The least and greatest days or ticks of a type.
pub(crate) fn range_of(data_type: &DataType) -> (i64, i64) {
    let unit = ticks_per_second(data_type);
    match data_type {
        DataType::Date => (0, u16::MAX.into()),
        DataType::Date32 => (FIRST_DAY.into(), LAST_DAY.into()),
        DataType::DateTime(_) => (0, u32::MAX.into()),
        _ => (FIRST_SECOND.saturating_mul(unit), LAST_SECOND.saturating_mul(unit).saturating_add(unit - 1)),
    }
}

/// 0 for Monday, to 6 for Sunday.
#[inline]
pub(crate) fn weekday(day: i32) -> i32 {
    day.wrapping_add(3).rem_euclid(7)
}

#[inline]
pub(crate) fn first_of_month(year: i32, month: u8) -> i32 {
    CivilDate { year, month, day: 1 }.to_days()
}

/// Months since January of the year 0.
#[inline]
pub(crate) fn month_number(day: i32) -> i32 {
    let date = CivilDate::from_days(day);
    date.year * 12 + i32::from(date.month) - 1
}

/// The same day of a later month, or the last day of that month. The year stays within 0 to 9999.
pub(crate) fn add_months(day: i32, months: i64) -> i32 {
    let target = i64::from(month_number(day)).saturating_add(months);
    let year = target.div_euclid(12).clamp(0, 9_999) as i32;
    let month = target.rem_euclid(12) as u8 + 1;
    CivilDate { year, month, day: CivilDate::from_days(day).day.min(days_in_month(year, month)) }.to_days()
}

/// The ISO 8601 year and week: those of the week's Thursday.
#[inline]
pub(crate) fn iso_week(day: i32) -> (i32, i32) {
    let thursday = day.wrapping_add(3 - weekday(day));
    let year = CivilDate::from_days(thursday).year;
    (year, thursday.wrapping_sub(first_of_month(year, 1)) / 7 + 1)
}

/// The ticks of a time that was read from text. A DateTime is clamped; None if a DateTime64 cannot hold it.
pub(crate) fn ticks_of(seconds: i64, nanoseconds: u32, data_type: &DataType) -> Option<i64> {
    if matches!(data_type, DataType::DateTime(_)) {
        return Some(seconds.clamp(0, u32::MAX.into()));
    }
    let unit = ticks_per_second(data_type);
    (i128::from(seconds) * i128::from(unit) + i128::from(i64::from(nanoseconds) / (1_000_000_000 / unit)))
        .try_into()
        .ok()
}

/// An interval, or a tuple of them, which is how months and days are held together.
pub(crate) fn is_interval(data_type: &DataType) -> bool {
    match data_type.base() {
        DataType::Tuple(tuple) => {
            !tuple.elements.is_empty() && tuple.elements.iter().all(|part| matches!(part.base(), DataType::Interval(_)))
        }
        other => matches!(other, DataType::Interval(_)),
    }
}

/// The rows of a flat column whose type [`is_interval`].
pub(crate) fn intervals_of(column: &Column, data_type: &DataType) -> Vec<Interval> {
    let column = column.split_nulls().0;
    let data_type = data_type.base();
    if let DataType::Interval(unit) = data_type {
        return column.as_slice().iter().map(|&count| Interval::of(count, *unit)).collect();
    }
    let mut sums = vec![Interval::default(); column.len()];
    for (part, element_type) in
        column.as_tuple().iter().zip(data_type.as_tuple().iter().flat_map(|tuple| &tuple.elements))
    {
        for (sum, part) in sums.iter_mut().zip(intervals_of(part, element_type)) {
            sum.months += part.months;
            sum.days += part.days;
            sum.nanoseconds += part.nanoseconds;
        }
    }
    sums
}
