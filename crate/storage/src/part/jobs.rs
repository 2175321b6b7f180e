//! The work of building a part, in jobs that any thread may take.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::Poll;

use headrace_columns::slices::Sliced;
use headrace_pipeline::lock;

pub(super) type Job<T> = Pin<Box<dyn Future<Output = T> + Send>>;

/// Clones are the same queue.
#[derive(Clone, Default)]
pub(crate) struct Jobs(Arc<Mutex<VecDeque<Sliced<()>>>>);

impl Jobs {
    pub fn len(&self) -> usize {
        lock(&self.0).len()
    }

    /// Does a slice of the job in hand, or of the next. False if there is none.
    pub fn step(&self, in_hand: &mut Option<Sliced<()>>) -> bool {
        let Some(mut job) = in_hand.take().or_else(|| lock(&self.0).pop_front()) else { return false };
        if job.step().is_none() {
            *in_hand = Some(job);
        }
        true
    }

    /// Queues the jobs, the costliest first, and pauses until someone has stepped through them all.
    pub(super) async fn run<T: Send + 'static>(&self, jobs: Vec<(u64, Job<T>)>) -> Vec<T> {
        let results = Arc::new(Mutex::new(Vec::from_iter(jobs.iter().map(|_| None))));
        let mut queued: Vec<(u64, Sliced<()>)> = Vec::new();
        for (position, (cost, job)) in jobs.into_iter().enumerate() {
            let results = results.clone();
            let job = Sliced::new(async move {
                let result = job.await;
                lock(&results)[position] = Some(result);
            });
            queued.insert(queued.partition_point(|other| other.0 >= cost), (cost, job));
        }
        lock(&self.0).extend(queued.into_iter().map(|(_, job)| job));
        poll_fn(|_| if lock(&results).iter().all(Option::is_some) { Poll::Ready(()) } else { Poll::Pending }).await;
        lock(&results).drain(..).flatten().collect()
    }
}
