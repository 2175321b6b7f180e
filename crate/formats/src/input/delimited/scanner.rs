//! Finding where the fields of CSV and TSV end, 64 bytes at a time. It serves only text whose quotes are all in their
//! places and whose separators are not escaped; the splitter reads anything else.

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
pub(super) struct Block {
    pub ends: u64,
    pub line_ends: u64,
}

/// Scans block by block, and carries the last bit of each mask over to the next block.
pub(super) struct Scanner {
    dialect: Dialect,
    separator: u8,
    is_inside: u64,
    after_end: u64,
    after_closing: u64,
    after_return: u64,
    after_backslash: u64,
    pub escapes: u64,
    pub returns: u64,
    pub quoted_line_ends: u64,
}

/// The mask, moved one byte on.
#[inline(always)]
fn after(mask: u64, carried: &mut u64) -> u64 {
    mask << 1 | std::mem::replace(carried, mask >> 63)
}

impl Scanner {
    pub fn new(dialect: Dialect, separator: u8) -> Scanner {
        Scanner {
            dialect,
            separator,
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
    pub fn scan(&mut self, bytes: &[u8]) -> Option<Block> {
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
