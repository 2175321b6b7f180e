//! Bytes that the engine already holds, such as an INSERT's inline data, as a file.

use std::task::{Context, Poll};

use headrace_columns::Result;
use headrace_columns::host::{File, PendingRead};

pub struct MemoryFile(Vec<u8>);

impl MemoryFile {
    pub fn new(bytes: Vec<u8>) -> MemoryFile {
        MemoryFile(bytes)
    }
}

impl File for MemoryFile {
    fn size(&self) -> u64 {
        self.0.len() as u64
    }

    fn read(&self, offset: u64, length: usize) -> Box<dyn PendingRead> {
        let rest = &self.0[offset.min(self.size()) as usize..];
        Box::new(FinishedRead(rest[..length.min(rest.len())].to_vec()))
    }
}

pub(super) struct FinishedRead(pub Vec<u8>);

impl PendingRead for FinishedRead {
    fn poll(&mut self, _context: &mut Context<'_>) -> Poll<Result<Vec<u8>>> {
        Poll::Ready(Ok(std::mem::take(&mut self.0)))
    }
}
