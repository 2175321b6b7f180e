//! The hash table that numbers distinct strings.

use super::{MULTIPLIER, mix};
use crate::{StringBuilder, StringColumn};

const BATCH: usize = 32;
const CACHED_STRINGS: usize = 4096;

/// A fast hash for tables in memory. It is not one of SQL's hash functions, and may change.
#[inline]
pub fn hash_bytes(bytes: &[u8]) -> u64 {
    let len = bytes.len();
    let word = |at: usize| bytes[at..].first_chunk().map_or(0, |eight| u64::from_le_bytes(*eight));
    let half = |at: usize| bytes[at..].first_chunk().map_or(0, |four| u64::from(u32::from_le_bytes(*four)));
    // Two lanes, so that one multiply need not wait for the other. The last reads overlap the earlier ones.
    let (mut a, mut b) = (mix(len as u64), MULTIPLIER);
    let (last_a, last_b) = match len {
        0 => (0, 0),
        1..4 => (u64::from(bytes[0]) << 8 | u64::from(bytes[len / 2]), u64::from(bytes[len - 1])),
        4..8 => (half(0), half(len - 4)),
        8..16 => (word(0), word(len - 8)),
        _ => {
            for [first, second] in bytes[..len - 1].as_chunks::<8>().0.as_chunks::<2>().0 {
                a = mix(a ^ u64::from_le_bytes(*first));
                b = mix(b ^ u64::from_le_bytes(*second));
            }
            (word(len - 16), word(len - 8))
        }
    };
    mix(mix(a ^ last_a).wrapping_add(mix(b ^ last_b).rotate_left(23)))
}

/// Open addressing over numbered strings that are kept elsewhere. A slot is 32 bits of hash above a number plus one.
#[derive(Clone, Debug, Default)]
pub(super) struct StringIndex {
    slots: Vec<u64>,
    len: usize,
}

impl StringIndex {
    #[inline]
    pub fn find(&self, hash: u64, is_match: impl Fn(u32) -> bool) -> Option<u32> {
        let tag = Self::tag(hash);
        let mask = self.slots.len().wrapping_sub(1);
        let mut position = tag as usize & mask;
        while let Some(&slot @ 1..) = self.slots.get(position) {
            if slot >> 32 == tag && is_match(slot as u32 - 1) {
                return Some(slot as u32 - 1);
            }
            position = (position + 1) & mask;
        }
        None
    }

    /// The string in the first slot for a hash, or else 0. The index is not empty.
    #[inline]
    fn first_candidate(&self, hash: u64) -> u32 {
        (self.slots[Self::tag(hash) as usize & (self.slots.len() - 1)] as u32).saturating_sub(1)
    }

    /// Gives the next number to a string that is not there.
    #[inline]
    pub fn push(&mut self, hash: u64) -> u32 {
        if 2 * self.len >= self.slots.len() {
            self.grow();
        }
        self.len += 1;
        self.place(Self::tag(hash) << 32 | self.len as u64);
        self.len as u32 - 1
    }

    /// The top bits of a hash are left for choosing a shard.
    fn tag(hash: u64) -> u64 {
        u64::from((hash >> 26) as u32)
    }

    #[inline]
    fn place(&mut self, slot: u64) {
        let mask = self.slots.len() - 1;
        let mut position = (slot >> 32) as usize & mask;
        while self.slots[position] != 0 {
            position = (position + 1) & mask;
        }
        self.slots[position] = slot;
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![0; (2 * self.slots.len()).max(16)];
        std::mem::replace(&mut self.slots, larger)
            .into_iter()
            .filter(|&slot| slot != 0)
            .for_each(|slot| self.place(slot));
    }
}

/// Numbers distinct strings in the order of their arrival, and keeps a copy of each.
#[derive(Clone, Debug, Default)]
pub struct StringTable {
    index: StringIndex,
    strings: StringBuilder,
}

impl StringTable {
    pub fn strings(&self) -> &StringBuilder {
        &self.strings
    }

    pub fn into_strings(self) -> StringBuilder {
        self.strings
    }

    /// `hash` is [`hash_bytes`] of the string.
    #[inline]
    pub fn find(&self, string: &[u8], hash: u64) -> Option<u32> {
        self.index.find(hash, |number| self.strings.get(number as usize) == string)
    }

    /// Appends the number of each string. The memory that a few strings need is touched first, so that their cache misses
    /// overlap rather than follow each other.
    pub fn insert_all(&mut self, strings: &StringColumn, numbers: &mut Vec<u32>) {
        for start in (0..strings.len()).step_by(BATCH) {
            let rows = start..strings.len().min(start + BATCH);
            let mut hashes = [0; BATCH];
            hashes.iter_mut().zip(rows.clone()).for_each(|(hash, row)| *hash = hash_bytes(strings.get(row)));
            if self.strings.len() > CACHED_STRINGS {
                let likely = hashes.map(|hash| self.index.first_candidate(hash));
                let touched = likely.iter().filter_map(|&number| self.strings.get(number as usize).first());
                std::hint::black_box(touched.fold(0, |all, byte| all ^ byte));
            }
            numbers.extend(rows.zip(hashes).map(|(row, hash)| self.insert(strings.get(row), hash)));
        }
    }

    /// `hash` is [`hash_bytes`] of the string.
    #[inline]
    pub fn insert(&mut self, string: &[u8], hash: u64) -> u32 {
        self.find(string, hash).unwrap_or_else(|| {
            self.strings.push(string);
            self.index.push(hash)
        })
    }
}
