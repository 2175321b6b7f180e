//! Long work in short slices. It is written as an `async fn` that pauses now and then, and a processor takes it one
//! [`Sliced::step`] further in each `work` call. Nothing here waits for anything, so no waker is needed.

use std::future::poll_fn;
use std::ops::Range;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

/// A few milliseconds' worth of rows that each miss the cache. Tests reach a pause with far fewer.
pub const SLICE_ROWS: usize = if cfg!(debug_assertions) { 1 << 9 } else { 1 << 17 };

/// The rows that have been worked on since the last pause.
#[derive(Default)]
pub struct Effort(usize);

impl Effort {
    /// Pauses if these rows complete a slice.
    #[inline]
    pub fn spend(&mut self, rows: usize) -> impl Future<Output = ()> + use<> {
        self.0 = self.0.saturating_add(rows);
        let mut is_due = self.0 >= SLICE_ROWS;
        if is_due {
            self.0 = 0;
        }
        poll_fn(move |_| if std::mem::take(&mut is_due) { Poll::Pending } else { Poll::Ready(()) })
    }
}

/// A range, cut into slices.
pub fn slices_of(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(SLICE_ROWS).map(move |start| start..rows.end.min(start + SLICE_ROWS))
}

pub struct Sliced<T>(Pin<Box<dyn Future<Output = T> + Send>>);

impl<T> Sliced<T> {
    pub fn new(work: impl Future<Output = T> + Send + 'static) -> Sliced<T> {
        Sliced(Box::pin(work))
    }

    /// Works until the next pause. It must not be called again once it has given the outcome.
    pub fn step(&mut self) -> Option<T> {
        step(self.0.as_mut())
    }
}

fn step<T>(work: Pin<&mut (impl Future<Output = T> + ?Sized)>) -> Option<T> {
    if let Poll::Ready(outcome) = work.poll(&mut Context::from_waker(Waker::noop())) { Some(outcome) } else { None }
}

/// Runs through all the pauses, for input that is known to be short.
pub fn at_once<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    loop {
        if let Some(outcome) = step(work.as_mut()) {
            return outcome;
        }
    }
}
