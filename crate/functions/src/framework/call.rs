//! A binder's view of one call.

use headrace_columns::time::TimeZone;
use headrace_columns::{DataType, Error, IntervalKind, Result, Settings, Value, error};

use super::{Definition, FunctionContext, Kernel};
use crate::Expr;
use crate::casts::{cast, cast_wrapping};

pub struct Call<'a> {
    pub(super) definition: &'static Definition,
    /// The arguments, nullable ones included. A binder may change them before [`Self::finish`].
    pub args: Vec<Expr>,
    pub context: &'a FunctionContext,
}

impl<'a> Call<'a> {
    pub(crate) fn new(definition: &'static Definition, args: Vec<Expr>, context: &'a FunctionContext) -> Call<'a> {
        Call { definition, args, context }
    }

    /// The function's own name, whichever alias was typed.
    pub fn name(&self) -> &'static str {
        self.definition.name
    }

    pub fn settings(&self) -> &Settings {
        &self.context.settings
    }

    /// The type that a kernel sees: without Nullable, unless the function handles NULLs itself.
    pub fn type_of(&self, position: usize) -> DataType {
        let data_type = self.args[position].data_type();
        if self.definition.handles_nulls { data_type } else { data_type.base() }.clone()
    }

    pub fn types(&self) -> Vec<DataType> {
        (0..self.args.len()).map(|position| self.type_of(position)).collect()
    }

    /// The argument's type if it passes the test, and else an error that says what was `expected`.
    pub fn require(&self, position: usize, test: fn(&DataType) -> bool, expected: &str) -> Result<DataType> {
        Some(self.type_of(position)).filter(test).ok_or_else(|| self.illegal_type(position, expected))
    }

    /// `expected` completes "must be …", as in "a string".
    pub fn illegal_type(&self, position: usize, expected: &str) -> Error {
        let name = self.name();
        let found = self.args[position].data_type();
        error!(ILLEGAL_TYPE_OF_ARGUMENT, "Argument {} of {name} must be {expected}, not {found}", position + 1)
    }

    /// For arguments that do not go together.
    pub fn illegal_types(&self) -> Error {
        let types: Vec<String> = self.args.iter().map(|arg| arg.data_type().to_string()).collect();
        error!(ILLEGAL_TYPE_OF_ARGUMENT, "The function {} does not take ({})", self.name(), types.join(", "))
    }

    /// The value of an argument that must be constant.
    pub fn constant(&self, position: usize) -> Result<Value> {
        let not_constant = || error!(ILLEGAL_COLUMN, "Argument {} of {} must be constant", position + 1, self.name());
        self.args[position].constant_value().ok_or_else(not_constant)
    }

    pub fn constant_string(&self, position: usize) -> Result<String> {
        self.require(position, |data_type| data_type.base().is_string(), "a string")?;
        Ok(String::from_utf8_lossy(self.constant(position)?.as_bytes().unwrap_or_default()).into_owned())
    }

    pub fn constant_integer(&self, position: usize) -> Result<i64> {
        self.require(position, |data_type| data_type.base().is_integer(), "an integer")?;
        let out_of_bound =
            || error!(ARGUMENT_OUT_OF_BOUND, "Argument {} of {} is out of range", position + 1, self.name());
        self.constant(position)?.as_i64().ok_or_else(out_of_bound)
    }

    /// The digits after the second, of a DateTime64.
    pub fn constant_scale(&self, position: usize) -> Result<u8> {
        let scale = u8::try_from(self.constant_integer(position)?).ok().filter(|scale| *scale <= 9);
        scale.ok_or_else(|| error!(ARGUMENT_OUT_OF_BOUND, "The scale of a DateTime64 must be from 0 to 9"))
    }

    /// A unit of time, by its name, its plural or its abbreviation.
    pub fn constant_unit(&self, position: usize) -> Result<IntervalKind> {
        const SHORT: [&str; 11] =
            ["ns", "us u mcs", "ms", "ss s", "mi n", "hh h", "dd d", "wk ww", "mm m", "qq q", "yy yyyy"];
        let word = self.constant_string(position)?.to_ascii_lowercase();
        let singular = word.strip_suffix('s').unwrap_or(&word);
        let is_meant = |kind: &IntervalKind| {
            kind.name().eq_ignore_ascii_case(singular) || SHORT[*kind as usize].split(' ').any(|short| short == word)
        };
        let unknown = || error!(BAD_ARGUMENTS, "The function {} does not know the unit '{word}'", self.name());
        IntervalKind::ALL.into_iter().find(is_meant).ok_or_else(unknown)
    }

    /// The zone that the argument `named_at` names; without one, that of the argument `of`; or else the session's.
    pub fn zone(&self, of: usize, named_at: usize) -> Result<TimeZone> {
        let name = if named_at < self.args.len() { self.constant_string(named_at)? } else { String::new() };
        if !name.is_empty() {
            return TimeZone::named(&name);
        }
        let arg_zone = self.args.get(of).and_then(|arg| arg.data_type().base().time_zone());
        Ok(arg_zone.unwrap_or(&self.settings().session_timezone).clone())
    }

    /// Shows a time in the zone that the argument `named_at` names, if that is there. Other types stay as they are.
    pub fn move_to_zone(&mut self, position: usize, named_at: usize) -> Result<()> {
        let zone = self.zone(position, named_at)?;
        match self.args[position].data_type().base() {
            DataType::DateTime(_) => self.cast(position, &DataType::DateTime(zone)),
            &DataType::DateTime64(scale, _) => self.cast(position, &DataType::DateTime64(scale, zone)),
            _ => Ok(()),
        }
    }

    /// Casts an argument. One that is nullable stays so. Numbers wrap, and text is written as CAST writes it.
    pub fn cast(&mut self, position: usize, target: &DataType) -> Result<()> {
        let cast = if *target == DataType::String { cast } else { cast_wrapping };
        self.args[position] = cast(&self.args[position], &self.nullable_like(position, target), self.context)?;
        Ok(())
    }

    /// The type, made nullable if the argument is.
    pub fn nullable_like(&self, position: usize, data_type: &DataType) -> DataType {
        if self.args[position].data_type().is_nullable() { data_type.make_nullable() } else { data_type.clone() }
    }

    /// A call of another function.
    pub fn apply(&self, name: &str, args: &[&Expr]) -> Result<Expr> {
        self.context.call(name, args.iter().map(|&arg| arg.clone()).collect())
    }

    /// The call of this kernel, which returns `result`, on the arguments as they are now. Whatever the kernel
    /// captures must follow from those arguments and the result type: see [`crate::expression::CallNode`].
    pub fn finish(&self, result: DataType, kernel: Kernel) -> Result<Expr> {
        self.finish_as(self.name(), result, kernel)
    }

    /// [`Self::finish`] under another name, for a kernel that a setting chose.
    pub fn finish_as(&self, name: &'static str, result: DataType, kernel: Kernel) -> Result<Expr> {
        let kernel = if self.definition.handles_nulls { kernel.sees_nulls() } else { kernel };
        Expr::call(name, self.args.clone(), result, kernel)
    }
}
