//! The loops that round dates and times down to a multiple of a period.

use headrace_columns::IntervalKind::{self, *};
use headrace_columns::time::{SECONDS_PER_DAY, TimeZone};
use headrace_columns::{Column, DataType, Result, bail};

use crate::Expr;
use crate::calendar::{self, Seconds, column_of, first_of_month, month_number, scale_of, ticks_per_second};
use crate::framework::{Call, Kernel, Monotonic};
use crate::numeric::{Divisor, map, to_vec};

pub(super) fn start_of_month(month: i64) -> i64 {
    first_of_month(month.div_euclid(12).clamp(-1, 10_000) as i32, month.rem_euclid(12) as u8 + 1).into()
}

pub(super) fn clamped(mut values: Vec<i64>, data_type: &DataType) -> Column {
    let (least, greatest) = calendar::range_of(data_type);
    values.iter_mut().for_each(|value| *value = (*value).clamp(least, greatest));
    column_of(values, data_type)
}

fn floor(value: i64, step: i64) -> i64 {
    value.saturating_sub(value.rem_euclid(step))
}

pub(super) struct Period {
    pub count: i64,
    pub unit: IntervalKind,
    pub zone: TimeZone,
}

impl Period {
    pub fn bind(self, call: &Call<'_>, position: usize, result: DataType) -> Result<Expr> {
        let arg_type = call.type_of(position);
        let output = result.clone();
        // A period of several hours may start in a gap of the clocks, and then after the next one.
        let may_skip = self.unit == Hour && self.count > 1 && self.zone.fixed_offset().is_none();
        let monotonic = (!may_skip).then(|| Monotonic::in_moment(position, &arg_type));
        let kernel = Kernel::new(move |args, _| Ok(self.floor(&args[position].flat(), &arg_type, &output)));
        call.finish(result, kernel.sees_constants().cheap().monotonic(monotonic))
    }

    /// The length in ticks, of a period up to weeks.
    fn ticks(&self, per_second: i64) -> i64 {
        let nanoseconds = self.unit.nanoseconds().unwrap_or(1);
        (nanoseconds / (1_000_000_000 / per_second)).max(1).saturating_mul(self.count)
    }

    fn floor(&self, column: &Column, arg_type: &DataType, result: &DataType) -> Column {
        let per_second = ticks_per_second(result);
        let is_utc = self.zone.fixed_offset() == Some(0);
        let divides_day = self.unit <= Day && SECONDS_PER_DAY % self.ticks(1) == 0;
        if is_utc && divides_day && matches!((arg_type, result), (DataType::DateTime(_), DataType::DateTime(_))) {
            let step = Divisor::new(self.ticks(1) as u32);
            return map(column, |seconds: u32| seconds - step.remainder(seconds));
        }
        if self.unit < Second {
            let finest = 10i64.pow(scale_of(arg_type).max(scale_of(result)).into());
            let up = finest / ticks_per_second(arg_type);
            let step = self.ticks(finest);
            let down = finest / per_second;
            let floored = |ticks: i64| floor(ticks.saturating_mul(up), step) / down;
            return clamped(to_vec(column).into_iter().map(floored).collect(), result);
        }
        let start_of = |instant: i64| instant.saturating_mul(per_second);
        if self.unit >= Day {
            let (least, greatest) = calendar::range_of(result);
            let start_of_day =
                |day| if result.is_date() { day } else { start_of(calendar::start_of_day(day, &self.zone)) };
            let starts = calendar::for_each_day(&calendar::local_days(column, arg_type), |days| {
                self.first_days(days).into_iter().map(|day| start_of_day(day).clamp(least, greatest)).collect()
            });
            return column_of(starts, result);
        }
        if divides_day && let Some(starts) = self.floor_near_times(column, arg_type, result) {
            return starts;
        }
        let starts = self.first_seconds(column, arg_type).into_iter();
        clamped(starts.map(|instant| if result.is_date() { instant } else { start_of(instant) }).collect(), result)
    }

