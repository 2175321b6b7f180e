//! The executor of a pipeline whose input the caller supplies.

use std::sync::{Arc, Mutex};

use headrace_columns::{Chunk, Header, Result};

use super::{CompletedExecutor, PipelineExecutor};
use crate::{ExecutionContext, Pipe, Ports, Processor, QueryPipelineBuilder, Status, lock};

#[derive(Default)]
struct Slot {
    chunk: Option<Chunk>,
    has_ended: bool,
}

/// The open end of a pushing pipeline.
pub struct PushingInput(Arc<Mutex<Slot>>);

impl PushingInput {
    /// The input, and a pipe of one stream that carries what is pushed.
    pub fn new(header: Header) -> (PushingInput, Pipe) {
        let slot = Arc::<Mutex<Slot>>::default();
        (PushingInput(slot.clone()), Pipe::new(header, vec![Box::new(PushingInput(slot))]))
    }
}

const SOURCE_NAME: &str = "PushingSource";

impl Processor for PushingInput {
    fn name(&self) -> &'static str {
        SOURCE_NAME
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        let mut slot = lock(&self.0);
        if let Some(chunk) = slot.chunk.take_if(|_| ports.output(0).can_push()) {
            ports.output(0).push(chunk);
        }
        let is_done = ports.output(0).is_finished() || (slot.has_ended && slot.chunk.is_none());
        Ok(if is_done { ports.finish() } else { Status::NeedData })
    }
}

/// Dropping it before [`Self::finish`] aborts the pipeline: no sink is told that its input ended.
pub struct PushingExecutor {
    completed: CompletedExecutor,
    input: PushingInput,
    source: usize,
}

impl PushingExecutor {
    /// The pipeline is one that was built on the input's pipe.
    pub fn new(input: PushingInput, pipeline: QueryPipelineBuilder, context: &ExecutionContext) -> PushingExecutor {
        let source = pipeline.nodes.iter().position(|node| node.processor.name() == SOURCE_NAME);
        let source = source.expect("a pushing pipeline starts at its input");
        PushingExecutor { completed: CompletedExecutor::new(pipeline, context), input, source }
    }

    /// Returns once the pipeline has taken the chunk. An error that it causes may surface only in a later call.
    pub async fn push(&mut self, chunk: Chunk) -> Result<()> {
        lock(&self.input.0).chunk = Some(chunk);
        self.executor().execution.notify(self.source);
        self.executor().run_until(&|| lock(&self.input.0).chunk.is_none()).await
    }

    /// Ends the input, and runs the pipeline to its end.
    pub async fn finish(&mut self) -> Result<()> {
        lock(&self.input.0).has_ended = true;
        self.executor().execution.notify(self.source);
        self.completed.run().await
    }

    pub fn executor(&self) -> &PipelineExecutor {
        self.completed.executor()
    }
}
