//! Conversions among integers, floats and decimals, and the types that are a number under another name.

use std::sync::Arc;

use headrace_columns::NumberKind::{self, F32, F64};
use headrace_columns::text::{parse_decimal, write_f32, write_f64};
use headrace_columns::{Column, DataType, DecimalType, EnumType, I256, Primitive, codes};

use super::Mode;
use super::kernel::{CastKernel, Failures, either, failures};
use crate::numeric::{Integer, bits, bounds, convert, map, power_of_ten, with_signed};

const IPV4_IN_IPV6: u128 = 0xffff << 32;

pub(super) fn between_numbers(mode: Mode, from: &DataType, to: &DataType) -> Option<CastKernel> {
    use DataType::*;
    let source = from.number_kind()?;
    let target = to.number_kind()?;
    let scale = match from {
        Decimal(decimal) => Some(decimal.scale),
        DateTime64(scale, _) => Some(*scale),
        _ => None,
    };
    Some(match (from, to) {
        (Uuid, UInt128) => CastKernel::total(|column| map(column, |value: u128| value.rotate_left(64))),
        (IPv6, UInt128) | (UInt128, IPv6) => CastKernel::IDENTITY,
        (IPv4, IPv6) => CastKernel::total(|column| map(column, |address: u32| IPV4_IN_IPV6 | u128::from(address))),
        (IPv6, IPv4) => CastKernel::new(Some(codes::CANNOT_CONVERT_TYPE), |column| {
            let is_foreign = |address: &u128| u8::from(address >> 32 != IPV4_IN_IPV6 >> 32);
            (convert(column, NumberKind::U32), failures(bits(column).iter().map(is_foreign).collect()))
        }),
        (Uuid | IPv6, _) | (_, Uuid | IPv6) => return None,
        (_, Bool) if mode <= Mode::Accurate => CastKernel::total(|column| column.to_mask().into()),
        (_, Bool) => between_numbers(mode, from, &UInt8)?
            .then(CastKernel::new(Some(codes::CANNOT_CONVERT_TYPE), |column| {
                (column.clone(), outside(column, I256::ZERO, I256::ONE))
            })),
        (_, Enum8(names) | Enum16(names)) => to_enum(from, names, target)?,
        (Interval(from), Interval(to)) => {
            let (from, to) = from.nanoseconds().zip(to.nanoseconds()).or(from.months().zip(to.months()))?;
            CastKernel::total(move |column| {
                map(column, |count: i64| (i128::from(count) * from as i128 / to as i128) as i64)
            })
        }
        (_, Decimal(decimal)) if source.is_float() => float_to_decimal(mode, *decimal),
        (_, Decimal(decimal)) => {
            rescale(source, scale.unwrap_or(0), target, decimal.scale, decimal_bounds(mode, *decimal), mode)
        }
        _ => match scale {
            Some(scale) if target.is_float() => {
                let unit = power_of_ten(scale).as_f64();
                CastKernel::total(move |column| convert(&map(&convert(column, F64), |value: f64| value / unit), target))
            }
            Some(scale) => rescale(source, scale, target, 0, bounds(target), mode),
            None if mode == Mode::Accurate && !from.is_number() => plain(Mode::Wrapping, source, target),
            None => plain(mode, source, target),
        },
    })
}

fn plain(mode: Mode, from: NumberKind, to: NumberKind) -> CastKernel {
    let code = Some(codes::CANNOT_CONVERT_TYPE);
    if from == to {
        return CastKernel::IDENTITY;
    }
    if mode.is_checked() {
        return match (from.is_float(), to.is_float()) {
            (true, false) => {
                // PostgreSQL and DuckDB both take the half of a float to the even side.
                let whole = if mode == Mode::Rounded { f64::round_ties_even } else { f64::trunc };
                CastKernel::total(move |column| map(&convert(column, F64), whole)).then(plain(Mode::Accurate, F64, to))
            }
            (false, true) => plain(Mode::Wrapping, from, to),
            _ => plain(Mode::Inserted, from, to),
        };
    }
    if from.is_float() && !to.is_float() && mode == Mode::Wrapping {
        return CastKernel::new(code, move |column| {
            let not_finite =
                bits(&convert(column, F64)).iter().map(|value: &f64| u8::from(!value.is_finite())).collect();
            (convert(column, to), failures(not_finite))
        });
    }
    let widens =
        to.width() > from.width() && (to.is_float() || !from.is_float()) && (from.is_unsigned() || !to.is_unsigned());
    if mode == Mode::Wrapping || widens {
        return CastKernel::total(move |column| convert(column, to));
    }
    CastKernel::new(code, move |column| {
        let converted = convert(column, to);
        let failed = if from.is_float() {
            let may_round = mode == Mode::Inserted && to == F32;
            let changed = |(before, after): (&f64, &f64)| match may_round {
                true => u8::from(before.is_finite() != after.is_finite()),
                false => u8::from(before != after && !after.is_nan()),
            };
            failures(bits(&convert(column, F64)).iter().zip(bits(&convert(&converted, F64))).map(changed).collect())
        } else if to.is_float() {
            if mode != Mode::Inserted || to == F64 { differing(column, &convert(&converted, from)) } else { None }
        } else {
            let (least, greatest) = bounds(to);
            outside(column, least, greatest)
        };
        (converted, failed)
    })
}

