//! The data of a file in pieces of whole rows, without what follows the table.

use std::sync::OnceLock;

use headrace_columns::Result;

use super::layout::Layout;
use super::totals::LastRow;
use crate::input::bytes::{ByteStream, PIECE_BYTES, Rows};
use crate::input::{Note, NoteKind, Source, pause};

/// The sums of this many rows rule out most last rows as totals, which saves adding up the file.
const PROBE_ROWS: usize = 16;
const MOST_FOOTNOTES: usize = 5;

/// What the last row of a file turned out to be. Every pass over the file shares it.
pub(super) type Ending = OnceLock<Option<Note>>;

pub(super) struct Pieces<'a> {
    pub stream: ByteStream,
    source: &'a Source,
    layout: &'a Layout,
    ending: &'a Ending,
    step: usize,
    /// The bytes of the pieces so far.
    given: u64,
}

impl<'a> Pieces<'a> {
    pub async fn new(source: &'a Source, layout: &'a Layout, ending: &'a Ending, step: usize) -> Result<Pieces<'a>> {
        let mut stream = ByteStream::text(source)?;
        stream.skip(layout.start, step).await?;
        Ok(Pieces { stream, source, layout, ending, step, given: 0 })
    }

    pub async fn next(&mut self) -> Result<Option<Rows>> {
        let layout = self.layout;
        let Some(mut rows) = self.stream.next_rows(self.step, &|text| cut(layout, text)).await? else {
            return Ok(None);
        };
        if self.stream.is_at_end() && layout.is_detected {
            if layout.width == 1 && !layout.is_exported {
                rows.text.truncate(rows.text.trim_ascii_end().len());
            }
            if self.source.settings.input_format_skip_units_and_totals {
                let start = start_above_footnotes(layout, &rows.text);
                let line = rows.line_at(0) + memchr::memchr_iter(b'\n', &rows.text[..start]).count() as u64;
                if self.ending.get().is_none() {
                    _ = self.ending.set(self.judge_last_row(&rows.text, start, layout.shown_line(line)).await?);
                }
                if self.ending.get().and_then(Option::as_ref).is_some_and(|note| note.kind == NoteKind::Totals) {
                    let before = &rows.text[..start];
                    rows.text.truncate(if layout.width == 1 { before.trim_ascii_end().len() } else { start });
                }
            }
        }
        self.given += rows.text.len() as u64;
        Ok(Some(rows))
    }

    async fn judge_last_row(&mut self, text: &[u8], start: usize, line: u64) -> Result<Option<Note>> {
        let layout = self.layout;
        let (before, row) = text.split_at(start);
        let Some(mut last) = LastRow::new(layout, row) else { return Ok(None) };
        if !last.has_label() {
            last.add_rows(before, PROBE_ROWS);
            if !last.may_be_sums().unwrap_or(self.given == 0) {
                return Ok(None);
            }
            last.forget_rows();
        }
        if self.given > 0 {
            let mut stream = ByteStream::text(self.source)?;
            let mut left = self.given;
            stream.skip(layout.start, PIECE_BYTES).await?;
            while left > 0
                && let Some(rows) = stream.next_rows(PIECE_BYTES, &|text| layout.whole_rows(text)).await?
            {
                let length = left.min(rows.text.len() as u64);
                last.add_rows(&rows.text[..length as usize], usize::MAX);
                left -= length;
                pause().await;
            }
        }
        last.add_rows(before, usize::MAX);
        // In one column, an empty line is a NULL.
        let follows_gap = layout.width > 1 && (before.ends_with(b"\n\n") || before.ends_with(b"\n\r\n"));
        Ok(last.verdict(line, follows_gap))
    }
}

/// The position of the last byte that is not whitespace, a separator or a quote.
fn last_filled(layout: &Layout, text: &[u8]) -> Option<usize> {
    text.iter().rposition(|&byte| !byte.is_ascii_whitespace() && byte != layout.separator && byte != b'"')
}

fn last_row_start(layout: &Layout, text: &[u8]) -> usize {
    last_filled(layout, text).map_or(0, |filled| layout.whole_rows(&text[..=filled]))
}

/// Where the last row starts, or a row that calls itself totals and has only lines such as `Source: …` below it.
fn start_above_footnotes(layout: &Layout, text: &[u8]) -> usize {
    let is_footnote = |start: usize| {
        let cells = layout.splitter(&text[start..]).row().unwrap_or_default();
        layout.width > 1 && cells.iter().skip(1).all(|cell| cell.text.is_empty())
    };
    let last = last_row_start(layout, text);
    let mut start = last;
    for _ in 0..MOST_FOOTNOTES {
        if !is_footnote(start) {
            break;
        }
        start = last_row_start(layout, &text[..start]);
    }
    if start < last && LastRow::new(layout, &text[start..]).is_some_and(|row| row.has_label()) { start } else { last }
}

/// Where to end a piece that is not the last: after its whole rows. A row that may be the file's last is held back, so
/// that the last piece can check it for totals.
fn cut(layout: &Layout, text: &[u8]) -> usize {
    let end = layout.whole_rows(text);
    match last_filled(layout, text) {
        Some(filled) if layout.is_detected && filled < end => last_row_start(layout, text),
        _ => end,
    }
}
