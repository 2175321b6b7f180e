//! A function that keeps another's states, and changes only what goes in or what comes out.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use headrace_columns::{Column, DataType, Result};

use super::states::{Function, States, downcast};
use super::{AggregateFunction, AggregateStates, BoundAggregate, Frames, Groups};
use crate::{ColumnId, Expr, ExpressionActions};

type Feed = dyn Fn(&mut dyn AggregateStates, Groups<'_>, &[Column]) -> Result<()> + Send + Sync;
type Results = fn(&mut dyn AggregateStates, Range<usize>) -> Result<Column>;

/// `feed` passes each block on to the inner states as it sees fit.
pub(super) fn feeding(
    inner: Function,
    feed: impl Fn(&mut dyn AggregateStates, Groups<'_>, &[Column]) -> Result<()> + Send + Sync + 'static,
) -> Function {
    Arc::new(Adaptation {
        inner,
        feed: Arc::new(feed),
        results: |states, groups| states.results(groups),
        only_adds: true,
    })
}

/// The one argument has serialized states.
pub(super) fn taking_states(inner: Function) -> Function {
    let feed: Arc<Feed> = Arc::new(|states, groups, args| states.merge_serialized(groups, &args[0]));
    Arc::new(Adaptation { inner, feed, results: |states, groups| states.results(groups), only_adds: false })
}

/// The results are the serialized states.
pub(super) fn giving_states(inner: Function) -> Function {
    finishing(inner, |states, groups| states.serialize(groups))
}

/// `results` makes the results from the inner states.
pub(super) fn finishing(inner: Function, results: Results) -> Function {
    let feed: Arc<Feed> = Arc::new(|states, groups, args| states.add(groups, args));
    Arc::new(Adaptation { inner, feed, results, only_adds: false })
}

struct Adaptation {
    inner: Function,
    feed: Arc<Feed>,
    results: Results,
    /// Whether it does no more with the inner states than add rows and take their results.
    only_adds: bool,
}

impl Adaptation {
    fn around(&self, inner: States) -> States {
        Box::new(Adapter { inner, feed: self.feed.clone(), results: self.results })
    }
}

impl AggregateFunction for Adaptation {
    fn new_states(&self) -> States {
        self.around(self.inner.new_states())
    }

    fn over_frames(&self, frames: &Arc<Frames>) -> Option<States> {
        self.only_adds.then(|| self.inner.over_frames(frames))?.map(|inner| self.around(inner))
    }
}

/// Stand-ins for columns of these types, to bind what will run on columns that no expression names.
pub(crate) fn placeholders(types: &[DataType]) -> Vec<Expr> {
    types.iter().zip(0..).map(|(data_type, id)| Expr::input(ColumnId(id), data_type.clone())).collect()
}

/// A function that was bound to this many [`placeholders`], made to take their columns.
pub(super) fn on_columns(bound: BoundAggregate, count: usize) -> Result<Function> {
    let inputs: Vec<ColumnId> = (0..count as u32).map(ColumnId).collect();
    let program = Mutex::new(ExpressionActions::new(&inputs, &bound.args)?);
    Ok(feeding(bound.function, move |states, groups, args| {
        let mut program = program.lock().unwrap_or_else(PoisonError::into_inner).clone();
        states.add(groups, &program.run(args, groups.rows())?)
    }))
}

struct Adapter {
    inner: States,
    feed: Arc<Feed>,
    results: Results,
}

impl AggregateStates for Adapter {
    fn grow(&mut self, groups: usize) {
        self.inner.grow(groups);
    }

    fn add(&mut self, groups: Groups<'_>, args: &[Column]) -> Result<()> {
        if groups.rows() == 0 { Ok(()) } else { (self.feed)(&mut *self.inner, groups, args) }
    }

    fn merge(&mut self, other: States, targets: &[u32]) -> Result<()> {
        self.inner.merge(downcast::<Self>(other).inner, targets)
    }

    fn split(self: Box<Self>, parts: &[Vec<u32>]) -> Vec<States> {
        let Adapter { inner, feed, results } = *self;
        let wrap = |inner| Box::new(Adapter { inner, feed: feed.clone(), results }) as States;
        inner.split(parts).into_iter().map(wrap).collect()
    }

    fn results(&mut self, groups: Range<usize>) -> Result<Column> {
        (self.results)(&mut *self.inner, groups)
    }

    fn serialize(&mut self, groups: Range<usize>) -> Result<Column> {
        self.inner.serialize(groups)
    }

    fn merge_serialized(&mut self, groups: Groups<'_>, states: &Column) -> Result<()> {
        self.inner.merge_serialized(groups, states)
    }
}
