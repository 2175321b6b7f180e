//! Limits that depend on how many rows there are: those counted from the end, and fractions.

use std::collections::VecDeque;

use headrace_columns::sort::SortKey;
use headrace_columns::{Chunk, Result};
use headrace_pipeline::Transform;

use crate::LimitTransform;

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
    ties: Option<Vec<SortKey>>,
    /// What the limit comes to, once the input has ended.
    plain: Option<LimitTransform>,
}

impl TailLimitTransform {
    pub fn new(limit: RowCount, offset: RowCount, ties: Option<Vec<SortKey>>) -> TailLimitTransform {
        TailLimitTransform { limit, offset, chunks: VecDeque::new(), ties, plain: None }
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
        self.plain = Some(LimitTransform::new(end - start, start).with_ties(self.ties.take()));
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        Ok(self.plain.as_mut().and_then(|plain| Some(plain.cut(&self.chunks.pop_front()?))))
    }
}
