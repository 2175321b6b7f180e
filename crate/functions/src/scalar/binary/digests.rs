//! Cryptographic digests, checksums, and the hashes that other systems use to place rows.

use crc::{Algorithm, Crc};
use headrace_columns::{DataType, Result, StringColumn, bail};
use md5::Digest;

use crate::framework::{Call, Kernel, TypedFunction};
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    macro_rules! digests {
        ($($name:literal: $type:ty),*) => {$(
            registry
                .function($name, 1..=1, |call| digest(call, |bytes| <$type>::digest(bytes).to_vec()))
                .doc("The digest of a string, as bytes.", concat!("hex(", $name, "('abc'))"));
        )*};
    }
    digests!(
        "MD4": md4::Md4, "MD5": md5::Md5, "SHA1": sha1::Sha1, "SHA224": sha2::Sha224, "SHA256": sha2::Sha256,
        "SHA384": sha2::Sha384, "SHA512": sha2::Sha512, "SHA512_256": sha2::Sha512_256,
        "RIPEMD160": ripemd::Ripemd160, "keccak256": sha3::Keccak256
    );
    registry
        .function("md5Hex", 1..=1, |call| {
            call.coerce("e")?;
            call.apply("lower", &[&call.apply("hex", &[&call.apply("MD5", &[&call.args[0]])?])?])
        })
        .standard("md5")
        .doc("The MD5 digest of a string, in hexadecimal digits.", "md5Hex('abc')");
    // ClickHouse's other two checksums start from zero, and do not flip their result.
    const BARE_32: Algorithm<u32> = Algorithm { init: 0, xorout: 0, ..crc::CRC_32_ISO_HDLC };
    const BARE_64: Algorithm<u64> = Algorithm { init: 0, xorout: 0, ..crc::CRC_64_XZ };
    static ZLIB: Crc<u32> = Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
    static IEEE: Crc<u32> = Crc::<u32>::new(&BARE_32);
    static ECMA: Crc<u64> = Crc::<u64>::new(&BARE_64);
    registry
        .scalar("CRC32", |bytes: &[u8]| ZLIB.checksum(bytes))
        .any_case()
        .doc("The checksum of zlib.", "CRC32('abc')");
    registry
        .scalar("CRC32IEEE", |bytes: &[u8]| IEEE.checksum(bytes))
        .any_case()
        .doc("A 32-bit checksum.", "CRC32IEEE('abc')");
    registry.scalar("CRC64", |bytes: &[u8]| ECMA.checksum(bytes)).any_case().doc("A 64-bit checksum.", "CRC64('abc')");
    registry
        .function("javaHash", 1..=1, |call| match call.type_of(0) {
            DataType::Int64 => (|value: u64| (value ^ value >> 32) as i32).bind(call),
            DataType::Int8 | DataType::Int16 | DataType::Int32 => (|value: i32| value).bind(call),
            _ => java_hash.bind(call),
        })
        .doc("Java's hashCode of a string or a signed integer.", "javaHash('abc')");
    registry
        .scalar("javaHashUTF16LE", |bytes: &[u8]| {
            let (units, []) = bytes.strip_prefix(b"\xff\xfe").unwrap_or(bytes).as_chunks::<2>() else {
                bail!(BAD_ARGUMENTS, "A string in UTF-16 must have an even number of bytes");
            };
            Ok(units
                .iter()
                .fold(0i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(u16::from_le_bytes(*unit).into())))
        })
        .doc("Java's hashCode of a string in UTF-16.", "javaHashUTF16LE(E'a\\0')");
    registry
        .scalar("hiveHash", |bytes: &[u8]| java_hash(bytes) & i32::MAX)
        .doc("javaHash without its sign.", "hiveHash('abc')");
    registry
        .scalar("jumpConsistentHash", jump_hash)
        .doc("One of n buckets, which seldom changes as n grows.", "jumpConsistentHash(42, 10)");
}

fn digest(call: &Call<'_>, run: fn(&[u8]) -> Vec<u8>) -> Result<Expr> {
    call.require(0, DataType::is_string, "a string")?;
    let kernel = Kernel::new(move |args, _| Ok(args[0].as_strings().iter().map(run).collect::<StringColumn>().into()));
    call.finish(DataType::FixedString(run(b"").len()), kernel)
}

fn java_hash(bytes: &[u8]) -> i32 {
    bytes.iter().fold(0, |hash, &byte| hash.wrapping_mul(31).wrapping_add((byte as i8).into()))
}

fn jump_hash(mut key: u64, buckets: i64) -> Result<i32> {
    if !(1..=i32::MAX.into()).contains(&buckets) {
        bail!(BAD_ARGUMENTS, "The number of buckets must be from 1 to {}", i32::MAX);
    }
    let mut bucket = 0;
    let mut next = 0;
    while next < buckets {
        bucket = next;
        key = key.wrapping_mul(2_862_933_555_777_941_757).wrapping_add(1);
        next = ((bucket + 1) as f64 * ((1u64 << 31) as f64 / ((key >> 33) + 1) as f64)) as i64;
    }
    Ok(bucket as i32)
}
