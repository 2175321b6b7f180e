//! The file that holds a persistent database's columns, and which of its bytes are free.
//!
//! The free space is not stored: it is what no column has claimed. An extent is free again when its column is dropped,
//! so whoever commits must keep the columns that the disk's catalog refers to.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use headrace_columns::host::DiskFile;
use headrace_columns::{Error, Result, error, modules};
use headrace_pipeline::lock;
use headrace_pipeline::memory::without_limit;

const HEADER: &[u8; 8] = b"HEADDATA";
const HEADER_BYTES: u64 = HEADER.len() as u64;

pub(crate) fn damaged(how: &str) -> Error {
    error!(CORRUPTED_DATA, "The table's data on the disk is damaged: {how}")
}

pub struct DataFile {
    file: Arc<dyn DiskFile>,
    space: Mutex<Space>,
    needs_flush: AtomicBool,
}

#[derive(Default)]
struct Space {
    /// The end of each hole, by its start. No hole touches another, or `end`.
    holes: BTreeMap<u64, u64>,
    /// Where the last extent ends.
    end: u64,
    used: u64,
    /// The file is no longer than this.
    length: u64,
    may_truncate: bool,
}

/// A range of the file, which is reserved until this is dropped.
pub(crate) struct Extent {
    pub file: Arc<DataFile>,
    pub range: Range<u64>,
}

impl Space {
    /// Reserves a range. Returns false unless all of it was free.
    fn take(&mut self, range: &Range<u64>) -> bool {
        let around = match self.holes.range(..=range.start).next_back() {
            _ if range.start >= self.end => std::mem::replace(&mut self.end, range.end)..range.end,
            Some((&start, &end)) if range.end <= end => start..end,
            _ => return false,
        };
        self.holes.remove(&around.start);
        for rest in [around.start..range.start, range.end..around.end].into_iter().filter(|rest| !rest.is_empty()) {
            self.holes.insert(rest.start, rest.end);
        }
        self.used += range.end - range.start;
        true
    }

    fn give_back(&mut self, Range { mut start, end }: Range<u64>) {
        self.used -= end - start;
        if let Some((&before, _)) = self.holes.range(..start).next_back().filter(|hole| *hole.1 == start) {
            self.holes.remove(&before);
            start = before;
        }
        match self.holes.remove(&end).unwrap_or(end) {
            end if end == self.end => self.end = start,
            end => _ = self.holes.insert(start, end),
        }
    }

    fn first_hole(&self, length: u64) -> Option<u64> {
        self.holes.iter().find(|(start, end)| *end - *start >= length).map(|(&start, _)| start)
    }
}

impl DataFile {
    pub fn new(file: Arc<dyn DiskFile>) -> Result<Arc<DataFile>> {
        let space = Space { end: HEADER_BYTES, length: file.size()?, ..Space::default() };
        Ok(Arc::new(DataFile { file, space: Mutex::new(space), needs_flush: AtomicBool::new(false) }))
    }

    /// The file is empty until its database has a log, so that a lost log can be told from a new database.
    pub fn is_empty(&self) -> bool {
        lock(&self.space).length == 0
    }

    /// Writes the file's header. The database must have a log by then.
    pub fn write_header(&self) -> Result<()> {
        if lock(&self.space).length < HEADER_BYTES {
            self.write(0, HEADER)?;
            self.flush()?;
            lock(&self.space).length = HEADER_BYTES;
        }
        Ok(())
    }

    /// Whether the file is cut to its last extent from now on. It must not be while the database opens or closes, when
    /// not all of its columns are there to claim theirs.
    pub fn allow_truncation(&self, is_allowed: bool) {
        let mut space = lock(&self.space);
        space.may_truncate = is_allowed;
        self.truncate(&mut space);
    }

    /// After a failure the file is only longer than it need be.
    fn truncate(&self, space: &mut Space) {
        if space.may_truncate && space.length > space.end && without_limit(|| self.file.truncate(space.end)).is_ok() {
            space.length = space.end;
        }
    }

    /// The bytes in extents, and those in the holes between them.
    pub fn usage(&self) -> (u64, u64) {
        let space = lock(&self.space);
        (space.used, space.end - HEADER_BYTES - space.used)
    }

    /// Makes all that was written durable.
    pub fn flush(&self) -> Result<()> {
        if !self.needs_flush.swap(false, SeqCst) {
            return Ok(());
        }
        without_limit(|| self.file.flush()).inspect_err(|_| self.needs_flush.store(true, SeqCst))
    }

    /// Reserves the extent of a column that is in the file already.
    pub(crate) fn claim(self: &Arc<DataFile>, range: Range<u64>) -> Result<Extent> {
        match !range.is_empty() && without_limit(|| lock(&self.space).take(&range)) {
            true => Ok(Extent { file: self.clone(), range }),
            false => Err(damaged("two columns overlap")),
        }
    }

    /// Extents of these lengths, end to end in the first hole that they fit, or else at the end of the file.
    pub(crate) fn allocate(self: &Arc<DataFile>, lengths: &[u64]) -> Vec<Extent> {
        without_limit(|| {
            let mut space = lock(&self.space);
            let total = lengths.iter().sum();
            let mut end = space.first_hole(total).unwrap_or(space.end);
            space.take(&(end..end + total));
            space.length = space.length.max(space.end);
            let next = |length: &u64| {
                end += length;
                Extent { file: self.clone(), range: end - length..end }
            };
            lengths.iter().map(next).collect()
        })
    }

    /// An extent as long as this one and nearer to the start, if there is room.
    pub(crate) fn allocate_before(self: &Arc<DataFile>, other: &Range<u64>) -> Option<Extent> {
        without_limit(|| {
            let (mut space, length) = (lock(&self.space), other.end - other.start);
            let start = space.first_hole(length).filter(|&start| start < other.start)?;
            space.take(&(start..start + length));
            Some(Extent { file: self.clone(), range: start..start + length })
        })
    }

    pub(crate) fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.file.write(offset, bytes)?;
        self.needs_flush.store(true, SeqCst);
        Ok(())
    }

    pub(crate) fn read(&self, offset: u64, into: &mut [u8]) -> Result<()> {
        self.file.read(offset, into).map_err(|error| match self.file.size() {
            Ok(size) if size < offset + into.len() as u64 => damaged("its file is cut short"),
            _ => error,
        })
    }
}

impl Drop for Extent {
    fn drop(&mut self) {
        modules::Storage::run(|| {
            without_limit(|| {
                let mut space = lock(&self.file.space);
                space.give_back(self.range.clone());
                self.file.truncate(&mut space);
            })
        });
    }
}
