//! The two ends of a join, which keep its right side in memory while it fits. If it does not, both sides are
//! partitioned by their keys, and the partitions are joined one after another.

use std::sync::atomic::{AtomicUsize, Ordering::AcqRel};
use std::sync::{Arc, Mutex};

use headrace_columns::slices::Sliced;
use headrace_columns::{Chunk, Header, Result};
use headrace_pipeline::{Transform, lock};

use super::build::{build_table, flat_table_bytes};
use super::probe::Probe;
use super::{HashJoin, JoinDescription, Matches};
use crate::spill::{Outbox, Page, PartitionWriter, Partitions, Producer};

/// The sides of the partitions.
const RIGHT: usize = 0;
const LEFT: usize = 1;

pub(super) struct Join {
    description: Arc<JoinDescription>,
    left: Header,
    right: Header,
    /// `None` once the join has spilled.
    in_memory: Mutex<Option<Gathered>>,
    partitions: Arc<Partitions>,
    builders_running: AtomicUsize,
    probes_running: AtomicUsize,
}

struct Gathered {
    join: Arc<HashJoin>,
    /// The right side's chunks, with their packed keys.
    chunks: Vec<(Chunk, Vec<u64>)>,
    bytes: usize,
    /// What making the table will take beside them.
    table_bytes: usize,
}

impl JoinDescription {
    /// Whether pieces of the right side can be joined separately, each with all of the left side.
    fn allows_pieces(&self) -> bool {
        matches!(self.matches, Matches::All | Matches::OnePerRight) && !self.keeps_unmatched_left && self.asof.is_none()
    }
}

impl Join {
    pub fn new(description: JoinDescription, [left, right]: [Header; 2], streams: [usize; 2]) -> Join {
        let (left_keys, right_keys) = description.keys.iter().map(|key| (key.left, key.right)).unzip();
        let partitions = Partitions::new(description.budget.clone(), [right_keys, left_keys], 1);
        let description = Arc::new(description);
        let join = HashJoin::new(description.clone(), left.clone(), right.clone());
        let in_memory = Mutex::new(Some(Gathered { join, chunks: Vec::new(), bytes: 0, table_bytes: 0 }));
        let [probes_running, builders_running] = streams.map(AtomicUsize::new);
        Join { description, left, right, in_memory, partitions, builders_running, probes_running }
    }

    fn in_memory(&self) -> Option<Arc<HashJoin>> {
        lock(&self.in_memory).as_ref().map(|gathered| gathered.join.clone())
    }
}

/// Gathers one stream of the right side. The last stream to end builds the table.
pub(super) struct BuildSink {
    join: Arc<Join>,
    writer: PartitionWriter,
    /// Rows that were gathered before the join spilled, last first.
    unwritten: Vec<Chunk>,
    building: Option<Sliced<()>>,
}

impl BuildSink {
    pub fn new(join: Arc<Join>, streams: usize) -> BuildSink {
        BuildSink { writer: join.partitions.writer(RIGHT, streams), join, unwritten: Vec::new(), building: None }
    }
}

impl Transform for BuildSink {
    fn name(&self) -> &'static str {
        "FillingRightJoinSide"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        let Some(join) = self.join.in_memory() else { return self.writer.add(chunk) };
        let Some((chunk, keys)) = join.pack(chunk) else { return Ok(()) };
        let mut in_memory = lock(&self.join.in_memory);
        let Some(gathered) = &mut *in_memory else { return self.writer.add(chunk) };
        gathered.bytes += chunk.byte_size() + 8 * keys.len();
        gathered.table_bytes += flat_table_bytes(&chunk);
        gathered.chunks.push((chunk, keys));
        let description = &self.join.description;
        let can_spill = !description.keeps_order && (!description.keys.is_empty() || description.allows_pieces());
        if let Some(full) =
            in_memory.take_if(|all| can_spill && description.budget.is_exceeded(all.bytes, all.table_bytes))
        {
            self.unwritten = full.chunks.into_iter().rev().map(|(chunk, _)| chunk).collect();
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.writer.flush()?;
        if self.join.builders_running.fetch_sub(1, AcqRel) == 1
            && let Some(gathered) = &mut *lock(&self.join.in_memory)
        {
            let chunks = std::mem::take(&mut gathered.chunks);
            self.building = Some(Sliced::new(build_table(gathered.join.clone(), chunks, true)));
        }
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        if let Some(chunk) = self.unwritten.pop() {
            self.writer.add(chunk)?;
            return Ok(Some(Chunk::default()));
        }
        Ok(self.building.as_mut().is_some_and(|building| building.step().is_none()).then(Chunk::default))
    }
}

