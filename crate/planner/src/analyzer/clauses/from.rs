//! FROM: its tables come into scope one by one.

use std::collections::HashSet;

use headrace_columns::{Result, bail};
use headrace_functions::{ColumnId, Expr};
use headrace_sql::ast::{self, GroupBy, JoinItem, TableSource};

use super::array_join::array_join_clause;
use super::joins::{join, with_own_columns};
use super::stage::Stage;
use crate::analyzer::names::{ScopeTable, Tables};
use crate::analyzer::tables::{table_expr, with_names};
use crate::analyzer::typing::{Typer, is_condition};
use crate::plan::{Node, Source, Step};

#[inline(never)]
pub(super) fn from(typer: &mut Typer<'_>, select: &ast::Select) -> Result<Stage> {
    let mut stage = match &select.from {
        Some(from) => joined(typer, from, select.prewhere.as_ref())?,
        None => {
            let one_row = typer.one_row();
            typer.scope_mut().tables = Tables::of(ScopeTable::of(one_row.columns));
            Stage::new(one_row.node)
        }
    };
    if select.with_totals || !matches!(select.group_by, None | Some(GroupBy::Keys(_) | GroupBy::All)) {
        keep_keys_apart(typer, &mut stage);
    }
    Ok(stage)
}

/// Plans the tables and joins of FROM, and adds the tables to the current scope.
fn joined(typer: &mut Typer<'_>, from: &ast::FromClause, prewhere: Option<&ast::Expr>) -> Result<Stage> {
    let (node, tables) = item(typer, &from.first)?;
    typer.scope_mut().tables = tables;
    typer.scope_mut().forget_resolved_aliases();
    let mut stage = Stage::new(node);
    if let Some(condition) = prewhere {
        add_prewhere(typer, &mut stage, condition, from)?;
    }
    for joined in &from.joins {
        match joined {
            JoinItem::Table(written) => {
                let (right, tables) = item(typer, &written.table)?;
                join(typer, &mut stage, written, right, tables)?;
            }
            JoinItem::Array { left, arrays } => array_join_clause(typer, &mut stage, arrays, *left)?,
        }
        stage.computed = Default::default();
        typer.scope_mut().forget_resolved_aliases();
    }
    Ok(stage)
}

/// Plans one table, or several that are joined in parentheses, which cannot refer to the tables outside.
fn item(typer: &mut Typer<'_>, table: &ast::TableExpr) -> Result<(Node, Tables)> {
    let TableSource::Joined(inner) = &table.source else {
        return table_expr(typer, table).map(|(node, table)| (node, Tables::of(table)));
    };
    let outer = std::mem::take(&mut typer.scope_mut().tables);
    let stage = typer.deeper(2, |typer| joined(typer, inner, None));
    let mut tables = std::mem::replace(&mut typer.scope_mut().tables, outer);
    if table.alias.is_some() {
        tables = Tables::of(with_names(typer, ScopeTable::of(tables.shown()), table)?);
    }
    Ok((stage?.node, tables))
}

/// ROLLUP and its kin reset each key to its default separately, so a subquery's constants and repeated columns each
/// need a column of their own.
fn keep_keys_apart(typer: &mut Typer<'_>, stage: &mut Stage) {
    let mut tables = std::mem::take(&mut typer.scope_mut().tables);
    let mut seen = HashSet::new();
    let shared = tables.columns_mut().filter(|column| column.is_fixed() || !seen.insert(column.expr.clone()));
    with_own_columns(typer, &mut stage.node, shared);
    let scope = typer.scope_mut();
    (scope.tables, scope.marks) = (tables, Some(Default::default()));
    scope.forget_resolved_aliases();
}

/// PREWHERE acts on the first table, which matters where a join then adds rows for what it has dropped.
fn add_prewhere(typer: &mut Typer<'_>, stage: &mut Stage, condition: &ast::Expr, from: &ast::FromClause) -> Result<()> {
    if matches!(from.first.source, TableSource::Subquery(_)) {
        bail!(ILLEGAL_PREWHERE, "PREWHERE needs a table, not a subquery");
    }
    match typer.resolve(condition) {
        Ok(resolved) if is_condition(resolved.data_type()) && add_before_final(typer, &mut stage.node, &resolved) => {
            Ok(())
        }
        Ok(resolved) => stage.add_filter(typer, &resolved, "PREWHERE").map_err(|error| error.at(condition.span)),
        Err(error) if error.code().name == "UNKNOWN_IDENTIFIER" && !from.joins.is_empty() => {
            bail!(ILLEGAL_PREWHERE, "PREWHERE can use only the columns of the first table")
        }
        Err(error) => Err(error),
    }
}

/// Under FINAL, PREWHERE comes before rows of equal keys are merged. False if the node reads no such table.
fn add_before_final(typer: &mut Typer<'_>, node: &mut Node, condition: &Expr) -> bool {
    let (Ok(condition), Step::Read(read)) = (typer.inline_deferred(condition), &mut node.step) else { return false };
    let in_table = condition.replace(&mut |part| {
        Some(Expr::input(ColumnId(read.position(part.as_input()?)? as u32), part.data_type().clone()))
    });
    let Some(table) = read.table().and_then(|table| table.with_prewhere(in_table.clone())) else { return false };
    // The condition is stored in the table, where no step could later fill in the values of its subqueries.
    let mut pending = Vec::new();
    in_table.walk(&mut |part| {
        pending.extend(part.is_pending().then(|| part.clone()));
        !part.is_pending()
    });
    typer.need_values_of(&pending);
    read.source = Source::Table(table);
    true
}
