//! The least or greatest of several values in a row.

use std::cmp::Ordering;

use headrace_columns::sort::compare_rows;
use headrace_columns::{Column, DataType, Result, bail, common_type};

use super::compare_columns::{compare, compare_with_nan};
use super::comparison::{cast_all, comparable_type};
use crate::framework::{Call, Kernel, Relation};
use crate::order_key::needs_order_key;
use crate::selecting::{select, values_and_nulls};
use crate::{Expr, Registry, cast, order_key};

pub(super) fn register(registry: &mut Registry) {
    for (name, wanted, summary, example) in [
        ("least", Ordering::Less, "The smallest argument that is not NULL.", "least(3, 1, 2)"),
        ("greatest", Ordering::Greater, "The largest argument that is not NULL.", "greatest(3, 1, 2)"),
    ] {
        registry
            .function(name, 1.., move |call| least_or_greatest(call, wanted))
            .any_case()
            .handles_nulls()
            .doc(summary, example);
    }
    registry
        .function("clamp", 3..=3, |call| {
            let result = unify(call)?;
            let kernel = Kernel::new(|args, _| {
                if compare(Relation::Greater, &args[1], &args[2]).to_mask().contains(&1) {
                    bail!(BAD_ARGUMENTS, "The lower bound of clamp is above the upper one");
                }
                let raised = select(&compare(Relation::Less, &args[0], &args[1]).to_mask(), &args[1], &args[0]);
                Ok(select(&compare(Relation::Greater, &args[0], &args[2]).to_mask(), &args[2], &raised))
            });
            call.finish(result, kernel)
        })
        .doc("The value, kept between two bounds.", "clamp(12, 0, 10)");
}

/// Casts all arguments to one type, and gives it.
fn unify(call: &mut Call<'_>) -> Result<DataType> {
    let types = call.types();
    // For a pair without NULLs only the types count, and not that a UInt64 constant would fit an Int64.
    let is_plain_pair = matches!(&types[..], [a, b] if a.is_integer() && b.is_integer());
    let common = if is_plain_pair { common_type(&types) } else { crate::common_type_in(&call.args, call.settings()) };
    let result = common.or_else(|error| {
        let all_numbers = types.iter().all(|data_type| data_type.is_null() || data_type.base().is_number());
        let widest = types.iter().try_fold(DataType::Nothing, |all, next| comparable_type(&all, next));
        if all_numbers { widest.ok_or(error) } else { Err(error) }
    })?;
    cast_all(call, &result)?;
    Ok(result)
}

fn least_or_greatest(call: &mut Call<'_>, wanted: Ordering) -> Result<Expr> {
    let is_mixed_pair = call.args.len() == 2
        && [DataType::Int64, DataType::UInt64].iter().all(|data_type| call.types().contains(data_type));
    let result = unify(call)?;
    if call.args.len() > 1 && needs_order_key(&result, call.settings()) {
        return by_order_keys(call);
    }
    let relation = if wanted == Ordering::Less { Relation::LessOrEqual } else { Relation::GreaterOrEqual };
    // Inside an array or a tuple too, ClickHouse lets NULL and NaN lose either way.
    let has_gaps =
        result.base().number_kind().is_none() && !result.base().is_string() && !call.settings().nan_is_greatest;
    let is_float = result.base().is_float() && !call.settings().nan_is_greatest;
    let order = if result.base().is_float() && !is_float { compare_with_nan } else { compare };
    let kernel = Kernel::new(move |args, _| {
        let better = |best: Column, next: &Column| {
            let (best_values, best_nulls) = values_and_nulls(&best);
            let (values, nulls) = values_and_nulls(next);
            let beats = |row| u8::from(relation.holds(compare_rows(&values, row, &best_values, row, wanted.reverse())));
            let mut wins = if has_gaps {
                (0..values.len()).map(beats).collect()
            } else {
                order(relation, &values, &best_values).to_mask().to_vec()
            };
            let mut also = |flags: Column, operation: fn(u8, u8) -> u8| {
                let flags = flags.to_mask();
                if flags.contains(&1) {
                    wins.iter_mut().zip(flags.iter()).for_each(|(wins, &flag)| *wins = operation(*wins, flag));
                }
            };
            if is_float {
                also(compare(Relation::NotEqual, &best_values, &best_values), |wins, is_nan| wins | is_nan);
            }
            also(best_nulls, |wins, null| wins | null);
            also(nulls, |wins, null| wins & !null);
            select(&wins, next, &best).flat()
        };
        Ok(args[1..].iter().fold(args[0].clone(), better))
    });
    let chosen = call.finish(result, kernel.cheap())?;
    if !is_mixed_pair {
        return Ok(chosen);
    }
    cast(&chosen, if wanted == Ordering::Less { &DataType::Int64 } else { &DataType::UInt64 }, call.context)
}

/// The argument whose key wins, since a key cannot be cast back to its value.
fn by_order_keys(call: &Call<'_>) -> Result<Expr> {
    let keys: Vec<Expr> = call.args.iter().map(|arg| order_key(arg, call.context)).collect::<Result<_>>()?;
    let winner = call.context.call(call.name(), keys.clone())?;
    let last = call.args.len() - 1;
    let mut branches = Vec::new();
    for (key, arg) in keys.iter().zip(&call.args[..last]) {
        branches.extend([call.apply("isNotDistinctFrom", &[key, &winner])?, arg.clone()]);
    }
    branches.push(call.args[last].clone());
    call.context.call("multiIf", branches)
}
