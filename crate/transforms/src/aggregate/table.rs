//! Groups, and the states of every aggregate for them.

use std::ops::Range;

use headrace_columns::keys::{DenseIndex, GroupTable, KeyEncoder};
use headrace_columns::{Chunk, Column, Result};
use headrace_functions::aggregate::{AggregateStates, Groups};

use super::{Aggregator, AggregatorParams};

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
    pub fn new(params: &AggregatorParams, groups: GroupTable) -> Table {
        let states = params.aggregates.iter().map(|aggregate| aggregate.function.new_states()).collect();
        Table { groups, states, numbers: Vec::new() }
    }

    pub fn add_groups(&mut self, keys: &[u64]) {
        self.groups.insert(keys, &mut self.numbers);
        self.states.iter_mut().for_each(|states| states.grow(self.groups.len()));
    }

    /// `values` are the columns after the keys.
    pub fn add_rows(&mut self, params: &AggregatorParams, keys: &[u64], values: &[Column], rows: usize) -> Result<()> {
        self.add_groups(if params.key_count() == 0 { &[0] } else { keys });
        self.add_values(params, values, rows)
    }

    /// [`Self::add_rows`] by way of the index, or false if that is no help with these keys.
    pub fn add_indexed(&mut self, aggregator: &Aggregator, index: &mut DenseIndex, chunk: &Chunk) -> Result<bool> {
        let (key_columns, values) = chunk.columns().split_at(aggregator.params.key_count());
        let mut find = |columns: &[Column], numbers: &mut Vec<u32>| {
            let mut keys = Vec::new();
            aggregator.encoder.encode(columns, columns[0].len(), &mut keys);
            self.groups.insert(&keys, numbers);
        };
        if !index.number(key_columns, &mut self.numbers, &mut find) {
            return Ok(false);
        }
        self.states.iter_mut().for_each(|states| states.grow(self.groups.len()));
        self.add_values(&aggregator.params, values, chunk.rows()).map(|()| true)
    }

    fn add_values(&mut self, params: &AggregatorParams, values: &[Column], rows: usize) -> Result<()> {
        let key_count = params.key_count();
        let groups = if self.groups.len() == 1 { Groups::One { group: 0, rows } } else { Groups::Many(&self.numbers) };
        for (states, aggregate) in self.states.iter_mut().zip(&params.aggregates) {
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

    /// `serialized` has a column for each aggregate.
    pub fn merge_serialized(&mut self, keys: &[u64], serialized: &[Column]) -> Result<()> {
        self.add_groups(keys);
        let groups = Groups::Many(&self.numbers);
        self.states.iter_mut().zip(serialized).try_for_each(|(states, column)| states.merge_serialized(groups, column))
    }

    pub fn keys(&self, encoder: &KeyEncoder, groups: Range<usize>) -> Vec<Column> {
        encoder.decode(&self.groups.keys()[groups.start * encoder.width()..groups.end * encoder.width()])
    }

    pub fn results(&mut self, params: &AggregatorParams, encoder: &KeyEncoder, groups: Range<usize>) -> Result<Chunk> {
        let mut columns = self.keys(encoder, groups.clone());
        for (states, aggregate) in self.states.iter_mut().zip(&params.aggregates) {
            columns.push(states.results(groups.clone())?);
            if aggregate.keeps_state {
                columns.push(states.serialize(groups.clone())?);
            }
        }
        Ok(Chunk::new(columns, groups.len()))
    }
}
