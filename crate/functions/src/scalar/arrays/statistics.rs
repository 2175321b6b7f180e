//! Statistics of arrays of numbers: how well scores predict labels, and the shape of a series.

use headrace_columns::{DataType, Result, Value, bail};

use crate::aggregate::ascending;
use crate::framework::Call;
use crate::framework::rowwise::Row;
use crate::{Expr, Registry};

fn floats_type() -> DataType {
    DataType::array(DataType::Float64)
}

pub(super) fn register(registry: &mut Registry) {
    registry
        .function("arrayROCAUC", 2..=4, |call| area_under_curve(call, true))
        .alias("arrayAUC")
        .doc("The area under the ROC curve of scores and labels.", "arrayROCAUC([0.1, 0.4, 0.8], [0, 1, 1])");
    registry
        .function("arrayAUCPR", 2..=3, |call| area_under_curve(call, false))
        .alias("arrayPRAUC")
        .doc("The area under the curve of precision and recall.", "arrayAUCPR([0.1, 0.4, 0.8], [0, 1, 1])");
    registry.function("arrayNormalizedGini", 2..=2, gini).doc(
        "The Gini coefficient of predictions, that of the labels, and their quotient.",
        "arrayNormalizedGini([0.9, 0.3], [3, 1])",
    );
    registry.function("seriesOutliersDetectTukey", 1..=4, outliers).doc(
        "How far each value lies beyond Tukey's fences. Their two percentiles and their factor may follow.",
        "seriesOutliersDetectTukey([1, 2, 3, 4, 100, 5, 6])",
    );
    registry.function("arrayAutocorrelation", 1..=2, autocorrelation).doc(
        "The correlation of a series with itself at each lag from 0, or at so many.",
        "arrayAutocorrelation([1, 2, 3, 4, 5])",
    );
}

fn as_floats(call: &mut Call<'_>, positions: impl IntoIterator<Item = usize>) -> Result<()> {
    positions.into_iter().try_for_each(|position| {
        let is_numeric =
            |element: &DataType| element.is_number() || element.as_enum().is_some() || *element == DataType::Nothing;
        if !call.type_of(position).as_array().is_some_and(is_numeric) {
            return Err(call.illegal_type(position, "an array of numbers"));
        }
        call.cast(position, &floats_type())
    })
}

fn floats<'a>(row: &Row<'a>, position: usize) -> &'a [f64] {
    let (values, range) = row.elements(position);
    &values.as_slice()[range]
}

fn pairs<'a>(row: &Row<'a>) -> Result<[&'a [f64]; 2]> {
    if floats(row, 0).len() != floats(row, 1).len() {
        bail!(BAD_ARGUMENTS, "There must be as many labels as scores");
    }
    Ok([floats(row, 0), floats(row, 1)])
}

/// A last array makes it one part of a larger area: it has the positives and the negatives with higher scores, and then
/// the number of all positives, and for ROC that of all negatives.
fn area_under_curve(call: &mut Call<'_>, is_roc: bool) -> Result<Expr> {
    let offsets = Some(2 + usize::from(is_roc)).filter(|&position| position < call.args.len());
    as_floats(call, [0, 1].into_iter().chain(offsets))?;
    let scales = !is_roc || call.args.len() < 3 || call.constant_integer(2)? != 0;
    call.by_row(DataType::Float64, move |row, out| {
        let [scores, labels] = pairs(row)?;
        let given = offsets.map_or(&[0.0; 4][..3 + usize::from(is_roc)], |position| floats(row, position));
        if given.len() != 3 + usize::from(is_roc) || given.iter().any(|count| *count < 0.0) {
            bail!(BAD_ARGUMENTS, "The offsets must be {} counts", 3 + usize::from(is_roc));
        }
        let mut area = 0.0;
        let mut hits = given[0];
        let mut misses = given[1];
        for tied in ascending(scores).chunk_by(|&a, &b| scores[a as usize] == scores[b as usize]).rev() {
            let new_hits = tied.iter().filter(|&&at| labels[at as usize] > 0.0).count() as f64;
            let new_misses = tied.len() as f64 - new_hits;
            (hits, misses) = (hits + new_hits, misses + new_misses);
            area += if is_roc { new_misses * (hits - new_hits / 2.0) } else { hits / (hits + misses) * new_hits };
        }
        out.number(match is_roc {
            true if !scales => area,
            true => area / hits.max(given[2]) / misses.max(given[3]),
            false => area / hits.max(given[2]).max(1.0),
        })
    })
}

fn gini(call: &mut Call<'_>) -> Result<Expr> {
    as_floats(call, [0, 1])?;
    call.by_row(DataType::tuple(vec![DataType::Float64; 3]), |row, out| {
        let [predicted, labels] = pairs(row)?;
        let count = labels.len() as f64;
        let total = labels.iter().sum::<f64>();
        let coefficient = |keys: &[f64]| {
            let order = ascending(&keys.iter().map(|key| -key).collect::<Vec<f64>>());
            let shares = order.iter().scan(0.0, |sum, &at| {
                *sum += labels[at as usize];
                Some(*sum / total)
            });
            (shares.sum::<f64>() - (count + 1.0) / 2.0) / count
        };
        let found = coefficient(predicted);
        let best = coefficient(labels);
        out.0.push_value(&Value::Tuple([found, best, found / best].map(Value::Float).into()));
        Ok(())
    })
}

fn outliers(call: &mut Call<'_>) -> Result<Expr> {
    if !matches!(call.args.len(), 1 | 4) {
        bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The function {} takes 1 or 4 arguments", call.name());
    }
    as_floats(call, [0])?;
    call.coerce("_f")?;
    call.by_row(floats_type(), |row, out| {
        let values = floats(row, 0);
        let [low, high, factor] =
            if row.args.len() > 1 { [1, 2, 3].map(|at| row.get::<f64>(at)) } else { [0.25, 0.75, 1.5] };
        if values.len() < 4
            || [low, high].iter().any(|level| !(0.02..=0.98).contains(level))
            || !(0.0..).contains(&factor)
        {
            bail!(
                BAD_ARGUMENTS,
                "Tukey's fences need four values, percentiles from 0.02 to 0.98, and a factor that is not negative"
            );
        }
        let order = ascending(values);
        let [first, third] = [low, high].map(|level| {
            let (rank, at) = (values.len() as f64 * level, |rank: f64| values[order[rank as usize] as usize]);
            if rank.fract() == 0.0 { (at(rank - 1.0) + at(rank)) / 2.0 } else { at(rank.floor()) }
        });
        let reach = factor * (third - first);
        values
            .iter()
            .try_for_each(|value| out.number((value - (first - reach)).min(0.0) + (value - (third + reach)).max(0.0)))
    })
}

fn autocorrelation(call: &mut Call<'_>) -> Result<Expr> {
    as_floats(call, [0])?;
    call.coerce("_i")?;
    call.by_row(floats_type(), |row, out| {
        let values = floats(row, 0);
        let Ok(lags) = row.optional_int(1).map_or(Ok(values.len()), usize::try_from) else {
            bail!(BAD_ARGUMENTS, "The number of lags is negative")
        };
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let covariance =
            |lag: usize| values.iter().zip(&values[lag..]).map(|(a, b)| (a - mean) * (b - mean)).sum::<f64>();
        let variance = covariance(0);
        (0..lags.min(values.len()))
            .try_for_each(|lag| headrace_columns::watch::check().and_then(|()| out.number(covariance(lag) / variance)))
    })
}
