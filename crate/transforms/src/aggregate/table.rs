//! Groups, and the states of every aggregate for them.

use std::ops::Range;

use headrace_columns::keys::GroupTable;
use headrace_columns::{Chunk, Column, Result};
use headrace_functions::aggregate::{AggregateStates, Groups};

use super::Aggregator;

pub(super) struct Table {
    pub groups: GroupTable,
    pub states: Vec<Box<dyn AggregateStates>>,
    /// The group of each row that was added last.
    numbers: Vec<u32>,
}

/// Groups on their way into another table.
pub(super) struct Partial {
    pub keys: Vec<u64>,
    pub states: Vec<Box<dyn AggregateStates>>,
}

impl Table {
    pub fn new(aggregator: &Aggregator, groups: GroupTable) -> Table {
        let states = aggregator.params.aggregates.iter().map(|aggregate| aggregate.function.new_states()).collect();
        Table { groups, states, numbers: Vec::new() }
    }

    pub fn add_groups(&mut self, keys: &[u64]) {
        self.groups.insert(keys, &mut self.numbers);
        self.states.iter_mut().for_each(|states| states.grow(self.groups.len()));
    }

    /// `values` are the columns after the keys.
    pub fn add_rows(&mut self, aggregator: &Aggregator, keys: &[u64], values: &[Column], rows: usize) -> Result<()> {
        let key_count = aggregator.params.key_count;
        self.add_groups(if key_count == 0 { &[0] } else { keys });
        let groups = if self.groups.len() == 1 { Groups::One { group: 0, rows } } else { Groups::Many(&self.numbers) };
        for (states, aggregate) in self.states.iter_mut().zip(&aggregator.params.aggregates) {
            let args: Vec<Column> = aggregate.args.iter().map(|&arg| values[arg - key_count].clone()).collect();
            states.add(groups, &args)?;
        }
        Ok(())
    }

    pub fn merge(&mut self, other: Partial) -> Result<()> {
        self.add_groups(&other.keys);
        self.states.iter_mut().zip(other.states).try_for_each(|(own, other)| own.merge(other, &self.numbers))
    }

    pub fn into_partial(self) -> Partial {
        Partial { keys: self.groups.into_keys(), states: self.states }
    }

    pub fn results(&mut self, aggregator: &Aggregator, groups: Range<usize>) -> Result<Chunk> {
        let width = aggregator.encoder.width();
        let mut columns = aggregator.encoder.decode(&self.groups.keys()[groups.start * width..groups.end * width]);
        for (states, aggregate) in self.states.iter_mut().zip(&aggregator.params.aggregates) {
            columns.push(states.results(groups.clone())?);
            if aggregate.keeps_state {
                columns.push(states.serialize(groups.clone())?);
            }
        }
        Ok(Chunk::new(columns, groups.len()))
    }
}
