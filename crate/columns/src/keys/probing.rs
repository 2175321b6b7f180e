//! Linear probing in a [`GroupTable`](super::GroupTable), a batch of keys at a time.
//!
//! Each step is a short loop of its own with no branch to mispredict, so the cache misses of many keys overlap and the
//! wasm engine keeps the loop in registers. Only keys that are not in their first slot are then searched for one by one.
//! `WIDTH` is the words of a key, or 0 where only `width` tells.

use super::{NOT_FOUND, mix};
use crate::{has_ones, selected_rows};

/// The slots of this many keys stay in the L1 cache between two passes.
pub(super) const BATCH: usize = 512;

#[inline(always)]
fn known<const WIDTH: usize>(width: usize) -> usize {
    if WIDTH == 0 { width } else { WIDTH }
}

/// The bits under a table's mask are where to start probing, and the others are the slot's tag.
#[inline(always)]
fn short_hash(key: &[u64]) -> u32 {
    (hash_key(key) >> 26) as u32
}

/// The group in a slot, or a number beyond the mask if the slot is empty or has another tag.
#[inline(always)]
fn candidate_in(slot: u32, hash: u32, mask: u32) -> u32 {
    (slot ^ (hash & !mask)).wrapping_sub(1)
}

#[inline(always)]
fn has_key(stored: &[u64], group: u32, key: &[u64]) -> bool {
    let stored_key = &stored[group as usize * key.len()..][..key.len()];
    stored_key.iter().zip(key).fold(0, |difference, (a, b)| difference | (a ^ b)) == 0
}

/// The key's group, or else the empty slot where it belongs.
#[inline(always)]
fn search(slots: &[u32], stored: &[u64], key: &[u64], hash: u32) -> Result<u32, usize> {
    let mask = slots.len() - 1;
    let mut position = hash as usize & mask;
    while slots[position] != 0 {
        let candidate = candidate_in(slots[position], hash, mask as u32);
        if candidate < mask as u32 && has_key(stored, candidate, key) {
            return Ok(candidate);
        }
        position = (position + 1) & mask;
    }
    Err(position)
}

pub(super) fn place_all<const WIDTH: usize>(slots: &mut [u32], keys: &[u64], width: usize, first_number: u32) {
    let mask = slots.len() - 1;
    for (key, number) in keys.chunks_exact(known::<WIDTH>(width)).zip(first_number..) {
        let hash = short_hash(key);
        let mut position = hash as usize & mask;
        while slots[position] != 0 {
            position = (position + 1) & mask;
        }
        slots[position] = hash & !(mask as u32) | number;
    }
}

#[inline(never)]
fn hash_all<const WIDTH: usize>(keys: &[u64], width: usize, hashes: &mut [u32]) {
    keys.chunks_exact(known::<WIDTH>(width)).zip(hashes).for_each(|(key, hash)| *hash = short_hash(key));
}

#[inline(never)]
fn read_first_slots(slots: &[u32], hashes: &[u32], firsts: &mut [u32]) {
    assert!(!slots.is_empty(), "this spares the loop its bounds checks");
    firsts.iter_mut().zip(hashes).for_each(|(first, &hash)| *first = slots[hash as usize & (slots.len() - 1)]);
}

/// Turns slots into their groups. One that cannot match becomes group 0, whose key is in the cache.
#[inline(never)]
fn to_candidates(slots: &mut [u32], hashes: &[u32], mask: u32) {
    for (slot, &hash) in slots.iter_mut().zip(hashes) {
        let candidate = candidate_in(*slot, hash, mask);
        *slot = if candidate < mask { candidate } else { 0 };
    }
}

#[inline(never)]
fn compare<const WIDTH: usize>(stored: &[u64], keys: &[u64], width: usize, groups: &[u32], differs: &mut [u8]) {
    for ((key, &group), differs) in keys.chunks_exact(known::<WIDTH>(width)).zip(groups).zip(differs) {
        *differs = u8::from(!has_key(stored, group, key));
    }
}

