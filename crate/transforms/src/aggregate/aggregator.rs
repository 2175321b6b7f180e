//! The groups that are in memory: a table for each stream, and the buckets that all share.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use headrace_columns::keys::{DenseIndex, GroupTable, KeyEncoder};
use headrace_columns::{Chunk, Result};
use headrace_pipeline::lock;

use super::AggregatorParams;
use super::buckets::{BUCKETS, Buckets};
use super::table::Table;

/// A table with more groups than this is merged by all threads, and goes two-level if most rows are new to it.
const CACHED_GROUPS: usize = 1 << 13;
/// A table with more groups than this always goes two-level, so that no rehash takes long.
const MAX_GROUPS: usize = 1 << 17;
const MANY_ROWS: usize = 1 << 18;
/// Partitioned rows wait until a stream has this many bytes of them: the longer they do, the fewer cache misses.
const MAX_WAITING_BYTES: usize = 32 << 20;
/// What a new group takes for its place in a table, and again for each state.
const BYTES_PER_GROUP: usize = 16;

pub(super) struct Aggregator {
    pub params: Arc<AggregatorParams>,
    pub encoder: KeyEncoder,
    pub buckets: Buckets,
    streams: Vec<Mutex<Stream>>,
    /// The most that the rows so far can have added to the groups.
    bytes_added: AtomicUsize,
}

#[derive(Default)]
struct Stream {
    /// `None` once the stream partitions its rows into buckets.
    table: Option<Table>,
    index: DenseIndex,
    keys: Vec<u64>,
    rows: usize,
    waiting_bytes: usize,
    buckets_drained: usize,
}

impl Aggregator {
    pub fn new(params: Arc<AggregatorParams>, stream_count: usize) -> Aggregator {
        let encoder = KeyEncoder::new(&params.key_types);
        let stream = |_| {
            let table = Some(Table::new(&params, GroupTable::new(encoder.width())));
            Mutex::new(Stream { table, ..Stream::default() })
        };
        let streams = (0..stream_count).map(stream).collect();
        Aggregator { params, encoder, buckets: Buckets::default(), streams, bytes_added: AtomicUsize::new(0) }
    }

    pub fn add(&self, stream: usize, chunk: &Chunk) -> Result<()> {
        let stream = &mut *lock(&self.streams[stream]);
        let (key_columns, values) = chunk.columns().split_at(self.params.key_count());
        let width = self.encoder.width();
        let rows = chunk.rows();
        stream.rows = stream.rows.saturating_add(rows);
        if !key_columns.is_empty() {
            let bytes = chunk.flat_size() + rows * BYTES_PER_GROUP * (1 + self.params.aggregates.len());
            _ = self.bytes_added.fetch_update(Relaxed, Relaxed, |before| Some(before.saturating_add(bytes)));
        }
        let Some(table) = &mut stream.table else {
            self.encoder.encode(key_columns, rows, &mut stream.keys);
            self.buckets.add_rows(&stream.keys, width, values);
            stream.waiting_bytes +=
                8 * stream.keys.len() + values.iter().map(|column| column.byte_size()).sum::<usize>();
            // Buckets are drained in turn, a few after each block, so that no one call is long.
            let most_waiting = self.params.budget.share(6 * self.streams.len()).min(MAX_WAITING_BYTES);
            while stream.waiting_bytes > most_waiting {
                self.buckets.drain(&self.params, &self.encoder, stream.buckets_drained % BUCKETS)?;
                stream.buckets_drained += 1;
                stream.waiting_bytes -= most_waiting.div_ceil(BUCKETS).max(1);
            }
            return Ok(());
        };
        let before = table.groups.len();
        if !(table.add_runs(&self.params, &self.encoder, chunk)?
            || table.add_indexed(&self.params, &self.encoder, &mut stream.index, chunk)?)
        {
            if !key_columns.is_empty() {
                self.encoder.encode(key_columns, rows, &mut stream.keys);
            }
            table.add_rows(&self.params, &stream.keys, values, rows)?;
        }
        let groups = table.groups.len();
        let is_outgrown = groups > MAX_GROUPS || (groups > CACHED_GROUPS && 2 * (groups - before) > rows);
        if let Some(table) = stream.table.take_if(|table| is_outgrown && !table.groups.is_direct()) {
            self.buckets.add_groups(table.into_partial(), width);
        }
        Ok(())
    }

    pub fn should_spill(&self) -> bool {
        self.params.key_count() > 0 && self.params.budget.is_exceeded(self.bytes_added.load(Relaxed), 0)
    }

    /// Whether there are few enough groups that writing them beats writing their rows.
    pub fn reduces_rows(&self) -> bool {
        let reduces = |stream: &Mutex<Stream>| {
            let stream = lock(stream);
            stream.table.as_ref().is_some_and(|table| 2 * table.groups.len() <= stream.rows)
        };
        self.streams.iter().all(reduces)
    }

    pub fn finish_stream(&self, stream: usize) {
        let Stream { table, rows, .. } = &mut *lock(&self.streams[stream]);
        let is_shared_out = |table: &mut Table| {
            let groups = table.groups.len();
            // A few groups of many rows may have large states, such as those of a median.
            let is_large = if groups > CACHED_GROUPS {
                !table.groups.is_direct()
            } else {
                groups >= BUCKETS / 4 && *rows >= MANY_ROWS
            };
            self.buckets.is_used() || (self.streams.len() > 1 && is_large)
        };
        if let Some(table) = table.take_if(is_shared_out) {
            self.buckets.add_groups(table.into_partial(), self.encoder.width());
        }
    }

    /// The streams' tables that have any groups, and one of the certain keys.
    pub fn take_tables(&self) -> Vec<Table> {
        let mut tables: Vec<Table> = self.streams.iter().filter_map(|stream| lock(stream).table.take()).collect();
        if let Some(certain) = &self.params.certain_keys {
            let mut table = Table::new(&self.params, GroupTable::new(self.encoder.width()));
            let mut keys = Vec::new();
            self.encoder.encode(certain.columns(), certain.rows(), &mut keys);
            table.add_groups(&keys);
            tables.push(table);
        }
        tables.retain(|table| !table.groups.is_empty());
        tables
    }

    /// Once all streams have finished: leaves one table, or everything in buckets.
    pub fn merge_streams(&self) -> Result<()> {
        let mut tables = self.take_tables().into_iter();
        if self.buckets.is_used() {
            tables.for_each(|table| self.buckets.add_groups(table.into_partial(), self.encoder.width()));
        } else if let Some(mut merged) = tables.next() {
            tables.try_for_each(|table| merged.merge(table.into_partial()))?;
            lock(&self.streams[0]).table = Some(merged);
        }
        Ok(())
    }

    /// A merged table that no thread has taken yet.
    pub fn next_table(&self) -> Result<Option<Table>> {
        if self.buckets.is_used() {
            self.buckets.finish_next(&self.params, &self.encoder)
        } else {
            Ok(lock(&self.streams[0]).table.take())
        }
    }
}
