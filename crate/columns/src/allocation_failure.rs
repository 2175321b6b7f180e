//! Where the memory limit may fail an allocation. An allocation failure unwinds, which must not happen while state that
//! outlives the query is half changed.

use std::cell::Cell;

thread_local! {
    static MAY_FAIL: Cell<bool> = const { Cell::new(false) };
}

/// False during a panic, because a second unwinding would abort the program.
pub fn allocation_may_fail() -> bool {
    MAY_FAIL.get() && !std::thread::panicking()
}

/// Runs code that must not be left half done, such as a change to the catalog, with the limit lifted.
pub fn without_limit<T>(task: impl FnOnce() -> T) -> T {
    with_limit_enforced(false, task)
}

pub fn with_limit_enforced<T>(is_enforced: bool, task: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            MAY_FAIL.set(self.0);
        }
    }
    let _restore = Restore(MAY_FAIL.replace(is_enforced));
    task()
}

/// Fails the task from code that gives no `Result`, such as the reading of a column that turns out to be damaged.
pub fn fail_task(error: crate::Error) -> ! {
    without_limit(|| std::panic::resume_unwind(Box::new(error)))
}
