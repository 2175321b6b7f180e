//! Window functions of a row's position: ranks, and values from other rows.

use headrace_columns::slices::{Effort, slices_of};
use headrace_columns::{Column, DataType, Result, bail};

use super::WindowKind;
use super::frames::{Frames, Layout};

pub(super) async fn rank(kind: &WindowKind, layout: &Layout, effort: &mut Effort) -> Column {
    let (mut whole, mut shares) = (Vec::<u64>::new(), Vec::<f64>::new());
    match kind {
        WindowKind::PercentRank | WindowKind::CumeDist => shares.reserve(layout.rows),
        _ => whole.reserve(layout.rows),
    }
    for runs in &layout.partitions {
        let partition = layout.rows_of(runs.clone());
        let size = partition.len() as u64;
        for run in runs.clone() {
            let peers = layout.rows_of(run..run + 1);
            let positions = (peers.start - partition.start) as u64..(peers.end - partition.start) as u64;
            match kind {
                WindowKind::Rank => whole.resize(peers.end, positions.start + 1),
                WindowKind::DenseRank => whole.resize(peers.end, (run - runs.start) as u64 + 1),
                WindowKind::PercentRank => shares.resize(peers.end, positions.start as f64 / (size - 1).max(1) as f64),
                WindowKind::CumeDist => shares.resize(peers.end, positions.end as f64 / size as f64),
                WindowKind::Ntile(tiles) => whole.extend(positions.map(|position| tile_of(position, size, *tiles))),
                _ => whole.extend(positions.map(|position| position + 1)),
            }
            effort.spend(peers.len()).await;
        }
    }
    if shares.is_empty() { whole.into() } else { shares.into() }
}

/// The first tiles take one row more than the rest.
fn tile_of(position: u64, rows: u64, tiles: u64) -> u64 {
    let (small, large_tiles) = (rows / tiles, rows % tiles);
    match position.checked_sub(large_tiles * (small + 1)) {
        None => position / (small + 1) + 1,
        Some(beyond) => large_tiles + beyond / small + 1,
    }
}

pub(super) async fn shifted(args: &[Column], forward: bool, frames: &Frames, effort: &mut Effort) -> Result<Column> {
    let mut sources = Vec::with_capacity(frames.len());
    for rows in slices_of(0..frames.len()) {
        let offsets = args[1].slice(rows.start, rows.len()).flat();
        for ((frame, &offset), row) in
            frames[rows.clone()].iter().zip(offsets.as_slice::<i64>()).zip(rows.start as i64..)
        {
            if offset < 0 {
                bail!(BAD_ARGUMENTS, "The offset of lag and lead must not be negative, and it is {offset}");
            }
            let source = u32::try_from(if forward { row.saturating_add(offset) } else { row - offset }).ok();
            sources.push(source.filter(|source| frame.contains(source)).unwrap_or(frames.len() as u32 + row as u32));
        }
        effort.spend(rows.len()).await;
    }
    let cut = |column: &Column| -> Vec<Column> {
        slices_of(0..frames.len()).map(|rows| column.slice(rows.start, rows.len())).collect()
    };
    let choices = Column::concat_in_slices(&[cut(&args[0]), cut(&args[2])].concat(), effort).await;
    Ok(choices.take_in_slices(&sources, effort).await)
}

pub(super) fn nth_value(args: &[Column], frames: &Frames, result_type: &DataType) -> Result<Column> {
    let positions = args[1].flat();
    let source_of = |(frame, &position): (&std::ops::Range<u32>, &i64)| match position {
        ..=0 => bail!(BAD_ARGUMENTS, "The position of nth_value must be above 0, and it is {position}"),
        _ if position > frame.len() as i64 => Ok(Column::NO_ROW),
        _ => Ok(frame.start + position as u32 - 1),
    };
    let sources: Vec<u32> = frames.iter().zip(positions.as_slice::<i64>()).map(source_of).collect::<Result<_>>()?;
    Ok(args[0].take_or_default(&sources, result_type))
}
