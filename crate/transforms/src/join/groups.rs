//! The rows of a join's right side, by the value of their keys.

use std::ops::Range;

use headrace_columns::keys::{GroupTable, KeyEncoder, NOT_FOUND};
use headrace_columns::slices::{Effort, SLICE_ROWS, slices_of};
use headrace_columns::{Chunk, Column, Header};

use super::JoinKey;

/// Keys that span less than this are indexed directly if there are enough of them.
const MAX_DIRECT_KEY: u64 = 1 << 24;
/// The slots that a direct index may spend on each row.
const MAX_DIRECT_SPREAD: u64 = 48;
/// A direct index may always have this many slots, however few the rows.
const MIN_DIRECT_SLOTS: u64 = 1 << 15;

/// Equalities that must all hold, and how their columns are packed into words.
pub(super) struct Keys {
    keys: Vec<JoinKey>,
    encoder: KeyEncoder,
    /// Whether rows on the right that a NULL keeps from matching are dropped. Their keys then need no flag for NULL.
    drops_nulls: bool,
}

impl Keys {
    pub fn new(keys: &[JoinKey], right: &Header, drops_nulls: bool) -> Keys {
        let type_of = |key: &JoinKey| {
            let key_type = &right[key.right].data_type;
            if drops_nulls && !key.nulls_match { key_type.base().clone() } else { key_type.clone() }
        };
        let types: Vec<_> = keys.iter().map(type_of).collect();
        Keys { keys: keys.to_vec(), encoder: KeyEncoder::new(&types), drops_nulls }
    }

    /// The rows of a chunk on the right that belong in the table.
    pub fn rows_to_keep(&self, mut chunk: Chunk) -> Chunk {
        for key in self.keys.iter().filter(|key| self.drops_nulls && !key.nulls_match) {
            let column = &chunk.columns()[key.right];
            if column.is_const() && !column.is_empty() && column.is_null_at(0) {
                chunk = chunk.take(&[]);
            } else if let Some(nulls) = column.split_nulls().1.filter(|nulls| nulls.contains(&1)) {
                chunk = chunk.filter(&nulls.iter().map(|null| null ^ 1).collect::<Vec<u8>>());
            }
        }
        chunk
    }

    pub fn pack_right(&self, chunk: &Chunk) -> Vec<u64> {
        let columns: Vec<Column> = self.keys.iter().map(|key| chunk.columns()[key.right].clone()).collect();
        let mut packed = Vec::new();
        self.encoder.encode(&columns, chunk.rows(), &mut packed);
        packed
    }

    /// Gives the group of each row of a chunk on the left. `packed` is scratch space.
    pub fn find(&self, chunk: &Chunk, groups: &Groups, packed: &mut Vec<u64>, found: &mut Vec<u32>) {
        let columns: Vec<Column> = self.keys.iter().map(|key| chunk.columns()[key.left].clone()).collect();
        // A lone integer of 64 bits is its own packed key.
        if let [only] = &columns[..]
            && let (Column::Number(numbers), 1) = (only.split_nulls().0, self.encoder.width())
            && numbers.kind().width() == 8
            && !numbers.kind().is_float()
        {
            let mut words = numbers.bits::<u64>();
            if groups.origin != 0 {
                packed.clear();
                packed.extend(words.iter().map(|word| word.wrapping_sub(groups.origin)));
                words = packed;
            }
            groups.table.find(words, found);
        } else {
            self.encoder.encode_for_lookup(&columns, chunk.rows(), packed);
            count_from(groups.origin, packed);
            groups.table.find(packed, found);
        }
        for (column, _) in columns.iter().zip(&self.keys).filter(|(_, key)| !key.nulls_match) {
            drop_null_rows(column, found);
        }
    }
}

fn count_from(origin: u64, keys: &mut [u64]) {
    if origin != 0 {
        keys.iter_mut().for_each(|key| *key = key.wrapping_sub(origin));
    }
}

