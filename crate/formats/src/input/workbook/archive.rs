//! The ZIP archive that a workbook is: its directory, and each part as it expands, piece by piece.

use std::sync::Arc;

use flate2::{Crc, Decompress, FlushDecompress, Status};
use headrace_columns::host::File;
use headrace_columns::{Error, Result, bail, error};

use super::xml::{Event, read_events};
use crate::input::bytes::{PIECE_BYTES, fetch};
use crate::input::{Source, pause};

/// The end record, the locator of its 64-bit form, and the longest comment.
const TAIL_BYTES: u64 = 22 + 20 + u16::MAX as u64;
/// A part may have this size whatever the size of the file.
const ALWAYS_ALLOWED_BYTES: u64 = 64 << 20;
/// A few milliseconds' worth of XML.
const SLICE_BYTES: usize = 256 << 10;
/// Far more than the longest text that a cell can hold.
const MOST_TOKEN_BYTES: usize = 4 << 20;

struct Part {
    /// In lower case.
    name: String,
    is_deflated: bool,
    is_readable: bool,
    checksum: u32,
    stored_size: u64,
    size: u64,
    offset: u64,
}

pub(super) struct Archive {
    file: Arc<dyn File>,
    parts: Vec<Part>,
    most_bytes: u64,
    /// The setting that `most_bytes` comes from.
    limit_name: &'static str,
}

pub(super) fn damaged(problem: &str) -> Error {
    error!(INCORRECT_DATA, "The workbook is damaged or cut short: {problem}")
}

