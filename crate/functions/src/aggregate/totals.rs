//! The types that sums are kept in, and the loops that add a column to them.

use headrace_columns::{Column, I256, NumberKind, Primitive, with_number};

use super::Groups;
use super::exact_sums::are_small;
use super::lanes::{has_few, sum_in_lanes};
use super::persist::Persist;
use crate::numeric::convert;

/// What sums are kept in. Signed and unsigned integers wrap alike, so one of each width serves both.
pub(super) trait Total: Primitive + Persist {
    fn plus(self, other: Self) -> Self;
    fn add_column(totals: &mut [Self], groups: Groups<'_>, column: &Column);
}

#[inline(never)]
pub(super) fn add_all<T: Copy, S: Total>(totals: &mut [S], groups: Groups<'_>, values: &[T], widen: impl Fn(T) -> S) {
    match groups {
        Groups::One { group, .. } => {
            let total = &mut totals[group as usize];
            *total = values.iter().fold(*total, |total, &value| total.plus(widen(value)));
        }
        Groups::Many(groups) => {
            for (&group, &value) in groups.iter().zip(values) {
                let total = &mut totals[group as usize];
                *total = total.plus(widen(value));
            }
        }
    }
}

/// Wasm adds 128 bits slowly, so a block whose sums surely fit 64 is added up in those first.
fn add_as_64_bits(totals: &mut [i128], groups: Groups<'_>, column: &Column) {
    let values = column.as_slice::<i64>();
    let fits = are_small::<true>(column.as_numbers().bits());
    match groups {
        Groups::One { group, .. } if fits => {
            totals[group as usize] = totals[group as usize].plus(values.iter().sum::<i64>().into());
        }
        Groups::Many(groups) if fits && has_few(totals.len(), groups) => {
            let sums = sum_in_lanes(totals.len(), groups, values, |value| value);
            totals.iter_mut().zip(sums).for_each(|(total, sum)| *total = total.plus(sum.into()));
        }
        _ => add_all(totals, groups, values, i128::from),
    }
}

impl Total for u64 {
    fn plus(self, other: u64) -> u64 {
        self.wrapping_add(other)
    }

    fn add_column(totals: &mut [u64], groups: Groups<'_>, column: &Column) {
        let numbers = column.as_numbers();
        with_number!(numbers.kind(), [U8 = u8, U16 = u16, I8 = i8, I16 = i16],
            T => match groups {
                // Lanes of 32 bits fit twice as many to a vector, and hold the sum of this many values.
                Groups::One { group, .. } => for chunk in numbers.values::<T>().chunks(1 << 15) {
                    let sum: i32 = chunk.iter().map(|&value| i32::from(value)).sum();
                    totals[group as usize] = totals[group as usize].plus(sum as u64);
                },
                Groups::Many(_) => add_all(totals, groups, numbers.values::<T>(), |value| value as u64),
            },
            _ => with_number!(numbers.kind(), [U32 = u32, I32 = i32],
                T => add_all(totals, groups, numbers.values::<T>(), |value| value as u64),
                _ => add_all(totals, groups, numbers.bits::<u64>(), |value| value)
            )
        )
    }
}

impl Total for i128 {
    fn plus(self, other: i128) -> i128 {
        self.wrapping_add(other)
    }

    fn add_column(totals: &mut [i128], groups: Groups<'_>, column: &Column) {
        let numbers = column.as_numbers();
        match numbers.kind() {
            NumberKind::I32 | NumberKind::I64 => add_as_64_bits(totals, groups, &convert(column, NumberKind::I64)),
            _ => add_all(totals, groups, numbers.bits::<i128>(), |value| value),
        }
    }
}

impl Total for I256 {
    fn plus(self, other: I256) -> I256 {
        self.wrapping_add(other)
    }

    fn add_column(totals: &mut [I256], groups: Groups<'_>, column: &Column) {
        add_all(totals, groups, column.as_numbers().bits::<I256>(), |value| value);
    }
}

impl Total for f64 {
    fn plus(self, other: f64) -> f64 {
        self + other
    }

    fn add_column(totals: &mut [f64], groups: Groups<'_>, column: &Column) {
        match (column.as_numbers().kind(), groups) {
            (NumberKind::F32, _) => add_all(totals, groups, column.as_slice::<f32>(), f64::from),
            (_, Groups::One { group, .. }) => {
                // Sixteen partial sums run as vectors, and round as ClickHouse's do.
                let (chunks, rest) = column.as_slice::<f64>().as_chunks::<16>();
                let mut lanes = [0.0; 16];
                for chunk in chunks {
                    lanes.iter_mut().zip(chunk).for_each(|(lane, value)| *lane += value);
                }
                let total = lanes.iter().fold(totals[group as usize], |total, lane| total + lane);
                totals[group as usize] = total + rest.iter().fold(0.0, |total, value| total + value);
            }
            _ => add_all(totals, groups, column.as_slice::<f64>(), |value| value),
        }
    }
}
