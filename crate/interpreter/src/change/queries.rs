//! Building and running the queries that find the rows of a change.

use headrace_columns::{Block, Chunk, Result, Settings};
use headrace_pipeline::PullingExecutor;
use headrace_planner::{Context, plan_query};
use headrace_sql::ast::{self, FromClause, Query, Select, TableExpr, TableName};
use headrace_storage::{Catalog, StoredTable, TableId};

use crate::names::name_of;

pub(super) fn aliased(table: TableName, alias: &str) -> TableExpr {
    TableExpr { alias: Some(alias.into()), ..TableExpr::of(ast::TableSource::Table(table)) }
}

pub(super) fn only(first: TableExpr) -> FromClause {
    FromClause { first, joins: Vec::new() }
}

pub(super) fn joined(mut from: FromClause, table: TableExpr) -> FromClause {
    let join = ast::Join { kind: ast::JoinKind::Comma, strictness: None, table, constraint: ast::JoinConstraint::None };
    from.joins.push(ast::JoinItem::Table(Box::new(join)));
    from
}

pub(super) fn call(name: &str, args: Vec<ast::Expr>) -> ast::Expr {
    ast::Expr::call(name, args, Default::default())
}

pub(super) fn column_of(table: &str, column: &str) -> ast::Expr {
    ast::Expr::new(ast::ExprKind::Identifier(vec![table.into(), column.into()]), Default::default())
}

pub(super) fn all_of(conditions: impl IntoIterator<Item = ast::Expr>) -> Option<ast::Expr> {
    conditions.into_iter().reduce(|a, b| call("and", vec![a, b]))
}

/// Lets a query read rows in the shape of a table, under a name that no real table is likely to have.
pub(super) fn expose(catalog: &mut Catalog, name: &str, rows: StoredTable) -> Result<TableName> {
    let id = TableId::new(Catalog::TEMPORARY, &format!("rows of {name}"));
    catalog.set(&id.database, &id.name, Some(rows.into())).map(|()| name_of(&id))
}

pub(super) async fn all_rows(context: &Context, catalog: &Catalog, select: Select) -> Result<Block> {
    let settings = Settings { limit: 0, offset: 0, ..Settings::clone(&context.settings) }.into();
    let context = Context { catalog: catalog.clone(), settings, ..context.clone() };
    let mut plan = plan_query(&context, &Query::Select(Box::new(select))).await?;
    plan.optimize()?;
    let header = plan.header();
    let execution = plan.execution(&context.execution);
    let chunks = PullingExecutor::running_ahead(plan.build_query_pipeline(&execution)?, &execution).pull_all().await?;
    let chunk = if chunks.is_empty() { header.empty_chunk() } else { Chunk::concat(&chunks) };
    Ok(Block { header, chunk })
}
