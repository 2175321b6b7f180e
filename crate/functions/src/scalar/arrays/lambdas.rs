//! Functions that take a lambda. All but arrayFold get its values from arrayMap, and are ordinary kernels after that.

use std::ops::Range;

use headrace_columns::sort::{SortKey, SortOrder, sort_permutation};
use headrace_columns::{Column, DataType, Result, bail, error, selected_rows};

use super::elements::{aligned, element_type, pick_rows, values_of};
use super::sets::identities;
use crate::framework::rowwise::name_in;
use crate::framework::{Call, Definition, Kernel};
use crate::{Expr, Registry, cast};

pub(super) fn register(registry: &mut Registry) {
    define(registry, "arrayMap(x -> x + 1, [1, 2])", "The lambda's value for each element.", |call| {
        require_lambda(call)?;
        mapped(call)
    });
    define(registry, "arrayFilter(x -> x > 1, [1, 2])", "The elements that pass the test.", |call| {
        require_lambda(call)?;
        with_test(call, None, |arrays, passes| {
            let mut kept = 0;
            let ends = arrays.as_array().ranges().map(|range| {
                kept += passes[range].iter().map(|&flag| u32::from(flag)).sum::<u32>();
                kept
            });
            Column::array([0].into_iter().chain(ends).collect::<Vec<_>>(), arrays.as_array().values.filter(passes))
        })
    });
    define(registry, "arrayExists(x -> x > 1, [1, 2])", "Whether any element passes the test.", |call| {
        with_test(call, Some(DataType::UInt8), |arrays, passes| {
            per_row(arrays, passes).map(|flags| u8::from(flags.contains(&1))).collect()
        })
    });
    define(registry, "arrayAll(x -> x > 1, [1, 2])", "Whether every element passes the test.", |call| {
        with_test(call, Some(DataType::UInt8), |arrays, passes| {
            per_row(arrays, passes).map(|flags| u8::from(!flags.contains(&0))).collect()
        })
    });
    define(registry, "arrayCount(x -> x > 1, [1, 2])", "How many elements pass the test.", |call| {
        with_test(call, Some(DataType::UInt64), |arrays, passes| {
            per_row(arrays, passes).map(|flags| flags.iter().map(|&flag| u64::from(flag)).sum::<u64>()).collect()
        })
    });
    for (example, summary) in [
        ("arrayFirst(x -> x > 1, [1, 2, 3])", "The first element that passes the test, or the default."),
        ("arrayLast(x -> x > 1, [1, 2, 3])", "The last element that passes the test, or the default."),
        ("arrayFirstOrNull(x -> x > 5, [1, 2])", "The first element that passes the test, or NULL."),
        ("arrayLastOrNull(x -> x > 5, [1, 2])", "The last element that passes the test, or NULL."),
        ("arrayFirstIndex(x -> x > 1, [1, 2, 3])", "The position of the first element that passes the test; or 0."),
        ("arrayLastIndex(x -> x > 1, [1, 2, 3])", "The position of the last element that passes the test; or 0."),
    ] {
        define(registry, example, summary, find);
    }
    define(registry, "arrayFill(x -> x > 0, [1, 0, 2])", "Elements that fail take the value before them.", fill);
    define(registry, "arrayReverseFill(x -> x > 0, [1, 0, 2])", "Elements that fail take the value after them.", fill);
    define(registry, "arraySplit(x -> x = 0, [1, 0, 2])", "Splits before each element that passes.", split);
    define(registry, "arrayReverseSplit(x -> x = 0, [1, 0, 2])", "Splits after each element that passes.", split);
    define(registry, "arraySort([2, 1])", "Sorted by the elements, or by the lambda's values.", sort);
    define(registry, "arrayReverseSort([1, 2])", "`arraySort`, descending.", sort);
    for (example, summary) in [
        ("arrayPartialSort(1, [2, 1])", "With at least the first N elements sorted."),
        ("arrayPartialReverseSort(1, [1, 2])", "`arrayPartialSort`, descending."),
        ("arrayTopK(2, [1, 3, 2])", "The N greatest elements that are not NULL, descending."),
        ("arrayBottomK(2, [1, 3, 2])", "The N least elements that are not NULL, ascending."),
    ] {
        define(registry, example, summary, sort_part)
            .takes_lambda(|types, count| element_parameters(types.get(1..).unwrap_or_default(), count));
    }
    define(registry, "arrayCompact([1, 1, 2, 1])", "Without the elements that equal the one before.", compact);
    define(registry, "arrayFold((sum, x) -> sum + x, [1, 2], toUInt64(0))", "Folds the elements into a value.", fold)
        .handles_nulls()
        .takes_lambda(|types, count| {
            let (start, arrays) =
                types.split_last().ok_or_else(|| error!(TOO_FEW_ARGUMENTS_FOR_FUNCTION, "arrayFold needs arrays"))?;
            Ok([vec![start.plain()], element_parameters(arrays, count.saturating_sub(1))?].concat())
        });
}

