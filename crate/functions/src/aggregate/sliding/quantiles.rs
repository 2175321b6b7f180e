//! Quantiles over the frames of a window.

use std::ops::Range;
use std::sync::Arc;

use headrace_columns::Column;

use super::{Ranked, Sliding};
use crate::aggregate::quantile_methods::{Method, Quantiles};
use crate::aggregate::sorting::ascending;
use crate::numeric::to_vec;

/// No method looks further than this many values to either side of the level.
const NEIGHBOURS: usize = 2;

struct SlidingQuantiles {
    quantiles: Arc<Quantiles>,
    values: Column,
    order: Option<Vec<u32>>,
    /// The number at each place of `ranked`.
    sorted: Vec<f64>,
    ranked: Ranked,
    has_weights: bool,
    results: Vec<f64>,
}

/// A second argument has the weights.
pub(in crate::aggregate) fn quantiles(quantiles: Arc<Quantiles>, args: &[Column]) -> Box<dyn Sliding> {
    let (numbers, order) = quantiles.numbers_of(&args[0]);
    let method = quantiles.method;
    let weights: Vec<u64> = args.iter().skip(1).flat_map(to_vec::<f64>).map(|weight| weight as u64).collect();
    let joins_equals = args.len() > 1 && method.joins_equal_values();
    let mut sorted: Vec<f64> = Vec::new();
    let mut places = ascending(&numbers).into_iter().filter_map(|row| {
        let number = method.prepared(numbers[row as usize])?;
        if !(joins_equals && sorted.last() == Some(&number)) {
            sorted.push(number);
        }
        Some((row, sorted.len() as u32 - 1))
    });
    let ranked = Ranked::new(numbers.len(), &mut places, weights);
    let has_weights = args.len() > 1 || method == Method::Approximate;
    let values = args[0].clone();
    Box::new(SlidingQuantiles { quantiles, values, order, sorted, ranked, has_weights, results: Vec::new() })
}

impl SlidingQuantiles {
    /// The values around a level with their weights, and at each end one that stands for all the others.
    fn pairs_around(&self, level: f64) -> Vec<(f64, f64)> {
        let ranked = &self.ranked;
        let total = self.ranked.total();
        let start_at = |rank: u64| ranked.ranks_of(ranked.place_at(rank)).start;
        let middle = start_at(((level * total as f64) as u64).min(total - 1));
        let mut rank = (0..NEIGHBOURS).fold(middle, |rank, _| start_at(rank.saturating_sub(1)));
        let mut pairs = Vec::with_capacity(2 * NEIGHBOURS + 3);
        pairs.extend((rank > 0).then(|| (self.sorted[ranked.place_at(0)], rank as f64)));
        while rank < total && pairs.len() < 2 * NEIGHBOURS + 2 {
            let place = ranked.place_at(rank);
            let ranks = ranked.ranks_of(place);
            pairs.push((self.sorted[place], (ranks.end - ranks.start) as f64));
            rank = ranks.end;
        }
        pairs.extend((rank < total).then(|| (self.sorted[ranked.place_at(total - 1)], (total - rank) as f64)));
        pairs
    }
}

impl Sliding for SlidingQuantiles {
    fn change(&mut self, rows: Range<u32>, is_entering: bool) {
        self.ranked.change(rows, is_entering);
    }

    fn note(&mut self, _: &[Range<u32>]) {
        let method = self.quantiles.method;
        let total = self.ranked.total();
        for &level in &self.quantiles.levels {
            let result = match total {
                0 => f64::NAN,
                _ if self.has_weights => method.of_weighted(&self.pairs_around(level), level).unwrap_or(f64::NAN),
                _ => {
                    method.of_values(total as usize, &mut |rank| self.sorted[self.ranked.place_at(rank as u64)], level)
                }
            };
            self.results.push(result);
        }
    }

    fn take_results(&mut self) -> Column {
        let picked = self.order.as_deref().map(|order| (&self.values, order));
        self.quantiles.column_of(std::mem::take(&mut self.results), picked)
    }
}
