//! Joining, repeating, recasing and replacing.

use headrace_columns::text::{Style, TextWriter};
use headrace_columns::{Column, DataType, Result, StringBuilder, StringColumn, bail};
use memchr::memmem;

use super::utf8::{self, Reading};
use crate::framework::rowwise::{Out, Row};
use crate::framework::{Call, Kernel};
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    use DataType::String as Text;
    registry
        .function("concat", 0.., concat)
        .any_case()
        .alias("concatAssumeInjective")
        .doc("Joins the texts of its arguments; or joins arrays, maps or tuples.", "concat('a', 1)");
    registry
        .function("concatWithSeparator", 1.., |call| {
            call.require(0, DataType::is_string, "a string")?;
            join(call, true)
        })
        .alias("concatWithSeparatorAssumeInjective")
        .alias("concat_ws")
        .any_case()
        .doc("Joins the later arguments, with the first between them.", "concatWithSeparator('-', 'a', 'b')");
    registry
        .function("lower", 1..=1, |call| map_bytes(call, <[u8]>::to_ascii_lowercase))
        .any_case()
        .alias("lcase")
        .any_case()
        .doc("ASCII letters in lower case.", "lower('ABC')");
    registry
        .function("upper", 1..=1, |call| map_bytes(call, <[u8]>::to_ascii_uppercase))
        .any_case()
        .alias("ucase")
        .any_case()
        .doc("ASCII letters in upper case.", "upper('abc')");
    registry
        .rewriting("lowerUTF8", |text, out| utf8::map_valid(text, out, str::to_lowercase))
        .doc("All letters in lower case.", "lowerUTF8('NÉ')");
    registry
        .rewriting("upperUTF8", |text, out| utf8::map_valid(text, out, str::to_uppercase))
        .doc("All letters in upper case.", "upperUTF8('né')");
    registry.rare(|registry| {
        registry
            .rewriting("initcap", |text, out| {
                let follows_letter = [false].into_iter().chain(text.iter().map(u8::is_ascii_alphanumeric));
                let recase = |(byte, inside): (&u8, _)| {
                    if inside { byte.to_ascii_lowercase() } else { byte.to_ascii_uppercase() }
                };
                out.extend(text.iter().zip(follows_letter).map(recase));
            })
            .any_case()
            .doc("Each word with a capital first.", "initcap('new york')");
        registry
            .rewriting("initcapUTF8", |text, out| utf8::map_valid(text, out, capitalize_words))
            .standard("initcap")
            .doc("`initcap` for all letters.", "initcapUTF8('élan vital')");
    });
    registry
        .function("reverse", 1..=1, reverse)
        .any_case()
        .doc("Bytes, or elements, in reverse order.", "reverse('abc')");
    registry
        .rewriting("reverseUTF8", |text, out| out.extend(utf8::code_points(text).rev().flatten()))
        .doc("Code points in reverse order.", "reverseUTF8('né')");
    registry.rare(|registry| {
        registry
            .rewriting("toValidUTF8", to_valid_utf8)
            .doc("Replaces each run of invalid bytes with U+FFFD.", "toValidUTF8(E'a\\xffb')");
        registry
            .rowwise("repeat", "si", Text, |row, out| repeat(row.text(0), row.int(1), out))
            .any_case()
            .doc("The string, N times.", "repeat('ab', 3)");
        registry
            .rowwise("space", "i", Text, |row, out| repeat(b" ", row.int(0), out))
            .any_case()
            .doc("N spaces.", "space(3)");
        registry
            .rowwise("appendTrailingCharIfAbsent", "ss", Text, |row, out| {
                let (text, [last]) = (row.text(0), row.text(1)) else {
                    bail!(BAD_ARGUMENTS, "The second argument of appendTrailingCharIfAbsent must be one byte");
                };
                out.write(text)?;
                out.write(if text.last().is_some_and(|byte| byte != last) { row.text(1) } else { &[] })
            })
            .doc("Ends a string that is not empty with the character.", "appendTrailingCharIfAbsent('a', '/')");
    });
    registry
        .rowwise("replaceAll", "sss", Text, |row, out| replace(row, usize::MAX, out))
        .alias("replace")
        .any_case()
        .doc("Replaces every occurrence of a substring.", "replaceAll('a-b-c', '-', '+')");
    registry
        .rowwise("replaceOne", "sss", Text, |row, out| replace(row, 1, out))
        .doc("Replaces the first occurrence of a substring.", "replaceOne('a-b-c', '-', '+')");
    registry.rare(|registry| {
        registry.function("translate", 3..=3, translate).doc(
            "Replaces each character of one list with that of another, or drops it.",
            "translate('abc', 'ab', 'x')",
        );
        registry
            .function("translateUTF8", 3..=3, translate)
            .doc("`translate` in code points.", "translateUTF8('né', 'é', 'e')");
        registry.rewriting("soundex", soundex).any_case().doc("The Soundex code of a name.", "soundex('Robert')");
    });
}

