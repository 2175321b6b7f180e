//! The pairs of rows that may match, for one chunk of a join's left side, about a block at a time.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use headrace_columns::keys::NOT_FOUND;
use headrace_columns::sort::SortOrder;
use headrace_columns::{Chunk, selected_rows};

use super::build::JoinTable;
use super::{HashJoin, Inequality, Matches};
use crate::sort::partition_point;

/// A row that needs only one match tries this many candidates first, and then twice as many each time.
const FIRST_TRY: usize = 64;

/// Row numbers on both sides.
#[derive(Default)]
pub(super) struct Pairs {
    pub left: Vec<u32>,
    pub right: Vec<u32>,
}

impl Pairs {
    pub fn push(&mut self, left: u32, right: u32) {
        self.left.push(left);
        self.right.push(right);
    }

    pub fn retain(&mut self, mut keep: impl FnMut(u32, u32) -> bool) {
        let mut kept = 0;
        for pair in 0..self.left.len() {
            (self.left[kept], self.right[kept]) = (self.left[pair], self.right[pair]);
            kept += usize::from(keep(self.left[pair], self.right[pair]));
        }
        self.left.truncate(kept);
        self.right.truncate(kept);
    }
}

#[derive(Default)]
pub(super) struct Candidates {
    packed: Vec<u64>,
    /// The group of each row of the chunk, and the same under each alternative.
    groups: Vec<u32>,
    alternatives: Vec<Vec<u32>>,
    bounds: Vec<Vec<u64>>,
    /// The row to go on with, where among its candidates, and how many it has had.
    pub next_row: usize,
    resume_at: usize,
    tried: usize,
}

impl Candidates {
    pub fn start(&mut self, join: &HashJoin, chunk: &Chunk) {
        let table = join.table();
        join.keys.find(chunk, &table.groups, &mut self.packed, &mut self.groups);
        self.alternatives.resize(join.alternatives.len(), Vec::new());
        for ((keys, groups), found) in join.alternatives.iter().zip(&table.alternatives).zip(&mut self.alternatives) {
            keys.find(chunk, groups, &mut self.packed, found);
        }
        if let Some(ranges) = &table.ranges {
            self.bounds = ranges.bounds(chunk, &mut self.groups);
        }
        self.next_row = 0;
    }

    pub fn are_exhausted(&self) -> bool {
        self.next_row == self.groups.len()
    }

    #[inline(never)]
    pub fn next(&mut self, join: &HashJoin, chunk: &Chunk, has_matched: &[bool]) -> Pairs {
        let description = &join.description;
        let table = join.table();
        if table.groups.are_single_rows() && description.asof.is_none() {
            self.next_row = self.groups.len();
            if !self.groups.contains(&NOT_FOUND) {
                return Pairs { left: (0..self.groups.len() as u32).collect(), right: self.groups.clone() };
            }
            let left =
                selected_rows(&self.groups.iter().map(|&group| u8::from(group != NOT_FOUND)).collect::<Vec<u8>>());
            return Pairs { right: left.iter().map(|&row| self.groups[row as usize]).collect(), left };
        }
        let needs_one = match description.matches {
            Matches::OnePerLeft | Matches::OnePerKey => true,
            Matches::None => !description.keeps_unmatched_right,
            Matches::All | Matches::SinglePerLeft | Matches::OnePerRight => false,
        };
        let marks_right = matches!(description.matches, Matches::OnePerRight | Matches::None) && !needs_one;
        let has_residual = !description.residual.is_empty();
        let mut pairs = Pairs::default();
        while !self.are_exhausted() && pairs.left.len() < description.block_rows {
            let row = self.next_row;
            let mut places = table.groups.places_of(self.groups[row]);
            if let Some(asof) = description.asof {
                places = closest(table, asof, chunk, row, places);
            } else if places.is_empty() || (needs_one && has_matched[row]) {
                places = 0..0;
            } else if needs_one && !has_residual {
                places.end = places.start + 1;
            } else if marks_right
                && !has_residual
                && table.used[table.groups.row_at(places.end - 1) as usize].load(Relaxed)
            {
                places = 0..0;
            }
            let most =
                if needs_one { self.tried.max(FIRST_TRY).min(description.block_rows) } else { description.block_rows };
            let unfinished = match places.is_empty() {
                true => None,
                false if table.alternatives.is_empty() => self.add_places(table, places, most, &mut pairs),
                false => self.add_alternatives(table, most, &mut pairs),
            };
            if let Some(resume_at) = unfinished {
                (self.resume_at, self.tried) = (resume_at, self.tried + most);
                break;
            }
            (self.next_row, self.resume_at, self.tried) = (row + 1, 0, 0);
        }
        pairs
    }

    /// Adds at most `most` pairs. Gives the place to go on from, if any are left.
    #[inline]
    fn add_places(&self, table: &JoinTable, mut places: Range<usize>, most: usize, pairs: &mut Pairs) -> Option<usize> {
        let row = self.next_row;
        places.start = places.start.max(self.resume_at);
        let Some(ranges) = &table.ranges else {
            places.by_ref().take(most).for_each(|place| pairs.push(row as u32, table.groups.row_at(place)));
            return places.next();
        };
        places = ranges.prefix(places, &self.bounds, row);
        for _ in 0..most {
            places.start = ranges.next(places.clone(), &self.bounds, row);
            pairs.push(row as u32, table.groups.row_at(places.next()?));
        }
        places.next()
    }

    /// Merges the rows that each alternative finds, which are in rising order, so that none comes twice. Gives the row
    /// on the right to go on from, if any are left.
    fn add_alternatives(&self, table: &JoinTable, most: usize, pairs: &mut Pairs) -> Option<usize> {
        let first_from = |from: usize| {
            let firsts = table.alternatives.iter().zip(&self.alternatives).filter_map(|(groups, found)| {
                let places = groups.places_of(found[self.next_row]);
                let place = partition_point(places.clone(), |place| (groups.row_at(place) as usize) < from);
                places.contains(&place).then(|| groups.row_at(place) as usize)
            });
            firsts.min()
        };
        let mut right = first_from(self.resume_at)?;
        for _ in 0..most {
            pairs.push(self.next_row as u32, right as u32);
            right = first_from(right + 1)?;
        }
        Some(right)
    }
}

/// The one place, or none, of the closest row.
fn closest(table: &JoinTable, asof: Inequality, left: &Chunk, row: usize, places: Range<usize>) -> Range<usize> {
    let left_values = &left.columns()[asof.left];
    let other = &table.rows.columns()[asof.right];
    let split = partition_point(places.clone(), |place| {
        let order = SortOrder::ASCENDING.compare(other, table.groups.row_at(place) as usize, left_values, row);
        order.is_lt() || (order.is_eq() && asof.or_equal != asof.left_is_less)
    });
    let place = if asof.left_is_less { split } else { split.wrapping_sub(1) };
    let is_match = places.contains(&place)
        && !left_values.is_null_at(row)
        && !other.is_null_at(table.groups.row_at(place) as usize);
    if is_match { place..place + 1 } else { 0..0 }
}
