//! Making a date or time from numbers, and changing one of its parts.

use headrace_columns::time::{CivilDate, SECONDS_PER_DAY, days_in_month};
use headrace_columns::{Column, DataType, Result, bail, error, text};

use super::intervals::converted;
use super::moment;
use crate::calendar::{self, column_of, first_of_month, range_of, ticks_per_second};
use crate::framework::{Call, Kernel};
use crate::numeric::{map, to_vec};
use crate::{Expr, Registry};

/// Year, month, day, hour, minute, second, and ticks.
type Parts = [f64; 7];

/// The Modified Julian Day of 1970-01-01.
const JULIAN_EPOCH: i32 = 40_587;
const JANUARY_1900: i64 = -2_208_988_800;
const END_OF_2299: i64 = 10_413_791_999;

pub(super) fn register(registry: &mut Registry) {
    for (name, result, example) in [
        ("makeDate", DataType::Date, "makeDate(2024, 3, 1)"),
        ("makeDate32", DataType::Date32, "makeDate32(1955, 158)"),
    ] {
        registry
            .function(name, 2..=3, move |call| from_parts(call, call.args.len(), result.clone()))
            .any_case()
            .doc("A date from a year, month and day, or from a year and its day.", example);
    }
    registry
        .function("makeDateTime", 6..=7, |call| from_parts(call, 6, DataType::DateTime(call.zone(0, 6)?)))
        .doc("A time from its year, month, day, hour, minute and second.", "makeDateTime(2024, 3, 1, 10, 20, 30)");
    registry
        .function("makeDateTime64", 6..=9, |call| from_parts(call, call.args.len().min(7), precise_type(call, 7)?))
        .doc("Like makeDateTime, then the fraction, scale and zone.", "makeDateTime64(2024, 3, 1, 10, 20, 30, 500)");
    registry
        .function("make_date", 3..=3, |call| from_parts(call, 3, DataType::Date32))
        .any_case()
        .doc("A date from a year, month and day.", "make_date(1928, 3, 1)");
    registry
        .function("make_timestamp", 6..=6, make_timestamp)
        .any_case()
        .doc("A time from its year, month, day, hour, minute and second.", "make_timestamp(2024, 3, 1, 10, 20, 30.5)");
    registry
        .function("make_time", 3..=3, |call| {
            call.args.splice(0..0, [2000, 1, 1].map(Expr::number));
            let time = call.context.call("make_timestamp", call.args.clone())?;
            converted(call, &time, DataType::TimeOfDay)
        })
        .any_case()
        .doc("A time of day from its hour, minute and second.", "make_time(10, 20, 30.5)");
    let mut packed = |name, most, result: fn(&Call<'_>) -> Result<DataType>, example| {
        registry
            .function(name, 1..=most, move |call| from_digits(call, result(call)?))
            .doc("Reads the digits of a number as the name says.", example);
    };
    packed("YYYYMMDDToDate", 1, |_| Ok(DataType::Date), "YYYYMMDDToDate(20240301)");
    packed("YYYYMMDDToDate32", 1, |_| Ok(DataType::Date32), "YYYYMMDDToDate32(19550607)");
    packed(
        "YYYYMMDDhhmmssToDateTime",
        2,
        |call| Ok(DataType::DateTime(call.zone(0, 1)?)),
        "YYYYMMDDhhmmssToDateTime(20240301102030)",
    );
    packed(
        "YYYYMMDDhhmmssToDateTime64",
        3,
        |call| precise_type(call, 1),
        "YYYYMMDDhhmmssToDateTime64(20240301102030.5)",
    );
    macro_rules! changes {
        ($($part:literal),*) => { [$((concat!("change", $part), concat!("change", $part, "(toDateTime64('2024-03-01 10:20:30', 0), 12)"))),*] };
    }
    for (part, (name, example)) in changes!("Year", "Month", "Day", "Hour", "Minute", "Second").into_iter().enumerate()
    {
        registry
            .function(name, 2..=2, move |call| change(call, part))
            .doc("The date or time with this part replaced.", example);
    }
    register_day_numbers(registry);
}

fn precise_type(call: &Call<'_>, scale_at: usize) -> Result<DataType> {
    let scale = if call.args.len() > scale_at { call.constant_scale(scale_at)? } else { 3 };
    Ok(DataType::DateTime64(scale, call.zone(0, scale_at + 1)?))
}

