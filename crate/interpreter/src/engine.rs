//! A database, and the calls on it.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use headrace_columns::host::Host;
use headrace_columns::{Error, Result, modules};
use headrace_formats::require_output_modules;
use headrace_pipeline::memory::without_limit;
use headrace_pipeline::{ExecutionContext, ThreadPool};
use headrace_planner::Context;
use headrace_sql::ast;

use crate::access::{Use, Write, writes_of};
use crate::call::{Call, Outbox};
use crate::commits::Committer;
use crate::execute::execute_query;
use crate::insert::{Load, insert_rows, load_files};
use crate::output::Output;
use crate::queue::Ticket;
use crate::queued_insert::QueuedInsert;
use crate::request::{InsertRows, Request, check_allowed, read_only};
use crate::running::RunningCall;
use crate::saved;
use crate::saved::{Opening, SharedStore};
use crate::sequences::drop_orphans;
use crate::session::Session;
use crate::sharing::{Claim, Ledger, Member, SessionState};

/// One session of a database. Clones are the same session.
#[derive(Clone)]
pub struct Engine {
    host: Arc<dyn Host>,
    pool: Arc<ThreadPool>,
    threads: usize,
    member: Rc<Member>,
    store: SharedStore,
    /// The number that a call has in receipts.
    call_number: u32,
    /// How many inserts may join the next one.
    batch_limit: Rc<Cell<usize>>,
}

impl Engine {
    /// `threads` counts the caller's own. `initial` are the settings that the session starts with.
    pub fn new(
        host: Arc<dyn Host>,
        pool: Arc<ThreadPool>,
        threads: usize,
        initial: &[(String, String)],
    ) -> Result<Engine> {
        let member = Member::first(Session::new(initial, "default")?);
        Ok(Engine {
            host,
            pool,
            threads: threads.max(1),
            member,
            store: SharedStore::default(),
            call_number: 0,
            batch_limit: Rc::default(),
        })
    }

    /// Another session of the same database. With a key, its commits leave receipts.
    pub fn session(&self, host: Arc<dyn Host>, key: Option<u64>, state: SessionState) -> Result<Engine> {
        Ok(Engine { host, member: self.member.sibling(key, state)?, ..self.clone() })
    }

    /// The same session, for making the call of this number.
    pub fn numbered(&self, call_number: u32) -> Engine {
        Engine { call_number, ..self.clone() }
    }

    /// The receipts of all sessions by their keys, those that an earlier engine stored included.
    pub fn ledgers(&self) -> Vec<(u64, Ledger)> {
        self.member.ledgers()
    }

    /// The session of this key will not come back.
    pub fn forget_session(&self, key: u64) {
        self.member.forget_session(key);
    }

    /// The caller has the answer to this call, and needs its receipt no more.
    pub fn forget_call(&self, call: u32) {
        self.member.forget_call(call);
    }

    /// The state of a session with a key, if this call has changed it.
    pub fn state_changed_by(&self, call: u32) -> Option<SessionState> {
        self.member.state_changed_by(call)
    }

    fn start(&self, ticket: Ticket, claim: Claim) -> RunningCall {
        let execution = ExecutionContext::new(self.host.clone(), self.pool.clone(), self.threads);
        RunningCall { ticket, execution, claim, outbox: Outbox::default(), store: self.store.clone() }
    }

