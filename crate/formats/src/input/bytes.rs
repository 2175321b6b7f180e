//! A file from start to end: fetched ahead, decompressed, and if it is text, decoded and cut between rows.

use std::cell::Cell;
use std::collections::VecDeque;
use std::future::poll_fn;

use std::sync::Arc;

use headrace_columns::host::{File, PendingRead, UNKNOWN_SIZE};
use headrace_columns::{Result, Settings, bail, error};

use super::Source;
use super::decoding::{Decoder, decoder_for};
use super::inflating::{Inflater, inflater_for};
use super::memory_file::FinishedRead;

pub(super) const PIECE_BYTES: usize = 1 << 20;

/// Reads are answered only between the time slices of the engine's thread, so enough of them are kept in flight to feed
/// a whole slice.
const READS_AHEAD: usize = 8;

const STREAM_HEAD_BYTES: usize = 256 << 10;
/// The newest bytes of a stream are held back, so that its last lines come together with its end, as those of a file do.
const STREAM_TAIL_BYTES: usize = 16 << 10;

/// Waits for a read of `length` bytes that lie inside the file.
pub(super) async fn finish(mut read: Box<dyn PendingRead>, length: usize) -> Result<Vec<u8>> {
    let bytes = poll_fn(|context| read.poll(context)).await?;
    if bytes.len() != length {
        bail!(CANNOT_READ_ALL_DATA, "The file is shorter than it was, or than it says");
    }
    Ok(bytes)
}

fn clamped(file: &Arc<dyn File>, offset: u64, length: usize) -> usize {
    file.size().saturating_sub(offset).min(length as u64) as usize
}

/// A range, which is cut short at the end of the file.
pub(super) async fn fetch(file: &Arc<dyn File>, offset: u64, length: usize) -> Result<Vec<u8>> {
    match clamped(file, offset, length) {
        0 => Ok(Vec::new()),
        length if file.size() == UNKNOWN_SIZE => {
            let mut bytes = Vec::new();
            while bytes.len() < length {
                let more = arrived(file, offset + bytes.len() as u64, length - bytes.len()).await?;
                if more.is_empty() {
                    break;
                }
                bytes.extend(more);
            }
            Ok(bytes)
        }
        length => finish(file.read(offset, length), length).await,
    }
}

/// What a stream has of a range. It is empty only at the stream's end.
async fn arrived(file: &Arc<dyn File>, offset: u64, most: usize) -> Result<Vec<u8>> {
    let mut read = file.read(offset, most);
    poll_fn(|context| read.poll(context)).await
}

/// Waits for the end of a stream, and finds it by bisection.
pub(super) async fn final_size(file: &Arc<dyn File>) -> Result<u64> {
    let mut least = 0;
    let mut most = 1 << 48;
    while least < most {
        let middle = least + (most - least) / 2;
        if arrived(file, middle, 1).await?.is_empty() {
            most = middle;
        } else {
            least = middle + 1;
        }
    }
    Ok(least)
}

pub(super) struct ByteStream {
    file: Arc<dyn File>,
    /// The size. A stream's is set when its end is reached.
    size: u64,
    offset: u64,
    ahead: VecDeque<(Box<dyn PendingRead>, usize)>,
    inflater: Option<Box<dyn Inflater>>,
    /// Fetched, and not yet decompressed.
    compressed: Vec<u8>,
    is_text: bool,
    /// It is chosen when the text begins.
    decoder: Option<Box<dyn Decoder>>,
    /// The start of a row whose end has not been fetched.
    carried: Vec<u8>,
    /// The line breaks in the rows that have been given.
    lines: u64,
    reported: u64,
    decompressed: u64,
    settings: Arc<Settings>,
}

/// Whole rows of text.
pub(super) struct Rows {
    pub text: Vec<u8>,
    /// The offset of the first row that has not been parsed.
    pub start: usize,
    /// An offset in the text, and the number in the file of its line.
    known_line: Cell<(usize, u64)>,
}

