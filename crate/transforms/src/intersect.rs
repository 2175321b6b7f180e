//! INTERSECT ALL and EXCEPT ALL: each row on the right cancels, or lets through, one equal row on the left.

use std::sync::{Arc, Mutex};

use headrace_columns::{Chunk, Result};
use headrace_pipeline::{QueryPipelineBuilder, SimpleTransform, Sink, lock};

use crate::distinct::KeyNumbers;

struct Counts {
    rows: KeyNumbers,
    counts: Vec<u64>,
}

impl Counts {
    fn numbers(&mut self, chunk: &Chunk) -> Vec<u32> {
        let numbers = self.rows.insert(chunk);
        self.counts.resize(self.rows.len(), 0);
        numbers
    }
}

struct CountingSink(Arc<Mutex<Counts>>);

impl Sink for CountingSink {
    fn name(&self) -> &'static str {
        "CreatingSet"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        let mut right = lock(&self.0);
        right.numbers(&chunk).into_iter().for_each(|number| right.counts[number as usize] += 1);
        Ok(())
    }
}

struct IntersectOrExcept {
    right: Arc<Mutex<Counts>>,
    keeps_matches: bool,
}

impl SimpleTransform for IntersectOrExcept {
    fn name(&self) -> &'static str {
        "IntersectOrExcept"
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        let mut right = lock(&self.right);
        let numbers = right.numbers(&chunk);
        let passes = |number: u32| {
            let count = &mut right.counts[number as usize];
            u8::from((std::mem::replace(count, count.saturating_sub(1)) > 0) == self.keeps_matches)
        };
        Ok(chunk.filter(&numbers.into_iter().map(passes).collect::<Vec<u8>>()))
    }
}

/// Both sides have the same column types.
pub fn add_intersect_or_except(left: &mut QueryPipelineBuilder, mut right: QueryPipelineBuilder, intersects: bool) {
    let header = left.header().clone();
    let rows = KeyNumbers::new(&header, (0..header.len()).collect());
    let counts = Arc::new(Mutex::new(Counts { rows, counts: Vec::new() }));
    right.resize(1);
    right.add_per_stream(Default::default(), || CountingSink(counts.clone()).into_processor());
    left.drop_totals();
    left.run_after(right);
    left.resize(1);
    let make = || IntersectOrExcept { right: counts.clone(), keeps_matches: intersects }.into_processor();
    left.add_per_stream(header, make);
}
