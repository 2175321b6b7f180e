//! What an aggregate's binder is given, and what it returns.

use std::sync::Arc;

use headrace_columns::{DataType, Error, Result, Value, bail, error};

use super::AggregateFunction;
use crate::{Expr, FunctionContext, cast};

pub type AggregateBinder = dyn Fn(&mut AggregateCall<'_>) -> Result<BoundAggregate> + Send + Sync;

/// A binder's view of one call: `name(parameters)(args)`. Rows with a NULL argument never reach the function,
/// unless it is declared to handle them.
pub struct AggregateCall<'a> {
    pub name: &'a str,
    /// Constants.
    pub parameters: &'a [Expr],
    pub args: Vec<Expr>,
    pub context: &'a FunctionContext,
    pub(super) takes_parameters: bool,
}

#[derive(Clone)]
pub struct BoundAggregate {
    pub function: Arc<dyn AggregateFunction>,
    /// What to compute for each row and pass to the function. They need not be the arguments as typed.
    pub args: Vec<Expr>,
    pub result_type: DataType,
}

impl AggregateCall<'_> {
    /// Without Nullable.
    pub(super) fn type_of(&self, position: usize) -> DataType {
        self.args[position].data_type().base().clone()
    }

    pub(super) fn types(&self) -> Vec<DataType> {
        (0..self.args.len()).map(|position| self.type_of(position)).collect()
    }

    pub(super) fn require(&self, position: usize, test: fn(&DataType) -> bool, expected: &str) -> Result<DataType> {
        Some(self.type_of(position)).filter(test).ok_or_else(|| self.illegal_type(position, expected))
    }

    pub(super) fn illegal_type(&self, position: usize, expected: &str) -> Error {
        let name = self.name;
        let found = self.args[position].data_type();
        error!(ILLEGAL_TYPE_OF_ARGUMENT, "Argument {} of {name} must be {expected}, not {found}", position + 1)
    }

    /// Casts an argument. One that is nullable stays so.
    pub(super) fn cast(&mut self, position: usize, target: &DataType) -> Result<()> {
        let arg = &self.args[position];
        let target = if arg.data_type().is_nullable() { target.make_nullable() } else { target.clone() };
        self.args[position] = cast(arg, &target, self.context)?;
        Ok(())
    }

    /// Casts these arguments, which must be numbers, dates or times, to Float64.
    pub(super) fn cast_to_floats(&mut self, positions: std::ops::Range<usize>) -> Result<()> {
        positions.into_iter().try_for_each(|position| {
            self.require(position, |data_type| data_type.is_number() || data_type.is_temporal(), "a number")?;
            self.cast(position, &DataType::Float64)
        })
    }

    /// A parameter that counts something, if it is given.
    pub(super) fn size_parameter(&self, parameters: &[Value], position: usize) -> Result<Option<u64>> {
        let not_positive =
            || error!(BAD_ARGUMENTS, "Parameter {} of {} must be a positive integer", position + 1, self.name);
        parameters.get(position).map(|size| size.as_u64().filter(|&size| size > 0).ok_or_else(not_positive)).transpose()
    }

    /// The parameters, of which there must be from `fewest` to `most`. A binder that never asks takes none.
    pub(super) fn parameter_values(&mut self, fewest: usize, most: usize) -> Result<Vec<Value>> {
        self.takes_parameters = true;
        let name = self.name;
        let given = self.parameters.len();
        if !(fewest..=most).contains(&given) {
            bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The aggregate function {name} cannot take {given} parameters");
        }
        parameter_values(name, self.parameters)
    }

    /// The function, on the arguments as they are now.
    pub(super) fn finish(&self, result_type: DataType, function: Arc<dyn AggregateFunction>) -> Result<BoundAggregate> {
        Ok(BoundAggregate { function, args: self.args.clone(), result_type })
    }
}

pub(super) fn parameter_values(name: &str, parameters: &[Expr]) -> Result<Vec<Value>> {
    let not_constant = || error!(BAD_ARGUMENTS, "The parameters of {name} must be constant");
    parameters.iter().map(|parameter| parameter.constant_value().ok_or_else(not_constant)).collect()
}
