//! Parts of strings by position, and padding and trimming.

use std::ops::Range;

use headrace_columns::{DataType, Result, bail};
use memchr::memmem;

use super::utf8::{Reading, code_points};
use crate::framework::Call;
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    registry
        .function("substring", 2..=3, substring)
        .any_case()
        .alias("substr")
        .any_case()
        .alias("mid")
        .any_case()
        .alias("byteSlice")
        .any_case()
        .doc("Bytes from a position, counted from 1, or from the end if negative.", "substring('hello', 2, 3)");
    registry
        .function("substringUTF8", 2..=3, substring)
        .doc("`substring` in code points.", "substringUTF8('néon', 2, 2)");
    registry.function("textSubstring", 2..=3, substring).standard("substring").standard("substr").standard("mid").doc(
        "`substringUTF8` where position 0 is before the first; or a pattern's match.",
        "textSubstring('néon', 0, 3)",
    );
    registry.function("left", 2..=2, end).any_case().doc("The first bytes.", "left('hello', 2)");
    registry.function("right", 2..=2, end).any_case().doc("The last bytes.", "right('hello', 2)");
    registry.function("leftUTF8", 2..=2, end).standard("left").doc("The first code points.", "leftUTF8('néon', 2)");
    registry.function("rightUTF8", 2..=2, end).standard("right").doc("The last code points.", "rightUTF8('néon', 3)");
    registry.rare(|registry| {
        registry
            .function("substringIndex", 3..=3, substring_index)
            .alias("SUBSTRING_INDEX")
            .any_case()
            .doc("What is before the Nth delimiter, or after it from the right.", "substringIndex('a.b.c', '.', 2)");
        registry
            .function("substringIndexUTF8", 3..=3, substring_index)
            .doc("`substringIndex` with a delimiter of one code point.", "substringIndexUTF8('aébéc', 'é', -1)");
        registry
            .function("overlay", 3..=4, overlay)
            .any_case()
            .doc("Replaces bytes at a position.", "overlay('hello', 'EL', 2)");
        registry
            .function("overlayUTF8", 3..=4, overlay)
            .standard("overlay")
            .doc("`overlay` in code points.", "overlayUTF8('néon', 'e', 2)");
    });
    registry.function("leftPad", 2..=3, pad).alias("lpad").any_case().doc("Pads on the left.", "leftPad('7', 3, '0')");
    registry
        .function("rightPad", 2..=3, pad)
        .alias("rpad")
        .any_case()
        .doc("Pads on the right.", "rightPad('7', 3, '0')");
    registry
        .function("leftPadUTF8", 2..=3, pad)
        .standard("lpad")
        .doc("`leftPad` in code points.", "leftPadUTF8('é', 3, '*')");
    registry
        .function("rightPadUTF8", 2..=3, pad)
        .standard("rpad")
        .doc("`rightPad` in code points.", "rightPadUTF8('é', 3, '*')");
    for (name, alias, summary, example) in [
        ("trimLeft", "ltrim", "Removes spaces, or the given characters, from the start.", "trimLeft('  a')"),
        ("trimRight", "rtrim", "Removes spaces, or the given characters, from the end.", "trimRight('a--', '-')"),
        ("trimBoth", "trim", "Removes spaces, or the given characters, from both ends.", "trimBoth(' a ')"),
    ] {
        let definition = registry.function(name, 1..=2, trim).alias(alias).any_case().doc(summary, example);
        if name == "trimBoth" {
            definition.alias("btrim").any_case();
        }
    }
    registry.rare(|registry| {
        registry
            .cutting("firstLine", |text| &text[..memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())])
            .doc("The text before the first line break.", "firstLine(E'a\\nb')");
        registry
            .cutting("basename", |text| &text[memchr::memrchr2(b'/', b'\\', text).map_or(0, |slash| slash + 1)..])
            .doc("The text after the last slash or backslash.", "basename('a/b.csv')");
        registry
            .rowwise("compareSubstrings", "ssiii", DataType::Int8, |row, out| {
                let part = |at: usize| {
                    let rest = row.text(at).get(clamped(row.int(at + 2))..).unwrap_or_default();
                    &rest[..clamped(row.int(4)).min(rest.len())]
                };
                out.number(part(0).cmp(part(1)) as i8)
            })
            .doc("Compares N bytes of two strings from given offsets.", "compareSubstrings('abc', 'xbd', 1, 1, 2)");
    });
}

/// An unsigned number that was cast to Int64.
fn clamped(number: i64) -> usize {
    usize::try_from(number).unwrap_or(usize::MAX)
}

/// The part of `size` items from `offset`, which counts from 1 or from the end. A negative length leaves out that
/// many at the end.
pub(in crate::scalar) fn slice_range(size: usize, offset: i64, length: Option<i64>) -> Range<usize> {
    let size = size as i64;
    let start = match offset {
        0 => return 0..0,
        1.. => offset - 1,
        _ => size + offset,
    };
    let end = length.map_or(size, |length| if length < 0 { size + length } else { start.saturating_add(length) });
    let start = start.clamp(0, size);
    start as usize..end.clamp(start, size) as usize
}

#[inline]
fn part(reading: Reading, text: &[u8], units: Range<usize>) -> &[u8] {
    let rest = &text[reading.offset(text, units.start)..];
    &rest[..reading.offset(rest, units.len())]
}

