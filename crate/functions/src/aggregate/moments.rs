//! Variance, covariance, regression and their kin, from sums of powers.

use headrace_columns::{Column, DataType, NumberKind, Result};

use super::adapter::{feeding, finishing, skip_nulls};
use super::collected::from_rows;
use super::counts::count;
use super::power_sums::Powers::{Fourths, Pairs, Squares};
use super::power_sums::{Formula, Powers, X_ORIGIN, Y_ORIGIN, from_power_sums};
use super::states::combine;
use super::sums::sum;
use super::{AggregateCall, BoundAggregate};
use crate::Registry;
use crate::framework::rowwise::name_in;
use crate::numeric::convert;

/// The sum of squared deviations of the first argument, of the second, and the sum of their products.
fn first_spread(m: &[f64]) -> f64 {
    let spread = m[2] - m[1] * m[1] / m[0];
    if spread < 0.0 { 0.0 } else { spread }
}

fn second_spread(m: &[f64]) -> f64 {
    first_spread(&[m[0], m[3], m[4]])
}

fn joint_spread(m: &[f64]) -> f64 {
    m[5] - m[1] * m[3] / m[0]
}

fn population(m: &[f64]) -> f64 {
    first_spread(m) / m[0]
}

fn sample(m: &[f64]) -> f64 {
    first_spread(m) / (m[0] - 1.0)
}

fn third(m: &[f64]) -> f64 {
    (m[3] - (3.0 * m[2] - 2.0 * m[1] * m[1] / m[0]) * m[1] / m[0]) / m[0]
}

fn fourth(m: &[f64]) -> f64 {
    (m[4] - (4.0 * m[3] - (6.0 * m[2] - 3.0 * m[1] * m[1] / m[0]) * m[1] / m[0]) * m[1] / m[0]) / m[0]
}

fn standardized(moment: f64, variance: f64, power: f64) -> f64 {
    if variance > 0.0 { moment / variance.powf(power) } else { f64::NAN }
}

fn adjusted_skewness(m: &[f64]) -> f64 {
    let n = m[0];
    if n < 3.0 { f64::NAN } else { standardized(third(m), population(m), 1.5) * (n * (n - 1.0)).sqrt() / (n - 2.0) }
}

fn excess_kurtosis(m: &[f64]) -> f64 {
    let n = m[0];
    let plain = standardized(fourth(m), population(m), 2.0);
    if n < 4.0 { f64::NAN } else { (n - 1.0) * ((n + 1.0) * plain - 3.0 * (n - 1.0)) / ((n - 2.0) * (n - 3.0)) }
}

fn correlation(m: &[f64]) -> f64 {
    (m[0] * m[5] - m[1] * m[3]) / ((m[0] * m[2] - m[1] * m[1]) * (m[0] * m[4] - m[3] * m[3])).sqrt()
}

const COVARIANCE: Formula = |m| joint_spread(m) / m[0];
const SAMPLE_COVARIANCE: Formula = |m| joint_spread(m) / (m[0] - 1.0);
/// The slope of the regression of the first argument on the second.
const SLOPE: Formula = |m| joint_spread(m) / second_spread(m);
const INTERCEPT: Formula = |m| (m[1] - SLOPE(m) * m[3]) / m[0] + (m[X_ORIGIN] - SLOPE(m) * m[Y_ORIGIN]);

