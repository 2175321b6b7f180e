//! A database, and the calls on it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use headrace_columns::host::Host;
use headrace_columns::{Dialect, Error, Result, Settings};
use headrace_pipeline::{ExecutionContext, ThreadPool};
use headrace_planner::Context;
use headrace_sql::ast;
use headrace_storage::Catalog;

use crate::access::{Use, Write, writes_of};
use crate::call::{Call, Outbox};
use crate::commits::Committer;
use crate::execute::execute_query;
use crate::insert::{InsertRows, Load, insert_rows, load_files};
use crate::output::Output;
use crate::queue::{Queue, Ticket};
use crate::request::{Request, check_allowed, context_of, read_only};
use crate::saved;
use crate::saved::{Opening, SharedStore};
use crate::session::Session;

/// Clones are the same database.
#[derive(Clone)]
pub struct Engine {
    host: Arc<dyn Host>,
    pool: Arc<ThreadPool>,
    threads: usize,
    queue: Rc<RefCell<Queue>>,
    store: SharedStore,
}

impl Engine {
    /// `threads` counts the caller's own. `initial` are the settings that the session starts with.
    pub fn new(
        host: Arc<dyn Host>,
        pool: Arc<ThreadPool>,
        threads: usize,
        initial: &[(String, String)],
    ) -> Result<Engine> {
        let mut settings = Settings::of(Dialect::Standard);
        initial.iter().try_for_each(|(name, value)| settings.set(name, &value.as_str().into()))?;
        let session = Session {
            catalog: Catalog::default(),
            settings: Arc::new(settings),
            database: "default".into(),
            transaction: None,
        };
        Ok(Engine { host, pool, threads: threads.max(1), queue: Queue::new(session), store: SharedStore::default() })
    }

    fn execution(&self) -> ExecutionContext {
        ExecutionContext::new(self.host.clone(), self.pool.clone(), self.threads)
    }

    /// Runs a script. It stops at its first error, and keeps the statements before that.
    pub fn query(&self, request: Request) -> Call {
        let writes_in = |statements: &[ast::Statement]| statements.iter().flat_map(writes_of).collect();
        // While the dialect is in doubt the script cannot be parsed, and so may turn out to write anything.
        let script = request.dialect().or(self.queue.borrow().dialect()).map(|dialect| request.parse(dialect));
        let writes = script.as_ref().map_or_else(|| vec![Write::Dialect], |(statements, _)| writes_in(statements));
        let ticket = Ticket::new(&self.queue, writes, &request.settings);
        let (execution, outbox) = (self.execution(), Outbox::default());
        let (progress, events) = (execution.progress.clone(), outbox.clone());
        let store = self.store.clone();
        let work = async move {
            let (statements, parsed) = match script {
                Some(script) => script,
                None => {
                    let script = request.parse(ticket.turn(&Use::session()).await.settings.dialect);
                    ticket.replace_write(writes_in(&script.0));
                    script
                }
            };
            for (position, statement) in statements.iter().enumerate() {
                execution.yield_if_due().await;
                let session = ticket.turn(&Use::statement(statement, &request.settings)).await;
                check_allowed(statement, &session, &request)?;
                let context = context_of(session, &request, Some(statement), &execution)?;
                let is_last = position + 1 == statements.len() && parsed.is_ok();
                let committer = Committer { context: &context, ticket: &ticket, store: &store };
                let output = Output { context: &context, outbox: &outbox, format: statement.format.clone(), is_last };
                // Counting allocates, and nothing may fail after a commit.
                let writes = writes_of(statement).len();
                let returned = execute_query(&context, &committer, &output, &request.sql, statement).await?;
                ticket.release(writes);
                if let Some(block) = returned {
                    output.send_block(block).await?;
                }
            }
            parsed
        };
        Call::new(work, events, progress)
    }

    /// Appends rows to a table of the current database, which it creates if it is absent.
    pub fn insert(&self, table: &str, rows: Box<dyn InsertRows>) -> Call {
        self.write(table, Vec::new(), async move |context, committer, output, name| {
            insert_rows(context, committer, output, name, &*rows).await
        })
    }

    /// Appends files in the same way. Its result tells what was added, skipped and found.
    pub fn load(&self, table: &str, load: Load, settings: Vec<(String, String)>) -> Call {
        self.write(table, settings, async |context, committer, output, name| {
            load_files(context, committer, output, name, load).await
        })
    }

    /// Ends when a commit has changed what the script would read. It runs nothing.
    pub fn next_change(&self, request: Request) -> Call {
        let ticket = Ticket::new(&self.queue, Vec::new(), &request.settings);
        let work = async move {
            let (statements, _) = request.parse(ticket.turn(&Use::session()).await.settings.dialect);
            let uses: Vec<Use<'_>> = statements.iter().map(|own| Use::statement(own, &request.settings)).collect();
            ticket.into_next_change(&uses).await;
            Ok(())
        };
        Call::new(work, Outbox::default(), Arc::default())
    }

    /// Gives the whole database as the bytes of a file.
    pub fn save(&self) -> Call {
        let committed = [("readonly", "1"), ("read_uncommitted", "0")].map(|(name, value)| (name.into(), value.into()));
        self.call(None, Vec::new(), committed.into(), async |context, _, output| {
            saved::save(context, output.outbox).await
        })
    }

    /// Fills a new engine from a saved file, or from the files that it is to keep up to date from now on.
    pub fn open(&self, opening: Opening) -> Call {
        self.call(None, vec![Write::Session], Vec::new(), async |context, committer, _| {
            let catalog = saved::open(context, committer.store, opening).await?;
            committer.commit_in_memory(&|session| {
                session.catalog = catalog.clone();
                Ok(())
            })
        })
    }

    fn write(
        &self,
        table: &str,
        settings: Vec<(String, String)>,
        write: impl AsyncFnOnce(&Context, &Committer<'_>, &Output<'_>, &ast::TableName) -> Result<()> + 'static,
    ) -> Call {
        let name = ast::TableName { database: None, name: table.into(), span: Default::default() };
        self.call(
            Some(name.clone()),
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
        writes: Vec<Write>,
        settings: Vec<(String, String)>,
        run: impl AsyncFnOnce(&Context, &Committer<'_>, &Output<'_>) -> Result<()> + 'static,
    ) -> Call {
        let (ticket, store) = (Ticket::new(&self.queue, writes, &settings), self.store.clone());
        let (execution, outbox) = (self.execution(), Outbox::default());
        let (progress, events) = (execution.progress.clone(), outbox.clone());
        let work = async move {
            let used = table.as_ref().map_or_else(Use::everything, |name| Use::table(name, &settings));
            let session = ticket.turn(&used).await;
            let context = context_of(session, &Request { settings, ..Request::default() }, None, &execution)?;
            let committer = Committer { context: &context, ticket: &ticket, store: &store };
            let output = Output { context: &context, outbox: &outbox, format: None, is_last: true };
            run(&context, &committer, &output).await.map_err(Error::without_span)?;
            ticket.release(usize::MAX);
            Ok(())
        };
        Call::new(work, events, progress)
    }
}
