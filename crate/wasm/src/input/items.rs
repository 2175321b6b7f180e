//! Reads the values that web/src/values/encode.ts wrote: a typed array as it is, or anything else with a tag each.

use std::fmt;

use headrace_columns::NumberKind;
use headrace_columns::text::write_f64;
use headrace_pipeline::memory::without_limit;
use serde::Deserialize;

pub const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

#[derive(Clone, Copy, Deserialize)]
pub enum Encoding {
    Tagged,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Float32,
    Float64,
}

impl Encoding {
    pub fn kind(self) -> Option<NumberKind> {
        use NumberKind::*;
        [I8, I16, I32, I64, U8, U16, U32, U64, F32, F64].get((self as usize).checked_sub(1)?).copied()
    }
}

/// A container gives its length, and its contents are the items that follow.
#[derive(Clone, Copy)]
pub enum Item<'a> {
    Missing,
    Null,
    Bool(bool),
    Float(f64),
    Integer(i128),
    /// The digits of a bigint past 64 bits.
    Digits(&'a [u8]),
    Text(&'a [u8]),
    Bytes(&'a [u8]),
    /// Milliseconds since 1970.
    Date(f64),
    Array(usize),
    /// Pairs of a name and a value.
    Object(usize),
    /// Pairs of a key and a value.
    Map(usize),
}

pub struct Items<'a> {
    encoding: Encoding,
    bytes: &'a [u8],
}

impl<'a> Items<'a> {
    pub fn new(encoding: Encoding, bytes: &'a [u8]) -> Items<'a> {
        Items { encoding, bytes }
    }

    fn take<const N: usize>(&mut self) -> [u8; N] {
        let (taken, rest) = self.bytes.split_first_chunk().expect("the page sends whole values");
        self.bytes = rest;
        *taken
    }

    fn length(&mut self) -> usize {
        u32::from_le_bytes(self.take()) as usize
    }

    fn slice(&mut self) -> &'a [u8] {
        let length = self.length();
        self.bytes.split_off(..length).expect("the page sends whole values")
    }

    #[inline(always)]
    pub fn next(&mut self) -> Item<'a> {
        match self.encoding {
            Encoding::Tagged => self.tagged(),
            Encoding::Int8 => Item::Integer(i8::from_le_bytes(self.take()).into()),
            Encoding::Int16 => Item::Integer(i16::from_le_bytes(self.take()).into()),
            Encoding::Int32 => Item::Integer(i32::from_le_bytes(self.take()).into()),
            Encoding::Int64 => Item::Integer(i64::from_le_bytes(self.take()).into()),
            Encoding::UInt8 => Item::Integer(u8::from_le_bytes(self.take()).into()),
            Encoding::UInt16 => Item::Integer(u16::from_le_bytes(self.take()).into()),
            Encoding::UInt32 => Item::Integer(u32::from_le_bytes(self.take()).into()),
            Encoding::UInt64 => Item::Integer(u64::from_le_bytes(self.take()).into()),
            Encoding::Float32 => Item::Float(f32::from_le_bytes(self.take()).into()),
            Encoding::Float64 => Item::Float(f64::from_le_bytes(self.take())),
        }
    }

    #[inline(always)]
    fn tagged(&mut self) -> Item<'a> {
        match self.take::<1>()[0] {
            0 => Item::Missing,
            1 => Item::Null,
            2 => Item::Bool(false),
            3 => Item::Bool(true),
            4 => Item::Float(f64::from_le_bytes(self.take())),
            5 => Item::Integer(i64::from_le_bytes(self.take()).into()),
            6 => Item::Digits(self.slice()),
            7 => Item::Text(self.slice()),
            8 => Item::Bytes(self.slice()),
            9 => Item::Date(f64::from_le_bytes(self.take())),
            10 => Item::Array(self.length()),
            11 => Item::Object(self.length()),
            12 => Item::Map(self.length()),
            tag => panic!("the page sent the unknown tag {tag}"),
        }
    }
}

/// As an error message shows it, which for a number is also its text.
impl fmt::Display for Item<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Item::Missing => f.write_str("undefined"),
            Item::Null => f.write_str("null"),
            Item::Bool(value) => write!(f, "{value}"),
            Item::Float(number) => {
                let mut text = Vec::new();
                write_f64(number, &mut text);
                f.write_str(&String::from_utf8_lossy(&text))
            }
            Item::Integer(number) => write!(f, "{number}"),
            Item::Digits(digits) => f.write_str(&String::from_utf8_lossy(digits)),
            Item::Text(_) => f.write_str("a string"),
            Item::Bytes(_) => f.write_str("a Uint8Array"),
            Item::Date(ms) if ms.is_nan() => f.write_str("an invalid Date"),
            Item::Date(ms) => {
                write!(f, "the Date {}", without_limit(|| String::from(js_sys::Date::new(&ms.into()).to_iso_string())))
            }
            Item::Array(length) => write!(f, "an array of length {length}"),
            Item::Object(_) => f.write_str("an object"),
            Item::Map(_) => f.write_str("a Map"),
        }
    }
}
