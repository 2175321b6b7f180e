//! Running pipelines. The caller's thread drives an executor in time slices, and pool workers join in.
//!
//! Each executor has a stepping API, which takes a deadline, and an async API, which yields at the end of the context's
//! time slice. Dropping an executor, or a future that owns one, cancels its pipeline.

mod execution;
mod pulling;
mod pushing;

use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Poll, Waker};

pub(crate) use execution::Execution;
use headrace_columns::{Result, error};
pub use pulling::PullingExecutor;
pub use pushing::{PushingExecutor, PushingInput};

use crate::routing::EmptySink;
use crate::{ExecutionContext, Pipe, PipelineTrace, ProcessorProfile, QueryPipelineBuilder};

/// Why a step returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepOutcome {
    Finished,
    /// It is the caller's turn: there is output to take, or room for input.
    Ready,
    /// The deadline has passed.
    Yielded,
    /// Everything waits for I/O. The waker is woken when that changes.
    Waiting,
}

/// What all the executors share.
pub struct PipelineExecutor {
    execution: Arc<Execution>,
}

impl PipelineExecutor {
    /// The pipe must have no open stream.
    fn new(pipe: Pipe, context: &ExecutionContext) -> PipelineExecutor {
        PipelineExecutor { execution: Execution::new(pipe, context.clone()) }
    }

    /// Fails the pipeline and frees its memory. A `work` call that is under way ends by itself.
    pub fn cancel(&self) {
        self.execution.cancel(error!(QUERY_WAS_CANCELLED, "The query was cancelled"));
    }

    pub fn profile(&self) -> Vec<ProcessorProfile> {
        self.execution.profile()
    }

    /// Records up to `limit` events from now on. They have times if the context times processors.
    pub fn start_trace(&self, limit: u64) {
        self.execution.start_trace(limit);
    }

    pub fn take_trace(&self) -> Option<PipelineTrace> {
        self.execution.take_trace()
    }

    /// Steps until the pipeline has finished or `is_ready` holds.
    async fn run_until(&self, is_ready: &(dyn Fn() -> bool + Sync)) -> Result<()> {
        let context = &self.execution.context;
        context.yield_if_due().await;
        let mut is_resumed = false;
        poll_fn(|task| {
            if std::mem::replace(&mut is_resumed, true) {
                context.start_slice();
            }
            match self.execution.step(context.deadline_ms(), task.waker(), is_ready)? {
                StepOutcome::Finished | StepOutcome::Ready => return Poll::Ready(Ok(())),
                StepOutcome::Yielded => task.waker().wake_by_ref(),
                StepOutcome::Waiting => {}
            }
            Poll::Pending
        })
        .await
    }
}

impl Drop for PipelineExecutor {
    fn drop(&mut self) {
        crate::memory::without_limit(|| {
            self.cancel();
            self.execution.wait_for_tasks();
        });
    }
}

/// Runs a pipeline to its end, and discards whatever its streams still carry.
pub struct CompletedExecutor(PipelineExecutor);

impl CompletedExecutor {
    pub fn new(mut pipeline: QueryPipelineBuilder, context: &ExecutionContext) -> CompletedExecutor {
        pipeline.drop_totals();
        pipeline.add_transform(Default::default(), Box::new(EmptySink), 0);
        CompletedExecutor(PipelineExecutor::new(pipeline.pipe, context))
    }

    /// Works until the deadline, by the host's clock.
    pub fn execute_step(&mut self, deadline_ms: f64, waker: &Waker) -> Result<StepOutcome> {
        self.0.execution.step(deadline_ms, waker, &|| false)
    }

    pub async fn run(&mut self) -> Result<()> {
        self.0.run_until(&|| false).await
    }

    pub fn executor(&self) -> &PipelineExecutor {
        &self.0
    }
}