fn substring(call: &mut Call<'_>) -> Result<Expr> {
    let is_standard = call.name() == "textSubstring";
    if is_standard && call.args.len() == 2 && call.type_of(1).is_string() {
        return call
            .apply("arrayElement", &[&call.context.call("regexp_match", call.args.clone())?, &Expr::flag(true)]);
    }
    call.coerce("ei")?;
    let reading = Reading::of(if is_standard { "substringUTF8" } else { call.name() });
    call.by_row(DataType::String, move |row, out| {
        let text = row.text(0);
        let mut offset = row.int(1);
        let mut length = row.optional_int(2);
        if is_standard && offset == 0 {
            (offset, length) = (1, length.map(|length| length.max(1) - 1));
        }
        let size = size_for(reading, text, offset.min(length.unwrap_or(0)));
        out.write(part(reading, text, slice_range(size, offset, length)))
    })
}

/// Characters need counting only for a position from the end. Otherwise a size that is too large does no harm.
fn size_for(reading: Reading, text: &[u8], position: i64) -> usize {
    if position < 0 { reading.length(text) } else { text.len() }
}

fn end(call: &mut Call<'_>) -> Result<Expr> {
    call.coerce("si")?;
    let reading = Reading::of(call.name());
    let is_left = call.name().starts_with("left");
    call.by_row(DataType::String, move |row, out| {
        let size = size_for(reading, row.text(0), if is_left { row.int(1) } else { -1 });
        let kept = slice_range(size, 1, Some(row.int(1))).len();
        out.write(part(reading, row.text(0), if is_left { 0..kept } else { size - kept..size }))
    })
}

fn substring_index(call: &mut Call<'_>) -> Result<Expr> {
    call.coerce("ssi")?;
    let reading = Reading::of(call.name());
    call.by_row(DataType::String, move |row, out| {
        let text = row.text(0);
        let delimiter = row.text(1);
        let count = row.int(2);
        if reading.length(delimiter) != 1 {
            bail!(BAD_ARGUMENTS, "The delimiter of substringIndex must be one character");
        }
        out.write(match count {
            0 => &[],
            1.. => memmem::find_iter(text, delimiter).nth(clamped(count - 1)).map_or(text, |at| &text[..at]),
            _ => memmem::rfind_iter(text, delimiter)
                .nth(clamped(!count))
                .map_or(text, |at| &text[at + delimiter.len()..]),
        })
    })
}

fn overlay(call: &mut Call<'_>) -> Result<Expr> {
    call.coerce("ssi")?;
    let reading = Reading::of(call.name());
    call.by_row(DataType::String, move |row, out| {
        let text = row.text(0);
        let patch = row.text(1);
        let offset = row.int(2);
        let size = reading.length(text) as i64;
        let (before, rest) =
            text.split_at(reading.offset(text, clamped(if offset > 0 { offset - 1 } else { (size + offset).max(0) })));
        let removed = row.optional_int(3).filter(|&length| length >= 0).map_or(reading.length(patch), clamped);
        [before, patch, &rest[reading.offset(rest, removed)..]].into_iter().try_for_each(|piece| out.write(piece))
    })
}

fn pad(call: &mut Call<'_>) -> Result<Expr> {
    const MAX_LENGTH: i64 = 1_000_000;
    call.coerce("sis")?;
    let reading = Reading::of(call.name());
    let is_left = call.name().starts_with("left");
    call.by_row(DataType::String, move |row, out| {
        if row.int(1) > MAX_LENGTH {
            bail!(TOO_LARGE_STRING_SIZE, "A padded string may have a length of at most {MAX_LENGTH}");
        }
        let length = row.int(1).max(0) as usize;
        let text = part(reading, row.text(0), 0..length);
        let filler = reading.units(row.optional_text(2).filter(|filler| !filler.is_empty()).unwrap_or(b" "));
        out.write(if is_left { &[] } else { text })?;
        filler.iter().cycle().take(length.saturating_sub(reading.length(text))).try_for_each(|unit| out.write(unit))?;
        out.write(if is_left { text } else { &[] })
    })
}

fn trim(call: &mut Call<'_>) -> Result<Expr> {
    call.coerce("s")?;
    let from_start = call.name() != "trimRight";
    let from_end = call.name() != "trimLeft";
    call.by_row(DataType::String, move |row, out| {
        let mut text = row.text(0);
        let unwanted = row.optional_text(1).unwrap_or(b" ");
        if !unwanted.is_ascii() && str::from_utf8(unwanted).is_ok() {
            let is_unwanted = |character: &&[u8]| code_points(unwanted).any(|listed| listed == *character);
            if from_start {
                text = &text[code_points(text).take_while(is_unwanted).map(<[u8]>::len).sum()..];
            }
            if from_end {
                text = &text
                    [..text.len() - code_points(text).rev().take_while(is_unwanted).map(<[u8]>::len).sum::<usize>()];
            }
            return out.write(text);
        }
        let is_unwanted = |byte: &&u8| unwanted.contains(byte);
        if from_start {
            text = &text[text.iter().take_while(is_unwanted).count()..];
        }
        if from_end {
            text = &text[..text.len() - text.iter().rev().take_while(is_unwanted).count()];
        }
        out.write(text)
    })
}
