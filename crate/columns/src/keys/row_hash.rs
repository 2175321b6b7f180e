//! Hashes of rows by their values, which agree between encoders and between a nullable column and a plain one.

use super::encoder::{serialized, without_negative_zero};
use super::{hash_bytes, mix};
use crate::{Column, NumberKind, with_number};

/// Rows that a [`KeyEncoder`](super::KeyEncoder) gives equal keys have equal hashes. The high bits are the best mixed,
/// and each seed gives independent hashes.
pub fn hash_rows(columns: &[Column], rows: usize, seed: u64) -> Vec<u64> {
    let mut hashes = vec![mix(mix(seed + 1)); rows];
    for column in columns {
        let column_hashes = match column.as_const() {
            Some(value) => vec![hash_values(value)[0]; rows],
            None => hash_values(column),
        };
        hashes.iter_mut().zip(column_hashes).for_each(|(hash, column_hash)| *hash = mix(mix(*hash ^ column_hash)));
    }
    hashes
}

fn hash_values(column: &Column) -> Vec<u64> {
    match column {
        Column::Number(numbers) => {
            let normalized = match numbers.kind() {
                NumberKind::F32 => without_negative_zero::<f32>(column),
                NumberKind::F64 => without_negative_zero::<f64>(column),
                _ => column.clone(),
            };
            let (numbers, width) = (normalized.as_numbers(), numbers.kind().width());
            with_number!(NumberKind::integer(false, width), [U8 = u8, U16 = u16, U32 = u32],
                T => numbers.bits::<T>().iter().map(|&bits| u64::from(bits)).collect(),
                _ => match width {
                    8 => numbers.bits::<u64>().to_vec(),
                    _ => numbers.bytes().chunks_exact(width).map(hash_bytes).collect(),
                }
            )
        }
        Column::String(_) | Column::Dictionary(_) => {
            (0..column.len()).map(|row| hash_bytes(column.string_at(row))).collect()
        }
        Column::Nullable(nullable) => {
            let hashes = hash_values(&nullable.values).into_iter().zip(nullable.nulls.iter());
            hashes.map(|(hash, &null)| if null == 0 { hash } else { u64::MAX }).collect()
        }
        _ => hash_values(&serialized(column)),
    }
}
