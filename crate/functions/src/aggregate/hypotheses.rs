//! Statistical tests. Each takes values, and the number of the sample that each belongs to.

use headrace_columns::{DataType, Result, Value, bail};
use libm::{erfc, lgamma};

use super::collected::from_rows;
use super::moments::centered_sums;
use super::series::{pair, ranks};
use super::{AggregateCall, BoundAggregate};
use crate::Registry;

pub(super) fn register(registry: &mut Registry) {
    registry.aggregate("studentTTest", 2..=2, |call| test(call, "t_statistic", |samples| t_test(samples, true))).doc(
        "Student's t-test of two samples: the statistic and the p-value.",
        "SELECT studentTTest(number, number % 2) FROM numbers(10)",
    );
    registry.aggregate("welchTTest", 2..=2, |call| test(call, "t_statistic", |samples| t_test(samples, false))).doc(
        "The t-test for samples whose variances differ.",
        "SELECT welchTTest(number, number % 2) FROM numbers(10)",
    );
    registry
        .aggregate("analysisOfVariance", 2..=2, |call| test(call, "f_statistic", f_test))
        .alias("anova")
        .any_case()
        .doc("One-way analysis of variance.", "SELECT analysisOfVariance(number, number % 3) FROM numbers(10)");
    registry.aggregate("studentTTestOneSample", 2..=2, one_sample).doc(
        "Student's t-test of one sample against a mean.",
        "SELECT studentTTestOneSample(number, 3) FROM numbers(10)",
    );
    registry.aggregate("mannWhitneyUTest", 2..=2, rank_test).doc(
        "The Mann-Whitney rank test: 'two-sided', 'greater' or 'less'.",
        "SELECT mannWhitneyUTest('less')(number, number % 2) FROM numbers(10)",
    );
}

fn test(
    call: &mut AggregateCall<'_>,
    statistic: &str,
    compute: impl Fn(&[Vec<f64>]) -> [f64; 2] + Send + Sync + 'static,
) -> Result<BoundAggregate> {
    const MAX_SAMPLES: f64 = (1 << 20) as f64;
    call.cast_to_floats(0..2)?;
    let has_two_samples = call.name != "analysisOfVariance";
    let result = DataType::named_tuple(vec![statistic.into(), "p_value".into()], vec![DataType::Float64; 2]);
    from_rows(call, result, move |args, rows, out| {
        let [values, numbers] = pair(args, rows);
        let mut samples = vec![Vec::new(); 2];
        for (value, number) in values.into_iter().zip(numbers) {
            let number = if has_two_samples { f64::from(number != 0.0) } else { number };
            if !(0.0..MAX_SAMPLES).contains(&number) {
                bail!(BAD_ARGUMENTS, "Samples are numbered from 0 to below {MAX_SAMPLES}");
            }
            samples.resize(samples.len().max(number as usize + 1), Vec::new());
            samples[number as usize].push(value);
        }
        out.0.push_value(&Value::Tuple(compute(&samples).map(Value::Float).to_vec()));
        Ok(())
    })
}

struct Summary {
    size: f64,
    mean: f64,
    /// The sum of the squared deviations from the mean.
    squares: f64,
}

fn summary(sample: &[f64]) -> Summary {
    let size = sample.len() as f64;
    Summary { size, mean: sample.iter().sum::<f64>() / size, squares: centered_sums(sample, sample)[2] }
}

fn t_test(samples: &[Vec<f64>], shares_variance: bool) -> [f64; 2] {
    let Summary { size: m, mean: first_mean, squares: first_squares } = summary(&samples[0]);
    let Summary { size: n, mean: second_mean, squares: second_squares } = summary(&samples[1]);
    let (error, freedom) = if shares_variance {
        ((first_squares + second_squares) / (m + n - 2.0) * (1.0 / m + 1.0 / n), m + n - 2.0)
    } else {
        let (first, second) = (first_squares / (m - 1.0) / m, second_squares / (n - 1.0) / n);
        (first + second, (first + second).powi(2) / (first * first / (m - 1.0) + second * second / (n - 1.0)))
    };
    match (first_mean - second_mean) / error.sqrt() {
        t if t.is_finite() => [t, incomplete_beta(freedom / (freedom + t * t), freedom / 2.0, 0.5)],
        _ => [f64::NAN; 2],
    }
}

