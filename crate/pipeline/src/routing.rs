//! Processors that only move chunks between ports, and so do everything in `prepare`.

use headrace_columns::Result;

use crate::{Ports, Processor, Status};

/// Any input to any free output. The outputs end together, once all inputs have.
#[derive(Default)]
pub(crate) struct Resize {
    next_input: usize,
    next_output: usize,
}

impl Processor for Resize {
    fn name(&self) -> &'static str {
        "Resize"
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        let inputs = ports.input_count();
        let outputs = ports.output_count();
        let in_turn = |first: usize, count: usize| (first..count).chain(0..first);
        while !ports.all_outputs_finished() && !ports.all_inputs_finished() {
            let Some(output) = in_turn(self.next_output, outputs).find(|&port| ports.output(port).can_push()) else {
                return Ok(Status::PortFull);
            };
            let pulled = in_turn(self.next_input, inputs).find_map(|port| Some((port, ports.input(port).pull()?)));
            let Some((input, chunk)) = pulled else { return Ok(Status::NeedData) };
            ports.output(output).push(chunk);
            (self.next_input, self.next_output) = (input + 1, output + 1);
        }
        Ok(ports.finish())
    }
}

/// All of the first input, then all of the second, and so on.
#[derive(Default)]
pub(crate) struct Concat {
    current: usize,
}

impl Processor for Concat {
    fn name(&self) -> &'static str {
        "Concat"
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        while self.current < ports.input_count() && !ports.output(0).is_finished() {
            if ports.input(self.current).is_finished() {
                self.current += 1;
            } else if !ports.output(0).can_push() {
                return Ok(Status::PortFull);
            } else {
                let Some(chunk) = ports.input(self.current).pull() else { return Ok(Status::NeedData) };
                ports.output(0).push(chunk);
            }
        }
        Ok(ports.finish())
    }
}

/// Each chunk to every output that is still open, once all of them can take it.
pub(crate) struct Fork;

impl Processor for Fork {
    fn name(&self) -> &'static str {
        "Copy"
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        let outputs = 0..ports.output_count();
        while !ports.all_outputs_finished() && !ports.input(0).is_finished() {
            if !outputs.clone().all(|port| ports.output(port).is_finished() || ports.output(port).can_push()) {
                return Ok(Status::PortFull);
            }
            let Some(chunk) = ports.input(0).pull() else { return Ok(Status::NeedData) };
            for port in outputs.clone() {
                if ports.output(port).can_push() {
                    ports.output(port).push(chunk.clone());
                }
            }
        }
        Ok(ports.finish())
    }
}

/// Passes each of its first inputs to the output of the same number, but only after draining the other inputs.
#[derive(Default)]
pub(crate) struct DelayedPorts {
    is_open: bool,
}

impl Processor for DelayedPorts {
    fn name(&self) -> &'static str {
        "DelayedPorts"
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        let pairs = ports.output_count();
        if self.is_open {
            ports.changed_inputs().iter().chain(ports.changed_outputs()).for_each(|&pair| pass(ports, pair));
        } else if (0..pairs).any(|port| ports.output(port).can_push()) {
            self.is_open = drain(ports, pairs);
            if self.is_open {
                (0..pairs).for_each(|pair| pass(ports, pair));
            }
        }
        Ok(if ports.all_outputs_finished() { ports.finish() } else { Status::NeedData })
    }
}

fn pass(ports: &mut Ports<'_>, pair: usize) {
    if ports.output(pair).can_push()
        && let Some(chunk) = ports.input(pair).pull_without_read_ahead()
    {
        ports.output(pair).push(chunk);
    }
    if ports.output(pair).is_finished() || ports.input(pair).is_finished() {
        ports.input(pair).close();
        ports.output(pair).finish();
    }
}

/// Discards what the inputs from `first` on hold, and tells whether they have all ended.
fn drain(ports: &mut Ports<'_>, first: usize) -> bool {
    let inputs = first..ports.input_count();
    inputs.clone().for_each(|port| drop(ports.input(port).pull()));
    inputs.into_iter().all(|port| ports.input(port).is_finished())
}

/// Reads its inputs to the end and discards them.
pub(crate) struct EmptySink;

impl Processor for EmptySink {
    fn name(&self) -> &'static str {
        "EmptySink"
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        Ok(if drain(ports, 0) { Status::Finished } else { Status::NeedData })
    }
}

/// Ends all its ports at once: a source of nothing, or a sink that wants nothing.
pub(crate) struct Null(pub &'static str);

impl Processor for Null {
    fn name(&self) -> &'static str {
        self.0
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        Ok(ports.finish())
    }
}
