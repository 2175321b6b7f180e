//! ARRAY JOIN: a row for each element.

use headrace_columns::{Chunk, Column, DataType, Result, bail};
use headrace_pipeline::Transform;

use crate::sort::partition_point;

/// Gives the kept columns, then the elements of each array.
#[derive(Clone)]
pub struct ArrayJoinTransform {
    kept: Vec<usize>,
    /// Positions, and the types of the elements.
    arrays: Vec<(usize, DataType)>,
    /// Whether an empty array gives a row of defaults.
    is_left: bool,
    block_rows: usize,
    rest: Chunk,
}

impl ArrayJoinTransform {
    pub fn new(kept: Vec<usize>, arrays: Vec<(usize, DataType)>, is_left: bool, block_rows: usize) -> Self {
        ArrayJoinTransform { kept, arrays, is_left, block_rows, rest: Chunk::default() }
    }

    /// The leading rows whose elements fill a block.
    fn next_rows(&mut self) -> Chunk {
        let rest = &self.rest;
        let first = &self.rest.columns()[self.arrays[0].0];
        let fitting = match first.as_const() {
            Some(array) => self.block_rows / array.as_array().values.len().max(1),
            None => partition_point(0..rest.rows(), |row| first.as_array().offsets[row] as usize <= self.block_rows),
        };
        let rows = fitting.clamp(1, rest.rows());
        let taken = rest.slice(0, rows);
        self.rest = rest.slice(rows, rest.rows() - rows);
        taken
    }
}

impl Transform for ArrayJoinTransform {
    fn name(&self) -> &'static str {
        "ArrayJoinTransform"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        self.rest = chunk;
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        let chunk = self.next_rows();
        let arrays: Vec<Column> = self.arrays.iter().map(|(position, _)| chunk.columns()[*position].flat()).collect();
        let first = arrays[0].as_array();
        if arrays.iter().any(|other| *other.as_array().offsets != *first.offsets) {
            bail!(SIZES_OF_ARRAYS_DONT_MATCH, "The arrays of ARRAY JOIN differ in size");
        }
        let mut elements: Vec<Column> = arrays.iter().map(|array| array.as_array().values.clone()).collect();
        let mut owners = Vec::new();
        if self.is_left {
            let mut positions = Vec::new();
            for (range, row) in first.ranges().zip(0..) {
                positions.extend(range.is_empty().then_some(Column::NO_ROW));
                positions.extend(range.start as u32..range.end as u32);
                owners.resize(positions.len(), row);
            }
            for (values, (_, data_type)) in elements.iter_mut().zip(&self.arrays) {
                *values = values.take_or_default(&positions, data_type);
            }
        } else {
            owners = first.owner_rows();
        }
        let kept = self.kept.iter().map(|&position| chunk.columns()[position].take(&owners));
        Ok(Some(Chunk::new(kept.chain(elements).collect(), owners.len())))
    }
}
