//! What a statement writes, and which writes it must wait for. In doubt, it waits.

use std::cell::OnceCell;

use headrace_sql::ast::{AlterCommand, KeyDef, Statement, StatementKind, TableElement, Transfer};
use headrace_sql::quote_identifier;
use headrace_storage::{Catalog, Entry};

/// The system tables that list what the catalog holds.
const LISTINGS: [&str; 4] = ["system.tables", "system.columns", "system.parts", Catalog::INFORMATION_SCHEMA];

pub(crate) enum Write {
    /// A table or a view of this name, in any database and any letter case.
    Table(String),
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
            return receivers.chain([&alter.table]).map(|table| Write::Table(table.name.clone())).collect();
        }
        StatementKind::CreateTable(create) => &create.name,
        StatementKind::CreateView(create) => &create.name,
        StatementKind::Truncate { table, .. } => table,
        StatementKind::Optimize(optimize) => &optimize.table,
        StatementKind::DropTables { names, .. } => {
            return names.iter().map(|table| Write::Table(table.name.clone())).collect();
        }
        StatementKind::CreateDatabase { .. }
        | StatementKind::CreateFunction { .. }
        | StatementKind::DropFunction { .. }
        | StatementKind::CreateSequence { .. }
        | StatementKind::Use(_)
        | StatementKind::Set(_) => return vec![Write::Session],
        _ => return Vec::new(),
    };
    vec![Write::Table(table.name.clone())]
}

/// Whether it may change which tables a later INSERT writes or checks, or moves tables wholesale.
fn rewires(statement: &Statement) -> bool {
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

/// In lower case: the name, the materialized views and tables that its rows go on to, and what foreign keys tie them to.
fn downstream(name: &str, catalog: &Catalog) -> Vec<String> {
    let mut links = Vec::new();
    for (_, view, _, feed) in catalog.feeds() {
        links.extend(feed.source.as_ref().map(|source| [&source.name, view].map(str::to_lowercase)));
        links.extend(feed.to.as_ref().map(|target| [view, &target.name].map(str::to_lowercase)));
    }
    for (child, _, parent) in catalog.foreign_keys() {
        let [child, parent] = [child, parent].map(|id| id.name.to_lowercase());
        links.extend([[child.clone(), parent.clone()], [parent, child]]);
    }
    let (mut names, mut visited) = (vec![name.to_lowercase()], 0);
    while visited < names.len() {
        for [from, to] in &links {
            if *from == names[visited] && !names.contains(to) {
                names.push(to.clone());
            }
        }
        visited += 1;
    }
    names
}

pub(crate) enum Use<'a> {
    Everything,
    /// No table.
    Session,
    Table(&'a str),
    /// With its text as printed, once that has been needed.
    Statement(&'a Statement, OnceCell<String>),
}

impl Use<'_> {
    pub fn depends_on(&self, write: &Write, catalog: &Catalog) -> bool {
        let Write::Table(written) = write else { return true };
        downstream(written, catalog).into_iter().any(|written| self.reaches(&written, catalog))
    }

    pub fn reaches(&self, table: &str, catalog: &Catalog) -> bool {
        // A write also uses what its materialized views read and write.
        let written_by =
            |name: &str| downstream(name, catalog).iter().map(|name| quote_identifier(name)).collect::<Vec<_>>();
        let texts = match self {
            Use::Everything => return true,
            Use::Session => return false,
            Use::Table(name) => written_by(name),
            Use::Statement(statement, _) if rewires(statement) || matches!(statement.kind, StatementKind::Show(_)) => {
                return true;
            }
            Use::Statement(statement, text) => {
                let written = writes_of(statement).into_iter().flat_map(|write| match write {
                    Write::Table(name) => written_by(&name),
                    Write::Session | Write::Dialect => Vec::new(),
                });
                written.chain([text.get_or_init(|| statement.to_string()).clone()]).collect()
            }
        };
        leads_to(texts, table, catalog)
    }
}

/// Whether one of the texts, or a view or a function that it leads to, names the table.
fn leads_to(mut texts: Vec<String>, table: &str, catalog: &Catalog) -> bool {
    let views = catalog.entries().filter_map(|(_, name, entry)| match entry {
        Entry::View(view) => Some((name, view.statement.query.to_string())),
        Entry::Table(table) => {
            let feed = table.definition.statement.feed.as_ref()?;
            Some((name, format!("{} {}", feed.query, quote_identifier(feed.to.as_ref().map_or(name, |to| &to.name)))))
        }
    });
    let functions =
        catalog.functions().iter().map(|(name, function)| (name.as_str(), function.lambda.body.to_string()));
    let mut unvisited: Vec<(&str, String)> = views.chain(functions).collect();
    while let Some(text) = texts.pop() {
        let text = text.to_lowercase();
        if names(&text, table) || LISTINGS.iter().any(|listing| text.contains(listing)) {
            return true;
        }
        texts.extend(unvisited.extract_if(.., |(name, _)| names(&text, name)).map(|(_, definition)| definition));
    }
    false
}

/// `text` is in lower case.
fn names(text: &str, name: &str) -> bool {
    let (quoted, is_word) =
        (quote_identifier(name).to_lowercase(), |letter: char| letter.is_alphanumeric() || letter == '_');
    let stands_alone = |(start, found): (usize, &str)| {
        !text[..start].ends_with(is_word) && !text[start + found.len()..].starts_with(is_word)
    };
    text.match_indices(&*quoted).any(stands_alone)
}
