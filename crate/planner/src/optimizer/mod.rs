//! Rewrites of a plan that leave its answer as it is.

mod aggregates;
mod conditions;
mod estimates;
mod filters;
mod join_order;
mod key_filters;
mod limits;
mod top_per_group;
mod unused_columns;

use headrace_columns::Result;
use headrace_functions::{ColumnId, Expr, FunctionContext};

use crate::QueryPlan;
use crate::plan::ColumnTable;

struct Optimizer<'a> {
    columns: &'a mut ColumnTable,
    functions: &'a FunctionContext,
}

pub(crate) fn optimize(plan: &mut QueryPlan) -> Result<()> {
    let wanted = plan.root.outputs.clone();
    // Always: what nobody reads must not be computed, since it could fail.
    unused_columns::prune(&mut plan.root, &wanted);
    if plan.functions.settings.query_plan_enable_optimizations {
        let mut optimizer = Optimizer { columns: &mut plan.columns, functions: &plan.functions };
        plan.root = optimizer.push_filters(std::mem::take(&mut plan.root), Vec::new());
        optimizer.simplify_aggregation(&mut plan.root);
        limits::push_limits(&mut plan.root, None);
        top_per_group::limit_partitions(&mut plan.root);
        key_filters::push_key_filters(&mut plan.root);
        unused_columns::prune(&mut plan.root, &wanted);
    }
    Ok(())
}

/// An expression over these columns, in terms of what they are computed from.
fn substitute(expr: &Expr, ids: &[ColumnId], definitions: &[Expr]) -> Expr {
    expr.replace(&mut |part| Some(definitions[ids.iter().position(|&id| Some(id) == part.as_input())?].clone()))
}
