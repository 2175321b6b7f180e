//! Lengths, emptiness and other facts about one string.

use headrace_columns::{Buffer, Column, DataType, Result};

use super::utf8;
use crate::framework::{Call, Kernel};
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    registry
        .function("length", 1..=1, |call| {
            call.require(0, has_length, "a string, an array or a map")?;
            let kernel = Kernel::new(|args, _| Ok(map_lengths(&args[0], u64::from).into()));
            call.finish(DataType::UInt64, kernel.cheap().sees_dictionaries())
        })
        .any_case()
        .alias("OCTET_LENGTH")
        .any_case()
        .alias("strlen")
        .any_case()
        .alias("CARDINALITY")
        .any_case()
        .doc("The number of bytes of a string, or of elements of an array or map.", "length('né')");
    registry
        .function("empty", 1..=1, |call| emptiness(call, true))
        .doc("Whether a string, array or map is empty, or an address or UUID is all zeros.", "empty('')");
    registry
        .function("notEmpty", 1..=1, |call| emptiness(call, false))
        .doc("The opposite of `empty`.", "notEmpty([1])");
    registry
        .scalar("lengthUTF8", |text: &[u8]| utf8::count(text) as u64)
        .alias("CHAR_LENGTH")
        .any_case()
        .alias("CHARACTER_LENGTH")
        .any_case()
        .doc("Length in Unicode code points.", "lengthUTF8('né')");
    registry.rare(|registry| {
        registry
            .rowwise("isValidUTF8", "s", DataType::UInt8, |row, out| out.flag(str::from_utf8(row.text(0)).is_ok()))
            .doc("Whether the bytes are valid UTF-8.", "isValidUTF8('né')");
        registry
            .rowwise("isValidASCII", "s", DataType::UInt8, |row, out| out.flag(row.text(0).is_ascii()))
            .alias("isASCII")
            .doc("Whether all bytes are below 128.", "isValidASCII('né')");
        registry
            .rowwise("ascii", "s", DataType::Int32, |row, out| {
                out.number(row.text(0).first().map_or(0, |&b| i32::from(b)))
            })
            .any_case()
            .doc("The first byte, as a number.", "ascii('A')");
        registry
            .rowwise("stringBytesUniq", "s", DataType::UInt16, |row, out| {
                out.number(byte_counts(row.text(0)).count() as u16)
            })
            .doc("The number of distinct bytes.", "stringBytesUniq('hello')");
        registry
            .rowwise("stringBytesEntropy", "s", DataType::Float64, |row, out| {
                let shares = byte_counts(row.text(0)).map(|count| f64::from(count) / row.text(0).len() as f64);
                out.number(shares.fold(0.0, |entropy, share| entropy - share * share.log2()))
            })
            .doc("The Shannon entropy of the bytes, in bits.", "stringBytesEntropy('abab')");
    });
}

fn byte_counts(text: &[u8]) -> impl Iterator<Item = u32> {
    let mut counts = [0; 256];
    text.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    counts.into_iter().filter(|&count| count > 0)
}

fn has_length(data_type: &DataType) -> bool {
    data_type.is_string() || matches!(data_type, DataType::Array(_) | DataType::Map(_))
}

fn map_lengths<T>(column: &Column, convert: impl Fn(u32) -> T) -> Vec<T> {
    let offsets = match column {
        Column::Dictionary(coded) => {
            let offsets = coded.dictionary.values().offsets();
            return coded.codes.iter().map(|&at| convert(offsets[at as usize + 1] - offsets[at as usize])).collect();
        }
        Column::Array(array) => &array.offsets,
        other => other.as_strings().offsets(),
    };
    offsets[1..].iter().zip(offsets).map(|(end, start)| convert(end - start)).collect()
}

fn emptiness(call: &mut Call<'_>, wanted: bool) -> Result<Expr> {
    if call.type_of(0).as_json().is_some() {
        call.args[0] = call.args[0].retyped(call.nullable_like(0, &DataType::String));
    }
    use DataType::*;
    let data_type = call.require(
        0,
        |data_type| has_length(data_type) || matches!(data_type, Uuid | IPv4 | IPv6),
        "a string, array or map",
    )?;
    let kernel = Kernel::new(move |args, rows| {
        let is_zeros = |bytes: &[u8]| u8::from(bytes.iter().all(|&byte| byte == 0) == wanted);
        let flags: Buffer<u8> = match (&data_type, &args[0]) {
            (_, Column::Number(numbers)) => (0..rows).map(|row| is_zeros(numbers.bytes_at(row))).collect(),
            (FixedString(_), strings) => (0..rows).map(|row| is_zeros(strings.string_at(row))).collect(),
            (_, column) => map_lengths(column, |length| u8::from((length == 0) == wanted)).into(),
        };
        Ok(flags.into())
    });
    call.finish(UInt8, kernel.cheap().sees_dictionaries())
}
