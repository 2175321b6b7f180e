//! The syntax tree. Two trees are equal when they differ only in their spans.

mod alter;
mod change;
mod dictionary;
mod expiry;
mod expr;
mod query;
mod statement;
mod type_name;
mod walk;

pub use alter::*;
pub use change::*;
pub use dictionary::*;
pub use expiry::*;
pub use expr::*;
pub use query::*;
pub use statement::*;
pub use type_name::*;
pub use walk::Part;
