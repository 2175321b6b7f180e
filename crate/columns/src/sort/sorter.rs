//! Finding the permutation that sorts many rows.

use std::ops::Range;
use std::pin::Pin;

use super::packed::PackedOrder;
use super::{SortKey, SortOrder, packed};
use crate::slices::{Effort, SLICE_ROWS, slices_of};
use crate::{Column, NumberColumn, NumberKind, with_number};

/// [`sort_permutation`](super::sort_permutation).
pub async fn sort_in_slices(
    columns: &[Column],
    keys: &[SortKey],
    rows: usize,
    limit: Option<usize>,
    effort: &mut Effort,
) -> Vec<u32> {
    let limit = limit.map_or(rows, |limit| limit.min(rows));
    // Picking a few rows is faster than sorting all, however that is done.
    let packed = if limit > rows / 8 { packed::sort_by_leading_keys(columns, keys, rows, effort).await } else { None };
    let mut sorter = Sorter { permutation: Vec::new(), limit, ranked: Vec::new(), is_last_key: false, effort };
    let mut ties = Vec::new();
    let keys_done = packed.as_ref().map_or(0, |packed| packed.keys_done);
    match packed {
        Some(PackedOrder { entries, row_bits, .. }) => {
            sorter.permutation.extend(entries.iter().map(|entry| (entry & ((1 << row_bits) - 1)) as u32));
            if keys_done < keys.len() {
                entries.chunk_by(|a, b| a >> row_bits == b >> row_bits).fold(0, |start, run| {
                    sorter.note_tie(start..start + run.len(), &mut ties);
                    start + run.len()
                });
            }
        }
        None => {
            sorter.permutation.extend(0..rows as u32);
            sorter.note_tie(0..rows, &mut ties);
        }
    }
    sorter.effort.spend(rows / 4).await;
    for (position, key) in keys.iter().enumerate().skip(keys_done) {
        let column = &columns[key.column];
        sorter.is_last_key =
            position + 1 == keys.len() && matches!(column, Column::Number(numbers) if numbers.kind().width() <= 8);
        ties = sorter.sort_ranges(ties, column, key.order).await;
    }
    sorter.permutation.truncate(limit);
    sorter.permutation
}

/// Sorts by one column at a time, each only within the ranges of rows that the earlier ones left tied.
/// Values become 64-bit ranks first, so one sort of plain integers serves nearly every type.
struct Sorter<'a> {
    permutation: Vec<u32>,
    limit: usize,
    /// The rank above the row number, which breaks ties and so makes the sort stable.
    ranked: Vec<u128>,
    /// Whether equal ranks mean equal rows.
    is_last_key: bool,
    effort: &'a mut Effort,
}

type Ranges = Vec<Range<usize>>;

/// Appends a sort entry for each of some rows: its rank in the high half, and its row number in the low half.
type Ranking<'a> = Box<dyn Fn(&[u32], &mut Vec<u128>) + Send + Sync + 'a>;

fn ranking<'a>(rank: impl Fn(usize) -> u64 + Send + Sync + 'a) -> Ranking<'a> {
    Box::new(move |rows, ranked| {
        ranked.extend(rows.iter().map(|&row| u128::from(rank(row as usize)) << 64 | u128::from(row)))
    })
}

/// The ranking of numbers of up to 64 bits.
fn number_ranking(numbers: &NumberColumn, order: SortOrder) -> Ranking<'_> {
    fn of<'a, T: Copy + Sync>(values: &'a [T], rank: impl Fn(T) -> u64 + Send + Sync + 'a) -> Ranking<'a> {
        ranking(move |row| rank(values[row]))
    }
    let flip = if order.descending { u64::MAX } else { 0 };
    let float_rank = move |value: f64| match (value + 0.0).to_bits() {
        _ if value.is_nan() => u64::from(!order.nulls_first).wrapping_neg(),
        bits => bits ^ ((bits as i64 >> 63) as u64 | 1 << 63) ^ flip,
    };
    match numbers.kind() {
        NumberKind::F32 => of(numbers.values::<f32>(), move |value| float_rank(value.into())),
        NumberKind::F64 => of(numbers.values::<f64>(), float_rank),
        kind => {
            let flip = flip ^ u64::from(!kind.is_unsigned()) << (8 * kind.width() - 1);
            with_number!(NumberKind::integer(false, kind.width()), [U8 = u8, U16 = u16, U32 = u32],
                T => of(numbers.bits::<T>(), move |bits| u64::from(bits) ^ flip),
                _ => of(numbers.bits::<u64>(), move |bits| bits ^ flip))
        }
    }
}

/// The bytes of a string that one rank holds. The eighth byte counts them, so that "a" comes before "a\0".
const BYTES_PER_RANK: usize = 7;

