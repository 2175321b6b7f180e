//! What the arithmetic of integers, decimals and dates shares: the operators, their kernel and where they keep order.

use headrace_columns::{Column, DataType, NumberKind, Result, with_bits};

use crate::framework::{Call, Monotonic, integer_range};
use crate::numeric::{Integer, reinterpret, zip};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Plus,
    Minus,
    Multiply,
    Divide,
}

/// The kind of an argument that is a number or counts as one.
pub(super) fn kind_of(call: &Call<'_>, position: usize) -> Result<NumberKind> {
    let data_type = call.type_of(position);
    let counts = data_type.is_number() || data_type == DataType::IPv4;
    match data_type.number_kind() {
        Some(kind) if counts => Ok(kind),
        _ => Err(call.illegal_types()),
    }
}

/// Twice the width, up to 64 bits: what a sum or product of narrow integers gets.
pub(super) fn next_width(width: usize) -> usize {
    if width < 8 { 2 * width } else { width }
}

/// With a constant on one side, an operator that does not wrap is monotonic in the other. A divisor is not.
pub(super) fn monotonic_operand(call: &Call<'_>, operator: Operator) -> Option<Monotonic> {
    let subject = usize::from(!call.args[1].is_constant());
    let constant = call.args[1 - subject].constant_value()?.as_f64()?;
    // An infinity gives NaN with zero, and with another infinity.
    let is_regular = match operator {
        Operator::Plus | Operator::Minus => constant.is_finite(),
        Operator::Multiply => constant.is_finite() && constant != 0.0,
        Operator::Divide => constant.is_finite() && constant != 0.0 && subject == 0,
    };
    is_regular.then(|| Monotonic::in_argument(subject))
}

/// For [`compute`], whose integers wrap. Both arguments are of this kind.
pub(super) fn monotonic_while_fitting(call: &Call<'_>, operator: Operator, kind: NumberKind) -> Option<Monotonic> {
    let monotonic = monotonic_operand(call, operator)?;
    if kind.is_float() {
        return Some(monotonic);
    }
    let constant = call.args[1 - monotonic.subject].constant_value()?.as_i128()?;
    let (least, greatest) = integer_range(kind).into_inner();
    let domain = match operator {
        Operator::Plus => least.saturating_sub(constant)..=greatest.saturating_sub(constant),
        Operator::Minus if monotonic.subject == 0 => least.saturating_add(constant)..=greatest.saturating_add(constant),
        Operator::Minus => constant.saturating_sub(greatest)..=constant.saturating_sub(least),
        Operator::Multiply if constant > 0 => least / constant..=greatest / constant,
        Operator::Multiply => greatest / constant..=least.saturating_div(constant),
        Operator::Divide => return None,
    };
    Some(monotonic.within(domain))
}

/// Integers wrap, so one loop serves both signs. They are not divided here.
pub(super) fn compute(operator: Operator, kind: NumberKind, a: &Column, b: &Column) -> Column {
    fn integers<T: Integer>(operator: Operator, a: &Column, b: &Column) -> Column {
        match operator {
            Operator::Plus => zip(a, b, T::wrapping_add),
            Operator::Minus => zip(a, b, T::wrapping_sub),
            Operator::Multiply | Operator::Divide => zip(a, b, T::wrapping_mul),
        }
    }
    match operator {
        _ if !kind.is_float() => reinterpret(&with_bits!(kind, T => integers::<T>(operator, a, b)), kind),
        Operator::Plus => zip(a, b, |a: f64, b| a + b),
        Operator::Minus => zip(a, b, |a: f64, b| a - b),
        Operator::Multiply => zip(a, b, |a: f64, b| a * b),
        Operator::Divide => zip(a, b, |a: f64, b| a / b),
    }
}
