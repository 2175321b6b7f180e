//! An aggregate call as a query has it: with the dialect's names, `ORDER BY`, parameters among the arguments, and NULL
//! for no rows.

use headrace_columns::sort::SortOrder;
use headrace_columns::{Column, DataType, Result, bail};

use super::binding::innermost;
use super::ordered::in_order;
use super::states::combine;
use super::{BoundAggregate, bind_aggregate};
use crate::framework::empty_is_null;
use crate::order_key::needs_order_key;
use crate::{Expr, FunctionContext, Registry, cast, order_key};

/// The standard's statistics, which are NULL where ClickHouse's are NaN.
const STATISTICS: &str = "stddev stddev_samp stddev_pop variance var_samp var_pop covar_samp covar_pop corr skewness kurtosis \
    regr_avgx regr_avgy regr_sxx regr_syy regr_sxy regr_slope regr_intercept regr_r2";

/// Two of these that are equal compute the same.
#[derive(Clone, PartialEq)]
pub struct WrittenAggregate {
    /// With `Distinct` and `If` for DISTINCT and FILTER.
    pub name: String,
    pub parameters: Vec<Expr>,
    pub args: Vec<Expr>,
    pub order_by: Vec<(Expr, SortOrder)>,
}

impl WrittenAggregate {
    /// Binds the call, and leaves it in the form that was bound. `may_be_empty` is false if every group has a row.
    pub fn bind(&mut self, may_be_empty: bool, context: &FunctionContext) -> Result<BoundAggregate> {
        let settings = &context.settings;
        let (typed, suffixes) = split_clauses(&self.name);
        let is_filtered = suffixes.ends_with("If");
        let is_distinct = suffixes.starts_with("Distinct");
        let lowercase = typed.to_ascii_lowercase();
        let is_statistic = settings.dialect.is_standard() && STATISTICS.split(' ').any(|name| name == lowercase);
        // DuckDB's `quantile(x, 0.5)`. ClickHouse's has the level as a parameter.
        let has_level = self.parameters.is_empty() && self.args.len() == 2 + usize::from(is_filtered);
        let is_discrete = settings.dialect.is_standard() && lowercase == "quantile" && has_level;
        let joins_with_commas = settings.dialect.is_standard() && matches!(&*lowercase, "string_agg" | "listagg");
        let meant = if is_discrete { "percentile_disc" } else { Registry::get().meaning(typed, settings.dialect) };
        let function = Registry::get().find(meant).map_or(meant, |definition| definition.name).to_owned();
        self.name = format!("{}{suffixes}", if is_statistic { &lowercase } else { &function });

        let condition = if is_filtered { self.args.pop() } else { None };
        if joins_with_commas && self.parameters.is_empty() && self.args.len() == 1 {
            self.args.push(Expr::string(","));
        }
        self.take_parameters(&function)?;
        if is_distinct && self.order_by.iter().any(|(key, _)| !self.args.contains(key)) {
            bail!(BAD_ARGUMENTS, "With DISTINCT, an aggregate can only be ordered by its arguments");
        }
        if let Some(keyed) = self.use_order_keys(&function, context)? {
            self.name = format!("{keyed}{}", if is_filtered { "If" } else { "" });
        }
        if is_statistic {
            for arg in self.args.iter_mut().filter(|arg| arg.data_type().base().is_number()) {
                *arg = to_float(arg, context)?;
            }
        }
        self.args.extend(condition);
        // A level such as 0.5 may have been read as a decimal.
        for parameter in &mut self.parameters {
            if parameter.data_type().as_decimal().is_some() && !function.starts_with("groupArray") {
                *parameter = to_float(parameter, context)?;
            }
        }

        let mut bound = bind_aggregate(&self.name, &self.parameters, self.args.clone(), context)?;
        if is_statistic {
            bound = null_for_nan(bound);
        } else if settings.aggregate_functions_null_for_empty
            && (may_be_empty || !settings.optimize_null_for_empty || self.has_combinators())
            && self.lacks_null(&bound.result_type)
        {
            self.name.push_str("OrNull");
            bound = bind_aggregate(&self.name, &self.parameters, self.args.clone(), context)?;
        }
        Ok(if self.order_by.is_empty() { bound } else { in_order(bound, &self.order_by) })
    }

