//! Small CSV files under one header, joined into one file.
//!
//! Opening a small file costs several times as much as parsing it. A joined file cannot tell which file a line is
//! from, so whoever reads one starts again with the separate files if there is an error or a note to report.

use std::sync::Arc;

use headrace_columns::modules;
use headrace_columns::text::{parse_f64, parse_i64};
use memchr::{memchr, memchr_iter, memmem, memrchr};

use super::folders::folders_of;
use super::slices::{Concatenation, READS_AT_ONCE, fetch_heads};
use super::{FileSet, FileSlice, Member, OpenOptions};
use crate::input::delimited::totals_label_words;
use crate::input::{Columns, MemoryFile};

const MOST_JOINED_BYTES: u64 = 256 << 10;

/// A file that is nothing but a header and plain rows.
struct Shape {
    /// With its line break.
    header: Vec<u8>,
    separator: u8,
    has_last_break: bool,
}

impl Shape {
    fn of(text: &[u8]) -> Option<Shape> {
        let (header, rows) = text.split_at(memchr(b'\n', text)? + 1);
        let count = |separator: &u8| memchr_iter(*separator, header).count();
        let separator = b"|\t;,".iter().copied().max_by_key(count).filter(|separator| count(separator) > 0)?;
        let second_line = &rows[..memchr(b'\n', rows).unwrap_or(rows.len())];
        let may_have_types = memmem::find(second_line, b"String").is_some();
        let quotes = memchr_iter(b'"', rows).count();
        // Each TSV file decides for itself what quotes and backslashes mean.
        let is_plain =
            if separator == b'\t' { quotes == 0 && memchr(b'\\', rows).is_none() } else { quotes.is_multiple_of(2) };
        (is_plain && !may_have_types && !may_end_in_totals(rows, separator)).then(|| Shape {
            header: header.into(),
            separator,
            has_last_break: text.ends_with(b"\n"),
        })
    }

    fn names(&self) -> impl Iterator<Item = &[u8]> {
        fields(self.header.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.header), self.separator)
    }
}

/// Without the quotes and spaces around them.
fn fields(line: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    let mut is_quoted = false;
    let is_separator = move |&byte: &u8| {
        is_quoted ^= byte == b'"';
        byte == separator && !is_quoted
    };
    line.split(is_separator).map(|field| match field.trim_ascii() {
        [b'"', inner @ .., b'"'] => inner,
        field => field,
    })
}

/// Only the reader can tell for sure. This rules it out cheaply, by the label and the first number of the last line.
fn may_end_in_totals(rows: &[u8], separator: u8) -> bool {
    let rows =
        &rows[..rows.iter().rposition(|&byte| byte != separator && !byte.is_ascii_whitespace()).map_or(0, |at| at + 1)];
    let Some(last_break) = memrchr(b'\n', rows) else { return false };
    let last = &rows[last_break + 1..];
    let first_text =
        fields(last, separator).map(String::from_utf8_lossy).find(|text| text.contains(char::is_alphabetic));
    let may_be_footnote = fields(last, separator).skip(1).all(<[u8]>::is_empty);
    if may_be_footnote || first_text.is_some_and(|text| totals_label_words(&text).is_some()) {
        return true;
    }
    // Beside other separators than the comma, a point may mark thousands.
    let number_in = |field: &[u8]| match parse_i64(field) {
        Some(whole) => Some(whole as f64),
        None => parse_f64(field).filter(|number| separator == b',' && number.is_finite()),
    };
    let first_number = fields(last, separator)
        .enumerate()
        .find_map(|(at, field)| Some((at, number_in(field).filter(|&number| number != 0.0)?)));
    let Some((column, total)) = first_number else { return last.iter().any(|byte| matches!(byte, b'1'..=b'9')) };
    let mut sum = 0.0;
    let mut start = 0;
    for end in memchr_iter(b'\n', rows) {
        let cell = fields(&rows[start..end], separator).nth(column).filter(|cell| !cell.is_empty());
        let Some(number) = cell.map_or(Some(0.0), number_in) else { return true };
        (sum, start) = (sum + number, end + 1);
    }
    // The sum may have been rounded.
    (sum - total).abs() <= 0.5 + total.abs() * 1e-6
}

fn can_follow(first: &Member, other: &Member) -> bool {
    let extension = |member: &Member| member.path.rsplit_once('.').map(|(_, extension)| extension.to_owned());
    extension(first) == extension(other) && folders_of(&first.path) == folders_of(&other.path)
}

impl FileSet {
    /// `None` if no files can be joined.
    pub async fn joined(&self, options: &OpenOptions) -> Option<FileSet> {
        let settings = &options.settings;
        if self.members.len() < 2 || settings.input_format_csv_skip_first_lines > 0 {
            return None;
        }
        modules::Files::run_async(|| self.join_small_files(options)).await
    }

    async fn join_small_files(&self, options: &OpenOptions) -> Option<FileSet> {
        let mut shaped: Vec<(&Member, Option<Shape>)> = Vec::new();
        for batch in self.members.chunks(READS_AT_ONCE) {
            let whole_if_small = |member: &Member| {
                Some(member.file.size()).filter(|&size| size <= MOST_JOINED_BYTES).unwrap_or(0) as usize
            };
            let texts = fetch_heads(batch, whole_if_small).await;
            shaped.extend(batch.iter().zip(texts).map(|(member, text)| (member, Shape::of(&text))));
        }
        let mut members = Vec::new();
        let are_alike = |a: &(&Member, Option<Shape>), b: &(&Member, Option<Shape>)| {
            a.1.as_ref().zip(b.1.as_ref()).is_some_and(|(first, other)| first.header == other.header)
                && can_follow(a.0, b.0)
        };
        for run in shaped.chunk_by(are_alike) {
            match run {
                [(first, Some(shape)), _, ..] if starts_with_its_names(first, shape, options).await => {
                    members.push(Member { file: Arc::new(concatenated(run)), ..(*first).clone() });
                }
                _ => members.extend(run.iter().map(|(member, _)| (*member).clone())),
            }
        }
        (members.len() < self.members.len()).then(|| FileSet { members, skipped: self.skipped.clone() })
    }
}

/// Whether the reader too takes the first line for the header, and all other lines for rows.
async fn starts_with_its_names(member: &Member, shape: &Shape, options: &OpenOptions) -> bool {
    // The order of a date's parts may show only in a later file.
    let mut source = options.source_of(member, Columns::Inferred);
    let mut settings = (*source.settings).clone();
    for (name, choice) in [("input_format_date_order", "dmy"), ("input_format_decimal_separator", ".")] {
        _ = settings.set(name, &choice.into());
    }
    source.settings = Arc::new(settings);
    let Ok(input) = source.open().await else { return false };
    input.notes().is_empty() && input.header().iter().map(|field| field.name.as_bytes()).eq(shape.names())
}

fn concatenated(run: &[(&Member, Option<Shape>)]) -> Concatenation {
    let line_break = FileSlice::new(Arc::new(MemoryFile::new(b"\n".into())), 0, 1);
    let mut whole = Concatenation::default();
    for (index, (member, shape)) in run.iter().enumerate() {
        let Some(shape) = shape else { continue };
        let start = if index == 0 { 0 } else { shape.header.len() as u64 };
        whole.push(FileSlice::new(member.file.clone(), start, member.file.size() - start));
        if !shape.has_last_break {
            whole.push(line_break.clone());
        }
    }
    whole
}
