//! The ways into analysis.

use std::sync::Arc;

use headrace_columns::{Field, Header, Result, watch};
use headrace_functions::{Expr, SubqueryValues};
use headrace_sql::ast::{self, Part};

use crate::analyzer::{Analyzer, Need};
use crate::gathering::{add_table, gather};
use crate::plan::Plan;
use crate::{Context, QueryPlan};

/// Analysis runs once, unless it turns out to need an input that could not be gathered beforehand: the value of a
/// subquery that a type or a LIMIT depends on, or a file whose name is computed. It then runs again with that.
async fn analyze(
    context: &Context,
    parts: &[Part<'_>],
    pass: &mut dyn FnMut(&mut Analyzer<'_>) -> Result<()>,
) -> Result<()> {
    let mut inputs = gather(context, parts).await;
    loop {
        let mut analyzer = Analyzer::new(context, &inputs);
        let result = watch::under(Arc::new(context.execution.clone()), || pass(&mut analyzer));
        let needs = analyzer.into_needs();
        if needs.is_empty() {
            return result;
        }
        for need in needs {
            match need {
                Need::Table(external) => add_table(context, &mut inputs, external).await,
                Need::Values { subqueries, .. }
                    if subqueries.iter().all(|(key, _)| inputs.values.contains_key(key)) => {}
                Need::Values { plan, subqueries } => {
                    let mut values = subquery_values(context, *plan).await;
                    for (key, placeholder) in subqueries {
                        let value = values
                            .as_mut()
                            .map_err(|error| error.clone())
                            .and_then(|values| values.fill_in(&placeholder));
                        inputs.values.insert(key, value);
                    }
                }
            }
        }
    }
}

async fn analyzed<T>(
    context: &Context,
    parts: &[Part<'_>],
    pass: impl Fn(&mut Analyzer<'_>) -> Result<T>,
) -> Result<T> {
    let mut result = None;
    analyze(context, parts, &mut |analyzer| pass(analyzer).map(|value| result = Some(value))).await?;
    Ok(result.expect("a pass that succeeds leaves its value"))
}

async fn subquery_values(context: &Context, plan: Plan) -> Result<SubqueryValues> {
    let mut plan = QueryPlan::new(plan);
    plan.optimize()?;
    plan.subquery_values(&context.execution).await
}

/// Analyzes expressions that stand outside a query, and runs their subqueries.
async fn expressions(
    context: &Context,
    exprs: &[&ast::Expr],
    resolve: impl Fn(&mut Analyzer<'_>, &ast::Expr) -> Result<Expr>,
) -> Result<Vec<Expr>> {
    let parts: Vec<Part<'_>> =
        exprs.iter().filter(|expr| expr.as_literal().is_none()).map(|expr| Part::Expr(expr)).collect();
    let (resolved, subqueries) = analyzed(context, &parts, |analyzer| {
        let resolved: Vec<Expr> = exprs.iter().map(|expr| resolve(analyzer, expr)).collect::<Result<_>>()?;
        let subqueries = analyzer.subqueries_of(&resolved);
        Ok((resolved, subqueries))
    })
    .await?;
    let Some(subqueries) = subqueries else { return Ok(resolved) };
    let mut values = subquery_values(context, subqueries).await?;
    resolved.iter().map(|expr| values.fill_in(expr)).collect()
}

/// The plan is not optimized yet.
pub async fn plan_query(context: &Context, query: &ast::Query) -> Result<QueryPlan> {
    analyzed(context, &[Part::Query(query)], |analyzer| analyzer.plan(query)).await.map(QueryPlan::new)
}

/// An expression over these columns, which it knows as `ColumnId(position)`.
pub async fn expression_over(context: &Context, expr: &ast::Expr, fields: &[Field]) -> Result<Expr> {
    Ok(expressions(context, &[expr], |analyzer, expr| analyzer.expression_over(expr, fields)).await?.remove(0))
}

/// The values of expressions that read no column.
pub async fn constants(context: &Context, exprs: &[&ast::Expr]) -> Result<Vec<Expr>> {
    expressions(context, exprs, |analyzer, expr| analyzer.closed_expression(expr))
        .await?
        .iter()
        .map(Expr::evaluated)
        .collect()
}

/// The columns that `*` gives.
pub async fn describe(context: &Context, source: &ast::TableSource) -> Result<Header> {
    analyzed(context, &[Part::Table(source)], |analyzer| analyzer.describe(source)).await
}

/// The names of those of these columns that a matcher, such as `* EXCEPT a`, stands for.
pub async fn select_columns(context: &Context, matcher: &ast::Expr, fields: &[Field]) -> Result<Vec<String>> {
    analyzed(context, &[], |analyzer| analyzer.names_over(matcher, fields)).await
}
