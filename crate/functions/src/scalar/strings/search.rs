//! Finding substrings, tokens and subsequences.

use headrace_columns::{Column, DataType, Result, StringColumn, Value, bail};
use memchr::memmem::{self, Finder};

use super::utf8::Reading;
use crate::framework::rowwise::{Out, Row, arity, name_in};
use crate::framework::{Call, Definition, Kernel, Role};
use crate::{Expr, Registry};

type Search = fn(Reading, &Row<'_>, &mut Out) -> Result<()>;

/// A function and its variants, each with an example.
macro_rules! variants {
    ($name:literal, $arguments:literal) => {
        [
            concat!($name, $arguments),
            concat!($name, "UTF8", $arguments),
            concat!($name, "CaseInsensitive", $arguments),
            concat!($name, "CaseInsensitiveUTF8", $arguments),
        ]
    };
}

pub(super) use variants;

pub(super) fn register(registry: &mut Registry) {
    use DataType::{UInt8, UInt64};
    let mut add = |examples: [&'static str; 4], signature, result: DataType, search, summary| {
        for example in examples {
            let definition =
                define(registry, name_in(example), signature, result.clone(), search).doc(summary, example);
            if definition.name.starts_with("hasSub") || matches!(definition.name, "position" | "countSubstrings") {
                definition.any_case();
            }
            match definition.name {
                "positionUTF8" => definition.alias("strpos").any_case().standard("position").standard("instr"),
                "startsWith" => {
                    definition.alias("starts_with").any_case().role(Role::PatternTest { is_negated: false })
                }
                "endsWith" => definition.alias("ends_with").any_case().role(Role::PatternTest { is_negated: false }),
                _ => definition,
            };
        }
    };
    let position: Search = |reading, row, out| out.count(find(reading, row.text(0), row.text(1), row.optional_int(2)));
    add(variants!("position", "('hello', 'l')"), "es|i", UInt64, position, "Where a substring starts, from 1; or 0.");
    add(variants!("countSubstrings", "('a,b,c', ',')"), "es|i", UInt64, count, "How often a substring occurs.");
    let starts: Search = |reading, row, out| has_affix(reading, row, out, <[u8]>::starts_with);
    add(variants!("startsWith", "('hello', 'he')"), "ss", UInt8, starts, "Whether it starts with the prefix.");
    let ends: Search = |reading, row, out| has_affix(reading, row, out, <[u8]>::ends_with);
    add(variants!("endsWith", "('hello', 'lo')"), "ss", UInt8, ends, "Whether it ends with the suffix.");
    let summary = "Whether the characters of the second string occur in the first, in order.";
    add(variants!("hasSubsequence", "('hello', 'hlo')"), "es", UInt8, has_subsequence, summary);
    let any: Search = |reading, row, out| out.flag(positions(reading, row).any(|at| at > 0));
    add(
        variants!("multiSearchAny", "('hello', ['x', 'l'])"),
        "eS",
        UInt8,
        any,
        "Whether any of the substrings occurs.",
    );
    let index: Search =
        |reading, row, out| out.count(positions(reading, row).position(|at| at > 0).map_or(0, |at| at + 1));
    let summary = "The number of the first substring in the list that occurs; or 0.";
    add(variants!("multiSearchFirstIndex", "('hello', ['x', 'l'])"), "eS", UInt64, index, summary);
    let first: Search = |reading, row, out| out.count(positions(reading, row).filter(|&at| at > 0).min().unwrap_or(0));
    let summary = "The leftmost position of any of the substrings; or 0.";
    add(variants!("multiSearchFirstPosition", "('hello', ['o', 'l'])"), "eS", UInt64, first, summary);
    let all: Search = |reading, row, out| positions(reading, row).try_for_each(|at| out.count(at));
    let summary = "The position of each substring.";
    add(variants!("multiSearchAllPositions", "('hello', ['o', 'x'])"), "eS", DataType::array(UInt64), all, summary);
    registry
        .function("locate", 2..=3, |call| {
            call.args.swap(0, 1);
            call.context.call("position", call.args.clone())
        })
        .any_case()
        .doc("`position` with the substring first.", "locate('l', 'hello')");
    registry
        .function("locateUTF8", 2..=3, |call| {
            call.args.swap(0, 1);
            call.context.call("positionUTF8", call.args.clone())
        })
        .standard("locate")
        .doc("`locate` in code points.", "locateUTF8('o', 'néon')");
    registry
        .function("instr", 2..=3, |call| call.context.call("positionCaseInsensitive", call.args.clone()))
        .any_case()
        .doc("`positionCaseInsensitive`.", "instr('hello', 'L')");
    registry.rare(|registry| {
        for example in [
            "hasToken('a big cat', 'big')",
            "hasTokenOrNull('a big cat', 'a big')",
            "hasTokenCaseInsensitive('a big cat', 'BIG')",
            "hasTokenCaseInsensitiveOrNull('a big cat', 'BIG')",
        ] {
            registry.function(name_in(example), 2..=2, has_token).doc("Whether the text has this whole word.", example);
        }
    });
}

fn define<'a>(
    registry: &'a mut Registry,
    name: &'static str,
    signature: &'static str,
    result: DataType,
    search: Search,
) -> &'a mut Definition {
    registry.function(name, arity(signature), move |call| {
        if matches!(name, "startsWith" | "endsWith") && call.type_of(0).as_array().is_some() {
            return array_affix(call);
        }
        call.coerce(signature)?;
        let reading = Reading::of(name);
        match call.args[1].constant_value() {
            Some(Value::String(needle))
                if matches!(name, "position" | "positionUTF8") && call.args.len() == 2 && !needle.is_empty() =>
            {
                let finder = Finder::new(&needle).into_owned();
                let kernel = Kernel::new(move |args, rows| {
                    let mut positions = vec![0; rows];
                    let texts = args[0].flat();
                    find_in_rows(texts.as_strings(), &finder, &mut |row, at| {
                        positions[row] = reading.length(&texts.as_strings().get(row)[..at]) as u64 + 1;
                    });
                    Ok(Column::from(positions))
                });
                call.finish(DataType::UInt64, kernel.sees_constants())
            }
            _ => call.by_row(result.clone(), move |row, out| search(reading, row, out)),
        }
    })
}