/// In memory, the rows of a stream come out in the order in which they went in.
pub(super) struct JoiningTransform {
    join: Arc<Join>,
    probe: Option<Probe>,
    writer: PartitionWriter,
    /// The last stream to end joins the partitions.
    spilled: Producer,
}

impl JoiningTransform {
    pub fn new(join: Arc<Join>, streams: usize) -> JoiningTransform {
        let writer = join.partitions.writer(LEFT, streams);
        JoiningTransform { join, probe: None, writer, spilled: Producer::default() }
    }

    fn probe(&mut self) -> Option<&mut Probe> {
        if self.probe.is_none() {
            self.probe = self.join.in_memory().map(Probe::new);
        }
        self.probe.as_mut()
    }
}

impl Transform for JoiningTransform {
    fn name(&self) -> &'static str {
        "JoiningTransform"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        match self.probe() {
            Some(probe) => probe.start(chunk),
            None => self.writer.add(chunk)?,
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.writer.flush()?;
        if self.join.probes_running.fetch_sub(1, AcqRel) == 1 {
            match self.probe() {
                Some(probe) => probe.start_unmatched_right(),
                None => self.spilled = Producer::new(|outbox| join_partitions(self.join.clone(), outbox)),
            }
        }
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        self.probe.as_mut().map_or_else(|| self.spilled.generate(), Probe::generate)
    }

    fn has_enough(&self) -> bool {
        let is_right_empty = |join: &HashJoin| join.table.get().is_some_and(|table| table.rows.is_empty());
        !self.join.description.keeps_unmatched_left
            && self.probe.is_none()
            && self.join.in_memory().is_some_and(|join| is_right_empty(&join))
    }
}

async fn join_partitions(join: Arc<Join>, mut outbox: Outbox) -> Result<()> {
    let capacity = if join.description.allows_pieces() { join.partitions.capacity() } else { usize::MAX };
    while let Some(partition) = join.partitions.next(&mut outbox).await? {
        let [right, left] = &partition.sides;
        let mut start = 0;
        let mut bytes = 0usize;
        for (number, page) in right.iter().enumerate() {
            bytes = bytes.saturating_add(page.table_bytes());
            if bytes > capacity && number > start {
                join_pages(&join, &right[start..number], left, &mut outbox).await?;
                (start, bytes) = (number, page.table_bytes());
            }
        }
        join_pages(&join, &right[start..], left, &mut outbox).await?;
    }
    Ok(())
}

async fn join_pages(join: &Join, right: &[Page], left: &[Page], outbox: &mut Outbox) -> Result<()> {
    let description = &join.description;
    if (right.is_empty() && !description.keeps_unmatched_left)
        || (left.is_empty() && !description.keeps_unmatched_right)
    {
        return Ok(());
    }
    let piece = HashJoin::new(description.clone(), join.left.clone(), join.right.clone());
    let mut chunks = Vec::new();
    for page in right {
        chunks.extend(piece.pack(outbox.read(page).await?));
    }
    build_table(piece.clone(), chunks, false).await;
    let mut probe = Probe::new(piece);
    for page in left.iter().map(Some).chain([None]) {
        match page {
            Some(page) => probe.start(page.read()?),
            None => probe.start_unmatched_right(),
        }
        while let Some(chunk) = probe.generate()? {
            outbox.give(chunk).await;
        }
    }
    Ok(())
}
