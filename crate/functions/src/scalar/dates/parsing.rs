//! Reading dates and times from text, by a pattern or by guessing.

use headrace_columns::time::{CivilDate, SECONDS_PER_DAY, TimeZone, days_in_month};
use headrace_columns::{Column, DataType, DecimalType, Result, bail};

use super::construction::widened;
use super::intervals::converted;
use super::pattern_items::{Field, Item};
use super::patterns::Syntax;
use crate::calendar::{self, MONTH_NAMES, WEEKDAY_NAMES, column_of, first_of_month, weekday};
use crate::casts::best_effort::{Guesser, take_digits};
use crate::framework::{Call, Kernel};
use crate::{Expr, Registry};

#[derive(Clone, Copy, PartialEq, Eq)]
enum OnFailure {
    Fail,
    Zero,
    Null,
}

#[derive(Clone, Copy)]
enum Method {
    Pattern(Syntax),
    Guess { month_first: bool },
}

/// Seconds since 1970, and nanoseconds.
type Reader = dyn Fn(&[u8]) -> Option<(i64, u32)> + Send + Sync;

pub(super) fn register(registry: &mut Registry) {
    macro_rules! family {
        ($name:literal, $args:literal) => {
            [
                ($name, concat!($name, "(", $args, ")"), OnFailure::Fail),
                (concat!($name, "OrZero"), concat!($name, "OrZero(", $args, ")"), OnFailure::Zero),
                (concat!($name, "OrNull"), concat!($name, "OrNull(", $args, ")"), OnFailure::Null),
            ]
        };
    }
    registry
        .function("strptime", 2..=2, |call| by_pattern(call, Syntax::C, true, OnFailure::Fail))
        .any_case()
        .doc("Reads a time by a pattern in C's syntax.", "strptime('1 March 1928', '%d %B %Y')");
    registry
        .function("to_timestamp", 1..=2, |call| {
            if call.args.len() == 2 {
                return by_pattern(call, Syntax::Postgres, true, OnFailure::Fail);
            }
            call.require(0, DataType::is_number, "a number")?;
            let seconds = converted(call, &call.args[0], DataType::Decimal(DecimalType::new(18, 6)?))?;
            converted(call, &seconds, DataType::DateTime64(6, call.zone(0, 1)?.with_explicit(true)))
        })
        .any_case()
        .doc("The time of a Unix timestamp, or of a text by a pattern in PostgreSQL's syntax.", "to_timestamp(-1.5)");
    registry
        .function("to_date", 2..=2, |call| {
            converted(call, &by_pattern(call, Syntax::Postgres, true, OnFailure::Fail)?, DataType::Date32)
        })
        .any_case()
        .doc("Reads a date by a pattern in PostgreSQL's syntax.", "to_date('01/03/1928', 'DD/MM/YYYY')");
    let mysql = Method::Pattern(Syntax::MySql);
    let joda = Method::Pattern(Syntax::Joda);
    let day_first = Method::Guess { month_first: false };
    let month_first = Method::Guess { month_first: true };
    for (names, method, is_precise) in [
        (family!("parseDateTime", "'01/03/2024', '%d/%m/%Y'"), mysql, false),
        (family!("parseDateTime64", "'2024-03-01 10:20:30.500000'"), mysql, true),
        (family!("parseDateTimeInJodaSyntax", "'1 Mar 2024', 'd MMM yyyy'"), joda, false),
        (family!("parseDateTime64InJodaSyntax", "'2024 30.5', 'yyyy ss.S'"), joda, true),
        (family!("parseDateTimeBestEffort", "'Fri, 1 Mar 2024 10:20:30 GMT'"), day_first, false),
        (family!("parseDateTime32BestEffort", "'01/03/2024 10:20'"), day_first, false),
        (family!("parseDateTime64BestEffort", "'2024-03-01T10:20:30.5+01:00'"), day_first, true),
        (family!("parseDateTimeBestEffortUS", "'03/01/2024 10:20 PM'"), month_first, false),
        (family!("parseDateTime64BestEffortUS", "'03/01/2024 10:20:30.5'"), month_first, true),
    ] {
        for (name, example, on_failure) in names {
            let definition = registry.function(name, 1..=3, move |call| match method {
                Method::Pattern(syntax) => by_pattern(call, syntax, is_precise, on_failure),
                Method::Guess { month_first } => by_guessing(call, month_first, is_precise, on_failure),
            });
            let summary = match method {
                Method::Pattern(_) => "Reads a time by a pattern.",
                Method::Guess { .. } => "Reads a time in any of the common forms.",
            };
            match name {
                "parseDateTime" => definition.alias("TO_UNIXTIME").any_case(),
                "parseDateTimeOrNull" => definition.alias("str_to_date").any_case(),
                _ => definition,
            }
            .doc(summary, example);
        }
    }
}

