//! The order of rows: comparing two, and finding the permutation that sorts many.

mod packed;
mod sorter;

use std::cmp::Ordering;

pub use sorter::sort_in_slices;

use crate::Column;
use crate::slices::{Effort, at_once};
use crate::with_number;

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
    at_once(sort_in_slices(columns, keys, rows, limit, &mut Effort::default()))
}
