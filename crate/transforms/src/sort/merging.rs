//! Merging sorted runs. Rows sampled from the runs cut them all into ranges of keys. Each range is sorted on its own,
//! which keeps the work vectorized, short, and open to every thread.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use headrace_columns::sort::{SortKey, compare_by_keys, sort_permutation};
use headrace_columns::{Chunk, Header, Result};
use headrace_pipeline::{Pipe, Ports, Processor, ReadProgress, Source, Status, lock};

use super::spilled::{RangeCutter, SpilledRuns};
use super::{SortDescription, partition_point, sorted};

const SAMPLES_PER_RANGE: usize = 32;
/// The most sources that merge spilled runs. Each holds a few ranges in memory.
const MAX_SPILLED_SOURCES: usize = 8;

struct Ranges {
    description: Arc<SortDescription>,
    runs: Vec<Chunk>,
    /// The run and row of the last row of each range but the last.
    splitters: Vec<(usize, usize)>,
}

impl Ranges {
    fn new(description: Arc<SortDescription>, runs: Vec<Chunk>) -> Ranges {
        let range_rows = 2 * description.block_rows.max(64);
        let mut places = Vec::new();
        let mut samples = Vec::new();
        if runs.iter().map(Chunk::rows).sum::<usize>() > range_rows {
            let key_columns: Vec<usize> = description.keys.iter().map(|key| key.column).collect();
            for (number, run) in runs.iter().enumerate() {
                let rows: Vec<u32> = (0..run.rows() as u32).step_by(range_rows / SAMPLES_PER_RANGE).collect();
                places.extend(rows.iter().map(|&row| (number, row as usize)));
                samples.push(Chunk::new(run.select(&key_columns), run.rows()).take(&rows));
            }
        }
        let mut splitters = Vec::new();
        if !samples.is_empty() {
            let keys = description.keys.iter().enumerate().map(|(column, key)| SortKey { column, ..*key });
            let order =
                sort_permutation(Chunk::concat(&samples).columns(), &keys.collect::<Vec<_>>(), places.len(), None);
            splitters
                .extend(order.chunks_exact(SAMPLES_PER_RANGE).map(|range| places[range[range.len() - 1] as usize]));
        }
        Ranges { description, runs, splitters }
    }

    fn count(&self) -> usize {
        self.splitters.len() + 1
    }

    /// The rows of a run that lie in the ranges before this one. Place breaks ties, so equal keys are cut too.
    fn rows_before(&self, range: usize, run: usize) -> usize {
        let rows = self.runs[run].rows();
        let Some(before) = range.checked_sub(1) else { return 0 };
        let Some(&(last_run, last_row)) = self.splitters.get(before) else { return rows };
        let run_columns = self.runs[run].columns();
        let last = self.runs[last_run].columns();
        partition_point(0..rows, |row| {
            let by_keys = compare_by_keys(&self.description.keys, run_columns, row, last, last_row);
            by_keys.then((run, row).cmp(&(last_run, last_row))).is_le()
        })
    }

    fn pieces(&self, range: usize) -> Vec<Chunk> {
        let piece_of = |(number, run): (usize, &Chunk)| {
            let start = self.rows_before(range, number);
            run.slice(start, self.rows_before(range + 1, number) - start)
        };
        self.runs.iter().enumerate().map(piece_of).filter(|piece| !piece.is_empty()).collect()
    }
}

enum Runs {
    InMemory(Ranges),
    Spilled(Mutex<RangeCutter>),
}

struct MergeSource {
    description: Arc<SortDescription>,
    runs: Arc<Runs>,
    own_ranges: std::iter::StepBy<std::ops::RangeFrom<usize>>,
}

impl Source for MergeSource {
    fn name(&self) -> &'static str {
        "MergeSortingSource"
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        let range = self.own_ranges.next().unwrap_or(usize::MAX);
        let pieces = match &*self.runs {
            Runs::InMemory(ranges) => (range < ranges.count()).then(|| ranges.pieces(range)),
            Runs::Spilled(cutter) => lock(cutter).take(range)?,
        };
        Ok(pieces.map(|mut pieces| match pieces.len() {
            0 | 1 => pieces.pop().unwrap_or_default(),
            _ => sorted(&pieces, &self.description.keys, self.description.limit),
        }))
    }

    fn progress(&mut self, _: &Chunk) -> ReadProgress {
        ReadProgress::default()
    }
}

