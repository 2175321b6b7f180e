//! Writing dates and times by a pattern.

use headrace_columns::time::{CivilDate, SECONDS_PER_DAY, TimeZone};
use headrace_columns::{Column, DataType, Result, StringBuilder, bail};

use super::moment;
use super::parts::day_of_year;
use super::pattern_items::{Field, Item};
use super::patterns::Syntax;
use crate::calendar::{self, MONTH_NAMES, WEEKDAY_NAMES, iso_week, weekday};
use crate::framework::{Call, Kernel};
use crate::numeric::to_vec;
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    registry
        .function("formatDateTime", 2..=3, |call| by_pattern(call, Syntax::MySql))
        .alias("DATE_FORMAT")
        .any_case()
        .doc("A time as text, by a pattern in MySQL's syntax.", "formatDateTime(toDate('2024-03-01'), '%d %b %Y')");
    registry.function("formatDateTimeInJodaSyntax", 2..=3, |call| by_pattern(call, Syntax::Joda)).doc(
        "A time as text, by a pattern in Joda's syntax.",
        "formatDateTimeInJodaSyntax(toDate('2024-03-01'), 'd MMM y')",
    );
    registry
        .function("fromUnixTimestamp", 1..=3, |call| from_timestamp(call, Syntax::MySql))
        .alias("FROM_UNIXTIME")
        .any_case()
        .doc("The time of a Unix timestamp; with a pattern, as text.", "fromUnixTimestamp(1709288430)");
    registry.function("fromUnixTimestampInJodaSyntax", 1..=3, |call| from_timestamp(call, Syntax::Joda)).doc(
        "fromUnixTimestamp, with a pattern in Joda's syntax.",
        "fromUnixTimestampInJodaSyntax(1709288430, 'HH:mm')",
    );
    registry
        .function("strftime", 2..=2, |call| {
            if call.type_of(0).is_string() {
                call.args.swap(0, 1);
            }
            by_pattern(call, Syntax::C)
        })
        .any_case()
        .doc("A time as text, by a pattern in C's syntax.", "strftime(toDate('2024-03-01'), '%-d %B %Y')");
    registry
        .function("to_char", 2..=2, |call| by_pattern(call, Syntax::Postgres))
        .any_case()
        .doc("A time as text, by a pattern in PostgreSQL's syntax.", "to_char(toDate('2024-03-01'), 'DD Mon YYYY')");
    registry
        .function("dayName", 1..=1, |call| call.apply("dateName", &[&Expr::string("weekday"), &call.args[0]]))
        .any_case()
        .doc("The name of the day of the week.", "dayName(toDate('2024-03-01'))");
    registry
        .function("dateName", 2..=3, date_name)
        .any_case()
        .doc("The named part of a time, as text.", "dateName('weekday', toDate('2024-03-01'))");
    registry
        .function("monthName", 1..=1, |call| call.apply("dateName", &[&Expr::string("month"), &call.args[0]]))
        .any_case()
        .doc("The name of the month.", "monthName(toDate('2024-03-01'))");
}

fn from_timestamp(call: &mut Call<'_>, syntax: Syntax) -> Result<Expr> {
    if call.type_of(0).is_signed_integer() && call.args.len() == 1 && call.settings().extended_date_range {
        call.cast(0, &DataType::DateTime64(0, call.zone(0, 2)?))?;
        return Ok(call.args[0].clone());
    }
    if call.type_of(0).is_integer() {
        let zone = call.zone(0, 2)?;
        call.cast(0, &if call.args.len() == 1 { DataType::DateTime(zone) } else { DataType::DateTime64(0, zone) })?;
    }
    if call.args.len() == 1 {
        moment(call, 0, 2)?;
        return call.apply("toDateTime", &[&call.args[0]]);
    }
    by_pattern(call, syntax)
}

fn date_name(call: &mut Call<'_>) -> Result<Expr> {
    let number = |field| Item::Number { field, width: 1, pad: b'0' };
    let item = match call.constant_string(0)?.to_ascii_lowercase().as_str() {
        "year" => number(Field::Year),
        "quarter" => number(Field::Quarter),
        "month" => Item::MonthName { is_full: true },
        "week" => number(Field::IsoWeek),
        "dayofyear" => number(Field::DayOfYear),
        "day" => number(Field::Day),
        "weekday" => Item::WeekdayName { is_full: true },
        "hour" => number(Field::Hour),
        "minute" => number(Field::Minute),
        "second" => number(Field::Second),
        other => bail!(BAD_ARGUMENTS, "The function dateName does not know the part '{other}'"),
    };
    let arg_type = moment(call, 1, 2)?;
    let zone = call.zone(1, 2)?;
    let kernel = Kernel::new(move |args, _| Ok(write(&args[1].flat(), &arg_type, &zone, &[item])));
    call.finish(DataType::String, kernel.sees_constants())
}

