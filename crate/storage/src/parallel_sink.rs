//! A table's sink as a processor. While it builds a part, it adds processors that share the part's jobs.

use headrace_columns::slices::Sliced;
use headrace_columns::{Chunk, Header, Result};
use headrace_pipeline::{Pipe, Ports, Processor, Source, Status, Transform};

use crate::TableSink;
use crate::part::Jobs;

impl TableSink {
    /// It has one input and one output, and builds the columns of a large part on this many threads.
    pub fn on_threads(self, threads: usize) -> Box<dyn Processor> {
        Box::new(ParallelSink { sink: self, threads, input: None, is_busy: false, has_input_ended: false })
    }
}

struct ParallelSink {
    sink: TableSink,
    threads: usize,
    input: Option<Chunk>,
    is_busy: bool,
    has_input_ended: bool,
}

impl Processor for ParallelSink {
    fn name(&self) -> &'static str {
        self.sink.name()
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        if ports.output(0).is_finished() || self.has_input_ended && !self.is_busy {
            return Ok(ports.finish());
        }
        if !ports.output(0).can_push() {
            return Ok(Status::PortFull);
        }
        let runners = ports.input_count().saturating_sub(self.threads).max(1)..ports.input_count();
        runners.clone().for_each(|port| ports.input(port).set_needed());
        if !runners.into_iter().all(|port| ports.input(port).is_finished()) {
            return Ok(Status::NeedData);
        }
        if self.threads > 1 && self.sink.jobs().is_some_and(|jobs| jobs.len() > 1) {
            return Ok(Status::ExpandPipeline);
        }
        if self.is_busy || ports.input(0).is_finished() {
            return Ok(Status::Ready);
        }
        self.input = ports.input(0).pull();
        Ok(if self.input.is_some() { Status::Ready } else { Status::NeedData })
    }

    fn work(&mut self) -> Result<()> {
        if let Some(chunk) = self.input.take() {
            self.sink.consume(chunk)?;
        } else if !self.is_busy {
            self.has_input_ended = true;
            self.sink.finish()?;
        }
        self.is_busy = self.sink.generate()?.is_some();
        Ok(())
    }

    fn expand_pipeline(&mut self) -> Result<Pipe> {
        let jobs = self.sink.jobs().cloned().unwrap_or_default();
        let runner = |_| JobRunner { jobs: jobs.clone(), in_hand: None }.into_processor();
        Ok(Pipe::new(Header::default(), (0..self.threads.min(jobs.len())).map(runner).collect()))
    }
}

struct JobRunner {
    jobs: Jobs,
    in_hand: Option<Sliced<()>>,
}

impl Source for JobRunner {
    fn name(&self) -> &'static str {
        "PartBuilder"
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        Ok(self.jobs.step(&mut self.in_hand).then(Chunk::default))
    }
}
