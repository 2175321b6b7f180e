//! The common shapes of states: a vector with one state per group, and several functions side by side.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use headrace_columns::{Column, Result, StringBuilder};

use super::persist::{Persist, read_piece, write_piece};
use super::{AggregateFunction, AggregateStates, Frames, Groups};

pub(super) type Function = Arc<dyn AggregateFunction>;
pub(super) type States = Box<dyn AggregateStates>;

struct Factory(Box<dyn Fn() -> States + Send + Sync>);

impl AggregateFunction for Factory {
    fn new_states(&self) -> States {
        self.0()
    }
}

/// A function from a closure that makes its empty states.
pub(super) fn function<S: AggregateStates>(new_states: impl Fn() -> S + Send + Sync + 'static) -> Function {
    Arc::new(Factory(Box::new(move || Box::new(new_states()))))
}

pub(super) fn downcast<S: AggregateStates>(states: States) -> S {
    *(states as Box<dyn Any>).downcast().expect("states of the same function")
}

/// Moves the items of each part out of a vector that is indexed by group.
pub(super) fn take_groups<T: Default>(items: &mut [T], part: &[u32]) -> Vec<T> {
    part.iter().map(|&group| std::mem::take(&mut items[group as usize])).collect()
}

/// For each old group, its part and its number there. Groups in no part get `u32::MAX`.
pub(super) fn destinations(parts: &[Vec<u32>], groups: usize) -> Vec<(u32, u32)> {
    let mut destinations = vec![(u32::MAX, 0); groups];
    for (part, number) in parts.iter().zip(0..) {
        part.iter().zip(0..).for_each(|(&group, position)| destinations[group as usize] = (number, position));
    }
    destinations
}

/// A function whose groups have independent states.
pub(super) trait Accumulator: Send + Sync + Sized + 'static {
    type State: Default + Send + Persist;

    /// There is at least one row. The arguments may be in any encoding.
    fn add(&self, states: &mut [Self::State], groups: Groups<'_>, args: &[Column]) -> Result<()>;
    fn merge(&self, state: &mut Self::State, later: Self::State);
    fn results(&self, states: &[Self::State]) -> Result<Column>;

    /// The input is one whole state.
    fn read(&self, input: &mut &[u8]) -> Result<Self::State> {
        Persist::read(input)
    }

    fn into_function(self) -> Function {
        let accumulator = Arc::new(self);
        function(move || PerGroup { accumulator: accumulator.clone(), states: Vec::new() })
    }
}

struct PerGroup<A: Accumulator> {
    accumulator: Arc<A>,
    states: Vec<A::State>,
}

impl<A: Accumulator> AggregateStates for PerGroup<A> {
    fn grow(&mut self, groups: usize) {
        self.states.resize_with(groups.max(self.states.len()), Default::default);
    }

    fn add(&mut self, groups: Groups<'_>, args: &[Column]) -> Result<()> {
        if groups.rows() == 0 { Ok(()) } else { self.accumulator.add(&mut self.states, groups, args) }
    }

    fn merge(&mut self, other: States, targets: &[u32]) -> Result<()> {
        for (state, &target) in downcast::<Self>(other).states.into_iter().zip(targets) {
            self.accumulator.merge(&mut self.states[target as usize], state);
        }
        Ok(())
    }

    fn split(mut self: Box<Self>, parts: &[Vec<u32>]) -> Vec<States> {
        let mut results: Vec<States> = Vec::new();
        for part in parts {
            results.push(Box::new(Self {
                accumulator: self.accumulator.clone(),
                states: take_groups(&mut self.states, part),
            }));
        }
        results
    }

    fn results(&mut self, groups: Range<usize>) -> Result<Column> {
        self.accumulator.results(&self.states[groups])
    }

    fn serialize(&mut self, groups: Range<usize>) -> Result<Column> {
        Ok(write_states(groups, &mut |group, out| self.states[group].write(out)))
    }

    fn merge_serialized(&mut self, groups: Groups<'_>, states: &Column) -> Result<()> {
        read_states(groups, states, &mut |group, input| {
            self.accumulator.merge(&mut self.states[group], self.accumulator.read(input)?);
            Ok(())
        })
    }
}

