//! Ports: the two ends of a connection that holds at most one chunk.

use headrace_columns::Chunk;

use crate::trace::{PortChange, Recorder, TraceEvent};

#[derive(Default)]
pub(crate) struct Connection {
    pub number: usize,
    pub producer: End,
    pub consumer: End,
    pub columns: usize,
    pub data: Option<Chunk>,
    pub is_needed: bool,
    pub is_finished: bool,
    pub rows_pushed: u64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct End {
    pub node: usize,
    pub port: usize,
    /// The other end changed something that this one has not been prepared for yet.
    pub is_signalled: bool,
}

/// A node, and the port of it that a neighbour changed.
pub(crate) enum Signal {
    Input(End),
    Output(End),
}

/// Where ports report what happens to them.
#[derive(Default)]
pub(crate) struct Journal {
    pub signals: Vec<Signal>,
    pub recorder: Option<Recorder>,
}

impl Journal {
    /// Gives the event's place in the trace, if there is a trace and it has room.
    pub fn record(&mut self, event: TraceEvent) -> Option<usize> {
        self.recorder.as_mut()?.record(event)
    }

    fn note(&mut self, connection: &Connection, change: PortChange, chunk: Option<&Chunk>) {
        self.record(TraceEvent::Port { edge: connection.number, change, rows: chunk.map_or(0, Chunk::rows) });
    }
}

/// A processor's ports, during `prepare`.
pub struct Ports<'a> {
    pub(crate) connections: &'a mut [Connection],
    pub(crate) journal: &'a mut Journal,
    pub(crate) inputs: &'a [usize],
    pub(crate) outputs: &'a [usize],
    pub(crate) changed_inputs: &'a [usize],
    pub(crate) changed_outputs: &'a [usize],
}

impl<'a> Ports<'a> {
    pub fn input_count(&self) -> usize {
        self.inputs.len()
    }

    pub fn output_count(&self) -> usize {
        self.outputs.len()
    }

    pub fn input(&mut self, port: usize) -> InputPort<'_> {
        InputPort { connection: &mut self.connections[self.inputs[port]], journal: self.journal }
    }

    pub fn output(&mut self, port: usize) -> OutputPort<'_> {
        OutputPort { connection: &mut self.connections[self.outputs[port]], journal: self.journal }
    }

    /// The inputs that were pushed to, finished or added since the last `prepare`.
    pub fn changed_inputs(&self) -> &'a [usize] {
        self.changed_inputs
    }

    /// The outputs that were asked for, pulled from or closed since the last `prepare`.
    pub fn changed_outputs(&self) -> &'a [usize] {
        self.changed_outputs
    }

    pub fn all_inputs_finished(&mut self) -> bool {
        (0..self.input_count()).all(|port| self.input(port).is_finished())
    }

    pub fn all_outputs_finished(&mut self) -> bool {
        (0..self.output_count()).all(|port| self.output(port).is_finished())
    }

    /// Closes every input and finishes every output, and gives the status to return.
    pub fn finish(&mut self) -> crate::Status {
        (0..self.input_count()).for_each(|port| self.input(port).close());
        (0..self.output_count()).for_each(|port| self.output(port).finish());
        crate::Status::Finished
    }
}

pub struct InputPort<'a> {
    connection: &'a mut Connection,
    journal: &'a mut Journal,
}

impl InputPort<'_> {
    /// True only once the last chunk has been pulled.
    pub fn is_finished(&self) -> bool {
        self.connection.is_finished && self.connection.data.is_none()
    }

    pub fn set_needed(&mut self) {
        if !std::mem::replace(&mut self.connection.is_needed, true) {
            self.journal.note(self.connection, PortChange::Need, None);
            self.signal();
        }
    }

    pub fn set_not_needed(&mut self) {
        if std::mem::take(&mut self.connection.is_needed) {
            self.journal.note(self.connection, PortChange::Unneed, None);
        }
    }

    /// Takes the chunk if there is one, and either way asks for the next, so the producer runs one chunk ahead.
    pub fn pull(&mut self) -> Option<Chunk> {
        self.set_needed();
        self.take().inspect(|_| self.signal())
    }

    /// Takes the chunk without asking for the next. If there is none, asks for it.
    pub fn pull_without_read_ahead(&mut self) -> Option<Chunk> {
        let chunk = self.take();
        match chunk {
            Some(_) => self.set_not_needed(),
            None => self.set_needed(),
        }
        chunk
    }

    /// Tells the producer that nothing more is wanted.
    pub fn close(&mut self) {
        let dropped = self.connection.data.take();
        if !self.connection.is_finished || dropped.is_some() {
            self.journal.note(self.connection, PortChange::Close, dropped.as_ref());
        }
        if !std::mem::replace(&mut self.connection.is_finished, true) {
            self.signal();
        }
    }

    fn take(&mut self) -> Option<Chunk> {
        let chunk = self.connection.data.take()?;
        self.journal.note(self.connection, PortChange::Pull, Some(&chunk));
        Some(chunk)
    }

    fn signal(&mut self) {
        if !std::mem::replace(&mut self.connection.producer.is_signalled, true) {
            self.journal.signals.push(Signal::Output(self.connection.producer));
        }
    }
}

pub struct OutputPort<'a> {
    connection: &'a mut Connection,
    journal: &'a mut Journal,
}

impl OutputPort<'_> {
    /// Whether the producer has finished or the consumer has closed the port.
    pub fn is_finished(&self) -> bool {
        self.connection.is_finished
    }

    /// The port is open, needed and empty.
    pub fn can_push(&self) -> bool {
        !self.connection.is_finished && self.connection.is_needed && self.connection.data.is_none()
    }

    /// The port must be empty. A chunk of no rows, or one for a closed port, is dropped.
    pub fn push(&mut self, chunk: Chunk) {
        assert!(self.connection.data.is_none(), "pushed to a full port");
        if self.connection.is_finished || chunk.is_empty() {
            return;
        }
        assert_eq!(chunk.columns().len(), self.connection.columns, "a chunk does not match its port's header");
        self.connection.rows_pushed += chunk.rows() as u64;
        self.journal.note(self.connection, PortChange::Push, Some(&chunk));
        self.connection.data = Some(chunk);
        self.signal();
    }

    /// Ends the stream. A chunk that is still in the port is not lost.
    pub fn finish(&mut self) {
        if !std::mem::replace(&mut self.connection.is_finished, true) {
            self.journal.note(self.connection, PortChange::Finish, None);
            self.signal();
        }
    }

    fn signal(&mut self) {
        if !std::mem::replace(&mut self.connection.consumer.is_signalled, true) {
            self.journal.signals.push(Signal::Input(self.connection.consumer));
        }
    }
}
