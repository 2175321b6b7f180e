//! Finding the rows and fields of CSV and TSV without copying them.
//!
//! A quote opens a CSV field only at its start, so `5" disk` is plain text. A line ends in LF, CRLF or, in CSV, CR.

use headrace_columns::text::unescape;
use headrace_columns::{Result, bail};
use memchr::{memchr, memchr3, memrchr, memrchr2};

use super::scanner::Scanner;
use crate::names::Dialect;

#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    /// Without the quotes or spaces around it.
    pub text: &'a [u8],
    /// With those spaces, if it has no quotes.
    pub padded: &'a [u8],
    pub is_quoted: bool,
    pub has_escapes: bool,
    pub ends_row: bool,
}

impl<'a> Cell<'a> {
    pub fn is_null(&self) -> bool {
        !self.is_quoted && self.text == b"\\N"
    }

    /// Whether it stands for no value in a column that is not text.
    pub fn is_blank(&self) -> bool {
        self.text.is_empty() || self.is_null() || !self.is_quoted && matches!(self.text, b"NULL" | b"null")
    }

    /// The text with its escapes undone, in `scratch` if there were any.
    #[inline]
    pub fn value<'b>(&'b self, scratch: &'b mut Vec<u8>) -> &'b [u8] {
        if !self.has_escapes {
            return self.text;
        }
        scratch.clear();
        if self.is_quoted {
            let mut rest = self.text;
            while let Some(quote) = memchr(b'"', rest) {
                scratch.extend_from_slice(&rest[..=quote]);
                rest = &rest[quote + 2..];
            }
            scratch.extend_from_slice(rest);
        } else {
            unescape(self.text, None, scratch);
        }
        scratch
    }

    pub fn string(&self) -> String {
        String::from_utf8_lossy(self.value(&mut Vec::new())).into_owned()
    }
}

#[derive(Clone)]
pub(super) struct Splitter<'a> {
    pub rest: &'a [u8],
    pub dialect: Dialect,
    pub separator: u8,
}

impl<'a> Splitter<'a> {
    pub fn skip_blank_lines(&mut self) {
        while let [b'\n' | b'\r', rest @ ..] = self.rest {
            self.rest = rest;
        }
    }

    #[inline]
    pub fn skip_lines_of_spaces(&mut self) {
        while let [b'\n' | b'\r', rest @ ..] =
            &self.rest[self.rest.iter().take_while(|&&byte| byte == b' ' && byte != self.separator).count()..]
        {
            self.rest = rest;
        }
    }

    /// Moves past the next line break, wherever it stands.
    pub fn skip_line(&mut self) {
        self.rest = match &self.rest[find_any(self.rest, b'\n', b'\r', b'\n')..] {
            [b'\r', b'\n', rest @ ..] | [_, rest @ ..] | rest => rest,
        };
    }

    /// Moves past lines that hold nothing but separators and spaces, and says whether there were any.
    #[inline]
    pub fn skip_empty_rows(&mut self) -> bool {
        let length = self.rest.len();
        let mut rest = self.rest;
        loop {
            match rest {
                [b'\n' | b'\r', after @ ..] => (self.rest, rest) = (after, after),
                [first, after @ ..] if *first == self.separator || matches!(first, b' ' | b'\t') => rest = after,
                [b'"', b'"', after @ ..] if after.first() != Some(&b'"') => rest = after,
                _ => {
                    self.rest = if rest.is_empty() { rest } else { self.rest };
                    return self.rest.len() < length;
                }
            }
        }
    }

