//! Sums of 128 and 256 bits that fail instead of wrapping around, for decimals and for `check_sum_overflow`.

use headrace_columns::{Column, Error, I256, NumberKind, Result, error};

use super::Groups;
use super::persist::Persist;
use super::states::{Accumulator, Function};
use super::totals::Total;

pub(super) fn wide_sum(kind: NumberKind) -> Function {
    match kind.width() {
        16 => WideSum::<i128> { kind, total: Default::default() }.into_function(),
        _ => WideSum::<I256> { kind, total: Default::default() }.into_function(),
    }
}

pub fn wide_sum_overflow(kind: NumberKind) -> Error {
    error!(DECIMAL_OVERFLOW, "The sum does not fit {} bits. Cast the values to Float64 first", 8 * kind.width())
}

struct WideSum<S> {
    kind: NumberKind,
    total: std::marker::PhantomData<S>,
}

#[derive(Default)]
struct Wrapped<S> {
    sum: S,
    /// Upwards less downwards, so a sum that leaves its type's range and comes back is still right.
    wraps: i64,
}

/// A sum that fits has the bytes of one that is not checked, so either function reads the other's states.
impl<S: Total> Persist for Wrapped<S> {
    fn write(&self, out: &mut Vec<u8>) {
        self.sum.write(out);
        if self.wraps != 0 {
            (self.wraps as u64).write(out);
        }
    }

    fn read(input: &mut &[u8]) -> Result<Self> {
        let sum = S::read(input)?;
        Ok(Wrapped { sum, wraps: if input.is_empty() { 0 } else { u64::read(input)? as i64 } })
    }
}

impl<S: Total> Accumulator for WideSum<S> {
    type State = Wrapped<S>;

    fn add(&self, totals: &mut [Wrapped<S>], groups: Groups<'_>, args: &[Column]) -> Result<()> {
        for (row, &sum) in args[0].flat().as_numbers().bits::<S>().iter().enumerate() {
            self.merge(&mut totals[groups.at(row)], Wrapped { sum, wraps: 0 });
        }
        Ok(())
    }

    #[inline(always)]
    fn merge(&self, total: &mut Wrapped<S>, later: Wrapped<S>) {
        let sum = total.sum.plus(later.sum);
        let [a, b, both] = [total.sum, later.sum, sum].map(|value| value < S::default());
        let wraps = match self.kind.is_unsigned() {
            true => i64::from(a & b | (a | b) & !both),
            false => i64::from(!a & !b & both) - i64::from(a & b & !both),
        };
        *total = Wrapped { sum, wraps: total.wraps.wrapping_add(later.wraps).wrapping_add(wraps) };
    }

    fn results(&self, totals: &[Wrapped<S>]) -> Result<Column> {
        if totals.iter().any(|total| total.wraps != 0) {
            return Err(wide_sum_overflow(self.kind));
        }
        let sums: Column = totals.iter().map(|total| total.sum).collect();
        Ok(Column::Number(sums.as_numbers().reinterpret(self.kind)))
    }
}
