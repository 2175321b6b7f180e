//! The pipeline of an INSERT. It builds a table's next parts aside, in a catalog that the caller then commits.

use headrace_columns::{Block, Chunk, Field, Header, Result};
use headrace_functions::{ColumnId, ExpressionActions};
use headrace_pipeline::{
    CompletedExecutor, ExecutionContext, PullingExecutor, PushingExecutor, PushingInput, QueryPipelineBuilder,
    SimpleTransform, Transform,
};
use headrace_planner::QueryPlan;
use headrace_storage::{Catalog, StoredTable, TableId, TableSink, Written};
use headrace_transforms::{ExpressionTransform, SquashingTransform};

use super::checks::CheckConstraints;
use super::completion::Given;
use super::views::{Tap, Views};
use crate::execute::Interpreter;

/// Smaller chunks are put together before they reach the table.
const MIN_BLOCK_ROWS: usize = 1024;

pub(super) enum Rows<'a> {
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

impl Interpreter<'_> {
    /// Adds rows to a table, and what they lead to to its materialized views.
    pub(super) async fn write(
        &self,
        catalog: &mut Catalog,
        id: &TableId,
        rows: Rows<'_>,
        given: &[Given],
        execution: &ExecutionContext,
    ) -> Result<()> {
        let views = Views::of(catalog, id)?;
        let (table, written) = (catalog.table(&views.holder)?.clone(), Written::default());
        match rows {
            Rows::Pipeline(mut pipeline) if views.is_empty() => {
                self.add_sink(&mut pipeline, &table, given, None, &written).await?;
                CompletedExecutor::new(pipeline, execution).run().await?;
            }
            _ => {
                let (header, mut source) = match rows {
                    Rows::Pipeline(own) => {
                        (own.header().clone(), Pulled::Pipeline(PullingExecutor::running_ahead(own, execution)))
                    }
                    Rows::Chunks(header, next) => (header, Pulled::Chunks(next)),
                };
                let tap = Tap::new(self.context.settings.min_insert_block_size_rows);
                let (input, pipe) = PushingInput::new(header);
                let mut pipeline = QueryPipelineBuilder::from(pipe);
                self.add_sink(&mut pipeline, &table, given, (!views.is_empty()).then_some(&tap), &written).await?;
                let mut executor = PushingExecutor::new(input, pipeline, execution);
                while let Some(chunk) = match &mut source {
                    Pulled::Pipeline(own) => own.pull().await?,
                    Pulled::Chunks(next) => next()?,
                } {
                    executor.push(chunk).await?;
                    self.feed(catalog, &views, &tap).await?;
                }
                executor.finish().await?;
                tap.close_block();
                self.feed(catalog, &views, &tap).await?;
            }
        }
        catalog.set(&views.holder.database, &views.holder.name, Some(table.with_parts(written.take()?).into()))
    }

    pub async fn write_block(&self, catalog: &mut Catalog, id: &TableId, block: Block, given: &[Given]) -> Result<()> {
        let mut chunk = Some(block.chunk).filter(|chunk| !chunk.is_empty());
        self.write(catalog, id, Rows::Chunks(block.header, &mut || Ok(chunk.take())), given, &self.context.execution)
            .await
    }

    /// The plan's columns go to those of the same names.
    pub async fn write_by_name(
        &self,
        catalog: &mut Catalog,
        id: &TableId,
        plan: QueryPlan,
        execution: &ExecutionContext,
    ) -> Result<()> {
        let given = Given::by_name(&catalog.holder_of(catalog.table(id)?)?.definition, &plan.header());
        Box::pin(self.write(catalog, id, Rows::planned(plan, execution)?, &given, execution)).await
    }

    async fn add_sink(
        &self,
        pipeline: &mut QueryPipelineBuilder,
        table: &StoredTable,
        given: &[Given],
        tap: Option<&Tap>,
        written: &Written,
    ) -> Result<()> {
        let definition = &table.definition;
        let (exprs, checks) = self.completion(definition, given).await?;
        let checks = CheckConstraints::new(definition, checks);
        let actions =
            ExpressionActions::new(&(0..pipeline.header().len() as u32).map(ColumnId).collect::<Vec<_>>(), &exprs)?;
        let header = exprs.iter().map(|expr| Field::new("", expr.data_type().clone())).collect();
        pipeline.add_per_stream(header, || ExpressionTransform(actions.clone()).into_processor());
        pipeline.add_per_stream(definition.header.clone(), || checks.clone().into_processor());
        pipeline.resize(1);
        if let Some(tap) = tap {
            pipeline.add_per_stream(definition.header.clone(), || tap.clone().into_processor());
        }
        pipeline.add_per_stream(definition.header.clone(), || SquashingTransform::new(MIN_BLOCK_ROWS).into_processor());
        let sink = TableSink::new(table, &self.context.settings, written.clone())?;
        pipeline.add_transform(Header::default(), sink.into_processor(), 1);
        Ok(())
    }
}
