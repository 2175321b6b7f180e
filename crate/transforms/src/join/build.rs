//! Making the table of a join's right side.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use headrace_columns::slices::{Effort, Sliced};
use headrace_columns::sort::{SortKey, SortOrder, sort_in_slices};
use headrace_columns::{Chunk, Column, Dictionary, DictionaryColumn, Result};
use headrace_pipeline::{Sink, lock};

use super::groups::Groups;
use super::ranges::RangeIndex;
use super::{HashJoin, Matches};

/// In smaller groups, testing every row is faster than searching.
const MIN_ROWS_TO_SEARCH: usize = 32;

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
    pub groups: Groups,
    pub ranges: Option<RangeIndex>,
    /// The same rows by the keys of each alternative.
    pub alternatives: Vec<Groups>,
    /// For each row, whether it has matched, if the join needs to know.
    pub used: Vec<AtomicBool>,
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

async fn build_table(join: Arc<HashJoin>, gathered: Vec<(Chunk, Vec<u64>)>) -> JoinTable {
    let (description, effort) = (&join.description, &mut Effort::default());
    let (runs, chunks): (_, Vec<Chunk>) =
        gathered.into_iter().map(|(chunk, packed)| ((chunk.rows(), packed), chunk)).unzip();
    let (mut groups, group_of_row) = Groups::new(&join.keys, runs, effort).await;
    let mut alternatives = Vec::new();
    for keys in &join.alternatives {
        let mut runs = Vec::new();
        for chunk in &chunks {
            runs.push((chunk.rows(), keys.pack_right(chunk)));
            effort.spend(chunk.rows()).await;
        }
        let (mut groups, group_of_row) = Groups::new(keys, runs, effort).await;
        groups.arrange(&group_of_row, None, effort).await;
        alternatives.push(groups);
    }
    let rows =
        if chunks.is_empty() { join.right.empty_chunk() } else { Chunk::concat_in_slices(&chunks, effort).await };
    drop(chunks);
    for (column, filter) in &description.key_filters {
        filter.fill(&rows.columns()[*column], effort).await;
    }
    let rows = Chunk::new(rows.columns().iter().map(as_codes).collect(), rows.rows());
    effort.spend(rows.rows()).await;
    let mut ranges = None;
    if let Some(asof) = description.asof.filter(|_| groups.len() < rows.rows()) {
        let key = SortKey { column: asof.right, order: SortOrder::ASCENDING };
        let order = sort_in_slices(rows.columns(), &[key], rows.rows(), None, effort).await;
        groups.arrange(&group_of_row, Some(order), effort).await;
    } else if !description.inequalities.is_empty() && rows.rows() > MIN_ROWS_TO_SEARCH * groups.len() {
        ranges = Some(RangeIndex::new(&description.inequalities, &rows, &mut groups, &group_of_row, effort).await);
    } else {
        groups.arrange(&group_of_row, None, effort).await;
    }
    let tracks_use =
        description.keeps_unmatched_right || matches!(description.matches, Matches::OnePerRight | Matches::OnePerKey);
    let used = (0..if tracks_use { rows.rows() } else { 0 }).map(|_| AtomicBool::new(false)).collect();
    JoinTable { rows, groups, ranges, alternatives, used }
}

impl Sink for BuildSink {
    fn name(&self) -> &'static str {
        "FillingRightJoinSide"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        let chunk = self.join.keys.rows_to_keep(chunk);
        if !chunk.is_empty() {
            let keys = self.join.keys.pack_right(&chunk);
            lock(&self.join.gathered).chunks.push((chunk, keys));
        }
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