fn differing(a: &Column, b: &Column) -> Failures {
    let (a, b) = (a.as_numbers(), b.as_numbers());
    (a.bytes() != b.bytes()).then(|| (0..a.len()).map(|row| u8::from(a.bytes_at(row) != b.bytes_at(row))).collect())
}

/// The bytes of a signed integer that holds every value of a kind, UInt256 aside.
fn signed_width(kind: NumberKind) -> usize {
    kind.width() * (1 + usize::from(kind.is_unsigned()))
}

/// The rows of a column of integers that lie outside a range.
pub(super) fn outside(column: &Column, least: I256, greatest: I256) -> Failures {
    fn scan<T: Integer>(column: &Column, least: I256, greatest: I256) -> Failures {
        let values = convert(column, T::KIND);
        let range = T::truncated(least)..=T::truncated(greatest);
        failures(bits::<T>(&values).iter().map(|value| u8::from(!range.contains(value))).collect())
    }
    let kind = column.as_numbers().kind();
    let (kind_least, kind_greatest) = bounds(kind);
    if least <= kind_least && greatest >= kind_greatest && kind != NumberKind::U256 {
        return None;
    }
    with_signed!(signed_width(kind), T => scan::<T>(column, least.max(kind_least), greatest.min(kind_greatest)))
}

/// ClickHouse's cast holds a decimal only to what its machine number can take.
fn decimal_bounds(mode: Mode, decimal: DecimalType) -> (I256, I256) {
    let greatest = power_of_ten(decimal.precision) - 1;
    if mode <= Mode::Accurate && mode != Mode::Rounded { bounds(decimal.kind()) } else { (-greatest, greatest) }
}

/// Moves the decimal point of integers. Digits are cut off towards zero, unless the mode rounds.
pub(super) fn rescale(
    from: NumberKind,
    from_scale: u8,
    to: NumberKind,
    to_scale: u8,
    (least, greatest): (I256, I256),
    mode: Mode,
) -> CastKernel {
    let factor = power_of_ten(from_scale.abs_diff(to_scale));
    if to_scale >= from_scale {
        let (least, greatest) = (least / factor, greatest / factor);
        let always_fits = least <= bounds(from).0 && greatest >= bounds(from).1 && from != NumberKind::U256;
        if always_fits && from == to && factor == 1 {
            return CastKernel::IDENTITY;
        }
        return CastKernel::new((!always_fits).then_some(codes::DECIMAL_OVERFLOW), move |column| {
            let scaled = if factor == 1 {
                column.clone()
            } else {
                with_signed!(to.width(), T => {
                    let factor = T::truncated(factor);
                    map(&convert(column, T::KIND), |value: T| value.wrapping_mul(factor))
                })
            };
            (convert(&scaled, to), outside(column, least, greatest))
        });
    }
    fn divide<T: Integer>(column: &Column, factor: I256, mode: Mode) -> (Column, Failures) {
        let values = convert(column, T::KIND);
        let factor = T::truncated(factor);
        let has_rest = |&value: &T| u8::from(value % factor != T::zero());
        let inexact =
            if mode >= Mode::Inserted { failures(bits(&values).iter().map(has_rest).collect()) } else { None };
        let rounds = mode == Mode::Rounded;
        let one = T::truncated(I256::ONE);
        let whole = |value: T| {
            let quotient = value / factor;
            let rest = (value - quotient * factor).magnitude();
            match rounds && rest >= factor - rest {
                true if value < T::zero() => quotient - one,
                true => quotient + one,
                false => quotient,
            }
        };
        (map(&values, whole), inexact)
    }
    CastKernel::new(Some(codes::DECIMAL_OVERFLOW), move |column| {
        let (whole, inexact) = with_signed!(from.width(), T => divide::<T>(column, factor, mode));
        (convert(&whole, to), either(inexact, outside(&whole, least, greatest)))
    })
}

