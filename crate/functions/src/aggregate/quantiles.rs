//! Quantiles. All but the digests keep every value, so those that ClickHouse estimates from a sample are exact here.

use std::sync::Arc;

use headrace_columns::{DataType, NumberKind, Result, bail, modules};

use super::collected::collect;
use super::quantile_methods::{Method, Quantiles};
use super::sketches::digest;
use super::sliding::{self, with_sliding};
use super::states::{Function, combine};
use super::sums::count_in_microseconds;
use super::{AggregateCall, BoundAggregate};
use crate::Registry;
use crate::framework::rowwise::name_in;
use crate::numeric::to_vec;

/// The examples of a function's two forms, and the name of its median.
macro_rules! forms {
    ($suffix:literal, $arguments:literal) => {
        [
            concat!("quantile", $suffix, "(0.9)", $arguments),
            concat!("quantiles", $suffix, "(0.5, 0.9)", $arguments),
            concat!("median", $suffix),
        ]
    };
}

pub(super) fn register(registry: &mut Registry) {
    use Method::*;
    registry.family("Aggregates: quantiles");
    for ([one, many, median], method, summary) in [
        (forms!("", "(7)"), Linear, "Interpolated between the two nearest values."),
        (forms!("Deterministic", "(7, 1)"), Linear, "`quantile`; the second argument is not needed."),
        (forms!("Exact", "(7)"), Exact, "The value at that share of the sorted values."),
        (forms!("ExactLow", "(7)"), Low, "`quantileExact`, with the lower of two medians."),
        (forms!("ExactHigh", "(7)"), High, "`quantileExact`, with the higher of two medians."),
        (forms!("ExactInclusive", "(7)"), Inclusive, "As a spreadsheet's PERCENTILE.INC."),
        (forms!("ExactExclusive", "(7)"), Exclusive, "As a spreadsheet's PERCENTILE.EXC."),
        (forms!("ExactWeighted", "(7, 1)"), Cumulative, "`quantileExact` of values with weights."),
        (forms!("ExactWeightedInterpolated", "(7, 1)"), WeightedLinear, "`quantile` of values with weights."),
        (forms!("InterpolatedWeighted", "(7, 1)"), Midpoints, "Interpolated between the middles of the weights."),
        (forms!("Timing", "(7)"), Timing, "For whole milliseconds, which are capped at 30,000."),
        (forms!("TimingWeighted", "(7, 1)"), Timing, "`quantileTiming` of values with weights."),
        (forms!("TDigest", "(7)"), Digest, "From a t-digest, which is exact to 4,096 values."),
        (forms!("TDigestWeighted", "(7, 1)"), Digest, "`quantileTDigest` of values with weights."),
        (forms!("BFloat16", "(7)"), BFloat16, "Of values cut to 8 significant bits."),
        (forms!("BFloat16Weighted", "(7, 1)"), BFloat16, "`quantileBFloat16` of values with weights."),
    ] {
        let arity = if one.ends_with("1)") { 2 } else { 1 };
        registry
            .aggregate(name_in(one), arity..=arity, move |call| bind(call, method))
            .alias(median)
            .any_case()
            .doc(summary, one);
        registry
            .aggregate(name_in(many), arity..=arity, move |call| bind(call, method))
            .doc("Several levels, as an array.", many);
    }
}

fn levels(call: &mut AggregateCall<'_>, is_list: bool, method: Method) -> Result<Vec<f64>> {
    let given = call.parameter_values(is_list.into(), if is_list { usize::MAX } else { 1 })?;

    let levels: Vec<f64> = given.iter().map(|level| level.as_f64().unwrap_or(f64::NAN)).collect();
    if !levels.iter().all(|level| (0.0..=1.0).contains(level)) {
        bail!(PARAMETER_OUT_OF_BOUND, "The level of a quantile must be from 0 to 1");
    }
    if method == Method::Exclusive && levels.iter().any(|level| level.fract() == 0.0) {
        bail!(BAD_ARGUMENTS, "The level of {} cannot be 0 or 1", call.name);
    }
    Ok(if levels.is_empty() { vec![0.5] } else { levels })
}

fn bind(call: &mut AggregateCall<'_>, method: Method) -> Result<BoundAggregate> {
    let is_list = call.name.starts_with("quantiles");
    let levels = levels(call, is_list, method)?;
    bind_levels(call, method, levels, is_list)
}

pub(super) fn bind_levels(
    call: &mut AggregateCall<'_>,
    method: Method,
    levels: Vec<f64>,
    is_list: bool,
) -> Result<BoundAggregate> {
    use Method::*;
    let picks_value = matches!(method, Exact | Low | High | Cumulative);
    match call.type_of(0) {
        DataType::Interval(unit) if !picks_value => count_in_microseconds(call, unit)?,
        DataType::Interval(_) => {}
        _ => {
            _ = call.require(
                0,
                |data_type| data_type.is_number() || data_type.is_temporal(),
                "a number, a date or a time",
            )?
        }
    }
    let arg_type = call.type_of(0);
    let is_plain = arg_type.is_integer() || arg_type.is_float();
    let result = match method {
        Timing | Digest | BFloat16 | Inclusive | Exclusive if arg_type.as_decimal().is_some() => {
            return Err(call.illegal_type(0, "an integer or a float"));
        }
        Timing => DataType::Float32,
        Inclusive | Exclusive => DataType::Float64,
        _ if picks_value || matches!(method, Midpoints | Approximate) || !is_plain => arg_type.clone(),
        Digest => DataType::Float32,
        _ => DataType::Float64,
    };
    if call.args.len() == 2 {
        call.require(1, DataType::is_integer, "an integer")?;
    }
    let is_weighted = call.name.contains("Weighted");
    call.args.truncate(1 + usize::from(is_weighted));
    let kind = result.number_kind().unwrap_or(NumberKind::F64);
    let quantiles = Arc::new(Quantiles { method, levels, is_list, picks_value, kind, value_type: arg_type });
    let function = match method {
        Digest | Approximate => modules::Functions::run(|| digest(call.types(), quantiles.clone())),
        _ => from_all_values(call.types(), quantiles.clone()),
    };
    let function = with_sliding(function, call.types(), move |args| sliding::quantiles(quantiles.clone(), args));
    call.finish(if is_list { DataType::array(result) } else { result }, function)
}

/// A second argument has the weights.
fn from_all_values(types: Vec<DataType>, quantiles: Arc<Quantiles>) -> Function {
    let arity = types.len();
    let is_weighted = types.len() > 1;
    combine(vec![(collect(types, u64::MAX), 0..arity)], move |groups| {
        let arrays = groups[0].as_array();
        let values = if is_weighted { &arrays.values.as_tuple()[0] } else { &arrays.values };
        let weights = if is_weighted { to_vec::<f64>(&arrays.values.as_tuple()[1]) } else { Vec::new() };
        let (mut numbers, order) = quantiles.numbers_of(values);
        let mut results = Vec::new();
        for range in arrays.ranges() {
            let weights = is_weighted.then(|| &weights[range.clone()]);
            quantiles.method.append(&mut numbers[range], weights, &quantiles.levels, &mut results);
        }
        Ok(quantiles.column_of(results, order.as_deref().map(|order| (values, order))))
    })
}
