//! The processors that do a query's work. They know columns by position, and nothing of plans or tables.

pub mod aggregate;
mod array_join;
mod distinct;
mod expression;
pub mod fill;
mod filter;
mod intersect;
pub mod join;
mod limit;
mod limit_by;
mod numbering;
pub mod sort;
mod squash;
mod tail;
pub mod window;

pub use array_join::ArrayJoinTransform;
pub use distinct::DistinctTransform;
pub use expression::ExpressionTransform;
pub use filter::{Conditions, FilterTransform, Remainder, Selection};
pub use intersect::add_intersect_or_except;
pub use limit::LimitTransform;
pub use limit_by::LimitByTransform;
pub use numbering::RowNumberTransform;
pub use squash::SquashingTransform;
pub use tail::{RowCount, TailLimitTransform};
