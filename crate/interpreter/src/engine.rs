//! A database, and the calls on it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use headrace_columns::host::Host;
use headrace_columns::{Dialect, Error, Result, Settings, bail, error};
use headrace_pipeline::{ExecutionContext, ThreadPool, catch_panic, memory};
use headrace_planner::{Context, Parameters, apply_settings};
use headrace_sql::Script;
use headrace_sql::ast::{self, Statement, StatementKind};
use headrace_storage::Catalog;

use crate::access::{Use, Write, writes_of};
use crate::call::Outbox;
use crate::execute::{Interpreter, execute_query};
use crate::queue::{Queue, Session, Ticket};
use crate::saved::SharedStore;
use crate::{Call, InsertRows, Load, Opening};

#[derive(Default)]
pub struct Request {
    /// Statements, separated by semicolons.
    pub sql: String,
    pub parameters: Option<Rc<dyn Parameters>>,
    /// For this call alone.
    pub settings: Vec<(String, String)>,
}

impl Request {
    /// The statements before the first that does not parse, and how parsing ended.
    fn parse(&self, dialect: Dialect) -> (Vec<Statement>, Result<()>) {
        let (mut script, mut statements) = (Script::new(&self.sql), Vec::new());
        let identifier = |name: &str| self.parameters.as_ref()?.identifier(name).ok()?;
        let outcome = catch_panic(|| {
            while let Some(statement) = script.next_statement(dialect, &identifier)? {
                statements.push(statement);
            }
            Ok(())
        });
        (statements, outcome)
    }
}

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
    /// `threads` counts the caller's own.
    pub fn new(host: Arc<dyn Host>, pool: Arc<ThreadPool>, threads: usize, timezone: Option<&str>) -> Result<Engine> {
        let mut settings = Settings::of(Dialect::Standard);
        timezone.map_or(Ok(()), |zone| settings.set("session_timezone", &zone.into()))?;
        let session = Session { catalog: Catalog::default(), settings: Arc::new(settings), database: "default".into() };
        Ok(Engine { host, pool, threads: threads.max(1), queue: Queue::new(session), store: SharedStore::default() })
    }

    fn execution(&self) -> ExecutionContext {
        ExecutionContext::new(self.host.clone(), self.pool.clone(), self.threads)
    }

    /// Runs a script. It stops at its first error, and keeps the statements before that.
    pub fn query(&self, request: Request) -> Call {
        let (statements, parsed) = request.parse(self.queue.borrow().dialect());
        let ticket = Ticket::new(&self.queue, statements.iter().flat_map(writes_of).collect());
        let (execution, outbox) = (self.execution(), Outbox::default());
        let (progress, events) = (execution.progress.clone(), outbox.clone());
        let store = self.store.clone();
        let work = async move {
            for (position, statement) in statements.iter().enumerate() {
                execution.yield_if_due().await;
                let session = ticket.turn(&Use::Statement(statement, Default::default())).await;
                check_allowed(statement, &session, &request)?;
                let context = context_of(session, &request, &statement.settings, &execution)?;
                let is_last = position + 1 == statements.len() && parsed.is_ok();
                let interpreter = Interpreter {
                    context,
                    ticket: &ticket,
                    outbox: &outbox,
                    store: &store,
                    sql: &request.sql,
                    format: statement.format.clone(),
                    is_last,
                };
                // Counting allocates, and nothing may fail after a commit.
                let writes = writes_of(statement).len();
                execute_query(&interpreter, statement).await?;
                ticket.release(writes);
            }
            parsed
        };
        Call::new(work, events, progress)
    }

    /// Appends rows to a table of the current database, which it creates if it is absent.
    pub fn insert(&self, table: &str, rows: Box<dyn InsertRows>) -> Call {
        self.write(table, Vec::new(), async |interpreter, name| interpreter.insert_rows(name, rows).await)
    }

    /// Appends a file in the same way. Its result tells of the rows that were added and skipped.
    pub fn load(&self, table: &str, load: Load, settings: Vec<(String, String)>) -> Call {
        self.write(table, settings, async |interpreter, name| interpreter.load(name, load).await)
    }

    /// Ends when a commit has changed what the script would read. It runs nothing.
    pub fn next_change(&self, request: Request) -> Call {
        let (ticket, (statements, _)) =
            (Ticket::new(&self.queue, Vec::new()), request.parse(self.queue.borrow().dialect()));
        let work = async move {
            let uses: Vec<Use<'_>> = statements.iter().map(|own| Use::Statement(own, Default::default())).collect();
            ticket.into_next_change(&uses).await;
            Ok(())
        };
        Call::new(work, Outbox::default(), Arc::default())
    }

    /// Gives the whole database as the bytes of a file.
    pub fn save(&self) -> Call {
        self.call(None, Vec::new(), Vec::new(), async |interpreter| interpreter.save().await)
    }

    /// Fills a new engine from a saved file, or from the files that it is to keep up to date from now on.
    pub fn open(&self, opening: Opening) -> Call {
        self.call(None, vec![Write::Session], Vec::new(), async |interpreter| interpreter.open(opening).await)
    }

    fn write(
        &self,
        table: &str,
        settings: Vec<(String, String)>,
        write: impl AsyncFnOnce(&Interpreter<'_>, &ast::TableName) -> Result<()> + 'static,
    ) -> Call {
        let name = ast::TableName { database: None, name: table.into(), span: Default::default() };
        self.call(Some(table.into()), vec![Write::Table(table.into())], settings, async move |interpreter| {
            if interpreter.context.settings.readonly > 0 {
                return Err(read_only());
            }
            write(interpreter, &name).await
        })
    }

    /// A call that has no SQL. It uses one table, or else all of them.
    fn call(
        &self,
        table: Option<String>,
        writes: Vec<Write>,
        settings: Vec<(String, String)>,
        run: impl AsyncFnOnce(&Interpreter<'_>) -> Result<()> + 'static,
    ) -> Call {
        let (ticket, store) = (Ticket::new(&self.queue, writes), self.store.clone());
        let (execution, outbox) = (self.execution(), Outbox::default());
        let (progress, events) = (execution.progress.clone(), outbox.clone());
        let work = async move {
            let session = ticket.turn(&table.as_deref().map_or(Use::Everything, Use::Table)).await;
            let context = context_of(session, &Request { settings, ..Request::default() }, &[], &execution)?;
            let (ticket, outbox, store) = (&ticket, &outbox, &store);
            run(&Interpreter { context, ticket, outbox, store, sql: "", format: None, is_last: true })
                .await
                .map_err(Error::without_span)
        };
        Call::new(work, events, progress)
    }
}

fn read_only() -> Error {
    error!(READONLY, "Nothing can be changed here: the query is watched, or the setting readonly is on")
}

/// A statement's own SETTINGS have no say in it.
fn check_allowed(statement: &Statement, session: &Session, request: &Request) -> Result<()> {
    let mut level = session.settings.readonly;
    if let Some((name, value)) = request.settings.iter().rfind(|setting| setting.0 == "readonly") {
        let mut own = Settings::clickhouse();
        own.set(name, &value.as_str().into())?;
        level = own.readonly;
    }
    let is_allowed = match &statement.kind {
        _ if level == 0 => true,
        StatementKind::Set(changes) => level > 1 && changes.iter().all(|change| change.name != "readonly"),
        StatementKind::Use(_) => level > 1,
        _ => writes_of(statement).is_empty(),
    };
    if is_allowed { Ok(()) } else { Err(read_only()) }
}

fn context_of(
    session: Session,
    request: &Request,
    changes: &[ast::Setting],
    execution: &ExecutionContext,
) -> Result<Context> {
    let Session { catalog, mut settings, mut database } = session;
    if let Some((_, name)) = request.settings.iter().rfind(|setting| setting.0 == "database") {
        if !catalog.has_database(name) {
            bail!(UNKNOWN_DATABASE, "The database {name} does not exist");
        }
        database.clone_from(name);
    }
    if !request.settings.is_empty() || !changes.is_empty() {
        let settings = Arc::make_mut(&mut settings);
        let mut own = request.settings.iter().filter(|setting| setting.0 != "database");
        own.try_for_each(|(name, value)| settings.set(name, &value.as_str().into()))?;
        apply_settings(settings, changes)?;
    }
    let started_ms = execution.host.now_ms();
    execution.limit_time(started_ms, settings.max_execution_time);
    memory::refuse_allocation(settings.memory_tracker_fault_at_allocation);
    Ok(Context {
        settings,
        catalog,
        database,
        parameters: request.parameters.clone(),
        execution: execution.clone(),
        started_ms,
        system_table: crate::system::table,
    })
}
