//! The pipeline of an INSERT. It builds a table's next parts aside, in a catalog that the caller then commits.

mod views;

use std::rc::Rc;

use headrace_columns::{Block, Chunk, Field, Header, Result, modules};
use headrace_functions::{ColumnId, ExpressionActions};
use headrace_pipeline::{
    CompletedExecutor, ExecutionContext, PullingExecutor, PushingExecutor, PushingInput, QueryPipelineBuilder,
    SimpleTransform, Transform,
};
use headrace_planner::{Context, QueryPlan};
use headrace_storage::{Catalog, Entry, StoredTable, TableId, TableSink, Written};
use headrace_transforms::{ExpressionTransform, SquashingTransform};
pub(crate) use views::check_acyclic;
use views::{ViewBuffer, Views};

use crate::completion::{CheckConstraints, Given, completed_row};
use crate::definition::plan_feed;
use crate::expiry::without_expired;

/// Smaller chunks are put together before they reach the table.
const MIN_BLOCK_ROWS: usize = 1024;

pub(crate) enum Rows<'a> {
    Pipeline(QueryPipelineBuilder),
    Chunks(Header, &'a mut dyn FnMut() -> Result<Option<Chunk>>),
}

impl Rows<'_> {
    pub fn planned(mut plan: QueryPlan, execution: &ExecutionContext) -> Result<Rows<'static>> {
        plan.discard_totals();
        plan.optimize()?;
        Ok(Rows::Pipeline(plan.build_query_pipeline(&plan.execution(execution))?))
    }
}

enum Pulled<'a> {
    Pipeline(PullingExecutor),
    Chunks(&'a mut dyn FnMut() -> Result<Option<Chunk>>),
}

/// Adds rows to a table, and what they lead to to its materialized views.
pub(crate) async fn write(
    context: &Context,
    catalog: &mut Catalog,
    id: &TableId,
    rows: Rows<'_>,
    given: &[Given],
    execution: &ExecutionContext,
) -> Result<()> {
    let views = Views::of(catalog, id)?;
    let table = catalog.table(&views.holder)?.clone();
    let written = Written::default();
    match rows {
        Rows::Pipeline(mut pipeline) if views.is_empty() => {
            add_sink(context, &mut pipeline, &table, given, None, &written).await?;
            CompletedExecutor::new(pipeline, execution).run().await?;
        }
        _ => {
            let (header, mut source) = match rows {
                Rows::Pipeline(source_pipeline) => (
                    source_pipeline.header().clone(),
                    Pulled::Pipeline(PullingExecutor::running_ahead(source_pipeline, execution)),
                ),
                Rows::Chunks(header, next) => (header, Pulled::Chunks(next)),
            };
            let view_buffer = ViewBuffer::new(context.settings.min_insert_block_size_rows);
            let (input, pipe) = PushingInput::new(header);
            let mut pipeline = QueryPipelineBuilder::from(pipe);
            add_sink(context, &mut pipeline, &table, given, (!views.is_empty()).then_some(&view_buffer), &written)
                .await?;
            let mut executor = PushingExecutor::new(input, pipeline, execution);
            while let Some(chunk) = match &mut source {
                Pulled::Pipeline(executor) => executor.pull().await?,
                Pulled::Chunks(next) => next()?,
            } {
                executor.push(chunk).await?;
                feed_views(context, catalog, &views, &view_buffer).await?;
            }
            executor.finish().await?;
            view_buffer.close_block();
            feed_views(context, catalog, &views, &view_buffer).await?;
        }
    }
    execution.progress.add_affected_rows(written.affected_rows());
    let mut changed = table.with_parts(written.take()?);
    if changed.definition.has_ttl() {
        changed = modules::Statements::run_async(|| without_expired(context, changed, &table.parts)).await?;
    }
    catalog.set(&views.holder.database, &views.holder.name, Some(changed.into()))
}

pub(crate) async fn write_block(
    context: &Context,
    catalog: &mut Catalog,
    id: &TableId,
    block: Block,
    given: &[Given],
) -> Result<()> {
    let mut chunk = Some(block.chunk).filter(|chunk| !chunk.is_empty());
    write(context, catalog, id, Rows::Chunks(block.header, &mut || Ok(chunk.take())), given, &context.execution).await
}

/// The plan's columns go to those of the same names.
pub(crate) async fn write_by_name(
    context: &Context,
    catalog: &mut Catalog,
    id: &TableId,
    plan: QueryPlan,
    execution: &ExecutionContext,
) -> Result<()> {
    let given = Given::by_name(&catalog.holder_of(catalog.table(id)?)?.definition, &plan.header());
    Box::pin(write(context, catalog, id, Rows::planned(plan, execution)?, &given, execution)).await
}

async fn add_sink(
    context: &Context,
    pipeline: &mut QueryPipelineBuilder,
    table: &StoredTable,
    given: &[Given],
    view_buffer: Option<&ViewBuffer>,
    written: &Written,
) -> Result<()> {
    let definition = &table.definition;
    let (exprs, checks) = completed_row(context, definition, given).await?;
    let checks = CheckConstraints::new(definition, checks);
    let actions =
        ExpressionActions::new(&(0..pipeline.header().len() as u32).map(ColumnId).collect::<Vec<_>>(), &exprs)?;
    let header = exprs.iter().map(|expr| Field::new("", expr.data_type().clone())).collect();
    pipeline.add_per_stream(header, || ExpressionTransform(actions.clone()).into_processor());
    pipeline.add_per_stream(definition.header.clone(), || checks.clone().into_processor());
    pipeline.resize(1);
    if let Some(view_buffer) = view_buffer {
        pipeline.add_per_stream(definition.header.clone(), || view_buffer.clone().into_processor());
    }
    pipeline.add_per_stream(definition.header.clone(), || SquashingTransform::new(MIN_BLOCK_ROWS).into_processor());
    let sink = TableSink::new(table, &context.settings, written.clone())?;
    pipeline.add_transform(Header::default(), sink.on_threads(context.execution.max_threads), 1);
    Ok(())
}

/// Runs the views on each block that is ready.
async fn feed_views(context: &Context, catalog: &mut Catalog, views: &Views, view_buffer: &ViewBuffer) -> Result<()> {
    while let Some(block) = view_buffer.take_block() {
        modules::Statements::run_async(|| {
            run_views(context, catalog, views, Rc::new(views.table.holding_only(&block)))
        })
        .await?;
    }
    Ok(())
}

async fn run_views(context: &Context, catalog: &mut Catalog, views: &Views, block: Rc<StoredTable>) -> Result<()> {
    // What views read is no part of the INSERT's progress.
    let execution = context.execution.without_progress();
    for (source, id) in &views.readers {
        let view = catalog.table(id)?.definition.clone();
        let Some(feed) = &view.statement.feed else { continue };
        let mut seen = catalog.clone();
        seen.set(&source.database, &source.name, Some(Entry::Table(block.clone())))?;
        let in_dialect = context.in_dialect(feed.dialect.unwrap_or(view.origin.dialect));
        let run = async {
            write_by_name(&in_dialect, catalog, id, plan_feed(context, feed, &view.origin, &seen).await?, &execution)
                .await
        };
        run.await
            .map_err(|error| error.without_span().context(format_args!("In the materialized view {}", id.name)))?;
    }
    Ok(())
}
