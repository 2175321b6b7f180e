//! Binding a function's name to arguments.

use std::sync::Arc;

use headrace_columns::host::Host;
use headrace_columns::{DataType, Error, Result, Settings, bail, modules};

use super::{Binder, Call, Definition, Registry};
use crate::Expr;

/// The functions that `predicates_return_bool` is about.
#[rustfmt::skip]
const PREDICATES: &[&str] = &[
    "equals", "notEquals", "less", "greater", "lessOrEquals", "greaterOrEquals", "isDistinctFrom", "isNotDistinctFrom",
    "and", "or", "xor", "not", "isNull", "isNotNull", "in", "notIn", "nullIn", "notNullIn", "like", "notLike", "ilike",
    "notILike", "match", "startsWith", "endsWith", "isFinite", "isInfinite", "isNaN", "notMatch", "matchCaseInsensitive",
    "notMatchCaseInsensitive", "array_contains", "array_has_all", "array_has_any", "JSON_EXISTS",
];

pub(crate) fn is_about_types(error: &Error) -> bool {
    matches!(error.code().name, "ILLEGAL_TYPE_OF_ARGUMENT" | "CANNOT_CONVERT_TYPE" | "NO_COMMON_TYPE")
}

fn as_bool(data_type: &DataType) -> DataType {
    match data_type {
        DataType::UInt8 => DataType::Bool,
        DataType::Nullable(_) | DataType::LowCardinality(_) => data_type.map_children(&as_bool),
        other => other.clone(),
    }
}

/// What functions may know of the query that they are in.
#[derive(Clone)]
pub struct FunctionContext {
    pub settings: Arc<Settings>,
    pub host: Arc<dyn Host>,
    pub database: String,
    /// When the statement began, in milliseconds since 1970, so that every `now()` in it agrees.
    pub started_ms: f64,
}

impl FunctionContext {
    /// The expression `name(args)`, for a scalar function.
    pub fn call(&self, name: &str, args: Vec<Expr>) -> Result<Expr> {
        let definition = Registry::get().require(name)?;
        let bound = self.bind(definition, name, args.clone()).or_else(|error| {
            if error.code().name == "ILLEGAL_COLUMN" {
                return self.for_each_last_text(definition, &args).unwrap_or(Err(error));
            }
            let other_args = self.decimals_as_floats(&args).or_else(|| self.json_as_text(definition, &args));
            match other_args {
                Some(args) if is_about_types(&error) => self.bind(definition, name, args).map_err(|_| error),
                _ => Err(error),
            }
        })?;
        let is_test = self.settings.predicates_return_bool && PREDICATES.contains(&definition.name);
        let bound = if is_test { bound.retyped(as_bool(bound.data_type())) } else { bound };
        self.with_null_arrays(definition, &args, bound)
    }

    /// `n * 0.5` is a decimal with exact arithmetic, and must still do for a function that takes only floats.
    pub(crate) fn decimals_as_floats(&self, args: &[Expr]) -> Option<Vec<Expr>> {
        fn floats(data_type: &DataType) -> DataType {
            if data_type.as_decimal().is_some() { DataType::Float64 } else { data_type.map_children(&floats) }
        }
        let has_decimal =
            |arg: &Expr| arg.as_lambda().is_none() && arg.data_type().contains(&|part| part.as_decimal().is_some());
        if !self.settings.exact_decimal_arithmetic || !args.iter().any(has_decimal) {
            return None;
        }
        let convert = |arg: &Expr| match has_decimal(arg) {
            true => crate::cast(arg, &floats(arg.data_type()), self).ok(),
            false => Some(arg.clone()),
        };
        args.iter().map(convert).collect()
    }

