//! BEGIN, COMMIT and ROLLBACK. A transaction takes in every call of its session until it ends.
//!
//! Statements inside it change the session's catalog as ever, but not the disk. A write that fails or is cancelled
//! fails the whole transaction, so that COMMIT never keeps a part of it.

use std::rc::Rc;

use headrace_columns::{Result, bail};

use crate::commits::Committer;
use crate::session::Transaction;

pub(crate) fn begin(committer: &Committer<'_>) -> Result<()> {
    committer.commit_in_memory(&|session| {
        if session.transaction.is_some() {
            bail!(INVALID_TRANSACTION, "A transaction is open already");
        }
        let catalog_before = session.catalog.clone();
        session.transaction = Some(Rc::new(Transaction { catalog_before, has_failed: false }));
        Ok(())
    })
}

/// COMMIT of a transaction that has failed rolls it back. Outside of one, neither statement does anything.
pub(crate) async fn end_transaction(committer: &Committer<'_>, keeps_changes: bool) -> Result<()> {
    committer
        .commit(&|session| {
            let must_succeed = keeps_changes && committer.context.settings.throw_on_commit_of_failed_transaction;
            if must_succeed && session.transaction.as_ref().is_some_and(|open| open.has_failed) {
                bail!(INVALID_TRANSACTION, "A write of this transaction has failed, so it cannot be committed");
            }
            if let Some(undone) = session.transaction.take().filter(|ended| ended.has_failed || !keeps_changes) {
                session.catalog = undone.catalog_before.clone();
            }
            Ok(())
        })
        .await
}