    /// The next row that is not blank; empty at the end.
    pub fn row(&mut self) -> Result<Vec<Cell<'a>>> {
        self.skip_blank_lines();
        let mut cells: Vec<Cell<'a>> = Vec::new();
        while cells.last().map_or(!self.rest.is_empty(), |cell| !cell.ends_row) {
            cells.push(self.cell()?);
        }
        Ok(cells)
    }

    #[inline(always)]
    pub fn cell(&mut self) -> Result<Cell<'a>> {
        let mut cell = if self.dialect == Dialect::Csv { self.csv_cell()? } else { self.tsv_cell() };
        match self.rest {
            [first, rest @ ..] if *first == self.separator => (self.rest, cell.ends_row) = (rest, false),
            [b'\r', b'\n', rest @ ..] | [b'\n' | b'\r', rest @ ..] => self.rest = rest,
            [] => {}
            _ => bail!(INCORRECT_DATA, "Text follows the closing quote of a field; a quote inside one must be doubled"),
        }
        Ok(cell)
    }

    #[inline]
    fn skip_spaces(&mut self) {
        while let [first @ (b' ' | b'\t'), rest @ ..] = self.rest
            && *first != self.separator
        {
            self.rest = rest;
        }
    }

    #[inline(always)]
    fn csv_cell(&mut self) -> Result<Cell<'a>> {
        let whole = self.rest;
        self.skip_spaces();
        if let [b'"', inner @ ..] = self.rest {
            let Some((end, has_escapes)) = closing_quote(inner) else {
                bail!(
                    INCORRECT_DATA,
                    "A quote is never closed. One that is part of a value must be doubled, in a field that is in quotes"
                )
            };
            self.rest = &inner[end + 1..];
            self.skip_spaces();
            return Ok(Cell {
                text: &inner[..end],
                padded: &inner[..end],
                is_quoted: true,
                has_escapes,
                ends_row: true,
            });
        }
        let (mut text, rest) = self.rest.split_at(find_any(self.rest, self.separator, b'\n', b'\r'));
        while let [before @ .., b' ' | b'\t'] = text {
            text = before;
        }
        self.rest = rest;
        Ok(Cell {
            text,
            padded: &whole[..whole.len() - rest.len()],
            is_quoted: false,
            has_escapes: false,
            ends_row: true,
        })
    }

    #[inline]
    fn tsv_cell(&mut self) -> Cell<'a> {
        let escape = if self.dialect == Dialect::Tsv { b'\\' } else { b'\t' };
        let mut end = find_any(self.rest, b'\t', b'\n', escape);
        let mut has_escapes = false;
        while self.rest.get(end) == Some(&b'\\') {
            (end, has_escapes) = (self.rest.len().min(end + 2), true);
            end += find_any(&self.rest[end..], b'\t', b'\n', escape);
        }
        if end > 0 && self.rest[end - 1..].starts_with(b"\r\n") && !self.rest[..end - 1].ends_with(b"\\") {
            end -= 1;
        }
        let (text, rest) = self.rest.split_at(end);
        self.rest = rest;
        Cell { text, padded: text, is_quoted: false, has_escapes, ends_row: true }
    }

    /// The length of the whole rows at the start of the text, which goes on after its end.
    pub fn whole_rows(&self) -> Option<usize> {
        let text = self.rest;
        match self.dialect {
            // A final CR may be half of a CRLF.
            Dialect::Csv if memchr(b'"', text).is_none() => {
                memrchr2(b'\n', b'\r', text.strip_suffix(b"\r").unwrap_or(text))
            }
            Dialect::Csv => {
                return scanned_rows_length(self).or_else(|| Some(self.last_csv_row_end()? + 1));
            }
            Dialect::TsvRaw => memrchr(b'\n', text),
            Dialect::Tsv => memchr::memrchr_iter(b'\n', text)
                .find(|&end| text[..end].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0),
        }
        .map(|end| end + 1)
    }

    fn last_csv_row_end(&self) -> Option<usize> {
        // A final CR may be half of a CRLF.
        let text = self.rest.strip_suffix(b"\r").unwrap_or(self.rest);
        let mut at = 0;
        let mut row_end = None;
        loop {
            let quote = find_quote(&text[at..]).map_or(text.len(), |distance| at + distance);
            row_end = memrchr2(b'\n', b'\r', &text[at..quote]).map(|distance| at + distance).or(row_end);
            if quote == text.len() {
                return row_end;
            }
            at = quote + 1;
            let before =
                text[..quote].iter().rev().find(|&&byte| byte == self.separator || !matches!(byte, b' ' | b'\t'));
            if before.is_none_or(|&byte| byte == self.separator || matches!(byte, b'\n' | b'\r')) {
                let Some((end, _)) = closing_quote(&text[at..]) else { return row_end };
                at += end + 1;
            }
        }
    }
}

/// The position of the first of three bytes, or the length.
#[inline(always)]
fn find_any(text: &[u8], a: u8, b: u8, c: u8) -> usize {
    // Most fields end sooner than a vector search starts to pay, so the start is searched a word at a time.
    const ONES: u64 = u64::MAX / 255;
    let mut start = 0;
    while start < 24
        && let Some(word) = text[start..].first_chunk().map(|bytes| u64::from_le_bytes(*bytes))
    {
        let zero_bytes = |word: u64| word.wrapping_sub(ONES) & !word & ONES << 7;
        let found = [a, b, c].iter().fold(0, |found, &byte| found | zero_bytes(word ^ (ONES * u64::from(byte))));
        if found != 0 {
            return start + found.trailing_zeros() as usize / 8;
        }
        start += 8;
    }
    memchr3(a, b, c, &text[start..]).map_or(text.len(), |distance| start + distance)
}

#[inline(always)]
fn find_quote(text: &[u8]) -> Option<usize> {
    Some(find_any(text, b'"', b'"', b'"')).filter(|&position| position < text.len())
}

/// Where the quoted field ends, and whether it holds doubled quotes.
#[inline]
fn closing_quote(text: &[u8]) -> Option<(usize, bool)> {
    let mut start = 0;
    loop {
        let quote = start + find_quote(&text[start..])?;
        if text.get(quote + 1) != Some(&b'"') {
            return Some((quote, start > 0));
        }
        start = quote + 2;
    }
}

/// The length of the whole rows at the start of the splitter's text.
#[inline(never)]
fn scanned_rows_length(splitter: &Splitter<'_>) -> Option<usize> {
    let mut scanner = Scanner::new(splitter.dialect, splitter.separator);
    let mut length = None;
    for (bytes, start) in splitter.rest.chunks(64).zip((0..).step_by(64)) {
        let line_ends = scanner.scan(bytes)?.line_ends;
        length = line_ends.checked_ilog2().map(|last| start + last as usize + 1).or(length);
    }
    length
}
