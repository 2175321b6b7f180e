//! A tree of steps. Every column has an id of its own throughout the plan, so steps can be moved without renaming.

mod building;
mod columns;
mod describe;
mod joining;
mod node;
mod steps;

pub(crate) use columns::ColumnTable;
use headrace_columns::{Header, Result};
use headrace_functions::{Expr, FunctionContext};
use headrace_pipeline::ExecutionContext;
pub(crate) use joining::sides_of;
pub(crate) use node::Node;
pub(crate) use steps::*;

pub struct QueryPlan {
    pub(crate) root: Node,
    pub(crate) columns: ColumnTable,
    pub(crate) functions: FunctionContext,
}

impl QueryPlan {
    /// With the query's own SETTINGS.
    pub fn settings(&self) -> std::sync::Arc<headrace_columns::Settings> {
        self.functions.settings.clone()
    }

    pub(crate) fn new(root: Node, columns: ColumnTable, functions: FunctionContext) -> QueryPlan {
        QueryPlan { root, columns, functions }
    }

    pub fn header(&self) -> Header {
        self.columns.header(&self.root.outputs)
    }

    /// For a caller that has no use for the row of WITH TOTALS.
    pub fn discard_totals(&mut self) {
        self.root.discard_totals();
    }

    pub fn optimize(&mut self) -> Result<()> {
        crate::optimizer::optimize(self)
    }

    /// The database's context, held to the query's `max_threads`.
    pub fn execution(&self, database: &ExecutionContext) -> ExecutionContext {
        let mut execution = database.clone();
        if let wanted @ 1.. = self.functions.settings.max_threads {
            execution.max_threads = wanted.min(database.max_threads as u64) as usize;
        }
        execution
    }
}

/// The parts of a condition that must all hold.
pub(crate) fn conjuncts(condition: &Expr) -> Vec<Expr> {
    match condition.args_of("and") {
        Some(parts) => parts.iter().flat_map(conjuncts).collect(),
        None => vec![condition.clone()],
    }
}
