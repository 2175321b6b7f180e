//! OPTIMIZE.

use headrace_columns::{Header, Result, bail, error};
use headrace_pipeline::{CompletedExecutor, Pipe};
use headrace_planner::Context;
use headrace_sql::ast;
use headrace_storage::{MergeMode, Optimization, TableDefinition, TableSink, Written};

use crate::alter::partition_id;
use crate::commits::Committer;
use crate::expiry::without_expired;
use crate::insert::column_names;
use crate::names::{catalog_with, holder_of};

pub(crate) async fn run_optimize(context: &Context, committer: &Committer<'_>, optimize: &ast::Optimize) -> Result<()> {
    let (id, table) = holder_of(context, &optimize.table)?;
    let definition = &table.definition;
    if optimize.cleanup && !matches!(definition.merge_mode, Some(MergeMode::Replacing { is_deleted: Some(_), .. })) {
        bail!(BAD_ARGUMENTS, "CLEANUP is for a ReplacingMergeTree with a column that marks deleted rows");
    }
    let optimization = Optimization {
        partition: partition_id(context, definition, &optimize.partition).await?,
        distinct_by: match &optimize.deduplicate {
            Some(listed) => Some(distinct_columns(context, definition, listed).await?),
            None => None,
        },
        drops_deleted: optimize.cleanup,
    };
    let mut pipe = Pipe::empty(Header::default());
    let written = Written::default();
    let sink = TableSink::new(table, &context.settings, written.clone())?.optimizing(optimization);
    pipe.resize(1);
    pipe.add_transform(Header::default(), sink.on_threads(context.execution.max_threads), 1);
    CompletedExecutor::new(pipe.into(), &context.execution).run().await?;
    let optimized = without_expired(context, table.with_parts(written.take()?), &[]).await?;
    committer.commit_tables(&catalog_with(context, &id, optimized)?).await
}

async fn distinct_columns(context: &Context, definition: &TableDefinition, listed: &[ast::Expr]) -> Result<Vec<usize>> {
    let stored = definition.stored_fields();
    if listed.is_empty() {
        return Ok((0..stored.len()).collect());
    }
    let position_of = |name: &String| {
        definition
            .position_in_header(name)
            .ok_or_else(|| error!(THERE_IS_NO_COLUMN, "The table stores no column {name}"))
    };
    let columns: Vec<usize> =
        column_names(context, definition, listed).await?.iter().map(position_of).collect::<Result<_>>()?;
    match (0..stored.len()).find(|column| definition.is_in_a_key(*column) && !columns.contains(column)) {
        Some(key) => bail!(THERE_IS_NO_COLUMN, "DEDUPLICATE BY must name {}, which is in a key", stored[key].name),
        None => Ok(columns),
    }
}
