//! Changing rows and columns. Only parts with a row to change are rewritten, and of those only the columns that change.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use headrace_columns::{Buffer, Chunk, Column, CompactSort, Field, Header, Result};
use headrace_filters::{Conditions, Selection};
use headrace_functions::{ColumnId, Expr, ExpressionActions, FunctionContext};
use headrace_pipeline::{Pipe, Source, lock};

use crate::part::{GRANULE_ROWS, rebuildable_bytes};
use crate::pruning::PartFilter;
use crate::{Part, PartBuilder, StoredTable, TableDefinition, Written};

/// A column of the new parts.
#[derive(Clone)]
pub enum Rewritten {
    Kept(usize),
    Computed(Expr),
}

/// A change of rows or columns. Its expressions refer to the columns of the old parts as `ColumnId(position)`.
#[derive(Clone, Default)]
pub struct Mutation {
    /// The new parts' columns, or `None` to delete rows.
    pub columns: Option<Vec<Rewritten>>,
    /// Which rows change. Where there is one, the columns keep their types and places.
    pub condition: Option<Expr>,
    /// The id of the one partition to change.
    pub partition: Option<String>,
    /// For each part, whether to leave it alone. It may be empty.
    pub spared: Vec<bool>,
    /// Computed on the rows that change, for the errors that they raise.
    pub checks: Vec<Expr>,
}

impl Mutation {
    /// A pipe of no rows, whose streams take a part each. `new` is the header of the parts that it writes.
    pub fn pipe(
        self,
        table: &StoredTable,
        new: &Header,
        context: &FunctionContext,
        streams: usize,
        written: Written,
    ) -> Result<Pipe> {
        let mut filter = PartFilter::new(&table.definition, self.condition.as_slice(), context);
        let task_of = |(place, part): (usize, &Arc<Part>)| {
            (self.partition.as_ref().is_none_or(|only| *only == part.partition.id)
                && self.spared.get(place) != Some(&true))
            .then(|| (place, filter.mask(part)))
        };
        let tasks: Vec<_> = table.parts.iter().enumerate().filter_map(task_of).collect();
        let columns = self.columns.iter().flatten().zip(new.iter());
        let computed = columns.filter_map(|(column, field)| match column {
            Rewritten::Computed(expr) => Some((expr.clone(), field.clone())),
            Rewritten::Kept(_) => None,
        });
        let (mut exprs, fields): (Vec<Expr>, Vec<Field>) = computed.unzip();
        exprs.extend(self.checks.iter().cloned());
        let mut inputs: Vec<ColumnId> = exprs.iter().flat_map(Expr::inputs).collect();
        inputs.compact_sort_by_key(|id| id.0);
        inputs.dedup();
        let ids: Vec<ColumnId> = (0..table.definition.header.len() as u32).map(ColumnId).collect();
        let conditions = Conditions::new(&ids, self.condition.as_slice())?;
        let actions = ExpressionActions::new(&inputs, &exprs)?;
        let largest = table.parts.iter().map(|part| part.plain_bytes()).max().unwrap_or(0).max(1);
        let streams = (tasks.len() as u64).min(rebuildable_bytes() / largest).clamp(1, streams as u64) as usize;
        let shared = Arc::new(Shared {
            built: if self.columns.is_some() { Header::new(fields) } else { new.clone() },
            definition: table.definition.clone(),
            columns: self.columns,
            inputs,
            tasks,
            next: AtomicUsize::new(0),
            running: AtomicUsize::new(streams),
            parts: Mutex::new(table.parts.iter().map(|part| vec![part.clone()]).collect()),
            written,
        });
        let source = || MutateSource {
            shared: shared.clone(),
            conditions: conditions.clone(),
            actions: actions.clone(),
            task: None,
        };
        Ok(Pipe::new(Header::default(), (0..streams).map(|_| source().into_processor()).collect()))
    }
}

struct Shared {
    definition: Arc<TableDefinition>,
    columns: Option<Vec<Rewritten>>,
    /// The columns that are made anew.
    built: Header,
    inputs: Vec<ColumnId>,
    /// A part's place, and the granules of it that may have a row to change.
    tasks: Vec<(usize, Buffer<u8>)>,
    next: AtomicUsize,
    running: AtomicUsize,
    /// What takes the place of each part.
    parts: Mutex<Vec<Vec<Arc<Part>>>>,
    written: Written,
}

/// One part: first the rows to change are found, and then, if there are any, the columns are built.
struct Task {
    place: usize,
    part: Arc<Part>,
    unsearched: VecDeque<(Range<usize>, bool)>,
    searched: VecDeque<(Range<usize>, Selection)>,
    has_match: bool,
    builder: PartBuilder,
    /// The rows that a DELETE leaves are split if they are too many to build at once.
    finished: Vec<Part>,
}

struct MutateSource {
    shared: Arc<Shared>,
    conditions: Conditions,
    actions: ExpressionActions,
    task: Option<Task>,
}

