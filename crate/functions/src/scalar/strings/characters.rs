//! The standard dialect's text functions that ClickHouse has no UTF8 variant for. All work on characters.

use headrace_columns::{Column, DataType, Result, StringColumn, bail, error};
use memchr::memmem;

use super::reshape::with_bytes;
use super::utf8;
use crate::framework::rowwise::{Out, Row, each_row};
use crate::framework::{Call, Kernel};
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    use DataType::String as Text;
    registry
        .function("textLength", 1..=1, length)
        .standard("length")
        .alias("len")
        .any_case()
        .doc("The number of characters of a string, or of elements of an array or map.", "textLength('né')");
    registry
        .scalar("bit_length", |text: &[u8]| 8 * text.len() as u64)
        .any_case()
        .doc("Eight times the number of bytes.", "bit_length('né')");
    registry
        .function("textLower", 1..=1, |call| recase(call, <[u8]>::to_ascii_lowercase, lower))
        .standard("lower")
        .standard("lcase")
        .doc("Each character in lower case.", "textLower('NÉ')");
    registry
        .function("textUpper", 1..=1, |call| recase(call, <[u8]>::to_ascii_uppercase, upper))
        .standard("upper")
        .standard("ucase")
        .doc("Each character in upper case.", "textUpper('né')");
    registry
        .function("textReverse", 1..=1, |call| {
            call.apply(if call.type_of(0) == Text { "reverseUTF8" } else { "reverse" }, &[&call.args[0]])
        })
        .standard("reverse")
        .doc("Characters, or elements, in reverse order.", "textReverse('né')");
    registry.rare(|registry| {
        registry.rowwise("textTranslate", "ess", Text, translate).standard("translate").doc(
            "`translateUTF8` with lists of any lengths, which need not be constant.",
            "textTranslate('né', 'é', 'e')",
        );
        registry
            .rowwise("unicode", "e", DataType::Int32, |row, out| {
                let first = utf8::code_points(row.text(0)).next().unwrap_or(&[0]);
                let character = str::from_utf8(first).ok().and_then(|valid| valid.chars().next());
                out.number(character.map_or(i32::from(first[0]), |character| character as i32))
            })
            .any_case()
            .standard("ascii")
            .doc("The code point of the first character.", "unicode('é')");
        registry
            .scalar("chr", |code: i64| {
                let character = u32::try_from(code).ok().and_then(char::from_u32);
                character.map(String::from).ok_or_else(|| error!(BAD_ARGUMENTS, "{code} is no Unicode code point"))
            })
            .any_case()
            .doc("The character of a code point.", "chr(233)");
        registry
            .scalar("to_hex", |number: i64| format!("{number:x}"))
            .any_case()
            .doc("An integer in hexadecimal digits.", "to_hex(255)");
    });
    registry
        .rowwise("split_part", "esi", Text, split_part)
        .any_case()
        .doc("The Nth piece between a separator, from the end if negative.", "split_part('a,b,c', ',', 2)");
}

fn length(call: &mut Call<'_>) -> Result<Expr> {
    let arg_type = call.type_of(0);
    if arg_type != DataType::String && arg_type.as_enum().is_none() {
        return call.apply("length", &[&call.args[0]]);
    }
    call.coerce("e")?;
    let kernel = Kernel::new(|args, _| Ok(character_counts(args[0].as_strings()).into()));
    call.finish(DataType::UInt64, kernel.reads_ahead())
}

/// A run of rows that is all ASCII has the lengths of its offsets.
fn character_counts(strings: &StringColumn) -> Vec<u64> {
    const RUN: usize = 16;
    let offsets = strings.offsets();
    let bytes = strings.bytes();
    let mut counts: Vec<u64> = offsets[1..].iter().zip(offsets).map(|(end, start)| u64::from(end - start)).collect();
    for (first, counts) in (0..).step_by(RUN).zip(counts.chunks_mut(RUN)) {
        if !utf8::is_ascii(&bytes[offsets[first] as usize..offsets[first + counts.len()] as usize]) {
            counts.iter_mut().zip(first..).for_each(|(count, row)| *count = utf8::count(strings.get(row)) as u64);
        }
    }
    counts
}

fn lower(letter: char) -> char {
    letter.to_lowercase().next().unwrap_or(letter)
}

/// One character for one, so that lengths and positions stay.
fn upper(letter: char) -> char {
    let mut capitals = letter.to_uppercase();
    match (letter, capitals.next(), capitals.next()) {
        ('ß', ..) => 'ẞ',
        (_, Some(capital), None) => capital,
        _ => letter,
    }
}

fn recase(call: &mut Call<'_>, of_ascii: fn(&[u8]) -> Vec<u8>, of_letter: fn(char) -> char) -> Result<Expr> {
    call.coerce("e")?;
    let kernel = Kernel::new(move |args, rows| {
        let recased = with_bytes(args[0].as_strings(), of_ascii);
        if utf8::is_ascii(recased.text()) {
            return Ok(recased.into());
        }
        each_row(&DataType::String, &[Column::from(recased)], rows, &mut |row, out| {
            if row.text(0).is_ascii() {
                return out.write(row.text(0));
            }
            row.text(0).utf8_chunks().try_for_each(|chunk| {
                let letters =
                    chunk.valid().chars().map(|letter| if letter.is_ascii() { letter } else { of_letter(letter) });
                letters.for_each(|letter| out.bytes().extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes()));
                out.write(chunk.invalid())
            })
        })
    });
    call.finish(DataType::String, kernel)
}

fn translate(row: &Row<'_>, out: &mut Out) -> Result<()> {
    utf8::code_points(row.text(0)).try_for_each(|character| {
        match utf8::code_points(row.text(1)).position(|listed| listed == character) {
            Some(position) => out.write(utf8::code_points(row.text(2)).nth(position).unwrap_or_default()),
            None => out.write(character),
        }
    })
}

fn split_part(row: &Row<'_>, out: &mut Out) -> Result<()> {
    let text = row.text(0);
    let separator = row.text(1);
    let number = row.int(2);
    let separators = || memmem::find_iter(text, separator).take_while(|_| !separator.is_empty());
    let position = match number {
        0 => bail!(BAD_ARGUMENTS, "The pieces of split_part are numbered from 1, or from -1 at the end"),
        1.. => number - 1,
        _ => separators().count() as i64 + 1 + number,
    };
    let mut start = 0;
    for (end, piece) in separators().chain([text.len()]).zip(0..) {
        if piece == position {
            return out.write(&text[start..end]);
        }
        start = end + separator.len();
    }
    Ok(())
}