fn by_pattern(call: &mut Call<'_>, syntax: Syntax) -> Result<Expr> {
    let arg_type = moment(call, 0, 2)?;
    let zone = call.zone(0, 2)?;
    let items = syntax.items(&call.constant_string(1)?, call.settings())?;
    let kernel = Kernel::new(move |args, _| Ok(write(&args[0].flat(), &arg_type, &zone, &items)));
    call.finish(DataType::String, kernel.sees_constants())
}

fn write_padded(number: i64, width: usize, pad: u8, out: &mut Vec<u8>) {
    let digits = number.unsigned_abs().checked_ilog10().map_or(1, |log| log as usize + 1);
    out.resize(out.len() + width.saturating_sub(digits), pad);
    headrace_columns::text::write_i64(number, out);
}

fn write(column: &Column, data_type: &DataType, zone: &TimeZone, items: &[Item]) -> Column {
    let unit = calendar::ticks_per_second(data_type);
    let instants = calendar::instants(column, data_type, zone);
    let mut texts = StringBuilder::with_capacity(column.len(), column.len() * 2 * items.len());
    for ((local, instant), ticks) in
        calendar::local_seconds(column, data_type).into_iter().zip(instants).zip(to_vec::<i64>(column))
    {
        let clamped = local.clamp(calendar::FIRST_SECOND, calendar::LAST_SECOND);
        let day = clamped.div_euclid(SECONDS_PER_DAY) as i32;
        let at = clamped.rem_euclid(SECONDS_PER_DAY) as i32;
        let date = CivilDate::from_days(day);
        let out = &mut texts.bytes;
        let name = |name: &'static str, is_full: bool| if is_full { name.as_bytes() } else { &name.as_bytes()[..3] };
        let mut start = out.len();
        for item in items {
            let previous = std::mem::replace(&mut start, out.len());
            match *item {
                Item::Restyle { is_upper, width } => {
                    match is_upper {
                        Some(true) => out[previous..].make_ascii_uppercase(),
                        Some(false) => out[previous..].make_ascii_lowercase(),
                        None => {}
                    }
                    out.resize(out.len().max(previous + width), b' ');
                }
                Item::Literal(byte) => out.push(byte),
                Item::Number { field, width, pad } => {
                    write_padded(value_of(field, day, date, at).into(), width, pad, out)
                }
                Item::Fraction(digits) => {
                    let scale = if unit > 1 { calendar::scale_of(data_type).into() } else { 6 };
                    let end = out.len() + digits.unwrap_or(scale);
                    write_padded(ticks.rem_euclid(unit) * (1_000_000_000 / unit), 9, b'0', out);
                    out.resize(end, b'0');
                }
                Item::MonthName { is_full } => out.extend(name(MONTH_NAMES[usize::from(date.month) - 1], is_full)),
                Item::WeekdayName { is_full } => out.extend(name(WEEKDAY_NAMES[weekday(day) as usize], is_full)),
                Item::Era { is_full } => out.extend(if is_full { &b"Anno Domini"[..] } else { b"AD" }),
                Item::HalfDay => out.extend(if at < 43_200 { b"AM" } else { b"PM" }),
                Item::Offset => {
                    let minutes = local.wrapping_sub(instant) / 60;
                    out.push(if minutes < 0 { b'-' } else { b'+' });
                    write_padded(minutes.abs() / 60 * 100 + minutes.abs() % 60, 4, b'0', out);
                }
                Item::ZoneName => out.extend(zone.name().as_bytes()),
            }
        }
        texts.end_row();
    }
    texts.into()
}

/// `at` is the seconds since midnight.
fn value_of(field: Field, day: i32, date: CivilDate, at: i32) -> i32 {
    let hour = at / 3_600;
    match field {
        Field::Century => date.year / 100,
        Field::Year => date.year,
        Field::ShortYear => date.year % 100,
        Field::IsoYear => iso_week(day).0,
        Field::ShortIsoYear => iso_week(day).0 % 100,
        Field::Quarter => (i32::from(date.month) + 2) / 3,
        Field::Month => date.month.into(),
        Field::IsoWeek => iso_week(day).1,
        Field::DayOfYear => day_of_year(day),
        Field::Day => date.day.into(),
        Field::Weekday => weekday(day) + 1,
        Field::WeekdayFromSunday => weekday(day + 1),
        Field::Hour => hour,
        Field::ClockHour => (hour + 23) % 24 + 1,
        Field::HalfDayHour => hour % 12,
        Field::HalfDayClockHour => (hour + 11) % 12 + 1,
        Field::Minute => at / 60 % 60,
        Field::Second => at % 60,
    }
}
