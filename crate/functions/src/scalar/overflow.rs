//! Integer arithmetic that fails on overflow.
//!
//! Wasm has no overflow flag. The loop that computes a block also notes how many bits its operands take, and only a
//! block whose operands are large enough to overflow is checked row by row.

use headrace_columns::{Column, DataType, Error, I256, NumberKind, Result, U256, error};

use super::operator::{Operator, compute, monotonic_operand};
use crate::Expr;
use crate::framework::{Call, Kernel};
use crate::numeric::{Integer, bits, bounds, convert, map, reinterpret, with_signed};

fn overflow(kind: NumberKind) -> Error {
    error!(
        VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
        "The result of integer arithmetic does not fit {}",
        DataType::number(kind)
    )
}

/// The two arguments have been wrapped into the kind of the result. `operands` are the kinds that they had before.
pub(super) fn checked(
    call: &Call<'_>,
    operator: Operator,
    operands: [NumberKind; 2],
    result: DataType,
) -> Result<Expr> {
    let kind = result.number_kind().unwrap_or(NumberKind::I64);
    let is_signed = operands.map(|operand| !operand.is_unsigned());
    let kernel = Kernel::new(move |args, _| {
        let (a, b) = (&args[0], &args[1]);
        let (values, surely_fits) = match (kind.width(), operator) {
            (8, Operator::Plus) => measured(a, b, is_signed, u64::wrapping_add, u32::max),
            (8, Operator::Minus) => measured(a, b, is_signed, u64::wrapping_sub, u32::max),
            (8, _) => measured(a, b, is_signed, u64::wrapping_mul, |a, b| a + b),
            _ => (compute(operator, kind, a, b), false),
        };
        if surely_fits || all_fit(operator, [a, b], is_signed, kind) {
            Ok(reinterpret(&values, kind))
        } else {
            Err(overflow(kind))
        }
    });
    let name = ["checkedPlus", "checkedMinus", "checkedMultiply", "checkedMultiply"][operator as usize];
    call.finish_as(name, result, kernel.sees_constants().speculative().monotonic(monotonic_operand(call, operator)))
}

/// The wrapped results, and whether the operands were too small to overflow. `needed` gives the bits of a result.
#[inline]
fn measured(
    a: &Column,
    b: &Column,
    is_signed: [bool; 2],
    operation: impl Fn(u64, u64) -> u64,
    needed: fn(u32, u32) -> u32,
) -> (Column, bool) {
    // In a signed number, the highest bit that differs from the one below it is the last copy of the sign.
    let [left_mask, right_mask] = is_signed.map(|is_signed| if is_signed { u64::MAX } else { 0 });
    let mut left_marks = 0;
    let mut right_marks = 0;
    let mut results = vec![0; a.len()];
    let mut step = |result: &mut u64, left: u64, right: u64| {
        left_marks |= left ^ (left << 1 & left_mask);
        right_marks |= right ^ (right << 1 & right_mask);
        *result = operation(left, right);
    };
    match (bits::<u64>(a), bits::<u64>(b)) {
        (left, &[right]) => results.iter_mut().zip(left).for_each(|(result, &left)| step(result, left, right)),
        (&[left], right) => results.iter_mut().zip(right).for_each(|(result, &right)| step(result, left, right)),
        (left, right) => {
            results.iter_mut().zip(left).zip(right).for_each(|((result, &left), &right)| step(result, left, right))
        }
    }
    (results.into(), needed(64 - left_marks.leading_zeros(), 64 - right_marks.leading_zeros()) <= 62)
}

fn all_fit(operator: Operator, operands: [&Column; 2], is_signed: [bool; 2], kind: NumberKind) -> bool {
    let widened = |side: usize, wide: NumberKind| {
        let column = operands[side].as_const().unwrap_or(operands[side]);
        convert(&reinterpret(column, NumberKind::integer(is_signed[side], kind.width())), wide)
    };
    let (least, greatest) = bounds(kind);
    macro_rules! all_within {
        ($type:ty, $wide:expr, $range:expr) => {{
            let (left, right) = (widened(0, $wide), widened(1, $wide));
            let (left, right, range) = (bits::<$type>(&left), bits::<$type>(&right), $range);
            (0..left.len().max(right.len())).all(|row| {
                let (a, b) = (left[row.min(left.len() - 1)], right[row.min(right.len() - 1)]);
                let exact = match operator {
                    Operator::Plus => a.checked_add(b),
                    Operator::Minus => a.checked_sub(b),
                    _ => a.checked_mul(b),
                };
                exact.is_some_and(|exact| range.contains(&exact))
            })
        }};
    }
    match kind {
        NumberKind::U256 => all_within!(U256, kind, U256::ZERO..=U256::MAX),
        _ if kind.width() <= 8 => all_within!(i128, NumberKind::I128, least.as_i128()..=greatest.as_i128()),
        _ => all_within!(I256, NumberKind::I256, least..=greatest),
    }
}

/// `abs` in the argument's own signed type, which cannot hold that of its least value.
pub(super) fn checked_absolute(call: &Call<'_>, kind: NumberKind) -> Result<Expr> {
    fn absolute<T: Integer>(column: &Column, kind: NumberKind) -> Result<Column> {
        let values = convert(column, T::KIND);
        let least = T::truncated(bounds(kind).0);
        if bits::<T>(&values).iter().fold(false, |any, &value| any | (value == least)) {
            return Err(overflow(kind));
        }
        Ok(convert(&map(&values, T::magnitude), kind))
    }
    let kernel = Kernel::new(move |args, _| with_signed!(kind.width(), T => absolute::<T>(&args[0], kind)));
    call.finish(DataType::number(kind), kernel.speculative())
}
