//! Reading the text of a Dynamic or a Variant, whose type is found from the text itself.

use super::parser::{ParseQuoted, eat, parser, quoted_parser, take_quoted};
use super::{parse_f64, parse_i64, parse_u64};
use crate::dynamic::{pack_row, tag_of};
use crate::json::temporal_type;
use crate::time::TimeZone;
use crate::{ColumnBuilder, CompactSort, DataType, common_type};

/// The order in which a Variant's members are tried on a text: the more particular ones first.
pub(crate) fn by_parsing_priority(members: &[DataType]) -> Vec<&DataType> {
    let rank = |member: &DataType| match member.base() {
        DataType::String => 9,
        DataType::FixedString(_) => 8,
        DataType::Bool => 7,
        DataType::DateTime64(..) | DataType::Time64(_) => 6,
        base if base.is_temporal() || base.time_scale().is_some() => 4 + u8::from(!base.is_date()),
        base if base.is_float() => 3,
        DataType::Decimal(_) => 2,
        base => u8::from(base.is_integer()),
    };
    let mut ordered: Vec<&DataType> = members.iter().collect();
    ordered.compact_sort_by_key(|member| {
        (
            rank(member),
            member
                .number_kind()
                .map(|kind| (kind.is_float(), (kind.width() as i8) * if kind.is_float() { -1 } else { 1 })),
        )
    });
    ordered
}

const MAX_DEPTH: usize = 32;

fn word_type(word: &[u8]) -> Option<DataType> {
    Some(match word {
        b"true" | b"false" => DataType::Bool,
        _ if word.eq_ignore_ascii_case(b"NULL") => DataType::null(),
        // As a number it would lose its leading zeros.
        [b'0', b'0'..=b'9', ..] => return None,
        _ if parse_i64(word).is_some() => DataType::Int64,
        _ if parse_u64(word).is_some() => DataType::UInt64,
        _ if word.iter().all(|byte| byte.is_ascii_digit() || *byte == b'-') => return None,
        _ => parse_f64(word).map(|_| DataType::Float64)?,
    })
}

fn text_type(text: &[u8]) -> DataType {
    temporal_type(text, &TimeZone::utc()).unwrap_or(DataType::String)
}

fn common(types: &[DataType]) -> DataType {
    let all = |test: fn(&DataType) -> bool| {
        types.iter().map(DataType::base).all(|data_type| test(data_type) || *data_type == DataType::Nothing)
    };
    let like = |data_type: DataType| {
        if types.iter().any(DataType::is_nullable) { data_type.make_nullable() } else { data_type }
    };
    match common_type(types) {
        Ok(common) if !types.contains(&DataType::Bool) || all(|data_type| *data_type == DataType::Bool) => common,
        _ if all(|data_type| matches!(data_type, DataType::Int64 | DataType::Float64)) => like(DataType::Float64),
        _ if all(|data_type| data_type.is_temporal() || data_type.is_string()) => like(DataType::String),
        _ => DataType::dynamic(),
    }
}

/// The type of the value at the start of the text, as it is written inside an array. It moves past the value.
fn quoted_type(text: &mut &[u8], depth: usize) -> Option<DataType> {
    *text = text.trim_ascii_start();
    if depth >= MAX_DEPTH {
        return None;
    }
    let first = *text.first()?;
    let close = match first {
        b'[' => b']',
        b'(' => b')',
        b'{' => b'}',
        b'\'' => return take_quoted(text).map(text_type),
        _ => {
            let length = text.iter().position(|byte| b",:)]} \t\r\n".contains(byte)).unwrap_or(text.len());
            return word_type(text.split_off(..length)?);
        }
    };
    eat(text, first)?;
    let mut keys = Vec::new();
    let mut items = Vec::new();
    while eat(text, close).is_none() {
        if first == b'{' {
            keys.push(quoted_type(text, depth + 1).filter(|key| !key.is_nullable())?);
            eat(text, b':')?;
        }
        items.push(quoted_type(text, depth + 1)?);
        if eat(text, b',').is_none() {
            eat(text, close)?;
            break;
        }
    }
    Some(match first {
        b'[' => DataType::array(common(&items)),
        b'(' => DataType::tuple(items),
        _ => DataType::map(common(&keys), common(&items)),
    })
}

/// Replaces Nothing with String, where no value showed a type, as for the elements of an empty array.
fn without_nothing(data_type: &DataType) -> DataType {
    if *data_type == DataType::Nothing { DataType::String } else { data_type.map_children(&without_nothing) }
}

fn push_as(
    data_type: &DataType,
    parse: impl FnOnce(&mut ColumnBuilder) -> Option<()>,
    builder: &mut ColumnBuilder,
) -> Option<()> {
    let mut value = ColumnBuilder::new(data_type);
    parse(&mut value)?;
    pack_row(&tag_of(data_type), &value.finish(), 0, &mut builder.strings().bytes);
    builder.strings().end_row();
    Some(())
}

/// Appends a whole text to the strings of a Dynamic or a Variant.
pub(super) fn parse(data_type: &DataType, text: &[u8], builder: &mut ColumnBuilder) -> Option<()> {
    let mut attempt = |data_type: &DataType| push_as(data_type, |value| parser(data_type, true)(text, value), builder);
    if let Some(members) = data_type.as_variant() {
        return by_parsing_priority(members).into_iter().find_map(attempt);
    }
    let mut rest = text;
    let found = quoted_type(&mut rest, 0)
        .filter(|data_type| rest.is_empty() && !data_type.is_null() && !text.starts_with(b"'"));
    attempt(&found.map_or_else(|| text_type(text), |data_type| without_nothing(&data_type)))
        .or_else(|| attempt(&DataType::String))
}

pub(super) fn quoted(data_type: DataType) -> ParseQuoted {
    Box::new(move |text, builder| {
        let mut attempt = |data_type: &DataType| {
            let mut rest = *text;
            push_as(data_type, |value| quoted_parser(data_type, true)(&mut rest, value), builder).map(|()| rest)
        };
        *text = match data_type.as_variant() {
            Some(members) => by_parsing_priority(members).into_iter().find_map(attempt)?,
            None => attempt(&without_nothing(&quoted_type(&mut { *text }, 0)?))?,
        };
        Some(())
    })
}