    /// The functions of JSON text take a JSON value too. In standard SQL, so do all functions of text.
    fn json_as_text(&self, definition: &Definition, args: &[Expr]) -> Option<Vec<Expr>> {
        let is_json = |arg: &Expr| arg.as_lambda().is_none() && arg.data_type().as_json().is_some();
        let applies = args.iter().any(is_json) && (definition.family == "JSON" || self.settings.lenient_dynamic_values);
        let text =
            |arg: &Expr| if is_json(arg) { self.call("toString", vec![arg.clone()]).ok() } else { Some(arg.clone()) };
        applies.then(|| args.iter().map(text).collect())?
    }

    fn bind(&self, definition: &'static Definition, name: &str, args: Vec<Expr>) -> Result<Expr> {
        let Binder::Scalar(bind) = &definition.binder else {
            bail!(ILLEGAL_AGGREGATION, "The aggregate function {name} stands where a scalar function is needed");
        };
        definition.check_arity(args.len())?;
        let is_lambda = |arg: &Expr| arg.as_lambda().is_some();
        if args.iter().skip(definition.lambda_parameters.is_some().into()).any(is_lambda) {
            bail!(ILLEGAL_TYPE_OF_ARGUMENT, "The function {name} takes no lambda there");
        }
        let is_dynamic = |arg: &Expr| !is_lambda(arg) && arg.data_type().is_dynamic();
        if !definition.handles_nulls && !definition.takes_dynamic && args.iter().any(is_dynamic) {
            return modules::Functions::run(|| Call::new(definition, args, self).for_each_type());
        }
        if !definition.handles_nulls && args.iter().any(|arg| !is_lambda(arg) && arg.data_type().is_null()) {
            return Ok(Expr::null());
        }
        if !definition.handles_nulls && args.iter().any(is_nullable_tuple) {
            return self.call_on_tuples(name, &args);
        }
        if definition.sees_low_cardinality {
            return bind(&mut Call::new(definition, args, self));
        }
        let is_low_cardinality = |arg: &Expr| matches!(arg.data_type(), DataType::LowCardinality(_));
        let keeps_low_cardinality = keeps_low_cardinality(definition, &args, is_low_cardinality);
        let plain_args = args.iter().map(|arg| arg.retyped(arg.data_type().plain())).collect();
        let bound = bind(&mut Call::new(definition, plain_args, self))?;
        if keeps_low_cardinality && bound.data_type().can_be_low_cardinality() {
            return Ok(bound.retyped(DataType::LowCardinality(Arc::new(bound.data_type().clone()))));
        }
        Ok(bound)
    }

    /// Functions take tuples apart, which would move the NULL of a whole tuple into its elements.
    fn call_on_tuples(&self, name: &str, args: &[Expr]) -> Result<Expr> {
        let apply = |name, arg: &Expr| self.call(name, vec![arg.clone()]);
        let inside = |arg: &Expr| if is_nullable_tuple(arg) { apply("assumeNotNull", arg) } else { Ok(arg.clone()) };
        let mut result = self.call(name, args.iter().map(inside).collect::<Result<_>>()?)?;
        if result.data_type().base().can_be_nullable() {
            for tuple in args.iter().filter(|arg| is_nullable_tuple(arg)) {
                result = self.call("if", vec![apply("isNull", tuple)?, Expr::null(), result])?;
            }
        }
        Ok(result)
    }
}

fn is_nullable_tuple(arg: &Expr) -> bool {
    arg.as_lambda().is_none() && arg.data_type().is_nullable() && arg.data_type().base().as_tuple().is_some()
}

/// ClickHouse's rule: a function of one LowCardinality column, and otherwise of constants, is LowCardinality.
fn keeps_low_cardinality(definition: &Definition, args: &[Expr], is_low_cardinality: fn(&Expr) -> bool) -> bool {
    let varying: Vec<&Expr> = args.iter().filter(|arg| !arg.is_constant()).collect();
    definition.lambda_parameters.is_none()
        && !definition.name.starts_with("JSON")
        && args.iter().any(is_low_cardinality)
        && varying.len() <= 1
        && varying.into_iter().all(is_low_cardinality)
}
