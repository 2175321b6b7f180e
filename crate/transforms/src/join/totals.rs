//! The totals of a join are those of its sides, next to each other. A side that has none gives defaults.

use std::sync::{Arc, OnceLock};

use headrace_columns::{Chunk, Column, Header, Result};
use headrace_pipeline::{Pipe, QueryPipelineBuilder, SimpleTransform};

#[derive(Clone)]
pub(super) struct JoinedTotals {
    right: Header,
    of_right: Arc<OnceLock<Chunk>>,
    outputs: Vec<usize>,
}

fn defaults(header: &Header) -> Chunk {
    Chunk::new(header.iter().map(|field| Column::defaults(&field.data_type, 1)).collect(), 1)
}

impl JoinedTotals {
    pub fn of(left: &QueryPipelineBuilder, right: &QueryPipelineBuilder, outputs: &[usize]) -> Option<JoinedTotals> {
        (left.has_totals() || right.has_totals()).then(|| JoinedTotals {
            right: right.header().clone(),
            of_right: Arc::default(),
            outputs: outputs.into(),
        })
    }

    /// Afterwards the left side has totals, and the right side does not end before it has put its own aside.
    pub fn prepare(&self, left: &mut QueryPipelineBuilder, right: &mut QueryPipelineBuilder) {
        right.end_totals_in(KeepTotals(self.of_right.clone()).into_processor());
        if !left.has_totals() {
            let row = Pipe::from_chunks(left.header().clone(), vec![defaults(left.header())]);
            left.take_totals_from(row);
        }
    }
}

impl SimpleTransform for JoinedTotals {
    fn name(&self) -> &'static str {
        "JoinedTotals"
    }

    fn transform(&mut self, left: Chunk) -> Result<Chunk> {
        let right = self.of_right.get_or_init(|| defaults(&self.right)).columns().iter();
        let both: Vec<Column> =
            left.columns().iter().cloned().chain(right.map(|value| value.slice(0, 1).repeat(left.rows()))).collect();
        Ok(Chunk::new(self.outputs.iter().map(|&position| both[position].clone()).collect(), left.rows()))
    }
}

struct KeepTotals(Arc<OnceLock<Chunk>>);

impl SimpleTransform for KeepTotals {
    fn name(&self) -> &'static str {
        "KeepTotals"
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        self.0.get_or_init(|| chunk);
        Ok(Chunk::default())
    }
}
