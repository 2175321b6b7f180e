//! What a table's engine does with rows of equal keys. `merge_modes/` carries it out.

use std::sync::Arc;

use headrace_columns::{Chunk, DataType, Result, bail};
use headrace_functions::aggregate::AggregateFunction;

/// What an engine does with rows of equal keys, like ClickHouse's `MergingParams`. The numbers are positions in the
/// table's header.
#[derive(Clone)]
pub enum MergeMode {
    /// The last row of the highest version stays.
    Replacing {
        version: Option<usize>,
        is_deleted: Option<usize>,
    },
    Collapsing {
        sign: usize,
    },
    /// The version is part of the sorting key.
    VersionedCollapsing {
        sign: usize,
    },
    /// The Summing, Aggregating and Coalescing engines.
    Combining(Sums),
}

impl MergeMode {
    /// The columns that say what happens to a row.
    pub fn control_columns(&self) -> Vec<usize> {
        match *self {
            MergeMode::Replacing { version, is_deleted } => version.into_iter().chain(is_deleted).collect(),
            MergeMode::Collapsing { sign } | MergeMode::VersionedCollapsing { sign } => vec![sign],
            MergeMode::Combining(_) => Vec::new(),
        }
    }

    /// Whether FINAL gives all the rows of a part that is already merged.
    pub(crate) fn final_keeps_merged_rows(&self) -> bool {
        !matches!(self, MergeMode::Replacing { is_deleted: Some(_), .. } | MergeMode::Collapsing { .. })
    }

    /// Fails for rows that could not be merged later.
    pub(crate) fn check(&self, chunk: &Chunk) -> Result<()> {
        let column = |position: usize| chunk.columns()[position].flat();
        match *self {
            MergeMode::Replacing { is_deleted: Some(flag), .. }
                if column(flag).as_slice::<u8>().iter().any(|&value| value > 1) =>
            {
                bail!(INCORRECT_DATA, "The column that marks deleted rows must be 0 or 1")
            }
            MergeMode::Collapsing { sign } | MergeMode::VersionedCollapsing { sign }
                if column(sign).as_slice::<i8>().iter().any(|value| value.unsigned_abs() != 1) =>
            {
                bail!(INCORRECT_DATA, "The sign column must be 1 or -1")
            }
            _ => Ok(()),
        }
    }
}

#[derive(Clone)]
pub enum Combination {
    /// The function's result, of this type, takes the place of the values.
    Values(Arc<dyn AggregateFunction>, DataType),
    /// The column holds states of the function.
    States(Arc<dyn AggregateFunction>),
}

/// How each column is combined. The numbers are positions in the table's header. A column that is not listed keeps its
/// first value.
#[derive(Clone, Default)]
pub struct Sums {
    pub columns: Vec<(usize, Combination)>,
    /// Arrays side by side: those without a combination are the key, by which the others are summed.
    pub maps: Vec<Vec<(usize, Option<Combination>)>>,
    /// Whether a row is dropped when all its sums are zero.
    pub drops_zeros: bool,
}
