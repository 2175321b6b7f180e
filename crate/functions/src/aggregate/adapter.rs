//! A function that keeps another's states, and changes only what goes in or what comes out.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use headrace_columns::{Column, DataType, Result, has_ones, selected_rows};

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

/// Adds the rows whose byte in the mask is 1.
pub(super) fn add_where(
    states: &mut dyn AggregateStates,
    groups: Groups<'_>,
    args: &[Column],
    mask: &[u8],
) -> Result<()> {
    if !mask.contains(&0) {
        return states.add(groups, args);
    }
    let rows = selected_rows(mask);
    states.add(groups.take(&rows, &mut Vec::new()), &args.iter().map(|arg| arg.take(&rows)).collect::<Vec<_>>())
}

/// Leaves out the rows that have a NULL argument, and passes the others on without Nullable.
pub(super) fn skip_nulls(bound: BoundAggregate) -> BoundAggregate {
    if !bound.args.iter().any(|arg| arg.data_type().is_nullable()) {
        return bound;
    }
    let function = feeding(bound.function, |states, groups, args| {
        let mut present = Vec::new();
        let mut values = Vec::new();
        for arg in args.iter().map(Column::without_const) {
            let (arg_values, nulls) = arg.split_nulls();
            if let Some(nulls) = nulls.filter(|nulls| has_ones(nulls)) {
                present.resize(nulls.len(), 1);
                present.iter_mut().zip(nulls.iter()).for_each(|(row, null)| *row &= !null);
            }
            values.push(arg_values.clone());
        }
        add_where(states, groups, &values, &present)
    });
    BoundAggregate { function, ..bound }
}
