//! The enforced keys of a table: their names, their columns, and what foreign keys refer to.

use std::sync::Arc;

use headrace_columns::{Result, bail};
use headrace_planner::Context;
use headrace_sql::ast::{CreateTable, KeyDef, KeyKind, TableName};
use headrace_storage::{Catalog, ColumnSchema, StoredTable, TableDefinition, TableId};

use crate::names::{column_spelling, id_of, name_of, spelling, stored_table};
use crate::sequences::free_name;

/// Changes the keys of the tables that have a foreign key to `parent`. Those for which `change` gives false are dropped.
pub(crate) fn change_references(
    catalog: &mut Catalog,
    parent: &TableId,
    change: &dyn Fn(&mut TableName) -> bool,
) -> Result<()> {
    let children: Vec<TableId> =
        catalog.foreign_keys().filter(|(.., to)| to == parent).map(|(child, ..)| child).collect();
    for child in children {
        let table = catalog.table(&child)?;
        let mut definition = TableDefinition::clone(&table.definition);
        definition.statement.keys.retain_mut(|key| match &mut key.kind {
            KeyKind::Foreign { table, .. } if *table == name_of(parent) => change(table),
            _ => true,
        });
        let changed = StoredTable { definition: Arc::new(definition), parts: table.parts.clone() };
        catalog.set(&child.database, &child.name, Some(changed.into()))?;
    }
    Ok(())
}

/// Gives names, as PostgreSQL would, to the keys and checks that have none.
fn name_constraints(statement: &mut CreateTable) -> Result<()> {
    let table = &statement.name.name;
    let keys = statement.keys.iter_mut().map(|key| {
        let stem = match key.kind {
            KeyKind::Primary => format!("{table}_pkey"),
            KeyKind::Unique => format!("{table}_{}_key", key.columns.join("_")),
            KeyKind::Foreign { .. } => format!("{table}_{}_fkey", key.columns.join("_")),
        };
        (&mut key.name, stem)
    });
    let checks = statement.constraints.iter_mut().map(|check| (&mut check.name, format!("{table}_check")));
    let mut all: Vec<(&mut String, String)> = keys.chain(checks).collect();
    for place in 0..all.len() {
        if all[place].0.is_empty() {
            *all[place].0 = free_name(&all[place].1, &|name| all.iter().any(|other| other.0 == name));
        }
    }
    if statement.keys.iter().filter(|key| key.kind == KeyKind::Primary).count() > 1 {
        bail!(BAD_ARGUMENTS, "A table has only one primary key");
    }
    Ok(())
}

/// Spells all names out as the catalog has them, and takes NULL from the columns of the primary key.
pub(super) fn settle_enforced_keys(
    context: &Context,
    statement: &mut CreateTable,
    columns: &mut [ColumnSchema],
) -> Result<()> {
    name_constraints(statement)?;
    for key in &mut statement.keys {
        spell_columns(context, &mut key.columns, columns)?;
        for column in columns.iter_mut().filter(|it| key.kind == KeyKind::Primary && key.columns.contains(&it.name)) {
            column.is_required = true;
            if column.data_type.is_nullable() {
                column.data_type = column.data_type.base().clone();
            }
        }
    }
    let table_name = statement.name.clone();
    let declared_keys = statement.keys.clone();
    for key in &mut statement.keys {
        let KeyKind::Foreign { table, columns: referred } = &mut key.kind else { continue };
        let is_itself = spelling(context, &table.name, [table_name.name.as_str()].into_iter()).is_some()
            && (table.database.is_none() || table.database == table_name.database);
        let (name, keys, schemas): (TableName, &[KeyDef], &[ColumnSchema]) = if is_itself {
            (table_name.clone(), &declared_keys, columns)
        } else {
            let parent = &stored_table(context, table)?.definition;
            (name_of(&id_of(context, table)), &parent.statement.keys, &parent.columns)
        };
        if name.database.is_none() && table_name.database.is_some() {
            bail!(BAD_ARGUMENTS, "A table that lasts cannot refer to a temporary one");
        }
        if referred.is_empty() {
            referred.extend(keys.iter().filter(|key| key.kind == KeyKind::Primary).flat_map(|key| key.columns.clone()));
        }
        spell_columns(context, referred, schemas)?;
        if referred.len() != key.columns.len() {
            bail!(
                BAD_ARGUMENTS,
                "The foreign key {} must refer to a key of {} with as many columns",
                key.name,
                name.name
            );
        }
        *table = name;
    }
    Ok(())
}

fn spell_columns(context: &Context, names: &mut [String], columns: &[ColumnSchema]) -> Result<()> {
    for name in names {
        *name = column_spelling(context, name, columns).into();
        if !columns.iter().any(|column| column.name == *name && column.is_stored()) {
            bail!(NO_SUCH_COLUMN_IN_TABLE, "A key needs the column {name}, which the table does not store");
        }
    }
    Ok(())
}