impl Sorter<'_> {
    fn note_tie(&self, range: Range<usize>, ties: &mut Ranges) {
        if range.len() > 1 && range.start < self.limit {
            ties.push(range);
        }
    }

    fn sort_ranges<'a>(
        &'a mut self,
        mut ranges: Ranges,
        column: &'a Column,
        order: SortOrder,
    ) -> Pin<Box<dyn Future<Output = Ranges> + Send + 'a>> {
        let flip = if order.descending { u64::MAX } else { 0 };
        Box::pin(async move {
            match column {
                _ if ranges.is_empty() => ranges,
                Column::Const(_) => ranges,
                Column::Number(numbers) if numbers.kind().width() <= 8 => {
                    self.sort_by_rank(ranges, number_ranking(numbers, order)).await
                }
                Column::Number(numbers) if numbers.kind().width() == 16 => {
                    let wide = numbers.bits::<u128>();
                    let sign = u64::from(!numbers.kind().is_unsigned()) << 63;
                    for (shift, flip) in [(64, flip ^ sign), (0, flip)] {
                        ranges =
                            self.sort_by_rank(ranges, ranking(move |row| (wide[row] >> shift) as u64 ^ flip)).await;
                    }
                    ranges
                }
                Column::Dictionary(coded) if coded.dictionary.is_sorted() => {
                    self.sort_by_rank(ranges, ranking(|row| u64::from(coded.codes[row]) ^ flip)).await
                }
                Column::String(_) | Column::Dictionary(_) => self.sort_strings(ranges, column, flip).await,
                Column::Tuple(tuple) => {
                    for field in &tuple.fields {
                        ranges = self.sort_ranges(ranges, field, order).await;
                    }
                    ranges
                }
                Column::Nullable(nullable) => {
                    let by_nullness = ranking(|row| u64::from((nullable.nulls[row] != 0) != order.nulls_first));
                    let ties = self.sort_by_rank(ranges, by_nullness).await;
                    let (mut null_ties, value_ties): (Ranges, Ranges) =
                        ties.into_iter().partition(|tie| nullable.nulls[self.permutation[tie.start] as usize] != 0);
                    null_ties.extend(self.sort_ranges(value_ties, &nullable.values, order).await);
                    null_ties
                }
                _ => self.sort_by_comparing(ranges, column, order).await,
            }
        })
    }

    async fn sort_strings(&mut self, mut ranges: Ranges, column: &Column, flip: u64) -> Ranges {
        let mut equal = Vec::new();
        let mut depth = 0;
        while !ranges.is_empty() {
            let by_bytes = ranking(move |row| string_rank(&column.string_at(row)[depth..]) ^ flip);
            let ties = self.sort_by_rank(ranges, by_bytes).await;
            depth += BYTES_PER_RANK;
            let goes_on = |tie: &Range<usize>| column.string_at(self.permutation[tie.start] as usize).len() > depth;
            let ended: Ranges;
            (ranges, ended) = ties.into_iter().partition(goes_on);
            equal.extend(ended);
        }
        equal
    }

    async fn sort_by_rank(&mut self, ranges: Ranges, ranking: Ranking<'_>) -> Ranges {
        let mut ties = Vec::new();
        for range in ranges {
            self.ranked.clear();
            self.ranked.reserve(range.len());
            for rows in slices_of(range.clone()) {
                ranking(&self.permutation[rows.clone()], &mut self.ranked);
                self.effort.spend(rows.len()).await;
            }
            self.drop_unwanted(range.start);
            match self.ranked.len() {
                ..=SLICE_ROWS => self.ranked.sort_unstable(),
                _ => sort_by_halves(&mut self.ranked, u128::cmp, self.effort).await,
            }
            self.place_ranked(range.start, &mut ties);
        }
        ties
    }

    fn drop_unwanted(&mut self, start: usize) {
        let wanted = self.limit - start;
        if wanted < self.ranked.len() / 2 {
            // Rows that tie with the last one wanted may still overtake it on a later key.
            let last_rank = *self.ranked.select_nth_unstable(wanted - 1).1 >> 64;
            match self.is_last_key {
                true => self.ranked.truncate(wanted),
                false => self.ranked.retain(|ranked| ranked >> 64 <= last_rank),
            }
        }
    }

    fn place_ranked(&mut self, start: usize, ties: &mut Ranges) {
        self.permutation[start..].iter_mut().zip(&self.ranked).for_each(|(row, ranked)| *row = *ranked as u32);
        let mut position = start;
        for run in self.ranked.chunk_by(|a, b| a >> 64 == b >> 64) {
            self.note_tie(position..position + run.len(), ties);
            position += run.len();
        }
    }

    async fn sort_by_comparing(&mut self, ranges: Ranges, column: &Column, order: SortOrder) -> Ranges {
        let compare = |a: &u32, b: &u32| order.compare(column, *a as usize, column, *b as usize);
        let mut ties = Vec::new();
        for range in ranges {
            sort_by_halves(&mut self.permutation[range.clone()], |a, b| compare(a, b).then(a.cmp(b)), self.effort)
                .await;
            let mut position = range.start;
            for run in self.permutation[range].chunk_by(|a, b| compare(a, b).is_eq()) {
                self.note_tie(position..position + run.len(), &mut ties);
                position += run.len();
            }
        }
        ties
    }
}

/// Splits at the median until a half is short enough to sort between two pauses.
async fn sort_by_halves<T>(items: &mut [T], compare: impl Fn(&T, &T) -> std::cmp::Ordering, effort: &mut Effort) {
    let mut unsorted = vec![items];
    while let Some(items) = unsorted.pop() {
        effort.spend(items.len()).await;
        if items.len() <= SLICE_ROWS {
            items.sort_unstable_by(&compare);
        } else if !items.is_sorted_by(|a, b| compare(a, b).is_le()) {
            let (lower, _, upper) = items.select_nth_unstable_by(items.len() / 2, &compare);
            unsorted.extend([lower, upper]);
        }
    }
}

#[inline]
fn string_rank(rest: &[u8]) -> u64 {
    match rest.first_chunk() {
        Some(eight) => u64::from_be_bytes(*eight) | 0xff,
        None => rest
            .iter()
            .zip((8..64).step_by(8).rev())
            .fold(rest.len() as u64, |rank, (&byte, shift)| rank | u64::from(byte) << shift),
    }
}
