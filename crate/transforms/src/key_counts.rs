//! Passing rows by how often their key has come: what DISTINCT, LIMIT BY, INTERSECT and EXCEPT have in common.
//!
//! Rows keep their order even if the counts outgrow memory. The rows that follow are then written out as they come,
//! and their keys are partitioned with their row numbers. Each partition marks the rows that pass, and a last pass
//! over the written rows gives those out.

use std::ops::Range;
use std::sync::Arc;

use headrace_columns::keys::{GroupTable, KeyEncoder};
use headrace_columns::{Chunk, Column, DataType, Header, Result};

use crate::spill::{Budget, Outbox, Page, PartitionWriter, Partitions, Producer};

/// The sides of the partitions: keys with counts to start from, and keys with row numbers.
const COUNTS: usize = 0;
const ROWS: usize = 1;
const BYTES_PER_KEY: usize = 32;
const KEYS_PER_CHUNK: usize = 1 << 13;

#[derive(Clone)]
pub(crate) enum Rule {
    /// The first row of each key passes. It needs no counts.
    First,
    /// These rows of each key pass, counted from 0.
    Rows(Range<u64>),
    /// Each row uses up one of its key's count, and passes if there was one, or else if there was none.
    Cancels { keeps_matches: bool },
}

struct Counts {
    encoder: KeyEncoder,
    table: GroupTable,
    counts: Vec<u64>,
}

impl Counts {
    fn new(types: &[DataType]) -> Counts {
        let encoder = KeyEncoder::new(types);
        Counts { table: GroupTable::new(encoder.width()), encoder, counts: Vec::new() }
    }

    fn numbers(&mut self, rule: &Rule, keys: &[Column], rows: usize) -> Vec<u32> {
        let mut packed = Vec::new();
        let mut numbers = Vec::new();
        self.encoder.encode(keys, rows, &mut packed);
        self.table.insert(&packed, &mut numbers);
        if !matches!(rule, Rule::First) {
            self.counts.resize(self.table.len(), 0);
        }
        numbers
    }

    /// The last column has the amounts.
    fn add(&mut self, rule: &Rule, chunk: &Chunk) {
        let (keys, amounts) = split_last(chunk);
        for (number, amount) in self.numbers(rule, keys, chunk.rows()).into_iter().zip(amounts) {
            if let Some(count) = self.counts.get_mut(number as usize) {
                *count += amount;
            }
        }
    }

    /// A byte for each row: 1 if it passes.
    fn mask(&mut self, rule: &Rule, keys: &[Column], rows: usize) -> Vec<u8> {
        let mut next = self.table.len() as u32;
        let numbers = self.numbers(rule, keys, rows).into_iter();
        match rule {
            Rule::First => {
                let is_first = |number: u32| {
                    let is_new = number == next;
                    next += u32::from(is_new);
                    u8::from(is_new)
                };
                numbers.map(is_first).collect()
            }
            Rule::Rows(passed) => {
                let passes = |number: u32| {
                    let seen = &mut self.counts[number as usize];
                    *seen += 1;
                    u8::from(passed.contains(&(*seen - 1)))
                };
                numbers.map(passes).collect()
            }
            Rule::Cancels { keeps_matches } => {
                let passes = |number: u32| {
                    let count = &mut self.counts[number as usize];
                    u8::from((std::mem::replace(count, count.saturating_sub(1)) > 0) == *keeps_matches)
                };
                numbers.map(passes).collect()
            }
        }
    }
}

fn split_last(chunk: &Chunk) -> (&[Column], &[u64]) {
    let (keys, last) = chunk.columns().split_at(chunk.columns().len() - 1);
    (keys, last[0].as_slice())
}

fn with_last(mut keys: Vec<Column>, last: Vec<u64>) -> Chunk {
    let rows = last.len();
    keys.push(last.into());
    Chunk::new(keys, rows)
}

struct Spilled {
    partitions: Arc<Partitions>,
    writers: [PartitionWriter; 2],
    rows: Vec<Page>,
    row_count: u64,
}

pub(crate) struct KeyCounts {
    rule: Rule,
    keys: Vec<usize>,
    types: Vec<DataType>,
    budget: Budget,
    counts: Counts,
    /// An estimate of what the counts take.
    bytes: usize,
    spilled: Option<Spilled>,
    work: Producer,
}

impl KeyCounts {
    pub fn new(header: &Header, keys: Vec<usize>, rule: Rule, budget: Budget) -> KeyCounts {
        let types: Vec<DataType> = keys.iter().map(|&key| header[key].data_type.clone()).collect();
        let counts = Counts::new(&types);
        KeyCounts { rule, keys, types, budget, counts, bytes: 0, spilled: None, work: Producer::default() }
    }

    /// The distinct keys that are in memory.
    pub fn len(&self) -> usize {
        self.counts.table.len()
    }

