//! Arithmetic on decimals, which fails on overflow.

use headrace_columns::{Column, DataType, DecimalType, I256, NumberKind, Primitive, Result, bail};

use super::operator::{Operator, compute, monotonic_operand};
use crate::framework::{Call, Kernel};
use crate::literals::digits_of;
use crate::numeric::{Integer, bits, bounds, convert, power_of_ten, with_signed, zip, zip_compact};
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    registry.family("Arithmetic");
    registry.function("multiplyDecimal", 2..=3, |call| precise(call, Operator::Multiply)).doc(
        "The product of decimals in 256 bits, at the given scale.",
        "multiplyDecimal(toDecimal64(1.5, 1), toDecimal64(2.5, 1), 2)",
    );
    registry.function("divideDecimal", 2..=3, |call| precise(call, Operator::Divide)).doc(
        "The quotient of decimals in 256 bits, at the given scale.",
        "divideDecimal(toDecimal64(1, 1), toDecimal64(3, 1), 5)",
    );
}

/// The scale of each operand, and the width of the wider decimal.
fn operands(call: &Call<'_>) -> (u8, u8, usize) {
    let (a, b) = (call.type_of(0).as_decimal(), call.type_of(1).as_decimal());
    let width = [a, b].iter().flatten().map(|decimal| decimal.kind().width()).max().unwrap_or(8);
    (a.map_or(0, |a| a.scale), b.map_or(0, |b| b.scale), width)
}

fn decimal(width: usize, scale: u8) -> Result<DataType> {
    DecimalType::of_width(width, scale.into()).map(DataType::Decimal)
}

/// The type of the sum of two operands, of which one at least is a decimal.
pub(super) fn common_decimal(call: &Call<'_>) -> Result<DataType> {
    let (a, b, width) = operands(call);
    decimal(if call.settings().exact_decimal_arithmetic { roomy_width(call, a.max(b)) } else { width }, a.max(b))
}

/// The width for a result of this scale. As in DuckDB, it is 64 bits while the operands are decimals of no more, since
/// those are several times as fast. A long fraction or a long integer would leave too little room there.
fn roomy_width(call: &Call<'_>, scale: u8) -> usize {
    let needed = |arg: &Expr| {
        let arg_type = arg.data_type().base();
        let width = arg_type.number_kind().map_or(8, NumberKind::width);
        match arg.constant_value().filter(|value| !value.is_null()) {
            Some(value) if width <= 8 => {
                if digits_of(I256::from_value(&value)) > 9 {
                    16
                } else {
                    8
                }
            }
            _ if arg_type.is_integer() && width == 8 => 16,
            _ => width,
        }
    };
    let for_scale = match scale {
        ..=8 => 8,
        9..=22 => 16,
        _ => 32,
    };
    call.args.iter().map(needed).fold(for_scale, usize::max)
}

/// The float nearest to the quotient. The unscaled integers are divided, so that `0.3 / 0.1` is 3.
fn float_quotient(call: &Call<'_>) -> Result<Expr> {
    let (a, b, _) = operands(call);
    let factors = [a.max(b) - a, a.max(b) - b].map(|digits| power_of_ten(digits).as_f64());
    let kernel = Kernel::new(move |args, _| {
        let left = convert(&args[0], NumberKind::F64);
        let right = convert(&args[1], NumberKind::F64);
        Ok(zip(&left, &right, |a: f64, b| a * factors[0] / (b * factors[1])))
    });
    call.finish(DataType::Float64, kernel.sees_constants().cheap().monotonic(monotonic_operand(call, Operator::Divide)))
}

pub(super) fn operator(call: &mut Call<'_>, operator: Operator) -> Result<Expr> {
    let (a, b, width) = operands(call);
    let is_exact = call.settings().exact_decimal_arithmetic;
    let scale = match operator {
        Operator::Divide if is_exact => return float_quotient(call),
        Operator::Plus | Operator::Minus => a.max(b),
        Operator::Multiply => a + b,
        Operator::Divide if call.type_of(0).as_decimal().is_some() && a < b => {
            bail!(ARGUMENT_OUT_OF_BOUND, "A decimal of scale {a} cannot be divided by one of the greater scale {b}")
        }
        Operator::Divide if call.type_of(0).as_decimal().is_some() => a,
        Operator::Divide => b,
    };
    let width = if is_exact { roomy_width(call, scale) } else { width };
    let result = decimal(width, scale)?;
    let is_sum = matches!(operator, Operator::Plus | Operator::Minus);
    call.cast(0, &decimal(width, if is_sum { scale } else { a })?)?;
    call.cast(1, &decimal(width, if is_sum { scale } else { b })?)?;
    let kind = NumberKind::integer(true, width);
    let checks = call.settings().decimal_check_overflow;
    let kernel = Kernel::new(move |args, _| {
        let (left, right) = (&args[0], &args[1]);
        if operator == Operator::Divide {
            return divide(left, right, scale + b - a, kind);
        }
        if checks && !surely_fits(operator, left, right, kind) {
            let (left, right) = (convert(left, NumberKind::I256), convert(right, NumberKind::I256));
            return exactly(&left, &right, kind, &|a, b| match operator {
                Operator::Plus => a.checked_add(b),
                Operator::Minus => a.checked_sub(b),
                _ => a.checked_mul(b),
            });
        }
        Ok(compute(operator, kind, left, right))
    });
    let kernel = if operator == Operator::Divide { kernel } else { kernel.speculative() };
    let monotonic = if checks { monotonic_operand(call, operator) } else { None };
    call.finish(result, kernel.sees_constants().monotonic(monotonic))
}

