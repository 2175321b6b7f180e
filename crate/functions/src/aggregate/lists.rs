//! Aggregates that give arrays of a group's values.

use std::ops::Range;

use headrace_columns::{Column, DataType, Result, Value, bail};

use super::collected::{collect, from_rows};
use super::combinators::over_elements;
use super::distinct::distinct;
use super::sorting::sorted_rows;
use super::states::{Function, combine};
use super::sums::sum_type;
use super::{AggregateCall, BoundAggregate};
use crate::framework::Role;
use crate::numeric::to_vec;
use crate::random::Random;
use crate::{ColumnId, Expr, ExpressionActions, Registry, cast};

/// The most elements that a parameter or a position may ask for.
const MAX_SIZE: u64 = 0xff_ffff;

pub(super) fn register(registry: &mut Registry) {
    registry.family("Aggregates: arrays");
    registry
        .aggregate("groupArray", 1..=1, |call| {
            let limit = limit(call, 0, 1)?;
            call.finish(array_of(call), collect(call.types(), limit))
        })
        .alias("array_agg")
        .any_case()
        .doc("The values, or the first N, as an array.", "SELECT groupArray(number) FROM numbers(3)");
    registry
        .aggregate("groupArray_respect_nulls", 1..=1, |call| {
            let element = call.args[0].data_type().clone();
            call.finish(DataType::array(element.clone()), collect(vec![element], u64::MAX))
        })
        .alias("list")
        .any_case()
        .standard("array_agg")
        .handles_nulls()
        .doc("The values, even NULL, as an array.", "list(arrayJoin([1, NULL]))");
    registry.rare(|registry| {
        registry
            .aggregate("array_concat_agg", 1..=1, |call| {
                let element = call.type_of(0).as_array().cloned().ok_or_else(|| call.illegal_type(0, "an array"))?;
                call.finish(call.type_of(0), over_elements(collect(vec![element], u64::MAX), false))
            })
            .any_case()
            .doc("The arrays, end to end.", "SELECT array_concat_agg([number]) FROM numbers(3)");
        registry
            .aggregate("json_agg", 1..=1, json_array)
            .any_case()
            .alias("jsonb_agg")
            .any_case()
            .handles_nulls()
            .role(Role::TakesRow)
            .doc(
                "The values, or a table's rows, as a JSON array. NULL for no rows.",
                "SELECT json_agg(t) FROM numbers(2) AS t",
            );
        registry
            .aggregate("groupUniqArray", 1..=1, |call| {
                let limit = limit(call, 0, 1)?;
                call.finish(array_of(call), distinct(call.types(), Some(collect(call.types(), limit))))
            })
            .doc("The distinct values, or N of them.", "SELECT groupUniqArray(number % 2) FROM numbers(3)");
        registry
            .aggregate("groupArrayLast", 1..=1, |call| {
                let limit = limit(call, 1, 1)? as usize;
                choosing(call, move |_, rows| {
                    // ClickHouse fills a ring and gives it as it lies.
                    let mut kept: Vec<u32> =
                        (rows.start.max(rows.end.saturating_sub(limit)) as u32..rows.end as u32).collect();
                    kept.rotate_right(if rows.len() > limit { rows.len() % limit } else { 0 });
                    kept
                })
            })
            .doc("The last N values.", "SELECT groupArrayLast(2)(number) FROM numbers(4)");
        registry
            .aggregate("groupArraySorted", 1..=1, |call| {
                let limit = limit(call, 1, 1)? as usize;
                choosing(call, move |values, rows| {
                    sorted_rows(&values.slice(rows.start, rows.len()))
                        .iter()
                        .take(limit)
                        .map(|at| at + rows.start as u32)
                        .collect()
                })
            })
            .doc("The N least values, sorted.", "SELECT groupArraySorted(2)(-number) FROM numbers(4)");
        registry
            .aggregate("groupArraySample", 1..=1, |call| {
                let limit = limit(call, 1, 2)? as usize;
                let seed = call
                    .parameter_values(1, 2)?
                    .get(1)
                    .and_then(Value::as_u64)
                    .unwrap_or(call.context.host.random_seed());
                choosing(call, move |_, rows| {
                    let mut random = Random::new(seed ^ rows.start as u64);
                    let mut kept = Vec::new();
                    for (seen, row) in rows.enumerate() {
                        match if seen < limit { seen } else { random.below(seen + 1) } {
                            place if place < kept.len() => kept[place] = row as u32,
                            place => kept.extend((place < limit).then_some(row as u32)),
                        }
                    }
                    kept
                })
            })
            .doc("N values, chosen at random.", "SELECT groupArraySample(2)(number) FROM numbers(9)");
        registry.aggregate("groupArrayInsertAt", 2..=2, insert_at).doc(
            "Each value at its position, from 0.",
            "SELECT groupArrayInsertAt(number, number * 2) FROM numbers(3)",
        );
        registry
            .aggregate("groupArrayIntersect", 1..=1, intersect)
            .doc("The elements that all arrays have.", "SELECT groupArrayIntersect([0, number]) FROM numbers(3)");
        registry.aggregate("groupArrayMovingSum", 1..=1, moving).doc(
            "The sums of the last N values, at each row.",
            "SELECT groupArrayMovingSum(2)(number) FROM numbers(4)",
        );
        registry
            .aggregate("groupArrayMovingAvg", 1..=1, moving)
            .doc("Those sums over N.", "SELECT groupArrayMovingAvg(2)(number) FROM numbers(4)");
    });
    registry
        .aggregate("groupConcat", 1..=2, concat)
        .alias("group_concat")
        .any_case()
        .alias("string_agg")
        .any_case()
        .alias("listagg")
        .any_case()
        .doc(
            "The values as one string, with a separator and a limit.",
            "SELECT groupConcat(',')(number) FROM numbers(3)",
        );
}

