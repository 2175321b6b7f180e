//! Typed expressions, and the programs that compute them over chunks.

mod actions;
mod dictionary_cache;
mod invoke;
mod short_circuit;
mod tree;

pub use actions::ExpressionActions;
pub use tree::{CallNode, ColumnId, Expr, ExprKind, LambdaNode};