    /// Adds 1 to the count of each row's key. It must come before any [`Self::filter`].
    pub fn count(&mut self, chunk: &Chunk) -> Result<()> {
        let ones = with_last(chunk.select(&self.keys), vec![1; chunk.rows()]);
        if let Some(spilled) = &mut self.spilled {
            return spilled.writers[COUNTS].add(ones);
        }
        let before = self.len();
        self.counts.add(&self.rule, &ones);
        self.note_growth(before, &ones);
        Ok(())
    }

    /// The rows that pass, unless it has spilled: [`Self::generate`] then gives them at the end.
    pub fn filter(&mut self, chunk: &Chunk) -> Result<Chunk> {
        let keys = chunk.select(&self.keys);
        if let Some(spilled) = &mut self.spilled {
            let first = spilled.row_count;
            spilled.row_count += chunk.rows() as u64;
            spilled.writers[ROWS].add(with_last(keys, (first..spilled.row_count).collect()))?;
            spilled.rows.extend(self.budget.write(std::slice::from_ref(chunk))?);
            return Ok(Chunk::default());
        }
        let before = self.len();
        let mask = self.counts.mask(&self.rule, &keys, chunk.rows());
        self.note_growth(before, &Chunk::new(keys, chunk.rows()));
        Ok(chunk.filter(&mask))
    }

    fn note_growth(&mut self, keys_before: usize, keys: &Chunk) {
        self.bytes += (self.len() - keys_before) * (BYTES_PER_KEY + keys.flat_size() / keys.rows());
    }

    pub fn is_too_large(&self) -> bool {
        !self.keys.is_empty() && self.budget.is_exceeded(self.bytes, 0)
    }

    /// Empties the counts.
    pub fn forget(&mut self) {
        (self.counts, self.bytes) = (Counts::new(&self.types), 0);
    }

    /// [`Self::generate`] must then be called until it gives `None`, before any more rows are added.
    pub fn spill_if_too_large(&mut self) {
        if !self.is_too_large() {
            return;
        }
        let keys: Vec<usize> = (0..self.keys.len()).collect();
        let partitions = Partitions::new(self.budget.clone(), [keys.clone(), keys], 2);
        let counts = std::mem::replace(&mut self.counts, Counts::new(&self.types));
        self.work = Producer::new(|outbox| write_counts(counts, partitions.writer(COUNTS, 1), outbox));
        let writers = [COUNTS, ROWS].map(|side| partitions.writer(side, 2));
        (self.bytes, self.spilled) = (0, Some(Spilled { partitions, writers, rows: Vec::new(), row_count: 0 }));
    }

    pub fn finish(&mut self) {
        if let Some(spilled) = self.spilled.take() {
            self.work = Producer::new(|outbox| give_spilled(spilled, self.rule.clone(), self.types.clone(), outbox));
        }
    }

    pub fn generate(&mut self) -> Result<Option<Chunk>> {
        self.work.generate()
    }
}

async fn write_counts(counts: Counts, mut writer: PartitionWriter, mut outbox: Outbox) -> Result<()> {
    let width = counts.encoder.width();
    for (number, keys) in counts.table.keys().chunks(KEYS_PER_CHUNK * width).enumerate() {
        let rows = keys.len() / width;
        let amounts = counts.counts.get(number * KEYS_PER_CHUNK..).and_then(|rest| rest.get(..rows));
        writer.add(with_last(counts.encoder.decode(keys), amounts.map_or_else(|| vec![1; rows], <[u64]>::to_vec)))?;
        outbox.effort.spend(2 * rows).await;
    }
    writer.flush()
}

async fn give_spilled(mut spilled: Spilled, rule: Rule, types: Vec<DataType>, mut outbox: Outbox) -> Result<()> {
    spilled.writers.iter_mut().try_for_each(PartitionWriter::flush)?;
    let mut passes = vec![0u8; spilled.row_count.div_ceil(8) as usize];
    while let Some(partition) = spilled.partitions.next(&mut outbox).await? {
        let mut counts = Counts::new(&types);
        for page in &partition.sides[COUNTS] {
            counts.add(&rule, &outbox.read(page).await?);
        }
        for page in &partition.sides[ROWS] {
            let chunk = outbox.read(page).await?;
            let (keys, rows) = split_last(&chunk);
            for (row, passed) in rows.iter().zip(counts.mask(&rule, keys, chunk.rows())) {
                passes[(row / 8) as usize] |= passed << (row % 8);
            }
        }
    }
    let mut rows = 0u64..;
    for page in spilled.rows {
        let bit_of = |row: u64| passes[(row / 8) as usize] >> (row % 8) & 1;
        let mask: Vec<u8> = rows.by_ref().take(page.rows).map(bit_of).collect();
        if mask.contains(&1) {
            outbox.give(page.read()?.filter(&mask)).await;
        }
    }
    Ok(())
}
