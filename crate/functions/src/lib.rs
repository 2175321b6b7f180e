//! Scalar and aggregate functions, casts, and the expressions that are built from them.

pub mod aggregate;
mod casts;
pub mod expression;
pub mod framework;
mod scalar;
mod type_names;

pub use casts::cast;
pub use expression::{ColumnId, Expr, ExprKind, ExpressionActions};
pub use framework::{FunctionContext, Registry};
pub use type_names::{literal_value, resolve_type};
