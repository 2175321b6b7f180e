//! Pieces of JSON, and expressions as JSON.

use headrace_columns::text::{sql_literal, write_json_quoted};
use headrace_columns::{DataType, Value};
use headrace_functions::{ColumnId, Expr, ExprKind};

pub(super) fn text(text: &str) -> String {
    let mut quoted = Vec::new();
    write_json_quoted(text.as_bytes(), &mut quoted);
    String::from_utf8_lossy(&quoted).into_owned()
}

pub(super) fn list<T>(items: impl IntoIterator<Item = T>, write: impl Fn(T) -> String) -> String {
    let mut json = String::from("[");
    for item in items {
        json += if json.len() > 1 { "," } else { "" };
        json += &write(item);
    }
    json + "]"
}

pub(super) fn object(members: Vec<(&str, String)>) -> String {
    let members: Vec<String> = members.iter().map(|(name, value)| format!("\"{name}\":{value}")).collect();
    format!("{{{}}}", members.join(","))
}

pub(super) fn ids(ids: &[ColumnId]) -> String {
    list(ids, |id| id.0.to_string())
}

pub(super) fn expressions(all: &[Expr]) -> String {
    list(all, expression)
}

pub(super) fn expression(expr: &Expr) -> String {
    let mut members = match expr.kind() {
        ExprKind::Input(id) => vec![("column", id.0.to_string())],
        ExprKind::Constant(column) => vec![("constant", constant(expr.data_type(), &column.value(0)))],
        ExprKind::Subquery(id) => vec![("subquery", id.0.to_string())],
        ExprKind::Lambda(lambda) => vec![("parameters", ids(&lambda.parameters)), ("body", expression(&lambda.body))],
        ExprKind::Call(call) => vec![
            ("call", text(call.name)),
            ("args", expressions(&call.args)),
            ("bound", text(&call.bound_type().to_string())),
        ],
    };
    members.push(("type", text(&expr.data_type().to_string())));
    object(members)
}

/// Null, a list, or a string with a literal of SQL. A date or a time is its count of days or ticks, which needs no zone.
pub(super) fn constant(data_type: &DataType, value: &Value) -> String {
    match (data_type.base(), value) {
        (_, Value::Null) => "null".into(),
        (DataType::Array(element), Value::Array(values)) => list(values.iter(), |item| constant(element, item)),
        (DataType::Tuple(tuple), Value::Tuple(values)) => {
            list(tuple.elements.iter().zip(values.iter()), |(element, item)| constant(element, item))
        }
        (_, Value::String(bytes)) if std::str::from_utf8(bytes).is_err() => {
            text(&format!("'{}'", bytes.escape_ascii()))
        }
        (_, Value::Float(number)) => text(&format!("{number:?}")),
        (base, _) if base.is_temporal() || matches!(base, DataType::Interval(_) | DataType::TimeOfDay) => {
            text(&value.as_i128().unwrap_or(0).to_string())
        }
        (base, _) => text(&sql_literal(base, value)),
    }
}
