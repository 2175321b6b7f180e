//! LIMIT BY: a limit and an offset for each key.

use std::ops::Range;

use headrace_columns::{Chunk, Header, Result};
use headrace_pipeline::SimpleTransform;

use crate::distinct::KeyNumbers;

pub struct LimitByTransform {
    keys: KeyNumbers,
    passed: Range<u64>,
    seen: Vec<u64>,
}

impl LimitByTransform {
    pub fn new(header: &Header, keys: Vec<usize>, limit: u64, offset: u64) -> LimitByTransform {
        let passed = offset..offset.saturating_add(limit);
        LimitByTransform { keys: KeyNumbers::new(header, keys), passed, seen: Vec::new() }
    }
}

impl SimpleTransform for LimitByTransform {
    fn name(&self) -> &'static str {
        "LimitByTransform"
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        let numbers = self.keys.insert(&chunk);
        self.seen.resize(self.keys.len(), 0);
        let passes = |number: u32| {
            let seen = &mut self.seen[number as usize];
            *seen += 1;
            u8::from(self.passed.contains(&(*seen - 1)))
        };
        Ok(chunk.filter(&numbers.into_iter().map(passes).collect::<Vec<u8>>()))
    }
}
