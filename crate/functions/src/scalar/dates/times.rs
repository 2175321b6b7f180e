//! Arithmetic on Time and Time64.

use headrace_columns::{DataType, IntervalKind, Result};

use crate::Expr;
use crate::casts::{cast_wrapping, time_as_number};
use crate::framework::Call;
use crate::scalar::operator::Operator;

fn is_time(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Time | DataType::Time64(_))
}

/// A number counts whole seconds. `None` for a call that has neither type, or that they do not take.
pub(in crate::scalar) fn time_operator(call: &Call<'_>, operator: Operator) -> Result<Option<Expr>> {
    let (time, other) = match (operator, is_time(&call.type_of(0)), is_time(&call.type_of(1))) {
        (Operator::Plus | Operator::Minus, true, _) => (0, 1),
        (Operator::Plus, _, true) => (1, 0),
        _ => return Ok(None),
    };
    let cast = |value: &Expr, to: &DataType| {
        cast_wrapping(
            value,
            &if value.data_type().is_nullable() { to.make_nullable() } else { to.clone() },
            call.context,
        )
    };
    let seconds = |position: usize| cast(&call.args[position], &time_as_number(&call.type_of(position)));
    let arg_type = call.type_of(time);
    let zone = call.settings().session_timezone.clone();
    let scale = arg_type.time_scale().unwrap_or(0);
    Ok(Some(match call.type_of(other) {
        second if is_time(&second) && operator == Operator::Minus => {
            let difference = call.apply("minus", &[&seconds(0)?, &seconds(1)?])?;
            if arg_type == DataType::Time && second == arg_type {
                cast(&difference, &DataType::Int32)?
            } else {
                difference
            }
        }
        number if number.is_number() => {
            cast(&call.apply(call.name(), &[&seconds(time)?, &cast(&call.args[other], &DataType::Int64)?])?, &arg_type)?
        }
        DataType::Interval(unit) => {
            // Months have the lengths that they had in 1970.
            let finest = [IntervalKind::Nanosecond, IntervalKind::Microsecond, IntervalKind::Millisecond];
            let digits = finest.iter().position(|&fine| fine == unit).map_or(scale, |at| scale.max(9 - 3 * at as u8));
            let instant =
                cast(&seconds(time)?, &DataType::DateTime64(digits, headrace_columns::time::TimeZone::utc()))?;
            let result = if digits > scale { DataType::Time64(digits) } else { arg_type };
            cast(
                &cast(
                    &call.apply(call.name(), &[&instant, &call.args[other]])?,
                    &time_as_number(&DataType::Time64(digits)),
                )?,
                &result,
            )?
        }
        date if date.is_date() && operator == Operator::Plus => {
            let result = if date == DataType::Date && arg_type == DataType::Time {
                DataType::DateTime(zone.clone())
            } else {
                DataType::DateTime64(scale, zone.clone())
            };
            let midnight = cast(&call.args[other], &DataType::DateTime64(scale, zone.clone()))?;
            let sum =
                call.apply("plus", &[&cast(&midnight, &time_as_number(&DataType::Time64(scale)))?, &seconds(time)?])?;
            cast(&cast(&sum, &DataType::DateTime64(scale, zone))?, &result)?
        }
        _ => return Ok(None),
    }))
}
