//! Numbers taken from a date or time: its year, its hour, its week and so on.

use headrace_columns::time::{CivilDate, SECONDS_PER_DAY, days_in_month};
use headrace_columns::{Column, DataType, NumberKind, Result};

use super::{moment, time};
use crate::calendar::{self, first_of_month, iso_week, local_days, local_seconds, month_number, weekday};
use crate::framework::{Call, Definition, Kernel, Monotonic};
use crate::numeric::{Divisor, convert, map};
use crate::{Expr, Registry};

/// How a number changes as the days go by.
#[derive(Clone, Copy, PartialEq)]
enum Course {
    Rises,
    Repeats,
}

/// Replaces each day by a number, in a loop that is compiled for that one function.
type DayLoop = fn(&mut [i32]);

macro_rules! each {
    (|$day:ident| $body:expr) => {
        |days| {
            days.iter_mut().for_each(|slot| {
                *slot = {
                    let $day = *slot;
                    $body
                }
            })
        }
    };
}

pub(super) fn register(registry: &mut Registry) {
    register_days(registry);
    register_weeks(registry);
    register_times(registry);
}

fn of_days<'a>(
    registry: &'a mut Registry,
    name: &'static str,
    kind: NumberKind,
    course: Course,
    run: DayLoop,
) -> &'a mut Definition {
    registry.function(name, 1..=2, move |call| match signed_count(name) {
        Some(signed) if call.settings().extended_date_range => {
            bind_days(call, 1, NumberKind::I32, course, Box::new(signed))
        }
        _ => bind_days(call, 1, kind, course, Box::new(run)),
    })
}

/// The counts that ClickHouse stops at 1970, going on before it.
fn signed_count(name: &str) -> Option<DayLoop> {
    Some(match name {
        "toRelativeWeekNum" => each!(|day| day.wrapping_add(3).div_euclid(7)),
        "toRelativeDayNum" => |_| {},
        "toYearNumSinceEpoch" => each!(|day| month_number(day) / 12 - 1970),
        "toMonthNumSinceEpoch" => each!(|day| month_number(day) - 1970 * 12),
        _ => return None,
    })
}

type BoxedDayLoop = Box<dyn Fn(&mut [i32]) + Send + Sync>;

fn bind_days(call: &mut Call<'_>, zone_at: usize, kind: NumberKind, course: Course, run: BoxedDayLoop) -> Result<Expr> {
    let arg_type = moment(call, 0, zone_at)?;
    let monotonic = (course == Course::Rises).then(|| Monotonic::in_moment(0, &arg_type));
    let kernel = Kernel::new(move |args, _| {
        let days = calendar::for_each_day(&local_days(&args[0].flat(), &arg_type), |mut days| {
            run(&mut days);
            days
        });
        Ok(convert(&days.into(), kind))
    });
    call.finish(DataType::number(kind), kernel.sees_constants().cheap().monotonic(monotonic))
}

fn year_month_day(day: i32) -> i32 {
    let date = CivilDate::from_days(day);
    date.year.wrapping_mul(10_000).wrapping_add(i32::from(date.month) * 100 + i32::from(date.day))
}

