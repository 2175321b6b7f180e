//! What all the pipelines of one call share: its threads, its time slice and its progress.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::task::Poll;

use headrace_columns::Chunk;
use headrace_columns::host::Host;

use crate::ThreadPool;

/// How long a call keeps the engine's thread before others get a turn.
const SLICE_MS: f64 = 10.0;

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

/// The sum of what sources have reported.
#[derive(Debug, Default)]
pub struct Progress {
    rows: AtomicU64,
    bytes: AtomicU64,
    total_rows: AtomicU64,
}

impl Progress {
    pub fn add(&self, read: ReadProgress) {
        for (counter, amount) in
            [(&self.rows, read.rows), (&self.bytes, read.bytes), (&self.total_rows, read.total_rows)]
        {
            if amount > 0 {
                _ = counter.fetch_update(Relaxed, Relaxed, |sum| Some(sum.saturating_add(amount)));
            }
        }
    }

    pub fn get(&self) -> ReadProgress {
        let [rows, bytes, total_rows] = [&self.rows, &self.bytes, &self.total_rows].map(|sum| sum.load(Relaxed));
        ReadProgress { rows, bytes, total_rows }
    }
}

/// Clones share the slice and the progress.
#[derive(Clone)]
pub struct ExecutionContext {
    pub host: Arc<dyn Host>,
    pub pool: Arc<ThreadPool>,
    /// The most threads that work on one pipeline, the caller's included.
    pub max_threads: usize,
    pub progress: Arc<Progress>,
    /// Reading the clock is a call out of wasm, so it is left out unless a profile is wanted.
    pub times_processors: bool,
    /// The bits of an `f64`.
    deadline_ms: Arc<AtomicU64>,
}

impl ExecutionContext {
    /// Starts the first time slice.
    pub fn new(host: Arc<dyn Host>, pool: Arc<ThreadPool>, max_threads: usize) -> ExecutionContext {
        let context = ExecutionContext {
            host,
            pool,
            max_threads,
            progress: Arc::default(),
            times_processors: false,
            deadline_ms: Arc::default(),
        };
        context.start_slice();
        context
    }

    /// Lets the event loop and other calls run, if the time slice is over. The task wakes itself.
    pub async fn yield_if_due(&self) {
        if self.host.now_ms() < self.deadline_ms() {
            return;
        }
        let mut has_yielded = false;
        poll_fn(|task| {
            if std::mem::replace(&mut has_yielded, true) {
                return Poll::Ready(());
            }
            task.waker().wake_by_ref();
            Poll::Pending
        })
        .await;
        self.start_slice();
    }

    pub(crate) fn deadline_ms(&self) -> f64 {
        f64::from_bits(self.deadline_ms.load(Relaxed))
    }

    pub(crate) fn start_slice(&self) {
        self.deadline_ms.store((self.host.now_ms() + SLICE_MS).to_bits(), Relaxed);
    }
}