/// The bits that the largest magnitude in a column takes.
fn magnitude_bits(column: &Column, kind: NumberKind) -> u32 {
    fn scan<T: Integer>(values: &[T]) -> u32 {
        // The highest bit that differs from the one below it is the last copy of the sign.
        let mark = |all: T, &value: &T| all | (value ^ (value << 1));
        let (runs, rest) = values.as_chunks::<8>();
        let lanes =
            runs.iter().fold([T::zero(); 8], |lanes, run| std::array::from_fn(|lane| mark(lanes[lane], &run[lane])));
        let all = lanes.into_iter().fold(rest.iter().fold(T::zero(), mark), |all, lane| all | lane);
        (T::BITS - all.leading_zeros()).saturating_sub(1)
    }
    if kind == NumberKind::I32 {
        scan::<i32>(bits(column))
    } else {
        with_signed!(kind.width(), T => scan::<T>(bits(column)))
    }
}

/// Wasm has no overflow flag, so one look at the sizes of the operands is far cheaper than a check of each row.
fn surely_fits(operator: Operator, a: &Column, b: &Column, kind: NumberKind) -> bool {
    let (a, b) = (magnitude_bits(a, kind), magnitude_bits(b, kind));
    (if operator == Operator::Multiply { a + b } else { a.max(b) }) < 8 * kind.width() as u32 - 1
}

/// Computes in 256 bits, and fails unless each result fits the kind.
fn exactly(a: &Column, b: &Column, kind: NumberKind, operation: &dyn Fn(I256, I256) -> Option<I256>) -> Result<Column> {
    let (least, greatest) = bounds(kind);
    let mut overflows = false;
    let results = zip_compact(a, b, |a, b| {
        let result = operation(a, b).filter(|result| (least..=greatest).contains(result));
        overflows |= result.is_none();
        result.unwrap_or_default()
    });
    if overflows {
        bail!(DECIMAL_OVERFLOW, "The result of decimal arithmetic does not fit its type");
    }
    Ok(convert(&results, kind))
}

fn require_nonzero(divisors: &Column) -> Result<()> {
    if divisors.to_mask().contains(&0) {
        bail!(ILLEGAL_DIVISION, "Division by zero");
    }
    Ok(())
}

/// `a * 10^digits / b`.
fn divide(a: &Column, b: &Column, digits: u8, kind: NumberKind) -> Result<Column> {
    require_nonzero(b)?;
    if digits > DecimalType::MAX_PRECISION {
        bail!(DECIMAL_OVERFLOW, "The result of decimal arithmetic does not fit its type");
    }
    let factor = power_of_ten(digits);
    if kind == NumberKind::I64 && magnitude_bits(a, kind) + 256 - factor.leading_zeros() < 63 {
        return Ok(zip_compact(a, b, |a: i64, b| a * factor.as_i64() / b));
    }
    let (a, b) = (convert(a, NumberKind::I256), convert(b, NumberKind::I256));
    exactly(&a, &b, kind, &|a, b| a.checked_mul(factor)?.checked_div(b))
}

fn precise(call: &mut Call<'_>, operator: Operator) -> Result<Expr> {
    (0..2)
        .try_for_each(|side| call.require(side, |data_type| data_type.as_decimal().is_some(), "a decimal").map(drop))?;
    let (a, b, _) = operands(call);
    let scale = if call.args.len() > 2 { call.constant_integer(2)?.try_into().unwrap_or(u8::MAX) } else { a.max(b) };
    let result = decimal(32, scale)?;
    let shift = i32::from(scale) - i32::from(a) + if operator == Operator::Divide { b.into() } else { -i32::from(b) };
    let kernel = Kernel::new(move |args, _| {
        let left = convert(&args[0], NumberKind::I256);
        let right = convert(&args[1], NumberKind::I256);
        if operator == Operator::Divide {
            require_nonzero(&right)?;
        }
        let power = |exponent: i32| I256::new(10).checked_pow(exponent.max(0) as u32);
        let up = power(shift);
        let down = power(-shift);
        exactly(&left, &right, NumberKind::I256, &|a, b| {
            let scaled = a.checked_mul(up?)?;
            let whole = if operator == Operator::Divide { scaled.checked_div(b) } else { scaled.checked_mul(b) }?;
            Some(down.map_or(I256::ZERO, |down| whole / down))
        })
    });
    call.finish(result, kernel)
}