/// The days or ticks. Parts out of range give the type's fallback; a day past the end of its month runs on.
fn assemble([year, month, day, hour, minute, second, ticks]: Parts, data_type: &DataType) -> i64 {
    let within = |value: f64, least: f64, most: f64| (least..=most).contains(&value);
    let has_date = within(year, 0.0, 9_999.0) && within(month, 1.0, 12.0) && within(day, 1.0, 31.0);
    let days = if has_date { i64::from(first_of_month(year as i32, month as u8)) + day as i64 - 1 } else { i64::MIN };
    let (least, greatest) = range_of(data_type);
    let Some(zone) = data_type.time_zone() else { return if (least..=greatest).contains(&days) { days } else { 0 } };
    let unit = ticks_per_second(data_type);
    let has_time = [hour, minute, second].iter().all(|&part| within(part, 0.0, 99.0)) && !ticks.is_nan();
    let seconds = match has_date && has_time {
        true => zone.to_instant(days * SECONDS_PER_DAY + hour as i64 * 3_600 + minute as i64 * 60 + second as i64),
        false if year > 9_999.0 && has_time => {
            return (END_OF_2299 + 1).saturating_mul(unit).min(greatest.saturating_add(1)) - 1;
        }
        false => zone.to_instant(JANUARY_1900),
    };
    seconds.saturating_mul(unit).saturating_add((ticks as i64).clamp(0, unit - 1)).clamp(least, greatest)
}

/// [`assemble`]. With `extended_date_range`, parts that name no time of the type are an error.
fn assemble_if_valid(parts: Parts, data_type: &DataType, is_checked: bool) -> Result<i64> {
    let [year, month, day, hour, minute, second, _] = parts;
    let has_month = (0.0..10_000.0).contains(&year) && (1.0..13.0).contains(&month);
    let has_day = || (1.0..=days_in_month(year as i32, month as u8).into()).contains(&day.trunc());
    let has_time = [(hour, 24.0), (minute, 60.0), (second, 60.0)].iter().all(|(part, end)| (0.0..*end).contains(part));
    if is_checked && !(has_month && has_day() && has_time) {
        bail!(
            VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
            "There is no date or time {year}-{month}-{day} {hour}:{minute}:{second}"
        );
    }
    Ok(assemble(parts, data_type))
}

/// With `extended_date_range`, the type of the same kind that reaches the years 0 to 9999.
pub(super) fn widened(call: &Call<'_>, data_type: DataType) -> DataType {
    match data_type {
        DataType::Date if call.settings().extended_date_range => DataType::Date32,
        DataType::DateTime(zone) if call.settings().extended_date_range => DataType::DateTime64(0, zone),
        other => other,
    }
}

fn make_timestamp(call: &mut Call<'_>) -> Result<Expr> {
    cast_to_floats(call, 6)?;
    let fraction = call.apply("modulo", &[&call.args[5], &Expr::flag(true)])?;
    call.args.push(call.apply("round", &[&call.apply("multiply", &[&fraction, &Expr::number(1_000_000)])?])?);
    from_parts(call, 7, DataType::DateTime64(6, call.settings().session_timezone.clone()))
}

fn cast_to_floats(call: &mut Call<'_>, count: usize) -> Result<()> {
    (0..count).try_for_each(|position| {
        call.require(position, DataType::is_number, "a number")?;
        call.cast(position, &DataType::Float64)
    })
}

fn from_parts(call: &mut Call<'_>, count: usize, result: DataType) -> Result<Expr> {
    cast_to_floats(call, count)?;
    let has_clickhouse_range = call.name() == "makeDateTime64" && !call.settings().extended_date_range;
    let result = widened(call, result);
    let is_checked = call.settings().extended_date_range;
    let data_type = result.clone();
    let kernel = Kernel::new(move |args, rows| {
        let columns: Vec<&[f64]> = args[..count].iter().map(Column::as_slice).collect();
        let value = |row: usize| {
            let mut parts: Parts = std::array::from_fn(|part| columns.get(part).map_or(0.0, |column| column[row]));
            if count == 2 {
                let date = CivilDate::from_days(
                    first_of_month(parts[0] as i32, 1).wrapping_add(parts[1] as i32).wrapping_sub(1),
                );
                let month = if date.year == parts[0] as i32 { date.month } else { 0 };
                (parts[1], parts[2]) = (month.into(), date.day.into());
            }
            if has_clickhouse_range && !(1900.0..2300.0).contains(&parts[0]) {
                parts[0] = if parts[0] < 1900.0 { -1.0 } else { parts[0] + 10_000.0 };
            }
            let ticks = assemble_if_valid(parts, &data_type, is_checked)?;
            if ticks == i64::MAX && parts[0] < 2300.0 {
                bail!(DECIMAL_OVERFLOW, "The year {} is beyond {data_type}", parts[0]);
            }
            Ok(ticks)
        };
        Ok(column_of((0..rows).map(value).collect::<Result<_>>()?, &data_type))
    });
    call.finish(result, kernel)
}

