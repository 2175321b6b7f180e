//! Processors with one output and no input.

use std::task::{Context, Poll, Waker};

use headrace_columns::{Chunk, Result};

use crate::{Ports, Processor, ReadProgress, Status};

pub trait Source: Send + 'static {
    fn name(&self) -> &'static str;

    /// The next chunk, or `None` at the end. An empty chunk means "call again", which slices long work.
    fn generate(&mut self) -> Result<Option<Chunk>>;

    /// The rows that this stream expects to read, or 0 if it cannot tell.
    fn total_rows(&self) -> u64 {
        0
    }

    /// What it read to make this chunk.
    fn progress(&mut self, chunk: &Chunk) -> ReadProgress {
        ReadProgress::of(chunk)
    }

    fn into_processor(self) -> Box<dyn Processor>
    where
        Self: Sized,
    {
        SourceAdapter::boxed(Box::new(NeverWaiting(Box::new(self))), Status::Ready)
    }
}

/// A [`Source`] that waits for I/O.
pub trait AsyncSource: Send + 'static {
    fn name(&self) -> &'static str;

    /// As [`Source::generate`]. After `Pending` it is called again once the context's waker has been woken.
    fn poll_generate(&mut self, context: &mut Context<'_>) -> Poll<Result<Option<Chunk>>>;

    fn total_rows(&self) -> u64 {
        0
    }

    fn progress(&mut self, chunk: &Chunk) -> ReadProgress {
        ReadProgress::of(chunk)
    }

    fn into_processor(self) -> Box<dyn Processor>
    where
        Self: Sized,
    {
        SourceAdapter::boxed(Box::new(self), Status::Async)
    }
}

struct NeverWaiting(Box<dyn Source>);

impl AsyncSource for NeverWaiting {
    fn name(&self) -> &'static str {
        self.0.name()
    }

    fn poll_generate(&mut self, _: &mut Context<'_>) -> Poll<Result<Option<Chunk>>> {
        Poll::Ready(self.0.generate())
    }

    fn total_rows(&self) -> u64 {
        self.0.total_rows()
    }

    fn progress(&mut self, chunk: &Chunk) -> ReadProgress {
        self.0.progress(chunk)
    }
}

struct SourceAdapter {
    source: Box<dyn AsyncSource>,
    when_needed: Status,
    output: Option<Chunk>,
    is_exhausted: bool,
    progress: ReadProgress,
}

impl SourceAdapter {
    fn boxed(source: Box<dyn AsyncSource>, when_needed: Status) -> Box<dyn Processor> {
        let progress = ReadProgress { total_rows: source.total_rows(), ..ReadProgress::default() };
        Box::new(SourceAdapter { source, when_needed, output: None, is_exhausted: false, progress })
    }
}

impl Processor for SourceAdapter {
    fn name(&self) -> &'static str {
        self.source.name()
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        if let Some(chunk) = self.output.take() {
            ports.output(0).push(chunk);
        }
        if self.is_exhausted || ports.output(0).is_finished() {
            return Ok(ports.finish());
        }
        Ok(if ports.output(0).can_push() { self.when_needed } else { Status::PortFull })
    }

    fn work(&mut self) -> Result<()> {
        match self.schedule(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => result,
            Poll::Pending => unreachable!("only a source that never waits is given work"),
        }
    }

    fn schedule(&mut self, context: &mut Context<'_>) -> Poll<Result<()>> {
        self.output = std::task::ready!(self.source.poll_generate(context))?;
        match &self.output {
            Some(chunk) => self.progress = self.source.progress(chunk),
            None => self.is_exhausted = true,
        }
        Poll::Ready(Ok(()))
    }

    fn take_progress(&mut self) -> ReadProgress {
        std::mem::take(&mut self.progress)
    }
}

pub(crate) struct SourceFromChunks(pub std::vec::IntoIter<Chunk>);

impl Source for SourceFromChunks {
    fn name(&self) -> &'static str {
        "SourceFromChunks"
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        Ok(self.0.next())
    }

    fn total_rows(&self) -> u64 {
        self.0.as_slice().iter().map(|chunk| chunk.rows() as u64).sum()
    }
}
