//! Matching the rows of one stream of a join's left side. They come out in the order in which they went in.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};

use headrace_columns::keys::NOT_FOUND;
use headrace_columns::sort::SortOrder;
use headrace_columns::{Chunk, Column, Result, bail, selected_rows};
use headrace_pipeline::Transform;

use super::build::JoinTable;
use super::{AsofKey, HashJoin, Matches};
use crate::sort::partition_point;
use crate::{Conditions, Remainder, Selection};

/// Row numbers on both sides.
#[derive(Default)]
struct Pairs {
    left: Vec<u32>,
    right: Vec<u32>,
}

impl Pairs {
    fn push(&mut self, left: u32, right: u32) {
        self.left.push(left);
        self.right.push(right);
    }

    fn retain(&mut self, mut keep: impl FnMut(u32, u32) -> bool) {
        let mut kept = 0;
        for pair in 0..self.left.len() {
            (self.left[kept], self.right[kept]) = (self.left[pair], self.right[pair]);
            kept += usize::from(keep(self.left[pair], self.right[pair]));
        }
        self.left.truncate(kept);
        self.right.truncate(kept);
    }
}

pub(super) struct JoiningTransform {
    join: Arc<HashJoin>,
    residual: Conditions,
    chunk: Chunk,
    keys: Vec<u64>,
    /// For each row of the chunk.
    groups: Vec<u32>,
    has_matched: Vec<bool>,
    /// The row to go on with, and how many of its candidates have been tried.
    next_row: usize,
    candidates_tried: usize,
    /// The rows on the right that are still to be checked for having no match.
    unmatched_right: Range<usize>,
    /// Candidates that the residual has tested in part, after the row that they start from.
    paused: Option<(usize, Pairs, Remainder)>,
}

impl HashJoin {
    fn table(&self) -> &JoinTable {
        self.table.get().expect("the left side waits for the table")
    }

    /// The one place, or none, of the closest row.
    fn closest(&self, asof: AsofKey, left: &Chunk, row: usize, places: Range<usize>) -> Range<usize> {
        let table = self.table();
        let (own, other) = (&left.columns()[asof.left], &table.rows.columns()[asof.right]);
        let split = partition_point(places.clone(), |place| {
            let order = SortOrder::ASCENDING.compare(other, table.row_at(place) as usize, own, row);
            order.is_lt() || (order.is_eq() && asof.or_equal != asof.left_is_less)
        });
        let place = if asof.left_is_less { split } else { split.wrapping_sub(1) };
        let is_match =
            places.contains(&place) && !own.is_null_at(row) && !other.is_null_at(table.row_at(place) as usize);
        if is_match { place..place + 1 } else { 0..0 }
    }

    fn output(&self, left: &Chunk, pairs: &Pairs) -> Chunk {
        let is_whole_left = pairs.left.len() == left.rows() && pairs.left.iter().zip(0..).all(|(&row, at)| row == at);
        let column_at = |&position: &usize| match position.checked_sub(self.left.len()) {
            Some(right) if self.description.keeps_unmatched_left => {
                self.table().rows.columns()[right].take_or_default(&pairs.right, &self.right[right].data_type)
            }
            Some(right) => self.table().rows.columns()[right].take(&pairs.right),
            None if pairs.left.is_empty() => Column::defaults(&self.left[position].data_type, pairs.right.len()),
            None if is_whole_left => left.columns()[position].clone(),
            None => left.columns()[position].take(&pairs.left),
        };
        match pairs.right.len() {
            0 => Chunk::default(),
            rows => Chunk::new(self.description.outputs.iter().map(column_at).collect(), rows),
        }
    }
}

impl JoiningTransform {
    pub fn new(join: Arc<HashJoin>) -> JoiningTransform {
        JoiningTransform {
            residual: join.description.residual.clone(),
            join,
            chunk: Chunk::default(),
            keys: Vec::new(),
            groups: Vec::new(),
            has_matched: Vec::new(),
            next_row: 0,
            candidates_tried: 0,
            unmatched_right: 0..0,
            paused: None,
        }
    }

    /// About a block of pairs whose keys are equal.
    fn next_candidates(&mut self) -> Pairs {
        let (description, table) = (&self.join.description, self.join.table());
        if table.has_unique_keys() && description.asof.is_none() {
            self.next_row = self.groups.len();
            let left =
                selected_rows(&self.groups.iter().map(|&group| u8::from(group != NOT_FOUND)).collect::<Vec<u8>>());
            return Pairs { right: left.iter().map(|&row| self.groups[row as usize]).collect(), left };
        }
        let needs_one = match description.matches {
            Matches::OnePerLeft | Matches::OnePerKey => true,
            Matches::None => !description.keeps_unmatched_right,
            _ => false,
        };
        let marks_right = matches!(description.matches, Matches::OnePerRight | Matches::None) && !needs_one;
        let mut pairs = Pairs::default();
        while self.next_row < self.groups.len() && pairs.left.len() < description.block_rows {
            let mut places = table.places_of(self.groups[self.next_row]);
            if let Some(asof) = description.asof {
                places = self.join.closest(asof, &self.chunk, self.next_row, places);
            } else if places.is_empty() {
            } else if needs_one && self.has_matched[self.next_row] {
                places = 0..0;
            } else if needs_one && self.residual.is_empty() {
                places.end = places.start + 1;
            } else if marks_right
                && self.residual.is_empty()
                && table.used[table.row_at(places.end - 1) as usize].load(Relaxed)
            {
                places = 0..0;
            }
            let start = places.start + self.candidates_tried;
            let end = places.end.min(start + description.block_rows);
            (start..end).for_each(|place| pairs.push(self.next_row as u32, table.row_at(place)));
            self.candidates_tried = if end < places.end { end - places.start } else { 0 };
            self.next_row += usize::from(end == places.end);
        }
        pairs
    }

