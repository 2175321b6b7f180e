//! Cutting sorted parts into ranges of keys, each small enough to merge at once and independent of the others.

use std::ops::Range;
use std::sync::Arc;

use headrace_columns::sort::{SortKey, compare_by_keys, sort_permutation};
use headrace_columns::{Chunk, Column};
use headrace_filters::Selection;

use crate::Part;

const SAMPLES_PER_RANGE: usize = 8;
const MAX_SAMPLES: usize = 4096;

/// Some rows of a part. The selection counts from the start of the range.
pub(crate) struct Piece {
    pub part: Arc<Part>,
    pub rows: Range<usize>,
    pub selection: Selection,
}

impl Piece {
    pub fn read(&self, column: usize) -> Column {
        self.part.columns[column].select(self.rows.clone(), &self.selection)
    }
}

pub(crate) struct KeyRanges {
    /// Oldest first, each with the rows of it that matter.
    parts: Vec<(Arc<Part>, Vec<Range<usize>>)>,
    key_columns: Vec<usize>,
    /// Over the columns of `bounds`.
    order: Vec<SortKey>,
    /// The key at which each range but the first starts.
    bounds: Chunk,
}

impl KeyRanges {
    /// A range has about `rows_per_range` rows, unless one key has more.
    pub fn new(parts: Vec<(Arc<Part>, Vec<Range<usize>>)>, key: &[SortKey], rows_per_range: usize) -> KeyRanges {
        let key_columns: Vec<usize> = key.iter().map(|key| key.column).collect();
        let order: Vec<SortKey> = key.iter().enumerate().map(|(column, key)| SortKey { column, ..*key }).collect();
        let rows: usize = parts.iter().flat_map(|(_, runs)| runs).map(Range::len).sum();
        let mut bounds = Chunk::default();
        if rows > rows_per_range && !key.is_empty() {
            let stride = (rows_per_range / SAMPLES_PER_RANGE).max(rows / MAX_SAMPLES).max(1);
            let samples_of = |(part, runs): &(Arc<Part>, Vec<Range<usize>>)| {
                let picked = runs.iter().flat_map(|run| run.clone().step_by(stride)).map(|row| row as u32);
                let selection = Selection::Rows(picked.collect());
                let columns = key_columns.iter().map(|&column| part.columns[column].select(0..part.rows, &selection));
                Chunk::new(columns.collect(), selection.len())
            };
            let samples = Chunk::concat(&parts.iter().map(samples_of).collect::<Vec<_>>());
            let sorted = sort_permutation(samples.columns(), &order, samples.rows(), None);
            bounds = samples.take(&sorted.into_iter().step_by(SAMPLES_PER_RANGE).skip(1).collect::<Vec<_>>());
        }
        KeyRanges { parts, key_columns, order, bounds }
    }

    pub fn len(&self) -> usize {
        self.bounds.rows() + 1
    }

    pub fn pieces(&self, range: usize) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for (part, runs) in &self.parts {
            let (start, end) = (self.start_in(part, range), self.start_in(part, range + 1));
            let shared = runs.iter().map(|run| run.start.max(start)..run.end.min(end)).filter(|rows| !rows.is_empty());
            pieces.extend(shared.map(|rows| Piece { part: part.clone(), selection: Selection::All(rows.len()), rows }));
        }
        pieces
    }

    fn start_in(&self, part: &Part, range: usize) -> usize {
        if range == 0 || range == self.len() {
            return if range == 0 { 0 } else { part.rows };
        }
        let (mut low, mut high) = (0, part.rows);
        while low < high {
            let middle = low.midpoint(high);
            let key: Vec<Column> =
                self.key_columns.iter().map(|&column| part.columns[column].read(middle..middle + 1)).collect();
            match compare_by_keys(&self.order, &key, 0, self.bounds.columns(), range - 1).is_lt() {
                true => low = middle + 1,
                false => high = middle,
            }
        }
        low
    }
}
