//! An inner function's state for each key within each group: what -Map, -ForEach, sumMap and topK are made of.

use std::ops::Range;
use std::sync::Arc;

use headrace_columns::keys::{GroupTable, KeyEncoder};
use headrace_columns::sort::{SortKey, SortOrder, sort_permutation};
use headrace_columns::{Column, DataType, Result};

use super::collected::{order_by_group, read_rows, write_rows};
use super::states::{Function, States, destinations, downcast, function};
use super::{AggregateStates, Groups};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum KeyOrder {
    Ascending,
    Arrival,
}

/// The first argument is the key, and the others go to `inner`. The result is an array of (key, inner result).
pub(super) fn keyed(key: DataType, order: KeyOrder, inner: Function) -> Function {
    let encoder = KeyEncoder::new(&[DataType::UInt32, key.clone()]);
    let shared = Arc::new(Shared { encoder, key, order });
    function(move || Keyed::new(shared.clone(), inner.new_states(), 0))
}

struct Shared {
    /// For (group, key). The group is the lower half of the first word.
    encoder: KeyEncoder,
    key: DataType,
    order: KeyOrder,
}

struct Keyed {
    shared: Arc<Shared>,
    groups: usize,
    /// Numbers the inner states.
    cells: GroupTable,
    inner: States,
    /// Kept until something is added.
    listed: Option<Listed>,
}

/// The entries of all groups, in the order of the groups.
struct Listed {
    /// Whether the columns hold states rather than results.
    as_states: bool,
    /// Where each group starts.
    offsets: Vec<u32>,
    columns: Vec<Column>,
}

fn with_group(word: u64, group: u32) -> u64 {
    word >> 32 << 32 | u64::from(group)
}

impl Keyed {
    fn new(shared: Arc<Shared>, inner: States, groups: usize) -> Keyed {
        Keyed { cells: GroupTable::hashed(shared.encoder.width(), 0), shared, groups, inner, listed: None }
    }

    fn insert(&mut self, words: &[u64]) -> Vec<u32> {
        let mut cells = Vec::new();
        self.cells.insert(words, &mut cells);
        self.inner.grow(self.cells.len());
        self.listed = None;
        cells
    }

    fn cells_of(&mut self, groups: Groups<'_>, keys: &Column) -> Vec<u32> {
        let owners: Column = (0..groups.rows()).map(|row| groups.at(row) as u32).collect();
        let mut words = Vec::new();
        self.shared.encoder.encode(&[owners, keys.clone()], groups.rows(), &mut words);
        self.insert(&words)
    }

    fn entries(&mut self, as_states: bool) -> Result<(&[u32], &[Column])> {
        let listed = match self.listed.take().filter(|listed| listed.as_states == as_states) {
            Some(listed) => listed,
            None => {
                let count = self.cells.len();
                let columns = self.shared.encoder.decode(self.cells.keys());
                let (offsets, mut order) = order_by_group(columns[0].as_slice(), self.groups);
                if self.shared.order == KeyOrder::Ascending {
                    let keys = [0, 1].map(|column| SortKey { column, order: SortOrder::ASCENDING });
                    order = sort_permutation(&columns, &keys, count, None);
                }
                let values = if as_states { self.inner.serialize(0..count)? } else { self.inner.results(0..count)? };
                Listed { as_states, offsets, columns: vec![columns[1].take(&order), values.take(&order)] }
            }
        };
        let Listed { offsets, columns, .. } = self.listed.insert(listed);
        Ok((offsets, columns))
    }
}

impl AggregateStates for Keyed {
    fn grow(&mut self, groups: usize) {
        if groups > self.groups {
            (self.groups, self.listed) = (groups, None);
        }
    }

    fn add(&mut self, groups: Groups<'_>, args: &[Column]) -> Result<()> {
        let cells = self.cells_of(groups, &args[0]);
        self.inner.add(Groups::Many(&cells), &args[1..])
    }

    fn merge(&mut self, other: States, targets: &[u32]) -> Result<()> {
        let other = downcast::<Self>(other);
        let mut words = other.cells.into_keys();
        for word in words.iter_mut().step_by(self.shared.encoder.width()) {
            *word = with_group(*word, targets[*word as u32 as usize]);
        }
        let cells = self.insert(&words);
        self.inner.merge(other.inner, &cells)
    }

    fn split(self: Box<Self>, parts: &[Vec<u32>]) -> Vec<States> {
        let destinations = destinations(parts, self.groups);
        let mut cells = vec![Vec::new(); parts.len()];
        let mut words = vec![Vec::new(); parts.len()];
        for (key, cell) in self.cells.keys().chunks_exact(self.shared.encoder.width()).zip(0..) {
            let (part, group) = destinations[key[0] as u32 as usize];
            if let Some(words) = words.get_mut(part as usize) {
                words.push(with_group(key[0], group));
                words.extend_from_slice(&key[1..]);
                cells[part as usize].push(cell);
            }
        }
        let states = |((inner, words), part): ((States, Vec<u64>), &Vec<u32>)| {
            let mut states = Keyed::new(self.shared.clone(), inner, part.len());
            states.insert(&words);
            Box::new(states) as States
        };
        self.inner.split(&cells).into_iter().zip(words).zip(parts).map(states).collect()
    }

    fn results(&mut self, groups: Range<usize>) -> Result<Column> {
        let (offsets, columns) = self.entries(false)?;
        let (start, end) = (offsets[groups.start], offsets[groups.end]);
        let rows = (end - start) as usize;
        let entries = Column::tuple(columns.iter().map(|column| column.slice(start as usize, rows)).collect(), rows);
        Ok(Column::array(offsets[groups.start..=groups.end].iter().map(|at| at - start).collect::<Vec<_>>(), entries))
    }

    fn serialize(&mut self, groups: Range<usize>) -> Result<Column> {
        let (offsets, columns) = self.entries(true)?;
        Ok(write_rows(offsets, columns, groups))
    }

    fn merge_serialized(&mut self, groups: Groups<'_>, states: &Column) -> Result<()> {
        let (owners, columns) = read_rows(&[self.shared.key.clone(), DataType::String], groups, states)?;
        let cells = self.cells_of(Groups::Many(&owners), &columns[0]);
        self.inner.merge_serialized(Groups::Many(&cells), &columns[1])
    }
}
