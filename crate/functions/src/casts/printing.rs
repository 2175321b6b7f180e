//! Conversions to strings.

use headrace_columns::text::{Style, TextWriter};
use headrace_columns::{Column, DataType, DecimalType, StringBuilder, text};

use super::kernel::CastKernel;
use crate::calendar::{intervals_of, is_interval};

pub(super) fn to_text(from: &DataType) -> CastKernel {
    let from = from.clone();
    CastKernel::total(move |column| {
        let writer = TextWriter::new(&from, column, Style::Raw);
        let mut texts = StringBuilder::with_capacity(column.len(), 8 * column.len());
        for row in 0..column.len() {
            writer.write(row, &mut texts.bytes);
            texts.end_row();
        }
        texts.into()
    })
}

/// As PostgreSQL and DuckDB print: a decimal has all the digits of its scale, a time no trailing zeros, and an interval
/// its units.
pub(super) fn to_standard_text(from: &DataType) -> CastKernel {
    let from = from.clone();
    if is_interval(&from) {
        return CastKernel::total(move |column| {
            let mut texts = StringBuilder::with_capacity(column.len(), 8 * column.len());
            for interval in intervals_of(column, &from) {
                interval.write(&mut texts.bytes);
                texts.end_row();
            }
            texts.into()
        });
    }
    if !matches!(from, DataType::Decimal(_) | DataType::DateTime64(..)) && !from.is_float() {
        return to_text(&from);
    }
    CastKernel::total(move |column| {
        let writer = TextWriter::new(&from, column, Style::Raw);
        let mut texts = StringBuilder::with_capacity(column.len(), 8 * column.len());
        let mut text = Vec::new();
        for row in 0..column.len() {
            text.clear();
            writer.write(row, &mut text);
            restyle(&from, column, row, &mut text);
            texts.push(&text);
        }
        texts.into()
    })
}

fn restyle(from: &DataType, column: &Column, row: usize, text: &mut Vec<u8>) {
    let point = text.iter().position(|&byte| byte == b'.');
    match from {
        DataType::Decimal(DecimalType { scale: 0, .. }) => {}
        DataType::Decimal(decimal) => {
            let end = point.unwrap_or(text.len()) + 1 + usize::from(decimal.scale);
            text.extend(point.is_none().then_some(b'.'));
            text.resize(end, b'0');
        }
        DataType::DateTime64(scale, zone) => {
            while point.is_some_and(|point| text.len() > point) && matches!(text.last(), Some(b'0' | b'.')) {
                text.pop();
            }
            // This is what TIMESTAMP WITH TIME ZONE names.
            if *scale == 6 && zone.is_explicit() {
                let minutes = zone.offset_at(column.as_slice::<i64>()[row].div_euclid(1_000_000)) / 60;
                text.extend(format!("{}{:02}", if minutes < 0 { '-' } else { '+' }, minutes.abs() / 60).bytes());
                if minutes % 60 != 0 {
                    text.extend(format!(":{:02}", minutes.abs() % 60).bytes());
                }
            }
        }
        _ => {
            let value = text::parse_f64(text).unwrap_or_default();
            if value.is_finite() && value != 0.0 && !(1e-4..1e16).contains(&value.abs()) {
                *text = scientific(text);
            }
        }
    }
}

/// `0.00001` as `1e-05`.
fn scientific(text: &[u8]) -> Vec<u8> {
    let mut parts = text.split(|&byte| byte == b'e');
    let mantissa = parts.next().unwrap_or_default();
    let exponent = parts.next().and_then(text::parse_i64);
    let whole = mantissa.iter().take_while(|&&byte| byte != b'.').filter(|byte| byte.is_ascii_digit()).count();
    let digits: String = mantissa.iter().filter(|byte| byte.is_ascii_digit()).map(|&byte| char::from(byte)).collect();
    let zeros = digits.len() - digits.trim_start_matches('0').len();
    let exponent = exponent.unwrap_or(0) + whole as i64 - 1 - zeros as i64;
    let (first, rest) = digits.trim_matches('0').split_at(1);
    let sign = if text[0] == b'-' { "-" } else { "" };
    let point = if rest.is_empty() { "" } else { "." };
    format!("{sign}{first}{point}{rest}e{exponent:+03}").into_bytes()
}
