//! What a name in FROM reads: a table of the catalog with FINAL and its ALIAS columns, a view, or a system table.

use std::rc::Rc;
use std::sync::Arc;

use headrace_columns::{DataType, Error, Result, bail, error, modules};
use headrace_functions::Expr;
use headrace_sql::ast::{self, DefaultKind, Literal};
use headrace_storage::{
    BlockTable, Catalog, ColumnSchema, Entry, FinalTable, Numbers, StoredTable, Table, TableDefinition, TableId, View,
};

use super::common::common_table;
use super::read;
use crate::analyzer::names::{Named, ScopeTable, Tables};
use crate::analyzer::relation::Relation;
use crate::analyzer::typing::Typer;
use crate::context::settings_in;
use crate::plan::{Node, conjuncts};

pub(super) fn illegal_final() -> Error {
    error!(ILLEGAL_FINAL, "FINAL needs an engine that folds rows, and this table has none")
}

pub(super) fn named_table(typer: &mut Typer<'_>, name: &ast::TableName, is_final: bool) -> Result<(Node, ScopeTable)> {
    let TableId { database, name: spelled } =
        typer.context.catalog.resolve(name, &typer.functions().database, typer.settings());
    let is_in_catalog = typer.context.catalog.find(&database, &spelled).is_some();
    let common = if name.database.is_none() { common_table(typer, &name.name, is_in_catalog)? } else { None };
    let is_common = common.is_some();
    let is_stored = typer.context.catalog.find(&database, &spelled).is_some_and(|entry| entry.as_table().is_some());
    if is_final && (is_common || !is_stored) {
        typer.context.catalog.get(&database, &spelled)?;
        return Err(illegal_final());
    }
    let plain = |relation: Relation| (relation.node, ScopeTable::of(relation.columns));
    let (node, mut table) = match common {
        Some(relation) => plain(relation),
        None if database == Catalog::SYSTEM && name.name == "one" => plain(typer.one_row()),
        None => match system_table(typer, &database, &name.name) {
            Some(table) => plain(read(typer, table, &format!("system.{}", name.name))),
            None => match typer.context.catalog.get(&database, &spelled)?.clone() {
                Entry::Table(stored) => stored_table(typer, &stored, &format!("{database}.{spelled}"), is_final)?,
                Entry::View(found) => plain(view(typer, &found, Vec::new())?),
            },
        },
    };
    (table.database, table.name) = ((!is_common).then_some(database), Some(name.name.clone()));
    Ok((node, table))
}

fn system_table(typer: &Typer<'_>, database: &str, name: &str) -> Option<Arc<dyn Table>> {
    Some(match name {
        _ if database.eq_ignore_ascii_case(Catalog::INFORMATION_SCHEMA) => {
            let name = format!("{database}.{name}").to_lowercase();
            Arc::new(BlockTable((typer.context.system_table)(typer.context, &name)?))
        }
        _ if database != Catalog::SYSTEM => return None,
        "numbers" | "numbers_mt" => Arc::new(Numbers::new("number", 0, 1, u64::MAX, name.ends_with("_mt"))),
        "zeros" | "zeros_mt" => Arc::new(Numbers::zeros(u64::MAX, name.ends_with("_mt"))),
        _ => Arc::new(BlockTable((typer.context.system_table)(typer.context, name)?)),
    })
}

