//! An immutable run of rows of one partition, sorted by the table's key and cut into granules.

mod blocks;
mod builder;
mod coder;
mod column;
mod gathering;
mod granules;
mod jobs;
mod lookups;
mod numbers;
mod partition;
mod shredding;
mod storing;
mod strings;
mod subcolumns;

use std::ops::Range;
use std::sync::Arc;

pub use builder::PartBuilder;
pub(crate) use builder::{MAX_PART_ROWS, max_part_bytes, rebuildable_bytes};
pub(crate) use column::PAGE_ROWS;
pub use column::{PartColumn, Summary};
use headrace_columns::Chunk;
pub(crate) use jobs::Jobs;
pub(crate) use lookups::{KeyIndex, PageFilters};
pub use partition::Partition;
pub(crate) use partition::Partitioner;
pub use storing::{Location, Vacated};

pub(crate) const GRANULE_ROWS: usize = 8192;

#[derive(Clone, Default)]
pub struct Part {
    pub rows: usize,
    /// Parts share the columns that a change has left alone.
    pub columns: Vec<Arc<PartColumn>>,
    pub partition: Arc<Partition>,
    pub lineage: Lineage,
    /// Whether its rows of equal keys are already merged by the engine's mode, so that doing it again would change nothing.
    pub is_merged: bool,
}

/// The numbers of the first and the last insert that a part holds, and how many merges deep it is.
#[derive(Clone, Copy, Default)]
pub struct Lineage {
    pub first: u64,
    pub last: u64,
    pub level: u64,
}

impl Lineage {
    pub(crate) fn of_insert(number: u64) -> Lineage {
        Lineage { first: number, last: number, level: 0 }
    }
}

impl Part {
    pub(crate) fn unindexed(chunk: &Chunk) -> Part {
        let columns = chunk.columns().iter().map(|column| PartColumn::unindexed(column.flat()));
        Part { rows: chunk.rows(), columns: columns.map(Arc::new).collect(), ..Part::default() }
    }

    pub fn name(&self) -> String {
        let Lineage { first, last, level } = self.lineage;
        format!("{}_{first}_{last}_{level}", self.partition.id)
    }

    pub fn granules(&self) -> usize {
        self.rows.div_ceil(GRANULE_ROWS)
    }

    /// The size of its encoded values, in memory or on a disk.
    pub fn byte_size(&self) -> u64 {
        self.columns.iter().map(|column| column.summary.encoded_bytes).sum()
    }

    pub(crate) fn plain_bytes(&self) -> u64 {
        self.columns.iter().map(|column| column.summary.plain_bytes).sum()
    }

    /// The rows of the granules whose byte in the mask is 1. Blocks end at multiples of their size, as pages do.
    pub(crate) fn blocks(&self, granules: &[u8], block_rows: usize) -> Vec<Range<usize>> {
        let mut blocks = Vec::new();
        let mut start = 0;
        for run in granules.chunk_by(|a, b| a == b) {
            let end = self.rows.min(start + run.len() * GRANULE_ROWS);
            if run[0] == 1 {
                let starts = (start - start % block_rows..end).step_by(block_rows);
                blocks.extend(starts.map(|first| first.max(start)..end.min(first + block_rows)));
            }
            start = end;
        }
        blocks
    }

    /// The rows of each granule.
    pub fn granule_rows(&self) -> Vec<Range<usize>> {
        self.blocks(&vec![1; self.granules()], GRANULE_ROWS)
    }

    pub fn read_all(&self, rows: Range<usize>) -> Chunk {
        Chunk::new(self.columns.iter().map(|column| column.read(rows.clone())).collect(), rows.len())
    }
}
