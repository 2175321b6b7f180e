//! Adapts the number of rows in one `work` call to the measured time, since a row may take nanoseconds or milliseconds.

use headrace_columns::{Result, watch};

/// A block of no more rows than this needs no trial run.
const FIRST_ROWS: usize = 32;
const MAX_GROWTH: f64 = 32.0;
const TARGET_MS: f64 = 5.0;
/// Splitting a block costs a copy, so one that takes a little longer than the target stays whole.
const TOLERATED_MS: f64 = 12.0;

#[derive(Clone)]
pub struct BatchSizer {
    rows: usize,
    is_known: bool,
}

impl Default for BatchSizer {
    fn default() -> BatchSizer {
        BatchSizer { rows: FIRST_ROWS, is_known: false }
    }
}

impl BatchSizer {
    /// How many of `rows` to process now. Until the cost of a row is known, it calls `trial` on a growing number of the
    /// first rows and discards the result. That way a block that proves fast is never cut.
    pub fn batch_rows(&mut self, rows: usize, trial: &mut dyn FnMut(usize) -> Result<()>) -> Result<usize> {
        while !self.is_known && self.rows < rows {
            let tried = self.rows;
            self.timed(tried, || trial(tried))?;
            self.is_known |= self.rows < 2 * tried;
        }
        Ok(self.rows.min(rows))
    }

    /// Runs `work`, which processes `rows` rows, and adjusts the batch size by the time that it takes.
    pub fn timed<T>(&mut self, rows: usize, work: impl FnOnce() -> T) -> T {
        let started_ms = watch::now_ms();
        let outcome = work();
        let elapsed_ms = watch::now_ms() - started_ms;
        let fitting = (rows as f64 * (TARGET_MS / elapsed_ms.max(0.0)).min(MAX_GROWTH)) as usize;
        self.rows = if elapsed_ms > TOLERATED_MS { fitting.max(1) } else { fitting.max(self.rows) };
        self.is_known |= elapsed_ms > TARGET_MS / 2.0;
        outcome
    }
}
