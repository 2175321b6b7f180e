//! Loops over columns of machine numbers, which casts and scalar functions share.

mod convert;
mod integer;

use std::array::from_fn;

pub(crate) use convert::{convert, to_vec};
use headrace_columns::{Column, ColumnBuilder, I256, NumberBuilder, NumberKind, Primitive};
pub(crate) use integer::Integer;

/// Runs the body with `T` the signed integer of the given width, or `i64` for a narrower one.
macro_rules! with_signed {
    ($width:expr, $T:ident => $body:expr) => {
        headrace_columns::with_number!(
            headrace_columns::NumberKind::integer(true, $width.max(8)),
            [I64 = i64, I128 = i128],
            $T => $body,
            _ => {
                type $T = headrace_columns::I256;
                $body
            }
        )
    };
}
pub(crate) use with_signed;

/// The values of a flat column, or the one value of a constant, as any type of their width.
#[inline]
pub(crate) fn bits<T: Primitive>(column: &Column) -> &[T] {
    column.as_const().unwrap_or(column).as_numbers().bits()
}

#[inline]
pub(crate) fn map<A: Primitive, R: Primitive>(column: &Column, function: impl Fn(A) -> R) -> Column {
    bits::<A>(column).iter().map(|&value| function(value)).collect()
}

/// One loop for each side that may be constant, so that each vectorizes. Two constants must have one row.
#[inline(never)]
pub(crate) fn zip<A: Primitive, R: Primitive>(a: &Column, b: &Column, mut function: impl FnMut(A, A) -> R) -> Column {
    let results: Vec<R> = match (bits::<A>(a), bits::<A>(b)) {
        (a, &[b]) => a.iter().map(|&a| function(a, b)).collect(),
        (&[a], b) => b.iter().map(|&b| function(a, b)).collect(),
        (a, b) => a.iter().zip(b).map(|(&a, &b)| function(a, b)).collect(),
    };
    results.into()
}

/// [`zip`] for a test, with the flags XORed with `flip`. In runs of sixteen rows, the compiler packs the lanes of
/// several vectors into one of bytes, which is about three times as fast as a plain loop.
#[inline(never)]
pub(crate) fn zip_flags<A: Primitive>(a: &Column, b: &Column, flip: u8, test: impl Fn(A, A) -> bool) -> Column {
    const RUN: usize = 16;
    let left = bits::<A>(a);
    let right = bits::<A>(b);
    let mut flags = vec![0u8; a.len()];
    let flag = |a: A, b: A| u8::from(test(a, b)) ^ flip;
    let runs = flags.as_chunks_mut::<RUN>().0;
    let left_runs = left.as_chunks::<RUN>().0;
    let right_runs = right.as_chunks::<RUN>().0;
    match (left, right) {
        (_, &[b]) => runs.iter_mut().zip(left_runs).for_each(|(run, a)| *run = from_fn(|lane| flag(a[lane], b))),
        (&[a], _) => runs.iter_mut().zip(right_runs).for_each(|(run, b)| *run = from_fn(|lane| flag(a, b[lane]))),
        _ => (runs.iter_mut().zip(left_runs).zip(right_runs))
            .for_each(|((run, a), b)| *run = from_fn(|lane| flag(a[lane], b[lane]))),
    }
    for row in a.len() / RUN * RUN..a.len() {
        flags[row] = flag(left[row.min(left.len() - 1)], right[row.min(right.len() - 1)]);
    }
    flags.into()
}

/// Divides 32-bit numbers by one divisor. Wasm has no vector division, and no wide multiplication to stand in for it,
/// but a float holds these quotients with 20 bits to spare.
#[derive(Clone, Copy)]
pub(crate) struct Divisor {
    value: u32,
    reciprocal: f64,
}

impl Divisor {
    pub const fn new(value: u32) -> Divisor {
        Divisor { value, reciprocal: 1.0 / value as f64 }
    }

    #[inline]
    pub fn quotient(self, dividend: u32) -> u32 {
        // Adding 2^52 leaves a whole number in the low bits.
        (((f64::from(dividend) + 0.5) * self.reciprocal).floor() + (1u64 << 52) as f64).to_bits() as u32
    }

    #[inline]
    pub fn remainder(self, dividend: u32) -> u32 {
        dividend.wrapping_sub(self.quotient(dividend).wrapping_mul(self.value))
    }
}

/// Like [`zip`], in one plain loop: for operations too slow or too rare to be worth three.
#[inline]
pub(crate) fn zip_compact<A: Primitive, R: Primitive>(
    a: &Column,
    b: &Column,
    mut function: impl FnMut(A, A) -> R,
) -> Column {
    let (left, right) = (bits::<A>(a), bits::<A>(b));
    (0..a.len()).map(|row| function(left[row.min(left.len() - 1)], right[row.min(right.len() - 1)])).collect()
}

/// The same bits under another kind of the same width.
pub(crate) fn reinterpret(column: &Column, kind: NumberKind) -> Column {
    Column::Number(column.as_numbers().reinterpret(kind))
}

/// The exponent is at most 76.
pub(crate) fn power_of_ten(exponent: u8) -> I256 {
    I256::new(10).wrapping_pow(exponent.into())
}

/// The least and greatest value of an integer kind, as far as 256 signed bits reach.
pub(crate) fn bounds(kind: NumberKind) -> (I256, I256) {
    let unused_bits = 256 - 8 * kind.width() as u32;
    if kind.is_unsigned() {
        (I256::ZERO, I256::MAX >> unused_bits.saturating_sub(1))
    } else {
        (I256::MIN >> unused_bits, I256::MAX >> unused_bits)
    }
}

/// The bytes of one row of a flat column of numbers or strings.
#[inline]
pub(crate) fn bytes_at(column: &Column, row: usize) -> &[u8] {
    if let Column::Number(numbers) = column { numbers.bytes_at(row) } else { column.string_at(row) }
}

/// Numbers from their little-endian bytes, end to end.
pub(crate) fn from_bytes(bytes: &[u8], kind: NumberKind) -> Column {
    let mut numbers = NumberBuilder::new(kind);
    bytes.chunks_exact(kind.width()).for_each(|value| numbers.push_bytes(value));
    ColumnBuilder::Number(numbers).finish()
}

#[cfg(test)]
mod tests {
    use super::Divisor;

    #[test]
    fn a_divisor_is_exact_beside_its_multiples() {
        for value in [1, 3, 7, 60, 86_400, 65_537, 0x7fff_ffff, u32::MAX] {
            let last = u32::MAX / value * value;
            for dividend in [0, value - 1, value, last - 1, last, u32::MAX] {
                let divisor = Divisor::new(value);
                assert_eq!(
                    (divisor.quotient(dividend), divisor.remainder(dividend)),
                    (dividend / value, dividend % value)
                );
            }
        }
    }
}
