//! ROLLUP, CUBE and GROUPING SETS: every row is aggregated once for each set, with the other keys at their defaults.

use headrace_columns::{Chunk, Column, DataType, Result};
use headrace_pipeline::Transform;

/// The input's first columns are the keys. The number of the set is put after them.
#[derive(Clone)]
pub struct GroupingSetsTransform {
    key_types: Vec<DataType>,
    sets: Vec<Vec<usize>>,
    /// With the next set for it.
    current: Option<(Chunk, usize)>,
}

impl GroupingSetsTransform {
    pub fn new(key_types: Vec<DataType>, sets: Vec<Vec<usize>>) -> GroupingSetsTransform {
        GroupingSetsTransform { key_types, sets, current: None }
    }

    /// The keys of the sets that have no key, and so have a group even without rows.
    pub fn keys_of_empty_sets(&self) -> Option<Chunk> {
        let numbers: Column = self.sets.iter().zip(0u32..).filter(|(set, _)| set.is_empty()).map(|set| set.1).collect();
        let rows = numbers.len();
        let defaults = self.key_types.iter().map(|data_type| Column::defaults(data_type, rows));
        (rows > 0).then(|| Chunk::new(defaults.chain([numbers]).collect(), rows))
    }
}

impl Transform for GroupingSetsTransform {
    fn name(&self) -> &'static str {
        "GroupingSetsTransform"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        self.current = Some((chunk, 0));
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        let Some((chunk, number)) = self.current.take().filter(|(_, number)| *number < self.sets.len()) else {
            return Ok(None);
        };
        let mut columns = chunk.columns().to_vec();
        let rows = chunk.rows();
        for (key, data_type) in self.key_types.iter().enumerate().filter(|(key, _)| !self.sets[number].contains(key)) {
            columns[key] = Column::defaults(data_type, rows);
        }
        columns.insert(self.key_types.len(), Column::from(vec![number as u32]).repeat(rows));
        self.current = Some((chunk, number + 1));
        Ok(Some(Chunk::new(columns, rows)))
    }
}
