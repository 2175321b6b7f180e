//! Running a mutation over a table's parts, for ALTER and for TTL, and compiling the expressions that it takes.

use std::sync::Arc;

use headrace_columns::{Field, Result};
use headrace_functions::Expr;
use headrace_pipeline::CompletedExecutor;
use headrace_planner::{Context, expression_over};
use headrace_sql::ast::{self, ExprKind};
use headrace_storage::{Mutation, StoredTable, TableDefinition, Written};

use crate::completion::{Given, start_completion};

/// Takes the table's name off the front of its columns' names.
fn unqualify(expr: &mut ast::Expr, definition: &TableDefinition) {
    let ExprKind::Identifier(parts) = &mut expr.kind else {
        return expr.children_mut().into_iter().for_each(|child| unqualify(child, definition));
    };
    let table = &definition.statement.name;
    let is_column = |name: &str| definition.columns.iter().any(|column| column.name == name);
    let skipped = match &parts[..] {
        _ if is_column(&parts[0]) || is_column(&parts.join(".")) => 0,
        [database, name, _, ..] if Some(database) == table.database.as_ref() && *name == table.name => 2,
        [name, _, ..] if name.eq_ignore_ascii_case(&table.name) => 1,
        _ => 0,
    };
    parts.drain(..skipped);
}

/// An expression about a row, as one over the table's header.
pub(crate) async fn over_header(context: &Context, expr: &ast::Expr, definition: &TableDefinition) -> Result<Expr> {
    let mut expr = expr.clone();
    let zone = &context.settings.session_timezone;
    unqualify(&mut expr, definition);
    let fields: Vec<Field> = definition
        .columns
        .iter()
        .map(|column| Field::new(&column.name, column.data_type.in_session_zone(zone)))
        .collect();
    let given = Given::stored(definition);
    let compiled = expression_over(context, &expr, &fields).await?;
    start_completion(context, definition, &given).await?.substitute(&compiled)
}

pub(crate) async fn mutate(
    context: &Context,
    table: &StoredTable,
    mutation: Mutation,
    definition: Arc<TableDefinition>,
) -> Result<StoredTable> {
    rewrite(context, table, mutation, definition, &Written::default()).await
}

pub(crate) async fn rewrite(
    context: &Context,
    table: &StoredTable,
    mutation: Mutation,
    definition: Arc<TableDefinition>,
    written: &Written,
) -> Result<StoredTable> {
    let execution = &context.execution;
    let pipe =
        mutation.pipe(table, &definition.header, &context.functions(), execution.max_threads, written.clone())?;
    CompletedExecutor::new(pipe.into(), execution).run().await?;
    Ok(StoredTable { definition, parts: written.take()? })
}
