//! Columns side by side: a chunk flows through ports, a header names its columns, and a block is both.

use std::ops::Deref;
use std::sync::Arc;

use crate::slices::{Effort, at_once};
use crate::{Column, DataType, selected_rows};

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub data_type: DataType,
}

impl Field {
    pub fn new(name: impl Into<String>, data_type: DataType) -> Field {
        Field { name: name.into(), data_type }
    }
}

/// The names and types of a stream's columns. Names may repeat.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header(Arc<[Field]>);

impl Header {
    pub fn new(fields: Vec<Field>) -> Header {
        Header(fields.into())
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.iter().position(|field| field.name == name)
    }

    pub fn types(&self) -> Vec<DataType> {
        self.iter().map(|field| field.data_type.clone()).collect()
    }

    /// A chunk of these columns with no rows.
    pub fn empty_chunk(&self) -> Chunk {
        Chunk::new(self.iter().map(|field| Column::empty(&field.data_type)).collect(), 0)
    }
}

impl Deref for Header {
    type Target = [Field];

    fn deref(&self) -> &[Field] {
        &self.0
    }
}

impl FromIterator<Field> for Header {
    fn from_iter<I: IntoIterator<Item = Field>>(fields: I) -> Header {
        Header::new(fields.into_iter().collect())
    }
}

/// Columns of equal length. It may have rows and no columns, as for `count()`.
#[derive(Clone, Debug, Default)]
pub struct Chunk {
    columns: Vec<Column>,
    rows: usize,
}

impl Chunk {
    pub fn new(columns: Vec<Column>, rows: usize) -> Chunk {
        assert!(columns.iter().all(|column| column.len() == rows), "the columns of a chunk differ in length");
        Chunk { columns, rows }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub fn into_columns(self) -> Vec<Column> {
        self.columns
    }

    /// The columns at these positions.
    pub fn select(&self, positions: &[usize]) -> Vec<Column> {
        positions.iter().map(|&position| self.columns[position].clone()).collect()
    }

    pub fn byte_size(&self) -> usize {
        self.columns.iter().map(Column::byte_size).fold(0, usize::saturating_add)
    }

    /// See [`Column::flat_size`].
    pub fn flat_size(&self) -> usize {
        self.columns.iter().map(Column::flat_size).fold(0, usize::saturating_add)
    }

    /// The same values with plain strings. Constants stay.
    pub fn without_dictionaries(&self) -> Chunk {
        let plain = |column: &Column| if column.is_const() { column.clone() } else { column.flat() };
        Chunk::new(self.columns.iter().map(plain).collect(), self.rows)
    }

    pub fn slice(&self, offset: usize, len: usize) -> Chunk {
        Chunk::new(self.columns.iter().map(|column| column.slice(offset, len)).collect(), len)
    }

    pub fn take(&self, rows: &[u32]) -> Chunk {
        Chunk::new(self.columns.iter().map(|column| column.take(rows)).collect(), rows.len())
    }

    /// The rows whose byte in the mask is not zero.
    pub fn filter(&self, mask: &[u8]) -> Chunk {
        let rows = selected_rows(mask);
        if rows.len() == self.rows { self.clone() } else { self.take(&rows) }
    }

    /// One or more chunks of one header, end to end.
    pub fn concat(chunks: &[Chunk]) -> Chunk {
        at_once(Chunk::concat_in_slices(chunks, &mut Effort::default()))
    }

    pub async fn concat_in_slices(chunks: &[Chunk], effort: &mut Effort) -> Chunk {
        let mut columns = Vec::with_capacity(chunks[0].columns.len());
        for position in 0..chunks[0].columns.len() {
            let pieces: Vec<Column> = chunks.iter().map(|chunk| chunk.columns[position].clone()).collect();
            columns.push(Column::concat_in_slices(&pieces, effort).await);
        }
        Chunk::new(columns, chunks.iter().map(Chunk::rows).sum())
    }
}

/// A chunk with its header.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub header: Header,
    pub chunk: Chunk,
}
