//! From an aggregate's name, parameters and arguments to a function that can run.

use headrace_columns::{DataType, Result, bail};

use super::call::{AggregateCall, BoundAggregate};
use super::combinators::{self, Combinator};
use crate::casts::{Mode, cast_in_mode};
use crate::framework::{Binder, Definition};
use crate::{Expr, FunctionContext, Registry};

/// A name is a few combinators long at most; the limit keeps the recursion shallow.
const MAX_NAME_LENGTH: usize = 256;

/// Whether it names an aggregate function, with any combinators.
pub fn is_aggregate(name: &str) -> bool {
    innermost(name).is_some()
}

/// The aggregate to run on parts of the rows, and the one that makes this one's result from what that gives, if there are such.
pub fn aggregate_in_two_steps(name: &str) -> Option<[String; 2]> {
    let function = name.strip_suffix("OrNull").unwrap_or(name);
    let definition = Registry::get().find(function)?;
    match definition.merged_by {
        Some(merging) => Some([name.into(), format!("{merging}{}", &name[function.len()..])]),
        None => definition.has_small_state.then(|| [format!("{name}State"), format!("{name}Merge")]),
    }
}

/// The name with the function's own in place of an alias, as the types of its states have it.
pub(crate) fn canonical_name(name: &str) -> String {
    match (Registry::get().find(name), Combinator::split(name)) {
        (Some(definition), _) => definition.name.into(),
        (None, Some((inner, _))) => canonical_name(inner) + &name[inner.len()..],
        (None, None) => name.into(),
    }
}

/// The function that is left when the combinators are taken off a name.
pub(super) fn innermost(mut name: &str) -> Option<&'static Definition> {
    while name.len() <= MAX_NAME_LENGTH {
        match Registry::get().find(name) {
            Some(definition) => return matches!(definition.binder, Binder::Aggregate(_)).then_some(definition),
            None => name = Combinator::split(name)?.0,
        }
    }
    None
}

pub fn bind_aggregate(
    name: &str,
    parameters: &[Expr],
    args: Vec<Expr>,
    context: &FunctionContext,
) -> Result<BoundAggregate> {
    let args: Vec<Expr> = args.iter().map(|arg| arg.retyped(arg.data_type().plain())).collect();
    if Registry::get().find(name).is_none()
        && is_aggregate(name)
        && let Some((inner, combinator)) = Combinator::split(name)
    {
        return combinator.bind(inner, &mut AggregateCall { name, parameters, args, context, takes_parameters: true });
    }
    let definition = Registry::get().require(name)?;
    let Binder::Aggregate(bind) = &definition.binder else {
        bail!(UNKNOWN_AGGREGATE_FUNCTION, "The function {name} is not an aggregate");
    };
    definition.check_arity(args.len())?;
    if !definition.handles_nulls && args.iter().any(|arg| arg.data_type().is_null()) {
        return Ok(combinators::always_null());
    }
    let mut call = AggregateCall { name: definition.name, parameters, args, context, takes_parameters: false };
    let written = call.args.clone();
    if context.settings.lenient_dynamic_values
        && let (Some(by_key), [value]) =
            ([("min", "argMin"), ("max", "argMax")].iter().find(|pair| pair.0 == definition.name), &written[..])
        && value.data_type().is_dynamic()
    {
        return bind_aggregate(
            by_key.1,
            parameters,
            vec![value.clone(), context.call("dynamicSortKey", written.clone())?],
            context,
        );
    }
    let bound = bind(&mut call).or_else(|error| {
        let others = [
            context.decimals_as_floats(&written),
            dynamic_as(&DataType::Float64, &written, context),
            dynamic_as(&DataType::String, &written, context),
        ];
        let mut attempt = |args| {
            call.args = args;
            bind(&mut call).ok()
        };
        others.into_iter().flatten().find_map(&mut attempt).ok_or(error)
    })?;
    if !call.takes_parameters && !parameters.is_empty() {
        bail!(AGGREGATE_FUNCTION_DOESNT_ALLOW_PARAMETERS, "The aggregate function {name} takes no parameters");
    }
    Ok(if definition.handles_nulls { bound } else { combinators::propagate_nulls(bound) })
}

/// For an aggregate that takes no Dynamic: its values as one type, which each must fit.
fn dynamic_as(target: &DataType, args: &[Expr], context: &FunctionContext) -> Option<Vec<Expr>> {
    let convert = |arg: &Expr| match arg.data_type().is_dynamic() {
        true => cast_in_mode(arg, &target.make_nullable(), Mode::Accurate, &context.settings).ok(),
        false => Some(arg.clone()),
    };
    args.iter().any(|arg| arg.data_type().is_dynamic()).then(|| args.iter().map(convert).collect())?
}
