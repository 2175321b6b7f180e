//! CREATE.

mod columns;
mod engines;
mod feeds;
mod storage;

use std::rc::Rc;
use std::sync::Arc;

use columns::selected_columns;
pub(crate) use feeds::feed_of;
use headrace_columns::{Result, bail};
use headrace_functions::Registry;
use headrace_planner::{describe, plan_query};
use headrace_sql::ast::{self, CreateMode, CreateSource, CreateTable, CreateView, TableName, TableSource};
use headrace_storage::{Catalog, ColumnSchema, Entry, Origin, SqlFunction, StoredTable, TableId, View};
pub(crate) use storage::key_elements;

use crate::execute::Interpreter;

impl Interpreter<'_> {
    /// The database to create it in, or `None` if there is nothing to do.
    fn place_for<'a>(&'a self, name: &'a TableName, mode: CreateMode, is_temporary: bool) -> Result<Option<&'a str>> {
        let database = match (&name.database, is_temporary) {
            (Some(_), true) => bail!(BAD_ARGUMENTS, "A temporary table is in no database"),
            (None, true) => Catalog::TEMPORARY,
            (database, false) => database.as_ref().unwrap_or(&self.context.database),
        };
        match (mode, self.context.catalog.database(database)?.contains_key(&name.name)) {
            (CreateMode::Create, true) => bail!(TABLE_ALREADY_EXISTS, "There is a table {} already", name.name),
            (CreateMode::Replace, false) => bail!(UNKNOWN_TABLE, "There is no table {} to replace", name.name),
            (CreateMode::IfNotExists, true) => Ok(None),
            _ => Ok(Some(database)),
        }
    }

    pub async fn create_table(&self, written: &CreateTable) -> Result<()> {
        let Some(database) = self.place_for(&written.name, written.mode, written.temporary)? else { return Ok(()) };
        let mut statement = CreateTable { mode: CreateMode::Create, source: None, ..written.clone() };
        statement.name.database = (!written.temporary).then(|| database.into());
        let mut columns = self.declared_columns(&written.columns, &[]).await?;
        let id = TableId::new(database, &written.name.name);
        if written.feed.is_some() {
            return self.create_materialized_view(&id, statement, columns).await;
        }
        let (mut plan, mut implied) = (None, Vec::new());
        match &written.source {
            Some(CreateSource::Query { query, empty }) => {
                let planned = plan_query(&self.context, query).await?;
                implied = selected_columns(query, &planned.header());
                plan = Some(planned).filter(|_| !empty);
            }
            Some(CreateSource::Table(other)) => match self.find(other) {
                Some(Entry::View(_)) => bail!(INCORRECT_QUERY, "{} is a view: write AS SELECT * FROM it", other.name),
                Some(Entry::Table(other)) => {
                    implied = other.definition.columns.clone();
                    storage::inherit(&mut statement, &self.context.catalog.holder_of(other)?.definition.statement);
                }
                _ => {
                    implied = describe(&self.context, &TableSource::Table(other.clone()))
                        .await?
                        .iter()
                        .map(ColumnSchema::plain)
                        .collect()
                }
            },
            Some(CreateSource::Function(call)) => return self.create_function_table(written, database, call).await,
            None => {}
        }
        if columns.is_empty() {
            columns = implied;
        }
        let mut catalog = self.catalog_with(&id, self.empty_table(statement, columns, self.origin()).await?)?;
        if let Some(plan) = plan {
            self.fill_new_table(&mut catalog, &id, plan).await?;
        }
        self.commit_tables(&catalog).await
    }

    pub fn origin(&self) -> Origin {
        Origin { database: self.context.database.clone(), zone: self.context.settings.session_timezone.clone() }
    }

    /// Finds what is wrong with defaults, indexes and constraints now, rather than at the first INSERT.
    pub async fn empty_table(
        &self,
        statement: CreateTable,
        columns: Vec<ColumnSchema>,
        origin: Origin,
    ) -> Result<StoredTable> {
        let definition = self.define(statement, columns, origin).await?;
        self.check_unused_parts(&definition).await?;
        self.completion(&definition, &[]).await?;
        Ok(StoredTable { definition: Arc::new(definition), parts: Vec::new() })
    }

    /// `CREATE TABLE t AS numbers(10)` is a view of the call.
    async fn create_function_table(&self, written: &CreateTable, database: &str, call: &ast::Expr) -> Result<()> {
        let query = headrace_sql::parse_query(&format!("SELECT * FROM {call}"))?;
        let name = TableName { database: Some(database.into()).filter(|_| !written.temporary), ..written.name.clone() };
        let (mode, temporary, columns, comment) =
            (written.mode, written.temporary, written.columns.clone(), written.comment.clone());
        self.create_view(&CreateView { name, mode, temporary, columns, query, comment })
            .await
            .map_err(|error| error.without_span())
    }

    pub async fn create_view(&self, written: &CreateView) -> Result<()> {
        let Some(database) = self.place_for(&written.name, written.mode, written.temporary)? else { return Ok(()) };
        let mut statement = CreateView { mode: CreateMode::Create, ..written.clone() };
        statement.name.database = (!written.temporary).then(|| database.into());
        let context = headrace_planner::Context { parameters: None, ..self.context.clone() };
        let header = match plan_query(&context, &written.query).await {
            Ok(plan) => Some(self.view_header(&written.columns, plan.header()).await?),
            Err(error) if error.code().name == "UNKNOWN_QUERY_PARAMETER" => None,
            Err(error) => return Err(error),
        };
        let view =
            View { statement, home: self.context.database.clone(), header, dialect: self.context.settings.dialect };
        self.commit_tables(&self.catalog_with(&TableId::new(database, &written.name.name), Entry::View(Rc::new(view)))?)
            .await
    }

    pub async fn create_database(&self, name: &str, if_not_exists: bool, engine: Option<&ast::Engine>) -> Result<()> {
        if let Some(engine) = engine.filter(|engine| !["Atomic", "Memory", "Ordinary"].contains(&&*engine.name)) {
            bail!(NOT_IMPLEMENTED, "The database engine {} is not implemented", engine.name);
        }
        if self.context.catalog.has_database(name) && !if_not_exists {
            bail!(DATABASE_ALREADY_EXISTS, "There is a database {name} already");
        }
        self.commit(&|session| {
            session.catalog.create_database(name);
            Ok(())
        })
        .await
    }

    pub async fn create_function(&self, name: &str, mode: CreateMode, lambda: &ast::Lambda) -> Result<()> {
        fn calls(expr: &ast::Expr, name: &str) -> bool {
            expr.as_function().is_some_and(|call| call.name == name)
                || expr.children().into_iter().any(|child| calls(child, name))
        }
        let exists = self.context.catalog.functions().contains_key(name);
        if Registry::get().find(name).is_some() || (exists && mode == CreateMode::Create) {
            bail!(FUNCTION_ALREADY_EXISTS, "There is a function {name} already");
        }
        if calls(&lambda.body, name) {
            bail!(CANNOT_CREATE_RECURSIVE_FUNCTION, "The function {name} cannot call itself");
        }
        if exists && mode == CreateMode::IfNotExists {
            return Ok(());
        }
        self.commit(&|session| {
            session
                .catalog
                .functions_mut()
                .insert(name.into(), SqlFunction { lambda: lambda.clone(), dialect: self.context.settings.dialect });
            Ok(())
        })
        .await
    }
}