impl MutateSource {
    fn new_builder(&self) -> PartBuilder {
        PartBuilder::new(self.shared.built.clone(), Vec::new()).for_table(&self.shared.definition)
    }

    fn next_task(&self) -> Option<Task> {
        let (place, granules) = self.shared.tasks.get(self.shared.next.fetch_add(1, Relaxed))?;
        let part = lock(&self.shared.parts)[*place][0].clone();
        let unsearched =
            part.granule_rows().into_iter().zip(granules.iter().map(|&may_match| may_match == 1)).collect();
        let builder = self.new_builder();
        let finished = Vec::new();
        Some(Task { place: *place, part, unsearched, searched: VecDeque::new(), has_match: false, builder, finished })
    }

    /// True when the task is done.
    fn step(&mut self, task: &mut Task) -> Result<bool> {
        if let Some((rows, may_match)) = task.unsearched.pop_front() {
            let fetch =
                |column: usize, selection: &Selection| task.part.columns[column].select(rows.clone(), selection);
            let candidates = if may_match { Selection::All(rows.len()) } else { Selection::Rows(Vec::new()) };
            let selection = self.conditions.select(candidates, &fetch)?;
            task.has_match |= !selection.is_empty();
            self.shared.written.count(selection.len());
            task.searched.push_back((rows, selection));
            return Ok(false);
        }
        if !task.has_match {
            return Ok(true);
        }
        if self.shared.columns.is_none() && task.builder.is_full() {
            if task.builder.step() {
                task.finished.push(std::mem::replace(&mut task.builder, self.new_builder()).into_part());
            }
            return Ok(false);
        }
        let Some((rows, selection)) = task.searched.pop_front() else {
            return Ok(task.builder.rows() == 0 || task.builder.step());
        };
        let chunk = match &self.shared.columns {
            Some(_) => self.updated(&task.part, rows, &selection)?,
            None => without(&task.part.read_all(rows), &selection),
        };
        if !chunk.is_empty() {
            task.builder.append(&chunk);
        }
        Ok(false)
    }

    /// The columns that are built. The expressions see only the selected rows, so the others cannot make them fail.
    fn updated(&mut self, part: &Part, rows: Range<usize>, selection: &Selection) -> Result<Chunk> {
        let shared = &self.shared;
        let inputs = shared.inputs.iter().map(|id| part.columns[id.0 as usize].select(rows.clone(), selection));
        let mut computed = match selection.len() {
            0 => Vec::new(),
            count => self.actions.run(&inputs.collect::<Vec<_>>(), count)?,
        }
        .into_iter();
        let mut sources: Vec<u32> = (0..rows.len() as u32).collect();
        if let Selection::Rows(selected) = selection {
            selected.iter().zip(rows.len() as u32..).for_each(|(&row, source)| sources[row as usize] = source);
        }
        let new_values = |(place, column): (usize, &Rewritten)| match (column, selection) {
            (Rewritten::Kept(_), _) => None,
            (_, Selection::All(_)) => computed.next(),
            _ => {
                let old_and_new = [part.columns[place].read(rows.clone())].into_iter().chain(computed.next());
                Some(Column::concat(&old_and_new.collect::<Vec<_>>()).take(&sources))
            }
        };
        Ok(Chunk::new(shared.columns.iter().flatten().enumerate().filter_map(new_values).collect(), rows.len()))
    }

    fn finish(&self, Task { place, part, has_match, builder, mut finished, .. }: Task) {
        if !has_match {
            return;
        }
        finished.push(builder.into_part());
        let changed = |Part { rows, columns: built, .. }: Part| match &self.shared.columns {
            None => Part { rows, columns: built, ..Part::clone(&part) },
            Some(columns) => {
                let mut built = built.into_iter();
                let columns = columns.iter().filter_map(|column| match column {
                    Rewritten::Kept(old) => Some(part.columns[*old].clone()),
                    Rewritten::Computed(_) => built.next(),
                });
                Part { columns: columns.collect(), is_merged: false, ..Part::clone(&part) }
            }
        };
        let changed = finished.into_iter().map(changed).filter(|part| part.rows > 0).map(Arc::new).collect();
        lock(&self.shared.parts)[place] = changed;
    }
}

fn without(chunk: &Chunk, selection: &Selection) -> Chunk {
    let Selection::Rows(selected) = selection else { return Chunk::default() };
    let mut kept = [1; GRANULE_ROWS];
    selected.iter().for_each(|&row| kept[row as usize] = 0);
    chunk.filter(&kept[..chunk.rows()])
}

impl Source for MutateSource {
    fn name(&self) -> &'static str {
        "MutateSource"
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        let Some(mut task) = self.task.take().or_else(|| self.next_task()) else {
            let mut parts = lock(&self.shared.parts);
            if self.shared.running.fetch_sub(1, Relaxed) == 1 {
                *lock(&self.shared.written.parts) = Some(std::mem::take(&mut *parts).concat());
            }
            return Ok(None);
        };
        match self.step(&mut task)? {
            true => self.finish(task),
            false => self.task = Some(task),
        }
        Ok(Some(Chunk::default()))
    }
}
