//! Fetching a file and cutting it into pieces of whole rows.

use std::sync::Arc;
use std::task::{Context, Poll, ready};

use headrace_columns::host::{File, PendingRead};
use headrace_columns::{Result, error};

use super::ReadOptions;
use super::layout::Layout;
use super::splitter::{Splitter, detect_separator};
use crate::names::Dialect;

const PIECE_BYTES: usize = 1 << 20;

/// Gives the text of whole rows, about a megabyte at a time, and keeps one fetch ahead.
pub(super) struct RowCutter {
    file: Arc<dyn File>,
    offset: u64,
    fetch: Option<Box<dyn PendingRead>>,
    /// The start of a row whose end has not been fetched.
    carried: Vec<u8>,
    dialect: Dialect,
    separator: Option<u8>,
}

impl RowCutter {
    pub fn new(file: Arc<dyn File>, dialect: Dialect, separator: Option<u8>) -> RowCutter {
        RowCutter { file, offset: 0, fetch: None, carried: Vec::new(), dialect, separator }
    }

    pub fn splitter<'a>(&self, text: &'a [u8]) -> Splitter<'a> {
        Splitter { rest: text, dialect: self.dialect, separator: self.separator.unwrap_or(b',') }
    }

    /// Grows with the unfinished row, so that a very long one is scanned only a few times.
    fn start_fetch(&self) -> Box<dyn PendingRead> {
        self.file.read(self.offset, PIECE_BYTES.max(self.carried.len()))
    }

    pub fn poll_rows(&mut self, context: &mut Context<'_>) -> Poll<Result<Option<Vec<u8>>>> {
        while self.offset < self.file.size() {
            let fetch = self.fetch.take().unwrap_or_else(|| self.start_fetch());
            let fetched = ready!(self.fetch.insert(fetch).poll(context))?;
            self.fetch = None;
            if fetched.is_empty() {
                return Poll::Ready(Err(error!(CANNOT_READ_ALL_DATA, "The file ends early, at byte {}", self.offset)));
            }
            if self.offset == 0 && matches!(fetched[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
                return Poll::Ready(Err(error!(
                    NOT_IMPLEMENTED,
                    "Reading UTF-16 is not implemented: save the file as UTF-8"
                )));
            }
            let mut text = std::mem::take(&mut self.carried);
            let mark = if self.offset == 0 { "\u{feff}" } else { "" };
            text.extend_from_slice(fetched.strip_prefix(mark.as_bytes()).unwrap_or(&fetched));
            self.offset += fetched.len() as u64;
            self.separator.get_or_insert_with(|| detect_separator(&text));
            if self.offset < self.file.size() {
                self.carried = text.split_off(self.splitter(&text).whole_rows().unwrap_or(0));
                self.fetch = Some(self.start_fetch());
            }
            if !text.is_empty() {
                return Poll::Ready(Ok(Some(text)));
            }
        }
        Poll::Ready(Ok(None))
    }
}

/// Whole rows of a file, after its heading.
pub struct Piece {
    pub(super) text: Vec<u8>,
    /// Where the rows that have not been parsed start.
    pub(super) start: usize,
    /// The number in the file of the text's first line.
    pub(super) first_line: u64,
    pub(super) layout: Arc<Layout>,
}

impl Piece {
    /// The bytes that have not been parsed.
    pub fn remaining(&self) -> usize {
        self.text.len() - self.start
    }
}

pub struct PieceReader {
    options: ReadOptions,
    cutter: RowCutter,
    layout: Option<Arc<Layout>>,
    next_line: u64,
}

impl PieceReader {
    pub fn new(options: &ReadOptions) -> PieceReader {
        // The rows of a lone column are never cut at a guessed separator.
        let is_list = options.schema.len() == 1 && !matches!(options.format.heading, super::Heading::Named(_));
        let separator = options.format.separator.or(is_list.then_some(b','));
        let cutter = RowCutter::new(options.file.clone(), options.format.dialect, separator);
        PieceReader { options: options.clone(), cutter, layout: None, next_line: 1 }
    }

    /// `None` at the end of the file.
    pub fn poll_piece(&mut self, context: &mut Context<'_>) -> Poll<Result<Option<Piece>>> {
        let Some(text) = ready!(self.cutter.poll_rows(context))? else { return Poll::Ready(Ok(None)) };
        let mut splitter = self.cutter.splitter(&text);
        let layout = match &self.layout {
            Some(layout) => layout.clone(),
            None => self.layout.insert(Arc::new(Layout::from_heading(&mut splitter, &self.options)?)).clone(),
        };
        let (start, first_line) = (text.len() - splitter.rest.len(), self.next_line);
        self.next_line += count_lines(&text);
        Poll::Ready(Ok(Some(Piece { text, start, first_line, layout })))
    }
}

pub(super) fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}
