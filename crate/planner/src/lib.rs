//! From a query's AST to a pipeline: names and types are resolved into a plan of steps, which is then optimized.

mod analyzer;
mod context;
mod explain;
mod optimizer;
mod plan;
mod planning;
mod profile;
mod remote;
mod table_functions;
mod trace;

pub use context::{Context, Parameters, apply_settings};
pub use explain::explain;
pub use plan::QueryPlan;
pub use planning::{constants, describe, expression_over, plan_query, select_columns};
pub use trace::{QueryTrace, TraceStep};
