//! Aggregates of a series of points or intervals.

use std::ops::Range;

use headrace_columns::{Column, DataType, Result, Value, bail};

use super::collected::from_rows;
use super::sorting::ascending;
use super::{AggregateCall, BoundAggregate};
use crate::Registry;
use crate::numeric::to_vec;

pub(super) fn register(registry: &mut Registry) {
    registry.family("Aggregates: series and intervals");
    registry
        .aggregate("deltaSum", 1..=1, delta_sum)
        .doc("The sum of the rises from one row to the next.", "deltaSum(arrayJoin([1, 3, 0, 2]))");
    registry
        .aggregate("deltaSumTimestamp", 2..=2, delta_sum)
        .doc("`deltaSum` in the order of a time.", "deltaSumTimestamp(1, 5)");
    registry
        .aggregate("boundingRatio", 2..=2, |call| {
            call.cast_to_floats(0..2)?;
            from_rows(call, DataType::Float64, |args, rows, out| {
                let [x, y] = pair(args, rows);
                let end =
                    |sign: f64| (0..x.len()).reduce(|best, at| if sign * x[at] > sign * x[best] { at } else { best });
                out.number(
                    end(-1.0)
                        .zip(end(1.0))
                        .map_or(f64::NAN, |(first, last)| (y[last] - y[first]) / (x[last] - x[first])),
                )
            })
        })
        .doc(
            "The slope from the leftmost point to the rightmost.",
            "SELECT boundingRatio(number, number * 2) FROM numbers(3)",
        );
    registry
        .aggregate("exponentialMovingAverage", 2..=2, |call| {
            let half_life = call.parameter_values(1, 1)?[0].as_f64().unwrap_or(f64::NAN);
            call.cast_to_floats(0..2)?;
            from_rows(call, DataType::Float64, move |args, rows, out| {
                let [values, times] = pair(args, rows);
                let decay = |elapsed: f64| (-elapsed / half_life).exp2();
                let add = |(sum, last): (f64, f64), (value, time): (f64, f64)| match time > last {
                    true => (sum * decay(time - last) + value, time),
                    false => (sum + value * decay(last - time), last),
                };
                out.number(values.into_iter().zip(times).fold((0.0, 0.0), add).0 / (1.0 / (1.0 - decay(1.0))))
            })
        })
        .doc(
            "A mean whose weights halve over a given time.",
            "SELECT exponentialMovingAverage(1)(1, number) FROM numbers(9)",
        );
    registry
        .aggregate("maxIntersections", 2..=2, intersections)
        .doc("The most intervals that overlap.", "SELECT maxIntersections(number, number + 2) FROM numbers(5)");
    registry.aggregate("maxIntersectionsPosition", 2..=2, intersections).doc(
        "Where the most intervals first overlap.",
        "SELECT maxIntersectionsPosition(number, number + 2) FROM numbers(5)",
    );
    registry
        .aggregate("intervalLengthSum", 2..=2, covered_length)
        .doc("The length that the intervals cover.", "SELECT intervalLengthSum(number, number + 2) FROM numbers(5)");
    registry
        .aggregate("rankCorr", 2..=2, |call| {
            call.cast_to_floats(0..2)?;
            from_rows(call, DataType::Float64, |args, rows, out| {
                let [x, y] = pair(args, rows);
                let (x, y): (Vec<f64>, Vec<f64>) =
                    x.iter().zip(y.iter()).filter(|(x, y)| !x.is_nan() && !y.is_nan()).map(|(x, y)| (*x, *y)).unzip();
                let size = x.len() as f64;
                let x = ranks(&x);
                let y = ranks(&y);
                let squares: f64 = x.iter().zip(y).map(|(x, y)| (x - y).powi(2)).sum();
                out.number(1.0 - 6.0 * squares / (size * (size * size - 1.0)))
            })
        })
        .doc("Spearman's rank correlation.", "SELECT rankCorr(number, -number) FROM numbers(5)");
    registry
        .aggregate("histogram", 1..=1, histogram)
        .doc("At most N adaptive bins, as (from, to, height).", "SELECT histogram(2)(number) FROM numbers(9)");
    registry
        .aggregate("largestTriangleThreeBuckets", 2..=2, downsample)
        .alias("lttb")
        .doc("N points that keep the shape of a line chart.", "SELECT lttb(3)(number, number % 4) FROM numbers(9)");
    registry
        .aggregate("sparkbar", 2..=2, sparkbar)
        .alias("sparkBar")
        .doc("A bar chart of (x, y) in N characters.", "SELECT sparkbar(5)(number, number) FROM numbers(5)");
}