fn finish(call: &Call<'_>, data_type: DataType, on_failure: OnFailure, read: Box<Reader>) -> Result<Expr> {
    call.require(0, DataType::is_string, "a string")?;
    let result = if on_failure == OnFailure::Null { data_type.make_nullable() } else { data_type.clone() };
    let kernel = Kernel::new(move |args, rows| {
        let texts = args[0].flat();
        let mut values = Vec::with_capacity(rows);
        let mut nulls = Vec::with_capacity(rows);
        for text in texts.as_strings().iter() {
            let ticks =
                read(text).and_then(|(seconds, nanoseconds)| calendar::ticks_of(seconds, nanoseconds, &data_type));
            if ticks.is_none() && on_failure == OnFailure::Fail {
                bail!(CANNOT_PARSE_DATETIME, "Cannot parse '{}' as {data_type}", String::from_utf8_lossy(text));
            }
            values.push(ticks.unwrap_or(0));
            nulls.push(u8::from(ticks.is_none()));
        }
        let values = column_of(values, &data_type);
        Ok(if on_failure == OnFailure::Null { Column::nullable(nulls, values) } else { values })
    });
    call.finish(result, kernel.sees_constants())
}

fn by_guessing(call: &Call<'_>, month_first: bool, is_precise: bool, on_failure: OnFailure) -> Result<Expr> {
    let scale = if call.args.len() > 1 && call.type_of(1).is_integer() { Some(call.constant_scale(1)?) } else { None };
    let zone = call.zone(0, 1 + usize::from(scale.is_some()))?;
    let data_type = match scale {
        None | Some(0) if !is_precise => DataType::DateTime(zone.clone()),
        _ => DataType::DateTime64(scale.unwrap_or(3), zone.clone()),
    };
    let data_type = if call.name().contains("32") { data_type } else { widened(call, data_type) };
    let today = zone.to_local((call.context.started_ms / 1e3) as i64) / SECONDS_PER_DAY;
    let guesser = Guesser { zone, month_first: Some(month_first), today: Some(CivilDate::from_days(today as i32)) };
    finish(call, data_type, on_failure, Box::new(move |text| guesser.read(text)))
}

fn by_pattern(call: &Call<'_>, syntax: Syntax, is_precise: bool, on_failure: OnFailure) -> Result<Expr> {
    let pattern = match syntax {
        _ if call.args.len() > 1 => call.constant_string(1)?,
        Syntax::MySql if is_precise => "%F %T.%f".into(),
        Syntax::MySql => "%F %T".into(),
        _ => "yyyy-MM-dd HH:mm:ss".into(),
    };
    let items = syntax.items(&pattern, call.settings())?;
    let zone = call.zone(0, 2)?.with_explicit(syntax != Syntax::C);
    let digits = items.iter().find_map(|item| if let Item::Fraction(digits) = item { *digits } else { None });
    let data_type = match if syntax == Syntax::Joda { digits.unwrap_or(0) } else { 6 } {
        _ if !is_precise => widened(call, DataType::DateTime(zone.clone())),
        scale @ 0..=6 => DataType::DateTime64(scale as u8, zone.clone()),
        _ => bail!(CANNOT_PARSE_DATETIME, "A pattern may have at most 6 digits after the second"),
    };
    let is_wide = matches!(data_type, DataType::DateTime64(..));
    let read = move |text: &[u8]| {
        let time = Reading::of(text, &items, syntax)?.resolve(&zone)?;
        (is_wide || u32::try_from(time.0).is_ok()).then_some(time)
    };
    finish(call, data_type, on_failure, Box::new(read))
}