pub(super) fn define<'a>(
    registry: &'a mut Registry,
    example: &'static str,
    summary: &'static str,
    bind: fn(&mut Call<'_>) -> Result<Expr>,
) -> &'a mut Definition {
    registry.function(name_in(example), 1.., bind).takes_lambda(element_parameters).doc(summary, example)
}

/// A parameter for each array; or for each field, where there is one array of tuples and several parameters.
pub(in crate::scalar) fn element_parameters(types: &[DataType], count: usize) -> Result<Vec<DataType>> {
    let element = |data_type: &DataType| {
        let element = data_type.as_array().map(DataType::plain);
        element.ok_or_else(|| error!(ILLEGAL_TYPE_OF_ARGUMENT, "A lambda runs over arrays, not over {data_type}"))
    };
    let elements = types.iter().map(element).collect::<Result<Vec<_>>>()?;
    Ok(match &elements[..] {
        [DataType::Tuple(tuple)] if count > 1 => tuple.elements.clone(),
        _ => elements,
    })
}

fn require_lambda(call: &Call<'_>) -> Result<()> {
    call.args[0].as_lambda().map(drop).ok_or_else(|| call.illegal_type(0, "a lambda"))
}

/// The lambda's values as arrays; or the only argument, if there is no lambda.
pub(super) fn mapped(call: &Call<'_>) -> Result<Expr> {
    let name = call.name();
    let lambda = call.args[0].as_lambda();
    if lambda.is_some() == (call.args.len() == 1) {
        bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The function {name} takes a lambda and arrays, or one array");
    }
    (lambda.is_some().into()..call.args.len()).try_for_each(|position| element_type(call, position).map(drop))?;
    let Some(parameters) = lambda.map(|lambda| lambda.parameters.len()) else { return Ok(call.args[0].clone()) };
    let kernel = Kernel::higher_order(move |lambda, arrays, _| {
        let first = aligned(arrays)?;
        Ok(Column::array(first.offsets.clone(), lambda(&unpacked(values_of(arrays), parameters), &first.owner_rows())?))
    });
    Expr::call("arrayMap", call.args.clone(), DataType::array(call.args[0].data_type().plain()), kernel)
}

fn unpacked(values: Vec<Column>, parameters: usize) -> Vec<Column> {
    if values.len() < parameters { values[0].as_tuple().to_vec() } else { values }
}

/// Makes the arguments the first array and the lambda's values, and gives the element types of those two.
pub(super) fn with_values(call: &mut Call<'_>) -> Result<(DataType, DataType)> {
    let values = mapped(call)?;
    call.args = vec![call.args[usize::from(call.args.len() > 1)].clone(), values];
    Ok((element_type(call, 0)?, element_type(call, 1)?))
}

/// Like [`with_values`], where the values must be conditions.
fn with_conditions(call: &mut Call<'_>) -> Result<DataType> {
    let (element, condition) = with_values(call)?;
    if !matches!(condition.base(), DataType::UInt8 | DataType::Bool | DataType::Nothing) {
        bail!(ILLEGAL_TYPE_OF_ARGUMENT, "The test of {} must give UInt8 or Bool, not {condition}", call.name());
    }
    Ok(element)
}

