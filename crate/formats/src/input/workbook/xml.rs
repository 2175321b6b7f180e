//! As much of XML as workbooks use, read in pieces and without copies.

use headrace_columns::Result;
use memchr::{memchr, memmem};

/// Names are without their prefix. An empty element gives a start and an end.
pub(super) enum Event<'a> {
    Start(&'a [u8], Attributes<'a>),
    End(&'a [u8]),
    /// With its entities still in it.
    Text(&'a [u8]),
    /// The content of a CDATA section.
    Verbatim(&'a [u8]),
}

#[derive(Clone, Copy)]
pub(super) struct Attributes<'a>(&'a [u8]);

impl<'a> Iterator for Attributes<'a> {
    type Item = (&'a [u8], &'a [u8]);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let name = self.0.split_off(..self.0.iter().position(|&byte| byte == b'=')?)?;
        let (quote, rest) = self.0[1..].trim_ascii_start().split_first()?;
        let (value, rest) = rest.split_at(rest.iter().position(|byte| byte == quote)?);
        self.0 = &rest[1..];
        Some((local(name.trim_ascii()), value))
    }
}

impl Attributes<'_> {
    /// Empty if there is no such attribute.
    pub fn text(mut self, name: &str) -> String {
        let mut text = Vec::new();
        if let Some((_, value)) = self.find(|attribute| attribute.0 == name.as_bytes()) {
            push_text(value, &mut text);
        }
        String::from_utf8_lossy(&text).into_owned()
    }
}

#[inline]
fn local(name: &[u8]) -> &[u8] {
    &name[name.iter().position(|&byte| byte == b':').map_or(0, |colon| colon + 1)..]
}

/// Where the tag ends. A value in quotes may hold a `>`.
#[inline]
fn tag_end(tag: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += tag[at..].iter().position(|byte| matches!(byte, b'>' | b'"' | b'\''))?;
        let found = tag[at];
        if found == b'>' {
            return Some(at);
        }
        at += tag[at + 1..].iter().position(|&byte| byte == found)? + 2;
    }
}

/// Visits the whole tags of a text that may go on, and the texts before them. Gives how many bytes those are.
pub(super) fn read_events(xml: &[u8], visit: &mut dyn FnMut(Event<'_>) -> Result<()>) -> Result<usize> {
    let mut rest = xml;
    loop {
        if !rest.starts_with(b"<") {
            let Some(start) = memchr(b'<', rest) else { break };
            visit(Event::Text(&rest[..start]))?;
            rest = &rest[start..];
        }
        let length = match rest {
            [b'<', b'!', b'-', b'-', ..] => memmem::find(rest, b"-->").map(|end| end + 3),
            [b'<', b'!', b'[', ..] => memmem::find(rest, b"]]>").map(|end| end + 3),
            _ => tag_end(rest).map(|end| end + 1),
        };
        let Some(tag) = length.and_then(|length| rest.split_off(..length)) else { break };
        match &tag[1..tag.len() - 1] {
            [b'/', name @ ..] => visit(Event::End(local(name.trim_ascii_end())))?,
            [b'!', b'[', b'C', b'D', b'A', b'T', b'A', b'[', text @ .., b']', b']'] => visit(Event::Verbatim(text))?,
            [b'!' | b'?', ..] => {}
            inner => {
                let (inner, is_empty) = inner.strip_suffix(b"/").map_or((inner, false), |inner| (inner, true));
                let (name, attributes) =
                    inner.split_at(inner.iter().position(|&byte| byte <= b' ').unwrap_or(inner.len()));
                visit(Event::Start(local(name), Attributes(attributes)))?;
                if is_empty {
                    visit(Event::End(local(name)))?;
                }
            }
        }
    }
    Ok(xml.len() - rest.len())
}

/// The character that an entity or a line break at the start of the text stands for, and the length of that.
fn escape_at(text: &[u8]) -> Option<(char, usize)> {
    if text[0] == b'\r' {
        return Some(('\n', if text.starts_with(b"\r\n") { 2 } else { 1 }));
    }
    let end = text.iter().take(12).position(|&byte| byte == b';')?;
    let character = match str::from_utf8(&text[1..end]).ok()? {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" => '"',
        "apos" => '\'',
        name => match name.strip_prefix("#x") {
            Some(digits) => char::from_u32(u32::from_str_radix(digits, 16).ok()?)?,
            None => char::from_u32(name.strip_prefix('#')?.parse().ok()?)?,
        },
    };
    Some((character, end + 1))
}

/// Appends the text with its entities undone.
#[inline]
pub(super) fn push_text(mut text: &[u8], out: &mut Vec<u8>) {
    while let Some(at) = text.iter().position(|byte| matches!(byte, b'&' | b'\r')) {
        let (character, length) = escape_at(&text[at..]).unwrap_or(('&', 1));
        out.extend_from_slice(&text[..at]);
        out.extend(character.encode_utf8(&mut [0; 4]).bytes());
        text = &text[at + length..];
    }
    out.extend_from_slice(text);
}
