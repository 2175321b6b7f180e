//! How a statement's changes reach the disk and the session.

use std::cell::Cell;

use headrace_columns::watch::Watch;
use headrace_columns::{Result, bail, modules};
use headrace_pipeline::memory::without_limit;
use headrace_planner::Context;
use headrace_storage::Catalog;

use crate::integrity::check_keys;
use crate::queue::Ticket;
use crate::saved::SharedStore;
use crate::sequences::sequence_changes;
use crate::session::Session;
use crate::sharing::Claim;

/// The other calls whose inserts a commit includes, and a last check that none of them has been cancelled.
pub(crate) type Batch<'a> = (&'a [u32], &'a dyn Fn() -> Result<()>);

pub(crate) struct Committer<'a> {
    /// What the statement started from.
    pub context: &'a Context,
    pub ticket: &'a Ticket,
    pub claim: &'a Claim,
    pub store: &'a SharedStore,
    pub batch: Option<Batch<'a>>,
    pub has_committed: &'a Cell<bool>,
}

impl Committer<'_> {
    /// Commits the tables, views and sequences in which this catalog differs from the statement's.
    pub async fn commit_tables(&self, changed: &Catalog) -> Result<()> {
        let changes = changed.changes_since(&self.context.catalog);
        if changes.iter().any(|change| change.0 == Catalog::SYSTEM) {
            bail!(BAD_ARGUMENTS, "The database system cannot be changed");
        }
        check_keys(self.context, changed).await?;
        // A statement that has run out of time commits nothing, wherever the time went.
        self.context.execution.check()?;
        let sequences = sequence_changes(&self.context.catalog, changed);
        self.commit(&|session| {
            for (name, sequence) in &sequences {
                match sequence {
                    Some(sequence) => session.catalog.sequences_mut().insert(name.clone(), sequence.clone()),
                    None => session.catalog.sequences_mut().remove(name),
                };
            }
            changes.iter().try_for_each(|(database, name, entry)| session.catalog.set(database, name, entry.cloned()))
        })
        .await
    }

    /// A change of the catalog. Where the database is persistent, it is on the disk before anyone sees it.
    pub async fn commit(&self, change: &dyn Fn(&mut Session) -> Result<()>) -> Result<()> {
        let mut guard = self.store.lock().await;
        let (other_calls, are_wanted) = self.batch.unwrap_or((&[], &|| Ok(())));
        are_wanted()?;
        if let Some(store) = guard.as_mut() {
            let before = self.ticket.committed();
            let mut next = before.clone();
            change(&mut next)?;
            let receipts = self.claim.receipts_after(&before, &next, other_calls);
            let mut catalog = next.committed_catalog().clone();
            catalog.receipts = receipts.encode();
            modules::Storage::run_async(|| store.write(&catalog, &self.context.execution)).await?;
            self.claim.keep(receipts);
        }
        self.commit_in_memory(change)
    }

    /// A change that is never saved: of settings, the current database or the state of the transaction.
    pub fn commit_in_memory(&self, change: &dyn Fn(&mut Session) -> Result<()>) -> Result<()> {
        let before = without_limit(|| self.ticket.committed());
        self.ticket.commit(change)?;
        self.has_committed.set(true);
        without_limit(|| self.claim.publish(&before, &self.ticket.committed()));
        Ok(())
    }
}
