//! Sliding aggregates of how often each value is in the frame.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::ops::Range;

use headrace_columns::Column;
use headrace_columns::sort::compare_rows;

use super::Sliding;
use crate::aggregate::sorting::sorted_rows;

struct Counts {
    /// Values are numbered in rising order.
    value_of_row: Vec<u32>,
    /// The rows of each value, in rising order, and where those of each start.
    rows: Vec<u32>,
    starts: Vec<u32>,
    in_frame: Vec<u32>,
}

impl Counts {
    fn new(args: &[Column]) -> Counts {
        let values = if let [only] = args { only.clone() } else { Column::tuple(args.to_vec(), args[0].len()) };
        let is_equal =
            |&a: &u32, &b: &u32| compare_rows(&values, a as usize, &values, b as usize, Ordering::Greater).is_eq();
        let rows = sorted_rows(&values);
        let mut value_of_row = vec![0; values.len()];
        let mut starts = vec![0];
        for (run, value) in rows.chunk_by(is_equal).zip(0..) {
            run.iter().for_each(|&row| value_of_row[row as usize] = value);
            starts.push(starts[value as usize] + run.len() as u32);
        }
        Counts { value_of_row, rows, in_frame: vec![0; starts.len() - 1], starts }
    }

    /// The count of the row's value before and after.
    fn change(&mut self, row: u32, is_entering: bool) -> [u32; 2] {
        let count = &mut self.in_frame[self.value_of_row[row as usize] as usize];
        [std::mem::replace(count, if is_entering { *count + 1 } else { *count - 1 }), *count]
    }

    fn first_row(&self, value: usize, frame: &[Range<u32>]) -> Option<u32> {
        let rows = &self.rows[self.starts[value] as usize..self.starts[value + 1] as usize];
        let first_in = |piece: &Range<u32>| {
            rows.get(rows.partition_point(|&row| row < piece.start)).copied().filter(|row| piece.contains(row))
        };
        frame.iter().find_map(first_in)
    }
}

struct RowCount(Vec<u64>);

pub(in crate::aggregate) fn row_count(_: &[Column]) -> Box<dyn Sliding> {
    Box::new(RowCount(Vec::new()))
}

impl Sliding for RowCount {
    fn change(&mut self, _: Range<u32>, _: bool) {}

    fn note(&mut self, frame: &[Range<u32>]) {
        self.0.push(frame.iter().map(|piece| piece.len() as u64).sum());
    }

    fn take_results(&mut self) -> Column {
        std::mem::take(&mut self.0).into()
    }
}

struct DistinctCount {
    counts: Counts,
    distinct: u64,
    results: Vec<u64>,
}

pub(in crate::aggregate) fn distinct_count(args: &[Column]) -> Box<dyn Sliding> {
    Box::new(DistinctCount { counts: Counts::new(args), distinct: 0, results: Vec::new() })
}

impl Sliding for DistinctCount {
    fn change(&mut self, rows: Range<u32>, is_entering: bool) {
        for row in rows {
            let [before, after] = self.counts.change(row, is_entering);
            self.distinct = self.distinct + u64::from(before == 0) - u64::from(after == 0);
        }
    }

    fn note(&mut self, _: &[Range<u32>]) {
        self.results.push(self.distinct);
    }

    fn take_results(&mut self) -> Column {
        std::mem::take(&mut self.results).into()
    }
}

struct Entropy {
    counts: Counts,
    /// The sum of [`scaled_bits`] over the counts. It is an integer, so what left the frame leaves no rounding behind.
    sum: u128,
    results: Vec<f64>,
}

const SCALE: f64 = (1u64 << 60) as f64;

fn scaled_bits(count: u32) -> u128 {
    (f64::from(count) * f64::from(count.max(1)).log2() * SCALE) as u128
}

