//! Memory and MergeTree tables: a definition and a list of parts.

use std::sync::Arc;

use headrace_columns::sort::SortKey;
use headrace_columns::{Chunk, Header, Result};
use headrace_pipeline::Pipe;

use crate::{EngineKind, Lineage, Part, ReadRequest, Table, TableDefinition};

pub struct StoredTable {
    pub definition: Arc<TableDefinition>,
    /// By the id of their partition, and within it oldest first. None is empty.
    pub parts: Vec<Arc<Part>>,
}

impl StoredTable {
    pub fn with_parts(&self, parts: Vec<Arc<Part>>) -> StoredTable {
        StoredTable { definition: self.definition.clone(), parts }
    }

    /// The table as its materialized views see it: nothing but a block that is being inserted.
    pub fn holding_only(&self, block: &Chunk) -> StoredTable {
        let mut definition = TableDefinition::clone(&self.definition);
        (definition.sorting_key, definition.partition_key, definition.feed) = Default::default();
        (definition.engine, definition.folding) = (EngineKind::Memory, None);
        let parts = (!block.is_empty()).then(|| Arc::new(Part::unindexed(block))).into_iter();
        StoredTable { definition: Arc::new(definition), parts: parts.collect() }
    }

    /// With these parts of a table of the same shape as its newest.
    pub fn with_attached(&self, attached: &[Arc<Part>]) -> StoredTable {
        let renumbered = attached.iter().zip(self.next_insert()..).map(|(part, insert)| {
            Arc::new(Part { lineage: Lineage::of_insert(insert), is_folded: false, ..Part::clone(part) })
        });
        let mut parts: Vec<Arc<Part>> = self.parts.iter().cloned().chain(renumbered).collect();
        parts.sort_by(|a, b| a.partition.id.cmp(&b.partition.id));
        self.with_parts(parts)
    }

    pub fn byte_size(&self) -> usize {
        self.parts.iter().map(|part| part.byte_size()).sum()
    }

    pub(crate) fn next_insert(&self) -> u64 {
        self.parts.iter().map(|part| part.lineage.last).max().unwrap_or(0) + 1
    }
}

impl Table for StoredTable {
    fn step_name(&self) -> &'static str {
        match self.definition.engine {
            EngineKind::Memory => "ReadFromMemoryStorage",
            EngineKind::MergeTree => "ReadFromMergeTree",
            EngineKind::Null => "ReadNothing",
        }
    }

    fn header(&self) -> &Header {
        &self.definition.header
    }

    fn estimated_rows(&self) -> u64 {
        self.parts.iter().map(|part| part.rows as u64).sum()
    }

    fn distinct_bound(&self, column: usize) -> Option<u64> {
        self.parts.iter().map(|part| part.columns[column].distinct_bound).sum()
    }

    fn sorting_key(&self) -> &[SortKey] {
        &self.definition.sorting_key
    }

    fn read(&self, request: &ReadRequest<'_>) -> Result<Pipe> {
        crate::scan::read(self, request)
    }
}
