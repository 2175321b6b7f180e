//! Making the table of a join's right side.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use headrace_columns::slices::Effort;
use headrace_columns::sort::{SortKey, SortOrder, sort_in_slices};
use headrace_columns::{Chunk, Column, Dictionary, DictionaryColumn};

use super::groups::Groups;
use super::ranges::RangeIndex;
use super::{HashJoin, Matches};

/// In smaller groups, testing every row is faster than searching.
const MIN_ROWS_TO_SEARCH: usize = 32;

pub(super) struct JoinTable {
    pub rows: Chunk,
    pub groups: Groups,
    pub ranges: Option<RangeIndex>,
    /// The same rows by the keys of each alternative.
    pub alternatives: Vec<Groups>,
    /// For each row, whether it has matched, if the join needs to know.
    pub used: Vec<AtomicBool>,
}

/// What these rows add to a table: their copy, with strings written out, and their place in the index.
pub(super) fn flat_table_bytes(chunk: &Chunk) -> usize {
    chunk.flat_size() + 32 * chunk.rows()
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

/// `is_whole` if these are all the rows of the right side, so that they may filter the left one.
pub(super) async fn build_table(join: Arc<HashJoin>, gathered: Vec<(Chunk, Vec<u64>)>, is_whole: bool) {
    let description = &join.description;
    let effort = &mut Effort::default();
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
    if is_whole {
        for (column, filter) in description.key_filters.iter() {
            filter.fill(&rows.columns()[*column], effort).await;
        }
    }
    let rows = Chunk::new(rows.columns().iter().map(as_codes).collect(), rows.rows());
    effort.spend(rows.rows()).await;
    let mut ranges = None;
    if groups.len() < rows.rows()
        && let Some(asof) = description.asof
    {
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
    join.table.get_or_init(|| JoinTable { rows, groups, ranges, alternatives, used });
}
