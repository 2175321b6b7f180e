//! Matching, extracting and replacing with regular expressions.

use headrace_columns::{ColumnBuilder, DataType, Result, Value, bail, modules};

use super::pattern::{Pattern, Searcher};
use super::utf8;
use crate::framework::rowwise::{Out, Row, arity, each_row, name_in, strings_type};
use crate::framework::{Call, Definition, Kernel, Role};
use crate::{Expr, Registry};

pub(super) type Body = fn(&mut Searcher<'_>, &Row<'_>, &mut Out) -> Result<()>;

pub(super) fn register(registry: &mut Registry) {
    use DataType::{String as Text, UInt8, UInt64};
    let matches: Body = |searcher, row, out| out.flag(searcher.pattern.regex.is_match(row.text(0)));
    let differs: Body = |searcher, row, out| out.flag(!searcher.pattern.regex.is_match(row.text(0)));
    let summary = "Whether the pattern occurs in the text.";
    define(registry, "match('hello', 'l+')", "es", UInt8, matches, summary)
        .alias("REGEXP_MATCHES")
        .any_case()
        .role(Role::PatternTest { is_negated: false });
    define(registry, "matchCaseInsensitive('hello', 'L+')", "es", UInt8, matches, summary);
    define(registry, "notMatch('hello', 'l+')", "es", UInt8, differs, "The opposite of `match`.");
    define(registry, "notMatchCaseInsensitive('hello', 'L+')", "es", UInt8, differs, "The opposite of `match`.");
    let summary = "The first group of the first match, or all of it if there is no group.";
    define(registry, "extract('a12b', '[0-9]+')", "es", Text, extract, summary);
    define(registry, "extractAll('a1b22', '[0-9]+')", "es", strings_type(), extract_all, "`extract` for every match.");
    define(
        registry,
        "regexpExtract('10-20', '([0-9]+)-([0-9]+)', 2)",
        "ss|i",
        Text,
        extract_group,
        "One group of the first match.",
    )
    .alias("REGEXP_EXTRACT")
    .any_case();
    let summary = "The groups of the first match.";
    define(registry, "extractGroups('a=1', '(.)=(.)')", "es", strings_type(), extract_groups, summary);
    let table = DataType::array(strings_type());
    let vertical: Body = |s, row, out| all_groups(s, row, out, false);
    let summary = "The groups of each match.";
    define(registry, "extractAllGroupsVertical('a=1 b=2', '(.)=(.)')", "es", table.clone(), vertical, summary)
        .alias("extractAllGroups");
    let horizontal: Body = |s, row, out| all_groups(s, row, out, true);
    let summary = "The matches of each group.";
    define(registry, "extractAllGroupsHorizontal('a=1 b=2', '(.)=(.)')", "es", table, horizontal, summary);
    let count: Body = |searcher, row, out| {
        out.count(searcher.pattern.regex.find_iter(row.text(0)).filter(|found| !found.is_empty()).count())
    };
    define(registry, "countMatches('a1b22', '[0-9]+')", "es", UInt64, count, "The number of matches.");
    define(registry, "countMatchesCaseInsensitive('aA', 'a')", "es", UInt64, count, "The number of matches.");
    let all: Body = |s, row, out| replace(s, row, out, true);
    let summary = "Replaces every match. \\1 is a group.";
    define(registry, "replaceRegexpAll('a1b2', '[0-9]', '#')", "sss", Text, all, summary)
        .alias("REGEXP_REPLACE")
        .any_case();
    let one: Body = |s, row, out| replace(s, row, out, false);
    let summary = "Replaces the first match.";
    define(registry, "replaceRegexpOne('a1b2', '[0-9]', '#')", "sss", Text, one, summary);
    for (example, summary) in [
        ("multiMatchAny('hello', ['x', 'l+'])", "Whether any of the patterns occurs."),
        ("multiMatchAnyIndex('hello', ['x', 'l+'])", "The number of a pattern that occurs; or 0."),
        ("multiMatchAllIndices('hello', ['h', 'x', 'l+'])", "The numbers of all patterns that occur."),
    ] {
        registry.function(name_in(example), 2..=2, multi_match).doc(summary, example);
    }
    registry
        .rewriting("regexpQuoteMeta", |text, out| {
            for &byte in text {
                out.extend(b"\0\\|()^$.[]?*+{:-".contains(&byte).then_some(b'\\'));
                out.push(byte);
            }
        })
        .doc("Escapes the characters that are special in a pattern.", "regexpQuoteMeta('a.b')");
}

