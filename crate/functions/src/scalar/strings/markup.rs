//! Escaping for XML, and the text of HTML.

use std::collections::HashMap;
use std::sync::LazyLock;

use headrace_columns::allocation_failure::without_limit;
use memchr::memmem;

use crate::Registry;

const ENTITIES: [(u8, &str); 5] =
    [(b'<', "&lt;"), (b'>', "&gt;"), (b'&', "&amp;"), (b'"', "&quot;"), (b'\'', "&apos;")];

pub(super) fn register(registry: &mut Registry) {
    registry
        .rewriting("decodeHTMLComponent", decode_html)
        .doc("The text with characters in place of HTML's entities.", "decodeHTMLComponent('5 &euro; &lt; &#163;9')");
    registry
        .rewriting("encodeXMLComponent", |text, out| {
            for &byte in text {
                match ENTITIES.iter().find(|entity| entity.0 == byte) {
                    Some((_, entity)) => out.extend_from_slice(entity.as_bytes()),
                    None => out.push(byte),
                }
            }
        })
        .doc("Escapes text for XML.", "encodeXMLComponent('a < b')");
    registry
        .rewriting("decodeXMLComponent", |mut text, out| {
            while let [first, rest @ ..] = text {
                text = match (*first == b'&').then(|| entity_at(text)).flatten() {
                    Some((character, length)) => {
                        out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                        &text[length..]
                    }
                    None => {
                        out.push(*first);
                        rest
                    }
                };
            }
        })
        .doc("Replaces XML's named and numbered entities.", "decodeXMLComponent('a &lt; &#98;')");
    registry
        .rewriting("extractTextFromHTML", text_of_html)
        .doc("The text without tags, comments, scripts and styles.", "extractTextFromHTML('<p>a <b>b</b></p>')");
}

/// Runs of white space, and tags between two texts, become one space. CDATA is copied as it is.
fn text_of_html(mut html: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    let mut needs_space = false;
    while let [first, rest @ ..] = html {
        if *first == b'<'
            && let Some(data) = rest.strip_prefix(b"![CDATA[")
        {
            out.extend_from_slice(&data[..memmem::find(data, b"]]>").unwrap_or(0)]);
            (html, needs_space) = (after(data, "]]>"), true);
        } else if *first == b'<' {
            let opens = |name: &&str| {
                rest.strip_prefix(name.as_bytes())
                    .and_then(<[u8]>::first)
                    .is_some_and(|next| *next == b'>' || next.is_ascii_whitespace())
            };
            html = match (rest.strip_prefix(b"!--"), ["script", "style"].into_iter().find(opens)) {
                (Some(comment), _) => after(comment, "-->"),
                (_, Some(name)) => after_element(after(rest, ">"), name),
                _ => after(rest, ">"),
            };
            needs_space = true;
        } else {
            html = rest;
            if !first.is_ascii_whitespace() {
                out.extend(
                    (needs_space && out[start..].last().is_some_and(|last| !last.is_ascii_whitespace()))
                        .then_some(b' '),
                );
                out.push(*first);
            }
            needs_space = first.is_ascii_whitespace();
        }
    }
}

fn after<'a>(text: &'a [u8], end: &str) -> &'a [u8] {
    memmem::find(text, end.as_bytes()).map_or(&[], |at| &text[at + end.len()..])
}

/// What follows the tag that closes an element, outside any CDATA.
fn after_element<'a>(mut html: &'a [u8], name: &str) -> &'a [u8] {
    while let Some(at) = memchr::memchr(b'<', html) {
        html = &html[at + 1..];
        if html.starts_with(b"![CDATA[") {
            html = &html[memmem::find(html, b"]]>").unwrap_or(html.len())..];
        }
        let closing = html.strip_prefix(b"/").and_then(|tag| tag.trim_ascii_start().strip_prefix(name.as_bytes()));
        if let Some(rest) = closing.and_then(|rest| rest.trim_ascii_start().strip_prefix(b">")) {
            return rest;
        }
    }
    &[]
}

/// The character that the text starts by naming, and the length of that name.
fn entity_at(text: &[u8]) -> Option<(char, usize)> {
    let name = str::from_utf8(&text[..=text.iter().take(16).position(|&byte| byte == b';')?]).ok()?;
    let character = match name[1..name.len() - 1].strip_prefix('#') {
        Some(number) => char::from_u32(match number.strip_prefix(['x', 'X']) {
            Some(digits) => u32::from_str_radix(digits, 16).ok()?,
            None => number.parse().ok()?,
        })?,
        None => ENTITIES.iter().find(|entity| entity.1 == name)?.0.into(),
    };
    Some((character, name.len()))
}

fn decode_html(mut text: &[u8], out: &mut Vec<u8>) {
    static BY_NAME: LazyLock<HashMap<&[u8], &str>> = LazyLock::new(|| {
        without_limit(|| {
            entities::ENTITIES.iter().map(|entity| (entity.entity.as_bytes(), entity.characters)).collect()
        })
    });
    const LONGEST: usize = "&CounterClockwiseContourIntegral;".len();
    while let Some(start) = memchr::memchr(b'&', text) {
        out.extend_from_slice(text.split_off(..start).unwrap_or_default());
        let named = text
            .iter()
            .take(LONGEST)
            .position(|&byte| byte == b';')
            .and_then(|end| Some((*BY_NAME.get(&text[..=end])?, end + 1)));
        let mut room = [0; 4];
        let numbered = entity_at(text).map(|(character, length)| (&*character.encode_utf8(&mut room), length));
        let (characters, length) = named.or(numbered).unwrap_or(("&", 1));
        out.extend_from_slice(characters.as_bytes());
        text = &text[length..];
    }
    out.extend_from_slice(text);
}