fn concat(call: &mut Call<'_>) -> Result<Expr> {
    let all = |test: fn(&DataType) -> bool| !call.args.is_empty() && call.types().iter().all(test);
    match () {
        _ if all(|data_type| data_type.as_array().is_some()) => call.context.call("arrayConcat", call.args.clone()),
        _ if all(|data_type| data_type.as_map().is_some()) => call.context.call("mapConcat", call.args.clone()),
        _ if all(|data_type| data_type.as_tuple().is_some()) => call.context.call("tupleConcat", call.args.clone()),
        _ if call.args.is_empty() => Ok(Expr::string("")),
        _ => join(call, false),
    }
}

/// Each argument as strings, flat or constant.
pub(super) fn as_texts(types: &[DataType], args: &[Column]) -> Vec<Column> {
    let as_text = |(data_type, arg): (&DataType, &Column)| {
        if data_type.is_string() {
            return arg.clone();
        }
        let writer = TextWriter::new(data_type, arg, Style::Raw);
        let mut texts = StringBuilder::default();
        for row in 0..arg.len() {
            writer.write(row, &mut texts.bytes);
            texts.end_row();
        }
        texts.into()
    };
    types.iter().zip(args).map(as_text).collect()
}

fn join(call: &mut Call<'_>, has_separator: bool) -> Result<Expr> {
    let types = call.types();
    let kernel = Kernel::new(move |args, rows| {
        let texts = as_texts(&types, args);
        let (separator, pieces) = texts.split_at(has_separator.into());
        let mut joined = StringBuilder::with_capacity(rows, texts.iter().map(Column::byte_size).sum());
        for row in 0..rows {
            for (position, piece) in pieces.iter().enumerate() {
                if position > 0
                    && let Some(separator) = separator.first()
                {
                    joined.bytes.extend_from_slice(separator.string_at(row));
                }
                joined.bytes.extend_from_slice(piece.string_at(row));
            }
            joined.end_row();
        }
        Ok(joined.into())
    });
    call.finish(DataType::String, kernel.sees_constants())
}

/// The same rows, with all their bytes changed one for one in a single pass.
pub(super) fn with_bytes(strings: &StringColumn, change: fn(&[u8]) -> Vec<u8>) -> StringColumn {
    let first = strings.offsets()[0];
    StringColumn::new(strings.offsets().iter().map(|offset| offset - first).collect::<Vec<_>>(), change(strings.text()))
}

fn map_bytes(call: &mut Call<'_>, change: fn(&[u8]) -> Vec<u8>) -> Result<Expr> {
    call.coerce("s")?;
    call.finish(call.type_of(0), Kernel::new(move |args, _| Ok(with_bytes(args[0].as_strings(), change).into())))
}

fn reverse(call: &mut Call<'_>) -> Result<Expr> {
    match call.type_of(0) {
        DataType::Array(_) => call.apply("arrayReverse", &[&call.args[0]]),
        DataType::Tuple(tuple) => {
            let elements = tuple.elements.iter().rev().cloned().collect();
            let result = match &tuple.names {
                Some(names) => DataType::named_tuple(names.iter().rev().cloned().collect(), elements),
                None => DataType::tuple(elements),
            };
            let fields = |args: &[Column]| args[0].as_tuple().iter().rev().cloned().collect();
            call.finish(result, Kernel::new(move |args, rows| Ok(Column::tuple(fields(args), rows))))
        }
        arg_type => {
            call.coerce("s")?;
            call.by_row(arg_type, |row, out| {
                out.bytes().extend(row.text(0).iter().rev());
                Ok(())
            })
        }
    }
}

