//! Data types as they are written. The parser does not know which of them exist.

use super::Literal;

/// `UInt8`, `Decimal(9, 2)`, `Array(Tuple(a String))`. Names of several words, such as `DOUBLE PRECISION` and
/// `INT UNSIGNED`, are joined by one space, in upper case.
#[derive(Clone, Debug, PartialEq)]
pub struct TypeName {
    pub name: String,
    pub args: Vec<TypeArg>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TypeArg {
    /// Also the function of `AggregateFunction(quantile(0.5), Float64)`.
    Type(TypeName),
    /// An element of a named `Tuple` or of `Nested`.
    Named(String, TypeName),
    /// `'a' = 1`. An element without a number is a string [`TypeArg::Literal`].
    EnumPair(Vec<u8>, i64),
    Literal(Literal),
    /// `max_dynamic_paths = 10`.
    Setting(String, u64),
    /// `SKIP a.b`, in JSON.
    Skip(String),
    /// `SKIP REGEXP 'a.*'`, in JSON.
    SkipPattern(String),
}