impl Rows {
    /// The number of the line at an offset. Offsets must not decrease from call to call.
    pub fn line_at(&self, offset: usize) -> u64 {
        let (counted, line) = self.known_line.get();
        let line = line + count_lines(&self.text[counted..offset]);
        self.known_line.set((offset, line));
        line
    }
}

fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}

impl ByteStream {
    pub fn binary(source: &Source) -> ByteStream {
        let file = source.file.clone();
        let settings = source.settings.clone();
        ByteStream {
            size: file.size(),
            file,
            offset: 0,
            ahead: Default::default(),
            inflater: Default::default(),
            compressed: Default::default(),
            is_text: false,
            decoder: Default::default(),
            carried: Default::default(),
            lines: 0,
            reported: 0,
            decompressed: 0,
            settings,
        }
    }

    pub fn text(source: &Source) -> Result<ByteStream> {
        let label = &source.settings.input_format_encoding;
        let is_text = label != "binary";
        if is_text {
            // A wrong label fails even for an empty file.
            decoder_for(label, &[])?;
        }
        Ok(ByteStream { is_text, ..ByteStream::binary(source) })
    }

    pub fn is_at_end(&self) -> bool {
        self.offset == self.size && self.compressed.is_empty()
    }

    /// The bytes of the file that have been fetched since the last call.
    pub fn take_progress(&mut self) -> u64 {
        self.offset - std::mem::replace(&mut self.reported, self.offset)
    }

    fn requested(&self) -> u64 {
        self.offset + self.ahead.iter().map(|read| read.1 as u64).sum::<u64>()
    }

    fn start_read(&self, wanted: usize) -> (Box<dyn PendingRead>, usize) {
        let offset = self.requested();
        let length = clamped(&self.file, offset, wanted);
        (self.file.read(offset, length), length)
    }

    /// The head of a stream is waited for in full, so that what is inferred does not depend on timing. After that,
    /// whatever has arrived is parsed.
    async fn next_of_stream(&mut self, wanted: usize) -> Result<Vec<u8>> {
        if self.offset < STREAM_HEAD_BYTES as u64 || wanted < PIECE_BYTES {
            let wanted = wanted.min(STREAM_HEAD_BYTES);
            let bytes = fetch(&self.file, self.offset, wanted).await?;
            if bytes.len() < wanted {
                self.size = self.offset + bytes.len() as u64;
            }
            return Ok(bytes);
        }
        let mut bytes = arrived(&self.file, self.offset, READS_AHEAD * wanted).await?;
        if bytes.len() <= STREAM_TAIL_BYTES {
            bytes = fetch(&self.file, self.offset, STREAM_TAIL_BYTES + 1).await?;
        }
        match bytes.len().checked_sub(STREAM_TAIL_BYTES) {
            Some(length @ 1..) => bytes.truncate(length),
            _ => self.size = self.offset + bytes.len() as u64,
        }
        for piece in bytes.chunks(wanted).skip(1) {
            self.ahead.push_back((Box::new(FinishedRead(piece.to_vec())), piece.len()));
        }
        bytes.truncate(wanted);
        Ok(bytes)
    }

    async fn next_fetched(&mut self, wanted: usize) -> Result<Vec<u8>> {
        let is_stream = self.file.size() == UNKNOWN_SIZE;
        let bytes = if is_stream && self.ahead.is_empty() {
            self.next_of_stream(wanted).await?
        } else {
            let (read, length) = self.ahead.pop_front().unwrap_or_else(|| self.start_read(wanted));
            finish(read, length).await?
        };
        if self.offset == 0 {
            self.inflater = inflater_for(&bytes)?;
        }
        self.offset += bytes.len() as u64;
        // A smaller read is a look at the head.
        while !is_stream && wanted >= PIECE_BYTES && self.ahead.len() < READS_AHEAD && self.requested() < self.size {
            self.ahead.push_back(self.start_read(wanted));
        }
        Ok(bytes)
    }

