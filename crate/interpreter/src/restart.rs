//! Starting a statement again when it has met the gate of a module that is missing.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::Pin;

use headrace_columns::{Result, modules};
use headrace_pipeline::{ExecutionContext, catch_panics_in};

use crate::call::Outbox;

type Attempt<'a> = Pin<Box<dyn Future<Output = Result<()>> + 'a>>;

/// A failed attempt has been dropped, with all that it held, before the module is fetched.
pub(crate) async fn with_modules<'a>(
    execution: &ExecutionContext,
    outbox: &Outbox,
    has_committed: &Cell<bool>,
    attempt: &dyn Fn() -> Attempt<'a>,
) -> Result<()> {
    let progress_before = execution.progress.get();
    outbox.has_sent_rows.set(false);
    loop {
        let Err(error) = catch_panics_in(attempt()).await else { return Ok(()) };
        let Some(name) = modules::missing_in(&error) else { return Err(error) };
        let mut loading = execution.host.load_module(name)?;
        execution.in_time(poll_fn(|task| loading.poll(task))).await?;
        if has_committed.get() || outbox.has_sent_rows.get() {
            return Err(error);
        }
        execution.progress.reset(progress_before);
    }
}
