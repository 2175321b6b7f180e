//! Reading parts: the granules that the filters leave, and of those the rows that pass.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use headrace_columns::{Chunk, Column, Result, modules};
use headrace_filters::{Boundary, Conditions, KeyFilter, Remainder, Selection};
use headrace_functions::ColumnId;
use headrace_pipeline::{Pipe, ReadProgress, Source};

use crate::codec::Outcome;
use crate::packed_conditions::PackedConditions;
use crate::part::{GRANULE_ROWS, PAGE_ROWS};
use crate::pruning::PartFilter;
use crate::skipping::Demand;
use crate::{Direction, EngineKind, Part, ReadRequest, StoredTable, Table, TopHint};

/// Waking another thread pays only if it gets this many blocks.
const BLOCKS_PER_STREAM: usize = 3;
/// Blocks of no columns cost nothing, so they are this many times larger.
const COUNTING_FACTOR: usize = 16;
/// For fewer rows than this, copying their strings is cheaper than keeping the dictionary in memory.
const FEW_ROWS: usize = 1024;
/// Fewer rows are decoded faster than a test on their encoding is prepared. Tests reach it with any table.
const MIN_PACKED_ROWS: usize = if cfg!(debug_assertions) { 1 } else { GRANULE_ROWS };

/// Blocks to read. Streams that share it take the next one each.
#[derive(Default)]
struct Tasks {
    blocks: Vec<(Arc<Part>, Range<usize>)>,
    next: AtomicUsize,
}

impl Tasks {
    fn add(&mut self, part: &Arc<Part>, granules: &[u8], block_rows: usize) {
        self.blocks.extend(part.blocks(granules, block_rows).into_iter().map(|rows| (part.clone(), rows)));
    }

    fn rows(&self) -> usize {
        self.blocks.iter().map(|(_, rows)| rows.len()).sum()
    }
}

pub(super) fn read(table: &StoredTable, request: &ReadRequest<'_>) -> Result<Pipe> {
    let is_worth_pruning = table.parts.iter().any(|part| part.granules() > 1) || table.parts.len() > 1;
    let pruned_by = if is_worth_pruning { &request.filters[..] } else { &[] };
    let mut granules = PartFilter::new(&table.definition, pruned_by, request.context);
    let block_rows = match request.in_order {
        Some(_) => request.block_rows().min(GRANULE_ROWS),
        None if request.columns.is_empty() && request.filters.is_empty() => request.block_rows() * COUNTING_FACTOR,
        None => request.block_rows(),
    };
    let mut queues: Vec<Tasks> = Vec::new();
    for part in &table.parts {
        if queues.is_empty() || request.in_order.is_some() {
            queues.push(Tasks::default());
        }
        queues.last_mut().expect("one was pushed").add(part, &granules.mask(part), block_rows);
    }
    let ids: Vec<ColumnId> = (0..table.header().len() as u32).map(ColumnId).collect();
    let (packed, others) =
        match table.parts.iter().any(|part| part.rows >= MIN_PACKED_ROWS) && PAGE_ROWS.is_multiple_of(block_rows) {
            true => PackedConditions::split(&request.filters, &table.parts)?,
            false => (PackedConditions::default(), request.filters.clone()),
        };
    let conditions = Conditions::new(&ids, &others)?;
    // A chunk keeps its part's dictionaries in memory, and an in-order read has a chunk of every part at once.
    let copies_strings_below = match request.in_order {
        _ if !table.is_larger_than_cache() => 0,
        Some(_) => usize::MAX,
        None => FEW_ROWS,
    };
    let indexes = &table.definition.skip_indexes;
    let uses_indexes = !indexes.is_empty() && request.context.settings.use_skip_indexes;
    let demand = uses_indexes
        .then(|| modules::Statements::run(|| Demand::of_all(&request.filters, indexes, request.context)))
        .flatten();
    let mut sources = Vec::new();
    for mut tasks in queues.into_iter().filter(|tasks| !tasks.blocks.is_empty()) {
        let is_backward = request.in_order == Some(Direction::Backward);
        if is_backward {
            tasks.blocks.reverse();
        }
        let streams = match request.in_order {
            Some(_) => 1,
            None if request.limit.is_some() && request.filters.is_empty() => 1,
            None => (tasks.rows() / block_rows / BLOCKS_PER_STREAM).clamp(1, request.max_streams),
        };
        let tasks = Arc::new(tasks);
        sources.extend((0..streams).map(|stream| {
            let source = PartsSource {
                name: source_name(table.definition.engine, request.in_order),
                total_rows: if stream == 0 { tasks.rows() as u64 } else { 0 },
                tasks: tasks.clone(),
                columns: request.columns.clone(),
                demand: demand.clone(),
                packed: packed.clone(),
                conditions: conditions.clone(),
                top: request.top.clone(),
                key_filters: request
                    .key_filters
                    .iter()
                    .cloned()
                    .map(|(column, filter)| KeyTest { column, filter, tested: 0, passed: 0 })
                    .collect(),
                is_backward,
                copies_strings_below,
                paused: None,
                progress: ReadProgress::default(),
            };
            source.into_processor()
        }));
    }
    Ok(Pipe::new(request.header(table.header()), sources))
}

