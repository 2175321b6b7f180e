//! Choosing among values by conditions.

use headrace_columns::{Column, DataType, Result, bail};

use crate::casts::{Mode, cast_in_mode};
use crate::framework::{Call, Kernel, ShortCircuit};
use crate::selecting::select;
use crate::{Expr, Registry, common_type_or_variant};

pub(super) fn register(registry: &mut Registry) {
    registry.family("Conditionals");
    registry
        .function("if", 3..=3, choose)
        .any_case()
        .handles_nulls()
        .doc("The second argument where the first is true, else the third.", "if(1 < 2, 'yes', 'no')");
    registry
        .function("multiIf", 3.., choose)
        .alias("caseWithoutExpression")
        .alias("caseWithoutExpr")
        .handles_nulls()
        .doc("The value after the first true condition, else the last one.", "multiIf(0, 'a', 1, 'b', 'c')");
    registry
        .function("caseWithExpression", 4.., case_with_expression)
        .alias("caseWithExpr")
        .handles_nulls()
        .doc("CASE x WHEN … THEN … ELSE … END.", "CASE 2 WHEN 1 THEN 'one' WHEN 2 THEN 'two' ELSE 'many' END");
}

/// A number or NULL.
pub(super) fn is_condition(data_type: &DataType) -> bool {
    data_type.base().is_integer() || data_type.base().is_float() || *data_type.base() == DataType::Nothing
}

fn case_with_expression(call: &mut Call<'_>) -> Result<Expr> {
    let mut args = call.args[1..].to_vec();
    for pair in args.chunks_exact_mut(2) {
        let is_nullable = call.args[0].data_type().is_nullable() && pair[0].data_type().is_nullable();
        let nulls_match = is_nullable && !call.settings().three_valued_membership;
        pair[0] = call.apply(if nulls_match { "isNotDistinctFrom" } else { "equals" }, &[&call.args[0], &pair[0]])?;
    }
    call.context.call("multiIf", args)
}

fn choose(call: &mut Call<'_>) -> Result<Expr> {
    if call.args.len().is_multiple_of(2) {
        bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The function {} takes an odd number of arguments", call.name());
    }
    for position in (0..call.args.len() - 1).step_by(2) {
        if call.type_of(position).is_dynamic() {
            call.cast(position, &DataType::Bool)?;
        }
    }
    let mut otherwise = call.args[call.args.len() - 1].clone();
    let values: Vec<Expr> = call.args.iter().skip(1).step_by(2).chain([&otherwise]).cloned().collect();
    let is_number = |value: &Expr| value.data_type().is_null() || value.data_type().base().is_number();
    let (result, mode) = match crate::common_type_in(&values, call.settings()) {
        // Unlike a Variant of floats and long integers, a float can be summed. It must hold the integer exactly.
        Err(_) if values.iter().all(is_number) && values.iter().any(|value| value.data_type().base().is_float()) => {
            let is_nullable = values.iter().any(|value| value.data_type().is_nullable());
            (if is_nullable { DataType::Float64.make_nullable() } else { DataType::Float64 }, Mode::Accurate)
        }
        common => {
            (common.or_else(|_| common_type_or_variant(&values, call.settings()))?, Mode::of_cast(call.settings()))
        }
    };
    let cast = |value: &Expr| {
        // Unlike a cast, a choice keeps the padding of a FixedString.
        let keeps_padding = matches!(value.data_type(), DataType::FixedString(_)) && *result.base() == DataType::String;
        cast_in_mode(
            &if keeps_padding { value.retyped(DataType::String) } else { value.clone() },
            &result,
            mode,
            call.settings(),
        )
    };
    let mut args = Vec::new();
    for position in (0..call.args.len() - 1).step_by(2) {
        call.require(position, is_condition, "a number")?;
        let condition = &call.args[position];
        let value = &call.args[position + 1];
        match condition.as_constant().map(|constant| constant.to_mask()[0]) {
            None => args.extend([condition.clone(), cast(value)?]),
            Some(0) => {}
            Some(_) => {
                otherwise = value.clone();
                break;
            }
        }
    }
    let otherwise = cast(&otherwise)?;
    if args.is_empty() {
        return Ok(otherwise);
    }
    args.push(otherwise);
    call.args = args;
    let kernel = Kernel::new(|args, _| {
        let pick = |later: Column, pair: &[Column]| select(&pair[0].to_mask(), &pair[1], &later);
        Ok(args.chunks_exact(2).rev().fold(args[args.len() - 1].clone(), pick))
    });
    let kernel = kernel.sees_constants().sees_dictionaries().short_circuit(ShortCircuit::If);
    call.finish(result.clone(), if result.base().number_kind().is_some() { kernel.cheap() } else { kernel })
}
