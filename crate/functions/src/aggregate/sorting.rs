//! Putting a group's values in order.

use std::cmp::Ordering;

use headrace_columns::Column;
use headrace_columns::sort::{SortKey, SortOrder, compare_rows, sort_permutation};

pub(super) fn sorted_rows(values: &Column) -> Vec<u32> {
    sort_permutation(
        std::slice::from_ref(values),
        &[SortKey { column: 0, order: SortOrder::ASCENDING }],
        values.len(),
        None,
    )
}

/// The positions of the numbers in rising order. Equal ones keep theirs.
pub(crate) fn ascending(numbers: &[f64]) -> Vec<u32> {
    sorted_rows(&numbers.to_vec().into())
}

/// The rows of each distinct value, in the order of the values.
pub(super) fn equal_runs(values: &Column) -> Vec<Vec<u32>> {
    let is_equal = |&a: &u32, &b: &u32| compare_rows(values, a as usize, values, b as usize, Ordering::Greater).is_eq();
    sorted_rows(values).chunk_by(is_equal).map(Vec::from).collect()
}
