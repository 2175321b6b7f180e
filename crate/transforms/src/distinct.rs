//! Passing the first row of each key.

use std::sync::Arc;

use headrace_columns::keys::{GroupTable, KeyEncoder};
use headrace_columns::{Chunk, Header, Result};
use headrace_pipeline::SimpleTransform;

/// Numbers the distinct values of some columns. Clones share the ids of strings, and nothing else.
#[derive(Clone)]
pub(crate) struct KeyNumbers {
    columns: Vec<usize>,
    encoder: Arc<KeyEncoder>,
    table: GroupTable,
}

impl KeyNumbers {
    pub fn new(header: &Header, columns: Vec<usize>) -> KeyNumbers {
        let types: Vec<_> = columns.iter().map(|&column| header[column].data_type.clone()).collect();
        let encoder = Arc::new(KeyEncoder::new(&types));
        KeyNumbers { columns, table: GroupTable::new(encoder.width()), encoder }
    }

    pub fn len(&self) -> usize {
        self.table.len()
    }

    pub fn insert(&mut self, chunk: &Chunk) -> Vec<u32> {
        let (mut keys, mut numbers) = (Vec::new(), Vec::new());
        self.encoder.encode(&chunk.select(&self.columns), chunk.rows(), &mut keys);
        self.table.insert(&keys, &mut numbers);
        numbers
    }
}

#[derive(Clone)]
pub struct DistinctTransform {
    keys: KeyNumbers,
    limit: u64,
}

impl DistinctTransform {
    /// It stops reading once it has passed `limit` rows.
    pub fn new(header: &Header, keys: Vec<usize>, limit: Option<u64>) -> DistinctTransform {
        let limit = if keys.is_empty() { 1 } else { limit.unwrap_or(u64::MAX) };
        DistinctTransform { keys: KeyNumbers::new(header, keys), limit }
    }
}

impl SimpleTransform for DistinctTransform {
    fn name(&self) -> &'static str {
        "DistinctTransform"
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        let mut next = self.keys.len() as u32;
        let is_first = |number: u32| {
            let is_new = number == next;
            next += u32::from(is_new);
            u8::from(is_new)
        };
        Ok(chunk.filter(&self.keys.insert(&chunk).into_iter().map(is_first).collect::<Vec<u8>>()))
    }

    fn has_enough(&self) -> bool {
        self.keys.len() as u64 >= self.limit
    }
}
