//! The state of a running pipeline: which processors can run, and what the ports hold. One lock guards it all.

use std::fmt::Write;

use headrace_columns::{Result, bail};

use crate::pipe::{PipeNode, Stream};
use crate::port::{Connection, End, Journal, Signal};
use crate::profile::ProcessorProfile;
use crate::{Pipe, PipelineTrace, Ports, Processor, Status, TraceEdge, TraceEvent};

pub(crate) struct Node {
    name: &'static str,
    step: Option<usize>,
    /// Absent while a thread runs it, and once it has finished.
    pub processor: Option<Box<dyn Processor>>,
    /// What `prepare` said last.
    pub status: Status,
    /// Its `schedule` is pending, and its waker has not been woken.
    pub is_parked: bool,
    /// Its waker was woken while it was not parked.
    pub was_woken: bool,
    pub counts_progress: bool,
    pub work_calls: u64,
    pub busy_ms: f64,
    pub threads: u64,
    inputs: Vec<usize>,
    outputs: Vec<usize>,
    changed_inputs: Vec<usize>,
    changed_outputs: Vec<usize>,
    last_expansion: Option<Expansion>,
}

/// What an expansion added to the graph: the index of its first node, of its first connection, and of the first new
/// input of the node that expanded.
#[derive(Clone, Copy)]
struct Expansion {
    node: usize,
    connection: usize,
    input: usize,
}

/// A graph with more nodes than this drops the finished rounds of a recursion. A smaller one keeps them for its
/// profile.
const MAX_KEPT_NODES: usize = 10_000;

impl Node {
    pub fn is_idle(&self) -> bool {
        matches!(self.status, Status::NeedData | Status::PortFull)
    }
}

#[derive(Default)]
pub(crate) struct ExecutingGraph {
    pub nodes: Vec<Node>,
    connections: Vec<Connection>,
    unfinished: usize,
    /// Finished processors, to be dropped outside the lock.
    pub retired: Vec<Box<dyn Processor>>,
    pub journal: Journal,
    stack: Vec<usize>,
}

impl ExecutingGraph {
    /// Adds a pipe's processors. Gives those that have no outputs, from which demand starts.
    pub fn add(&mut self, nodes: Vec<PipeNode>, expander: Option<usize>) -> Vec<usize> {
        let shift = self.nodes.len();
        self.unfinished += nodes.len();
        for PipeNode { processor, inputs, output_count, step } in nodes {
            self.nodes.push(Node {
                name: processor.name(),
                step: step.or(expander.and_then(|expander| self.nodes[expander].step)),
                processor: Some(processor),
                status: Status::NeedData,
                is_parked: false,
                was_woken: false,
                counts_progress: expander.is_none() || step.is_some(),
                work_calls: 0,
                busy_ms: 0.0,
                threads: 0,
                inputs: Vec::new(),
                outputs: vec![usize::MAX; output_count],
                changed_inputs: Vec::new(),
                changed_outputs: Vec::new(),
                last_expansion: None,
            });
            inputs.into_iter().for_each(|input| self.connect(input.shifted(shift), self.nodes.len() - 1));
        }
        (shift..self.nodes.len()).filter(|&node| self.nodes[node].outputs.is_empty()).collect()
    }

    /// Adds a pipe whose streams become further inputs of a node. Gives the same as [`Self::add`].
    pub fn expand(&mut self, node: usize, pipe: Pipe) -> Vec<usize> {
        if self.nodes.len() > MAX_KEPT_NODES && self.journal.recorder.is_none() {
            self.forget_last_expansion(node);
        }
        let shift = self.nodes.len();
        let connection = self.connections.len();
        let input = self.nodes[node].inputs.len();
        self.nodes[node].last_expansion = Some(Expansion { node: shift, connection, input });
        let sinks = self.add(pipe.nodes, Some(node));
        for stream in pipe.streams {
            let expander = &mut self.nodes[node];
            expander.changed_inputs.push(expander.inputs.len());
            self.connect(stream.shifted(shift), node);
        }
        sinks
    }

    /// Drops the nodes of the last expansion, provided that all have finished and feed no other node.
    fn forget_last_expansion(&mut self, expander: usize) {
        let Some(last) = self.nodes[expander].last_expansion else { return };
        let is_inside =
            |connection: &Connection| connection.consumer.node >= last.node || connection.consumer.node == expander;
        if self.nodes[last.node..].iter().all(|node| node.status == Status::Finished)
            && self.connections[last.connection..].iter().all(is_inside)
        {
            self.nodes.truncate(last.node);
            self.connections.truncate(last.connection);
            self.nodes[expander].inputs.truncate(last.input);
            self.nodes[expander].changed_inputs.retain(|&input| input < last.input);
        }
    }

