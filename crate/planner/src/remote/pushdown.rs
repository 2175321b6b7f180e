//! Conditions as SQL for a server. Only those are written that mean the same there, whatever its time zone.

use headrace_columns::text::{sql_literal, write_quoted_with};
use headrace_columns::{DataType, Header, Settings, Value};
use headrace_functions::{Expr, Relation, Role};
use headrace_sql::ast;

use super::blocks::physical;

/// The pattern tests that are sent. Others are not, since a server has its own rules for letter case and regular
/// expressions.
const SAFE_PATTERN_TESTS: [&str; 4] = ["like", "notLike", "startsWith", "endsWith"];

/// From 1900 to 2261. A server clamps the dates beyond.
const SAFE_DAYS: std::ops::Range<i128> = -25_567..106_651;

/// Always in quotes, since the server's keywords are not ours.
pub(super) fn quoted_name(name: &str) -> String {
    let mut text = Vec::new();
    write_quoted_with(name.as_bytes(), b'`', &mut text);
    String::from_utf8_lossy(&text).into_owned()
}

pub(super) fn condition(expr: &Expr, table: &Header, settings: &Settings) -> Option<String> {
    let Some(call) = expr.as_call() else {
        return if matches!(expr.data_type().base(), DataType::Bool | DataType::UInt8) {
            column(expr, table)
        } else {
            None
        };
    };
    match (expr.role()?, &call.args[..]) {
        (role @ (Role::Conjunction | Role::Disjunction), args) => {
            let parts: Vec<String> = args.iter().map(|arg| condition(arg, table, settings)).collect::<Option<_>>()?;
            Some(format!("({})", parts.join(if role == Role::Conjunction { " AND " } else { " OR " })))
        }
        (Role::Negation, [inner]) => Some(format!("not({})", condition(inner, table, settings)?)),
        (Role::NullTest { .. }, [inner]) => Some(format!("{}({})", call.name, column(inner, table)?)),
        (Role::Membership { is_negated }, [left, set]) => {
            let operator = if is_negated { "NOT IN" } else { "IN" };
            Some(format!("{} {operator} ({})", column(left, table)?, members(set, left.data_type().base())?))
        }
        (Role::PatternTest { .. }, [text, pattern])
            if SAFE_PATTERN_TESTS.contains(&call.name) && are_of(&DataType::String, &call.args) =>
        {
            Some(format!("{}({}, {})", call.name, column(text, table)?, constant(pattern)?))
        }
        (Role::Comparison(relation), [left, right]) if are_of(left.data_type(), &call.args) => {
            let operator = operator_of(relation);
            let operand = |side: &Expr| column(side, table).or_else(|| constant(side));
            let compared = |operator: &str| Some(format!("{} {operator} {}", operand(left)?, operand(right)?));
            if !(settings.nan_is_greatest && left.data_type().base().is_float()) {
                return compared(operator);
            }
            // To a server NaN is neither less nor greater, so "greater than a number" is sent as "not at most".
            match (operator, left.is_constant(), right.is_constant()) {
                (_, false, false) => None,
                (">", _, true) => Some(format!("not({})", compared("<=")?)),
                (">=", _, true) => Some(format!("not({})", compared("<")?)),
                ("<", true, _) => Some(format!("not({})", compared(">=")?)),
                ("<=", true, _) => Some(format!("not({})", compared(">")?)),
                _ => compared(operator),
            }
        }
        _ => None,
    }
}

fn operator_of(relation: Relation) -> &'static str {
    match relation {
        Relation::Equal => "=",
        Relation::NotEqual => "!=",
        Relation::Less => "<",
        Relation::Greater => ">",
        Relation::LessOrEqual => "<=",
        Relation::GreaterOrEqual => ">=",
    }
}

fn are_of(data_type: &DataType, exprs: &[Expr]) -> bool {
    exprs.iter().all(|expr| physical(expr.data_type().base()) == physical(data_type.base()))
}

/// A cast that changes no bytes leaves no call behind, only another type.
fn column(expr: &Expr, table: &Header) -> Option<String> {
    let field = &table[expr.as_input()?.0 as usize];
    let is_scalar = field.data_type.base().number_kind().is_some() || field.data_type.base().is_string();
    (is_scalar && are_of(&field.data_type, std::slice::from_ref(expr))).then(|| quoted_name(&field.name))
}

fn constant(expr: &Expr) -> Option<String> {
    literal(expr.data_type().base(), &expr.constant_value()?)
}

fn members(set: &Expr, key: &DataType) -> Option<String> {
    let value = set.constant_value()?;
    let typed: Vec<(&DataType, &Value)> = match (set.data_type().base(), &value) {
        (DataType::Array(element), Value::Array(values)) => values.iter().map(|value| (&**element, value)).collect(),
        (DataType::Tuple(tuple), Value::Tuple(values)) => tuple.elements.iter().zip(values).collect(),
        (single, value) => vec![(single, value)],
    };
    let is_narrow_integer = |data_type: &DataType| data_type.is_integer() && data_type.is_native_number();
    let member = |(data_type, value): (&DataType, &Value)| {
        let data_type = data_type.base();
        let is_alike = physical(data_type) == physical(key) && !key.is_float();
        (is_alike || is_narrow_integer(data_type) && is_narrow_integer(key)).then(|| literal(data_type, value))?
    };
    let texts: Vec<String> = typed.into_iter().map(member).collect::<Option<_>>()?;
    (!texts.is_empty()).then(|| texts.join(", "))
}

fn literal(data_type: &DataType, value: &Value) -> Option<String> {
    let quoted = |bytes: &[u8]| ast::Expr::literal(ast::Literal::String(bytes.to_vec()), Default::default());
    let is_safe_day = |ticks_per_day: i128| value.as_i128().is_some_and(|at| SAFE_DAYS.contains(&(at / ticks_per_day)));
    let data_type = &physical(data_type);
    let text = || sql_literal(data_type, value);
    Some(match (data_type, value) {
        (_, Value::Null) => return None,
        (DataType::String, Value::String(bytes)) => quoted(bytes).to_string(),
        (DataType::FixedString(length), Value::String(bytes)) => format!("toFixedString({}, {length})", quoted(bytes)),
        // All the digits of the double, which a Float32 on the server is widened to.
        (_, Value::Float(number)) if number.is_finite() => format!("{number:?}"),
        (DataType::DateTime(_), _) => format!("toDateTime({})", value.as_u64()?),
        (DataType::DateTime64(scale, _), _) if is_safe_day(86_400 * 10i128.pow((*scale).into())) => {
            format!("toDateTime64({}, {scale}, 'UTC')", text())
        }
        (DataType::Date32, _) if is_safe_day(1) => format!("toDate32({})", text()),
        (DataType::Date | DataType::Uuid | DataType::IPv4 | DataType::IPv6, _) => format!("to{data_type}({})", text()),
        (DataType::Enum8(_) | DataType::Enum16(_), _) => text(),
        (DataType::Decimal(_), _) => format!("CAST('{}' AS {data_type})", text()),
        (_, Value::Int(_) | Value::UInt(_)) if data_type.is_number() || *data_type == DataType::Bool => {
            value.as_i128()?.to_string()
        }
        _ if data_type.is_integer() => format!("to{data_type}('{}')", text()),
        _ => return None,
    })
}
