//! Making a part out of chunks, a column at a time.

use std::sync::Arc;

use headrace_columns::slices::{Effort, Sliced};
use headrace_columns::sort::{SortKey, sort_in_slices};
use headrace_columns::{Chunk, Column, DataType, Header};

use headrace_pipeline::{fail_task, memory};

use super::strings::Strings;
use super::{Part, PartColumn};
use crate::{DataFile, TableDefinition};

/// Large parts share one dictionary; these bounds keep the memory that building one takes in check.
pub(crate) const MAX_PART_ROWS: usize = 1 << 21;
const MAX_PART_BYTES: u64 = 512 << 20;
/// A smaller part stays in memory until its commit, since a merge may well replace it before.
const MIN_STORED_BYTES: u64 = 1 << 20;

/// Of what a builder holds. Growing vectors and sorting take up to twice as much again.
pub(crate) fn max_part_bytes() -> u64 {
    memory::limit().map_or(MAX_PART_BYTES, |limit| MAX_PART_BYTES.min(limit / 5))
}

/// The plain bytes of parts that could be built anew at once, in the memory that is left.
pub(crate) fn rebuildable_bytes() -> u64 {
    let taken = memory::used().saturating_sub(memory::evictable());
    memory::limit().map_or(u64::MAX, |limit| limit.saturating_sub(taken) / 3)
}

enum Gathering {
    /// With the NULL flags, if the column is nullable.
    Strings(Strings, Option<Vec<u8>>),
    /// Joined only at the end, which copies each value once.
    Other(Vec<Column>),
}

impl Gathering {
    fn new(data_type: &DataType) -> Gathering {
        match data_type.base().is_string() {
            true => Gathering::Strings(Strings::default(), data_type.is_nullable().then(Vec::new)),
            false => Gathering::Other(Vec::new()),
        }
    }

    fn append(&mut self, column: &Column) {
        match self {
            Gathering::Other(pieces) => pieces.push(column.clone()),
            Gathering::Strings(strings, flags) => {
                let column = column.without_const();
                let (values, nulls) = column.split_nulls();
                strings.append(values);
                flags.iter_mut().zip(nulls).for_each(|(flags, nulls)| flags.extend_from_slice(nulls));
            }
        }
    }

    fn string_bytes(&self) -> usize {
        match self {
            Gathering::Strings(strings, flags) => strings.byte_size() + flags.as_ref().map_or(0, Vec::len),
            Gathering::Other(_) => 0,
        }
    }

    async fn finish(self, effort: &mut Effort) -> Column {
        match self {
            Gathering::Other(pieces) => Column::concat_in_slices(&pieces, effort).await.flat(),
            Gathering::Strings(strings, None) => strings.finish(effort).await,
            Gathering::Strings(strings, Some(nulls)) => Column::nullable(nulls, strings.finish(effort).await),
        }
    }
}

/// The part that it makes is in no partition yet.
pub struct PartBuilder {
    header: Header,
    sorting_key: Vec<SortKey>,
    gathering: Vec<Gathering>,
    building: Option<Sliced<Vec<Arc<PartColumn>>>>,
    /// Of the columns that are not strings.
    other_bytes: u64,
    data_file: Option<Arc<DataFile>>,
    part: Part,
}

impl PartBuilder {
    pub fn new(header: Header, sorting_key: Vec<SortKey>) -> PartBuilder {
        let gathering = header.iter().map(|field| Gathering::new(&field.data_type)).collect();
        let part = Part::default();
        PartBuilder { header, sorting_key, gathering, building: None, other_bytes: 0, data_file: None, part }
    }

    /// If the table's database is persistent, the columns of a large part are written as they are made.
    pub fn for_table(self, definition: &TableDefinition) -> PartBuilder {
        PartBuilder { data_file: definition.data_file.clone(), ..self }
    }

    /// What it holds, until it starts to build.
    pub(crate) fn byte_size(&self) -> u64 {
        self.other_bytes + self.gathering.iter().map(|column| column.string_bytes() as u64).sum::<u64>()
    }

    pub(crate) fn rows(&self) -> usize {
        self.part.rows
    }

    pub(crate) fn is_full(&self) -> bool {
        self.part.rows >= MAX_PART_ROWS || self.building.is_some() || self.byte_size() >= max_part_bytes()
    }

    pub fn append(&mut self, chunk: &Chunk) {
        self.gathering.iter_mut().zip(chunk.columns()).for_each(|(gathering, column)| gathering.append(column));
        self.part.rows += chunk.rows();
        let others = self.gathering.iter().zip(chunk.columns()).filter(|pair| matches!(pair.0, Gathering::Other(_)));
        let flat_bytes =
            |column: &Column| column.byte_size() as u64 * if column.is_const() { column.len() as u64 } else { 1 };
        self.other_bytes += others.map(|(_, column)| flat_bytes(column)).sum::<u64>();
    }

    /// Does a little more, once all rows are in. True when the part is ready.
    pub fn step(&mut self) -> bool {
        let bytes = self.byte_size();
        let building = self.building.get_or_insert_with(|| {
            let (gathered, key) = (std::mem::take(&mut self.gathering), self.sorting_key.clone());
            let file = self.data_file.take().filter(|_| {
                bytes >= MIN_STORED_BYTES.min(max_part_bytes() / 2) || rebuildable_bytes() < max_part_bytes()
            });
            Sliced::new(sorted_columns(gathered, self.header.clone(), key, self.part.rows, file))
        });
        building.step().map(|columns| self.part.columns = columns).is_some()
    }

    pub fn into_part(self) -> Part {
        self.part
    }
}

async fn sorted_columns(
    gathered: Vec<Gathering>,
    header: Header,
    sorting_key: Vec<SortKey>,
    rows: usize,
    data_file: Option<Arc<DataFile>>,
) -> Vec<Arc<PartColumn>> {
    let (effort, mut unsorted, mut columns) = (&mut Effort::default(), Vec::new(), Vec::new());
    for gathering in gathered {
        unsorted.push(gathering.finish(effort).await);
        effort.spend(rows / 4).await;
    }
    let order = sort_in_slices(&unsorted, &sorting_key, rows, None, effort).await;
    let is_in_order = order.is_sorted();
    for (column, field) in unsorted.into_iter().zip(header.iter()) {
        let sorted = if is_in_order { column } else { column.take_in_slices(&order, effort).await };
        columns.push(Arc::new(PartColumn::encode(&sorted, &field.data_type, effort).await));
        if let Some(file) = &data_file {
            file.store(&columns[columns.len() - 1..], effort).await.unwrap_or_else(|error| fail_task(error));
        }
    }
    columns
}
