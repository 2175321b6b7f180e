//! CREATE.

mod columns;
mod engines;
mod feeds;
mod keys;
mod storage;

use std::rc::Rc;
use std::sync::Arc;

use columns::{as_standard_columns, selected_columns};
pub(crate) use feeds::feed_of;
use headrace_columns::{Result, bail};
use headrace_functions::Registry;
use headrace_planner::{Context, describe, plan_query};
use headrace_sql::ast::{self, CreateMode, CreateSource, CreateTable, CreateView, TableName, TableSource};
use headrace_storage::{Catalog, ColumnSchema, Entry, Origin, SqlFunction, StoredTable, TableId, View};
pub(crate) use keys::{change_references, name_of};
pub(crate) use storage::key_elements;

use crate::execute::Interpreter;
use crate::sequences::add_identity;

impl Interpreter<'_> {
    /// What to create, or `None` if there is nothing to do.
    fn place_for(&self, name: &TableName, mode: CreateMode, is_temporary: bool) -> Result<Option<TableId>> {
        let database = match (&name.database, is_temporary) {
            (Some(_), true) => bail!(BAD_ARGUMENTS, "A temporary table is in no database"),
            (None, true) => Catalog::TEMPORARY,
            (database, false) => database.as_ref().unwrap_or(&self.context.database),
        };
        let catalog = &self.context.catalog;
        let database = self.spelling(database, catalog.database_names()).unwrap_or(database);
        let existing = self.spelling(&name.name, catalog.database(database)?.keys().map(String::as_str));
        match (mode, existing) {
            (CreateMode::Create, Some(taken)) => bail!(TABLE_ALREADY_EXISTS, "There is a table {taken} already"),
            (CreateMode::Replace, None) => bail!(UNKNOWN_TABLE, "There is no table {} to replace", name.name),
            (CreateMode::IfNotExists, Some(_)) => Ok(None),
            _ => Ok(Some(TableId::new(database, existing.unwrap_or(&name.name)))),
        }
    }

    /// The same statement against another catalog.
    pub fn with_catalog(&self, catalog: Catalog) -> Interpreter<'_> {
        Interpreter { context: Context { catalog, ..self.context.clone() }, format: None, ..*self }
    }

    pub async fn create_table(&self, written: &CreateTable) -> Result<()> {
        let Some(id) = self.place_for(&written.name, written.mode, written.temporary)? else { return Ok(()) };
        let (mut written, mut catalog) = (written.clone(), self.context.catalog.clone());
        written.columns.iter_mut().try_for_each(|column| add_identity(&mut catalog, &id.name, column))?;
        if let Some(CreateSource::Function(call)) = &written.source {
            return self.create_function_table(&written, call).await;
        }
        let catalog = self.with_catalog(catalog).with_new_table(id, &written).await?;
        self.commit_tables(&catalog).await
    }

    async fn with_new_table(&self, id: TableId, written: &CreateTable) -> Result<Catalog> {
        let mut statement =
            CreateTable { name: name_of(&id), mode: CreateMode::Create, source: None, ..written.clone() };
        let only_names = matches!(written.source, Some(CreateSource::Query { .. }))
            && written.columns.iter().all(|column| column.data_type.is_none() && column.default.is_none());
        let declared = if only_names { Vec::new() } else { self.with_keys_not_null(written) };
        let mut columns = self.declared_columns(&declared, &[]).await?;
        if written.feed.is_some() {
            return self.create_materialized_view(&id, statement, columns).await;
        }
        let (mut plan, mut implied) = (None, Vec::new());
        match &written.source {
            Some(CreateSource::Query { query, empty }) => {
                let planned = plan_query(&self.context, query).await?;
                implied = selected_columns(query, &planned.header());
                if self.context.settings.create_as_select_nullable && written.storage == ast::Storage::default() {
                    as_standard_columns(query, &mut implied);
                }
                if only_names && written.columns.len() > implied.len() {
                    bail!(BAD_ARGUMENTS, "{} names are given for {} columns", written.columns.len(), implied.len());
                }
                implied
                    .iter_mut()
                    .zip(&written.columns)
                    .for_each(|(column, named)| column.name.clone_from(&named.name));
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
            Some(CreateSource::Function(_)) | None => {}
        }
        if columns.is_empty() {
            columns = implied;
        }
        let mut catalog = self.catalog_with(&id, self.empty_table(statement, columns, self.origin()).await?)?;
        if let Some(plan) = plan {
            self.fill_new_table(&mut catalog, &id, plan).await?;
        }
        Ok(catalog)
    }

    pub fn origin(&self) -> Origin {
        let Context { database, settings, .. } = &self.context;
        Origin { database: database.clone(), zone: settings.session_timezone.clone(), dialect: settings.dialect }
    }

    /// Finds what is wrong with defaults, indexes and constraints now, rather than at the first INSERT.
    pub async fn empty_table(
        &self,
        mut statement: CreateTable,
        mut columns: Vec<ColumnSchema>,
        origin: Origin,
    ) -> Result<StoredTable> {
        let defaults = columns.iter_mut().filter_map(|column| Some(&mut column.default.as_mut()?.dialect));
        for dialect in defaults.chain(statement.dialects_mut()) {
            dialect.get_or_insert(self.context.settings.dialect);
        }
        self.settle_enforced_keys(&mut statement, &mut columns)?;
        let definition = self.define(statement, columns, origin).await?;
        self.check_unused_parts(&definition).await?;
        self.completion(&definition, &[]).await?;
        Ok(StoredTable { definition: Arc::new(definition), parts: Vec::new() })
    }

    /// `CREATE TABLE t AS numbers(10)` is a view of the call.
    async fn create_function_table(&self, written: &CreateTable, call: &ast::Expr) -> Result<()> {
        let query = headrace_sql::parse_query(&format!("SELECT * FROM {call}"))?;
        let name = written.name.clone();
        let (mode, temporary, columns, comment) =
            (written.mode, written.temporary, written.columns.clone(), written.comment.clone());
        self.create_view(&CreateView { name, mode, temporary, columns, query, comment })
            .await
            .map_err(|error| error.without_span())
    }

    pub async fn create_view(&self, written: &CreateView) -> Result<()> {
        let Some(id) = self.place_for(&written.name, written.mode, written.temporary)? else { return Ok(()) };
        let statement = CreateView { name: name_of(&id), mode: CreateMode::Create, ..written.clone() };
        let context = Context { parameters: None, ..self.context.clone() };
        let header = match plan_query(&context, &written.query).await {
            Ok(plan) => Some(self.view_header(&written.columns, plan.header()).await?),
            Err(error) if error.code().name == "UNKNOWN_QUERY_PARAMETER" => None,
            Err(error) => return Err(error),
        };
        let view =
            View { statement, home: self.context.database.clone(), header, dialect: self.context.settings.dialect };
        self.commit_tables(&self.catalog_with(&id, Entry::View(Rc::new(view)))?).await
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
