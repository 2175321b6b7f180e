//! What a statement writes, and which writes it must wait for. In doubt, it waits.

use std::cell::OnceCell;

use headrace_sql::ast::{AlterCommand, Statement, StatementKind, Transfer};
use headrace_sql::quote_identifier;
use headrace_storage::{Catalog, Entry};

/// The system tables that list what the catalog holds.
const LISTINGS: [&str; 3] = ["system.tables", "system.columns", "system.parts"];

pub(crate) enum Write {
    /// A table or a view of this name, in any database.
    Table(String),
    /// Settings, the current database, the list of databases, functions, or what materialized views connect.
    Session,
}

pub(crate) fn writes_of(statement: &Statement) -> Vec<Write> {
    let table = match &statement.kind {
        StatementKind::Insert(insert) => &insert.table,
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
        | StatementKind::Use(_)
        | StatementKind::Set(_) => return vec![Write::Session],
        _ => return Vec::new(),
    };
    vec![Write::Table(table.name.clone())]
}

/// Whether it may change which tables a later INSERT writes, or moves tables wholesale.
fn rewires(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::CreateTable(create) => create.feed.is_some(),
        StatementKind::Alter(alter) => alter.commands.iter().any(|own| matches!(own, AlterCommand::ModifyQuery(_))),
        StatementKind::RenameTables { .. }
        | StatementKind::RenameDatabase { .. }
        | StatementKind::DropDatabase { .. } => true,
        _ => false,
    }
}

/// The name, and those of the materialized views and their tables that its rows go on to.
fn downstream<'a>(name: &'a str, catalog: &'a Catalog) -> Vec<&'a str> {
    let (mut names, mut visited) = (vec![name], 0);
    while let Some(&name) = names.get(visited) {
        for (_, view, _, feed) in catalog.feeds() {
            let reader = feed.source.as_ref().filter(|source| source.name == name).map(|_| view);
            let target = feed.to.as_ref().filter(|_| view == name).map(|target| target.name.as_str());
            for next in reader.into_iter().chain(target) {
                if !names.contains(&next) {
                    names.push(next);
                }
            }
        }
        visited += 1;
    }
    names
}

pub(crate) enum Use<'a> {
    Everything,
    Table(&'a str),
    /// With its text as printed, once that has been needed.
    Statement(&'a Statement, OnceCell<String>),
}

impl Use<'_> {
    pub fn depends_on(&self, write: &Write, catalog: &Catalog) -> bool {
        let Write::Table(written) = write else { return true };
        downstream(written, catalog).into_iter().any(|written| self.reaches(written, catalog))
    }

    pub fn reaches(&self, table: &str, catalog: &Catalog) -> bool {
        // A write also uses what its materialized views read and write.
        let written_by = |name: &str| downstream(name, catalog).into_iter().map(quote_identifier).collect::<Vec<_>>();
        let texts = match self {
            Use::Everything => return true,
            Use::Table(name) => written_by(name),
            Use::Statement(statement, _) if rewires(statement) || matches!(statement.kind, StatementKind::Show(_)) => {
                return true;
            }
            Use::Statement(statement, text) => {
                let written = writes_of(statement).into_iter().flat_map(|write| match write {
                    Write::Table(name) => written_by(&name),
                    Write::Session => Vec::new(),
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
        if names(&text, table) || LISTINGS.iter().any(|listing| text.contains(listing)) {
            return true;
        }
        texts.extend(unvisited.extract_if(.., |(name, _)| names(&text, name)).map(|(_, definition)| definition));
    }
    false
}

fn names(text: &str, name: &str) -> bool {
    let (quoted, is_word) = (quote_identifier(name), |letter: char| letter.is_alphanumeric() || letter == '_');
    let stands_alone = |(start, found): (usize, &str)| {
        !text[..start].ends_with(is_word) && !text[start + found.len()..].starts_with(is_word)
    };
    text.match_indices(&*quoted).any(stands_alone)
}
