//! `ORDER BY` inside an aggregate, and the aggregates that are defined by an order: percentiles and the mode.

use std::ops::Range;
use std::sync::Arc;

use headrace_columns::sort::{SortKey, SortOrder, sort_permutation};
use headrace_columns::{Column, DataType, Result, Value, bail};

use super::collected::{collect, from_rows};
use super::quantile_methods::Method;
use super::quantiles::bind_levels;
use super::sliding::{Ranked, Sliding, Tie, most_frequent, with_sliding};
use super::sorting::{equal_runs, sorted_rows};
use super::states::combine;
use super::sums::count_in_microseconds;
use super::{AggregateCall, BoundAggregate, Groups, bind_aggregate};
use crate::order_key::needs_order_key;
use crate::{Expr, Registry, cast};

pub(super) fn register(registry: &mut Registry) {
    registry.aggregate("percentile_cont", 1..=1, continuous).any_case().alias("quantile_cont").any_case().doc(
        "Interpolated between the two nearest values, for a fraction or an array of them.",
        "SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY number) FROM numbers(4)",
    );
    registry.aggregate("percentile_disc", 1..=1, discrete).any_case().alias("quantile_disc").any_case().doc(
        "The first value at which that fraction of the values is reached.",
        "SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY number) FROM numbers(4)",
    );
    registry.rare(|registry| {
        registry.aggregate("approx_quantile", 1..=1, approximate).any_case().doc(
            "From a t-digest, for a fraction or an array of them, in the type of the values.",
            "SELECT approx_quantile(number, 0.5) FROM numbers(5)",
        );
        registry
            .aggregate("mode", 1..=1, mode)
            .any_case()
            .doc("The most frequent value. Of several, the first in order.", "mode(arrayJoin([1, 2, 2]))");
    });
}

/// Keeps each group's rows, and feeds them to the function sorted by the keys.
pub(super) fn in_order(bound: BoundAggregate, order_by: &[(Expr, SortOrder)]) -> BoundAggregate {
    let inner = bound.function;
    let arg_count = bound.args.len();
    let args: Vec<Expr> = bound.args.into_iter().chain(order_by.iter().map(|(key, _)| key.clone())).collect();
    let by_group = SortKey { column: args.len(), order: SortOrder::ASCENDING };
    let by_keys = order_by.iter().zip(arg_count..).map(|(&(_, order), column)| SortKey { column, order });
    let keys: Vec<SortKey> = [by_group].into_iter().chain(by_keys).collect();
    let types: Vec<DataType> = args.iter().map(|arg| arg.data_type().plain()).collect();
    let is_tuple = types.len() > 1;
    let function = combine(vec![(collect(types, u64::MAX), 0..args.len())], move |collected| {
        let group_count = collected[0].len();
        let groups = collected[0].as_array();
        let owners = groups.owner_rows();
        let mut columns = if is_tuple { groups.values.as_tuple().to_vec() } else { vec![groups.values.clone()] };
        columns.push(owners.clone().into());
        let mut states = inner.new_states();
        states.grow(group_count);
        if !owners.is_empty() {
            // The rows are in the order of their groups already, so sorting leaves `owners` as it is.
            let order = sort_permutation(&columns, &keys, owners.len(), None);
            let sorted: Vec<Column> = columns[..arg_count].iter().map(|column| column.take(&order)).collect();
            states.add(Groups::Many(&owners), &sorted)?;
        }
        states.results(0..group_count)
    });
    BoundAggregate { function, args, result_type: bound.result_type }
}

/// The parameters of a percentile: a fraction or an array of them, and whether the order is descending.
struct Fractions {
    values: Vec<f64>,
    is_array: bool,
    descending: bool,
}

fn fractions(call: &mut AggregateCall<'_>) -> Result<Fractions> {
    let descending = call.parameter_values(1, 2)?.get(1).and_then(Value::as_u64) == Some(1);
    let is_array = call.parameters[0].data_type().as_array().is_some();
    let floats = if is_array { DataType::array(DataType::Float64) } else { DataType::Float64 };
    let given = match cast(&call.parameters[0], &floats, call.context)?.constant_value() {
        Some(Value::Array(items)) => items,
        single => single.into_iter().collect(),
    };
    let values: Vec<f64> = given.iter().map(|fraction| fraction.as_f64().unwrap_or(f64::NAN)).collect();
    if values.is_empty() || !values.iter().all(|fraction| (0.0..=1.0).contains(fraction)) {
        bail!(PARAMETER_OUT_OF_BOUND, "The fraction of {} must be from 0 to 1", call.name);
    }
    Ok(Fractions { values, is_array, descending })
}

fn continuous(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let Fractions { values, is_array, descending } = fractions(call)?;
    let arg_type = call.type_of(0);
    if arg_type.as_decimal().is_some() {
        call.cast(0, &DataType::Float64)?;
    } else if let DataType::Interval(unit) = arg_type {
        count_in_microseconds(call, unit)?;
    } else if arg_type.is_date() {
        call.cast(0, &DataType::DateTime64(3, call.context.settings.session_timezone.clone()))?;
    }
    let level = |fraction: f64| Value::Float(if descending { 1.0 - fraction } else { fraction });
    let levels: Vec<Expr> =
        values.iter().map(|&fraction| Expr::constant(&level(fraction), DataType::Float64)).collect();
    // The caller leaves out the rows that are NULL.
    let value = call.args[0].retyped(call.type_of(0));
    let bound = bind_aggregate(if is_array { "quantiles" } else { "quantile" }, &levels, vec![value], call.context)?;
    call.finish(bound.result_type, bound.function)
}

