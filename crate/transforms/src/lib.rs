//! The processors that do a query's work. They know columns by position, and nothing of plans or tables.

pub mod aggregate;
mod array_join;
mod collating;
mod distinct;
mod expression;
pub mod fill;
mod intersect;
pub mod join;
mod key_counts;
mod limit;
mod numbering;
pub mod sort;
pub mod spill;
mod squash;
mod tail;
pub mod window;

pub use array_join::ArrayJoinTransform;
pub use collating::CollatingTransform;
pub use distinct::{SeenRows, add_distinct, add_limit_by};
pub use expression::ExpressionTransform;
pub use intersect::add_intersect_or_except;
pub use limit::LimitTransform;
pub use numbering::RowNumberTransform;
pub use squash::SquashingTransform;
pub use tail::{RowCount, TailLimitTransform};