    /// Gives nothing if it has paused.
    fn apply_residual(&mut self, first_row: usize, pairs: Pairs, rest: Remainder) -> Result<Option<Pairs>> {
        let pick = |rows: &[u32], chosen: &[u32]| chosen.iter().map(|&pair| rows[pair as usize]).collect::<Vec<u32>>();
        let fetch = |position: usize, selection: &Selection| {
            let (column, rows) = match position.checked_sub(self.join.left.len()) {
                Some(right) => (&self.join.table().rows.columns()[right], &pairs.right),
                None => (&self.chunk.columns()[position], &pairs.left),
            };
            match selection {
                Selection::All(_) => column.take(rows),
                Selection::Rows(chosen) => column.take(&pick(rows, chosen)),
            }
        };
        Ok(match self.residual.select_some(rest, &fetch)? {
            Ok(Selection::All(_)) => Some(pairs),
            Ok(Selection::Rows(chosen)) => {
                Some(Pairs { left: pick(&pairs.left, &chosen), right: pick(&pairs.right, &chosen) })
            }
            Err(rest) => {
                self.paused = Some((first_row, pairs, rest));
                None
            }
        })
    }

    /// Records who has matched, and drops the pairs that the kind of join does not want.
    fn choose(&mut self, pairs: &mut Pairs) -> Result<()> {
        let (description, used) = (&self.join.description, &self.join.table().used);
        if description.matches == Matches::All && !description.keeps_unmatched_left && used.is_empty() {
            return Ok(());
        }
        let mut has_surplus = false;
        pairs.retain(|left, right| {
            let is_first_for_left = !std::mem::replace(&mut self.has_matched[left as usize], true);
            let claim =
                || used.get(right as usize).is_some_and(|used| !used.load(Relaxed) && !used.swap(true, Relaxed));
            has_surplus |= !is_first_for_left;
            match description.matches {
                Matches::OnePerLeft | Matches::SinglePerLeft => is_first_for_left,
                Matches::OnePerKey => is_first_for_left && claim(),
                Matches::OnePerRight => claim(),
                Matches::All | Matches::None => {
                    claim();
                    description.matches == Matches::All
                }
            }
        });
        if has_surplus && description.matches == Matches::SinglePerLeft {
            bail!(INCORRECT_RESULT_OF_SCALAR_SUBQUERY, "A scalar subquery has more than one row");
        }
        Ok(())
    }

    fn with_unmatched(&self, pairs: Pairs, rows: Range<usize>) -> Pairs {
        let mut merged = Pairs::default();
        let mut matched = pairs.left.into_iter().zip(pairs.right).peekable();
        for row in rows.filter(|&row| !self.has_matched[row]) {
            while let Some((left, right)) = matched.next_if(|pair| (pair.0 as usize) < row) {
                merged.push(left, right);
            }
            merged.push(row as u32, Column::NO_ROW);
        }
        matched.for_each(|(left, right)| merged.push(left, right));
        merged
    }
}

impl Transform for JoiningTransform {
    fn name(&self) -> &'static str {
        "JoiningTransform"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        let keys = &self.join.description.keys;
        let columns: Vec<Column> = keys.iter().map(|key| chunk.columns()[key.left].clone()).collect();
        self.join.encoder.encode_for_lookup(&columns, chunk.rows(), &mut self.keys);
        self.join.table().groups.find(&self.keys, &mut self.groups);
        for (column, _) in columns.iter().zip(keys).filter(|(_, key)| !key.nulls_match) {
            if column.is_const() && column.is_null_at(0) {
                self.groups.fill(NOT_FOUND);
            } else if let Some(nulls) = column.split_nulls().1 {
                selected_rows(nulls).into_iter().for_each(|row| self.groups[row as usize] = NOT_FOUND);
            }
        }
        (self.has_matched, self.next_row, self.chunk) = (vec![false; chunk.rows()], 0, chunk);
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        if self.join.probes_running.fetch_sub(1, AcqRel) == 1 && self.join.description.keeps_unmatched_right {
            self.unmatched_right = 0..self.join.table().rows.rows();
        }
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        let mut pairs = Pairs::default();
        if self.paused.is_some() || self.next_row < self.groups.len() {
            let (first_row, candidates, rest) = self.paused.take().unwrap_or_else(|| {
                let (first_row, candidates) = (self.next_row, self.next_candidates());
                let all = Selection::All(candidates.left.len());
                (first_row, candidates, all.into())
            });
            let Some(passed) = self.apply_residual(first_row, candidates, rest)? else {
                return Ok(Some(Chunk::default()));
            };
            pairs = passed;
            self.choose(&mut pairs)?;
            if self.join.description.keeps_unmatched_left {
                pairs = self.with_unmatched(pairs, first_row..self.next_row);
            }
        } else if self.unmatched_right.is_empty() {
            return Ok(None);
        } else {
            let rows = self.unmatched_right.by_ref().take(self.join.description.block_rows);
            pairs.right =
                rows.filter(|&row| !self.join.table().used[row].load(Relaxed)).map(|row| row as u32).collect();
        }
        Ok(Some(self.join.output(&self.chunk, &pairs)))
    }

    fn has_enough(&self) -> bool {
        let is_right_empty = self.join.table.get().is_some_and(|table| table.rows.is_empty());
        is_right_empty && !self.join.description.keeps_unmatched_left
    }
}
