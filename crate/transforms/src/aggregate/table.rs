//! Groups, and the states of every aggregate for them.

use std::ops::Range;

use headrace_columns::keys::{DenseIndex, GroupTable, KeyEncoder};
use headrace_columns::{Chunk, Column, Result, count_ones, selected_rows};
use headrace_filters::Boundary;
use headrace_functions::aggregate::{AggregateStates, Groups};

use super::AggregatorParams;
use crate::sort::run_starts;

/// Runs of equal keys are worth finding from `MIN_RUN_ROWS` on, and worth a call of each aggregate from `ROWS_PER_CALL`
/// on.
const MIN_RUN_ROWS: usize = if cfg!(debug_assertions) { 2 } else { 16 };
const ROWS_PER_CALL: usize = if cfg!(debug_assertions) { 3 } else { 400 };
/// A block's first rows tell whether to look for runs in the rest.
const SAMPLE_ROWS: usize = 256;
/// A group's results are computed alone if no more than one in this many is wanted.
const FEW_WANTED: usize = if cfg!(debug_assertions) { 2 } else { 256 };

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

    /// [`Self::add_rows`] with one lookup for each run of equal keys, as a series in time order has. False if the runs
    /// are short.
    #[inline(never)]
    pub fn add_runs(&mut self, params: &AggregatorParams, encoder: &KeyEncoder, chunk: &Chunk) -> Result<bool> {
        let rows = chunk.rows();
        let (key_columns, values) = chunk.columns().split_at(params.key_count());
        let Some(mut starts) = starts_of_long_runs(key_columns, rows) else { return Ok(false) };
        let firsts = key_columns.iter().map(|key| key.take(&starts)).collect::<Vec<_>>();
        let mut keys = Vec::new();
        encoder.encode(&firsts, starts.len(), &mut keys);
        self.add_groups(&keys);
        let groups = std::mem::take(&mut self.numbers);
        starts.push(rows as u32);
        let runs =
            groups.iter().zip(starts.windows(2)).map(|(&group, ends)| (group, ends[0] as usize, ends[1] as usize));
        if rows < groups.len() * ROWS_PER_CALL {
            runs.for_each(|(group, _, end)| self.numbers.resize(end, group));
            return self.add_values(params, values, rows).map(|()| true);
        }
        for (group, start, end) in runs {
            let values: Vec<Column> = values.iter().map(|column| column.slice(start, end - start)).collect();
            add_to_states(&mut self.states, params, Groups::One { group, rows: end - start }, &values)?;
        }
        Ok(true)
    }

    /// [`Self::add_rows`] by way of the index, or false if that is no help with these keys.
    #[inline(never)]
    pub fn add_indexed(
        &mut self,
        params: &AggregatorParams,
        encoder: &KeyEncoder,
        index: &mut DenseIndex,
        chunk: &Chunk,
    ) -> Result<bool> {
        let (key_columns, values) = chunk.columns().split_at(params.key_count());
        let mut find = |columns: &[Column], numbers: &mut Vec<u32>| {
            let mut keys = Vec::new();
            encoder.encode(columns, columns[0].len(), &mut keys);
            self.groups.insert(&keys, numbers);
        };
        if !index.number(key_columns, &mut self.numbers, &mut find) {
            return Ok(false);
        }
        self.states.iter_mut().for_each(|states| states.grow(self.groups.len()));
        self.add_values(params, values, chunk.rows()).map(|()| true)
    }

    fn add_values(&mut self, params: &AggregatorParams, values: &[Column], rows: usize) -> Result<()> {
        let groups = if self.groups.len() == 1 { Groups::One { group: 0, rows } } else { Groups::Many(&self.numbers) };
        add_to_states(&mut self.states, params, groups, values)
    }

    pub fn merge(&mut self, other: Partial) -> Result<()> {
        self.add_groups(&other.keys);
        self.states.iter_mut().zip(other.states).try_for_each(|(states, other)| states.merge(other, &self.numbers))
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

    /// [`Self::results`], perhaps without groups that a later sort has no room for.
    pub fn best_results(
        &mut self,
        params: &AggregatorParams,
        encoder: &KeyEncoder,
        groups: Range<usize>,
    ) -> Result<Chunk> {
        let Some((top, boundary)) = params.top.as_ref().and_then(|top| Some((top, top.boundary.get()?))) else {
            return self.results(params, encoder, groups);
        };
        let values = self.states[top.aggregate].results(groups.clone())?;
        let wanted = selected_rows(&Boundary::mask(&values, &boundary, top.order, top.keeps_ties));
        if wanted.len() * FEW_WANTED > groups.len() {
            return self.results(params, encoder, groups);
        }
        let wanted = wanted.iter().map(|&row| groups.start + row as usize);
        let rows = wanted.map(|group| self.results(params, encoder, group..group + 1)).collect::<Result<Vec<_>>>()?;
        Ok(if rows.is_empty() { Chunk::default() } else { Chunk::concat(&rows) })
    }
}

fn add_to_states(
    states: &mut [Box<dyn AggregateStates>],
    params: &AggregatorParams,
    groups: Groups<'_>,
    values: &[Column],
) -> Result<()> {
    for (states, aggregate) in states.iter_mut().zip(&params.aggregates) {
        match aggregate.args[..] {
            [arg] => states.add(groups, std::slice::from_ref(&values[arg - params.key_count()]))?,
            ref args => states
                .add(groups, &args.iter().map(|arg| values[arg - params.key_count()].clone()).collect::<Vec<_>>())?,
        }
    }
    Ok(())
}

fn starts_of_long_runs(keys: &[Column], rows: usize) -> Option<Vec<u32>> {
    let compares_fast = |key: &Column| match key.split_nulls().0 {
        Column::Number(numbers) => !numbers.kind().is_float(),
        Column::Dictionary(coded) => coded.dictionary.is_sorted(),
        other => other.is_const(),
    };
    let long_runs_in = |rows: usize| {
        let starts = run_starts(&keys.iter().map(|key| key.slice(0, rows)).collect::<Vec<_>>(), rows);
        (count_ones(&starts) * MIN_RUN_ROWS <= rows).then_some(starts)
    };
    if keys.is_empty() || rows == 0 || !keys.iter().all(compares_fast) {
        return None;
    }
    long_runs_in(rows.min(SAMPLE_ROWS))?;
    Some(selected_rows(&long_runs_in(rows)?))
}
