//! One stream's share of an aggregation.

use std::sync::Arc;

use headrace_columns::keys::GroupTable;
use headrace_columns::{Chunk, Result};
use headrace_pipeline::{Sink, lock};

use super::Aggregator;
use super::buckets::BUCKETS;
use super::table::Table;

/// A table of more groups is merged by all threads, and is given up if most rows are new to it.
const CACHED_GROUPS: usize = 1 << 13;
/// A table of more groups is given up in any case, so that no rehash is long.
const MAX_GROUPS: usize = 1 << 17;
const MANY_ROWS: usize = 1 << 18;
/// Dealt rows wait until a stream has this many bytes of them: the longer they do, the fewer cache misses.
const MAX_WAITING_BYTES: usize = 32 << 20;

pub(super) struct AggregatingSink {
    aggregator: Arc<Aggregator>,
    /// Gone once the stream deals its rows into buckets.
    table: Option<Table>,
    keys: Vec<u64>,
    rows: usize,
    waiting_bytes: usize,
    buckets_drained: usize,
}

impl AggregatingSink {
    pub fn new(aggregator: Arc<Aggregator>) -> AggregatingSink {
        let table = Some(Table::new(&aggregator, GroupTable::new(aggregator.encoder.width())));
        AggregatingSink { aggregator, table, keys: Vec::new(), rows: 0, waiting_bytes: 0, buckets_drained: 0 }
    }

    /// Leaves one table for the sources, or everything in buckets.
    fn merge_streams(&self, mut tables: Vec<Table>) -> Result<()> {
        let aggregator = &*self.aggregator;
        let width = aggregator.encoder.width();
        if let Some(certain) = &aggregator.params.certain_keys {
            let (mut table, mut keys) = (Table::new(aggregator, GroupTable::new(width)), Vec::new());
            aggregator.encoder.encode(certain.columns(), certain.rows(), &mut keys);
            table.add_groups(&keys);
            tables.push(table);
        }
        tables.retain(|table| !table.groups.is_empty());
        let mut tables = tables.into_iter();
        if aggregator.buckets.is_used() {
            tables.for_each(|table| aggregator.buckets.add_groups(table.into_partial(), width));
        } else if let Some(mut merged) = tables.next() {
            tables.try_for_each(|table| merged.merge(table.into_partial()))?;
            lock(&aggregator.finished).0.push(merged);
        }
        Ok(())
    }
}

impl Sink for AggregatingSink {
    fn name(&self) -> &'static str {
        "AggregatingTransform"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        let aggregator = &*self.aggregator;
        let (key_columns, values) = chunk.columns().split_at(aggregator.params.key_count);
        let (width, rows) = (aggregator.encoder.width(), chunk.rows());
        self.rows = self.rows.saturating_add(rows);
        if !key_columns.is_empty() {
            aggregator.encoder.encode(key_columns, rows, &mut self.keys);
        }
        let Some(table) = &mut self.table else {
            aggregator.buckets.add_rows(&self.keys, width, values);
            self.waiting_bytes += 8 * self.keys.len() + values.iter().map(|column| column.byte_size()).sum::<usize>();
            // Buckets are drained in turn, a few after each block, so that no one call is long.
            while self.waiting_bytes > MAX_WAITING_BYTES {
                aggregator.buckets.drain(aggregator, self.buckets_drained % BUCKETS)?;
                self.buckets_drained += 1;
                self.waiting_bytes -= MAX_WAITING_BYTES / BUCKETS;
            }
            return Ok(());
        };
        let before = table.groups.len();
        table.add_rows(aggregator, &self.keys, values, rows)?;
        let groups = table.groups.len();
        let is_outgrown = groups > MAX_GROUPS || (groups > CACHED_GROUPS && 2 * (groups - before) > rows);
        if let Some(table) = self.table.take_if(|table| is_outgrown && !table.groups.is_direct()) {
            aggregator.buckets.add_groups(table.into_partial(), width);
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<bool> {
        let aggregator = &*self.aggregator;
        let is_shared_out = |table: &mut Table| {
            let groups = table.groups.len();
            // A few groups of many rows may have large states, such as those of a median.
            let is_large = if groups > CACHED_GROUPS {
                !table.groups.is_direct()
            } else {
                groups >= BUCKETS / 4 && self.rows >= MANY_ROWS
            };
            aggregator.buckets.is_used() || (aggregator.stream_count > 1 && is_large)
        };
        if let Some(table) = self.table.take_if(is_shared_out) {
            aggregator.buckets.add_groups(table.into_partial(), aggregator.encoder.width());
        }
        let mut finished = lock(&aggregator.finished);
        finished.0.extend(self.table.take());
        finished.1 += 1;
        if finished.1 == aggregator.stream_count {
            let tables = std::mem::take(&mut finished.0);
            drop(finished);
            self.merge_streams(tables)?;
        }
        Ok(true)
    }
}
