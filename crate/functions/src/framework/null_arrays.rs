//! An array cannot be NULL, so `string_to_array` and its kin give an empty one for a NULL, as `array_agg` does for no
//! rows. A scalar that is computed from such a call is made NULL here, as if the array had been.

use headrace_columns::Result;

use super::{Definition, FunctionContext, Kernel};
use crate::Expr;

/// The standard dialect's functions from values that may be NULL to arrays.
const SOURCES: [&str; 5] =
    ["string_to_array", "string_split", "regexp_split_to_array", "regexp_extract_all", "array_slice"];
/// The functions whose array is NULL if the one that they take is.
const CARRIERS: [&str; 7] =
    ["CAST", "arrayDistinct", "arrayFilter", "arrayMap", "arrayRemove", "arrayReverse", "arraySort"];

/// Marks an array that is empty only where it stands for NULL.
const EMPTY_IS_NULL: &str = "emptyIsNull";

pub(crate) fn empty_is_null(array: Expr) -> Result<Expr> {
    let data_type = array.data_type().clone();
    Expr::call(EMPTY_IS_NULL, vec![array], data_type, Kernel::new(|args, _| Ok(args[0].clone())).cheap().unfolded())
}

impl FunctionContext {
    /// Adds the conditions under which one of these arrays stands for NULL.
    fn null_conditions(&self, arrays: &[Expr], conditions: &mut Vec<Expr>) -> Result<()> {
        for call in arrays.iter().filter(|arg| arg.data_type().as_array().is_some()).filter_map(Expr::as_call) {
            if call.name == EMPTY_IS_NULL {
                conditions.push(self.call("empty", call.args.clone())?);
            } else if SOURCES.contains(&call.name) {
                for nullable in call.args.iter().filter(|arg| arg.data_type().is_nullable()) {
                    conditions.push(self.call("isNull", vec![nullable.clone()])?);
                }
            }
            if SOURCES.contains(&call.name) || CARRIERS.contains(&call.name) {
                self.null_conditions(&call.args, conditions)?;
            }
        }
        Ok(())
    }

    /// `bound` is the call of the function on `args`.
    pub(super) fn with_null_arrays(&self, function: &Definition, args: &[Expr], mut bound: Expr) -> Result<Expr> {
        let is_null = |arg: &Expr| arg.as_constant().is_some_and(|constant| constant.is_null_at(0));
        if SOURCES.contains(&function.name) && args.iter().any(is_null) {
            return Ok(Expr::null());
        }
        let mut conditions = Vec::new();
        self.null_conditions(args, &mut conditions)?;
        for is_null in conditions {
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
