//! Making a part out of chunks. Its columns are finished one by one, so that only a few are ever at their full width.

use std::sync::Arc;

use headrace_columns::slices::{Effort, SLICE_ROWS, Sliced};
use headrace_columns::sort::{SortKey, sort_in_slices};
use headrace_columns::{Chunk, Column, DataType, Header, modules};
use headrace_pipeline::{fail_task, memory};

use super::gathering::Gathering;
use super::jobs::{Job, Jobs};
use super::{Part, PartColumn};
use crate::{DataFile, TableDefinition};

/// Large parts share one dictionary; these bounds keep the memory that building one takes in check.
pub(crate) const MAX_PART_ROWS: usize = 1 << 21;
const MAX_PART_BYTES: u64 = 512 << 20;
/// A smaller part stays in memory until its commit, since a merge may well replace it before.
const MIN_STORED_BYTES: u64 = 1 << 20;

/// The most bytes that a builder may hold. Growing vectors and sorting take up to twice as much again.
pub(crate) fn max_part_bytes() -> u64 {
    memory::limit().map_or(MAX_PART_BYTES, |limit| MAX_PART_BYTES.min(limit / 5))
}

/// The plain bytes of parts that could be built anew at once, in the memory that is left.
pub(crate) fn rebuildable_bytes() -> u64 {
    let taken = memory::used().saturating_sub(memory::evictable());
    memory::limit().map_or(u64::MAX, |limit| limit.saturating_sub(taken) / 3)
}

/// The columns of a smaller part are not worth handing to other threads.
const MIN_SHARED_ROWS: usize = SLICE_ROWS / 8;

/// Gathers chunks into a part, which has no partition yet.
pub struct PartBuilder {
    header: Header,
    sorting_key: Vec<SortKey>,
    gathering: Vec<Gathering>,
    building: Option<Sliced<Vec<Arc<PartColumn>>>>,
    jobs: Jobs,
    job_in_hand: Option<Sliced<()>>,
    data_file: Option<Arc<DataFile>>,
    part: Part,
}

impl PartBuilder {
    pub fn new(header: Header, sorting_key: Vec<SortKey>) -> PartBuilder {
        let gathering = header.iter().map(|field| Gathering::new(&field.data_type)).collect();
        PartBuilder {
            header,
            sorting_key,
            gathering,
            building: Default::default(),
            jobs: Default::default(),
            job_in_hand: Default::default(),
            data_file: None,
            part: Default::default(),
        }
    }

    /// If the table's database is persistent, the columns of a large part are written as they are made.
    pub fn for_table(self, definition: &TableDefinition) -> PartBuilder {
        PartBuilder { data_file: definition.data_file.clone(), ..self }
    }

    /// What it holds with its numbers at their full width, until it starts to build.
    pub(crate) fn byte_size(&self) -> u64 {
        self.gathering.iter().map(Gathering::byte_size).sum()
    }

    pub(crate) fn rows(&self) -> usize {
        self.part.rows
    }

    pub(crate) fn is_full(&self) -> bool {
        self.part.rows >= MAX_PART_ROWS || self.building.is_some() || self.byte_size() >= max_part_bytes()
    }

    pub fn append(&mut self, chunk: &Chunk) {
        self.gathering.iter_mut().zip(chunk.columns()).for_each(|(gathering, column)| gathering.append(column));
        self.part.rows += chunk.rows();
    }

    /// What other threads may do between two steps. They must finish each job that they take.
    pub(crate) fn jobs(&self) -> &Jobs {
        &self.jobs
    }

    /// Does a little more, once all rows are in. True when the part is ready.
    pub fn step(&mut self) -> bool {
        if self.jobs.step(&mut self.job_in_hand) {
            return false;
        }
        let bytes = self.byte_size();
        let building = self.building.get_or_insert_with(|| {
            let data_file = self.data_file.take();
            let is_stored_now = data_file.is_some()
                && (bytes >= MIN_STORED_BYTES.min(max_part_bytes() / 2) || rebuildable_bytes() < max_part_bytes());
            let data_file = if is_stored_now { data_file } else { None };
            let building =
                Building { header: self.header.clone(), rows: self.part.rows, data_file, jobs: self.jobs.clone() };
            Sliced::new(building.run(std::mem::take(&mut self.gathering), self.sorting_key.clone()))
        });
        building.step().map(|columns| self.part.columns = columns).is_some()
    }

    pub fn into_part(self) -> Part {
        self.part
    }
}

/// A column that is being built, with its rows in the order of arrival.
enum Unsorted {
    Gathered(Gathering),
    Whole(Column),
}