fn f_test(samples: &[Vec<f64>]) -> [f64; 2] {
    let Summary { size, mean, .. } = summary(&samples.concat());
    let (between, within) =
        samples.iter().map(|sample| summary(sample)).fold((0.0, 0.0), |(between, within), group| {
            (between + group.size * (group.mean - mean).powi(2), within + group.squares)
        });
    let upper = samples.len() as f64 - 1.0;
    let lower = size - samples.len() as f64;
    match between / upper / (within / lower) {
        f if f.is_finite() => [f, incomplete_beta(lower / (lower + upper * f), lower / 2.0, upper / 2.0)],
        _ => [f64::NAN; 2],
    }
}

fn one_sample(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    call.cast_to_floats(0..2)?;
    let result = DataType::named_tuple(vec!["t_statistic".into(), "p_value".into()], vec![DataType::Float64; 2]);
    from_rows(call, result, |args, rows, out| {
        let [values, means] = pair(args, rows);
        let Summary { size, mean, squares } = summary(&values);
        let t = (mean - means.first().unwrap_or(&f64::NAN)) / (squares / (size - 1.0) / size).sqrt();
        let outcome = if t.is_finite() {
            [t, incomplete_beta((size - 1.0) / (size - 1.0 + t * t), (size - 1.0) / 2.0, 0.5)]
        } else {
            [f64::NAN; 2]
        };
        out.0.push_value(&Value::Tuple(outcome.map(Value::Float).to_vec()));
        Ok(())
    })
}

fn rank_test(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let parameters = call.parameter_values(0, 2)?;
    let side = match parameters.first().map_or(Some("two-sided"), Value::as_str) {
        Some("two-sided") => 0.0,
        Some("less") => 1.0,
        Some("greater") => -1.0,
        _ => bail!(BAD_ARGUMENTS, "The alternative must be 'two-sided', 'greater' or 'less'"),
    };
    let continuity = if parameters.get(1).and_then(Value::as_u64) == Some(0) { 0.0 } else { 0.5 };
    test(call, "u_statistic", move |samples| {
        let m = samples[0].len() as f64;
        let n = samples[1].len() as f64;
        let ranks = ranks(&samples.concat());
        let u = ranks[..samples[0].len()].iter().sum::<f64>() - m * (m + 1.0) / 2.0;
        // The spread of the ranks themselves accounts for ties.
        let deviation = (m * n * summary(&ranks).squares / (m + n) / (m + n - 1.0)).sqrt();
        let excess = m * n / 2.0 - u;
        let tail = |excess: f64| erfc(excess / deviation / std::f64::consts::SQRT_2);
        [u, if side == 0.0 { tail((excess.abs() - continuity).abs()) } else { tail(side * excess - continuity) / 2.0 }]
    })
}

/// The regularized incomplete beta function, from its continued fraction by Lentz's method.
fn incomplete_beta(x: f64, a: f64, b: f64) -> f64 {
    if x > (a + 1.0) / (a + b + 2.0) {
        return 1.0 - incomplete_beta(1.0 - x, b, a);
    }
    let mut fraction = 1.0;
    let mut upper = 1.0;
    let mut lower = 0.0;
    for step in 1..10_000 {
        let m = f64::from(step / 2);
        let k = f64::from(step);
        let term = x * if step % 2 == 0 { m * (b - m) } else { -(a + m) * (a + b + m) } / ((a + k - 1.0) * (a + k));
        (upper, lower) = (1.0 + term / upper, 1.0 / (1.0 + term * lower));
        fraction *= upper * lower;
        if (upper * lower - 1.0).abs() < 1e-16 {
            break;
        }
    }
    (lgamma(a + b) - lgamma(a) - lgamma(b) + a * x.ln() + b * (1.0 - x).ln()).exp() / a / fraction
}
