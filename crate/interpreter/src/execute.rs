//! Picking the interpreter for a statement.

use std::rc::Rc;
use std::sync::Arc;

use headrace_columns::{Block, Result, bail};
use headrace_planner::{Context, apply_settings};
use headrace_sql::ast::{Statement, StatementKind, TableName};
use headrace_storage::{Catalog, ColumnSchema, Entry, StoredTable, TableId, match_name};

use crate::call::Outbox;
use crate::queue::{Session, Ticket};
use crate::saved::SharedStore;
use crate::sequences::sequence_changes;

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

/// Gives the rows of RETURNING, which are to be sent once the write no longer holds other calls up.
pub(crate) async fn execute_query(interpreter: &Interpreter<'_>, statement: &Statement) -> Result<Option<Block>> {
    match &statement.kind {
        StatementKind::Query(query) => interpreter.select(query).await,
        StatementKind::Explain(explain) => {
            interpreter.send_block(headrace_planner::explain(&interpreter.context, explain).await?).await
        }
        StatementKind::Insert(insert) => return interpreter.insert(insert).await,
        StatementKind::Change(change) => return interpreter.change(change).await,
        StatementKind::Analyze(table) => table.iter().try_for_each(|name| interpreter.entry(name).map(drop)),
        StatementKind::Begin => interpreter.begin(),
        StatementKind::Commit => interpreter.end_transaction(true).await,
        StatementKind::Rollback => interpreter.end_transaction(false).await,
        StatementKind::CreateSequence { name, mode, options } => {
            interpreter.create_sequence(name, *mode, options).await
        }
        StatementKind::DropSequence { name, if_exists } => interpreter.drop_sequence(name, *if_exists).await,
        StatementKind::DropIndex { name, if_exists } => interpreter.drop_index(name, *if_exists).await,
        StatementKind::Optimize(optimize) => interpreter.optimize(optimize).await,
        StatementKind::CreateTable(create) => interpreter.create_table(create).await,
        StatementKind::CreateView(create) => interpreter.create_view(create).await,
        StatementKind::CreateDatabase { name, if_not_exists, engine } => {
            interpreter.create_database(name, *if_not_exists, engine.as_ref()).await
        }
        StatementKind::CreateFunction { name, mode, lambda } => interpreter.create_function(name, *mode, lambda).await,
        StatementKind::DropTables { names, if_exists, temporary, view, cascade } => {
            interpreter.drop_tables(names, *if_exists, *temporary, *view, *cascade).await
        }
        StatementKind::DropDatabase { name, if_exists, must_be_empty } => {
            interpreter.drop_database(name, *if_exists, *must_be_empty).await
        }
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
    .map(|()| None)
}

impl Interpreter<'_> {
    pub fn entry(&self, name: &TableName) -> Result<&Entry> {
        let id = self.id_of(name);
        self.context.catalog.get(&id.database, &id.name).map_err(|error| error.at(name.span))
    }

    pub fn find(&self, name: &TableName) -> Option<&Entry> {
        let id = self.id_of(name);
        self.context.catalog.find(&id.database, &id.name)
    }

    pub fn id_of(&self, name: &TableName) -> TableId {
        self.context.catalog.resolve(name, &self.context.database, &self.context.settings)
    }

    /// The one of these names that the statement means.
    pub fn spelling<'a>(&self, name: &str, mut names: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
        match self.context.settings.case_insensitive_names {
            true => match_name(name, names),
            false => names.find(|candidate| *candidate == name),
        }
    }

    /// The column's name as the table has it or, if it has none such, as written.
    pub fn column_spelling<'a>(&self, name: &'a str, columns: &'a [ColumnSchema]) -> &'a str {
        self.spelling(name, columns.iter().map(|column| column.name.as_str())).unwrap_or(name)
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

    /// Commits the tables, views and sequences in which this catalog differs from the statement's.
    pub async fn commit_tables(&self, changed: &Catalog) -> Result<()> {
        let changes = changed.changes_since(&self.context.catalog);
        if changes.iter().any(|change| change.0 == Catalog::SYSTEM) {
            bail!(BAD_ARGUMENTS, "The database system cannot be changed");
        }
        self.check_keys(changed).await?;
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
        if let Some(store) = guard.as_mut() {
            let mut next = self.ticket.committed();
            change(&mut next)?;
            store.write(next.committed_catalog(), &self.context.execution).await?;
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
