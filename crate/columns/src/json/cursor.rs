//! Stepping through JSON text without building a tree.

use memchr::memchr2;

use crate::{Error, Result, bail, error};

#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    /// The next byte that is not a space.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        self.0 = self.0.trim_ascii_start();
        self.0.first().copied()
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.0 = &self.0[usize::from(is_next)..];
        is_next
    }

    #[cold]
    pub fn unexpected(&self, expected: &str) -> Error {
        let line = self.0.split(|&byte| byte == b'\n').next().unwrap_or_default();
        match String::from_utf8_lossy(&line[..line.len().min(20)]).trim() {
            "" => error!(INCORRECT_DATA, "The JSON ends where {expected} should come"),
            found => error!(INCORRECT_DATA, "The JSON has `{found}` where {expected} should come"),
        }
    }

    /// Moves to the next item of an array or object whose opening bracket has been passed, or else past its end.
    #[inline]
    pub fn has_item(&mut self, is_first: bool, close: u8) -> Result<bool> {
        if is_first || self.eat(b',') {
            return Ok(!self.eat(close));
        }
        if self.eat(close) { Ok(false) } else { Err(self.unexpected("a comma or a closing bracket")) }
    }

    /// Moves to the next of some rows, and says whether there is one.
    pub fn has_row(&mut self) -> bool {
        while self.eat(b',') {}
        self.peek().is_some_and(|next| next != b']')
    }

    /// The text between the quotes, and whether it has escapes.
    #[inline]
    pub(super) fn raw_string(&mut self) -> Result<(&'a [u8], bool)> {
        if !self.eat(b'"') {
            return Err(self.unexpected("a string in double quotes"));
        }
        let mut end = 0;
        let mut has_escapes = false;
        while let Some(distance) = self.0.get(end..).and_then(|rest| memchr2(b'"', b'\\', rest)) {
            end += distance;
            if self.0[end] == b'"' {
                let text = &self.0[..end];
                self.0 = &self.0[end + 1..];
                return Ok((text, has_escapes));
            }
            (end, has_escapes) = (end + 2, true);
        }
        bail!(INCORRECT_DATA, "A string in the JSON is never closed")
    }

    /// With its escapes undone, in `scratch` if there were any.
    #[inline]
    pub fn string<'b>(&mut self, scratch: &'b mut Vec<u8>) -> Result<&'b [u8]>
    where
        'a: 'b,
    {
        match self.raw_string()? {
            (text, false) => Ok(text),
            (text, true) => unescape(text, scratch).ok_or_else(|| error!(INCORRECT_DATA, "A string has a bad escape")),
        }
    }

    /// A member's name, and its colon.
    #[inline]
    pub fn key<'b>(&mut self, scratch: &'b mut Vec<u8>) -> Result<&'b [u8]>
    where
        'a: 'b,
    {
        let key = self.string(scratch)?;
        if self.eat(b':') { Ok(key) } else { Err(self.unexpected("a colon")) }
    }

    /// A number, `true`, `false` or `null`, or what Python writes for a float that is not finite.
    #[inline]
    pub fn literal(&mut self) -> Result<&'a [u8]> {
        self.peek();
        let is_end = |byte: &u8| !(byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.'));
        let (word, rest) = self.0.split_at(self.0.iter().position(is_end).unwrap_or(self.0.len()));
        if !matches!(word, [b'0'..=b'9' | b'-', ..] | b"true" | b"false" | b"null" | b"NaN" | b"Infinity") {
            return Err(self.unexpected("a value"));
        }
        self.0 = rest;
        Ok(word)
    }

    /// The text of the next value. Inside it, only strings and the depth of brackets are looked at.
    pub fn value(&mut self) -> Result<&'a [u8]> {
        let first = self.peek();
        let start = self.0;
        let mut depth = 0usize;
        if !matches!(first, Some(b'"' | b'[' | b'{')) {
            return self.literal();
        }
        loop {
            let Some(next) = self.0.iter().position(|byte| matches!(byte, b'"' | b'[' | b']' | b'{' | b'}')) else {
                bail!(INCORRECT_DATA, "A bracket in the JSON is never closed")
            };
            self.0 = &self.0[next..];
            match self.0[0] {
                b'"' => _ = self.raw_string()?,
                b'[' | b'{' => (depth, self.0) = (depth + 1, &self.0[1..]),
                _ => (depth, self.0) = (depth - 1, &self.0[1..]),
            }
            if depth == 0 {
                return Ok(&start[..start.len() - self.0.len()]);
            }
        }
    }

    /// Moves past a row that did not parse: to the end of its line if that is where rows end.
    pub fn skip_row(&mut self, is_one_line: bool) {
        let mut ahead = *self;
        let line = memchr::memchr(b'\n', self.0).map_or(self.0.len(), |end| end + 1);
        let is_whole = ahead.value().is_ok_and(|row| !is_one_line || row.len() <= line);
        self.0 = if is_whole { ahead.0 } else { &self.0[line..] };
    }
}

pub(super) fn unescape<'b>(mut text: &[u8], out: &'b mut Vec<u8>) -> Option<&'b [u8]> {
    out.clear();
    while let Some(at) = memchr::memchr(b'\\', text) {
        out.extend_from_slice(text.split_off(..at)?);
        let mut units = Vec::new();
        while let [b'\\', b'u', rest @ ..] = text {
            let digit = |unit: u16, &byte: &u8| Some(unit << 4 | char::from(byte).to_digit(16)? as u16);
            units.push(rest.get(..4)?.iter().try_fold(0, digit)?);
            text = &rest[4..];
        }
        if units.is_empty() {
            let letter = text.split_off(..2)?[1];
            out.push(b"\"\\/\x08\x0C\n\r\t"[b"\"\\/bfnrt".iter().position(|&known| known == letter)?]);
        }
        out.extend(String::from_utf16_lossy(&units).bytes());
    }
    out.extend_from_slice(text);
    Some(out)
}
