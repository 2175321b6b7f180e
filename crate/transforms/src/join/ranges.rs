//! Finding the rows that meet one or two inequalities, in logarithmic time for each row that is found.
//!
//! Each inequality is brought to the form `right's key <= left's bound`, on 64-bit words. The rows of a group are sorted
//! by the first key, so those that meet it are a prefix. A tree of minima of the second key leads to those among them that
//! meet both. For `t BETWEEN from AND to` it does not matter which side has the ranges.

use std::ops::Range;

use headrace_columns::keys::NOT_FOUND;
use headrace_columns::slices::{Effort, slices_of};
use headrace_columns::sort::{SortKey, SortOrder, sort_in_slices};
use headrace_columns::{Chunk, Column, NumberKind, with_number};

use super::Inequality;
use super::groups::{Groups, drop_null_rows};
use crate::sort::partition_point;

const ASCENDING: [SortKey; 1] = [SortKey { column: 0, order: SortOrder::ASCENDING }];

/// Turns the values of both sides of an inequality into words that compare as they do.
struct Scale {
    inequality: Inequality,
    /// For values that are wider than a word: those of the right side in order, among which a value has its rank.
    sorted: Option<Column>,
}

impl Scale {
    async fn new(inequality: Inequality, right: &Chunk, effort: &mut Effort) -> Scale {
        let column = &right.columns()[inequality.right];
        if matches!(column.slice(0, 1).flat().split_nulls().0, Column::Number(numbers) if numbers.kind().width() <= 8) {
            return Scale { inequality, sorted: None };
        }
        let order = sort_in_slices(std::slice::from_ref(column), &ASCENDING, column.len(), None, effort).await;
        Scale { inequality, sorted: Some(column.take_in_slices(&order, effort).await) }
    }

    /// What lies under a NULL counts as a value.
    fn words(&self, column: &Column) -> Vec<u64> {
        let mut words = match &self.sorted {
            Some(sorted) => (0..column.len()).map(|row| rank(sorted, column, row)).collect(),
            None => number_words(&column.flat()),
        };
        if self.inequality.left_is_less {
            words.iter_mut().for_each(|word| *word = !*word);
        }
        words
    }

    async fn keys(&self, right: &Chunk, effort: &mut Effort) -> Vec<u64> {
        let mut keys = Vec::with_capacity(right.rows());
        for rows in slices_of(0..right.rows()) {
            let column = right.columns()[self.inequality.right].slice(rows.start, rows.len());
            let words = self.words(&column).into_iter().enumerate();
            keys.extend(words.map(|(row, word)| if column.is_null_at(row) { u64::MAX } else { word }));
            effort.spend(rows.len()).await;
        }
        keys
    }

    /// The greatest key that each row on the left can match. A row that can match none loses its group.
    fn bounds(&self, left: &Chunk, groups: &mut [u32]) -> Vec<u64> {
        let column = &left.columns()[self.inequality.left];
        drop_null_rows(column, groups);
        let mut bounds = self.words(column);
        if !self.inequality.or_equal {
            for (bound, group) in bounds.iter_mut().zip(groups) {
                *group = if *bound == 0 { NOT_FOUND } else { *group };
                *bound = bound.saturating_sub(1);
            }
        }
        bounds
    }
}

/// Odd for a value that is among the sorted ones, and even for one that lies between two.
fn rank(sorted: &Column, column: &Column, row: usize) -> u64 {
    let compare = |place: usize| SortOrder::ASCENDING.compare(sorted, place, column, row);
    let place = partition_point(0..sorted.len(), |place| compare(place).is_lt());
    2 * place as u64 + u64::from(place < sorted.len() && compare(place).is_eq())
}

