//! FINAL: reading a table as if all its parts had been merged. Threads take a range of keys each.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use headrace_columns::{Chunk, CompactSort, Header, Result};
use headrace_filters::{Conditions, Selection};
use headrace_functions::{ColumnId, Expr};
use headrace_pipeline::{Pipe, ReadProgress, Source};

use super::{KeyRanges, Purpose, merge_rows};
use crate::pruning::PartFilter;
use crate::{Part, ReadRequest, StoredTable, Table, TableDefinition};

pub struct FinalTable {
    table: Arc<StoredTable>,
    by_partition: bool,
    /// Rows that fail it take no part in the merge.
    prewhere: Option<Expr>,
}

impl FinalTable {
    /// `None` if the table's engine keeps all rows of equal keys.
    pub fn of(table: &Arc<StoredTable>, by_partition: bool) -> Option<Arc<dyn Table>> {
        let merge_mode = table.definition.merge_mode.as_ref()?;
        let is_settled = merge_mode.final_keeps_merged_rows()
            && table.parts.iter().all(|part| part.is_merged)
            && table.parts.windows(2).all(|pair| by_partition && pair[0].partition.id != pair[1].partition.id);
        Some(if is_settled {
            table.clone()
        } else {
            Arc::new(FinalTable { table: table.clone(), by_partition, prewhere: None })
        })
    }

    /// A condition on the key drops all the rows of a key or none, so it can rule granules out before they are merged.
    fn key_ranges(&self, request: &ReadRequest<'_>) -> Vec<KeyRanges> {
        let definition = &self.table.definition;
        let is_key = |id: &ColumnId| definition.sorting_key.iter().any(|key| key.column == id.0 as usize);
        let on_key = request.filters.iter().filter(|filter| filter.inputs().iter().all(is_key));
        let early: Vec<Expr> = on_key.chain(&self.prewhere).cloned().collect();
        let mut filter = PartFilter::new(definition, &early, request.context);
        let ranges_of = |parts: &[Arc<Part>]| {
            let mut parts: Vec<_> =
                parts.iter().map(|part| (part.clone(), part.blocks(&filter.mask(part), part.rows))).collect();
            parts.retain(|(_, runs)| !runs.is_empty());
            parts.compact_sort_by_key(|(part, _)| part.lineage.last);
            KeyRanges::new(parts, &definition.sorting_key, request.context.settings.block_rows())
        };
        self.table
            .parts
            .chunk_by(|a, b| !self.by_partition || a.partition.id == b.partition.id)
            .map(ranges_of)
            .collect()
    }
}

impl Table for FinalTable {
    fn step_name(&self) -> &'static str {
        "ReadFromMergeTree"
    }

    fn header(&self) -> &Header {
        self.table.header()
    }

    fn estimated_rows(&self) -> u64 {
        self.table.estimated_rows()
    }

    fn with_prewhere(&self, condition: Expr) -> Option<Arc<dyn Table>> {
        Some(Arc::new(FinalTable { table: self.table.clone(), prewhere: Some(condition), ..*self }))
    }

    fn read(&self, request: &ReadRequest<'_>) -> Result<Pipe> {
        let ranges = self.key_ranges(request).into_iter().map(Arc::new);
        let tasks: Arc<[_]> =
            ranges.flat_map(|ranges| (0..ranges.len()).map(move |range| (ranges.clone(), range))).collect();
        let ids: Vec<ColumnId> = (0..self.header().len() as u32).map(ColumnId).collect();
        request.filtering(self.header(), |columns| {
            let header = columns.iter().map(|&column| self.header()[column].clone()).collect();
            let source = FinalSource {
                definition: self.table.definition.clone(),
                prewhere: Conditions::new(&ids, self.prewhere.as_slice())?,
                tasks: tasks.clone(),
                next: Arc::default(),
                columns,
                rows_read: 0,
            };
            let streams = 0..tasks.len().min(request.max_streams);
            Ok(Pipe::new(header, streams.map(|_| source.clone().into_processor()).collect()))
        })
    }
}

#[derive(Clone)]
struct FinalSource {
    definition: Arc<TableDefinition>,
    tasks: Arc<[(Arc<KeyRanges>, usize)]>,
    next: Arc<AtomicUsize>,
    columns: Vec<usize>,
    prewhere: Conditions,
    rows_read: usize,
}

impl Source for FinalSource {
    fn name(&self) -> &'static str {
        "MergeTreeSelectFinal"
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        let Some((ranges, range)) = self.tasks.get(self.next.fetch_add(1, Relaxed)) else { return Ok(None) };
        let mut pieces = ranges.pieces(*range);
        for piece in &mut pieces {
            self.rows_read += piece.rows.len();
            let fetch = |column: usize, rows: &Selection| piece.part.columns[column].select(piece.rows.clone(), rows);
            piece.selection = self.prewhere.select(Selection::All(piece.rows.len()), &fetch)?;
        }
        merge_rows(&self.definition, &pieces, &self.columns, Purpose::Final).map(Some)
    }

    fn progress(&mut self, chunk: &Chunk) -> ReadProgress {
        ReadProgress { rows: std::mem::take(&mut self.rows_read) as u64, ..ReadProgress::of(chunk) }
    }
}
