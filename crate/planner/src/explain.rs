//! EXPLAIN.

use std::fmt::Write;
use std::sync::Arc;

use headrace_columns::{Block, Chunk, DataType, Field, Header, Result, StringColumn, bail};
use headrace_sql::ast::{self, ExplainKind, Literal, StatementKind};

use crate::building::Run;
use crate::optimizer::optimize;
use crate::plan::{ListedStep, Plan};
use crate::{Context, QueryPlan, plan_query};

const OPTIONS: [&str; 8] = ["header", "actions", "description", "indexes", "optimize", "graph", "compact", "json"];

/// A row for each line.
pub async fn explain(context: &Context, explain: &ast::Explain) -> Result<Block> {
    if let Some(unknown) = explain.options.iter().find(|option| !OPTIONS.contains(&&*option.name)) {
        bail!(UNKNOWN_SETTING, "EXPLAIN has no option {}", unknown.name);
    }
    let option = |name: &str| {
        let given = explain.options.iter().rfind(|option| option.name == name);
        given.map(|option| !matches!(option.value, Some(Literal::UInt(0) | Literal::Bool(false))))
    };
    let text = match (explain.kind, &explain.statement.kind) {
        (ExplainKind::Ast, _) => headrace_sql::explain_ast(&explain.statement),
        (ExplainKind::Syntax, _) => explain.statement.to_string(),
        (ExplainKind::Plan, _) if option("json") == Some(true) => crate::export::export(context, &explain.statement)?,
        (kind, StatementKind::Query(query)) => {
            let mut plan = plan_query(context, query).await?;
            let wants_optimizing = option("optimize") != Some(false);
            if wants_optimizing || matches!(kind, ExplainKind::Analyze | ExplainKind::Pipeline) {
                optimize(Arc::make_mut(&mut plan.0), wants_optimizing)?;
            }
            match kind {
                ExplainKind::Analyze => plan.explain_analyze(&context.execution).await?,
                ExplainKind::Pipeline => pipeline_text(&plan, context, option("graph") == Some(true))?,
                _ => plan_text(&plan.0, option("header") == Some(true), option("description") != Some(false)),
            }
        }
        _ => bail!(NOT_IMPLEMENTED, "Only a SELECT has a plan and a pipeline to explain"),
    };
    let lines: StringColumn = text.lines().collect();
    let header = Header::new(vec![Field::new("explain", DataType::String)]);
    Ok(Block { header, chunk: Chunk::new(vec![lines.clone().into()], lines.len()) })
}

fn plan_text(plan: &Plan, with_headers: bool, with_details: bool) -> String {
    let mut text = String::new();
    for ListedStep { name, details, outputs, depth, .. } in plan.steps() {
        let indent = "  ".repeat(depth);
        let details = if with_details && !details.is_empty() { format!(" ({details})") } else { String::new() };
        _ = writeln!(text, "{indent}{name}{details}");
        if with_headers {
            for (position, field) in plan.columns.header(outputs).iter().enumerate() {
                let label = if position == 0 { "Header:" } else { "" };
                _ = writeln!(text, "{indent}{label:7} {} {}", field.name, field.data_type);
            }
        }
    }
    text
}

fn pipeline_text(plan: &QueryPlan, context: &Context, as_graph: bool) -> Result<String> {
    let pipeline = Run::new(&plan.0, plan.execution(&context.execution).max_threads).outline()?;
    if as_graph {
        return Ok(pipeline.to_dot());
    }
    let mut text = String::new();
    for ListedStep { name, depth, number, .. } in plan.0.steps() {
        let lines = [format!("({name})")].into_iter().chain(pipeline.describe_step(number));
        lines.for_each(|line| _ = writeln!(text, "{}{line}", "  ".repeat(depth)));
    }
    Ok(text)
}
