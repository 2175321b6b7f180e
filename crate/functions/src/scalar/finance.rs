//! Present values and rates of return of cash flows.

use headrace_columns::{DataType, Result, bail};

use super::arrays::element_type;
use crate::framework::Call;
use crate::framework::rowwise::{Row, name_in};
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    registry.family("Finance");
    for (example, arity, summary) in [
        ("financialNetPresentValue(0.1, [-100, 60, 60])", 2..=3, "The present value of yearly cash flows at a rate."),
        (
            "financialNetPresentValueExtended(0.1, [-100, 120], [toDate('2020-01-01'), toDate('2021-06-01')])",
            3..=4,
            "The present value of cash flows on given dates.",
        ),
        ("financialInternalRateOfReturn([-100, 60, 60])", 1..=2, "The rate at which the present value is zero."),
        (
            "financialInternalRateOfReturnExtended([-100, 120], [toDate('2020-01-01'), toDate('2021-06-01')])",
            2..=4,
            "That rate, for cash flows on given dates.",
        ),
    ] {
        registry.function(name_in(example), arity, bind).doc(summary, example);
    }
}

fn bind(call: &mut Call<'_>) -> Result<Expr> {
    let has_rate = call.name().contains("Present");
    let has_dates = call.name().ends_with("Extended");
    let flows_at = usize::from(has_rate);
    let mut year = 365.0;
    if has_dates && call.args.len() == 4 {
        year = match call.constant_string(3)?.as_str() {
            "ACT_365F" => 365.0,
            "ACT_365_25" => 365.25,
            other => bail!(BAD_ARGUMENTS, "The day count must be ACT_365F or ACT_365_25, not {other}"),
        };
    }
    let after_arrays = flows_at + 1 + usize::from(has_dates);
    for position in 0..call.args.len().min(3) {
        if !(flows_at..after_arrays).contains(&position) {
            call.require(position, DataType::is_number, "a number")?;
            call.cast(position, &DataType::Float64)?;
        } else if if position == flows_at { DataType::is_number } else { DataType::is_date }(&element_type(
            call, position,
        )?) {
            call.cast(position, &DataType::array(DataType::Float64))?;
        } else {
            return Err(call.illegal_types());
        }
    }
    call.by_row(DataType::Float64, move |row, out| {
        let flows = floats(row, flows_at);
        let option = (after_arrays < row.args.len().min(3)).then(|| row.get::<f64>(after_arrays));
        let years: Vec<f64> = match has_dates {
            true => floats(row, flows_at + 1).iter().map(|day| (day - floats(row, flows_at + 1)[0]) / year).collect(),
            false => (0..flows.len()).map(|at| at as f64 + f64::from(has_rate && option == Some(0.0))).collect(),
        };
        if years.len() != flows.len() {
            bail!(SIZES_OF_ARRAYS_DONT_MATCH, "There must be a date for each cash flow");
        }
        out.number(if has_rate {
            present_value(row.get(0), flows, &years)
        } else {
            rate(option.unwrap_or(0.1), flows, &years)
        })
    })
}

fn floats<'a>(row: &Row<'a>, position: usize) -> &'a [f64] {
    let (values, range) = row.elements(position);
    &values.as_slice()[range]
}

fn present_value(rate: f64, flows: &[f64], years: &[f64]) -> f64 {
    flows.iter().zip(years).fold(0.0, |sum, (flow, &years)| sum + flow / (1.0 + rate).powf(years))
}

/// Widens a bracket around the guess until the present value changes sign, and then halves it. NaN if it never does.
fn rate(guess: f64, flows: &[f64], years: &[f64]) -> f64 {
    let is_positive = |rate: f64| present_value(rate, flows, years) > 0.0;
    let candidates =
        (1..200).flat_map(|step| [1.1, 1.0 / 1.1].map(|factor: f64| (1.0 + guess) * factor.powi(step) - 1.0));
    let other = candidates.into_iter().find(|&rate| is_positive(rate) != is_positive(guess));
    let Some(mut other) = other else { return f64::NAN };
    if !years.is_sorted_by(|a, b| a < b) {
        return f64::NAN;
    }
    let mut same = guess;
    for _ in 0..100 {
        let middle = same.midpoint(other);
        *(if is_positive(middle) == is_positive(guess) { &mut same } else { &mut other }) = middle;
    }
    same
}
