//! Giving out a statement's result: the rows of a query, or one block.

use std::sync::Arc;

use headrace_columns::{Block, Header, Result, Settings, modules};
use headrace_pipeline::PullingExecutor;
use headrace_planner::{Context, plan_query};
use headrace_sql::ast::Query;

use crate::call::{Event, Outbox};

pub(crate) struct Output<'a> {
    pub context: &'a Context,
    pub outbox: &'a Outbox,
    /// What the statement's FORMAT clause names.
    pub format: Option<String>,
    /// Whether it is the script's last statement.
    pub is_last: bool,
}

impl Output<'_> {
    pub async fn send_query(&self, query: &Query) -> Result<()> {
        let mut plan = plan_query(self.context, query).await?;
        plan.optimize()?;
        if self.context.settings.output_processors_profile {
            return self
                .send_block(modules::Statements::run_async(|| plan.profile(&self.context.execution)).await?)
                .await;
        }
        let header = plan.header();
        let mut execution = plan.execution(&self.context.execution);
        let trace_events = self.context.settings.output_trace_events;
        let is_traced = self.is_last && trace_events > 0;
        if is_traced {
            modules::Statements::require();
        }
        execution.times_processors = is_traced;
        let mut executor = PullingExecutor::running_ahead(plan.build_query_pipeline(&execution)?, &execution);
        if is_traced {
            executor.executor().start_trace(trace_events);
        }
        self.start(header, plan.settings()).await;
        let block_rows = self.context.settings.block_rows().max(1 << 16);
        while let Some(chunk) = executor.pull().await? {
            for start in (0..chunk.rows()).step_by(block_rows) {
                self.outbox.send(Event::Rows(chunk.slice(start, block_rows.min(chunk.rows() - start)))).await;
            }
        }
        if let Some(totals) = executor.totals() {
            self.outbox.send(Event::Totals(totals)).await;
        }
        self.outbox
            .trace
            .set(executor.executor().take_trace().map(|trace| modules::Statements::run(|| plan.with_steps(trace))));
        self.outbox.send(Event::End).await;
        Ok(())
    }

    pub async fn send_block(&self, block: Block) -> Result<()> {
        self.start(block.header, self.context.settings.clone()).await;
        if !block.chunk.is_empty() {
            self.outbox.send(Event::Rows(block.chunk)).await;
        }
        self.outbox.send(Event::End).await;
        Ok(())
    }

    async fn start(&self, header: Header, settings: Arc<Settings>) {
        let format = self.format.clone();
        self.outbox.send(Event::Start { header, format, settings, is_last: self.is_last }).await;
    }
}
