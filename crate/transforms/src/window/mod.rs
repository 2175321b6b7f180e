//! Window functions, over one stream that is sorted by partition and order. Whole partitions are computed at once.

mod aggregates;
mod frames;
mod positions;

use std::sync::Arc;

pub use aggregates::Folding;
pub use frames::{Bound, Exclusion, Frame, FrameUnits};
use frames::{Frames, Layout};
use headrace_columns::slices::{Effort, Sliced};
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
        skips_nulls: bool,
    },
    /// The arguments are the value and an Int64 position.
    NthValue {
        from_last: bool,
        skips_nulls: bool,
    },
    Aggregate(Arc<dyn AggregateFunction>),
    /// An aggregate that takes linear time over any frame.
    Folded(Folding),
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

struct Window {
    partition_by: Vec<usize>,
    order_by: Vec<SortKey>,
    functions: Vec<WindowFunction>,
}

/// Appends a column for each function.
pub struct WindowTransform {
    window: Arc<Window>,
    /// The rows of the last partition, which may go on.
    open: Vec<Chunk>,
    closed: Vec<Chunk>,
    computing: Option<Sliced<Result<Chunk>>>,
    computed: Chunk,
}

impl WindowTransform {
    pub fn new(partition_by: Vec<usize>, order_by: Vec<SortKey>, functions: Vec<WindowFunction>) -> WindowTransform {
        let window = Arc::new(Window { partition_by, order_by, functions });
        WindowTransform { window, open: Vec::new(), closed: Vec::new(), computing: None, computed: Chunk::default() }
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
    use WindowKind::{Aggregate, Folded, NthValue, Shifted};
    let (args, bounds) = (&chunk.select(&function.args), chunk.select(&function.bounds));
    let has_frames = matches!(function.kind, Shifted { .. } | NthValue { .. } | Aggregate(_) | Folded(_));
    let frames = if has_frames { layout.frames(function.frame, &bounds, effort).await } else { Frames::default() };
    match &function.kind {
        &Shifted { forward, skips_nulls } => Ok(positions::shifted(args, forward, skips_nulls, &frames, effort).await),
        &NthValue { from_last, skips_nulls } => {
            positions::nth_value(args, from_last, skips_nulls, &frames, &function.result_type)
        }
        Aggregate(aggregate) => aggregates::aggregate(&**aggregate, args, &frames, effort).await,
        Folded(folding) => aggregates::fold(*folding, args, &frames, &function.result_type, effort).await,
        ranking => Ok(positions::rank(ranking, layout, effort).await),
    }
}