pub(super) fn pair(args: &[Column], rows: Range<usize>) -> [Vec<f64>; 2] {
    [&args[0], &args[args.len() - 1]].map(|arg| to_vec(&arg.slice(rows.start, rows.len())))
}

fn is_point(data_type: &DataType) -> bool {
    data_type.is_native_number() || data_type.is_date() || matches!(data_type, DataType::DateTime(_))
}

/// How far `to` lies above `from`, exactly for integers.
fn rise(from: &Value, to: &Value) -> Value {
    match (from.as_i128(), to.as_i128()) {
        (Some(from), Some(to)) => Value::UInt((to - from).max(0) as u64),
        _ => Value::Float((to.as_f64().unwrap_or(0.0) - from.as_f64().unwrap_or(0.0)).max(0.0)),
    }
}

fn total(rises: impl Iterator<Item = Value>) -> Value {
    rises.fold(Value::UInt(0), |total, rise| match (&total, &rise) {
        (Value::UInt(total), Value::UInt(rise)) => Value::UInt(total.wrapping_add(*rise)),
        _ => Value::Float(total.as_f64().unwrap_or(0.0) + rise.as_f64().unwrap_or(0.0)),
    })
}

fn delta_sum(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    (0..call.args.len()).try_for_each(|position| call.require(position, is_point, "a number").map(drop))?;
    from_rows(call, call.type_of(0), |args, rows, out| {
        let order =
            if args.len() > 1 { ascending(&pair(args, rows.clone())[1]) } else { (0..rows.len() as u32).collect() };
        let value = |at: u32| args[0].value(rows.start + at as usize);
        out.0.push_value(&total(order.windows(2).map(|step| rise(&value(step[0]), &value(step[1])))));
        Ok(())
    })
}

fn require_intervals(call: &AggregateCall<'_>) -> Result<DataType> {
    let point_type = call.require(0, is_point, "a number or a time")?;
    if call.type_of(1) == point_type { Ok(point_type) } else { Err(call.illegal_type(1, "of the type of the first")) }
}

/// The ends of a group's intervals, then their starts; and the order of all, with an end before an equal start.
fn endpoints(args: &[Column], rows: &Range<usize>) -> (Column, Vec<u32>) {
    let points = Column::concat(&[1, 0].map(|side| args[side].slice(rows.start, rows.len())));
    let order = super::sorting::sorted_rows(&points);
    (points, order)
}

fn intersections(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let point_type = require_intervals(call)?;
    let gives_position = call.name.ends_with("Position");
    from_rows(call, if gives_position { point_type } else { DataType::UInt64 }, move |args, rows, out| {
        let (points, order) = endpoints(args, &rows);
        let mut open = 0;
        let mut most = 0;
        let mut position = Value::Null;
        for point in order.into_iter().map(|point| point as usize) {
            open += if point < rows.len() { -1 } else { 1 };
            if open > most {
                (most, position) = (open, points.value(point));
            }
        }
        out.0.push_value(&if gives_position { position } else { Value::Int(most) });
        Ok(())
    })
}

