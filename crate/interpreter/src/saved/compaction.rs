//! Giving a data file's holes back to the disk, by moving its last columns into them, a few with each write.

use std::cmp::Reverse;

use headrace_columns::slices::{Effort, Sliced};
use headrace_columns::{CompactSort, Result};
use headrace_pipeline::ExecutionContext;
use headrace_storage::{Catalog, DataFile, Vacated};

use super::in_slices;

/// Compaction starts when the holes are this much larger than the columns.
const SLACK_BYTES: u64 = 1 << 20;
/// A write moves no further column once it has moved this much.
const STEP_BYTES: u64 = 8 << 20;
/// A write also stops once this many columns have fitted no hole.
const MAX_MISFITS: usize = 16;

#[derive(Default)]
pub(super) struct Compaction {
    /// The log on the disk refers to these bytes until it is written anew.
    pub vacated: Vec<Vacated>,
    /// The bytes in holes when a step last moved nothing.
    stuck_at: Option<u64>,
}

impl Compaction {
    pub async fn step(&mut self, file: &DataFile, catalog: &Catalog, execution: &ExecutionContext) -> Result<()> {
        let (used, holes) = file.usage();
        let is_stuck = self.stuck_at.is_some_and(|before| before.abs_diff(holes) < SLACK_BYTES);
        if holes <= used + SLACK_BYTES || is_stuck || !self.vacated.is_empty() {
            return Ok(());
        }
        self.stuck_at = Some(holes);
        let parts = catalog.entries().filter_map(|(_, _, entry)| entry.as_table()).flat_map(|table| &table.parts);
        let stored = parts.flat_map(|part| &part.columns).filter_map(|column| Some((column.location()?.bytes, column)));
        let mut last: Vec<_> = stored.filter(|(bytes, _)| bytes.start >= used).collect();
        last.compact_sort_by_key(|(bytes, _)| Reverse(bytes.start));
        last.dedup_by_key(|(bytes, _)| bytes.start);
        let mut moved = 0;
        let mut misfits = 0;
        for (bytes, column) in last {
            if moved >= STEP_BYTES || misfits >= MAX_MISFITS {
                break;
            }
            // Once the column has moved, nothing may fail before its old place is kept.
            self.vacated.reserve(1);
            let column = column.clone();
            match in_slices(Sliced::new(async move { column.move_down(&mut Effort::default()).await }), execution)
                .await?
            {
                Some(vacated) => {
                    self.vacated.push(vacated);
                    (moved, self.stuck_at) = (moved + bytes.end - bytes.start, None);
                }
                None => misfits += 1,
            }
            execution.yield_if_due().await;
        }
        Ok(())
    }
}