#[derive(Default)]
struct Reading {
    year: Option<i32>,
    month: Option<i32>,
    day: Option<i32>,
    day_of_year: Option<i32>,
    iso_week: Option<i32>,
    weekday: Option<i32>,
    counts_weeks: bool,
    hour: i32,
    is_half_day_hour: bool,
    is_afternoon: bool,
    minute: i32,
    second: i32,
    nanoseconds: u32,
    offset: Option<i64>,
    zone: Option<TimeZone>,
}

/// The position of the name that starts the text, in any letter case.
fn take_name(text: &mut &[u8], names: &[&str], is_full: bool) -> Option<i32> {
    let mut spellings =
        names.iter().map(|name| if is_full { name.as_bytes() } else { &name.as_bytes()[..3] }).enumerate();
    let (position, name) =
        spellings.find(|(_, name)| text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name)))?;
    *text = &text[name.len()..];
    Some(position as i32)
}

impl Reading {
    fn of(mut text: &[u8], items: &[Item], syntax: Syntax) -> Option<Reading> {
        let mut reading = Reading::default();
        let text = &mut text;
        for (position, item) in items.iter().enumerate() {
            match *item {
                Item::Literal(byte) => *text = text.strip_prefix(&[byte])?,
                Item::Number { field, width, pad } => {
                    if pad == b' ' {
                        *text = text.strip_prefix(b" ").unwrap_or(text);
                    }
                    let usual = match field {
                        Field::Year | Field::IsoYear => 4,
                        Field::ShortYear if syntax == Syntax::Joda => 4,
                        Field::DayOfYear => 3,
                        Field::Weekday | Field::WeekdayFromSunday | Field::Quarter => 1,
                        _ => 2,
                    };
                    let is_followed = matches!(items.get(position + 1), Some(Item::Number { .. }));
                    let (value, digits) =
                        take_digits(text, if is_followed && width > 1 { width } else { width.max(usual) }.min(9));
                    if digits == 0 || (syntax == Syntax::MySql && digits < width && pad == b'0') {
                        return None;
                    }
                    reading
                        .set(if field == Field::ShortYear && digits > 2 { Field::Year } else { field }, value as i32)?;
                }
                Item::Fraction(most) => {
                    let (value, digits) = take_digits(text, most.unwrap_or(6).min(9));
                    reading.nanoseconds = (digits > 0).then_some(value as u32 * 10u32.pow(9 - digits as u32))?;
                }
                Item::MonthName { is_full } => {
                    let full =
                        if is_full || syntax == Syntax::Joda { take_name(text, &MONTH_NAMES, true) } else { None };
                    reading.month = Some(full.or_else(|| take_name(text, &MONTH_NAMES, false))? + 1);
                }
                Item::WeekdayName { is_full } => {
                    let full =
                        if is_full || syntax == Syntax::Joda { take_name(text, &WEEKDAY_NAMES, true) } else { None };
                    reading.weekday = Some(full.or_else(|| take_name(text, &WEEKDAY_NAMES, false))?);
                }
                Item::Restyle { .. } if !matches!(items.get(position + 1), Some(Item::Literal(b' '))) => {
                    *text = text.trim_ascii_start()
                }
                Item::Restyle { .. } => {}
                Item::Era { .. } => drop(take_name(text, &["AD"], true)?),
                Item::HalfDay => reading.is_afternoon = take_name(text, &["AM", "PM"], true)? == 1,
                Item::Offset => {
                    let sign = 1 - 2 * i64::from(take_name(text, &["+", "-"], true)?);
                    let (hours, _) = take_digits(text, 2);
                    *text = text.strip_prefix(b":").unwrap_or(text);
                    let (minutes, digits) = take_digits(text, 2);
                    reading.offset = Some(
                        (digits == 2 && hours < 24 && minutes < 60).then_some(sign * (hours * 3_600 + minutes * 60))?,
                    );
                }
                Item::ZoneName => {
                    reading.zone = Some(TimeZone::named(str::from_utf8(std::mem::take(text)).ok()?).ok()?)
                }
            }
        }
        text.is_empty().then_some(reading)
    }

