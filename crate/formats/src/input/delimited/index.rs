//! Finding where the fields of CSV and TSV end, 64 bytes at a time. It serves only text whose quotes are all in their
//! places and whose separators are not escaped; the splitter reads anything else.

use super::splitter::{Cell, Splitter};
use crate::names::Dialect;

/// A bit for each byte of a block that equals this one.
#[cfg(target_feature = "simd128")]
#[inline(always)]
fn bits_of(block: &[u8; 64], byte: u8) -> u64 {
    use std::arch::wasm32::{u8x16_bitmask, u8x16_eq, u8x16_splat, v128_load};
    block.as_chunks::<16>().0.iter().rev().fold(0, |bits, sixteen| {
        // SAFETY: the chunk is 16 bytes long, and wasm loads need no alignment.
        let lanes = unsafe { v128_load(sixteen.as_ptr().cast()) };
        bits << 16 | u64::from(u8x16_bitmask(u8x16_eq(lanes, u8x16_splat(byte))))
    })
}

#[cfg(not(target_feature = "simd128"))]
fn bits_of(block: &[u8; 64], byte: u8) -> u64 {
    block.iter().rev().fold(0, |bits, &candidate| bits << 1 | u64::from(candidate == byte))
}

/// Outside quotes: the separators and line feeds together, and the line feeds alone.
struct Block {
    ends: u64,
    line_ends: u64,
}

/// Scans block by block, and carries the last bit of each mask over to the next block.
struct Scanner {
    dialect: Dialect,
    separator: u8,
    is_inside: u64,
    after_end: u64,
    after_closing: u64,
    after_return: u64,
    after_backslash: u64,
    escapes: u64,
    returns: u64,
    quoted_line_ends: u64,
}

/// The mask, moved one byte on.
#[inline(always)]
fn after(mask: u64, carried: &mut u64) -> u64 {
    mask << 1 | std::mem::replace(carried, mask >> 63)
}

impl Scanner {
    fn new(splitter: &Splitter<'_>) -> Scanner {
        Scanner {
            dialect: splitter.dialect,
            separator: splitter.separator,
            is_inside: 0,
            after_end: 1,
            after_closing: 0,
            after_return: 0,
            after_backslash: 0,
            escapes: 0,
            returns: 0,
            quoted_line_ends: 0,
        }
    }

    /// `None` if a quote stands inside a field, a backslash of TSV at its end, or a CR before anything but LF. The last
    /// block may be short.
    #[inline(always)]
    fn scan(&mut self, bytes: &[u8]) -> Option<Block> {
        let mut padded;
        let (block, present) = match bytes.first_chunk() {
            Some(block) => (block, u64::MAX),
            None => {
                padded = [0; 64];
                padded[..bytes.len()].copy_from_slice(bytes);
                (&padded, (1 << bytes.len()) - 1)
            }
        };
        let mut line_ends = bits_of(block, b'\n');
        let mut returns = bits_of(block, b'\r');
        let mut ends = bits_of(block, self.separator) | line_ends;
        let mut misplaced = 0;
        if self.dialect == Dialect::Csv {
            let quotes = bits_of(block, b'"');
            let parity = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |parity, shift| parity ^ parity << shift);
            let inside = parity ^ self.is_inside.wrapping_neg();
            self.quoted_line_ends |= line_ends & inside;
            (ends, line_ends, returns) = (ends & !inside, line_ends & !inside, returns & !inside);
            let opening = quotes & inside;
            let after_closing = after(quotes & !inside, &mut self.after_closing);
            misplaced = opening & !(after(ends, &mut self.after_end) | after_closing)
                | after_closing & !(ends | returns | opening);
            self.is_inside = inside >> 63;
            self.escapes |= opening & after_closing;
        } else if self.dialect == Dialect::Tsv {
            let backslashes = bits_of(block, b'\\');
            misplaced = after(backslashes, &mut self.after_backslash) & (ends | returns);
            self.escapes |= backslashes;
        }
        self.returns |= returns;
        misplaced |= after(returns, &mut self.after_return) & !line_ends;
        (misplaced & present == 0).then_some(Block { ends: ends & present, line_ends })
    }
}

/// The length of the whole rows at the start of the splitter's text.
#[inline(never)]
pub(super) fn whole_rows(splitter: &Splitter<'_>) -> Option<usize> {
    let mut scanner = Scanner::new(splitter);
    let mut length = None;
    for (bytes, start) in splitter.rest.chunks(64).zip((0..).step_by(64)) {
        let line_ends = scanner.scan(bytes)?.line_ends;
        length = line_ends.checked_ilog2().map(|last| start + last as usize + 1).or(length);
    }
    length
}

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
        let mut scanner = Scanner::new(splitter);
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
