//! An immutable run of rows, sorted by the table's key and cut into granules.

mod builder;
mod encoding;
mod granules;
mod strings;

use std::ops::Range;

pub(crate) use builder::PartBuilder;
pub(crate) use encoding::Encoded;
use headrace_columns::{Chunk, Column};
use headrace_transforms::Selection;

pub(crate) const GRANULE_ROWS: usize = 8192;

pub struct Part {
    rows: usize,
    /// Of the rows as they arrived, before any encoding.
    pub(crate) plain_bytes: usize,
    pub(crate) columns: Vec<PartColumn>,
}

pub(crate) struct PartColumn {
    pub values: Encoded,
    /// The least and the greatest value of each granule, NULL and NaN aside, for types that have an index.
    pub extremes: Option<[Column; 2]>,
    pub distinct_bound: Option<u64>,
}

impl Part {
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn granules(&self) -> usize {
        self.rows.div_ceil(GRANULE_ROWS)
    }

    /// The memory that its values take.
    pub fn byte_size(&self) -> usize {
        self.columns.iter().map(|column| column.values.byte_size()).sum()
    }

    pub(crate) fn read_all(&self, rows: Range<usize>) -> Chunk {
        let all = Selection::All(rows.len());
        Chunk::new(self.columns.iter().map(|column| column.values.read(rows.clone(), &all)).collect(), rows.len())
    }
}