pub(super) fn view(typer: &mut Typer<'_>, view: &View, arguments: Vec<(String, Expr)>) -> Result<Relation> {
    let mut scope = typer.new_scope(None);
    scope.functions.database = view.home.clone();
    scope.functions.settings = settings_in(view.dialect, &scope.functions.settings);
    scope.view_arguments = arguments.into_iter().collect();
    let relation = typer.in_scope(scope, |typer| typer.subquery(&view.statement.query));
    let Relation { mut node, columns } = relation.map_err(Error::without_span)?;
    let Some(header) = &view.header else { return Ok(Relation { node, columns }) };
    let renames = view.statement.columns.iter().any(|column| column.data_type.is_none());
    let mut computed = Vec::new();
    let mut declared = Vec::new();
    for (position, field) in header.iter().enumerate() {
        let source =
            if renames { columns.get(position) } else { columns.iter().find(|column| column.name == field.name) };
        let Some(source) = source else {
            bail!(NOT_FOUND_COLUMN_IN_BLOCK, "The query of the view does not give the column {}", field.name);
        };
        let column = typer.new_column(&field.name, &field.data_type);
        let value = match view.statement.columns.get(position) {
            Some(attribute)
                if view.statement.dictionary.is_some()
                    && !field.data_type.is_nullable()
                    && source.expr.data_type().is_nullable() =>
            {
                or_default(typer, &source.expr, attribute, &field.data_type)?
            }
            _ => source.expr.clone(),
        };
        computed.extend(column.expr.as_input().zip(Some(typer.cast(&value, &field.data_type)?)));
        declared.push(column);
    }
    node = Node::expression(node, computed);
    Ok(Relation { node, columns: declared })
}

/// A NULL in a dictionary's source becomes the attribute's default.
fn or_default(typer: &mut Typer<'_>, value: &Expr, attribute: &ast::ColumnDef, data_type: &DataType) -> Result<Expr> {
    let zero = Expr::constant(&data_type.default_value(), data_type.clone());
    let default = attribute
        .default
        .as_ref()
        .map_or(Ok(zero), |default| typer.constant(&default.expr, "The default of an attribute"))?;
    let present = typer.cast(&typer.call("assumeNotNull", [value.clone()])?, data_type)?;
    typer.call("if", [typer.call("isNull", [value.clone()])?, typer.cast(&default, data_type)?, present])
}

fn stored_table(
    typer: &mut Typer<'_>,
    named: &Rc<StoredTable>,
    name: &str,
    is_final: bool,
) -> Result<(Node, ScopeTable)> {
    let stored = typer.context.catalog.holder_of(named)?.clone();
    let settings = typer.settings().clone();
    let shared = Arc::new(StoredTable::clone(&stored));
    let wants_final = is_final || settings.r#final;
    let final_table = wants_final.then(|| {
        modules::Statements::run(|| FinalTable::of(&shared, settings.do_not_merge_across_partitions_select_final))
    });
    let relation = match final_table.flatten() {
        Some(final_table) => read(typer, final_table, name),
        None if is_final => return Err(illegal_final()),
        None => read(typer, shared, name),
    };
    let Relation { node, columns } =
        without_expired(typer, relation, &stored.definition).map_err(Error::without_span)?;
    let schemas = || stored.definition.columns.iter().filter(|schema| schema.is_stored()).zip(&columns);
    let of_kind = |is_ordinary: bool| {
        schemas().filter(move |(schema, _)| schema.is_ordinary() == is_ordinary).map(|(_, column)| column.clone())
    };
    let mut table = ScopeTable::of(of_kind(true).collect());
    of_kind(false).for_each(|column| table.push(column));
    let simple = schemas()
        .filter_map(|(schema, column)| Some((column.expr.as_input()?, schema.simple_aggregate.as_ref()?.to_string())));
    typer.simple_aggregates.extend(simple);
    add_alias_columns(typer, &mut table, &stored.definition.columns)?;
    for index in stored.definition.statement.indexes.iter().filter(|index| index.kind() == "text") {
        over_columns(typer, &table.columns, &stored.definition, |typer| typer.note_text_index(index))?;
    }
    if Rc::ptr_eq(named, &stored) {
        Ok((node, table))
    } else {
        through_view(typer, node, &table, &named.definition.columns)
    }
}

