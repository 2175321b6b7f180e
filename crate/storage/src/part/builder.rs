//! Making a part out of chunks, a column at a time.

use std::sync::Arc;

use headrace_columns::slices::{Effort, Sliced};
use headrace_columns::sort::{SortKey, sort_in_slices};
use headrace_columns::{Chunk, Column, DataType, Header};

use super::strings::Strings;
use super::{Part, PartColumn};

/// Large parts share one dictionary; these bounds keep the memory that building one takes in check.
pub(crate) const MAX_PART_ROWS: usize = 1 << 21;
pub(crate) const MAX_PART_BYTES: usize = 512 << 20;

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

    async fn finish(self, effort: &mut Effort) -> Column {
        match self {
            // A lone piece may be a slice that would keep a larger buffer alive.
            Gathering::Other(pieces) if pieces.len() == 1 => {
                pieces[0].take(&(0..pieces[0].len() as u32).collect::<Vec<_>>()).flat()
            }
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
    plain_bytes: usize,
    part: Part,
}

impl PartBuilder {
    pub fn new(header: Header, sorting_key: Vec<SortKey>) -> PartBuilder {
        let gathering = header.iter().map(|field| Gathering::new(&field.data_type)).collect();
        let part = Part::default();
        PartBuilder { header, sorting_key, gathering, building: None, plain_bytes: 0, part }
    }

    pub(crate) fn rows(&self) -> usize {
        self.part.rows
    }

    pub(crate) fn is_full(&self) -> bool {
        self.part.rows >= MAX_PART_ROWS || self.plain_bytes >= MAX_PART_BYTES
    }

    pub fn append(&mut self, chunk: &Chunk) {
        self.gathering.iter_mut().zip(chunk.columns()).for_each(|(gathering, column)| gathering.append(column));
        self.part.rows += chunk.rows();
        self.plain_bytes = self.plain_bytes.saturating_add(chunk.byte_size());
    }

    /// Does a little more, once all rows are in. True when the part is ready.
    pub fn step(&mut self) -> bool {
        let building = self.building.get_or_insert_with(|| {
            let (gathered, key) = (std::mem::take(&mut self.gathering), self.sorting_key.clone());
            Sliced::new(sorted_columns(gathered, self.header.clone(), key, self.part.rows, self.plain_bytes))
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
    plain_bytes: usize,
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
        let plain_bytes = plain_bytes / header.len();
        columns.push(Arc::new(PartColumn { plain_bytes, ..PartColumn::new(&sorted, &field.data_type) }));
        effort.spend(rows / 2).await;
    }
    columns
}
