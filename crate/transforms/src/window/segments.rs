//! Computing a spilled partition, a segment of pages at a time.
//!
//! A function of frames runs on the segment with as many neighbouring pages as the bounded edges of its frames reach.
//! Where a frame is unbounded, each page beyond those is stood in for by a summary: a few rows that give the function
//! the same result.

use std::ops::Range;
use std::sync::Arc;

use headrace_columns::slices::Effort;
use headrace_columns::{Chunk, Column, DataType, Result};
use headrace_functions::aggregate::{AggregateStates, Groups};

use super::frames::{Frames, Layout};
use super::spilled::SpilledPartition;
use super::{Bound, Exclusion, Frame, FrameUnits, LinearAggregate, Window, WindowFunction, WindowKind, over_frames};
use crate::spill::Outbox;

/// A function reads a page on each side of a segment too, so a segment has several.
const PAGES_PER_SEGMENT: usize = 8;

pub(super) async fn compute_in_segments(
    partition: SpilledPartition,
    window: Arc<Window>,
    mut outbox: Outbox,
) -> Result<()> {
    let mut frame_functions = Vec::new();
    for function in &window.functions {
        frame_functions.push(match function.kind.has_frames() {
            true => Some(FrameFunction::new(function, &window, &partition, &mut outbox).await?),
            false => None,
        });
    }
    for start in (0..partition.pages.len()).step_by(PAGES_PER_SEGMENT) {
        let pages = start..partition.pages.len().min(start + PAGES_PER_SEGMENT);
        let segment = Chunk::concat(&partition.read(pages.clone(), &mut outbox).await?);
        let mut columns = segment.columns().to_vec();
        for (function, frame_function) in window.functions.iter().zip(&mut frame_functions) {
            columns.push(match frame_function {
                Some(frame_function) => frame_function.compute(&segment, pages.clone(), &mut outbox).await?,
                None => {
                    let layout = Layout::new(&segment, &[], &window.order_by, &mut outbox.effort).await;
                    partition.rank(&function.kind, &pages, &layout, &mut outbox.effort).await
                }
            });
        }
        outbox.give(Chunk::new(columns, segment.rows())).await;
    }
    Ok(())
}

struct FrameFunction<'a> {
    reader: ContextReader<'a>,
    method: Method,
}

struct ContextReader<'a> {
    function: &'a WindowFunction,
    window: &'a Window,
    partition: &'a SpilledPartition,
    frame: Frame,
    /// Whether an unbounded edge needs the rows themselves.
    reads_unbounded: bool,
}

enum Method {
    /// For each partial of [`partials`], the arguments that stand in for each page. No frame needs them if it is bounded.
    Summaries(Vec<Vec<Chunk>>),
    /// The state of an aggregate over so many of the first rows, and the page that has the next row.
    Running { states: Box<dyn AggregateStates>, rows: u64, page: Option<(usize, Chunk)> },
    /// Unbounded frames read the whole partition.
    AllRows,
}

/// A function whose summaries are rows of its own arguments, with how those are made from the function's.
struct PartialAggregate {
    kind: WindowKind,
    counts_values: bool,
    result_type: DataType,
}

/// A count is a sum of ones, and an average is a sum over a count.
fn partials(function: &WindowFunction) -> Vec<PartialAggregate> {
    let sum = WindowKind::Linear(LinearAggregate::Sum { checked: false });
    let count = PartialAggregate { kind: sum.clone(), counts_values: true, result_type: DataType::UInt64 };
    let of_values =
        |kind: WindowKind| PartialAggregate { kind, counts_values: false, result_type: function.result_type.clone() };
    match function.kind {
        WindowKind::Linear(LinearAggregate::Count) => vec![count],
        WindowKind::Linear(LinearAggregate::Average) => vec![of_values(sum), count],
        _ => vec![of_values(function.kind.clone())],
    }
}

impl PartialAggregate {
    fn arguments(&self, function: &WindowFunction, chunk: &Chunk) -> Chunk {
        let args = chunk.select(&function.args);
        let is_counted = |row: usize| u64::from(!args.first().is_some_and(|arg| arg.is_null_at(row)));
        let args = if self.counts_values { vec![(0..chunk.rows()).map(is_counted).collect()] } else { args };
        Chunk::new(args, chunk.rows())
    }

    /// `reach` is the most rows that a function of positions counts off.
    async fn summarize(&self, args: &Chunk, reach: usize, effort: &mut Effort) -> Result<Chunk> {
        if let WindowKind::Shifted { skips_nulls, .. } | WindowKind::NthValue { skips_nulls, .. } = self.kind {
            let counts = |&row: &u32| !skips_nulls || !args.columns()[0].is_null_at(row as usize);
            let mut rows: Vec<u32> = (0..args.rows() as u32).filter(counts).collect();
            if rows.len() / 2 > reach {
                rows.drain(reach..rows.len() - reach);
            }
            return Ok(args.take(&rows).without_dictionaries());
        }
        let mut whole = vec![0..0; args.rows()];
        whole[0] = 0..args.rows() as u32;
        let frames = Frames { pieces: vec![whole] };
        let results = over_frames(&self.kind, args.columns(), &frames, &self.result_type, effort).await?;
        Ok(Chunk::new(vec![results.take(&[0]).flat()], 1))
    }
}

