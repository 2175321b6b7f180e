//! What subplans have given, and reading it back.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use headrace_columns::{Chunk, Column, Result, bail};
use headrace_functions::{ColumnId, SubqueryId, SubqueryValues};
use headrace_pipeline::{Processor, ReadProgress, Sink, Source, lock};

use crate::plan::{Plan, Step, Subplan, SubplanKind};

/// Waking another thread pays only if it gets this many rows.
const ROWS_PER_STREAM: usize = 50_000;

#[derive(Default)]
pub(super) struct SharedRows {
    pub columns: Vec<ColumnId>,
    pub chunks: Vec<Chunk>,
    /// Whether a reader may count on their order.
    pub is_ordered: bool,
}

impl SharedRows {
    /// Sources that share the chunks between them, and give the columns at these positions.
    pub fn sources(self: &Arc<Self>, columns: Vec<usize>, max_streams: usize) -> Vec<Box<dyn Processor>> {
        let rows: usize = self.chunks.iter().map(Chunk::rows).sum();
        let streams = if self.is_ordered { 1 } else { (rows / ROWS_PER_STREAM).clamp(1, max_streams) };
        let source = SharedSource { rows: self.clone(), columns, next: Arc::default() };
        (0..streams).map(|_| source.clone().into_processor()).collect()
    }
}

#[derive(Clone)]
struct SharedSource {
    rows: Arc<SharedRows>,
    columns: Vec<usize>,
    next: Arc<AtomicUsize>,
}

impl Source for SharedSource {
    fn name(&self) -> &'static str {
        "SubquerySource"
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        let chunk = self.rows.chunks.get(self.next.fetch_add(1, Relaxed));
        Ok(chunk.map(|chunk| Chunk::new(chunk.select(&self.columns), chunk.rows())))
    }

    /// The rows were counted when they were first read.
    fn progress(&mut self, _: &Chunk) -> ReadProgress {
        ReadProgress::default()
    }
}

/// The chunks of a pipeline that is running. Clones add to one list.
#[derive(Clone, Default)]
pub(super) struct Collector(Arc<Mutex<Vec<Chunk>>>);

impl Collector {
    pub fn push(&self, chunk: Chunk) {
        lock(&self.0).push(chunk);
    }

    pub fn take(&self) -> Vec<Chunk> {
        std::mem::take(&mut lock(&self.0))
    }
}

impl Sink for Collector {
    fn name(&self) -> &'static str {
        "SubquerySink"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        self.push(chunk);
        Ok(())
    }
}

/// All that the subplans of one run of a plan have given so far.
#[derive(Clone, Default)]
pub(crate) struct Results {
    pub values: SubqueryValues,
    /// It has every subplan that has run. Only those of the kind `Shared`, and working tables, have rows here.
    pub(super) rows: HashMap<SubqueryId, Arc<SharedRows>>,
}

impl Results {
    pub(super) fn record(&mut self, plan: &Plan, subplan: &Subplan, chunks: Vec<Chunk>) -> Result<()> {
        let whole_column = || match chunks.is_empty() {
            true => Column::empty(plan.columns.data_type(subplan.node.outputs[0])),
            false => Chunk::concat(&chunks).columns()[0].clone(),
        };
        let mut rows = SharedRows::default();
        match subplan.kind {
            SubplanKind::Scalar => match whole_column() {
                column if column.len() > 1 => {
                    bail!(INCORRECT_RESULT_OF_SCALAR_SUBQUERY, "A scalar subquery has more than one row")
                }
                column if column.len() == 1 => self.values.insert(subplan.id, column),
                _ => {
                    self.values.insert(subplan.id, Column::defaults(plan.columns.data_type(subplan.node.outputs[0]), 1))
                }
            },
            SubplanKind::Set => {
                let members = whole_column();
                self.values.insert(subplan.id, Column::array(vec![0, members.len() as u32], members));
            }
            SubplanKind::Shared => {
                let mut in_a_row = std::iter::successors(Some(&subplan.node), |node| {
                    if matches!(node.step, Step::Aggregating(_)) { None } else { node.children.first() }
                });
                let is_ordered = in_a_row.any(|node| matches!(node.step, Step::Sorting(_) | Step::Recursive(_)));
                rows = SharedRows { columns: subplan.node.outputs.clone(), chunks, is_ordered };
            }
        }
        self.rows.insert(subplan.id, Arc::new(rows));
        Ok(())
    }
}
