//! Which conversions keep the order of values, and for which values.

use headrace_columns::DataType;
use headrace_columns::time::SECONDS_PER_DAY;

use crate::calendar::{range_of, ticks_per_second};
use crate::framework::{Monotonic, integer_range};

/// Neither type is nullable. It holds in every mode, since a value that does not fit wraps, is clamped or fails.
pub(super) fn monotonicity(from: &DataType, to: &DataType) -> Option<Monotonic> {
    let everywhere = Monotonic::in_argument(0);
    let is_scaled = from.as_decimal().is_some() || matches!(from, DataType::DateTime64(..));
    match to {
        _ if from == to => Some(everywhere),
        _ if from.is_self_describing() => None,
        _ if from.is_temporal() && to.is_temporal() => Some(between_moments(from, to)),
        // To a date, small numbers are days and large ones seconds.
        DataType::DateTime(_) | DataType::DateTime64(..) => from.is_number().then_some(everywhere),
        DataType::Bool => None,
        _ if !to.is_number() || !(from.is_number() || from.is_temporal()) => None,
        DataType::Decimal(_) => (!from.is_float()).then_some(everywhere),
        _ if to.is_float() || is_scaled => Some(everywhere),
        _ => Some(everywhere.within(integer_range(to.number_kind()?))),
    }
}

fn between_moments(from: &DataType, to: &DataType) -> Monotonic {
    // The length of a tick in nanoseconds.
    let tick = |data_type: &DataType| match data_type.is_date() {
        true => i128::from(SECONDS_PER_DAY) * 1_000_000_000,
        false => i128::from(1_000_000_000 / ticks_per_second(data_type)),
    };
    let zone = if from.is_date() != to.is_date() { from.time_zone().or(to.time_zone()) } else { None };
    let has_offset = zone.is_some_and(|zone| zone.fixed_offset() != Some(0));
    let margin = if has_offset { tick(&DataType::Date) } else { 0 };
    let (least, greatest) = range_of(to);
    let first = i128::from(least) * tick(to) + margin;
    let last = (i128::from(greatest) + 1) * tick(to) - 1 - margin;
    let fitting = (first + tick(from) - 1).div_euclid(tick(from))..=last.div_euclid(tick(from));
    let monotonic = Monotonic::in_argument(0).within(fitting);
    if to.is_date() { monotonic.by_clock_of(from) } else { monotonic }
}
