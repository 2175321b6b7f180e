//! Runs and sparse values. Both store only the values of marked rows, and a bit for each row. An unmarked row has the
//! value of the next marked one in a run, and 0 among sparse values.

use std::ops::Range;
use std::sync::OnceLock;

use headrace_columns::Buffer;

use super::{Node, tag};

type Vector = [u8; 16];

/// Packs bytes that are 0 or 1.
pub(super) fn bitmap(mask: &[u8]) -> Vec<u8> {
    let byte_of = |eight: &[u8; 8]| (u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    let (whole, rest) = mask.as_chunks::<8>();
    let last = (!rest.is_empty()).then(|| rest.iter().rfold(0, |bits, bit| bits << 1 | bit));
    whole.iter().map(byte_of).chain(last).collect()
}

pub(super) struct Marks {
    words: Buffer<u64>,
    values: usize,
    is_sparse: bool,
}

impl Marks {
    pub fn of(node: Node<'_>) -> Marks {
        Marks { words: node.child().body(), values: node.child().next().rows(), is_sparse: node.tag() == tag::SPARSE }
    }

    pub fn has(&self, row: usize) -> bool {
        self.words[row / 64] >> (row % 64) & 1 == 1
    }

    fn count(&self, words: Range<usize>) -> usize {
        self.words[words].iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The place among the stored values of each picked row, or of the next marked one.
    #[inline(never)]
    pub fn places(&self, first: usize, picked: &[u32]) -> Vec<u32> {
        let word_of = |row: u32| (first + row as usize) / 64;
        let words = word_of(picked[0])..word_of(picked[picked.len() - 1]) + 1;
        let mut total = self.count(0..words.start) as u32;
        let count_before = |word: &u64| {
            total += word.count_ones();
            total - word.count_ones()
        };
        let before: Vec<u32> = self.words[words.clone()].iter().map(count_before).collect();
        let place_of = |&row: &u32| {
            let earlier = self.words[word_of(row)] & ((1 << ((first + row as usize) % 64)) - 1);
            (before[word_of(row) - words.start] + earlier.count_ones()).min(self.values as u32 - 1)
        };
        picked.iter().map(place_of).collect()
    }

    /// The stored values that [`Self::expand`] needs.
    pub fn values_for(&self, rows: &Range<usize>) -> Range<usize> {
        let start = self.count(0..rows.start / 64);
        start..self.values.min(start + self.count(rows.start / 64..rows.end.div_ceil(64)) + 1)
    }

    /// The bytes of these rows' values, which are `width` bytes each.
    pub fn expand(&self, stored: &[u8], width: usize, rows: Range<usize>) -> Buffer<u8> {
        let words = &self.words[rows.start / 64..rows.end.div_ceil(64)];
        let shuffles = shuffles(width, self.is_sparse);
        let all = match width {
            1 => expand::<1, 8>(words, stored, shuffles),
            2 => expand::<2, 8>(words, stored, shuffles),
            4 => expand::<4, 4>(words, stored, shuffles),
            _ => expand::<8, 2>(words, stored, shuffles),
        };
        all.slice(rows.start % 64 * width, rows.len() * width)
    }
}

/// One shuffle makes `ROWS` rows of the next stored values.
#[inline(never)]
fn expand<const WIDTH: usize, const ROWS: usize>(words: &[u64], stored: &[u8], shuffles: &[Vector; 256]) -> Buffer<u8> {
    /// A word's values, and room for an offset that the compiler knows only by its mask.
    const WINDOW: usize = 512 + 16;
    let mut out: Vec<[[u64; WIDTH]; 8]> = Vec::with_capacity(words.len());
    let mut rest = stored;
    let mut padded = [0; WINDOW];
    out.extend(words.iter().map(|&word| {
        let window = rest.first_chunk::<WINDOW>().unwrap_or_else(|| {
            padded[..rest.len()].copy_from_slice(rest);
            &padded
        });
        let mut values = [[0; WIDTH]; 8];
        let mut bits = word;
        let mut used = 0;
        for group in values.as_flattened_mut().chunks_exact_mut(WIDTH * ROWS / 8) {
            let marks = bits as u8 & (u8::MAX >> (8 - ROWS));
            let source = window[used % 512..].first_chunk().expect("it is in the window");
            group.copy_from_slice(&shuffle(source, &shuffles[usize::from(marks)])[..group.len()]);
            used += marks.count_ones() as usize * WIDTH;
            bits >>= ROWS;
        }
        rest = &rest[used..];
        values
    }));
    Buffer::from(out.into_flattened().into_flattened()).cast()
}

/// For each pattern of marks, the source of each byte.
fn shuffles(width: usize, is_sparse: bool) -> &'static [Vector; 256] {
    static TABLES: [[OnceLock<[Vector; 256]>; 2]; 4] = [const { [const { OnceLock::new() }; 2] }; 4];
    let source = |marks: usize, byte: usize| match byte / width {
        row if is_sparse && marks >> row & 1 == 0 => u8::MAX,
        row => ((marks & ((1 << row) - 1)).count_ones() as usize * width + byte % width) as u8,
    };
    TABLES[width.ilog2() as usize][usize::from(is_sparse)]
        .get_or_init(|| std::array::from_fn(|marks| std::array::from_fn(|byte| source(marks, byte))))
}

/// A source that is out of range gives 0.
#[cfg(target_feature = "simd128")]
#[inline(always)]
fn shuffle(bytes: &Vector, sources: &Vector) -> [u64; 2] {
    use std::arch::wasm32::{u8x16_swizzle, v128_load};
    // SAFETY: both arrays are 16 bytes long, wasm loads need no alignment, and any vector is two words.
    unsafe { std::mem::transmute(u8x16_swizzle(v128_load(bytes.as_ptr().cast()), v128_load(sources.as_ptr().cast()))) }
}

#[cfg(not(target_feature = "simd128"))]
#[inline(always)]
fn shuffle(bytes: &Vector, sources: &Vector) -> [u64; 2] {
    let mut words = [0; 2];
    let mut byte = 0;
    while byte < 16 {
        if sources[byte] < 16 {
            words[byte / 8] |= (bytes[sources[byte] as usize] as u64) << (byte % 8 * 8);
        }
        byte += 1;
    }
    words
}
