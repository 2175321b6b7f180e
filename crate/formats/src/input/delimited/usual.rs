//! The fast path for numbers, dates and times in their usual spelling, eight bytes at a time. Anything else falls back
//! to the general parsers, which agree with it on every text that it accepts.

use headrace_columns::time::{CivilDate, SECONDS_PER_DAY, TimeZone, days_in_month};
use headrace_columns::{DataType, NumberKind};

/// The text from the start of a field on, whatever the field's length.
pub(super) type Window = [u8; 40];

const ONES: u64 = u64::MAX / 255;
const POWERS: [u64; 19] = {
    let mut powers = [1; 19];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

#[inline(always)]
fn word_at(window: &Window, at: usize) -> u64 {
    window[at % 32..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes))
}

/// Whether no byte is above 9.
#[inline(always)]
fn are_digits(values: u64) -> bool {
    (values.wrapping_add(ONES * 0x76) | values) & ONES << 7 == 0
}

/// One to eight digits.
#[inline(always)]
fn few_digits(window: &Window, at: usize, count: usize) -> Option<u64> {
    let values = (word_at(window, at) ^ (ONES * 0x30)) << (64 - 8 * count);
    let pairs = values.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    are_digits(values).then_some(fours.wrapping_mul(10_000 << 32 | 1) >> 32)
}

#[inline(always)]
fn digits(window: &Window, at: usize, count: usize) -> Option<u64> {
    let last = |back: usize| few_digits(window, at + count - back, 8);
    match count {
        1..=8 => few_digits(window, at, count),
        9..=16 => Some(few_digits(window, at, count - 8)? * POWERS[8] + last(8)?),
        17..=19 => Some((few_digits(window, at, count - 16)? * POWERS[8] + last(16)?) * POWERS[8] + last(8)?),
        _ => None,
    }
}

/// An unsigned integer without leading zeros, so not `007`.
#[inline(always)]
fn whole_number(window: &Window, at: usize, count: usize) -> Option<u64> {
    let number = digits(window, at, count)?;
    let has_no_leading_zero = (window[at % 2] != b'0') | (count == 1);
    has_no_leading_zero.then_some(number)
}

/// A signed integer, in two's complement. `most` has the greatest magnitude of a positive and of a negative value.
#[inline(always)]
pub(super) fn integer(window: &Window, length: usize, most: [u64; 2]) -> Option<u64> {
    let sign = usize::from(window[0] == b'-');
    let magnitude = whole_number(window, sign, length.wrapping_sub(sign))?;
    let negation = (sign as u64).wrapping_neg();
    ((magnitude <= most[sign]) & (magnitude >= sign as u64)).then_some((magnitude ^ negation).wrapping_sub(negation))
}

struct FixedPoint {
    is_negative: bool,
    unscaled: u64,
    whole_digits: usize,
    scale: usize,
}

/// Up to 18 digits, perhaps with a point among them.
#[inline(always)]
fn fixed_point(window: &Window, length: usize) -> Option<FixedPoint> {
    let sign = usize::from(window[0] == b'-');
    let before_point = |at: usize| {
        let others = word_at(window, at) ^ (ONES * u64::from(b'.'));
        (others.wrapping_sub(ONES) & !others & ONES << 7).trailing_zeros() as usize / 8
    };
    let count = length.wrapping_sub(sign);
    let mut whole_digits = before_point(sign);
    if whole_digits == 8 && count > 8 {
        whole_digits += before_point(sign + 8);
    }
    let whole_digits = whole_digits.min(count);
    let mut unscaled = whole_number(window, sign, whole_digits)?;
    let mut scale = 0;
    if whole_digits < count {
        if count > 19 || window[sign + whole_digits] != b'.' {
            return None;
        }
        scale = count - whole_digits - 1;
        unscaled = unscaled * POWERS[scale] + digits(window, sign + whole_digits + 1, scale)?;
    }
    Some(FixedPoint { is_negative: sign == 1, unscaled, whole_digits, scale })
}

/// Up to 15 digits and a power of ten are both exact as floats, so their quotient is rounded correctly.
#[inline(always)]
pub(super) fn float64(window: &Window, length: usize) -> Option<u64> {
    let number = fixed_point(window, length).filter(|number| number.whole_digits + number.scale <= 15)?;
    let magnitude = number.unscaled as i64 as f64 / POWERS[number.scale] as i64 as f64;
    Some(magnitude.to_bits() | u64::from(number.is_negative) << 63)
}

#[inline(always)]
pub(super) fn float32(window: &Window, length: usize) -> Option<u64> {
    let number = fixed_point(window, length).filter(|number| number.whole_digits + number.scale <= 7)?;
    let magnitude = number.unscaled as i32 as f32 / POWERS[number.scale] as i32 as f32;
    Some(u64::from(magnitude.to_bits()) | u64::from(number.is_negative) << 31)
}

#[inline(always)]
pub(super) fn decimal(window: &Window, length: usize, precision: usize, scale: usize) -> Option<u64> {
    let number = fixed_point(window, length)
        .filter(|parsed| parsed.scale <= scale && parsed.whole_digits + scale <= precision)?;
    let magnitude = number.unscaled * POWERS[scale - number.scale];
    Some(if number.is_negative { magnitude.wrapping_neg() } else { magnitude })
}

#[inline(always)]
pub(super) fn truth_value(window: &Window, length: usize) -> Option<u64> {
    let lowered = word_at(window, 0) | (ONES * 0x20);
    let is_true = (length == 4) & (lowered << 32 == u64::from_le_bytes(*b"\0\0\0\0true"));
    let is_false = (length == 5) & (lowered << 24 == u64::from_le_bytes(*b"\0\0\0false"));
    (is_true | is_false).then_some(is_true.into())
}

