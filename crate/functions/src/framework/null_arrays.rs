//! An array cannot be NULL, so `string_to_array` and its kin give an empty one for a NULL. A scalar that is computed
//! from such a call is made NULL here, as if the array had been.

use headrace_columns::Result;

use super::{Definition, FunctionContext};
use crate::Expr;

/// The standard dialect's functions from values that may be NULL to arrays.
const SOURCES: [&str; 6] =
    ["string_to_array", "string_split", "regexp_split_to_array", "regexp_extract_all", "regexp_match", "array_slice"];
/// The functions whose array is NULL if the one that they take is.
const CARRIERS: [&str; 7] =
    ["CAST", "arrayDistinct", "arrayFilter", "arrayMap", "arrayRemove", "arrayReverse", "arraySort"];

/// The values whose being NULL makes one of these arrays stand for NULL.
fn null_causes(arrays: &[Expr], causes: &mut Vec<Expr>) {
    for call in arrays.iter().filter(|arg| arg.data_type().as_array().is_some()).filter_map(Expr::as_call) {
        if SOURCES.contains(&call.name) {
            causes.extend(call.args.iter().filter(|arg| arg.data_type().is_nullable()).cloned());
        }
        if SOURCES.contains(&call.name) || CARRIERS.contains(&call.name) {
            null_causes(&call.args, causes);
        }
    }
}

impl FunctionContext {
    /// `bound` is the call of the function on `args`.
    pub(super) fn with_null_arrays(&self, function: &Definition, args: &[Expr], mut bound: Expr) -> Result<Expr> {
        let is_null = |arg: &Expr| arg.as_constant().is_some_and(|constant| constant.is_null_at(0));
        if SOURCES.contains(&function.name) && args.iter().any(is_null) {
            return Ok(Expr::null());
        }
        let mut causes = Vec::new();
        null_causes(args, &mut causes);
        for cause in causes {
            let is_null = self.call("isNull", vec![cause])?;
            bound = match function.name {
                "isNull" => self.call("or", vec![is_null, bound])?,
                "isNotNull" => self.call("and", vec![self.call("not", vec![is_null])?, bound])?,
                name if (!function.handles_nulls || name == "has") && bound.data_type().base().can_be_nullable() => {
                    self.call("if", vec![is_null, Expr::null(), bound])?
                }
                _ => bound,
            };
        }
        Ok(bound)
    }
}
