//! BEGIN, COMMIT and ROLLBACK. A database has one session, so a transaction takes in every call until it ends.
//!
//! Statements inside it change the session's catalog as ever, but not the disk. A write that fails or is cancelled
//! fails the whole transaction, so that COMMIT never keeps a part of it.

use std::rc::Rc;

use headrace_columns::{Result, bail};
use headrace_storage::Catalog;

use crate::execute::Interpreter;
use crate::queue::Session;

pub(crate) struct Transaction {
    pub catalog_before: Catalog,
    pub has_failed: bool,
}

impl Transaction {
    pub fn fail(session: &mut Session) -> Result<()> {
        if let Some(transaction) = &mut session.transaction {
            *transaction =
                Rc::new(Transaction { catalog_before: transaction.catalog_before.clone(), has_failed: true });
        }
        Ok(())
    }
}

impl Interpreter<'_> {
    pub fn begin(&self) -> Result<()> {
        self.ticket.commit(&|session| {
            if session.transaction.is_some() {
                bail!(INVALID_TRANSACTION, "A transaction is open already");
            }
            let catalog_before = session.catalog.clone();
            session.transaction = Some(Rc::new(Transaction { catalog_before, has_failed: false }));
            Ok(())
        })
    }

    /// COMMIT of a transaction that has failed rolls it back. Outside of one, neither statement does anything.
    pub async fn end_transaction(&self, keeps_changes: bool) -> Result<()> {
        self.commit(&|session| {
            if let Some(undone) = session.transaction.take().filter(|ended| ended.has_failed || !keeps_changes) {
                session.catalog = undone.catalog_before.clone();
            }
            Ok(())
        })
        .await
    }
}