/// With no result type, it is that of the first array.
fn with_test(call: &mut Call<'_>, result: Option<DataType>, body: fn(&Column, &[u8]) -> Column) -> Result<Expr> {
    with_conditions(call)?;
    let kernel = Kernel::new(move |args, _| Ok(body(&args[0], &args[1].as_array().values.to_mask())));
    call.finish(result.unwrap_or(call.type_of(0)), kernel)
}

fn per_row<'a>(arrays: &'a Column, passes: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
    arrays.as_array().ranges().map(|range| &passes[range])
}

fn find(call: &mut Call<'_>) -> Result<Expr> {
    let element = with_conditions(call)?;
    let name = call.name();
    let gives_index = name.ends_with("Index");
    let is_first = name.contains("First");
    let result = if name.ends_with("OrNull") { element.make_nullable() } else { element };
    let result_type = result.clone();
    let kernel = Kernel::new(move |args, _| {
        let arrays = args[0].as_array();
        let passes = args[1].as_array().values.to_mask();
        let found = arrays.ranges().map(|range| {
            let mut passing = range.clone().filter(|&at| passes[at] != 0);
            (range.start, if is_first { passing.next() } else { passing.next_back() })
        });
        if gives_index {
            return Ok(found.map(|(start, at)| at.map_or(0, |at| (at - start + 1) as u32)).collect());
        }
        let values = if result_type.is_nullable() { arrays.values.make_nullable() } else { arrays.values.clone() };
        Ok(values.take_or_default(
            &found.map(|(_, at)| at.map_or(Column::NO_ROW, |at| at as u32)).collect::<Vec<_>>(),
            &result_type,
        ))
    });
    call.finish(if gives_index { DataType::UInt32 } else { result }, kernel)
}

fn fill(call: &mut Call<'_>) -> Result<Expr> {
    with_conditions(call)?;
    let is_reversed = call.name().contains("Reverse");
    let kernel = Kernel::new(move |args, _| {
        let arrays = args[0].as_array();
        let passes = args[1].as_array().values.to_mask();
        let mut sources: Vec<u32> = (0..passes.len() as u32).collect();
        for Range { start, end } in arrays.ranges() {
            for step in 1..end - start {
                let (at, from) =
                    if is_reversed { (end - 1 - step, end - step) } else { (start + step, start + step - 1) };
                sources[at] = sources[if passes[at] != 0 { at } else { from }];
            }
        }
        Ok(Column::array(arrays.offsets.clone(), arrays.values.take(&sources)))
    });
    call.finish(call.type_of(0), kernel)
}

fn split(call: &mut Call<'_>) -> Result<Expr> {
    let element = with_conditions(call)?;
    let after = usize::from(call.name().contains("Reverse"));
    let kernel = Kernel::new(move |args, rows| {
        let passes = args[1].as_array().values.to_mask();
        pick_rows((&args[0].as_array().values, &element), true, (args, rows), &mut |row, picks| {
            let Range { mut start, end } = row.elements(0).1;
            let mut ends = (start + 1..=end).filter(|&at| at == end || passes[at - after] != 0);
            ends.try_for_each(|end| picks.add_inner(std::mem::replace(&mut start, end)..end))
        })
    });
    call.finish(DataType::array(call.type_of(0)), kernel)
}

/// The elements, ordered by row and then by these keys.
pub(super) fn order_within_rows(keys: &Column, descending: bool) -> Vec<u32> {
    let keys = keys.as_array();
    let order = SortOrder { descending, nulls_first: false };
    let sort_keys = [SortKey { column: 0, order: SortOrder::ASCENDING }, SortKey { column: 1, order }];
    sort_permutation(&[keys.owner_rows().into(), keys.values.clone()], &sort_keys, keys.values.len(), None)
}

fn sort(call: &mut Call<'_>) -> Result<Expr> {
    with_values(call)?;
    let descending = call.name().contains("Reverse") || call.name() == "arrayTopK";
    let kernel = Kernel::new(move |args, _| {
        let arrays = args[0].as_array();
        Ok(Column::array(arrays.offsets.clone(), arrays.values.take(&order_within_rows(&args[1], descending))))
    });
    call.finish(call.type_of(0), kernel)
}

