//! The order of rows: comparing two, and finding the permutation that sorts many.

mod packed;

use std::cmp::Ordering;
use std::ops::Range;

use crate::{Column, NumberColumn, NumberKind, Primitive, with_number};

/// NaN lies between the numbers and NULL, on whichever side NULL is, in either direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SortOrder {
    pub descending: bool,
    pub nulls_first: bool,
}

impl SortOrder {
    /// Ascending, NULLs last.
    pub const ASCENDING: SortOrder = SortOrder { descending: false, nulls_first: false };

    /// The exact opposite order.
    pub fn reversed(self) -> SortOrder {
        SortOrder { descending: !self.descending, nulls_first: !self.nulls_first }
    }

    /// Compares rows of two columns of one type, in any encodings.
    #[inline]
    pub fn compare(self, a: &Column, a_row: usize, b: &Column, b_row: usize) -> Ordering {
        let null = if self.descending == self.nulls_first { Ordering::Greater } else { Ordering::Less };
        let ascending = compare_rows(a, a_row, b, b_row, null);
        if self.descending { ascending.reverse() } else { ascending }
    }
}

/// A column of a chunk, by position, and its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SortKey {
    pub column: usize,
    pub order: SortOrder,
}

/// Compares rows of two chunks of one header.
pub fn compare_by_keys(keys: &[SortKey], a: &[Column], a_row: usize, b: &[Column], b_row: usize) -> Ordering {
    first_difference(keys.iter().map(|key| key.order.compare(&a[key.column], a_row, &b[key.column], b_row)))
}

fn first_difference(mut orderings: impl Iterator<Item = Ordering>) -> Ordering {
    orderings.find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
}

/// The ascending order of two rows. `null` is how NULL and NaN compare with an ordinary value.
pub fn compare_rows(a: &Column, a_row: usize, b: &Column, b_row: usize, null: Ordering) -> Ordering {
    let by_nullness = |a_is_null: bool, b_is_null: bool| match (a_is_null, b_is_null) {
        (true, false) => null,
        (false, true) => null.reverse(),
        _ => Ordering::Equal,
    };
    match (a, b) {
        (Column::Number(a), Column::Number(b)) => with_number!(a.kind(), T => {
            let (x, y) = (a.values::<T>()[a_row], b.values::<T>()[b_row]);
            x.partial_cmp(&y).unwrap_or_else(|| by_nullness(x.partial_cmp(&x).is_none(), y.partial_cmp(&y).is_none()))
        }),
        (Column::Const(a), _) => compare_rows(&a.value, 0, b, b_row, null),
        (_, Column::Const(b)) => compare_rows(a, a_row, &b.value, 0, null),
        (Column::Nullable(_), _) | (_, Column::Nullable(_)) => match (a.is_null_at(a_row), b.is_null_at(b_row)) {
            (false, false) => compare_rows(a.split_nulls().0, a_row, b.split_nulls().0, b_row, null),
            (a_is_null, b_is_null) => by_nullness(a_is_null, b_is_null),
        },
        (Column::Dictionary(a), Column::Dictionary(b))
            if a.dictionary.is_sorted() && a.dictionary.id() == b.dictionary.id() =>
        {
            a.codes[a_row].cmp(&b.codes[b_row])
        }
        (Column::Array(a), Column::Array(b)) => {
            let pairs = a.range(a_row).zip(b.range(b_row));
            first_difference(pairs.map(|(x, y)| compare_rows(&a.values, x, &b.values, y, null)))
                .then(a.range(a_row).len().cmp(&b.range(b_row).len()))
        }
        (Column::Tuple(a), Column::Tuple(b)) => {
            first_difference(a.fields.iter().zip(&b.fields).map(|(x, y)| compare_rows(x, a_row, y, b_row, null)))
        }
        _ => a.string_at(a_row).cmp(b.string_at(b_row)),
    }
}

