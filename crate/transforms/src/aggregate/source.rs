//! Giving out the groups, once all rows are in.

use std::sync::Arc;

use headrace_columns::{Chunk, Result};
use headrace_pipeline::{ReadProgress, Source};

use super::Aggregation;
use super::spilling::aggregate_partitions;
use super::table::Table;
use crate::spill::Producer;

pub(super) struct AggregatedSource {
    aggregation: Arc<Aggregation>,
    /// This source's position among the aggregation's sources.
    number: usize,
    /// The table that is being given out, with the number of its groups that are done.
    current: Option<(Table, usize)>,
    spilled: Option<Producer>,
}

impl AggregatedSource {
    pub fn new(aggregation: Arc<Aggregation>, number: usize) -> AggregatedSource {
        AggregatedSource { aggregation, number, current: None, spilled: None }
    }
}

impl Source for AggregatedSource {
    fn name(&self) -> &'static str {
        "ConvertingAggregatedToChunks"
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        let in_memory = self.aggregation.in_memory();
        let Some(aggregator) = &*in_memory else {
            let start = || match self.number < self.aggregation.partitions.max_readers() {
                true => Producer::new(|outbox| aggregate_partitions(self.aggregation.clone(), outbox)),
                false => Producer::default(),
            };
            return self.spilled.get_or_insert_with(start).generate();
        };
        if self.current.is_none() {
            self.current = aggregator.next_table()?.map(|table| (table, 0));
        }
        let Some((mut table, start)) = self.current.take() else { return Ok(None) };
        let end = table.groups.len().min(start + aggregator.params.block_rows);
        let chunk = match start == end {
            true => Chunk::default(),
            false => table.best_results(&aggregator.params, &aggregator.encoder, start..end)?,
        };
        self.current = (end < table.groups.len()).then_some((table, end));
        Ok(Some(chunk))
    }

    fn progress(&mut self, _: &Chunk) -> ReadProgress {
        ReadProgress::default()
    }
}
