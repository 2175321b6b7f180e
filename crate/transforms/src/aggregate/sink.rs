//! One stream's share of an aggregation.

use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};

use headrace_columns::{Chunk, Result};
use headrace_pipeline::Transform;

use super::spilling::{ROWS, write_groups};
use super::{Aggregation, Aggregator};
use crate::spill::{PartitionWriter, Producer};

/// Aggregates the rows of one stream.
pub(super) struct AggregatingSink {
    aggregation: Arc<Aggregation>,
    stream: usize,
    spilled_rows: PartitionWriter,
    writing_groups: Producer,
}

impl AggregatingSink {
    pub fn new(aggregation: Arc<Aggregation>, stream: usize) -> AggregatingSink {
        let spilled_rows = aggregation.partitions.writer(ROWS, aggregation.stream_count);
        AggregatingSink { aggregation, stream, spilled_rows, writing_groups: Producer::default() }
    }

    /// Takes all streams' groups out of memory, unless another stream just has.
    fn spill(&mut self) {
        let aggregation = self.aggregation.clone();
        let mut in_memory = aggregation.in_memory_mut();
        let Some(full) = in_memory.take_if(|aggregator| aggregator.should_spill()) else { return };
        aggregation.has_spilled.store(true, Relaxed);
        *in_memory = full.reduces_rows().then(|| Aggregator::new(full.params.clone(), aggregation.stream_count));
        self.write(full);
    }

    fn write(&mut self, groups: Aggregator) {
        self.writing_groups = Producer::new(|outbox| write_groups(self.aggregation.clone(), groups, outbox));
    }
}

impl Transform for AggregatingSink {
    fn name(&self) -> &'static str {
        "AggregatingTransform"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        let should_spill = match &*self.aggregation.in_memory() {
            Some(aggregator) => {
                aggregator.add(self.stream, &chunk)?;
                aggregator.should_spill()
            }
            None => return self.spilled_rows.add(chunk),
        };
        if should_spill {
            self.spill();
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.spilled_rows.flush()?;
        let aggregation = self.aggregation.clone();
        if let Some(aggregator) = &*aggregation.in_memory() {
            aggregator.finish_stream(self.stream);
        }
        if aggregation.streams_running.fetch_sub(1, AcqRel) > 1 {
            return Ok(());
        }
        if !aggregation.has_spilled.load(Relaxed) {
            return aggregation.in_memory().as_ref().map_or(Ok(()), Aggregator::merge_streams);
        }
        if let Some(rest) = aggregation.in_memory_mut().take() {
            self.write(rest);
        }
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        self.writing_groups.generate()
    }
}