    /// What the query sees of the column of results. `array_agg` keeps NULLs, so it is empty only for no rows.
    pub fn result(name: &str, column: Expr) -> Result<Expr> {
        if split_clauses(name).0 == "groupArray_respect_nulls" { empty_is_null(column) } else { Ok(column) }
    }

    /// Standard SQL writes a separator or a fraction as an argument, and the values of a percentile as its order.
    fn take_parameters(&mut self, function: &str) -> Result<()> {
        let is_percentile = matches!(function, "percentile_cont" | "percentile_disc");
        let is_within_group = match (function, self.args.len()) {
            ("mode", 0) => !self.order_by.is_empty(),
            (_, 1) => is_percentile && self.parameters.is_empty() && !self.order_by.is_empty(),
            _ => false,
        };
        if is_within_group {
            let [(values, order)] = &std::mem::take(&mut self.order_by)[..] else {
                bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "WITHIN GROUP of {function} takes one key");
            };
            self.parameters = std::mem::replace(&mut self.args, vec![values.clone()]);
            self.parameters.push(Expr::flag(order.descending));
        } else if (is_percentile || matches!(function, "groupConcat" | "approx_quantile"))
            && self.parameters.is_empty()
            && matches!(&self.args[..], [_, parameter] if parameter.is_constant() && !parameter.data_type().is_null())
        {
            self.parameters.extend(self.args.pop());
        }
        Ok(())
    }

    /// Compares by [`order_key`]. Gives the function to call instead, if `function` takes no key.
    fn use_order_keys(&mut self, function: &str, context: &FunctionContext) -> Result<Option<&'static str>> {
        for (key, _) in &mut self.order_by {
            *key = order_key(key, context)?;
        }
        match (function, &mut self.args[..]) {
            ("argMin" | "argMax", [_, key]) => *key = order_key(key, context)?,
            ("min" | "max", [value]) if needs_order_key(value.data_type(), &context.settings) => {
                let key = order_key(value, context)?;
                self.args.push(key);
                return Ok(Some(if function == "min" { "argMin" } else { "argMax" }));
            }
            _ => {}
        }
        Ok(None)
    }

    /// A combinator such as `If` or `Array` may pass on no row of a group that has some.
    fn has_combinators(&self) -> bool {
        Registry::get().find(self.name.strip_suffix("Distinct").unwrap_or(&self.name)).is_none()
    }

    /// Whether it should give NULL for no rows, and does not yet. Counts give 0, and states stay states.
    fn lacks_null(&self, result: &DataType) -> bool {
        let function = innermost(&self.name).map_or("", |definition| definition.name);
        let counts = ["count", "uniq", "regr_count", "approx_count"].iter().any(|prefix| function.starts_with(prefix));
        let makes_tuple = result.as_tuple().is_some() && self.args.iter().all(|arg| arg.data_type() != result);
        let has_own_default = ["OrDefault", "SimpleState"].iter().any(|suffix| self.name.contains(suffix));
        result.can_be_nullable() && !counts && !makes_tuple && !has_own_default
    }
}

/// A name before, and from, the suffixes that DISTINCT and FILTER add.
fn split_clauses(name: &str) -> (&str, &str) {
    let mut typed = name;
    for suffix in ["If", "Distinct"] {
        if Registry::get().find(typed).is_none() {
            typed = typed.strip_suffix(suffix).unwrap_or(typed);
        }
    }
    name.split_at(typed.len())
}

fn to_float(number: &Expr, context: &FunctionContext) -> Result<Expr> {
    let is_nullable = number.data_type().is_nullable();
    cast(number, &if is_nullable { DataType::Float64.make_nullable() } else { DataType::Float64 }, context)
}

fn null_for_nan(bound: BoundAggregate) -> BoundAggregate {
    if *bound.result_type.base() != DataType::Float64 {
        return bound;
    }
    let function = combine(vec![(bound.function, 0..bound.args.len())], |results| {
        let numbers = results[0].split_nulls().0.as_slice::<f64>();
        let nulls: Vec<u8> = numbers.iter().map(|number| u8::from(number.is_nan())).collect();
        Ok(Column::nullable(nulls, results[0].clone()))
    });
    BoundAggregate { function, args: bound.args, result_type: bound.result_type.make_nullable() }
}
