//! Compiling regular expressions that are written in RE2's syntax.

use std::fmt::Write;
use std::ops::Range;

use headrace_columns::{Result, error, modules};
use regex::bytes::{CaptureLocations, Regex, RegexBuilder};

pub(super) fn build(source: &str, ignores_case: bool, is_utf8: bool) -> Result<Regex> {
    let mut builder = RegexBuilder::new(source);
    builder.dot_matches_new_line(true).case_insensitive(ignores_case).unicode(is_utf8).octal(true);
    modules::Regex::run(|| {
        builder.build().map_err(|cause| error!(CANNOT_COMPILE_REGEXP, "Cannot compile the regular expression: {cause}"))
    })
}

/// A clone has scratch space of its own, which threads would otherwise fight over.
#[derive(Clone)]
pub(super) struct Pattern {
    pub regex: Regex,
    pub is_empty: bool,
    /// The pattern without a final `.*$`. Finding groups is slow, and this spares it the rest of each text.
    head: Option<Regex>,
}

impl Pattern {
    pub fn new(pattern: &[u8], ignores_case: bool) -> Result<Pattern> {
        let is_utf8 = str::from_utf8(pattern).is_ok();
        let source = translate(&if is_utf8 { String::from_utf8_lossy(pattern).into_owned() } else { escaped(pattern) });
        let regex = build(&source, ignores_case, is_utf8)?;
        let is_simple =
            |head: &&str| !head.contains('|') && !head.ends_with('\\') && !head.replace("(?:", "").contains("(?");
        let head = if regex.captures_len() > 1 { source.strip_suffix(".*$").filter(is_simple) } else { None };
        let head = head.and_then(|head| build(head, ignores_case, is_utf8).ok());
        Ok(Pattern { regex, is_empty: pattern.is_empty(), head })
    }

    pub fn group_count(&self) -> usize {
        self.regex.captures_len() - 1
    }

    pub fn searcher(&self) -> Searcher<'_> {
        let head = self.head.as_ref().map(|head| (head, head.capture_locations()));
        Searcher { pattern: self, groups: self.regex.capture_locations(), head, used_head: false, whole: 0..0 }
    }
}

/// A pattern with room for the groups of its last match.
pub(super) struct Searcher<'a> {
    pub pattern: &'a Pattern,
    groups: CaptureLocations,
    head: Option<(&'a Regex, CaptureLocations)>,
    used_head: bool,
    whole: Range<usize>,
}

impl Searcher<'_> {
    /// The first match that starts at `from` or later.
    pub fn find(&mut self, text: &[u8], from: usize) -> Option<Range<usize>> {
        if let Some((head, groups)) = &mut self.head {
            let found = head.captures_read_at(groups, text, from)?;
            self.used_head = str::from_utf8(&text[found.end()..]).is_ok();
            self.whole = found.start()..text.len();
        }
        if !self.used_head {
            self.whole = self.pattern.regex.captures_read_at(&mut self.groups, text, from)?.range();
        }
        Some(self.whole.clone())
    }

    /// Where a group of the last match lies, unless it took no part.
    pub fn range(&self, group: usize) -> Option<Range<usize>> {
        let groups = match &self.head {
            Some((_, groups)) if self.used_head => groups,
            _ => &self.groups,
        };
        if group == 0 { Some(self.whole.clone()) } else { groups.get(group).map(|(start, end)| start..end) }
    }

    pub fn group<'t>(&self, text: &'t [u8], group: usize) -> &'t [u8] {
        &text[self.range(group).unwrap_or_default()]
    }
}

fn escaped(pattern: &[u8]) -> String {
    let mut source = String::new();
    for &byte in pattern {
        if byte.is_ascii() { source.push(byte.into()) } else { _ = write!(source, "\\x{byte:02x}") }
    }
    source
}

/// RE2 keeps `\w` and its like to ASCII, has no nested classes, and reads a stray brace as itself.
fn translate(pattern: &str) -> String {
    let mut source = String::new();
    let mut rest = pattern;
    let mut class_start = None;
    while let Some(first) = rest.chars().next() {
        let (letter, after) = rest.split_at(first.len_utf8());
        rest = after;
        match (first, class_start) {
            ('\\', _) => rest = translate_escape(rest, &mut source),
            ('[', None) => {
                source.push('[');
                if let Some(after) = rest.strip_prefix('^') {
                    source.push('^');
                    rest = after;
                }
                class_start = Some(source.len());
            }
            ('[', Some(_)) if rest.starts_with(':') && rest.contains(":]") => {
                let (name, after) = rest.split_once(":]").unwrap_or_default();
                _ = write!(source, "[{name}:]");
                rest = after;
            }
            (']', Some(start)) if source.len() > start => {
                source.push(']');
                class_start = None;
            }
            ('-', Some(_)) if !source.ends_with([']', '-']) => source.push('-'),
            ('[' | ']' | '&' | '~' | '-', Some(_)) => source.extend(["\\", letter]),
            ('{', None) if !is_repetition(rest) => source.push_str("\\{"),
            _ => source.push(first),
        }
    }
    source
}

fn is_repetition(after_brace: &str) -> bool {
    let Some((bounds, _)) = after_brace.split_once('}') else { return false };
    let (least, most) = bounds.split_once(',').unwrap_or((bounds, ""));
    !least.is_empty() && least.bytes().chain(most.bytes()).all(|byte| byte.is_ascii_digit())
}

/// Translates what follows a backslash, and returns the rest.
fn translate_escape<'a>(after: &'a str, source: &mut String) -> &'a str {
    let (letter, rest) = after.split_at(after.chars().next().map_or(0, char::len_utf8));
    let translated = match letter {
        "d" => "[0-9]",
        "D" => "[^0-9]",
        "w" => "[0-9A-Za-z_]",
        "W" => "[^0-9A-Za-z_]",
        "s" => "[\\t\\n\\f\\r ]",
        "S" => "[^\\t\\n\\f\\r ]",
        "b" => "(?-u:\\b)",
        "B" => "(?-u:\\B)",
        "C" => "(?s-u:.)",
        "<" | ">" => letter,
        "Q" => {
            let (literal, rest) = rest.split_once("\\E").unwrap_or((rest, ""));
            source.push_str(&regex::escape(literal));
            return rest;
        }
        "p" | "P" | "x" if rest.starts_with('{') => {
            let (name, rest) = rest.split_once('}').unwrap_or((rest, ""));
            _ = write!(source, "\\{letter}{name}}}");
            return rest;
        }
        // A back reference, which RE2 refuses too: it must not pass for an octal number.
        "1" | "2" | "3" | "4" | "5" | "6" | "7" if !rest.starts_with(|next| ('0'..='7').contains(&next)) => "\\8",
        _ => {
            source.push('\\');
            letter
        }
    };
    source.push_str(translated);
    rest
}
