//! Changing the machine type of a column, as C++ does: integers wrap, and floats lose their fraction.
//!
//! Common pairs have a loop of their own. The others take two steps, through 64 or 256 bits.

use headrace_columns::NumberKind::{self, *};
use headrace_columns::{Column, Primitive, Value, with_number};

use super::{map, reinterpret};

type Wide = headrace_columns::I256;
type WideUnsigned = headrace_columns::U256;

/// Takes a flat column or a constant, and never fails.
pub(crate) fn convert(column: &Column, to: NumberKind) -> Column {
    if let Some(value) = column.as_const() {
        return convert(value, to).repeat(column.len());
    }
    let from = column.as_numbers().kind();
    match (from.is_float(), to.is_float()) {
        _ if from == to => column.clone(),
        (_, true) => to_float(column, from, to),
        (true, false) => convert(&truncate(column, from, to), to),
        (false, false) => reinterpret(&resize(column, from, to.width()), to),
    }
}

/// The values of a flat column as numbers of one type.
pub(crate) fn to_vec<T: Primitive>(column: &Column) -> Vec<T> {
    convert(column, T::KIND).as_slice().to_vec()
}

fn resize(column: &Column, from: NumberKind, width: usize) -> Column {
    macro_rules! by {
        ($from:ty => $to:ty) => {
            map(column, |value: $from| value as $to)
        };
    }
    match (from, width) {
        _ if from.width() == width => column.clone(),
        (U8, 2) => by!(u8 => u16),
        (U8, 4) => by!(u8 => u32),
        (U8, 8) => by!(u8 => u64),
        (I8, 2) => by!(i8 => i16),
        (I8, 4) => by!(i8 => i32),
        (I8, 8) => by!(i8 => i64),
        (U16, 4) => by!(u16 => u32),
        (U16, 8) => by!(u16 => u64),
        (I16, 4) => by!(i16 => i32),
        (I16, 8) => by!(i16 => i64),
        (U32, 8) => by!(u32 => u64),
        (I32, 8) => by!(i32 => i64),
        (U64, 16) => by!(u64 => u128),
        (I64, 16) => by!(i64 => i128),
        (U128, 32) => map(column, WideUnsigned::new),
        (I128, 32) => map(column, Wide::new),
        (U16 | I16, 1) => by!(u16 => u8),
        (U32 | I32, 1) => by!(u32 => u8),
        (U32 | I32, 2) => by!(u32 => u16),
        (U64 | I64, 1) => by!(u64 => u8),
        (U64 | I64, 2) => by!(u64 => u16),
        (U64 | I64, 4) => by!(u64 => u32),
        (U128 | I128, 8) => by!(u128 => u64),
        (U256 | I256, 16) => map(column, WideUnsigned::as_u128),
        _ => {
            let step = if width > from.width() { (2 * from.width()).max(8) } else { from.width() / 2 };
            let kind = NumberKind::integer(!from.is_unsigned(), step);
            resize(&convert(column, kind), kind, width)
        }
    }
}

fn to_float(column: &Column, from: NumberKind, to: NumberKind) -> Column {
    match (from, to) {
        (F64, _) => map(column, |value: f64| value as f32),
        (I64, F32) => map(column, |value: i64| value as f32),
        (U64, F32) => map(column, |value: u64| value as f32),
        (_, F32) => convert(&convert(column, F64), F32),
        (U8 | U16 | I8 | I16, _) => convert(&convert(column, I32), F64),
        (U256, _) => map(column, WideUnsigned::as_f64),
        _ => with_number!(
            from,
            [F32 = f32, I32 = i32, U32 = u32, I64 = i64, U64 = u64, I128 = i128, U128 = u128],
            T => map(column, |value: T| value as f64),
            _ => map(column, Wide::as_f64)
        ),
    }
}

/// A float that is too large gives the least signed integer, as it does on the machines that ClickHouse runs on.
fn truncate(column: &Column, from: NumberKind, to: NumberKind) -> Column {
    const TWO_TO_63: f64 = (1u64 << 63) as f64;
    let floats = if from == F32 { &convert(column, F64) } else { column };
    match to {
        U64 => map(floats, |value: f64| match value {
            _ if value.abs() < TWO_TO_63 => value as i64 as u64,
            _ if value > 0.0 && value < 2.0 * TWO_TO_63 => value as u64,
            _ => 1 << 63,
        }),
        U32 | I64 => map(floats, |value: f64| if value.abs() < TWO_TO_63 { value as i64 } else { i64::MIN }),
        _ if to.width() <= 4 => {
            map(floats, |value: f64| if value.abs() < 2_147_483_648.0 { value as i32 } else { i32::MIN })
        }
        _ => map(floats, |value: f64| {
            let magnitude = WideUnsigned::from_value(&Value::Float(value.abs()));
            if value < 0.0 { magnitude.wrapping_neg() } else { magnitude }
        }),
    }
}
