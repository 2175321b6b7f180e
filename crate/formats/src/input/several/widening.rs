//! The type that holds the values of two columns of one name, and conversions that change no value.

use headrace_columns::time::TimeZone;
use headrace_columns::{Column, DataType, JsonType, Result, Settings, TupleType, Value, common_type, error};
use headrace_functions::cast_inserted;

/// The type that holds the values of both. Where only String would, that part keeps its type in `current`.
pub fn wider_type(current: &DataType, other: &DataType) -> DataType {
    combined(current, other, false)
}

/// Like [`wider_type`], but a part for which only String holds both becomes String.
pub(super) fn wider_type_or_text(a: &DataType, b: &DataType) -> DataType {
    combined(a, b, true)
}

/// Replaces Nothing, the type of what no file had a value for, with String.
pub fn text_for_blanks(data_type: &DataType) -> DataType {
    match data_type {
        DataType::Nothing => DataType::String,
        _ => data_type.map_children(&text_for_blanks),
    }
}

fn combined(a: &DataType, b: &DataType, falls_to_text: bool) -> DataType {
    if a == b {
        return a.clone();
    }
    let inner = |a: &DataType, b: &DataType| combined(a, b, falls_to_text);
    let base = match (a.base(), b.base()) {
        (DataType::Nothing, other) | (other, DataType::Nothing) => other.clone(),
        (json @ DataType::Json(_), _) | (DataType::Tuple(_), json @ DataType::Json(_)) => json.clone(),
        (dynamic, _) if dynamic.is_dynamic() => dynamic.clone(),
        (DataType::Array(a), DataType::Array(b)) => DataType::array(inner(a, b)),
        (DataType::Map(a), DataType::Map(b)) => DataType::map(inner(&a.key, &b.key), inner(&a.value, &b.value)),
        (a @ DataType::Tuple(_), b @ DataType::Tuple(_)) if kinds_differ(a, b) => {
            JsonType::new(true, TimeZone::utc()).into()
        }
        (DataType::Tuple(a), DataType::Tuple(b)) if a.names.is_some() && b.names.is_some() => {
            tuples(a, b, falls_to_text)
        }
        (a, b) => scalars(a, b).unwrap_or_else(|| if falls_to_text { DataType::String } else { a.clone() }),
    };
    if a.is_nullable() || b.is_nullable() { base.make_nullable() } else { base }
}

/// Whether two objects have a key at which only JSON could hold the values of both.
fn kinds_differ(a: &DataType, b: &DataType) -> bool {
    let is_text = |data_type: &DataType| data_type.is_string() || data_type.is_temporal();
    match (a.base(), b.base()) {
        (DataType::Tuple(a), DataType::Tuple(b)) => {
            a.names.iter().flatten().zip(&a.elements).any(|(name, element_type)| {
                b.position_of(name).is_some_and(|at| kinds_differ(element_type, &b.elements[at]))
            })
        }
        (DataType::Array(a), DataType::Array(b)) => kinds_differ(a, b),
        (DataType::Nothing, _) | (_, DataType::Nothing) | (DataType::Map(_), DataType::Map(_)) => false,
        (a, b) => scalars(a, b).is_none() && !(is_text(a) && is_text(b)),
    }
}

/// Elements go by name, and one that only one side has may be NULL.
fn tuples(a: &TupleType, b: &TupleType, falls_to_text: bool) -> DataType {
    let added = b.names.iter().flatten().filter(|name| a.position_of(name).is_none());
    let names: Vec<String> = a.names.iter().flatten().chain(added).cloned().collect();
    let element = |tuple: &TupleType, name: &str| {
        tuple.position_of(name).map_or(DataType::null(), |at| tuple.elements[at].clone())
    };
    let elements = names.iter().map(|name| combined(&element(a, name), &element(b, name), falls_to_text)).collect();
    DataType::named_tuple(names, elements)
}

pub(super) fn is_quantity(data_type: &DataType) -> bool {
    data_type.is_number() && *data_type != DataType::Bool
}

fn scalars(a: &DataType, b: &DataType) -> Option<DataType> {
    let common = || common_type(&[a.clone(), b.clone()]).ok();
    match (a, b) {
        _ if a == b => Some(a.clone()),
        (DataType::Bool, _) | (_, DataType::Bool) => None,
        _ if !(is_quantity(a) && is_quantity(b)) => {
            if !is_quantity(a) && !is_quantity(b) {
                common()
            } else {
                None
            }
        }
        _ if a.is_float() || b.is_float() => common().or(Some(DataType::Float64)),
        _ if a.is_integer() && b.is_integer() => common().or(Some(DataType::Int128)),
        _ => common(),
    }
}

/// Fails at a value that the other type would round, cut or clamp.
pub fn cast_exactly(column: &Column, from: &DataType, to: &DataType, settings: &Settings) -> Result<Column> {
    let (from, to) = (&from.plain(), &to.plain());
    if from == to {
        return Ok(column.clone());
    }
    let cast = cast_inserted(column, from, to, 0, settings);
    if from.base() == to.base() {
        return cast;
    }
    let is_kept = |cast: &Column| {
        let original = if to.is_nullable() { from.make_nullable() } else { from.clone() };
        let back = cast_inserted(cast, to, &original, 0, settings);
        back.is_ok_and(|back| (0..column.len()).all(|row| is_same(&column.value(row), &back.value(row))))
    };
    cast.ok().filter(is_kept).ok_or_else(|| {
        error!(
            VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
            "The column would have to be {}, which would change one of its {} values. Give it a type, such as \
             String, with the option `types` of load()",
            to.base(),
            from.base()
        )
    })
}

fn is_same(a: &Value, b: &Value) -> bool {
    a == b || matches!((a, b), (Value::Float(a), Value::Float(b)) if a.is_nan() && b.is_nan())
}
