//! Reading a time in whichever common form it has: ISO 8601, RFC 822, a Unix timestamp, `01/03/2024 10:20 PM`.

use headrace_columns::time::{CivilDate, SECONDS_PER_DAY, TimeZone, days_in_month};

use crate::calendar::{MONTH_NAMES, WEEKDAY_NAMES};

pub(crate) struct Guesser {
    pub zone: TimeZone,
    /// Whether `03/01` is in March. Without it, such a text is refused.
    pub month_first: Option<bool>,
    /// A text without a year means the last such day until this one. Without it, such a text is refused.
    pub today: Option<CivilDate>,
}

/// The number that up to `most` digits at the start make, and how many there were.
pub(crate) fn take_digits(text: &mut &[u8], most: usize) -> (i64, usize) {
    let count = text.iter().take(most).take_while(|byte| byte.is_ascii_digit()).count();
    let value =
        text[..count].iter().fold(0i64, |value, digit| value.wrapping_mul(10).wrapping_add((digit - b'0').into()));
    *text = &text[count..];
    (value, count)
}

#[derive(Default)]
struct Scan<'a> {
    text: &'a [u8],
    year: Option<i64>,
    month: Option<i64>,
    day: Option<i64>,
    /// Hour, minute and second.
    time: Option<[i64; 3]>,
    /// Whether the seconds are what was read last, so that a fraction may follow.
    is_after_seconds: bool,
    is_afternoon: Option<bool>,
    nanoseconds: u32,
    offset: Option<i64>,
}

/// Fills a part that no earlier piece of the text has given.
fn set_once<T>(part: &mut Option<T>, value: T) -> Option<()> {
    part.replace(value).is_none().then_some(())
}

fn position_of(word: &[u8], names: &[&str]) -> Option<i64> {
    let starts = |name: &&str| name.as_bytes().get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    if word.len() >= 3 { names.iter().position(starts).map(|position| position as i64) } else { None }
}

impl Guesser {
    /// Seconds since 1970, and nanoseconds.
    pub fn read(&self, text: &[u8]) -> Option<(i64, u32)> {
        let mut scan = Scan { text, ..Scan::default() };
        while let Some(&first) = scan.text.first() {
            if std::mem::take(&mut scan.is_after_seconds) && scan.eat(b".") {
                scan.fraction();
                continue;
            }
            if !first.is_ascii_digit() {
                scan.other(first)?;
                continue;
            }
            let (value, digits) = scan.digits();
            if matches!(digits, 9 | 10 | 13 | 16 | 19) && scan.year.is_none() && scan.time.is_none() {
                let unit = 10i64.pow(digits.saturating_sub(10) as u32);
                scan.nanoseconds = (value % unit * (1_000_000_000 / unit)) as u32;
                if unit == 1 && scan.eat(b".") {
                    scan.fraction();
                }
                return scan.text.iter().all(|byte| b" \0".contains(byte)).then_some((value / unit, scan.nanoseconds));
            }
            scan.number(value, digits, self.month_first)?;
        }
        scan.year.or(scan.month).or(scan.day).filter(|part| *part > 0).or(scan.time.map(|time| time[0]))?;
        let month = scan.month.unwrap_or(1).max(1) as u8;
        let day = scan.day.unwrap_or(1).max(1) as u8;
        let recent_year = |today: CivilDate| today.year - i32::from((month, day) > (today.month, today.day));
        let year = scan.year.map(|year| year as i32).or(self.today.map(recent_year))?;
        let [mut hour, minute, second] = scan.time.unwrap_or_default();
        if month > 12 || day > days_in_month(year, month) || hour > 24 || minute > 59 || second > 60 {
            return None;
        }
        if hour <= 12
            && let Some(is_afternoon) = scan.is_afternoon
        {
            hour = hour % 12 + 12 * i64::from(is_afternoon);
        }
        let local =
            i64::from(CivilDate { year, month, day }.to_days()) * SECONDS_PER_DAY + hour * 3_600 + minute * 60 + second;
        Some((scan.offset.map_or_else(|| self.zone.to_instant(local), |offset| local - offset), scan.nanoseconds))
    }
}

impl<'a> Scan<'a> {
    fn digits(&mut self) -> (i64, usize) {
        take_digits(&mut self.text, 19)
    }

    fn short_number(&mut self) -> Option<i64> {
        let (value, digits) = self.digits();
        matches!(digits, 1 | 2).then_some(value)
    }

    fn eat(&mut self, any_of: &[u8]) -> bool {
        self.text.first().is_some_and(|byte| any_of.contains(byte)) && self.text.split_off_first().is_some()
    }

