//! Quoting and escaping strings.

/// Copies the text, but for the bytes that `is_special` picks, which go to `escape`.
#[inline]
fn write_with(mut text: &[u8], out: &mut Vec<u8>, is_special: impl Fn(u8) -> bool, escape: impl Fn(u8, &mut Vec<u8>)) {
    while let Some(at) = text.iter().position(|&byte| is_special(byte)) {
        out.extend_from_slice(&text[..at]);
        escape(text[at], out);
        text = &text[at + 1..];
    }
    out.extend_from_slice(text);
}

fn escape_letter(byte: u8) -> u8 {
    match byte {
        0 => b'0',
        8 => b'b',
        b'\t' => b't',
        b'\n' => b'n',
        12 => b'f',
        b'\r' => b'r',
        other => other,
    }
}

fn write_backslashed(text: &[u8], quote: u8, out: &mut Vec<u8>) {
    let is_special = |byte| matches!(byte, 0 | 8..=10 | 12 | 13 | b'\\') || byte == quote;
    write_with(text, out, is_special, |byte, out| out.extend([b'\\', escape_letter(byte)]));
}

/// As a field of TSV.
pub fn write_escaped(text: &[u8], out: &mut Vec<u8>) {
    write_backslashed(text, b'\'', out);
}

/// As an SQL string.
pub fn write_quoted(text: &[u8], out: &mut Vec<u8>) {
    write_quoted_with(text, b'\'', out);
}

pub fn write_quoted_with(text: &[u8], quote: u8, out: &mut Vec<u8>) {
    out.push(quote);
    write_backslashed(text, quote, out);
    out.push(quote);
}

pub fn write_csv_quoted(text: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    write_with(text, out, |byte| byte == b'"', |_, out| out.extend(b"\"\""));
    out.push(b'"');
}

pub fn write_json_quoted(text: &[u8], out: &mut Vec<u8>) {
    let is_special = |byte| matches!(byte, 0..0x20 | b'"' | b'\\' | b'/' | 0xA8 | 0xA9);
    out.push(b'"');
    write_with(text, out, is_special, |byte, out| match byte {
        // The line and paragraph separators, which JavaScript once refused in strings.
        0xA8 | 0xA9 if out.ends_with(&[0xE2, 0x80]) => {
            out.truncate(out.len() - 2);
            out.extend(if byte == 0xA8 { b"\\u2028" } else { b"\\u2029" });
        }
        0xA8 | 0xA9 => out.push(byte),
        0..8 | 11 | 14..0x20 => out.extend(format!("\\u{byte:04X}").bytes()),
        _ => out.extend([b'\\', escape_letter(byte)]),
    });
    out.push(b'"');
}

/// Undoes backslash escapes, and the doubling of `quote`. An unknown escape keeps its backslash, so that `\%` and
/// `\d` reach LIKE and regular expressions.
pub fn unescape(mut text: &[u8], quote: Option<u8>, out: &mut Vec<u8>) {
    let hex = |digit: &u8| char::from(*digit).to_digit(16);
    while let Some(at) = memchr::memchr2(b'\\', quote.unwrap_or(b'\\'), text) {
        out.extend_from_slice(&text[..at]);
        let mut length = 2;
        match &text[at..] {
            [b'\\', b'x', high, low, ..] if hex(high).and(hex(low)).is_some() => {
                out.extend(hex(high).zip(hex(low)).map(|(high, low)| (high * 16 + low) as u8));
                length = 4;
            }
            [b'\\', b'N', ..] => {}
            [b'\\', letter, ..] => match b"0abtnvfre".iter().position(|known| known == letter) {
                Some(index) => out.push([0, 7, 8, 9, 10, 11, 12, 13, 27][index]),
                None if b"\\'\"`/=".contains(letter) || letter.is_ascii_control() => out.push(*letter),
                None => out.extend([b'\\', *letter]),
            },
            rest => {
                out.push(rest[0]);
                length = 1 + usize::from(rest.get(1) == Some(&rest[0]));
            }
        }
        text = &text[at + length..];
    }
    out.extend_from_slice(text);
}
