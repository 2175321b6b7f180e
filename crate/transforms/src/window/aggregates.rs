//! The common aggregates over frames, in linear time.

use std::ops::{Add, Range};

use headrace_columns::slices::{Effort, SLICE_ROWS};
use headrace_columns::sort::SortOrder;
use headrace_columns::{Column, DataType, NumberColumn, NumberKind, Primitive, Result};
use headrace_functions::aggregate::{are_small, sum_overflow, wide_sum_overflow};

use super::frames::Frames;

/// Frames up to this long are aggregated from left to right, so that floats round as they do in ClickHouse.
pub(super) const SHORT_FRAME: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinearAggregate {
    Count,
    /// The argument has the result's type, which is 64 or 128 bits wide. A sum that is not `checked` wraps around.
    Sum {
        checked: bool,
    },
    /// The argument is Float64.
    Average,
    Min,
    Max {
        nan_wins: bool,
    },
    First,
    Last,
}

/// An associative operation over each frame.
async fn slide<T: Copy>(
    values: &[T],
    frames: &Frames,
    empty: T,
    combine: impl Fn(T, T) -> T,
    effort: &mut Effort,
) -> Vec<T> {
    let mut results = Vec::new();
    for piece in &frames.pieces {
        let mut next = slide_over(values, piece, empty, &combine, effort).await;
        results.into_iter().zip(&mut next).for_each(|(before, value)| *value = combine(before, *value));
        results = next;
    }
    results
}

/// In linear time: the rows before a moving cut are aggregated backwards once, and those after it forwards.
async fn slide_over<T: Copy>(
    values: &[T],
    frames: &[Range<u32>],
    empty: T,
    combine: impl Fn(T, T) -> T,
    effort: &mut Effort,
) -> Vec<T> {
    let mut suffixes = values.to_vec();
    let mut start = 0;
    let mut cut = 0;
    let mut end = 0;
    let mut after_cut = empty;
    let mut aggregate_frame = |frame: &Range<u32>| {
        let frame = frame.start as usize..frame.end as usize;
        if frame.len() <= SHORT_FRAME {
            return values[frame].iter().fold(empty, |results, &value| combine(results, value));
        }
        // A bound of months moves back where the last days of a month all land on one.
        let moves_back = frame.start < std::mem::replace(&mut start, frame.start) || frame.end < end;
        if frame.start >= end || moves_back {
            (cut, end, after_cut) = (frame.start, frame.start, empty);
        } else if frame.start > cut {
            (frame.start..end - 1).rev().for_each(|row| suffixes[row] = combine(values[row], suffixes[row + 1]));
            (cut, after_cut) = (end, empty);
        }
        after_cut = values[end..frame.end].iter().fold(after_cut, |results, &value| combine(results, value));
        end = frame.end;
        if frame.start < cut { combine(suffixes[frame.start], after_cut) } else { after_cut }
    };
    let mut results = Vec::with_capacity(frames.len());
    for frames in frames.chunks(SLICE_ROWS) {
        effort.spend(frames.len()).await;
        results.extend(frames.iter().map(&mut aggregate_frame));
    }
    results
}

async fn sums<T: Primitive>(
    values: &[T],
    nulls: &[u8],
    frames: &Frames,
    add: impl Fn(T, T) -> T,
    effort: &mut Effort,
) -> Vec<T> {
    let or_zero = |(&value, &null): (&T, &u8)| if null == 0 { value } else { T::default() };
    let values: Vec<T> = values.iter().zip(nulls).map(or_zero).collect();
    effort.spend(values.len() / 4).await;
    slide(&values, frames, T::default(), add, effort).await
}

