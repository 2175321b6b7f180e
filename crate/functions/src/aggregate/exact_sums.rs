//! Sums of 64-bit integers that never wrap around, for `check_sum_overflow`.

use headrace_columns::{Column, Error, NumberKind, Result, error};

use super::Groups;
use super::lanes::{has_few, sum_in_lanes};
use super::persist::Persist;
use super::states::{Accumulator, Function};

/// Sums values of the kind `values`. The result is of that kind, or fails to be, unless it is `wide`: 128 bits.
pub(super) fn exact_sum(values: NumberKind, wide: bool) -> Function {
    if values.is_unsigned() {
        ExactSum::<false> { wide }.into_function()
    } else {
        ExactSum::<true> { wide }.into_function()
    }
}

pub fn sum_overflow() -> Error {
    error!(DECIMAL_OVERFLOW, "The sum does not fit 64 bits. Cast the values to Int128 or Float64 first")
}

struct ExactSum<const SIGNED: bool> {
    wide: bool,
}

#[derive(Clone, Copy, Default)]
struct Total<const SIGNED: bool>(i128);

impl<const SIGNED: bool> Total<SIGNED> {
    #[inline(always)]
    fn of(bits: u64) -> Self {
        Total(if SIGNED { (bits as i64).into() } else { bits.into() })
    }

    fn narrowed(self) -> Option<u64> {
        Some(self.0 as u64).filter(|&bits| Self::of(bits).0 == self.0)
    }
}

/// A total that fits 64 bits has the bytes of a sum that wraps, so either function reads the other's states.
impl<const SIGNED: bool> Persist for Total<SIGNED> {
    fn write(&self, out: &mut Vec<u8>) {
        match self.narrowed() {
            Some(bits) => bits.write(out),
            None => self.0.write(out),
        }
    }

    fn read(input: &mut &[u8]) -> Result<Self> {
        if input.len() == size_of::<i128>() { i128::read(input).map(Total) } else { u64::read(input).map(Self::of) }
    }
}

/// The sum of fewer than 2³² values, from their wrapped sum and the sum of their upper halves.
fn from_halves(wrapped: u64, upper: i64) -> i128 {
    (i128::from(upper) << 32) + i128::from(wrapped.wrapping_sub((upper as u64) << 32))
}

impl<const SIGNED: bool> Accumulator for ExactSum<SIGNED> {
    type State = Total<SIGNED>;

    /// Wasm adds 128 bits slowly, so a block is added up in 64 where the groups are few.
    fn add(&self, totals: &mut [Total<SIGNED>], groups: Groups<'_>, args: &[Column]) -> Result<()> {
        let column = args[0].flat();
        let values = column.as_numbers().bits::<u64>();
        let upper_half = |value: u64| if SIGNED { value as i64 >> 32 } else { (value >> 32) as i64 };
        match groups {
            Groups::One { group, .. } => {
                let add = |(wrapped, upper): (u64, i64), &value: &u64| {
                    (wrapped.wrapping_add(value), upper.wrapping_add(upper_half(value)))
                };
                let (wrapped, upper) = values.iter().fold((0, 0), add);
                self.merge(&mut totals[group as usize], Total(from_halves(wrapped, upper)));
            }
            Groups::Many(groups) if has_few(totals.len(), groups) && are_small::<SIGNED>(values) => {
                let sums = sum_in_lanes(totals.len(), groups, column.as_numbers().bits::<i64>(), |value| value);
                totals.iter_mut().zip(sums).for_each(|(total, sum)| self.merge(total, Total(sum.into())));
            }
            Groups::Many(groups) => groups
                .iter()
                .zip(values)
                .for_each(|(&group, &value)| self.merge(&mut totals[group as usize], Total::of(value))),
        }
        Ok(())
    }

    #[inline(always)]
    fn merge(&self, total: &mut Total<SIGNED>, later: Total<SIGNED>) {
        total.0 = total.0.wrapping_add(later.0);
    }

    fn results(&self, totals: &[Total<SIGNED>]) -> Result<Column> {
        if self.wide {
            return Ok(totals.iter().map(|total| total.0).collect());
        }
        if totals.iter().any(|total| total.narrowed().is_none()) {
            return Err(sum_overflow());
        }
        let bits: Column = totals.iter().map(|total| total.0 as u64).collect();
        Ok(Column::Number(bits.as_numbers().reinterpret(NumberKind::integer(SIGNED, 8))))
    }
}

/// Whether any sum of these values surely fits an Int64.
pub fn are_small<const SIGNED: bool>(values: &[u64]) -> bool {
    let magnitude = |value: u64| if SIGNED { value ^ (value as i64 >> 63) as u64 } else { value };
    let magnitudes = values.iter().fold(0, |all, &value| all | magnitude(value));
    magnitudes.leading_zeros() > values.len().max(1).ilog2() + 2
}
