//! LIMIT and OFFSET over any number of streams, which share one count.

use headrace_columns::sort::{SortKey, compare_by_keys};
use headrace_columns::{Chunk, Result};
use headrace_pipeline::{Ports, Processor, Status};

/// Each input feeds the output of the same number. Closing the inputs is what ends an endless source.
#[derive(Default)]
pub struct LimitTransform {
    offset: u64,
    end: u64,
    always_read_till_end: bool,
    /// The keys that the one stream is sorted by, if rows that tie with the last one pass too.
    ties: Option<Vec<SortKey>>,
    rows_read: u64,
    /// The last row within the limit, while more may tie with it.
    last_row: Option<Chunk>,
}

impl LimitTransform {
    pub fn new(limit: u64, offset: u64) -> LimitTransform {
        let end = if limit == 0 { 0 } else { offset.saturating_add(limit) };
        LimitTransform { offset, end, ..LimitTransform::default() }
    }

    /// Drains the inputs after the limit is reached, which totals need.
    pub fn always_read_till_end(self, always_read_till_end: bool) -> LimitTransform {
        LimitTransform { always_read_till_end, ..self }
    }

    pub fn with_ties(self, ties: Option<Vec<SortKey>>) -> LimitTransform {
        LimitTransform { ties, ..self }
    }

    fn is_reached(&self) -> bool {
        self.rows_read >= self.end && self.last_row.is_none()
    }

    pub(crate) fn cut(&mut self, chunk: &Chunk) -> Chunk {
        let within = |row: u64| row.saturating_sub(self.rows_read).min(chunk.rows() as u64) as usize;
        let (start, mut end) = (within(self.offset), within(self.end));
        self.rows_read = self.rows_read.saturating_add(chunk.rows() as u64);
        if self.rows_read >= self.end
            && let Some(keys) = self.ties.as_ref()
        {
            if end > 0 {
                self.last_row = Some(chunk.slice(end - 1, 1));
            }
            if let Some(last) = &self.last_row {
                let ties = |row: usize| compare_by_keys(keys, last.columns(), 0, chunk.columns(), row).is_eq();
                end = crate::sort::partition_point(end..chunk.rows(), ties);
            }
            self.last_row.take_if(|_| end < chunk.rows());
        }
        chunk.slice(start, end.saturating_sub(start))
    }
}

impl Processor for LimitTransform {
    fn name(&self) -> &'static str {
        "Limit"
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        for pair in 0..ports.input_count() {
            while !self.is_reached() && ports.output(pair).can_push() {
                let Some(chunk) = ports.input(pair).pull_without_read_ahead() else { break };
                let passed = self.cut(&chunk);
                ports.output(pair).push(passed);
            }
        }
        for pair in 0..ports.input_count() {
            if self.is_reached() || ports.input(pair).is_finished() || ports.output(pair).is_finished() {
                ports.output(pair).finish();
                match self.always_read_till_end {
                    true => drop(ports.input(pair).pull()),
                    false => ports.input(pair).close(),
                }
            }
        }
        Ok(if ports.all_inputs_finished() { ports.finish() } else { Status::NeedData })
    }
}
