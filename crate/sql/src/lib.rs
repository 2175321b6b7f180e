//! SQL text to AST and back. Knows no tables or functions.

pub mod ast;
