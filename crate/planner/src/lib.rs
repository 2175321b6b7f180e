//! From a query's AST to a pipeline. `analyzer` resolves names and types into a `plan`, `optimizer` rewrites that, and
//! `building` makes processors of it. Those three use `plan`, and not each other.

mod analyzer;
mod building;
mod context;
mod explain;
mod export;
mod file_table;
mod gathering;
mod glob;
mod optimizer;
mod plan;
mod planning;
mod profile;
mod query_plan;
mod remote;
mod trace;

pub use context::{Context, Parameters, apply_settings};
pub use explain::explain;
pub use planning::{constants, describe, expression_over, plan_query, select_columns};
pub use query_plan::QueryPlan;
pub use trace::{QueryTrace, TraceStep};
