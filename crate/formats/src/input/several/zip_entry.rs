//! An entry of a ZIP archive as a file. It is inflated as it is read, and from its start again if a read goes back.

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use flate2::{Crc, Decompress, FlushDecompress};
use headrace_columns::host::{File, PendingRead};
use headrace_columns::{Result, bail};
use headrace_pipeline::lock;

use super::zip::{Entry, damaged, number_at};
use crate::input::bytes::fetch;

const STORED: u16 = 0;
const DEFLATED: u16 = 8;
const LOCAL_HEADER_BYTES: usize = 30;
const MOST_FETCHED_BYTES: usize = 256 << 10;
/// A read that ends before this offset only sniffs the head. Its inflater is dropped, since starting again costs less
/// than keeping it.
pub(in crate::input) const LEAST_KEPT_OFFSET: u64 = 512 << 10;
/// A query may read one entry at several places at once, as in a join with itself.
const MOST_CURSORS: usize = 4;

pub(in crate::input) fn open(archive: Arc<dyn File>, entry: Entry) -> Result<Arc<dyn File>> {
    let Entry { name, method, .. } = &entry;
    if entry.is_encrypted {
        bail!(NOT_IMPLEMENTED, "{name} in the ZIP archive is protected by a password: unpack it first");
    }
    if ![STORED, DEFLATED].contains(method) {
        bail!(
            NOT_IMPLEMENTED,
            "{name} in the ZIP archive is compressed by method {method}, and only deflate can be read"
        );
    }
    Ok(Arc::new(EntryFile(Arc::new(Shared { archive, entry, cursors: Mutex::default() }))))
}

struct EntryFile(Arc<Shared>);

struct Shared {
    archive: Arc<dyn File>,
    entry: Entry,
    /// Where earlier reads stopped.
    cursors: Mutex<Vec<Cursor>>,
}

struct Cursor {
    /// How many bytes of the entry it has given.
    offset: u64,
    /// The range of the archive that is still to be fetched.
    unfetched: std::ops::Range<u64>,
    fetched: Vec<u8>,
    taken: usize,
    inflater: Option<Decompress>,
    checksum: Crc,
}

impl Shared {
    async fn cursor_before(&self, offset: u64) -> Result<Cursor> {
        {
            let mut cursors = lock(&self.cursors);
            let nearest =
                (0..cursors.len()).filter(|&at| cursors[at].offset <= offset).max_by_key(|&at| cursors[at].offset);
            if let Some(nearest) = nearest {
                return Ok(cursors.remove(nearest));
            }
        }
        let header = fetch(&self.archive, self.entry.offset, LOCAL_HEADER_BYTES).await?;
        if !header.starts_with(b"PK\x03\x04") {
            return Err(damaged("an entry is not where the directory says"));
        }
        let start =
            self.entry.offset + LOCAL_HEADER_BYTES as u64 + number_at(&header, 26, 2) + number_at(&header, 28, 2);
        Ok(Cursor {
            offset: 0,
            unfetched: start..start.saturating_add(self.entry.compressed_size),
            fetched: Vec::new(),
            taken: 0,
            inflater: (self.entry.method == DEFLATED).then(|| Decompress::new(false)),
            checksum: Crc::new(),
        })
    }

    async fn fill(&self, cursor: &mut Cursor, out: &mut [u8]) -> Result<()> {
        let mut filled = 0;
        while filled < out.len() {
            if cursor.taken == cursor.fetched.len() {
                let wanted = out.len().clamp(1 << 10, MOST_FETCHED_BYTES) as u64;
                let length = wanted.min(cursor.unfetched.end - cursor.unfetched.start) as usize;
                (cursor.fetched, cursor.taken) = (fetch(&self.archive, cursor.unfetched.start, length).await?, 0);
                cursor.unfetched.start += cursor.fetched.len() as u64;
            }
            let (taken, written) = cursor.decode(&mut out[filled..])?;
            if taken == 0 && written == 0 {
                return Err(damaged("an entry is shorter than the directory says"));
            }
            cursor.taken += taken;
            filled += written;
        }
        cursor.checksum.update(out);
        cursor.offset += out.len() as u64;
        if cursor.offset == self.entry.size && cursor.checksum.sum() != self.entry.checksum {
            return Err(damaged("an entry does not match its checksum"));
        }
        Ok(())
    }

    async fn read(self: Arc<Self>, offset: u64, length: usize) -> Result<Vec<u8>> {
        let offset = offset.min(self.entry.size);
        let mut cursor = self.cursor_before(offset).await?;
        let mut bytes = Vec::new();
        while cursor.offset < offset {
            bytes.resize((offset - cursor.offset).min(MOST_FETCHED_BYTES as u64) as usize, 0);
            self.fill(&mut cursor, &mut bytes).await?;
        }
        bytes.resize((self.entry.size - offset).min(length as u64) as usize, 0);
        self.fill(&mut cursor, &mut bytes).await?;
        if (LEAST_KEPT_OFFSET..self.entry.size).contains(&cursor.offset) {
            let mut cursors = lock(&self.cursors);
            cursors.insert(0, cursor);
            cursors.truncate(MOST_CURSORS);
        }
        Ok(bytes)
    }
}

impl Cursor {
    /// How many bytes it took, and how many it wrote.
    fn decode(&mut self, out: &mut [u8]) -> Result<(usize, usize)> {
        let input = &self.fetched[self.taken..];
        let Some(inflater) = &mut self.inflater else {
            let length = input.len().min(out.len());
            out[..length].copy_from_slice(&input[..length]);
            return Ok((length, length));
        };
        let taken = inflater.total_in();
        let written = inflater.total_out();
        inflater.decompress(input, out, FlushDecompress::None).map_err(|_| damaged("an entry cannot be inflated"))?;
        Ok(((inflater.total_in() - taken) as usize, (inflater.total_out() - written) as usize))
    }
}

impl File for EntryFile {
    fn size(&self) -> u64 {
        self.0.entry.size
    }

    /// It begins at its first poll, so reads that were started ahead follow on from each other.
    fn read(&self, offset: u64, length: usize) -> Box<dyn PendingRead> {
        Box::new(EntryRead(Box::pin(self.0.clone().read(offset, length))))
    }
}

struct EntryRead(Pin<Box<dyn Future<Output = Result<Vec<u8>>> + Send>>);

impl PendingRead for EntryRead {
    fn poll(&mut self, context: &mut Context<'_>) -> Poll<Result<Vec<u8>>> {
        self.0.as_mut().poll(context)
    }
}
