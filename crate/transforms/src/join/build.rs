//! Making the table of a join's right side.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use headrace_columns::keys::{GroupTable, NOT_FOUND};
use headrace_columns::sort::{SortKey, SortOrder, sort_permutation};
use headrace_columns::{Chunk, Column, Dictionary, DictionaryColumn, Result};
use headrace_pipeline::{Sink, lock};

use super::{HashJoin, Matches};

/// Keys below this are indexed directly if there are enough of them.
const MAX_DIRECT_KEY: u64 = 1 << 24;
/// The slots that a direct index may spend on each row.
const MAX_DIRECT_SPREAD: u64 = 48;

/// Chunks with their packed keys.
pub(super) struct Gathered {
    chunks: Vec<(Chunk, Vec<u64>)>,
    streams_running: usize,
}

impl Gathered {
    pub fn new(streams: usize) -> Gathered {
        Gathered { chunks: Vec::new(), streams_running: streams }
    }
}

pub(super) struct JoinTable {
    pub rows: Chunk,
    pub groups: GroupTable,
    /// Group `g` has the rows `by_group[starts[g]..starts[g + 1]]`. Both are empty if each group is its one row.
    starts: Vec<u32>,
    by_group: Vec<u32>,
    /// For each row, whether it has matched, if the join needs to know.
    pub used: Vec<AtomicBool>,
}

impl JoinTable {
    pub fn has_unique_keys(&self) -> bool {
        self.starts.is_empty()
    }

    /// Places, for [`Self::row_at`].
    #[inline]
    pub fn places_of(&self, group: u32) -> Range<usize> {
        match group as usize {
            _ if group == NOT_FOUND => 0..0,
            group if self.has_unique_keys() => group..group + 1,
            group => self.starts[group] as usize..self.starts[group + 1] as usize,
        }
    }

    #[inline]
    pub fn row_at(&self, place: usize) -> u32 {
        if self.has_unique_keys() { place as u32 } else { self.by_group[place] }
    }
}

/// The last stream to end builds the table, a chunk at a time.
pub(super) struct BuildSink {
    join: Arc<HashJoin>,
    building: Option<Building>,
}

struct Building {
    waiting: std::vec::IntoIter<(Chunk, Vec<u64>)>,
    chunks: Vec<Chunk>,
    groups: GroupTable,
    group_of_row: Vec<u32>,
}

impl BuildSink {
    pub fn new(join: Arc<HashJoin>) -> BuildSink {
        BuildSink { join, building: None }
    }
}

/// Strings become codes of their own rows, so that a match copies no text, and later steps see each string once.
fn as_codes(column: &Column) -> Column {
    match column {
        Column::String(strings) if !strings.is_empty() => {
            let codes = (0..strings.len() as u32).collect();
            Column::Dictionary(DictionaryColumn { codes, dictionary: Dictionary::new(strings.clone()) })
        }
        other => other.clone(),
    }
}

impl Building {
    fn new(chunks: Vec<(Chunk, Vec<u64>)>, width: usize) -> Building {
        let rows: usize = chunks.iter().map(|(chunk, _)| chunk.rows()).sum();
        let largest = chunks.iter().flat_map(|(_, keys)| keys).fold(0, |largest, &key| key.max(largest));
        let groups = match width == 1 && largest < (MAX_DIRECT_SPREAD * rows as u64).min(MAX_DIRECT_KEY) {
            true => GroupTable::direct(largest as usize),
            // A table that is mostly empty turns a miss away at the first slot.
            false => GroupTable::hashed(width, if rows < 1 << 14 { 4 * rows } else { rows.min(1 << 20) }),
        };
        Building { waiting: chunks.into_iter(), chunks: Vec::new(), groups, group_of_row: Vec::with_capacity(rows) }
    }

    fn into_table(self, join: &HashJoin) -> JoinTable {
        let description = &join.description;
        let rows = if self.chunks.is_empty() { join.right.empty_chunk() } else { Chunk::concat(&self.chunks) };
        description.key_filters.iter().for_each(|(column, filter)| filter.fill(&rows.columns()[*column]));
        let rows = Chunk::new(rows.columns().iter().map(as_codes).collect(), rows.rows());
        let (mut starts, mut by_group) = (Vec::new(), Vec::new());
        if self.groups.len() < rows.rows() {
            starts = vec![0; self.groups.len() + 1];
            self.group_of_row.iter().for_each(|&group| starts[group as usize + 1] += 1);
            (1..starts.len()).for_each(|group| starts[group] += starts[group - 1]);
            let order = match description.asof {
                Some(asof) => {
                    let key = SortKey { column: asof.right, order: SortOrder::ASCENDING };
                    sort_permutation(rows.columns(), &[key], rows.rows(), None)
                }
                None => (0..rows.rows() as u32).collect(),
            };
            let mut next = starts.clone();
            by_group = vec![0; rows.rows()];
            for row in order {
                let place = &mut next[self.group_of_row[row as usize] as usize];
                by_group[*place as usize] = row;
                *place += 1;
            }
        }
        let tracks_use = description.keeps_unmatched_right
            || matches!(description.matches, Matches::OnePerRight | Matches::OnePerKey);
        let used = (0..if tracks_use { rows.rows() } else { 0 }).map(|_| AtomicBool::new(false)).collect();
        JoinTable { rows, groups: self.groups, starts, by_group, used }
    }
}

impl Sink for BuildSink {
    fn name(&self) -> &'static str {
        "FillingRightJoinSide"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        let description = &self.join.description;
        let columns: Vec<Column> = description.keys.iter().map(|key| chunk.columns()[key.right].clone()).collect();
        let mut keys = Vec::new();
        self.join.encoder.encode(&columns, chunk.rows(), &mut keys);
        lock(&self.join.gathered).chunks.push((chunk, keys));
        Ok(())
    }

    fn finish(&mut self) -> Result<bool> {
        let Some(mut building) = self.building.take() else {
            let mut gathered = lock(&self.join.gathered);
            gathered.streams_running -= 1;
            if gathered.streams_running == 0 {
                self.building = Some(Building::new(std::mem::take(&mut gathered.chunks), self.join.encoder.width()));
            }
            return Ok(self.building.is_none());
        };
        let Some((chunk, keys)) = building.waiting.next() else {
            self.join.table.get_or_init(|| building.into_table(&self.join));
            return Ok(true);
        };
        let mut groups = Vec::new();
        building.groups.insert(&keys, &mut groups);
        building.group_of_row.extend(groups);
        building.chunks.push(chunk);
        self.building = Some(building);
        Ok(false)
    }
}
