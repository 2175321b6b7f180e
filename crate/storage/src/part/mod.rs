//! An immutable run of rows of one partition, sorted by the table's key and cut into granules.

mod builder;
mod encoding;
mod granules;
mod partition;
mod strings;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

pub use builder::PartBuilder;
pub(crate) use builder::{MAX_PART_BYTES, MAX_PART_ROWS};
pub(crate) use encoding::Encoded;
use headrace_columns::{Chunk, Column};
use headrace_transforms::Selection;
pub use partition::Partition;
pub(crate) use partition::Partitioner;

use crate::keys::KeyIndex;

pub(crate) const GRANULE_ROWS: usize = 8192;

#[derive(Clone, Default)]
pub struct Part {
    pub rows: usize,
    /// Parts share the columns that a change has left alone.
    pub columns: Vec<Arc<PartColumn>>,
    pub partition: Arc<Partition>,
    pub lineage: Lineage,
    /// Whether folding its rows again would change nothing.
    pub is_folded: bool,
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

pub struct PartColumn {
    id: u64,
    pub(crate) values: Encoded,
    /// Its share of the bytes of the rows as they arrived, before any encoding.
    plain_bytes: usize,
    /// The least and the greatest value of each granule, NULL and NaN aside, for types that have an index.
    pub(crate) extremes: Option<[Column; 2]>,
    /// For floats, a byte for each granule: 1 where it may have a NaN.
    pub(crate) has_nan: Option<Vec<u8>>,
    /// The min/max of the whole part, for the planner's estimates.
    pub(crate) range: Option<[f64; 2]>,
    pub(crate) distinct_bound: Option<u64>,
    /// The indexes of the keys that start with this column, each made when it is first needed.
    pub(crate) key_indexes: Mutex<Vec<Arc<KeyIndex>>>,
}

impl PartColumn {
    pub(crate) fn unindexed(values: Encoded) -> PartColumn {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        PartColumn {
            id: NEXT_ID.fetch_add(1, Relaxed),
            values,
            plain_bytes: 0,
            extremes: None,
            has_nan: None,
            range: None,
            distinct_bound: None,
            key_indexes: Mutex::default(),
        }
    }

    /// No other column has it, or ever will.
    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn read(&self, rows: Range<usize>) -> Column {
        let all = Selection::All(rows.len());
        self.values.read(rows, &all)
    }
}

impl Part {
    pub(crate) fn unindexed(chunk: &Chunk) -> Part {
        let columns = chunk.columns().iter().map(|column| PartColumn::unindexed(Encoded::Plain(column.flat())));
        Part { rows: chunk.rows(), columns: columns.map(Arc::new).collect(), ..Part::default() }
    }

    pub fn name(&self) -> String {
        let Lineage { first, last, level } = self.lineage;
        format!("{}_{first}_{last}_{level}", self.partition.id)
    }

    pub fn granules(&self) -> usize {
        self.rows.div_ceil(GRANULE_ROWS)
    }

    /// The memory that its values take.
    pub fn byte_size(&self) -> usize {
        self.columns.iter().map(|column| column.values.byte_size()).sum()
    }

    pub(crate) fn plain_bytes(&self) -> usize {
        self.columns.iter().map(|column| column.plain_bytes).sum()
    }

    /// The rows of the granules whose byte in the mask is 1.
    pub(crate) fn blocks(&self, granules: &[u8], block_rows: usize) -> Vec<Range<usize>> {
        let (mut blocks, mut start) = (Vec::new(), 0);
        for run in granules.chunk_by(|a, b| a == b) {
            let end = self.rows.min(start + run.len() * GRANULE_ROWS);
            let starts = (start..end).step_by(block_rows).filter(|_| run[0] == 1);
            blocks.extend(starts.map(|first| first..end.min(first + block_rows)));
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
