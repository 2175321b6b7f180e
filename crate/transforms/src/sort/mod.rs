//! ORDER BY. Each stream sorts runs, or keeps only its best rows under a limit; the runs are then cut into ranges of
//! keys, which are merged side by side and given out in turn. Runs that outgrow memory wait in the temporary file.

mod merging;
mod partial;
mod spilled;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use headrace_columns::sort::{SortKey, sort_permutation};
use headrace_columns::{Chunk, Column};
use headrace_filters::Boundary;
use headrace_pipeline::{Pipe, Transform};
use merging::MergingSortedTransform;
use partial::PartialSortingTransform;

use crate::spill::Budget;

pub struct SortDescription {
    /// At least one.
    pub keys: Vec<SortKey>,
    /// Only this many of the first rows are needed.
    pub limit: Option<usize>,
    /// For each value of this many of the keys, only that many of the first rows are needed.
    pub limit_by: Option<(usize, u64)>,
    /// Each stream comes sorted by this many of the keys, so under a limit it need not be read to its end.
    pub sorted_prefix: usize,
    /// Under a limit, the boundary by which the streams and the scan drop rows that cannot be among the first.
    pub boundary: Arc<Boundary>,
    pub block_rows: usize,
    pub budget: Budget,
}

/// Leaves one stream. Equal rows of one input stream keep their order.
pub fn add_sorting(pipe: &mut Pipe, description: SortDescription, threads: usize) {
    let header = pipe.header().clone();
    let description = Arc::new(description);
    let streams = pipe.stream_count();
    let has_spilled = Arc::new(AtomicBool::new(false));
    let partial = || PartialSortingTransform::new(description.clone(), streams, has_spilled.clone()).into_processor();
    pipe.add_per_stream(header.clone(), partial);
    let merging = MergingSortedTransform::new(header.clone(), description, threads, has_spilled);
    pipe.add_transform(header, Box::new(merging), 1);
}

fn sorted(chunks: &[Chunk], keys: &[SortKey], limit: Option<usize>) -> Chunk {
    let all = Chunk::concat(chunks);
    all.take(&sort_permutation(all.columns(), keys, all.rows(), limit))
}

/// The first number in the range that fails a test which all before it pass.
pub(crate) fn partition_point(mut range: Range<usize>, passes: impl Fn(usize) -> bool) -> usize {
    while range.start < range.end {
        let middle = range.start.midpoint(range.end);
        if passes(middle) { range.start = middle + 1 } else { range.end = middle }
    }
    range.start
}

/// A byte for each row: 1 where the columns differ from the row before, and in the first row.
pub fn run_starts(columns: &[Column], rows: usize) -> Vec<u8> {
    let mut starts = vec![0; rows];
    starts[..rows.min(1)].fill(1);
    if rows > 1 {
        for column in columns {
            match column {
                Column::Const(_) => {}
                Column::Number(numbers) if !numbers.kind().is_float() => {
                    headrace_columns::with_bits!(numbers.kind(), T => mark_changes(numbers.bits::<T>(), &mut starts))
                }
                Column::Dictionary(coded) if coded.dictionary.is_sorted() => mark_changes(&coded.codes, &mut starts),
                Column::Nullable(nullable) => {
                    let changes = run_starts(std::slice::from_ref(&nullable.values), rows);
                    let changes = changes.iter().zip(&*nullable.nulls).map(|(change, null)| change & !null);
                    starts.iter_mut().zip(changes).for_each(|(start, change)| *start |= change);
                    mark_changes(&nullable.nulls, &mut starts);
                }
                _ => {
                    let order = headrace_columns::sort::SortOrder::ASCENDING;
                    (1..rows)
                        .for_each(|row| starts[row] |= u8::from(order.compare(column, row - 1, column, row).is_ne()));
                }
            }
        }
    }
    starts
}

fn mark_changes<T: PartialEq>(values: &[T], starts: &mut [u8]) {
    let pairs = values.iter().zip(&values[1..]);
    starts[1..].iter_mut().zip(pairs).for_each(|(start, (before, value))| *start |= u8::from(before != value));
}
