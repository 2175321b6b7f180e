//! The SQL standard's JSON functions, which take a JSONPath.

use std::ops::Range;

use headrace_columns::{DataType, Result, error};

use crate::framework::Call;
use crate::framework::rowwise::Out;
use crate::{Expr, Registry};
use headrace_columns::json::{Json, Kind};

pub(super) fn register(registry: &mut Registry) {
    registry
        .function("JSON_EXISTS", 2..=2, |call| bind(call, DataType::UInt8, |found, out| out.flag(!found.is_empty())))
        .any_case()
        .doc("Whether the path selects anything.", r#"JSON_EXISTS('{"a":1}', '$.a')"#);
    registry
        .function("JSON_VALUE", 2..=2, |call| {
            bind(call, DataType::String, |found, out| {
                match found.iter().find(|value| !matches!(value.kind(), Kind::Array | Kind::Object)) {
                    Some(value) if value.kind() == Kind::String => out.write(&value.string())?,
                    Some(value) => value.write(out.bytes()),
                    None => {}
                }
                Ok(())
            })
        })
        .doc("The first scalar that the path selects, as text.", r#"JSON_VALUE('{"a":"b"}', '$.a')"#);
    registry
        .function("JSON_QUERY", 2..=2, |call| {
            bind(call, DataType::String, |found, out| {
                for (position, value) in found.iter().enumerate() {
                    out.write(if position == 0 { b"[" } else { b", " })?;
                    value.write(out.bytes());
                }
                out.write(if found.is_empty() { b"" } else { b"]" })
            })
        })
        .doc("All that the path selects, as a JSON array.", r#"JSON_QUERY('{"a":[1,2]}', '$.a[*]')"#);
}

pub(super) enum PathSegment {
    Key(String),
    Elements(Vec<Range<usize>>),
}

pub(super) fn parse(path: &str) -> Option<Vec<PathSegment>> {
    let mut steps = Vec::new();
    let mut rest = path.trim().strip_prefix('$')?.trim_start();
    while !rest.is_empty() {
        let is_member = rest.starts_with('.');
        let inside = rest.strip_prefix(['.', '['])?.trim_start();
        let (step, after) = match inside.chars().next()? {
            quote @ ('"' | '\'' | '`') => {
                inside[1..].split_once(quote).map(|(key, after)| (PathSegment::Key(key.into()), after))?
            }
            first => {
                let is_word = |letter: char| letter.is_alphanumeric() || letter == '_' || !letter.is_ascii();
                let end = inside.find(|letter: char| if is_member { !is_word(letter) } else { letter == ']' });
                let (word, after) = inside.split_at(end.unwrap_or(inside.len()));
                match first {
                    _ if is_word(first) && (is_member || !first.is_ascii_digit()) => {
                        (PathSegment::Key(word.into()), after)
                    }
                    _ => (PathSegment::Elements(word.split(',').map(elements).collect::<Option<_>>()?), after),
                }
            }
        };
        steps.push(step);
        rest = if is_member { after } else { after.trim_start().strip_prefix(']')? }.trim_start();
    }
    Some(steps)
}

fn elements(text: &str) -> Option<Range<usize>> {
    let number = |text: &str| text.trim().parse::<u32>().ok().map(|number| number as usize);
    match text.to_ascii_lowercase().split_once("to") {
        _ if text.trim() == "*" => Some(0..usize::MAX),
        Some((from, to)) => Some(number(from)?..number(to)?).filter(|range| !range.is_empty()),
        None => number(text).map(|at| at..at.saturating_add(1)),
    }
}

fn bind(call: &mut Call<'_>, result: DataType, body: fn(&[Json<'_>], &mut Out) -> Result<()>) -> Result<Expr> {
    call.coerce("s")?;
    let path = call.constant_string(1)?;
    let steps = parse(&path).ok_or_else(|| error!(BAD_ARGUMENTS, "Cannot read the JSONPath '{path}'"))?;
    call.by_row(result, move |row, out| {
        let mut nodes = Vec::new();
        body(&Json::parse(row.text(0), &mut nodes).map(|root| select(root, &steps)).unwrap_or_default(), out)
    })
}

pub(super) fn select<'a>(root: Json<'a>, steps: &[PathSegment]) -> Vec<Json<'a>> {
    let mut found = vec![root];
    for step in steps {
        for value in std::mem::take(&mut found) {
            match step {
                PathSegment::Key(key) => found.extend(value.get(key.as_bytes())),
                PathSegment::Elements(ranges) if value.kind() == Kind::Array => {
                    ranges.iter().for_each(|range| found.extend(value.children().take(range.end).skip(range.start)));
                }
                PathSegment::Elements(_) => {}
            }
        }
    }
    found
}
