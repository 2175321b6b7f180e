//! `ORDER BY` inside an aggregate, and the aggregates that are defined by an order: percentiles and the mode.

use headrace_columns::sort::{SortKey, SortOrder, sort_permutation};
use headrace_columns::{Column, DataType, Result, Value, bail};

use super::collected::{collect, from_rows};
use super::frequencies::equal_runs;
use super::quantiles::sorted_rows;
use super::states::combine;
use super::sums::count_in_microseconds;
use super::{AggregateCall, BoundAggregate, Groups, bind_aggregate};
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
    registry
        .aggregate("mode", 1..=1, mode)
        .any_case()
        .doc("The most frequent value. Of several, the first in order.", "mode(arrayJoin([1, 2, 2]))");
}

/// Keeps each group's rows, and feeds them to the function sorted by the keys.
pub(super) fn in_order(bound: BoundAggregate, order_by: &[(Expr, SortOrder)]) -> BoundAggregate {
    let (inner, arg_count) = (bound.function, bound.args.len());
    let args: Vec<Expr> = bound.args.into_iter().chain(order_by.iter().map(|(key, _)| key.clone())).collect();
    let by_group = SortKey { column: args.len(), order: SortOrder::ASCENDING };
    let by_keys = order_by.iter().zip(arg_count..).map(|(&(_, order), column)| SortKey { column, order });
    let keys: Vec<SortKey> = [by_group].into_iter().chain(by_keys).collect();
    let types: Vec<DataType> = args.iter().map(|arg| arg.data_type().plain()).collect();
    let is_tuple = types.len() > 1;
    let function = combine(vec![(collect(types, u64::MAX), 0..args.len())], move |collected| {
        let (group_count, groups) = (collected[0].len(), collected[0].as_array());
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
    let own = call.type_of(0);
    if own.as_decimal().is_some() {
        call.cast(0, &DataType::Float64)?;
    } else if let DataType::Interval(unit) = own {
        count_in_microseconds(call, unit)?;
    } else if own.is_date() {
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

fn discrete(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let Fractions { values, is_array, descending } = fractions(call)?;
    let own = call.type_of(0);
    let result = if is_array { DataType::array(own.clone()) } else { own.clone() };
    let function = combine(vec![(collect(call.types(), u64::MAX), 0..1)], move |groups| {
        let groups = groups[0].as_array();
        let mut rows = Vec::new();
        let mut offsets = vec![0];
        for group in groups.ranges() {
            let order = sorted_rows(&groups.values.slice(group.start, group.len()));
            let row_at = |&fraction: &f64| {
                let place = ((fraction * order.len() as f64).ceil() as usize).max(1);
                group.start as u32 + order[if descending { order.len() - place } else { place - 1 }]
            };
            if !group.is_empty() {
                rows.extend(values.iter().map(row_at));
            } else if !is_array {
                rows.push(Column::NO_ROW);
            }
            offsets.push(rows.len() as u32);
        }
        let picked = groups.values.take_or_default(&rows, &own);
        Ok(if is_array { Column::array(offsets, picked) } else { picked })
    });
    call.finish(result, function)
}

fn mode(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let descending = call.parameter_values(0, 1)?.first().and_then(Value::as_u64) == Some(1);
    let default = call.type_of(0).default_value();
    from_rows(call, call.type_of(0), move |args, rows, out| {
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
    })
}
