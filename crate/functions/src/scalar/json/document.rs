//! A JSON text, checked once and laid out as a flat list of its values, so that a value is skipped in one step.

use std::borrow::Cow;

use headrace_columns::text::{parse_f64, parse_i64, parse_u64, write_f64, write_i64};

const MAX_DEPTH: usize = 256;

/// A value's bytes in the text, and the number of the first node after all of its own. An object's keys are nodes too.
#[derive(Clone, Copy)]
pub(super) struct Node {
    start: u32,
    end: u32,
    next: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Null,
    Bool(bool),
    Int(i64),
    UInt(u64),
    Float(f64),
    /// Also an integer of more than 64 bits, whose digits would be lost in a float.
    String,
    Array,
    Object,
}

#[derive(Clone, Copy)]
pub(super) struct Json<'a> {
    text: &'a [u8],
    nodes: &'a [Node],
    at: usize,
}

struct Parser<'a> {
    text: &'a [u8],
    at: usize,
    nodes: &'a mut Vec<Node>,
}

impl Parser<'_> {
    fn peek(&mut self) -> Option<u8> {
        while matches!(self.text.get(self.at), Some(b' ' | b'\t' | b'\n' | b'\r')) {
            self.at += 1;
        }
        self.text.get(self.at).copied()
    }

    fn accept(&mut self, wanted: &[u8]) -> bool {
        let is_there = self.text.get(self.at).is_some_and(|byte| wanted.contains(byte));
        self.at += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, wanted: u8) -> Option<()> {
        (self.peek()? == wanted).then(|| self.at += 1)
    }

    fn value(&mut self, depth: usize) -> Option<()> {
        let (first, own) = (self.peek().filter(|_| depth < MAX_DEPTH)?, self.nodes.len());
        self.nodes.push(Node { start: self.at as u32, end: 0, next: 0 });
        match first {
            b'"' => self.string()?,
            b'[' | b'{' => self.members(first == b'{', depth)?,
            b'-' | b'0'..=b'9' => self.number()?,
            _ => {
                self.at += ["null", "true", "false"]
                    .iter()
                    .find(|word| self.text[self.at..].starts_with(word.as_bytes()))?
                    .len()
            }
        }
        (self.nodes[own].end, self.nodes[own].next) = (self.at as u32, self.nodes.len() as u32);
        Some(())
    }

    fn members(&mut self, has_keys: bool, depth: usize) -> Option<()> {
        let close = if has_keys { b'}' } else { b']' };
        self.at += 1;
        if self.expect(close).is_some() {
            return Some(());
        }
        loop {
            if has_keys {
                self.peek().filter(|&first| first == b'"')?;
                self.value(depth + 1)?;
                self.expect(b':')?;
            }
            self.value(depth + 1)?;
            if self.expect(b',').is_none() {
                return self.expect(close);
            }
        }
    }

    fn string(&mut self) -> Option<()> {
        self.at += 1;
        loop {
            self.at += self.text[self.at..].iter().position(|&byte| byte == b'"' || byte == b'\\' || byte < b' ')?;
            if self.accept(b"\"") {
                return Some(());
            }
            self.at += escape(&self.text[self.at..])?.1;
        }
    }

    fn digits(&mut self) -> Option<()> {
        let count = self.text[self.at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then(|| self.at += count)
    }

    fn number(&mut self) -> Option<()> {
        self.accept(b"-");
        if !self.accept(b"0") {
            self.digits()?;
        }
        if self.accept(b".") {
            self.digits()?;
        }
        if self.accept(b"eE") {
            self.accept(b"+-");
            self.digits()?;
        }
        Some(())
    }
}

/// The character that an escape at the start of the text stands for, and the length of the escape.
fn escape(text: &[u8]) -> Option<(char, usize)> {
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix(b"\\u")?;
        digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
    };
    if let Some(first) = unit(0) {
        let character = char::decode_utf16([first].into_iter().chain(unit(6))).next()?.ok()?;
        return Some((character, 6 * character.len_utf16()));
    }
    let position = b"\"\\/bfnrt".iter().position(|letter| text.starts_with(&[b'\\', *letter]))?;
    Some((b"\"\\/\x08\x0c\n\r\t"[position].into(), 2))
}

