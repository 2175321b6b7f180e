//! Picking the interpreter for a statement.

use std::sync::Arc;

use headrace_columns::{Result, bail};
use headrace_planner::{Context, apply_settings};
use headrace_sql::ast::{Statement, StatementKind, TableName};
use headrace_storage::{Catalog, Entry};

use crate::call::Outbox;
use crate::queue::Ticket;

/// One statement's view of the database. Each kind of statement adds its methods in a module of its own.
pub(crate) struct Interpreter<'a> {
    pub context: Context,
    pub ticket: &'a Ticket,
    pub outbox: &'a Outbox,
    /// The text that spans point into.
    pub sql: &'a str,
    pub format: Option<String>,
    pub is_last: bool,
}

pub(crate) async fn execute_query(interpreter: &Interpreter<'_>, statement: &Statement) -> Result<()> {
    match &statement.kind {
        StatementKind::Query(query) => interpreter.select(query).await,
        StatementKind::Explain(explain) => {
            interpreter.send_block(headrace_planner::explain(&interpreter.context, explain).await?).await
        }
        StatementKind::Insert(insert) => interpreter.insert(insert).await,
        StatementKind::Optimize(optimize) => interpreter.optimize(optimize).await,
        StatementKind::CreateTable(create) => interpreter.create_table(create).await,
        StatementKind::CreateView(create) => interpreter.create_view(create).await,
        StatementKind::CreateDatabase { name, if_not_exists, engine } => {
            interpreter.create_database(name, *if_not_exists, engine.as_ref())
        }
        StatementKind::CreateFunction { name, mode, lambda } => interpreter.create_function(name, *mode, lambda),
        StatementKind::DropTables { names, if_exists, temporary, view } => {
            interpreter.drop_tables(names, *if_exists, *temporary, *view)
        }
        StatementKind::DropDatabase { name, if_exists } => interpreter.drop_database(name, *if_exists),
        StatementKind::DropFunction { name, if_exists } => interpreter.drop_function(name, *if_exists),
        StatementKind::Truncate { table, if_exists } => interpreter.truncate(table, *if_exists),
        StatementKind::Use(name) => interpreter.use_database(name),
        StatementKind::Set(changes) => {
            interpreter.ticket.commit(&|session| apply_settings(Arc::make_mut(&mut session.settings), changes))
        }
        StatementKind::Show(show) => interpreter.show(show).await,
        StatementKind::ShowCreateTable(name) => interpreter.show_create_table(name).await,
        StatementKind::ShowCreateDatabase(name) => interpreter.show_create_database(name).await,
        StatementKind::Describe(source) => interpreter.describe(source).await,
        StatementKind::ExistsTable { table, view } => interpreter.exists_table(table, *view).await,
        StatementKind::ExistsDatabase(name) => {
            interpreter.send_flag(interpreter.context.catalog.has_database(name)).await
        }
    }
}

impl Interpreter<'_> {
    pub fn database_of<'a>(&'a self, name: &'a TableName) -> &'a str {
        self.context.catalog.database_of(name, &self.context.database)
    }

    pub fn entry(&self, name: &TableName) -> Result<&Entry> {
        self.context.catalog.get(self.database_of(name), &name.name).map_err(|error| error.at(name.span))
    }

    pub fn find(&self, name: &TableName) -> Option<&Entry> {
        self.context.catalog.find(self.database_of(name), &name.name)
    }

    pub fn commit_entry(&self, database: &str, name: &str, entry: Entry) -> Result<()> {
        if database == Catalog::SYSTEM {
            bail!(BAD_ARGUMENTS, "The database system cannot be changed");
        }
        self.ticket.commit(&|session| session.catalog.set(database, name, Some(entry.clone())))
    }

    fn use_database(&self, name: &str) -> Result<()> {
        self.context.catalog.database(name)?;
        self.ticket.commit(&|session| {
            name.clone_into(&mut session.database);
            Ok(())
        })
    }
}
