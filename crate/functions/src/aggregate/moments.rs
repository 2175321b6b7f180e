//! Variance, covariance, regression and their kin, from sums of powers.

use headrace_columns::{Column, DataType, NumberKind, Result};

use super::adapter::feeding;
use super::collected::from_rows;
use super::combinators::skip_nulls;
use super::states::{Function, combine};
use super::sums::{count, sum};
use super::{AggregateCall, BoundAggregate};
use crate::Registry;
use crate::numeric::convert;
use crate::scalar::rowwise::name_in;

/// The powers of the first and the last argument in each sum.
type Powers = &'static [(i32, i32)];
/// From the count, followed by those sums.
type Formula = fn(&[f64]) -> f64;

const SQUARES: Powers = &[(1, 0), (2, 0)];
const FOURTHS: Powers = &[(1, 0), (2, 0), (3, 0), (4, 0)];
const PAIRS: Powers = &[(1, 0), (2, 0), (0, 1), (0, 2), (1, 1)];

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

fn correlation(m: &[f64]) -> f64 {
    (m[0] * m[5] - m[1] * m[3]) / ((m[0] * m[2] - m[1] * m[1]) * (m[0] * m[4] - m[3] * m[3])).sqrt()
}

const COVARIANCE: Formula = |m| joint_spread(m) / m[0];
const SAMPLE_COVARIANCE: Formula = |m| joint_spread(m) / (m[0] - 1.0);
/// Of the first argument on the second.
const SLOPE: Formula = |m| joint_spread(m) / second_spread(m);

pub(super) fn register(registry: &mut Registry) {
    registry.family("Aggregates: statistics");
    let table: [(&str, &[&str], Powers, Formula, &str); _] = [
        ("varPop(7)", &["VAR_POP"], SQUARES, population, "The variance of a population."),
        ("varSamp(7)", &["VAR_SAMP"], SQUARES, sample, "The variance of a sample."),
        ("stddevPop(7)", &["STDDEV_POP", "STD"], SQUARES, |m| population(m).sqrt(), "The root of `varPop`."),
        ("stddevSamp(7)", &["STDDEV_SAMP", "STDDEV"], SQUARES, |m| sample(m).sqrt(), "The root of `varSamp`."),
        ("skewPop(7)", &[], FOURTHS, |m| standardized(third(m), population(m), 1.5), "The skewness of a population."),
        ("skewSamp(7)", &[], FOURTHS, |m| standardized(third(m), sample(m), 1.5), "The skewness of a sample."),
        ("kurtPop(7)", &[], FOURTHS, |m| standardized(fourth(m), population(m), 2.0), "The kurtosis of a population."),
        ("kurtSamp(7)", &[], FOURTHS, |m| standardized(fourth(m), sample(m), 2.0), "The kurtosis of a sample."),
        ("covarPop(7, 8)", &["COVAR_POP"], PAIRS, COVARIANCE, "The covariance of a population."),
        ("covarSamp(7, 8)", &["COVAR_SAMP"], PAIRS, SAMPLE_COVARIANCE, "The covariance of a sample."),
        ("corr(7, 8)", &[], PAIRS, correlation, "Pearson's correlation coefficient."),
        ("avgWeighted(7, 2)", &[], &[(1, 1), (0, 1)], |m| m[1] / m[2], "The mean of values with weights."),
        ("regr_avgx(7, 8)", &["regrAvgX"], PAIRS, |m| m[3] / m[0], "The mean of the second argument."),
        ("regr_avgy(7, 8)", &["regrAvgY"], PAIRS, |m| m[1] / m[0], "The mean of the first argument."),
        ("regr_sxx(7, 8)", &["regrSXX"], PAIRS, second_spread, "The squared deviations of the second argument."),
        ("regr_syy(7, 8)", &["regrSYY"], PAIRS, first_spread, "The squared deviations of the first argument."),
        ("regr_sxy(7, 8)", &["regrSXY"], PAIRS, joint_spread, "The sum of the products of the deviations."),
        ("regr_slope(7, 8)", &["regrSlope"], PAIRS, SLOPE, "The slope of the least-squares line of (y, x)."),
        ("regr_intercept(7, 8)", &["regrIntercept"], PAIRS, |m| (m[1] - SLOPE(m) * m[3]) / m[0], "Its intercept."),
        ("regr_r2(7, 8)", &["regrR2"], PAIRS, determination, "The share of the variance that the line explains."),
    ];
    for (example, aliases, powers, formula, summary) in table {
        let arity = 1 + usize::from(example.contains(','));
        let definition = registry.aggregate(name_in(example), arity..=arity, move |call| {
            let result = float_result(call)?;
            let kind = result.number_kind().unwrap_or(NumberKind::F64);
            call.finish(result, moments(powers, vec![formula], move |mut results| convert(&results.remove(0), kind)))
        });
        if name_in(example) == "corr" {
            definition.any_case();
        }
        aliases.iter().fold(definition.doc(summary, example), |definition, alias| definition.alias(alias).any_case());
    }
    registry
        .aggregate("regr_count", 2..=2, |call| {
            let rows = feeding(count(), |states, groups, _| states.add(groups, &[]));
            call.finish(DataType::UInt64, rows).map(skip_nulls)
        })
        .alias("regrCount")
        .handles_nulls()
        .doc("The number of rows where neither argument is NULL.", "regr_count(7, 8)");
    registry
        .aggregate("simpleLinearRegression", 2..=2, |call| {
            const SLOPE: Formula = |m| (m[5] * m[0] - m[1] * m[3]) / (m[2] * m[0] - m[1] * m[1]);
            call.cast_to_floats(0..2)?;
            let line = moments(PAIRS, vec![SLOPE, |m| (m[3] - SLOPE(m) * m[1]) / m[0]], |both| {
                Column::tuple(both.clone(), both[0].len())
            });
            call.finish(DataType::named_tuple(vec!["k".into(), "b".into()], vec![DataType::Float64; 2]), line)
        })
        .doc("The slope and intercept of the least-squares line of (x, y).", "simpleLinearRegression(7, 8)");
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
        let (arity, is_matrix) = (1 + usize::from(example.contains(',')), example.contains("Matrix"));
        let summary =
            if is_matrix { "For every pair of arguments." } else { "By Welford's method, which loses fewer digits." };
        let arity = if is_matrix { 1..=usize::MAX } else { arity..=arity };
        registry.aggregate(name_in(example), arity, move |call| stable(call, formula, is_matrix)).doc(summary, example);
    }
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
}

