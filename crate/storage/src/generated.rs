//! Tables that are not stored: sequences of numbers, and rows made for one query.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use headrace_columns::{Block, Chunk, Column, DataType, Field, Header, Result};
use headrace_functions::Expr;
use headrace_pipeline::{Pipe, ReadProgress, Source};

use crate::{ReadRequest, Table};

pub struct BlockTable(pub Block);

impl Table for BlockTable {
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
        let (Block { header, chunk }, block_rows) = (&self.0, request.block_rows());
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

    /// The places in the sequence that can meet the filters, which gives an endless one an end.
    fn places(&self, filters: &[Expr]) -> Range<u64> {
        let values = filters.iter().map(possible_values).fold(0..1 << 64, intersect);
        let (start, step) = (i128::from(self.start), i128::from(self.step));
        let wraps = u128::from(self.step) * u128::from(self.count) > (1 << 64) - u128::from(self.start);
        if step == 0 || wraps {
            return 0..self.count;
        }
        let place_of = |value: i128| ((value - start).max(0) + step - 1) / step;
        let [first, end] = [values.start, values.end].map(|value| place_of(value).min(self.count.into()) as u64);
        first..end.max(first)
    }
}

fn intersect(a: Range<i128>, b: Range<i128>) -> Range<i128> {
    a.start.max(b.start)..a.end.min(b.end)
}

/// A range that holds every number that meets the condition.
fn possible_values(condition: &Expr) -> Range<i128> {
    let all = 0..1 << 64;
    let Some(call) = condition.as_call() else { return all };
    let span = |a: Range<i128>, b: Range<i128>| a.start.min(b.start)..a.end.max(b.end);
    match call.name {
        "and" => return call.args.iter().map(possible_values).fold(all, intersect),
        "or" => return call.args.iter().map(possible_values).reduce(span).unwrap_or(all),
        _ => {}
    }
    let Some((name, side, bound)) = crate::pruning::comparison(condition) else { return all };
    let is_fractional = bound.data_type().contains(&|part| part.as_decimal().is_some());
    let Some(bound) = bound.constant_value().filter(|_| side.as_input().is_some() && !is_fractional) else {
        return all;
    };
    let values = bound.as_list().unwrap_or(std::slice::from_ref(&bound)).iter();
    let points = values.map(|value| value.as_i128().map(|number| number.clamp(-1, 1 << 64)).map(|at| at..at + 1));
    let Some(bound) = points.collect::<Option<Vec<_>>>().and_then(|points| points.into_iter().reduce(span)) else {
        return all;
    };
    match name {
        "equals" | "in" => bound,
        "less" => 0..bound.start,
        "lessOrEquals" => 0..bound.end,
        "greater" => bound.end..all.end,
        "greaterOrEquals" => bound.start..all.end,
        _ => all,
    }
}

impl Table for Numbers {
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
        let (places, block_rows) = (self.places(&request.filters), request.block_rows() as u64);
        let blocks = (places.end - places.start).div_ceil(block_rows);
        let streams = if self.is_parallel { blocks.clamp(1, request.max_streams as u64) } else { 1 };
        request.filtering(&self.header, |columns| {
            let source = NumbersSource {
                start: self.start.wrapping_add(places.start.wrapping_mul(self.step)),
                step: self.step,
                count: places.end - places.start,
                block_rows,
                next_block: Arc::default(),
                column: columns.first().map(|_| self.header[0].data_type.clone()),
                announced_rows: if places.end == u64::MAX { 0 } else { places.end - places.start },
            };
            let others = (1..streams).map(|_| NumbersSource { announced_rows: 0, ..source.clone() });
            let sources = others.chain([source.clone()]).map(Source::into_processor).collect();
            Ok(Pipe::new(columns.iter().map(|_| self.header[0].clone()).collect(), sources))
        })
    }
}

#[derive(Clone)]
struct NumbersSource {
    start: u64,
    step: u64,
    count: u64,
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
        let place = self.next_block.fetch_add(1, Relaxed).saturating_mul(self.block_rows);
        let rows = self.count.saturating_sub(place).min(self.block_rows) as usize;
        let (first, step) = (self.start.wrapping_add(place.wrapping_mul(self.step)), self.step);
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
