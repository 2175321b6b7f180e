//! The ways into analysis. Each runs it over again until it has all its prerequisites.

use std::sync::Arc;

use headrace_columns::{Block, Chunk, Field, Header, Result, watch};
use headrace_functions::Expr;
use headrace_pipeline::PullingExecutor;
use headrace_sql::ast;

use crate::analyzer::{Analyzer, Answer, Answers, Prerequisite};
use crate::{Context, QueryPlan};

/// Runs `pass` until one needs nothing more. That one's result stands.
async fn analyze(context: &Context, pass: &mut dyn FnMut(&mut Analyzer<'_>) -> Result<()>) -> Result<()> {
    let mut answers = Answers::default();
    loop {
        let result =
            watch::under(Arc::new(context.execution.clone()), || pass(&mut Analyzer::new(context, &mut answers)));
        let Some((prerequisite, question)) = answers.take_open() else { return result };
        let answer = match prerequisite {
            Prerequisite::Rows(plan) => all_rows(*plan, context).await.map(Answer::Rows),
            Prerequisite::Other(future) => context.execution.in_time(future).await,
        };
        answers.record(question, answer);
    }
}

async fn analyzed<T>(context: &Context, pass: impl Fn(&mut Analyzer<'_>) -> Result<T>) -> Result<T> {
    let mut result = None;
    analyze(context, &mut |analyzer| pass(analyzer).map(|value| result = Some(value))).await?;
    Ok(result.expect("a pass that succeeds leaves its value"))
}

async fn all_rows(mut plan: QueryPlan, context: &Context) -> Result<Block> {
    plan.discard_totals();
    plan.optimize()?;
    let (header, execution) = (plan.header(), plan.execution(&context.execution));
    let chunks = PullingExecutor::running_ahead(plan.build_query_pipeline(&execution)?, &execution).pull_all().await?;
    let chunk = if chunks.is_empty() { header.empty_chunk() } else { Chunk::concat(&chunks) };
    Ok(Block { header, chunk })
}

/// The plan is not optimized yet.
pub async fn plan_query(context: &Context, query: &ast::Query) -> Result<QueryPlan> {
    analyzed(context, |analyzer| analyzer.plan(query)).await
}

/// An expression over these columns, which it knows as `ColumnId(position)`.
pub async fn expression_over(context: &Context, expr: &ast::Expr, fields: &[Field]) -> Result<Expr> {
    analyzed(context, |analyzer| analyzer.expression_over(expr, fields)).await
}

/// The values of expressions that read no column.
pub async fn constants(context: &Context, exprs: &[&ast::Expr]) -> Result<Vec<Expr>> {
    analyzed(context, |analyzer| exprs.iter().map(|expr| analyzer.evaluate(expr)).collect()).await
}

/// The columns that `*` gives.
pub async fn describe(context: &Context, source: &ast::TableSource) -> Result<Header> {
    let field_of = |column: &crate::analyzer::Named| Field::new(&column.name, column.expr.data_type().clone());
    analyzed(context, |analyzer| Ok(analyzer.relation_of(source)?.columns.iter().map(field_of).collect())).await
}

/// The names of those of these columns that a matcher, such as `* EXCEPT a`, stands for.
pub async fn select_columns(context: &Context, matcher: &ast::Expr, fields: &[Field]) -> Result<Vec<String>> {
    analyzed(context, |analyzer| analyzer.names_over(matcher, fields)).await
}
