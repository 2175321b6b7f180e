//! The table and the columns that inserted rows are for.

use std::collections::{HashMap, HashSet};

use headrace_columns::{Field, Header, Result, bail, error};
use headrace_planner::{Context, select_columns};
use headrace_sql::ast::{self, DefaultKind, TableName};
use headrace_storage::{Catalog, ColumnSchema, StoredTable, TableDefinition};

use crate::definition::{GROWTH_SETTING, empty_table, origin_of};
use crate::names::{catalog_with, id_of, spelling};

fn ordinary_fields(definition: &TableDefinition) -> Vec<Field> {
    definition.columns.iter().filter(|column| column.is_assignable()).map(ColumnSchema::field).collect()
}

pub(super) fn positions_of(context: &Context, definition: &TableDefinition, names: &[String]) -> Result<Vec<usize>> {
    let mut seen = HashSet::new();
    let table_names = || definition.columns.iter().map(|column| column.name.as_str());
    let positions: HashMap<&str, usize> = table_names().zip(0..).collect();
    let position_of = |name: &String| {
        let in_any_case = || positions.get(spelling(context, name, table_names())?);
        let Some(&position) = positions.get(name.as_str()).or_else(in_any_case) else {
            let table = &definition.statement.name.name;
            let error = error!(NO_SUCH_COLUMN_IN_TABLE, "The table {table} has no column {name}");
            return Err(error.suggest(name, table_names()));
        };
        match definition.columns[position].kind() {
            _ if !seen.insert(position) => bail!(DUPLICATE_COLUMN, "The column {name} is given twice"),
            DefaultKind::Generated => bail!(ILLEGAL_COLUMN, "The column {name} is generated, and takes no values"),
            DefaultKind::Materialized => {
                bail!(ILLEGAL_COLUMN, "The column {name} is MATERIALIZED, and takes no values")
            }
            DefaultKind::Alias => {
                bail!(NO_SUCH_COLUMN_IN_TABLE, "The column {name} is an ALIAS, and takes no values")
            }
            _ => Ok(position),
        }
    };
    names.iter().map(position_of).collect()
}

pub(super) async fn with_table_like(context: &Context, name: &TableName, header: &Header) -> Result<Catalog> {
    let mut statement = ast::CreateTable::named(TableName { database: Some(context.database.clone()), ..name.clone() });
    statement.storage.engine = Some(ast::Engine { name: "Memory".into(), args: Vec::new() });
    statement.storage.settings.push(ast::Setting { name: GROWTH_SETTING.into(), value: Some(ast::Literal::UInt(1)) });
    let table =
        empty_table(context, statement, header.iter().map(ColumnSchema::plain).collect(), origin_of(context)).await?;
    catalog_with(context, &id_of(context, name), table)
}

/// Text without a zone is read in the session's.
pub(super) fn header_for(context: &Context, definition: &TableDefinition, targets: &[usize]) -> Header {
    let zone = &context.settings.session_timezone;
    let columns = targets.iter().map(|&target| &definition.columns[target]);
    columns.map(|column| Field::new(&column.name, column.data_type.in_session_zone(zone))).collect()
}

/// Positions in `definition`. A list's names stand for columns of `named`, which may be a view of that table.
pub(crate) async fn listed_columns(
    context: &Context,
    definition: &TableDefinition,
    listed: &[ast::Expr],
    named: &StoredTable,
) -> Result<Vec<usize>> {
    positions_of(context, definition, &column_names(context, &named.definition, listed).await?)
}

/// The columns that a list of names and matchers stands for. An empty list means the ordinary columns.
pub(crate) async fn column_names(
    context: &Context,
    definition: &TableDefinition,
    listed: &[ast::Expr],
) -> Result<Vec<String>> {
    let ordinary = ordinary_fields(definition);
    let mut names: Vec<String> =
        if listed.is_empty() { ordinary.iter().map(|field| field.name.clone()).collect() } else { Vec::new() };
    for column in listed {
        match &column.kind {
            ast::ExprKind::Identifier(parts) => names.push(parts.join(".")),
            _ => names.extend(select_columns(context, column, &ordinary).await?),
        }
    }
    Ok(names)
}
