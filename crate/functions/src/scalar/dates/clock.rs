//! The present time, time zones, and Unix timestamps.

use headrace_columns::time::{SECONDS_PER_DAY, TimeZone};
use headrace_columns::{Column, DataType, Result, Value};

use super::{moment, time};
use crate::calendar::{self, column_of, ticks_per_second};
use crate::framework::{Call, Kernel, Monotonic};
use crate::numeric::to_vec;
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    register_present(registry);
    registry.rare(|registry| {
        register_zones(registry);
    });
    registry
        .function("toUnixTimestamp", 1..=2, |call| {
            let is_wide = matches!(call.type_of(0), DataType::Date32 | DataType::DateTime64(..) | DataType::String);
            if is_wide && call.settings().extended_date_range {
                call.args[0] =
                    super::intervals::converted(call, &call.args[0], DataType::DateTime64(0, call.zone(0, 1)?))?;
                return converted(call, &DataType::Int64);
            }
            if call.type_of(0).is_string() || call.type_of(0).is_date() {
                let zone_at = if call.type_of(0).is_date() { usize::MAX } else { 1 };
                call.cast(0, &DataType::DateTime(call.zone(0, zone_at)?))?;
            }
            converted(call, &DataType::UInt32)
        })
        .doc("Seconds since 1970.", "toUnixTimestamp('2024-03-01 10:20:30')");
    macro_rules! units {
        ($($unit:literal),*) => {[$([
            concat!("toUnixTimestamp64", $unit), concat!("toUnixTimestamp64", $unit, "(toDateTime64(1.5, 3))"),
            concat!("fromUnixTimestamp64", $unit), concat!("fromUnixTimestamp64", $unit, "(1709288430)"),
        ]),*]};
    }
    for ([to, to_example, from, from_example], scale) in
        units!("Second", "Milli", "Micro", "Nano").into_iter().zip([0, 3, 6, 9])
    {
        registry
            .function(to, 1..=1, move |call| {
                let arg_type =
                    call.require(0, |data_type| matches!(data_type, DataType::DateTime64(..)), "a DateTime64")?;
                let (before, after) = (ticks_per_second(&arg_type), 10i64.pow(scale.into()));
                let rescale = move |ticks: &i64| {
                    if after > before { ticks.wrapping_mul(after / before) } else { ticks / (before / after) }
                };
                let fitting = i128::from(i64::MAX / (after / before).max(1));
                let kernel = Kernel::new(move |args, _| Ok(args[0].as_slice().iter().map(rescale).collect()));
                call.finish(DataType::Int64, kernel.monotonic(Monotonic::in_argument(0).within(-fitting..=fitting)))
            })
            .doc("These units since 1970.", to_example);
        registry
            .function(from, 1..=2, move |call| {
                call.require(0, DataType::is_integer, "an integer")?;
                call.cast(0, &DataType::Int64)?;
                Ok(call.args[0].retyped(call.nullable_like(0, &DataType::DateTime64(scale, call.zone(0, 1)?))))
            })
            .doc("The time this many units after 1970.", from_example);
    }
    registry
        .function("timestamp", 1..=2, |call| {
            let precise = DataType::DateTime64(6, call.zone(usize::MAX, usize::MAX)?);
            call.require(0, DataType::is_string, "a string")?;
            call.args[0] =
                call.apply("toDateTime64", &[&call.args[0], &Expr::constant(&Value::UInt(6), DataType::UInt8)])?;
            if call.args.len() == 1 {
                return Ok(call.args[0].clone());
            }
            call.require(1, DataType::is_string, "a string")?;
            let kernel = Kernel::new(|args, _| {
                let sum = |(ticks, text): (&i64, &[u8])| Ok(ticks.saturating_add(microseconds_of(text)?));
                Ok(args[0]
                    .as_slice()
                    .iter()
                    .zip(args[1].as_strings().iter())
                    .map(sum)
                    .collect::<Result<Vec<i64>>>()?
                    .into())
            });
            call.finish(precise, kernel)
        })
        .any_case()
        .doc("A DateTime64(6) from text, plus a span such as '01:30:00'.", "timestamp('2024-03-01', '10:20:30.5')");
    registry
        .function("toTimeWithFixedDate", 1..=2, |call| {
            let arg_type = time(call, 1)?;
            let zone = call.zone(0, 1)?;
            let result = DataType::DateTime(zone.clone());
            let kernel = Kernel::new(move |args, _| {
                let on_second_day =
                    |local: &i64| zone.to_instant(SECONDS_PER_DAY + local.rem_euclid(SECONDS_PER_DAY)) as u32;
                Ok(calendar::local_seconds(&args[0], &arg_type).iter().map(on_second_day).collect())
            });
            call.finish(result, kernel)
        })
        .doc("The same time of day on 1970-01-02.", "toTimeWithFixedDate(toDateTime('2024-03-01 10:20:30'))");
}

