//! A partition that does not fit in memory. It lies in the temporary file as pages.

use std::ops::Range;

use headrace_columns::slices::{Effort, at_once};
use headrace_columns::{Chunk, Column, Result};

use super::frames::Layout;
use super::{Window, WindowKind, positions};
use crate::spill::{Outbox, Page};

const MAX_PAGE_ROWS: usize = 1 << 13;

/// Where a page lies in the partition, and among its runs of peers.
pub(super) struct PageInfo {
    pub page: Page,
    pub first_row: u64,
    /// The first row of the first run of peers that it has rows of, and that run's number.
    peers_start: u64,
    first_run: u64,
    /// The rows of that run that are in the page.
    leading_peers: usize,
}

#[derive(Default)]
pub(super) struct SpilledPartition {
    pub pages: Vec<PageInfo>,
    pub rows: u64,
    pub last_row: Chunk,
    /// The first row of the last run of peers, and how many runs there are.
    last_peers_start: u64,
    runs: u64,
}

impl SpilledPartition {
    pub fn add(&mut self, chunk: &Chunk, window: &Window) -> Result<()> {
        let fitting_rows = window.budget.share(256) / (chunk.flat_size() / chunk.rows()).max(1);
        // Pages start small, so that a partition that spills early has several.
        let page_rows = ((self.rows + chunk.rows() as u64) / 32).min(MAX_PAGE_ROWS.min(fitting_rows) as u64).max(1);
        let page_at = |start: usize| chunk.slice(start, (page_rows as usize).min(chunk.rows() - start));
        let pieces: Vec<Chunk> = (0..chunk.rows()).step_by(page_rows as usize).map(page_at).collect();
        for (page, piece) in window.budget.write(&pieces)?.into_iter().zip(&pieces) {
            let starts = at_once(Layout::new(piece, &[], &window.order_by, &mut Effort::default())).peer_starts;
            if self.rows == 0 || !window.are_peers(&self.last_row, 0, piece, 0) {
                (self.last_peers_start, self.runs) = (self.rows, self.runs + 1);
            }
            let peers_start = self.last_peers_start;
            let first_run = self.runs - 1;
            let leading_peers = starts[1] as usize;
            self.pages.push(PageInfo { page, first_row: self.rows, peers_start, first_run, leading_peers });
            if let [_, .., last_start, _] = starts[..] {
                self.last_peers_start = self.rows + u64::from(last_start);
                self.runs += starts.len() as u64 - 2;
            }
            self.rows += piece.rows() as u64;
            self.last_row = piece.slice(piece.rows() - 1, 1);
        }
        Ok(())
    }

    pub fn first_row_of(&self, page: usize) -> u64 {
        self.pages.get(page).map_or(self.rows, |info| info.first_row)
    }

    pub async fn read(&self, pages: Range<usize>, outbox: &mut Outbox) -> Result<Vec<Chunk>> {
        let mut chunks = Vec::with_capacity(pages.len());
        for info in &self.pages[pages] {
            chunks.push(outbox.read(&info.page).await?);
        }
        Ok(chunks)
    }

    /// Where the run of peers ends that has the last row before this page.
    fn peers_end_at(&self, page: usize) -> u64 {
        let later = &self.pages[page..];
        let boundary = self.first_row_of(page);
        let continuing = later.partition_point(|info| info.peers_start < boundary);
        later[..continuing].last().map_or(boundary, |info| info.first_row + info.leading_peers as u64)
    }

    pub async fn rank(&self, kind: &WindowKind, pages: &Range<usize>, layout: &Layout, effort: &mut Effort) -> Column {
        let first = &self.pages[pages.start];
        let place = positions::Place {
            first_row: first.first_row,
            first_run: first.first_run,
            peers: first.peers_start..self.peers_end_at(pages.end),
            partition_rows: self.rows,
        };
        positions::rank(kind, layout, Some(place), effort).await
    }
}