fn source_name(engine: EngineKind, in_order: Option<Direction>) -> &'static str {
    match (engine, in_order) {
        (EngineKind::MergeTree, None) => "MergeTreeSelect",
        (EngineKind::MergeTree, Some(Direction::Forward)) => "MergeTreeInOrder",
        (EngineKind::MergeTree, Some(Direction::Backward)) => "MergeTreeInReverseOrder",
        _ => "Memory",
    }
}

struct PartsSource {
    name: &'static str,
    total_rows: u64,
    tasks: Arc<Tasks>,
    columns: Vec<usize>,
    demand: Option<Demand>,
    packed: PackedConditions,
    conditions: Conditions,
    top: Option<TopHint>,
    key_filters: Vec<KeyTest>,
    is_backward: bool,
    /// Chunks of fewer rows are given out without dictionaries.
    copies_strings_below: usize,
    /// The block that the conditions have tested in part.
    paused: Option<(usize, Remainder)>,
    progress: ReadProgress,
}

/// The keys of a join, and how well they have filtered so far.
struct KeyTest {
    column: usize,
    filter: Arc<KeyFilter>,
    tested: u64,
    passed: u64,
}

impl KeyTest {
    fn rules_out(&self, part: &Part, rows: &Range<usize>) -> bool {
        let Some(keys) = self.filter.get() else { return false };
        let Some(index) = part.columns[self.column].index() else { return false };
        (rows.start / GRANULE_ROWS..rows.end.div_ceil(GRANULE_ROWS)).all(|granule| {
            let [low, high] = index.min_max.each_ref().map(|bound| bound.value(granule).as_i64());
            low.zip(high).is_some_and(|(low, high)| !keys.may_meet(low, high))
        })
    }

    /// Drops the rows whose keys the join lacks. A filter that lets most rows through is switched off.
    fn narrow(&mut self, selection: &mut Selection, part: &Part, rows: &Range<usize>, bytes_read: &Cell<u64>) {
        let is_useful = self.tested < GRANULE_ROWS as u64 || self.passed * 4 < self.tested * 3;
        if is_useful
            && !selection.is_empty()
            && let Some(keys) = self.filter.get()
        {
            self.tested += selection.len() as u64;
            let test = |values: &Column| {
                bytes_read.set(bytes_read.get() + values.byte_size() as u64);
                keys.mask(values)
            };
            selection.narrow(&part.columns[self.column].test_integers(rows.clone(), selection, &test));
            self.passed += selection.len() as u64;
        }
    }
}

