//! Giving each row a number of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use headrace_columns::{Chunk, Result};
use headrace_pipeline::SimpleTransform;

/// Appends a UInt64 column that counts from 0. Clones share the count.
#[derive(Clone, Default)]
pub struct RowNumberTransform(Arc<AtomicU64>);

impl SimpleTransform for RowNumberTransform {
    fn name(&self) -> &'static str {
        "RowNumberTransform"
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        let rows = chunk.rows();
        let first = self.0.fetch_add(rows as u64, Relaxed);
        let mut columns = chunk.into_columns();
        columns.push((first..first + rows as u64).collect());
        Ok(Chunk::new(columns, rows))
    }
}