fn from_digits(call: &mut Call<'_>, result: DataType) -> Result<Expr> {
    cast_to_floats(call, 1)?;
    let result = widened(call, result);
    let is_checked = call.settings().extended_date_range;
    let data_type = result.clone();
    let kernel = Kernel::new(move |args, _| {
        let value = |&number: &f64| {
            if !number.is_finite() {
                bail!(BAD_ARGUMENTS, "A date cannot be made of {number}");
            }
            let whole = if matches!(data_type, DataType::DateTime64(..)) { number.trunc() } else { number.round() };
            let digits = (whole as i64).saturating_mul(if data_type.is_date() { 1_000_000 } else { 1 });
            let pair = |place: u32| (digits / 100i64.pow(place) % 100) as f64;
            let ticks = ((number - whole) * ticks_per_second(&data_type) as f64).round();
            // Too many digits are no date at all, rather than a late one.
            let year = Some(digits / 10_000_000_000).filter(|&year| year <= 9_999).unwrap_or(-1);
            assemble_if_valid([year as f64, pair(4), pair(3), pair(2), pair(1), pair(0), ticks], &data_type, is_checked)
        };
        Ok(column_of(args[0].as_slice().iter().map(value).collect::<Result<_>>()?, &data_type))
    });
    call.finish(result, kernel)
}

/// A value out of range gives the nearest end of the type for a year, and else its least value.
fn change(call: &mut Call<'_>, part: usize) -> Result<Expr> {
    call.require(1, DataType::is_integer, "an integer")?;
    call.cast(1, &DataType::Float64)?;
    let result = match moment(call, 0, usize::MAX)? {
        DataType::Date if part > 2 => DataType::DateTime(call.zone(0, 2)?),
        DataType::Date32 if part > 2 => DataType::DateTime64(3, call.zone(0, 2)?),
        arg_type => arg_type,
    };
    let result = widened(call, result);
    // A late Date stops at the last DateTime, where a cast would wrap.
    if call.type_of(0) == DataType::Date
        && let DataType::DateTime(zone) = &result
    {
        call.cast(0, &DataType::DateTime64(0, zone.clone()))?;
        call.args[0] = call.apply(
            "if",
            &[
                &call.apply("greater", &[&call.args[0], &Expr::number(u32::MAX.into())])?,
                &crate::cast(&Expr::number(u32::MAX.into()), call.args[0].data_type(), call.context)?,
                &call.args[0],
            ],
        )?;
    }
    call.cast(0, &result)?;
    let data_type = result.clone();
    let is_checked = call.settings().extended_date_range;
    let kernel = Kernel::new(move |args, _| {
        let (least, greatest) = range_of(&data_type);
        let allowed = [0.0..=9_999.0, 1.0..=12.0, 1.0..=31.0, 0.0..=23.0, 0.0..=59.0, 0.0..=59.0];
        let changed = |((local, ticks), &new): ((i64, i64), &f64)| {
            if !is_checked && !allowed[part].contains(&new) {
                return Ok(if part == 0 && new > 0.0 { greatest } else { least });
            }
            let date = CivilDate::from_days(local.div_euclid(SECONDS_PER_DAY) as i32);
            let at = local.rem_euclid(SECONDS_PER_DAY);
            let fraction = ticks.rem_euclid(ticks_per_second(&data_type));
            let mut parts =
                [date.year.into(), date.month.into(), date.day.into(), at / 3_600, at / 60 % 60, at % 60, fraction]
                    .map(|part: i64| part as f64);
            parts[part] = new;
            let widest = if data_type.is_date() { &DataType::Date32 } else { &data_type };
            Ok(assemble_if_valid(parts, widest, is_checked)?.clamp(least, greatest))
        };
        let rows =
            calendar::local_seconds(&args[0], &data_type).into_iter().zip(to_vec(&args[0])).zip(args[1].as_slice());
        Ok(column_of(rows.map(changed).collect::<Result<_>>()?, &data_type))
    });
    call.finish(result, kernel)
}