fn array_of(call: &AggregateCall<'_>) -> DataType {
    DataType::array(call.type_of(0))
}

/// The first parameter, which is a size. It fits a `usize`.
fn limit(call: &mut AggregateCall<'_>, fewest: usize, most: usize) -> Result<u64> {
    let parameters = call.parameter_values(fewest, most)?;
    Ok(call.size_parameter(&parameters, 0)?.unwrap_or(u64::MAX).min(u32::MAX.into()))
}

/// An array of the rows that `choose` picks from those of a group.
fn choosing(
    call: &AggregateCall<'_>,
    choose: impl Fn(&Column, Range<usize>) -> Vec<u32> + Send + Sync + 'static,
) -> Result<BoundAggregate> {
    from_rows(call, array_of(call), move |args, rows, out| {
        out.inner().append(&args[0].take(&choose(&args[0], rows)));
        Ok(())
    })
}

/// Passes the result of a function, which has this type, through a scalar expression.
pub(super) fn followed_by(
    call: &AggregateCall<'_>,
    (function, result): (Function, DataType),
    expression: &dyn Fn(Expr) -> Result<Expr>,
) -> Result<BoundAggregate> {
    let output = expression(Expr::input(ColumnId(0), result))?;
    let program = ExpressionActions::new(&[ColumnId(0)], std::slice::from_ref(&output))?;
    let function = combine(vec![(function, 0..call.args.len())], move |results| {
        Ok(program.clone().run(results, results[0].len())?.remove(0))
    });
    call.finish(output.data_type().clone(), function)
}

fn json_array(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let element = call.args[0].data_type().clone();
    let values = (collect(vec![element.clone()], u64::MAX), DataType::array(element));
    followed_by(call, values, &|values| {
        let is_empty = call.context.call("empty", vec![values.clone()])?;
        call.context.call("if", vec![is_empty, Expr::null(), call.context.call("to_json", vec![values])?])
    })
}

