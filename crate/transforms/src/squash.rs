//! Gathering small chunks into large ones.

use headrace_columns::{Chunk, Result};
use headrace_pipeline::Transform;

pub struct SquashingTransform {
    min_rows: usize,
    chunks: Vec<Chunk>,
    rows: usize,
}

impl SquashingTransform {
    pub fn new(min_rows: usize) -> SquashingTransform {
        SquashingTransform { min_rows, chunks: Vec::new(), rows: 0 }
    }
}

impl Transform for SquashingTransform {
    fn name(&self) -> &'static str {
        "SquashingTransform"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        self.rows += chunk.rows();
        self.chunks.push(chunk);
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.min_rows = 1;
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        if self.rows < self.min_rows {
            return Ok(None);
        }
        self.rows = 0;
        Ok(Some(Chunk::concat(&std::mem::take(&mut self.chunks))))
    }
}