fn register_day_numbers(registry: &mut Registry) {
    for (name, result, example) in [
        ("fromDaysSinceYearZero", DataType::Date, "fromDaysSinceYearZero(739311)"),
        ("fromDaysSinceYearZero32", DataType::Date32, "fromDaysSinceYearZero32(714000)"),
    ] {
        let is_short = result == DataType::Date;
        let definition = registry.function(name, 1..=1, move |call| {
            call.require(0, DataType::is_integer, "an integer")?;
            let result = widened(call, result.clone());
            let data_type = result.clone();
            let kernel = Kernel::new(move |args, _| {
                let days: Vec<i64> = to_vec(&args[0]);
                if days.iter().any(|&day| day < 0) {
                    bail!(ARGUMENT_OUT_OF_BOUND, "A count of days since the year 0 cannot be negative");
                }
                Ok(column_of(days.iter().map(|day| day + i64::from(calendar::FIRST_DAY)).collect(), &data_type))
            });
            call.finish(result, kernel)
        });
        definition.doc("The date this many days after 0000-01-01.", example);
        if is_short {
            definition.alias("FROM_DAYS").any_case();
        }
    }
    for (name, gives_null, example) in [
        ("toModifiedJulianDay", false, "toModifiedJulianDay('2024-03-01')"),
        ("toModifiedJulianDayOrNull", true, "toModifiedJulianDayOrNull('2024-02-30')"),
    ] {
        let bind = move |call: &mut Call<'_>| {
            call.require(0, DataType::is_string, "a string")?;
            partial(call, DataType::Int32, gives_null, |column| {
                let day =
                    |text: &[u8]| text::parse_date(text).filter(|date| date.1 && text.len() == 10).map(|date| date.0);
                let days = column.as_strings().iter().map(day);
                let (days, failed): (Vec<i32>, _) =
                    days.map(|day| (day.unwrap_or(0) + JULIAN_EPOCH, u8::from(day.is_none()))).unzip();
                (days.into(), failed)
            })
        };
        registry.function(name, 1..=1, bind).doc("The Modified Julian Day of a date given as text.", example);
    }
    for (name, gives_null, example) in [
        ("fromModifiedJulianDay", false, "fromModifiedJulianDay(60370)"),
        ("fromModifiedJulianDayOrNull", true, "fromModifiedJulianDayOrNull(60370)"),
    ] {
        let bind = move |call: &mut Call<'_>| {
            call.require(0, DataType::is_integer, "an integer")?;
            call.cast(0, &DataType::Int64)?;
            partial(call, DataType::String, gives_null, |column| {
                let days = map(column, |day: i64| day.saturating_sub(JULIAN_EPOCH.into()));
                let (least, greatest) = range_of(&DataType::Date32);
                let mut texts = headrace_columns::StringBuilder::default();
                let mut write = |day: &i64| {
                    text::write_date(*day as i32, &mut texts.bytes);
                    texts.end_row();
                    u8::from(!(least..=greatest).contains(day))
                };
                let failed = days.as_slice().iter().map(&mut write).collect();
                (texts.into(), failed)
            })
        };
        registry.function(name, 1..=1, bind).doc("The date of a Modified Julian Day, as text.", example);
    }
}

/// `run` also marks the rows that have no result.
fn partial(call: &Call<'_>, result: DataType, gives_null: bool, run: fn(&Column) -> (Column, Vec<u8>)) -> Result<Expr> {
    let failure = error!(CANNOT_PARSE_DATE, "The argument of {} is no day of the years 0 to 9999", call.name());
    let kernel = Kernel::new(move |args, _| match run(&args[0]) {
        (values, failed) if gives_null => Ok(Column::nullable(failed, values)),
        (_, failed) if failed.contains(&1) => Err(failure.clone()),
        (values, _) => Ok(values),
    });
    call.finish(if gives_null { result.make_nullable() } else { result }, kernel)
}