/// A little-endian number.
fn number(bytes: &[u8], at: usize, width: usize) -> Option<u64> {
    Some(bytes.get(at..at + width)?.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
}

/// Takes one entry off the directory.
fn take_part(directory: &mut &[u8]) -> Option<Part> {
    let entry = directory.split_off(..46).filter(|entry| entry.starts_with(b"PK\x01\x02"))?;
    let name = directory.split_off(..number(entry, 28, 2)? as usize)?;
    let mut extras = directory.split_off(..number(entry, 30, 2)? as usize)?;
    directory.split_off(..number(entry, 32, 2)? as usize)?;
    let mut sizes = [number(entry, 24, 4)?, number(entry, 20, 4)?, number(entry, 42, 4)?];
    while let Some(header) = extras.split_off(..4)
        && let Some(mut extra) = extras.split_off(..number(header, 2, 2)? as usize)
    {
        // ZIP64 has here each number that did not fit.
        for size in sizes.iter_mut().filter(|size| header.starts_with(&[1, 0]) && **size == u64::from(u32::MAX)) {
            *size = number(extra.split_off(..8)?, 0, 8)?;
        }
    }
    let (is_encrypted, method) = (entry[8] & 1 != 0, number(entry, 10, 2)?);
    let [size, stored_size, offset] = sizes;
    Some(Part {
        name: String::from_utf8_lossy(name).replace('\\', "/").to_lowercase(),
        is_deflated: method == 8,
        is_readable: !is_encrypted && matches!(method, 0 | 8),
        checksum: number(entry, 16, 4)? as u32,
        stored_size,
        size,
        offset,
    })
}

async fn fetch_directory(file: &Arc<dyn File>) -> Result<Vec<u8>> {
    let missing =
        || error!(INCORRECT_DATA, "The file does not end as a workbook does: it is of another format, or cut short");
    let tail = fetch(file, file.size().saturating_sub(TAIL_BYTES), TAIL_BYTES as usize).await?;
    let end = memchr::memmem::rfind(&tail, b"PK\x05\x06").ok_or_else(missing)?;
    let place = match end.checked_sub(20).filter(|&locator| tail[locator..].starts_with(b"PK\x06\x07")) {
        Some(locator) => {
            let record = fetch(file, number(&tail, locator + 8, 8).ok_or_else(missing)?, 56).await?;
            number(&record, 40, 8).zip(number(&record, 48, 8))
        }
        None => number(&tail, end + 12, 4).zip(number(&tail, end + 16, 4)),
    };
    let (length, offset) = place.filter(|&(length, _)| length <= file.size()).ok_or_else(missing)?;
    fetch(file, offset, length as usize).await
}

impl Archive {
    pub async fn open(source: &Source) -> Result<Archive> {
        let (file, settings) = (source.file.clone(), &source.settings);
        let directory = fetch_directory(&file).await?;
        let (mut rest, mut parts) = (&directory[..], Vec::new());
        while !rest.is_empty() {
            parts.push(take_part(&mut rest).ok_or_else(|| damaged("its list of parts cannot be read"))?);
        }
        let by_ratio = file.size().saturating_mul(settings.input_format_xlsx_max_expansion).max(ALWAYS_ALLOWED_BYTES);
        let (most_bytes, limit_name) = (by_ratio, "input_format_xlsx_max_expansion")
            .min((settings.input_format_max_decompressed_bytes, "input_format_max_decompressed_bytes"));
        Ok(Archive { file, parts, most_bytes, limit_name })
    }

    fn part(&self, name: &str) -> Option<&Part> {
        let name = name.to_lowercase();
        self.parts.iter().find(|part| part.name.trim_start_matches('/') == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.part(name).is_some()
    }

    pub fn check_size(&self, bytes: u64) -> Result<()> {
        if bytes > self.most_bytes {
            bail!(
                TOO_MANY_BYTES,
                "The workbook expands to more than the {} bytes that {} allows",
                self.most_bytes,
                self.limit_name
            );
        }
        Ok(())
    }

    /// Calls `visit` with all the XML of a part, and pauses between slices of it.
    pub async fn read_xml(&self, name: &str, visit: &mut (dyn FnMut(Event<'_>) -> Result<()> + Send)) -> Result<()> {
        let part = self.part(name).ok_or_else(|| damaged(&format!("it has no part {name}")))?;
        if !part.is_readable {
            bail!(NOT_IMPLEMENTED, "The workbook is encrypted, or compressed with another method than deflate");
        }
        self.check_size(part.size)?;
        let header = fetch(&self.file, part.offset, 30).await?;
        let lengths = number(&header, 26, 2).zip(number(&header, 28, 2)).filter(|_| header.starts_with(b"PK\x03\x04"));
        let (name_length, extra_length) = lengths.ok_or_else(|| damaged("a part is not where it is listed"))?;
        let (mut offset, mut left) = (part.offset + 30 + name_length + extra_length, part.stored_size);
        let (mut inflater, mut checksum, mut expanded) = (Decompress::new(false), Crc::new(), 0);
        let (mut stored, mut taken, mut xml) = (Vec::new(), 0, Vec::new());
        loop {
            if taken == stored.len() && left > 0 {
                (stored, taken) = (fetch(&self.file, offset, left.min(PIECE_BYTES as u64) as usize).await?, 0);
                (offset, left) = (offset + stored.len() as u64, left - stored.len() as u64);
            }
            let (start, input) = (xml.len(), &stored[taken..]);
            let (step, has_ended) = if part.is_deflated {
                xml.reserve(SLICE_BYTES);
                let before = inflater.total_in();
                let status = inflater.decompress_vec(input, &mut xml, FlushDecompress::None);
                let status = status.map_err(|_| damaged("a part cannot be decompressed"))?;
                ((inflater.total_in() - before) as usize, status == Status::StreamEnd)
            } else {
                xml.extend_from_slice(&input[..input.len().min(SLICE_BYTES)]);
                (xml.len() - start, left == 0 && xml.len() - start == input.len())
            };
            taken += step;
            checksum.update(&xml[start..]);
            expanded += (xml.len() - start) as u64;
            if expanded > part.size {
                return Err(damaged("a part expands to more than its listed size"));
            }
            if has_ended && checksum.sum() != part.checksum || !has_ended && step == 0 && xml.len() == start {
                return Err(damaged("a part does not match its checksum"));
            }
            let read = read_events(&xml, visit)?;
            xml.drain(..read);
            if has_ended {
                return if xml.trim_ascii().is_empty() { Ok(()) } else { Err(damaged("its XML ends inside a tag")) };
            }
            if xml.len() > MOST_TOKEN_BYTES {
                bail!(TOO_MANY_BYTES, "The workbook has a text or a tag of more than {MOST_TOKEN_BYTES} bytes");
            }
            pause().await;
        }
    }
}
