//! Dates and times, in ISO 8601's order of fields.

use super::number::parse_i64;
use crate::time::{CivilDate, SECONDS_PER_DAY, TimeZone, days_in_month};

const FIRST_DAY: i64 = -719_528;
const LAST_DAY: i64 = 2_932_896;

fn two_digits(value: u32) -> [u8; 2] {
    [b'0' + (value / 10) as u8, b'0' + (value % 10) as u8]
}

/// Days outside the years 0 to 9999 are written as the nearest inside.
pub fn write_date(days: i32, out: &mut Vec<u8>) {
    let date = CivilDate::from_days(days.clamp(FIRST_DAY as i32, LAST_DAY as i32));
    let [a, b] = two_digits(date.year as u32 / 100);
    let [c, d] = two_digits(date.year as u32 % 100);
    let [e, f] = two_digits(date.month.into());
    let [g, h] = two_digits(date.day.into());
    out.extend_from_slice(&[a, b, c, d, b'-', e, f, b'-', g, h]);
}

pub fn write_date_time(seconds: i64, zone: &TimeZone, out: &mut Vec<u8>) {
    let local = zone.to_local(seconds).clamp(FIRST_DAY * SECONDS_PER_DAY, (LAST_DAY + 1) * SECONDS_PER_DAY - 1);
    write_date(local.div_euclid(SECONDS_PER_DAY) as i32, out);
    let time = local.rem_euclid(SECONDS_PER_DAY) as u32;
    let [a, b] = two_digits(time / 3600);
    let [c, d] = two_digits(time / 60 % 60);
    let [e, f] = two_digits(time % 60);
    out.extend_from_slice(&[b' ', a, b, b':', c, d, b':', e, f]);
}

pub fn write_date_time64(ticks: i64, scale: u8, zone: &TimeZone, out: &mut Vec<u8>) {
    let per_second = 10i64.pow(scale.into());
    write_date_time(ticks.div_euclid(per_second), zone, out);
    if scale > 0 {
        // The added 1 keeps the leading zeros, and then gives its place to the point.
        let point = out.len();
        super::write_i64(per_second + ticks.rem_euclid(per_second), out);
        out[point] = b'.';
    }
}

/// Microseconds since midnight, as `09:30:00` or `09:30:00.25`.
pub fn write_time(microseconds: i64, out: &mut Vec<u8>) {
    super::Interval { nanoseconds: i128::from(microseconds) * 1_000, ..Default::default() }.write(out);
}

/// The microseconds since midnight of `9:30`, `09:30:15.5` or `9:30 PM`, up to `24:00`.
pub fn parse_time(text: &[u8]) -> Option<i64> {
    let mut cursor = Cursor(text);
    let hours = cursor.number(1, 2)?;
    cursor.eat(|byte| byte == b':')?;
    let minutes = cursor.number(1, 2)?;
    let seconds = if cursor.eat(|byte| byte == b':').is_some() { cursor.number(1, 2)? } else { 0 };
    let fraction = cursor.fraction() / 1_000;
    let hours = match &cursor.0.trim_ascii_start().to_ascii_lowercase()[..] {
        b"" => hours,
        b"am" if hours <= 12 => hours % 12,
        b"pm" if hours <= 12 => hours % 12 + 12,
        _ => return None,
    };
    let microseconds = i64::from(hours * 3_600 + minutes * 60 + seconds) * 1_000_000 + i64::from(fraction);
    (minutes < 60 && seconds < 60 && microseconds <= SECONDS_PER_DAY * 1_000_000).then_some(microseconds)
}

/// The seconds of 999:59:59, where Time and Time64 end either side of zero.
pub const LAST_TIME: i64 = 3_599_999;

/// A Time or a Time64, as `-100:05:00.250`.
pub fn write_signed_time(ticks: i64, scale: u8, out: &mut Vec<u8>) {
    let per_second = 10u64.pow(scale.into());
    let seconds = (ticks.unsigned_abs() / per_second).min(LAST_TIME as u64);
    let sign = if ticks < 0 { "-" } else { "" };
    out.extend(format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60).bytes());
    if scale > 0 {
        out.extend(format!(".{:01$}", ticks.unsigned_abs() % per_second, usize::from(scale)).bytes());
    }
}

