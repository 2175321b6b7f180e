//! Hashes of any number of values of any type, bit for bit as ClickHouse computes them.

use headrace_columns::{Column, DataType, NumberKind, Result, StringColumn, bail};
use md5::{Digest, Md5};

use super::siphash::{self, Key};
use crate::framework::{Call, Kernel};
use crate::numeric::{bytes_at, convert, map, to_vec};
use crate::{Expr, Registry};

/// The hash of no values.
const EMPTY: u128 = 0xe28d_bde7_fe22_e41c;
/// The hash of a NULL inside an array or a tuple.
const NULL: u128 = 0xc58a_d2da_03d9_a871;

const FOLDING_FACTOR: u64 = 0x9ddf_ea08_eb38_2d69;

/// How the hashes of two values become one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Combining {
    /// The hash of their bytes.
    Rehash,
    /// CityHash's mix of 128 bits to 64.
    Hash128To64,
    /// FarmHash's variant of that.
    Fingerprint,
    /// The integer hash of the first, XOR the second.
    Xor,
}

#[derive(Clone, Copy)]
struct Algorithm {
    hash: fn(Key, &[u8]) -> u128,
    /// The bytes of the result.
    width: usize,
    combining: Combining,
    /// Whether numbers up to 64 bits go through intHash64 instead.
    hashes_integers: bool,
}

pub(super) fn register(registry: &mut Registry) {
    use Combining::*;
    registry.family("Hashes");
    let mut define = |(name, example): (&'static str, &'static str), width, combining, hash: fn(Key, &[u8]) -> u128| {
        let algorithm =
            Algorithm { hash, width, combining, hashes_integers: matches!(name, "cityHash64" | "farmFingerprint64") };
        let is_keyed = name.ends_with("Keyed");
        let summary = if is_keyed { "The hash of the arguments after the key." } else { "The hash of the arguments." };
        registry
            .function(name, usize::from(is_keyed).., move |call| bind(call, algorithm, is_keyed))
            .takes_dynamic()
            .doc(summary, example);
    };
    macro_rules! named {
        ($name:literal) => {
            ($name, concat!("hex(", $name, "('abc', 1))"))
        };
        (keyed $name:literal) => {
            ($name, concat!("hex(", $name, "((toUInt64(1), toUInt64(2)), 'abc'))"))
        };
    }
    define(named!("cityHash64"), 8, Hash128To64, |_, bytes| naive_cityhash::cityhash64(bytes).into());
    define(named!("farmFingerprint64"), 8, Fingerprint, |_, bytes| farmhash::fingerprint64(bytes).into());
    define(named!("sipHash64"), 8, Rehash, siphash::hash64);
    define(named!(keyed "sipHash64Keyed"), 8, Rehash, siphash::hash64);
    define(named!("sipHash128"), 16, Rehash, siphash::hash128);
    define(named!(keyed "sipHash128Keyed"), 16, Rehash, siphash::hash128);
    define(named!("sipHash128Reference"), 16, Rehash, siphash::reference_hash128);
    define(named!(keyed "sipHash128ReferenceKeyed"), 16, Rehash, siphash::reference_hash128);
    define(named!("halfMD5"), 8, Rehash, |_, bytes| u128::from_be_bytes(Md5::digest(bytes).into()) >> 64);
    define(named!("xxHash32"), 4, Xor, |_, bytes| xxhash_rust::xxh32::xxh32(bytes, 0).into());
    define(named!("xxHash64"), 8, Hash128To64, |_, bytes| xxhash_rust::xxh64::xxh64(bytes, 0).into());
    define(named!("xxh3"), 8, Hash128To64, |_, bytes| xxhash_rust::xxh3::xxh3_64(bytes).into());
    define(named!("murmurHash2_32"), 4, Xor, |_, bytes| murmur2::murmur2(bytes, 0).into());
    define(named!("murmurHash2_64"), 8, Xor, |_, bytes| murmur2::murmur64a(bytes, 0).into());
    define(named!("gccMurmurHash"), 8, Xor, |_, bytes| murmur2::murmur64a(bytes, 0xc70f_6907).into());
    define(named!("kafkaMurmurHash"), 4, Xor, |_, bytes| {
        (murmur2::murmur2(bytes, murmur2::KAFKA_SEED) & 0x7fff_ffff).into()
    });
    define(named!("murmurHash3_32"), 4, Xor, |_, bytes| murmur3::murmur3_32_of_slice(bytes, 0).into());
    define(named!("murmurHash3_64"), 8, Xor, |_, bytes| {
        let both = murmur3::murmur3_x64_128_of_slice(bytes, 0);
        (both as u64 ^ (both >> 64) as u64).into()
    });
    define(named!("murmurHash3_128"), 16, Rehash, |_, bytes| murmur3::murmur3_x64_128_of_slice(bytes, 0));
    registry
        .function("intHash32", 1..=1, |call| of_integer(call, DataType::UInt32, |column| map(column, int_hash32)))
        .doc("A fast 32-bit hash of an integer.", "intHash32(42)");
    registry
        .function("intHash64", 1..=1, |call| of_integer(call, DataType::UInt64, |column| map(column, int_hash64)))
        .doc("A fast 64-bit hash of an integer.", "intHash64(42)");
}

