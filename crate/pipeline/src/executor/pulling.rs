//! The executor of a pipeline whose output the caller takes.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::task::Waker;

use headrace_columns::{Chunk, Header, Result};

use super::{PipelineExecutor, StepOutcome};
use crate::{ExecutionContext, Ports, Processor, QueryPipelineBuilder, Status, lock};

/// The chunks that the pool may produce before the caller takes any.
const RUN_AHEAD: usize = 4;

type Queue = Arc<Mutex<VecDeque<Chunk>>>;

struct QueueSink {
    queue: Queue,
    capacity: usize,
}

impl Processor for QueueSink {
    fn name(&self) -> &'static str {
        "PullingOutput"
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        let mut queue = lock(&self.queue);
        while queue.len() < self.capacity && !ports.input(0).is_finished() {
            let Some(chunk) = ports.input(0).pull_without_read_ahead() else { return Ok(Status::NeedData) };
            queue.push_back(chunk);
        }
        Ok(if ports.input(0).is_finished() { Status::Finished } else { Status::PortFull })
    }
}

/// Several streams are merged in any order.
pub struct PullingExecutor {
    executor: PipelineExecutor,
    header: Header,
    sink: usize,
    chunks: Queue,
    totals: Queue,
}

impl PullingExecutor {
    /// Asks for a chunk only when the caller has taken the one before.
    pub fn new(pipeline: QueryPipelineBuilder, context: &ExecutionContext) -> PullingExecutor {
        PullingExecutor::with_capacity(pipeline, context, 1)
    }

    /// The pool runs ahead by a few chunks while the caller is busy or away.
    pub fn running_ahead(pipeline: QueryPipelineBuilder, context: &ExecutionContext) -> PullingExecutor {
        PullingExecutor::with_capacity(pipeline, context, RUN_AHEAD)
    }

    fn with_capacity(pipeline: QueryPipelineBuilder, context: &ExecutionContext, capacity: usize) -> PullingExecutor {
        let QueryPipelineBuilder { mut pipe, totals: totals_stream } = pipeline;
        let header = pipe.header().clone();
        let chunks = Queue::default();
        let totals = Queue::default();
        pipe.resize(1);
        let sink = pipe.nodes.len();
        pipe.add_transform(header.clone(), Box::new(QueueSink { queue: chunks.clone(), capacity }), 0);
        if let Some(stream) = totals_stream {
            pipe.add_node(Box::new(QueueSink { queue: totals.clone(), capacity: usize::MAX }), vec![stream], 0);
        }
        PullingExecutor { executor: PipelineExecutor::new(pipe, context), header, sink, chunks, totals }
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Works until the deadline, by the host's clock. After [`StepOutcome::Ready`], [`Self::take_chunk`] has one.
    pub fn execute_step(&mut self, deadline_ms: f64, waker: &Waker) -> Result<StepOutcome> {
        self.executor.execution.step(deadline_ms, waker, &|| !lock(&self.chunks).is_empty())
    }

    pub fn take_chunk(&mut self) -> Option<Chunk> {
        let chunk = lock(&self.chunks).pop_front()?;
        self.executor.execution.notify(self.sink);
        Some(chunk)
    }

    /// The next chunk, which has rows, or `None` at the end.
    pub async fn pull(&mut self) -> Result<Option<Chunk>> {
        self.executor.run_until(&|| !lock(&self.chunks).is_empty()).await?;
        Ok(self.take_chunk())
    }

    /// All the chunks that are left.
    pub async fn pull_all(&mut self) -> Result<Vec<Chunk>> {
        let mut chunks = Vec::new();
        while let Some(chunk) = self.pull().await? {
            chunks.push(chunk);
        }
        Ok(chunks)
    }

    /// The row of totals, once the last chunk has been pulled.
    pub fn totals(&self) -> Option<Chunk> {
        lock(&self.totals).front().cloned()
    }

    pub fn executor(&self) -> &PipelineExecutor {
        &self.executor
    }
}
