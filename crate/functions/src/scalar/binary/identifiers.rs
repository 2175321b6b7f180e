//! The bytes and the timestamps of UUIDs, ULIDs and Snowflake IDs.

use headrace_columns::text::{parse_uuid, write_uuid};
use headrace_columns::{DataType, Result, bail, error};

use crate::framework::{Call, Kernel, TypedFunction};
use crate::numeric::map;
use crate::{Expr, Registry};

/// The low 22 bits of a Snowflake ID are the machine and a counter.
const SNOWFLAKE_SHIFT: u32 = 22;

pub(super) fn register(registry: &mut Registry) {
    registry.family("Identifiers");
    registry.function("UUIDStringToNum", 1..=2, uuid_to_bytes).doc(
        "The 16 bytes of a UUID given as text. Variant 2 is Microsoft's order.",
        "hex(UUIDStringToNum('61f0c404-5cb3-11e7-907b-a6006ad3dba0'))",
    );
    registry
        .function("UUIDToNum", 1..=2, |call| {
            call.require(0, |data_type| *data_type == DataType::Uuid, "a UUID")?;
            call.cast(0, &DataType::String)?;
            uuid_to_bytes(call)
        })
        .doc("The 16 bytes of a UUID.", "hex(UUIDToNum(toUUID('61f0c404-5cb3-11e7-907b-a6006ad3dba0')))");
    registry
        .function("UUIDNumToString", 1..=2, |call| {
            call.require(0, |data_type| *data_type == DataType::FixedString(16), "a FixedString(16)")?;
            let is_microsoft = is_microsoft(call)?;
            let text_of = move |bytes: &[u8]| {
                let bytes = reordered(bytes.try_into().unwrap_or_default(), is_microsoft);
                let mut text = Vec::new();
                write_uuid(u128::from_be_bytes(bytes).rotate_left(64), &mut text);
                text
            };
            text_of.bind(call)
        })
        .doc("The text of a UUID given as 16 bytes.", "UUIDNumToString(toFixedString('0123456789abcdef', 16))");
    registry
        .function("UUIDv7ToDateTime", 1..=2, |call| {
            call.require(0, |data_type| *data_type == DataType::Uuid, "a UUID")?;
            let milliseconds = |uuid: u128| if uuid >> 12 & 15 == 7 { (uuid as u64 >> 16) as i64 } else { 0 };
            call.finish(
                DataType::DateTime64(3, call.zone(0, 1)?),
                Kernel::new(move |args, _| Ok(map(&args[0], milliseconds))),
            )
        })
        .doc("When a UUID of version 7 was made.", "UUIDv7ToDateTime(toUUID('018f05c9-4ab8-7b86-b64e-c9f03fbd45d1'))");
    registry
        .function("ULIDStringToDateTime", 1..=2, |call| {
            let result = DataType::DateTime64(3, call.zone(0, 1)?);
            Ok(ulid_milliseconds.bind(call)?.retyped(call.nullable_like(0, &result)))
        })
        .doc("When a ULID was made.", "ULIDStringToDateTime('01GNB2S2FGN2P93QPXDNB4EN2R')");
    for (name, is_precise, example) in [
        ("snowflakeIDToDateTime", false, "snowflakeIDToDateTime(7204436857747984384)"),
        ("snowflakeIDToDateTime64", true, "snowflakeIDToDateTime64(7204436857747984384)"),
    ] {
        let bind = move |call: &mut Call<'_>| {
            let epoch = epoch(call)?;
            let zone = call.zone(0, 2)?;
            let milliseconds = (move |id: u64| ((id >> SNOWFLAKE_SHIFT) as i64).wrapping_add(epoch)).bind(call)?;
            call.args[0] = milliseconds.retyped(call.nullable_like(0, &DataType::DateTime64(3, zone.clone())));
            if !is_precise {
                call.cast(0, &DataType::DateTime(zone))?;
            }
            Ok(call.args[0].clone())
        };
        registry
            .function(name, 1..=3, bind)
            .doc("When a Snowflake ID was made, given its epoch in milliseconds.", example);
    }
    for (name, example) in [
        ("dateTimeToSnowflakeID", "dateTimeToSnowflakeID(toDateTime('2024-03-01 10:20:30'))"),
        ("dateTime64ToSnowflakeID", "dateTime64ToSnowflakeID(toDateTime64('2024-03-01 10:20:30.5', 3))"),
    ] {
        let bind = |call: &mut Call<'_>| {
            call.require(0, |data_type| data_type.time_zone().is_some(), "a DateTime or DateTime64")?;
            let epoch = epoch(call)?;
            call.cast(0, &DataType::DateTime64(3, call.zone(0, 2)?))?;
            let id = move |milliseconds: i64| (milliseconds.wrapping_sub(epoch) as u64) << SNOWFLAKE_SHIFT;
            call.finish(DataType::UInt64, Kernel::new(move |args, _| Ok(map(&args[0], id))))
        };
        registry
            .function(name, 1..=2, bind)
            .doc("The first Snowflake ID of a time, given its epoch in milliseconds.", example);
    }
}

fn epoch(call: &Call<'_>) -> Result<i64> {
    if call.args.len() > 1 { call.constant_integer(1) } else { Ok(0) }
}

fn is_microsoft(call: &Call<'_>) -> Result<bool> {
    match if call.args.len() > 1 { call.constant_integer(1)? } else { 1 } {
        variant @ (1 | 2) => Ok(variant == 2),
        other => bail!(ARGUMENT_OUT_OF_BOUND, "The variant of a UUID must be 1 or 2, not {other}"),
    }
}

/// Microsoft keeps the first three groups with their lowest byte first.
fn reordered(mut bytes: [u8; 16], is_microsoft: bool) -> [u8; 16] {
    if is_microsoft {
        [0..4, 4..6, 6..8].into_iter().for_each(|group| bytes[group].reverse());
    }
    bytes
}

fn uuid_to_bytes(call: &mut Call<'_>) -> Result<Expr> {
    let is_microsoft = is_microsoft(call)?;
    let bytes_of = move |text: &[u8]| {
        let uuid = if text.len() == 36 { parse_uuid(text).unwrap_or(0) } else { 0 };
        reordered(uuid.rotate_left(64).to_be_bytes(), is_microsoft).to_vec()
    };
    Ok(bytes_of.bind(call)?.retyped(call.nullable_like(0, &DataType::FixedString(16))))
}

fn ulid_milliseconds(text: &[u8]) -> Result<i64> {
    const ALPHABET: &[u8] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
    let digits: Option<Vec<usize>> =
        text.iter().map(|byte| ALPHABET.iter().position(|digit| digit.eq_ignore_ascii_case(byte))).collect();
    let digits = digits.filter(|digits| digits.len() == 26);
    let digits =
        digits.ok_or_else(|| error!(BAD_ARGUMENTS, "Cannot parse '{}' as a ULID", String::from_utf8_lossy(text)))?;
    Ok(digits[..10].iter().fold(0, |number, &digit| number << 5 | digit as i64))
}