    fn connect(&mut self, from: Stream, to: usize) {
        let producer = End { node: from.node, port: from.port, is_signalled: false };
        let consumer = End { node: to, port: self.nodes[to].inputs.len(), is_signalled: false };
        let number = self.connections.len();
        self.nodes[from.node].outputs[from.port] = number;
        self.nodes[to].inputs.push(number);
        self.connections.push(Connection {
            number,
            producer,
            consumer,
            columns: from.columns,
            ..Connection::default()
        });
    }

    pub fn is_finished(&self) -> bool {
        self.unfinished == 0
    }

    /// Prepares a node, then depth first every idle node whose ports that changes. Appends those that can run.
    pub fn update_node(&mut self, first: usize, runnable: &mut Vec<usize>) -> Result<()> {
        self.prepare(first, runnable)?;
        while let Some(number) = self.stack.pop() {
            let node = &self.nodes[number];
            if node.is_idle() && node.changed_inputs.len() + node.changed_outputs.len() > 0 {
                self.prepare(number, runnable)?;
            }
        }
        Ok(())
    }

    fn prepare(&mut self, number: usize, runnable: &mut Vec<usize>) -> Result<()> {
        let node = &mut self.nodes[number];
        let Some(processor) = &mut node.processor else { bail!(LOGICAL_ERROR, "{} is not at rest", node.name) };
        node.status = processor.prepare(&mut Ports {
            connections: &mut self.connections,
            journal: &mut self.journal,
            inputs: &node.inputs,
            outputs: &node.outputs,
            changed_inputs: &node.changed_inputs,
            changed_outputs: &node.changed_outputs,
        })?;
        self.journal.record(TraceEvent::Prepare { node: number, status: node.status });
        for port in node.changed_inputs.drain(..) {
            self.connections[node.inputs[port]].consumer.is_signalled = false;
        }
        for port in node.changed_outputs.drain(..) {
            self.connections[node.outputs[port]].producer.is_signalled = false;
        }
        match node.status {
            Status::NeedData | Status::PortFull => {}
            Status::Ready | Status::Async | Status::ExpandPipeline => runnable.push(number),
            Status::Finished => {
                self.unfinished -= 1;
                self.retired.extend(node.processor.take());
            }
        }
        while let Some(signal) = self.journal.signals.pop() {
            let (Signal::Input(end) | Signal::Output(end)) = signal;
            match signal {
                Signal::Input(_) => self.nodes[end.node].changed_inputs.push(end.port),
                Signal::Output(_) => self.nodes[end.node].changed_outputs.push(end.port),
            }
            self.stack.push(end.node);
        }
        Ok(())
    }

    pub fn profile(&self) -> Vec<ProcessorProfile> {
        let rows = |ports: &[usize]| ports.iter().map(|&port| self.connections[port].rows_pushed).sum();
        let profile_of = |node: &Node| ProcessorProfile {
            name: node.name,
            step: node.step,
            input_rows: rows(&node.inputs),
            output_rows: rows(&node.outputs),
            work_calls: node.work_calls,
            busy_ms: node.busy_ms,
            threads: node.threads,
        };
        self.nodes.iter().map(profile_of).collect()
    }

    pub fn take_trace(&mut self) -> Option<PipelineTrace> {
        let recorder = self.journal.recorder.take()?;
        let edge_of = |connection: &Connection| TraceEdge {
            producer: connection.producer.node,
            consumer: connection.consumer.node,
            rows: connection.rows_pushed,
        };
        Some(PipelineTrace {
            processors: self.profile(),
            edges: self.connections.iter().map(edge_of).collect(),
            events: recorder.events,
            is_truncated: recorder.is_truncated,
            started_ms: recorder.started_ms,
        })
    }

    /// Each node's last status, and the state of its inputs.
    pub fn dump(&self) -> String {
        let mut text = String::new();
        for (number, node) in self.nodes.iter().enumerate() {
            _ = write!(text, "\n{number} {} {:?}", node.name, node.status);
            for input in node.inputs.iter().map(|&input| &self.connections[input]) {
                let state = match (&input.data, input.is_finished, input.is_needed) {
                    (Some(_), ..) => "full",
                    (_, true, _) => "finished",
                    (_, _, true) => "needed",
                    _ => "not needed",
                };
                _ = write!(text, ", from {} ({state})", input.producer.node);
            }
        }
        text
    }
}
