//! What a call asks for: parsing its script, and the settings and the catalog that each statement then runs with.

use std::rc::Rc;
use std::sync::Arc;

use headrace_columns::{Column, DataType, Dialect, Error, Result, Settings, bail, error};
use headrace_pipeline::memory::without_limit;
use headrace_pipeline::{ExecutionContext, catch_panic, memory};
use headrace_planner::{Context, Parameters, apply_settings};
use headrace_sql::Script;
use headrace_sql::ast::{CreateSource, InsertSource, Query, Statement, StatementKind};

use crate::access::{database_in, writes_of};
use crate::session::Session;

#[derive(Default)]
pub struct Request {
    /// Statements, separated by semicolons.
    pub sql: String,
    pub parameters: Option<Rc<dyn Parameters>>,
    /// For this call alone.
    pub settings: Vec<(String, String)>,
    /// The format of results that name none, if the caller writes them in one.
    pub format: Option<String>,
}

impl Request {
    /// The dialect of the call's own settings, which holds for the whole script.
    pub(crate) fn dialect(&self) -> Option<Dialect> {
        Dialect::named(&self.settings.iter().rfind(|setting| setting.0 == "dialect")?.1)
    }

    /// The statements before the first that does not parse, and how parsing ended. `dialect` is the session's.
    pub(crate) fn parse(&self, mut dialect: Dialect) -> (Rc<[Statement]>, Result<()>) {
        let mut script = Script::new(&self.sql);
        let mut statements = Vec::new();
        let identifier = |name: &str| self.parameters.as_ref()?.identifier(name).ok()?;
        let outcome = catch_panic(|| {
            while let Some(statement) = script.next_statement(self.dialect().unwrap_or(dialect), &identifier)? {
                if let StatementKind::Set(changes) = &statement.kind {
                    let mut settings = Settings::of(dialect);
                    for change in changes.iter().filter(|change| change.name == "dialect") {
                        apply_settings(&mut settings, std::slice::from_ref(change))?;
                    }
                    dialect = settings.dialect;
                }
                statements.push(statement);
            }
            Ok(())
        });
        (without_limit(|| statements.into()), outcome)
    }
}

pub(crate) fn read_only() -> Error {
    error!(READONLY, "Nothing can be changed here: the query is watched, or the setting readonly is on")
}

/// Fails if the session's settings forbid the statement. The statement's own SETTINGS cannot change that.
pub(crate) fn check_allowed(statement: &Statement, session: &Session, request: &Request) -> Result<()> {
    let mut level = session.settings.readonly;
    if let Some((name, value)) = request.settings.iter().rfind(|setting| setting.0 == "readonly") {
        let mut adjusted = Settings::clickhouse();
        adjusted.set(name, &value.as_str().into())?;
        level = adjusted.readonly;
    }
    let is_allowed = match &statement.kind {
        _ if level == 0 => true,
        StatementKind::Set(changes) => level > 1 && changes.iter().all(|change| change.name != "readonly"),
        StatementKind::Use(_) => level > 1,
        _ => writes_of(statement).is_empty(),
    };
    if is_allowed { Ok(()) } else { Err(read_only()) }
}

/// The query whose last SETTINGS are those of the whole statement.
fn main_query(statement: &Statement) -> Option<&Query> {
    match &statement.kind {
        StatementKind::Query(query) => Some(query),
        StatementKind::Explain(explain) => main_query(&explain.statement),
        StatementKind::Insert(insert) => match &insert.source {
            InsertSource::Query(query) => Some(query),
            _ => None,
        },
        StatementKind::CreateTable(create) => match &create.source {
            Some(CreateSource::Query { query, .. }) => Some(query),
            _ => None,
        },
        _ => None,
    }
}

/// The statement's time limit in seconds. The SETTINGS of its views and subqueries cannot change it.
fn time_limit(settings: &Settings, statement: Option<&Statement>) -> Result<f64> {
    let changes = statement.and_then(main_query).map_or(&[][..], |query| &query.last_select().settings);
    let Some(change) = changes.iter().rfind(|change| change.name == "max_execution_time") else {
        return Ok(settings.max_execution_time);
    };
    let mut adjusted = settings.clone();
    apply_settings(&mut adjusted, std::slice::from_ref(change))?;
    Ok(adjusted.max_execution_time)
}

pub(crate) fn context_of(
    session: Session,
    request: &Request,
    statement: Option<&Statement>,
    execution: &ExecutionContext,
) -> Result<Context> {
    let Session { mut catalog, mut settings, mut database, transaction } = session;
    let changes = statement.map_or(&[][..], |statement| &statement.settings);
    if let Some(name) = database_in(&request.settings) {
        if !catalog.has_database(name) {
            bail!(UNKNOWN_DATABASE, "The database {name} does not exist");
        }
        name.clone_into(&mut database);
    }
    if !request.settings.is_empty() || !changes.is_empty() {
        let settings = Arc::make_mut(&mut settings);
        let mut overrides = request.settings.iter().filter(|setting| setting.0 != "database");
        overrides.try_for_each(|(name, value)| settings.set(name, &value.as_str().into()))?;
        apply_settings(settings, changes)?;
    }
    let ends_transaction =
        matches!(statement.map(|it| &it.kind), Some(StatementKind::Commit | StatementKind::Rollback));
    let only_reads = settings.readonly > 0 && statement.is_none_or(|statement| writes_of(statement).is_empty());
    match transaction {
        Some(transaction) if !settings.read_uncommitted && only_reads => catalog = transaction.catalog_before.clone(),
        Some(transaction) if transaction.has_failed && !ends_transaction => {
            bail!(INVALID_TRANSACTION, "A write of this transaction has failed, so nothing runs until ROLLBACK")
        }
        _ => {}
    }
    let started_ms = execution.host.now_ms();
    execution.limit_time(started_ms, time_limit(&settings, statement)?);
    memory::fail_allocation(settings.memory_tracker_fault_at_allocation);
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

/// The rows of a call of `insert`, which come in batches. Columns are positions in [`Self::column_names`].
pub trait InsertRows {
    fn column_names(&self) -> Vec<String>;

    /// The type that suits a column's values.
    fn infer_type(&self, column: usize) -> Result<DataType>;

    fn batch_count(&self) -> usize;

    fn row_count(&self) -> usize;

    /// A column's values in this type, and a byte for each row that is 1 where it has none.
    fn read(&self, column: usize, batch: usize, data_type: &DataType) -> Result<(Column, Vec<u8>)>;
}
