//! Merging parts of one partition: when it is due, and doing it a little at a time.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use headrace_columns::slices::{Effort, at_once};
use headrace_columns::{Chunk, Result, modules};

use crate::key_groups::KeyGroups;
use crate::merge_modes::{KeyRanges, Purpose, merge_rows};
use crate::part::{Jobs, MAX_PART_ROWS, max_part_bytes, rebuildable_bytes};
use crate::{EngineKind, Lineage, Part, PartBuilder, TableDefinition};

/// The fewest parts that are merged. As in ClickHouse, a few small inserts stay separate parts, so their rows of equal
/// keys are not merged yet.
const MIN_PARTS: usize = 5;
/// Parts that are this large together are merged at once, where that changes no row.
const EAGER_ROWS: usize = 8192;

/// What OPTIMIZE asks for.
#[derive(Clone, Default)]
pub struct Optimization {
    /// The id of the one partition to merge.
    pub partition: Option<String>,
    /// Of rows that are equal in these columns, the first stays. They include those of the keys.
    pub distinct_by: Option<Vec<usize>>,
    pub drops_deleted: bool,
}

/// How many of a partition's newest parts to merge now. A part joins those after it when they have nearly its size,
/// so a row is rewritten only a logarithmic number of times.
pub(crate) fn due(definition: &TableDefinition, parts: &[Arc<Part>], optimization: Option<&Optimization>) -> usize {
    let changes_rows = definition.merge_mode.is_some();
    if optimization.is_some_and(|optimization| changes_rows || optimization.distinct_by.is_some()) {
        return parts.len();
    }
    let mut count = 0;
    let mut rows = 0;
    let mut bytes = 0;
    let max_bytes = max_part_bytes().min(rebuildable_bytes());
    for part in parts.iter().rev() {
        let is_small = count == 0 || optimization.is_some() || 2 * part.rows <= 3 * rows;
        if !is_small || rows + part.rows > MAX_PART_ROWS || bytes + part.plain_bytes() > max_bytes {
            break;
        }
        (count, rows, bytes) = (count + 1, rows + part.rows, bytes + part.plain_bytes());
    }
    let is_eager =
        optimization.is_some() || definition.engine == EngineKind::Memory || (!changes_rows && rows >= EAGER_ROWS);
    if count >= if is_eager { 2 } else { MIN_PARTS } { count } else { 0 }
}

enum Input {
    Granules(VecDeque<(Arc<Part>, Range<usize>)>),
    /// Merges one range of keys at a time, and holds the ranges that are left.
    Keys(KeyRanges, Range<usize>),
}

/// A merge in progress. It gives no part if every row is dropped, and several if the rows are too many for one.
pub(crate) struct Merge {
    definition: Arc<TableDefinition>,
    optimization: Optimization,
    input: Input,
    open: Option<PartBuilder>,
    /// What the new parts have in common.
    template: Part,
    pub merged: Vec<Arc<Part>>,
}

impl Merge {
    /// The parts are oldest first.
    pub fn new(
        definition: Arc<TableDefinition>,
        parts: Vec<Arc<Part>>,
        optimization: Optimization,
        block_rows: usize,
    ) -> Merge {
        let level = parts.iter().map(|part| part.lineage.level).max().unwrap_or(0) + 1;
        let lineage = Lineage { first: parts[0].lineage.first, last: parts[parts.len() - 1].lineage.last, level };
        let template = Part { partition: parts[0].partition.clone(), lineage, is_merged: true, ..Part::default() };
        let input = if definition.merge_mode.is_some() || optimization.distinct_by.is_some() {
            let whole = |part: Arc<Part>| (part.clone(), std::iter::once(0..part.rows).collect());
            let ranges = modules::Statements::run(|| {
                KeyRanges::new(parts.into_iter().map(whole).collect(), &definition.sorting_key, block_rows)
            });
            let all = 0..ranges.len();
            Input::Keys(ranges, all)
        } else {
            let granules = |part: Arc<Part>| part.granule_rows().into_iter().map(move |rows| (part.clone(), rows));
            Input::Granules(parts.into_iter().flat_map(granules).collect())
        };
        Merge { definition, optimization, input, open: None, template, merged: Vec::new() }
    }

    pub fn jobs(&self) -> Option<&Jobs> {
        self.open.as_ref().map(PartBuilder::jobs)
    }

    /// Does a slice of the merge. Returns true when it is done.
    pub fn step(&mut self) -> Result<bool> {
        if !self.open.as_ref().is_some_and(PartBuilder::is_full)
            && let Some(chunk) = self.next_rows()?
        {
            let TableDefinition { header, sorting_key, .. } = &*self.definition;
            if !chunk.is_empty() {
                let new = || PartBuilder::new(header.clone(), sorting_key.clone()).for_table(&self.definition);
                self.open.get_or_insert_with(new).append(&chunk);
            }
            return Ok(false);
        }
        let is_done = self.open.is_none();
        if let Some(built) = self.open.take_if(PartBuilder::step) {
            let Part { rows, columns, .. } = built.into_part();
            // A disk that has no room for it must fail the merge, and not the commit.
            if let Some(file) = &self.definition.data_file {
                modules::Storage::run(|| at_once(file.store(&columns, &mut Effort::default())))?;
            }
            self.merged.push(Arc::new(Part { rows, columns, ..self.template.clone() }));
        }
        Ok(is_done)
    }

    fn next_rows(&mut self) -> Result<Option<Chunk>> {
        match &mut self.input {
            Input::Granules(granules) => Ok(granules.pop_front().map(|(part, rows)| part.read_all(rows))),
            Input::Keys(..) => modules::Statements::run(|| self.next_merged_by_key()),
        }
    }

    fn next_merged_by_key(&mut self) -> Result<Option<Chunk>> {
        let Input::Keys(ranges, left) = &mut self.input else { return Ok(None) };
        let Some(range) = left.next() else { return Ok(None) };
        let purpose = if self.optimization.drops_deleted { Purpose::Cleanup } else { Purpose::Merge };
        let all: Vec<usize> = (0..self.definition.header.len()).collect();
        let chunk = merge_rows(&self.definition, &ranges.pieces(range), &all, purpose)?;
        let columns = match self.optimization.distinct_by.as_ref() {
            Some(columns) if !chunk.is_empty() => columns,
            _ => return Ok(Some(chunk)),
        };
        let mut firsts = KeyGroups::ascending(&chunk.select(columns), chunk.rows()).first_rows();
        firsts.sort_unstable();
        Ok(Some(chunk.take(&firsts)))
    }
}
