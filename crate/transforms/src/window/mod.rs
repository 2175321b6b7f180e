//! Window functions, over one stream that is sorted by partition and order. Whole partitions are computed at once.

mod aggregates;
mod frames;
mod positions;

use std::sync::Arc;

pub use aggregates::Folding;
use frames::Layout;
pub use frames::{Bound, Frame, FrameUnits};
use headrace_columns::sort::{SortKey, SortOrder};
use headrace_columns::{Chunk, Column, DataType, Result};
use headrace_functions::aggregate::AggregateFunction;
use headrace_pipeline::Transform;

use crate::sort::partition_point;

#[derive(Clone)]
pub enum WindowKind {
    RowNumber,
    Rank,
    DenseRank,
    PercentRank,
    CumeDist,
    Ntile(u64),
    /// `lag` and `lead` within the frame. The arguments are the value, an Int64 offset and the default.
    Shifted {
        forward: bool,
    },
    /// The arguments are the value and an Int64 position.
    NthValue,
    Aggregate(Arc<dyn AggregateFunction>),
    /// An aggregate that takes linear time over any frame.
    Folded(Folding),
}

#[derive(Clone)]
pub struct WindowFunction {
    pub kind: WindowKind,
    pub args: Vec<usize>,
    pub frame: Frame,
    pub result_type: DataType,
}

/// Appends a column for each function.
pub struct WindowTransform {
    partition_by: Vec<usize>,
    order_by: Vec<SortKey>,
    functions: Vec<WindowFunction>,
    /// The rows of the last partition, which may go on.
    open: Vec<Chunk>,
    closed: Vec<Chunk>,
}

impl WindowTransform {
    pub fn new(partition_by: Vec<usize>, order_by: Vec<SortKey>, functions: Vec<WindowFunction>) -> WindowTransform {
        WindowTransform { partition_by, order_by, functions, open: Vec::new(), closed: Vec::new() }
    }

    fn is_same_partition(&self, a: &Chunk, a_row: usize, b: &Chunk, b_row: usize) -> bool {
        let compare = |key: usize| SortOrder::ASCENDING.compare(&a.columns()[key], a_row, &b.columns()[key], b_row);
        self.partition_by.iter().all(|&key| compare(key).is_eq())
    }
}

impl Transform for WindowTransform {
    fn name(&self) -> &'static str {
        "WindowTransform"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        let last = chunk.rows() - 1;
        let last_start = partition_point(0..last, |row| !self.is_same_partition(&chunk, row, &chunk, last));
        if self.open.first().is_none_or(|open| !self.is_same_partition(open, 0, &chunk, last)) {
            self.closed.append(&mut self.open);
            self.closed.extend((last_start > 0).then(|| chunk.slice(0, last_start)));
        }
        self.open.push(chunk.slice(last_start, chunk.rows() - last_start));
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.closed.append(&mut self.open);
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        if self.closed.is_empty() {
            return Ok(None);
        }
        let chunk = Chunk::concat(&std::mem::take(&mut self.closed));
        let layout = Layout::new(&chunk, &self.partition_by, &self.order_by);
        let mut columns = chunk.columns().to_vec();
        for function in &self.functions {
            columns.push(compute(function, &chunk.select(&function.args), &layout)?);
        }
        Ok(Some(Chunk::new(columns, chunk.rows())))
    }
}

fn compute(function: &WindowFunction, args: &[Column], layout: &Layout) -> Result<Column> {
    let frames = || layout.frames(function.frame);
    match &function.kind {
        WindowKind::Shifted { forward } => positions::shifted(args, *forward, &frames()),
        WindowKind::NthValue => positions::nth_value(args, &frames(), &function.result_type),
        WindowKind::Aggregate(aggregate) => aggregates::aggregate(&**aggregate, args, &frames()),
        WindowKind::Folded(folding) => Ok(aggregates::fold(*folding, args, &frames(), &function.result_type)),
        ranking => Ok(positions::rank(ranking, layout)),
    }
}
