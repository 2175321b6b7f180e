//! The ways to read a quantile off sorted values, which groups, window frames and digests share.

use headrace_columns::{Column, DataType, NumberKind};

use super::sorting::{ascending, sorted_rows};
use crate::numeric::{convert, to_vec};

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

/// What a call asks for. Its results are worked out as floats.
pub(super) struct Quantiles {
    pub method: Method,
    pub levels: Vec<f64>,
    pub is_list: bool,
    pub picks_value: bool,
    pub kind: NumberKind,
    pub value_type: DataType,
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
    pub fn append(self, values: &mut [f64], weights: Option<&[f64]>, levels: &[f64], out: &mut Vec<f64>) {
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
