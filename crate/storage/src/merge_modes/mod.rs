//! What the engines of the MergeTree family do with rows of equal keys, in merges and under FINAL.

mod ranges;
mod reading;
mod sums;

use std::cmp::Ordering;

use headrace_columns::sort::compare_rows;
use headrace_columns::{Chunk, Column, Result};
pub(crate) use ranges::{KeyRanges, Piece};
pub use reading::FinalTable;

use crate::key_groups::KeyGroups;
use crate::{MergeMode, TableDefinition};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// An ordinary merge. Rows that cancel or delete are kept, since they may still meet older rows in a later merge.
    Merge,
    /// A merge of all parts, which drops deleted rows.
    Cleanup,
    Final,
}

/// The wanted columns of the merged rows, in the order of the key. The pieces are oldest first, and hold every row of
/// their keys.
pub(crate) fn merge_rows(
    definition: &TableDefinition,
    pieces: &[Piece],
    wanted: &[usize],
    purpose: Purpose,
) -> Result<Chunk> {
    let rows = pieces.iter().map(|piece| piece.selection.len()).sum();
    if rows == 0 {
        return Ok(Chunk::default());
    }
    let fetch = |column: usize| Column::concat(&pieces.iter().map(|piece| piece.read(column)).collect::<Vec<_>>());
    if let ([only], Some(merge_mode)) = (pieces, &definition.merge_mode)
        && only.part.is_merged
        && (purpose == Purpose::Merge || merge_mode.final_keeps_merged_rows())
    {
        return Ok(Chunk::new(wanted.iter().map(|&column| fetch(column)).collect(), rows));
    }
    let keys: Vec<Column> = definition.sorting_key.iter().map(|key| fetch(key.column)).collect();
    let groups = KeyGroups::new(&keys, definition.sorting_key.iter().map(|key| key.order), rows);
    let fetch = |column: usize| match definition.sorting_key.iter().position(|key| key.column == column) {
        Some(position) => keys[position].clone(),
        None => fetch(column),
    };
    let kept = match &definition.merge_mode {
        None => groups.iter().flatten().copied().collect(),
        // As in ClickHouse, rows without a key are not combined.
        Some(MergeMode::Combining(_)) if keys.is_empty() => (0..rows as u32).collect(),
        Some(MergeMode::Combining(sums)) => return sums.combine(&definition.header, &groups, &fetch, wanted),
        Some(MergeMode::Replacing { version, is_deleted }) => newest_rows(
            &groups,
            version.map(fetch),
            if purpose != Purpose::Merge { is_deleted.map(fetch) } else { None },
        ),
        Some(MergeMode::Collapsing { sign }) => collapsed_rows(&groups, fetch(*sign).flat().as_slice(), purpose),
        Some(MergeMode::VersionedCollapsing { sign }) => unmatched_rows(&groups, fetch(*sign).flat().as_slice()),
    };
    Ok(Chunk::new(wanted.iter().map(|&column| fetch(column).take(&kept)).collect(), kept.len()))
}

fn newest_rows(groups: &KeyGroups, version: Option<Column>, is_deleted: Option<Column>) -> Vec<u32> {
    let by_version = |a: &u32, b: &u32| match &version {
        Some(version) => compare_rows(version, *a as usize, version, *b as usize, Ordering::Less),
        None => Ordering::Equal,
    };
    let is_deleted = is_deleted.map(|flags| flags.to_mask());
    // Of equal rows, `max_by` gives the last.
    let newest = groups.iter().filter_map(|rows| rows.iter().copied().max_by(by_version));
    newest.filter(|&row| is_deleted.as_ref().is_none_or(|flags| flags[row as usize] == 0)).collect()
}

/// For CollapsingMergeTree: keeps at most the first cancel row (sign -1) and the last state row (sign 1) of each key.
fn collapsed_rows(groups: &KeyGroups, signs: &[i8], purpose: Purpose) -> Vec<u32> {
    let mut kept = Vec::new();
    let states = |row: &&u32| signs[**row as usize] > 0;
    for rows in groups.iter() {
        let balance = (2 * rows.iter().filter(states).count()).cmp(&rows.len());
        if balance.is_eq() && !rows.last().is_some_and(|last| states(&last)) {
            continue;
        }
        if balance.is_le() && purpose != Purpose::Final {
            kept.extend(rows.iter().find(|row| !states(row)));
        }
        if balance.is_ge() {
            kept.extend(rows.iter().rfind(states));
        }
    }
    kept
}

/// For VersionedCollapsingMergeTree: each row cancels the latest row of the other sign, and the rest are kept.
fn unmatched_rows(groups: &KeyGroups, signs: &[i8]) -> Vec<u32> {
    let mut kept: Vec<u32> = Vec::new();
    for rows in groups.iter() {
        let start = kept.len();
        for &row in rows {
            match kept[start..].last() {
                Some(&last) if signs[last as usize] != signs[row as usize] => _ = kept.pop(),
                _ => kept.push(row),
            }
        }
    }
    kept
}