/// There is at least one key, and the slots have room for them all.
pub(super) fn insert_hashed<const WIDTH: usize>(
    slots: &mut [u32],
    stored: &mut Vec<u64>,
    keys: &[u64],
    groups: &mut [u32],
) {
    let width = known::<WIDTH>(keys.len() / groups.len());
    let mut hashes = [0; BATCH];
    let mut differs = [1; BATCH];
    hash_all::<WIDTH>(keys, width, &mut hashes);
    if !stored.is_empty() {
        read_first_slots(slots, &hashes, groups);
        to_candidates(groups, &hashes, slots.len() as u32 - 1);
        compare::<WIDTH>(stored, keys, width, groups, &mut differs);
    }
    let rows = selected_rows(&differs[..groups.len()]);
    let count = stored.len() / width;
    stored.resize((count + rows.len()) * width, 0);
    let count = insert_each::<WIDTH>(slots, stored, count, keys, &hashes, &rows, groups);
    stored.truncate(count * width);
}

/// Gives the new count of groups.
#[inline(never)]
fn insert_each<const WIDTH: usize>(
    slots: &mut [u32],
    stored: &mut [u64],
    mut count: usize,
    keys: &[u64],
    hashes: &[u32; BATCH],
    rows: &[u32],
    groups: &mut [u32],
) -> usize {
    assert!(!slots.is_empty(), "this spares the loop its bounds checks");
    let width = known::<WIDTH>(keys.len() / groups.len());
    let mask = slots.len() - 1;
    for row in rows.iter().map(|&row| row as usize) {
        let key = &keys[row * width..][..width];
        let hash = hashes[row % BATCH];
        groups[row] = search(slots, stored, key, hash).unwrap_or_else(|position| {
            stored[count * width..][..width].copy_from_slice(key);
            count += 1;
            slots[position & mask] = hash & !(mask as u32) | count as u32;
            count as u32 - 1
        });
    }
    count
}

/// There is at least one key, and one that is stored.
pub(super) fn find_hashed<const WIDTH: usize>(slots: &[u32], stored: &[u64], keys: &[u64], groups: &mut [u32]) {
    let width = known::<WIDTH>(keys.len() / groups.len());
    let mut hashes = [0; BATCH];
    let mut differs = [0; BATCH];
    let mut is_taken = [0; BATCH];
    hash_all::<WIDTH>(keys, width, &mut hashes);
    read_first_slots(slots, &hashes, groups);
    is_taken.iter_mut().zip(&*groups).for_each(|(is_taken, &slot)| *is_taken = u8::from(slot != 0));
    to_candidates(groups, &hashes, slots.len() as u32 - 1);
    compare::<WIDTH>(stored, keys, width, groups, &mut differs);
    groups.iter_mut().zip(&differs).for_each(|(group, &differs)| *group |= NOT_FOUND.wrapping_mul(differs.into()));
    differs.iter_mut().zip(&is_taken).for_each(|(differs, is_taken)| *differs &= is_taken);
    for row in selected_rows(&differs[..groups.len()]).into_iter().map(|row| row as usize) {
        groups[row] = search(slots, stored, &keys[row * width..][..width], hashes[row % BATCH]).unwrap_or(NOT_FOUND);
    }
}

/// For a table whose slots are indexed by the keys themselves.
#[inline(never)]
pub(super) fn insert_directly(slots: &mut [u32], stored: &mut Vec<u64>, keys: &[u64], groups: &mut [u32]) {
    groups.iter_mut().zip(keys).for_each(|(group, &key)| *group = slots[key as usize].wrapping_sub(1));
    let mut is_new = [0; BATCH];
    is_new.iter_mut().zip(&*groups).for_each(|(is_new, &group)| *is_new = u8::from(group == NOT_FOUND));
    if !has_ones(&is_new) {
        return;
    }
    let rows = selected_rows(&is_new);
    let mut count = stored.len();
    stored.resize(count + rows.len(), 0);
    for row in rows.into_iter().map(|row| row as usize) {
        // An earlier row may have had the same key.
        let slot = &mut slots[keys[row] as usize];
        stored[count] = keys[row];
        count += usize::from(*slot == 0);
        *slot = std::hint::select_unpredictable(*slot == 0, count as u32, *slot);
        groups[row] = *slot - 1;
    }
    stored.truncate(count);
}

/// The top six bits are left for choosing a bucket: tables do not use them.
#[inline(always)]
pub fn hash_key(key: &[u64]) -> u64 {
    mix(key.iter().fold(0, |hash, word| mix(hash ^ word)))
}