#[rustfmt::skip]
fn register_days(registry: &mut Registry) {
    use Course::{Repeats, Rises};
    use NumberKind::{U8, U16, U32};
    let parts: [(_, &[&str], _, _, DayLoop, _, _); 18] = [
        ("toYear", &["YEAR"], U16, Rises, each!(|day| CivilDate::from_days(day).year), "The year.", "toYear(toDate('2024-03-01'))"),
        ("toQuarter", &["QUARTER"], U8, Repeats, each!(|day| (i32::from(CivilDate::from_days(day).month) + 2) / 3), "The quarter, from 1.", "toQuarter(toDate('2024-03-01'))"),
        ("toMonth", &["MONTH"], U8, Repeats, each!(|day| CivilDate::from_days(day).month.into()), "The month, from 1.", "toMonth(toDate('2024-03-01'))"),
        ("toDayOfMonth", &["DAY", "DAYOFMONTH"], U8, Repeats, each!(|day| CivilDate::from_days(day).day.into()), "The day of the month.", "toDayOfMonth(toDate('2024-03-01'))"),
        ("toDayOfYear", &["DAYOFYEAR"], U16, Repeats, each!(|day| day_of_year(day)), "The day of the year, from 1.", "toDayOfYear(toDate('2024-03-01'))"),
        ("toDaysInMonth", &[], U8, Repeats, each!(|day| month_length(day)), "The length of the month.", "toDaysInMonth(toDate('2024-02-01'))"),
        ("toISOYear", &[], U16, Rises, each!(|day| iso_week(day).0), "The year that the ISO week is in.", "toISOYear(toDate('2024-12-31'))"),
        ("toISOWeek", &[], U8, Repeats, each!(|day| iso_week(day).1), "The ISO week.", "toISOWeek(toDate('2024-12-31'))"),
        ("toYYYYMM", &[], U32, Rises, each!(|day| year_month_day(day) / 100), "Year and month as one number.", "toYYYYMM(toDate('2024-03-01'))"),
        ("toYYYYMMDD", &[], U32, Rises, each!(|day| year_month_day(day)), "The date as one number.", "toYYYYMMDD(toDate('2024-03-01'))"),
        ("toDaysSinceYearZero", &["TO_DAYS"], U32, Rises, each!(|day| day.wrapping_sub(calendar::FIRST_DAY)), "Days since 0000-01-01.", "toDaysSinceYearZero(toDate('2024-03-01'))"),
        ("toRelativeYearNum", &[], U16, Rises, each!(|day| month_number(day) / 12), "A count of years.", "toRelativeYearNum(toDate('2024-03-01'))"),
        ("toRelativeQuarterNum", &[], U32, Rises, each!(|day| month_number(day) / 3), "A count of quarters.", "toRelativeQuarterNum(toDate('2024-03-01'))"),
        ("toRelativeMonthNum", &[], U32, Rises, each!(|day| month_number(day) + 1), "A count of months.", "toRelativeMonthNum(toDate('2024-03-01'))"),
        ("toRelativeWeekNum", &[], U32, Rises, each!(|day| (day.saturating_add(3) / 7).clamp(0, 0xffff)), "Weeks since 1970.", "toRelativeWeekNum(toDate('2024-03-01'))"),
        ("toRelativeDayNum", &[], U32, Rises, each!(|day| day.clamp(0, 0xffff)), "Days since 1970.", "toRelativeDayNum(toDate('2024-03-01'))"),
        ("toYearNumSinceEpoch", &[], U16, Rises, each!(|day| month_number(day.max(0)) / 12 - 1970), "Years since 1970.", "toYearNumSinceEpoch(toDate('2024-03-01'))"),
        ("toMonthNumSinceEpoch", &[], U32, Rises, each!(|day| month_number(day.max(0)) - 1970 * 12), "Months since 1970.", "toMonthNumSinceEpoch(toDate('2024-03-01'))"),
    ];
    for (name, aliases, kind, course, run, summary, example) in parts {
        let definition = of_days(registry, name, kind, course, run).doc(summary, example);
        for alias in aliases {
            definition.alias(alias).any_case();
        }
    }
}

pub(super) fn day_of_year(day: i32) -> i32 {
    day.wrapping_sub(first_of_month(CivilDate::from_days(day).year, 1)).wrapping_add(1)
}

fn month_length(day: i32) -> i32 {
    let date = CivilDate::from_days(day);
    days_in_month(date.year, date.month).into()
}

/// The optional second argument of the functions of weeks.
pub(super) fn week_mode(call: &mut Call<'_>) -> Result<u8> {
    if call.type_of(0).is_string() {
        call.cast(0, &DataType::DateTime64(3, call.zone(0, 2)?))?;
    }
    Ok(if call.args.len() > 1 { call.constant_integer(1)? as u8 } else { 0 })
}

