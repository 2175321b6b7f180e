//! Rows with equal keys.

use std::cmp::Ordering;

use headrace_columns::sort::{SortKey, SortOrder, compare_rows, sort_permutation};
use headrace_columns::{Column, Primitive};

/// The groups are in the order of their keys, and the rows of each in their own order.
pub(crate) struct KeyGroups {
    order: Vec<u32>,
    /// Where each group starts in `order`, and then where the last one ends.
    bounds: Vec<u32>,
}

impl KeyGroups {
    pub fn new(columns: &[Column], orders: impl Iterator<Item = SortOrder>, rows: usize) -> KeyGroups {
        let keys: Vec<SortKey> = orders.enumerate().map(|(column, order)| SortKey { column, order }).collect();
        let order = sort_permutation(columns, &keys, rows, None);
        let mut is_start = vec![false; rows];
        columns.iter().for_each(|column| mark_changes(column, &order, &mut is_start));
        let starts = (0..rows).filter(|&place| place == 0 || is_start[place]);
        KeyGroups { bounds: starts.chain([rows]).map(|place| place as u32).collect(), order }
    }

    pub fn ascending(columns: &[Column], rows: usize) -> KeyGroups {
        KeyGroups::new(columns, columns.iter().map(|_| SortOrder::ASCENDING), rows)
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        self.bounds.windows(2).map(|ends| &self.order[ends[0] as usize..ends[1] as usize])
    }

    pub fn first_rows(&self) -> Vec<u32> {
        self.iter().map(|rows| rows[0]).collect()
    }

    /// The number of each row's group.
    pub fn numbers(&self) -> Vec<u32> {
        let mut numbers = vec![0; self.order.len()];
        self.iter().zip(0..).for_each(|(rows, number)| rows.iter().for_each(|&row| numbers[row as usize] = number));
        numbers
    }
}

fn mark_changes(column: &Column, order: &[u32], is_start: &mut [bool]) {
    fn mark(order: &[u32], is_start: &mut [bool], differ: impl Fn(usize, usize) -> bool) {
        for (pair, is_start) in order.windows(2).zip(is_start.iter_mut().skip(1)) {
            *is_start = *is_start || differ(pair[0] as usize, pair[1] as usize);
        }
    }
    fn mark_values<T: Primitive>(values: &[T], order: &[u32], is_start: &mut [bool]) {
        mark(order, is_start, |a, b| values[a] != values[b]);
    }
    let integers = if let Column::Number(numbers) = column { Some(numbers) } else { None };
    match integers.filter(|numbers| !numbers.kind().is_float()).map(|numbers| (numbers, numbers.kind().width())) {
        Some((numbers, 2)) => mark_values(numbers.bits::<u16>(), order, is_start),
        Some((numbers, 4)) => mark_values(numbers.bits::<u32>(), order, is_start),
        Some((numbers, 8)) => mark_values(numbers.bits::<u64>(), order, is_start),
        _ => mark(order, is_start, |a, b| compare_rows(column, a, column, b, Ordering::Greater).is_ne()),
    }
}
