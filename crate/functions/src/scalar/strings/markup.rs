//! Escaping for XML.

use crate::Registry;

const ENTITIES: [(u8, &str); 5] =
    [(b'<', "&lt;"), (b'>', "&gt;"), (b'&', "&amp;"), (b'"', "&quot;"), (b'\'', "&apos;")];

pub(super) fn register(registry: &mut Registry) {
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
