//! Processors with one input and one output, written without touching a port. They never get an empty chunk.

use headrace_columns::{Chunk, Result};

use crate::{BatchSizer, Ports, Processor, Status};

/// One chunk in, at most one out.
pub trait SimpleTransform: Send + 'static {
    fn name(&self) -> &'static str;

    /// An empty result is dropped.
    fn transform(&mut self, chunk: Chunk) -> Result<Chunk>;

    /// Whether a row may take so long that chunks must be cut into batches. The transform must then keep no state: it
    /// may be given parts of a chunk, and the same rows twice.
    fn needs_batching(&self) -> bool {
        false
    }

    /// True ends the stream early.
    fn has_enough(&self) -> bool {
        false
    }

    fn into_processor(self) -> Box<dyn Processor>
    where
        Self: Sized,
    {
        SimpleAdapter::boxed(Box::new(self))
    }
}

/// Any number of chunks out, after each chunk in and after the last: it expands its input, accumulates it, or both.
pub trait Transform: Send + 'static {
    fn name(&self) -> &'static str;

    fn consume(&mut self, chunk: Chunk) -> Result<()>;

    /// The input has ended. It is not called if the output closes first.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    /// Called after each `consume`, and after `finish`, until it gives `None`. An empty chunk means "call again",
    /// which slices long work.
    fn generate(&mut self) -> Result<Option<Chunk>>;

    /// True ends the input early; `finish` follows.
    fn has_enough(&self) -> bool {
        false
    }

    fn into_processor(self) -> Box<dyn Processor>
    where
        Self: Sized,
    {
        TransformAdapter::boxed(Box::new(self))
    }
}

/// Takes chunks and gives none. Its output is an empty stream that ends when it has finished, so that other
/// processors can wait for it.
pub trait Sink: Send + 'static {
    fn name(&self) -> &'static str;

    fn consume(&mut self, chunk: Chunk) -> Result<()>;

    /// The input has ended. Called until it gives true, which slices long work.
    fn finish(&mut self) -> Result<bool> {
        Ok(true)
    }

    fn into_processor(self) -> Box<dyn Processor>
    where
        Self: Sized,
    {
        SinkAdapter { sink: Box::new(self), is_finishing: false }.into_processor()
    }
}

struct SimpleAdapter {
    transform: Box<dyn SimpleTransform>,
    input: Option<Chunk>,
    output: Option<Chunk>,
    batch_sizer: Option<BatchSizer>,
    /// The results of the batches that have been cut off `input` so far.
    pieces: Vec<Chunk>,
}

/// The pieces of a chunk are joined again, so that blocks do not depend on the clock, unless they outgrow this.
const MAX_JOINED_BYTES: usize = 8 << 20;

impl SimpleAdapter {
    fn boxed(transform: Box<dyn SimpleTransform>) -> Box<dyn Processor> {
        let batch_sizer = transform.needs_batching().then(BatchSizer::default);
        Box::new(SimpleAdapter { transform, input: None, output: None, batch_sizer, pieces: Vec::new() })
    }
}

impl Processor for SimpleAdapter {
    fn name(&self) -> &'static str {
        self.transform.name()
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        if let Some(chunk) = self.output.take() {
            ports.output(0).push(chunk);
        }
        let is_drained = ports.input(0).is_finished() && self.input.is_none();
        if ports.output(0).is_finished() || is_drained || self.transform.has_enough() {
            return Ok(ports.finish());
        }
        if !ports.output(0).can_push() {
            ports.input(0).set_not_needed();
            return Ok(Status::PortFull);
        }
        // No read-ahead: a chunk goes through the transforms before the next is made, so it stays in one core's cache.
        self.input = self.input.take().or_else(|| ports.input(0).pull_without_read_ahead());
        Ok(if self.input.is_some() { Status::Ready } else { Status::NeedData })
    }

    fn work(&mut self) -> Result<()> {
        let Some(chunk) = self.input.take() else { return Ok(()) };
        let Some(batch_sizer) = &mut self.batch_sizer else {
            self.output = Some(self.transform.transform(chunk)?);
            return Ok(());
        };
        let rows = batch_sizer
            .batch_rows(chunk.rows(), &mut |rows| self.transform.transform(chunk.slice(0, rows)).map(drop))?;
        self.input = (rows < chunk.rows()).then(|| chunk.slice(rows, chunk.rows() - rows));
        let share = if self.input.is_some() { chunk.slice(0, rows) } else { chunk };
        let piece = batch_sizer.timed(rows, || self.transform.transform(share))?;
        self.pieces.extend(Some(piece).filter(|piece| !piece.is_empty()));
        if self.input.is_none() || self.pieces.iter().map(Chunk::byte_size).sum::<usize>() > MAX_JOINED_BYTES {
            self.output = if self.pieces.len() > 1 { Some(Chunk::concat(&self.pieces)) } else { self.pieces.pop() };
            self.pieces.clear();
        }
        Ok(())
    }
}

struct TransformAdapter {
    transform: Box<dyn Transform>,
    input: Option<Chunk>,
    output: Option<Chunk>,
    is_generating: bool,
    has_finished: bool,
}

impl TransformAdapter {
    fn boxed(transform: Box<dyn Transform>) -> Box<dyn Processor> {
        Box::new(TransformAdapter { transform, input: None, output: None, is_generating: false, has_finished: false })
    }
}

impl Processor for TransformAdapter {
    fn name(&self) -> &'static str {
        self.transform.name()
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        if let Some(chunk) = self.output.take() {
            ports.output(0).push(chunk);
        }
        if ports.output(0).is_finished() || (self.has_finished && !self.is_generating) {
            return Ok(ports.finish());
        }
        if !ports.output(0).can_push() {
            return Ok(Status::PortFull);
        }
        if self.transform.has_enough() {
            ports.input(0).close();
        }
        if self.is_generating || ports.input(0).is_finished() {
            return Ok(Status::Ready);
        }
        self.input = ports.input(0).pull();
        Ok(if self.input.is_some() { Status::Ready } else { Status::NeedData })
    }

    fn work(&mut self) -> Result<()> {
        if let Some(chunk) = self.input.take() {
            self.transform.consume(chunk)?;
        } else if !self.is_generating {
            self.has_finished = true;
            self.transform.finish()?;
        }
        self.output = self.transform.generate()?;
        self.is_generating = self.output.is_some();
        Ok(())
    }
}

struct SinkAdapter {
    sink: Box<dyn Sink>,
    is_finishing: bool,
}

impl Transform for SinkAdapter {
    fn name(&self) -> &'static str {
        self.sink.name()
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        self.sink.consume(chunk)
    }

    fn finish(&mut self) -> Result<()> {
        self.is_finishing = true;
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        Ok((self.is_finishing && !self.sink.finish()?).then(Chunk::default))
    }
}
