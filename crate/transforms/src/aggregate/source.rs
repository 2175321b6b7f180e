//! Giving out the groups, once all rows are in.

use std::sync::Arc;

use headrace_columns::{Chunk, Result};
use headrace_pipeline::{ReadProgress, Source, lock};

use super::Aggregator;
use super::table::Table;

pub(super) struct AggregatedSource {
    aggregator: Arc<Aggregator>,
    /// With the groups that it has given out.
    current: Option<(Table, usize)>,
}

impl AggregatedSource {
    pub fn new(aggregator: Arc<Aggregator>) -> AggregatedSource {
        AggregatedSource { aggregator, current: None }
    }
}

impl Source for AggregatedSource {
    fn name(&self) -> &'static str {
        "ConvertingAggregatedToChunks"
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        let aggregator = &*self.aggregator;
        if self.current.is_none() {
            let table = match aggregator.buckets.is_used() {
                true => aggregator.buckets.finish_next(aggregator)?,
                false => lock(&aggregator.finished).0.pop(),
            };
            self.current = table.map(|table| (table, 0));
        }
        let Some((mut table, start)) = self.current.take() else { return Ok(None) };
        let end = table.groups.len().min(start + aggregator.params.block_rows);
        let chunk = if start == end { Chunk::default() } else { table.results(aggregator, start..end)? };
        self.current = (end < table.groups.len()).then_some((table, end));
        Ok(Some(chunk))
    }

    fn progress(&mut self, _: &Chunk) -> ReadProgress {
        ReadProgress::default()
    }
}