fn approximate(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    call.parameter_values(1, 1)?;
    let Fractions { values, is_array, .. } = fractions(call)?;
    bind_levels(call, Method::Approximate, values, is_array)
}

/// The rows that `percentile_disc` picks from groups, one group after another.
struct Picks {
    fractions: Arc<Fractions>,
    rows: Vec<u32>,
    offsets: Vec<u32>,
}

impl Picks {
    fn new(fractions: &Arc<Fractions>) -> Picks {
        Picks { fractions: fractions.clone(), rows: Vec::new(), offsets: vec![0] }
    }

    /// `row_at` takes a place in rising order.
    fn add_group(&mut self, size: usize, row_at: &dyn Fn(usize) -> u32) {
        let Fractions { values, is_array, descending } = &*self.fractions;
        let pick = |&fraction: &f64| {
            let place = ((fraction * size as f64).ceil() as usize).max(1);
            row_at(if *descending { size - place } else { place - 1 })
        };
        if size > 0 {
            self.rows.extend(values.iter().map(pick));
        } else if !is_array {
            self.rows.push(Column::NO_ROW);
        }
        self.offsets.push(self.rows.len() as u32);
    }

    fn finish(self, values: &Column, data_type: &DataType) -> Column {
        let picked = values.take_or_default(&self.rows, data_type);
        if self.fractions.is_array { Column::array(self.offsets, picked) } else { picked }
    }
}

struct SlidingPicks {
    values: Column,
    data_type: DataType,
    order: Vec<u32>,
    ranked: Ranked,
    picks: Picks,
}

impl Sliding for SlidingPicks {
    fn change(&mut self, rows: Range<u32>, is_entering: bool) {
        self.ranked.change(rows, is_entering);
    }

    fn note(&mut self, _: &[Range<u32>]) {
        self.picks.add_group(self.ranked.total() as usize, &|place| self.order[self.ranked.place_at(place as u64)]);
    }

    fn take_results(&mut self) -> Column {
        let next = Picks::new(&self.picks.fractions);
        std::mem::replace(&mut self.picks, next).finish(&self.values, &self.data_type)
    }
}

fn discrete(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    if needs_order_key(&call.type_of(0), &call.context.settings) {
        bail!(NOT_IMPLEMENTED, "A percentile of UUIDs is not implemented. Cast them to text");
    }
    let fractions = Arc::new(fractions(call)?);
    let arg_type = call.type_of(0);
    let result = if fractions.is_array { DataType::array(arg_type.clone()) } else { arg_type.clone() };
    let of_frames = fractions.clone();
    let data_type = arg_type.clone();
    let function = combine(vec![(collect(call.types(), u64::MAX), 0..1)], move |groups| {
        let groups = groups[0].as_array();
        let mut picks = Picks::new(&fractions);
        for group in groups.ranges() {
            let order = sorted_rows(&groups.values.slice(group.start, group.len()));
            picks.add_group(order.len(), &|place| group.start as u32 + order[place]);
        }
        Ok(picks.finish(&groups.values, &arg_type))
    });
    let function = with_sliding(function, call.types(), move |args| {
        let values = args[0].clone();
        let order = sorted_rows(&args[0]);
        let picks = Picks::new(&of_frames);
        let ranked = Ranked::new(order.len(), &mut order.iter().copied().zip(0..), Vec::new());
        Box::new(SlidingPicks { values, data_type: data_type.clone(), order, ranked, picks })
    });
    call.finish(result, function)
}

fn mode(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let descending = call.parameter_values(0, 1)?.first().and_then(Value::as_u64) == Some(1);
    let arg_type = call.type_of(0);
    let default = call.type_of(0).default_value();
    let bound = from_rows(call, arg_type.clone(), move |args, rows, out| {
        let mut runs = equal_runs(&args[0].slice(rows.start, rows.len()));
        // Of equally long runs, `max_by_key` gives the last.
        if !descending {
            runs.reverse();
        }
        match runs.iter().max_by_key(|run| run.len()) {
            Some(run) => out.0.push_row(&args[0], rows.start + run[0] as usize),
            None => out.0.push_value(&default),
        }
        Ok(())
    })?;
    let tie = if descending { Tie::Greatest } else { Tie::Least };
    let function = with_sliding(bound.function, call.types(), move |args| {
        Box::new(SlidingMode(most_frequent(args, 1, tie, false), arg_type.clone()))
    });
    call.finish(bound.result_type, function)
}

/// The only element of the arrays that the other gives, or the type's default.
struct SlidingMode(Box<dyn Sliding>, DataType);

impl Sliding for SlidingMode {
    fn change(&mut self, rows: Range<u32>, is_entering: bool) {
        self.0.change(rows, is_entering);
    }

    fn note(&mut self, frame: &[Range<u32>]) {
        self.0.note(frame);
    }

    fn take_results(&mut self) -> Column {
        let arrays = self.0.take_results();
        let rows =
            arrays.as_array().ranges().map(|range| if range.is_empty() { Column::NO_ROW } else { range.start as u32 });
        arrays.as_array().values.take_or_default(&rows.collect::<Vec<_>>(), &self.1)
    }
}