fn covered_length(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let result = if require_intervals(call)?.is_float() { DataType::Float64 } else { DataType::UInt64 };
    from_rows(call, result, |args, rows, out| {
        // Whichever of an interval's two points comes first opens it.
        let (points, order) = endpoints(args, &rows);
        let mut is_open = vec![false; rows.len()];
        let mut open = 0;
        let covered = order.windows(2).filter(|step| {
            let interval = &mut is_open[step[0] as usize % rows.len()];
            *interval = !*interval;
            open += if *interval { 1 } else { -1 };
            open > 0
        });
        out.0.push_value(&total(
            covered.map(|step| rise(&points.value(step[0] as usize), &points.value(step[1] as usize))),
        ));
        Ok(())
    })
}

/// From 1; equal values share the mean of their ranks.
pub(super) fn ranks(values: &[f64]) -> Vec<f64> {
    let mut ranks = vec![0.0; values.len()];
    let mut before = 0.0;
    for tied in ascending(values).chunk_by(|&a, &b| values[a as usize] == values[b as usize]) {
        tied.iter().for_each(|&at| ranks[at as usize] = before + (tied.len() as f64 + 1.0) / 2.0);
        before += tied.len() as f64;
    }
    ranks
}

/// Joins the closest neighbours among (mean, weight) bins until few enough are left.
fn compress(bins: &mut Vec<(f64, f64)>, most: usize) {
    *bins = ascending(&bins.iter().map(|bin| bin.0).collect::<Vec<_>>()).iter().map(|&at| bins[at as usize]).collect();
    while bins.len() > most {
        let gap = |at: usize| bins[at + 1].0 - bins[at].0;
        let at = (1..bins.len() - 1).fold(0, |best, at| if gap(at) < gap(best) { at } else { best });
        let right = bins.remove(at + 1);
        join(&mut bins[at], right);
    }
}

fn join(left: &mut (f64, f64), right: (f64, f64)) {
    *left = (left.0 + right.1 * (right.0 - left.0) / (left.1 + right.1), left.1 + right.1);
}

fn histogram(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let Some(most @ 1..=250) = call.parameter_values(1, 1)?[0].as_u64().map(|most| most as usize) else {
        bail!(PARAMETER_OUT_OF_BOUND, "A histogram has from 1 to 250 bins");
    };
    call.cast_to_floats(0..1)?;
    from_rows(call, DataType::array(DataType::tuple(vec![DataType::Float64; 3])), move |args, rows, out| {
        let values = &args[0].as_slice::<f64>()[rows];
        if !values.iter().all(|value| value.is_finite()) {
            bail!(INCORRECT_DATA, "A histogram cannot hold an infinity or NaN");
        }
        let mut bins = Vec::new();
        for &value in values {
            bins.push((value, 1.0));
            if bins.len() >= 2 * most {
                compress(&mut bins, most);
            }
        }
        compress(&mut bins, most);
        bins.dedup_by(|right, left| (right.0 == left.0).then(|| join(left, *right)).is_some());
        let min_or_max = |pick: fn(f64, f64) -> f64| values.iter().copied().reduce(pick).unwrap_or(0.0);
        for (at, &(mean, weight)) in bins.iter().enumerate() {
            let (before, after) = (bins.get(at.wrapping_sub(1)), bins.get(at + 1));
            let from = before.map_or_else(|| min_or_max(f64::min), |other| (mean + other.0) / 2.0);
            let to = after.map_or_else(|| min_or_max(f64::max), |other| (mean + other.0) / 2.0);
            let smoothed = |other: Option<&(f64, f64)>| other.map_or(weight, |other| (other.1 + weight * 3.0) / 4.0);
            let height = (smoothed(before) + smoothed(after)) / 2.0;
            out.inner().push_value(&Value::Tuple([from, to, height].map(Value::Float).to_vec()));
        }
        Ok(())
    })
}

