//! The suffixes that change an aggregate function, and the handling of NULL arguments.

use std::sync::Arc;

use headrace_columns::{AggregateType, Column, DataType, Result, Value, bail, common_type, modules};

use super::adapter::{add_where, feeding, giving_states, on_columns, placeholders, skip_nulls, taking_states};
use super::binding::innermost;
use super::call::parameter_values;
use super::counts::{count_true, has_rows};
use super::distinct::distinct;
use super::keyed::{KeyOrder, keyed};
use super::min_max::{Pick, picking};
use super::sliding::{row_count, with_sliding};
use super::states::{Function, combine};
use super::{AggregateCall, BoundAggregate, bind_aggregate};
use crate::{Expr, FunctionContext, Registry};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Combinator {
    If,
    Distinct,
    Array,
    ForEach,
    Map,
    OrNull,
    OrDefault,
    SimpleState,
    State,
    Merge,
    Resample,
}

const SUFFIXES: [(&str, Combinator); 11] = [
    ("If", Combinator::If),
    ("Distinct", Combinator::Distinct),
    ("Array", Combinator::Array),
    ("ForEach", Combinator::ForEach),
    ("Map", Combinator::Map),
    ("OrNull", Combinator::OrNull),
    ("OrDefault", Combinator::OrDefault),
    ("SimpleState", Combinator::SimpleState),
    ("State", Combinator::State),
    ("Merge", Combinator::Merge),
    ("Resample", Combinator::Resample),
];

impl Combinator {
    /// The name without its last suffix, and that suffix.
    pub(super) fn split(name: &str) -> Option<(&str, Combinator)> {
        SUFFIXES.iter().find_map(|&(suffix, combinator)| Some((name.strip_suffix(suffix)?, combinator)))
    }

    pub(super) fn bind(self, inner: &str, call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
        use Combinator::*;
        if call.args.is_empty() && !matches!(self, OrNull | OrDefault | State | SimpleState) {
            bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The aggregate function {} needs an argument", call.name);
        }
        let as_typed = || bind_aggregate(inner, call.parameters, call.args.clone(), call.context);
        match self {
            If => bind_if(inner, call),
            Distinct => {
                let types = full_types(&call.args);
                let (function, result) = bind_to_types(inner, call.parameters, &types, call.context)?;
                call.finish(result, distinct(types, Some(function)))
            }
            Array | ForEach => modules::Functions::run(|| bind_over_arrays(inner, call, self == ForEach)),
            Map => modules::Functions::run(|| bind_map(inner, call)),
            // A group is empty if no row meets the condition, so the test for that goes inside.
            OrNull | OrDefault
                if let Some((plain, If)) = Combinator::split(inner)
                    && !call.args.is_empty() =>
            {
                bind_if(&format!("{plain}{}", &call.name[inner.len()..]), call)
            }
            OrNull | OrDefault => Ok(or_empty(as_typed()?, self == OrNull)),
            SimpleState => super::check_simple_aggregate(inner).and_then(|()| as_typed()),
            State => {
                let bound = as_typed()?;
                let result_type = match (Combinator::split(inner), call.args.first().map(Expr::data_type)) {
                    (Some((_, Merge)), Some(states)) => states.clone(),
                    _ => DataType::AggregateFunction(Arc::new(AggregateType {
                        name: super::canonical_name(inner),
                        parameters: parameter_values(call.name, call.parameters)?,
                        arguments: full_types(&call.args),
                    })),
                };
                Ok(BoundAggregate { function: giving_states(bound.function), result_type, ..bound })
            }
            Merge => bind_merge(inner, call),
            Resample => modules::Functions::run(|| bind_resample(inner, call)),
        }
    }
}

fn full_types(args: &[Expr]) -> Vec<DataType> {
    args.iter().map(|arg| arg.data_type().clone()).collect()
}

/// A function that takes columns of these types as they are, and its result type.
pub fn bind_to_types(
    name: &str,
    parameters: &[Expr],
    types: &[DataType],
    context: &FunctionContext,
) -> Result<(Function, DataType)> {
    let bound = bind_aggregate(name, parameters, placeholders(types), context)?;
    let result = bound.result_type.clone();
    Ok((on_columns(bound, types.len())?, result))
}

/// The function whose states have this type.
pub fn bind_states(states: &AggregateType, context: &FunctionContext) -> Result<(Function, DataType)> {
    let parameters = states.parameters.iter().map(|value| Ok(Expr::constant(value, type_of_value(value)?)));
    bind_to_types(&states.name, &parameters.collect::<Result<Vec<_>>>()?, &states.arguments, context)
}