fn concat(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let parameters = call.parameter_values(0, 2)?;
    let limit = call.size_parameter(&parameters, 1)?.unwrap_or(u64::MAX);
    let separator = call.args.split_off(1).pop().or(call.parameters.first().cloned()).unwrap_or(Expr::string(""));
    if !separator.is_constant() {
        bail!(ILLEGAL_COLUMN, "The separator of groupConcat must be constant");
    }
    let values = (collect(call.types(), limit), array_of(call));
    followed_by(call, values, &|values| call.context.call("arrayStringConcat", vec![values, separator.clone()]))
}

fn insert_at(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let parameters = call.parameter_values(0, 2)?;
    let arg_type = call.type_of(0);
    call.require(1, DataType::is_unsigned, "an unsigned integer")?;
    call.cast(1, &DataType::UInt64)?;
    let filler = match call.parameters.first().filter(|filler| !filler.data_type().is_null()) {
        Some(filler) => cast(filler, &arg_type, call.context)?.constant_value().unwrap_or(Value::Null),
        None => arg_type.default_value(),
    };
    let size = parameters.get(1).and_then(Value::as_u64).filter(|&size| size > 0);
    from_rows(call, array_of(call), move |args, rows, out| {
        let positions = &args[1].as_slice::<u64>()[rows.clone()];
        let size = size.unwrap_or(positions.iter().max().map_or(0, |last| last.saturating_add(1)));
        if size > MAX_SIZE {
            bail!(TOO_LARGE_ARRAY_SIZE, "groupArrayInsertAt makes arrays of at most {MAX_SIZE} elements");
        }
        let mut sources = vec![None; size as usize];
        positions
            .iter()
            .zip(rows)
            .filter(|(at, _)| **at < size)
            .for_each(|(&at, row)| _ = sources[at as usize].get_or_insert(row));
        for source in sources {
            match source {
                Some(row) => out.inner().push_row(&args[0], row),
                None => out.inner().push_value(&filler),
            }
        }
        Ok(())
    })
}

fn intersect(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    call.require(0, |data_type| data_type.as_array().is_some(), "an array")?;
    from_rows(call, call.type_of(0), |args, rows, out| {
        let arrays = args[0].as_array();
        let start = arrays.offsets[rows.start] as usize;
        let end = arrays.offsets[rows.end] as usize;
        let values = arrays.values.slice(start, end - start);
        let owner = |at: u32| arrays.offsets.partition_point(|&offset| offset <= at + start as u32);
        for equal in super::sorting::equal_runs(&values) {
            if equal.chunk_by(|&a, &b| owner(a) == owner(b)).count() == rows.len() {
                out.inner().push_row(&values, equal[0] as usize);
            }
        }
        Ok(())
    })
}

fn moving(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let window = limit(call, 0, 1)?;
    let is_mean = call.name.ends_with("Avg");
    let arg_type = call.require(0, DataType::is_number, "a number")?;
    let sum = if !is_mean || arg_type.as_decimal().is_some() {
        sum_type(&arg_type).unwrap_or(DataType::Float64)
    } else {
        DataType::Float64
    };
    let is_float = sum.is_float();
    from_rows(call, DataType::array(sum), move |args, rows, out| {
        let values = args[0].slice(rows.start, rows.len());
        let divisor = if !is_mean {
            1
        } else if window == u32::MAX.into() {
            rows.len() as u64
        } else {
            window
        };
        let before = |at: usize| (at + 1).saturating_sub(window as usize);
        let mut floats = vec![0.0];
        let mut integers = vec![0i128];
        for (at, (float, integer)) in to_vec::<f64>(&values).into_iter().zip(to_vec::<i128>(&values)).enumerate() {
            floats.push(floats[at] + float);
            integers.push(integers[at].wrapping_add(integer));
            out.inner().push_value(&match is_float {
                true => Value::Float((floats[at + 1] - floats[before(at)]) / divisor as f64),
                false => {
                    Value::WideInt((integers[at + 1].wrapping_sub(integers[before(at)]) / i128::from(divisor)).into())
                }
            });
        }
        Ok(())
    })
}
