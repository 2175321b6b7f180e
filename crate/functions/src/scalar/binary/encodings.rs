//! Bytes as text and back: hexadecimal, binary, base 32, 58 and 64.

use data_encoding::{BASE32, BASE64, BASE64URL_NOPAD};
use headrace_columns::{DataType, Result, StringBuilder, StringColumn, bail};

use crate::framework::{Call, Kernel, TypedFunction};
use crate::numeric::{bytes_at, to_vec};
use crate::{Expr, Registry};

const DIGITS: &[u8; 36] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

type Encode = fn(&[u8]) -> Vec<u8>;
type Decode = fn(&[u8]) -> Option<Vec<u8>>;

pub(super) fn register(registry: &mut Registry) {
    registry.family("Encodings");
    registry
        .function("hex", 1..=1, |call| to_digits(call, 4))
        .any_case()
        .doc("The bytes in hexadecimal.", "hex('abc')");
    registry.function("bin", 1..=1, |call| to_digits(call, 1)).any_case().doc("The bytes in binary.", "bin(10)");
    registry
        .scalar("unhex", |text: &[u8]| from_digits(text, 4))
        .any_case()
        .doc("The bytes of hexadecimal digits.", "unhex('616263')");
    registry
        .scalar("unbin", |text: &[u8]| from_digits(text, 1))
        .any_case()
        .doc("The bytes of binary digits.", "unbin('1100001')");
    registry
        .function("char", 1.., |call| {
            (0..call.args.len())
                .try_for_each(|position| call.require(position, DataType::is_native_number, "a number").map(drop))?;
            let kernel = Kernel::new(|args, rows| {
                let columns: Vec<Vec<u8>> = args.iter().map(to_vec).collect();
                Ok((0..rows)
                    .map(|row| columns.iter().map(|bytes| bytes[row]).collect::<Vec<u8>>())
                    .collect::<StringColumn>()
                    .into())
            });
            call.finish(DataType::String, kernel)
        })
        .any_case()
        .doc("A string of these bytes.", "char(104, 105)");
    registry
        .function("conv", 3..=3, |call| {
            call.cast(0, &DataType::String)?;
            change_base.bind(call)
        })
        .any_case()
        .doc("A number, from one base to another.", "conv('ff', 16, 2)");
    macro_rules! names {
        ($base:literal, $encoded:literal) => {
            [
                (concat!("base", $base, "Encode"), concat!("base", $base, "Encode('hi')")),
                (concat!("base", $base, "Decode"), concat!("base", $base, "Decode('", $encoded, "')")),
                (concat!("tryBase", $base, "Decode"), concat!("tryBase", $base, "Decode('?')")),
            ]
        };
    }
    let codecs: [(_, Encode, Decode); 4] = [
        (names!("64", "aGk="), |bytes| BASE64.encode(bytes).into(), |text| BASE64.decode(text).ok()),
        (names!("64URL", "aGk"), |bytes| BASE64URL_NOPAD.encode(bytes).into(), decode_base64_url),
        (
            names!("32", "NBUQ===="),
            |bytes| BASE32.encode(bytes).into(),
            |text| BASE32.decode(&text.to_ascii_uppercase()).ok(),
        ),
        (names!("58", "8wr"), |bytes| bs58::encode(bytes).into_vec(), |text| bs58::decode(text).into_vec().ok()),
    ];
    for ([encoder, decoder, lenient], encode, decode) in codecs {
        let is_base64 = encoder.0 == "base64Encode";
        // Base 58 takes time that grows with the square of the length.
        let longest = if encoder.0 == "base58Encode" { 10_000 } else { usize::MAX };
        let limited = move |bytes: &[u8]| {
            if bytes.len() > longest {
                bail!(TOO_LARGE_STRING_SIZE, "The function takes at most {longest} bytes");
            }
            Ok(())
        };
        let definition = registry.scalar(encoder.0, move |bytes: &[u8]| limited(bytes).map(|()| encode(bytes)));
        definition.doc("Encodes bytes as text.", encoder.1);
        if is_base64 {
            definition.alias("TO_BASE64").any_case();
        }
        let definition = registry.scalar(decoder.0, move |text: &[u8]| {
            limited(text)?;
            let invalid = || {
                headrace_columns::error!(
                    INCORRECT_DATA,
                    "The function {} cannot decode '{}'",
                    decoder.0,
                    String::from_utf8_lossy(text)
                )
            };
            decode(text).ok_or_else(invalid)
        });
        definition.doc("Decodes text to bytes.", decoder.1);
        if is_base64 {
            definition.alias("FROM_BASE64").any_case();
        }
        registry
            .scalar(lenient.0, move |text: &[u8]| limited(text).ok().and_then(|()| decode(text)).unwrap_or_default())
            .doc("Decodes text to bytes, or else gives the empty string.", lenient.1);
    }
}