impl Unsorted {
    fn cost(&self) -> u64 {
        match self {
            Unsorted::Gathered(gathering) => gathering.cost(),
            Unsorted::Whole(column) => column.byte_size() as u64,
        }
    }

    async fn whole(self, effort: &mut Effort) -> Column {
        match self {
            Unsorted::Gathered(gathering) => gathering.finish(effort).await,
            Unsorted::Whole(column) => column,
        }
    }
}

/// Columns with their positions, and the order of the rows if they are the key's and that order is a new one.
type Finished = (Vec<(usize, Column)>, Option<Vec<u32>>);

struct Building {
    header: Header,
    rows: usize,
    data_file: Option<Arc<DataFile>>,
    jobs: Jobs,
}

impl Building {
    async fn run(self, gathered: Vec<Gathering>, sorting_key: Vec<SortKey>) -> Vec<Arc<PartColumn>> {
        let mut columns: Vec<Option<Unsorted>> = gathered.into_iter().map(Unsorted::Gathered).map(Some).collect();
        let order = if sorting_key.is_empty() { None } else { self.sort(&mut columns, sorting_key).await };
        let order = Arc::new(order);
        let jobs = columns.into_iter().flatten().zip(self.header.iter()).map(|(column, field)| {
            (
                column.cost(),
                Box::pin(encoded(column, order.clone(), field.data_type.clone(), self.data_file.clone())) as Job<_>,
            )
        });
        self.run_all(jobs.collect()).await
    }

    /// Dictionaries are sorted meanwhile, since they need no order of the rows.
    async fn sort(&self, columns: &mut [Option<Unsorted>], key: Vec<SortKey>) -> Option<Vec<u32>> {
        let mut jobs = Vec::new();
        let mut keys = Vec::new();
        for (position, slot) in columns.iter_mut().enumerate() {
            let is_strings =
                |column: &mut Unsorted| matches!(column, Unsorted::Gathered(gathered) if gathered.is_strings());
            if key.iter().any(|key| key.column == position) {
                keys.extend(slot.take().map(|column| (position, column)));
            } else if let Some(column) = slot.take_if(is_strings) {
                let cost = column.cost();
                let job = async move { (vec![(position, column.whole(&mut Effort::default()).await)], None) };
                jobs.push((cost, Box::pin(job) as Job<Finished>));
            }
        }
        jobs.push((u64::MAX, Box::pin(sorted(keys, key, self.rows))));
        let mut order = None;
        for (finished, found) in self.run_all(jobs).await {
            finished.into_iter().for_each(|(position, column)| columns[position] = Some(Unsorted::Whole(column)));
            order = order.or(found);
        }
        order
    }

    async fn run_all<T: Send + 'static>(&self, jobs: Vec<(u64, Job<T>)>) -> Vec<T> {
        if self.rows >= MIN_SHARED_ROWS {
            return self.jobs.run(jobs).await;
        }
        let mut results = Vec::new();
        let mut effort = Effort::default();
        for (_, job) in jobs {
            results.push(job.await);
            effort.spend(self.rows).await;
        }
        results
    }
}

async fn sorted(keys: Vec<(usize, Unsorted)>, mut key: Vec<SortKey>, rows: usize) -> Finished {
    let effort = &mut Effort::default();
    let mut positions = Vec::new();
    let mut columns = Vec::new();
    for (position, column) in keys {
        positions.push(position);
        columns.push(column.whole(effort).await);
    }
    key.iter_mut().for_each(|key| key.column = positions.partition_point(|&position| position < key.column));
    let order = sort_in_slices(&columns, &key, rows, None, effort).await;
    (positions.into_iter().zip(columns).collect(), Some(order).filter(|order| !order.is_sorted()))
}

async fn encoded(
    column: Unsorted,
    order: Arc<Option<Vec<u32>>>,
    data_type: DataType,
    data_file: Option<Arc<DataFile>>,
) -> Arc<PartColumn> {
    let effort = &mut Effort::default();
    let mut column = column.whole(effort).await;
    if let Some(order) = &*order {
        column = column.take_in_slices(order, effort).await;
    }
    let encoded = Arc::new(match data_type.as_json() {
        Some(json) => modules::Functions::run_sendable(|| super::shredding::encode(&column, json, effort)).await,
        None => PartColumn::encode(&column, &data_type, effort).await,
    });
    drop(column);
    if let Some(file) = data_file {
        modules::Storage::run_sendable(|| file.store(std::slice::from_ref(&encoded), effort))
            .await
            .unwrap_or_else(|error| fail_task(error));
    }
    encoded
}
