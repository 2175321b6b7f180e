//! Aggregate functions. The states of all groups of one function are kept together, indexed by group number, so
//! that a block is added in one tight loop.

mod adapter;
mod binding;
mod bits;
mod call;
mod collected;
mod combinators;
mod contents;
mod counts;
mod decay;
mod distinct;
mod events;
mod exact_sums;
mod frames;
mod frequencies;
mod hypotheses;
mod keyed;
mod lanes;
mod lists;
mod min_max;
mod moments;
mod ordered;
mod persist;
mod power_sums;
mod quantile_methods;
mod quantiles;
mod series;
mod sketches;
mod sliding;
mod sorting;
mod states;
mod sums;
mod totals;
mod wide_sums;
mod written;

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

pub(crate) use adapter::placeholders;
pub(crate) use binding::canonical_name;
pub use binding::{aggregate_in_two_steps, bind_aggregate, is_aggregate};
pub use call::{AggregateBinder, AggregateCall, BoundAggregate};
pub use combinators::{bind_states, bind_to_types};
pub use exact_sums::{are_small, sum_overflow};
pub use frames::Frames;
use headrace_columns::{Column, Result, bail};
pub(crate) use sorting::ascending;
pub(crate) use sums::sum_type;
pub use wide_sums::wide_sum_overflow;
pub use written::WrittenAggregate;

use crate::Registry;

/// An aggregate function, bound to its parameters and argument types. All threads of a query share it.
pub trait AggregateFunction: Send + Sync {
    /// States for no groups yet.
    fn new_states(&self) -> Box<dyn AggregateStates>;

    /// States for a window, if the function can follow a moving frame. All rows are added first, in order and each in the
    /// group of its number. The result of a group is then that of the row's frame, and is cheapest when asked for in order.
    fn over_frames(&self, _frames: &Arc<Frames>) -> Option<Box<dyn AggregateStates>> {
        None
    }
}

/// Which group each row of a block belongs to.
#[derive(Clone, Copy)]
pub enum Groups<'a> {
    /// This many rows, all in one group.
    One {
        group: u32,
        rows: usize,
    },
    Many(&'a [u32]),
}

impl Groups<'_> {
    pub fn rows(self) -> usize {
        match self {
            Groups::One { rows, .. } => rows,
            Groups::Many(groups) => groups.len(),
        }
    }

    /// The group of one row. A hot loop matches on the variant once instead.
    #[inline]
    pub fn at(self, row: usize) -> usize {
        match self {
            Groups::One { group, .. } => group as usize,
            Groups::Many(groups) => groups[row] as usize,
        }
    }

    /// The groups of these rows, which `buffer` holds if need be.
    pub(crate) fn take<'b>(self, rows: &[u32], buffer: &'b mut Vec<u32>) -> Groups<'b> {
        match self {
            Groups::One { group, .. } => Groups::One { group, rows: rows.len() },
            Groups::Many(groups) => {
                *buffer = rows.iter().map(|&row| groups[row as usize]).collect();
                Groups::Many(buffer)
            }
        }
    }
}

/// One function's states for groups numbered from 0.
pub trait AggregateStates: Any + Send {
    /// Adds empty states until there are this many.
    fn grow(&mut self, groups: usize);

    /// Adds rows, in order. The arguments may be in any encoding.
    fn add(&mut self, groups: Groups<'_>, args: &[Column]) -> Result<()>;

    /// Merges state `i` of the other, which the same function made, into state `targets[i]`.
    fn merge(&mut self, other: Box<dyn AggregateStates>, targets: &[u32]) -> Result<()>;

    /// Partitions the states: `parts[p]` lists the groups that the `p`th result gets, in that order.
    fn split(self: Box<Self>, parts: &[Vec<u32>]) -> Vec<Box<dyn AggregateStates>>;

    /// The results of these groups. More rows may be added afterwards, as a running window does.
    fn results(&mut self, groups: Range<usize>) -> Result<Column>;

    /// Appends the bytes of each group's state, as one string each.
    fn serialize(&mut self, groups: Range<usize>) -> Result<Column>;

    /// Merges serialized states, one string for each row.
    fn merge_serialized(&mut self, groups: Groups<'_>, states: &Column) -> Result<()>;
}

/// The functions whose result is their whole state.
const SIMPLE_AGGREGATES: &str = "any any_respect_nulls anyLast anyLast_respect_nulls min max sum sumWithOverflow \
    groupBitAnd groupBitOr groupBitXor sumMap minMap maxMap sumMappedArrays minMappedArrays maxMappedArrays \
    groupArrayArray groupArrayLastArray groupUniqArrayArray groupUniqArrayArrayMap";

/// Fails unless the function may stand in `SimpleAggregateFunction`.
pub(crate) fn check_simple_aggregate(name: &str) -> Result<()> {
    let known = Registry::get().find(name).map_or(name, |definition| definition.name);
    if !SIMPLE_AGGREGATES.split(' ').any(|simple| simple == name || simple == known) {
        bail!(BAD_ARGUMENTS, "{name} is not a simple aggregate function. Those are: {SIMPLE_AGGREGATES}");
    }
    Ok(())
}

pub(crate) fn register(registry: &mut Registry) {
    sums::register(registry);
    min_max::register(registry);
    distinct::register(registry);
    quantiles::register(registry);
    ordered::register(registry);
    moments::register(registry);
    registry.rare(hypotheses::register);
    lists::register(registry);
    registry.rare(frequencies::register);
    registry.rare(bits::register);
    registry.rare(events::register);
    registry.rare(series::register);
    registry.rare(decay::register);
    registry.rare(contents::register);
}