/// The ticks of `-100:05:00.25`, of minutes and seconds, or of seconds alone. Also whether they are all that it says:
/// they are not if digits were cut off, or minutes or seconds pass 59.
pub fn parse_signed_time(text: &[u8], scale: u8) -> Option<(i64, bool)> {
    let mut cursor = Cursor(text);
    let sign = if cursor.eat(|byte| byte == b'-').is_some() { -1 } else { 1 };
    let mut seconds = i64::from(cursor.number(1, if text.contains(&b':') { 3 } else { 9 })?);
    let mut is_exact = true;
    for _ in 0..2 {
        if cursor.eat(|byte| byte == b':').is_some() {
            let next = cursor.number(2, 2)?;
            (seconds, is_exact) = (seconds * 60 + i64::from(next), is_exact && next < 60);
        }
    }
    let nanoseconds = i64::from(cursor.fraction());
    let tick = 10i64.pow(9 - u32::from(scale));
    let ticks = seconds.min(LAST_TIME) * 10i64.pow(scale.into()) + nanoseconds / tick;
    cursor.0.is_empty().then_some((sign * ticks, is_exact && seconds <= LAST_TIME && nanoseconds % tick == 0))
}

struct Cursor<'a>(&'a [u8]);

impl Cursor<'_> {
    #[inline]
    fn number(&mut self, fewest: usize, most: usize) -> Option<u32> {
        let mut value = 0;
        let mut count = 0;
        while let (true, Some(digit @ b'0'..=b'9')) = (count < most, self.0.get(count)) {
            (value, count) = (value * 10 + u32::from(digit - b'0'), count + 1);
        }
        self.0 = &self.0[count..];
        (count >= fewest).then_some(value)
    }

    #[inline]
    fn eat(&mut self, test: impl Fn(u8) -> bool) -> Option<u8> {
        let (&first, rest) = self.0.split_first().filter(|(first, _)| test(**first))?;
        self.0 = rest;
        Some(first)
    }

    /// Days since 1970, and whether the calendar has such a day.
    #[inline]
    fn date(&mut self) -> Option<(i32, bool)> {
        let year = self.number(4, 4)? as i32;
        let separator = self.eat(|byte| !byte.is_ascii_digit());
        let fewest = if separator.is_some() { 1 } else { 2 };
        let month = self.number(fewest, 2)? as u8;
        if separator.is_some() {
            self.eat(|byte| !byte.is_ascii_digit())?;
        }
        let day = self.number(fewest, 2)? as u8;
        if !(1..=12).contains(&month) || !(1..=31).contains(&day) {
            // MySQL's zero date is a common way to write "none".
            return Some((0, (year, month, day) == (0, 0, 0)));
        }
        Some((CivilDate { year, month, day }.to_days(), day <= days_in_month(year, month)))
    }

    /// The hour, minute and second of `9:30`, `093015` or `09.30.15`, and the nanoseconds. Only seconds have a fraction.
    fn time(&mut self) -> Option<([u32; 3], u32)> {
        let separator = match self.0 {
            [_, _, first @ (b'.' | b'-'), _, _, second, ..] if first == second => *first,
            _ => b':',
        };
        let mut parts = [self.number(1, 2)?, 0, 0];
        for position in 1..3 {
            let has_separator = self.eat(|byte| byte == separator).is_some();
            if !has_separator && !self.0.first().is_some_and(u8::is_ascii_digit) {
                return Some((parts, 0));
            }
            parts[position] = self.number(if has_separator { 1 } else { 2 }, 2)?;
        }
        Some((parts, self.fraction()))
    }

    /// The nanoseconds of `.123`, if that comes next.
    fn fraction(&mut self) -> u32 {
        let mut nanoseconds = 0;
        let mut unit = 100_000_000;
        if self.eat(|byte| byte == b'.').is_some() {
            while let Some(digit) = self.number(1, 1) {
                (nanoseconds, unit) = (nanoseconds + digit * unit, unit / 10);
            }
        }
        nanoseconds
    }

    /// Seconds east of UTC.
    fn offset(&mut self) -> Option<i64> {
        let mut rest = Cursor(std::mem::take(&mut self.0).trim_ascii_start());
        if matches!(rest.0, b"Z" | b"UTC" | b"GMT") {
            return Some(0);
        }
        let sign = if rest.eat(|byte| matches!(byte, b'+' | b'-'))? == b'-' { -1 } else { 1 };
        // `+530` is five and a half hours.
        let is_packed = rest.0.len() == 3 && !rest.0.contains(&b':');
        let hours = rest.number(1, if is_packed { 1 } else { 2 })?;
        rest.eat(|byte| byte == b':');
        let minutes = rest.number(0, 2)?;
        (rest.0.is_empty() && hours < 24 && minutes < 60).then_some(sign * i64::from(hours * 3600 + minutes * 60))
    }
}

