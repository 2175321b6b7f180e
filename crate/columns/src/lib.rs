//! Data types, values, columns and the kernels over them, with the errors and settings that every layer shares.

pub mod codes;
mod error;
pub mod host;

pub use error::{Error, Result, Span};