fn sort_part(call: &mut Call<'_>) -> Result<Expr> {
    let position = usize::from(call.args[0].as_lambda().is_some());
    if call.args.len() < position + 2 {
        bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The function {} takes a limit and an array", call.name());
    }
    call.require(position, DataType::is_integer, "an integer")?;
    let limit = call.args.remove(position);
    let sorted = sort(call)?;
    if call.name().contains("Partial") {
        return Ok(sorted);
    }
    call.args = vec![sorted];
    let element = element_type(call, 0)?;
    let result = DataType::array(element.base().clone());
    let kernel = Kernel::new(move |args, rows| {
        let (values, nulls) = args[0].as_array().values.split_nulls();
        pick_rows((values, element.base()), false, (args, rows), &mut |row, picks| {
            let Ok(limit) = usize::try_from(row.int(1)) else { bail!(BAD_ARGUMENTS, "A limit must not be negative") };
            picks.add(row.elements(0).1.filter(|&at| nulls.is_none_or(|nulls| nulls[at] == 0)).take(limit))
        })
    });
    call.args.push(cast(&limit, &DataType::Int64, call.context)?);
    call.finish(result, kernel)
}

fn compact(call: &mut Call<'_>) -> Result<Expr> {
    let (element, key) = with_values(call)?;
    let kernel = Kernel::new(move |args, rows| {
        let (numbers, _) = identities(std::slice::from_ref(&key), &values_of(&args[1..]));
        pick_rows((&args[0].as_array().values, &element), false, (args, rows), &mut |row, picks| {
            let range = row.elements(0).1;
            picks.add(range.clone().filter(|&at| at == range.start || numbers[at] != numbers[at - 1]))
        })
    });
    call.finish(call.type_of(0), kernel)
}

/// Runs the lambda once per position, on all rows whose arrays are that long.
fn fold(call: &mut Call<'_>) -> Result<Expr> {
    require_lambda(call)?;
    let last = call.args.len() - 1;
    let result = call.args[0].data_type().plain();
    if last < 2 {
        bail!(TOO_FEW_ARGUMENTS_FOR_FUNCTION, "arrayFold takes a lambda, arrays and a first value");
    }
    if result != call.type_of(last) {
        bail!(TYPE_MISMATCH, "The lambda of arrayFold gives {result}, but the first value is {}", call.type_of(last));
    }
    let parameters = call.args[0].as_lambda().map_or(0, |lambda| lambda.parameters.len() - 1);
    let kernel = Kernel::higher_order(move |lambda, args, rows| {
        let arrays = aligned(&args[..last - 1])?;
        let values = unpacked(values_of(&args[..last - 1]), parameters);
        let mut active: Vec<u32> = (0..rows as u32).collect();
        let mut folded = args[last - 1].clone();
        let mut finished = vec![folded.slice(0, 0)];
        let mut places = vec![0; rows];
        let mut done = 0..;
        for step in 0.. {
            let ends: Vec<u8> = active.iter().map(|&row| u8::from(arrays.range(row as usize).len() == step)).collect();
            if ends.contains(&1) {
                selected_rows(&ends)
                    .into_iter()
                    .zip(&mut done)
                    .for_each(|(at, place)| places[active[at as usize] as usize] = place);
                finished.push(folded.filter(&ends));
                let going_on = selected_rows(&ends.iter().map(|end| end ^ 1).collect::<Vec<_>>());
                (folded, active) = (folded.take(&going_on), going_on.iter().map(|&at| active[at as usize]).collect());
            }
            if active.is_empty() {
                break;
            }
            let elements: Vec<u32> = active.iter().map(|&row| arrays.offsets[row as usize] + step as u32).collect();
            let inputs: Vec<Column> =
                [folded].into_iter().chain(values.iter().map(|column| column.take(&elements))).collect();
            folded = lambda(&inputs, &active)?;
        }
        Ok(Column::concat(&finished).take(&places))
    });
    call.finish(result, kernel)
}
