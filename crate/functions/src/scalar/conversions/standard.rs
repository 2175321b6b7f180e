//! The casts of standard SQL in which the spelling of the type counts, and not only the type.

use headrace_columns::text::{Interval, parse_date_time};
use headrace_columns::time::TimeZone;
use headrace_columns::{DataType, DecimalType, IntervalKind, Result, StringColumn, Value, bail};

use super::try_cast;
use crate::Expr;
use crate::calendar::is_interval;
use crate::casts::best_effort::Guesser;
use crate::framework::{Call, Kernel};
use crate::scalar::dates::interval_of_text;
use crate::type_names::{ANY_NUMERIC, is_standard_type_name};

/// The whole cast, or None after any change to the value or the target that the plain cast needs.
pub(super) fn standard_cast(call: &mut Call<'_>, target: &mut DataType) -> Result<Option<Expr>> {
    let from = call.args[0].exact().data_type().base().clone();
    let name = call.constant_string(1)?;
    let is_standard = headrace_sql::parse_data_type(&name).is_ok_and(|name| is_standard_type_name(&name));
    let session = &call.settings().session_timezone;
    match &*target {
        _ if is_standard && target.is_number() && (from.is_temporal() || is_interval(&from)) => {
            bail!(
                CANNOT_CONVERT_TYPE,
                "There is no conversion from {from} to {name}. EXTRACT(EPOCH FROM …) gives seconds"
            )
        }
        DataType::DateTime64(scale, zone)
            if is_standard
                && !name.to_ascii_uppercase().contains("TZ")
                && zone.name() == session.name()
                && from.is_temporal() =>
        {
            *target = DataType::DateTime64(*scale, session.clone());
        }
        DataType::Nullable(inner) if from.is_string() && inner.number_kind().is_some() => {
            return try_cast(call, target).map(Some);
        }
        DataType::Interval(_) if name.eq_ignore_ascii_case("interval") => {
            if is_interval(&from) {
                return Ok(Some(call.args[0].clone()));
            }
            if let Some(text) = call.args[0].constant_value().as_ref().and_then(Value::as_str) {
                return interval_of_text(text).map(Some);
            }
            if from.is_string() && names_months(&call.args[0]) {
                *target = DataType::Interval(IntervalKind::Month);
            }
        }
        // A TIMESTAMP is what a wall clock shows, wherever that hangs.
        DataType::DateTime64(_, zone) if from.is_string() && !zone.is_explicit() && is_standard => {
            let kernel = Kernel::new(|args, _| {
                Ok(args[0].as_strings().iter().map(without_offset).collect::<StringColumn>().into())
            });
            let text = call.args[0].retyped(call.type_of(0).plain());
            call.args[0] = Expr::call("withoutOffset", vec![text], DataType::String, kernel)?;
        }
        // A NUMERIC without a precision takes an exact number as it is.
        DataType::Decimal(ANY_NUMERIC) if !name.contains('(') && from.is_number() && !from.is_float() => {
            let scale = from.as_decimal().map_or(0, |decimal| decimal.scale);
            let width = from.number_kind().map_or(16, |kind| kind.width().max(16));
            *target = DataType::Decimal(DecimalType::of_width(width, scale.into())?);
        }
        _ => {}
    }
    Ok(None)
}

/// `2024-03-01 10:00+02` without its `+02`.
fn without_offset(text: &[u8]) -> &[u8] {
    let colon = if text.get(4) == Some(&b'-') { text.iter().position(|&byte| byte == b':') } else { None };
    let time = colon.unwrap_or(text.len());
    let Some(offset) = text[time..].iter().position(|byte| b"+-ZGU".contains(byte)) else { return text };
    let guesser = Guesser { zone: TimeZone::utc(), month_first: None, today: None };
    let is_time = parse_date_time(text, &guesser.zone).is_some() || guesser.read(text).is_some();
    if is_time { &text[..time + offset] } else { text }
}

/// Whether a text is put together as in `n || ' months'`. No one type holds both months and days.
fn names_months(text: &Expr) -> bool {
    let mut found = false;
    text.walk(&mut |part| {
        let unit = part.constant_value().and_then(|value| Some([b"1", value.as_bytes()?].concat()));
        found |= unit.and_then(|text| Interval::parse(&text)).is_some_and(|interval| interval.months != 0);
        true
    });
    found
}
