//! Conversions between types.
//!
//! A [`Conversion`] is chosen once for a pair of types. It never fails on a value: it marks the rows that it could not
//! convert, and its caller makes of those an error, a NULL or a default.

pub(crate) mod best_effort;
mod clock;
mod conversion;
mod kernel;
mod numbers;
mod order;
mod printing;
mod standard_text;
mod temporal;
mod text;

pub(crate) use clock::as_number as time_as_number;
pub(crate) use conversion::Conversion;
use headrace_columns::{Column, DataType, Result, Settings, Value, modules};
pub(crate) use kernel::Mode;
pub(crate) use text::without_padding;

use crate::framework::Kernel;
use crate::{Expr, FunctionContext};

/// `CAST(expr AS target)`, as the settings have it.
pub fn cast(expr: &Expr, target: &DataType, context: &FunctionContext) -> Result<Expr> {
    cast_in_mode(expr, target, Mode::of_cast(&context.settings), &context.settings)
}

/// A cast with ClickHouse's wrapping and clamping, for functions that count on it.
pub(crate) fn cast_wrapping(expr: &Expr, target: &DataType, context: &FunctionContext) -> Result<Expr> {
    cast_in_mode(expr, target, Mode::Wrapping, &context.settings)
}

/// [`cast`] of a column in any encoding.
pub fn cast_column(column: &Column, from: &DataType, to: &DataType, settings: &Settings) -> Result<Column> {
    Conversion::new(from, to, Mode::of_cast(settings), settings)?.apply(column).map_err(|(_, error)| error)
}

/// Converts data from outside. A value that does not fit is an error that names its row, of which `rows_before` came
/// before this column.
pub fn cast_inserted(
    column: &Column,
    from: &DataType,
    to: &DataType,
    rows_before: u64,
    settings: &Settings,
) -> Result<Column> {
    let converted = Conversion::new(from, to, Mode::Inserted, settings)?.apply(column);
    converted.map_err(|(row, error)| error.context(format_args!("row {}", rows_before + row as u64 + 1)))
}

pub(crate) fn cast_in_mode(expr: &Expr, target: &DataType, mode: Mode, settings: &Settings) -> Result<Expr> {
    if let Some(decimal) = expr.as_exact() {
        let keeps_digits = target.base().is_string() || target.base().is_number() && !target.base().is_float();
        let float = Expr::constant(&expr.constant_value().unwrap_or(Value::Null), DataType::Float64);
        return cast_in_mode(if keeps_digits && mode.is_checked() { decimal } else { &float }, target, mode, settings);
    }
    let (from, to) = (expr.data_type().plain(), target.plain());
    // Where NULLs only pass through, the framework keeps them, and the dictionary under them.
    let passes_nulls = from.is_nullable() && to.is_nullable() && !from.is_null();
    if passes_nulls && Conversion::new(from.base(), to.base(), mode, settings)?.is_identity() {
        return Ok(expr.retyped(target.clone()));
    }
    let conversion = Conversion::new(if passes_nulls { from.base() } else { &from }, &to, mode, settings)?;
    if conversion.is_identity() {
        return Ok(expr.retyped(target.clone()));
    }
    // A checked conversion of numbers that cannot fail is the plain one.
    let is_plain = mode.is_checked() && !conversion.can_fail() && from.base().is_number() && to.base().is_number();
    let kernel = if from == *to.base() {
        Kernel::new(|args, _| Ok(args[0].make_nullable())).sees_dictionaries().cheap()
    } else {
        let is_quick = [&from, &to].iter().all(|side| side.base().number_kind().is_some());
        let can_fail = conversion.can_fail();
        let kernel = Kernel::new(move |args, _| conversion.apply(&args[0]).map_err(|(_, error)| error));
        match (is_quick, can_fail) {
            (true, false) => kernel.cheap(),
            (true, true) => kernel.speculative(),
            (false, _) => kernel,
        }
    };
    let mut kernel = kernel.monotonic(order::monotonicity(from.base(), to.base()));
    if from.is_dynamic() && (to.is_nullable() || mode == Mode::Wrapping) {
        kernel = kernel.by_type(modules::Functions::run(|| conversion::by_type(&to, mode, settings)));
    }
    let name = match mode {
        _ if is_plain => "CAST",
        Mode::Wrapping => "CAST",
        Mode::Bounded => "boundedCast",
        Mode::Rounded => "roundedCast",
        _ => "accurateCast",
    };
    let kernel = if passes_nulls { kernel } else { kernel.sees_nulls() };
    Ok(Expr::call(name, vec![expr.clone()], to, kernel)?.retyped(target.clone()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse_type;

    /// The last value as SQL writes it, or the message of the error.
    fn insert(values: &[Value], from: &str, to: &str) -> String {
        let settings = Settings::clickhouse();
        let from = parse_type(from, &settings).unwrap();
        let to = parse_type(to, &settings).unwrap();
        match cast_inserted(&Column::from_values(&from, values), &from, &to, 10, &settings) {
            Ok(column) => headrace_columns::text::sql_literal(&to, &column.value(values.len() - 1)),
            Err(error) => error.message().into(),
        }
    }

    #[test]
    fn inserted_values_must_fit() {
        use Value::*;
        assert_eq!(
            insert(&[Float(1.0), Float(300.0)], "Float64", "UInt8"),
            "Cannot convert 300 from Float64 to UInt8 (row 12)"
        );
        assert!(insert(&["1955-06-07".into()], "String", "Date").ends_with("(row 11)"));
        assert!(insert(&[Int(-5_000)], "Date32", "Date").ends_with("(row 11)"));
        assert!(insert(&[Float(0.295)], "Float64", "Decimal(5, 2)").ends_with("(row 11)"));
        assert!(insert(&[Int(1_000)], "Int64", "Decimal(5, 2)").ends_with("(row 11)"));
        assert!(insert(&[Array(vec![]), Array(vec![Int(-1)])], "Array(Int8)", "Array(UInt8)").ends_with("(row 12)"));
    }

    #[test]
    fn inserted_floats_and_times_take_the_nearest_value() {
        use Value::*;
        assert_eq!(insert(&[Float(0.29)], "Float64", "Decimal(5, 2)"), "0.29");
        assert_eq!(insert(&[Float(0.1)], "Float64", "Float32"), "0.1");
        assert_eq!(insert(&[Int(86_400_500)], "DateTime64(3)", "Date"), "'1970-01-02'");
        assert_eq!(insert(&[Null], "Nullable(String)", "Nullable(UInt8)"), "NULL");
    }
}
