//! Merging sorted runs. Rows sampled from the runs cut them all into ranges of keys. Each range is sorted on its own,
//! which keeps the work vectorized, short, and open to every thread.

use std::sync::Arc;

use headrace_columns::sort::{SortKey, compare_by_keys, sort_permutation};
use headrace_columns::{Chunk, Header, Result};
use headrace_pipeline::{Pipe, Ports, Processor, ReadProgress, Source, Status};

use super::{SortDescription, partition_point, sorted};

const SAMPLES_PER_RANGE: usize = 32;

struct Ranges {
    description: Arc<SortDescription>,
    runs: Vec<Chunk>,
    /// The run and row of the last row of each range but the last.
    splitters: Vec<(usize, usize)>,
}

impl Ranges {
    fn new(description: Arc<SortDescription>, runs: Vec<Chunk>) -> Ranges {
        let range_rows = 2 * description.block_rows.max(64);
        let (mut places, mut samples) = (Vec::new(), Vec::new());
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
        let (own, last) = (self.runs[run].columns(), self.runs[last_run].columns());
        partition_point(0..rows, |row| {
            let by_keys = compare_by_keys(&self.description.keys, own, row, last, last_row);
            by_keys.then((run, row).cmp(&(last_run, last_row))).is_le()
        })
    }

    fn merge(&self, range: usize) -> Chunk {
        let piece_of = |(number, run): (usize, &Chunk)| {
            let start = self.rows_before(range, number);
            run.slice(start, self.rows_before(range + 1, number) - start)
        };
        let mut pieces: Vec<Chunk> = self.runs.iter().enumerate().map(piece_of).collect();
        pieces.retain(|piece| !piece.is_empty());
        match pieces.len() {
            0 | 1 => pieces.pop().unwrap_or_default(),
            _ => sorted(&pieces, &self.description.keys, self.description.limit),
        }
    }
}

struct MergeSource {
    ranges: Arc<Ranges>,
    own: std::iter::StepBy<std::ops::Range<usize>>,
}

impl Source for MergeSource {
    fn name(&self) -> &'static str {
        "MergeSortingSource"
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        Ok(self.own.next().map(|range| self.ranges.merge(range)))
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
    runs: Vec<Chunk>,
    /// Set once the sources are there.
    sources: Option<usize>,
    ranges_passed: usize,
}

impl MergingSortedTransform {
    pub fn new(header: Header, description: Arc<SortDescription>, threads: usize) -> MergingSortedTransform {
        MergingSortedTransform { header, description, threads, runs: Vec::new(), sources: None, ranges_passed: 0 }
    }

    fn gather(&mut self, ports: &mut Ports<'_>) -> Status {
        self.runs.extend((0..ports.input_count()).filter_map(|input| ports.input(input).pull()));
        if !ports.all_inputs_finished() {
            return Status::NeedData;
        }
        if self.runs.len() > 1 {
            return Status::ExpandPipeline;
        }
        ports.output(0).push(self.runs.pop().unwrap_or_default());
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

    fn expand_pipeline(&mut self) -> Result<Pipe> {
        let ranges = Arc::new(Ranges::new(self.description.clone(), std::mem::take(&mut self.runs)));
        let sources = *self.sources.insert(self.threads.min(ranges.count()));
        let source = |first| MergeSource { ranges: ranges.clone(), own: (first..ranges.count()).step_by(sources) };
        Ok(Pipe::new(self.header.clone(), (0..sources).map(|first| source(first).into_processor()).collect()))
    }
}
