//! The progress of a call: the rows and bytes that it has read, and its time limit.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use headrace_columns::Chunk;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadProgress {
    pub rows: u64,
    pub bytes: u64,
    /// The rows that are expected in all, as far as the sources can tell.
    pub total_rows: u64,
}

impl ReadProgress {
    pub fn of(chunk: &Chunk) -> ReadProgress {
        ReadProgress { rows: chunk.rows() as u64, bytes: chunk.byte_size() as u64, total_rows: 0 }
    }
}

/// The sum of what sources have reported, and how long the call may go on.
#[derive(Debug, Default)]
pub struct Progress {
    pub(crate) rows: AtomicU64,
    pub(crate) bytes: AtomicU64,
    pub(crate) total_rows: AtomicU64,
    pub(crate) affected_rows: AtomicU64,
    /// When the statement times out, as the bits of an `f64`. 0 means never.
    pub(crate) time_limit_ms: Arc<AtomicU64>,
}

impl Progress {
    /// When the present statement runs out of time. A call that waits must be polled then, even if nothing woke it.
    pub fn time_limit_ms(&self) -> Option<f64> {
        Some(self.time_limit_ms.load(Relaxed)).filter(|&bits| bits != 0).map(f64::from_bits)
    }

    pub fn add(&self, read: ReadProgress) {
        for (counter, amount) in
            [(&self.rows, read.rows), (&self.bytes, read.bytes), (&self.total_rows, read.total_rows)]
        {
            if amount > 0 {
                _ = counter.fetch_update(Relaxed, Relaxed, |sum| Some(sum.saturating_add(amount)));
            }
        }
    }

    /// The rows that the present statement has inserted, updated or deleted.
    pub fn affected_rows(&self) -> u64 {
        self.affected_rows.load(Relaxed)
    }

    pub fn add_affected_rows(&self, rows: u64) {
        self.affected_rows.fetch_add(rows, Relaxed);
    }

    pub fn set_affected_rows(&self, rows: u64) {
        self.affected_rows.store(rows, Relaxed);
    }

    /// Takes back what has been added since, for a statement that starts again.
    pub fn reset(&self, earlier: ReadProgress) {
        self.rows.store(earlier.rows, Relaxed);
        self.bytes.store(earlier.bytes, Relaxed);
        self.total_rows.store(earlier.total_rows, Relaxed);
        self.set_affected_rows(0);
    }

    pub fn get(&self) -> ReadProgress {
        let [rows, bytes, total_rows] = [&self.rows, &self.bytes, &self.total_rows].map(|sum| sum.load(Relaxed));
        ReadProgress { rows, bytes, total_rows }
    }
}