/// Takes the decimal that reads back as the same float. Where there is none, a cast rounds or cuts off digits.
fn float_to_decimal(mode: Mode, decimal: DecimalType) -> CastKernel {
    let unit = power_of_ten(decimal.scale).as_f64();
    let limit = (decimal_bounds(mode, decimal).1.as_f64() + 1.0).min(I256::MAX.as_f64());
    CastKernel::new(Some(codes::DECIMAL_OVERFLOW), move |column| {
        let is_single = column.as_numbers().kind() == F32;
        let narrowed = |value: f64| if is_single { f64::from(value as f32) } else { value };
        let scale = |&value: &f64| {
            let nearest = (value * unit).round();
            let is_same = narrowed(nearest / unit) == value;
            let cuts = !is_same && mode <= Mode::Accurate && mode != Mode::Rounded;
            let scaled = if cuts { narrowed(value * unit) } else { nearest };
            let fits = scaled.abs() < limit && (mode <= Mode::Accurate || is_same);
            (scaled, u8::from(!fits))
        };
        let floats = convert(column, F64);
        let (scaled, failed): (Vec<f64>, Vec<u8>) = bits(&floats).iter().map(scale).unzip();
        // Beyond a float's own digits, the product has made some up. The shortest text of the float has not.
        let is_long = |scaled: f64| scaled.abs() >= if is_single { 1e6 } else { 1e15 };
        if !mode.is_checked() || !scaled.iter().any(|&scaled| is_long(scaled)) {
            return (convert(&scaled.into(), decimal.kind()), failures(failed));
        }
        let mut text = Vec::new();
        let by_text = |(&value, &scaled): (&f64, &f64)| {
            if !is_long(scaled) {
                return I256::from(scaled as i64);
            }
            text.clear();
            if is_single {
                write_f32(value as f32, &mut text)
            } else {
                write_f64(value, &mut text)
            }
            parse_rounded(&text, decimal.scale).unwrap_or_default()
        };
        let unscaled: Column = bits(&floats).iter().zip(&scaled).map(by_text).collect();
        (convert(&unscaled, decimal.kind()), failures(failed))
    })
}

fn to_enum(from: &DataType, names: &Arc<EnumType>, kind: NumberKind) -> Option<CastKernel> {
    let renumbers = |(name, number): &(String, i16)| {
        names.number_of(name.as_bytes()).is_some_and(|new_number| new_number != *number)
    };
    let is_possible =
        from.as_enum().map_or(from.is_native_number(), |from_enum| !from_enum.entries().iter().any(renumbers));
    let names = names.clone();
    let step = CastKernel::new(Some(codes::UNKNOWN_ELEMENT_OF_ENUM), move |column| {
        let is_unknown =
            |&number: &i64| u8::from(number.try_into().ok().and_then(|number| names.name_of(number)).is_none());
        (convert(column, kind), failures(bits(&convert(column, NumberKind::I64)).iter().map(is_unknown).collect()))
    });
    is_possible.then_some(step)
}

/// From Float32.
pub(super) fn to_bfloat16(mode: Mode) -> CastKernel {
    CastKernel::new((mode == Mode::Lossless).then_some(codes::CANNOT_CONVERT_TYPE), move |column| {
        let floats = column.as_slice::<f32>().iter().copied();
        let is_changed = |float: f32| u8::from(!float.is_nan() && headrace_columns::to_bfloat16(float) != float);
        let changed = (mode == Mode::Lossless).then(|| floats.clone().map(is_changed).collect()).and_then(failures);
        (floats.map(headrace_columns::to_bfloat16).collect(), changed)
    })
}

/// The unscaled value, with halves taken away from zero.
pub(super) fn parse_rounded(text: &[u8], scale: u8) -> Option<I256> {
    let (tenths, _) = parse_decimal(text, DecimalType::MAX_PRECISION, scale + 1)?;
    Some((tenths + 5 * tenths.signum()) / 10)
}
