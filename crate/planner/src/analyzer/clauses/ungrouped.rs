//! Where the column of a NOT_AN_AGGREGATE error is written.
//!
//! Typed expressions have no spans, so once the error is certain, the clauses after GROUP BY are resolved again piece by
//! piece.

use headrace_columns::{Error, Span};
use headrace_functions::ColumnId;
use headrace_sql::ast;

use super::stage::Stage;
use crate::analyzer::typing::{Deferred, Typer};

/// Points the error at the first use of the stage's ungrouped column, if that is what failed.
pub(super) fn locate(typer: &mut Typer<'_>, select: &ast::Select, stage: &Stage, error: Error) -> Error {
    let Some(column) = stage.ungrouped else { return error };
    let mut exprs: Vec<&ast::Expr> = select.projection.iter().chain(&select.having).chain(&select.qualify).collect();
    for (_, window) in &select.windows {
        exprs.extend(&window.partition_by);
        exprs.extend(window.order_by.iter().map(|element| &element.expr));
    }
    exprs.extend(select.order_by.iter().map(|element| &element.expr));
    exprs.extend(select.limit_by.iter().flat_map(|limit_by| &limit_by.keys));
    match first_use(typer, stage, column, exprs) {
        Some(span) => error.at(span),
        None => error,
    }
}

/// The innermost expression that reads the column outside every key and aggregate.
fn first_use(typer: &mut Typer<'_>, stage: &Stage, column: ColumnId, exprs: Vec<&ast::Expr>) -> Option<Span> {
    for expr in exprs {
        let mut reads_column = false;
        let mut may_hide_it = false;
        match typer.resolve_list(std::slice::from_ref(expr)) {
            Ok(resolved) => {
                for id in resolved.iter().flat_map(|resolved| stage.in_columns(typer, resolved).inputs()) {
                    match typer.deferred.get(id) {
                        _ if id == column => reads_column = true,
                        Some(Deferred::Correlated(subquery)) => reads_column |= subquery.outer.contains(&column),
                        Some(Deferred::Aggregate(_) | Deferred::Grouping(_)) | None => {}
                        Some(_) => may_hide_it = true,
                    }
                }
            }
            // A lambda, or a part of its body, means nothing by itself.
            Err(_) => may_hide_it = true,
        }
        if (reads_column || may_hide_it)
            && let Some(span) = first_use(typer, stage, column, expr.children())
        {
            return Some(span);
        }
        if reads_column {
            return Some(expr.span);
        }
    }
    None
}
