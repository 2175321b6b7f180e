//! Quantiles. All but the digests keep every value, so those that ClickHouse estimates from a sample are exact here.

use std::sync::Arc;

use headrace_columns::{Column, DataType, NumberKind, Result, bail, modules};

use super::collected::collect;
use super::sketches::digest;
use super::sliding::{self, with_sliding};
use super::sorting::{ascending, sorted_rows};
use super::states::{Function, combine};
use super::sums::count_in_microseconds;
use super::{AggregateCall, BoundAggregate};
use crate::Registry;
use crate::numeric::{convert, to_vec};
use crate::scalar::rowwise::name_in;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Method {
    Linear,
    Exact,
    Low,
    High,
    Inclusive,
    Exclusive,
    /// The first value at which the weights add up to the level.
    Cumulative,
    Midpoints,
    WeightedLinear,
    Timing,
    Digest,
    /// A digest as DuckDB reads it: between the middles of its centroids, in the type of the values.
    Approximate,
    BFloat16,
}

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

/// What a call asks for. Its results are worked out as floats.
pub(super) struct Quantiles {
    pub method: Method,
    pub levels: Vec<f64>,
    is_list: bool,
    picks_value: bool,
    kind: NumberKind,
    value_type: DataType,
}

impl Quantiles {
    /// Integers that a float cannot hold are stood in for by their places in sorted order, which is then given too.
    pub fn numbers_of(&self, values: &Column) -> (Vec<f64>, Option<Vec<u32>>) {
        let mut numbers = to_vec::<f64>(values);
        let is_inexact = self.picks_value && !self.kind.is_float() && numbers.iter().any(|number| number.abs() >= 9e15);
        let order = is_inexact.then(|| sorted_rows(values));
        order.iter().flatten().zip(0u32..).for_each(|(&row, place)| numbers[row as usize] = place.into());
        (numbers, order)
    }

    /// From a result for each level of each group. If those are places, `picked` has the values and their order.
    pub fn column_of(&self, results: Vec<f64>, picked: Option<(&Column, &[u32])>) -> Column {
        let offsets = (0..=results.len() as u32).step_by(self.levels.len());
        let whole = |number: f64| match self.method {
            _ if number.is_nan() => 0.0,
            Method::Approximate => number.round_ties_even(),
            _ => number,
        };
        let results = match picked {
            Some((values, order)) => {
                let rows =
                    results.iter().map(|&place| if place.is_nan() { Column::NO_ROW } else { order[place as usize] });
                values.take_or_default(&rows.collect::<Vec<_>>(), &self.value_type)
            }
            None if self.kind.is_float() => convert(&results.into(), self.kind),
            None => convert(&results.into_iter().map(whole).collect(), self.kind),
        };
        if self.is_list { Column::array(offsets.collect::<Vec<_>>(), results) } else { results }
    }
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

/// Finds values by their place in sorted order. Each search splits them, so the next looks at one side only.
struct Ranks<'a> {
    values: &'a mut [f64],
    settled: Option<usize>,
}

impl Ranks<'_> {
    fn nth(&mut self, place: usize) -> f64 {
        let side = match self.settled.replace(place) {
            Some(settled) if settled == place => return self.values[place],
            Some(settled) if settled < place => settled + 1..self.values.len(),
            settled => 0..settled.unwrap_or(self.values.len()),
        };
        *self.values[side.clone()].select_nth_unstable_by(place - side.start, f64::total_cmp).1
    }
}

impl Method {
    pub fn joins_equal_values(self) -> bool {
        !matches!(self, Method::Digest | Method::Approximate)
    }

    pub fn prepared(self, value: f64) -> Option<f64> {
        match self {
            _ if value.is_nan() => None,
            Method::Timing => (value >= 0.0).then(|| value.trunc().min(30_000.0)),
            Method::Digest => Some(f64::from(value as f32)),
            Method::BFloat16 => Some(f32::from_bits((value as f32).to_bits() & 0xffff_0000).into()),
            _ => Some(value),
        }
    }

