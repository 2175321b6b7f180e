//! The ranges of a Parquet file that have been fetched, as the library's reader wants them.

use bytes::{Buf, Bytes};
use headrace_columns::Result;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

/// The parts of the file that one row group's reader will ask for, with their offsets.
#[derive(Clone)]
pub(super) struct Fetched(pub Vec<(u64, Bytes)>);

impl Fetched {
    pub fn size(&self) -> u64 {
        self.0.iter().map(|(_, bytes)| bytes.len() as u64).sum()
    }

    fn from(&self, start: u64) -> Result<Bytes, ParquetError> {
        let part = self.0.iter().rfind(|(offset, bytes)| (*offset..=offset + bytes.len() as u64).contains(&start));
        part.map(|(offset, bytes)| bytes.slice((start - offset) as usize..)).ok_or_else(outside)
    }
}

fn outside() -> ParquetError {
    ParquetError::EOF("a page lies outside its column".into())
}

impl Length for Fetched {
    fn len(&self) -> u64 {
        self.0.last().map_or(0, |(offset, bytes)| offset + bytes.len() as u64)
    }
}

impl ChunkReader for Fetched {
    type T = bytes::buf::Reader<Bytes>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        self.from(start).map(Buf::reader)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        Some(self.from(start)?).filter(|rest| rest.len() >= length).map(|rest| rest.slice(..length)).ok_or_else(outside)
    }
}
