//! The `regexp_` functions of PostgreSQL and DuckDB, whose last argument may hold flags, and SIMILAR TO.

use headrace_columns::{DataType, Result, Value, bail};

use super::pattern::Searcher;
use super::regexp::with_pattern;
use super::utf8;
use crate::framework::rowwise::{Out, Row, strings_type};
use crate::framework::{Call, empty_is_null};
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    registry
        .function("regexpReplace", 3..=4, |call| {
            let is_global = take_flags(call, 3)?;
            // ClickHouse's functions never find the empty pattern.
            let is_empty = call.apply("empty", &[&call.args[1]])?;
            call.args[1] = call.apply("if", &[&is_empty, &Expr::string("(?:)"), &call.args[1]])?;
            call.context.call(if is_global { "replaceRegexpAll" } else { "replaceRegexpOne" }, call.args.clone())
        })
        .standard("regexp_replace")
        .doc(
            "Replaces the first match, or all with the flag `g`. `i` ignores case.",
            "regexpReplace('a1b2', '[0-9]', '#')",
        );
    registry
        .function("regexp_like", 2..=3, |call| {
            take_flags(call, 2)?;
            call.context.call("match", call.args.clone())
        })
        .any_case()
        .standard("regexp_matches")
        .doc("`match` with flags.", "regexp_like('hello', 'L+', 'i')");
    registry
        .function("regexp_full_match", 2..=3, |call| {
            take_flags(call, 2)?;
            let whole = call.apply("concat", &[&Expr::string("^(?:"), &call.args[1], &Expr::string(")$")])?;
            call.apply("match", &[&call.args[0], &whole])
        })
        .any_case()
        .doc("Whether the pattern matches all of the text.", "regexp_full_match('hello', 'h.*o')");
    registry
        .function("regexp_count", 2..=2, |call| {
            call.coerce("es")?;
            with_pattern(call, 1, DataType::UInt64, |searcher, row, out| {
                out.count(searcher.pattern.regex.find_iter(row.text(0)).count())
            })
        })
        .any_case()
        .doc("The number of matches, even empty ones.", "regexp_count('a1b22', '[0-9]+')");
    registry
        .function("regexp_substr", 2..=2, |call| {
            call.coerce("es")?;
            with_pattern(call, 1, DataType::String.make_nullable(), |searcher, row, out| {
                let is_found = searcher.find(row.text(0), 0).is_some();
                out.0.push_value(&if is_found { group(searcher, row, 0) } else { Value::Null });
                Ok(())
            })
        })
        .any_case()
        .doc("The first match; or NULL.", "regexp_substr('a12b', '[0-9]+')");
    registry
        .function("regexp_match", 2..=3, |call| {
            take_flags(call, 2)?;
            let groups =
                with_pattern(call, 1, DataType::array(DataType::String.make_nullable()), |searcher, row, out| {
                    if searcher.find(row.text(0), 0).is_some() {
                        let count = searcher.pattern.group_count();
                        (count.min(1)..=count).for_each(|number| out.inner().push_value(&group(searcher, row, number)));
                    }
                    Ok(())
                });
            empty_is_null(groups?)
        })
        .any_case()
        .doc("The groups of the first match, or all of it if there is no group.", "regexp_match('a=1', '(.)=(.)')");
    registry
        .function("regexp_extract_all", 2..=3, |call| {
            call.coerce("esi")?;
            with_pattern(call, 1, strings_type(), extract_all)
        })
        .any_case()
        .doc("Every match, or one group of each.", "regexp_extract_all('a1b22', '[0-9]+')");
    registry
        .function("regexp_split_to_array", 2..=3, |call| {
            take_flags(call, 2)?;
            with_pattern(call, 1, strings_type(), split)
        })
        .any_case()
        .alias("string_split_regex")
        .any_case()
        .doc("The pieces between the matches of a pattern.", "regexp_split_to_array('a12b3c', '[0-9]+')");
    registry
        .rowwise("similar_to_escape", "s|s", DataType::String, similar_to)
        .doc("A pattern of SIMILAR TO, with its escape, as a regular expression.", "similar_to_escape('(a|b)%')");
}

/// Moves the flags at this position, if there are any, into the pattern. Gives whether they ask for every match.
fn take_flags(call: &mut Call<'_>, position: usize) -> Result<bool> {
    call.coerce("es")?;
    if position == call.args.len() {
        return Ok(false);
    }
    let flags = call.constant_string(position)?;
    call.args.pop();
    let mut prefix = String::new();
    for flag in flags.chars() {
        prefix.push_str(match flag {
            'g' => "",
            'i' => "(?i)",
            'c' => "(?-i)",
            's' => "(?s)",
            'm' | 'n' => "(?m-s)",
            _ => bail!(BAD_ARGUMENTS, "The flags of {} are g, i, c, s, m and n, not {flag}", call.name()),
        });
    }
    call.args[1] = call.apply("concat", &[&Expr::string(&prefix), &call.args[1]])?;
    Ok(flags.contains('g'))
}

fn group(searcher: &Searcher<'_>, row: &Row<'_>, number: usize) -> Value {
    searcher.range(number).map_or(Value::Null, |range| Value::String(row.text(0)[range].into()))
}

fn extract_all(searcher: &mut Searcher<'_>, row: &Row<'_>, out: &mut Out) -> Result<()> {
    let text = row.text(0);
    let group = row.optional_int(2).unwrap_or(0);
    if !(0..=searcher.pattern.group_count() as i64).contains(&group) {
        bail!(INDEX_OF_POSITIONAL_ARGUMENT_IS_OUT_OF_RANGE, "The pattern has no group {group}");
    }
    let mut from = 0;
    while from <= text.len()
        && let Some(found) = searcher.find(text, from)
    {
        out.piece(searcher.group(text, group as usize));
        let step =
            if found.is_empty() { utf8::code_points(&text[found.end..]).next().map_or(1, <[u8]>::len) } else { 0 };
        from = found.end + step;
    }
    Ok(())
}

/// An empty match separates only between two characters, and not right after another match.
fn split(searcher: &mut Searcher<'_>, row: &Row<'_>, out: &mut Out) -> Result<()> {
    let text = row.text(0);
    let mut start = 0;
    for found in searcher.pattern.regex.find_iter(text) {
        let is_inside =
            found.start() > start && text.get(found.start()).is_some_and(|&next| utf8::starts_code_point(next));
        if !found.is_empty() || is_inside {
            out.piece(&text[start..found.start()]);
            start = found.end();
        }
    }
    out.piece(&text[start..]);
    Ok(())
}

fn similar_to(row: &Row<'_>, out: &mut Out) -> Result<()> {
    let escape = row.optional_text(1).unwrap_or(b"\\");
    if utf8::count(escape) > 1 {
        bail!(BAD_ARGUMENTS, "The escape of SIMILAR TO must be one character");
    }
    let mut characters = utf8::code_points(row.text(0));
    let mut in_class = false;
    out.write(b"^(?:")?;
    while let Some(character) = characters.next() {
        match character {
            _ if character == escape => {
                let escaped = characters.next().unwrap_or_default();
                out.write(if escaped.len() == 1 { b"\\" } else { b"" })?;
                out.write(escaped)
            }
            b"\\" => out.write(b"\\\\"),
            b"[" | b"]" => {
                in_class = character == b"[";
                out.write(character)
            }
            _ if in_class => out.write(character),
            b"%" => out.write(b".*"),
            b"_" => out.write(b"."),
            b"." | b"^" | b"$" => out.write(&[b'\\', character[0]]),
            _ => out.write(character),
        }?;
    }
    out.write(b")$")
}
