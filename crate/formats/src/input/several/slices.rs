//! Files that are made of parts of other files, and reading the starts of many files at once.

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use headrace_columns::host::{File, PendingRead, UNKNOWN_SIZE};
use headrace_columns::{Result, bail};

use super::Member;
use crate::input::bytes::{fetch, finish};

/// The host answers between time slices, so reads are started in batches.
pub(super) const READS_AT_ONCE: usize = 64;

/// The first bytes of each file. There are none where the read fails: opening the file then says why.
pub(super) async fn fetch_heads(members: &[Member], wanted: fn(&Member) -> usize) -> Vec<Vec<u8>> {
    let start = |member: &Member| {
        let length = member.file.size().min(wanted(member) as u64) as usize;
        (length, (length > 0 && member.file.size() != UNKNOWN_SIZE).then(|| member.file.read(0, length)))
    };
    let reads: Vec<_> = members.iter().map(start).collect();
    let mut heads = Vec::new();
    for (member, (length, read)) in members.iter().zip(reads) {
        let head = match read {
            Some(read) => finish(read, length).await,
            None => fetch(&member.file, 0, length).await,
        };
        heads.push(head.unwrap_or_default());
    }
    heads
}

/// A range of a file.
#[derive(Clone)]
pub struct FileSlice {
    file: Arc<dyn File>,
    start: u64,
    size: u64,
}

impl FileSlice {
    pub fn new(file: Arc<dyn File>, start: u64, size: u64) -> FileSlice {
        FileSlice { file, start, size }
    }
}

impl File for FileSlice {
    fn size(&self) -> u64 {
        self.size
    }

    fn read(&self, offset: u64, length: usize) -> Box<dyn PendingRead> {
        let offset = offset.min(self.size);
        self.file.read(self.start + offset, (self.size - offset).min(length as u64) as usize)
    }
}

/// Slices, one after another.
#[derive(Default)]
pub(super) struct Concatenation {
    /// Each with the offset at which it starts.
    slices: Vec<(u64, FileSlice)>,
    size: u64,
}

impl Concatenation {
    pub fn push(&mut self, slice: FileSlice) {
        let start = self.size;
        self.size += slice.size;
        self.slices.push((start, slice));
    }
}

impl File for Concatenation {
    fn size(&self) -> u64 {
        self.size
    }

    fn read(&self, offset: u64, length: usize) -> Box<dyn PendingRead> {
        let end = offset.saturating_add(length as u64).min(self.size);
        let first = self.slices.partition_point(|(start, slice)| start + slice.size <= offset);
        let start_read = |(start, slice): &(u64, FileSlice)| {
            let from = offset.saturating_sub(*start);
            let length = ((end - start).min(slice.size) - from) as usize;
            (slice.read(from, length), length)
        };
        let reads = self.slices[first..].iter().take_while(|(start, _)| *start < end).map(start_read).collect();
        Box::new(ConcatenatedRead { reads, bytes: Vec::with_capacity(end.saturating_sub(offset) as usize) })
    }
}

struct ConcatenatedRead {
    reads: VecDeque<(Box<dyn PendingRead>, usize)>,
    bytes: Vec<u8>,
}

impl PendingRead for ConcatenatedRead {
    fn poll(&mut self, context: &mut Context<'_>) -> Poll<Result<Vec<u8>>> {
        while let Some((read, length)) = self.reads.front_mut() {
            let bytes = ready!(read.poll(context))?;
            check_length(&bytes, *length)?;
            self.bytes.extend(bytes);
            self.reads.pop_front();
        }
        Poll::Ready(Ok(std::mem::take(&mut self.bytes)))
    }
}

fn check_length(bytes: &[u8], length: usize) -> Result<()> {
    if bytes.len() != length {
        bail!(CANNOT_READ_ALL_DATA, "A file is shorter than it was");
    }
    Ok(())
}