fn register_weeks(registry: &mut Registry) {
    let mut define = |name, alias, kind, course, number: fn(i32, u8) -> i32, summary, example| {
        let bind = move |call: &mut Call<'_>| {
            let mode = week_mode(call)?;
            bind_days(
                call,
                2,
                kind,
                course,
                Box::new(move |days| days.iter_mut().for_each(|day| *day = number(*day, mode))),
            )
        };
        registry.function(name, 1..=3, bind).alias(alias).any_case().doc(summary, example);
    };
    define(
        "toDayOfWeek",
        "DAYOFWEEK",
        NumberKind::U8,
        Course::Repeats,
        |day, mode| weekday(day.wrapping_add(i32::from(mode >> 1 & 1))) + i32::from(matches!(mode & 3, 0 | 3)),
        "The day of the week: 1 for Monday, unless a mode says otherwise.",
        "toDayOfWeek(toDate('2024-03-01'))",
    );
    define(
        "toWeek",
        "week",
        NumberKind::U8,
        Course::Repeats,
        |day, mode| year_and_week(day, mode, mode & 2 == 0 && mode < 8).1,
        "The week, in one of MySQL's modes.",
        "toWeek(toDate('2024-03-01'), 3)",
    );
    define(
        "toYearWeek",
        "yearweek",
        NumberKind::U32,
        Course::Rises,
        |day, mode| {
            let (year, week) = year_and_week(day, mode, false);
            year.max(0) * 100 + week
        },
        "Year and week as one number.",
        "toYearWeek(toDate('2024-03-01'))",
    );
}

/// Odd modes start the week on Monday. With `has_week_zero`, no day belongs to a week of another year.
fn year_and_week(day: i32, mode: u8, has_week_zero: bool) -> (i32, i32) {
    let day = day.clamp(calendar::FIRST_DAY, calendar::LAST_DAY);
    // The first week is the one that holds this day of January.
    let anchor = match mode & 15 {
        1 | 3 | 4 | 6 => 3,
        8.. => 0,
        _ => 6,
    };
    let first_week = |year: i32| {
        let held = first_of_month(year, 1) + anchor;
        held - weekday(held + i32::from(mode & 1 == 0))
    };
    let mut year = CivilDate::from_days(day).year;
    if !has_week_zero {
        year += i32::from(day >= first_week(year + 1)) - i32::from(day < first_week(year));
    }
    (year, (day - first_week(year)).div_euclid(7) + 1)
}

/// Seconds since midnight.
fn time_of_day(column: &Column, data_type: &DataType) -> Column {
    match data_type {
        DataType::DateTime(zone) if zone.fixed_offset() == Some(0) => {
            map(column, |seconds| calendar::DAY.remainder(seconds))
        }
        _ if let Some(local) =
            data_type.time_zone().and_then(|zone| calendar::Seconds::of(column, data_type)?.local(zone)) =>
        {
            local.iter().map(|&seconds| calendar::DAY.remainder(seconds)).collect()
        }
        _ => local_seconds(column, data_type).iter().map(|local| local.rem_euclid(SECONDS_PER_DAY) as u32).collect(),
    }
}