pub(super) fn register(registry: &mut Registry) {
    registry.family("Aggregates: statistics");
    let table: [(&str, &[&str], Powers, Formula, &str); _] = [
        ("varPop(7)", &["VAR_POP"], Squares, population, "The variance of a population."),
        ("varSamp(7)", &["VAR_SAMP", "VARIANCE"], Squares, sample, "The variance of a sample."),
        ("stddevPop(7)", &["STDDEV_POP", "STD"], Squares, |m| population(m).sqrt(), "The root of `varPop`."),
        ("stddevSamp(7)", &["STDDEV_SAMP", "STDDEV"], Squares, |m| sample(m).sqrt(), "The root of `varSamp`."),
        ("skewPop(7)", &[], Fourths, |m| standardized(third(m), population(m), 1.5), "The skewness of a population."),
        ("skewSamp(7)", &[], Fourths, |m| standardized(third(m), sample(m), 1.5), "The skewness of a sample."),
        ("kurtPop(7)", &[], Fourths, |m| standardized(fourth(m), population(m), 2.0), "The kurtosis of a population."),
        ("kurtSamp(7)", &[], Fourths, |m| standardized(fourth(m), sample(m), 2.0), "The kurtosis of a sample."),
        ("skewness(7)", &[], Fourths, adjusted_skewness, "The skewness, adjusted for the size of the sample."),
        ("kurtosis(7)", &[], Fourths, excess_kurtosis, "The excess kurtosis, adjusted for the size of the sample."),
        ("covarPop(7, 8)", &["COVAR_POP"], Pairs, COVARIANCE, "The covariance of a population."),
        ("covarSamp(7, 8)", &["COVAR_SAMP"], Pairs, SAMPLE_COVARIANCE, "The covariance of a sample."),
        ("corr(7, 8)", &[], Pairs, correlation, "Pearson's correlation coefficient."),
        ("regr_avgx(7, 8)", &["regrAvgX"], Pairs, |m| m[3] / m[0] + m[Y_ORIGIN], "The mean of the second argument."),
        ("regr_avgy(7, 8)", &["regrAvgY"], Pairs, |m| m[1] / m[0] + m[X_ORIGIN], "The mean of the first argument."),
        ("regr_sxx(7, 8)", &["regrSXX"], Pairs, second_spread, "The squared deviations of the second argument."),
        ("regr_syy(7, 8)", &["regrSYY"], Pairs, first_spread, "The squared deviations of the first argument."),
        ("regr_sxy(7, 8)", &["regrSXY"], Pairs, joint_spread, "The sum of the products of the deviations."),
        ("regr_slope(7, 8)", &["regrSlope"], Pairs, SLOPE, "The slope of the least-squares line of (y, x)."),
        ("regr_intercept(7, 8)", &["regrIntercept"], Pairs, INTERCEPT, "Its intercept."),
        ("regr_r2(7, 8)", &["regrR2"], Pairs, determination, "The share of the variance that the line explains."),
    ];
    for (example, aliases, powers, formula, summary) in table {
        let arity = 1 + usize::from(example.contains(','));
        let definition = registry.aggregate(name_in(example), arity..=arity, move |call| {
            let result = float_result(call)?;
            let is_single = result == DataType::Float32;
            let function = from_power_sums(powers, vec![formula]);
            call.finish(
                result,
                if is_single {
                    finishing(function, |states, groups| Ok(convert(&states.results(groups)?, NumberKind::F32)))
                } else {
                    function
                },
            )
        });
        if ["corr", "regr", "skewness", "kurtosis"].iter().any(|name| example.starts_with(name)) {
            definition.any_case();
        }
        aliases.iter().fold(definition.doc(summary, example), |definition, alias| definition.alias(alias).any_case());
    }
    registry.rare(|registry| {
        registry
            .aggregate("avgWeighted", 2..=2, weighted_mean)
            .doc("The mean of values with weights.", "avgWeighted(7, 2)");
    });
    registry
        .aggregate("regr_count", 2..=2, |call| {
            let rows = feeding(count(), |states, groups, _| states.add(groups, &[]));
            call.finish(DataType::UInt64, rows).map(skip_nulls)
        })
        .any_case()
        .alias("regrCount")
        .handles_nulls()
        .doc("The number of rows where neither argument is NULL.", "regr_count(7, 8)");
    registry.rare(|registry| {
        registry
            .aggregate("simpleLinearRegression", 2..=2, |call| {
                const SLOPE: Formula = |m| (m[5] * m[0] - m[1] * m[3]) / (m[2] * m[0] - m[1] * m[1]);
                call.cast_to_floats(0..2)?;
                const INTERCEPT: Formula = |m| (m[3] - SLOPE(m) * m[1]) / m[0] + (m[Y_ORIGIN] - SLOPE(m) * m[X_ORIGIN]);
                let line = from_power_sums(Pairs, vec![SLOPE, INTERCEPT]);
                call.finish(DataType::named_tuple(vec!["k".into(), "b".into()], vec![DataType::Float64; 2]), line)
            })
            .doc("The slope and intercept of the least-squares line of (x, y).", "simpleLinearRegression(7, 8)");
    });
    let centered: [(&str, Formula); _] = [
        ("varPopStable(7)", population),
        ("varSampStable(7)", sample),
        ("stddevPopStable(7)", |m| population(m).sqrt()),
        ("stddevSampStable(7)", |m| sample(m).sqrt()),
        ("covarPopStable(7, 8)", COVARIANCE),
        ("covarSampStable(7, 8)", SAMPLE_COVARIANCE),
        ("corrStable(7, 8)", |m| joint_spread(m) / (first_spread(m) * second_spread(m)).sqrt()),
        ("covarPopMatrix(7, 8)", COVARIANCE),
        ("covarSampMatrix(7, 8)", SAMPLE_COVARIANCE),
        ("corrMatrix(7, 8)", correlation),
    ];
    for (example, formula) in centered {
        let arity = 1 + usize::from(example.contains(','));
        let is_matrix = example.contains("Matrix");
        let summary =
            if is_matrix { "For every pair of arguments." } else { "By Welford's method, which loses fewer digits." };
        let arity = if is_matrix { 1..=usize::MAX } else { arity..=arity };
        registry.aggregate(name_in(example), arity, move |call| stable(call, formula, is_matrix)).doc(summary, example);
    }
    registry.rare(|registry| {
        registry
            .aggregate("sumKahan", 1..=1, |call| {
                if call.type_of(0).as_decimal().is_some() {
                    return super::sums::bind_sum(call);
                }
                call.cast_to_floats(0..1)?;
                from_rows(call, DataType::Float64, |args, rows, out| {
                    let add = |(sum, lost): (f64, f64), value: &f64| {
                        (sum + (value - lost), (sum + (value - lost) - sum) - (value - lost))
                    };
                    out.number(args[0].as_slice::<f64>()[rows].iter().fold((0.0, 0.0), add).0)
                })
            })
            .doc("A sum of floats that makes up for rounding.", "sumKahan(0.1)");
    });
    type OfValues = fn(&[f64]) -> f64;
    let of_values: [(&str, OfValues, &str); _] = [
        ("product(7)", |values| values.iter().product(), "The product, as a float."),
        (
            "geomean(4)",
            |values| (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp(),
            "The geometric mean.",
        ),
        ("mad(7)", median_deviation, "The median distance from the median."),
    ];
    for (example, formula, summary) in of_values {
        let bind = move |call: &mut AggregateCall<'_>| {
            float_result(call)?;
            from_rows(call, DataType::Float64, move |args, rows, out| out.number(formula(&args[0].as_slice()[rows])))
        };
        registry.aggregate(name_in(example), 1..=1, bind).any_case().doc(summary, example);
    }
}

