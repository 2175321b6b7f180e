//! A JSON text, checked once and laid out as a flat list of its values, so that a value is skipped in one step.

use std::borrow::Cow;

use super::cursor::{Cursor, unescape};
use crate::text::{parse_f64, parse_i64, parse_u64, write_f64, write_i64};
use crate::{Result, bail};

const MAX_DEPTH: usize = 256;

/// A value's bytes in the text, and the number of the first node after all of its own. An object's keys are nodes too.
#[derive(Clone, Copy)]
pub struct Node {
    start: u32,
    end: u32,
    next: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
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
pub struct Json<'a> {
    text: &'a [u8],
    nodes: &'a [Node],
    at: usize,
}

/// What counts as JSON.
#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Strict,
    /// As in files: also a last comma, a control character in a string, NaN and Infinity.
    Lenient,
    /// Also an instant, as its milliseconds since 1970 and then `ms`. JavaScript's values are written so.
    WithInstants,
}

struct Parser<'a, 'b> {
    cursor: Cursor<'a>,
    length: usize,
    nodes: &'b mut Vec<Node>,
    syntax: Syntax,
}

impl Parser<'_, '_> {
    fn position(&self) -> u32 {
        (self.length - self.cursor.0.len()) as u32
    }

    fn value(&mut self, depth: usize) -> Result<()> {
        if depth >= MAX_DEPTH {
            bail!(TOO_DEEP_RECURSION, "The JSON is nested more than {MAX_DEPTH} levels deep");
        }
        let first = self.cursor.peek();
        let node_index = self.nodes.len();
        let before = self.cursor;
        self.nodes.push(Node { start: self.position(), end: 0, next: 0 });
        let is_valid = match first {
            Some(b'"') => {
                let (text, has_escapes) = self.cursor.raw_string()?;
                let has_controls = self.syntax == Syntax::Strict && text.iter().any(|&byte| byte < b' ');
                !has_controls && (!has_escapes || unescaped(text).is_some())
            }
            Some(open @ (b'[' | b'{')) => self.members(open, depth).map(|()| true)?,
            _ => match self.cursor.literal()? {
                b"null" | b"true" | b"false" => true,
                b"NaN" | b"Infinity" | b"-Infinity" => self.syntax != Syntax::Strict,
                [digits @ .., b'm', b's'] if self.syntax == Syntax::WithInstants => is_number(digits),
                word => is_number(word),
            },
        };
        (self.nodes[node_index].end, self.nodes[node_index].next) = (self.position(), self.nodes.len() as u32);
        if is_valid { Ok(()) } else { Err(before.unexpected("a value")) }
    }

    fn members(&mut self, open: u8, depth: usize) -> Result<()> {
        let close = if open == b'{' { b'}' } else { b']' };
        let mut is_first = self.cursor.eat(open);
        loop {
            let mut ahead = self.cursor;
            if self.syntax == Syntax::Strict && ahead.eat(b',') && ahead.peek() == Some(close) {
                return Err(ahead.unexpected("a value"));
            }
            if !self.cursor.has_item(std::mem::take(&mut is_first), close)? {
                return Ok(());
            }
            if open == b'{' {
                if self.cursor.peek() != Some(b'"') {
                    return Err(self.cursor.unexpected("a string in double quotes"));
                }
                self.value(depth + 1)?;
                if !self.cursor.eat(b':') {
                    return Err(self.cursor.unexpected("a colon"));
                }
            }
            self.value(depth + 1)?;
        }
    }
}

fn is_number(word: &[u8]) -> bool {
    fn after_digits(text: &[u8]) -> Option<&[u8]> {
        let count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then(|| &text[count..])
    }
    let unsigned = word.strip_prefix(b"-").unwrap_or(word);
    let after_whole = unsigned.strip_prefix(b"0").or_else(|| after_digits(unsigned));
    let after_fraction = after_whole.and_then(|rest| rest.strip_prefix(b".").map_or(Some(rest), after_digits));
    match after_fraction {
        Some([b'e' | b'E', b'+' | b'-', digits @ ..] | [b'e' | b'E', digits @ ..]) => after_digits(digits) == Some(&[]),
        rest => rest == Some(&[]),
    }
}

/// The inside of a string literal without its escapes, if they are valid.
pub fn unescaped(text: &[u8]) -> Option<Cow<'_, [u8]>> {
    if memchr::memchr(b'\\', text).is_none() {
        return Some(text.into());
    }
    let mut plain = Vec::new();
    unescape(text, &mut plain)?;
    Some(plain.into())
}

impl<'a> Json<'a> {
    /// The next value of a cursor. `nodes` is room to work in, which serves for one text after another.
    pub fn read<'t: 'a>(cursor: &mut Cursor<'t>, nodes: &'a mut Vec<Node>, syntax: Syntax) -> Result<Json<'a>> {
        let text = cursor.0;
        nodes.clear();
        let mut parser = Parser { cursor: *cursor, length: text.len(), nodes, syntax };
        parser.value(0)?;
        *cursor = parser.cursor;
        if str::from_utf8(&text[..text.len() - cursor.0.len()]).is_err() {
            bail!(INCORRECT_DATA, "The JSON is not UTF-8");
        }
        Ok(Json { text, nodes, at: 0 })
    }

    /// A text that is one value.
    pub fn whole(text: &'a [u8], nodes: &'a mut Vec<Node>, syntax: Syntax) -> Result<Json<'a>> {
        let mut cursor = Cursor(text);
        let json = Json::read(&mut cursor, nodes, syntax)?;
        if cursor.peek().is_none() { Ok(json) } else { Err(cursor.unexpected("its end")) }
    }

    pub fn parse(text: &'a [u8], nodes: &'a mut Vec<Node>) -> Option<Json<'a>> {
        Json::whole(text, nodes, Syntax::Strict).ok()
    }

    /// The milliseconds of an instant. Its [`Self::kind`] is `String`.
    pub fn instant(self) -> Option<i64> {
        parse_i64(self.source().strip_suffix(b"ms")?)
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
            _ if source.iter().any(|byte| b".eEIN".contains(byte)) => {
                Kind::Float(parse_f64(source).unwrap_or(f64::NAN))
            }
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

pub fn write_list<T>(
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
    super::without_escaped_slashes(out, |out| crate::text::write_json_quoted(text, out));
}
