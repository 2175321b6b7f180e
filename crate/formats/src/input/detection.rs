//! Telling a file's format from its name and first bytes.

use headrace_columns::{Error, Result, error};

use super::Source;
use super::bytes::{ByteStream, fetch};
use crate::names::{Dialect, Format};

const HEAD_BYTES: usize = 4 << 10;

const ONLY_GZIP_AND_ZSTD: &str = "compressed with bzip2 or xz, and only gzip and zstd can be read";
const OTHER_ARCHIVE: &str = "a 7z or RAR archive: unpack it";

/// The magic bytes of files that hold no table that we can read, each with its description for the error.
const OTHER_FILE_TYPES: [(&[u8], &str); 14] = [
    (b"\x89PNG", "a PNG image, not data"),
    (b"\xFF\xD8\xFF", "a JPEG image, not data"),
    (b"GIF87a", "a GIF image, not data"),
    (b"GIF89a", "a GIF image, not data"),
    (b"%PDF-", "a PDF document, not data"),
    (b"{\\rtf", "an RTF document, not data"),
    (b"SQLite format 3\0", "an SQLite database: export its tables as CSV"),
    (b"Obj\x01", "Avro, which cannot be read"),
    (b"\xD0\xCF\x11\xE0", "an old .xls workbook, or one with a password: save it as .xlsx without one, or as CSV"),
    (b"BZh91AY", ONLY_GZIP_AND_ZSTD),
    (b"\xFD7zXZ", ONLY_GZIP_AND_ZSTD),
    (b"7z\xBC\xAF", OTHER_ARCHIVE),
    (b"Rar!\x1A", OTHER_ARCHIVE),
    (b"PK\x03\x04", "a ZIP archive inside another compressed file: unpack it"),
];

const MARKUP: [(&str, &str); 5] = [
    ("<!doctype html", "a web page, not data"),
    ("<html", "a web page, not data"),
    ("<svg", "an SVG image, not data"),
    ("<table", "an HTML table: save it as .xlsx or CSV"),
    ("<?xml", "XML, which cannot be read as a table. The option `format: 'LineAsString'` gives its lines"),
];

fn unreadable(what: &str) -> Error {
    error!(CANNOT_DETECT_FORMAT, "The file is {what}")
}

pub(super) async fn detect_format(source: &Source) -> Result<Format> {
    let extension = source.extension();
    match &extension[..] {
        "parquet" => return Ok(Format::Parquet),
        "native" => return Ok(Format::Native),
        _ => {}
    }
    match &fetch(&source.file, 0, 8).await?[..] {
        [b'P', b'A', b'R', b'1', 0x15, ..] => return Ok(Format::Parquet),
        [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] | [0xFF, 0xFF, 0xFF, 0xFF, ..] => return Ok(Format::Arrow),
        [b'P', b'K', 3, 4, ..] => return Ok(Format::Xlsx),
        [b'B', b'Z', b'h', _, b'1', b'A', ..] => return Err(unreadable(ONLY_GZIP_AND_ZSTD)),
        _ if matches!(&extension[..], "arrow" | "arrows" | "feather") => return Ok(Format::Arrow),
        _ => {}
    }
    let text = ByteStream::text(source)?.next(HEAD_BYTES).await;
    let head = match text {
        Ok(head) => head.unwrap_or_default(),
        // Bytes that are no text at all must not be blamed on their encoding.
        Err(error) => {
            let bytes = ByteStream::binary(source).next(HEAD_BYTES).await?.unwrap_or_default();
            refuse_foreign(&bytes)?;
            return Err(if bytes.contains(&0) { unknown() } else { error });
        }
    };
    let head = head.trim_ascii_start();
    refuse_foreign(head)?;
    let is_json = match head {
        [b'{' | b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [b'"' | b'{' | b'[' | b']' | b'}', ..]),
        _ => false,
    };
    let settings = &source.settings;
    let is_said_to_be_table =
        !settings.format_csv_delimiter.is_empty() || settings.input_format_header.as_str() != "auto";
    let takes_lines =
        source.columns.given().is_none_or(|header| header.len() == 1 || header.position("line").is_some());
    let is_mostly_nul = head.iter().filter(|&&byte| byte == 0).count() > head.len() / 4;
    Ok(match &extension[..] {
        _ if is_mostly_nul => return Err(unknown()),
        "json" | "jsonl" | "ndjson" | "geojson" => Format::named("JSON")?.0,
        "tsv" | "tab" => Format::Delimited(Dialect::Tsv),
        "csv" => Format::Delimited(Dialect::Csv),
        _ if is_json => Format::named("JSON")?.0,
        _ if head.contains(&0) => return Err(unknown()),
        _ if takes_lines && !is_said_to_be_table && is_log(head, extension == "log") => Format::LineAsString,
        _ => Format::Delimited(Dialect::Csv),
    })
}

