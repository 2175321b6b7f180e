//! Conversions to and from Time and Time64.

use headrace_columns::text::LAST_TIME;
use headrace_columns::time::SECONDS_PER_DAY;
use headrace_columns::{ColumnBuilder, DataType, DecimalType, I256, Primitive, Value, codes};

use super::Mode;
use super::kernel::{CastKernel, failures};
use crate::calendar::{local_seconds, scale_of};

/// The number of seconds that has the same bits.
pub(crate) fn as_number(time: &DataType) -> DataType {
    match time.time_scale() {
        Some(scale) if *time != DataType::Time => DataType::Decimal(DecimalType { precision: 18, scale }),
        _ => DataType::Int32,
    }
}

/// A number is seconds, and a date and time gives its wall clock. What lies outside the type is clamped, or fails.
pub(super) fn to_time(mode: Mode, from: &DataType, to: &DataType) -> Option<CastKernel> {
    let power = |scale: u8| I256::new(10).pow(scale.into());
    let scale_before = match from {
        DataType::Decimal(decimal) => decimal.scale,
        _ if from.time_zone().is_some() => scale_of(from),
        _ if from.is_number() => 0,
        _ => from.time_scale()?,
    };
    let (before, after) = (power(scale_before), power(to.time_scale()?));
    let greatest = if *to == DataType::TimeOfDay {
        after * I256::from(SECONDS_PER_DAY)
    } else {
        after * I256::from(LAST_TIME + 1) - 1
    };
    let least = if *to == DataType::TimeOfDay { I256::ZERO } else { -greatest };
    let (from, to, can_fail) = (from.clone(), to.clone(), mode != Mode::Wrapping || *to == DataType::TimeOfDay);
    Some(CastKernel::new(can_fail.then_some(codes::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE), move |column| {
        let local = from.time_zone().map(|_| local_seconds(column, &from));
        let mut times = ColumnBuilder::new(&to);
        let mut failed = Vec::new();
        for row in 0..column.len() {
            let (ticks, is_exact) = match (column.value(row), &local) {
                (Value::Float(seconds), _) => {
                    let scaled = seconds * after.as_f64();
                    (if seconds.is_nan() { I256::MAX } else { I256::from(scaled as i128) }, scaled.fract() == 0.0)
                }
                (value, local) => {
                    let mut count = I256::from_value(&value);
                    if let Some(local) = local {
                        count = I256::from(local[row].rem_euclid(SECONDS_PER_DAY)) * before + count.rem_euclid(before);
                    }
                    (count.saturating_mul(after) / before, count.saturating_mul(after) % before == 0)
                }
            };
            failed
                .push(u8::from(can_fail && (ticks < least || ticks > greatest || mode == Mode::Lossless && !is_exact)));
            times.push_value(&Value::WideInt(ticks.clamp(least, greatest)));
        }
        (times.finish(), failures(failed))
    }))
}
