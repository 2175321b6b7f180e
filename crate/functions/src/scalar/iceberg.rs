//! The partition transforms of Apache Iceberg, as its specification has them.

use headrace_columns::time::TimeZone;
use headrace_columns::{DataType, I256, Primitive, Result, Value, bail};

use crate::framework::Call;
use crate::framework::rowwise::name_in;
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    registry.family("Iceberg partitions");
    registry.function("icebergHash", 1..=1, hash).doc("Iceberg's 32-bit hash of a value.", "icebergHash(34)");
    registry
        .function("icebergBucket", 2..=2, |call| {
            let count = Expr::number(width(call)? as u64);
            let positive = call.apply(
                "bitAnd",
                &[
                    &call.apply("icebergHash", &[&call.args[1]])?,
                    &Expr::constant(&Value::Int(i32::MAX.into()), DataType::Int32),
                ],
            )?;
            call.apply("toUInt32", &[&call.apply("modulo", &[&positive, &count])?])
        })
        .doc("The bucket of a value, among so many.", "icebergBucket(5, 34)");
    registry
        .function("icebergTruncate", 2..=2, truncate)
        .doc("A number rounded down to a multiple, or a string cut to a length.", "icebergTruncate(10, 27)");
    for (example, unit) in [
        ("icebergYear(toDate('2024-03-01'))", "year"),
        ("icebergMonth(toDate('2024-03-01'))", "month"),
        ("icebergDay(toDate('2024-03-01'))", "day"),
        ("icebergHour(toDateTime('2024-03-01 10:20:30'))", "hour"),
    ] {
        let bind = move |call: &mut Call<'_>| {
            let arg_type = call.require(0, DataType::is_temporal, "a date or a time")?;
            let utc = DataType::DateTime64(6, TimeZone::utc().with_explicit(true));
            if !arg_type.is_date() {
                call.cast(0, &utc)?;
            }
            let start = Expr::constant(&Value::Int(0), call.type_of(0));
            call.apply("toInt32", &[&call.apply("dateDiff", &[&Expr::string(unit), &start, &call.args[0]])?])
        };
        registry.function(name_in(example), 1..=1, bind).doc("The number of these units since 1970, in UTC.", example);
    }
}

fn width(call: &Call<'_>) -> Result<i64> {
    match call.constant_integer(0)? {
        width if width > 0 && width <= i32::MAX.into() => Ok(width),
        width => {
            bail!(BAD_ARGUMENTS, "The first argument of {} must be positive and fit 32 bits, not {width}", call.name())
        }
    }
}

fn truncate(call: &mut Call<'_>) -> Result<Expr> {
    let width = width(call)?;
    let arg_type = call.type_of(1);
    let value = &call.args[1];
    match arg_type {
        DataType::String => call.apply("leftUTF8", &[value, &call.args[0]]),
        DataType::FixedString(_) => call.apply("left", &[value, &call.args[0]]),
        DataType::Decimal(_) => call.by_row(arg_type.clone(), move |row, out| {
            let unscaled = I256::from_value(&row.cell(1).0.value(row.cell(1).1));
            out.0.push_value(&Value::WideInt(unscaled - unscaled.rem_euclid(width.into())));
            Ok(())
        }),
        _ if arg_type.is_integer() => {
            let lower = call.apply("minus", &[value, &call.apply("positiveModulo", &[value, &call.args[0]])?])?;
            if arg_type.is_unsigned() { call.apply("toUInt64", &[&lower]) } else { Ok(lower) }
        }
        _ => Err(call.illegal_type(1, "an integer, a decimal or a string")),
    }
}

fn hash(call: &mut Call<'_>) -> Result<Expr> {
    match call.type_of(0) {
        arg_type if arg_type.is_float() => call.cast(0, &DataType::Float64)?,
        ref arg_type if let Some(zone) = arg_type.time_zone() => {
            call.cast(0, &DataType::DateTime64(6, zone.clone()))?
        }
        arg_type if arg_type.is_native_number() || arg_type.is_date() => call.cast(0, &DataType::Int64)?,
        DataType::String | DataType::FixedString(_) | DataType::Uuid | DataType::Decimal(_) => {}
        _ => return Err(call.illegal_type(0, "a number, a date, a string or a UUID")),
    }
    let arg_type = call.type_of(0);
    call.by_row(DataType::Int32, move |row, out| {
        let bytes: Vec<u8> = match (&arg_type, row.cell(0).0.value(row.cell(0).1)) {
            (_, Value::String(bytes)) => bytes,
            (_, Value::Float(number)) => (if number.is_nan() { f64::NAN } else { number + 0.0 }).to_le_bytes().into(),
            (DataType::Uuid, value) => u128::from_value(&value).rotate_left(64).to_be_bytes().into(),
            // As few bytes as keep the sign.
            (DataType::Decimal(_), value) => {
                let unscaled = I256::from_value(&value);
                unscaled.to_be_bytes()[((unscaled ^ unscaled >> 255u32).leading_zeros() as usize - 1) / 8..].into()
            }
            (_, value) => i64::from_value(&value).to_le_bytes().into(),
        };
        out.number(murmur3::murmur3_32_of_slice(&bytes, 0) as i32)
    })
}
