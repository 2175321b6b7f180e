//! Where a kernel keeps or reverses order, so that its results over a range lie between those at the range's ends.

use std::ops::RangeInclusive;

use headrace_columns::time::{SECONDS_PER_DAY, TimeZone};
use headrace_columns::{Column, DataType, I256, NumberKind};
use jiff::Timestamp;

use crate::calendar::{FIRST_DAY, LAST_DAY, ticks_per_second};
use crate::numeric::bounds;

/// No change of the clocks has moved them by more.
const LONGEST_CLOCK_CHANGE: i64 = 2 * SECONDS_PER_DAY;

/// The kernel only rises, or only falls, as one argument rises and the others are constant. It may fail instead, and
/// gives NaN for NaN alone. See [`Kernel::monotonic`](super::Kernel::monotonic).
#[derive(Clone)]
pub struct Monotonic {
    /// The position of that argument.
    pub subject: usize,
    /// The machine numbers for which it holds, if that is not all of them. Beyond them the result may wrap.
    domain: Option<RangeInclusive<i128>>,
    /// Set if the kernel goes by the wall clock of a zone that has changes, with the argument's ticks per second.
    clock: Option<(TimeZone, i64)>,
}

impl Monotonic {
    pub fn in_argument(subject: usize) -> Monotonic {
        Monotonic { subject, domain: None, clock: None }
    }

    /// For a function of the calendar: it holds in the years 1 to 9999, as the wall clock of the type's zone goes.
    pub fn in_moment(subject: usize, data_type: &DataType) -> Monotonic {
        let per_day = if data_type.is_date() { 1 } else { i128::from(SECONDS_PER_DAY * ticks_per_second(data_type)) };
        let years = i128::from(FIRST_DAY + 366) * per_day..=i128::from(LAST_DAY + 1) * per_day - 1;
        Monotonic::in_argument(subject).within(years).by_clock_of(data_type)
    }

    pub fn within(self, domain: RangeInclusive<i128>) -> Monotonic {
        Monotonic { domain: Some(domain), ..self }
    }

    pub fn by_clock_of(self, data_type: &DataType) -> Monotonic {
        let zone = data_type.time_zone().filter(|zone| zone.fixed_offset().is_none());
        Monotonic { clock: zone.map(|zone| (zone.clone(), ticks_per_second(data_type))), ..self }
    }

    /// Whether it holds from the value in one row of a flat column to the greater one in another. Neither is NULL.
    pub fn holds_between(&self, values: &Column, least: usize, greatest: usize) -> bool {
        if self.domain.is_none() && self.clock.is_none() {
            return true;
        }
        let (least, greatest) = (values.value(least), values.value(greatest));
        let domain = self.domain.clone().unwrap_or(i128::MIN..=i128::MAX);
        if values.as_numbers().kind().is_float() {
            // The end of an integer type may round up to a float that is beyond it.
            let floats = *domain.start() as f64..*domain.end() as f64;
            return [least, greatest].iter().all(|end| end.as_f64().is_some_and(|end| floats.contains(&end)));
        }
        let Some((least, greatest)) = least.as_i128().zip(greatest.as_i128()) else { return false };
        let is_steady = |(zone, per_second): &(TimeZone, i64)| {
            let [first, last] = [least, greatest].map(|ticks| (ticks as i64).div_euclid(*per_second));
            // Clocks that go back further inside the range cannot reach the times that they showed at its ends.
            keeps_offset(zone, first, last.min(first.saturating_add(LONGEST_CLOCK_CHANGE)))
                && keeps_offset(zone, first.max(last.saturating_sub(LONGEST_CLOCK_CHANGE)), last)
        };
        domain.contains(&least) && domain.contains(&greatest) && self.clock.as_ref().is_none_or(is_steady)
    }
}

fn keeps_offset(zone: &TimeZone, first: i64, last: i64) -> bool {
    Timestamp::from_second(first)
        .is_ok_and(|first| zone.rules().following(first).next().is_none_or(|next| next.timestamp().as_second() > last))
}

/// The values of a kind of integer, as far as an `i128` reaches.
pub(crate) fn integer_range(kind: NumberKind) -> RangeInclusive<i128> {
    let (least, greatest) = bounds(kind);
    least.max(I256::from(i128::MIN)).as_i128()..=greatest.min(I256::from(i128::MAX)).as_i128()
}
