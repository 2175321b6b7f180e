//! What an item of FROM stands for: a table, a view, a table of WITH, a subquery, or a call.

mod common;
mod external;
mod functions;
mod recursive;
mod reshaping;
mod sampling;
mod stored;
mod values;

use std::rc::Rc;
use std::sync::Arc;

pub(super) use external::external_table;
use headrace_columns::{DataType, Result, bail, modules};
use headrace_functions::Expr;
use headrace_sql::ast::{self, TableSource};
use headrace_storage::Table;

use super::inputs::External;
use super::names::{Named, ScopeTable};
use super::relation::{Relation, renamed};
use super::typing::Typer;
use crate::plan::{Node, Source, Step};

/// Plans a table as a relation with the columns that `*` gives.
pub(super) fn relation_of(typer: &mut Typer<'_>, source: &TableSource) -> Result<Relation> {
    let (node, mut table) = table_source(typer, &ast::TableExpr::from(source.clone()), source)?;
    table.columns.truncate(table.shown);
    Ok(Relation { node, columns: table.columns })
}

pub(super) fn table_expr(typer: &mut Typer<'_>, table: &ast::TableExpr) -> Result<(Node, ScopeTable)> {
    // In ClickHouse an alias can be named as a table, which then reads its source again.
    let aliased = match &table.source {
        TableSource::Table(ast::TableName { database: None, name, .. })
            if !typer.settings().standard_name_resolution =>
        {
            let earlier = typer.scope().tables.list.iter().find(|earlier| earlier.alias.as_ref() == Some(name));
            earlier.and_then(|earlier| earlier.source.clone())
        }
        _ => None,
    };
    let source = aliased.as_deref().unwrap_or(&table.source);
    let (mut node, mut found) = table_source(typer, table, source)?;
    sampling::sample(typer, table.sample.as_ref(), &mut node, &mut found)?;
    found = with_names(typer, found, table)?;
    found.source = if !typer.settings().standard_name_resolution {
        table.alias.as_ref().map(|_| Rc::new(source.clone()))
    } else {
        None
    };
    Ok((node, found))
}

/// The table under its alias, and its columns under theirs.
pub(super) fn with_names(typer: &Typer<'_>, mut found: ScopeTable, table: &ast::TableExpr) -> Result<ScopeTable> {
    if !table.column_aliases.is_empty() {
        found.columns.truncate(found.shown);
        found = ScopeTable::of(renamed(found.columns, &table.column_aliases, typer.functions())?);
    } else if let (TableSource::Function(call), Some(alias)) = (&table.source, &table.alias)
        && call.as_function().is_some_and(|function| functions::gives_plain_values(&function.name))
    {
        // As in PostgreSQL, the alias of such a call names its one column too.
        found.push(Named { name: alias.clone(), expr: found.columns[0].expr.clone() });
    }
    found.alias = table.alias.clone();
    Ok(found)
}

fn table_source(typer: &mut Typer<'_>, table: &ast::TableExpr, source: &TableSource) -> Result<(Node, ScopeTable)> {
    if table.has_ordinality && !matches!(source, TableSource::Function(_)) {
        bail!(SYNTAX_ERROR, "Syntax error: WITH ORDINALITY needs a table function");
    }
    let relation = match source {
        TableSource::Table(name) => {
            return stored::named_table(typer, name, table.is_final).map_err(|error| error.at(name.span));
        }
        _ if table.is_final => return Err(stored::illegal_final()),
        TableSource::Subquery(query) if table.is_lateral => typer.subquery(query)?,
        TableSource::Subquery(query) => table_subquery(typer, query)?,
        TableSource::Function(call) => {
            return functions::called_table(typer, call, table.has_ordinality).map_err(|error| error.at(call.span));
        }
        TableSource::Explain(explain) => external::read(typer, External::Explain(explain.clone()), "EXPLAIN")?.0,
        TableSource::Values(rows) => values::rows(typer, rows)?,
        TableSource::Joined(tables) => {
            let all = ast::Select {
                projection: vec![ast::Expr::asterisk(Default::default())],
                from: Some((**tables).clone()),
                ..Default::default()
            };
            table_subquery(typer, &all.into())?
        }
        TableSource::Pivot(pivot) => modules::Statements::run(|| reshaping::pivot(typer, pivot))?,
        TableSource::Unpivot(unpivot) => modules::Statements::run(|| reshaping::unpivot(typer, unpivot))?,
        TableSource::Summarize(query) => modules::Statements::run(|| reshaping::summarize(typer, query))?,
    };
    Ok(all_shown(relation))
}

fn all_shown(relation: Relation) -> (Node, ScopeTable) {
    (relation.node, ScopeTable::of(relation.columns))
}

/// A subquery in FROM sees the WITH and the aliases around it, and not the tables beside it.
fn table_subquery(typer: &mut Typer<'_>, query: &ast::Query) -> Result<Relation> {
    without_tables_of(typer, typer.scopes.current(), |typer| typer.subquery(query))
}

fn without_tables_of<T>(
    typer: &mut Typer<'_>,
    scope: usize,
    analyze: impl FnOnce(&mut Typer<'_>) -> Result<T>,
) -> Result<T> {
    let tables = std::mem::take(&mut typer.scopes[scope].tables);
    let result = analyze(typer);
    typer.scopes[scope].tables = tables;
    result
}

fn read(typer: &mut Typer<'_>, table: Arc<dyn Table>, name: &str) -> Relation {
    let zone = typer.settings().session_timezone.clone();
    let fields = table.header().iter();
    let columns: Vec<Named> =
        fields.map(|field| typer.new_column(&field.name, &field.data_type.in_session_zone(&zone))).collect();
    let ids = columns.iter().filter_map(|column| column.expr.as_input()).collect();
    Relation { node: Node::read(Source::Table(table), name.into(), ids), columns }
}

/// The same rows, with these expressions as their columns.
fn computed(typer: &mut Typer<'_>, node: Node, columns: Vec<Named>) -> Relation {
    let made: Vec<Named> =
        columns.iter().map(|column| typer.new_column(&column.name, column.expr.data_type())).collect();
    let ids = made.iter().filter_map(|column| column.expr.as_input());
    Relation {
        node: Node::expression(node, ids.zip(columns.into_iter().map(|column| column.expr)).collect()),
        columns: made,
    }
}

fn with_ordinality(typer: &mut Typer<'_>, Relation { node, mut columns }: Relation) -> Result<Relation> {
    let number = typer.columns.add("row_number".into(), &DataType::UInt64);
    columns.push(Named {
        name: "ordinality".into(),
        expr: typer.call("plus", [typer.columns.input(number), Expr::flag(true)])?,
    });
    Ok(computed(typer, Node::passing(Step::RowNumber(number), node), columns))
}
