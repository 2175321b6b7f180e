//! Kernels that pick rows: slice, take and filter.

use super::number::gather;
use super::string::checked_offset;
use crate::{Buffer, Column, DataType};

/// Whether a mask of zeros and ones has a one. It reads sixteen bytes at a time, where `contains` reads four.
pub fn has_ones(mask: &[u8]) -> bool {
    mask.chunks(1024).any(|part| part.iter().fold(0, |any, bit| any | bit) != 0)
}

/// Counts the ones of a mask. Each partial sum fits a byte, so the compiler can add sixteen at a time.
pub fn count_ones(mask: &[u8]) -> usize {
    mask.chunks(240).map(|part| usize::from(part.iter().fold(0u8, |sum, &bit| sum.wrapping_add(bit)))).sum()
}

/// The positions of the bytes that are not zero.
pub fn selected_rows(mask: &[u8]) -> Vec<u32> {
    let mut rows = vec![0; mask.len() + 64];
    let mut count = 0;
    let (groups, rest) = mask.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    for (group, first) in groups.iter().chain([&last]).zip((0u32..).step_by(64)) {
        let mut bits = nonzero_bits(group);
        if bits == 0 {
            continue;
        }
        let found = bits.count_ones() as usize;
        let out = &mut rows[count..count + 64];
        count += found;
        if found == 64 {
            out.iter_mut().zip(first..).for_each(|(slot, row)| *slot = row);
            continue;
        }
        // Eight at a time, so that the loop's branch is rarely mispredicted. The surplus is overwritten later.
        for eight in out.as_chunks_mut::<8>().0.iter_mut().take(found.div_ceil(8)) {
            for slot in eight {
                *slot = first + bits.trailing_zeros();
                bits &= bits.wrapping_sub(1);
            }
        }
    }
    rows.truncate(count);
    rows
}

#[cfg(target_feature = "simd128")]
#[inline]
fn nonzero_bits(bytes: &[u8; 64]) -> u64 {
    use std::arch::wasm32::{u8x16_bitmask, u8x16_ne, u8x16_splat, v128_load};
    bytes.as_chunks::<16>().0.iter().rev().fold(0, |bits, sixteen| {
        // SAFETY: the chunk is 16 bytes long, and wasm loads need no alignment.
        let lanes = unsafe { v128_load(sixteen.as_ptr().cast()) };
        bits << 16 | u64::from(u8x16_bitmask(u8x16_ne(lanes, u8x16_splat(0))))
    })
}

#[cfg(not(target_feature = "simd128"))]
#[inline]
fn nonzero_bits(bytes: &[u8; 64]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 1 | u64::from(byte != 0))
}

/// The offsets of some rows of an array column, and the positions of their elements.
pub(super) fn take_ranges(offsets: &[u32], rows: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let ranges = rows.iter().map(|&row| offsets[row as usize]..offsets[row as usize + 1]);
    let total = ranges.clone().map(|range| range.len() as u64).sum();
    let mut elements = Vec::with_capacity(checked_offset(total) as usize);
    let mut ends = Vec::with_capacity(rows.len() + 1);
    ends.push(0);
    for range in ranges {
        elements.extend(range);
        ends.push(elements.len() as u32);
    }
    (ends, elements)
}

impl Column {
    /// The row number that stands for no row in [`Column::take_or_default`].
    pub const NO_ROW: u32 = u32::MAX;

    pub fn slice(&self, offset: usize, len: usize) -> Column {
        if offset == 0 && len == self.len() {
            return self.clone();
        }
        match self {
            Column::Number(numbers) => Column::Number(numbers.slice(offset, len)),
            Column::String(strings) => Column::String(strings.slice(offset, len)),
            Column::Array(array) => {
                let offsets = &array.offsets[offset..=offset + len];
                let values = array.values.slice(offsets[0] as usize, (offsets[len] - offsets[0]) as usize);
                Column::array(offsets.iter().map(|end| end - offsets[0]).collect::<Buffer<u32>>(), values)
            }
            Column::Tuple(tuple) => {
                Column::tuple(tuple.fields.iter().map(|field| field.slice(offset, len)).collect(), len)
            }
            Column::Nullable(nullable) => {
                Column::nullable(nullable.nulls.slice(offset, len), nullable.values.slice(offset, len))
            }
            Column::Dictionary(coded) => Column::Dictionary(coded.with_codes(coded.codes.slice(offset, len))),
            Column::Const(_) => self.repeat(len),
        }
    }

    /// These rows, in this order. Constants and dictionaries stay what they are.
    pub fn take(&self, rows: &[u32]) -> Column {
        match self {
            Column::Number(numbers) => Column::Number(numbers.take(rows)),
            Column::String(strings) => Column::String(strings.take(rows)),
            Column::Array(array) => {
                let (offsets, elements) = take_ranges(&array.offsets, rows);
                Column::array(offsets, array.values.take(&elements))
            }
            Column::Tuple(tuple) => {
                Column::tuple(tuple.fields.iter().map(|field| field.take(rows)).collect(), rows.len())
            }
            Column::Nullable(nullable) if self.len() <= 8 * rows.len() && !has_ones(&nullable.nulls) => {
                Column::nullable(vec![0; rows.len()], nullable.values.take(rows))
            }
            Column::Nullable(nullable) => Column::nullable(gather(&nullable.nulls, rows), nullable.values.take(rows)),
            Column::Dictionary(coded) => Column::Dictionary(coded.with_codes(gather(&coded.codes, rows))),
            Column::Const(_) => self.repeat(rows.len()),
        }
    }

    /// Like [`Self::take`], with the default of the column's type for [`Self::NO_ROW`].
    pub fn take_or_default(&self, rows: &[u32], data_type: &DataType) -> Column {
        let missing: Vec<u8> = rows.iter().map(|&row| u8::from(row == Column::NO_ROW)).collect();
        if !missing.contains(&1) {
            return self.take(rows);
        }
        if !missing.contains(&0) {
            return Column::defaults(data_type, rows.len());
        }
        if let Column::Nullable(_) = self {
            let any_rows: Vec<u32> = rows.iter().map(|&row| if row == Column::NO_ROW { 0 } else { row }).collect();
            return Column::nullable(missing, self.take(&any_rows));
        }
        let present: Vec<u32> = rows.iter().copied().filter(|&row| row != Column::NO_ROW).collect();
        let mut taken = 0;
        let positions = missing.iter().map(|&is_missing| {
            taken += u32::from(is_missing == 0);
            if is_missing == 0 { taken } else { 0 }
        });
        Column::concat(&[Column::defaults(data_type, 1), self.take(&present)]).take(&positions.collect::<Vec<u32>>())
    }

    /// Undoes a take: puts these values at the given rows of a longer column. The other rows get arbitrary values.
    pub fn expand(&self, rows: &[u32], len: usize) -> Column {
        let mut positions = vec![0; len];
        rows.iter().zip(0..).for_each(|(&row, position)| positions[row as usize] = position);
        self.take(&positions)
    }

    /// The rows whose byte in the mask is not zero. For several columns, call [`selected_rows`] once and take.
    pub fn filter(&self, mask: &[u8]) -> Column {
        let rows = selected_rows(mask);
        if rows.len() == self.len() { self.clone() } else { self.take(&rows) }
    }
}
