//! The processor that keeps the rows that meet conditions.

use headrace_columns::{Chunk, Result};
use headrace_pipeline::SimpleTransform;

use crate::{Conditions, Selection};

#[derive(Clone)]
pub struct FilterTransform {
    pub conditions: Conditions,
    /// The positions of the columns to pass on.
    pub kept: Vec<usize>,
}

impl SimpleTransform for FilterTransform {
    fn name(&self) -> &'static str {
        "FilterTransform"
    }

    fn needs_batching(&self) -> bool {
        !self.conditions.are_cheap()
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        let fetch = |column: usize, selection: &Selection| selection.pick(&chunk.columns()[column]);
        let selection = self.conditions.select(Selection::All(chunk.rows()), &fetch)?;
        Ok(Chunk::new(self.kept.iter().map(|&column| fetch(column, &selection)).collect(), selection.len()))
    }
}
