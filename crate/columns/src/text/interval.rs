//! Intervals as standard SQL writes them: `1 year 2 months 3 days 04:05:06`.

use super::{parse_decimal, write_decimal};
use crate::IntervalKind;

const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND;
/// Counts are read with nine digits after the point.
const ONE: i128 = 1_000_000_000;

struct Unit {
    /// Separated by spaces, and without a plural's `s`.
    spellings: &'static str,
    length: Interval,
}

const fn unit(spellings: &'static str, months: i128, days: i128, nanoseconds: i128) -> Unit {
    Unit { spellings, length: Interval { months, days, nanoseconds } }
}

const UNITS: [Unit; 14] = [
    unit("millennium millennia mil", 12_000, 0, 0),
    unit("century centurie cent c", 1_200, 0, 0),
    unit("decade dec", 120, 0, 0),
    unit("year yr y", 12, 0, 0),
    unit("quarter", 3, 0, 0),
    unit("month mon", 1, 0, 0),
    unit("week w", 0, 7, 0),
    unit("day d", 0, 1, 0),
    unit("hour hr h", 0, 0, 3_600 * SECOND),
    unit("minute min m", 0, 0, 60 * SECOND),
    unit("second sec s", 0, 0, SECOND),
    unit("millisecond msec ms", 0, 0, 1_000_000),
    unit("microsecond usec us", 0, 0, 1_000),
    unit("nanosecond ns", 0, 0, 1),
];

/// Three counts, since neither a month nor a day has one length.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval {
    pub months: i128,
    pub days: i128,
    pub nanoseconds: i128,
}

impl Interval {
    /// Seconds, minutes and hours stay a time of any length. Units below a second hold the difference of two times, so
    /// each 24 hours of those become a day.
    pub fn of(count: i64, unit: IntervalKind) -> Interval {
        let months = i128::from(count) * i128::from(unit.months().unwrap_or(0));
        let length = i128::from(count) * i128::from(unit.nanoseconds().unwrap_or(0));
        let days = if (IntervalKind::Second..IntervalKind::Day).contains(&unit) { 0 } else { length / DAY };
        Interval { months, days, nanoseconds: length - days * DAY }
    }

    /// How many of the unit it is, if that is a whole number.
    pub fn count_of(self, unit: IntervalKind) -> Option<i64> {
        let length = self.days * DAY + self.nanoseconds;
        let (total, other, step) = match unit.months() {
            Some(months) => (self.months, length, i128::from(months)),
            None => (length, self.months, unit.nanoseconds()?.into()),
        };
        if other == 0 && total % step == 0 { (total / step).try_into().ok() } else { None }
    }

    /// Reads counts with units, a clock's `01:30:00`, and a last `ago`. A bare number is seconds.
    pub fn parse(text: &[u8]) -> Option<Interval> {
        let text = std::str::from_utf8(text).ok()?.to_ascii_lowercase();
        let text = text.trim().trim_start_matches('@');
        let (mut rest, sign) = text.strip_suffix(" ago").map_or((text, 1), |rest| (rest, -1));
        let mut sum = Interval::default();
        loop {
            let number = take(&mut rest, |next| next.is_ascii_digit() || "+-.:".contains(next));
            if number.contains(':') {
                sum.nanoseconds += sign * clock(number)?;
            } else {
                let word = take(&mut rest, |next| next.is_ascii_alphabetic());
                sum.add(sign * count(number)?, if word.is_empty() && rest.is_empty() { "s" } else { word })?;
            }
            rest = rest.trim_start_matches([' ', ',']);
            if rest.is_empty() {
                return Some(sum);
            }
        }
    }

    /// The fraction of a month goes to days, at 30 a month, and that of a day to hours.
    fn add(&mut self, count: i128, word: &str) -> Option<()> {
        let find = |word: &str| UNITS.iter().find(|unit| unit.spellings.split(' ').any(|name| name == word));
        let Interval { months, days, nanoseconds } = find(word).or_else(|| find(word.strip_suffix('s')?))?.length;
        let days = count * days + if months == 1 { count % ONE * 30 } else { 0 };
        self.months += count * months / ONE;
        self.days += days / ONE;
        self.nanoseconds += days % ONE * (DAY / ONE) + count.checked_mul(nanoseconds)? / ONE;
        Some(())
    }

    pub fn write(self, out: &mut Vec<u8>) {
        let mut parts: Vec<String> = [(self.months / 12, "year"), (self.months % 12, "month"), (self.days, "day")]
            .iter()
            .filter(|(count, _)| *count != 0)
            .map(|(count, unit)| format!("{count} {unit}{}", if count.abs() == 1 { "" } else { "s" }))
            .collect();
        let sign = if self.nanoseconds < 0 { "-" } else { "" };
        let seconds = self.nanoseconds.abs() / SECOND;
        if self.nanoseconds != 0 || parts.is_empty() {
            parts.push(format!("{sign}{:02}:{:02}:{}", seconds / 3_600, seconds / 60 % 60, seconds % 60 / 10));
            out.extend(parts.join(" ").bytes());
            return write_decimal((self.nanoseconds.abs() % (10 * SECOND)).into(), 9, out);
        }
        out.extend(parts.join(" ").bytes());
    }
}

fn take<'a>(text: &mut &'a str, belongs: fn(char) -> bool) -> &'a str {
    let trimmed = text.trim_start();
    let (taken, rest) = trimmed.split_at(trimmed.find(|next| !belongs(next)).unwrap_or(trimmed.len()));
    *text = rest;
    taken
}

fn count(number: &str) -> Option<i128> {
    parse_decimal(number.as_bytes(), 28, 9).map(|number| number.0.as_i128())
}

/// The nanoseconds of `hh:mm` or `hh:mm:ss`.
fn clock(text: &str) -> Option<i128> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let parts: Vec<i128> = digits.split(':').map(count).collect::<Option<_>>()?;
    let is_valid = parts.len() <= 3 && parts[1..].iter().all(|part| (0..60 * ONE).contains(part));
    is_valid.then(|| sign * parts.iter().zip([3_600, 60, 1]).map(|(part, seconds)| part * seconds).sum::<i128>())
}