    fn set(&mut self, field: Field, value: i32) -> Option<()> {
        let within = |least: i32, most: i32| (least..=most).contains(&value).then_some(value);
        self.counts_weeks |= matches!(field, Field::IsoYear | Field::ShortIsoYear | Field::IsoWeek);
        self.is_half_day_hour |= matches!(field, Field::HalfDayHour | Field::HalfDayClockHour);
        match field {
            Field::Century => self.year = Some(within(0, 99)? * 100),
            Field::Year | Field::IsoYear => self.year = Some(within(0, 9_999)?),
            Field::ShortYear | Field::ShortIsoYear => self.year = Some(value + if value < 70 { 2000 } else { 1900 }),
            Field::Quarter => return None,
            Field::Month => self.month = Some(within(1, 12)?),
            Field::IsoWeek => self.iso_week = Some(within(1, 53)?),
            Field::DayOfYear => self.day_of_year = Some(within(1, 366)?),
            Field::Day => (self.day, self.day_of_year) = (Some(within(1, 31)?), None),
            Field::Weekday => self.weekday = Some(within(1, 7)? - 1),
            Field::WeekdayFromSunday => self.weekday = Some((within(0, 6)? + 6) % 7),
            Field::Hour => self.hour = within(0, 23)?,
            Field::ClockHour => self.hour = within(1, 24)? % 24,
            Field::HalfDayHour => self.hour = within(0, 11)?,
            Field::HalfDayClockHour => self.hour = within(1, 12)? % 12,
            Field::Minute => self.minute = within(0, 59)?,
            Field::Second => self.second = within(0, 59)?,
        }
        Some(())
    }

    fn resolve(self, zone: &TimeZone) -> Option<(i64, u32)> {
        let names_day = self.month.or(self.day).or(self.day_of_year).is_some();
        let year =
            self.year.unwrap_or(if names_day || self.counts_weeks || self.weekday.is_some() { 2000 } else { 1970 });
        let new_year = first_of_month(year, 1);
        let day = if let Some(day) = self.day_of_year {
            Some(new_year + day - 1).filter(|&day| day < first_of_month(year + 1, 1))?
        } else if !names_day && (self.counts_weeks || self.weekday.is_some()) {
            new_year + 3 - weekday(new_year + 3) + 7 * (self.iso_week.unwrap_or(1) - 1) + self.weekday.unwrap_or(0)
        } else {
            let month = self.month.unwrap_or(1) as u8;
            let day = self.day.unwrap_or(1);
            (day <= days_in_month(year, month).into()).then(|| first_of_month(year, month) + day - 1)?
        };
        let hour = self.hour + if self.is_half_day_hour && self.is_afternoon { 12 } else { 0 };
        let local = i64::from(day) * SECONDS_PER_DAY + i64::from(hour * 3_600 + self.minute * 60 + self.second);
        let instant =
            self.offset.map_or_else(|| self.zone.as_ref().unwrap_or(zone).to_instant(local), |offset| local - offset);
        Some((instant, self.nanoseconds))
    }
}