fn of_integer(call: &Call<'_>, result: DataType, hash: fn(&Column) -> Column) -> Result<Expr> {
    call.require(
        0,
        |data_type| data_type.number_kind().is_some_and(|kind| !kind.is_float() && kind.width() <= 8),
        "an integer",
    )?;
    call.finish(result, Kernel::new(move |args, _| Ok(hash(&convert(&args[0], NumberKind::U64)))).cheap())
}

fn int_hash64(value: u64) -> u64 {
    let mix = |word: u64, factor: u64| (word ^ word >> 33).wrapping_mul(factor);
    mix(mix(mix(value ^ 0x4cf2_d2ba_ae6d_a887, 0xff51_afd7_ed55_8ccd), 0xc4ce_b9fe_1a85_ec53), 1)
}

fn int_hash32(value: u64) -> u32 {
    let stir = |word: u64, places: u32| word ^ word.rotate_right(places);
    let salted = value ^ 0x75d9_543d_e018_bf45;
    let word = stir((!salted).wrapping_add(salted << 18), 31).wrapping_mul(21);
    stir(stir(word, 11).wrapping_mul(65), 22) as u32
}

fn bind(call: &mut Call<'_>, algorithm: Algorithm, is_keyed: bool) -> Result<Expr> {
    if is_keyed && call.type_of(0).as_tuple().is_none_or(|key| key.elements != [DataType::UInt64, DataType::UInt64]) {
        bail!(BAD_ARGUMENTS, "The key of {} must be a tuple of two UInt64", call.name());
    }
    let types = call.types();
    if types.iter().any(|data_type| matches!(data_type, DataType::Dynamic(_))) {
        return call.for_each_type();
    }
    if algorithm.width == 16 && types.iter().any(|data_type| data_type.contains(&DataType::is_nullable)) {
        bail!(NOT_IMPLEMENTED, "The function {} is not implemented for NULL inside an array or tuple", call.name());
    }
    let kernel = Kernel::new(move |args, rows| {
        let keys: Vec<Key> = match is_keyed.then(|| args[0].as_tuple()) {
            Some(halves) => {
                to_vec(&halves[0]).into_iter().zip(to_vec(&halves[1])).map(|(low, high)| [low, high]).collect()
            }
            None => vec![[0, 0]; rows],
        };
        let mut hashes = None;
        args.iter()
            .zip(&types)
            .skip(is_keyed.into())
            .for_each(|(arg, data_type)| algorithm.absorb(&mut hashes, arg, data_type, &keys));
        let hashes = hashes.unwrap_or_else(|| vec![EMPTY; rows]);
        Ok(match algorithm.width {
            16 => hashes.iter().map(|hash| hash.to_le_bytes()).collect::<StringColumn>().into(),
            width => convert(&hashes.into(), NumberKind::integer(false, width)),
        })
    });
    let result = match algorithm.width {
        16 => DataType::FixedString(16),
        width => DataType::number(NumberKind::integer(false, width)),
    };
    call.finish(result, kernel)
}

impl Algorithm {
    fn of_integer(&self, value: u64) -> u128 {
        if self.width == 8 { int_hash64(value).into() } else { int_hash32(value).into() }
    }

