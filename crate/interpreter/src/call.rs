//! A call under way. It advances only while its next event is awaited, which is what holds a slow reader's query back.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;
use std::task::Poll;

use headrace_columns::{Chunk, Header, Result, Settings};
use headrace_pipeline::memory::PeakWatch;
use headrace_pipeline::{Progress, catch_panics_in};
use headrace_planner::QueryTrace;

/// A statement that has a result gives `Start`, any number of `Rows`, perhaps `Totals`, and `End`.
pub enum Event {
    Start {
        header: Header,
        /// What the statement's FORMAT clause names.
        format: Option<String>,
        settings: Arc<Settings>,
        /// Whether it is the script's last statement.
        is_last: bool,
    },
    Rows(Chunk),
    Totals(Chunk),
    End,
    /// A piece of a saved database.
    Bytes(Vec<u8>),
}

#[derive(Clone, Default)]
pub(crate) struct Outbox {
    event: Rc<Cell<Option<Event>>>,
    pub trace: Rc<Cell<Option<QueryTrace>>>,
    /// Between `Start` and `End`.
    is_in_result: Rc<Cell<bool>>,
    /// By the present statement.
    pub has_sent_rows: Rc<Cell<bool>>,
}

impl Outbox {
    /// Returns when the caller asks for the event after this one.
    pub async fn send(&self, event: Event) {
        match event {
            // The statement has started again, and goes on with the same result.
            Event::Start { .. } if self.is_in_result.replace(true) => return,
            Event::Start { .. } => {}
            Event::End => self.is_in_result.set(false),
            Event::Rows(_) | Event::Totals(_) | Event::Bytes(_) => self.has_sent_rows.set(true),
        }
        let mut event = Some(event);
        poll_fn(|_| match event.take() {
            Some(event) => {
                self.event.set(Some(event));
                Poll::Pending
            }
            None => Poll::Ready(()),
        })
        .await;
    }
}

/// Dropping it cancels it.
pub struct Call {
    work: Option<Pin<Box<dyn Future<Output = Result<()>>>>>,
    outbox: Outbox,
    progress: Arc<Progress>,
    memory: PeakWatch,
}

impl Call {
    pub(crate) fn new(
        work: impl Future<Output = Result<()>> + 'static,
        outbox: Outbox,
        progress: Arc<Progress>,
    ) -> Call {
        Call { work: Some(Box::pin(catch_panics_in(work))), outbox, progress, memory: PeakWatch::start() }
    }

    /// `None` at the end, and after an error.
    pub async fn next(&mut self) -> Result<Option<Event>> {
        poll_fn(|task| {
            let Some(work) = &mut self.work else { return Poll::Ready(Ok(None)) };
            let Poll::Ready(outcome) = work.as_mut().poll(task) else {
                return self.outbox.event.take().map_or(Poll::Pending, |event| Poll::Ready(Ok(Some(event))));
            };
            self.work = None;
            Poll::Ready(outcome.map(|()| None))
        })
        .await
    }

    pub fn progress(&self) -> Arc<Progress> {
        self.progress.clone()
    }

    /// The last SELECT's trace, if the setting `output_trace_events` asked for one.
    pub fn take_trace(&self) -> Option<QueryTrace> {
        self.outbox.trace.take()
    }

    /// How far memory has risen since the call was made.
    pub fn peak_memory(&self) -> u64 {
        self.memory.peak()
    }
}