    /// Appends one group's result for each level: NaN if it has no values.
    fn append(self, values: &mut [f64], weights: Option<&[f64]>, levels: &[f64], out: &mut Vec<f64>) {
        if let Some(weights) = weights {
            let mut pairs: Vec<(f64, f64)> = Vec::new();
            for row in ascending(values).into_iter().map(|row| row as usize).filter(|&row| weights[row] > 0.0) {
                match (self.prepared(values[row]), pairs.last_mut()) {
                    (Some(value), Some(last)) if last.0 == value => last.1 += weights[row],
                    (value, _) => pairs.extend(value.map(|value| (value, weights[row]))),
                }
            }
            return out.extend(levels.iter().map(|&level| self.of_weighted(&pairs, level).unwrap_or(f64::NAN)));
        }
        let mut count = 0;
        for at in 0..values.len() {
            if let Some(value) = self.prepared(values[at]) {
                values[count] = value;
                count += 1;
            }
        }
        let mut ranks = Ranks { values: &mut values[..count], settled: None };
        let of_level = |&level: &f64| match count {
            0 => f64::NAN,
            _ => self.of_values(count, &mut |place| ranks.nth(place), level),
        };
        out.extend(levels.iter().map(of_level));
    }

    /// `value_at` takes a place in sorted order. There is at least one value.
    pub fn of_values(self, count: usize, value_at: &mut dyn FnMut(usize) -> f64, level: f64) -> f64 {
        /// ClickHouse counts timings in a histogram from this many on, and then rounds the rank the other way.
        const MANY_TIMINGS: f64 = 5673.0;
        let size = count as f64;
        let last = count - 1;
        let mut nth = |place: f64| value_at((place as usize).min(last));
        match self {
            Method::Linear => {
                let place = level * (size - 1.0);
                let below = place.floor();
                let share = place.fract();
                if below + 1.0 == size {
                    nth(below)
                } else {
                    nth(below) * (below + 1.0 - place) + nth(below + 1.0) * share
                }
            }
            Method::Inclusive | Method::Exclusive => {
                let rank = if self == Method::Inclusive { level * (size - 1.0) + 1.0 } else { level * (size + 1.0) };
                let below = nth(rank.floor() - 1.0);
                if rank < 1.0 || rank >= size { below } else { below + rank.fract() * (nth(rank.floor()) - below) }
            }
            Method::Low if level == 0.5 => nth((size - 1.0) / 2.0),
            Method::Timing if size >= MANY_TIMINGS => nth((level * size).ceil() - 1.0),
            Method::Exact | Method::Low | Method::High | Method::Timing => nth(level * size),
            _ => nth((level * size).ceil() - 1.0),
        }
    }

    /// The pairs are values in rising order, with their weights.
    pub fn of_weighted(self, pairs: &[(f64, f64)], level: f64) -> Option<f64> {
        /// Up to this total weight, ClickHouse lists each timing as often as its weight says.
        const FEW_TIMINGS: f64 = 31.0;
        let total = pairs.iter().map(|pair| pair.1).sum::<f64>();
        let last = pairs.last()?.0;
        let running = || {
            pairs.iter().scan(0.0, |sum, &(value, weight)| {
                *sum += weight;
                Some((value, weight, *sum))
            })
        };
        let at_rank = |rank: f64| running().find(|entry| entry.2 >= rank).map_or(last, |entry| entry.0);
        Some(match self {
            Method::Timing if total <= FEW_TIMINGS => at_rank((level * total).floor() + 1.0),
            Method::WeightedLinear => {
                let rank = level * (total - 1.0) + 1.0;
                let below = at_rank(rank.floor());
                let above = at_rank(rank.ceil());
                if below == above { below } else { (rank.ceil() - rank) * below + rank.fract() * above }
            }
            Method::Midpoints | Method::Digest | Method::Approximate => {
                // Each measures along the scale that ClickHouse does, so that they round alike.
                let (wanted, unit) = if self == Method::Midpoints { (level, total) } else { (level * total, 1.0) };
                let mut before = None;
                for (value, weight, sum) in running() {
                    // A digest treats a weight of one as a point, not as spread around its value.
                    let margin = if self == Method::Digest && weight == 1.0 { 0.5 } else { 0.0 };
                    let middle = (sum - weight / 2.0) / unit;
                    match before.replace((value, middle + margin)) {
                        _ if middle < wanted => {}
                        Some((earlier, from)) if wanted <= from || earlier == value => return Some(earlier),
                        Some((earlier, from)) if wanted < middle - margin => {
                            return Some(earlier + (value - earlier) / (middle - margin - from) * (wanted - from));
                        }
                        _ => return Some(value),
                    }
                }
                last
            }
            _ => at_rank((level * total).ceil()),
        })
    }
}
