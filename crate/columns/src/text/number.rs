//! Integers, floats, decimals and booleans.

use ethnum::{I256, U256};

pub fn write_u64(value: u64, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

pub fn write_i64(value: i64, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// The shortest text that reads back the same, with an exponent only below 1e-6 and from 1e21 on.
pub fn write_f64(value: f64, out: &mut Vec<u8>) {
    write_shortest(ryu::Buffer::new().format(value), out);
}

pub fn write_f32(value: f32, out: &mut Vec<u8>) {
    write_shortest(ryu::Buffer::new().format(value), out);
}

fn write_shortest(text: &str, out: &mut Vec<u8>) {
    let scientific = text.split_once('e').and_then(|(mantissa, exponent)| Some((mantissa, exponent.parse().ok()?)));
    let Some((mantissa, exponent @ -6..=20i32)) = scientific else {
        let text = if text == "NaN" { "nan" } else { text.strip_suffix(".0").unwrap_or(text) };
        return out.extend_from_slice(text.as_bytes());
    };
    out.extend(mantissa.starts_with('-').then_some(b'-'));
    let digits = mantissa.bytes().filter(u8::is_ascii_digit);
    if exponent < 0 {
        out.extend(b"0.00000"[..(1 - exponent) as usize].iter().copied().chain(digits));
    } else {
        // ryu turns to an exponent only where every digit is before the point.
        out.extend(digits.chain(std::iter::repeat(b'0')).take(exponent as usize + 1));
    }
}

/// Writes `unscaled / 10^scale` without trailing zeros.
pub fn write_decimal(unscaled: I256, scale: u8, out: &mut Vec<u8>) {
    out.extend(unscaled.is_negative().then_some(b'-'));
    let start = out.len();
    let scale = usize::from(scale);
    match u64::try_from(unscaled.unsigned_abs()) {
        Ok(small) => write_u64(small, out),
        Err(_) => out.extend(unscaled.unsigned_abs().to_string().bytes()),
    }
    while out.len() - start <= scale {
        out.insert(start, b'0');
    }
    let point = out.len() - scale;
    let fraction = out[point..].iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1);
    out.truncate(point + fraction);
    if fraction > 0 {
        out.insert(point, b'.');
    }
}

#[inline]
fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    }
}

/// A sign and digits, modulo 2^64.
pub(super) struct Integer {
    pub negative: bool,
    pub magnitude: u64,
    pub overflowed: bool,
}

#[inline]
pub(super) fn parse_integer(text: &[u8]) -> Option<Integer> {
    let (negative, digits) = split_sign(text);
    let mut magnitude = 0u64;
    for byte in digits {
        let digit = byte.wrapping_sub(b'0');
        if digit > 9 {
            return None;
        }
        magnitude = magnitude.wrapping_mul(10).wrapping_add(digit.into());
    }
    // Checking each step would need a wide multiply.
    let overflowed = digits.len() > 19 && exceeds_u64(digits);
    (!digits.is_empty()).then_some(Integer { negative, magnitude, overflowed })
}

fn exceeds_u64(digits: &[u8]) -> bool {
    let digits = &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..];
    (digits.len(), digits) > (20, b"18446744073709551615")
}

/// The sign, the magnitude modulo 2^256, and whether it overflowed.
pub(super) fn parse_wide_integer(text: &[u8]) -> Option<(bool, U256, bool)> {
    let (negative, digits) = split_sign(text);
    let mut magnitude = U256::ZERO;
    let mut overflowed = false;
    for &byte in digits {
        let (tens, carry) = magnitude.overflowing_mul(U256::new(10));
        let (sum, second_carry) = tens.overflowing_add(char::from(byte).to_digit(10)?.into());
        (magnitude, overflowed) = (sum, overflowed | carry | second_carry);
    }
    (!digits.is_empty()).then_some((negative, magnitude, overflowed))
}

/// `None` if it does not fit.
pub fn parse_u64(text: &[u8]) -> Option<u64> {
    parse_integer(text).filter(|number| !number.negative && !number.overflowed).map(|number| number.magnitude)
}

/// `None` if it does not fit.
pub fn parse_i64(text: &[u8]) -> Option<i64> {
    let number = parse_integer(text).filter(|number| !number.overflowed)?;
    if number.negative { 0i64.checked_sub_unsigned(number.magnitude) } else { number.magnitude.try_into().ok() }
}

pub fn parse_f64(text: &[u8]) -> Option<f64> {
    fast_float2::parse(text).ok()
}

pub fn parse_f32(text: &[u8]) -> Option<f32> {
    fast_float2::parse(text).ok()
}

/// The unscaled value, if it has at most `precision` digits, and whether digits past the scale were cut off.
pub fn parse_decimal(text: &[u8], precision: u8, scale: u8) -> Option<(I256, bool)> {
    let (negative, text) = split_sign(text);
    let (mantissa, exponent) = match text.iter().position(|byte| byte | 0x20 == b'e') {
        Some(at) => (&text[..at], parse_i64(&text[at + 1..])?.clamp(-1 << 32, 1 << 32)),
        None => (text, 0),
    };
    let point = mantissa.iter().position(|&byte| byte == b'.');
    let (whole, fraction) = point.map_or((mantissa, &[][..]), |at| (&mantissa[..at], &mantissa[at + 1..]));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut unscaled = Digits::default();
    let mut wanted = whole.len() as i64 + exponent + i64::from(scale);
    let mut truncated = false;
    for byte in whole.iter().chain(fraction) {
        let digit = Some(byte.wrapping_sub(b'0')).filter(|digit| *digit <= 9)?;
        if wanted > 0 {
            unscaled.push(digit, precision)?;
        } else {
            truncated |= digit != 0;
        }
        wanted -= 1;
    }
    for _ in 0..wanted.min(i64::from(precision) + 1) {
        unscaled.push(0, precision)?;
    }
    let value = if unscaled.count <= 18 { I256::from(unscaled.narrow) } else { unscaled.wide };
    Some((if negative { -value } else { value }, truncated))
}

/// A number that stays in 64 bits for as long as it can.
#[derive(Default)]
struct Digits {
    count: u8,
    narrow: u64,
    wide: I256,
}

impl Digits {
    #[inline]
    fn push(&mut self, digit: u8, most: u8) -> Option<()> {
        self.count += u8::from(self.count > 0 || digit > 0);
        match self.count {
            count if count > most => return None,
            ..=18 => self.narrow = self.narrow * 10 + u64::from(digit),
            19 => self.wide = I256::from(self.narrow * 10 + u64::from(digit)),
            _ => self.wide = self.wide * 10 + I256::from(digit),
        }
        Some(())
    }
}

pub fn parse_bool(text: &[u8]) -> Option<bool> {
    let is_in = |words: &[&str]| words.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(text));
    let is_true = is_in(&["true", "1", "t", "y", "yes", "on", "enable", "enabled"]);
    (is_true || is_in(&["false", "0", "f", "n", "no", "off", "disable", "disabled"])).then_some(is_true)
}
