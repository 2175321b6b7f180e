//! The integer keys of a join's right side as a bitmap, with which a scan on the left drops rows before it reads
//! their other columns.

use std::sync::OnceLock;

use headrace_columns::slices::{Effort, SLICE_ROWS, slices_of};
use headrace_columns::{Column, NumberKind, gather_vec, map_unrolled, with_number};

/// The widest range of keys that gets an exact bitmap. Keys of a wider range are hashed, which lets a few other values
/// pass too.
const MAX_SPAN: u64 = 1 << 25;
/// Keys within this range also get a byte each, which is faster to look up than a bit and still fits the cache.
const MAX_SPAN_OF_BYTES: u64 = 1 << 17;
const HASHED_BITS_PER_KEY: usize = 16;

/// Empty until the right side has been read.
#[derive(Default)]
pub struct KeyFilter(OnceLock<KeyBits>);

pub struct KeyBits {
    least: i64,
    /// A bit that is never set, for keys out of range.
    outside: u64,
    /// Set if keys are hashed.
    shift: Option<u32>,
    bits: Vec<u8>,
    /// The same as a byte for each bit, if the keys are close and fit 32 bits without a sign. Else empty.
    bytes: Vec<u8>,
}

/// Runs the body with an iterator of the keys as `i64`. What lies under a NULL counts as a key.
macro_rules! with_keys {
    ($column:expr, $keys:ident => $body:expr) => {{
        let numbers = $column.split_nulls().0.as_numbers();
        with_number!(numbers.kind(), [U8 = u8, U16 = u16, U32 = u32, I8 = i8, I16 = i16, I32 = i32], T => {
            let $keys = numbers.values::<T>().iter().map(|&key| i64::from(key));
            $body
        }, _ => {
            let $keys = numbers.bits::<i64>().iter().copied();
            $body
        })
    }};
}

impl KeyFilter {
    pub fn supports(kind: NumberKind) -> bool {
        !kind.is_float() && kind.width() <= 8
    }

    pub fn get(&self) -> Option<&KeyBits> {
        self.0.get()
    }

    pub async fn fill(&self, column: &Column, effort: &mut Effort) {
        let column = column.flat();
        let mut keys: Vec<i64> = Vec::with_capacity(column.len());
        for rows in slices_of(0..column.len()) {
            let piece = column.slice(rows.start, rows.len());
            with_keys!(piece, piece_keys => keys.extend(piece_keys));
            effort.spend(rows.len() / 4).await;
        }
        let (least, greatest) = keys.iter().fold((i64::MAX, i64::MIN), |(a, b), &key| (a.min(key), b.max(key)));
        // Keys of 16 bits then index the bytes as they are.
        let is_short = least >= 0 && (0..=u16::MAX.into()).contains(&greatest);
        let (least, greatest) = if is_short { (0, u16::MAX.into()) } else { (least, greatest) };
        let span = if keys.is_empty() { 0 } else { greatest.abs_diff(least) };
        let hashed_bits = (keys.len() * HASHED_BITS_PER_KEY).next_power_of_two().max(1 << 12) as u64;
        let shift = (span >= MAX_SPAN).then(|| 64 - hashed_bits.ilog2());
        let outside = if shift.is_some() { hashed_bits } else { span + 1 };
        let has_bytes = span < MAX_SPAN_OF_BYTES && [least, greatest].iter().all(|&key| u32::try_from(key).is_ok());
        let bytes = vec![0; if has_bytes { outside as usize + 1 } else { 0 }];
        let mut filled = KeyBits { least, outside, shift, bits: vec![0; outside as usize / 8 + 1], bytes };
        for keys in keys.chunks(SLICE_ROWS) {
            effort.spend(keys.len()).await;
            for &key in keys {
                let bit = filled.bit_of(key);
                filled.bits[bit / 8] |= 1 << (bit % 8);
                if has_bytes {
                    filled.bytes[bit] = 1;
                }
            }
        }
        self.0.get_or_init(|| filled);
    }
}

impl KeyBits {
    #[inline(always)]
    fn bit_of(&self, key: i64) -> usize {
        match self.shift {
            Some(shift) => ((key as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> shift) as usize,
            None => (key.wrapping_sub(self.least) as u64).min(self.outside) as usize,
        }
    }

    /// A byte for each row: 0 where it has no match.
    #[allow(clippy::unnecessary_cast)]
    #[inline(never)]
    pub fn mask(&self, column: &Column) -> Vec<u8> {
        let bits = &self.bits[..];
        let bytes = &self.bytes[..];
        let least = self.least as u32;
        let numbers = column.split_nulls().0.as_numbers();
        if let (NumberKind::U16, 0, Some(bytes)) = (numbers.kind(), least, bytes.first_chunk::<{ 1 << 16 }>()) {
            return map_unrolled(numbers.values::<u16>(), |key| bytes[usize::from(key)]);
        }
        if let Some(last) = bytes.len().checked_sub(1) {
            with_number!(numbers.kind(), [U8 = u8, U16 = u16, U32 = u32], T => {
                let place_of = |&key: &T| (key as u32).wrapping_sub(least).min(last as u32);
                return gather_vec(bytes, &numbers.values::<T>().iter().map(place_of).collect::<Vec<u32>>());
            }, _ => ())
        }
        with_keys!(column, keys => keys.map(|key| self.bit_of(key)).map(|bit| bits[bit / 8] >> (bit % 8) & 1).collect())
    }

    /// False if no key lies from `low` to `high`.
    pub fn may_meet(&self, low: i64, high: i64) -> bool {
        let byte_of = |key: i64| (i128::from(key) - i128::from(self.least)).clamp(0, self.outside.into()) as usize / 8;
        self.shift.is_some()
            || (high >= self.least && self.bits[byte_of(low)..=byte_of(high)].iter().any(|&bits| bits != 0))
    }
}
