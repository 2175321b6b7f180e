//! The end of an INSERT's pipeline. It makes the table's next list of parts, which the caller then commits.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use headrace_columns::{Chunk, CompactSort, Result, Settings, bail, codes, error};
use headrace_pipeline::memory::without_limit;
use headrace_pipeline::{Transform, catch_panic, lock};

use crate::merge::{Merge, due};
use crate::part::{Jobs, Partitioner, max_part_bytes};
use crate::{EngineKind, Lineage, Optimization, Part, PartBuilder, Partition, StoredTable, TableDefinition};

/// The most partitions of one INSERT. Each costs a part, so a key with more values than this is a mistake.
const MAX_PARTITIONS_PER_INSERT: usize = 10_000;

/// Holds a table's next parts once the pipeline that makes them has finished.
#[derive(Clone, Default)]
pub struct Written {
    pub(crate) parts: Arc<Mutex<Option<Vec<Arc<Part>>>>>,
    rows: Arc<AtomicU64>,
}

impl Written {
    /// The rows that were inserted, updated or deleted.
    pub fn affected_rows(&self) -> u64 {
        self.rows.load(Relaxed)
    }

    pub(crate) fn count(&self, rows: usize) {
        self.rows.fetch_add(rows as u64, Relaxed);
    }

    pub fn take(&self) -> Result<Vec<Arc<Part>>> {
        lock(&self.parts).take().ok_or_else(|| error!(LOGICAL_ERROR, "A pipeline ended before its parts were written"))
    }
}

pub struct TableSink {
    definition: Arc<TableDefinition>,
    parts: Vec<Arc<Part>>,
    next_insert: u64,
    partitioner: Partitioner,
    /// The open builders, by the id of their partition.
    open: BTreeMap<String, (Partition, PartBuilder)>,
    closing: VecDeque<(Partition, PartBuilder)>,
    /// The partitions that may be due for a merge.
    touched: BTreeSet<String>,
    /// What the builders of `open` hold.
    open_bytes: u64,
    /// The running merge, with the positions in `parts` that it replaces.
    merge: Option<(Merge, Range<usize>)>,
    optimization: Option<Optimization>,
    merges_inserts: bool,
    is_merging_insert: bool,
    block_rows: usize,
    has_input_ended: bool,
    written: Written,
}

impl TableSink {
    pub fn new(table: &StoredTable, settings: &Settings, written: Written) -> Result<TableSink> {
        Ok(TableSink {
            definition: table.definition.clone(),
            parts: table.parts.clone(),
            next_insert: table.next_insert(),
            partitioner: Partitioner::new(&table.definition)?,
            open: BTreeMap::new(),
            closing: VecDeque::new(),
            touched: BTreeSet::new(),
            open_bytes: 0,
            merge: None,
            optimization: None,
            merges_inserts: settings.optimize_on_insert && table.definition.merge_mode.is_some(),
            is_merging_insert: false,
            block_rows: settings.block_rows(),
            has_input_ended: false,
            written,
        })
    }

    /// Merges the parts that are there, due or not.
    pub fn optimizing(self, optimization: Optimization) -> TableSink {
        let ids = self.parts.iter().map(|part| part.partition.id.clone());
        let touched = ids.filter(|id| optimization.partition.as_ref().is_none_or(|only| only == id)).collect();
        TableSink { touched, optimization: Some(optimization), ..self }
    }

    /// The jobs of the part that is being built. An optional merge does not share its jobs, so that its failure does
    /// not fail the INSERT.
    pub(crate) fn jobs(&self) -> Option<&Jobs> {
        match &self.merge {
            Some((merge, _)) => {
                if self.optimization.is_some() || self.is_merging_insert {
                    merge.jobs()
                } else {
                    None
                }
            }
            None => self.closing.front().map(|(_, builder)| builder.jobs()),
        }
    }

    fn places_of(&self, partition: &str) -> Range<usize> {
        let start = self.parts.partition_point(|part| *part.partition.id < *partition);
        start..self.parts.partition_point(|part| *part.partition.id <= *partition)
    }

    fn start_merge(&mut self, places: Range<usize>) {
        let parts = self.parts[places.clone()].to_vec();
        let optimization = self.optimization.clone().unwrap_or_default();
        self.merge = Some((Merge::new(self.definition.clone(), parts, optimization, self.block_rows), places));
    }