fn median_deviation(values: &[f64]) -> f64 {
    fn median(mut values: Vec<f64>) -> f64 {
        let middle = values.len() / 2;
        let is_even = values.len().is_multiple_of(2);
        let (below, &mut upper, _) = values.select_nth_unstable_by(middle, f64::total_cmp);
        if is_even { below.iter().copied().fold(f64::NEG_INFINITY, f64::max).midpoint(upper) } else { upper }
    }
    if values.is_empty() {
        return f64::NAN;
    }
    let center = median(values.to_vec());
    median(values.iter().map(|value| (value - center).abs()).collect())
}

fn determination(m: &[f64]) -> f64 {
    match (first_spread(m), second_spread(m)) {
        (0.0, other) if other > 0.0 => 1.0,
        (first, second) => joint_spread(m).powi(2) / (first * second),
    }
}

fn float_result(call: &mut AggregateCall<'_>) -> Result<DataType> {
    (0..call.args.len()).try_for_each(|position| call.require(position, DataType::is_number, "a number").map(drop))?;
    if call.args.len() > 1 && call.types().iter().any(|data_type| data_type.as_decimal().is_some()) {
        return Err(call.illegal_type(usize::from(call.type_of(0).as_decimal().is_none()), "an integer or a float"));
    }
    let is_single = call.types().iter().all(|data_type| *data_type == DataType::Float32);
    call.cast_to_floats(0..call.args.len())?;
    Ok(if is_single { DataType::Float32 } else { DataType::Float64 })
}

fn weighted_mean(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    (0..2).try_for_each(|position| call.require(position, DataType::is_number, "a number").map(drop))?;
    call.cast_to_floats(0..2)?;
    let parts = vec![(count(), 0..0), (sum(NumberKind::F64), 0..1), (sum(NumberKind::F64), 1..2)];
    let mean = combine(parts, |sums| Ok(pairwise(&sums[1], &sums[2], |total, weight| total / weight)));
    let of_products = feeding(mean, |states, groups, args| {
        let weights = args[1].flat();
        states.add(groups, &[pairwise(&args[0].flat(), &weights, |value, weight| value * weight), weights])
    });
    call.finish(DataType::Float64, of_products)
}

fn pairwise(first: &Column, second: &Column, operation: impl Fn(f64, f64) -> f64) -> Column {
    first.as_slice().iter().zip(second.as_slice()).map(|(&a, &b)| operation(a, b)).collect()
}

/// The count and the sums of [`Pairs`], of the deviations from the means.
pub(super) fn centered_sums(x: &[f64], y: &[f64]) -> [f64; 6] {
    let mut x_mean = 0.0;
    let mut y_mean = 0.0;
    x.iter().zip(y).fold([0.0; 6], |m, (x, y)| {
        let count = m[0] + 1.0;
        let x_step = x - x_mean;
        let y_step = y - y_mean;
        (x_mean, y_mean) = (x_mean + x_step / count, y_mean + y_step / count);
        [count, 0.0, m[2] + x_step * (x - x_mean), 0.0, m[4] + y_step * (y - y_mean), m[5] + x_step * (y - y_mean)]
    })
}

fn stable(call: &mut AggregateCall<'_>, formula: Formula, is_matrix: bool) -> Result<BoundAggregate> {
    float_result(call)?;
    let fewest_rows = if call.name.contains("Pop") { 1 } else { 2 };
    let result = if is_matrix { DataType::array(DataType::array(DataType::Float64)) } else { DataType::Float64 };
    from_rows(call, result, move |args, rows, out| {
        let of =
            |x: &Column, y: &Column| formula(&centered_sums(&x.as_slice()[rows.clone()], &y.as_slice()[rows.clone()]));
        if !is_matrix {
            return out.number(if rows.len() < fewest_rows {
                f64::INFINITY
            } else {
                of(&args[0], &args[args.len() - 1])
            });
        }
        for x in args {
            out.inner().append(&Column::array(vec![0, args.len() as u32], args.iter().map(|y| of(x, y)).collect()));
        }
        Ok(())
    })
}