    async fn next_plain(&mut self, wanted: usize) -> Result<Vec<u8>> {
        if self.compressed.is_empty() {
            self.compressed = self.next_fetched(wanted).await?;
        }
        let Some(inflater) = &mut self.inflater else { return Ok(std::mem::take(&mut self.compressed)) };
        let (taken, plain) = inflater
            .run(&self.compressed, wanted, self.offset == self.size)
            .map_err(|problem| error!(CANNOT_DECOMPRESS, "The compressed file is damaged or cut short: {problem}"))?;
        self.compressed.drain(..taken);
        self.decompressed += plain.len() as u64;
        let most = self.settings.input_format_max_decompressed_bytes;
        if self.decompressed > most {
            bail!(
                TOO_MANY_BYTES,
                "The file expands to more than {most} bytes, which is input_format_max_decompressed_bytes"
            );
        }
        Ok(plain)
    }

    /// Appends about `wanted` bytes, and some unless the file has ended.
    pub async fn append(&mut self, wanted: usize, out: &mut Vec<u8>) -> Result<()> {
        let start = out.len();
        while out.len() == start && !self.is_at_end() {
            let plain = self.next_plain(wanted).await?;
            let is_last = self.is_at_end();
            if self.is_text && self.decoder.is_none() && !plain.is_empty() {
                self.decoder = Some(decoder_for(&self.settings.input_format_encoding, &plain)?);
            }
            let Some(decoder) = &mut self.decoder else {
                out.extend_from_slice(&plain);
                continue;
            };
            if let Err(encoding) = decoder.append(&plain, is_last, out) {
                bail!(
                    INCORRECT_DATA,
                    "Line {} is not {encoding}. Name the file's encoding, such as 'windows-1252', with the option `encoding` \
                     (in SQL, the setting input_format_encoding)",
                    self.lines + count_lines(out) + 1
                );
            }
        }
        Ok(())
    }

    pub async fn next(&mut self, wanted: usize) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        self.append(wanted, &mut bytes).await?;
        Ok(Some(bytes).filter(|bytes| !bytes.is_empty()))
    }

    /// `whole_rows` gives the length of the rows at the start of a text that goes on after its end.
    pub async fn next_rows(
        &mut self,
        wanted: usize,
        whole_rows: &(dyn Fn(&[u8]) -> usize + Sync),
    ) -> Result<Option<Rows>> {
        let mut text = std::mem::take(&mut self.carried);
        let mut is_one_row = false;
        loop {
            let most = self.settings.input_format_max_row_bytes;
            if text.len() as u64 > most && is_one_row {
                bail!(
                    TOO_MANY_BYTES,
                    "The row on line {} has more than {most} bytes, which is input_format_max_row_bytes. Is a quote left open?",
                    self.lines + 1
                );
            }
            // An incomplete row is scanned again only once the text has doubled, which keeps the total work linear.
            let enough = (2 * text.len() as u64).min(most.saturating_add(1)).max(1) as usize;
            while text.len() < enough && !self.is_at_end() {
                self.append(wanted, &mut text).await?;
            }
            let end = if self.is_at_end() { text.len() } else { whole_rows(&text) };
            if end > 0 {
                self.carried = text.split_off(end);
                let first_line = self.lines + 1;
                self.lines += count_lines(&text);
                return Ok(Some(Rows { text, start: 0, known_line: Cell::new((0, first_line)) }));
            }
            if self.is_at_end() {
                return Ok(None);
            }
            is_one_row = true;
        }
    }

    /// Drops the first bytes.
    pub async fn skip(&mut self, length: usize, wanted: usize) -> Result<()> {
        let mut text = Vec::new();
        while text.len() < length && !self.is_at_end() {
            self.append(wanted, &mut text).await?;
        }
        self.carried = text.split_off(length.min(text.len()));
        self.lines = count_lines(&text);
        Ok(())
    }

    /// At least `length` bytes from the start, unless the file is shorter, and whether they are all of it.
    pub async fn head(mut self, length: usize) -> Result<(Vec<u8>, bool)> {
        let mut text = Vec::new();
        while text.len() < length && !self.is_at_end() {
            self.append(length.min(PIECE_BYTES), &mut text).await?;
        }
        Ok((text, self.is_at_end()))
    }
}