fn define<'a>(
    registry: &'a mut Registry,
    example: &'static str,
    signature: &'static str,
    result: DataType,
    body: Body,
    summary: &'static str,
) -> &'a mut Definition {
    let bind = move |call: &mut Call<'_>| {
        call.coerce(signature)?;
        with_pattern(call, 1, result.clone(), body)
    };
    registry.function(name_in(example), arity(signature), bind).doc(summary, example)
}

/// A constant pattern is compiled once, and any other once for each run of rows that share it.
pub(super) fn with_pattern(call: &Call<'_>, position: usize, result: DataType, body: Body) -> Result<Expr> {
    modules::Regex::require();
    let ignores_case = call.name().contains("CaseInsensitive");
    let fixed = match call.args[position].constant_value() {
        Some(Value::String(pattern)) => Some(Pattern::new(&pattern, ignores_case)?),
        _ => None,
    };
    let result_type = result.clone();
    let kernel = Kernel::new(move |args, rows| {
        let unshared = if rows >= MIN_ROWS_TO_CLONE { fixed.as_ref().cloned() } else { None };
        if let Some(mut searcher) = unshared.as_ref().or(fixed.as_ref()).map(Pattern::searcher) {
            return each_row(&result_type, args, rows, &mut |row, out| body(&mut searcher, row, out));
        }
        let mut known = KnownPatterns::default();
        each_row(&result_type, args, rows, &mut |row, out| {
            body(&mut known.get(row.text(position), ignores_case)?.searcher(), row, out)
        })
    });
    call.finish(result, kernel.sees_constants())
}

const MIN_ROWS_TO_CLONE: usize = 256;

#[derive(Default)]
struct KnownPatterns(Vec<(Vec<u8>, Pattern)>);

impl KnownPatterns {
    const CAPACITY: usize = 256;

    fn get(&mut self, source: &[u8], ignores_case: bool) -> Result<&Pattern> {
        if let Some(position) = self.0.iter().rposition(|(cached, _)| cached == source) {
            return Ok(&self.0[position].1);
        }
        self.0.truncate(Self::CAPACITY - 1);
        Ok(&self.0.push_mut((source.into(), Pattern::new(source, ignores_case)?)).1)
    }
}

fn multi_match(call: &mut Call<'_>) -> Result<Expr> {
    modules::Regex::require();
    call.coerce("eS")?;
    let result = match call.name() {
        "multiMatchAny" => DataType::UInt8,
        "multiMatchAnyIndex" => DataType::UInt64,
        _ => DataType::array(DataType::UInt64),
    };
    let result_type = result.clone();
    let kernel = Kernel::new(move |args, rows| {
        let mut known = KnownPatterns::default();
        each_row(&result_type, args, rows, &mut |row, out| {
            let mut found = Vec::new();
            for (source, number) in row.texts(1).zip(1u64..) {
                let end = known.get(source, false)?.regex.shortest_match(row.text(0));
                found.extend(end.map(|end| (end, number)));
            }
            // ClickHouse reports patterns in the order in which their first matches end.
            found.sort_unstable();
            match result_type {
                DataType::UInt8 => out.flag(!found.is_empty()),
                DataType::UInt64 => out.number(found.first().map_or(0, |first| first.1)),
                _ => found.into_iter().try_for_each(|(_, number)| out.number(number)),
            }
        })
    });
    call.finish(result, kernel.sees_constants())
}

fn extract(searcher: &mut Searcher<'_>, row: &Row<'_>, out: &mut Out) -> Result<()> {
    let text = row.text(0);
    let group = searcher.pattern.group_count().min(1);
    out.write(searcher.find(text, 0).map_or(&[], |_| searcher.group(text, group)))
}

