//! Whole quotients and remainders, and what they give for a divisor of zero.

use headrace_columns::{Column, DataType, I256, NumberKind, Result, U256, bail, modules, with_number};

use super::elementwise;
use super::operator::{kind_of, next_width};
use crate::framework::{Call, Kernel, Monotonic};
use crate::literals::bind_exactly;
use crate::numeric::{Divisor, Integer, bits, convert, map, zip_compact};
use crate::{Expr, Registry};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Quotient,
    Remainder,
    PositiveRemainder,
    GreatestDivisor,
    LeastMultiple,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum OnZero {
    Fail,
    Zero,
    Null,
}

pub(super) fn register(registry: &mut Registry) {
    use {OnZero::*, Wanted::*};
    for (name, aliases, wanted, on_zero, summary, example) in [
        ("intDiv", &["div"][..], Quotient, Fail, "The quotient, cut off towards zero.", "intDiv(7, 2)"),
        ("intDivOrZero", &[], Quotient, Zero, "intDiv, or 0 for a divisor of zero.", "intDivOrZero(7, 0)"),
        ("intDivOrNull", &[], Quotient, Null, "intDiv, or NULL for a divisor of zero.", "intDivOrNull(7, 0)"),
        ("modulo", &["mod"], Remainder, Fail, "The remainder, with the sign of the dividend.", "-7 % 3"),
        ("moduloOrZero", &[], Remainder, Zero, "modulo, or 0 for a divisor of zero.", "moduloOrZero(7, 0)"),
        (
            "moduloOrNull",
            &["modOrNull"],
            Remainder,
            Null,
            "modulo, or NULL for a divisor of zero.",
            "moduloOrNull(7, 0)",
        ),
        (
            "positiveModulo",
            &["positive_modulo", "pmod"],
            PositiveRemainder,
            Fail,
            "The remainder that is not negative.",
            "positiveModulo(-7, 3)",
        ),
        (
            "positiveModuloOrNull",
            &["positive_modulo_or_null", "pmodOrNull"],
            PositiveRemainder,
            Null,
            "positiveModulo, or NULL for a divisor of zero.",
            "positiveModuloOrNull(7, 0)",
        ),
        ("gcd", &[], GreatestDivisor, Fail, "The greatest common divisor.", "gcd(12, 18)"),
        ("lcm", &[], LeastMultiple, Fail, "The least common multiple.", "lcm(4, 6)"),
    ] {
        let bind = move |call: &mut Call<'_>| bind_exactly(call, &|call| bind(call, wanted, on_zero));
        let definition = registry.function(name, 2..=2, bind).doc(summary, example);
        for alias in aliases {
            definition.alias(alias).any_case();
        }
    }
    registry
        .function("divideOrNull", 2..=2, |call| {
            let divisor = call.apply("nullIf", &[&call.args[1], &Expr::flag(false)])?;
            call.apply("divide", &[&call.args[0], &divisor])
        })
        .doc("The quotient, or NULL for a divisor of zero.", "divideOrNull(1, 0)");
}

