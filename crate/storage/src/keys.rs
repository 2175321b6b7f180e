//! Finding rows by the value of a key, for PRIMARY KEY, UNIQUE and FOREIGN KEY.
//!
//! Each part has a sorted list of its rows' hashes, which is made once and lives as long as the key's columns do. A
//! table has a logarithmic number of small parts, so a lookup costs little however large the table is.

use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use headrace_columns::binary::write_row;
use headrace_columns::{Column, Value};
use headrace_pipeline::{ExecutionContext, lock};

use crate::part::KeyIndex;
use crate::{Part, RowId, StoredTable};

fn hash_of(key: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(key);
    hasher.finish() >> 32
}

fn column_ids(part: &Part, columns: &[usize]) -> Vec<u64> {
    columns.iter().map(|&column| part.columns[column].id()).collect()
}

/// The rows of a table, as found by one key.
pub struct KeyedRows {
    columns: Vec<usize>,
    parts: Vec<(Arc<Part>, Arc<KeyIndex>)>,
}

impl KeyedRows {
    /// `columns` are positions in the table's header.
    pub async fn of(table: &StoredTable, columns: Vec<usize>, execution: &ExecutionContext) -> KeyedRows {
        let mut parts = Vec::new();
        for part in &table.parts {
            parts.push((part.clone(), key_index(part, &columns, execution).await));
        }
        KeyedRows { columns, parts }
    }

    /// Bytes that are equal where the keys are, whatever the widths of their integers. `None` if one is NULL.
    pub fn key_of(columns: &[Column], row: usize) -> Option<Vec<u8>> {
        let mut key = Vec::new();
        for column in columns {
            match column.value(row) {
                Value::Null => return None,
                Value::UInt(number) => key.extend(i128::from(number).to_le_bytes()),
                Value::Int(number) => key.extend(i128::from(number).to_le_bytes()),
                Value::Float(number) if number.is_nan() => key.extend(f64::NAN.to_le_bytes()),
                // Adding zero turns -0 into 0.
                Value::Float(number) => key.extend((number + 0.0).to_le_bytes()),
                _ => write_row(column.slice(row, 1).flat().split_nulls().0, 0, &mut key),
            }
        }
        Some(key)
    }

    /// The key's columns, for one row.
    pub fn values_at(&self, id: RowId) -> Vec<Column> {
        let part = &self.parts[id.part()].0;
        self.columns.iter().map(|&column| part.columns[column].read(id.row()..id.row() + 1)).collect()
    }

    fn key_at(&self, id: RowId) -> Option<Vec<u8>> {
        KeyedRows::key_of(&self.values_at(id), 0)
    }

    fn with_hash(&self, hash: u64) -> impl Iterator<Item = RowId> {
        self.parts.iter().enumerate().flat_map(move |(part, (_, index))| {
            let from_first = &index.entries[index.entries.partition_point(|entry| entry >> 32 < hash)..];
            from_first
                .iter()
                .take_while(move |&entry| entry >> 32 == hash)
                .map(move |&entry| RowId::new(part, entry as u32))
        })
    }

    pub fn find(&self, key: &[u8]) -> Option<RowId> {
        self.with_hash(hash_of(key)).find(|&id| self.key_at(id).as_deref() == Some(key))
    }

    /// The rows, with their hashes, of the parts whose key columns the other table does not share.
    pub fn rows_not_in<'a>(&'a self, other: Option<&'a KeyedRows>) -> impl Iterator<Item = (u64, RowId)> {
        let is_shared = move |index: &KeyIndex| {
            other.is_some_and(|other| other.parts.iter().any(|(_, known)| known.column_ids == index.column_ids))
        };
        let unshared = self.parts.iter().enumerate().filter(move |(_, (_, index))| !is_shared(index));
        unshared.flat_map(|(part, (_, index))| {
            index.entries.iter().map(move |&entry| (entry >> 32, RowId::new(part, entry as u32)))
        })
    }

    /// Whether another row of this table has the same key as this one.
    pub fn is_repeated(&self, (hash, id): (u64, RowId)) -> bool {
        self.with_hash(hash).any(|other| other != id && self.key_at(other) == self.key_at(id))
    }

    /// Whether a row of this table has the key that a row of the other has.
    pub fn has_key_of(&self, other: &KeyedRows, (hash, id): (u64, RowId)) -> bool {
        self.with_hash(hash).any(|candidate| self.key_at(candidate) == other.key_at(id))
    }
}

async fn key_index(part: &Part, columns: &[usize], execution: &ExecutionContext) -> Arc<KeyIndex> {
    let column_ids = column_ids(part, columns);
    let cache = &part.columns[columns[0]].key_indexes;
    if let Some(index) = lock(cache).iter().find(|index| index.column_ids == column_ids) {
        return index.clone();
    }
    let mut entries = Vec::with_capacity(part.rows);
    for rows in part.granule_rows() {
        let values: Vec<Column> = columns.iter().map(|&column| part.columns[column].read(rows.clone())).collect();
        let entry =
            |(place, row): (usize, usize)| Some(hash_of(&KeyedRows::key_of(&values, place)?) << 32 | row as u64);
        entries.extend(rows.enumerate().filter_map(entry));
        execution.yield_if_due().await;
    }
    entries.sort_unstable();
    let index = Arc::new(KeyIndex { column_ids, entries });
    let mut cache = lock(cache);
    // Indexes of columns that an UPDATE has replaced would otherwise pile up.
    if cache.len() >= MAX_INDEXES_PER_COLUMN {
        cache.remove(0);
    }
    cache.push(index.clone());
    index
}

const MAX_INDEXES_PER_COLUMN: usize = 4;
