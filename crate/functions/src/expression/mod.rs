//! Typed expressions, and the programs that compute them over chunks.

mod actions;
mod dictionary_cache;
mod invoke;
mod pending;
mod roles;
mod short_circuit;
mod specialize;
mod tree;

pub use actions::ExpressionActions;
pub use pending::SubqueryValues;
pub use tree::{CallNode, ColumnId, Expr, ExprKind, LambdaNode, SubqueryId};
