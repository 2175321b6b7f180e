//! The names of types, as ClickHouse prints them.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};

use crate::{DataType, EnumType, Value};

fn quote(text: &str, mark: char) -> String {
    let mut quoted = String::from(mark);
    for character in text.chars() {
        match character {
            '\n' => quoted.push_str("\\n"),
            '\t' => quoted.push_str("\\t"),
            '\r' => quoted.push_str("\\r"),
            '\0' => quoted.push_str("\\0"),
            '\x08' => quoted.push_str("\\b"),
            '\x0c' => quoted.push_str("\\f"),
            _ if character == '\\' || character == mark => quoted.extend(['\\', character]),
            _ => quoted.push(character),
        }
    }
    quoted.push(mark);
    quoted
}

/// The text as an SQL string literal.
pub fn quote_string(text: &str) -> String {
    quote(text, '\'')
}

/// The name in backticks, unless it is a plain word.
pub fn quote_identifier(name: &str) -> Cow<'_, str> {
    let is_word = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_reserved = ["null", "distinct", "all", "table", "select", "from", "values"]
        .iter()
        .any(|word| name.eq_ignore_ascii_case(word));
    if is_word && !is_reserved { name.into() } else { quote(name, '`').into() }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn enum_entries(entries: &EnumType) -> String {
    list(entries.entries().iter().map(|(name, number)| format!("{} = {number}", quote_string(name))))
}

fn parameter(value: &Value) -> String {
    match value {
        Value::Null => "NULL".into(),
        Value::UInt(number) => number.to_string(),
        Value::Int(number) => number.to_string(),
        Value::WideUInt(number) => number.to_string(),
        Value::WideInt(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        Value::String(bytes) => quote_string(&String::from_utf8_lossy(bytes)),
        Value::Array(items) => format!("[{}]", list(items.iter().map(parameter))),
        Value::Tuple(items) => format!("({})", list(items.iter().map(parameter))),
    }
}

impl Display for DataType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        use DataType::*;
        match self {
            Nothing | Bool | UInt8 | UInt16 | UInt32 | UInt64 | UInt128 | UInt256 | Int8 | Int16 | Int32 | Int64
            | Int128 | Int256 | BFloat16 | Float32 | Float64 | Time | String | Date | Date32 | IPv4 | IPv6 => {
                write!(f, "{self:?}")
            }
            Uuid => f.write_str("UUID"),
            Decimal(decimal) => write!(f, "Decimal({}, {})", decimal.precision, decimal.scale),
            FixedString(length) => write!(f, "FixedString({length})"),
            DateTime(zone) if zone.is_explicit() => write!(f, "DateTime({})", quote_string(zone.name())),
            DateTime(_) => f.write_str("DateTime"),
            DateTime64(scale, zone) if zone.is_explicit() => {
                write!(f, "DateTime64({scale}, {})", quote_string(zone.name()))
            }
            DateTime64(scale, _) => write!(f, "DateTime64({scale})"),
            TimeOfDay => f.write_str("Time64(6)"),
            Time64(scale) => write!(f, "Time64({scale})"),
            Dynamic(DataType::DEFAULT_MAX_TYPES) => f.write_str("Dynamic"),
            Dynamic(max_types) => write!(f, "Dynamic(max_types={max_types})"),
            Variant(members)
                if members.iter().filter_map(DataType::geometry_name).count() == DataType::GEOMETRIES.len()
                    && members.len() == DataType::GEOMETRIES.len() =>
            {
                f.write_str("Geometry")
            }
            Variant(members) => write!(f, "Variant({})", list(members.iter().map(DataType::to_string))),
            Json(json) => json.fmt(f),
            Array(_) | Tuple(_) if let Some(name) = self.geometry_name() => f.write_str(name),
            Nullable(inner) if inner.is_dynamic() => inner.fmt(f),
            Interval(kind) => write!(f, "Interval{}", kind.name()),
            Enum8(entries) => write!(f, "Enum8({})", enum_entries(entries)),
            Enum16(entries) => write!(f, "Enum16({})", enum_entries(entries)),
            Nullable(inner) => write!(f, "Nullable({inner})"),
            LowCardinality(inner) => write!(f, "LowCardinality({inner})"),
            Array(element) => write!(f, "Array({element})"),
            Map(map) => write!(f, "Map({}, {})", map.key, map.value),
            Tuple(tuple) => {
                let elements = tuple.elements.iter().enumerate().map(|(position, element)| match &tuple.names {
                    Some(names) => format!("{} {element}", quote_identifier(&names[position])),
                    None => element.to_string(),
                });
                write!(f, "Tuple({})", list(elements))
            }
            AggregateFunction(function) => {
                write!(f, "AggregateFunction({}", function.name)?;
                if !function.parameters.is_empty() {
                    write!(f, "({})", list(function.parameters.iter().map(parameter)))?;
                }
                function.arguments.iter().try_for_each(|argument| write!(f, ", {argument}"))?;
                f.write_str(")")
            }
        }
    }
}
