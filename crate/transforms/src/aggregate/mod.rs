//! GROUP BY.
//!
//! Each stream aggregates into a table of its own. While that stays small, the tables are merged at the end. Once it
//! outgrows the cache the aggregation turns two-level: rows are partitioned by hash into buckets, and each bucket is
//! aggregated once, in cache, by whichever thread takes it. If the groups outgrow memory, `spilling` takes over.

mod aggregator;
mod buckets;
mod grouping_sets;
mod sink;
mod source;
mod spilling;
mod table;
mod totals;

use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use aggregator::Aggregator;
pub use grouping_sets::GroupingSetsTransform;
use headrace_columns::sort::SortOrder;
use headrace_columns::{Chunk, DataType, Header};
use headrace_filters::Boundary;
use headrace_functions::aggregate::AggregateFunction;
use headrace_pipeline::{Pipe, QueryPipelineBuilder, Source, Transform};
use sink::AggregatingSink;
use source::AggregatedSource;
pub use totals::{TotalsColumn, TotalsTransform};

use crate::spill::{Budget, Partitions};

#[derive(Clone)]
pub struct AggregateDescription {
    pub function: Arc<dyn AggregateFunction>,
    pub args: Vec<usize>,
    /// Whether the result is followed by a column of serialized states.
    pub keeps_state: bool,
}

/// A later sort, whose first key is this aggregate, keeps only its first rows.
pub struct TopGroups {
    pub aggregate: usize,
    pub order: SortOrder,
    /// Whether it has further keys.
    pub keeps_ties: bool,
    pub boundary: Arc<Boundary>,
}

/// The input's first columns are the keys. The output has the keys, then the aggregates.
pub struct AggregatorParams {
    pub key_types: Vec<DataType>,
    pub aggregates: Vec<AggregateDescription>,
    /// Keys that have a group even if no row has them.
    pub certain_keys: Option<Chunk>,
    pub top: Option<TopGroups>,
    pub block_rows: usize,
    pub budget: Budget,
}

impl AggregatorParams {
    fn key_count(&self) -> usize {
        self.key_types.len()
    }
}

struct Aggregation {
    params: Arc<AggregatorParams>,
    /// `None` once rows are spilled as they come, and at the end if any groups were spilled.
    in_memory: RwLock<Option<Aggregator>>,
    partitions: Arc<Partitions>,
    has_spilled: AtomicBool,
    stream_count: usize,
    streams_running: AtomicUsize,
}

impl Aggregation {
    fn in_memory(&self) -> RwLockReadGuard<'_, Option<Aggregator>> {
        self.in_memory.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn in_memory_mut(&self) -> RwLockWriteGuard<'_, Option<Aggregator>> {
        self.in_memory.write().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn add_aggregation(
    mut input: QueryPipelineBuilder,
    params: AggregatorParams,
    header: Header,
    threads: usize,
) -> QueryPipelineBuilder {
    let sources = if params.key_count() == 0 { 1 } else { threads };
    let params = Arc::new(params);
    let stream_count = input.stream_count();
    let keys: Vec<usize> = (0..params.key_count()).collect();
    let aggregation = Arc::new(Aggregation {
        in_memory: RwLock::new(Some(Aggregator::new(params.clone(), stream_count))),
        partitions: Partitions::new(params.budget.clone(), [keys.clone(), keys], 2),
        params,
        has_spilled: AtomicBool::new(false),
        stream_count,
        streams_running: AtomicUsize::new(stream_count),
    });
    input.drop_totals();
    let mut streams = 0..;
    input.add_per_stream(Header::default(), || {
        AggregatingSink::new(aggregation.clone(), streams.next().unwrap_or_default()).into_processor()
    });
    let sources = (0..sources).map(|number| AggregatedSource::new(aggregation.clone(), number).into_processor());
    let mut output = QueryPipelineBuilder::from(Pipe::new(header, sources.collect()));
    output.run_after(input);
    output
}
