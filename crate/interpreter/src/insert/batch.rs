//! Small inserts that are queued for one table are made by the first of them, as one block with one commit.
//!
//! The outcome is that of making them in turn. If the batch fails it is tried at half the size, until the insert that is
//! to blame fails by itself.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;

use headrace_columns::{Chunk, Result, bail};
use headrace_pipeline::{ExecutionContext, catch_panics_in};
use headrace_planner::Context;
use headrace_sql::ast::{Insert, InsertSource, TableName};
use headrace_storage::{Catalog, TableId};

use super::growth::{Growth, has_views};
use super::rows::{grow_for, marked_chunk};
use super::targets::{column_names, header_for, positions_of};
use super::values::values_chunk;
use super::write_marked;
use crate::commits::Committer;
use crate::names::id_of;
use crate::queue::Ticket;
use crate::queued_insert::{QueuedInsert, Rows, as_insert};
use crate::session::Session;

const MAX_INSERTS: usize = 2048;
/// Inserts into this many other tables may stand between those of a batch.
const MAX_OTHER_TABLES: usize = 16;

impl QueuedInsert {
    /// Whether the insert has the same effect as part of a batch. `Use` covers defaults and checks too.
    fn can_share(&self, context: &Context, session: &Session, is_first: bool) -> bool {
        match &self.rows {
            Rows::OfProgram(_) if is_first && self.used().tables(session).has_reads() => false,
            Rows::OfProgram(rows) => Growth::of(context, &self.table)
                .is_none_or(|mut growth| grow_for(context, &mut growth, &**rows).is_ok() && growth.is_empty()),
            Rows::Values(..) => !self.used().tables(session).has_reads(),
        }
    }

    /// Waits for its turn. True if an earlier call has made it meanwhile.
    pub async fn wait(&self, ticket: &Ticket, execution: &ExecutionContext) -> bool {
        let used = self.used();
        // Calls that were made with it are still on their way to the queue.
        if !self.is_made() && ticket.is_at_front(&used) {
            execution.yield_now().await;
        }
        ticket.turn(&used).await;
        if self.is_made() {
            execution.progress.set_affected_rows(self.row_count());
        }
        self.is_made()
    }

    /// Runs this insert together with those that are queued behind it. If it returns false, the caller must run this
    /// one alone. `limit` is the engine's batch size, which adapts to how large a batch tends to succeed.
    pub async fn make_with_next(self: &Rc<Self>, committer: &Committer<'_>, limit: &Cell<usize>) -> bool {
        let mut others = self.gather(committer, limit.get());
        limit.set((2 * limit.get()).clamp(1, MAX_INSERTS));
        while !others.is_empty() {
            let is_made = catch_panics_in(self.make(committer, &others)).await.is_ok();
            committer.context.execution.progress.set_affected_rows(if is_made { self.row_count() } else { 0 });
            if is_made {
                committer.ticket.release(usize::MAX);
                for (number, insert) in &others {
                    insert.set_made();
                    committer.ticket.release_other(*number);
                }
                return true;
            }
            others.truncate(others.len() / 2);
            limit.set(others.len());
        }
        false
    }

