//! The values of number tokens, and of strings that are written in digits.

use headrace_columns::text::parse_f64;

use crate::ast::Literal;

pub(crate) fn number(text: &str, negative: bool) -> Option<Literal> {
    let text = text.replace('_', "").to_ascii_lowercase();
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0b", digits)) => (digits, 2),
        _ => (text.as_str(), 10),
    };
    match u64::from_str_radix(digits, radix) {
        Ok(value) if !negative || value == 0 => return Some(Literal::UInt(value)),
        Ok(value) if value <= 1 << 63 => return Some(Literal::Int((value as i64).wrapping_neg())),
        _ => {}
    }
    let value = match radix {
        10 => parse_f64(digits.as_bytes())?,
        _ => float_in_radix(digits, radix)?,
    };
    Some(Literal::Float(if negative { -value } else { value }))
}

/// Turns a float into a [`Literal::Decimal`] that keeps the digits of `text`. One that prints with an exponent or a
/// last point stays a float.
pub(crate) fn with_digits(number: Literal, text: &str) -> Literal {
    let Literal::Float(value) = number else { return number };
    let text = text.replace('_', "");
    let digits = match text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        true => {
            let zero = if text.starts_with('.') { "0" } else { "" };
            format!("{}{zero}{text}", if value.is_sign_negative() { "-" } else { "" })
        }
        false => number.to_string(),
    };
    if digits.ends_with('.') || digits.contains(char::is_alphabetic) { number } else { Literal::Decimal(value, digits) }
}

fn float_in_radix(text: &str, radix: u32) -> Option<f64> {
    let (mantissa, exponent) = text.split_once('p').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut value = 0.0;
    for digit in whole.chars().chain(fraction.chars()) {
        value = value * f64::from(radix) + f64::from(digit.to_digit(radix)?);
    }
    let exponent = parse_f64(exponent.as_bytes())? - fraction.len() as f64 * f64::from(radix.ilog2());
    Some(value * exponent.exp2())
}

/// The bytes of `x'4142'` or `b'01000001'`. An incomplete first byte is padded with zeros.
pub(crate) fn bytes_in_radix(digits: &str, radix: u32) -> Option<Vec<u8>> {
    let per_byte = (8 / radix.ilog2()) as usize;
    let byte = |digits: &[u8]| {
        digits.iter().try_fold(0, |byte, &digit| Some(byte * radix + char::from(digit).to_digit(radix)?))
    };
    digits.as_bytes().rchunks(per_byte).rev().map(|digits| byte(digits).map(|byte| byte as u8)).collect()
}
