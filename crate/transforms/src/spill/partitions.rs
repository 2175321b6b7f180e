//! Rows in the temporary file, partitioned by the hash of their keys.

use std::sync::{Arc, Mutex};

use headrace_columns::keys::hash_rows;
use headrace_columns::{Chunk, Result};
use headrace_pipeline::lock;

use super::{Budget, Outbox, Page};

const PARTITION_BITS: u32 = 6;
const PARTITIONS: usize = 1 << PARTITION_BITS;
/// A writer gathers at most this much, so that each partition gets a page that is worth a call to the disk.
const MAX_BUFFER_BYTES: usize = 4 << 20;
/// What a hash table spends on a row beside its values.
const TABLE_BYTES_PER_ROW: usize = 32;
const MAX_DEPTH: u64 = 3;

/// Equal keys of both sides are in one partition, in the order in which each writer got them.
#[derive(Default)]
pub(crate) struct Partition {
    pub sides: [Vec<Page>; 2],
    /// How many times its rows were partitioned before.
    depth: u64,
}

impl Partition {
    fn is_empty(&self) -> bool {
        self.sides.iter().all(Vec::is_empty)
    }
}

impl Page {
    /// The most memory that its rows take in a hash table.
    pub fn table_bytes(&self) -> usize {
        2 * self.bytes + TABLE_BYTES_PER_ROW * self.rows
    }
}

/// Rows of two kinds, such as the sides of a join, that must meet by their keys.
pub(crate) struct Partitions {
    pub budget: Budget,
    /// The positions of the keys on each side.
    keys: [Vec<usize>; 2],
    /// How many of the sides are held in memory when a partition is processed.
    held_sides: usize,
    depth: u64,
    waiting: Mutex<Vec<Partition>>,
}

impl Partitions {
    pub fn new(budget: Budget, keys: [Vec<usize>; 2], held_sides: usize) -> Arc<Partitions> {
        Partitions::at_depth(budget, keys, held_sides, 0)
    }

    fn at_depth(budget: Budget, keys: [Vec<usize>; 2], held_sides: usize, depth: u64) -> Arc<Partitions> {
        Arc::new(Partitions { budget, keys, held_sides, depth, waiting: Mutex::default() })
    }

    /// One of `writers` that work at the same time.
    pub fn writer(self: &Arc<Self>, side: usize, writers: usize) -> PartitionWriter {
        let capacity = self.budget.share(32 * writers).min(MAX_BUFFER_BYTES);
        PartitionWriter { partitions: self.clone(), side, chunks: Vec::new(), bytes: 0, capacity }
    }

    /// The memory that one partition may take.
    pub fn capacity(&self) -> usize {
        self.budget.limited_share(4, 1 << 14)
    }

    fn memory_for(&self, partition: &Partition) -> usize {
        partition.sides[..self.held_sides].iter().flatten().map(Page::table_bytes).fold(0, usize::saturating_add)
    }

    /// How many threads may each work on a partition, once all are written.
    pub fn max_readers(&self) -> usize {
        let largest = lock(&self.waiting).iter().map(|partition| self.memory_for(partition)).max();
        (self.budget.share(3) / largest.unwrap_or(0).max(1)).max(1)
    }

    /// Takes a partition, once all are written. One that is too large is first partitioned again, so it comes out too
    /// large only if a few keys have most of its rows.
    pub async fn next(&self, outbox: &mut Outbox) -> Result<Option<Partition>> {
        loop {
            let Some(partition) = lock(&self.waiting).pop() else { return Ok(None) };
            let memory = self.memory_for(&partition);
            if partition.is_empty() {
                continue;
            } else if memory <= self.capacity() || partition.depth >= MAX_DEPTH || self.keys[0].is_empty() {
                return Ok(Some(partition));
            }
            let smaller =
                Partitions::at_depth(self.budget.clone(), self.keys.clone(), self.held_sides, partition.depth + 1);
            for (side, pages) in partition.sides.into_iter().enumerate() {
                let mut writer = smaller.writer(side, 1);
                for page in pages {
                    writer.add(outbox.read(&page).await?)?;
                }
                writer.flush()?;
            }
            let mut smaller = std::mem::take(&mut *lock(&smaller.waiting));
            for skewed in smaller.iter_mut().filter(|piece| self.memory_for(piece) > memory / 10 * 9) {
                skewed.depth = MAX_DEPTH;
            }
            lock(&self.waiting).extend(smaller);
        }
    }
}

/// Buffers rows and writes them to their partitions. It must be flushed, or the buffered rows are lost.
pub(crate) struct PartitionWriter {
    partitions: Arc<Partitions>,
    side: usize,
    chunks: Vec<Chunk>,
    bytes: usize,
    capacity: usize,
}

impl PartitionWriter {
    pub fn add(&mut self, chunk: Chunk) -> Result<()> {
        let bytes_per_row = 8 + chunk.flat_size() / chunk.rows().max(1);
        let piece_rows = (self.capacity / bytes_per_row).max(1);
        for start in (0..chunk.rows()).step_by(piece_rows) {
            let rows = piece_rows.min(chunk.rows() - start);
            self.bytes += rows * bytes_per_row;
            // Plain strings let go of their dictionary, which may be far larger than the rows.
            self.chunks.push(chunk.slice(start, rows).without_dictionaries());
            if self.bytes >= self.capacity {
                self.flush()?;
            }
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        if self.chunks.is_empty() {
            return Ok(());
        }
        let Partitions { budget, keys, depth, waiting, .. } = &*self.partitions;
        let all = Chunk::concat(&std::mem::take(&mut self.chunks));
        self.bytes = 0;
        let mut rows: Vec<Vec<u32>> = vec![Vec::new(); PARTITIONS];
        for (hash, row) in hash_rows(&all.select(&keys[self.side]), all.rows(), *depth).into_iter().zip(0..) {
            rows[(hash >> (64 - PARTITION_BITS)) as usize].push(row);
        }
        let filled: Vec<usize> = (0..PARTITIONS).filter(|&number| !rows[number].is_empty()).collect();
        let pieces: Vec<Chunk> = filled.iter().map(|&number| all.take(&rows[number])).collect();
        drop(all);
        let pages = budget.write(&pieces)?;
        let mut waiting = lock(waiting);
        waiting.resize_with(PARTITIONS, || Partition { depth: *depth, ..Partition::default() });
        filled.into_iter().zip(pages).for_each(|(number, page)| waiting[number].sides[self.side].push(page));
        Ok(())
    }
}
