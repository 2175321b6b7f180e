//! Functions of dates and times.

mod arithmetic;
mod clock;
mod construction;
mod difference;
mod fields;
mod formatting;
mod intervals;
mod parsing;
mod parts;
mod pattern_items;
mod patterns;
mod period;
mod standard_patterns;
mod times;
mod truncation;
mod windows;

pub(super) use times::time_operator;

pub(super) use arithmetic::operator;
use headrace_columns::{DataType, Result};
pub(super) use intervals::{align_intervals, interval_of_text, standard_operator};

use crate::Registry;
use crate::framework::Call;

pub(super) fn register(registry: &mut Registry) {
    registry.family("Dates and times");
    parts::register(registry);
    fields::register(registry);
    truncation::register(registry);
    registry.rare(windows::register);
    arithmetic::register(registry);
    difference::register(registry);
    registry.rare(construction::register);
    clock::register(registry);
    formatting::register(registry);
    registry.rare(parsing::register);
}

/// The type of a date or time argument, once it is in the zone that the argument `zone_at` may name.
fn moment(call: &mut Call<'_>, position: usize, zone_at: usize) -> Result<DataType> {
    call.require(position, DataType::is_temporal, "a date or time")?;
    call.move_to_zone(position, zone_at)?;
    Ok(call.type_of(position))
}

/// Like [`moment`], for a first argument that must have a time of day.
fn time(call: &mut Call<'_>, zone_at: usize) -> Result<DataType> {
    call.require(0, |data_type| data_type.time_zone().is_some(), "a DateTime or DateTime64")?;
    moment(call, 0, zone_at)
}