fn bind(call: &mut Call<'_>, wanted: Wanted, on_zero: OnZero) -> Result<Expr> {
    if call.types().iter().any(elementwise::is_container) {
        return modules::Functions::run(|| elementwise::operator(call));
    }
    let dividend = call.type_of(0);
    let is_remainder = matches!(wanted, Wanted::Remainder | Wanted::PositiveRemainder);
    if is_remainder && dividend == DataType::Time {
        call.cast(0, &DataType::Int32)?;
        return bind(call, wanted, on_zero);
    }
    if is_remainder && matches!(dividend, DataType::Date | DataType::DateTime(_)) {
        call.cast(0, &DataType::number(dividend.number_kind().unwrap_or(NumberKind::U32)))?;
    }
    if call.settings().integer_check_overflow && call.types().iter().all(DataType::is_integer) {
        let (a, b) = (kind_of(call, 0)?, kind_of(call, 1)?);
        if !is_remainder && wanted != Wanted::Quotient {
            return divisor_or_multiple(call, wanted);
        }
        // The dividend's own type may hold neither the divisor nor a quotient of the other sign.
        let may_not_fit = !b.is_unsigned() || !a.is_unsigned() && b.width() >= 4;
        if may_not_fit && a.width() <= 8 && (!is_remainder || !a.is_unsigned() && !b.is_unsigned()) {
            call.args[0] = crate::cast(&call.args[0], &call.nullable_like(0, &DataType::Int64), call.context)?;
        }
    }
    let (a, b) = (kind_of(call, 0)?, kind_of(call, 1)?);
    let has_float = a.is_float() || b.is_float();
    let is_signed = !a.is_unsigned() || !b.is_unsigned();
    let has_decimal = call.types().iter().any(|side| side.as_decimal().is_some());
    let widest = a.width().max(b.width());
    let mut result = DataType::number(match wanted {
        Wanted::Quotient => NumberKind::integer(is_signed, a.width()),
        _ if !is_remainder && (has_float || has_decimal) => return Err(call.illegal_types()),
        _ if has_float => NumberKind::F64,
        Wanted::Remainder if !a.is_unsigned() => NumberKind::integer(true, next_width(b.width())),
        Wanted::Remainder | Wanted::PositiveRemainder => NumberKind::integer(false, b.width()),
        _ => NumberKind::integer(is_signed, next_width(widest)),
    });
    let operands = if has_float {
        DataType::Float64
    } else if has_decimal {
        let common = super::decimals::common_decimal(call)?;
        if is_remainder {
            result = common.clone();
        }
        common
    } else {
        // A remainder is exact whatever the signs. A quotient takes an unsigned operand of full width for signed.
        let mixes = wanted != Wanted::Quotient && is_signed && [a, b].contains(&NumberKind::integer(false, widest));
        DataType::number(NumberKind::integer(
            is_signed,
            if mixes || wanted == Wanted::LeastMultiple { 2 * widest } else { widest }.max(4),
        ))
    };
    let is_safe = call.args[1].constant_value().and_then(|value| value.as_i128()).is_some_and(|divisor| divisor > 0);
    call.cast(0, &operands)?;
    call.cast(1, &operands)?;
    let kind = result.number_kind().unwrap_or(a);
    let kernel = Kernel::new(move |args, _| {
        let (values, undefined) = divide(wanted, &args[0], &args[1], a, kind);
        let values = convert(&values, kind);
        Ok(match (on_zero, undefined) {
            (OnZero::Null, undefined) => Column::nullable(undefined.unwrap_or_else(|| vec![0; values.len()]), values),
            (OnZero::Fail, Some(_)) if !kind.is_float() => {
                bail!(ILLEGAL_DIVISION, "Division by zero, or a quotient that does not fit its type")
            }
            _ => values,
        })
    });
    let is_cheap = is_safe && !has_float && (is_remainder || wanted == Wanted::Quotient);
    let kernel = if is_cheap { kernel.sees_constants().cheap() } else { kernel.sees_constants() };
    // The divisor is still positive in the operands' type, so the quotient is no larger than the dividend.
    let divides_down =
        call.args[1].constant_value().and_then(|value| value.as_i128()).is_some_and(|divisor| divisor > 0);
    let is_monotonic = wanted == Wanted::Quotient && divides_down && !has_decimal && is_signed != a.is_unsigned();
    let kernel = kernel.monotonic(is_monotonic.then(|| Monotonic::in_argument(0)));
    call.finish(if on_zero == OnZero::Null { result.make_nullable() } else { result }, kernel)
}

/// `gcd` or `lcm`, where zero is a number as any other, and the result must fit.
fn divisor_or_multiple(call: &mut Call<'_>, wanted: Wanted) -> Result<Expr> {
    for position in 0..2 {
        call.args[position] =
            crate::cast(&call.args[position], &call.nullable_like(position, &DataType::Int64), call.context)?;
    }
    let kernel = Kernel::new(move |args, _| {
        let result = |(a, b): (&i64, &i64)| {
            let (a, b) = (a.unsigned_abs(), b.unsigned_abs());
            let divisor = greatest_divisor(a, b);
            let result =
                if wanted == Wanted::GreatestDivisor { Some(divisor) } else { (a / divisor.max(1)).checked_mul(b) };
            i64::try_from(result?).ok()
        };
        match bits(&args[0]).iter().zip(bits(&args[1])).map(result).collect::<Option<Vec<i64>>>() {
            Some(results) => Ok(results.into()),
            None => bail!(VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "The result of gcd or lcm does not fit Int64"),
        }
    });
    call.finish_as(if wanted == Wanted::GreatestDivisor { "checkedGcd" } else { "checkedLcm" }, DataType::Int64, kernel)
}

