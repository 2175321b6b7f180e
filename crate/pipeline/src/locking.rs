//! Locking a mutex that a failed task may have held.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks even after a panic under the lock: that panic has failed the query already.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
