//! A record of what the executor did, in the order in which it held the graph's lock.

use crate::{ProcessorProfile, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PortChange {
    Need,
    Unneed,
    Push,
    Pull,
    Close,
    Finish,
}

#[derive(Clone, Copy, Debug)]
pub enum TraceEvent {
    /// A change of a port, made during the `Prepare` event that follows it. `rows` are those of the chunk that was
    /// moved or dropped.
    Port {
        edge: usize,
        change: PortChange,
        rows: usize,
    },
    Prepare {
        node: usize,
        status: Status,
    },
    /// A call outside the lock, recorded when it starts. The node's last status says which method it is.
    Work {
        node: usize,
        thread: usize,
        started_ms: f64,
        busy_ms: f64,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct TraceEdge {
    pub producer: usize,
    pub consumer: usize,
    pub rows: u64,
}

/// The processors and edges are complete, even if the events are not.
#[derive(Clone, Debug)]
pub struct PipelineTrace {
    pub processors: Vec<ProcessorProfile>,
    pub edges: Vec<TraceEdge>,
    pub events: Vec<TraceEvent>,
    pub is_truncated: bool,
    /// By the host's clock, as the events' times are.
    pub started_ms: f64,
}

/// Keeps the first `limit` events.
pub(crate) struct Recorder {
    pub events: Vec<TraceEvent>,
    pub is_truncated: bool,
    pub started_ms: f64,
    limit: usize,
}

impl Recorder {
    /// The most events of a trace. They are recorded under the graph's lock, where the memory limit is not enforced, so
    /// they need a limit of their own.
    const MOST_EVENTS: u64 = 1_000_000;

    pub fn new(limit: u64, started_ms: f64) -> Recorder {
        Recorder { events: Vec::new(), is_truncated: false, started_ms, limit: limit.min(Self::MOST_EVENTS) as usize }
    }

    /// Gives the event's place, if there was room for it.
    #[cold]
    pub fn record(&mut self, event: TraceEvent) -> Option<usize> {
        self.is_truncated = self.events.len() == self.limit;
        if self.is_truncated {
            return None;
        }
        self.events.push(event);
        Some(self.events.len() - 1)
    }

    pub fn time_work(&mut self, place: usize, started: f64, busy: f64) {
        if let TraceEvent::Work { started_ms, busy_ms, .. } = &mut self.events[place] {
            (*started_ms, *busy_ms) = (started, busy);
        }
    }
}