fn has_affix(reading: Reading, row: &Row<'_>, out: &mut Out, test: fn(&[u8], &[u8]) -> bool) -> Result<()> {
    let (text, affix) = (reading.fold(row.text(0)), reading.fold(row.text(1)));
    let cuts_code_point = || str::from_utf8(&affix).is_err() && str::from_utf8(&text).is_ok();
    out.flag(test(&text, &affix) && !(reading.is_utf8 && cuts_code_point()))
}

fn array_affix(call: &mut Call<'_>) -> Result<Expr> {
    call.coerce("a")?;
    let (whole, affix) = (&call.args[0], &call.args[1]);
    let length = call.apply("length", &[affix])?;
    let start = if call.name() == "startsWith" { Expr::flag(true) } else { call.apply("negate", &[&length])? };
    call.apply("hasSubstr", &[&call.apply("arraySlice", &[whole, &start, &length])?, affix])
}

/// Reports the first match in each row that has one. It searches the bytes of all rows as one text, so that rows
/// without a match cost nothing of their own. The needle is not empty.
pub(super) fn find_in_rows(strings: &StringColumn, finder: &Finder<'_>, found: &mut dyn FnMut(usize, usize)) {
    let offsets = strings.offsets();
    let bytes = &strings.bytes()[..offsets[strings.len()] as usize];
    let mut row = 0;
    while let Some(distance) = finder.find(&bytes[offsets[row] as usize..]) {
        let at = offsets[row] as usize + distance;
        while offsets[row + 1] as usize <= at {
            row += 1;
        }
        if at + finder.needle().len() <= offsets[row + 1] as usize {
            found(row, at - offsets[row] as usize);
        }
        row += 1;
    }
}

/// How many units a start position, which counts from 1, skips.
fn skipped(start: Option<i64>) -> usize {
    usize::try_from(start.map_or(0, |start| (start as u64).saturating_sub(1))).unwrap_or(usize::MAX)
}

fn find(reading: Reading, text: &[u8], needle: &[u8], start: Option<i64>) -> usize {
    let text = reading.fold(text);
    let skipped = skipped(start);
    if skipped > 0 && skipped > reading.length(&text) {
        return 0;
    }
    let rest = &text[reading.offset(&text, skipped)..];
    memmem::find(rest, &reading.fold(needle)).map_or(0, |at| skipped + reading.length(&rest[..at]) + 1)
}

fn positions<'a>(reading: Reading, row: &Row<'a>) -> impl Iterator<Item = usize> + use<'a> {
    let text = row.text(0);
    row.texts(1).map(move |needle| if text.is_empty() { 0 } else { find(reading, text, needle, None) })
}

fn count(reading: Reading, row: &Row<'_>, out: &mut Out) -> Result<()> {
    let (text, needle) = (reading.fold(row.text(0)), reading.fold(row.text(1)));
    let rest = &text[reading.offset(&text, skipped(row.optional_int(2)))..];
    out.count(if needle.is_empty() { 0 } else { memmem::find_iter(rest, &needle).count() })
}

fn has_subsequence(reading: Reading, row: &Row<'_>, out: &mut Out) -> Result<()> {
    let (text, needle) = (reading.fold(row.text(0)), reading.fold(row.text(1)));
    let mut units = reading.units(&text).into_iter();
    out.flag(reading.units(&needle).into_iter().all(|wanted| units.any(|unit| unit == wanted)))
}

pub(super) fn separates_tokens(byte: &u8) -> bool {
    byte.is_ascii() && !byte.is_ascii_alphanumeric()
}

fn has_token(call: &mut Call<'_>) -> Result<Expr> {
    call.coerce("es")?;
    let reading = Reading::of(call.name());
    let or_null = call.name().ends_with("OrNull");
    let token = reading.fold(call.constant(1)?.as_bytes().unwrap_or_default()).into_owned();
    if token.iter().any(separates_tokens) {
        if or_null {
            return Ok(Expr::constant(&Value::Null, DataType::UInt8.make_nullable()));
        }
        bail!(BAD_ARGUMENTS, "The token that {} looks for must not hold spaces or punctuation", call.name());
    }
    let pieces = vec![[b" ", &token[..], b" "].concat()];
    let finder = Finder::new(&token).into_owned();
    let kernel = Kernel::new(move |args, rows| {
        let texts = args[0].flat();
        let mut flags = vec![0u8; rows];
        let texts = if reading.ignores_case {
            super::reshape::with_bytes(texts.as_strings(), <[u8]>::to_ascii_lowercase)
        } else {
            texts.as_strings().clone()
        };
        if !token.is_empty() {
            find_in_rows(&texts, &finder, &mut |row, _| {
                flags[row] = texts.get(row).split(separates_tokens).any(|candidate| candidate == token).into()
            });
        }
        Ok(Column::from(flags))
    });
    let found = call.finish(DataType::UInt8, kernel.sees_constants().reads_ahead().with_pieces(Some(pieces)))?;
    if or_null { crate::cast(&found, &DataType::UInt8.make_nullable(), call.context) } else { Ok(found) }
}
