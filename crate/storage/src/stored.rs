//! Memory and MergeTree tables: a definition and a list of parts.

use std::rc::Rc;
use std::sync::Arc;

use headrace_columns::sort::SortKey;
use headrace_columns::{Header, Result};
use headrace_pipeline::Pipe;

use crate::{EngineKind, Part, ReadRequest, Table, TableDefinition};

pub struct StoredTable {
    pub definition: Rc<TableDefinition>,
    /// Oldest first. None is empty.
    pub parts: Vec<Arc<Part>>,
}

impl StoredTable {
    pub fn with_parts(&self, parts: Vec<Arc<Part>>) -> StoredTable {
        StoredTable { definition: self.definition.clone(), parts }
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
        self.parts.iter().map(|part| part.rows() as u64).sum()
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
