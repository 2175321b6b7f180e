//! A query's pipeline while the plan's steps add to it: a pipe, and beside it perhaps a stream of totals.

use std::ops::{Deref, DerefMut};

use headrace_columns::{Header, Result};

use crate::pipe::Stream;
use crate::routing::{DelayedPorts, Null};
use crate::{Pipe, Processor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamKind {
    Main,
    Totals,
}

/// The methods of [`Pipe`] act on the main streams and leave the totals alone.
pub struct QueryPipelineBuilder {
    pub(crate) pipe: Pipe,
    pub(crate) totals: Option<Stream>,
}

impl From<Pipe> for QueryPipelineBuilder {
    fn from(pipe: Pipe) -> QueryPipelineBuilder {
        QueryPipelineBuilder { pipe, totals: None }
    }
}

impl Deref for QueryPipelineBuilder {
    type Target = Pipe;

    fn deref(&self) -> &Pipe {
        &self.pipe
    }
}

impl DerefMut for QueryPipelineBuilder {
    fn deref_mut(&mut self) -> &mut Pipe {
        &mut self.pipe
    }
}

impl QueryPipelineBuilder {
    /// The streams of one or more pipelines side by side, under the first one's header and with the first totals.
    pub fn unite(pipelines: Vec<QueryPipelineBuilder>) -> QueryPipelineBuilder {
        let unite_two = |mut united: QueryPipelineBuilder, mut other: QueryPipelineBuilder| {
            if united.has_totals() {
                other.drop_totals();
            }
            united.totals = united.totals.or(other.totals.map(|totals| totals.shifted(united.nodes.len())));
            let streams = united.absorb(other.pipe);
            united.streams.extend(streams);
            united
        };
        pipelines.into_iter().reduce(unite_two).expect("there is a pipeline to unite")
    }

    /// Appends a processor of one input and one output to each stream, the totals included. A stream for which
    /// `make` gives none stays as it is.
    pub fn add_simple_transform(
        &mut self,
        header: Header,
        make: &mut dyn FnMut(StreamKind) -> Result<Option<Box<dyn Processor>>>,
    ) -> Result<()> {
        self.header = header;
        for stream in 0..self.stream_count() {
            if let Some(processor) = make(StreamKind::Main)? {
                self.extend_stream(stream, processor);
            }
        }
        if let Some(totals) = self.totals
            && let Some(processor) = make(StreamKind::Totals)?
        {
            self.totals = self.add_node(processor, vec![totals], 1).pop();
        }
        Ok(())
    }

    pub fn has_totals(&self) -> bool {
        self.totals.is_some()
    }

    /// Turns the last main stream into the totals, in place of any earlier ones.
    pub fn take_last_stream_as_totals(&mut self) {
        self.drop_totals();
        self.totals = self.streams.pop();
    }

    /// Makes the pipe's only stream the totals.
    pub fn take_totals_from(&mut self, pipe: Pipe) {
        self.drop_totals();
        self.totals = self.absorb(pipe).pop();
    }

    /// Passes the totals through this processor, whose output becomes one of the main streams.
    pub fn end_totals_in(&mut self, processor: Box<dyn Processor>) {
        if let Some(totals) = self.totals.take() {
            let ended = self.add_node(processor, vec![totals], 1);
            self.streams.extend(ended);
        }
    }

    pub fn drop_totals(&mut self) {
        if let Some(totals) = self.totals.take() {
            self.add_node(Box::new(Null("NullSink")), vec![totals], 0);
        }
    }

    /// Holds back everything added so far until `side` has run to its end. What `side` outputs is discarded, so it
    /// usually ends in sinks: those that build a join's table, or a set.
    pub fn run_after(&mut self, mut side: QueryPipelineBuilder) {
        side.drop_totals();
        let mut inputs = std::mem::take(&mut self.streams);
        inputs.extend(self.totals);
        let pairs = inputs.len();
        inputs.extend(self.absorb(side.pipe));
        self.streams = self.add_node(Box::new(DelayedPorts::default()), inputs, pairs);
        self.totals = self.totals.and_then(|_| self.pipe.streams.pop());
    }

    /// Records that this plan step added all processors that no earlier one did.
    pub fn mark_step(&mut self, step: usize) {
        self.nodes.iter_mut().for_each(|node| _ = node.step.get_or_insert(step));
    }
}
