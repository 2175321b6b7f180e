//! The integer operations that generic kernels use, for all widths alike.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Rem, Shl, Shr, Sub};

use headrace_columns::{I256, Primitive, U256, Value};

pub(crate) trait Integer:
    Primitive
    + Ord
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const BITS: u32 = 8 * size_of::<Self>() as u32;

    fn wrapping_add(self, other: Self) -> Self;
    fn wrapping_sub(self, other: Self) -> Self;
    fn wrapping_mul(self, other: Self) -> Self;
    fn checked_div(self, other: Self) -> Option<Self>;
    fn leading_zeros(self) -> u32;

    fn zero() -> Self {
        Self::default()
    }

    /// The low bits of a wider number.
    fn truncated(value: I256) -> Self {
        Self::from_value(&Value::WideInt(value))
    }

    fn magnitude(self) -> Self {
        if self < Self::zero() { Self::zero().wrapping_sub(self) } else { self }
    }
}

macro_rules! integers {
    (@methods $type:ty: $($method:ident -> $result:ty),*) => {$(
        #[inline]
        fn $method(self, other: Self) -> $result {
            <$type>::$method(self, other)
        }
    )*};
    ($($type:ty),*) => {$(
        impl Integer for $type {
            integers!(@methods $type: wrapping_add -> Self, wrapping_sub -> Self, wrapping_mul -> Self,
                checked_div -> Option<Self>);

            fn leading_zeros(self) -> u32 {
                <$type>::leading_zeros(self)
            }
        }
    )*};
}

integers!(u8, u16, u32, u64, u128, U256, i8, i16, i32, i64, i128, I256);
