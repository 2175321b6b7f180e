//! Enforcing PRIMARY KEY, UNIQUE and FOREIGN KEY. Whatever a statement has done, the catalog that it is about to
//! commit is compared with the one that it started from, and only the parts that differ are looked at.

use std::rc::Rc;

use headrace_columns::text::sql_literal;
use headrace_columns::{DataType, Result, bail, modules};
use headrace_planner::Context;
use headrace_sql::ast::{KeyDef, KeyKind};
use headrace_storage::{Catalog, Entry, KeyedRows, RowId, StoredTable, TableId};

/// How many rows are looked up between two chances to yield.
const ROWS_PER_STEP: usize = 4096;

fn table_in<'a>(catalog: &'a Catalog, id: &TableId) -> Option<&'a Rc<StoredTable>> {
    catalog.find(&id.database, &id.name)?.as_table()
}

fn types_of<'a>(table: &'a StoredTable, columns: &[String]) -> Vec<&'a DataType> {
    let definition = &table.definition;
    definition.key_positions(columns).into_iter().map(|column| definition.header[column].data_type.base()).collect()
}

/// `(a, b) = (1, 'x')`.
fn described(table: &StoredTable, columns: &[String], rows: &KeyedRows, id: RowId) -> String {
    let values = types_of(table, columns).into_iter().zip(rows.values_at(id));
    let values: Vec<String> = values.map(|(data_type, value)| sql_literal(data_type, &value.value(0))).collect();
    format!("({}) = ({})", columns.join(", "), values.join(", "))
}

/// Whether they are the same columns, in any order.
pub(crate) fn are_same_columns(a: &[String], b: &[String]) -> bool {
    a.len() == b.len() && a.iter().all(|name| b.contains(name)) && b.iter().all(|name| a.contains(name))
}

pub(crate) async fn check_keys(context: &Context, changed: &Catalog) -> Result<()> {
    let old = &context.catalog;
    for (database, name, entry) in changed.changes_since(old) {
        let Some(table) = entry.and_then(Entry::as_table) else { continue };
        for key in table.definition.statement.keys.iter().filter(|key| key.is_unique()) {
            check_unique(context, table, key, &TableId::new(database, name)).await?;
        }
    }
    for (child, key, parent) in changed.foreign_keys() {
        let is_changed = |id| table_in(changed, id).map(Rc::as_ptr) != table_in(old, id).map(Rc::as_ptr);
        if is_changed(&child) || is_changed(&parent) {
            modules::Statements::run_async(|| check_references(context, changed, &child, key, &parent)).await?;
        }
    }
    Ok(())
}

pub(crate) async fn keyed_rows(context: &Context, table: &StoredTable, columns: &[String]) -> KeyedRows {
    KeyedRows::of(table, table.definition.key_positions(columns), &context.execution).await
}

/// The rows that were known to meet this key when the statement started.
async fn checked_rows(context: &Context, id: &TableId, key: &KeyDef) -> Option<KeyedRows> {
    let table = table_in(&context.catalog, id).filter(|table| table.definition.statement.keys.contains(key))?;
    Some(keyed_rows(context, table, &key.columns).await)
}

async fn first_where(
    context: &Context,
    rows: &KeyedRows,
    known: Option<&KeyedRows>,
    test: &dyn Fn((u64, RowId)) -> bool,
) -> Option<RowId> {
    for (count, row) in rows.rows_not_in(known).enumerate() {
        if test(row) {
            return Some(row.1);
        }
        if count % ROWS_PER_STEP == ROWS_PER_STEP - 1 {
            context.execution.yield_if_due().await;
        }
    }
    None
}

async fn check_unique(context: &Context, table: &StoredTable, key: &KeyDef, id: &TableId) -> Result<()> {
    let rows = keyed_rows(context, table, &key.columns).await;
    let checked = checked_rows(context, id, key).await;
    if let Some(row) = first_where(context, &rows, checked.as_ref(), &|row| rows.is_repeated(row)).await {
        let value = described(table, &key.columns, &rows, row);
        bail!(VIOLATED_CONSTRAINT, "Two rows of {} would have {value}, against the key {}", id.name, key.name);
    }
    Ok(())
}

async fn check_references(
    context: &Context,
    catalog: &Catalog,
    child: &TableId,
    key: &KeyDef,
    parent: &TableId,
) -> Result<()> {
    let KeyKind::Foreign { columns, .. } = &key.kind else { return Ok(()) };
    let has_key = |table: &&Rc<StoredTable>| {
        let keys = &table.definition.statement.keys;
        keys.iter().any(|unique| unique.is_unique() && are_same_columns(&unique.columns, columns))
    };
    let name = &key.name;
    let children = catalog.table(child)?;
    let Some(parents) = table_in(catalog, parent).filter(has_key) else {
        bail!(
            HAVE_DEPENDENT_OBJECTS,
            "The foreign key {name} of {} needs a table {} with a primary or unique key on ({})",
            child.name,
            parent.name,
            columns.join(", ")
        );
    };
    let is_narrow_integer = |data_type: &DataType| data_type.is_integer() && data_type.is_native_number();
    let are_alike = |(a, b): (&DataType, &DataType)| a == b || is_narrow_integer(a) && is_narrow_integer(b);
    if !types_of(children, &key.columns).into_iter().zip(types_of(parents, columns)).all(are_alike) {
        bail!(TYPE_MISMATCH, "The columns of the foreign key {name} differ in type from those that it refers to");
    }
    let referring = keyed_rows(context, children, &key.columns).await;
    let referred = keyed_rows(context, parents, columns).await;
    let checked = checked_rows(context, child, key).await;
    if let Some(row) =
        first_where(context, &referring, checked.as_ref(), &|row| !referred.has_key_of(&referring, row)).await
    {
        let value = described(children, &key.columns, &referring, row);
        bail!(
            VIOLATED_CONSTRAINT,
            "{} has no row for {value} of {}, against the foreign key {name}",
            parent.name,
            child.name
        );
    }
    if checked.is_none() {
        return Ok(());
    }
    let Some(old_parents) = table_in(&context.catalog, parent) else {
        return Ok(());
    };
    let before = keyed_rows(context, old_parents, columns).await;
    let is_orphaned = |row| referring.has_key_of(&before, row) && !referred.has_key_of(&before, row);
    if let Some(row) = first_where(context, &before, Some(&referred), &is_orphaned).await {
        let value = described(old_parents, columns, &before, row);
        bail!(
            VIOLATED_CONSTRAINT,
            "{} still refers to {value} of {}, by the foreign key {name}",
            child.name,
            parent.name
        );
    }
    Ok(())
}
