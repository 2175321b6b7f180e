//! Typed expressions, and the programs that compute them over chunks.

mod actions;
mod dictionary_cache;
mod invoke;
mod pending;
mod short_circuit;
mod specialize;
mod tree;

pub use actions::ExpressionActions;
pub(crate) use pending::Rebind;
pub use pending::{SubqueryId, SubqueryValues};
pub use tree::{CallNode, ColumnId, Expr, ExprKind, LambdaNode};
