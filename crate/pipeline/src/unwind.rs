//! Turning panics and allocation failures into errors.

use std::any::Any;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;

use headrace_columns::allocation_failure::{with_limit_enforced, without_limit};
use headrace_columns::{Error, Result, error};

use crate::memory::{self, OutOfMemory};

/// Runs a task. Only inside one does the memory limit fail allocations. An allocation failure becomes
/// `MEMORY_LIMIT_EXCEEDED`, and any other panic `LOGICAL_ERROR`.
pub fn catch_panic<T>(task: impl FnOnce() -> Result<T>) -> Result<T> {
    memory::take_failure();
    let outcome = catch_unwind(AssertUnwindSafe(|| with_limit_enforced(true, task)));
    let outcome = outcome.unwrap_or_else(|panic| Err(without_limit(|| error_of(panic))));
    outcome.map_err(|error| if memory::take_failure() { memory_error() } else { error })
}

/// [`catch_panic`] around each poll of a future.
pub async fn catch_panics_in<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
    let mut future = pin!(future);
    poll_fn(|task| catch_panic(|| Ok(future.as_mut().poll(task)?))?.map(Ok)).await
}

#[cold]
fn error_of(panic: Box<dyn Any + Send>) -> Error {
    if let Some(error) = panic.downcast_ref::<Error>() {
        return error.clone();
    }
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    let text = text.unwrap_or("no message");
    if panic.is::<OutOfMemory>() || text.contains("capacity overflow") {
        return memory_error();
    }
    error!(LOGICAL_ERROR, "A bug in the engine: {text}")
}

#[cold]
pub(crate) fn memory_error() -> Error {
    without_limit(|| match memory::limit() {
        Some(limit) => error!(
            MEMORY_LIMIT_EXCEEDED,
            "The query needs more memory than is left. The memoryLimit is {limit} bytes, and the device may give less"
        ),
        None => error!(MEMORY_LIMIT_EXCEEDED, "The query needs more memory than there is"),
    })
}
