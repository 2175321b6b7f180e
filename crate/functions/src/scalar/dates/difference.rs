//! The distance between two dates or times, and the slots that a span of time covers.

use headrace_columns::time::{CivilDate, SECONDS_PER_DAY, TimeZone, days_in_month};
use headrace_columns::{Column, DataType, DecimalType, IntervalKind, Result, Value, bail};

use super::intervals::{converted, months_and_rest};
use super::{moment, time};
use crate::calendar::{self, column_of, month_number, scale_of, ticks_per_second};
use crate::framework::{Call, Kernel};
use crate::numeric::to_vec;
use crate::{Expr, Registry};

const NANOSECONDS: i64 = 1_000_000_000;

pub(super) fn register(registry: &mut Registry) {
    let definition = registry.function("dateDiff", 3..=4, |call| bind(call, false)).any_case();
    for alias in ["date_diff", "timestampDiff", "timestamp_diff"] {
        definition.alias(alias).any_case();
    }
    definition.doc(
        "How many boundaries of a unit lie between two times.",
        "dateDiff('month', toDate('2024-01-31'), toDate('2024-02-01'))",
    );
    registry
        .function("age", 1..=4, |call| if call.args.len() < 3 { age(call) } else { bind(call, true) })
        .any_case()
        .doc("How many whole units lie between two times. Without a unit, the months and days from the second time to the first.", "age('year', toDate('1990-06-15'), toDate('2024-03-01'))");
    registry
        .function("timeDiff", 2..=2, |call| {
            call.apply("dateDiff", &[&Expr::string("second"), &call.args[0], &call.args[1]])
        })
        .any_case()
        .doc("The seconds from the first time to the second.", "timeDiff(toDateTime(0), toDateTime(90))");
    registry.rare(|registry| {
        registry.function("timeSlots", 2..=3, time_slots).doc(
            "The starts of the slots, of half an hour by default, that a span touches.",
            "timeSlots(toDateTime('2024-03-01 10:20:00'), toUInt32(3600))",
        );
    });
}

#[derive(Clone, Copy)]
struct Reading {
    instant: i64,
    local: i64,
    nanoseconds: i64,
}

fn readings(column: &Column, data_type: &DataType, zone: &TimeZone) -> Vec<Reading> {
    let unit = ticks_per_second(data_type);
    let instants = calendar::instants(column, data_type, zone).into_iter();
    let rows = instants.zip(calendar::local_seconds(column, data_type)).zip(to_vec::<i64>(column));
    rows.map(|((instant, local), ticks)| Reading {
        instant,
        local,
        nanoseconds: ticks.rem_euclid(unit) * (NANOSECONDS / unit),
    })
    .collect()
}

impl Reading {
    /// The number of the unit that holds it, and how far into that unit it is, as something that orders.
    fn position(self, unit: IntervalKind) -> (i64, i64) {
        let day = self.local.div_euclid(SECONDS_PER_DAY);
        let in_day = self.local.rem_euclid(SECONDS_PER_DAY) * NANOSECONDS + self.nanoseconds;
        let after_days = |days: i64| days * SECONDS_PER_DAY * NANOSECONDS + in_day;
        if let Some(months) = unit.months() {
            let month = i64::from(month_number(day as i32));
            let days = month.rem_euclid(months) * 32 + i64::from(CivilDate::from_days(day as i32).day);
            return (month.div_euclid(months), after_days(days));
        }
        let length = unit.nanoseconds().unwrap_or(1);
        let whole = match unit {
            IntervalKind::Week => return ((day + 3).div_euclid(7), after_days((day + 3).rem_euclid(7))),
            IntervalKind::Day => day,
            _ if length >= NANOSECONDS => {
                let seconds = length / NANOSECONDS;
                self.instant.wrapping_add(self.local.wrapping_sub(self.instant).rem_euclid(seconds)).div_euclid(seconds)
            }
            _ => self.instant.wrapping_mul(NANOSECONDS / length).wrapping_add(self.nanoseconds / length),
        };
        (whole, in_day % length)
    }
}

