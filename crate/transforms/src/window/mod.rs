//! Window functions, over one stream that is sorted by partition and order. Whole partitions are computed at once,
//! but for one that outgrows memory.

mod aggregates;
mod frames;
mod general;
mod positions;
mod segment_tree;
mod segments;
mod spilled;

use std::collections::VecDeque;
use std::sync::Arc;

pub use aggregates::LinearAggregate;
pub use frames::{Bound, Exclusion, Frame, FrameUnits};
use frames::{Frames, Layout};
use headrace_columns::slices::{Effort, Sliced};
use headrace_columns::sort::{SortKey, SortOrder, compare_by_keys};
use headrace_columns::{Chunk, Column, DataType, Result};
use headrace_functions::aggregate::AggregateFunction;
use headrace_pipeline::Transform;
use segments::compute_in_segments;
use spilled::SpilledPartition;

use crate::sort::partition_point;
use crate::spill::{Budget, Producer};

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
        skips_nulls: bool,
    },
    /// The arguments are the value and an Int64 position.
    NthValue {
        from_last: bool,
        skips_nulls: bool,
    },
    Aggregate(Arc<dyn AggregateFunction>),
    /// An aggregate that takes linear time over any frame.
    Linear(LinearAggregate),
}

impl WindowKind {
    fn has_frames(&self) -> bool {
        use WindowKind::{Aggregate, Linear, NthValue, Shifted};
        matches!(self, Shifted { .. } | NthValue { .. } | Aggregate(_) | Linear(_))
    }
}

#[derive(Clone)]
pub struct WindowFunction {
    pub kind: WindowKind,
    pub args: Vec<usize>,
    pub frame: Frame,
    /// For a frame with computed bounds: its key, its start and its end.
    pub bounds: Vec<usize>,
    pub result_type: DataType,
}

/// A large partition is given out in chunks of this many rows.
const MAX_CHUNK_ROWS: usize = 1 << 16;
/// What a function takes for each row of a partition while it is computed.
const BYTES_PER_RESULT: usize = 40;

struct Window {
    partition_by: Vec<usize>,
    order_by: Vec<SortKey>,
    functions: Vec<WindowFunction>,
    budget: Budget,
}

impl Window {
    fn are_peers(&self, a: &Chunk, a_row: usize, b: &Chunk, b_row: usize) -> bool {
        compare_by_keys(&self.order_by, a.columns(), a_row, b.columns(), b_row).is_eq()
    }
}

/// Appends a column for each function.
pub struct WindowTransform {
    window: Arc<Window>,
    /// The rows of the last partition, which may go on. If it is spilled, those that are not yet written.
    open: VecDeque<Chunk>,
    open_bytes: usize,
    open_rows: usize,
    spilled: Option<SpilledPartition>,
    /// A spilled partition that has ended. It comes before those that are `closed`.
    computing_spilled: Producer,
    closed: Vec<Chunk>,
    computing: Option<Sliced<Result<Chunk>>>,
    computed: Chunk,
}

impl WindowTransform {
    pub fn new(
        partition_by: Vec<usize>,
        order_by: Vec<SortKey>,
        functions: Vec<WindowFunction>,
        budget: Budget,
    ) -> WindowTransform {
        WindowTransform {
            window: Arc::new(Window { partition_by, order_by, functions, budget }),
            open: VecDeque::new(),
            open_bytes: 0,
            open_rows: 0,
            spilled: None,
            computing_spilled: Producer::default(),
            closed: Vec::new(),
            computing: None,
            computed: Chunk::default(),
        }
    }

    /// Ends the open partition with these rows.
    fn close(&mut self, last_rows: Chunk) -> Result<()> {
        let last_rows = Some(last_rows).filter(|rows| !rows.is_empty());
        (self.open_bytes, self.open_rows) = (0, 0);
        let Some(mut spilled) = self.spilled.take() else {
            self.closed.extend(self.open.drain(..).chain(last_rows));
            return Ok(());
        };
        if let Some(rows) = last_rows {
            spilled.add(&rows, &self.window)?;
        }
        self.computing_spilled = Producer::new(|outbox| compute_in_segments(spilled, self.window.clone(), outbox));
        Ok(())
    }

    fn is_same_partition(&self, a: &Chunk, a_row: usize, b: &Chunk, b_row: usize) -> bool {
        let compare = |key: usize| SortOrder::ASCENDING.compare(&a.columns()[key], a_row, &b.columns()[key], b_row);
        self.window.partition_by.iter().all(|&key| compare(key).is_eq())
    }
}

