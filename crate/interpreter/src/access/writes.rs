//! What a statement writes.

use headrace_sql::ast::{AlterCommand, KeyDef, Statement, StatementKind, TableElement, TableName, Transfer};
use headrace_storage::Catalog;

pub(crate) enum Write {
    /// The table or view that this name means in the writer's session.
    Table(TableName),
    /// Settings, the current database, the list of databases, functions, or what materialized views connect.
    Session,
    /// As `Session`, and it may change the dialect that later calls are parsed in.
    Dialect,
}

pub(crate) fn writes_of(statement: &Statement) -> Vec<Write> {
    let table = match &statement.kind {
        StatementKind::Insert(insert) => &insert.table,
        StatementKind::Change(change) => &change.table,
        StatementKind::Set(changes) if changes.iter().any(|change| change.name == "dialect") => {
            return vec![Write::Dialect];
        }
        _ if rewires(statement) => return vec![Write::Session],
        StatementKind::Alter(alter) => {
            let receivers = alter.commands.iter().filter_map(|command| match command {
                AlterCommand::TransferPartition { transfer: Transfer::Move, other, .. } => Some(other),
                _ => None,
            });
            return receivers.chain([&alter.table]).map(|table| Write::Table(table.clone())).collect();
        }
        StatementKind::CreateTable(create) if create.temporary => return vec![temporary(&create.name)],
        StatementKind::CreateView(create) if create.temporary => return vec![temporary(&create.name)],
        StatementKind::CreateTable(create) => &create.name,
        StatementKind::CreateView(create) => &create.name,
        StatementKind::Truncate { table, .. } => table,
        StatementKind::Optimize(optimize) => &optimize.table,
        StatementKind::DropTables { names, .. } => {
            return names.iter().map(|table| Write::Table(table.clone())).collect();
        }
        StatementKind::CreateDatabase { .. }
        | StatementKind::CreateFunction { .. }
        | StatementKind::DropFunction { .. }
        | StatementKind::CreateSequence { .. }
        | StatementKind::Use(_)
        | StatementKind::Set(_) => return vec![Write::Session],
        _ => return Vec::new(),
    };
    vec![Write::Table(table.clone())]
}

fn temporary(name: &TableName) -> Write {
    Write::Table(TableName { database: Some(Catalog::TEMPORARY.into()), ..name.clone() })
}

/// Whether it may change which tables a later INSERT writes or checks, or moves tables wholesale.
pub(super) fn rewires(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::CreateTable(create) => {
            create.feed.is_some()
                || !create.keys.iter().all(KeyDef::is_unique)
                || create.columns.iter().any(|column| column.identity.is_some())
        }
        StatementKind::Alter(alter) => alter.commands.iter().any(|command| match command {
            AlterCommand::Add { element, .. } => match &**element {
                TableElement::Key(key) => !key.is_unique(),
                TableElement::Column(column, _) => column.identity.is_some(),
                _ => false,
            },
            other => matches!(other, AlterCommand::ModifyQuery(_)),
        }),
        StatementKind::DropTables { cascade, .. } => *cascade,
        StatementKind::Begin
        | StatementKind::Commit
        | StatementKind::Rollback
        | StatementKind::DropIndex { .. }
        | StatementKind::DropSequence { .. }
        | StatementKind::RenameTables { .. }
        | StatementKind::RenameDatabase { .. }
        | StatementKind::DropDatabase { .. } => true,
        _ => false,
    }
}
