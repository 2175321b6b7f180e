//! Scalar and aggregate functions, casts, and the expressions that are built from them.

pub mod aggregate;
mod calendar;
mod casts;
pub mod expression;
pub mod framework;
mod numeric;
mod scalar;
mod type_names;

pub use casts::{cast, cast_column, cast_inserted, common_type_of};
pub use expression::{ColumnId, Expr, ExprKind, ExpressionActions};
pub use framework::{FunctionContext, Registry};
pub use type_names::{literal_value, parse_type, resolve_type};