fn extract_group(searcher: &mut Searcher<'_>, row: &Row<'_>, out: &mut Out) -> Result<()> {
    let text = row.text(0);
    let groups = searcher.pattern.group_count();
    let group = row.optional_int(2).unwrap_or(groups.min(1) as i64);
    if !(0..=groups as i64).contains(&group) {
        bail!(INDEX_OF_POSITIONAL_ARGUMENT_IS_OUT_OF_RANGE, "The pattern has no group {group}");
    }
    out.write(searcher.find(text, 0).map_or(&[], |_| searcher.group(text, group as usize)))
}

fn extract_all(searcher: &mut Searcher<'_>, row: &Row<'_>, out: &mut Out) -> Result<()> {
    let text = row.text(0);
    let group = searcher.pattern.group_count().min(1);
    let mut from = 0;
    while let Some(found) = searcher.find(text, from).filter(|found| !found.is_empty()) {
        out.piece(searcher.group(text, group));
        from = found.end;
    }
    Ok(())
}

fn required_groups(searcher: &Searcher<'_>) -> Result<usize> {
    match searcher.pattern.group_count() {
        0 => bail!(BAD_ARGUMENTS, "The pattern has no groups to extract"),
        count => Ok(count),
    }
}

fn extract_groups(searcher: &mut Searcher<'_>, row: &Row<'_>, out: &mut Out) -> Result<()> {
    let groups = required_groups(searcher)?;
    if searcher.find(row.text(0), 0).is_some() {
        (1..=groups).for_each(|group| out.piece(searcher.group(row.text(0), group)));
    }
    Ok(())
}

fn all_groups(searcher: &mut Searcher<'_>, row: &Row<'_>, out: &mut Out, by_group: bool) -> Result<()> {
    let text = row.text(0);
    let groups = required_groups(searcher)?;
    let mut from = 0;
    let mut cells = Vec::new();
    while from < text.len()
        && let Some(found) = searcher.find(text, from)
    {
        cells.extend((1..=groups).map(|group| searcher.group(text, group)));
        from = found.end + usize::from(found.is_empty());
    }
    let ColumnBuilder::Array { offsets, values } = out.inner() else { unreachable!("the result has two levels") };
    let matches = cells.len() / groups;
    let (lists, length, step, stride) =
        if by_group { (groups, matches, 1, groups) } else { (matches, groups, groups, 1) };
    for list in 0..lists {
        (0..length).for_each(|item| values.strings().push(cells[list * step + item * stride]));
        offsets.push(values.len() as u32);
    }
    Ok(())
}

fn replace(searcher: &mut Searcher<'_>, row: &Row<'_>, out: &mut Out, replaces_all: bool) -> Result<()> {
    let text = row.text(0);
    let template = row.text(2);
    let out = out.bytes();
    let mut from = 0;
    let mut copied = 0;
    while !searcher.pattern.is_empty
        && let Some(found) = searcher.find(text, from)
    {
        out.extend_from_slice(&text[copied..found.start]);
        substitute(searcher, text, template, out)?;
        copied = found.end;
        if !replaces_all || found.end == text.len() {
            break;
        }
        from = found.end
            + if found.is_empty() { utf8::code_points(&text[found.end..]).next().map_or(1, <[u8]>::len) } else { 0 };
    }
    out.extend_from_slice(&text[copied..]);
    Ok(())
}

fn substitute(searcher: &Searcher<'_>, text: &[u8], mut template: &[u8], out: &mut Vec<u8>) -> Result<()> {
    loop {
        template = match template {
            [b'\\', digit @ b'0'..=b'9', rest @ ..] => {
                let group = usize::from(digit - b'0');
                if group > searcher.pattern.group_count() {
                    bail!(BAD_ARGUMENTS, "The replacement names group {group}, which the pattern does not have");
                }
                out.extend_from_slice(searcher.group(text, group));
                rest
            }
            [b'\\', byte, rest @ ..] | [byte, rest @ ..] => {
                out.push(*byte);
                rest
            }
            [] => return Ok(()),
        }
    }
}
