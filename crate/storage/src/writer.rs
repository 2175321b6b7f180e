//! The end of an INSERT's pipeline. It makes the table's next list of parts, which the caller then commits.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use headrace_columns::sort::SortKey;
use headrace_columns::{Chunk, Header, Result};
use headrace_pipeline::{Transform, lock};

use crate::part::{GRANULE_ROWS, PartBuilder};
use crate::{EngineKind, Part, StoredTable};

/// Large parts share one dictionary; these bounds keep the memory that building one takes in check.
const MAX_PART_ROWS: usize = 1 << 21;
const MAX_PART_BYTES: usize = 512 << 20;

/// Holds the parts once the sink has finished.
#[derive(Clone, Default)]
pub struct Written(Arc<Mutex<Option<Vec<Arc<Part>>>>>);

impl Written {
    pub fn take(&self) -> Option<Vec<Arc<Part>>> {
        lock(&self.0).take()
    }
}

pub struct TableSink {
    header: Header,
    sorting_key: Vec<SortKey>,
    engine: EngineKind,
    parts: Vec<Arc<Part>>,
    open: Option<PartBuilder>,
    /// The rows of older parts that are still to go into the open one.
    merging: VecDeque<(Arc<Part>, Range<usize>)>,
    merges_all: bool,
    has_input_ended: bool,
    written: Written,
}

impl TableSink {
    /// With `merges_all` it also merges parts of unequal size, as OPTIMIZE does.
    pub fn new(table: &StoredTable, merges_all: bool, written: Written) -> TableSink {
        TableSink {
            header: table.definition.header.clone(),
            sorting_key: table.definition.sorting_key.clone(),
            engine: table.definition.engine,
            parts: table.parts.clone(),
            open: None,
            merging: VecDeque::new(),
            merges_all,
            has_input_ended: false,
            written,
        }
    }

    fn append(&mut self, chunk: &Chunk) {
        self.open.get_or_insert_with(|| PartBuilder::new(self.header.clone(), self.sorting_key.clone())).append(chunk);
    }

    /// The newest parts are merged while the one before is no larger than they are together, so a row is rewritten
    /// only a logarithmic number of times.
    fn first_part_to_merge(&self) -> usize {
        let (mut rows, mut bytes) = (0, 0);
        let joins = |part: &&Arc<Part>| {
            let is_small = rows == 0 || self.merges_all || part.rows() <= rows;
            (rows, bytes) = (rows + part.rows(), bytes + part.plain_bytes);
            is_small && rows <= MAX_PART_ROWS && bytes <= MAX_PART_BYTES
        };
        self.parts.len() - self.parts.iter().rev().take_while(joins).count()
    }

    /// False when there is nothing to do.
    fn step(&mut self) -> bool {
        if let Some((part, rows)) = self.merging.pop_front() {
            self.append(&part.read_all(rows));
            return true;
        }
        if let Some(open) = &mut self.open {
            let is_closed =
                self.has_input_ended || open.rows() >= MAX_PART_ROWS || open.plain_bytes() >= MAX_PART_BYTES;
            if is_closed && open.step() {
                self.parts.extend(self.open.take().map(|built| Arc::new(built.into_part())));
            }
            return is_closed;
        }
        if !self.has_input_ended {
            return false;
        }
        let first = self.first_part_to_merge();
        if first + 1 >= self.parts.len() {
            *lock(&self.written.0) = Some(std::mem::take(&mut self.parts));
            return false;
        }
        for part in self.parts.split_off(first) {
            let starts = (0..part.rows()).step_by(GRANULE_ROWS);
            self.merging.extend(starts.map(|start| (part.clone(), start..part.rows().min(start + GRANULE_ROWS))));
        }
        true
    }
}

impl Transform for TableSink {
    fn name(&self) -> &'static str {
        match self.engine {
            EngineKind::Memory => "MemorySink",
            EngineKind::MergeTree => "MergeTreeSink",
            EngineKind::Null => "NullSink",
        }
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        if self.engine != EngineKind::Null {
            self.append(&chunk);
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.has_input_ended = true;
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        Ok(self.step().then(Chunk::default))
    }
}