    fn word(&mut self) -> &'a [u8] {
        let length = self.text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        self.text.split_off(..length).unwrap_or_default()
    }

    fn fraction(&mut self) {
        let (value, digits) = take_digits(&mut self.text, 9);
        self.nanoseconds = value as u32 * 10u32.pow(9 - digits as u32);
        take_digits(&mut self.text, usize::MAX);
    }

    fn packed_date(&mut self, digits: i64) -> Option<()> {
        set_once(&mut self.year, digits / 10_000)?;
        (self.month, self.day) = (Some(digits / 100 % 100), Some(digits % 100));
        Some(())
    }

    fn packed_time(&mut self, digits: i64) -> Option<()> {
        self.is_after_seconds = true;
        set_once(&mut self.time, [digits / 10_000, digits / 100 % 100, digits % 100])
    }

    fn number(&mut self, value: i64, digits: usize, month_first: Option<bool>) -> Option<()> {
        match digits {
            14 => self.packed_date(value / 1_000_000).and(self.packed_time(value % 1_000_000)),
            8 => self.packed_date(value),
            6 if self.year.is_none() && self.month.is_none() => self.packed_date(value * 100 + 1),
            6 => self.packed_time(value),
            4 if self.year.is_some() => set_once(&mut self.time, [value / 100, value % 100, 0]),
            4 => {
                self.year = Some(value);
                if self.text.get(1).is_some_and(u8::is_ascii_digit) && self.month.is_none() && self.eat(b"-/.") {
                    self.month = Some(self.short_number()?);
                    if self.eat(b"-/.") {
                        self.day = Some(self.short_number()?);
                    }
                }
                Some(())
            }
            1 | 2 if self.eat(b":") => {
                let minute = self.short_number()?;
                self.is_after_seconds = self.eat(b":");
                let second = if self.is_after_seconds { self.short_number()? } else { 0 };
                set_once(&mut self.time, [value, minute, second])
            }
            1 | 2 if self.day.or(self.month).is_none() && self.eat(b"-/.") => self.day_and_month(value, month_first),
            1 | 2 => {
                let next = self.text.trim_ascii_start().get(..2).unwrap_or_default();
                let is_hour = next.eq_ignore_ascii_case(b"am") || next.eq_ignore_ascii_case(b"pm");
                if is_hour || (self.day.is_some() && self.month.is_some()) {
                    return set_once(&mut self.time, [value, 0, 0]);
                }
                // As in `2024 03 01`, but not in `2024 1 Mar`.
                let is_month =
                    self.year.is_some() && self.month.is_none() && !next.first().is_some_and(u8::is_ascii_alphabetic);
                set_once(if is_month { &mut self.month } else { &mut self.day }, value)
            }
            _ => None,
        }
    }

    /// The rest of `01/03/2024` or `1-Mar-24`.
    fn day_and_month(&mut self, first: i64, month_first: Option<bool>) -> Option<()> {
        let (day, month) = if self.text.first()?.is_ascii_digit() {
            let second = self.short_number()?;
            if (month_first? && first <= 12) || second > 12 { (second, first) } else { (first, second) }
        } else {
            (first, position_of(self.word(), &MONTH_NAMES)? + 1)
        };
        self.day = Some(day);
        set_once(&mut self.month, month)?;
        if !self.eat(b"-/.") {
            return Some(());
        }
        let year = match self.digits() {
            (year, 4) => year,
            (year, 2) => year + if year < 70 { 2000 } else { 1900 },
            _ => return None,
        };
        set_once(&mut self.year, year)
    }

    fn other(&mut self, first: u8) -> Option<()> {
        if self.eat(b",") {
            return self.text.trim_ascii_start().first().filter(|next| **next != b',').map(drop);
        }
        // Within a date, as in `Mar-01-2024`, a hyphen starts no offset.
        let is_within_date = self.time.is_none() && [self.year, self.month, self.day].contains(&None);
        let follows_part = self.year.or(self.month).is_some();
        if self.eat(if is_within_date && follows_part { b" \0-" } else { b" \0" }) {
            return Some(());
        }
        if self.eat(b"+-") {
            let (hours, minutes) = match self.digits() {
                (time, 6) if self.time.is_none() && self.day.is_some() => return self.packed_time(time),
                (both, 3 | 4) => (both / 100, both % 100),
                (hours, 1 | 2) => (hours, if self.eat(b":") { self.short_number()? } else { 0 }),
                _ => return None,
            };
            let earlier = self.offset.replace((hours * 3_600 + minutes * 60) * if first == b'-' { -1 } else { 1 });
            // Only GMT or UTC may come before an offset.
            return (earlier.unwrap_or(0) == 0 && hours < 24 && minutes < 60).then_some(());
        }
        let word = self.word();
        match word.to_ascii_lowercase().as_slice() {
            b"t" | b"st" | b"nd" | b"rd" | b"th" => {}
            // An offset wins over a zone's name after it.
            b"z" | b"utc" | b"gmt" => self.offset = self.offset.or(Some(0)),
            b"msk" => self.offset = self.offset.or(Some(3 * 3_600)),
            b"msd" => self.offset = self.offset.or(Some(4 * 3_600)),
            half @ (b"am" | b"pm") => self.is_afternoon = Some(half == b"pm"),
            _ if position_of(word, &WEEKDAY_NAMES).is_some() => {}
            _ => set_once(&mut self.month, position_of(word, &MONTH_NAMES)? + 1)?,
        }
        Some(())
    }
}
