//! Aggregate functions as scalar ones: each row is a group.

use headrace_columns::{Column, DataType, Result, bail};
use headrace_sql::ast;

use super::elements::{aligned, element_type, shifted, values_of};
use crate::aggregate::{AggregateFunction, Groups, bind_states, bind_to_types};
use crate::framework::{Call, Kernel};
use crate::scalar::strings::slice_range;
use crate::{Expr, Registry, literal_value};

pub(super) fn register(registry: &mut Registry) {
    registry
        .function("arrayReduce", 2.., |call| {
            let types =
                (1..call.args.len()).map(|position| element_type(call, position)).collect::<Result<Vec<_>>>()?;
            let (function, result) = named_aggregate(call, &types)?;
            let kernel = Kernel::new(move |args, rows| {
                let arrays: Vec<Column> = args[1..].iter().map(Column::flat).collect();
                reduce(&*function, rows, &aligned(&arrays)?.owner_rows(), &values_of(&arrays))
            });
            call.finish(result, kernel.sees_constants())
        })
        .doc("An aggregate function of the elements.", "arrayReduce('quantile(0.5)', [1, 2, 3])");
    registry
        .function("arrayReduceInRanges", 3.., reduce_in_ranges)
        .doc("`arrayReduce` for each (position, length).", "arrayReduceInRanges('sum', [(1, 2), (2, 2)], [1, 2, 3])");
    registry
        .function("initializeAggregation", 2.., |call| {
            let (function, result) = named_aggregate(call, &call.types()[1..])?;
            let kernel = Kernel::new(move |args, rows| {
                reduce(&*function, rows, &(0..rows as u32).collect::<Vec<_>>(), &args[1..])
            });
            call.finish(result, kernel.sees_constants())
        })
        .handles_nulls()
        .doc("An aggregate function of one row.", "finalizeAggregation(initializeAggregation('sumState', 3))");
    registry
        .function("finalizeAggregation", 1..=1, |call| {
            let DataType::AggregateFunction(states) = call.type_of(0) else {
                return Err(call.illegal_type(0, "the state of an aggregate function"));
            };
            let (function, result) = bind_states(&states, call.context)?;
            let kernel = Kernel::new(move |args, rows| {
                let mut states = function.new_states();
                states.grow(rows);
                states.merge_serialized(Groups::Many(&(0..rows as u32).collect::<Vec<_>>()), &args[0])?;
                states.results(0..rows)
            });
            call.finish(result, kernel)
        })
        .doc(
            "The result that an aggregate state stands for.",
            "SELECT finalizeAggregation(sumState(number)) FROM numbers(4)",
        );
}

/// `states + states` merges them, and `states * n` merges a state with itself until it counts n times.
pub(in crate::scalar) fn state_arithmetic(call: &mut Call<'_>) -> Result<Expr> {
    if call.type_of(0).is_integer() {
        call.args.swap(0, 1);
    }
    let (first, other) = (call.type_of(0), call.type_of(1));
    let DataType::AggregateFunction(states) = &first else { return Err(call.illegal_types()) };
    let times = match call.name() {
        "plus" if first == other => None,
        "multiply" if other.is_unsigned() => call.constant(1)?.as_u64(),
        _ => return Err(call.illegal_types()),
    };
    if call.name() == "multiply" && times.is_none() {
        return Err(call.illegal_types());
    }
    let (function, _) = bind_states(states, call.context)?;
    let kernel = Kernel::new(move |args, rows| {
        let groups: Vec<u32> = (0..rows as u32).collect();
        let merged = |terms: &[&Column]| {
            let mut states = function.new_states();
            states.grow(rows);
            terms.iter().try_for_each(|term| states.merge_serialized(Groups::Many(&groups), term))?;
            states.serialize(0..rows)
        };
        let Some(times) = times else { return merged(&[&args[0], &args[1]]) };
        (0..u64::BITS - times.leading_zeros())
            .rev()
            .try_fold(merged(&[])?, |half, bit| merged(&[&half, &half, &args[0]][..2 + (times >> bit & 1) as usize]))
    });
    call.finish(first, kernel)
}

/// The function that the first argument names, with any parameters.
fn named_aggregate(call: &Call<'_>, types: &[DataType]) -> Result<(std::sync::Arc<dyn AggregateFunction>, DataType)> {
    let text = call.constant_string(0)?;
    let (name, parameters) =
        text.split_once('(').map_or((&*text, ""), |(name, rest)| (name, rest.trim_end().trim_end_matches(')')));
    if !crate::aggregate::is_aggregate(name) {
        bail!(UNKNOWN_AGGREGATE_FUNCTION, "The aggregate function '{name}' is unknown or not implemented");
    }
    let list = headrace_sql::parse_data_type(&format!("Parameters({parameters})"))?;
    let constant = |arg: &ast::TypeArg| match arg {
        ast::TypeArg::Literal(literal) => {
            literal_value(literal).map(|(value, data_type)| Expr::constant(&value, data_type))
        }
        _ => bail!(BAD_ARGUMENTS, "The parameters in '{text}' must be literals"),
    };
    bind_to_types(name, &list.args.iter().map(constant).collect::<Result<Vec<_>>>()?, types, call.context)
}

fn reduce(function: &dyn AggregateFunction, groups: usize, owners: &[u32], args: &[Column]) -> Result<Column> {
    let mut states = function.new_states();
    states.grow(groups);
    states.add(Groups::Many(owners), args)?;
    states.results(0..groups)
}

fn reduce_in_ranges(call: &mut Call<'_>) -> Result<Expr> {
    call.coerce("sa")?;
    call.cast(1, &DataType::array(DataType::tuple(vec![DataType::Int64; 2])))?;
    let types = (2..call.args.len()).map(|position| element_type(call, position)).collect::<Result<Vec<_>>>()?;
    let (function, result) = named_aggregate(call, &types)?;
    let kernel = Kernel::new(move |args, _| {
        let ranges = args[1].as_array();
        let arrays = aligned(&args[2..])?;
        let [starts, lengths] = [0, 1].map(|field| ranges.values.as_tuple()[field].as_slice::<i64>());
        let mut owners = Vec::new();
        let mut elements = Vec::new();
        for (range, &row) in ranges.owner_rows().iter().enumerate() {
            let span = arrays.range(row as usize);
            let part = slice_range(span.len(), starts[range], Some(lengths[range]).filter(|&length| length >= 0));
            elements.extend(shifted(part, span.start).map(|at| at as u32));
            owners.resize(elements.len(), range as u32);
        }
        let values: Vec<Column> = values_of(&args[2..]).iter().map(|column| column.take(&elements)).collect();
        Ok(Column::array(ranges.offsets.clone(), reduce(&*function, starts.len(), &owners, &values)?))
    });
    call.finish(DataType::array(result), kernel)
}