/// The inside of a string literal without its escapes, if they are valid.
pub(super) fn unescaped(mut text: &[u8]) -> Option<Cow<'_, [u8]>> {
    let mut plain = Vec::new();
    while let Some(at) = memchr::memchr(b'\\', text) {
        let (character, length) = escape(&text[at..])?;
        plain.extend_from_slice(&text[..at]);
        plain.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        text = &text[at + length..];
    }
    Some(if plain.is_empty() { text.into() } else { [&plain, text].concat().into() })
}

impl<'a> Json<'a> {
    /// `nodes` is room to work in, which serves for one text after another.
    pub fn parse(text: &'a [u8], nodes: &'a mut Vec<Node>) -> Option<Json<'a>> {
        nodes.clear();
        let mut parser = Parser { text, at: 0, nodes };
        parser.value(0)?;
        (parser.peek().is_none() && str::from_utf8(text).is_ok()).then_some(Json { text, nodes, at: 0 })
    }

    /// As it was written.
    pub fn source(self) -> &'a [u8] {
        &self.text[self.nodes[self.at].start as usize..self.nodes[self.at].end as usize]
    }

    pub fn kind(self) -> Kind {
        let source = self.source();
        match source[0] {
            b'n' => Kind::Null,
            b't' | b'f' => Kind::Bool(source[0] == b't'),
            b'"' => Kind::String,
            b'[' => Kind::Array,
            b'{' => Kind::Object,
            _ if source.iter().any(|byte| b".eE".contains(byte)) => Kind::Float(parse_f64(source).unwrap_or(f64::NAN)),
            _ => parse_i64(source).map(Kind::Int).or(parse_u64(source).map(Kind::UInt)).unwrap_or(Kind::String),
        }
    }

    /// The content of a string, and the source of anything else.
    pub fn string(self) -> Cow<'a, [u8]> {
        match self.source() {
            [b'"', inside @ .., _] => unescaped(inside).unwrap_or_default(),
            other => other.into(),
        }
    }

    /// The values of an array or an object.
    pub fn children(self) -> impl Iterator<Item = Json<'a>> + Clone {
        let key = usize::from(self.source()[0] == b'{');
        let inside = move |at: usize| (at < self.nodes[self.at].next as usize).then_some(Json { at: at + key, ..self });
        std::iter::successors(inside(self.at + 1), move |child| inside(self.nodes[child.at].next as usize))
    }

    /// The keys and values of an object.
    pub fn entries(self) -> impl Iterator<Item = (Json<'a>, Json<'a>)> + Clone {
        let is_object = self.source()[0] == b'{';
        self.children().take_while(move |_| is_object).map(|value| (Json { at: value.at - 1, ..value }, value))
    }

    pub fn get(self, key: &[u8]) -> Option<Json<'a>> {
        self.entries().find(|entry| *entry.0.string() == *key).map(|entry| entry.1)
    }

    /// Without spaces, and with numbers and escapes in one form.
    pub fn write(self, out: &mut Vec<u8>) {
        match self.kind() {
            Kind::Int(number) => write_i64(number, out),
            Kind::Float(number) => write_f64(number, out),
            Kind::String => write_string(&self.string(), out),
            Kind::Array => write_list(b"[]", self.children(), out, Json::write),
            Kind::Object => write_list(b"{}", self.entries(), out, |(key, value), out| {
                key.write(out);
                out.push(b':');
                value.write(out);
            }),
            _ => out.extend_from_slice(self.source()),
        }
    }
}

pub(super) fn write_list<T>(
    ends: &[u8; 2],
    items: impl Iterator<Item = T>,
    out: &mut Vec<u8>,
    write: impl Fn(T, &mut Vec<u8>),
) {
    out.push(ends[0]);
    for (position, item) in items.enumerate() {
        out.extend((position > 0).then_some(b','));
        write(item, out);
    }
    out.push(ends[1]);
}

/// Unlike the JSON formats, it leaves slashes as they are.
fn write_string(text: &[u8], out: &mut Vec<u8>) {
    let mut quoted = Vec::new();
    headrace_columns::text::write_json_quoted(text, &mut quoted);
    let next = quoted[1..].iter().map(Some).chain([None]);
    out.extend(
        quoted.iter().zip(next).filter(|&(byte, next)| !(*byte == b'\\' && next == Some(&b'/'))).map(|(byte, _)| byte),
    );
}
