//! The unit of execution, and its contract.

use std::task::{Context, Poll};

use headrace_columns::{Result, bail};

use crate::status::Status;
use crate::{Pipe, Ports, ReadProgress};

/// A state machine with ports. Most are better written as a [`Source`](crate::Source),
/// [`SimpleTransform`](crate::SimpleTransform), [`Transform`](crate::Transform) or [`Sink`](crate::Sink).
///
/// - Only `prepare` sees the ports. It runs under the graph's lock, so it must not wait or do work that grows with
///   the data. It is called after each of the other methods, and whenever a neighbour changes a port.
/// - The other methods run outside the lock, on any thread, and use only what `prepare` put aside. The methods of
///   one processor never overlap.
/// - No call should take much over 10 ms: the longest one is how long a query takes to be cancelled. Work that
///   grows with the input is [`Sliced`](headrace_columns::slices::Sliced), and work of unknown cost has a
///   [`BatchSizer`](crate::BatchSizer).
/// - Demand flows upstream. A processor asks for input only once one of its outputs is needed, which is what lets
///   a gate hold back everything before it.
/// - An error or a panic fails the whole pipeline. A processor may be dropped at any point, and is once it finishes.
pub trait Processor: Send {
    fn name(&self) -> &'static str;

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status>;

    fn work(&mut self) -> Result<()> {
        bail!(LOGICAL_ERROR, "{} has no work to do", self.name())
    }

    /// Work that may have to wait. After `Pending` it is called again once the context's waker has been woken.
    fn schedule(&mut self, _context: &mut Context<'_>) -> Poll<Result<()>> {
        Poll::Ready(self.work())
    }

    /// More processors, whose streams become the last inputs of this one. The inputs that its previous expansion added
    /// may be removed, if they have ended. It runs on the thread that drives the executor. Only processors that name
    /// their own plan step count as progress.
    fn expand_pipeline(&mut self) -> Result<Pipe> {
        bail!(LOGICAL_ERROR, "{} cannot expand the pipeline", self.name())
    }

    /// What it has read, or learnt that it will read, since the last call.
    fn take_progress(&mut self) -> ReadProgress {
        ReadProgress::default()
    }
}