    fn step_merge(&mut self) -> Result<()> {
        if let Some((merge, places)) = &mut self.merge
            && merge.step()?
        {
            without_limit(|| drop(self.parts.splice(places.clone(), std::mem::take(&mut merge.merged))));
            self.merge = None;
        }
        Ok(())
    }

    /// A merge that only OPTIMIZE would insist on is given up if it fails, and its parts stay as they are.
    fn merging(&mut self, work: &dyn Fn(&mut TableSink) -> Result<()>) -> Result<()> {
        let is_optional = self.optimization.is_none() && !self.is_merging_insert;
        match catch_panic(|| work(self)) {
            Err(error) if is_optional && error.code() != codes::LOGICAL_ERROR => self.merge = None,
            outcome => outcome?,
        }
        Ok(())
    }

    /// Closes the largest builders, until those that are open hold half of what one part may.
    fn close_largest(&mut self) {
        let mut sizes: Vec<_> = self.open.iter().map(|(id, (_, builder))| (builder.byte_size(), id.clone())).collect();
        sizes.compact_sort();
        while self.open_bytes > max_part_bytes() / 2
            && let Some((bytes, id)) = sizes.pop()
        {
            self.closing.extend(self.open.remove(&id));
            self.open_bytes -= bytes;
        }
    }

    fn add_part(&mut self, partition: Partition, built: Part) {
        let place = self.places_of(&partition.id).end;
        let partition = Arc::new(partition);
        let lineage = Lineage::of_insert(self.next_insert);
        self.next_insert += 1;
        self.parts.insert(place, Arc::new(Part { partition, lineage, ..built }));
        if self.merges_inserts {
            self.start_merge(place..place + 1);
            self.is_merging_insert = true;
        }
    }

    /// False when there is nothing to do.
    fn step(&mut self) -> Result<bool> {
        if self.merge.is_some() {
            self.merging(&TableSink::step_merge)?;
        } else if !self.closing.is_empty() {
            if let Some((partition, built)) = self.closing.pop_front_if(|(_, builder)| builder.step()) {
                self.add_part(partition, built.into_part());
            }
        } else if !self.has_input_ended {
            return Ok(false);
        } else if let Some(partition) = self.touched.pop_first() {
            let places = self.places_of(&partition);
            match due(&self.definition, &self.parts[places.clone()], self.optimization.as_ref()) {
                0 => {}
                count => {
                    self.is_merging_insert = false;
                    self.merging(&|sink| {
                        sink.start_merge(places.end - count..places.end);
                        Ok(())
                    })?
                }
            }
        } else {
            *lock(&self.written.parts) = Some(std::mem::take(&mut self.parts));
            return Ok(false);
        }
        Ok(true)
    }
}

impl Transform for TableSink {
    fn name(&self) -> &'static str {
        match self.definition.engine {
            EngineKind::Memory => "MemorySink",
            EngineKind::MergeTree => "MergeTreeSink",
            EngineKind::Null => "NullSink",
        }
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        self.written.count(chunk.rows());
        let definition = self.definition.clone();
        let TableDefinition { engine, header, sorting_key, merge_mode, .. } = &*definition;
        if *engine == EngineKind::Null {
            return Ok(());
        }
        merge_mode.iter().try_for_each(|merge_mode| merge_mode.check(&chunk))?;
        for (partition, rows) in self.partitioner.split(&chunk)? {
            let id = partition.id.clone();
            let new = || (partition, PartBuilder::new(header.clone(), sorting_key.clone()).for_table(&definition));
            let (_, builder) = self.open.entry(id.clone()).or_insert_with(new);
            self.open_bytes -= builder.byte_size();
            builder.append(&rows);
            if !builder.is_full() {
                self.open_bytes += builder.byte_size();
            } else {
                self.closing.extend(self.open.remove(&id));
            }
            self.touched.insert(id);
            if self.touched.len() > MAX_PARTITIONS_PER_INSERT {
                bail!(
                    TOO_MANY_PARTS,
                    "An INSERT has rows of more than {MAX_PARTITIONS_PER_INSERT} partitions: use a coarser PARTITION BY"
                );
            }
        }
        if self.open_bytes >= max_part_bytes() {
            self.close_largest();
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.closing.extend(std::mem::take(&mut self.open).into_values());
        self.has_input_ended = true;
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        Ok(self.step()?.then(Chunk::default))
    }
}
