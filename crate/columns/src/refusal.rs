//! Where the memory limit may refuse an allocation. A refusal unwinds, which must not happen while state that outlives
//! the query is half changed.

use std::cell::Cell;

thread_local! {
    static MAY_REFUSE: Cell<bool> = const { Cell::new(false) };
}

/// A second unwinding would end the program.
pub fn may_refuse() -> bool {
    MAY_REFUSE.get() && !std::thread::panicking()
}

/// Runs code that must not be left half done, such as a change to the catalog, with the limit lifted.
pub fn without_limit<T>(task: impl FnOnce() -> T) -> T {
    with_refusal(false, task)
}

pub fn with_refusal<T>(may_refuse: bool, task: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            MAY_REFUSE.set(self.0);
        }
    }
    let _restore = Restore(MAY_REFUSE.replace(may_refuse));
    task()
}

/// Fails the task from code that gives no `Result`, such as the reading of a column that turns out to be damaged.
pub fn fail_task(error: crate::Error) -> ! {
    without_limit(|| std::panic::resume_unwind(Box::new(error)))
}
