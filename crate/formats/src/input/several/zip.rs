//! The directory at the end of a ZIP archive, with or without the ZIP64 extensions.

use std::sync::Arc;

use headrace_columns::binary::read_bytes;
use headrace_columns::host::File;
use headrace_columns::{CompactSort, Error, Result, Settings, bail, error};

use crate::input::bytes::fetch;

const END_RECORD_BYTES: usize = 22;
const ZIP64_LOCATOR_BYTES: usize = 20;
const ZIP64_END_RECORD_BYTES: usize = 56;
const DIRECTORY_RECORD_BYTES: u64 = 46;
/// The end record may be followed by a comment.
const TAIL_BYTES: usize = ZIP64_LOCATOR_BYTES + END_RECORD_BYTES + u16::MAX as usize;
const MOST_DIRECTORY_BYTES: u64 = 64 << 20;
/// An archive that expands to less does no harm, however well it is compressed.
const HARMLESS_BYTES: u64 = 64 << 20;

/// Entries that make an archive one document, which is for the reader of its format to take or refuse.
const DOCUMENT_MARKS: [&str; 3] = ["xl/workbook.xml", "[Content_Types].xml", "mimetype"];

#[derive(Clone)]
pub(in crate::input) struct Entry {
    pub name: String,
    pub is_encrypted: bool,
    pub method: u16,
    pub checksum: u32,
    pub compressed_size: u64,
    pub size: u64,
    /// The offset of its local header.
    pub offset: u64,
}

impl Entry {
    pub fn is_hidden(&self) -> bool {
        let is_hidden = |part: &str| {
            part.starts_with('.') && part != "." && part != ".."
                || ["__MACOSX", "Thumbs.db", "desktop.ini"].contains(&part)
        };
        self.name.split('/').any(is_hidden)
    }
}

pub(super) fn damaged(problem: &str) -> Error {
    error!(CANNOT_DECOMPRESS, "The ZIP archive is damaged or cut short: {problem}")
}