fn bind(call: &mut Call<'_>, counts_whole: bool) -> Result<Expr> {
    let unit = call.constant_unit(0)?;
    let (from, to) = (moment(call, 1, 3)?, moment(call, 2, 3)?);
    let zones = (call.zone(1, 3)?, call.zone(2, 3)?);
    let kernel = Kernel::new(move |args, _| {
        let (first, second) = (args[1].flat(), args[2].flat());
        if unit == IntervalKind::Day && !counts_whole {
            let days = calendar::local_days(&first, &from).into_iter().zip(calendar::local_days(&second, &to));
            return Ok(days.map(|(from, to)| i64::from(to) - i64::from(from)).collect());
        }
        let distance = |(from, to): (Reading, Reading)| {
            let (from, from_rest) = from.position(unit);
            let (to, to_rest) = to.position(unit);
            let crossed = to.wrapping_sub(from);
            let is_short = counts_whole && (to_rest - from_rest).signum() == -crossed.signum();
            if is_short { crossed - crossed.signum() } else { crossed }
        };
        Ok(readings(&first, &from, &zones.0).into_iter().zip(readings(&second, &to, &zones.1)).map(distance).collect())
    });
    call.finish(DataType::Int64, kernel.sees_constants())
}

/// Subtracts field by field, and borrows the length of the earlier time's month, as PostgreSQL does.
fn age(call: &mut Call<'_>) -> Result<Expr> {
    const DAY: i64 = SECONDS_PER_DAY * 1_000_000;
    if call.args.len() == 1 {
        call.args.insert(0, call.apply("today", &[])?);
    }
    let arg_type = DataType::DateTime64(6, call.zone(0, 2)?);
    for side in 0..2 {
        call.require(side, |data_type| data_type.is_temporal() || data_type.is_string(), "a date or time")?;
        call.args[side] = converted(call, &call.args[side], arg_type.clone())?;
    }
    let kernel = Kernel::new(move |args, rows| {
        let wall_clock = |column: &Column| -> Vec<i64> {
            let fraction = |(local, ticks): (i64, &i64)| local * 1_000_000 + ticks.rem_euclid(1_000_000);
            calendar::local_seconds(column, &arg_type).into_iter().zip(column.as_slice()).map(fraction).collect()
        };
        let between = |(to, from): (i64, i64)| {
            let [early, late] = [to.min(from), to.max(from)].map(|time| {
                let day = time.div_euclid(DAY) as i32;
                (i64::from(month_number(day)), CivilDate::from_days(day), time.rem_euclid(DAY))
            });
            let rest = (i64::from(late.1.day) - i64::from(early.1.day)) * DAY + late.2 - early.2;
            let borrowed = i64::from(rest < 0);
            let sign = (to - from).signum();
            let month_length = i64::from(days_in_month(early.1.year, early.1.month)) * DAY;
            (sign * (late.0 - early.0 - borrowed), sign * (rest + borrowed * month_length))
        };
        let (months, rest): (Vec<i64>, Vec<i64>) =
            wall_clock(&args[0]).into_iter().zip(wall_clock(&args[1])).map(between).unzip();
        Ok(Column::tuple(vec![months.into(), rest.into()], rows))
    });
    call.finish(months_and_rest(), kernel)
}

fn time_slots(call: &mut Call<'_>) -> Result<Expr> {
    const MOST_SLOTS: usize = 1 << 27;
    let mut element = time(call, usize::MAX)?;
    if call.args.len() == 2 {
        call.args.push(Expr::constant(&Value::UInt(1_800), DataType::UInt32));
    }
    (1..3).try_for_each(|position| call.require(position, DataType::is_number, "a number of seconds").map(drop))?;
    if let DataType::DateTime64(scale, zone) = &element {
        let finest = call
            .types()
            .iter()
            .filter_map(DataType::as_decimal)
            .fold(*scale, |finest, decimal| finest.max(decimal.scale));
        element = DataType::DateTime64(finest.min(9), zone.clone());
    }
    let seconds = DataType::Decimal(DecimalType::of_width(8, scale_of(&element).into())?);
    (0..3).try_for_each(|position| call.cast(position, if position == 0 { &element } else { &seconds }))?;
    let result = DataType::array(element.clone());
    let kernel = Kernel::new(move |args, _| {
        let mut offsets = vec![0];
        let mut slots = Vec::new();
        let spans = to_vec::<i64>(&args[0]).into_iter().zip(args[1].as_slice::<i64>());
        for ((start, &duration), &size) in spans.zip(args[2].as_slice::<i64>()) {
            if size <= 0 || duration < 0 {
                bail!(ILLEGAL_COLUMN, "The size of a time slot must be positive, and a duration not negative");
            }
            if duration / size > MOST_SLOTS.saturating_sub(slots.len()) as i64 {
                bail!(TOO_LARGE_ARRAY_SIZE, "The function timeSlots would give too many slots");
            }
            slots.extend((start / size..=start.saturating_add(duration) / size).map(|slot| slot * size));
            offsets.push(slots.len() as u32);
        }
        Ok(Column::array(offsets, column_of(slots, &element)))
    });
    call.finish(result, kernel)
}
