//! The hashes that sketches keep. They are stored, so they must never change.

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, Hasher};

use headrace_columns::binary::write_row;
use headrace_columns::{Column, NumberKind};
use xxhash_rust::xxh3::xxh3_64;

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// SplitMix64's output function. No two numbers share a hash.
fn mixed(number: u64) -> u64 {
    let number = number.wrapping_add(GOLDEN_RATIO);
    let number = (number ^ number >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let number = (number ^ number >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    number ^ number >> 31
}

pub(super) fn hash_rows(columns: &[Column], rows: usize) -> Vec<u64> {
    let mut hashes = vec![0u64; rows];
    for column in columns {
        let words = words_of(&column.without_const());
        hashes.iter_mut().zip(words).for_each(|(hash, word)| *hash = mixed(*hash ^ word));
    }
    hashes
}

fn words_of(column: &Column) -> Vec<u64> {
    let rows = 0..column.len();
    match column {
        // Adding 0 makes one value of 0 and -0.
        Column::Number(numbers) => match (numbers.kind(), numbers.kind().width()) {
            (NumberKind::F32, _) => {
                numbers.values::<f32>().iter().map(|number| (number + 0.0).to_bits().into()).collect()
            }
            (NumberKind::F64, _) => numbers.values::<f64>().iter().map(|number| (number + 0.0).to_bits()).collect(),
            (_, 1) => numbers.bits::<u8>().iter().map(|&bits| bits.into()).collect(),
            (_, 2) => numbers.bits::<u16>().iter().map(|&bits| bits.into()).collect(),
            (_, 4) => numbers.bits::<u32>().iter().map(|&bits| bits.into()).collect(),
            (_, 8) => numbers.bits::<u64>().to_vec(),
            (_, width) => numbers.bytes().chunks(width).map(xxh3_64).collect(),
        },
        Column::String(_) | Column::Dictionary(_) => rows.map(|row| xxh3_64(column.string_at(row))).collect(),
        Column::Tuple(tuple) => hash_rows(&tuple.fields, tuple.rows),
        _ => {
            let mut bytes = Vec::new();
            let hash = |row| {
                bytes.clear();
                write_row(column, row, &mut bytes);
                xxh3_64(&bytes)
            };
            rows.map(hash).collect()
        }
    }
}

pub(super) type Hashes = HashSet<u64, BuildHasherDefault<Rehash>>;

/// A theta sketch keeps hashes whose high bits are 0, and the table goes by those.
#[derive(Default)]
pub(super) struct Rehash(u64);

impl Hasher for Rehash {
    fn write(&mut self, _: &[u8]) {
        unreachable!("the keys are words")
    }

    fn write_u64(&mut self, hash: u64) {
        self.0 = hash.wrapping_mul(GOLDEN_RATIO);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
