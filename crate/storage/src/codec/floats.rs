//! Floats that are decimals of few digits, such as prices, are stored as those digits.

use std::ops::Range;

use headrace_columns::{Buffer, Column, NumberColumn, NumberKind};

use super::{Node, NodeWriter, Picked, integers, tag};

const POWERS_OF_TEN: [f64; 8] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
/// Adding this leaves the nearest integer in a float's low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;

pub(super) fn divisor(node: Node<'_>) -> f64 {
    POWERS_OF_TEN[usize::from(node.parameter())]
}

fn digits_of(value: f64, power: f64) -> i32 {
    (value * power + ROUNDER).to_bits() as i32
}

/// Whether dividing their digits gives the same bits again, which it does not for NaN, -0 and large numbers.
fn are_exact(values: &[f64], power: f64) -> bool {
    let lost = |&value: &f64| (f64::from(digits_of(value, power)) / power).to_bits() ^ value.to_bits();
    values.chunks(64).all(|values| values.iter().fold(0, |bits, value| bits | lost(value)) == 0)
}

pub(super) fn write(out: &mut NodeWriter, numbers: &NumberColumn) {
    let values = numbers.values::<f64>();
    let Some(scale) = POWERS_OF_TEN.iter().position(|&power| are_exact(values, power)) else {
        return integers::write(out, numbers);
    };
    let digits: Buffer<i32> = values.iter().map(|&value| digits_of(value, POWERS_OF_TEN[scale])).collect();
    out.node(tag::DECIMAL, NumberKind::F64, scale as u8, values.len(), &mut |out| {
        integers::write(out, &digits.clone().into())
    });
}

pub(super) fn read(node: Node<'_>, rows: Range<usize>, picked: Picked<'_>) -> Column {
    let digits = integers::read::<u32>(node.child(), rows, picked);
    let power = divisor(node);
    let whole = digits.iter().map(|&digits| f64::from(digits as i32));
    if node.parameter() == 0 { whole.collect() } else { whole.map(|digits| digits / power).collect() }
}
