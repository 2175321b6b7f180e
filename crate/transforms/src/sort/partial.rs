//! Sorting within one stream. Every chunk that it gives is a sorted run.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use headrace_columns::sort::compare_by_keys;
use headrace_columns::{Chunk, Result};
use headrace_filters::Boundary;
use headrace_pipeline::Transform;

use super::{SortDescription, run_starts, sorted};

/// A run is this many blocks long.
const RUN_BLOCKS: usize = 4;
/// Merging from the temporary file holds a page of each run, so those runs are longer.
const SPILLED_RUN_BLOCKS: usize = 16;
/// What sorting takes for a row beside its values.
const BYTES_PER_ROW: usize = 16;

pub(super) struct PartialSortingTransform {
    description: Arc<SortDescription>,
    /// The limit, if it is small enough to sort the best rows again and again.
    top: Option<usize>,
    chunks: Vec<Chunk>,
    rows: usize,
    bytes: usize,
    max_run_bytes: usize,
    has_spilled: Arc<AtomicBool>,
    /// The last of this stream's best rows.
    worst: Option<Chunk>,
    has_enough: bool,
    has_finished: bool,
}

impl PartialSortingTransform {
    pub fn new(
        description: Arc<SortDescription>,
        streams: usize,
        has_spilled: Arc<AtomicBool>,
    ) -> PartialSortingTransform {
        let top = description.limit.filter(|&limit| limit <= 1 << 16).map(|limit| limit.max(1));
        PartialSortingTransform {
            max_run_bytes: description.budget.limited_share(16 * streams, 1),
            description,
            top,
            chunks: Vec::new(),
            rows: 0,
            bytes: 0,
            has_spilled,
            worst: None,
            has_enough: false,
            has_finished: false,
        }
    }

    fn keep_best(&mut self, limit: usize) {
        let best = sorted(&self.chunks, &self.description.keys, Some(limit));
        let first_key = self.description.keys[0];
        let worst = best.slice(limit - 1, 1);
        self.description.boundary.tighten(worst.columns()[first_key.column].clone(), first_key.order);
        (self.chunks, self.rows, self.worst) = (vec![best], limit, Some(worst));
    }

    /// Whether no row after this one can beat those kept.
    fn is_past_the_best(&self, chunk: &Chunk) -> bool {
        let SortDescription { keys, sorted_prefix, .. } = &*self.description;
        *sorted_prefix > 0
            && self.worst.as_ref().is_some_and(|worst| {
                let order =
                    compare_by_keys(&keys[..*sorted_prefix], chunk.columns(), chunk.rows() - 1, worst.columns(), 0);
                order.is_gt() || (order.is_eq() && *sorted_prefix == keys.len())
            })
    }
}

impl Transform for PartialSortingTransform {
    fn name(&self) -> &'static str {
        "PartialSortingTransform"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        let first_key = self.description.keys[0];
        let candidates = match self.description.boundary.get() {
            Some(bound) => chunk.filter(&Boundary::mask(
                &chunk.columns()[first_key.column],
                &bound,
                first_key.order,
                self.description.keys.len() > 1,
            )),
            None => chunk.clone(),
        };
        self.rows += candidates.rows();
        self.bytes = self.bytes.saturating_add(candidates.flat_size() + BYTES_PER_ROW * candidates.rows());
        self.chunks.extend(Some(candidates).filter(|candidates| !candidates.is_empty()));
        let is_eager = self.worst.is_none() || self.description.sorted_prefix > 0;
        if let Some(limit) = self.top.filter(|&limit| self.rows >= if is_eager { limit } else { 2 * limit }) {
            self.keep_best(limit);
            self.has_enough = self.is_past_the_best(&chunk);
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.has_finished = true;
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        let blocks = if self.has_spilled.load(Relaxed) { SPILLED_RUN_BLOCKS } else { RUN_BLOCKS };
        let is_long = self.rows >= blocks * self.description.block_rows.max(64) || self.bytes >= self.max_run_bytes;
        let is_full = self.top.is_none() && is_long;
        if self.rows == 0 || !(is_full || self.has_finished) {
            return Ok(None);
        }
        (self.rows, self.bytes) = (0, 0);
        let SortDescription { keys, limit, limit_by, .. } = &*self.description;
        let run = sorted(&std::mem::take(&mut self.chunks), keys, *limit);
        let Some((prefix, rows)) = *limit_by else { return Ok(Some(run)) };
        let columns: Vec<usize> = keys[..prefix].iter().map(|key| key.column).collect();
        let mut place = 0;
        let is_needed = |is_start: u8| {
            place = if is_start == 1 { 0 } else { place + 1 };
            u8::from(place < rows)
        };
        Ok(Some(
            run.filter(&run_starts(&run.select(&columns), run.rows()).into_iter().map(is_needed).collect::<Vec<u8>>()),
        ))
    }

    fn has_enough(&self) -> bool {
        self.has_enough
    }
}
