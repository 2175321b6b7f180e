//! AND, OR, XOR and NOT, in three-valued logic.

use headrace_columns::{Column, DataType, Result, Value};

use super::conditionals::is_condition;
use crate::framework::{Call, Kernel, Role, ShortCircuit};
use crate::selecting::values_and_nulls;
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    registry.family("Logic");
    registry
        .function("and", 2.., |call| connect(call, ShortCircuit::And))
        .role(Role::Conjunction)
        .handles_nulls()
        .doc("True where all arguments are.", "1 AND 0");
    registry
        .function("or", 2.., |call| connect(call, ShortCircuit::Or))
        .role(Role::Disjunction)
        .handles_nulls()
        .doc("True where any argument is.", "NULL OR 1");
    registry
        .function("xor", 2.., |call| {
            let kernel = Kernel::new(|args, _| Ok(combine(args, |a, b| a ^ b).into()));
            call.finish(result_type(call)?, kernel.cheap())
        })
        .doc("True where an odd number of arguments is.", "xor(1, 1, 1)");
    registry
        .function("not", 1..=1, |call| {
            let kernel = Kernel::new(|args, _| Ok(args[0].to_mask().iter().map(|flag| flag ^ 1).collect()));
            call.finish(result_type(call)?, kernel.cheap())
        })
        .any_case()
        .role(Role::Negation)
        .doc("True where the argument is zero.", "NOT 0");
}

fn result_type(call: &Call<'_>) -> Result<DataType> {
    (0..call.args.len()).try_for_each(|position| call.require(position, is_condition, "a number").map(drop))?;
    let is_bool = call.args.iter().any(|arg| *arg.data_type().base() == DataType::Bool);
    Ok(if is_bool { DataType::Bool } else { DataType::UInt8 })
}

fn combine(args: &[Column], operation: impl Fn(u8, u8) -> u8) -> Vec<u8> {
    let mut flags = args[0].to_mask().to_vec();
    for arg in &args[1..] {
        flags.iter_mut().zip(arg.to_mask().iter()).for_each(|(flag, &other)| *flag = operation(*flag, other));
    }
    flags
}

fn connect(call: &mut Call<'_>, rule: ShortCircuit) -> Result<Expr> {
    let is_and = rule == ShortCircuit::And;
    let is_nullable = call.args.iter().any(|arg| arg.data_type().is_nullable());
    let result = if is_nullable { result_type(call)?.make_nullable() } else { result_type(call)? };
    let decides = |value: &Column| !value.is_null_at(0) && (value.to_mask()[0] == 0) == is_and;
    if call.args.iter().filter_map(Expr::as_constant).any(decides) {
        return Ok(Expr::constant(&Value::UInt((!is_and).into()), result));
    }
    let kernel = Kernel::new(move |args, rows| {
        let is_true = if is_and { combine(args, |a, b| a & b) } else { combine(args, |a, b| a | b) };
        if !is_nullable {
            return Ok(is_true.into());
        }
        // The result is NULL where it would be true if the NULLs were, and is not true as it is.
        let mut could_be_true = vec![u8::from(is_and); rows];
        for arg in args {
            let mask = arg.to_mask();
            let nulls = values_and_nulls(arg).1.to_mask();
            for (flag, (is_true, null)) in could_be_true.iter_mut().zip(mask.iter().zip(nulls.iter())) {
                *flag = if is_and { *flag & (is_true | null) } else { *flag | is_true | null };
            }
        }
        could_be_true.iter_mut().zip(&is_true).for_each(|(flag, is_true)| *flag ^= is_true);
        Ok(Column::nullable(could_be_true, is_true.into()))
    });
    call.finish(result, kernel.sees_constants().cheap().short_circuit(rule))
}