fn decode_base64_url(mut text: &[u8]) -> Option<Vec<u8>> {
    while let [rest @ .., b'='] = text {
        text = rest;
    }
    let in_url_alphabet = |&byte: &u8| match byte {
        b'+' => b'-',
        b'/' => b'_',
        other => other,
    };
    BASE64URL_NOPAD.decode(&text.iter().map(in_url_alphabet).collect::<Vec<u8>>()).ok()
}

/// Integers are written from their highest byte that is not zero; floats and decimals as they lie in memory.
fn to_digits(call: &mut Call<'_>, bits: usize) -> Result<Expr> {
    let arg_type = call.require(
        0,
        |data_type| data_type.is_string() || data_type.number_kind().is_some(),
        "a number or a string",
    )?;
    let is_in_order = arg_type.number_kind().is_none() || arg_type.is_float() || arg_type.as_decimal().is_some();
    let kernel = Kernel::new(move |args, rows| {
        let mut texts = StringBuilder::default();
        let mut bytes = Vec::new();
        for row in 0..rows {
            bytes.clear();
            bytes.extend(bytes_at(&args[0], row));
            match arg_type {
                _ if is_in_order => {}
                DataType::Uuid => bytes.chunks_mut(8).for_each(<[u8]>::reverse),
                DataType::IPv6 => bytes.reverse(),
                _ => {
                    bytes.truncate(crate::casts::without_padding(&bytes).len().max(1));
                    bytes.reverse();
                }
            }
            for byte in &bytes {
                texts
                    .bytes
                    .extend((0..8 / bits).rev().map(|place| DIGITS[usize::from(byte >> (place * bits)) % (1 << bits)]));
            }
            texts.end_row();
        }
        Ok(texts.into())
    });
    call.finish(DataType::String, kernel)
}

fn from_digits(text: &[u8], bits: usize) -> Vec<u8> {
    let value = |&digit: &u8| {
        if bits == 1 { u8::from(digit != b'0') } else { char::from(digit).to_digit(16).unwrap_or(0xff) as u8 }
    };
    text.rchunks(8 / bits)
        .rev()
        .map(|digits| digits.iter().map(value).fold(0, |byte, digit| byte << bits | digit))
        .collect()
}

/// As in MySQL, reading stops at the first character that is no digit, and a negative number wraps to 64 bits.
fn change_base(text: &[u8], from: i64, to: i64) -> Result<Vec<u8>> {
    if ![from, to].iter().all(|base| (2..=36).contains(base)) {
        bail!(BAD_ARGUMENTS, "The bases of conv must be from 2 to 36");
    }
    let text = text.trim_ascii_start();
    let from = from as u64;
    let to = to as u64;
    let digits = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
    let values = digits.iter().map_while(|&digit| char::from(digit).to_digit(from as u32));
    let magnitude = values.fold(0u64, |number, digit| number.saturating_mul(from).saturating_add(digit.into()));
    let number = if text.starts_with(b"-") { magnitude.wrapping_neg() } else { magnitude };
    let rests = std::iter::successors(Some(number), |rest| (*rest >= to).then(|| rest / to));
    let mut written: Vec<u8> = rests.map(|rest| DIGITS[(rest % to) as usize]).collect();
    written.reverse();
    Ok(written)
}
