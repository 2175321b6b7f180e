//! What all the pipelines of one call share: its threads, its time slice and its progress.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::task::Poll;

use headrace_columns::host::Host;
use headrace_columns::watch::Watch;
use headrace_columns::{Result, bail};

use crate::ThreadPool;
use crate::progress::Progress;

/// How long a call keeps the engine's thread before others get a turn.
const SLICE_MS: f64 = 10.0;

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
    /// When the time slice ends, as the bits of an `f64`.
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
        if self.host.now_ms() >= self.deadline_ms() {
            self.yield_now().await;
        }
    }

    pub async fn yield_now(&self) {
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

    /// A context with the same time limit, whose reads do not count towards the call's progress.
    pub fn without_progress(&self) -> ExecutionContext {
        let progress = Progress { time_limit_ms: self.progress.time_limit_ms.clone(), ..Progress::default() };
        ExecutionContext { progress: Arc::new(progress), ..self.clone() }
    }

    /// Sets the time limit. 0 seconds means no limit.
    pub fn limit_time(&self, started_ms: f64, seconds: f64) {
        let bits = if seconds > 0.0 { (started_ms + 1000.0 * seconds).to_bits() } else { 0 };
        self.progress.time_limit_ms.store(bits, Relaxed);
    }

    /// Applies the time limit to work that runs outside any pipeline, such as opening a file.
    pub async fn in_time<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut work = pin!(work);
        poll_fn(|task| {
            self.check()?;
            work.as_mut().poll(task)
        })
        .await
    }

    pub(crate) fn deadline_ms(&self) -> f64 {
        f64::from_bits(self.deadline_ms.load(Relaxed))
    }

    pub(crate) fn start_slice(&self) {
        self.deadline_ms.store((self.host.now_ms() + SLICE_MS).to_bits(), Relaxed);
    }
}

impl Watch for ExecutionContext {
    fn now_ms(&self) -> f64 {
        self.host.now_ms()
    }

    fn check(&self) -> Result<()> {
        if self.progress.time_limit_ms().is_some_and(|limit| self.host.now_ms() >= limit) {
            bail!(TIMEOUT_EXCEEDED, "The statement ran for longer than max_execution_time");
        }
        Ok(())
    }
}