/// A little-endian number. Bytes past the end count as zeros.
pub(super) fn number_at(bytes: &[u8], offset: usize, width: usize) -> u64 {
    bytes.iter().skip(offset).take(width).rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

pub(in crate::input) async fn entries(archive: &Arc<dyn File>) -> Result<Vec<Entry>> {
    let directory = fetch_directory(archive).await?;
    let mut rest = &directory[..];
    let mut entries = Vec::new();
    while rest.starts_with(b"PK\x01\x02") {
        entries.push(read_entry(&mut rest).map_err(|_| damaged("its directory ends inside an entry"))?);
    }
    // Only a signature may follow the entries.
    if !rest.is_empty() && !rest.starts_with(b"PK\x05\x05") {
        return Err(damaged("its directory holds something other than entries"));
    }
    Ok(entries)
}

/// The files in the archive, by name. `None` for a workbook or another document.
pub(super) async fn data_entries(archive: &Arc<dyn File>, settings: &Settings) -> Result<Option<Vec<Entry>>> {
    let mut entries = entries(archive).await?;
    if entries.iter().any(|entry| DOCUMENT_MARKS.contains(&entry.name.as_str())) {
        return Ok(None);
    }
    entries.retain(|entry| !(entry.name.ends_with('/') && entry.size == 0));
    check_sizes(&entries, archive.size(), settings)?;
    entries.compact_sort_by(|a, b| a.name.cmp(&b.name));
    Ok(Some(entries))
}

async fn fetch_directory(archive: &Arc<dyn File>) -> Result<Vec<u8>> {
    let tail = fetch(archive, archive.size().saturating_sub(TAIL_BYTES as u64), TAIL_BYTES).await?;
    let is_end_record = |&at: &usize| at + END_RECORD_BYTES + number_at(&tail, at + 20, 2) as usize <= tail.len();
    let Some(end) = memchr::memmem::rfind_iter(&tail, b"PK\x05\x06").find(is_end_record) else {
        return Err(damaged("it has no directory at its end"));
    };
    let mut disk = number_at(&tail, end + 4, 2);
    let mut length = number_at(&tail, end + 12, 4);
    let mut offset = number_at(&tail, end + 16, 4);
    if let Some(locator) = end.checked_sub(ZIP64_LOCATOR_BYTES).filter(|&at| tail[at..].starts_with(b"PK\x06\x07")) {
        let record = fetch(archive, number_at(&tail, locator + 8, 8), ZIP64_END_RECORD_BYTES).await?;
        if !record.starts_with(b"PK\x06\x06") {
            return Err(damaged("its ZIP64 record is missing"));
        }
        (disk, length, offset) = (number_at(&record, 16, 4), number_at(&record, 40, 8), number_at(&record, 48, 8));
    }
    if disk != 0 {
        bail!(NOT_IMPLEMENTED, "Reading a ZIP archive that is split into several files is not implemented");
    }
    if offset.saturating_add(length) > archive.size() {
        return Err(damaged("its directory lies outside it"));
    }
    if length > MOST_DIRECTORY_BYTES {
        bail!(TOO_MANY_BYTES, "The directory of the ZIP archive has more than {MOST_DIRECTORY_BYTES} bytes");
    }
    fetch(archive, offset, length as usize).await
}

fn read_entry(rest: &mut &[u8]) -> Result<Entry> {
    let record = read_bytes(rest, DIRECTORY_RECORD_BYTES)?;
    let field = |offset: usize, width: usize| number_at(record, offset, width);
    let name = read_bytes(rest, field(28, 2))?;
    let mut extras = read_bytes(rest, field(30, 2))?;
    read_bytes(rest, field(32, 2))?;
    let mut wide_fields = [field(24, 4), field(20, 4), field(42, 4)];
    while extras.len() >= 4 {
        let head = read_bytes(&mut extras, 4)?;
        let Ok(mut values) = read_bytes(&mut extras, number_at(head, 2, 2)) else { break };
        let is_zip64 = number_at(head, 0, 2) == 1;
        for wide in wide_fields.iter_mut().filter(|value| is_zip64 && **value == u64::from(u32::MAX)) {
            *wide = number_at(read_bytes(&mut values, 8)?, 0, 8);
        }
    }
    let [size, compressed_size, offset] = wide_fields;
    Ok(Entry {
        name: String::from_utf8_lossy(name).replace('\\', "/"),
        is_encrypted: field(8, 2) & 1 != 0,
        method: field(10, 2) as u16,
        checksum: field(16, 4) as u32,
        compressed_size,
        size,
        offset,
    })
}

#[inline]
pub(in crate::input) fn check_expansion(what: &str, expanded: u64, size: u64, settings: &Settings) -> Result<()> {
    let most = settings.input_format_max_decompressed_bytes;
    let ratio = settings.input_format_max_zip_ratio;
    if expanded > most {
        bail!(
            TOO_MANY_BYTES,
            "The {what} expands to more than {most} bytes, which is input_format_max_decompressed_bytes"
        );
    }
    if expanded > HARMLESS_BYTES && expanded > size.saturating_mul(ratio) {
        bail!(
            TOO_MANY_BYTES,
            "The {what} expands to {expanded} bytes. That is more than {ratio} times its size, which is \
             input_format_max_zip_ratio"
        );
    }
    Ok(())
}

/// Reading an entry stops at the size that the directory states, so these sums hold even if it lies.
fn check_sizes(entries: &[Entry], archive_size: u64, settings: &Settings) -> Result<()> {
    let sum = |size: fn(&Entry) -> u64| entries.iter().map(size).fold(0, u64::saturating_add);
    check_expansion("ZIP archive", sum(|entry| entry.size), archive_size, settings)?;
    if sum(|entry| entry.compressed_size) > archive_size {
        return Err(damaged("its entries overlap"));
    }
    Ok(())
}
