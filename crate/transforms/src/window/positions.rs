//! Window functions of a row's position: ranks, and values from other rows.

use std::ops::Range;

use headrace_columns::slices::{Effort, slices_of};
use headrace_columns::{Column, DataType, Result, bail};

use super::WindowKind;
use super::frames::{Frames, Layout};

/// Where some rows lie in a partition of which they are only a part.
pub(super) struct Place {
    pub first_row: u64,
    /// The number of the first row's run of peers.
    pub first_run: u64,
    /// From the first peer of the first row to the last peer of the last.
    pub peers: Range<u64>,
    pub partition_rows: u64,
}

/// Without a `place`, the layout has whole partitions.
pub(super) async fn rank(kind: &WindowKind, layout: &Layout, place: Option<Place>, effort: &mut Effort) -> Column {
    let mut whole = Vec::<u64>::new();
    let mut shares = Vec::<f64>::new();
    match kind {
        WindowKind::PercentRank | WindowKind::CumeDist => shares.reserve(layout.rows),
        _ => whole.reserve(layout.rows),
    }
    for runs in &layout.partitions {
        let partition = layout.rows_of(runs.clone());
        let rows = partition.len() as u64;
        let entire = Place { first_row: 0, first_run: 0, peers: 0..rows, partition_rows: rows };
        let place = place.as_ref().unwrap_or(&entire);
        let size = place.partition_rows;
        let position_of = |row: usize| place.first_row + (row - partition.start) as u64;
        for run in runs.clone() {
            let peers = layout.rows_of(run..run + 1);
            let positions = position_of(peers.start)..position_of(peers.end);
            let before = if run == runs.start { place.peers.start } else { positions.start };
            let through = if run + 1 == runs.end { place.peers.end } else { positions.end };
            match kind {
                WindowKind::Rank => whole.resize(peers.end, before + 1),
                WindowKind::DenseRank => whole.resize(peers.end, place.first_run + (run - runs.start) as u64 + 1),
                WindowKind::PercentRank => shares.resize(peers.end, before as f64 / (size - 1).max(1) as f64),
                WindowKind::CumeDist => shares.resize(peers.end, through as f64 / size as f64),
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
    let small = rows / tiles;
    let large_tiles = rows % tiles;
    match position.checked_sub(large_tiles * (small + 1)) {
        None => position / (small + 1) + 1,
        Some(beyond) => large_tiles + beyond / small + 1,
    }
}

/// The rows that count, and how many of them lie before each row.
struct Counted {
    /// Both are empty if all rows count.
    rows: Vec<u32>,
    before: Vec<u32>,
}

impl Counted {
    fn new(values: &Column, skips_nulls: bool) -> Counted {
        let mut rows = Vec::new();
        let mut before = Vec::new();
        for row in 0..if skips_nulls { values.len() + 1 } else { 0 } {
            before.push(rows.len() as u32);
            rows.extend((row < values.len() && !values.is_null_at(row)).then_some(row as u32));
        }
        Counted { rows, before }
    }

    fn before(&self, row: u32) -> i64 {
        self.before.get(row as usize).copied().unwrap_or(row).into()
    }

    fn row(&self, number: i64) -> Option<u32> {
        let number = u32::try_from(number).ok()?;
        if self.before.is_empty() { Some(number) } else { self.rows.get(number as usize).copied() }
    }
}

pub(super) async fn shifted(
    args: &[Column],
    forward: bool,
    skips_nulls: bool,
    frames: &Frames,
    effort: &mut Effort,
) -> Column {
    let mut sources = Vec::with_capacity(frames.len());
    let counted = Counted::new(&args[0], skips_nulls);
    for rows in slices_of(0..frames.len()) {
        let offsets = args[1].slice(rows.start, rows.len()).flat();
        for (&offset, row) in offsets.as_slice::<i64>().iter().zip(rows.start as u32..) {
            let source = match if forward { offset } else { offset.saturating_neg() } {
                0 => Some(row),
                ahead @ 1.. => counted.row(counted.before(row + 1).saturating_add(ahead - 1)),
                behind => counted.row(counted.before(row) + behind),
            };
            let is_in_frame = |source: &u32| frames.of(row as usize).any(|piece| piece.contains(source));
            sources.push(source.filter(is_in_frame).unwrap_or(frames.len() as u32 + row));
        }
        effort.spend(rows.len()).await;
    }
    let cut = |column: &Column| -> Vec<Column> {
        slices_of(0..frames.len()).map(|rows| column.slice(rows.start, rows.len())).collect()
    };
    let choices = Column::concat_in_slices(&[cut(&args[0]), cut(&args[2])].concat(), effort).await;
    choices.take_in_slices(&sources, effort).await
}

pub(super) fn nth_value(
    args: &[Column],
    from_last: bool,
    skips_nulls: bool,
    frames: &Frames,
    result_type: &DataType,
) -> Result<Column> {
    let positions = args[1].flat();
    let counted = Counted::new(&args[0], skips_nulls);
    let source_of = |(row, &position): (usize, &i64)| {
        if position <= 0 {
            bail!(BAD_ARGUMENTS, "The position of nth_value must be above 0, and it is {position}");
        }
        let mut pieces = frames.of(row);
        let mut skipped = position - 1;
        while let Some(piece) = if from_last { pieces.next_back() } else { pieces.next() } {
            let first = counted.before(piece.start);
            let end = counted.before(piece.end);
            if skipped < end - first {
                return Ok(counted
                    .row(if from_last { end - 1 - skipped } else { first + skipped })
                    .unwrap_or(Column::NO_ROW));
            }
            skipped -= end - first;
        }
        Ok(Column::NO_ROW)
    };
    let sources: Vec<u32> = positions.as_slice::<i64>().iter().enumerate().map(source_of).collect::<Result<_>>()?;
    Ok(args[0].take_or_default(&sources, result_type))
}