/// Analyzes a part of a table's definition.
pub(super) fn over_columns<T>(
    typer: &mut Typer<'_>,
    columns: &[Named],
    definition: &TableDefinition,
    analyze: impl FnOnce(&mut Typer<'_>) -> Result<T>,
) -> Result<T> {
    let mut scope = typer.new_scope(None);
    scope.functions.settings = settings_in(definition.origin.dialect, &scope.functions.settings);
    scope.tables = Tables::of(ScopeTable::of(columns.to_vec()));
    typer.in_scope(scope, analyze).map_err(Error::without_span)
}

/// Hides what a TTL has expired, whether or not a write has removed it yet.
fn without_expired(typer: &mut Typer<'_>, mut relation: Relation, definition: &TableDefinition) -> Result<Relation> {
    if !definition.has_ttl() {
        return Ok(relation);
    }
    let stored = relation.columns.clone();
    let compile = |typer: &mut Typer<'_>, expr: &ast::Expr| {
        over_columns(typer, &stored, definition, |typer| {
            typer.resolve(expr).and_then(|value| typer.inline_deferred(&value))
        })
    };
    if let Some(is_alive) = definition.statement.storage.row_is_alive() {
        relation.node = Node::filter(relation.node, conjuncts(&compile(typer, &is_alive)?));
    }
    let mut added = Vec::new();
    for (written, column) in definition
        .statement
        .columns
        .iter()
        .filter_map(|declared| Some((declared.unexpired_value()?, definition.position_in_header(&declared.name)?)))
    {
        let value = compile(typer, &written)?;
        let column = &mut relation.columns[column];
        let value = typer.cast(&value, column.expr.data_type())?;
        *column = typer.new_column(&column.name, value.data_type());
        added.extend(column.expr.as_input().zip(Some(value)));
    }
    relation.node = Node::extend(relation.node, added, &typer.columns);
    Ok(relation)
}

fn add_alias_columns(typer: &mut Typer<'_>, table: &mut ScopeTable, schemas: &[ColumnSchema]) -> Result<()> {
    let mut scope = typer.new_scope(None);
    let mut aliases = Vec::new();
    for schema in schemas.iter().filter(|schema| schema.kind() == DefaultKind::Alias) {
        let Some(default) = &schema.default else { continue };
        let type_name =
            ast::Expr::literal(Literal::String(schema.data_type.to_string().into_bytes()), default.expr.span);
        let typed = ast::Expr::call("_CAST", vec![default.expr.clone(), type_name], default.expr.span);
        let typed = typed.in_dialect(default.dialect.unwrap_or(typer.settings().dialect));
        scope.frames[0].collect_aliases(&ast::Expr { alias: Some(schema.name.clone()), ..typed });
        aliases.push(schema.name.clone());
    }
    if !aliases.is_empty() {
        scope.tables = Tables::of(ScopeTable::of(table.columns.clone()));
        let resolve = |typer: &mut Typer<'_>, name: String| {
            let expr = typer.identifier(std::slice::from_ref(&name))?.expr;
            Ok(Named { name, expr: typer.inline_deferred(&expr)? })
        };
        let all =
            |typer: &mut Typer<'_>| aliases.into_iter().map(|name| resolve(typer, name)).collect::<Result<Vec<_>>>();
        typer.in_scope(scope, all).map_err(Error::without_span)?.into_iter().for_each(|column| table.push(column));
    }
    Ok(())
}

/// A materialized view shows its own columns of the table that it fills, in its own types.
fn through_view(
    typer: &mut Typer<'_>,
    node: Node,
    target: &ScopeTable,
    schemas: &[ColumnSchema],
) -> Result<(Node, ScopeTable)> {
    let mut computed = Vec::new();
    let mut shown = Vec::new();
    for schema in schemas {
        let Some(source) = target.columns.iter().find(|column| column.name == schema.name) else {
            bail!(NOT_FOUND_COLUMN_IN_BLOCK, "The table of the view has no column {}", schema.name);
        };
        let data_type = schema.data_type.in_session_zone(&typer.settings().session_timezone);
        let column = typer.new_column(&schema.name, &data_type);
        computed.extend(column.expr.as_input().zip(Some(typer.cast(&source.expr, &data_type)?)));
        shown.push(column);
    }
    Ok((Node::expression(node, computed), ScopeTable::of(shown)))
}
