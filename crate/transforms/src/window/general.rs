//! Any aggregate over frames, in the cheapest way that it allows.

use std::ops::Range;
use std::sync::Arc;

use headrace_columns::slices::{Effort, SLICE_ROWS, slices_of};
use headrace_columns::{Column, Result};
use headrace_functions::aggregate::{AggregateFunction, AggregateStates, Groups};

use super::aggregates::SHORT_FRAME;
use super::frames::Frames;
use super::segment_tree::{SegmentTree, sliced};

/// The rows that one pass over many frames gathers.
const BATCH_ROWS: usize = 1 << 16;
/// A call to an aggregate allocates, and so takes as long as this many rows do.
const EFFORT_OF_CALL: usize = 32;

pub(super) async fn aggregate(
    function: &dyn AggregateFunction,
    args: &[Column],
    frames: &Frames,
    effort: &mut Effort,
) -> Result<Column> {
    // The rows of all the frames that differ from the one before, and of those that do more than grow.
    let mut in_new_frames = 0;
    let mut in_moved_frames = 0;
    for piece in &frames.pieces {
        for pair in piece.windows(2).filter(|pair| pair[0] != pair[1] || frames.pieces.len() > 1) {
            in_new_frames += pair[1].len() as u64;
            if pair[0].start != pair[1].start || frames.pieces.len() > 1 {
                in_moved_frames += pair[1].len() as u64;
            }
        }
    }
    let few = frames.len() as u64 * SHORT_FRAME as u64;
    if in_new_frames > few / 4
        && let Some(states) = function.over_frames(&Arc::new(frames.clone()))
    {
        return slide(states, args, frames.len(), effort).await;
    }
    if in_moved_frames > few
        && let Some(tree) = SegmentTree::build(function, args, frames, effort).await?
    {
        return tree.results(frames, effort).await;
    }
    frame_by_frame(function, args, frames, effort).await
}

async fn slide(
    mut states: Box<dyn AggregateStates>,
    args: &[Column],
    rows: usize,
    effort: &mut Effort,
) -> Result<Column> {
    for slice in slices_of(0..rows) {
        states.add(Groups::Many(&Vec::from_iter(slice.start as u32..slice.end as u32)), &sliced(args, &slice))?;
        effort.spend(slice.len()).await;
    }
    let mut results = Vec::new();
    let step = SLICE_ROWS / 16;
    for start in (0..rows).step_by(step) {
        results.push(states.results(start..rows.min(start + step))?);
        effort.spend(SLICE_ROWS).await;
    }
    Ok(Column::concat_in_slices(&results, effort).await)
}

/// Equal frames are computed once, and a frame that only grows keeps its state.
async fn frame_by_frame(
    function: &dyn AggregateFunction,
    args: &[Column],
    frames: &Frames,
    effort: &mut Effort,
) -> Result<Column> {
    let [frames] = &frames.pieces[..] else { return aggregate_pieces(function, args, frames, effort).await };
    let mut distinct: Vec<Range<u32>> = Vec::new();
    let mut number_of_row = Vec::with_capacity(frames.len());
    for frame in frames {
        if distinct.last() != Some(frame) {
            distinct.push(frame.clone());
        }
        number_of_row.push(distinct.len() as u32 - 1);
    }
    let mut results = Vec::new();
    let mut rest = &distinct[..];
    while let Some(first) = rest.first() {
        let growing =
            1 + rest.windows(2).take_while(|pair| pair[1].start == first.start && pair[1].end >= pair[0].end).count();
        if growing > SHORT_FRAME {
            let mut states = function.new_states();
            states.grow(1);
            let mut end = first.start as usize;
            for frame in &rest[..growing] {
                let rows = frame.end as usize - end;
                if rows > 0 {
                    states.add(Groups::One { group: 0, rows }, &sliced(args, &(end..end + rows)))?;
                }
                let result = states.results(0..1)?;
                // Finding the result may take a pass over the whole frame, as for a median.
                effort.spend(EFFORT_OF_CALL + rows + frame.len() / 16 + result.byte_size() / 16).await;
                results.push(result);
                end += rows;
            }
            rest = &rest[growing..];
            continue;
        }
        let batch =
            aggregate_batch(function, args, &mut rest.iter().map(|frame| frame.clone().collect()), effort).await?;
        rest = &rest[batch.len()..];
        results.push(batch);
    }
    Ok(Column::concat_in_slices(&results, effort).await.take_in_slices(&number_of_row, effort).await)
}

async fn aggregate_pieces(
    function: &dyn AggregateFunction,
    args: &[Column],
    frames: &Frames,
    effort: &mut Effort,
) -> Result<Column> {
    let mut results = Vec::new();
    let mut rows = 0..frames.len();
    while !rows.is_empty() {
        let frames = &mut rows.by_ref().map(|row| frames.of(row).flatten().collect());
        results.push(aggregate_batch(function, args, frames, effort).await?);
    }
    Ok(Column::concat_in_slices(&results, effort).await)
}

/// Takes as many frames, each a list of rows, as one pass can gather, and gives their results.
async fn aggregate_batch(
    function: &dyn AggregateFunction,
    args: &[Column],
    frames: &mut (dyn Iterator<Item = Vec<u32>> + Send),
    effort: &mut Effort,
) -> Result<Column> {
    let mut rows = Vec::new();
    let mut groups = Vec::new();
    let mut count = 0;
    while rows.len() < BATCH_ROWS
        && let Some(frame) = frames.next()
    {
        rows.extend(frame);
        groups.resize(rows.len(), count as u32);
        count += 1;
    }
    let mut states = function.new_states();
    states.grow(count);
    if !rows.is_empty() {
        states.add(Groups::Many(&groups), &args.iter().map(|arg| arg.take(&rows)).collect::<Vec<_>>())?;
    }
    effort.spend(count + 2 * rows.len()).await;
    states.results(0..count)
}
