//! Limits that depend on how many rows there are: those counted from the end, and fractions.

use std::collections::VecDeque;

use headrace_columns::{Chunk, Result};
use headrace_pipeline::Transform;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowCount {
    FromStart(u64),
    FromEnd(u64),
    /// Of all rows, rounded up.
    Fraction(f64),
}

pub struct TailLimitTransform {
    limit: RowCount,
    offset: RowCount,
    chunks: VecDeque<Chunk>,
    /// The rows still to skip and to pass, once the input has ended.
    window: Option<(u64, u64)>,
}

impl TailLimitTransform {
    pub fn new(limit: RowCount, offset: RowCount) -> TailLimitTransform {
        TailLimitTransform { limit, offset, chunks: VecDeque::new(), window: None }
    }
}

impl Transform for TailLimitTransform {
    fn name(&self) -> &'static str {
        "TailLimit"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        self.chunks.push_back(chunk);
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        let total: u64 = self.chunks.iter().map(|chunk| chunk.rows() as u64).sum();
        let (mut start, mut end) = (0, total);
        let share = |fraction: f64| (total as f64 * fraction).ceil() as u64;
        match self.offset {
            RowCount::FromStart(rows) => start = rows.min(total),
            RowCount::Fraction(fraction) => start = share(fraction),
            RowCount::FromEnd(rows) => end = total.saturating_sub(rows),
        }
        match self.limit {
            RowCount::FromStart(rows) => end = end.min(start.saturating_add(rows)),
            RowCount::Fraction(fraction) => end = end.min(start + share(fraction)),
            RowCount::FromEnd(rows) => start = start.max(end.saturating_sub(rows)),
        }
        self.window = Some((start, end - start));
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        let Some((to_skip, to_pass)) = &mut self.window else { return Ok(None) };
        Ok(self.chunks.pop_front().map(|chunk| {
            let skipped = (*to_skip).min(chunk.rows() as u64);
            let passed = (*to_pass).min(chunk.rows() as u64 - skipped);
            (*to_skip, *to_pass) = (*to_skip - skipped, *to_pass - passed);
            chunk.slice(skipped as usize, passed as usize)
        }))
    }
}
