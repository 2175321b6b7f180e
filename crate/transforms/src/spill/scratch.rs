//! Space in the temporary file, which all running queries share.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, Weak};

use headrace_columns::allocation_failure::without_limit;
use headrace_columns::host::DiskFile;
use headrace_columns::{Chunk, Result, bail, raw};
use headrace_pipeline::lock;

pub(super) struct Scratch {
    file: Arc<dyn DiskFile>,
    space: Mutex<Space>,
}

#[derive(Default)]
struct Space {
    /// The length of each gap below `end`, by its start.
    gaps: BTreeMap<u64, u64>,
    end: u64,
}

impl Space {
    fn allocate(&mut self, length: u64) -> u64 {
        let Some((&start, &gap)) = self.gaps.iter().find(|&(_, &gap)| gap >= length) else {
            self.end += length;
            return self.end - length;
        };
        self.gaps.remove(&start);
        if gap > length {
            self.gaps.insert(start + length, gap - length);
        }
        start
    }

    fn free(&mut self, Range { mut start, mut end }: Range<u64>) {
        end += self.gaps.remove(&end).unwrap_or(0);
        if let Some((&before, &gap)) = self.gaps.range(..start).next_back()
            && before + gap == start
        {
            self.gaps.remove(&before);
            start = before;
        }
        if end == self.end {
            self.end = start;
        } else {
            self.gaps.insert(start, end - start);
        }
    }
}

/// A range of the file, which is free again once all its pages are dropped.
struct Extent {
    scratch: Arc<Scratch>,
    range: Range<u64>,
}

impl Drop for Extent {
    fn drop(&mut self) {
        without_limit(|| {
            let mut space = lock(&self.scratch.space);
            space.free(self.range.clone());
            if space.end == 0 {
                // If this fails, the file only stays larger than it need be.
                _ = self.scratch.file.truncate(0);
            }
        });
    }
}

/// A chunk in the temporary file.
#[derive(Clone)]
pub(crate) struct Page {
    extent: Arc<Extent>,
    offset: u64,
    pub bytes: usize,
    pub rows: usize,
}

impl Page {
    pub fn read(&self) -> Result<Chunk> {
        raw::read_chunk(self.bytes, |into| self.extent.scratch.file.read(self.offset, into))
    }
}

impl Scratch {
    pub fn of(file: Arc<dyn DiskFile>) -> Arc<Scratch> {
        static IN_USE: Mutex<Vec<Weak<Scratch>>> = Mutex::new(Vec::new());
        without_limit(|| {
            let mut in_use = lock(&IN_USE);
            in_use.retain(|scratch| scratch.strong_count() > 0);
            let found = in_use.iter().filter_map(Weak::upgrade).find(|scratch| Arc::ptr_eq(&scratch.file, &file));
            found.unwrap_or_else(|| {
                let scratch = Arc::new(Scratch { file, space: Mutex::default() });
                in_use.push(Arc::downgrade(&scratch));
                scratch
            })
        })
    }

    pub fn write(self: Arc<Self>, chunks: &[Chunk], max_file_bytes: u64) -> Result<Vec<Page>> {
        if chunks.is_empty() {
            return Ok(Vec::new());
        }
        let room_for = |chunk: &Chunk| chunk.flat_size() + 96 * (chunk.columns().len() + 1);
        let mut bytes = Vec::with_capacity(chunks.iter().map(room_for).sum());
        let mut ranges = Vec::with_capacity(chunks.len());
        for chunk in chunks {
            let start = bytes.len();
            raw::write_chunk(chunk, &mut bytes);
            ranges.push(start..bytes.len());
        }
        let extent = without_limit(|| {
            let start = lock(&self.space).allocate(bytes.len() as u64);
            Arc::new(Extent { scratch: self.clone(), range: start..start + bytes.len() as u64 })
        });
        if extent.range.end > max_file_bytes {
            bail!(
                NOT_ENOUGH_SPACE,
                "The query would spill more than the {max_file_bytes} bytes of max_temporary_data_on_disk_size"
            );
        }
        self.file.write(extent.range.start, &bytes)?;
        let page_of = |(chunk, range): (&Chunk, Range<usize>)| Page {
            extent: extent.clone(),
            offset: extent.range.start + range.start as u64,
            bytes: range.len(),
            rows: chunk.rows(),
        };
        Ok(chunks.iter().zip(ranges).map(page_of).collect())
    }
}