fn microseconds_of(text: &[u8]) -> Result<i64> {
    let (sign, digits) = text.strip_prefix(b"-").map_or((1.0, text), |digits| (-1.0, digits));
    let parts: Option<Vec<f64>> = digits.split(|&byte| byte == b':').map(headrace_columns::text::parse_f64).collect();
    match parts.as_deref() {
        Some([hours, minutes, seconds]) => {
            Ok((sign * (hours * 3_600.0 + minutes * 60.0 + seconds) * 1e6).round() as i64)
        }
        _ => headrace_columns::bail!(
            CANNOT_PARSE_DATETIME,
            "Cannot parse '{}' as hh:mm:ss",
            String::from_utf8_lossy(text)
        ),
    }
}

fn converted(call: &mut Call<'_>, target: &DataType) -> Result<Expr> {
    call.cast(0, target)?;
    Ok(call.args[0].clone())
}

fn ticks_at(milliseconds: f64, data_type: &DataType) -> Value {
    let microseconds = (milliseconds * 1e3) as i128;
    Value::Int((microseconds * i128::from(ticks_per_second(data_type)) / 1_000_000) as i64)
}

fn precise_type(call: &Call<'_>) -> Result<DataType> {
    Ok(DataType::DateTime64(if call.args.is_empty() { 3 } else { call.constant_scale(0)? }, call.zone(0, 1)?))
}

fn register_present(registry: &mut Registry) {
    fn start(call: &Call<'_>, data_type: DataType) -> Result<Expr> {
        Ok(Expr::constant(&ticks_at(call.context.started_ms, &data_type), data_type))
    }
    fn running(call: &Call<'_>, data_type: DataType) -> Result<Expr> {
        let host = call.context.host.clone();
        let result_type = data_type.clone();
        let kernel = Kernel::new(move |_, rows| {
            Ok(Column::constant(&result_type, &ticks_at(host.now_ms(), &result_type), rows))
        });
        call.finish(data_type, kernel.nondeterministic())
    }
    registry
        .function("now", 0..=1, |call| start(call, DataType::DateTime(call.zone(0, 0)?)))
        .any_case()
        .alias("current_timestamp")
        .any_case()
        .alias("localtimestamp")
        .any_case()
        .doc("When the statement began.", "now() > toDateTime('2020-01-01')");
    registry
        .function("nowWithZone", 0..=1, |call| start(call, DataType::DateTime(call.zone(0, 0)?.with_explicit(true))))
        .standard("now")
        .standard("current_timestamp")
        .doc("When the statement began, in a type that names its zone.", "toTypeName(nowWithZone())");
    registry
        .function("now64", 0..=2, |call| start(call, precise_type(call)?))
        .any_case()
        .doc("When the statement began, as a DateTime64.", "toTypeName(now64(6))");
    registry.rare(|registry| {
        registry
            .function("UTCTimestamp", 0..=0, |call| start(call, DataType::DateTime(TimeZone::named("UTC")?)))
            .any_case()
            .alias("UTC_timestamp")
            .any_case()
            .doc("When the statement began, in UTC.", "toTypeName(UTCTimestamp())");
        registry
            .function("nowInBlock", 0..=1, |call| running(call, DataType::DateTime(call.zone(0, 0)?)))
            .doc("When each block is computed.", "nowInBlock() >= now()");
        registry
            .function("nowInBlock64", 0..=2, |call| running(call, precise_type(call)?))
            .doc("When each block is computed, as a DateTime64.", "nowInBlock64() >= now()");
    });
    registry
        .function("today", 0..=0, |call| call.apply("toDate", &[&call.apply("now", &[])?]))
        .any_case()
        .alias("curdate")
        .any_case()
        .alias("current_date")
        .any_case()
        .doc("The date on which the statement began.", "today() = toDate(now())");
    registry
        .function("localtime", 0..=0, |call| {
            crate::cast(&start(call, DataType::DateTime64(6, call.zone(0, 0)?))?, &DataType::TimeOfDay, call.context)
        })
        .any_case()
        .alias("current_time")
        .any_case()
        .doc("The time of day at which the statement began.", "toTypeName(localtime())");
    registry
        .function("yesterday", 0..=0, |call| call.apply("minus", &[&call.apply("today", &[])?, &Expr::flag(true)]))
        .doc("The day before today.", "today() - yesterday()");
}