    fn combine(&self, key: Key, first: u128, second: u128) -> u128 {
        match self.combining {
            Combining::Rehash => {
                let mut bytes = [0; 32];
                bytes[..16].copy_from_slice(&first.to_le_bytes());
                bytes[self.width..][..16].copy_from_slice(&second.to_le_bytes());
                (self.hash)(key, &bytes[..2 * self.width])
            }
            Combining::Hash128To64 | Combining::Fingerprint => {
                let mix = |word: u64, shift: u32| (word ^ word >> shift).wrapping_mul(FOLDING_FACTOR);
                let low = ((first ^ second) as u64).wrapping_mul(FOLDING_FACTOR);
                let high = (second as u64 ^ low ^ low >> 47).wrapping_mul(FOLDING_FACTOR);
                if self.combining == Combining::Hash128To64 { mix(high, 47) } else { mix(mix(high, 44), 41) }.into()
            }
            Combining::Xor => self.of_integer(first as u64) ^ second,
        }
    }

    /// Takes one more column into the hashes of its rows. The elements of a tuple count as so many columns.
    fn absorb(&self, hashes: &mut Option<Vec<u128>>, column: &Column, data_type: &DataType, keys: &[Key]) {
        let is_scaled = matches!(data_type, DataType::Decimal(_) | DataType::DateTime64(..) | DataType::Interval(_));
        let column_hashes: Vec<u128> = match (column, data_type) {
            _ if data_type.is_dynamic() || matches!(data_type, DataType::Json(_)) => {
                return self.absorb(
                    hashes,
                    &super::dynamic_bytes::hashed_bytes(column, data_type),
                    &DataType::String,
                    keys,
                );
            }
            (_, DataType::BFloat16) => {
                let halves: Column =
                    column.as_slice::<f32>().iter().map(|float| (float.to_bits() >> 16) as u16).collect();
                return self.absorb(hashes, &halves, &DataType::UInt16, keys);
            }
            (Column::Tuple(tuple), DataType::Tuple(types)) if !types.elements.is_empty() => {
                return tuple
                    .fields
                    .iter()
                    .zip(&types.elements)
                    .for_each(|(field, field_type)| self.absorb(hashes, field, field_type, keys));
            }
            (Column::Tuple(_), _) if hashes.is_some() => return,
            (Column::Tuple(_), _) => vec![EMPTY; keys.len()],
            (Column::Array(array), _) => array.ranges().map(|range| self.of_integer(range.len() as u64)).collect(),
            (Column::Nullable(nullable), _) => {
                let mut values = None;
                self.absorb(&mut values, &nullable.values, data_type.base(), keys);
                let null = NULL & (u128::MAX >> (128 - 8 * self.width));
                values
                    .into_iter()
                    .flatten()
                    .zip(nullable.nulls.iter())
                    .map(|(hash, &is_null)| if is_null != 0 { null } else { hash })
                    .collect()
            }
            (Column::Number(numbers), _) if self.hashes_integers && numbers.kind().width() <= 8 && !is_scaled => {
                let unsigned = crate::numeric::reinterpret(column, NumberKind::integer(false, numbers.kind().width()));
                to_vec(&unsigned).into_iter().map(|value| self.of_integer(value)).collect()
            }
            (_, DataType::IPv6) => column
                .as_slice::<u128>()
                .iter()
                .zip(keys)
                .map(|(address, &key)| (self.hash)(key, &address.to_be_bytes()))
                .collect(),
            _ => keys.iter().enumerate().map(|(row, &key)| (self.hash)(key, bytes_at(column, row))).collect(),
        };
        let mut combined = match hashes.take() {
            Some(earlier) => {
                earlier.into_iter().zip(column_hashes).zip(keys).map(|((a, b), &key)| self.combine(key, a, b)).collect()
            }
            None => column_hashes,
        };
        let element = data_type.as_array().cloned().or(data_type.as_map().map(|map| map.entry()));
        if let (Column::Array(array), Some(element)) = (column, element) {
            let owners = array.owner_rows();
            let mut elements = None;
            let element_keys: Vec<Key> = owners.iter().map(|&row| keys[row as usize]).collect();
            self.absorb(&mut elements, &array.values, &element, &element_keys);
            for (hash, row) in elements.into_iter().flatten().zip(owners.into_iter().map(|row| row as usize)) {
                combined[row] = self.combine(keys[row], combined[row], hash);
            }
        }
        *hashes = Some(combined);
    }
}