/// The results, and the rows that have none. `dividend` is the kind that the first operand had at first.
fn divide(
    wanted: Wanted,
    a: &Column,
    b: &Column,
    dividend: NumberKind,
    result: NumberKind,
) -> (Column, Option<Vec<u8>>) {
    let mut undefined = Vec::new();
    let (least, greatest) = crate::numeric::bounds(if result.is_float() { NumberKind::I64 } else { result });
    let values = match a.as_const().unwrap_or(a).as_numbers().kind() {
        NumberKind::F64 => {
            let range = least.as_f64()..greatest.as_f64() + 1.0;
            zip_compact(a, b, |a: f64, b| {
                let is_defined = b != 0.0 && (wanted != Wanted::Quotient || range.contains(&(a / b).trunc()));
                undefined.push(u8::from(!is_defined));
                let remainder = a - (a / b).trunc() * b;
                match wanted {
                    Wanted::Quotient => {
                        if is_defined {
                            a / b
                        } else {
                            0.0
                        }
                    }
                    Wanted::PositiveRemainder if remainder < 0.0 => remainder + b.abs(),
                    _ => remainder,
                }
            })
        }
        kind => {
            let least = (!dividend.is_unsigned()).then(|| crate::numeric::bounds(dividend).0);
            by_constant(wanted, a, b, kind).unwrap_or_else(|| {
                with_number!(
                    kind,
                    [U32 = u32, I32 = i32, U64 = u64, I64 = i64, I128 = i128, U128 = u128, U256 = U256],
                    T => integers::<T>(wanted, a, b, least, &mut undefined),
                    _ => integers::<I256>(wanted, a, b, least, &mut undefined)
                )
            })
        }
    };
    (values, undefined.contains(&1).then_some(undefined))
}

/// Division by a positive constant needs no checks, and often no division.
fn by_constant(wanted: Wanted, a: &Column, b: &Column, kind: NumberKind) -> Option<Column> {
    let value = u32::try_from(b.as_const()?.value(0).as_i64()?).ok().filter(|value| *value > 0)?;
    if wanted == Wanted::Remainder && kind == NumberKind::U64 && value.is_power_of_two() {
        return Some(map(a, |dividend: u64| dividend & u64::from(value - 1)));
    }
    let fits_32_bits = match kind {
        NumberKind::U32 => true,
        NumberKind::I32 => bits::<i32>(a).iter().fold(0, |all, value| all | value) >= 0,
        NumberKind::U64 | NumberKind::I64 => bits::<u64>(a).iter().fold(0, |all, value| all | value) >> 32 == 0,
        _ => false,
    };
    let dividends = fits_32_bits.then(|| convert(a, NumberKind::U32))?;
    let divisor = Divisor::new(value);
    match wanted {
        Wanted::Quotient => Some(map(&dividends, |dividend| divisor.quotient(dividend))),
        Wanted::Remainder | Wanted::PositiveRemainder => Some(map(&dividends, |dividend| divisor.remainder(dividend))),
        _ => None,
    }
}

fn integers<T: Integer>(
    wanted: Wanted,
    a: &Column,
    b: &Column,
    least: Option<I256>,
    undefined: &mut Vec<u8>,
) -> Column {
    let least = least.map(T::truncated);
    let minus_one = !T::zero();
    undefined.reserve(a.len());
    zip_compact(a, b, |a: T, b| {
        let quotient = if Some(a) != least || b != minus_one { a.checked_div(b) } else { None };
        let needs_both = matches!(wanted, Wanted::GreatestDivisor | Wanted::LeastMultiple);
        undefined.push(u8::from(quotient.is_none() || (needs_both && a == T::zero())));
        let Some(quotient) = quotient else { return T::zero() };
        let remainder = a.wrapping_sub(quotient.wrapping_mul(b));
        match wanted {
            Wanted::Quotient => quotient,
            Wanted::PositiveRemainder if remainder < T::zero() => remainder.wrapping_add(b.magnitude()),
            Wanted::Remainder | Wanted::PositiveRemainder => remainder,
            Wanted::GreatestDivisor => greatest_divisor(b, remainder),
            Wanted::LeastMultiple => (a / greatest_divisor(b, remainder)).magnitude().wrapping_mul(b.magnitude()),
        }
    })
}

#[inline(never)]
fn greatest_divisor<T: Integer>(a: T, b: T) -> T {
    let (mut a, mut b) = (a.magnitude(), b.magnitude());
    while b != T::zero() {
        (a, b) = (b, a % b);
    }
    a
}
