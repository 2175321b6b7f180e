//! Columns of fixed-width values from and to plain bytes, as binary formats hold them.

use headrace_columns::{Column, NumberKind, with_number};

/// Little-endian numbers, which need not be aligned.
pub(crate) fn numbers_of(kind: NumberKind, bytes: &[u8]) -> Column {
    with_number!(kind, T => {
        bytes.as_chunks::<{ size_of::<T>() }>().0.iter().map(|bytes| T::from_le_bytes(*bytes)).collect()
    })
}

/// Each group of bytes backwards.
pub(crate) fn reversed(bytes: &[u8], width: usize) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes.chunks_mut(width).for_each(<[u8]>::reverse);
    bytes
}

/// Fixed strings end to end. The string under a NULL may have any length.
pub(crate) fn padded(column: &Column, length: usize) -> Vec<u8> {
    column.as_strings().iter().flat_map(|text| text.iter().copied().chain(std::iter::repeat(0)).take(length)).collect()
}