/// Gathers the runs, then adds a source for each thread and reads those in turn. Only the last range can be empty.
pub(super) struct MergingSortedTransform {
    header: Header,
    description: Arc<SortDescription>,
    threads: usize,
    runs: VecDeque<Chunk>,
    bytes: usize,
    has_spilled: Arc<AtomicBool>,
    spilled: SpilledRuns,
    /// Set once the sources are there.
    sources: Option<usize>,
    ranges_passed: usize,
}

impl MergingSortedTransform {
    pub fn new(
        header: Header,
        description: Arc<SortDescription>,
        threads: usize,
        has_spilled: Arc<AtomicBool>,
    ) -> MergingSortedTransform {
        MergingSortedTransform {
            header,
            description,
            threads,
            runs: Default::default(),
            bytes: 0,
            has_spilled,
            spilled: Default::default(),
            sources: None,
            ranges_passed: 0,
        }
    }

    fn gather(&mut self, ports: &mut Ports<'_>) -> Status {
        let is_spilling = |this: &Self| this.has_spilled.load(Relaxed) && !this.runs.is_empty();
        // No run is taken in while others wait to be written, so that memory only shrinks.
        for input in 0..if is_spilling(self) { 0 } else { ports.input_count() } {
            if let Some(run) = ports.input(input).pull() {
                self.bytes = self.bytes.saturating_add(run.flat_size());
                self.runs.push_back(run);
                self.has_spilled.fetch_or(self.description.budget.is_exceeded(self.bytes, 0), Relaxed);
            }
        }
        if is_spilling(self) {
            return Status::Ready;
        }
        if !ports.all_inputs_finished() {
            return Status::NeedData;
        }
        if self.runs.len() > 1 || self.has_spilled.load(Relaxed) {
            return Status::ExpandPipeline;
        }
        ports.output(0).push(self.runs.pop_front().unwrap_or_default());
        ports.finish()
    }
}

impl Processor for MergingSortedTransform {
    fn name(&self) -> &'static str {
        "MergingSortedTransform"
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        if ports.output(0).is_finished() {
            return Ok(ports.finish());
        }
        if !ports.output(0).can_push() {
            return Ok(Status::PortFull);
        }
        let Some(sources) = self.sources else { return Ok(self.gather(ports)) };
        let first = ports.input_count() - sources;
        (first..first + sources).for_each(|input| ports.input(input).set_needed());
        let mut input = ports.input(first + self.ranges_passed % sources);
        if input.is_finished() {
            return Ok(ports.finish());
        }
        let Some(chunk) = input.pull() else { return Ok(Status::NeedData) };
        self.ranges_passed += 1;
        ports.output(0).push(chunk);
        Ok(Status::PortFull)
    }

    fn work(&mut self) -> Result<()> {
        self.runs.pop_front().map_or(Ok(()), |run| self.spilled.add(&run, &self.description))
    }

    fn expand_pipeline(&mut self) -> Result<Pipe> {
        let description = self.description.clone();
        let (sources, runs) = if self.has_spilled.load(Relaxed) {
            let cutter = RangeCutter::new(description, std::mem::take(&mut self.spilled));
            (self.threads.min(MAX_SPILLED_SOURCES), Runs::Spilled(Mutex::new(cutter)))
        } else {
            let ranges = Ranges::new(description, std::mem::take(&mut self.runs).into());
            (self.threads.min(ranges.count()), Runs::InMemory(ranges))
        };
        self.sources = Some(sources);
        let runs = Arc::new(runs);
        let source = |first: usize| {
            let own_ranges = (first..).step_by(sources);
            MergeSource { description: self.description.clone(), runs: runs.clone(), own_ranges }.into_processor()
        };
        Ok(Pipe::new(self.header.clone(), (0..sources).map(source).collect()))
    }
}