/// `time AT TIME ZONE zone`. A time whose type names a zone is an instant, and gives what the clocks of
/// `zone` show then. Any other is what those clocks show, and gives the instant.
fn at_time_zone(call: &mut Call<'_>) -> Result<Expr> {
    let zone = TimeZone::named(&call.constant_string(0)?)?;
    let session = call.settings().session_timezone.clone();
    let arg_type = call.require(1, DataType::is_temporal, "a date or time")?;
    let is_instant = arg_type.time_zone().is_some_and(TimeZone::is_explicit);
    let (from, to) = if is_instant { (zone, session.clone()) } else { (call.zone(1, 2)?, zone) };
    let scale = calendar::scale_of(&arg_type).max(6);
    let source = DataType::DateTime64(scale, from);
    call.cast(1, &source)?;
    // A time in a gap of the clocks becomes an instant after those of later times.
    let monotonic = to.fixed_offset().map(|_| Monotonic::in_moment(1, &source));
    let kernel = Kernel::new(move |args, _| {
        let times = args[1].flat();
        let unit = ticks_per_second(&source);
        let moved = |(local, ticks): (i64, &i64)| {
            to.to_later_instant(local).saturating_mul(unit).saturating_add(ticks.rem_euclid(unit))
        };
        Ok(calendar::local_seconds(&times, &source).into_iter().zip(times.as_slice()).map(moved).collect())
    });
    call.finish(
        DataType::DateTime64(scale, session.with_explicit(!is_instant)),
        kernel.sees_constants().monotonic(monotonic),
    )
}

fn register_zones(registry: &mut Registry) {
    registry
        .function("timezone", 0..=2, |call| match call.args.len() {
            0 => Ok(Expr::string(call.settings().session_timezone.name())),
            1 => call.apply("date_part", &[&Expr::string("timezone"), &call.args[0]]),
            _ => at_time_zone(call),
        })
        .any_case()
        .alias("timeZone")
        .alias("serverTimezone")
        .alias("serverTimeZone")
        .doc("The session's time zone. With a zone and a time, AT TIME ZONE.", "timezone()");
    registry
        .function("timezoneOf", 1..=1, |call| {
            time(call, usize::MAX)?;
            Ok(Expr::string(call.zone(0, 1)?.name()))
        })
        .alias("timeZoneOf")
        .doc("The zone of a time's type.", "timezoneOf(toDateTime(0, 'Asia/Tokyo'))");
    registry
        .function("toTimezone", 2..=2, |call| time(call, 1).map(|_| call.args[0].clone()))
        .alias("toTimeZone")
        .doc("The same instant, shown in another zone.", "toTimezone(toDateTime(0), 'Asia/Tokyo')");
    registry
        .function("timezoneOffset", 1..=2, |call| {
            let arg_type = time(call, 1)?;
            let zone = call.zone(0, 1)?;
            let kernel = Kernel::new(move |args, _| {
                Ok(calendar::instants(&args[0], &arg_type, &zone)
                    .iter()
                    .map(|&instant| zone.offset_at(instant))
                    .collect())
            });
            call.finish(DataType::Int32, kernel)
        })
        .alias("timeZoneOffset")
        .doc("Seconds east of UTC at that time.", "timezoneOffset(toDateTime(0, 'Asia/Tokyo'))");
    for (name, alias, to_utc, summary, example) in [
        (
            "toUTCTimestamp",
            "to_utc_timestamp",
            true,
            "The time in UTC when a zone's clocks show this one.",
            "toUTCTimestamp(toDateTime('2024-03-01 10:00:00'), 'Asia/Tokyo')",
        ),
        (
            "fromUTCTimestamp",
            "from_utc_timestamp",
            false,
            "What a zone's clocks show at this time in UTC.",
            "fromUTCTimestamp(toDateTime('2024-03-01 10:00:00'), 'Asia/Tokyo')",
        ),
    ] {
        let bind = move |call: &mut Call<'_>| {
            call.require(
                0,
                |data_type| data_type.time_zone().is_some_and(|zone| !zone.is_explicit()),
                "a time without a zone",
            )?;
            let arg_type = moment(call, 0, usize::MAX)?;
            let zone = call.zone(0, 1)?;
            let data_type = arg_type.clone();
            let kernel = Kernel::new(move |args, _| {
                let unit = ticks_per_second(&data_type);
                let (least, greatest) = calendar::range_of(&data_type);
                let shift = |ticks: i64| {
                    let offset = i64::from(zone.offset_at(ticks.div_euclid(unit))) * unit;
                    ticks.saturating_add(if to_utc { -offset } else { offset }).clamp(least, greatest)
                };
                Ok(column_of(to_vec(&args[0]).into_iter().map(shift).collect(), &data_type))
            });
            call.finish(arg_type, kernel)
        };
        registry.function(name, 2..=2, bind).alias(alias).any_case().doc(summary, example);
    }
}