/// The rows in sorted order, or only the first `limit` of them. Equal rows keep their order.
pub fn sort_permutation(columns: &[Column], keys: &[SortKey], rows: usize, limit: Option<usize>) -> Vec<u32> {
    let limit = limit.map_or(rows, |limit| limit.min(rows));
    let mut sorter = Sorter { permutation: (0..rows as u32).collect(), limit, ranked: Vec::new(), is_last_key: false };
    let mut ties = Vec::new();
    // Picking a few rows is faster than sorting all, however that is done.
    let packed = (limit > rows / 8).then(|| packed::sort_by_leading_keys(columns, keys, rows)).flatten();
    let keys_done = packed.as_ref().map_or(0, |packed| packed.2);
    match packed {
        Some((packed, row_bits, _)) => {
            sorter
                .permutation
                .iter_mut()
                .zip(&packed)
                .for_each(|(row, packed)| *row = (packed & ((1 << row_bits) - 1)) as u32);
            let runs = packed.chunk_by(|a, b| a >> row_bits == b >> row_bits).take(if keys_done < keys.len() {
                rows
            } else {
                0
            });
            runs.fold(0, |start, run| {
                sorter.note_tie(start..start + run.len(), &mut ties);
                start + run.len()
            });
        }
        None => sorter.note_tie(0..rows, &mut ties),
    }
    for (position, key) in keys.iter().enumerate().skip(keys_done) {
        sorter.is_last_key = position + 1 == keys.len() && matches!(columns[key.column], Column::Number(_));
        ties = sorter.sort_ranges(ties, &columns[key.column], key.order);
    }
    sorter.permutation.truncate(limit);
    sorter.permutation
}

/// Sorts by one column at a time, each only within the ranges of rows that the earlier ones left tied.
/// Values become 64-bit ranks first, so one sort of plain integers serves nearly every type.
struct Sorter {
    permutation: Vec<u32>,
    limit: usize,
    /// The rank above the row number, which breaks ties and so makes the sort stable.
    ranked: Vec<u128>,
    /// Whether equal ranks mean equal rows.
    is_last_key: bool,
}

type Ranges = Vec<Range<usize>>;

/// The bytes of a string that one rank holds. The eighth byte counts them, so that "a" comes before "a\0".
const BYTES_PER_RANK: usize = 7;

impl Sorter {
    fn note_tie(&self, range: Range<usize>, ties: &mut Ranges) {
        if range.len() > 1 && range.start < self.limit {
            ties.push(range);
        }
    }

    fn sort_ranges(&mut self, ranges: Ranges, column: &Column, order: SortOrder) -> Ranges {
        let flip = if order.descending { u64::MAX } else { 0 };
        match column {
            _ if ranges.is_empty() => ranges,
            Column::Const(_) => ranges,
            Column::Number(numbers) if numbers.kind().width() <= 8 => self.sort_numbers(ranges, numbers, order),
            Column::Dictionary(coded) if coded.dictionary.is_sorted() => {
                self.sort_by_rank(ranges, |row| u64::from(coded.codes[row]) ^ flip)
            }
            Column::String(_) | Column::Dictionary(_) => self.sort_strings(ranges, column, flip),
            Column::Tuple(tuple) => {
                tuple.fields.iter().fold(ranges, |ties, field| self.sort_ranges(ties, field, order))
            }
            Column::Nullable(nullable) => {
                let ties = self.sort_by_rank(ranges, |row| u64::from((nullable.nulls[row] != 0) != order.nulls_first));
                let (mut null_ties, value_ties): (Ranges, Ranges) =
                    ties.into_iter().partition(|tie| nullable.nulls[self.permutation[tie.start] as usize] != 0);
                null_ties.extend(self.sort_ranges(value_ties, &nullable.values, order));
                null_ties
            }
            _ => self.sort_by_comparing(ranges, column, order),
        }
    }

