//! How code deep inside a task learns the time, and that its query is over.

use std::cell::RefCell;
use std::sync::Arc;

use crate::Result;

/// The query that a thread is working for.
pub trait Watch: Send + Sync {
    fn now_ms(&self) -> f64;

    /// Fails once the query is cancelled or out of time.
    fn check(&self) -> Result<()>;
}

thread_local! {
    static CURRENT: RefCell<Option<Arc<dyn Watch>>> = const { RefCell::new(None) };
}

pub fn under<T>(watch: Arc<dyn Watch>, task: impl FnOnce() -> T) -> T {
    struct Restore(Option<Arc<dyn Watch>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            CURRENT.replace(self.0.take());
        }
    }
    let _restore = Restore(CURRENT.replace(Some(watch)));
    task()
}

/// For loops that can run long on a single row, where there is nothing to slice.
pub fn check() -> Result<()> {
    CURRENT.with_borrow(|watch| watch.as_ref().map_or(Ok(()), |watch| watch.check()))
}

/// Outside a task, the clock stands still.
pub fn now_ms() -> f64 {
    CURRENT.with_borrow(|watch| watch.as_ref().map_or(0.0, |watch| watch.now_ms()))
}
