//! Filling in templates: `format` and `printf`.

use headrace_columns::{DataType, Result, Value, bail, error};

use super::reshape::as_texts;
use super::utf8;
use crate::Registry;
use crate::framework::Kernel;
use crate::framework::rowwise::{Out, Row, each_row};

pub(super) fn register(registry: &mut Registry) {
    registry
        .function("format", 2.., |call| {
            call.coerce("s_")?;
            let types = call.types();
            let kernel =
                Kernel::new(move |args, rows| each_row(&DataType::String, &as_texts(&types, args), rows, &mut format));
            call.finish(DataType::String, kernel.sees_constants())
        })
        .doc("Puts the arguments in place of {} or {0}, {1} and so on.", "format('{} of {}', 1, 'a')");
    registry
        .function("printf", 1.., |call| {
            call.coerce("s_")?;
            if !call.types().iter().all(|data_type| data_type.is_native_number() || data_type.is_string()) {
                return Err(call.illegal_types());
            }
            call.by_row(DataType::String, printf)
        })
        .doc("Formats as C's printf does.", "printf('%05.1f %s', 2.5, 'a')");
}

fn format(row: &Row<'_>, out: &mut Out) -> Result<()> {
    let mut template = row.text(0);
    let mut next = 0;
    let mut is_numbered = None;
    let malformed = || error!(BAD_ARGUMENTS, "A template has an unmatched brace, or mixes {{}} with {{0}}");
    loop {
        template = match template {
            [b'{', b'{', rest @ ..] | [b'}', b'}', rest @ ..] => out.write(&template[..1]).map(|()| rest)?,
            [b'{', rest @ ..] => {
                let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
                if rest.get(digits) != Some(&b'}') || *is_numbered.get_or_insert(digits > 0) != (digits > 0) {
                    return Err(malformed());
                }
                let position = if digits > 0 { number(&mut &rest[..digits]) } else { next };
                next += 1;
                let missing = || error!(BAD_ARGUMENTS, "A template names more arguments than there are");
                out.write(row.optional_text(position.saturating_add(1)).ok_or_else(missing)?)?;
                &rest[digits + 1..]
            }
            [b'}', ..] => return Err(malformed()),
            [_, rest @ ..] => out.write(&template[..1]).map(|()| rest)?,
            [] => return Ok(()),
        }
    }
}

fn take<'a>(text: &mut &'a [u8], wanted: &[u8]) -> &'a [u8] {
    text.split_off(..text.iter().take_while(|byte| wanted.contains(byte)).count()).unwrap_or_default()
}

fn number(text: &mut &[u8]) -> usize {
    take(text, b"0123456789")
        .iter()
        .fold(0, |number: usize, digit| number.saturating_mul(10).saturating_add(usize::from(digit - b'0')))
}

fn printf(row: &Row<'_>, out: &mut Out) -> Result<()> {
    const MAX_WIDTH: usize = 10_000;
    let mut template = row.text(0);
    let mut args = row.args[1..].iter();
    while let Some(&byte) = template.split_off_first() {
        if byte != b'%' || template.first() == Some(&b'%') {
            template = &template[usize::from(byte == b'%')..];
            out.bytes().push(byte);
            continue;
        }
        let flags = take(&mut template, b"-+ #0");
        let width = number(&mut template);
        let precision = (!take(&mut template, b".").is_empty()).then(|| number(&mut template));
        take(&mut template, b"hlLjzt");
        let Some(value) = args.next().map(|arg| arg.value(row.number)) else {
            bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The template of printf needs more arguments");
        };
        let letter = if width.max(precision.unwrap_or(0)) <= MAX_WIDTH { template.split_off_first() } else { None };
        let Some((sign, body)) = letter.and_then(|&letter| convert(&value, letter, flags, precision)) else {
            bail!(BAD_ARGUMENTS, "A conversion in the template of printf does not suit its argument");
        };
        let padding = width.saturating_sub(sign.len() + utf8::count(&body));
        let spaces = &b" ".repeat(padding)[..];
        let zeros = &b"0".repeat(padding)[..];
        let pieces = match () {
            _ if flags.contains(&b'-') => [sign.as_bytes(), &body, spaces],
            _ if flags.contains(&b'0') && value.as_f64().is_some_and(f64::is_finite) => [sign.as_bytes(), zeros, &body],
            _ => [spaces, sign.as_bytes(), &body],
        };
        out.write(&pieces.concat())?;
    }
    if args.len() > 0 {
        bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The template of printf leaves arguments unused");
    }
    Ok(())
}

/// The sign with any prefix, and the rest.
fn convert(value: &Value, letter: u8, flags: &[u8], precision: Option<usize>) -> Option<(String, Vec<u8>)> {
    let (prefix, digits) = match (letter.to_ascii_lowercase(), value) {
        (b's', Value::String(text)) => {
            return Some((String::new(), text[..text.len().min(precision.unwrap_or(usize::MAX))].to_vec()));
        }
        (b'c', _) => return Some((String::new(), vec![value.as_i128()? as u8])),
        (b'd' | b'i' | b'u', _) => ("", format!("{:0>1$}", value.as_i128()?.unsigned_abs(), precision.unwrap_or(0))),
        (b'x', _) => ("0x", format!("{:01$x}", value.as_i128()? as u64, precision.unwrap_or(0))),
        (b'o', _) => ("0", format!("{:01$o}", value.as_i128()? as u64, precision.unwrap_or(0))),
        (style @ (b'f' | b'e' | b'g'), Value::Float(number)) => {
            ("", float(number.abs(), style, precision.unwrap_or(6)))
        }
        _ => return None,
    };
    let sign = match () {
        _ if !prefix.is_empty() && flags.contains(&b'#') => prefix,
        _ if !prefix.is_empty() => "",
        _ if value.as_f64()?.is_sign_negative() => "-",
        _ if flags.contains(&b'+') => "+",
        _ if flags.contains(&b' ') => " ",
        _ => "",
    };
    let cased = |text: &str| if letter.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text.into() };
    Some((cased(sign), cased(&digits).into_bytes()))
}

fn float(number: f64, style: u8, precision: usize) -> String {
    if style == b'f' || !number.is_finite() {
        return format!("{number:.precision$}").to_ascii_lowercase();
    }
    let decimals = if style == b'g' { precision.saturating_sub(1) } else { precision };
    let scientific = format!("{number:.decimals$e}");
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
    let exponent: i32 = exponent.parse().unwrap_or(0);
    let trimmed = |text: &str| -> String {
        if style == b'g' && text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.into()
    };
    if style == b'g' && (-4..=decimals as i32).contains(&exponent) {
        return trimmed(&format!("{number:.*}", (decimals as i32 - exponent) as usize));
    }
    format!("{}e{exponent:+03}", trimmed(mantissa))
}
