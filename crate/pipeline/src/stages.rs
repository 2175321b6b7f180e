//! Pipelines that run one after another within one graph, each built only when those before it have ended.

use headrace_columns::{Header, Result};

use crate::{Pipe, Ports, Processor, QueryPipelineBuilder, Status};

/// For a pipeline whose shape depends on what an earlier one has found: a query after its subqueries, or a round of a
/// recursion. The rows of every stage are passed on, so a stage that is only to be waited for ends in sinks.
pub trait Stages: Send + 'static {
    fn name(&self) -> &'static str;

    /// `None` at the end. It is called on the thread that drives the executor, and only while rows are wanted.
    fn next_stage(&mut self) -> Result<Option<QueryPipelineBuilder>>;
}

impl QueryPipelineBuilder {
    /// One stream of all the stages' rows and, with `has_totals`, one of their totals.
    pub fn of_stages(stages: Box<dyn Stages>, header: Header, has_totals: bool) -> QueryPipelineBuilder {
        let mut pipe = Pipe { header, nodes: Vec::new(), streams: Vec::new() };
        let processor = Box::new(StagesAdapter { stages, has_totals, streams: 0, is_exhausted: false });
        pipe.streams = pipe.add_node(processor, Vec::new(), 1 + usize::from(has_totals));
        let totals = pipe.streams.pop_if(|_| has_totals);
        QueryPipelineBuilder { pipe, totals }
    }
}

struct StagesAdapter {
    stages: Box<dyn Stages>,
    has_totals: bool,
    /// The present stage has the last inputs: one for its rows, and perhaps one for its totals.
    streams: usize,
    is_exhausted: bool,
}

impl Processor for StagesAdapter {
    fn name(&self) -> &'static str {
        self.stages.name()
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        if self.is_exhausted || ports.all_outputs_finished() {
            return Ok(ports.finish());
        }
        let inputs = ports.input_count() - self.streams..ports.input_count();
        for (output, input) in inputs.clone().enumerate() {
            if ports.output(output).is_finished() {
                ports.input(input).close();
            } else if ports.output(output).can_push()
                && let Some(chunk) = ports.input(input).pull_without_read_ahead()
            {
                ports.output(output).push(chunk);
            }
        }
        if !inputs.into_iter().all(|input| ports.input(input).is_finished()) {
            return Ok(Status::NeedData);
        }
        let is_wanted = ports.output(0).can_push() || ports.output(0).is_finished();
        Ok(if is_wanted { Status::ExpandPipeline } else { Status::PortFull })
    }

    fn expand_pipeline(&mut self) -> Result<Pipe> {
        let Some(mut stage) = self.stages.next_stage()? else {
            self.is_exhausted = true;
            return Ok(Pipe::empty(Header::default()));
        };
        stage.resize(1);
        if !self.has_totals {
            stage.drop_totals();
        }
        let QueryPipelineBuilder { mut pipe, totals } = stage;
        pipe.streams.extend(totals);
        self.streams = pipe.stream_count();
        Ok(pipe)
    }
}
