//! Where each field of some rows starts, so that they can be converted a column at a time.

use super::scanner::{Block, Scanner};
use super::splitter::{Cell, Splitter};
use crate::names::Dialect;

/// The fields of some rows. It is filled again and again.
pub(super) struct FieldIndex {
    /// The start of every field, row after row, and then the end of the last row.
    starts: Vec<u32>,
    width: usize,
    rows: usize,
    has_escapes: bool,
    has_returns: bool,
    pub has_quoted_lines: bool,
}

impl FieldIndex {
    pub fn new(width: usize) -> FieldIndex {
        FieldIndex {
            starts: Vec::new(),
            width,
            rows: 0,
            has_escapes: false,
            has_returns: false,
            has_quoted_lines: false,
        }
    }

    /// Takes up to `most_rows` rows of the splitter's text, if all have the width and end in a line feed, and counts them.
    #[inline(never)]
    pub fn fill(&mut self, splitter: &Splitter<'_>, most_rows: usize) -> Option<usize> {
        let text = splitter.rest;
        let width = self.width;
        let mut scanner = Scanner::new(splitter.dialect, splitter.separator);
        let mut rows = 0;
        let mut count = 1;
        self.starts.resize(self.starts.len().max((most_rows * width).min(text.len()) + 65), 0);
        for (bytes, first) in text.chunks(64).zip((1u32..).step_by(64)) {
            let Block { mut ends, line_ends } = scanner.scan(bytes)?;
            let room = self.starts.get_mut(count..)?.first_chunk_mut::<64>()?;
            let found = ends.count_ones() as usize;
            // Writing a few too many costs less than a branch for each.
            for eight in &mut room.as_chunks_mut::<8>().0[..found.div_ceil(8)] {
                for start in eight {
                    *start = first + ends.trailing_zeros();
                    ends &= ends.wrapping_sub(1);
                }
            }
            count += found;
            rows += line_ends.count_ones() as usize;
            if rows >= most_rows {
                break;
            }
        }
        let row_ends = self.starts[..count].get(..=rows * width)?.iter().step_by(width).skip(1);
        let is_regular = row_ends.into_iter().all(|&end| text[end as usize - 1] == b'\n');
        (self.has_escapes, self.has_returns) = (scanner.escapes != 0, scanner.returns != 0);
        (self.rows, self.has_quoted_lines) = (rows.min(most_rows), scanner.quoted_line_ends != 0);
        (is_regular && rows > 0).then_some(self.rows)
    }

    /// Where a row starts. The row after the last has a start too.
    pub fn row_start(&self, row: usize) -> usize {
        self.starts[row * self.width] as usize
    }

    /// The splitter is the one that it was filled from.
    pub fn fields<'a>(&'a self, splitter: &Splitter<'a>, position: usize) -> Fields<'a> {
        Fields {
            text: splitter.rest,
            starts: &self.starts[position..],
            width: self.width,
            rows: self.rows,
            dialect: splitter.dialect,
            may_have_escapes: self.has_escapes,
            may_have_return: self.has_returns && position + 1 == self.width,
        }
    }
}

/// One field of each row of an index.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    pub text: &'a [u8],
    starts: &'a [u32],
    width: usize,
    pub rows: usize,
    pub dialect: Dialect,
    may_have_escapes: bool,
    may_have_return: bool,
}

impl<'a> Fields<'a> {
    pub fn from(self, row: usize) -> Fields<'a> {
        Fields { starts: &self.starts[row * self.width..], rows: self.rows - row, ..self }
    }

    /// The start and the length of a field without its quotes, and whether it has any.
    #[inline(always)]
    pub fn span(&self, row: usize) -> (usize, usize, bool) {
        let next = self.starts[row * self.width + 1] as usize;
        let start = self.starts[row * self.width] as usize;
        let mut length = next - 1 - start;
        if self.may_have_return && length > 0 && self.text[next - 2] == b'\r' {
            length -= 1;
        }
        let is_quoted = (self.text[start] == b'"') & (self.dialect == Dialect::Csv);
        (start + usize::from(is_quoted), length - 2 * usize::from(is_quoted), is_quoted)
    }

    /// Whether the first field has neither quotes nor a CR. The others then probably have none.
    pub fn starts_bare(&self) -> bool {
        self.rows > 0 && !self.may_have_return && !self.span(0).2
    }

    /// The start and the length of each field, with any quotes and CR.
    #[inline(always)]
    pub fn bare_spans(&self) -> impl Iterator<Item = (usize, usize, bool)> {
        self.starts
            .windows(2)
            .step_by(self.width)
            .map(|ends| (ends[0] as usize, (ends[1] - 1 - ends[0]) as usize, false))
    }

    #[inline(always)]
    pub fn has_escapes(&self, text: &[u8]) -> bool {
        self.may_have_escapes && memchr::memchr(if self.dialect == Dialect::Csv { b'"' } else { b'\\' }, text).is_some()
    }

    pub fn cell(&self, row: usize) -> Cell<'a> {
        let (start, length, is_quoted) = self.span(row);
        let padded = &self.text[start..start + length];
        let mut text = padded;
        while let [b' ' | b'\t', rest @ ..] | [rest @ .., b' ' | b'\t'] = text
            && !is_quoted
            && self.dialect == Dialect::Csv
        {
            text = rest;
        }
        Cell { text, padded, is_quoted, has_escapes: self.has_escapes(text), ends_row: false }
    }
}
