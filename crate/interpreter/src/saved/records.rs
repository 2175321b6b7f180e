//! The frame of a file: its header, and checksummed, compressed records.

use headrace_columns::host::DiskFile;
use headrace_columns::{Error, Result, bail, error};

use crate::Event;
use crate::call::Outbox;

const MAGIC: &[u8; 8] = b"HEADRACE";
pub(super) const VERSION: u32 = 2;
pub(super) const MARK_OFFSET: u64 = 24;
pub(super) const HEADER_BYTES: u64 = 36;
/// The checksum, the kind, the stored length and the plain length.
const FRAME_BYTES: usize = 13;
const MIN_COMPRESSED_BYTES: usize = 128;
const READ_AHEAD_BYTES: usize = 64 << 10;
const WRITE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Values = 1,
    Commit = 2,
}

pub(super) fn damaged(how: &str) -> Error {
    error!(CORRUPTED_DATA, "The saved database is damaged: {how}")
}

fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

fn unsealed(bytes: &[u8]) -> Option<&[u8]> {
    let (content, checksum) = bytes.split_last_chunk()?;
    (crc32fast::hash(content) == u32::from_le_bytes(*checksum)).then_some(content)
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// Says that the file was once flushed with this length, so less than that is damage and not a write cut short.
pub(super) fn mark(length: u64) -> Vec<u8> {
    sealed(length.to_le_bytes().into())
}

pub(super) struct FileHeader {
    pub version: u32,
    /// 0 for a saved file. Of a store's two files, the higher is the newer.
    pub generation: u64,
    pub marked_length: Option<u64>,
}

impl FileHeader {
    /// Whether a log that is shorter than a header may be the torn start of one that this version began.
    pub fn may_be_torn(file: &dyn DiskFile) -> Result<bool> {
        let mut bytes = vec![0; file.size()?.min(HEADER_BYTES) as usize];
        file.read(0, &mut bytes)?;
        Ok(bytes.get(MAGIC.len()) == Some(&(VERSION as u8)))
    }

    pub fn read(file: &dyn DiskFile) -> Result<FileHeader> {
        let mut bytes = vec![0; file.size()?.min(HEADER_BYTES) as usize];
        file.read(0, &mut bytes)?;
        if !bytes.starts_with(MAGIC) {
            bail!(CORRUPTED_DATA, "This is not a database that Headrace saved");
        }
        let parts =
            if bytes.len() as u64 == HEADER_BYTES { bytes.split_at_checked(MARK_OFFSET as usize) } else { None };
        let (fixed, mark) = parts
            .and_then(|(fixed, mark)| Some((unsealed(fixed)?, mark)))
            .ok_or_else(|| damaged("its header is not whole"))?;
        let version = little_endian(&fixed[8..12]);
        if !(1..=VERSION.into()).contains(&version) {
            bail!(
                UNKNOWN_FORMAT_VERSION,
                "The database was saved by a newer Headrace, in version {version} of the format: this one reads up to {VERSION}"
            );
        }
        Ok(FileHeader {
            version: version as u32,
            generation: little_endian(&fixed[12..]),
            marked_length: unsealed(mark).map(little_endian),
        })
    }
}

pub(super) struct Record {
    pub kind: Kind,
    /// Where the next one starts.
    pub end: u64,
    plain_length: usize,
    stored: Vec<u8>,
}

/// Reads ahead, since a log has many short records.
pub(super) struct RecordReader<'a> {
    file: &'a dyn DiskFile,
    size: u64,
    /// Where `window` is in the file.
    start: u64,
    window: Vec<u8>,
}

impl RecordReader<'_> {
    /// It reads nothing beyond `size`.
    pub fn new(file: &dyn DiskFile, size: u64) -> RecordReader<'_> {
        RecordReader { file, size, start: 0, window: Vec::new() }
    }

    fn bytes(&mut self, offset: u64, length: usize) -> Result<&[u8]> {
        if offset < self.start || offset + length as u64 > self.start + self.window.len() as u64 {
            let mut window = vec![0; (self.size - offset).min(length.max(READ_AHEAD_BYTES) as u64) as usize];
            self.file.read(offset, &mut window)?;
            (self.start, self.window) = (offset, window);
        }
        Ok(&self.window[(offset - self.start) as usize..][..length])
    }

    /// `None` if the file has no whole record there.
    pub fn record(&mut self, offset: u64) -> Result<Option<Record>> {
        let start = offset.saturating_add(FRAME_BYTES as u64);
        if start > self.size {
            return Ok(None);
        }
        let frame = self.bytes(offset, FRAME_BYTES)?.to_vec();
        let end = start + little_endian(&frame[5..9]);
        let kind = [Kind::Values, Kind::Commit].into_iter().find(|kind| *kind as u8 == frame[4]);
        if end > self.size {
            return Ok(None);
        }
        let Some(kind) = kind else { return Ok(None) };
        let stored = self.bytes(start, (end - start) as usize)?.to_vec();
        let is_whole = u64::from(checksum(&frame[4..], &stored)) == little_endian(&frame[..4]);
        Ok(is_whole.then(|| Record { kind, end, plain_length: little_endian(&frame[9..]) as usize, stored }))
    }
}

impl Record {
    pub fn into_content(self) -> Result<Vec<u8>> {
        if self.stored.len() == self.plain_length {
            return Ok(self.stored);
        }
        zstd::bulk::decompress(&self.stored, self.plain_length).map_err(|_| damaged("a record does not decompress"))
    }
}

fn checksum(frame: &[u8], stored: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(frame);
    hasher.update(stored);
    hasher.finalize()
}

pub(super) enum Target<'a> {
    File(&'a dyn DiskFile),
    Caller(&'a Outbox),
}

pub(super) struct RecordWriter<'a> {
    target: Target<'a>,
    /// Where `pending` goes.
    offset: u64,
    pending: Vec<u8>,
}

impl RecordWriter<'_> {
    pub fn at(target: Target<'_>, offset: u64) -> RecordWriter<'_> {
        RecordWriter { target, offset, pending: Vec::new() }
    }

    pub fn with_header(target: Target<'_>, generation: u64) -> RecordWriter<'_> {
        let fixed = sealed([&MAGIC[..], &VERSION.to_le_bytes(), &generation.to_le_bytes()].concat());
        RecordWriter { target, offset: 0, pending: [fixed, mark(0)].concat() }
    }

    pub fn position(&self) -> u64 {
        self.offset + self.pending.len() as u64
    }

    pub async fn write(&mut self, kind: Kind, content: &[u8]) -> Result<()> {
        let compressed = (content.len() >= MIN_COMPRESSED_BYTES).then(|| zstd::bulk::compress(content, 1)).transpose();
        let compressed = compressed.map_err(|problem| error!(MEMORY_LIMIT_EXCEEDED, "Cannot compress: {problem}"))?;
        let stored = compressed.as_deref().filter(|bytes| bytes.len() < content.len()).unwrap_or(content);
        let frame =
            [&[kind as u8][..], &(stored.len() as u32).to_le_bytes(), &(content.len() as u32).to_le_bytes()].concat();
        for bytes in [&checksum(&frame, stored).to_le_bytes()[..], &frame, stored] {
            self.pending.extend_from_slice(bytes);
        }
        if kind == Kind::Commit || self.pending.len() >= WRITE_BYTES {
            let offset = self.offset;
            let bytes = std::mem::take(&mut self.pending);
            self.offset += bytes.len() as u64;
            match self.target {
                Target::File(file) => file.write(offset, &bytes)?,
                Target::Caller(outbox) => outbox.send(Event::Bytes(bytes)).await,
            }
        }
        Ok(())
    }
}
