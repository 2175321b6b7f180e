//! DISTINCT and LIMIT BY: passing the first rows of each key.

use headrace_columns::{Chunk, Header, Result};
use headrace_pipeline::{QueryPipelineBuilder, SimpleTransform, Transform};

use crate::key_counts::{KeyCounts, Rule};
use crate::spill::Budget;

/// The rows that have come so far, all in memory.
pub struct SeenRows(KeyCounts);

impl SeenRows {
    pub fn new(header: &Header, budget: Budget) -> SeenRows {
        SeenRows(KeyCounts::new(header, (0..header.len()).collect(), Rule::First, budget))
    }

    pub fn keep_new(&mut self, chunk: &Chunk) -> Result<Chunk> {
        self.0.filter(chunk)
    }
}

/// One stream drops its own repeats, as far as memory allows.
struct PreliminaryDistinct {
    seen: KeyCounts,
    limit: u64,
}

impl SimpleTransform for PreliminaryDistinct {
    fn name(&self) -> &'static str {
        "DistinctTransform"
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        if self.seen.is_too_large() {
            self.seen.forget();
        }
        self.seen.filter(&chunk)
    }

    fn has_enough(&self) -> bool {
        self.seen.len() as u64 >= self.limit
    }
}

struct FirstRows {
    name: &'static str,
    seen: KeyCounts,
    passed: Option<Chunk>,
    /// It stops reading once it has seen this many keys.
    limit: u64,
}

impl Transform for FirstRows {
    fn name(&self) -> &'static str {
        self.name
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        self.passed = Some(self.seen.filter(&chunk)?).filter(|passed| !passed.is_empty());
        // A small limit bounds the keys by itself, and may be all that ends the input.
        if self.limit > MAX_UNSPILLED_LIMIT && !self.has_enough() {
            self.seen.spill_if_too_large();
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.seen.finish();
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        self.passed.take().map_or_else(|| self.seen.generate(), |passed| Ok(Some(passed)))
    }

    fn has_enough(&self) -> bool {
        self.seen.len() as u64 >= self.limit
    }
}

const MAX_UNSPILLED_LIMIT: u64 = 1 << 16;

/// Leaves one stream. With a limit, it may stop reading once it has passed that many rows.
pub fn add_distinct(pipeline: &mut QueryPipelineBuilder, keys: Vec<usize>, limit: Option<u64>, budget: &Budget) {
    let header = pipeline.header().clone();
    let limit = if keys.is_empty() { 1 } else { limit.unwrap_or(u64::MAX) };
    let seen = |header: &Header| KeyCounts::new(header, keys.clone(), Rule::First, budget.clone());
    if pipeline.stream_count() > 1 {
        pipeline.add_per_stream(header.clone(), || PreliminaryDistinct { seen: seen(&header), limit }.into_processor());
        pipeline.resize(1);
    }
    let last = || FirstRows { name: "DistinctTransform", seen: seen(&header), passed: None, limit }.into_processor();
    pipeline.add_per_stream(header.clone(), last);
}

/// Leaves one stream.
pub fn add_limit_by(pipeline: &mut QueryPipelineBuilder, keys: Vec<usize>, limit: u64, offset: u64, budget: Budget) {
    let header = pipeline.header().clone();
    let seen = KeyCounts::new(&header, keys, Rule::Rows(offset..offset.saturating_add(limit)), budget);
    let transform = FirstRows { name: "LimitByTransform", seen, passed: None, limit: u64::MAX };
    pipeline.resize(1);
    pipeline.add_transform(header, transform.into_processor(), 1);
}
