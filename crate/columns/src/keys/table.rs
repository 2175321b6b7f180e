//! The hash table from packed keys to dense group numbers.

use super::NOT_FOUND;
use super::probing::{BATCH, find_hashed, hash_key, insert_directly, insert_hashed, place_all};

/// Keys below this may be indexed directly, with no hashing.
const MAX_DIRECT_KEYS: u64 = 1 << 22;
const MIN_SLOTS: usize = 256;
/// Smaller tables are kept mostly empty: while they fit the cache, a second probe costs more than the room does.
const SPARSE_SLOTS: usize = 1 << 15;
const CACHED_SLOTS: usize = if cfg!(debug_assertions) { SPARSE_SLOTS } else { 1 << 19 };
/// A table of this many slots moves into a larger one a little with each batch, so that no one call is long.
const GRADUAL_SLOTS: usize = if cfg!(debug_assertions) { SPARSE_SLOTS } else { 1 << 20 };

/// How many groups a table of this size takes before it grows.
fn capacity_of(slots: usize) -> usize {
    match slots {
        ..SPARSE_SLOTS => slots / 8,
        _ if slots < CACHED_SLOTS => slots / 4,
        _ => slots / 2,
    }
}

/// Calls the body with `WIDTH` a constant for the common key widths, so that loops over a key unroll, and else 0.
macro_rules! with_width {
    ($width:expr, $function:ident $arguments:tt) => {
        match $width {
            1 => $function::<1> $arguments,
            2 => $function::<2> $arguments,
            3 => $function::<3> $arguments,
            _ => $function::<0> $arguments,
        }
    };
}

/// [`hash_key`] of each key.
pub fn hash_keys(keys: &[u64], width: usize) -> Vec<u64> {
    fn hash_all<const WIDTH: usize>(keys: &[u64], width: usize) -> Vec<u64> {
        keys.chunks_exact(if WIDTH == 0 { width } else { WIDTH }).map(hash_key).collect()
    }
    with_width!(width, hash_all(keys, width))
}

/// Numbers distinct keys in the order of their arrival.
#[derive(Clone, Debug)]
pub struct GroupTable {
    width: usize,
    keys: Vec<u64>,
    /// 0 is empty. Otherwise the low bits are a group plus one, and the bits that this leaves free hold some of
    /// the hash, so that most mismatches never load the key. A direct table is indexed by the key itself.
    slots: Vec<u32>,
    direct: bool,
    rows_seen: u64,
    /// The slots that will take over, and the groups that they have so far.
    larger: Vec<u32>,
    moved: usize,
}

impl GroupTable {
    /// A table for keys of `width` words, which is at least 1. It indexes small one-word keys directly.
    pub fn new(width: usize) -> GroupTable {
        GroupTable {
            width,
            keys: Vec::new(),
            slots: Vec::new(),
            direct: width == 1,
            rows_seen: 0,
            larger: Vec::new(),
            moved: 0,
        }
    }

    /// A table that always hashes, with room for this many groups: for keys known to be sparse.
    pub fn hashed(width: usize, groups: usize) -> GroupTable {
        let mut table = GroupTable { direct: false, ..GroupTable::new(width) };
        table.keys.reserve(groups * width);
        table.rehash(groups);
        table
    }

    /// A table that indexes one-word keys up to `largest` directly.
    pub fn direct(largest: usize) -> GroupTable {
        GroupTable { slots: vec![0; largest + 2], ..GroupTable::new(1) }
    }

