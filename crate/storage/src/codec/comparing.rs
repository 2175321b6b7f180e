//! Finding the rows whose values lie in some ranges, on the encoded values: the least and greatest value of a node
//! often settle it, a run is tested once, and packed values are compared in their narrow lanes.

use std::ops::Range;

use headrace_columns::{Buffer, CompactSort, NumberKind, has_ones};

use super::bits::{Lane, low_bits, with_lane};
use super::integers::Frame;
use super::runs::Marks;
use super::{Node, floats, tag};

/// With more ranges than this, or than a vector has lanes, looking each value up is faster than a pass for each.
const MAX_PASSES: usize = 4;
const MAX_LOOKUP_SPAN: u64 = 1 << 14;

/// A set of integers, as ranges that are in order, are not empty and do not touch.
#[derive(Clone)]
pub(crate) struct Ranges(Vec<Range<i128>>);

impl Ranges {
    pub fn union(mut ranges: Vec<Range<i128>>) -> Ranges {
        ranges.retain(|range| !range.is_empty());
        ranges.compact_sort_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        Ranges(ranges)
    }

    pub fn any_of(sets: impl Iterator<Item = Ranges>) -> Ranges {
        Ranges::union(sets.flat_map(|set| set.0).collect())
    }

    pub fn complement(self) -> Ranges {
        let starts = [i128::MIN].into_iter().chain(self.0.iter().map(|range| range.end));
        let ends = self.0.iter().map(|range| range.start).chain([i128::MAX]);
        Ranges(starts.zip(ends).map(|(start, end)| start..end).filter(|range| !range.is_empty()).collect())
    }

    fn contains(&self, value: i128) -> bool {
        self.0.iter().any(|range| range.contains(&value))
    }
}

/// What the integers of a node stand for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scale {
    Integers(NumberKind),
    /// 32-bit integers that are divided by this.
    Floats(f64),
}

pub(crate) enum Outcome {
    /// The same for all rows.
    Uniform(bool),
    /// A byte for each row.
    Mask(Buffer<u8>),
}

impl Outcome {
    pub fn is_empty(&self) -> bool {
        match self {
            Outcome::Uniform(passes) => !passes,
            Outcome::Mask(mask) => !has_ones(mask),
        }
    }

    pub fn and(self, other: Outcome) -> Outcome {
        match (self, other) {
            (Outcome::Mask(a), Outcome::Mask(b)) => Outcome::Mask(a.iter().zip(b.iter()).map(|(a, b)| a & b).collect()),
            (Outcome::Uniform(true), either) | (either, Outcome::Uniform(true)) => either,
            _ => Outcome::Uniform(false),
        }
    }
}

fn flipped(mask: &[u8]) -> Buffer<u8> {
    mask.iter().map(|bit| bit ^ 1).collect()
}