fn register_times(registry: &mut Registry) {
    const HOUR: Divisor = Divisor::new(3_600);
    const MINUTE: Divisor = Divisor::new(60);
    let mut clock = |name, alias, run: fn(&Column) -> Column, summary, example| {
        let bind = move |call: &mut Call<'_>| {
            let arg_type = time(call, 1)?;
            call.finish(
                DataType::UInt8,
                Kernel::new(move |args, _| Ok(convert(&run(&time_of_day(&args[0], &arg_type)), NumberKind::U8)))
                    .cheap(),
            )
        };
        registry.function(name, 1..=2, bind).alias(alias).any_case().doc(summary, example);
    };
    clock("toHour", "HOUR", |times| map(times, |at| HOUR.quotient(at)), "The hour.", "toHour(toDateTime(45296))");
    clock(
        "toMinute",
        "MINUTE",
        |times| map(times, |at| MINUTE.quotient(HOUR.remainder(at))),
        "The minute.",
        "toMinute(toDateTime(45296))",
    );
    clock(
        "toSecond",
        "SECOND",
        |times| map(times, |at| MINUTE.remainder(at)),
        "The second.",
        "toSecond(toDateTime(45296))",
    );
    for (name, alias, divisor, kind, example) in [
        ("toMillisecond", "MILLISECOND", 1_000_000, NumberKind::U16, "toMillisecond(toDateTime64(1.25, 3))"),
        ("toMicrosecond", "MICROSECOND", 1_000, NumberKind::U32, "toMicrosecond(toDateTime64(1.25, 3))"),
        ("toNanosecond", "NANOSECOND", 1, NumberKind::U32, "toNanosecond(toDateTime64(1.25, 3))"),
    ] {
        let bind = move |call: &mut Call<'_>| {
            let unit = calendar::ticks_per_second(&time(call, 1)?);
            let kernel = Kernel::new(move |args, _| {
                let fraction = |ticks: i64| ticks.rem_euclid(unit) * (1_000_000_000 / unit) / divisor;
                Ok(convert(&map(&convert(&args[0], NumberKind::I64), fraction), kind))
            });
            call.finish(DataType::number(kind), kernel.cheap())
        };
        registry
            .function(name, 1..=2, bind)
            .alias(alias)
            .any_case()
            .doc("The fraction of the second, in this unit.", example);
    }
    for (name, length, example) in [
        ("toRelativeHourNum", 3_600, "toRelativeHourNum(toDateTime(45296))"),
        ("toRelativeMinuteNum", 60, "toRelativeMinuteNum(toDateTime(45296))"),
        ("toRelativeSecondNum", 1, "toRelativeSecondNum(toDateTime(45296))"),
    ] {
        registry
            .function(name, 1..=2, move |call| relative(call, length))
            .doc("A count of these units since 1970.", example);
    }
    registry
        .function("toYYYYMMDDhhmmss", 1..=2, |call| {
            let arg_type = moment(call, 0, 1)?;
            let monotonic = Monotonic::in_moment(0, &arg_type);
            let kernel = Kernel::new(move |args, _| {
                let digits = |local: &i64| {
                    let day = local.div_euclid(SECONDS_PER_DAY);
                    let at = local.rem_euclid(SECONDS_PER_DAY) as u64;
                    u64::from(year_month_day(day as i32) as u32) * 1_000_000
                        + at / 3_600 * 10_000
                        + at / 60 % 60 * 100
                        + at % 60
                };
                Ok(local_seconds(&args[0], &arg_type).iter().map(digits).collect())
            });
            call.finish(DataType::UInt64, kernel.monotonic(monotonic))
        })
        .doc("Date and time as one number.", "toYYYYMMDDhhmmss(toDateTime(45296))");
}

fn relative(call: &mut Call<'_>, length: i64) -> Result<Expr> {
    let arg_type = moment(call, 0, 1)?;
    let zone = call.zone(0, 1)?;
    let is_signed = call.settings().extended_date_range && !matches!(arg_type, DataType::DateTime(_));
    // The count of hours jumps where a zone's offset stops being whole hours, or starts to.
    let monotonic = (length != 3_600 || zone.fixed_offset().is_some()).then(|| Monotonic::in_argument(0));
    let kernel = Kernel::new(move |args, _| {
        let count = |&instant: &i64| {
            // Where the offset is not whole hours, ClickHouse counts from a day before 1970 on the wall clock.
            let is_shifted = length == 3_600 && zone.offset_at(instant) % 3_600 != 0;
            let shift = if is_shifted { SECONDS_PER_DAY - i64::from(zone.offset_at(0)) } else { 0 };
            instant.saturating_add(shift).div_euclid(length)
        };
        let counts: Column = calendar::instants(&args[0], &arg_type, &zone).iter().map(count).collect();
        Ok(if is_signed { counts } else { map(&counts, |count: i64| count.clamp(0, u32::MAX.into()) as u32) })
    });
    call.finish(if is_signed { DataType::Int64 } else { DataType::UInt32 }, kernel.monotonic(monotonic))
}