impl<'a> FrameFunction<'a> {
    pub async fn new(
        function: &'a WindowFunction,
        window: &'a Window,
        partition: &'a SpilledPartition,
        outbox: &mut Outbox,
    ) -> Result<FrameFunction<'a>> {
        let mut frame = function.frame;
        if window.order_by.is_empty() && frame.units != FrameUnits::Rows {
            // All rows are peers.
            for bound in [&mut frame.start, &mut frame.end].into_iter().filter(|bound| **bound == Bound::Current) {
                *bound = Bound::Unbounded;
            }
        }
        let only_grows = frame.start == Bound::Unbounded && frame.end != Bound::Computed && frame.exclusion.is_none();
        let method = match &function.kind {
            WindowKind::Aggregate(aggregate) if only_grows => {
                let mut states = aggregate.new_states();
                states.grow(1);
                Method::Running { states, rows: 0, page: None }
            }
            WindowKind::Aggregate(_) => Method::AllRows,
            _ if frame.start != Bound::Unbounded && frame.end != Bound::Unbounded => Method::AllRows,
            _ => Method::Summaries(summarize_pages(function, partition, outbox).await?),
        };
        let reads_unbounded = matches!(method, Method::AllRows);
        Ok(FrameFunction { reader: ContextReader { function, window, partition, frame, reads_unbounded }, method })
    }

    pub async fn compute(&mut self, segment: &Chunk, pages: Range<usize>, outbox: &mut Outbox) -> Result<Column> {
        let (context, context_pages, layout) = self.reader.context(segment, &pages, outbox).await?;
        let ContextReader { function, partition, frame, .. } = self.reader;
        let context_start = partition.first_row_of(context_pages.start);
        let first_row = (partition.first_row_of(pages.start) - context_start) as usize;
        let rows = first_row..first_row + segment.rows();
        let frames = layout.frames(frame, &context.select(&function.bounds), &mut outbox.effort).await;
        match &mut self.method {
            Method::AllRows => {
                let args = context.select(&function.args);
                let effort = &mut outbox.effort;
                let results = over_frames(&function.kind, &args, &frames, &function.result_type, effort).await?;
                Ok(results.slice(rows.start, rows.len()))
            }
            Method::Running { .. } => {
                let end_of = |range: &Range<u32>| match frame.end {
                    Bound::Unbounded => partition.rows,
                    _ => context_start + u64::from(range.end),
                };
                let ends: Vec<u64> = frames.pieces[0][rows].iter().map(end_of).collect();
                self.run_on(&ends, outbox).await
            }
            Method::Summaries(summaries) => {
                let mut results = Vec::new();
                for (partial, summaries) in partials(function).iter().zip(summaries.iter()) {
                    let before = &summaries[..context_pages.start];
                    let after = &summaries[context_pages.end..];
                    let args = Chunk::concat(&[before, &[partial.arguments(function, &context)], after].concat());
                    let shift: usize = before.iter().map(Chunk::rows).sum();
                    let frames = widened(&frames, frame, shift, args.rows());
                    let all =
                        over_frames(&partial.kind, args.columns(), &frames, &partial.result_type, &mut outbox.effort);
                    results.push(all.await?.slice(shift + rows.start, rows.len()));
                }
                Ok(if let [sums, counts] = &results[..] { averages(sums, counts) } else { results.remove(0) })
            }
        }
    }

    /// The results of the running aggregate at these rows, which do not go back.
    async fn run_on(&mut self, ends: &[u64], outbox: &mut Outbox) -> Result<Column> {
        let ContextReader { function, partition, .. } = self.reader;
        let Method::Running { states, rows, page } = &mut self.method else { unreachable!("only a running aggregate") };
        let mut results = Vec::new();
        let mut result_of_row = Vec::with_capacity(ends.len());
        for equal in ends.chunk_by(|a, b| a == b) {
            while *rows < equal[0] {
                let number = partition.pages.partition_point(|info| info.first_row <= *rows) - 1;
                let chunk = match page.take().filter(|(loaded, _)| *loaded == number) {
                    Some((_, chunk)) => chunk,
                    None => outbox.read(&partition.pages[number].page).await?,
                };
                let start = (*rows - partition.first_row_of(number)) as usize;
                let count = (equal[0] - *rows).min((chunk.rows() - start) as u64) as usize;
                let args: Vec<Column> =
                    function.args.iter().map(|&arg| chunk.columns()[arg].slice(start, count)).collect();
                states.add(Groups::One { group: 0, rows: count }, &args)?;
                (*rows, *page) = (*rows + count as u64, Some((number, chunk)));
            }
            result_of_row.resize(result_of_row.len() + equal.len(), results.len() as u32);
            results.push(states.results(0..1)?);
            // Finding a result may take a pass over all rows so far.
            outbox.effort.spend(32 + (*rows / 1024) as usize).await;
        }
        Ok(Column::concat(&results).take(&result_of_row))
    }
}

