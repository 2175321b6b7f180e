//! The arithmetic operators: their result types, and their kernels for integers and floats.

use headrace_columns::{Column, DataType, NumberKind, Primitive, Result, modules};

use super::operator::{Operator, compute, kind_of, monotonic_while_fitting, next_width};
use super::{dates, decimals, division, elementwise, overflow};
use crate::framework::{Call, Kernel, Monotonic, Role, integer_range};
use crate::literals::bind_exactly;
use crate::numeric::{Integer, convert, map, with_signed};
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    registry.family("Arithmetic");
    for (name, operator, summary, example) in [
        ("plus", Operator::Plus, "The sum of numbers, or of a date and an interval.", "1 + 2"),
        ("minus", Operator::Minus, "The difference of numbers or of dates.", "1 - 2"),
        ("multiply", Operator::Multiply, "The product.", "6 * 7"),
        ("divide", Operator::Divide, "The quotient: a float, unless it is of decimals.", "7 / 2"),
    ] {
        let role = matches!(operator, Operator::Plus | Operator::Minus).then_some(Role::Additive);
        registry.function(name, 2..=2, move |call| bind_with_literals(call, operator)).role(role).doc(summary, example);
    }
    registry
        .function("negate", 1..=1, |call| bind_exactly(call, &negate))
        .doc("The number with the other sign.", "-(1 + 2)");
    registry
        .function("abs", 1..=1, |call| bind_exactly(call, &absolute))
        .any_case()
        .doc("The number without its sign.", "abs(-2.5)");
    division::register(registry);
}

fn bind_with_literals(call: &mut Call<'_>, operator: Operator) -> Result<Expr> {
    // Beside an integer column, a long literal such as 3.14159265358979 approximates, and a quotient is a float anyway.
    let is_long = |arg: &Expr| arg.exact().data_type().as_decimal().is_some_and(|decimal| decimal.scale > 9);
    let has_integers = call.args.iter().any(|arg| !arg.is_constant() && arg.data_type().base().is_integer());
    if has_integers && (operator == Operator::Divide || call.args.iter().any(is_long)) {
        return bind(call, operator);
    }
    bind_exactly(call, &|call| bind(call, operator))
}

/// Literals are unsigned only because they have no sign: `9223372036854775807 + 1` overflows as a BIGINT does.
fn exceeds_bigint(call: &Call<'_>, operator: Operator) -> bool {
    let value = |side: usize| call.args[side].constant_value()?.as_i64();
    let combine = if operator == Operator::Plus { i64::checked_add } else { i64::checked_mul };
    let is_long = |side: usize| call.type_of(side) == DataType::UInt64;
    let overflows = value(0).zip(value(1)).is_some_and(|(a, b)| combine(a, b).is_none());
    call.settings().integer_check_overflow && (is_long(0) || is_long(1)) && overflows
}

fn bind(call: &mut Call<'_>, operator: Operator) -> Result<Expr> {
    if let Some(bound) = dates::time_operator(call, operator)? {
        return Ok(bound);
    }
    if let Some(bound) = dates::standard_operator(call, operator)? {
        return Ok(bound);
    }
    let types = call.types();
    if types.iter().any(|side| side.is_temporal() || matches!(side, DataType::Interval(_))) {
        return dates::operator(call, operator);
    }
    if types.iter().any(|side| matches!(side, DataType::AggregateFunction(_))) {
        return crate::scalar::arrays::state_arithmetic(call);
    }
    if types.iter().any(elementwise::is_container) {
        return modules::Functions::run(|| elementwise::operator(call));
    }
    let (a, b) = (kind_of(call, 0)?, kind_of(call, 1)?);
    let has_float = a.is_float() || b.is_float();
    if !has_float && types.iter().any(|side| side.as_decimal().is_some()) {
        return decimals::operator(call, operator);
    }
    let kind = if has_float || operator == Operator::Divide {
        NumberKind::F64
    } else {
        let is_signed =
            operator == Operator::Minus || !a.is_unsigned() || !b.is_unsigned() || exceeds_bigint(call, operator);
        NumberKind::integer(is_signed, next_width(a.width().max(b.width())))
    };
    let result = DataType::number(kind);
    call.cast(0, &result)?;
    call.cast(1, &result)?;
    if call.settings().integer_check_overflow && !kind.is_float() && a.width().max(b.width()) >= 8 {
        return overflow::checked(call, operator, [a, b], result);
    }
    let kernel = Kernel::new(move |args, _| Ok(compute(operator, kind, &args[0], &args[1])));
    call.finish(result, kernel.sees_constants().cheap().monotonic(monotonic_while_fitting(call, operator, kind)))
}

/// Applies a function of 64-bit floats to floats of either width.
pub(super) fn map_floats(column: &Column, function: impl Fn(f64) -> f64) -> Column {
    convert(&map(&convert(column, NumberKind::F64), function), column.as_numbers().kind())
}

fn negate(call: &mut Call<'_>) -> Result<Expr> {
    let arg_type = call.type_of(0);
    if elementwise::is_container(&arg_type) {
        return modules::Functions::run(|| elementwise::operator(call));
    }
    let mut kind = if matches!(arg_type, DataType::Interval(_)) { NumberKind::I64 } else { kind_of(call, 0)? };
    let checks = call.settings().integer_check_overflow && arg_type.is_integer();
    let before = kind;
    // A narrow type says how small a literal is, and not what the result must fit.
    let widens =
        kind.is_unsigned() || checks && (kind.width() < 4 || call.args[0].is_constant() && is_least(&call.args[0]));
    if widens {
        kind = NumberKind::integer(true, next_width(kind.width()));
        call.cast(0, &DataType::number(kind))?;
    }
    if checks && kind.width() == before.width() {
        let result = call.type_of(0);
        call.args.insert(0, Expr::constant(&result.default_value(), result.clone()));
        return overflow::checked(call, Operator::Minus, [kind, before], result);
    }
    let zero = Column::defaults(&call.type_of(0), 1);
    let kernel = Kernel::new(move |args, rows| {
        Ok(match kind.is_float() {
            true => map_floats(&args[0], |value| -value),
            false => compute(Operator::Minus, kind, &zero.repeat(rows), &args[0]),
        })
    });
    let monotonic = match kind.is_float() {
        true => Monotonic::in_argument(0),
        // The least integer has no opposite.
        false => Monotonic::in_argument(0).within(integer_range(kind).start() + 1..=i128::MAX),
    };
    call.finish(call.type_of(0), kernel.cheap().monotonic(monotonic))
}

fn is_least(constant: &Expr) -> bool {
    constant.constant_value().and_then(|value| value.as_i64()) == Some(i32::MIN.into())
}

fn absolute(call: &mut Call<'_>) -> Result<Expr> {
    let arg_type = call.require(0, DataType::is_number, "a number")?;
    let kind = kind_of(call, 0)?;
    let result =
        if arg_type.is_integer() { DataType::number(NumberKind::integer(false, kind.width())) } else { arg_type };
    if kind.is_unsigned() {
        return crate::cast(&call.args[0], &call.nullable_like(0, &result), call.context);
    }
    let result_kind = result.number_kind().unwrap_or(kind);
    if call.settings().integer_check_overflow && result.is_integer() && kind.width() >= 4 {
        return overflow::checked_absolute(call, kind);
    }
    let kernel = Kernel::new(move |args, _| {
        Ok(match kind.is_float() {
            true => map_floats(&args[0], f64::abs),
            false => {
                convert(&with_signed!(kind.width(), T => map(&convert(&args[0], T::KIND), T::magnitude)), result_kind)
            }
        })
    });
    call.finish(result, kernel.cheap())
}
