//! Hashing rows, for GROUP BY, DISTINCT, IN and joins.
//!
//! A [`KeyEncoder`] packs any key columns into a fixed number of 64-bit words per row, with strings as query-wide ids.
//! A [`GroupTable`] numbers the distinct packed keys from 0. So there is one hash table, whatever the key types.

mod dense;
mod encoder;
mod probing;
mod row_hash;
mod string_ids;
mod string_table;
mod table;

pub use dense::DenseIndex;
pub use encoder::KeyEncoder;
pub use probing::hash_key;
pub use row_hash::hash_rows;
pub use string_table::{StringTable, hash_bytes};
pub use table::{GroupTable, hash_keys};

/// What a lookup gives for a key that is not there. It equals [`crate::Column::NO_ROW`].
pub const NOT_FOUND: u32 = u32::MAX;

const MULTIPLIER: u64 = 0xd6e8_feb8_6659_fd93;

/// Wasm has no wide multiply, so mixing takes a shift and a plain 64-bit one. The high bits of the result are the best
/// mixed.
#[inline(always)]
fn mix(word: u64) -> u64 {
    (word ^ word >> 32).wrapping_mul(MULTIPLIER)
}
