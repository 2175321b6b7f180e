//! Conversions between types.

use headrace_columns::{DataType, Result, bail};

use crate::{Expr, FunctionContext};

/// `CAST(expr AS target)`, with ClickHouse's wrapping and clamping.
pub fn cast(expr: &Expr, target: &DataType, _context: &FunctionContext) -> Result<Expr> {
    if expr.data_type().plain() == target.plain() {
        return Ok(expr.retyped(target.clone()));
    }
    bail!(NOT_IMPLEMENTED, "The cast from {} to {target} is not implemented", expr.data_type())
}
