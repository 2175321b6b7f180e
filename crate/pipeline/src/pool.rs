//! The threads that help with all running pipelines, in turns.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use crate::executor::Execution;
use crate::lock;

/// How long to spin before sleeping: some tens of microseconds, about what it costs to fall asleep and be woken.
const SPINS: usize = if cfg!(target_family = "wasm") { 50_000 } else { 500 };

/// Waits a moment for something that is likely to happen soon, and tells whether it did.
pub(crate) fn spin_until(has_happened: impl Fn() -> bool) -> bool {
    (0..SPINS).any(|_| {
        std::hint::spin_loop();
        has_happened()
    })
}

/// The workers that all pipelines share. It starts no threads itself: the host does, and each calls
/// [`ThreadPool::run_worker`].
#[derive(Default)]
pub struct ThreadPool {
    queue: Mutex<Queue>,
    has_requests: Condvar,
    /// The length of the queue, to be read without the lock.
    requests: AtomicUsize,
    workers: AtomicUsize,
    /// How often the workers have been recalled.
    recalls: AtomicU32,
}

#[derive(Default)]
struct Queue {
    /// Each entry asks for one worker.
    requests: VecDeque<Arc<Execution>>,
    sleepers: usize,
    is_shut_down: bool,
}

impl ThreadPool {
    pub fn new() -> Arc<ThreadPool> {
        Arc::default()
    }

    /// Works for the pool until it is shut down.
    pub fn run_worker(&self) {
        self.run_until_recall(self.add_worker(), 0);
        self.workers.fetch_sub(1, Relaxed);
    }

    /// Gives the number of a new worker.
    pub fn add_worker(&self) -> usize {
        self.workers.fetch_add(1, Relaxed) + 1
    }

    /// Works until the pool is shut down, or has been recalled more often than this.
    pub fn run_until_recall(&self, worker: usize, recalls: u32) {
        while let Some(execution) = self.next_request(recalls) {
            execution.help(worker, &|| self.has_requests() || self.is_recalled(recalls));
        }
    }

    /// Makes every worker return after its present task, so that the host can give it a module.
    pub fn recall(&self) {
        let _queue = lock(&self.queue);
        self.recalls.fetch_add(1, Relaxed);
        self.has_requests.notify_all();
    }

    /// Makes every worker return once it runs out of work.
    pub fn shut_down(&self) {
        let mut queue = lock(&self.queue);
        queue.is_shut_down = true;
        queue.requests.clear();
        self.has_requests.notify_all();
    }

    /// The threads that have joined.
    pub fn worker_count(&self) -> usize {
        self.workers.load(Relaxed)
    }

    pub(crate) fn has_requests(&self) -> bool {
        self.requests.load(Relaxed) > 0
    }

    fn is_recalled(&self, recalls: u32) -> bool {
        self.recalls.load(Relaxed) != recalls
    }

    pub(crate) fn request_worker(&self, execution: Arc<Execution>) {
        let mut queue = lock(&self.queue);
        if queue.is_shut_down {
            return;
        }
        queue.requests.push_back(execution);
        self.requests.store(queue.requests.len(), Relaxed);
        if queue.sleepers > 0 {
            drop(queue);
            self.has_requests.notify_one();
        }
    }

    fn next_request(&self, recalls: u32) -> Option<Arc<Execution>> {
        spin_until(|| self.has_requests());
        let mut queue = lock(&self.queue);
        while queue.requests.is_empty() && !queue.is_shut_down && !self.is_recalled(recalls) {
            queue.sleepers += 1;
            queue = self.has_requests.wait(queue).unwrap_or_else(PoisonError::into_inner);
            queue.sleepers -= 1;
        }
        if self.is_recalled(recalls) {
            return None;
        }
        let request = queue.requests.pop_front();
        self.requests.store(queue.requests.len(), Relaxed);
        request
    }
}