fn determination(m: &[f64]) -> f64 {
    match (first_spread(m), second_spread(m)) {
        (0.0, other) if other > 0.0 => 1.0,
        (first, second) => joint_spread(m).powi(2) / (first * second),
    }
}

fn float_result(call: &mut AggregateCall<'_>) -> Result<DataType> {
    (0..call.args.len()).try_for_each(|position| call.require(position, DataType::is_number, "a number").map(drop))?;
    if call.args.len() > 1 && call.name != "avgWeighted" && call.types().iter().any(|own| own.as_decimal().is_some()) {
        return Err(call.illegal_type(usize::from(call.type_of(0).as_decimal().is_none()), "an integer or a float"));
    }
    let is_single = call.types().iter().all(|own| *own == DataType::Float32) && call.name != "avgWeighted";
    call.cast_to_floats(0..call.args.len())?;
    Ok(if is_single { DataType::Float32 } else { DataType::Float64 })
}

fn moments(
    powers: Powers,
    formulas: Vec<Formula>,
    finish: impl Fn(Vec<Column>) -> Column + Send + Sync + 'static,
) -> Function {
    let sums = (0..powers.len()).map(|term| (sum(NumberKind::F64), term..term + 1));
    let results = combine([(count(), 0..0)].into_iter().chain(sums).collect(), move |parts| {
        let (counts, mut values) = (parts[0].as_slice::<u64>(), Vec::new());
        let mut of_group = |formula: Formula, group: usize| {
            values.clear();
            values.push(counts[group] as f64);
            values.extend(parts[1..].iter().map(|sums| sums.as_slice::<f64>()[group]));
            formula(&values)
        };
        Ok(finish(
            formulas.iter().map(|&formula| (0..counts.len()).map(|group| of_group(formula, group)).collect()).collect(),
        ))
    });
    feeding(results, move |states, groups, args| {
        let (x, y) = (args[0].flat(), args[args.len() - 1].flat());
        let times = |product: Column, factor: &Column| -> Column {
            product.as_slice::<f64>().iter().zip(factor.as_slice::<f64>()).map(|(a, b)| a * b).collect()
        };
        let term = |&(of_x, of_y): &(i32, i32)| {
            let mut factors = (0..of_x).map(|_| &x).chain((0..of_y).map(|_| &y));
            factors.next().map(|first| factors.fold(first.clone(), times))
        };
        states.add(groups, &powers.iter().filter_map(term).collect::<Vec<_>>())
    })
}

/// The count and the sums of [`PAIRS`], of the deviations from the means.
pub(super) fn centered_sums(x: &[f64], y: &[f64]) -> [f64; 6] {
    let (mut x_mean, mut y_mean) = (0.0, 0.0);
    x.iter().zip(y).fold([0.0; 6], |m, (x, y)| {
        let (count, x_step, y_step) = (m[0] + 1.0, x - x_mean, y - y_mean);
        (x_mean, y_mean) = (x_mean + x_step / count, y_mean + y_step / count);
        [count, 0.0, m[2] + x_step * (x - x_mean), 0.0, m[4] + y_step * (y - y_mean), m[5] + x_step * (y - y_mean)]
    })
}

fn stable(call: &mut AggregateCall<'_>, formula: Formula, is_matrix: bool) -> Result<BoundAggregate> {
    float_result(call)?;
    let result = if is_matrix { DataType::array(DataType::array(DataType::Float64)) } else { DataType::Float64 };
    from_rows(call, result, move |args, rows, out| {
        let of =
            |x: &Column, y: &Column| formula(&centered_sums(&x.as_slice()[rows.clone()], &y.as_slice()[rows.clone()]));
        if !is_matrix {
            return out.number(of(&args[0], &args[args.len() - 1]));
        }
        for x in args {
            out.inner().append(&Column::array(vec![0, args.len() as u32], args.iter().map(|y| of(x, y)).collect()));
        }
        Ok(())
    })
}
