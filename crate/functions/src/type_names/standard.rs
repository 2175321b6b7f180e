//! The names of types in the standard dialect. ClickHouse's exact spellings keep their meaning there.

use headrace_columns::{DataType, DecimalType, IntervalKind, Result};
use headrace_sql::ast::{Literal, TypeArg, TypeName};

use super::{Arguments, SIMPLE_TYPES};

/// What the standard dialect adds or reads otherwise, in any letter case.
const STANDARD_TYPES: &[(&str, DataType)] = &[
    ("logical", DataType::Bool),
    ("int2,short", DataType::Int16),
    ("int4", DataType::Int32),
    ("int8,long", DataType::Int64),
    ("hugeint", DataType::Int128),
    ("utinyint", DataType::UInt8),
    ("usmallint", DataType::UInt16),
    ("uinteger", DataType::UInt32),
    ("ubigint", DataType::UInt64),
    ("uhugeint", DataType::UInt128),
    ("float4", DataType::Float32),
    ("float,float8", DataType::Float64),
    ("string,bpchar", DataType::String),
    ("uuid", DataType::Uuid),
    ("date", DataType::Date32),
    ("time", DataType::TimeOfDay),
    ("interval", DataType::Interval(IntervalKind::Microsecond)),
];

/// What NUMERIC is where it names no precision.
pub(crate) const ANY_NUMERIC: DecimalType = DecimalType { precision: 38, scale: 10 };

/// Whether it is spelled as other databases do, such as `INTEGER` or `text`, rather than as ClickHouse does.
/// `UUID`, `JSON` and `Time`, which all spell alike, count as standard.
pub fn is_standard_type_name(name: &TypeName) -> bool {
    const OWN: [&str; 14] = [
        "Dynamic",
        "Variant",
        "Nullable",
        "LowCardinality",
        "Array",
        "Map",
        "Tuple",
        "Nested",
        "FixedString",
        "AggregateFunction",
        "SimpleAggregateFunction",
        "Decimal",
        "DateTime",
        "Enum",
    ];
    let name = name.name.as_str();
    let family = name.trim_end_matches(|last: char| last.is_ascii_digit());
    let is_interval = name.strip_prefix("Interval").is_some_and(|unit| !unit.is_empty());
    let is_geometry = name == "Geometry" || DataType::GEOMETRIES.iter().any(|shape| shape.0 == name);
    let is_simple = matches!(name, "Time64" | "TimeOfDay") || SIMPLE_TYPES.iter().any(|simple| simple.0 == name);
    matches!(name, "UUID" | "Time") || !(is_simple || is_geometry || is_interval || OWN.contains(&family))
}

/// None where the name means the same in both dialects.
pub(super) fn standard_type(args: &Arguments<'_>) -> Result<Option<DataType>> {
    let name = args.name;
    let zone = &args.settings.session_timezone;
    if let ("Array", [TypeArg::Type(element)]) = (name.name.as_str(), &name.args[..])
        && is_standard_type_name(element)
        && element.name != "UUID"
    {
        return Ok(Some(DataType::array(args.data_type(0)?.make_nullable())));
    }
    if !is_standard_type_name(name) {
        return Ok(None);
    }
    let lowercase = name.name.to_ascii_lowercase();
    let digits = || args.at_most(1)?.number_or(0, 6).map(|digits| digits.min(9) as u8);
    let names_zone = name.args.iter().any(|arg| matches!(arg, TypeArg::Literal(Literal::String(_))));
    Ok(Some(match lowercase.as_str() {
        "timestamp" | "datetime" if !names_zone => DataType::DateTime64(digits()?, zone.clone()),
        "timestamptz" => DataType::DateTime64(digits()?, zone.with_explicit(true)),
        "numeric" | "decimal" | "dec" if name.args.is_empty() => DataType::Decimal(ANY_NUMERIC),

        "float" if matches!(args.number(0), Ok(..=24)) => DataType::Float32,
        other => {
            let known = STANDARD_TYPES.iter().find(|(names, _)| names.split(',').any(|name| name == other));
            return Ok(known.map(|known| known.1.clone()));
        }
    }))
}
