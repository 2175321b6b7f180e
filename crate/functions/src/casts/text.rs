//! Conversions from strings.

use headrace_columns::text::{Strictness, TextParser, parse_date_time};
use headrace_columns::{DataType, StringColumn, Value};

use super::Mode;
use super::best_effort::Guesser;
use super::kernel::{CastKernel, Rules, parse_rows};
use crate::calendar::ticks_of;

pub(crate) fn without_padding(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

pub(super) fn from_text(rules: Rules<'_>, from: &DataType, to: &DataType) -> Option<CastKernel> {
    use DataType::*;
    let unpad =
        || CastKernel::total(|column| column.as_strings().iter().map(without_padding).collect::<StringColumn>().into());
    Some(match (from, to) {
        (_, AggregateFunction(_)) => return None,
        (FixedString(_), String) => unpad(),
        (FixedString(16), IPv6) => CastKernel::total(|column| {
            column.as_strings().iter().map(|bytes| u128::from_be_bytes(bytes.try_into().unwrap_or_default())).collect()
        }),
        (FixedString(_), _) => unpad().then(parse(rules, to)),
        _ => parse(rules, to),
    })
}

fn parse(rules: Rules<'_>, to: &DataType) -> CastKernel {
    if rules.mode.is_checked()
        && (to.is_number() || to.is_temporal() || matches!(to, DataType::Interval(_) | DataType::TimeOfDay))
    {
        return super::standard_text::parse(rules, to);
    }
    let is_exact = rules.mode >= Mode::Inserted
        || (rules.mode == Mode::Accurate && to.is_integer())
        || (rules.mode.is_checked()
            && to.contains(&DataType::is_integer)
            && !to.contains(&|part| part.as_decimal().is_some()));
    let parser = TextParser::new(to, if is_exact { Strictness::Exact } else { Strictness::Cast });
    let code = parser.error(b"").code();
    let to = to.clone();
    let dialect = rules.settings.cast_string_to_date_time_mode.as_str();
    if !is_exact
        && dialect != "basic"
        && let Some(zone) = to.time_zone()
    {
        let guesser = Guesser { zone: zone.clone(), month_first: Some(dialect == "best_effort_us"), today: None };
        return CastKernel::new(Some(code), move |column| {
            parse_rows(column, &to, &|text, builder| {
                let time = match parse_date_time(text, &guesser.zone) {
                    Some((seconds, nanoseconds, true)) if text.get(4) == Some(&b'-') => Some((seconds, nanoseconds)),
                    // A number that is no date in any form is still a timestamp.
                    plain => guesser.read(text).or(plain.filter(|time| time.2).map(|time| (time.0, time.1))),
                };
                let ticks = time.and_then(|(seconds, nanoseconds)| ticks_of(seconds, nanoseconds, &to));
                ticks.map(|ticks| builder.push_value(&Value::Int(ticks))).is_some()
            })
        });
    }
    CastKernel::new(Some(code), move |column| parse_rows(column, &to, &|text, builder| parser.try_parse(text, builder)))
}
