//! What a statement's names mean in its catalog.

use std::rc::Rc;

use headrace_columns::Result;
use headrace_planner::Context;
use headrace_sql::ast::TableName;
use headrace_storage::{Catalog, ColumnSchema, Entry, StoredTable, TableId, match_name};

pub(crate) fn entry_named<'a>(context: &'a Context, name: &TableName) -> Result<&'a Entry> {
    let id = id_of(context, name);
    context.catalog.get(&id.database, &id.name).map_err(|error| error.at(name.span))
}

pub(crate) fn find_entry<'a>(context: &'a Context, name: &TableName) -> Option<&'a Entry> {
    let id = id_of(context, name);
    context.catalog.find(&id.database, &id.name)
}

pub(crate) fn id_of(context: &Context, name: &TableName) -> TableId {
    context.catalog.resolve(name, &context.database, &context.settings)
}

/// The one of these names that the statement means.
pub(crate) fn spelling<'a>(
    context: &Context,
    name: &str,
    mut names: impl Iterator<Item = &'a str> + Clone,
) -> Option<&'a str> {
    match context.settings.case_insensitive_names {
        true => match_name(name, names),
        false => names.find(|candidate| *candidate == name),
    }
}

/// The column's name as the table has it or, if it has none such, as written.
pub(crate) fn column_spelling<'a>(context: &Context, name: &'a str, columns: &'a [ColumnSchema]) -> &'a str {
    spelling(context, name, columns.iter().map(|column| column.name.as_str())).unwrap_or(name)
}

pub(crate) fn stored_table<'a>(context: &'a Context, name: &TableName) -> Result<&'a Rc<StoredTable>> {
    context.catalog.table(&id_of(context, name)).map_err(|error| error.at(name.span))
}

/// The table of this name or, for a materialized view with TO, the one that keeps its rows.
pub(crate) fn holder_of<'a>(context: &'a Context, name: &TableName) -> Result<(TableId, &'a Rc<StoredTable>)> {
    let catalog = &context.catalog;
    let id = catalog.targets_of(stored_table(context, name)?)?.pop().cloned().unwrap_or_else(|| id_of(context, name));
    catalog.table(&id).map(|table| (id.clone(), table))
}

pub(crate) fn catalog_with(context: &Context, id: &TableId, entry: impl Into<Entry>) -> Result<Catalog> {
    let mut catalog = context.catalog.clone();
    catalog.set(&id.database, &id.name, Some(entry.into())).map(|()| catalog)
}

/// A name that means this table in any session.
pub(crate) fn name_of(id: &TableId) -> TableName {
    let database = Some(id.database.clone()).filter(|database| database != Catalog::TEMPORARY);
    TableName { database, name: id.name.clone(), span: Default::default() }
}

/// The same statement against another catalog.
pub(crate) fn with_catalog(context: &Context, catalog: Catalog) -> Context {
    Context { catalog, ..context.clone() }
}
