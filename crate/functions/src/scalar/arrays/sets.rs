//! Arrays as sets. Equal elements get one number for the whole block, and each row then works on those numbers.

use headrace_columns::keys::{GroupTable, KeyEncoder};
use headrace_columns::{Column, DataType, Result, bail};

use super::elements::{aligned, element_type, pick_rows, pooled, shifted, unify, values_of};
use crate::framework::rowwise::name_in;
use crate::framework::{Call, Kernel};
use crate::{Expr, Registry, cast};

pub(super) fn register(registry: &mut Registry) {
    for (example, summary) in [
        ("arrayUniq([1, 1, 2])", "The number of distinct elements."),
        ("arrayEnumerateUniq([7, 8, 7])", "For each element, how often it has occurred so far."),
        ("arrayEnumerateDense([7, 8, 7])", "For each element, the number of its value in order of appearance."),
    ] {
        registry.function(name_in(example), 1.., enumerate).doc(summary, example);
    }
    for (example, summary) in [
        ("arrayEnumerateUniqRanked([[7, 8], [7]])", "`arrayEnumerateUniq` across nested arrays."),
        ("arrayEnumerateDenseRanked([[7, 8], [7]])", "`arrayEnumerateDense` across nested arrays."),
    ] {
        registry.function(name_in(example), 1.., enumerate_nested).doc(summary, example);
    }
    for (example, arity, summary) in [
        ("arrayDistinct([1, 1, 2])", 1..=1, "The distinct elements that are not NULL."),
        ("arrayIntersect([1, 2], [2, 3])", 1..=usize::MAX, "The distinct elements that are in every array."),
        ("arrayUnion([1, 2], [2, 3])", 1..=usize::MAX, "The distinct elements that are in any array."),
        (
            "arraySymmetricDifference([1, 2], [2, 3])",
            1..=usize::MAX,
            "The distinct elements that are not in every array.",
        ),
        ("arrayExcept([1, 2], [2, 3])", 2..=2, "The elements of the first array that are not in the second."),
    ] {
        registry.function(name_in(example), arity, combine).doc(summary, example);
    }
    registry
        .function("arrayJaccardIndex", 2..=2, |call| {
            let size_of = |name| call.apply("length", &[&call.context.call(name, call.args.clone())?]);
            call.apply("divide", &[&size_of("arrayIntersect")?, &size_of("arrayUnion")?])
        })
        .doc("The size of the intersection over that of the union.", "arrayJaccardIndex([1, 2], [2, 3])");
}

/// A number for each row, equal for identical rows, and how many numbers there are.
pub(super) fn identities(types: &[DataType], columns: &[Column]) -> (Vec<u32>, usize) {
    let encoder = KeyEncoder::new(types);
    let mut keys = Vec::new();
    let mut numbers = Vec::new();
    encoder.encode(columns, columns[0].len(), &mut keys);
    let mut table = GroupTable::new(encoder.width());
    table.insert(&keys, &mut numbers);
    (numbers, table.len())
}

/// A rank for each element within its stretch, and the number of distinct values in each stretch.
fn ranks(types: &[DataType], columns: &[Column], offsets: &[u32], is_dense: bool) -> (Vec<u32>, Vec<u32>) {
    let (mut numbers, count) = identities(types, columns);
    let mut seen = vec![(usize::MAX, 0); count];
    let mut sizes = Vec::new();
    for (stretch, ends) in offsets.windows(2).enumerate() {
        let mut distinct = 0;
        for number in &mut numbers[ends[0] as usize..ends[1] as usize] {
            let (last_stretch, rank) = &mut seen[*number as usize];
            if std::mem::replace(last_stretch, stretch) != stretch {
                distinct += 1;
                *rank = if is_dense { distinct } else { 0 };
            }
            *rank += u32::from(!is_dense);
            *number = *rank;
        }
        sizes.push(distinct);
    }
    (numbers, sizes)
}

fn enumerate(call: &mut Call<'_>) -> Result<Expr> {
    let types = (0..call.args.len()).map(|position| element_type(call, position)).collect::<Result<Vec<_>>>()?;
    let only_counts = call.name() == "arrayUniq";
    let is_dense = call.name().ends_with("Dense");
    let kernel = Kernel::new(move |args, _| {
        let offsets = &aligned(args)?.offsets;
        let (ranks, sizes) = ranks(&types, &values_of(args), offsets, is_dense);
        Ok(if only_counts { sizes.into() } else { Column::array(offsets.clone(), ranks.into()) })
    });
    call.finish(if only_counts { DataType::UInt32 } else { DataType::array(DataType::UInt32) }, kernel)
}

