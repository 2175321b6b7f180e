//! Code points in bytes that need not be valid UTF-8.

use std::borrow::Cow;

pub(super) fn starts_code_point(byte: u8) -> bool {
    byte & 0xc0 != 0x80
}

pub(super) fn count(text: &[u8]) -> usize {
    let (words, rest) = text.as_chunks::<8>();
    let continuations = |word: u64| (word & !(word << 1) & 0x8080_8080_8080_8080).count_ones() as usize;
    let in_words = words.iter().map(|&word| 8 - continuations(u64::from_le_bytes(word))).sum::<usize>();
    in_words + rest.iter().filter(|&&byte| starts_code_point(byte)).count()
}

/// For long texts that mostly are: it never stops early, and so runs as vectors.
pub(super) fn is_ascii(text: &[u8]) -> bool {
    text.iter().fold(0, |all, byte| all | byte) < 0x80
}

/// The bytes of each code point.
pub(super) fn code_points(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> + Clone {
    text.chunk_by(|_, &next| !starts_code_point(next))
}

/// Applies a change to the valid stretches, and keeps the other bytes.
pub(super) fn map_valid(text: &[u8], out: &mut Vec<u8>, change: fn(&str) -> String) {
    for chunk in text.utf8_chunks() {
        out.extend_from_slice(change(chunk.valid()).as_bytes());
        out.extend_from_slice(chunk.invalid());
    }
}

/// How a function reads its strings, which the end of its name says.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub is_utf8: bool,
    pub ignores_case: bool,
}

impl Reading {
    pub fn of(name: &str) -> Reading {
        Reading { is_utf8: name.ends_with("UTF8"), ignores_case: name.contains("CaseInsensitive") }
    }

    /// In lower case if case is ignored. Code points stay one for one.
    pub fn fold(self, text: &[u8]) -> Cow<'_, [u8]> {
        if !self.ignores_case {
            return text.into();
        }
        if !self.is_utf8 || text.is_ascii() {
            return text.to_ascii_lowercase().into();
        }
        let mut lowercase = Vec::with_capacity(text.len());
        map_valid(text, &mut lowercase, |valid| {
            valid.chars().filter_map(|letter| letter.to_lowercase().next()).collect()
        });
        lowercase.into()
    }

    pub fn length(self, text: &[u8]) -> usize {
        if self.is_utf8 { count(text) } else { text.len() }
    }

    /// The byte at which this many units end, or the end of the text.
    pub fn offset(self, text: &[u8], units: usize) -> usize {
        if self.is_utf8 && units > 0 && !text.get(..=units).unwrap_or(text).is_ascii() {
            return code_points(text).take(units).map(<[u8]>::len).sum();
        }
        units.min(text.len())
    }

    pub fn units(self, text: &[u8]) -> Vec<&[u8]> {
        if self.is_utf8 { code_points(text).collect() } else { text.chunks(1).collect() }
    }
}
