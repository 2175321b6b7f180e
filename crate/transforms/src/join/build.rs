//! Making the table of a join's right side.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use headrace_columns::keys::{GroupTable, NOT_FOUND};
use headrace_columns::slices::{Effort, SLICE_ROWS, Sliced, slices_of};
use headrace_columns::sort::{SortKey, SortOrder, sort_in_slices};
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

/// The last stream to end builds the table.
pub(super) struct BuildSink {
    join: Arc<HashJoin>,
    building: Option<Sliced<JoinTable>>,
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

async fn empty_table(chunks: &[(Chunk, Vec<u64>)], width: usize, effort: &mut Effort) -> GroupTable {
    let (mut rows, mut largest) = (0, 0);
    for (chunk, keys) in chunks {
        (rows, largest) = (rows + chunk.rows(), keys.iter().fold(largest, |largest, &key| key.max(largest)));
        effort.spend(keys.len() / 16).await;
    }
    match width == 1 && largest < (MAX_DIRECT_SPREAD * rows as u64).min(MAX_DIRECT_KEY) {
        true => GroupTable::direct(largest as usize),
        // A table that is mostly empty turns a miss away at the first slot.
        false => GroupTable::hashed(width, if rows < 1 << 14 { 4 * rows } else { rows.min(1 << 20) }),
    }
}

async fn build_table(join: Arc<HashJoin>, gathered: Vec<(Chunk, Vec<u64>)>) -> JoinTable {
    let (description, effort) = (&join.description, &mut Effort::default());
    let mut groups = empty_table(&gathered, join.encoder.width(), effort).await;
    let mut group_of_row = Vec::with_capacity(gathered.iter().map(|(chunk, _)| chunk.rows()).sum());
    let (mut chunks, mut numbers) = (Vec::new(), Vec::new());
    for (chunk, keys) in gathered {
        groups.insert(&keys, &mut numbers);
        group_of_row.extend_from_slice(&numbers);
        // Growing the table moves many keys for each new one.
        effort.spend(8 * chunk.rows()).await;
        chunks.push(chunk);
    }
    let rows =
        if chunks.is_empty() { join.right.empty_chunk() } else { Chunk::concat_in_slices(&chunks, effort).await };
    drop(chunks);
    for (column, filter) in &description.key_filters {
        filter.fill(&rows.columns()[*column], effort).await;
    }
    let rows = Chunk::new(rows.columns().iter().map(as_codes).collect(), rows.rows());
    effort.spend(rows.rows()).await;
    let (mut starts, mut by_group) = (Vec::new(), Vec::new());
    if groups.len() < rows.rows() {
        let order = match description.asof {
            Some(asof) => {
                let key = SortKey { column: asof.right, order: SortOrder::ASCENDING };
                sort_in_slices(rows.columns(), &[key], rows.rows(), None, effort).await
            }
            None => (0..rows.rows() as u32).collect(),
        };
        (starts, by_group) = order_by_group(&order, &group_of_row, groups.len(), effort).await;
    }
    let tracks_use =
        description.keeps_unmatched_right || matches!(description.matches, Matches::OnePerRight | Matches::OnePerKey);
    let used = (0..if tracks_use { rows.rows() } else { 0 }).map(|_| AtomicBool::new(false)).collect();
    JoinTable { rows, groups, starts, by_group, used }
}

/// Where each group starts, and the rows of all groups. Within a group they keep this order.
async fn order_by_group(
    order: &[u32],
    group_of_row: &[u32],
    groups: usize,
    effort: &mut Effort,
) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0; groups + 1];
    for owners in group_of_row.chunks(SLICE_ROWS) {
        owners.iter().for_each(|&group| starts[group as usize + 1] += 1);
        effort.spend(owners.len()).await;
    }
    for slice in slices_of(1..starts.len()) {
        effort.spend(slice.len() / 8).await;
        slice.for_each(|group| starts[group] += starts[group - 1]);
    }
    let (mut next, mut by_group) = (starts.clone(), vec![0; order.len()]);
    for rows in order.chunks(SLICE_ROWS) {
        effort.spend(rows.len()).await;
        for &row in rows {
            let place = &mut next[group_of_row[row as usize] as usize];
            by_group[*place as usize] = row;
            *place += 1;
        }
    }
    (starts, by_group)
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
        if self.building.is_none() {
            let mut gathered = lock(&self.join.gathered);
            gathered.streams_running -= 1;
            if gathered.streams_running > 0 {
                return Ok(true);
            }
            self.building = Some(Sliced::new(build_table(self.join.clone(), std::mem::take(&mut gathered.chunks))));
        }
        let Some(table) = self.building.as_mut().and_then(Sliced::step) else { return Ok(false) };
        self.join.table.get_or_init(|| table);
        Ok(true)
    }
}
