//! Making a part out of chunks, a column at a time.

use std::collections::VecDeque;
use std::sync::Arc;

use headrace_columns::sort::{SortKey, sort_permutation};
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

    fn finish(self) -> Column {
        match self {
            // A lone piece may be a slice that would keep a larger buffer alive.
            Gathering::Other(pieces) if pieces.len() == 1 => {
                pieces[0].take(&(0..pieces[0].len() as u32).collect::<Vec<_>>()).flat()
            }
            Gathering::Other(pieces) => Column::concat(&pieces).flat(),
            Gathering::Strings(strings, None) => strings.finish(),
            Gathering::Strings(strings, Some(nulls)) => Column::nullable(nulls, strings.finish()),
        }
    }
}

/// The part that it makes is in no partition yet.
pub struct PartBuilder {
    header: Header,
    sorting_key: Vec<SortKey>,
    gathering: VecDeque<Gathering>,
    unsorted: VecDeque<Column>,
    /// Empty if the rows arrived in order.
    order: Option<Vec<u32>>,
    plain_bytes: usize,
    part: Part,
}

impl PartBuilder {
    pub fn new(header: Header, sorting_key: Vec<SortKey>) -> PartBuilder {
        let gathering = header.iter().map(|field| Gathering::new(&field.data_type)).collect();
        let part = Part::default();
        PartBuilder { header, sorting_key, gathering, unsorted: VecDeque::new(), order: None, plain_bytes: 0, part }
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
        if let Some(gathering) = self.gathering.pop_front() {
            self.unsorted.push_back(gathering.finish());
        } else if let Some(order) = &self.order {
            let Some(column) = self.unsorted.pop_front() else { return true };
            let data_type = &self.header[self.part.columns.len()].data_type;
            let sorted = if order.is_empty() { column } else { column.take(order) };
            let plain_bytes = self.plain_bytes / self.header.len();
            self.part.columns.push(Arc::new(PartColumn { plain_bytes, ..PartColumn::new(&sorted, data_type) }));
        } else {
            let order = sort_permutation(self.unsorted.make_contiguous(), &self.sorting_key, self.part.rows, None);
            self.order = Some(if order.is_sorted() { Vec::new() } else { order });
        }
        false
    }

    pub fn into_part(self) -> Part {
        self.part
    }
}
