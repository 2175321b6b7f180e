//! Finding where the fields of CSV end, 64 bytes at a time. It serves only text whose quotes are all in their places;
//! the splitter reads anything else.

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
    block.iter().rev().fold(0, |bits, &own| bits << 1 | u64::from(own == byte))
}

/// Outside quotes: the separators and line feeds together, and the line feeds alone.
struct Block {
    ends: u64,
    line_ends: u64,
}

/// The last bit of each mask of the block before.
struct Scanner {
    separator: u8,
    is_inside: u64,
    after_end: u64,
    after_closing: u64,
    after_return: u64,
    has_doubled_quotes: bool,
    quoted_line_ends: u64,
}

impl Scanner {
    fn new(separator: u8) -> Scanner {
        Scanner {
            separator,
            is_inside: 0,
            after_end: 1,
            after_closing: 0,
            after_return: 0,
            has_doubled_quotes: false,
            quoted_line_ends: 0,
        }
    }

    /// `None` if a quote stands inside a field, or a CR before anything but LF. The last block may be short.
    #[inline(always)]
    fn scan(&mut self, bytes: &[u8]) -> Option<Block> {
        let mut padded = [0; 64];
        let (block, present) = bytes.first_chunk().map(|block| (block, u64::MAX)).unwrap_or_else(|| {
            padded[..bytes.len()].copy_from_slice(bytes);
            (&padded, (1 << bytes.len()) - 1)
        });
        let quotes = bits_of(block, b'"');
        let parity = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |parity, shift| parity ^ parity << shift);
        let inside = parity ^ self.is_inside.wrapping_neg();
        let line_feeds = bits_of(block, b'\n');
        self.quoted_line_ends |= line_feeds & inside;
        let (line_ends, returns) = (line_feeds & !inside, bits_of(block, b'\r') & !inside);
        let (ends, opening, closing) =
            (bits_of(block, self.separator) & !inside | line_ends, quotes & inside, quotes & !inside);
        let after = |mask: u64, carried: &mut u64| mask << 1 | std::mem::replace(carried, mask >> 63);
        let (after_end, after_closing) = (after(ends, &mut self.after_end), after(closing, &mut self.after_closing));
        let misplaced = opening & !(after_end | after_closing)
            | after_closing & !(ends | returns | opening)
            | after(returns, &mut self.after_return) & !line_ends;
        self.is_inside = inside >> 63;
        self.has_doubled_quotes |= opening & after_closing != 0;
        (misplaced & present == 0).then_some(Block { ends, line_ends })
    }
}

/// The length of the whole rows at the start of the text.
pub(super) fn whole_rows(text: &[u8], separator: u8) -> Option<usize> {
    let (mut scanner, mut length) = (Scanner::new(separator), None);
    for (bytes, start) in text.chunks(64).zip((0..).step_by(64)) {
        let line_ends = scanner.scan(bytes)?.line_ends;
        length = line_ends.checked_ilog2().map(|last| start + last as usize + 1).or(length);
    }
    length
}

pub(super) struct FieldIndex {
    /// The start of every field, row after row, and then the end of the last row.
    pub starts: Vec<u32>,
    pub rows: usize,
    pub has_doubled_quotes: bool,
    pub has_quoted_lines: bool,
}

/// Up to `most_rows` rows, if all have `width` fields and end in a line feed.
pub(super) fn index_fields(text: &[u8], separator: u8, width: usize, most_rows: usize) -> Option<FieldIndex> {
    let (mut scanner, mut starts, mut rows) = (Scanner::new(separator), vec![0u32], 0);
    for (bytes, first) in text.chunks(64).zip((1u32..).step_by(64)) {
        let Block { mut ends, line_ends } = scanner.scan(bytes)?;
        starts.extend((0..ends.count_ones()).map(|_| {
            let start = first + ends.trailing_zeros();
            ends &= ends - 1;
            start
        }));
        rows += line_ends.count_ones() as usize;
        if rows >= most_rows {
            break;
        }
    }
    let row_ends = starts.get(..=rows * width)?.iter().step_by(width).skip(1);
    let is_regular = row_ends.clone().all(|&end| text[end as usize - 1] == b'\n');
    let rows = rows.min(most_rows);
    starts.truncate(rows * width + 1);
    (is_regular && rows > 0).then_some(FieldIndex {
        starts,
        rows,
        has_doubled_quotes: scanner.has_doubled_quotes,
        has_quoted_lines: scanner.quoted_line_ends != 0,
    })
}
