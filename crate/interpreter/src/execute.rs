//! Picking the interpreter for a statement.

use std::rc::Rc;
use std::sync::Arc;

use headrace_columns::{Result, bail};
use headrace_planner::{Context, apply_settings};
use headrace_sql::ast::{Statement, StatementKind, TableName};
use headrace_storage::{Catalog, Entry, StoredTable, TableId};

use crate::call::Outbox;
use crate::queue::{Session, Ticket};
use crate::saved::SharedStore;

/// One statement's view of the database. Each kind of statement adds its methods in a module of its own.
pub(crate) struct Interpreter<'a> {
    pub context: Context,
    pub ticket: &'a Ticket,
    pub outbox: &'a Outbox,
    pub store: &'a SharedStore,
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
            interpreter.create_database(name, *if_not_exists, engine.as_ref()).await
        }
        StatementKind::CreateFunction { name, mode, lambda } => interpreter.create_function(name, *mode, lambda).await,
        StatementKind::DropTables { names, if_exists, temporary, view } => {
            interpreter.drop_tables(names, *if_exists, *temporary, *view).await
        }
        StatementKind::DropDatabase { name, if_exists } => interpreter.drop_database(name, *if_exists).await,
        StatementKind::DropFunction { name, if_exists } => interpreter.drop_function(name, *if_exists).await,
        StatementKind::Truncate { table, if_exists } => interpreter.truncate(table, *if_exists).await,
        StatementKind::Alter(alter) => interpreter.alter(alter).await,
        StatementKind::RenameTables { pairs, exchange } => interpreter.rename_tables(pairs, *exchange).await,
        StatementKind::RenameDatabase { name, to } => interpreter.rename_database(name, to).await,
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

    pub fn id_of(&self, name: &TableName) -> TableId {
        TableId::new(self.database_of(name), &name.name)
    }

    pub fn stored_table(&self, name: &TableName) -> Result<&Rc<StoredTable>> {
        self.context.catalog.table(&self.id_of(name)).map_err(|error| error.at(name.span))
    }

    /// The table of this name or, for a materialized view with TO, the one that keeps its rows.
    pub fn holder(&self, name: &TableName) -> Result<(TableId, &Rc<StoredTable>)> {
        let catalog = &self.context.catalog;
        let id = catalog.targets_of(self.stored_table(name)?)?.pop().cloned().unwrap_or_else(|| self.id_of(name));
        catalog.table(&id).map(|table| (id.clone(), table))
    }

    pub fn catalog_with(&self, id: &TableId, entry: impl Into<Entry>) -> Result<Catalog> {
        let mut catalog = self.context.catalog.clone();
        catalog.set(&id.database, &id.name, Some(entry.into())).map(|()| catalog)
    }

    /// Commits the tables and views in which this catalog differs from the statement's.
    pub async fn commit_tables(&self, changed: &Catalog) -> Result<()> {
        let changes = changed.changes_since(&self.context.catalog);
        if changes.iter().any(|change| change.0 == Catalog::SYSTEM) {
            bail!(BAD_ARGUMENTS, "The database system cannot be changed");
        }
        self.commit(&|session| {
            changes.iter().try_for_each(|(database, name, entry)| session.catalog.set(database, name, entry.cloned()))
        })
        .await
    }

    /// A change of the catalog. Where the database is persistent, it is on the disk before anyone sees it.
    pub async fn commit(&self, change: &dyn Fn(&mut Session) -> Result<()>) -> Result<()> {
        let mut guard = self.store.lock().await;
        if let Some(store) = guard.as_mut() {
            let mut next = self.ticket.committed();
            change(&mut next)?;
            store.write(&next.catalog, &self.context.execution).await?;
        }
        self.ticket.commit(change)
    }

    fn use_database(&self, name: &str) -> Result<()> {
        self.context.catalog.database(name)?;
        self.ticket.commit(&|session| {
            name.clone_into(&mut session.database);
            Ok(())
        })
    }
}