fn downsample(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let parameters = call.parameter_values(1, 1)?;
    let wanted = call.size_parameter(&parameters, 0)?.map_or(0, |wanted| wanted.min(u32::MAX.into()) as usize);
    for position in 0..2 {
        if !call.type_of(position).is_temporal() {
            call.cast_to_floats(position..position + 1)?;
        }
    }
    from_rows(call, DataType::array(DataType::tuple(call.types())), move |args, rows, out| {
        let [x, y] = pair(args, rows.clone());
        let mut order: Vec<usize> = ascending(&x).into_iter().map(|at| at as usize).collect();
        order.retain(|&at| !x[at].is_nan() && !y[at].is_nan());
        if order.len() > wanted {
            let size = (order.len() - 2) as f64 / (wanted as f64 - 2.0);
            let mut kept = vec![order[0]];
            let bucket = |number: usize| {
                &order[1 + (number as f64 * size) as usize..order.len().min(1 + ((number + 1) as f64 * size) as usize)]
            };
            for number in 0..wanted.saturating_sub(2) {
                let last = kept[number];
                let next = bucket(number + 1);
                let [next_x, next_y] =
                    [&x, &y].map(|axis| next.iter().map(|&at| axis[at]).sum::<f64>() / next.len() as f64);
                let area =
                    |at: usize| ((x[last] - next_x) * (y[at] - y[last]) - (x[last] - x[at]) * (next_y - y[last])).abs();
                kept.extend(
                    bucket(number).iter().copied().reduce(|best, at| if area(at) > area(best) { at } else { best }),
                );
            }
            if wanted > 1 {
                kept.extend(order.last());
            }
            order = kept;
        }
        let chosen: Vec<u32> = order.iter().map(|at| (rows.start + at) as u32).collect();
        out.inner().append(&Column::tuple(args.iter().map(|arg| arg.take(&chosen)).collect(), chosen.len()));
        Ok(())
    })
}

fn sparkbar(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    const BARS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
    let parameters = call.parameter_values(1, 3)?;
    let Some(width @ 2..=1024) = parameters[0].as_u64().map(|width| width as usize) else {
        bail!(BAD_ARGUMENTS, "A sparkbar is from 2 to 1024 characters wide");
    };
    let bounds = parameters.get(1).and_then(Value::as_f64).zip(parameters.get(2).and_then(Value::as_f64));
    call.require(0, |data_type| is_point(data_type) && !data_type.is_float(), "an integer or a time")?;
    let is_whole = call.require(1, DataType::is_native_number, "a number")?.is_integer();
    let rounded = move |height: f64| if is_whole { height.trunc() } else { height };
    from_rows(call, DataType::String, move |args, rows, out| {
        let [x, y] = pair(args, rows);
        let mut order = ascending(&x);
        order.retain(|&at| {
            y[at as usize] > 0.0 && bounds.is_none_or(|(from, to)| (from..=to).contains(&x[at as usize]))
        });
        let Some((&first, &last)) = order.first().zip(order.last()) else { return Ok(()) };
        let (from, to) = bounds.unwrap_or((x[first as usize], x[last as usize]));
        let mut buckets = vec![(0.0, 0.0); width];
        for same in order.chunk_by(|&a, &b| x[a as usize] == x[b as usize]) {
            let bucket = &mut buckets
                [((width as f64 / (to - from + 1.0) * (x[same[0] as usize] - from)) as usize).min(width - 1)];
            *bucket = (bucket.0 + same.iter().map(|&at| y[at as usize]).sum::<f64>(), bucket.1 + 1.0);
        }
        let heights = buckets.iter().map(|&(sum, count): &(f64, f64)| rounded(sum / count.max(1.0)));
        let highest = heights.clone().fold(0.0, f64::max);
        let mut levels = heights.map(|height| if height > 0.0 { (height * 7.0 / highest) as usize + 1 } else { 0 });
        levels.try_for_each(|level| out.write(BARS[level.min(8)].as_bytes()))
    })
}