    /// Runs a script. It stops at its first error, and keeps the statements before that.
    pub fn query(&self, request: Request) -> Call {
        let request = Rc::new(request);
        let writes_in = |statements: &[ast::Statement]| statements.iter().flat_map(writes_of).collect();
        // While the dialect is in doubt the script cannot be parsed, and so may turn out to write anything.
        let script = request.dialect().or(self.member.queue.borrow().dialect()).map(|dialect| request.parse(dialect));
        let writes = script.as_ref().map_or_else(|| vec![Write::Dialect], |(statements, _)| writes_in(statements));
        let ticket = Ticket::new(&self.member.queue, writes, &request.settings);
        let may_write = script.as_ref().is_none_or(|(statements, _)| Claim::span_of(statements) > 0);
        let claim = Claim::new(&self.member, self.call_number, may_write);
        let call = self.start(ticket, claim);
        let progress = call.execution.progress.clone();
        let events = call.outbox.clone();
        let batch_limit = self.batch_limit.clone();
        let whole_script = script.as_ref().filter(|(_, parsed)| parsed.is_ok());
        let queued =
            whole_script.and_then(|(statements, _)| QueuedInsert::of_script(&request, statements, self.call_number));
        queued.iter().for_each(|insert| call.ticket.offer(insert.clone()));
        let work = async move {
            let RunningCall { ticket, execution, claim, .. } = &call;
            if let Some(insert) = &queued
                && insert.wait(ticket, execution).await
            {
                return Ok(());
            }
            let (statements, parsed) = match script {
                Some(script) => script,
                None => {
                    let script = request.parse(ticket.turn(&Use::session()).await.settings.dialect);
                    ticket.replace_write(writes_in(&script.0));
                    script
                }
            };
            let writing_span = Claim::span_of(&statements);
            if writing_span == 0 {
                claim.release();
            }
            for (position, statement) in statements.iter().enumerate() {
                execution.yield_if_due().await;
                let used = Use::statement(statement, &request.settings);
                let session = ticket.turn(&used).await;
                check_allowed(statement, &session, &request)?;
                if !claim.admit(statement, &used, session).await? {
                    ticket.release(writes_of(statement).len());
                    continue;
                }
                let is_last = position + 1 == statements.len() && parsed.is_ok();
                let run_statement = async |context: &Context, committer: &Committer<'_>, output: &Output<'_>| {
                    if let Some(usual) = &request.format {
                        require_output_modules(statement.format.as_ref().unwrap_or(usual), &context.settings);
                    }
                    claim.reach(&statements[..=position], is_last);
                    if let Some(insert) = &queued
                        && insert.make_with_next(committer, &batch_limit).await
                    {
                        return Ok(());
                    }
                    // Counting allocates, and nothing may fail after a commit.
                    let writes = writes_of(statement).len();
                    execution.progress.set_affected_rows(0);
                    let returned = execute_query(context, committer, output, &request.sql, statement).await?;
                    ticket.release(writes);
                    if position + 1 == writing_span {
                        claim.release();
                    }
                    match returned {
                        Some(block) => output.send_block(block).await,
                        None => Ok(()),
                    }
                };
                call.run(&used, &request, Some(statement), is_last, &run_statement).await?;
            }
            parsed
        };
        Call::new(work, events, progress)
    }

    /// Appends rows to a table of the current database, which it creates if it is absent.
    pub fn insert(&self, table: &str, rows: Box<dyn InsertRows>) -> Call {
        let rows: Rc<dyn InsertRows> = rows.into();
        let batch_limit = self.batch_limit.clone();
        let queued = QueuedInsert::of_rows(&named(table), &rows, self.call_number);
        self.write(table, queued.clone(), Vec::new(), async move |context, committer, output, name| {
            if let Some(insert) = &queued
                && insert.make_with_next(committer, &batch_limit).await
            {
                return Ok(());
            }
            insert_rows(context, committer, output, name, &*rows).await
        })
    }

    /// Appends files in the same way. Its result tells what was added, skipped and found.
    pub fn load(&self, table: &str, load: Load, settings: Vec<(String, String)>) -> Call {
        self.write(table, None, settings, async move |context, committer, output, name| {
            load_files(context, committer, output, name, load.clone()).await
        })
    }

