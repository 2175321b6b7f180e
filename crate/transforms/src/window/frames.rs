//! Partitions, peers, and the frame of each row.

use std::ops::Range;

use headrace_columns::slices::{Effort, slices_of};
use headrace_columns::sort::SortKey;
use headrace_columns::{Chunk, Column, NumberKind, Primitive, selected_rows, with_number};
pub(super) use headrace_functions::aggregate::Frames;

use crate::sort::{partition_point, run_starts};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameUnits {
    Rows,
    Range,
    Groups,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    Unbounded,
    Current,
    /// Negative for PRECEDING.
    Offset(f64),
    /// For RANGE: a column has the key at which each row's frame starts or ends.
    Computed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exclusion {
    CurrentRow,
    /// The row and its peers.
    Group,
    /// Its peers alone.
    Ties,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub units: FrameUnits,
    pub start: Bound,
    pub end: Bound,
    pub exclusion: Option<Exclusion>,
}

const ROWS_PER_REPORT: usize = 256;

pub(super) struct Layout {
    pub rows: usize,
    /// The first row of each run of rows that the order does not tell apart, then the number of rows.
    pub peer_starts: Vec<u32>,
    /// The runs of each partition.
    pub partitions: Vec<Range<usize>>,
    /// The first key of the order, and whether it descends.
    key: Option<(Column, bool)>,
}

/// A key of a RANGE frame, negated if the order descends.
enum RangeKeys {
    Integers(Vec<i128>),
    Floats(Vec<f64>),
}

impl RangeKeys {
    fn new(column: &Column, descending: bool) -> RangeKeys {
        let numbers = column.split_nulls().0.as_numbers();
        let sign = if descending { -1 } else { 1 };
        with_number!(numbers.kind(), [U8 = u8, U16 = u16, U32 = u32, U64 = u64, I8 = i8, I16 = i16, I32 = i32, I64 = i64],
            T => RangeKeys::Integers(numbers.values::<T>().iter().map(|&key| i128::from(key) * sign).collect()),
            _ => match numbers.kind() {
                NumberKind::I128 => RangeKeys::Integers(numbers.values::<i128>().iter().map(|key| key.saturating_mul(sign)).collect()),
                NumberKind::F64 => RangeKeys::Floats(numbers.values::<f64>().iter().map(|key| key * sign as f64).collect()),
                _ => RangeKeys::Floats((0..numbers.len()).map(|row| f64::from_value(&numbers.value(row)) * sign as f64).collect()),
            }
        )
    }

    fn is_nan(&self, row: usize) -> bool {
        matches!(self, RangeKeys::Floats(keys) if keys[row].is_nan())
    }

    /// The first of the rows whose key is at least, or else above, the target of `row` plus the offset.
    fn seek(&self, rows: Range<usize>, targets: &RangeKeys, row: usize, offset: f64, above: bool) -> usize {
        fn seek_in<T: PartialOrd>(keys: &[T], rows: Range<usize>, target: T, above: bool) -> usize {
            partition_point(rows, |other| keys[other] < target || (above && keys[other] == target))
        }
        match (self, targets) {
            (RangeKeys::Integers(keys), RangeKeys::Integers(targets)) => {
                seek_in(keys, rows, targets[row] + offset as i128, above)
            }
            (RangeKeys::Floats(keys), RangeKeys::Floats(targets)) => seek_in(keys, rows, targets[row] + offset, above),
            _ => unreachable!("a key and its bounds have one type"),
        }
    }
}

impl Layout {
    pub async fn new(chunk: &Chunk, partition_by: &[usize], order_by: &[SortKey], effort: &mut Effort) -> Layout {
        let rows = chunk.rows();
        let order_columns: Vec<usize> = order_by.iter().map(|key| key.column).collect();
        let mut peer_starts = Vec::new();
        let mut first_runs = Vec::new();
        for slice in slices_of(0..rows) {
            // The row before tells whether the slice's first one starts a run.
            let before = usize::from(slice.start > 0);
            let piece = chunk.slice(slice.start - before, slice.len() + before);
            let starts_partition = run_starts(&piece.select(partition_by), piece.rows());
            let mut starts_peers = run_starts(&piece.select(&order_columns), piece.rows());
            starts_peers.iter_mut().zip(&starts_partition).for_each(|(peers, partition)| *peers |= partition);
            for row in selected_rows(&starts_peers[before..]) {
                if starts_partition[row as usize + before] == 1 {
                    first_runs.push(peer_starts.len());
                }
                peer_starts.push(slice.start as u32 + row);
            }
            effort.spend(slice.len()).await;
        }
        first_runs.push(peer_starts.len());
        peer_starts.push(rows as u32);
        let key = order_by.first().map(|key| (chunk.columns()[key.column].clone(), key.order.descending));
        Layout { rows, peer_starts, partitions: first_runs.windows(2).map(|ends| ends[0]..ends[1]).collect(), key }
    }

    pub fn rows_of(&self, runs: Range<usize>) -> Range<usize> {
        self.peer_starts[runs.start] as usize..self.peer_starts[runs.end] as usize
    }

    /// For computed bounds, `computed` has the key, the start and the end, all of one type.
    pub async fn frames(&self, frame: Frame, computed: &[Column], effort: &mut Effort) -> Frames {
        let has_offset =
            [frame.start, frame.end].iter().any(|bound| matches!(bound, Bound::Offset(_) | Bound::Computed));
        let key = if has_offset && frame.units == FrameUnits::Range { self.key.as_ref() } else { None };
        let key = key.map(|(column, descending)| (computed.first().unwrap_or(column).flat(), *descending));
        let keys = key.as_ref().map(|(column, descending)| (column, RangeKeys::new(column, *descending)));
        let descends = key.as_ref().is_some_and(|(_, descending)| *descending);
        let targets: Vec<RangeKeys> =
            computed.iter().skip(1).map(|bound| RangeKeys::new(&bound.flat(), descends)).collect();
        let mut frames = Vec::with_capacity(self.rows);
        for runs in &self.partitions {
            let partition = self.rows_of(runs.clone());
            // NULL and NaN lie at one end, and have only their peers in range.
            let mut comparable = partition.clone();
            if let Some((column, keys)) = &keys {
                let is_apart = |row: usize| column.is_null_at(row) || keys.is_nan(row);
                comparable.start += comparable.clone().take_while(|&row| is_apart(row)).count();
                comparable.end -= comparable.clone().rev().take_while(|&row| is_apart(row)).count();
            }
            for run in runs.clone() {
                let peers = self.rows_of(run..run + 1);
                for row in peers.clone() {
                    if row % ROWS_PER_REPORT == 0 {
                        effort.spend(ROWS_PER_REPORT).await;
                    }
                    let place = |bound: Bound, is_end: bool| {
                        let moved = |from: usize, by: f64, within: &Range<usize>| {
                            ((from + usize::from(is_end)) as f64 + by).clamp(within.start as f64, within.end as f64)
                                as usize
                        };
                        let edge = |range: &Range<usize>| if is_end { range.end } else { range.start };
                        match (bound, frame.units, &keys) {
                            (Bound::Unbounded, ..) => edge(&partition),
                            (Bound::Current, FrameUnits::Rows, _) => row + usize::from(is_end),
                            (Bound::Offset(by), FrameUnits::Rows, _) => moved(row, by, &partition),
                            (Bound::Offset(by), FrameUnits::Groups, _) => {
                                self.peer_starts[moved(run, by, runs)] as usize
                            }
                            (Bound::Offset(by), _, Some((_, keys))) if comparable.contains(&row) => {
                                keys.seek(comparable.clone(), keys, row, by, is_end)
                            }
                            (Bound::Computed, _, Some((_, keys))) if comparable.contains(&row) => {
                                keys.seek(comparable.clone(), &targets[usize::from(is_end)], row, 0.0, is_end)
                            }
                            _ => edge(&peers),
                        }
                    };
                    let end = place(frame.end, true);
                    frames.push(place(frame.start, false).min(end) as u32..end as u32);
                }
            }
        }
        match frame.exclusion {
            Some(exclusion) => self.without(exclusion, &frames),
            None => Frames { pieces: vec![frames] },
        }
    }

    /// What lies before the excluded rows, the row itself if it stays, and what lies after them.
    fn without(&self, exclusion: Exclusion, frames: &[Range<u32>]) -> Frames {
        let mut pieces = vec![Vec::new(); 3];
        for peers in self.peer_starts.windows(2) {
            for row in peers[0]..peers[1] {
                let frame = &frames[row as usize];
                let within = |place: u32| place.clamp(frame.start, frame.end);
                let excluded = if exclusion == Exclusion::CurrentRow { row..row + 1 } else { peers[0]..peers[1] };
                pieces[0].push(frame.start..within(excluded.start));
                pieces[1].push(within(row)..within(row + u32::from(exclusion == Exclusion::Ties)));
                pieces[2].push(within(excluded.end)..frame.end);
            }
        }
        Frames { pieces }
    }
}