    /// [`Self::first_seconds`] in vectors, for a period that divides a day.
    fn floor_near_times(&self, column: &Column, arg_type: &DataType, result: &DataType) -> Option<Column> {
        let step = self.ticks(1);
        let per_second = ticks_per_second(result);
        let zone = arg_type
            .time_zone()
            .filter(|zone| step <= 3_600 || (zone.fixed_offset().is_some() && **zone == self.zone))?;
        if result.is_date() {
            return None;
        }
        let near = Seconds::of(column, arg_type)?;
        let (least, greatest) = calendar::range_of(result);
        let [first, last] = near.range();
        if (first - step).checked_mul(per_second)? < least || last.checked_mul(per_second)? > greatest {
            return None;
        }
        let counts_in_utc = (self.unit != Hour && self.count > 1) || zone.fixed_offset() == Some(0);
        let local = if counts_in_utc { None } else { Some(near.local(zone)?) };
        let step = Divisor::new(step as u32);
        let starts = near.values.iter().zip(local.as_ref().unwrap_or(&near.values));
        let starts: Vec<u32> = starts.map(|(&at, &local)| at - step.remainder(local)).collect();
        let origin = near.origin();
        Some(match (result, per_second) {
            (DataType::DateTime(_), _) => starts.iter().map(|&at| at.wrapping_add(origin as u32)).collect(),
            (_, 1) => starts.iter().map(|&at| origin + i64::from(at)).collect(),
            _ => starts.iter().map(|&at| (origin + i64::from(at)) * per_second).collect(),
        })
    }

    fn first_days(&self, days: Vec<i32>) -> Vec<i64> {
        let days = days.into_iter();
        let count = self.count.min(1 << 32);
        match self.unit.months() {
            Some(months) => {
                let origin = if self.unit == Year { 0 } else { 1900 * 12 };
                days.map(|day| start_of_month(origin + floor(i64::from(month_number(day)) - origin, months * count)))
                    .collect()
            }
            // The first Monday of 1970 is its day 4.
            None if self.unit == Week => days.map(|day| 4 + floor(i64::from(day) - 4, 7 * count)).collect(),
            None => days.map(|day| floor(day.into(), count)).collect(),
        }
    }

    fn first_seconds(&self, column: &Column, arg_type: &DataType) -> Vec<i64> {
        let mut instants = calendar::instants(column, arg_type, &self.zone);
        let step = self.ticks(1);
        // As in ClickHouse, several minutes or seconds are counted from 1970 in UTC, not on the wall clock.
        if self.unit != Hour && self.count > 1 {
            return instants.into_iter().map(|instant| floor(instant, step)).collect();
        }
        for (instant, local) in instants.iter_mut().zip(calendar::local_seconds(column, arg_type)) {
            let excess = local.rem_euclid(SECONDS_PER_DAY) % step;
            // Several hours may span a change of the clocks.
            *instant = if step > 3_600 {
                calendar::first_instant_from(local.saturating_sub(excess), &self.zone)
            } else {
                instant.saturating_sub(excess)
            };
        }
        instants
    }

    /// Values and origins both have the type of the result.
    pub fn floor_from(
        &self,
        column: &Column,
        origins: &Column,
        data_type: &DataType,
        goes_back: bool,
    ) -> Result<Column> {
        let per_second = ticks_per_second(data_type);
        let per_day = if data_type.is_date() { 1 } else { SECONDS_PER_DAY * per_second };
        let step = if data_type.is_date() { self.ticks(1) / SECONDS_PER_DAY } else { self.ticks(per_second) };
        let floored = |(value, origin): (i64, i64)| {
            if origin > value && !goes_back {
                bail!(BAD_ARGUMENTS, "The origin of toStartOfInterval lies after the value");
            }
            let Some(months) = self.unit.months().map(|months| months.saturating_mul(self.count)) else {
                return Ok(origin + floor(value.saturating_sub(origin), step));
            };
            let offset =
                data_type.time_zone().map_or(0, |zone| i64::from(zone.offset_at(origin / per_second)) * per_second);
            let day_of = |ticks: i64| ticks.saturating_add(offset).div_euclid(per_day) as i32;
            let after = |months: i64| {
                let days = calendar::add_months(day_of(origin), months) - day_of(origin);
                origin.saturating_add(i64::from(days).saturating_mul(per_day))
            };
            let whole = floor((month_number(day_of(value)) - month_number(day_of(origin))).into(), months);
            Ok(if after(whole) > value { after(whole - months) } else { after(whole) })
        };
        let values = to_vec(column).into_iter().zip(to_vec(origins)).map(floored).collect::<Result<_>>()?;
        Ok(column_of(values, data_type))
    }
}
