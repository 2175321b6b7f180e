//! What a statement writes, and which writes it must wait for. In doubt, it waits.

use std::cell::OnceCell;

use headrace_sql::ast::{Statement, StatementKind};
use headrace_sql::quote_identifier;
use headrace_storage::{Catalog, Entry};

/// The system tables that list what the catalog holds.
const LISTINGS: [&str; 3] = ["system.tables", "system.columns", "system.parts"];

pub(crate) enum Write {
    /// A table or a view of this name, in any database.
    Table(String),
    /// Settings, the current database, the list of databases, or functions.
    Session,
}

pub(crate) fn writes_of(statement: &Statement) -> Vec<Write> {
    let table = match &statement.kind {
        StatementKind::Insert(insert) => &insert.table,
        StatementKind::CreateTable(create) => &create.name,
        StatementKind::CreateView(create) => &create.name,
        StatementKind::Truncate { table, .. } => table,
        StatementKind::Optimize(optimize) => &optimize.table,
        StatementKind::DropTables { names, .. } => {
            return names.iter().map(|table| Write::Table(table.name.clone())).collect();
        }
        StatementKind::CreateDatabase { .. }
        | StatementKind::DropDatabase { .. }
        | StatementKind::CreateFunction { .. }
        | StatementKind::DropFunction { .. }
        | StatementKind::Use(_)
        | StatementKind::Set(_) => return vec![Write::Session],
        _ => return Vec::new(),
    };
    vec![Write::Table(table.name.clone())]
}

pub(crate) enum Use<'a> {
    Table(&'a str),
    /// With its text as printed, once that has been needed.
    Statement(&'a Statement, OnceCell<String>),
}

impl Use<'_> {
    pub fn depends_on(&self, write: &Write, catalog: &Catalog) -> bool {
        let Write::Table(written) = write else { return true };
        match self {
            Use::Table(name) => name == written,
            Use::Statement(Statement { kind: StatementKind::Show(_) | StatementKind::DropDatabase { .. }, .. }, _) => {
                true
            }
            Use::Statement(statement, text) => reaches(text.get_or_init(|| statement.to_string()), written, catalog),
        }
    }
}

/// Whether the text, or a view or a function that it leads to, names the table.
fn reaches(text: &str, table: &str, catalog: &Catalog) -> bool {
    let views = catalog.entries().filter_map(|(_, name, entry)| match entry {
        Entry::View(view) => Some((name, view.statement.query.to_string())),
        Entry::Table(_) => None,
    });
    let functions = catalog.functions().iter().map(|(name, lambda)| (name.as_str(), lambda.body.to_string()));
    let mut unvisited: Vec<(&str, String)> = views.chain(functions).collect();
    let mut texts = vec![text.to_owned()];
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