impl ContextReader<'_> {
    /// The segment with its neighbours, which pages those are, and their layout.
    async fn context(
        &self,
        segment: &Chunk,
        pages: &Range<usize>,
        outbox: &mut Outbox,
    ) -> Result<(Chunk, Range<usize>, Layout)> {
        let partition = self.partition;
        let page_count = self.partition.pages.len();
        let mut margins = [1usize; 2];
        loop {
            let around = pages.start.saturating_sub(margins[0])..page_count.min(pages.end + margins[1]);
            let before = partition.read(around.start..pages.start, outbox).await?;
            let after = partition.read(pages.end..around.end, outbox).await?;
            let first_row: usize = before.iter().map(Chunk::rows).sum();
            let context = Chunk::concat(&[before, vec![segment.clone()], after].concat());
            let layout = Layout::new(&context, &[], &self.window.order_by, &mut outbox.effort).await;
            let rows = first_row..first_row + segment.rows();
            let [touches_start, touches_end] = self.touched_edges(&context, &layout, rows, &mut outbox.effort).await;
            let widens = [touches_start && around.start > 0, touches_end && around.end < page_count];
            if widens == [false; 2] {
                return Ok((context, around, layout));
            }
            margins.iter_mut().zip(widens).for_each(|(margin, widens)| *margin <<= usize::from(widens));
        }
    }

    /// Whether a bound of these rows' frames lies at the start of the context, and whether one lies at its end:
    /// the frame may then go on beyond it.
    async fn touched_edges(
        &self,
        context: &Chunk,
        layout: &Layout,
        rows: Range<usize>,
        effort: &mut Effort,
    ) -> [bool; 2] {
        let counts = |bound: Bound| bound != Bound::Unbounded || self.reads_unbounded;
        let mut edges = Vec::new();
        if counts(self.frame.start) || counts(self.frame.end) {
            let frame = Frame { exclusion: None, ..self.frame };
            let frames = layout.frames(frame, &context.select(&self.function.bounds), effort).await;
            for range in &frames.pieces[0][rows.clone()] {
                edges.extend(counts(frame.start).then_some(range.start));
                edges.extend(counts(frame.end).then_some(range.end));
            }
        }
        let mut touched = [edges.contains(&0), edges.contains(&(layout.rows as u32))];
        if matches!(self.frame.exclusion, Some(Exclusion::Group | Exclusion::Ties)) {
            touched[0] |= layout.peer_starts[1] as usize > rows.start;
            touched[1] |= (layout.peer_starts[layout.peer_starts.len() - 2] as usize) < rows.end;
        }
        touched
    }
}

async fn summarize_pages(
    function: &WindowFunction,
    partition: &SpilledPartition,
    outbox: &mut Outbox,
) -> Result<Vec<Vec<Chunk>>> {
    let mut reach = 0;
    if let WindowKind::Shifted { .. } | WindowKind::NthValue { .. } = function.kind {
        for info in &partition.pages {
            let offsets = outbox.read(&info.page).await?.columns()[function.args[1]].flat();
            reach = offsets.as_slice::<i64>().iter().fold(reach, |most, offset| offset.unsigned_abs().max(most));
        }
    }
    let partials = partials(function);
    let reach = reach.try_into().unwrap_or(usize::MAX);
    let mut summaries = vec![Vec::new(); partials.len()];
    for info in &partition.pages {
        let chunk = outbox.read(&info.page).await?;
        for (partial, summaries) in partials.iter().zip(&mut summaries) {
            summaries.push(partial.summarize(&partial.arguments(function, &chunk), reach, &mut outbox.effort).await?);
        }
    }
    Ok(summaries)
}

/// The frames of a context that starts at row `shift` of `rows`. Unbounded edges take in the summaries around it.
fn widened(frames: &Frames, frame: Frame, shift: usize, rows: usize) -> Frames {
    let last_piece = frames.pieces.len() - 1;
    let widen = |(number, piece): (usize, &Vec<Range<u32>>)| {
        let moved = |range: &Range<u32>| {
            let start = if number == 0 && frame.start == Bound::Unbounded { 0 } else { range.start + shift as u32 };
            let is_open = number == last_piece && frame.end == Bound::Unbounded;
            start..if is_open { rows as u32 } else { range.end + shift as u32 }
        };
        let mut all = vec![0..0; shift];
        all.extend(piece.iter().map(moved));
        all.resize(rows, 0..0);
        all
    };
    Frames { pieces: frames.pieces.iter().enumerate().map(widen).collect() }
}

fn averages(sums: &Column, counts: &Column) -> Column {
    let (totals, nulls) = sums.split_nulls();
    let means = totals.as_slice::<f64>().iter().zip(counts.as_slice::<u64>()).map(|(sum, &count)| sum / count as f64);
    match nulls {
        Some(nulls) => Column::nullable(nulls.clone(), means.collect()),
        None => means.collect(),
    }
}
