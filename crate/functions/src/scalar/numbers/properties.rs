//! What can be said of a number: its sign, its digits, whether it is finite.

use headrace_columns::{Column, DataType, I256, NumberKind, Result, StringBuilder, U256, bail, common_type, text};

use crate::framework::{Call, Kernel};
use crate::numeric::{bits, convert, map, power_of_ten, to_vec};
use crate::selecting::values_and_nulls;
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    registry
        .scalar("sign", |x: f64| if x < 0.0 { -1 } else { i8::from(x != 0.0) })
        .any_case()
        .doc("-1, 0 or 1.", "sign(-2.5)");
    registry
        .scalar("isFinite", f64::is_finite)
        .any_case()
        .doc("Whether a number is neither infinite nor NaN.", "isFinite(1 / 0)");
    registry
        .scalar("isInfinite", f64::is_infinite)
        .alias("isinf")
        .any_case()
        .doc("Whether a number is infinite.", "isInfinite(1 / 0)");
    registry.scalar("isNaN", f64::is_nan).any_case().doc("Whether a number is NaN.", "isNaN(0 / 0)");
    registry
        .function("ifNotFinite", 2..=2, |call| {
            call.apply("if", &[&call.apply("isFinite", &[&call.args[0]])?, &call.args[0], &call.args[1]])
        })
        .handles_nulls()
        .doc("The first argument if it is finite, else the second.", "ifNotFinite(1 / 0, 42)");
    registry.rare(|registry| {
        registry
            .function("countDigits", 1..=1, |call| {
                call.require(0, |data_type| data_type.is_number() && !data_type.is_float(), "an integer or a decimal")?;
                call.finish(DataType::UInt8, Kernel::new(|args, _| Ok(digit_counts(&args[0]))))
            })
            .doc("The decimal digits that a number has, those after the point included.", "countDigits(-120)");
        registry
            .function("isDecimalOverflow", 1..=2, |call| {
                let decimal = call.type_of(0).as_decimal().ok_or_else(|| call.illegal_type(0, "a decimal"))?;
                let precision = if call.args.len() > 1 { call.constant_integer(1)? } else { decimal.precision.into() };
                let exceeds = move |digits: u8| u8::from(i64::from(digits) > precision);
                call.finish(DataType::UInt8, Kernel::new(move |args, _| Ok(map(&digit_counts(&args[0]), exceeds))))
            })
            .doc(
                "Whether a decimal has more digits than its precision, or than the given one.",
                "isDecimalOverflow(toDecimal32(1000, 0), 3)",
            );
        registry
            .function("toDecimalString", 2..=2, decimal_string)
            .any_case()
            .doc("A number as text, with this many digits after the point.", "toDecimalString(2.5, 3)");
        registry
            .function("midpoint", 1.., midpoint)
            .any_case()
            .alias("avg2")
            .any_case()
            .handles_nulls()
            .doc("The mean of the arguments that are not NULL, in their common type.", "midpoint(1, 4.0)");
    });
}

fn digit_counts(column: &Column) -> Column {
    let is_signed = !column.as_numbers().kind().is_unsigned();
    map(&convert(column, NumberKind::I256), |value: I256| {
        let magnitude: U256 = if is_signed { value.unsigned_abs() } else { value.as_u256() };
        std::iter::successors(Some(magnitude), |rest| (*rest >= 10).then(|| rest / 10)).count() as u8
    })
}

fn decimal_string(call: &mut Call<'_>) -> Result<Expr> {
    let arg_type = call.require(0, DataType::is_number, "a number")?;
    call.require(1, DataType::is_integer, "an integer")?;
    let scale = arg_type.as_decimal().map_or(0, |decimal| decimal.scale);
    let kernel = Kernel::new(move |args, _| {
        let floats = convert(&args[0], NumberKind::F64);
        let exact = convert(&args[0], NumberKind::I256);
        let mut texts = StringBuilder::default();
        for (row, digits) in to_vec::<u64>(&args[1]).into_iter().enumerate() {
            let float = bits::<f64>(&floats)[row];
            if digits > if arg_type.is_float() { 60 } else { 77 }
                || (arg_type.is_float() && !(0.0..1e60).contains(&float.abs()))
            {
                bail!(
                    CANNOT_PRINT_FLOAT_OR_DOUBLE_NUMBER,
                    "The function toDecimalString cannot write {float} with {digits} digits"
                );
            }
            let out = &mut texts.bytes;
            let digits = digits as u8;
            if arg_type.is_float() {
                // The next float outwards breaks an exact tie away from zero.
                let is_tie = (float * 2f64.powi(i32::from(digits) + 1)).abs() % 2.0 == 1.0 && digits < 15;
                let float = if is_tie { f64::from_bits(float.to_bits() + 1) } else { float };
                out.extend(format!("{float:.*}", usize::from(digits)).bytes());
            } else {
                let value = bits::<I256>(&exact)[row];
                let step = power_of_ten(scale.saturating_sub(digits));
                let start = out.len();
                text::write_decimal(value.saturating_add(step / 2 * value.signum()) / step, scale.min(digits), out);
                let written = out[start..].iter().rev().position(|&byte| byte == b'.');
                out.extend((written.is_none() && digits > 0).then_some(b'.'));
                out.resize(out.len() + usize::from(digits) - written.unwrap_or(0), b'0');
            }
            texts.end_row();
        }
        Ok(texts.into())
    });
    call.finish(DataType::String, kernel)
}

fn midpoint(call: &mut Call<'_>) -> Result<Expr> {
    let result = common_type(&call.types())?;
    if result.is_null() {
        return Ok(Expr::null());
    }
    let is_fit = result.base().is_number() || result.base().is_temporal();
    if !is_fit {
        return Err(call.illegal_types());
    }
    let kind = result.base().number_kind().ok_or_else(|| call.illegal_types())?;
    (0..call.args.len()).try_for_each(|position| call.cast(position, &result))?;
    let is_nullable = result.is_nullable();
    let kernel = Kernel::new(move |args, rows| {
        let mut floats = vec![0.0; rows];
        let mut integers = vec![I256::ZERO; rows];
        let mut counts = vec![0u32; rows];
        for (values, nulls) in args.iter().map(values_and_nulls) {
            let value_floats = to_vec::<f64>(&values);
            let value_integers = to_vec::<I256>(&values);
            let nulls = nulls.to_mask();
            for row in (0..rows).filter(|&row| nulls[row] == 0) {
                floats[row] += value_floats[row];
                integers[row] = integers[row].wrapping_add(value_integers[row]);
                counts[row] += 1;
            }
        }
        let means: Column = match kind.is_float() {
            true => floats.iter().zip(&counts).map(|(sum, &count)| sum / f64::from(count)).collect(),
            false => integers.iter().zip(&counts).map(|(sum, &count)| sum / I256::from(count.max(1))).collect(),
        };
        let means = convert(&means, kind);
        let nulls = counts.iter().map(|&count| u8::from(count == 0));
        Ok(if is_nullable { Column::nullable(nulls.collect::<Vec<u8>>(), means) } else { means })
    });
    call.finish(result, kernel)
}
