//! MERGE. Each WHEN is a query of its own, for the rows that no earlier one has taken.

use std::collections::HashSet;

use headrace_columns::{Chunk, Result, bail};
use headrace_planner::Context;
use headrace_sql::ast::{
    self, Change, ExprKind, FromClause, Literal, MergeAction, MergeClause, MergeMatch, Query, Select, TableExpr,
};
use headrace_storage::Catalog;

use super::queries::{all_of, all_rows, call, joined, only};
use super::target::{Target, append_rows, delete_rows, find_rows, update_rows};
use crate::completion::Given;
use crate::insert::listed_columns;
use crate::writing::write_block;

fn flag(value: bool) -> ast::Expr {
    ast::Expr::literal(Literal::Bool(value), Default::default())
}

fn has_no_match(from: FromClause, condition: Option<ast::Expr>) -> ast::Expr {
    let select =
        Select { projection: vec![flag(true)], from: Some(from), where_clause: condition, ..Select::default() };
    let subquery = ast::Expr::new(ExprKind::Subquery(Box::new(Query::Select(Box::new(select)))), Default::default());
    call("not", vec![call("exists", vec![subquery])])
}

/// `table` is the target with row ids, as `catalog` has it.
pub(super) async fn merge(
    context: &Context,
    target: &mut Target,
    change: &Change,
    clauses: &[MergeClause],
    catalog: &Catalog,
    table: TableExpr,
    with: &Select,
) -> Result<()> {
    let Some(source) = &change.source else { bail!(SYNTAX_ERROR, "MERGE needs USING") };
    let mut touched = HashSet::new();
    let mut deleted = Vec::new();
    let mut inserted = Vec::new();
    for (position, clause) in clauses.iter().enumerate() {
        let on = change.condition.clone();
        let (from, condition) = match clause.when {
            MergeMatch::Matched => (joined(source.clone(), table.clone()), on),
            MergeMatch::NotMatched => (source.clone(), Some(has_no_match(only(table.clone()), on))),
            MergeMatch::NotMatchedBySource => (only(table.clone()), Some(has_no_match(source.clone(), on))),
        };
        let not_taken = clauses[..position]
            .iter()
            .filter(|earlier| earlier.when == clause.when)
            .map(|earlier| call("if", vec![earlier.condition.clone().unwrap_or(flag(true)), flag(false), flag(true)]));
        let where_clause = all_of(condition.into_iter().chain(not_taken).chain(clause.condition.clone()));
        let rows = Select { from: Some(from), where_clause, ..with.clone() };
        let assignments = match &clause.action {
            MergeAction::Nothing => continue,
            MergeAction::Insert { columns, values } => {
                inserted.push(rows_to_insert(context, target, catalog, columns, values, rows).await?);
                continue;
            }
            MergeAction::Update(assignments) => &assignments[..],
            MergeAction::Delete => &[],
        };
        let found = find_rows(context, catalog, &target.alias, assignments, rows).await?;
        if found.has_repeats || !found.ids.iter().all(|&id| touched.insert(id)) {
            bail!(INCORRECT_DATA, "MERGE would change a row twice: several rows of the source match it");
        }
        match clause.action {
            MergeAction::Delete => deleted.extend(found.ids),
            _ => update_rows(context, target, &found, assignments).await?,
        }
    }
    // Updates leave the rows in their places, so they come first.
    deleted.sort_unstable();
    delete_rows(context, target, &deleted, !change.returning.is_empty()).await?;
    for rows in inserted {
        append_rows(context, target, rows).await?;
    }
    Ok(())
}

async fn rows_to_insert(
    context: &Context,
    target: &Target,
    catalog: &Catalog,
    columns: &[String],
    values: &[Option<ast::Expr>],
    rows: Select,
) -> Result<Chunk> {
    let listed: Vec<ast::Expr> = columns.iter().map(|name| ast::Expr::identifier(name, Default::default())).collect();
    let targets = listed_columns(context, &target.table.definition, &listed, &target.table).await?;
    if !values.is_empty() && values.len() != targets.len() {
        bail!(NUMBER_OF_COLUMNS_DOESNT_MATCH, "{} values are given for {} columns", values.len(), targets.len());
    }
    let given = targets.into_iter().zip(values).filter_map(|(column, value)| Some((column, value.clone()?)));
    let (targets, mut projection): (Vec<usize>, Vec<ast::Expr>) = given.unzip();
    // A query needs a column, even if every value is a default.
    projection.push(flag(true));
    let block = all_rows(context, catalog, Select { projection, ..rows }).await?;
    let mut staging = target.staging()?;
    let given = Given::plain(&targets, &block.header);
    write_block(context, &mut staging, &target.id, block, &given).await?;
    target.staged_rows(&staging)
}