pub(super) fn drop_null_rows(column: &Column, groups: &mut [u32]) {
    if column.is_const() && column.is_null_at(0) {
        groups.fill(NOT_FOUND);
    } else if let Some(nulls) = column.split_nulls().1 {
        groups
            .iter_mut()
            .zip(nulls.iter())
            .for_each(|(group, &null)| *group = if null == 0 { *group } else { NOT_FOUND });
    }
}

pub(super) struct Groups {
    table: GroupTable,
    /// What a direct index takes off each key, so that keys such as day numbers need few slots.
    origin: u64,
    /// Group `g` has the rows `by_group[starts[g]..starts[g + 1]]`. Both are empty if each group is its one row.
    starts: Vec<u32>,
    by_group: Vec<u32>,
}

impl Groups {
    /// From runs of rows, each with its packed keys. Also gives the group of each row, for [`Self::arrange`].
    pub async fn new(keys: &Keys, runs: Vec<(usize, Vec<u64>)>, effort: &mut Effort) -> (Groups, Vec<u32>) {
        let mut rows = 0;
        let mut least = u64::MAX;
        let mut largest = 0;
        let width = keys.encoder.width();
        for (count, packed) in &runs {
            rows += count;
            (least, largest) = packed.iter().fold((least, largest), |(a, b), &key| (key.min(a), key.max(b)));
            effort.spend(packed.len() / 16).await;
        }
        let most_slots = (MAX_DIRECT_SPREAD * rows as u64).clamp(MIN_DIRECT_SLOTS, MAX_DIRECT_KEY);
        let is_direct = width == 1 && largest.saturating_sub(least) < most_slots;
        let origin = if is_direct && largest >= most_slots { least } else { 0 };
        let mut table = match is_direct {
            true => GroupTable::direct((largest - origin) as usize),
            // A table that is mostly empty turns a miss away at the first slot.
            false => GroupTable::hashed(width, if rows < 1 << 14 { 2 * rows } else { rows.min(1 << 20) }),
        };
        let mut group_of_row = Vec::with_capacity(rows);
        let mut numbers = Vec::new();
        for (count, mut packed) in runs {
            count_from(origin, &mut packed);
            table.insert(&packed, &mut numbers);
            group_of_row.extend_from_slice(&numbers);
            // Growing the table moves many keys for each new one.
            effort.spend(8 * count).await;
        }
        (Groups { table, origin, starts: Vec::new(), by_group: Vec::new() }, group_of_row)
    }

    /// Lists the rows of each group: in this order, or else as they came.
    pub async fn arrange(&mut self, group_of_row: &[u32], order: Option<Vec<u32>>, effort: &mut Effort) {
        if self.len() == group_of_row.len() {
            return;
        }
        let order = order.unwrap_or_else(|| (0..group_of_row.len() as u32).collect());
        let mut starts = vec![0; self.len() + 1];
        for owners in group_of_row.chunks(SLICE_ROWS) {
            owners.iter().for_each(|&group| starts[group as usize + 1] += 1);
            effort.spend(owners.len()).await;
        }
        for slice in slices_of(1..starts.len()) {
            effort.spend(slice.len() / 8).await;
            slice.for_each(|group| starts[group] += starts[group - 1]);
        }
        let mut next = starts.clone();
        let mut by_group = vec![0; order.len()];
        for rows in order.chunks(SLICE_ROWS) {
            effort.spend(rows.len()).await;
            for &row in rows {
                let place = &mut next[group_of_row[row as usize] as usize];
                by_group[*place as usize] = row;
                *place += 1;
            }
        }
        (self.starts, self.by_group) = (starts, by_group);
    }

    pub fn len(&self) -> usize {
        self.table.len()
    }

    pub fn are_single_rows(&self) -> bool {
        self.starts.is_empty()
    }

    /// The positions of a group's rows, for [`Self::row_at`].
    #[inline]
    pub fn places_of(&self, group: u32) -> Range<usize> {
        match group as usize {
            _ if group == NOT_FOUND => 0..0,
            group if self.are_single_rows() => group..group + 1,
            group => self.starts[group] as usize..self.starts[group + 1] as usize,
        }
    }

    #[inline]
    pub fn row_at(&self, place: usize) -> u32 {
        if self.are_single_rows() { place as u32 } else { self.by_group[place] }
    }
}