fn type_of_value(value: &Value) -> Result<DataType> {
    let of_all = |items: &[Value]| items.iter().map(type_of_value).collect::<Result<Vec<_>>>();
    Ok(match value {
        Value::Null => DataType::null(),
        Value::UInt(0..=0x7fff_ffff) => DataType::UInt32,
        Value::UInt(_) => DataType::UInt64,
        Value::Int(_) => DataType::Int64,
        Value::WideUInt(_) => DataType::UInt256,
        Value::WideInt(_) => DataType::Int256,
        Value::Float(_) => DataType::Float64,
        Value::String(_) => DataType::String,
        Value::Array(items) => DataType::array(common_type(&of_all(items)?)?),
        Value::Tuple(items) => DataType::tuple(of_all(items)?),
    })
}

/// ClickHouse's default: NULLs are skipped, and a group of nothing else gives NULL if the result type can hold it.
pub(super) fn propagate_nulls(bound: BoundAggregate) -> BoundAggregate {
    let is_nullable = bound.args.iter().any(|arg| arg.data_type().is_nullable());
    let gives_null = is_nullable && bound.result_type.can_be_nullable();
    skip_nulls(if gives_null { or_empty(bound, true) } else { bound })
}

/// What any function of the literal NULL is.
pub(super) fn always_null() -> BoundAggregate {
    let result_type = DataType::null();
    BoundAggregate { function: picking(Pick::First, &result_type), args: vec![Expr::null()], result_type }
}

/// Gives NULL, or else the type's default, for a group of no rows.
fn or_empty(bound: BoundAggregate, gives_null: bool) -> BoundAggregate {
    let result_type = if gives_null { bound.result_type.make_nullable() } else { bound.result_type };
    let result = result_type.clone();
    let rows = with_sliding(has_rows(), Vec::new(), row_count);
    let function = combine(vec![(bound.function, 0..bound.args.len()), (rows, 0..0)], move |parts| {
        let counts = parts[1].as_slice::<u64>().iter();
        if result.is_nullable() {
            return Ok(Column::nullable(
                counts.map(|&count| u8::from(count == 0)).collect::<Vec<_>>(),
                parts[0].clone(),
            ));
        }
        let rows: Vec<u32> =
            counts.zip(0..).map(|(&count, row)| if count == 0 { Column::NO_ROW } else { row }).collect();
        Ok(parts[0].take_or_default(&rows, &result))
    });
    BoundAggregate { function, args: bound.args, result_type }
}

fn bind_if(inner: &str, call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let last = call.args.len() - 1;
    call.require(
        last,
        |data_type| matches!(data_type, DataType::UInt8 | DataType::Bool | DataType::Nothing),
        "a condition",
    )?;
    let mut bound = bind_aggregate(inner, call.parameters, call.args[..last].to_vec(), call.context)?;
    bound.function = if inner.eq_ignore_ascii_case("count") && bound.args.is_empty() {
        count_true()
    } else {
        feeding(bound.function, |states, groups, args| {
            add_where(states, groups, &args[..args.len() - 1], &args[args.len() - 1].to_mask())
        })
    };
    bound.args.push(call.args[last].clone());
    // With a condition, ClickHouse does not make a tuple nullable on account of other arguments.
    if bound.result_type.is_nullable() && call.args[0].data_type().as_tuple().is_some() && !inner.ends_with("OrNull") {
        bound.result_type = bound.result_type.base().clone();
        bound.function =
            combine(vec![(bound.function, 0..bound.args.len())], |results| Ok(results[0].split_nulls().0.clone()));
    }
    Ok(bound)
}

/// Passes on the elements of arrays of equal sizes, after their positions if asked.
pub(super) fn over_elements(inner: Function, with_positions: bool) -> Function {
    feeding(inner, move |states, groups, args| {
        let arrays: Vec<Column> = args.iter().map(Column::flat).collect();
        let first = arrays[0].as_array();
        if arrays.iter().any(|other| other.as_array().offsets[..] != first.offsets[..]) {
            bail!(SIZES_OF_ARRAYS_DONT_MATCH, "The arrays passed to an aggregate function differ in size");
        }
        let positions = with_positions.then(|| first.ranges().flat_map(|range| 0..range.len() as u32).collect());
        let elements = positions.into_iter().chain(arrays.iter().map(|array| array.as_array().values.clone()));
        states.add(groups.take(&first.owner_rows(), &mut Vec::new()), &elements.collect::<Vec<_>>())
    })
}

fn bind_over_arrays(inner: &str, call: &mut AggregateCall<'_>, by_position: bool) -> Result<BoundAggregate> {
    if call.args.iter().any(|arg| arg.data_type().is_null()) {
        return Ok(always_null());
    }
    let element = |at| call.type_of(at).as_array().cloned().ok_or_else(|| call.illegal_type(at, "an array"));
    let types = (0..call.args.len()).map(element).collect::<Result<Vec<_>>>()?;
    let (function, result) = bind_to_types(inner, call.parameters, &types, call.context)?;
    if !by_position {
        return call.finish(result, over_elements(function, false));
    }
    let by_position = over_elements(keyed(DataType::UInt32, KeyOrder::Arrival, function), true);
    let values = combine(vec![(by_position, 0..types.len())], |entries| {
        let entries = entries[0].as_array();
        Ok(Column::array(entries.offsets.clone(), entries.values.as_tuple()[1].clone()))
    });
    call.finish(DataType::array(result), values)
}

