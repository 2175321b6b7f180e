//! Strings and quoted names: where each ends, and what it holds.
//!
//! In the standard dialect a backslash in `'…'` or `"…"` is a backslash. In `E'…'` and in backquotes it escapes.

use headrace_columns::Dialect;
use headrace_columns::text::unescape;

fn has_escapes(token: &[u8], dialect: Dialect) -> bool {
    !dialect.is_standard() || !matches!(token[0], b'\'' | b'"')
}

/// The length of the token at the start of the text, if it is closed.
pub(crate) fn quoted_length(text: &[u8], dialect: Dialect) -> Option<usize> {
    let has_escapes = has_escapes(text, dialect);
    let opening = usize::from(text[0].is_ascii_alphabetic());
    let quote = text[opening];
    let mut at = opening + 1;
    loop {
        match *text.get(at)? {
            b'\\' if has_escapes => at += 2,
            byte if byte != quote => at += 1,
            _ if text.get(at + 1) == Some(&quote) => at += 2,
            _ => return Some(at + 1),
        }
    }
}

/// What stands between the quotes.
pub(crate) fn unquote(token: &str, dialect: Dialect) -> Vec<u8> {
    let quoted = token.trim_start_matches(['E', 'e']);
    let mut chars = quoted.chars();
    let (Some(quote), _) = (chars.next(), chars.next_back()) else { return Vec::new() };
    let inner = chars.as_str();
    if !quote.is_ascii() {
        // Typographic quotes know no escapes.
        return inner.into();
    }
    if quoted.len() < token.len() {
        return unescape_as_postgres(inner.as_bytes());
    }
    if !has_escapes(token.as_bytes(), dialect) {
        return inner.replace(&format!("{quote}{quote}"), &quoted[..1]).into_bytes();
    }
    let mut value = Vec::with_capacity(inner.len());
    unescape(inner.as_bytes(), Some(quote as u8), &mut value);
    value
}

/// Unlike ClickHouse, PostgreSQL has octal and Unicode escapes, and drops the backslash before any other character.
fn unescape_as_postgres(mut text: &[u8]) -> Vec<u8> {
    let mut value = Vec::with_capacity(text.len());
    let number = |text: &[u8], radix: u32, most: usize| {
        let digits = text.iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
        digits.fold((0, 0), |(number, length), digit| (number * radix + digit, length + 1))
    };
    while let Some((&first, rest)) = text.split_first() {
        let mut length = 2;
        match (first, rest) {
            (b'\\', [b'0'..=b'7', ..]) => {
                let (byte, digits) = number(rest, 8, 3);
                value.push(byte as u8);
                length = 1 + digits;
            }
            (b'\\', [b'x', digits @ ..]) if number(digits, 16, 2).1 > 0 => {
                let (byte, digits) = number(digits, 16, 2);
                value.push(byte as u8);
                length += digits;
            }
            (b'\\', [letter @ (b'u' | b'U'), digits @ ..]) => {
                let (code, digits) = number(digits, 16, if *letter == b'u' { 4 } else { 8 });
                let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
                value.extend(character.encode_utf8(&mut [0; 4]).bytes());
                length += digits;
            }
            (b'\\', [letter, ..]) => {
                let control = b"bfnrt".iter().position(|known| known == letter);
                value.push(control.map_or(*letter, |index| [8, 12, b'\n', b'\r', b'\t'][index]));
            }
            (b'\'', _) => value.push(first),
            _ => {
                value.push(first);
                length = 1;
            }
        }
        text = &text[length.min(text.len())..];
    }
    value
}