pub(in crate::aggregate) fn entropy(args: &[Column]) -> Box<dyn Sliding> {
    Box::new(Entropy { counts: Counts::new(args), sum: 0, results: Vec::new() })
}

impl Sliding for Entropy {
    fn change(&mut self, rows: Range<u32>, is_entering: bool) {
        for row in rows {
            let [before, after] = self.counts.change(row, is_entering);
            self.sum = self.sum + scaled_bits(after) - scaled_bits(before);
        }
    }

    fn note(&mut self, frame: &[Range<u32>]) {
        let rows: u32 = frame.iter().map(|piece| piece.len() as u32).sum();
        self.results.push(scaled_bits(rows).saturating_sub(self.sum) as f64 / SCALE / f64::from(rows.max(1)));
    }

    fn take_results(&mut self) -> Column {
        std::mem::take(&mut self.results).into()
    }
}

/// Which of two equally frequent values comes first.
#[derive(Clone, Copy)]
pub(in crate::aggregate) enum Tie {
    Least,
    Greatest,
    Earliest,
}

/// The complement of its weight, its place in a tie, and its first row in the frame.
type Standing = (u64, u32, u32);

struct MostFrequent {
    args: Vec<Column>,
    counts: Counts,
    tie: Tie,
    limit: usize,
    with_weights: bool,
    weights: Vec<u64>,
    standings: Vec<Option<Standing>>,
    ranking: BTreeSet<Standing>,
    /// The values whose standing is out of date.
    touched: Vec<u32>,
    offsets: Vec<u32>,
    results: (Vec<u32>, Vec<u64>),
}

/// Arrays of up to `limit` values, or of tuples as `approx_top_k` gives them. A second argument has UInt64 weights.
pub(in crate::aggregate) fn most_frequent(
    args: &[Column],
    limit: usize,
    tie: Tie,
    with_weights: bool,
) -> Box<dyn Sliding> {
    let counts = Counts::new(&args[..1]);
    let weights = vec![0; counts.in_frame.len()];
    let standings = vec![None; counts.in_frame.len()];
    let args = args.to_vec();
    let offsets = vec![0];
    Box::new(MostFrequent {
        args,
        counts,
        tie,
        limit,
        with_weights,
        weights,
        standings,
        ranking: Default::default(),
        touched: Default::default(),
        offsets,
        results: Default::default(),
    })
}

impl Sliding for MostFrequent {
    fn change(&mut self, rows: Range<u32>, is_entering: bool) {
        for row in rows {
            let weight = self.args.get(1).map_or(1, |weights| weights.as_slice::<u64>()[row as usize]);
            let value = self.counts.value_of_row[row as usize];
            let total = &mut self.weights[value as usize];
            *total = if is_entering { total.wrapping_add(weight) } else { total.wrapping_sub(weight) };
            self.touched.push(value);
        }
    }

    fn note(&mut self, frame: &[Range<u32>]) {
        for value in self.touched.drain(..) {
            let standing = self.counts.first_row(value as usize, frame).map(|row| {
                let place = match self.tie {
                    Tie::Least => value,
                    Tie::Greatest => !value,
                    Tie::Earliest => row,
                };
                (!self.weights[value as usize], place, row)
            });
            if let Some(old) = std::mem::replace(&mut self.standings[value as usize], standing) {
                self.ranking.remove(&old);
            }
            self.ranking.extend(standing);
        }
        self.results.extend(self.ranking.iter().take(self.limit).map(|&(weight, _, row)| (row, !weight)));
        self.offsets.push(self.results.0.len() as u32);
    }

    fn take_results(&mut self) -> Column {
        let (rows, weights) = std::mem::take(&mut self.results);
        let mut entries = self.args[0].take(&rows);
        if self.with_weights {
            entries = Column::tuple(vec![entries, weights.into(), vec![0u64; rows.len()].into()], rows.len());
        }
        Column::array(std::mem::replace(&mut self.offsets, vec![0]), entries)
    }
}
