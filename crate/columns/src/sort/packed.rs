//! Radix sort by numeric keys. A row's keys become order-preserving integers, or *ranks*, which are packed into one
//! word.

use super::{SortKey, SortOrder};
use crate::slices::Effort;
use crate::{Column, NumberKind, has_ones, with_number};

/// The fewest rows to sort this way. For fewer, the histograms cost more than they save.
const MIN_ROWS: usize = 512;
const DIGIT_BITS: u32 = 11;
/// If a key does not fit, only its first bits are packed. This many bits in all leave few rows tied.
const PREFIX_BITS: u32 = 3 * DIGIT_BITS;

/// An unsigned integer for each row that sorts as the row does. The minimum is subtracted, so that they take few bits.
fn ranks(column: &Column, order: SortOrder) -> Option<Vec<u64>> {
    let mut ranks: Vec<u64> = match column {
        Column::Const(_) => vec![0; column.len()],
        Column::Dictionary(coded) if coded.dictionary.is_sorted() => {
            coded.codes.iter().map(|&code| code.into()).collect()
        }
        Column::Number(numbers) if numbers.kind() == NumberKind::F64 => float_ranks(numbers.values::<f64>())?,
        Column::Number(numbers) if numbers.kind() == NumberKind::F32 => float_ranks(numbers.values::<f32>())?,
        Column::Number(numbers) => {
            with_number!(numbers.kind(), [U8 = u8, U16 = u16, U32 = u32, I8 = i8, I16 = i16, I32 = i32, I64 = i64],
                T => numbers.values::<T>().iter().map(|&number| number as u64 ^ 1 << 63).collect(),
                _ => with_number!(numbers.kind(), [U64 = u64], T => numbers.values::<T>().to_vec(), _ => return None)
            )
        }
        Column::Nullable(nullable) if !has_ones(&nullable.nulls) => return ranks(&nullable.values, order),
        Column::Nullable(nullable) => {
            let values = ranks(&nullable.values, order)?;
            let null_rank = if order.nulls_first { 0 } else { values.iter().max()?.checked_add(2)? };
            let ranked = values
                .iter()
                .zip(&*nullable.nulls)
                .map(|(&rank, &null)| if null == 0 { rank.checked_add(1) } else { Some(null_rank) });
            return ranked.collect();
        }
        _ => return None,
    };
    let (least, most) = ranks.iter().fold((u64::MAX, 0), |(least, most), &rank| (rank.min(least), rank.max(most)));
    ranks.iter_mut().for_each(|rank| *rank = if order.descending { most - *rank } else { *rank - least });
    Some(ranks)
}

/// `None` if there is a NaN, whose place in the order depends on that of NULL.
fn float_ranks<T: Copy + Into<f64>>(values: &[T]) -> Option<Vec<u64>> {
    let mut has_nan = false;
    let rank_of = |&value: &T| {
        let value: f64 = value.into();
        has_nan |= value.is_nan();
        let bits = (value + 0.0).to_bits();
        bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
    };
    let ranks = values.iter().map(rank_of).collect();
    (!has_nan).then_some(ranks)
}

pub(super) struct PackedOrder {
    /// In sorted order, a word for each row: its packed ranks above its row number.
    pub entries: Vec<u64>,
    /// How many low bits of an entry are the row number.
    pub row_bits: u32,
    /// How many keys were packed whole. A prefix of the next one may have been used too.
    pub keys_done: usize,
}

/// Sorts by as many leading keys as fit a word. Equal rows keep their order.
pub(super) async fn sort_by_leading_keys(
    columns: &[Column],
    keys: &[SortKey],
    rows: usize,
    effort: &mut Effort,
) -> Option<PackedOrder> {
    let row_bits = Some(rows).filter(|&rows| rows >= MIN_ROWS)?.next_power_of_two().ilog2();
    let mut packed = vec![0u64; rows];
    let mut bits = 0;
    let mut fitting = 0;
    for key in keys {
        let Some(ranks) = ranks(&columns[key.column], key.order) else { break };
        effort.spend(rows / 2).await;
        let all_bits = ranks.iter().fold(0, |all, rank| all | rank);
        // Low bits that are zero in every rank are dropped. Whole numbers in floats have many.
        let zero_bits = all_bits.trailing_zeros() % 64;
        let key_bits = 64 - all_bits.leading_zeros() - zero_bits;
        let fits = bits + key_bits + row_bits <= 64 && key_bits <= PREFIX_BITS + DIGIT_BITS;
        let kept_bits = if fits { key_bits } else { PREFIX_BITS.min(64 - row_bits).saturating_sub(bits).min(key_bits) };
        let dropped_bits = zero_bits + key_bits - kept_bits;
        if kept_bits > 0 {
            packed
                .iter_mut()
                .zip(ranks)
                .for_each(|(packed, rank)| *packed = *packed << kept_bits | rank >> dropped_bits);
        }
        (bits, fitting) = (bits + kept_bits, fitting + usize::from(fits));
        effort.spend(rows / 4).await;
        if !fits {
            break;
        }
    }
    if fitting == 0 && bits == 0 {
        return None;
    }
    packed.iter_mut().zip(0..).for_each(|(packed, row)| *packed = *packed << row_bits | row);
    if !packed.is_sorted() {
        let mut spare = vec![0; rows];
        let digit_bits = bits.div_ceil(bits.div_ceil(DIGIT_BITS));
        for shift in (row_bits..row_bits + bits).step_by(digit_bits as usize) {
            radix_pass(&packed, &mut spare, shift, digit_bits);
            std::mem::swap(&mut packed, &mut spare);
            effort.spend(rows / 2).await;
        }
    }
    Some(PackedOrder { entries: packed, row_bits, keys_done: fitting })
}

#[inline(never)]
fn radix_pass(from: &[u64], to: &mut [u64], shift: u32, digit_bits: u32) {
    let digit_of = |value: u64| (value >> shift) as usize & ((1 << digit_bits) - 1) & ((1 << DIGIT_BITS) - 1);
    let mut starts = [0u32; 1 << DIGIT_BITS];
    from.iter().for_each(|&value| starts[digit_of(value)] += 1);
    starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    for &value in from {
        let place = &mut starts[digit_of(value)];
        to[*place as usize] = value;
        *place += 1;
    }
}
