//! Computing expressions on each chunk.

use headrace_columns::{Chunk, Result};
use headrace_functions::ExpressionActions;
use headrace_pipeline::SimpleTransform;

pub struct ExpressionTransform(pub ExpressionActions);

impl SimpleTransform for ExpressionTransform {
    fn name(&self) -> &'static str {
        "ExpressionTransform"
    }

    fn needs_batching(&self) -> bool {
        !self.0.is_cheap()
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        self.0.execute(&chunk)
    }
}