pub(super) fn bind_map(inner: &str, call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let arg_type = call.type_of(0);
    let map = match arg_type.as_map() {
        Some(map) if call.args.len() == 1 => map,
        _ => return Err(call.illegal_type(0, "one map")),
    };
    let (function, result) = bind_to_types(inner, call.parameters, std::slice::from_ref(&map.value), call.context)?;
    let by_key = feeding(keyed(map.key.clone(), KeyOrder::Ascending, function), |states, groups, args| {
        let maps = args[0].flat();
        states.add(groups.take(&maps.as_array().owner_rows(), &mut Vec::new()), maps.as_array().values.as_tuple())
    });
    call.finish(DataType::map(map.key.clone(), result), by_key)
}

fn bind_merge(inner: &str, call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let DataType::AggregateFunction(states) = call.type_of(0) else {
        return Err(call.illegal_type(0, "the states of an aggregate function"));
    };
    if call.args.len() > 1 || state_layout(inner) != state_layout(&states.name) {
        return Err(call.illegal_type(0, &format!("states of {inner}, alone")));
    }
    // A quantile's state holds the values, whichever levels are asked of it.
    let is_quantile = state_layout(inner).starts_with("quantile");
    if !is_quantile && !call.parameters.is_empty() && parameter_values(inner, call.parameters)? != states.parameters {
        return Err(call.illegal_type(0, "states made with the same parameters"));
    }
    let (function, result) = match call.parameters {
        [] if !is_quantile => bind_states(&states, call.context)?,
        parameters => {
            let innermost_name = |name| innermost(name).map_or("", |definition| definition.name);
            let name = states.name.replacen(innermost_name(&states.name), innermost_name(inner), 1);
            bind_to_types(&name, parameters, &states.arguments, call.context)?
        }
    };
    call.finish(result, taking_states(function))
}

/// A name that is equal for functions whose states can stand for one another.
fn state_layout(name: &str) -> String {
    match Combinator::split(name) {
        Some((inner, Combinator::If | Combinator::Array | Combinator::Merge))
            if Registry::get().find(name).is_none() =>
        {
            state_layout(inner)
        }
        _ => Registry::get().find(name).map_or(name, |definition| definition.name).replace("quantiles", "quantile"),
    }
}

fn bind_resample(inner: &str, call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    const MAX_INTERVALS: i128 = 1 << 20;
    let bounds: Vec<_> = parameter_values(call.name, call.parameters)?.iter().map(Value::as_i128).collect();
    let [.., Some(start), Some(end), Some(step)] = bounds[..] else {
        bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The last parameters of {} are a start, an end and a step", call.name);
    };
    let span = end.saturating_sub(start).max(0);
    if step <= 0 || span / step > MAX_INTERVALS {
        bail!(ARGUMENT_OUT_OF_BOUND, "The step of {} must be positive, and give at most 2^20 intervals", call.name);
    }
    let intervals = (span / step + i128::from(span % step > 0)) as usize;
    let last = call.args.len() - 1;
    call.require(
        last,
        |data_type| data_type.is_integer() || data_type.is_temporal() || data_type.as_enum().is_some(),
        "an integer",
    )?;
    let parameters = &call.parameters[..bounds.len() - 3];
    let (function, result) = bind_to_types(inner, parameters, &full_types(&call.args[..last]), call.context)?;
    let by_interval =
        feeding(keyed(DataType::UInt32, KeyOrder::Arrival, function.clone()), move |states, groups, args| {
            let keys =
                (0..groups.rows()).map(|row| args[last].value(row).as_i128().filter(|key| (start..end).contains(key)));
            let (mask, numbers): (Vec<u8>, Vec<u32>) =
                keys.map(|key| key.map_or((0, 0), |key| (1, ((key - start) / step) as u32))).unzip();
            add_where(states, groups, &[&[numbers.into()], &args[..last]].concat(), &mask)
        });
    let spread = combine(vec![(by_interval, 0..last + 1)], move |entries| {
        let groups = entries[0].len();
        let entries = entries[0].as_array();
        let [numbers, values] = entries.values.as_tuple() else { unreachable!("an entry is a key and a value") };
        let mut empty = function.new_states();
        empty.grow(1);
        let mut rows = vec![values.len() as u32; groups * intervals];
        for (entry, (&owner, &number)) in entries.owner_rows().iter().zip(numbers.as_slice::<u32>()).enumerate() {
            rows[owner as usize * intervals + number as usize] = entry as u32;
        }
        let offsets: Vec<u32> = (0..=groups).map(|group| (group * intervals) as u32).collect();
        Ok(Column::array(offsets, Column::concat(&[values.clone(), empty.results(0..1)?]).take(&rows)))
    });
    call.finish(DataType::array(result), spread)
}
