//! Long frames as a few rows at each end, and between them the merged states of ever longer runs of rows.

use std::ops::Range;

use headrace_columns::slices::{Effort, SLICE_ROWS, slices_of};
use headrace_columns::{Column, Dictionary, DictionaryColumn, Result};
use headrace_functions::aggregate::{AggregateFunction, Groups};

use super::frames::Frames;

/// The rows of a state of the lowest level. It divides a slice.
const LEAF_ROWS: u32 = 16;
/// How many states make one of the next level.
const FAN_OUT: u32 = 4;
/// Merging this many bytes of state takes as long as a row does.
const BYTES_PER_EFFORT: usize = 8;

pub(super) struct SegmentTree<'a> {
    function: &'a dyn AggregateFunction,
    args: &'a [Column],
    /// The serialized states of all levels, without any rows yet.
    states: DictionaryColumn,
    /// Where each level starts among them.
    levels: Vec<u32>,
}

/// Numbers of rows or of states, each with the group that it goes to.
#[derive(Default)]
struct Inputs {
    numbers: Vec<u32>,
    groups: Vec<u32>,
}

impl Inputs {
    fn add(&mut self, numbers: Range<u32>, group: u32) {
        self.numbers.extend(numbers);
        self.groups.resize(self.numbers.len(), group);
    }
}

pub(super) fn sliced(args: &[Column], rows: &Range<usize>) -> Vec<Column> {
    args.iter().map(|arg| arg.slice(rows.start, rows.len())).collect()
}

/// Whether a state keeps something of each row, so that merging states would save nothing.
fn grows_with_rows(function: &dyn AggregateFunction, args: &[Column], frame: Range<usize>) -> Result<bool> {
    let mut states = function.new_states();
    states.grow(1);
    let mut sizes = Vec::new();
    let quarter = frame.start + frame.len() / 4;
    for rows in [frame.start..quarter, quarter..frame.end] {
        states.add(Groups::One { group: 0, rows: rows.len() }, &sliced(args, &rows))?;
        sizes.push(states.serialize(0..1)?.byte_size());
    }
    Ok(sizes[1] > 2 * sizes[0] && sizes[1] > frame.len() / 8)
}

impl<'a> SegmentTree<'a> {
    /// Builds the tree. `None` if it would be no faster than aggregating each frame.
    pub async fn build(
        function: &'a dyn AggregateFunction,
        args: &'a [Column],
        frames: &Frames,
        effort: &mut Effort,
    ) -> Result<Option<SegmentTree<'a>>> {
        let longest = frames.pieces.iter().flatten().max_by_key(|piece| piece.len()).cloned().unwrap_or_default();
        if grows_with_rows(function, args, longest.start as usize..longest.end as usize)? {
            return Ok(None);
        }
        let mut levels: Vec<Column> = Vec::new();
        let mut count = frames.len();
        let mut span = 1;
        loop {
            let fan_out = if levels.is_empty() { LEAF_ROWS } else { FAN_OUT } as usize;
            let mut pieces = Vec::new();
            for slice in slices_of(0..count) {
                let groups: Vec<u32> = (0..slice.len()).map(|at| (at / fan_out) as u32).collect();
                let mut states = function.new_states();
                let made = slice.len().div_ceil(fan_out);
                states.grow(made);
                match levels.last() {
                    None => states.add(Groups::Many(&groups), &sliced(args, &slice))?,
                    Some(below) => {
                        states.merge_serialized(Groups::Many(&groups), &below.slice(slice.start, slice.len()))?
                    }
                }
                pieces.push(states.serialize(0..made)?);
                effort.spend(slice.len()).await;
            }
            levels.push(Column::concat_in_slices(&pieces, effort).await);
            (count, span) = (count.div_ceil(fan_out), span * fan_out);
            if span > longest.len() / FAN_OUT as usize {
                break;
            }
        }
        let all = Column::concat_in_slices(&levels, effort).await.flat();
        let states =
            DictionaryColumn { codes: Vec::new().into(), dictionary: Dictionary::new(all.as_strings().clone()) };
        let levels = levels.iter().scan(0, |next, level| Some(std::mem::replace(next, *next + level.len() as u32)));
        Ok(Some(SegmentTree { function, args, states, levels: levels.collect() }))
    }

    /// Adds, in the order of their rows, the fewest states that make up a run of those of a level.
    fn cover(&self, level: usize, run: Range<u32>, group: u32, inputs: &mut Inputs) {
        let first = self.levels[level];
        let above = run.start.div_ceil(FAN_OUT)..run.end / FAN_OUT;
        if above.is_empty() || level + 1 == self.levels.len() {
            return inputs.add(first + run.start..first + run.end, group);
        }
        inputs.add(first + run.start..first + above.start * FAN_OUT, group);
        self.cover(level + 1, above.clone(), group, inputs);
        inputs.add(first + above.end * FAN_OUT..first + run.end, group);
    }

    pub async fn results(&self, frames: &Frames, effort: &mut Effort) -> Result<Column> {
        let stored = self.states.dictionary.values();
        let effort_of_frame =
            2 * LEAF_ROWS as usize + stored.get(stored.len() - 1).len() * FAN_OUT as usize / BYTES_PER_EFFORT;
        let mut results = Vec::new();
        let step = (SLICE_ROWS / 4 / effort_of_frame).max(1);
        for start in (0..frames.len()).step_by(step) {
            let rows = start..frames.len().min(start + step);
            let mut states = self.function.new_states();
            states.grow(rows.len());
            for pieces in &frames.pieces {
                let [mut before, mut between, mut after] = <[Inputs; 3]>::default();
                for (piece, group) in pieces[rows.clone()].iter().zip(0..) {
                    let leaves = piece.start.div_ceil(LEAF_ROWS)..piece.end / LEAF_ROWS;
                    if leaves.is_empty() {
                        before.add(piece.clone(), group);
                        continue;
                    }
                    before.add(piece.start..leaves.start * LEAF_ROWS, group);
                    after.add(leaves.end * LEAF_ROWS..piece.end, group);
                    self.cover(0, leaves, group, &mut between);
                }
                for (inputs, are_states) in [(before, false), (between, true), (after, false)] {
                    let Inputs { numbers, groups } = inputs;
                    let args = self.args.iter();
                    match are_states {
                        _ if numbers.is_empty() => {}
                        true => states.merge_serialized(
                            Groups::Many(&groups),
                            &Column::Dictionary(self.states.with_codes(numbers.into())),
                        )?,
                        false => states
                            .add(Groups::Many(&groups), &args.map(|arg| arg.take(&numbers)).collect::<Vec<_>>())?,
                    }
                }
            }
            results.push(states.results(0..rows.len())?);
            effort.spend(rows.len() * effort_of_frame).await;
        }
        Ok(Column::concat_in_slices(&results, effort).await)
    }
}
