//! Matching the rows of one stream of a join's left side. They come out in the order in which they went in.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use headrace_columns::{Chunk, Column, Result, bail};
use headrace_filters::{Conditions, Remainder, Selection};

use super::candidates::{Candidates, Pairs};
use super::{HashJoin, Matches};

pub(super) struct Probe {
    join: Arc<HashJoin>,
    residual: Conditions,
    chunk: Chunk,
    candidates: Candidates,
    /// Whether each row of the chunk has matched.
    has_matched: Vec<bool>,
    /// The rows on the right that are still to be checked for having no match.
    unmatched_right: Range<usize>,
    /// Candidates that the residual has tested in part, after the row that they start from.
    paused: Option<(usize, Pairs, Remainder)>,
}

impl HashJoin {
    #[inline(never)]
    fn output(&self, left: &Chunk, pairs: &Pairs) -> Chunk {
        // Without an early exit, the loop is vectorized.
        let is_whole_left = pairs.left.len() == left.rows()
            && pairs.left.iter().enumerate().fold(0, |others, (at, &row)| others | (row ^ at as u32)) == 0;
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

impl Probe {
    pub fn new(join: Arc<HashJoin>) -> Probe {
        Probe {
            residual: join.description.residual.clone(),
            join,
            chunk: Chunk::default(),
            candidates: Candidates::default(),
            has_matched: Vec::new(),
            unmatched_right: 0..0,
            paused: None,
        }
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
    #[inline(never)]
    fn choose(&mut self, pairs: &mut Pairs) -> Result<()> {
        let description = &self.join.description;
        let used = &self.join.table().used;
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

    #[inline(never)]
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

    pub fn start(&mut self, chunk: Chunk) {
        self.candidates.start(&self.join, &chunk);
        (self.has_matched, self.chunk) = (vec![false; chunk.rows()], chunk);
    }

    /// Starts giving out the unmatched rows of the right side. One probe calls it, once all have had their last rows.
    pub fn start_unmatched_right(&mut self) {
        if self.join.description.keeps_unmatched_right {
            self.unmatched_right = 0..self.join.table().rows.rows();
        }
    }

    /// The next rows of what was started. An empty chunk means "call again".
    pub fn generate(&mut self) -> Result<Option<Chunk>> {
        let mut pairs = Pairs::default();
        if self.paused.is_some() || !self.candidates.are_exhausted() {
            let (first_row, candidates, rest) = self.paused.take().unwrap_or_else(|| {
                let first_row = self.candidates.next_row;
                let candidates = self.candidates.next(&self.join, &self.chunk, &self.has_matched);
                let all = Selection::All(candidates.left.len());
                (first_row, candidates, all.into())
            });
            let Some(passed) = self.apply_residual(first_row, candidates, rest)? else {
                return Ok(Some(Chunk::default()));
            };
            pairs = passed;
            self.choose(&mut pairs)?;
            if self.join.description.keeps_unmatched_left {
                pairs = self.with_unmatched(pairs, first_row..self.candidates.next_row);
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
}
