//! Row filters that both the processors and a table's scan apply: conditions, a join's keys and a top-n's boundary.

mod boundary;
mod conditions;
mod key_filter;
mod transform;

pub use boundary::Boundary;
pub use conditions::{Conditions, Remainder, Selection};
pub use key_filter::{KeyBits, KeyFilter};
pub use transform::FilterTransform;