/// The arguments are an optional depth at which counting restarts, then arrays, each with an optional depth.
fn enumerate_nested(call: &mut Call<'_>) -> Result<Expr> {
    let mut restart = 1;
    let mut inputs = Vec::<(usize, usize)>::new();
    for (position, data_type) in call.types().iter().enumerate() {
        let depth = std::iter::successors(data_type.as_array(), |inner| inner.as_array()).count();
        let given = call.args[position].constant_value().and_then(|value| value.as_u64()).map(|depth| depth as usize);
        match (inputs.last_mut(), given) {
            _ if depth > 0 => inputs.push((position, depth)),
            (None, Some(given @ 1..)) if position == 0 => restart = given,
            (Some((last, depth)), Some(given @ 1..)) if *last + 1 == position && given <= *depth => *depth = given,
            _ => bail!(BAD_ARGUMENTS, "Argument {} of {} is neither an array nor a depth", position + 1, call.name()),
        }
    }
    let Some(deepest) = inputs.iter().map(|input| input.1).max().filter(|&deepest| restart <= deepest) else {
        bail!(BAD_ARGUMENTS, "{} needs an array as deep as the depth at which it restarts", call.name());
    };
    let inside = |&(position, depth): &(usize, usize)| {
        (0..depth).fold(call.type_of(position), |data_type, _| data_type.as_array().unwrap_or(&data_type).clone())
    };
    let types: Vec<DataType> = inputs.iter().map(inside).collect();
    let is_dense = call.name().contains("Dense");
    let kernel = Kernel::new(move |args, _| {
        let mut columns: Vec<Column> = inputs.iter().map(|input| args[input.0].clone()).collect();
        let mut levels = Vec::new();
        for level in 0..deepest {
            let nested = columns.iter().zip(&inputs).filter(|(_, input)| input.1 > level).map(|(arg, _)| arg.clone());
            let nested: Vec<Column> = nested.collect();
            let (offsets, owners) = aligned(&nested).map(|first| (first.offsets.clone(), first.owner_rows()))?;
            for (column, input) in columns.iter_mut().zip(&inputs) {
                *column = if input.1 > level { column.as_array().values.clone() } else { column.take(&owners) };
            }
            levels.push(offsets);
        }
        let to_leaves = |&at: &u32| levels[restart..].iter().fold(at, |at, offsets| offsets[at as usize]);
        let stretches: Vec<u32> = levels[restart - 1].iter().map(to_leaves).collect();
        let ranks = Column::from(ranks(&types, &columns, &stretches, is_dense).0);
        Ok(levels.into_iter().rev().fold(ranks, |values, offsets| Column::array(offsets, values)))
    });
    call.finish((0..deepest).fold(DataType::UInt32, |inner, _| DataType::array(inner)), kernel)
}

fn combine(call: &mut Call<'_>) -> Result<Expr> {
    let name = call.name();
    let count = call.args.len();
    let element_types = (0..count).map(|position| element_type(call, position)).collect::<Result<Vec<_>>>()?;
    let element = unify(call, 0..count, 0..0)?;
    if name == "arrayIntersect"
        && element_types.iter().any(|other| other.base() != element_types[0].base() && other.as_decimal().is_some())
    {
        bail!(NOT_IMPLEMENTED, "arrayIntersect of decimals of different types is not implemented");
    }
    let result = match name {
        "arrayDistinct" => element.base().clone(),
        "arrayExcept" => element_types[0].clone(),
        "arrayIntersect" => narrowest(&element_types, &element),
        _ => element.clone(),
    };
    let kernel = Kernel::new(move |args, rows| {
        let (pool, starts) = pooled(args);
        let (numbers, distinct) = identities(std::slice::from_ref(&element), std::slice::from_ref(&pool));
        // For each value: the last row and array that held it, how many arrays of that row do, and whether it is out.
        let mut seen = vec![(usize::MAX, 0, 0, false); distinct];
        pick_rows((&pool, &element), false, (args, rows), &mut |row, picks| {
            let elements = |position: usize| shifted(row.elements(position).1, starts[position]);
            for (position, at) in (0..count).flat_map(|position| elements(position).map(move |at| (position, at))) {
                let state = &mut seen[numbers[at] as usize];
                let holders = if state.0 != row.number { 1 } else { state.2 + usize::from(state.1 != position) };
                *state = (row.number, position, holders, false);
            }
            let is_wanted = |&at: &usize| {
                let (_, last_holder, holders, is_out) = &mut seen[numbers[at] as usize];
                let is_first = !std::mem::replace(is_out, true);
                match name {
                    "arrayDistinct" => is_first && !pool.is_null_at(at),
                    "arrayExcept" => *last_holder == 0,
                    "arrayIntersect" => is_first && *holders == count,
                    "arrayUnion" => is_first,
                    _ => is_first && *holders < count,
                }
            };
            picks.add((0..count).flat_map(elements).filter(is_wanted))
        })
    });
    cast(&call.finish(call.type_of(0), kernel.sees_constants())?, &DataType::array(result), call.context)
}

/// The type of the values that all these types can hold. `common` holds those of any.
fn narrowest(types: &[DataType], common: &DataType) -> DataType {
    let inside = |part: &dyn Fn(&DataType) -> Option<DataType>, common: &DataType| {
        types
            .iter()
            .map(|data_type| part(data_type.base()))
            .collect::<Option<Vec<_>>>()
            .map_or(common.clone(), |parts| narrowest(&parts, common))
    };
    let base = match common.base() {
        DataType::Array(element) => DataType::array(inside(&|data_type| data_type.as_array().cloned(), element)),
        DataType::Tuple(tuple) if tuple.names.is_none() => {
            let field = |(position, common)| {
                inside(&|data_type| data_type.as_tuple()?.elements.get::<usize>(position).cloned(), common)
            };
            DataType::tuple(tuple.elements.iter().enumerate().map(field).collect())
        }
        base => {
            let width = |data_type: &&DataType| data_type.base().number_kind().map_or(usize::MAX, |kind| kind.width());
            let narrowest = if types.iter().all(|data_type| data_type.base().is_integer()) {
                types.iter().min_by_key(width)
            } else {
                None
            };
            narrowest.unwrap_or(base).base().clone()
        }
    };
    if types.iter().all(DataType::is_nullable) { base.make_nullable() } else { base }
}
