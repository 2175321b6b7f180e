//! Scalar and aggregate functions, casts, and the expressions that are built from them.

pub mod aggregate;
mod calendar;
mod casts;
mod common_type;
pub mod expression;
pub mod framework;
mod literals;
mod numeric;
mod order_key;
mod random;
mod scalar;
mod selecting;
mod type_names;

pub use casts::{cast, cast_column, cast_inserted};
pub use common_type::{common_type_in, common_type_of, common_type_or_variant};
pub use expression::{ColumnId, Expr, ExprKind, ExpressionActions, SubqueryId, SubqueryValues};
pub use framework::{FunctionContext, Monotonic, Registry, Relation, Role};
pub use literals::{literal_expr, literal_value};
pub use order_key::order_key;
pub use scalar::subcolumn;
pub use type_names::{is_standard_type_name, lasting_type_name, parse_type, resolve_type};
