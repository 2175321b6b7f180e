//! How much memory a processor may hold before it spills.

use std::sync::Arc;

use headrace_columns::host::Host;
use headrace_columns::{Chunk, Result, Settings, error};
use headrace_pipeline::memory;

use super::scratch::{Page, Scratch};

/// Buffers are sized as if at least this much were free.
const MIN_ROOM: u64 = 1 << 20;

/// Half of the memory that was free when the query began may be filled. The other half is for vectors that double,
/// for the blocks in flight, and for spilling itself.
#[derive(Clone)]
pub struct Budget {
    host: Arc<dyn Host>,
    room: usize,
    /// The memory in use, caches aside, above which processors spill.
    threshold: u64,
    /// From a `max_bytes_before_external_*` setting, or 0.
    max_bytes: usize,
    max_file_bytes: u64,
}

fn pinned_bytes() -> u64 {
    memory::used().saturating_sub(memory::evictable())
}

impl Budget {
    /// With `max_bytes` above 0, a processor that holds more spills even if memory is free.
    pub fn new(host: Arc<dyn Host>, settings: &Settings, max_bytes: u64) -> Budget {
        let pinned = pinned_bytes();
        let room = memory::limit().unwrap_or(u64::MAX).saturating_sub(pinned).max(MIN_ROOM);
        let [room_bytes, max_bytes] = [room, max_bytes].map(|bytes| bytes.try_into().unwrap_or(usize::MAX));
        let max_file_bytes =
            Some(settings.max_temporary_data_on_disk_size).filter(|&bytes| bytes > 0).unwrap_or(u64::MAX);
        Budget { host, room: room_bytes, threshold: pinned.saturating_add(room / 2), max_bytes, max_file_bytes }
    }

    /// Whether a processor that holds `held` bytes, and will need `upcoming` more to finish, should spill. One with
    /// a small share of the memory never does, as that would free nothing.
    pub(crate) fn is_exceeded(&self, held: usize, upcoming: usize) -> bool {
        let needed = held.saturating_add(upcoming);
        let is_short = || needed >= self.room / 16 && pinned_bytes().saturating_add(upcoming as u64) > self.threshold;
        ((self.max_bytes > 0 && needed > self.max_bytes) || is_short()) && self.host.temporary_file().is_some()
    }

    /// A fraction of the memory that was free.
    pub(crate) fn share(&self, divisor: usize) -> usize {
        self.room / divisor
    }

    /// Like [`Self::share`], but no more than the setting allows, unless that is below `least`.
    pub(crate) fn limited_share(&self, divisor: usize, least: usize) -> usize {
        self.share(divisor).min(if self.max_bytes > 0 { self.max_bytes.max(least) } else { usize::MAX })
    }

    /// Writes chunks to the temporary file in one piece, and gives a page for each.
    pub(crate) fn write(&self, chunks: &[Chunk]) -> Result<Vec<Page>> {
        let file = self.host.temporary_file().ok_or_else(|| error!(LOGICAL_ERROR, "There is no temporary file"))?;
        Scratch::of(file).write(chunks, self.max_file_bytes)
    }
}