fn unknown() -> Error {
    unreadable("in no known format: name one with the option `format`, or if it is UTF-16, that with `encoding`")
}

fn refuse_foreign(head: &[u8]) -> Result<()> {
    if let Some((_, what)) = OTHER_FILE_TYPES.iter().find(|(magic, _)| head.starts_with(magic)) {
        return Err(unreadable(what));
    }
    if ["<?xml", "<!", "<html", "<svg", "<table"].iter().any(|tag| starts_with_any_case(head, tag)) {
        let text = String::from_utf8_lossy(head).to_ascii_lowercase();
        if let Some((_, what)) = MARKUP.iter().find(|(tag, _)| text.contains(tag)) {
            return Err(unreadable(what));
        }
    }
    Ok(())
}

fn starts_with_any_case(text: &[u8], start: &str) -> bool {
    text.get(..start.len()).is_some_and(|prefix| prefix.eq_ignore_ascii_case(start.as_bytes()))
}

fn is_log(head: &[u8], is_named_so: bool) -> bool {
    let text = String::from_utf8_lossy(head);
    // Indented lines go on with an entry, as in a stack trace.
    let lines: Vec<&str> = text.lines().filter(|line| line.starts_with(|c: char| !c.is_whitespace())).take(5).collect();
    let entries = lines.iter().filter(|line| is_log_entry(line)).count();
    2 * entries > lines.len() || is_named_so && !lines.first().is_some_and(|line| is_row_of_names(line))
}

fn is_row_of_names(line: &str) -> bool {
    let is_name = |name: &str| {
        !name.starts_with(|c: char| c == ' ' || c.is_ascii_digit())
            && !name.contains(':')
            && name.split(' ').count() <= 3
    };
    line.contains([',', ';', '\t', '|']) && line.split([',', ';', '\t', '|']).all(is_name)
}

/// Whether a level or a time of day comes before any separator, and words follow it.
fn is_log_entry(line: &str) -> bool {
    let start = line.split([',', ';', '\t', '|']).next().unwrap_or_default();
    let level = start.trim_start_matches('[').split_once([' ', ']', ':']).unwrap_or_default().0;
    if ["TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR", "FATAL"].contains(&level) {
        return true;
    }
    let Some(clock) = find_clock(start.as_bytes()) else { return false };
    let mut rest = line[clock..].trim_start_matches(|c: char| c.is_ascii_digit() || ":.+-Z".contains(c));
    // Python and Java put a comma before the milliseconds.
    if let [b',', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b' ' | b']', ..] = rest.as_bytes() {
        rest = &rest[4..];
    }
    let words = rest.split([',', ';', '\t']).next().unwrap_or_default();
    rest.starts_with([' ', ']']) && words.trim().len() > "+00:00".len()
}

/// Where a time such as `9:30:00` is in the text.
pub(super) fn find_clock(text: &[u8]) -> Option<usize> {
    text.windows(6).position(|bytes| matches!(bytes, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'5']))
}