    /// Ends when a commit has changed what the script would read. It runs nothing.
    pub fn next_change(&self, request: Request) -> Call {
        let ticket = Ticket::new(&self.member.queue, Vec::new(), &request.settings);
        let work = async move {
            let (statements, _) = request.parse(ticket.turn(&Use::session()).await.settings.dialect);
            let uses: Vec<Use<'_>> =
                statements.iter().map(|statement| Use::statement(statement, &request.settings)).collect();
            ticket.into_next_change(&uses).await;
            Ok(())
        };
        Call::new(work, Outbox::default(), Arc::default())
    }

    /// Gives the whole database as the bytes of a file.
    pub fn save(&self) -> Call {
        let committed = [("readonly", "1"), ("read_uncommitted", "0")].map(|(name, value)| (name.into(), value.into()));
        self.call(None, None, Vec::new(), committed.into(), async |context, _, output| {
            modules::Storage::run_async(|| saved::save(context, output.outbox)).await
        })
    }

    /// Fills a database that has no tables from a saved file, or a new engine from the files that it is to keep up to
    /// date from now on.
    pub fn open(&self, opening: Opening) -> Call {
        let member = self.member.clone();
        let opens_store = opening.persist.is_some();
        self.call(None, None, vec![Write::Session], Vec::new(), async move |context, committer, _| {
            let mut catalog =
                modules::Storage::run_async(|| saved::open(context, committer.store, opening.clone())).await?;
            let receipts = std::mem::take(&mut catalog.receipts);
            without_limit(|| drop_orphans(&mut catalog));
            let replace = |session: &mut Session| {
                session.catalog = catalog.clone();
                Ok(())
            };
            if !opens_store {
                return committer.commit(&replace).await;
            }
            without_limit(|| member.restore_receipts(&receipts));
            committer.commit_in_memory(&replace)
        })
    }

    fn write(
        &self,
        table: &str,
        queued: Option<Rc<QueuedInsert>>,
        settings: Vec<(String, String)>,
        write: impl AsyncFn(&Context, &Committer<'_>, &Output<'_>, &ast::TableName) -> Result<()> + 'static,
    ) -> Call {
        let name = named(table);
        self.call(
            Some(name.clone()),
            queued,
            vec![Write::Table(name.clone())],
            settings,
            async move |context, committer, output| {
                if context.settings.readonly > 0 {
                    return Err(read_only());
                }
                write(context, committer, output, &name).await
            },
        )
    }

    /// A call that has no SQL. It uses one table, or else all of them.
    fn call(
        &self,
        table: Option<ast::TableName>,
        queued: Option<Rc<QueuedInsert>>,
        writes: Vec<Write>,
        settings: Vec<(String, String)>,
        run: impl AsyncFn(&Context, &Committer<'_>, &Output<'_>) -> Result<()> + 'static,
    ) -> Call {
        let may_write = !writes.is_empty();
        let claim = Claim::new(&self.member, self.call_number, may_write);
        let ticket = Ticket::new(&self.member.queue, writes, &settings);
        let call = self.start(ticket, claim);
        let progress = call.execution.progress.clone();
        let events = call.outbox.clone();
        queued.iter().for_each(|insert| call.ticket.offer(insert.clone()));
        let work = async move {
            let RunningCall { ticket, execution, claim, .. } = &call;
            if let Some(insert) = &queued
                && insert.wait(ticket, execution).await
            {
                return Ok(());
            }
            let used = table.as_ref().map_or_else(|| Use::everything(&settings), |name| Use::table(name, &settings));
            claim.check(None, &used, &ticket.turn(&used).await)?;
            if may_write {
                claim.turn().await;
            }
            let request = Request { settings: settings.clone(), ..Request::default() };
            call.run(&used, &request, None, true, &run).await.map_err(Error::without_span)?;
            ticket.release(usize::MAX);
            Ok(())
        };
        Call::new(work, events, progress)
    }
}

fn named(table: &str) -> ast::TableName {
    ast::TableName { database: None, name: table.into(), span: Default::default() }
}