impl Transform for WindowTransform {
    fn name(&self) -> &'static str {
        "WindowTransform"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        let last = chunk.rows() - 1;
        let last_start = partition_point(0..last, |row| !self.is_same_partition(&chunk, row, &chunk, last));
        let open_row = self.spilled.as_ref().map(|spilled| &spilled.last_row).or(self.open.front());
        let is_open = |row: usize| open_row.is_some_and(|open| self.is_same_partition(open, 0, &chunk, row));
        let continuing = partition_point(0..chunk.rows(), is_open);
        if continuing < chunk.rows() {
            self.close(chunk.slice(0, continuing))?;
            self.closed.extend((last_start > continuing).then(|| chunk.slice(continuing, last_start - continuing)));
        }
        let rest = chunk.slice(last_start, chunk.rows() - last_start);
        self.open_bytes = self.open_bytes.saturating_add(rest.flat_size());
        self.open_rows = self.open_rows.saturating_add(rest.rows());
        self.open.push_back(rest);
        let results = self.open_rows.saturating_mul(BYTES_PER_RESULT * self.window.functions.len());
        if self.spilled.is_none()
            && self.window.budget.is_exceeded(self.open_bytes, self.open_bytes.saturating_add(results))
        {
            self.spilled = Some(SpilledPartition::default());
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.close(Chunk::default())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        if let Some(chunk) = self.computing_spilled.generate()? {
            return Ok(Some(chunk));
        }
        if let Some(spilled) = &mut self.spilled
            && let Some(chunk) = self.open.pop_front()
        {
            spilled.add(&chunk, &self.window)?;
            return Ok(Some(Chunk::default()));
        }
        if !self.closed.is_empty() {
            self.computing = Some(Sliced::new(with_results(self.window.clone(), std::mem::take(&mut self.closed))));
        }
        if let Some(computing) = &mut self.computing {
            let Some(computed) = computing.step() else { return Ok(Some(Chunk::default())) };
            (self.computing, self.computed) = (None, computed?);
        }
        let chunk = std::mem::take(&mut self.computed);
        if chunk.rows() <= MAX_CHUNK_ROWS {
            return Ok(Some(chunk).filter(|chunk| !chunk.is_empty()));
        }
        self.computed = chunk.slice(MAX_CHUNK_ROWS, chunk.rows() - MAX_CHUNK_ROWS);
        Ok(Some(chunk.slice(0, MAX_CHUNK_ROWS)))
    }
}

async fn with_results(window: Arc<Window>, partitions: Vec<Chunk>) -> Result<Chunk> {
    let effort = &mut Effort::default();
    let chunk = Chunk::concat_in_slices(&partitions, effort).await;
    drop(partitions);
    let layout = Layout::new(&chunk, &window.partition_by, &window.order_by, effort).await;
    let mut columns = chunk.columns().to_vec();
    for function in &window.functions {
        columns.push(compute(function, &chunk, &layout, effort).await?);
    }
    Ok(Chunk::new(columns, chunk.rows()))
}

async fn compute(function: &WindowFunction, chunk: &Chunk, layout: &Layout, effort: &mut Effort) -> Result<Column> {
    if !function.kind.has_frames() {
        return Ok(positions::rank(&function.kind, layout, None, effort).await);
    }
    let frames = layout.frames(function.frame, &chunk.select(&function.bounds), effort).await;
    over_frames(&function.kind, &chunk.select(&function.args), &frames, &function.result_type, effort).await
}

async fn over_frames(
    kind: &WindowKind,
    args: &[Column],
    frames: &Frames,
    result_type: &DataType,
    effort: &mut Effort,
) -> Result<Column> {
    use WindowKind::{Aggregate, Linear, NthValue, Shifted};
    match kind {
        &Shifted { forward, skips_nulls } => Ok(positions::shifted(args, forward, skips_nulls, frames, effort).await),
        &NthValue { from_last, skips_nulls } => positions::nth_value(args, from_last, skips_nulls, frames, result_type),
        Aggregate(aggregate) => general::aggregate(&**aggregate, args, frames, effort).await,
        Linear(aggregate) => aggregates::aggregate_frames(*aggregate, args, frames, result_type, effort).await,
        _ => unreachable!("a rank has no frames"),
    }
}
