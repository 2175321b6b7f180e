//! Tables that are not stored: sequences of numbers, and rows made for one query.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use headrace_columns::{Block, Chunk, Column, CompactSort, DataType, Field, Header, Result};
use headrace_functions::{Expr, Relation};
use headrace_pipeline::{Pipe, ReadProgress, Source};

use crate::pruning::Shape;
use crate::table::Generated;
use crate::{ReadRequest, Table};

pub struct BlockTable(pub Block);

impl Table for BlockTable {
    fn generated(&self) -> Option<Generated<'_>> {
        Some(Generated::Rows(&self.0))
    }

    fn step_name(&self) -> &'static str {
        "ReadFromStorage"
    }

    fn header(&self) -> &Header {
        &self.0.header
    }

    fn estimated_rows(&self) -> u64 {
        self.0.chunk.rows() as u64
    }

    fn read(&self, request: &ReadRequest<'_>) -> Result<Pipe> {
        let Block { header, chunk } = &self.0;
        let block_rows = request.block_rows();
        request.filtering(header, |columns| {
            let all = Chunk::new(chunk.select(&columns), chunk.rows());
            let blocks =
                (0..all.rows()).step_by(block_rows).map(|start| all.slice(start, block_rows.min(all.rows() - start)));
            Ok(Pipe::from_chunks(columns.iter().map(|&column| header[column].clone()).collect(), blocks.collect()))
        })
    }
}

/// `start`, `start + step` and so on. With a UInt8 column, zeros.
pub struct Numbers {
    header: Header,
    start: u64,
    step: u64,
    /// `u64::MAX` for no end.
    count: u64,
    is_parallel: bool,
}

impl Numbers {
    pub fn new(column: &str, start: u64, step: u64, count: u64, is_parallel: bool) -> Numbers {
        Numbers { header: Header::new(vec![Field::new(column, DataType::UInt64)]), start, step, count, is_parallel }
    }

    pub fn zeros(count: u64, is_parallel: bool) -> Numbers {
        Numbers {
            header: Header::new(vec![Field::new("zero", DataType::UInt8)]),
            start: 0,
            step: 0,
            count,
            is_parallel,
        }
    }

    /// The runs of places in the sequence that can meet the filters, which gives an endless one an end. Runs that are
    /// less than a block apart become one.
    fn places(&self, filters: &[Expr], block_rows: u64) -> Vec<Range<u64>> {
        let start = i128::from(self.start);
        let step = i128::from(self.step);
        let wraps = u128::from(self.step) * u128::from(self.count) > (1 << 64) - u128::from(self.start);
        if step == 0 || wraps {
            return std::iter::once(0..self.count).collect();
        }
        let place_of = |value: i128| (((value - start).max(0) + step - 1) / step).min(self.count.into());
        let places = common_values(filters).into_iter().map(|values| place_of(values.start)..place_of(values.end));
        united(places.collect(), block_rows.into()).into_iter().map(|run| run.start as u64..run.end as u64).collect()
    }
}

/// Ranges in rising order, none of which overlap.
type Values = Vec<Range<i128>>;

const ALL_VALUES: Range<i128> = 0..1 << 64;

/// Ranges with no more than `gap` between them become one.
fn united(mut ranges: Vec<Range<i128>>, gap: i128) -> Values {
    ranges.retain(|range| !range.is_empty());
    ranges.compact_sort_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let is_near = next.start <= last.end + gap;
        if is_near {
            last.end = last.end.max(next.end);
        }
        is_near
    });
    ranges
}

fn intersection(a: Values, b: Values) -> Values {
    let mut common = Vec::new();
    for range in a {
        let later = &b[b.partition_point(|other| other.end <= range.start)..];
        let overlapping = later.iter().take_while(|other| other.start < range.end);
        common.extend(overlapping.map(|other| other.start.max(range.start)..other.end.min(range.end)));
    }
    common
}

fn common_values(conditions: &[Expr]) -> Values {
    conditions.iter().map(possible_values).fold(Vec::from([ALL_VALUES]), intersection)
}