    fn sort_numbers(&mut self, ranges: Ranges, numbers: &NumberColumn, order: SortOrder) -> Ranges {
        let flip = if order.descending { u64::MAX } else { 0 };
        let float_rank = |value: f64| match (value + 0.0).to_bits() {
            _ if value.is_nan() => u64::from(!order.nulls_first).wrapping_neg(),
            bits => bits ^ ((bits as i64 >> 63) as u64 | 1 << 63) ^ flip,
        };
        match numbers.kind() {
            NumberKind::F32 => self.sort_values(ranges, numbers.values::<f32>(), |value| float_rank(value.into())),
            NumberKind::F64 => self.sort_values(ranges, numbers.values::<f64>(), float_rank),
            kind => {
                let flip = flip ^ u64::from(!kind.is_unsigned()) << (8 * kind.width() - 1);
                with_number!(NumberKind::integer(false, kind.width()), [U8 = u8, U16 = u16, U32 = u32],
                    T => self.sort_values(ranges, numbers.bits::<T>(), |bits| u64::from(bits) ^ flip),
                    _ => self.sort_values(ranges, numbers.bits::<u64>(), |bits| bits ^ flip))
            }
        }
    }

    fn sort_values<T: Primitive>(&mut self, ranges: Ranges, values: &[T], rank: impl Fn(T) -> u64) -> Ranges {
        self.sort_by_rank(ranges, |row| rank(values[row]))
    }

    fn sort_strings(&mut self, mut ranges: Ranges, column: &Column, flip: u64) -> Ranges {
        let mut equal = Vec::new();
        let mut depth = 0;
        while !ranges.is_empty() {
            let ties = self.sort_by_rank(ranges, |row| string_rank(&column.string_at(row)[depth..]) ^ flip);
            depth += BYTES_PER_RANK;
            let goes_on = |tie: &Range<usize>| column.string_at(self.permutation[tie.start] as usize).len() > depth;
            let ended: Ranges;
            (ranges, ended) = ties.into_iter().partition(goes_on);
            equal.extend(ended);
        }
        equal
    }

    fn sort_by_rank(&mut self, ranges: Ranges, rank: impl Fn(usize) -> u64) -> Ranges {
        let mut ties = Vec::new();
        for range in ranges {
            let rows = &self.permutation[range.clone()];
            self.ranked.clear();
            self.ranked.extend(rows.iter().map(|&row| u128::from(rank(row as usize)) << 64 | u128::from(row)));
            self.sort_ranked(range.start, &mut ties);
        }
        ties
    }

    #[inline(never)]
    fn sort_ranked(&mut self, start: usize, ties: &mut Ranges) {
        let wanted = self.limit - start;
        if wanted < self.ranked.len() / 2 {
            // Rows that tie with the last one wanted may still overtake it on a later key.
            let last_rank = *self.ranked.select_nth_unstable(wanted - 1).1 >> 64;
            match self.is_last_key {
                true => self.ranked.truncate(wanted),
                false => self.ranked.retain(|ranked| ranked >> 64 <= last_rank),
            }
        }
        self.ranked.sort_unstable();
        self.permutation[start..].iter_mut().zip(&self.ranked).for_each(|(row, ranked)| *row = *ranked as u32);
        let mut position = start;
        for run in self.ranked.chunk_by(|a, b| a >> 64 == b >> 64) {
            self.note_tie(position..position + run.len(), ties);
            position += run.len();
        }
    }

    fn sort_by_comparing(&mut self, ranges: Ranges, column: &Column, order: SortOrder) -> Ranges {
        let compare = |a: &u32, b: &u32| order.compare(column, *a as usize, column, *b as usize);
        let mut ties = Vec::new();
        for range in ranges {
            self.permutation[range.clone()].sort_unstable_by(|a, b| compare(a, b).then(a.cmp(b)));
            let mut position = range.start;
            for run in self.permutation[range].chunk_by(|a, b| compare(a, b).is_eq()) {
                self.note_tie(position..position + run.len(), &mut ties);
                position += run.len();
            }
        }
        ties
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
