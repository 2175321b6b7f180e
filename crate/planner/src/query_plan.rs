//! A query's plan, as the interpreter sees it.

use std::sync::Arc;

use headrace_columns::{Header, Result, Settings};
use headrace_functions::SubqueryValues;
use headrace_pipeline::{ExecutionContext, QueryPipelineBuilder};

use crate::building::Run;
use crate::optimizer::optimize;
use crate::plan::Plan;

/// A query's plan. The pipeline shares it, because parts of the pipeline are built while it runs.
pub struct QueryPlan(pub(crate) Arc<Plan>);

impl QueryPlan {
    pub(crate) fn new(plan: Plan) -> QueryPlan {
        QueryPlan(Arc::new(plan))
    }

    /// With the query's own SETTINGS.
    pub fn settings(&self) -> Arc<Settings> {
        self.0.functions.settings.clone()
    }

    pub fn header(&self) -> Header {
        self.0.header()
    }

    /// For a caller that has no use for the row of WITH TOTALS.
    pub fn discard_totals(&mut self) {
        Arc::make_mut(&mut self.0).trees_mut().for_each(|tree| tree.discard_totals());
    }

    /// A plan must be optimized before it is built.
    pub fn optimize(&mut self) -> Result<()> {
        optimize(Arc::make_mut(&mut self.0), true)
    }

    /// The database's context, held to the query's `max_threads`.
    pub fn execution(&self, database: &ExecutionContext) -> ExecutionContext {
        let mut execution = database.clone();
        if let wanted @ 1.. = self.0.functions.settings.max_threads {
            execution.max_threads = wanted.min(database.max_threads as u64) as usize;
        }
        execution
    }

    pub fn build_query_pipeline(&self, execution: &ExecutionContext) -> Result<QueryPipelineBuilder> {
        Run::new(&self.0, execution.max_threads).pipeline()
    }

    pub(crate) async fn subquery_values(&self, database: &ExecutionContext) -> Result<SubqueryValues> {
        let execution = self.execution(database);
        Run::new(&self.0, execution.max_threads).subquery_values(&execution).await
    }
}