fn number_words(column: &Column) -> Vec<u64> {
    // NaN is the greatest, and the two zeros are one.
    let of_float = |value: f64| match (value + 0.0).to_bits() {
        _ if value.is_nan() => u64::MAX,
        bits if bits >> 63 == 1 => !bits,
        bits => bits | 1 << 63,
    };
    let numbers = column.split_nulls().0.as_numbers();
    with_number!(numbers.kind(), [U8 = u8, U16 = u16, U32 = u32, I8 = i8, I16 = i16, I32 = i32],
        T => numbers.values::<T>().iter().map(|&value| i64::from(value) as u64 ^ 1 << 63).collect(),
        _ => match numbers.kind() {
            NumberKind::I64 => numbers.values::<i64>().iter().map(|&value| value as u64 ^ 1 << 63).collect(),
            NumberKind::F32 => numbers.values::<f32>().iter().map(|&value| of_float(value.into())).collect(),
            NumberKind::F64 => numbers.values::<f64>().iter().map(|&value| of_float(value)).collect(),
            _ => numbers.values::<u64>().to_vec(),
        }
    )
}

pub(super) struct RangeIndex {
    scales: Vec<Scale>,
    /// The first key at each place.
    firsts: Vec<u64>,
    /// Node `n` is the least of nodes `2n` and `2n + 1`. The second half has the second key at each place.
    minima: Vec<u64>,
}

impl RangeIndex {
    /// It also arranges the groups, in the order that it needs.
    pub async fn new(
        inequalities: &[Inequality],
        right: &Chunk,
        groups: &mut Groups,
        group_of_row: &[u32],
        effort: &mut Effort,
    ) -> RangeIndex {
        let mut scales = Vec::new();
        let mut keys = Vec::new();
        for &inequality in inequalities.iter().take(2) {
            let scale = Scale::new(inequality, right, effort).await;
            keys.push(Column::from(scale.keys(right, effort).await));
            scales.push(scale);
        }
        let order = sort_in_slices(&keys[..1], &ASCENDING, right.rows(), None, effort).await;
        groups.arrange(group_of_row, Some(order), effort).await;
        let leaves = if keys.len() > 1 { right.rows().next_power_of_two() } else { 0 };
        let mut firsts = Vec::with_capacity(right.rows());
        let mut minima = vec![u64::MAX; 2 * leaves];
        for places in slices_of(0..right.rows()) {
            let by_place = |key: usize| places.clone().map(move |place| (place, key));
            let key_at = |(place, key): (usize, usize)| keys[key].as_slice::<u64>()[groups.row_at(place) as usize];
            firsts.extend(by_place(0).map(key_at));
            if leaves > 0 {
                by_place(1).for_each(|at| minima[leaves + at.0] = key_at(at));
            }
            effort.spend(2 * places.len()).await;
        }
        (1..leaves).rev().for_each(|node| minima[node] = minima[2 * node].min(minima[2 * node + 1]));
        RangeIndex { scales, firsts, minima }
    }

    /// For each inequality, the bound of each row on the left.
    pub fn bounds(&self, left: &Chunk, groups: &mut [u32]) -> Vec<Vec<u64>> {
        self.scales.iter().map(|scale| scale.bounds(left, groups)).collect()
    }

    /// Those of a group's places that meet the first inequality.
    pub fn prefix(&self, places: Range<usize>, bounds: &[Vec<u64>], row: usize) -> Range<usize> {
        places.start..places.start + self.firsts[places].partition_point(|&key| key <= bounds[0][row])
    }

    /// The first of the places that meets the second inequality, or else their end.
    pub fn next(&self, places: Range<usize>, bounds: &[Vec<u64>], row: usize) -> usize {
        let bound = match bounds.get(1).map(|bounds| bounds[row]) {
            Some(bound) if !places.is_empty() => bound,
            _ => return places.start,
        };
        let leaves = self.minima.len() / 2;
        let mut node = leaves + places.start;
        let mut height = 0;
        // Up and to the right, to the first subtree that has a match.
        while self.minima[node] > bound {
            node += 1;
            if (node << height) - leaves >= places.end {
                return places.end;
            }
            height += node.trailing_zeros();
            node >>= node.trailing_zeros();
        }
        while node < leaves {
            node = 2 * node + usize::from(self.minima[2 * node] > bound);
        }
        (node - leaves).min(places.end)
    }
}