    pub fn len(&self) -> usize {
        self.keys.len() / self.width
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub fn is_direct(&self) -> bool {
        self.direct
    }

    /// The key of every group, end to end.
    pub fn keys(&self) -> &[u64] {
        &self.keys
    }

    pub fn into_keys(self) -> Vec<u64> {
        self.keys
    }

    /// Sets `groups` to the group of each key. A new key gets the next number.
    pub fn insert(&mut self, keys: &[u64], groups: &mut Vec<u32>) {
        groups.resize(keys.len() / self.width, 0);
        if self.direct && self.fit_directly(keys) {
            return self.insert_directly(keys, groups);
        }
        let mut done = 0;
        while done < groups.len() {
            // No more rows at once than there is room for, so that the inner loop never has to grow the table.
            if self.len() >= capacity_of(self.slots.len()) {
                match self.slots.len() {
                    ..GRADUAL_SLOTS => self.rehash(self.len() * 3 / 2),
                    _ => self.grow_gradually(),
                }
            }
            let batch = (self.slots.len() / 8 * 5 - self.len()).min(groups.len() - done).min(BATCH);
            let batch_keys = &keys[done * self.width..][..batch * self.width];
            let batch_groups = &mut groups[done..done + batch];
            with_width!(self.width, insert_hashed(&mut self.slots, &mut self.keys, batch_keys, batch_groups));
            done += batch;
        }
    }

    /// Sets `groups` to the group of each key, or to [`NOT_FOUND`].
    pub fn find(&self, keys: &[u64], groups: &mut Vec<u32>) {
        groups.clear();
        if self.is_empty() {
            groups.resize(keys.len() / self.width, NOT_FOUND);
        } else if self.direct {
            let last = self.slots.len() as u64 - 1;
            groups.extend(keys.iter().map(|&key| self.slots[key.min(last) as usize].wrapping_sub(1)));
        } else {
            groups.resize(keys.len() / self.width, 0);
            for (keys, groups) in keys.chunks(BATCH * self.width).zip(groups.chunks_mut(BATCH)) {
                with_width!(self.width, find_hashed(&self.slots, &self.keys, keys, groups));
            }
        }
    }

    /// Makes the direct index span these keys if the rows seen so far justify its size, and else turns to hashing.
    /// The last slot stays empty, for lookups of keys beyond it.
    fn fit_directly(&mut self, keys: &[u64]) -> bool {
        self.rows_seen += keys.len() as u64;
        let bound = keys.iter().fold(0, |bits, key| bits | key);
        let room = self.slots.len().saturating_sub(1) as u64;
        if bound < room || keys.iter().all(|&key| key < room) {
            return true;
        }
        if bound < (64 * self.rows_seen).clamp(1 << 12, MAX_DIRECT_KEYS) {
            self.slots.resize(self.slots.len().max(bound as usize + 2), 0);
        } else {
            self.direct = false;
            self.rehash(self.len());
        }
        self.direct
    }

    fn insert_directly(&mut self, keys: &[u64], groups: &mut [u32]) {
        for (keys, groups) in keys.chunks(BATCH).zip(groups.chunks_mut(BATCH)) {
            insert_directly(&mut self.slots, &mut self.keys, keys, groups);
        }
    }

    fn rehash(&mut self, groups: usize) {
        let mut size = MIN_SLOTS;
        while capacity_of(size) < groups {
            size *= 2;
        }
        self.slots = vec![0; size];
        with_width!(self.width, place_all(&mut self.slots, &self.keys, self.width, 1));
    }

    /// One step of an incremental rehash: zeroes some of the larger table, or moves some groups into it. At these rates
    /// it ends before the current table is nine sixteenths full.
    fn grow_gradually(&mut self) {
        let size = 2 * self.slots.len();
        if self.larger.len() < size {
            self.larger.reserve_exact(size - self.larger.len());
            return self.larger.resize(size.min(self.larger.len() + 128 * BATCH), 0);
        }
        let end = self.len().min(self.moved + 16 * BATCH);
        let keys = &self.keys[self.moved * self.width..end * self.width];
        with_width!(self.width, place_all(&mut self.larger, keys, self.width, self.moved as u32 + 1));
        self.moved = end;
        if end == self.len() {
            (self.slots, self.moved) = (std::mem::take(&mut self.larger), 0);
        }
    }
}
