//! From an aggregate's name, parameters and arguments to a function that can run.

use std::sync::Arc;

use headrace_columns::{DataType, Result, bail};

use super::AggregateFunction;
use crate::framework::Binder;
use crate::{Expr, FunctionContext, Registry};

pub type AggregateBinder = dyn Fn(&mut AggregateCall<'_>) -> Result<BoundAggregate> + Send + Sync;

/// A binder's view of one call: `name(parameters)(args)`.
pub struct AggregateCall<'a> {
    pub name: &'a str,
    /// Constants.
    pub parameters: &'a [Expr],
    pub args: Vec<Expr>,
    pub context: &'a FunctionContext,
}

#[derive(Clone)]
pub struct BoundAggregate {
    pub function: Arc<dyn AggregateFunction>,
    /// What to compute for each row and pass to the function. They need not be the arguments as typed.
    pub args: Vec<Expr>,
    pub result_type: DataType,
}

pub fn is_aggregate(name: &str) -> bool {
    Registry::get().find(name).is_some_and(|definition| matches!(definition.binder, Binder::Aggregate(_)))
}

pub fn bind_aggregate(
    name: &str,
    parameters: &[Expr],
    args: Vec<Expr>,
    context: &FunctionContext,
) -> Result<BoundAggregate> {
    let definition = Registry::get().require(name)?;
    let Binder::Aggregate(bind) = &definition.binder else {
        bail!(UNKNOWN_AGGREGATE_FUNCTION, "The function {name} is not an aggregate");
    };
    definition.check_arity(args.len())?;
    bind(&mut AggregateCall { name: definition.name, parameters, args, context })
}