/// Ranges that hold every number that meets the condition.
fn possible_values(condition: &Expr) -> Values {
    let ranges = match Shape::of(condition) {
        Shape::All(parts) => common_values(parts),
        Shape::Any(parts) => parts.iter().flat_map(possible_values).collect(),
        Shape::Never => Vec::new(),
        Shape::Membership { subject, members, .. } if subject.as_input().is_some() => {
            (0..members.len()).filter_map(|row| members.value(row).as_i128()).map(|value| value..value + 1).collect()
        }
        Shape::Comparison { subject, relation, bound, .. }
            if subject.as_input().is_some() && bound.data_type().base().is_integer() =>
        {
            let bound = bound.constant_value().and_then(|value| value.as_i128());
            Vec::from([bound.map_or(ALL_VALUES, |bound| related_values(relation, bound.clamp(-1, ALL_VALUES.end)))])
        }
        Shape::Membership { .. } | Shape::Comparison { .. } | Shape::Other => Vec::from([ALL_VALUES]),
    };
    united(ranges, 0)
}

fn related_values(relation: Relation, bound: i128) -> Range<i128> {
    match relation {
        Relation::Equal => bound..bound + 1,
        Relation::NotEqual => ALL_VALUES,
        Relation::Less => 0..bound,
        Relation::LessOrEqual => 0..bound + 1,
        Relation::Greater => bound + 1..ALL_VALUES.end,
        Relation::GreaterOrEqual => bound..ALL_VALUES.end,
    }
}

impl Table for Numbers {
    fn generated(&self) -> Option<Generated<'_>> {
        Some(Generated::Numbers([self.start, self.step, self.count]))
    }

    fn step_name(&self) -> &'static str {
        "ReadFromSystemNumbers"
    }

    fn header(&self) -> &Header {
        &self.header
    }

    fn estimated_rows(&self) -> u64 {
        self.count
    }

    fn read(&self, request: &ReadRequest<'_>) -> Result<Pipe> {
        let block_rows = request.block_rows() as u64;
        let mut runs = Vec::new();
        let mut blocks = 0;
        let mut rows = 0;
        for places in self.places(&request.filters, block_rows) {
            let length = places.end - places.start;
            runs.push(Run { first_block: blocks, places });
            blocks += length.div_ceil(block_rows);
            rows += length;
        }
        let is_endless = runs.last().is_some_and(|run| run.places.end == u64::MAX);
        let runs: Arc<[Run]> = runs.into();
        let streams = if self.is_parallel { blocks.clamp(1, request.max_streams as u64) } else { 1 };
        request.filtering(&self.header, |columns| {
            let source = NumbersSource {
                start: self.start,
                step: self.step,
                runs: runs.clone(),
                block_rows,
                next_block: Arc::default(),
                column: columns.first().map(|_| self.header[0].data_type.clone()),
                announced_rows: if is_endless { 0 } else { rows },
            };
            let others = (1..streams).map(|_| NumbersSource { announced_rows: 0, ..source.clone() });
            let sources = others.chain([source.clone()]).map(Source::into_processor).collect();
            Ok(Pipe::new(columns.iter().map(|_| self.header[0].clone()).collect(), sources))
        })
    }
}

/// Places in a sequence that are read one after the other.
struct Run {
    first_block: u64,
    places: Range<u64>,
}

#[derive(Clone)]
struct NumbersSource {
    start: u64,
    step: u64,
    runs: Arc<[Run]>,
    block_rows: u64,
    next_block: Arc<AtomicU64>,
    column: Option<DataType>,
    announced_rows: u64,
}

impl Source for NumbersSource {
    fn name(&self) -> &'static str {
        "NumbersRange"
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        let block = self.next_block.fetch_add(1, Relaxed);
        let Some(run) = self.runs[..self.runs.partition_point(|run| run.first_block <= block)].last() else {
            return Ok(None);
        };
        let place = run.places.start.saturating_add((block - run.first_block).saturating_mul(self.block_rows));
        let rows = run.places.end.saturating_sub(place).min(self.block_rows) as usize;
        let first = self.start.wrapping_add(place.wrapping_mul(self.step));
        let step = self.step;
        let column = self.column.as_ref().map(|data_type| match data_type {
            DataType::UInt8 => Column::from(vec![0u8; rows]),
            _ if step == 1 => (0..rows).map(|row| first.wrapping_add(row as u64)).collect(),
            _ => (0..rows).map(|row| first.wrapping_add(step.wrapping_mul(row as u64))).collect(),
        });
        Ok((rows > 0).then(|| Chunk::new(column.into_iter().collect(), rows)))
    }

    fn total_rows(&self) -> u64 {
        self.announced_rows
    }

    fn progress(&mut self, chunk: &Chunk) -> ReadProgress {
        ReadProgress { bytes: 8 * chunk.rows() as u64, ..ReadProgress::of(chunk) }
    }
}