impl Node<'_> {
    /// `None` unless its values are integers or stand for them.
    pub fn scale(self) -> Option<Scale> {
        match self.tag() {
            tag::NULLABLE => self.child().next().scale(),
            tag::DECIMAL => Some(Scale::Floats(floats::divisor(self))),
            tag::WIDENED => Some(Scale::Integers(self.kind())),
            tag::PLAIN | tag::PACKED | tag::RUNS | tag::SPARSE => {
                Some(self.kind()).filter(|kind| !kind.is_float() && kind.width() <= 8).map(Scale::Integers)
            }
            _ => None,
        }
    }

    /// The rows that are NULL, or those that are not.
    pub fn null_test(self, rows: Range<usize>, is_negated: bool) -> Option<Outcome> {
        let flag = i128::from(!is_negated);
        (self.tag() == tag::NULLABLE)
            .then(|| self.child().test(rows, &Ranges(std::iter::once(flag..flag + 1).collect())))?
    }

    /// The rows that are not NULL and are in the set. The node has a scale. `None` if decoding would be as fast.
    pub fn test(self, rows: Range<usize>, wanted: &Ranges) -> Option<Outcome> {
        match self.tag() {
            tag::NULLABLE => match self.child().next().test(rows.clone(), wanted)? {
                Outcome::Uniform(false) => Some(Outcome::Uniform(false)),
                outcome => Some(outcome.and(self.null_test(rows, true)?)),
            },
            tag::DECIMAL | tag::WIDENED => self.child().test(rows, wanted),
            tag::RUNS | tag::SPARSE => self.test_marked(rows, wanted),
            _ => self.test_frame(rows, wanted),
        }
    }

    fn test_marked(self, rows: Range<usize>, wanted: &Ranges) -> Option<Outcome> {
        let marks = Marks::of(self);
        let is_sparse = self.tag() == tag::SPARSE;
        // Unmarked sparse rows expand to 0, so where 0 is wanted the opposite is tested.
        let is_opposite = is_sparse && wanted.contains(0);
        let tested = if is_opposite { &wanted.clone().complement() } else { wanted };
        let values = marks.values_for(&rows);
        let passes = match self.child().next().test(values.clone(), tested)? {
            Outcome::Uniform(passes) if !is_sparse || !passes => return Some(Outcome::Uniform(passes != is_opposite)),
            Outcome::Uniform(_) => vec![1; values.len()].into(),
            Outcome::Mask(mask) if !has_ones(&mask) => return Some(Outcome::Uniform(is_opposite)),
            Outcome::Mask(mask) => mask,
        };
        let mask = marks.expand(&passes, 1, rows);
        Some(Outcome::Mask(if is_opposite { flipped(&mask) } else { mask }))
    }

    fn test_frame(self, rows: Range<usize>, wanted: &Ranges) -> Option<Outcome> {
        let Frame { base, span, width, packed } = Frame::of(self);
        let kind = self.kind();
        let unused_bits = 64 - 8 * kind.width();
        // Plain signed values count from 0, not from their least, and so wrap around.
        let (least, origin) = match (kind.is_unsigned(), self.tag()) {
            (true, _) => (i128::from(base), i128::from(base)),
            (false, tag::PLAIN) => (-i128::from(low_bits(width.0 - 1)) - 1, 0),
            (false, _) => [i128::from((base << unused_bits) as i64 >> unused_bits); 2].into(),
        };
        let end = least + i128::from(span) + 1;
        let clipped = |set: &Ranges| -> Vec<Range<i128>> {
            let ranges = set.0.iter().map(|range| range.start.max(least)..range.end.min(end));
            ranges.filter(|range| !range.is_empty()).collect()
        };
        let inside = clipped(wanted);
        let outside = clipped(&wanted.clone().complement());
        if inside.is_empty() || outside.is_empty() {
            return Some(Outcome::Uniform(outside.is_empty()));
        }
        let (flip, ranges) = if outside.len() < inside.len() { (1, outside) } else { (0, inside) };
        let bounds = |range: &Range<i128>| [(range.start - origin) as u64, (range.end - range.start - 1) as u64];
        let bounds: Vec<[u64; 2]> = ranges.iter().map(bounds).collect();
        let is_looked_up = bounds.len() > MAX_PASSES.max(16 / width.lane_bytes());
        if is_looked_up && (span >= MAX_LOOKUP_SPAN || origin != least) {
            return None;
        }
        let lanes = width.unpack(&packed, rows, 0);
        Some(Outcome::Mask(with_lane!(width.lane_bytes(), L => match is_looked_up {
            true => looked_up::<L>(&lanes.cast(), &bounds, span, flip),
            false => compared::<L>(&lanes.cast(), &bounds, flip),
        })))
    }
}

/// A bound is the first value of a range, and the distance to its last.
#[inline(never)]
fn compared<L: Lane>(lanes: &[L], bounds: &[[u64; 2]], flip: u8) -> Buffer<u8> {
    let [first, distance] = bounds[0].map(L::of);
    let mut mask: Vec<u8> = match distance.wide() {
        0 => lanes.iter().map(|&lane| u8::from(lane == first) ^ flip).collect(),
        _ => lanes.iter().map(|lane| u8::from(lane.minus(first) <= distance) ^ flip).collect(),
    };
    for bound in &bounds[1..] {
        let [first, distance] = bound.map(L::of);
        mask.iter_mut().zip(lanes).for_each(|(bit, lane)| *bit ^= u8::from(lane.minus(first) <= distance));
    }
    mask.into()
}

#[inline(never)]
fn looked_up<L: Lane>(lanes: &[L], bounds: &[[u64; 2]], span: u64, flip: u8) -> Buffer<u8> {
    let mut table = vec![flip; span as usize + 1];
    bounds.iter().for_each(|&[first, distance]| table[first as usize..=(first + distance) as usize].fill(flip ^ 1));
    lanes.iter().map(|lane| table[lane.wide() as usize]).collect()
}
