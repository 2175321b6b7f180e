//! Merging sorted runs that lie in the temporary file, each as a row of pages.
//!
//! Pages are read in the order of their first rows. All rows that sort before the first row of the next page are then
//! in memory, and make the next range. So each page is read once, and each run holds at most one.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use headrace_columns::sort::{SortKey, sort_permutation};
use headrace_columns::{Chunk, CompactSort, Result};

use super::{SortDescription, partition_point};
use crate::spill::Page;

/// The merge holds about this share of all rows.
const PAGES_PER_RUN: usize = 256;
const MAX_SMALL_PAGE_BYTES: usize = 32 << 10;

#[derive(Default)]
pub(super) struct SpilledRuns {
    /// With the number of its run.
    pages: Vec<(usize, Page)>,
    /// The keys of each page's first row, in a chunk for each run.
    first_keys: Vec<Chunk>,
}

impl SpilledRuns {
    pub fn add(&mut self, run: &Chunk, description: &SortDescription) -> Result<()> {
        let least_bytes = description.budget.limited_share(1 << 13, 1).min(MAX_SMALL_PAGE_BYTES);
        let page_rows = run.rows().div_ceil((run.flat_size() / least_bytes).clamp(1, PAGES_PER_RUN));
        let starts: Vec<u32> = (0..run.rows() as u32).step_by(page_rows).collect();
        let page_at = |&start: &u32| run.slice(start as usize, page_rows.min(run.rows() - start as usize));
        let pages = description.budget.write(&starts.iter().map(page_at).collect::<Vec<_>>())?;
        self.pages.extend(pages.into_iter().map(|page| (self.first_keys.len(), page)));
        let keys = description.keys.iter().map(|key| run.columns()[key.column].take(&starts).flat());
        self.first_keys.push(Chunk::new(keys.collect(), starts.len()));
        Ok(())
    }
}

struct UnreadPage {
    run: usize,
    page: Page,
    /// The row of `first_keys` that has the keys of its first row.
    key_row: usize,
}

/// Cuts the runs into ranges of keys, one after another.
pub(super) struct RangeCutter {
    description: Arc<SortDescription>,
    /// In the order of their first rows.
    unread: VecDeque<UnreadPage>,
    first_keys: Chunk,
    /// For each run, the rows that were read and belong to a later range.
    remainders: Vec<Chunk>,
    /// Ranges that were cut before their threads asked for them.
    ready: HashMap<usize, Vec<Chunk>>,
    ranges_cut: usize,
}

impl RangeCutter {
    pub fn new(description: Arc<SortDescription>, runs: SpilledRuns) -> RangeCutter {
        let first_keys = Chunk::concat(&runs.first_keys);
        let keys: Vec<SortKey> =
            description.keys.iter().enumerate().map(|(column, key)| SortKey { column, ..*key }).collect();
        let order = sort_permutation(first_keys.columns(), &keys, first_keys.rows(), None);
        let unread = order.into_iter().map(|row| {
            let (run, page) = runs.pages[row as usize].clone();
            UnreadPage { run, page, key_row: row as usize }
        });
        let remainders = vec![Chunk::default(); runs.first_keys.len()];
        RangeCutter {
            description,
            unread: unread.collect(),
            first_keys,
            remainders,
            ready: HashMap::new(),
            ranges_cut: 0,
        }
    }

    /// The sorted pieces of a range, in the order of their runs, or none past the last range.
    pub fn take(&mut self, range: usize) -> Result<Option<Vec<Chunk>>> {
        while self.ranges_cut <= range && !self.unread.is_empty() {
            let pieces = self.cut()?;
            self.ready.insert(self.ranges_cut, pieces);
            self.ranges_cut += 1;
        }
        Ok(self.ready.remove(&range))
    }

    fn cut(&mut self) -> Result<Vec<Chunk>> {
        let most_rows = 2 * self.description.block_rows;
        let most_bytes = self.description.budget.share(128);
        let mut pieces = Vec::new();
        let mut rows = 0;
        let mut bytes = 0;
        while rows < most_rows
            && bytes < most_bytes
            && let Some(UnreadPage { run, page, .. }) = self.unread.pop_front()
        {
            pieces.push((run, std::mem::replace(&mut self.remainders[run], page.read()?)));
            (rows, bytes) = (rows + page.rows, bytes + page.bytes);
        }
        for (run, rest) in self.remainders.iter_mut().enumerate().filter(|(_, rest)| !rest.is_empty()) {
            let end =
                self.unread.front().map_or(rest.rows(), |&UnreadPage { run: next_run, key_row: next_row, .. }| {
                    // Equal rows come in the order of their runs.
                    partition_point(0..rest.rows(), |row| {
                        let keys = self.description.keys.iter().zip(self.first_keys.columns());
                        let mut orders =
                            keys.map(|(key, next)| key.order.compare(&rest.columns()[key.column], row, next, next_row));
                        orders.find(|order| order.is_ne()).unwrap_or(run.cmp(&next_run)).is_le()
                    })
                });
            if end > 0 {
                pieces.push((run, rest.slice(0, end)));
                *rest = if end == rest.rows() { Chunk::default() } else { rest.slice(end, rest.rows() - end) };
            }
        }
        pieces.compact_sort_by_key(|&(run, _)| run);
        Ok(pieces.into_iter().map(|(_, piece)| piece).filter(|piece| !piece.is_empty()).collect())
    }
}
