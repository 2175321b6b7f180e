//! The values and types of literals.
//!
//! With `exact_decimal_arithmetic`, `0.1` is a Float64 constant that remembers its digits. Arithmetic, rounding and
//! casts take it for a decimal, and whatever knows nothing of that sees a float.

use headrace_columns::text::{parse_decimal, parse_f64, write_decimal, write_f64};
use headrace_columns::{DataType, DecimalType, I256, NumberKind, Primitive, Result, Settings, Value, common_type};
use headrace_sql::ast::Literal;

use crate::Expr;
use crate::framework::Call;

/// A literal with a longer fraction is a float.
const MOST_SCALE: u8 = 38;

/// The constant that a literal in an expression stands for.
pub fn literal_expr(literal: &Literal, settings: &Settings) -> Result<Expr> {
    if let Literal::Decimal(_, digits) = literal
        && settings.exact_decimal_arithmetic
        && let Ok(scale @ ..=MOST_SCALE) = u8::try_from(digits.split_once('.').map_or(0, |parts| parts.1.len()))
        && let Some((unscaled, _)) = parse_decimal(digits.as_bytes(), DecimalType::MAX_PRECISION, scale)
    {
        return Ok(exact_constant(unscaled, scale));
    }
    literal_value(literal).map(|(value, data_type)| Expr::constant(&value, data_type))
}

/// The digits of a whole number, without its sign.
pub(crate) fn digits_of(number: I256) -> u8 {
    number.unsigned_abs().to_string().len() as u8
}

/// A float that remembers the decimal, or the decimal itself if no float prints as it does.
fn exact_constant(unscaled: I256, scale: u8) -> Expr {
    let precision = digits_of(unscaled).max(scale).min(DecimalType::MAX_PRECISION);
    let decimal = Expr::constant(&Value::WideInt(unscaled), DataType::Decimal(DecimalType { precision, scale }));
    let mut digits = Vec::new();
    let mut shortest = Vec::new();
    write_decimal(unscaled, scale, &mut digits);
    let float = parse_f64(&digits).unwrap_or_default();
    write_f64(float, &mut shortest);
    let is_same = parse_decimal(&shortest, DecimalType::MAX_PRECISION, scale) == Some((unscaled, false));
    if is_same { Expr::exact_float(float, decimal) } else { decimal }
}

/// Binds the call with its literals as decimals, unless a real float is beside them. What is computed from literals
/// alone is again a literal.
pub(crate) fn bind_exactly(call: &mut Call<'_>, bind: &dyn Fn(&mut Call<'_>) -> Result<Expr>) -> Result<Expr> {
    let is_integer = |arg: &Expr| arg.data_type().base().is_integer();
    let is_literal = |arg: &Expr| arg.as_exact().is_some();
    let is_decimal = |arg: &Expr| arg.data_type().base().as_decimal().is_some();
    if !call.args.iter().any(is_literal)
        || !call.args.iter().all(|arg| is_integer(arg) || is_literal(arg) || is_decimal(arg))
    {
        return bind(call);
    }
    let has_decimal = call.args.iter().any(is_decimal);
    call.args = call.args.iter().map(Expr::exact).collect();
    let result = bind(call)?;
    Ok(match (result.data_type().as_decimal(), result.constant_value()) {
        (Some(decimal), Some(value)) if !has_decimal => exact_constant(I256::from_value(&value), decimal.scale),
        _ => result,
    })
}

/// A literal's value, and the narrowest type that holds it.
pub fn literal_value(literal: &Literal) -> Result<(Value, DataType)> {
    let integer = |signed, bits: u32| DataType::number(NumberKind::integer(signed, bits.div_ceil(8) as usize));
    let all = |items: &[Literal]| items.iter().map(literal_value).collect::<Result<(Vec<Value>, Vec<DataType>)>>();
    Ok(match *literal {
        Literal::Null => (Value::Null, DataType::null()),
        Literal::Bool(flag) => (Value::UInt(flag.into()), DataType::Bool),
        Literal::UInt(number) => (Value::UInt(number), integer(false, 64 - number.leading_zeros())),
        Literal::Int(number) => (Value::Int(number), integer(true, 65 - (number ^ number >> 63).leading_zeros())),
        Literal::Float(number) | Literal::Decimal(number, _) => (Value::Float(number), DataType::Float64),
        Literal::String(ref bytes) => (Value::String(bytes.clone()), DataType::String),
        Literal::Tuple(ref items) => {
            let (values, types) = all(items)?;
            (Value::Tuple(values), DataType::tuple(types))
        }
        Literal::Array(ref items) => {
            let (values, mut types) = all(items)?;
            let element = common_type(&types).or_else(|error| {
                // Beside a negative number, a large one that fits Int64 is taken as that.
                for (data_type, value) in types.iter_mut().zip(&values) {
                    if *data_type == DataType::UInt64 && value.as_i64().is_some() {
                        *data_type = DataType::Int64;
                    }
                }
                common_type(&types).map_err(|_| error)
            })?;
            (Value::Array(values), DataType::array(element))
        }
    })
}