#[inline(never)]
pub(super) fn write_states(groups: Range<usize>, write: &mut dyn FnMut(usize, &mut Vec<u8>)) -> Column {
    let mut states = StringBuilder::default();
    for group in groups {
        write(group, &mut states.bytes);
        states.end_row();
    }
    states.into()
}

type ReadState<'a> = dyn FnMut(usize, &mut &[u8]) -> Result<()> + 'a;

/// Skips states of no bytes, which are the default value of an `AggregateFunction` column.
#[inline(never)]
pub(super) fn read_states(groups: Groups<'_>, states: &Column, read: &mut ReadState<'_>) -> Result<()> {
    (0..groups.rows()).try_for_each(|row| match states.string_at(row) {
        [] => Ok(()),
        mut state => read(groups.at(row), &mut state),
    })
}

type Finish = dyn Fn(&[Column]) -> Result<Column> + Send + Sync;

/// Runs several functions, each on a range of the arguments, and computes the result from theirs.
pub(super) fn combine(
    parts: Vec<(Function, Range<usize>)>,
    finish: impl Fn(&[Column]) -> Result<Column> + Send + Sync + 'static,
) -> Function {
    Arc::new(Combination { parts, finish: Arc::new(finish) })
}

struct Combination {
    parts: Vec<(Function, Range<usize>)>,
    finish: Arc<Finish>,
}

impl AggregateFunction for Combination {
    fn new_states(&self) -> States {
        let parts = self.parts.iter().map(|(part, args)| (part.new_states(), args.clone()));
        Box::new(Combined { parts: parts.collect(), finish: self.finish.clone() })
    }

    fn over_frames(&self, frames: &Arc<Frames>) -> Option<States> {
        let parts = self.parts.iter().map(|(part, args)| Some((part.over_frames(frames)?, args.clone())));
        Some(Box::new(Combined { parts: parts.collect::<Option<_>>()?, finish: self.finish.clone() }))
    }
}

struct Combined {
    parts: Vec<(States, Range<usize>)>,
    finish: Arc<Finish>,
}

impl AggregateStates for Combined {
    fn grow(&mut self, groups: usize) {
        self.parts.iter_mut().for_each(|(part, _)| part.grow(groups));
    }

    fn add(&mut self, groups: Groups<'_>, args: &[Column]) -> Result<()> {
        self.parts.iter_mut().try_for_each(|(part, arg_range)| part.add(groups, &args[arg_range.clone()]))
    }

    fn merge(&mut self, other: States, targets: &[u32]) -> Result<()> {
        let mut pairs = self.parts.iter_mut().zip(downcast::<Self>(other).parts);
        pairs.try_for_each(|((part, _), (other, _))| part.merge(other, targets))
    }

    fn split(self: Box<Self>, parts: &[Vec<u32>]) -> Vec<States> {
        let mut results: Vec<Self> =
            parts.iter().map(|_| Combined { parts: Vec::new(), finish: self.finish.clone() }).collect();
        for (states, args) in self.parts {
            results
                .iter_mut()
                .zip(states.split(parts))
                .for_each(|(into, piece)| into.parts.push((piece, args.clone())));
        }
        results.into_iter().map(|states| Box::new(states) as States).collect()
    }

    fn results(&mut self, groups: Range<usize>) -> Result<Column> {
        let results = self.parts.iter_mut().map(|(part, _)| Ok(part.results(groups.clone())?.flat()));
        (self.finish)(&results.collect::<Result<Vec<_>>>()?)
    }

    fn serialize(&mut self, groups: Range<usize>) -> Result<Column> {
        let pieces =
            self.parts.iter_mut().map(|(part, _)| part.serialize(groups.clone())).collect::<Result<Vec<_>>>()?;
        Ok(write_states(0..groups.len(), &mut |row, out| {
            pieces.iter().for_each(|piece| write_piece(piece.string_at(row), out));
        }))
    }

    fn merge_serialized(&mut self, groups: Groups<'_>, states: &Column) -> Result<()> {
        let mut pieces = vec![StringBuilder::default(); self.parts.len()];
        for row in 0..groups.rows() {
            let mut input = states.string_at(row);
            for piece in &mut pieces {
                piece.push(if input.is_empty() { &[] } else { read_piece(&mut input)? });
            }
        }
        self.parts
            .iter_mut()
            .zip(pieces)
            .try_for_each(|((part, _), piece)| part.merge_serialized(groups, &piece.into()))
    }
}