/// Days since 1970 of `2024-03-01`, `2024/3/1` or `20240301`, and whether that is all that the text says. It is not
/// if a time of day follows or if there is no such day; 31 February is 2 or 3 March.
#[inline]
pub fn parse_date(text: &[u8]) -> Option<(i32, bool)> {
    let mut cursor = Cursor(text);
    let (days, exists) = cursor.date()?;
    if cursor.0.is_empty() {
        return Some((days, exists));
    }
    cursor.eat(|byte| matches!(byte, b' ' | b'T'))?;
    let (seconds, nanoseconds, _) = parse_date_time(text, &TimeZone::utc())?;
    Some((days, exists && seconds == i64::from(days) * SECONDS_PER_DAY && nanoseconds == 0))
}

/// Seconds since 1970, nanoseconds, and whether the calendar has such a time. Takes a date with an optional time,
/// fraction and offset, or a Unix timestamp.
pub fn parse_date_time(text: &[u8], zone: &TimeZone) -> Option<(i64, u32, bool)> {
    if let Some(local) = parse_usual_form(text) {
        return Some((zone.to_instant(local), 0, true));
    }
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    if digits != 4 && digits != 8 && digits != 14 {
        return parse_timestamp(text, digits);
    }
    let mut cursor = Cursor(text);
    let (days, mut exists) = cursor.date()?;
    let mut local = i64::from(days) * SECONDS_PER_DAY;
    let mut nanoseconds = 0;
    if !cursor.0.is_empty() {
        cursor.eat(|byte| matches!(byte, b' ' | b'T' | b'_'));
        let ([hour, minute, second], fraction) = cursor.time()?;
        local += i64::from(hour * 3600 + minute * 60 + second);
        exists &= hour < 24 && minute < 60 && second < 60;
        nanoseconds = fraction;
    }
    let seconds = match cursor.0 {
        _ if text.starts_with(b"0000-00-00") => 0,
        [] => zone.to_instant(local),
        _ => local - cursor.offset()?,
    };
    Some((seconds, nanoseconds, exists))
}

/// `2024-03-01 12:30:00`, if there is such a time. Its fixed places need no loops.
#[inline]
fn parse_usual_form(text: &[u8]) -> Option<i64> {
    let [_, _, _, _, b'-', _, _, b'-', _, _, b' ' | b'T', _, _, b':', _, _, b':', _, _] = text else { return None };
    let mut greatest_digit = 0;
    let [century, year, month, day, hour, minute, second] = [0, 2, 5, 8, 11, 14, 17].map(|at| {
        let tens = text[at].wrapping_sub(b'0');
        let ones = text[at + 1].wrapping_sub(b'0');
        greatest_digit = greatest_digit.max(tens).max(ones);
        tens.wrapping_mul(10).wrapping_add(ones)
    });
    let year = i32::from(century) * 100 + i32::from(year);
    let has_date = greatest_digit <= 9 && (1..=12).contains(&month) && (1..=days_in_month(year, month)).contains(&day);
    let seconds = i64::from(hour) * 3600 + i64::from(minute) * 60 + i64::from(second);
    (has_date && hour < 24 && minute < 60 && second < 60)
        .then(|| i64::from(CivilDate { year, month, day }.to_days()) * SECONDS_PER_DAY + seconds)
}

/// Seconds, or with 13, 16 or 19 digits, milliseconds, microseconds or nanoseconds.
fn parse_timestamp(text: &[u8], digits: usize) -> Option<(i64, u32, bool)> {
    let number = parse_i64(&text[..digits])?;
    let mut rest = Cursor(&text[digits..]);
    let (seconds, nanoseconds) = match digits {
        5..=11 => (number, rest.fraction()),
        13 | 16 | 19 => {
            let per_second = 10i64.pow(digits as u32 - 10);
            (number / per_second, (number % per_second * (1_000_000_000 / per_second)) as u32)
        }
        _ => return None,
    };
    rest.0.is_empty().then_some((seconds, nanoseconds, true))
}
