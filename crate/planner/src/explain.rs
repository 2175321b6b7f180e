//! EXPLAIN.

use headrace_columns::{Block, Chunk, DataType, Field, Header, Result, StringColumn, bail};
use headrace_sql::ast::{self, ExplainKind, Literal, StatementKind};

use crate::{Context, plan_query};

const OPTIONS: [&str; 7] = ["header", "actions", "description", "indexes", "optimize", "graph", "compact"];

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
        (kind, StatementKind::Query(query)) => {
            let mut plan = plan_query(context, query).await?;
            if option("optimize") != Some(false) {
                plan.optimize()?;
            }
            match kind {
                ExplainKind::Analyze => plan.explain_analyze(&context.execution).await?,
                ExplainKind::Pipeline => plan.explain_pipeline(&context.execution, option("graph") == Some(true))?,
                _ => plan.explain(option("header") == Some(true), option("description") != Some(false)),
            }
        }
        _ => bail!(NOT_IMPLEMENTED, "Only a SELECT has a plan and a pipeline to explain"),
    };
    let lines: StringColumn = text.lines().collect();
    let header = Header::new(vec![Field::new("explain", DataType::String)]);
    Ok(Block { header, chunk: Chunk::new(vec![lines.clone().into()], lines.len()) })
}
