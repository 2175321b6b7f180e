//! INTERSECT ALL and EXCEPT ALL: each row on the right cancels, or lets through, one equal row on the left.

use std::sync::{Arc, Mutex};

use headrace_columns::{Chunk, Result};
use headrace_pipeline::{QueryPipelineBuilder, Transform, lock};

use crate::key_counts::{KeyCounts, Rule};
use crate::spill::Budget;

/// Counts the rows of the right side.
struct CountingSink(Arc<Mutex<KeyCounts>>);

impl Transform for CountingSink {
    fn name(&self) -> &'static str {
        "CreatingSet"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        let mut right = lock(&self.0);
        right.count(&chunk)?;
        right.spill_if_too_large();
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        lock(&self.0).generate()
    }
}

struct IntersectOrExcept {
    right: Arc<Mutex<KeyCounts>>,
    passed: Option<Chunk>,
}

impl Transform for IntersectOrExcept {
    fn name(&self) -> &'static str {
        "IntersectOrExcept"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        let mut right = lock(&self.right);
        self.passed = Some(right.filter(&chunk)?).filter(|passed| !passed.is_empty());
        right.spill_if_too_large();
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        lock(&self.right).finish();
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        self.passed.take().map_or_else(|| lock(&self.right).generate(), |passed| Ok(Some(passed)))
    }
}

/// Both sides have the same column types.
pub fn add_intersect_or_except(
    left: &mut QueryPipelineBuilder,
    mut right: QueryPipelineBuilder,
    intersects: bool,
    budget: Budget,
) {
    let header = left.header().clone();
    let rule = Rule::Cancels { keeps_matches: intersects };
    let counts = Arc::new(Mutex::new(KeyCounts::new(&header, (0..header.len()).collect(), rule, budget)));
    right.resize(1);
    right.add_per_stream(Default::default(), || CountingSink(counts.clone()).into_processor());
    left.drop_totals();
    left.run_after(right);
    left.resize(1);
    left.add_per_stream(header, || IntersectOrExcept { right: counts.clone(), passed: None }.into_processor());
}
