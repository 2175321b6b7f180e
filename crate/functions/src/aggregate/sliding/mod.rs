//! Aggregates over the frames of a window that keep one state, which rows enter and leave as the frame moves.

mod counts;
mod quantiles;
mod ranks;

use std::ops::Range;
use std::sync::Arc;

pub(super) use counts::{Tie, distinct_count, entropy, most_frequent, row_count};
use headrace_columns::{Column, ColumnBuilder, DataType, Error, Result, error};
pub(super) use quantiles::quantiles;
pub(super) use ranks::Ranked;

use super::frames::Frames;
use super::states::{Function, States};
use super::{AggregateFunction, AggregateStates, Groups};

/// It is made from the arguments of all rows, and starts with none of them in its frame.
pub(super) trait Sliding: Send {
    fn change(&mut self, rows: Range<u32>, is_entering: bool);

    /// Notes the result for the rows that are in now, which are these.
    fn note(&mut self, frame: &[Range<u32>]);

    /// The results that were noted since the last call.
    fn take_results(&mut self) -> Column;
}

type Start = dyn Fn(&[Column]) -> Box<dyn Sliding> + Send + Sync;

/// The same function, with a way to slide. `types` are those of the arguments that `start` is given.
pub(super) fn with_sliding(
    function: Function,
    types: Vec<DataType>,
    start: impl Fn(&[Column]) -> Box<dyn Sliding> + Send + Sync + 'static,
) -> Function {
    Arc::new(WithSliding { function, types, start: Arc::new(start) })
}

struct WithSliding {
    function: Function,
    types: Vec<DataType>,
    start: Arc<Start>,
}

impl AggregateFunction for WithSliding {
    fn new_states(&self) -> States {
        self.function.new_states()
    }

    fn over_frames(&self, frames: &Arc<Frames>) -> Option<States> {
        Some(Box::new(FrameStates {
            frames: frames.clone(),
            start: self.start.clone(),
            args: self.types.iter().map(ColumnBuilder::new).collect(),
            kept_before: vec![0; frames.len() + 1],
            held: vec![0..0; frames.pieces.len()],
            sliding: None,
        }))
    }
}

struct FrameStates {
    frames: Arc<Frames>,
    start: Arc<Start>,
    args: Vec<ColumnBuilder>,
    /// Combinators drop and multiply rows, so this translates the window's row numbers to those of `args`. Until the
    /// sliding starts, it has the count of each row, one place on.
    kept_before: Vec<u32>,
    held: Vec<Range<u32>>,
    sliding: Option<Box<dyn Sliding>>,
}

/// What lies in the first range before the second, and after it.
fn outside(range: &Range<u32>, other: &Range<u32>) -> [Range<u32>; 2] {
    [range.start..range.end.min(other.start), range.start.max(other.end)..range.end]
}

fn only_for_groups() -> Error {
    error!(LOGICAL_ERROR, "The states of a window's frames are neither merged nor stored")
}

impl AggregateStates for FrameStates {
    fn grow(&mut self, _: usize) {}

    fn add(&mut self, groups: Groups<'_>, args: &[Column]) -> Result<()> {
        (0..groups.rows()).for_each(|row| self.kept_before[groups.at(row) + 1] += 1);
        self.args.iter_mut().zip(args).for_each(|(all, more)| all.append(more));
        Ok(())
    }

    fn results(&mut self, rows: Range<usize>) -> Result<Column> {
        let kept_before = &mut self.kept_before;
        let sliding = self.sliding.get_or_insert_with(|| {
            (1..kept_before.len()).for_each(|row| kept_before[row] += kept_before[row - 1]);
            (self.start)(&self.args.drain(..).map(ColumnBuilder::finish).collect::<Vec<_>>())
        });
        let mut frame = Vec::new();
        for row in rows {
            frame.clear();
            frame.extend(
                self.frames.of(row).map(|range| kept_before[range.start as usize]..kept_before[range.end as usize]),
            );
            // A row may pass from one piece to another, so all leave before any enters.
            for (from, to, is_entering) in [(&self.held, &frame, false), (&frame, &self.held, true)] {
                let changed = from.iter().zip(to).flat_map(|(from, to)| outside(from, to));
                changed.filter(|rows| !rows.is_empty()).for_each(|rows| sliding.change(rows, is_entering));
            }
            sliding.note(&frame);
            std::mem::swap(&mut self.held, &mut frame);
        }
        Ok(sliding.take_results())
    }

    fn merge(&mut self, _: States, _: &[u32]) -> Result<()> {
        Err(only_for_groups())
    }

    fn split(self: Box<Self>, _: &[Vec<u32>]) -> Vec<States> {
        panic!("{}", only_for_groups().message())
    }

    fn serialize(&mut self, _: Range<usize>) -> Result<Column> {
        Err(only_for_groups())
    }

    fn merge_serialized(&mut self, _: Groups<'_>, _: &Column) -> Result<()> {
        Err(only_for_groups())
    }
}
