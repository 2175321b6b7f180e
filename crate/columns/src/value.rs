//! One value outside a column, for constants and settings. Nothing that runs per row should make one.

use std::hash::{Hash, Hasher};

use ethnum::{I256, U256};

/// A physical value. Its `DataType` says what it means: a Date is `UInt` days, a Decimal is its unscaled integer,
/// and a Map is an `Array` of two-element `Tuple`s.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    UInt(u64),
    Int(i64),
    /// 128 or 256 bits.
    WideUInt(U256),
    /// 128 or 256 bits.
    WideInt(I256),
    Float(f64),
    String(Vec<u8>),
    Array(Vec<Value>),
    Tuple(Vec<Value>),
}

impl Value {
    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    /// The integer, if it is one and fits.
    pub fn as_i128(&self) -> Option<i128> {
        match *self {
            Value::UInt(number) => Some(number.into()),
            Value::Int(number) => Some(number.into()),
            Value::WideUInt(number) => number.try_into().ok(),
            Value::WideInt(number) => number.try_into().ok(),
            _ => None,
        }
    }

    /// The integer, if it is one and fits.
    pub fn as_u64(&self) -> Option<u64> {
        self.as_i128()?.try_into().ok()
    }

    /// The integer, if it is one and fits.
    pub fn as_i64(&self) -> Option<i64> {
        self.as_i128()?.try_into().ok()
    }

    /// The nearest float to any number.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Value::UInt(number) => Some(number as f64),
            Value::Int(number) => Some(number as f64),
            Value::WideUInt(number) => Some(number.as_f64()),
            Value::WideInt(number) => Some(number.as_f64()),
            Value::Float(number) => Some(number),
            _ => None,
        }
    }

    pub fn as_bytes(&self) -> Option<&[u8]> {
        if let Value::String(bytes) = self { Some(bytes) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        std::str::from_utf8(self.as_bytes()?).ok()
    }

    /// The elements of an array or tuple.
    pub fn as_list(&self) -> Option<&[Value]> {
        if let Value::Array(items) | Value::Tuple(items) = self { Some(items) } else { None }
    }

    /// Equality of bits: NaN is identical to itself, and 0.0 is not to -0.0.
    pub fn is_identical(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
            (Value::Array(a), Value::Array(b)) | (Value::Tuple(a), Value::Tuple(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_identical(b))
            }
            _ => self == other,
        }
    }
}

/// Agrees with [`Value::is_identical`].
impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Value::Null => state.write_u8(0),
            Value::UInt(number) => state.write_u64(*number),
            Value::Int(number) => state.write_u64(*number as u64),
            Value::WideUInt(number) => state.write_u64(number.as_u64()),
            Value::WideInt(number) => state.write_u64(number.as_u64()),
            Value::Float(number) => state.write_u64(number.to_bits()),
            Value::String(bytes) => bytes.hash(state),
            Value::Array(items) | Value::Tuple(items) => items.hash(state),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::String(text.into())
    }
}