    /// The inserts that may join this one, with the numbers of their calls.
    fn gather(&self, committer: &Committer<'_>, limit: usize) -> Vec<(u64, Rc<QueuedInsert>)> {
        let context = committer.context;
        let id = id_of(committer.context, &self.table);
        let mut joining = Vec::new();
        let mut passed = Vec::<Rc<QueuedInsert>>::new();
        committer.ticket.visit_offers(|number, insert, [session, own_session]| {
            if joining.len() >= limit || !resolves_alike(session, own_session, &self.table) {
                return ControlFlow::Break(());
            }
            if insert.is_like(self) {
                let may_start = || takes_batches(&context.catalog, &id) && self.can_share(context, session, true);
                if joining.is_empty() && !may_start() || !insert.can_share(context, session, false) {
                    return ControlFlow::Break(());
                }
                joining.push((number, insert.clone()));
                return ControlFlow::Continue(());
            }
            // The values of a statement may read tables that those of another do not.
            let is_known = passed.iter().any(|other| other.is_like(insert));
            if is_known && matches!(insert.rows, Rows::OfProgram(_)) {
                return ControlFlow::Continue(());
            }
            let is_related =
                insert.must_wait_for(self, own_session) || !is_known && self.must_wait_for(insert, own_session);
            passed.extend((!is_known).then(|| insert.clone()));
            if is_related || passed.len() > MAX_OTHER_TABLES {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        joining
    }

    async fn make(self: &Rc<Self>, committer: &Committer<'_>, others: &[(u64, Rc<QueuedInsert>)]) -> Result<()> {
        let context = committer.context;
        let id = id_of(context, &self.table);
        let mut catalog = context.catalog.clone();
        let definition = catalog.table(&id)?.definition.clone();
        let mut named: Vec<(Vec<String>, &Rows)> = Vec::new();
        for insert in [self].into_iter().chain(others.iter().map(|(_, insert)| insert)) {
            let names = match &insert.rows {
                Rows::OfProgram(rows) => rows.column_names(),
                Rows::Values(_, script) => {
                    column_names(context, &definition, as_insert(script).map_or(&[], |insert| &insert.columns)).await?
                }
            };
            named.push((names, &insert.rows));
        }
        for run in named.chunk_by(|a, b| a.0 == b.0) {
            let targets = positions_of(context, &definition, &run[0].0)?;
            let header = header_for(context, &definition, &targets);
            let mut chunks = Vec::new();
            for (_, rows) in run {
                match rows {
                    Rows::OfProgram(rows) => chunks.push(marked_chunk(&**rows, 0, &header)?),
                    Rows::Values(request, script) => {
                        let request_context = Context { parameters: request.parameters.clone(), ..context.clone() };
                        if let Some(Insert { source: InsertSource::Values(rows), .. }) = as_insert(script) {
                            chunks.push(values_chunk(&request_context, &request.sql, rows, &header).await?);
                        }
                    }
                }
            }
            let mut chunk = Some(Chunk::concat(&chunks));
            write_marked(context, &mut catalog, &id, &targets, &header, &mut || Ok(chunk.take())).await?;
        }
        let calls: Vec<u32> = others.iter().map(|(_, insert)| insert.call).collect();
        let are_wanted = || match others.iter().all(|(number, _)| committer.ticket.has_call(*number)) {
            true => Ok(()),
            false => bail!(QUERY_WAS_CANCELLED, "An insert of the batch was cancelled"),
        };
        Committer { batch: Some((&calls, &are_wanted)), ..*committer }.commit_tables(&catalog).await
    }
}

/// Whether the table's inserts can be batched. A materialized view would see different blocks, and a foreign key could
/// be met by a row of a later insert.
fn takes_batches(catalog: &Catalog, id: &TableId) -> bool {
    catalog.table(id).is_ok_and(|table| table.definition.feed.is_none())
        && !has_views(catalog, id)
        && !catalog.foreign_keys().any(|(child, _, parent)| child == *id && parent == *id)
}

/// Calls that did not have to wait for the first insert may have changed the session for later ones.
fn resolves_alike(a: &Session, b: &Session, table: &TableName) -> bool {
    let resolved = |session: &Session| session.catalog.resolve(table, &session.database, &session.settings);
    Arc::ptr_eq(&a.settings, &b.settings)
        && a.database == b.database
        && a.transaction.as_ref().map(Rc::as_ptr) == b.transaction.as_ref().map(Rc::as_ptr)
        && (a.catalog.is_same_as(&b.catalog)
            || a.catalog.has_functions_of(&b.catalog)
                && a.catalog.shares_sequences_with(&b.catalog)
                && resolved(a) == resolved(b))
}