pub(super) async fn aggregate_frames(
    aggregate: LinearAggregate,
    args: &[Column],
    frames: &Frames,
    result_type: &DataType,
    effort: &mut Effort,
) -> Result<Column> {
    let Some(column) = args.first().map(Column::without_const) else {
        return Ok((0..frames.len()).map(|row| frames.of(row).map(|piece| piece.len() as u64).sum::<u64>()).collect());
    };
    let (values, nulls) = column.split_nulls();
    let nulls = nulls.cloned().unwrap_or_else(|| vec![0; frames.len()].into());
    let mut present_before = vec![0u32; frames.len() + 1];
    (0..frames.len()).for_each(|row| present_before[row + 1] = present_before[row] + u32::from(1 - nulls[row]));
    let present_in = |piece: Range<u32>| present_before[piece.end as usize] - present_before[piece.start as usize];
    let counts = || (0..frames.len()).map(|row| frames.of(row).map(present_in).sum::<u32>());
    effort.spend(frames.len() / 4).await;
    let results: Column = match aggregate {
        LinearAggregate::Count => return Ok(counts().map(u64::from).collect()),
        LinearAggregate::Average => {
            let sums = sums(values.as_slice::<f64>(), &nulls, frames, f64::add, effort).await;
            sums.into_iter().zip(counts()).map(|(sum, count)| sum / f64::from(count)).collect()
        }
        LinearAggregate::Sum { checked } => {
            let numbers = values.as_numbers();
            let bits: Column = match numbers.kind() {
                NumberKind::F64 => sums(values.as_slice::<f64>(), &nulls, frames, f64::add, effort).await.into(),
                NumberKind::U64 | NumberKind::I64 => {
                    if checked {
                        check_sums(numbers, &nulls, frames, effort).await?;
                    }
                    sums(numbers.bits(), &nulls, frames, u64::wrapping_add, effort).await.into()
                }
                _ => {
                    if checked {
                        check_wide_sums(numbers, &nulls, frames, effort).await?;
                    }
                    sums(numbers.bits(), &nulls, frames, u128::wrapping_add, effort).await.into()
                }
            };
            Column::Number(bits.as_numbers().reinterpret(numbers.kind()))
        }
        _ => {
            return Ok(
                column.take_or_default(&chosen_rows(aggregate, values, &nulls, frames, effort).await, result_type)
            );
        }
    };
    if result_type.is_nullable() {
        return Ok(Column::nullable(counts().map(|count| u8::from(count == 0)).collect::<Vec<u8>>(), results));
    }
    Ok(results)
}

/// Fails if the sum of a frame does not fit the 64 bits of its values.
async fn check_sums(numbers: &NumberColumn, nulls: &[u8], frames: &Frames, effort: &mut Effort) -> Result<()> {
    let bits = numbers.bits::<u64>();
    let is_signed = !numbers.kind().is_unsigned();
    if if is_signed { are_small::<true>(bits) } else { are_small::<false>(bits) } {
        return Ok(());
    }
    let widen = |bits: u64| if is_signed { i128::from(bits as i64) } else { i128::from(bits) } as u128;
    let wide: Vec<u128> = bits.iter().copied().map(widen).collect();
    let sums = sums(&wide, nulls, frames, u128::wrapping_add, effort).await;
    if sums.into_iter().all(|sum| widen(sum as u64) == sum) { Ok(()) } else { Err(sum_overflow()) }
}

/// The same for 128 bits. The upper and the lower halves are summed apart, and neither sum can wrap.
async fn check_wide_sums(numbers: &NumberColumn, nulls: &[u8], frames: &Frames, effort: &mut Effort) -> Result<()> {
    let bits = numbers.bits::<u128>();
    let is_signed = !numbers.kind().is_unsigned();
    let upper_half = |bits: u128| if is_signed { (bits as i128 >> 64) as u128 } else { bits >> 64 };
    if bits.iter().all(|&value| (upper_half(value) as i128).unsigned_abs() < 1 << 30) {
        return Ok(());
    }
    let (upper, lower): (Vec<u128>, Vec<u128>) =
        bits.iter().map(|&value| (upper_half(value), value << 64 >> 64)).unzip();
    let upper = sums(&upper, nulls, frames, u128::wrapping_add, effort).await;
    let lower = sums(&lower, nulls, frames, u128::wrapping_add, effort).await;
    let mut carried = upper.into_iter().zip(lower).map(|(upper, lower)| upper.wrapping_add(lower >> 64));
    if carried.all(|upper| upper_half(upper << 64) == upper) { Ok(()) } else { Err(wide_sum_overflow(numbers.kind())) }
}

async fn chosen_rows(
    aggregate: LinearAggregate,
    values: &Column,
    nulls: &[u8],
    frames: &Frames,
    effort: &mut Effort,
) -> Vec<u32> {
    // NaN sorts beside the NULLs, which are left out here.
    let order = SortOrder {
        descending: matches!(aggregate, LinearAggregate::Max { .. }),
        nulls_first: aggregate == LinearAggregate::Max { nan_wins: true },
    };
    let rows: Vec<u32> =
        nulls.iter().zip(0..).map(|(&null, row)| if null == 0 { row } else { Column::NO_ROW }).collect();
    let choose = |earlier: u32, later: u32| match aggregate {
        _ if earlier == Column::NO_ROW || later == Column::NO_ROW => earlier.min(later),
        LinearAggregate::First => earlier,
        LinearAggregate::Last => later,
        _ if order.compare(values, later as usize, values, earlier as usize).is_lt() => later,
        _ => earlier,
    };
    slide(&rows, frames, Column::NO_ROW, choose, effort).await
}