/// Whether the index shows that all these rows lie beyond the boundary.
fn is_beyond(part: &Part, rows: &Range<usize>, top: &TopHint, boundary: &Column) -> bool {
    let column = &part.columns[top.key.column];
    let order = top.key.order;
    column.index().filter(|index| !(order.nulls_first && index.may_leave_out())).is_some_and(|index| {
        let best = &index.min_max[usize::from(order.descending)];
        let mut granules = rows.start / GRANULE_ROWS..rows.end.div_ceil(GRANULE_ROWS);
        granules.all(|granule| !best.is_null_at(granule) && order.compare(best, granule, boundary, 0).is_gt())
    })
}

impl Source for PartsSource {
    fn name(&self) -> &'static str {
        self.name
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        let (block, rest) = self.paused.take().unzip();
        let block = block.unwrap_or_else(|| self.tasks.next.fetch_add(1, Relaxed));
        let Some((part, rows)) = self.tasks.blocks.get(block) else { return Ok(None) };
        if rest.is_none()
            && self.demand.as_ref().is_some_and(|demand| !modules::Statements::run(|| demand.may_be_met(part, rows)))
        {
            return Ok(Some(Chunk::default()));
        }
        let bytes = Cell::new(0);
        let fetch = |column: usize, selection: &Selection| {
            let values = part.columns[column].select(rows.clone(), selection);
            bytes.set(bytes.get() + values.byte_size() as u64);
            values
        };
        let mut selection = Selection::All(rows.len());
        if let Some(top) = &self.top
            && let Some(boundary) = top.boundary.get()
        {
            if is_beyond(part, rows, top, &boundary) {
                return Ok(Some(Chunk::default()));
            }
            selection.narrow(&Boundary::mask(&fetch(top.key.column, &selection), &boundary, top.key.order, true));
        }
        if self.key_filters.iter().any(|test| test.rules_out(part, rows)) {
            return Ok(Some(Chunk::default()));
        }
        // The conditions go first until a key filter has shown that it leaves few rows.
        let (early, late): (Vec<_>, Vec<_>) =
            self.key_filters.iter_mut().partition(|test| test.passed * 8 < test.tested);
        early.into_iter().for_each(|test| test.narrow(&mut selection, part, rows, &bytes));
        let rest = match rest {
            Some(rest) => rest,
            None if selection.is_empty() => selection.into(),
            None => {
                bytes.set(bytes.get() + (rows.len() * self.packed.len()) as u64);
                match self.packed.test(part, rows)? {
                    Outcome::Uniform(true) => selection.into(),
                    Outcome::Uniform(false) => Selection::Rows(Vec::new()).into(),
                    Outcome::Mask(mask) => Remainder::masked(selection, mask),
                }
            }
        };
        selection = match self.conditions.select_some(rest, &fetch)? {
            Ok(passed) => passed,
            Err(rest) => {
                self.paused = Some((block, rest));
                self.progress.bytes = bytes.get();
                return Ok(Some(Chunk::default()));
            }
        };
        late.into_iter().for_each(|test| test.narrow(&mut selection, part, rows, &bytes));
        let mut chunk = Chunk::default();
        if !selection.is_empty() {
            let output = |&column: &usize| match fetch(column, &selection) {
                values if selection.len() < self.copies_strings_below => values.flat(),
                values => values,
            };
            chunk = Chunk::new(self.columns.iter().map(output).collect(), selection.len());
        }
        if self.is_backward {
            chunk = chunk.take(&(0..chunk.rows() as u32).rev().collect::<Vec<u32>>());
        }
        self.progress = ReadProgress { rows: rows.len() as u64, bytes: bytes.get(), total_rows: 0 };
        Ok(Some(chunk))
    }

    fn total_rows(&self) -> u64 {
        self.total_rows
    }

    fn progress(&mut self, _: &Chunk) -> ReadProgress {
        std::mem::take(&mut self.progress)
    }
}
