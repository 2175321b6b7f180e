//! The tree as text: SQL that parses back, result column names, and EXPLAIN AST.

mod alter;
mod change;
mod column_name;
mod explain;
mod expr;
mod query;
mod statement;

use std::fmt::{self, Display, Formatter};

pub use explain::explain_ast;
use headrace_columns::Dialect;
use headrace_columns::text::write_quoted_with;

/// Words that would be read as syntax where a name is expected.
const KEYWORDS: &str = "all and array case columns cube default distinct false from inf infinity interval nan not null or \
    recursive rollup select table top true values where with";

/// A name as SQL: in backquotes unless it is a plain word.
pub fn quote_identifier(name: &str) -> String {
    Name(name).to_string()
}

/// Printed SQL as a dialect reads it: in the standard one, a string with escapes needs the prefix `E`.
pub fn for_dialect(printed: &str, dialect: Dialect) -> String {
    let mut text = String::new();
    let mut rest = printed;
    while dialect.is_standard()
        && let Some(start) = rest.find(['\'', '`'])
    {
        let bytes = rest.as_bytes();
        let mut end = start + 1;
        while end + 1 < bytes.len() && bytes[end] != bytes[start] {
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        let (quoted, after) = rest[start..].split_at((end + 1).min(rest.len()) - start);
        text.extend([&rest[..start], flag(bytes[start] == b'\'' && quoted.contains('\\'), "E"), quoted]);
        rest = after;
    }
    text + rest
}

struct Name<'a>(&'a str);

impl Display for Name<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_plain = is_word(self.0) && !KEYWORDS.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(self.0));
        if is_plain { f.write_str(self.0) } else { Quoted(self.0.as_bytes(), b'`').fmt(f) }
    }
}

fn is_word(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Bytes between a pair of quotes. Those that are not UTF-8 are written as `\xFF`.
struct Quoted<'a>(&'a [u8], u8);

fn string(text: &str) -> Quoted<'_> {
    Quoted(text.as_bytes(), b'\'')
}

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        write_quoted_with(self.0, self.1, &mut text);
        text.utf8_chunks().try_for_each(|chunk| {
            f.write_str(chunk.valid())?;
            chunk.invalid().iter().try_for_each(|byte| write!(f, "\\x{byte:02X}"))
        })
    }
}

fn separated<T>(
    f: &mut Formatter<'_>,
    items: &[T],
    separator: &str,
    mut write: impl FnMut(&mut Formatter<'_>, &T) -> fmt::Result,
) -> fmt::Result {
    items.iter().enumerate().try_for_each(|(index, item)| {
        f.write_str(if index == 0 { "" } else { separator })?;
        write(f, item)
    })
}

/// Items separated by commas.
struct List<'a, T>(&'a [T]);

impl<T: Display> Display for List<'_, T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        separated(f, self.0, ", ", |f, item| write!(f, "{item}"))
    }
}

/// Names with a separator between them.
struct Names<'a>(&'a [String], &'a str);

impl Display for Names<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        separated(f, self.0, self.1, |f, name| Name(name).fmt(f))
    }
}

/// Writes the prefix and the node, if there is one.
fn clause(f: &mut Formatter<'_>, prefix: &str, node: Option<impl Display>) -> fmt::Result {
    node.map_or(Ok(()), |node| write!(f, "{prefix}{node}"))
}

fn list_clause<T: Display>(f: &mut Formatter<'_>, prefix: &str, items: &[T]) -> fmt::Result {
    clause(f, prefix, (!items.is_empty()).then_some(List(items)))
}

fn flag(is_set: bool, text: &str) -> &str {
    if is_set { text } else { "" }
}

/// The keyword that a variant is named after.
fn keyword(variant: &dyn fmt::Debug) -> String {
    format!("{variant:?}").to_ascii_uppercase()
}
