//! GROUP BY.
//!
//! Each stream aggregates into a table of its own. While that stays small, the tables are merged at the end. Once it
//! outgrows the cache the aggregation turns two-level: rows are dealt by hash into buckets, and each bucket is
//! aggregated once, in cache, by whichever thread takes it.

mod buckets;
mod grouping_sets;
mod sink;
mod source;
mod table;
mod totals;

use std::sync::{Arc, Mutex};

use buckets::Buckets;
pub use grouping_sets::GroupingSetsTransform;
use headrace_columns::keys::KeyEncoder;
use headrace_columns::{Chunk, Header};
use headrace_functions::aggregate::AggregateFunction;
use headrace_pipeline::{Pipe, QueryPipelineBuilder, Sink, Source};
use sink::AggregatingSink;
use source::AggregatedSource;
use table::Table;
pub use totals::{TotalsColumn, TotalsTransform};

#[derive(Clone)]
pub struct AggregateDescription {
    pub function: Arc<dyn AggregateFunction>,
    pub args: Vec<usize>,
    /// Whether the result is followed by a column of serialized states.
    pub keeps_state: bool,
}

/// The input's first columns are the keys. The output has the keys, then the aggregates.
pub struct AggregatorParams {
    pub key_count: usize,
    pub aggregates: Vec<AggregateDescription>,
    /// Keys that have a group even if no row has them.
    pub certain_keys: Option<Chunk>,
    pub block_rows: usize,
}

struct Aggregator {
    params: AggregatorParams,
    encoder: KeyEncoder,
    buckets: Buckets,
    stream_count: usize,
    /// The tables of the streams that have ended, and how many those are.
    finished: Mutex<(Vec<Table>, usize)>,
}

pub fn add_aggregation(
    mut input: QueryPipelineBuilder,
    params: AggregatorParams,
    header: Header,
    threads: usize,
) -> QueryPipelineBuilder {
    let encoder = KeyEncoder::new(&input.header().types()[..params.key_count]);
    let sources = if params.key_count == 0 { 1 } else { threads };
    let (buckets, stream_count) = (Buckets::default(), input.stream_count());
    let aggregator = Arc::new(Aggregator { params, encoder, buckets, stream_count, finished: Mutex::default() });
    input.drop_totals();
    input.add_per_stream(Header::default(), || AggregatingSink::new(aggregator.clone()).into_processor());
    let sources = (0..sources).map(|_| AggregatedSource::new(aggregator.clone()).into_processor());
    let mut output = QueryPipelineBuilder::from(Pipe::new(header, sources.collect()));
    output.run_after(input);
    output
}