/// For eight bytes that have a digit wherever the pattern has `0`, and its bytes elsewhere: the number that each digit
/// makes with the next.
#[inline(always)]
fn digit_pairs(word: u64, pattern: &[u8; 8]) -> Option<[u8; 8]> {
    let values = word ^ u64::from_le_bytes(*pattern);
    let fixed = u64::from_le_bytes(pattern.map(|byte| if byte == b'0' { 0 } else { 0xff }));
    (are_digits(values) & (values & fixed == 0)).then(|| (values * 10 + (values >> 8)).to_le_bytes())
}

/// Days since 1970, of the `2024-03-01` that the window starts with.
#[inline(always)]
pub(super) fn date(window: &Window) -> Option<i32> {
    let [century, _, year, _, _, month, ..] = digit_pairs(word_at(window, 0), b"0000-00-")?;
    let day = digit_pairs(word_at(window, 2), b"00-00-00")?[6];
    let year = i32::from(century) * 100 + i32::from(year);
    let exists = year > 0 && (1..=12).contains(&month) && day > 0 && (day <= 28 || day <= days_in_month(year, month));
    exists.then(|| CivilDate { year, month, day }.to_days())
}

/// Reads `2024-03-01 12:30:00`, perhaps with a `T`, a fraction, or a mark of UTC.
pub(super) struct Times {
    scale: usize,
    seconds: std::ops::RangeInclusive<i64>,
    zone: TimeZone,
    /// Recent days that have one offset from start to end, with that offset.
    offsets: Vec<(i32, i32)>,
}

impl Times {
    const CACHED_DAYS: usize = 2048;

    #[inline(always)]
    pub fn read(&mut self, window: &Window, length: usize) -> Option<u64> {
        let days = date(window)?;
        let [hour, _, _, minute, _, _, second, _] = digit_pairs(word_at(window, 11), b"00:00:00")?;
        if !((19..=window.len()).contains(&length) && matches!(window[10], b' ' | b'T'))
            || (hour > 23) | (minute > 59) | (second > 59)
        {
            return None;
        }
        let local =
            i64::from(days) * SECONDS_PER_DAY + i64::from(hour) * 3600 + i64::from(minute) * 60 + i64::from(second);
        let (fraction, seconds) = match &window[19..length] {
            [fraction @ .., b'Z']
            | [fraction @ .., b'+', b'0', b'0']
            | [fraction @ .., b'+', b'0', b'0', b':', b'0', b'0'] => (fraction, local),
            fraction => (
                fraction,
                self.zone.fixed_offset().map_or_else(|| self.instant(days, local), |offset| local - i64::from(offset)),
            ),
        };
        let ticks = match fraction {
            [] => 0,
            [b'.', rest @ ..] if rest.len() <= self.scale => {
                digits(window, 20, rest.len())? * POWERS[self.scale - rest.len()]
            }
            _ => return None,
        };
        self.seconds.contains(&seconds).then(|| (seconds * POWERS[self.scale] as i64 + ticks as i64) as u64)
    }

    #[inline(never)]
    fn instant(&mut self, days: i32, local: i64) -> i64 {
        self.offsets.resize(Times::CACHED_DAYS, (i32::MIN, 0));
        let known = &mut self.offsets[days as usize % Times::CACHED_DAYS];
        if known.0 != days {
            let start = i64::from(days) * SECONDS_PER_DAY;
            let [first, last] = [start, start + SECONDS_PER_DAY - 1].map(|local| local - self.zone.to_instant(local));
            if first != last {
                return self.zone.to_instant(local);
            }
            *known = (days, first as i32);
        }
        local - i64::from(known.1)
    }
}

/// The types that have a usual spelling.
pub(super) enum Usual {
    Integer { most: [u64; 2] },
    Float64,
    Float32,
    Decimal { precision: usize, scale: usize },
    Bool,
    Date { days: std::ops::RangeInclusive<i32> },
    Time(Times),
}

impl Usual {
    pub fn of(data_type: &DataType) -> Option<Usual> {
        let kind = data_type.number_kind().filter(|kind| kind.width() <= 8)?;
        let times = |scale: u8, seconds, zone: &TimeZone| {
            Usual::Time(Times { scale: scale.into(), seconds, zone: zone.clone(), offsets: Vec::new() })
        };
        Some(match data_type {
            DataType::Bool => Usual::Bool,
            DataType::Decimal(decimal) => {
                Usual::Decimal { precision: decimal.precision.into(), scale: decimal.scale.into() }
            }
            DataType::Date => Usual::Date { days: 0..=u16::MAX.into() },
            DataType::Date32 => Usual::Date { days: i32::MIN..=i32::MAX },
            DataType::DateTime(zone) => times(0, 0..=u32::MAX.into(), zone),
            DataType::DateTime64(scale, zone) => {
                let most = i64::MAX / POWERS[usize::from(*scale)] as i64 - 1;
                times(*scale, -most..=most, zone)
            }
            _ if data_type.is_float() && kind == NumberKind::F64 => Usual::Float64,
            _ if data_type.is_float() => Usual::Float32,
            _ if data_type.is_integer() => {
                let all = u64::MAX >> (64 - 8 * kind.width());
                Usual::Integer { most: if kind.is_unsigned() { [all, 0] } else { [all / 2, all / 2 + 1] } }
            }
            _ => return None,
        })
    }
}