fn capitalize_words(text: &str) -> String {
    let mut result = String::new();
    let mut inside = false;
    for letter in text.chars() {
        let recased: String = if inside { letter.to_lowercase().collect() } else { letter.to_uppercase().collect() };
        // As in ClickHouse, a letter stays if its other case is of another length.
        result.push(if recased.len() == letter.len_utf8() { recased.parse().unwrap_or(letter) } else { letter });
        inside = letter.is_alphanumeric();
    }
    result
}

fn to_valid_utf8(text: &[u8], out: &mut Vec<u8>) {
    for (position, chunk) in text.utf8_chunks().enumerate() {
        out.extend_from_slice(chunk.valid().as_bytes());
        if !chunk.invalid().is_empty() && (position == 0 || !chunk.valid().is_empty()) {
            out.extend_from_slice("\u{fffd}".as_bytes());
        }
    }
}

fn repeat(text: &[u8], times: i64, out: &mut Out) -> Result<()> {
    if times > 1_000_000 || times.saturating_mul(text.len() as i64) > 1 << 30 {
        bail!(TOO_LARGE_STRING_SIZE, "A string may be repeated at most a million times, and to at most 1 GiB");
    }
    out.write(&text.repeat(times.max(0) as usize))
}

fn replace(row: &Row<'_>, limit: usize, out: &mut Out) -> Result<()> {
    let (mut rest, needle) = (row.text(0), row.text(1));
    for _ in 0..if needle.is_empty() { 0 } else { limit } {
        let Some(at) = memmem::find(rest, needle) else { break };
        out.write(&rest[..at])?;
        out.write(row.text(2))?;
        rest = &rest[at + needle.len()..];
    }
    out.write(rest)
}

fn translate(call: &mut Call<'_>) -> Result<Expr> {
    call.coerce("s")?;
    let reading = Reading::of(call.name());
    let list = |position| -> Result<Vec<Vec<u8>>> {
        let value = call.constant(position)?;
        let text = value.as_bytes().unwrap_or_default();
        if if reading.is_utf8 { str::from_utf8(text).is_err() } else { !text.is_ascii() } {
            bail!(BAD_ARGUMENTS, "The lists of translate must be ASCII, and those of translateUTF8 valid UTF-8");
        }
        Ok(reading.units(text).into_iter().map(Vec::from).collect())
    };
    let (from, to) = (list(1)?, list(2)?);
    if to.len() > from.len() {
        bail!(BAD_ARGUMENTS, "The third argument of {} is longer than the second", call.name());
    }
    let result = if !reading.is_utf8 && from.len() == to.len() { call.type_of(0) } else { DataType::String };
    call.by_row(result, move |row, out| {
        reading.units(row.text(0)).into_iter().try_for_each(|unit| {
            match from.iter().position(|candidate| candidate == unit) {
                Some(position) => out.write(to.get(position).map_or(&[], Vec::as_slice)),
                None => out.write(unit),
            }
        })
    })
}

fn soundex(text: &[u8], out: &mut Vec<u8>) {
    const DIGITS: &[u8; 26] = b"01230120022455012623010202";
    let mut letters = text.iter().filter(|byte| byte.is_ascii_alphabetic()).map(u8::to_ascii_uppercase);
    let Some(first) = letters.next() else { return out.extend(b"0000") };
    let mut code = vec![first];
    let mut last = DIGITS[usize::from(first - b'A')];
    for digit in letters.map(|letter| DIGITS[usize::from(letter - b'A')]) {
        if digit != b'0' && digit != last {
            code.push(digit);
        }
        last = digit;
    }
    code.resize(4, b'0');
    out.extend(code);
}
