//! The machine numbers that fixed-width columns are made of.

use std::fmt::{Debug, Display};

use ethnum::{AsI256, AsU256, I256, U256};

use crate::Value;

/// The physical type of a fixed-width column. Dates, decimals, enums and the like each map to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NumberKind {
    U8,
    U16,
    U32,
    U64,
    U128,
    U256,
    I8,
    I16,
    I32,
    I64,
    I128,
    I256,
    F32,
    F64,
}

impl NumberKind {
    /// The size in bytes.
    pub fn width(self) -> usize {
        crate::with_number!(self, T => size_of::<T>())
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64 | Self::U128 | Self::U256)
    }

    /// The narrowest integer of at least `width` bytes, or the widest there is.
    pub fn integer(signed: bool, width: usize) -> NumberKind {
        let (unsigned_kind, signed_kind) = match width {
            0..=1 => (Self::U8, Self::I8),
            2 => (Self::U16, Self::I16),
            3..=4 => (Self::U32, Self::I32),
            5..=8 => (Self::U64, Self::I64),
            9..=16 => (Self::U128, Self::I128),
            _ => (Self::U256, Self::I256),
        };
        if signed { signed_kind } else { unsigned_kind }
    }
}

macro_rules! number_builder {
    ($($kind:ident($type:ty)),*) => {
        /// A vector of whichever machine number a column holds.
        #[derive(Clone, Debug)]
        pub enum NumberBuilder {
            $($kind(Vec<$type>)),*
        }

        impl NumberBuilder {
            pub fn new(kind: NumberKind) -> NumberBuilder {
                match kind {
                    $(NumberKind::$kind => NumberBuilder::$kind(Vec::new())),*
                }
            }

            pub fn kind(&self) -> NumberKind {
                match self {
                    $(NumberBuilder::$kind(_) => NumberKind::$kind),*
                }
            }
        }
    };
}

number_builder!(
    U8(u8),
    U16(u16),
    U32(u32),
    U64(u64),
    U128(u128),
    U256(U256),
    I8(i8),
    I16(i16),
    I32(i32),
    I64(i64),
    I128(i128),
    I256(I256),
    F32(f32),
    F64(f64)
);

/// Truncates a float to the precision of a BFloat16.
pub fn to_bfloat16(number: f32) -> f32 {
    if number.is_nan() { f32::NAN } else { f32::from_bits(number.to_bits() & 0xFFFF_0000) }
}

/// A number that a column can hold.
///
/// # Safety
/// The type has no padding and every bit pattern is a value, so buffers of it can be viewed as bytes and back.
pub unsafe trait Primitive: Copy + Default + PartialOrd + Debug + Display + Send + Sync + 'static {
    const KIND: NumberKind;

    fn to_value(self) -> Value;

    /// Converts as `as` does. What is not a number gives zero.
    fn from_value(value: &Value) -> Self;

    #[doc(hidden)]
    fn vector_of(builder: &mut NumberBuilder) -> Option<&mut Vec<Self>>;
}

macro_rules! primitives {
    ($($type:ty, $kind:ident, $variant:ident, $from_wide:ident, |$number:ident| $convert:expr;)*) => {$(
        // SAFETY: integers and floats have no padding and no invalid bit patterns.
        unsafe impl Primitive for $type {
            const KIND: NumberKind = NumberKind::$kind;

            fn to_value(self) -> Value {
                Value::$variant(self.into())
            }

            #[allow(clippy::unnecessary_cast)]
            fn from_value(value: &Value) -> Self {
                match *value {
                    Value::UInt($number) => $convert,
                    Value::Int($number) => $convert,
                    Value::Float($number) => $convert,
                    Value::WideUInt(number) => number.$from_wide(),
                    Value::WideInt(number) => number.$from_wide(),
                    _ => Self::default(),
                }
            }

            #[inline]
            fn vector_of(builder: &mut NumberBuilder) -> Option<&mut Vec<Self>> {
                if let NumberBuilder::$kind(values) = builder { Some(values) } else { None }
            }
        }
    )*};
}

primitives! {
    u8, U8, UInt, as_u8, |number| number as u8;
    u16, U16, UInt, as_u16, |number| number as u16;
    u32, U32, UInt, as_u32, |number| number as u32;
    u64, U64, UInt, as_u64, |number| number as u64;
    u128, U128, WideUInt, as_u128, |number| number as u128;
    U256, U256, WideUInt, as_u256, |number| number.as_u256();
    i8, I8, Int, as_i8, |number| number as i8;
    i16, I16, Int, as_i16, |number| number as i16;
    i32, I32, Int, as_i32, |number| number as i32;
    i64, I64, Int, as_i64, |number| number as i64;
    i128, I128, WideInt, as_i128, |number| number as i128;
    I256, I256, WideInt, as_i256, |number| number.as_i256();
    f32, F32, Float, as_f32, |number| number as f32;
    f64, F64, Float, as_f64, |number| number as f64;
}

/// Runs the body with `T` standing for the Rust type of a [`NumberKind`]: `with_number!(kind, T => size_of::<T>())`.
///
/// The body is compiled fourteen times, so keep it to an inner loop. To compile it for some kinds only, list them:
/// `with_number!(kind, [I64 = i64, F64 = f64], T => …, _ => …)`.
#[macro_export]
macro_rules! with_number {
    ($kind:expr, $T:ident => $body:expr) => {
        $crate::with_number!($kind, [
            U8 = u8, U16 = u16, U32 = u32, U64 = u64, U128 = u128, U256 = $crate::U256,
            I8 = i8, I16 = i16, I32 = i32, I64 = i64, I128 = i128, I256 = $crate::I256, F32 = f32, F64 = f64
        ], $T => $body)
    };
    ($kind:expr, [$($variant:ident = $type:ty),+], $T:ident => $body:expr $(, _ => $otherwise:expr)?) => {
        match $kind {
            $($crate::NumberKind::$variant => {
                type $T = $type;
                $body
            })+
            $(_ => $otherwise,)?
        }
    };
}

/// Like [`with_number!`], with `T` the unsigned integer of the same width: for kernels that only move bits.
#[macro_export]
macro_rules! with_bits {
    ($kind:expr, $T:ident => $body:expr) => {
        $crate::with_number!(
            $crate::NumberKind::integer(false, $kind.width()),
            [U8 = u8, U16 = u16, U32 = u32, U64 = u64, U128 = u128],
            $T => $body,
            _ => {
                type $T = $crate::U256;
                $body
            }
        )
    };
}
