//! The functions that find `"key":` anywhere in the text, and read what follows without checking the rest.

use headrace_columns::text::parse_f64;
use headrace_columns::{DataType, Result};
use memchr::memmem;

use crate::Registry;
use crate::framework::Call;
use crate::framework::rowwise::{Out, name_in};
use headrace_columns::json::unescaped;

type Read = fn(Option<&[u8]>, &mut Out) -> Result<()>;

macro_rules! names {
    ($suffix:literal, $value:literal) => {
        (concat!("simpleJSON", $suffix, "('{\"a\":", $value, "}', 'a')"), concat!("visitParam", $suffix))
    };
}

pub(super) fn register(registry: &mut Registry) {
    let mut add = |(example, alias), result: DataType, read: Read| {
        let bind = move |call: &mut Call<'_>| {
            call.coerce("es")?;
            let marker = memmem::Finder::new(&format!("\"{}\":", call.constant_string(1)?)).into_owned();
            call.by_row(result.clone(), move |row, out| {
                read(marker.find(row.text(0)).map(|at| &row.text(0)[at + marker.needle().len()..]), out)
            })
        };
        let summary = "Reads after the first such key at any depth, in JSON without spaces.";
        registry.function(name_in(example), 2..=2, bind).alias(alias).doc(summary, example);
    };
    add(names!("Has", "1"), DataType::UInt8, |rest, out| out.flag(rest.is_some()));
    add(names!("ExtractBool", "true"), DataType::UInt8, |rest, out| {
        out.flag(rest.is_some_and(|rest| rest.starts_with(b"true")))
    });
    add(names!("ExtractUInt", "1"), DataType::UInt64, |rest, out| out.number(digits(numeral(rest))));
    add(names!("ExtractInt", "-1"), DataType::Int64, |rest, out| {
        out.number(
            numeral(rest).strip_prefix(b"-").map_or(digits(numeral(rest)), |rest| digits(rest).wrapping_neg()) as i64
        )
    });
    add(names!("ExtractFloat", "1.5"), DataType::Float64, |rest, out| {
        let text = numeral(rest);
        let length = text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
        out.number((1..=length.min(400)).rev().find_map(|length| parse_f64(&text[..length])).unwrap_or(0.0))
    });
    add(names!("ExtractRaw", "[1]"), DataType::String, |rest, out| out.write(raw_value(rest.unwrap_or_default())));
    add(names!("ExtractString", "\"b\""), DataType::String, |rest, out| {
        let inside =
            rest.and_then(|rest| rest.strip_prefix(b"\"")).and_then(|rest| Some(&rest[..string_length(rest)?]));
        out.write(&inside.and_then(unescaped).unwrap_or_default())
    });
}

/// A number may be in quotes.
fn numeral(rest: Option<&[u8]>) -> &[u8] {
    let rest = rest.unwrap_or_default();
    let rest = rest.strip_prefix(b"\"").unwrap_or(rest);
    rest.strip_prefix(b"+").unwrap_or(rest)
}

fn digits(text: &[u8]) -> u64 {
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit());
    digits.fold(0, |number: u64, digit| number.wrapping_mul(10).wrapping_add((digit - b'0').into()))
}

/// Up to the closing quote.
fn string_length(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    while *text.get(at)? != b'"' {
        at += 1 + usize::from(text[at] == b'\\');
    }
    Some(at)
}

fn raw_value(text: &[u8]) -> &[u8] {
    let mut at = 0;
    let mut depth = 0usize;
    while let Some(byte) = text.get(at) {
        match byte {
            b',' | b'}' if depth == 0 => break,
            b'"' => at += 1 + string_length(&text[at + 1..]).unwrap_or(text.len()),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
    }
    &text[..at.min(text.len())]
}
