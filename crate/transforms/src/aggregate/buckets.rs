//! The second level: rows and groups, partitioned by the top bits of their hash.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use headrace_columns::keys::{GroupTable, KeyEncoder, hash_key};
use headrace_columns::{Column, Result};
use headrace_pipeline::lock;

use super::AggregatorParams;
use super::table::{Partial, Table};

const BUCKET_BITS: u32 = 6;
pub(super) const BUCKETS: usize = 1 << BUCKET_BITS;
/// A bucket's table starts with room for all its waiting rows, up to this many.
const MAX_RESERVED_GROUPS: usize = 1 << 15;

/// A block's rows in the order of their buckets.
struct Batch {
    keys: Vec<u64>,
    values: Vec<Column>,
    starts: [usize; BUCKETS + 1],
}

enum Waiting {
    Rows(Arc<Batch>),
    Groups(Partial),
}

#[derive(Default)]
struct Bucket {
    /// The rows that wait to be aggregated. They have a lock of their own, so that partitioning never waits for
    /// aggregation.
    waiting: Mutex<Vec<Waiting>>,
    table: Mutex<Option<Table>>,
}

pub(super) struct Buckets {
    buckets: Vec<Bucket>,
    is_used: AtomicBool,
    next_to_finish: AtomicUsize,
}

impl Default for Buckets {
    fn default() -> Buckets {
        let buckets = (0..BUCKETS).map(|_| Bucket::default()).collect();
        Buckets { buckets, is_used: AtomicBool::new(false), next_to_finish: AtomicUsize::new(0) }
    }
}

/// The keys and their row numbers in the order of their buckets, and where each bucket starts.
fn partition(keys: &[u64], width: usize) -> (Vec<u64>, Vec<u32>, [usize; BUCKETS + 1]) {
    match width {
        1 => partition_keys::<1>(keys, width),
        2 => partition_keys::<2>(keys, width),
        _ => partition_keys::<0>(keys, width),
    }
}

#[inline(never)]
fn partition_keys<const WIDTH: usize>(keys: &[u64], width: usize) -> (Vec<u64>, Vec<u32>, [usize; BUCKETS + 1]) {
    let width = if WIDTH == 0 { width } else { WIDTH };
    let buckets: Vec<u8> = keys.chunks_exact(width).map(|key| (hash_key(key) >> (64 - BUCKET_BITS)) as u8).collect();
    let mut starts = [0; BUCKETS + 1];
    buckets.iter().for_each(|&bucket| starts[usize::from(bucket) % BUCKETS + 1] += 1);
    (0..BUCKETS).for_each(|bucket| starts[bucket + 1] += starts[bucket]);
    let mut partitioned = vec![0; keys.len()];
    let mut rows = vec![0; buckets.len()];
    let mut next = starts;
    for ((&bucket, key), row) in buckets.iter().zip(keys.chunks_exact(width)).zip(0..) {
        let place = &mut next[usize::from(bucket) % BUCKETS];
        rows[*place] = row;
        partitioned[*place * width..][..width].copy_from_slice(key);
        *place += 1;
    }
    (partitioned, rows, starts)
}

impl Buckets {
    pub fn is_used(&self) -> bool {
        self.is_used.load(Relaxed)
    }

    pub fn add_rows(&self, keys: &[u64], width: usize, values: &[Column]) {
        let (keys, rows, starts) = partition(keys, width);
        let batch = Arc::new(Batch { keys, values: values.iter().map(|column| column.take(&rows)).collect(), starts });
        self.buckets.iter().for_each(|bucket| lock(&bucket.waiting).push(Waiting::Rows(batch.clone())));
    }

    pub fn add_groups(&self, Partial { keys, states }: Partial, width: usize) {
        self.is_used.store(true, Relaxed);
        let (keys, groups, starts) = partition(&keys, width);
        let parts: Vec<Vec<u32>> = starts.windows(2).map(|ends| groups[ends[0]..ends[1]].to_vec()).collect();
        let mut split: Vec<_> = states.into_iter().map(|states| states.split(&parts).into_iter()).collect();
        for (bucket, ends) in self.buckets.iter().zip(starts.windows(2)) {
            let keys = keys[ends[0] * width..ends[1] * width].to_vec();
            let states = split.iter_mut().filter_map(Iterator::next).collect();
            lock(&bucket.waiting).push(Waiting::Groups(Partial { keys, states }));
        }
    }

    /// Aggregates what waits in a bucket, in the order of its arrival.
    pub fn drain(&self, params: &AggregatorParams, encoder: &KeyEncoder, number: usize) -> Result<()> {
        let bucket = &self.buckets[number];
        let width = encoder.width();
        let mut table = lock(&bucket.table);
        let waiting = std::mem::take(&mut *lock(&bucket.waiting));
        let size_of = |waiting: &Waiting| match waiting {
            Waiting::Rows(batch) => batch.starts[number + 1] - batch.starts[number],
            Waiting::Groups(partial) => partial.keys.len() / width,
        };
        let expected = waiting.iter().map(size_of).sum::<usize>().min(MAX_RESERVED_GROUPS);
        let table = table.get_or_insert_with(|| Table::new(params, GroupTable::hashed(width, expected)));
        for waiting in waiting {
            match (size_of(&waiting), waiting) {
                (0, _) => {}
                (_, Waiting::Groups(partial)) => table.merge(partial)?,
                (rows, Waiting::Rows(batch)) => {
                    let start = batch.starts[number];
                    let values: Vec<Column> = batch.values.iter().map(|column| column.slice(start, rows)).collect();
                    table.add_rows(params, &batch.keys[start * width..][..rows * width], &values, rows)?;
                }
            }
        }
        Ok(())
    }

    /// The table of a bucket that no thread has taken yet.
    pub fn finish_next(&self, params: &AggregatorParams, encoder: &KeyEncoder) -> Result<Option<Table>> {
        let number = self.next_to_finish.fetch_add(1, Relaxed);
        if number >= BUCKETS {
            return Ok(None);
        }
        self.drain(params, encoder, number)?;
        Ok(lock(&self.buckets[number].table).take())
    }
}
