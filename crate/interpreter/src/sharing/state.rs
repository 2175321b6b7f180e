//! What a session takes along to another engine, and what it loses on the way.

use std::sync::Arc;

use headrace_columns::{Result, bail};
use headrace_sql::ast::{Statement, StatementKind, TableName};
use headrace_storage::Catalog;

use crate::access::Use;
use crate::session::Session;

#[derive(Clone, Debug, PartialEq)]
pub struct SessionState {
    pub settings: Vec<(String, String)>,
    pub database: String,
    /// The names of its temporary tables. Their rows are lost.
    pub temporary_tables: Vec<String>,
    pub has_transaction: bool,
}

fn temporary_names(session: &Session) -> impl Iterator<Item = &str> {
    session.catalog.database(Catalog::TEMPORARY).into_iter().flat_map(|tables| tables.entries()).map(|(name, _)| name)
}

pub(super) fn has_same_state(before: &Session, after: &Session) -> bool {
    Arc::ptr_eq(&before.settings, &after.settings)
        && before.database == after.database
        && before.transaction.is_some() == after.transaction.is_some()
        && temporary_names(before).eq(temporary_names(after))
}

impl SessionState {
    /// That of a new session.
    pub fn with(settings: Vec<(String, String)>) -> SessionState {
        SessionState { settings, database: "default".into(), temporary_tables: Vec::new(), has_transaction: false }
    }

    pub(super) fn of(session: &Session, losses: &Losses) -> SessionState {
        SessionState {
            settings: session.settings.assignments(),
            database: session.database.clone(),
            temporary_tables: temporary_names(session).map(String::from).chain(losses.tables.clone()).collect(),
            has_transaction: session.transaction.is_some() || losses.has_transaction,
        }
    }
}

/// What a session lost when it moved. Continuing silently would commit half a transaction, or read the table that a
/// temporary one had hidden.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Losses {
    tables: Vec<String>,
    has_transaction: bool,
}

impl From<SessionState> for Losses {
    fn from(state: SessionState) -> Losses {
        Losses { tables: state.temporary_tables, has_transaction: state.has_transaction }
    }
}

#[derive(PartialEq)]
pub(super) enum Verdict {
    Run,
    Skip,
}

impl Losses {
    pub fn is_empty(&self) -> bool {
        self.tables.is_empty() && !self.has_transaction
    }

    /// A loss stands until the transaction is ended, or the table is dropped or made again.
    pub fn judge(&mut self, statement: Option<&Statement>, used: &Use<'_>, session: &Session) -> Result<Verdict> {
        let kind = statement.map(|statement| &statement.kind);
        if self.has_transaction && !used.sees_only_committed() {
            self.has_transaction = !matches!(kind, Some(StatementKind::Commit | StatementKind::Rollback));
            if matches!(kind, Some(StatementKind::Rollback)) {
                return Ok(Verdict::Skip);
            }
            let advice = if self.has_transaction { ". Nothing runs until ROLLBACK" } else { "" };
            bail!(INVALID_TRANSACTION, "The transaction was rolled back when the database changed hands{advice}");
        }
        let means =
            |name: &TableName, lost: &str| name.database.is_none() && name.name.to_lowercase() == lost.to_lowercase();
        let is_lost = |name: &TableName| self.tables.iter().any(|lost| means(name, lost));
        match kind {
            Some(StatementKind::CreateTable(create)) if create.temporary => {
                self.tables.retain(|lost| !means(&create.name, lost));
            }
            Some(StatementKind::CreateView(create)) if create.temporary => {
                self.tables.retain(|lost| !means(&create.name, lost));
            }
            Some(StatementKind::DropTables { names, .. }) if names.iter().all(is_lost) => {
                self.tables.retain(|lost| !names.iter().any(|name| means(name, lost)));
                return Ok(Verdict::Skip);
            }
            _ => {}
        }
        let mut tables = used.tables(session);
        tables.is_everything = false;
        let is_named = |lost: &str| match kind {
            Some(StatementKind::DropTables { names, .. }) => names.iter().any(|name| means(name, lost)),
            Some(StatementKind::RenameTables { pairs, .. }) => pairs.iter().any(|pair| means(&pair.0, lost)),
            _ => tables.contains(Catalog::TEMPORARY, lost),
        };
        match self.tables.iter().find(|lost| is_named(lost)) {
            Some(lost) => bail!(
                TABLE_IS_DROPPED,
                "The temporary table {lost} was lost when the database changed hands. Create it again, or drop it"
            ),
            None => Ok(Verdict::Run),
        }
    }
}
