//! One type for several expressions: the branches of a CASE, the elements of an array, the arms of a UNION.

use headrace_columns::{DataType, DecimalType, I256, NumberKind, Result, Settings, Value, common_type};

use crate::Expr;
use crate::literals::digits_of;
use crate::numeric::bounds;

/// The type for values that stand side by side, as in an array. A UInt64 constant may count as an Int64.
pub fn common_type_of(exprs: &[Expr]) -> Result<DataType> {
    fn fits(value: &Value) -> bool {
        value.as_list().map_or(value.as_i64().is_some(), |elements| elements.iter().all(fits))
    }
    fn made_signed(data_type: &DataType) -> DataType {
        if *data_type == DataType::UInt64 { DataType::Int64 } else { data_type.map_children(&made_signed) }
    }
    let type_of = |expr: &Expr| expr.data_type().clone();
    let signed = |expr: &Expr| {
        if expr.constant_value().is_some_and(|value| fits(&value)) {
            made_signed(expr.data_type())
        } else {
            type_of(expr)
        }
    };
    common_type(&exprs.iter().map(type_of).collect::<Vec<_>>())
        .or_else(|error| common_type(&exprs.iter().map(signed).collect::<Vec<_>>()).map_err(|_| error))
}

/// [`common_type_of`], or the wider choice of `lenient_common_type`. [`crate::cast`] brings each expression to it.
pub fn common_type_in(exprs: &[Expr], settings: &Settings) -> Result<DataType> {
    if !settings.lenient_common_type {
        return common_type_of(exprs);
    }
    let is_text = |expr: &&Expr| expr.is_constant() && *expr.data_type() == DataType::String;
    let typed: Vec<DataType> =
        exprs.iter().filter(|expr| !is_text(expr)).map(|expr| expr.exact().data_type().clone()).collect();
    let common = lenient(&typed);
    if typed.len() == exprs.len() {
        let has_wide_integer = common.as_ref().is_some_and(|common| *common.base() == DataType::Int128);
        let strict = has_wide_integer.then(|| common_type_of(exprs).ok()).flatten();
        return strict.or(common).map_or_else(|| common_type_of(exprs), Ok);
    }
    common_type_of(exprs).or_else(|error| common.as_ref().map(for_text).ok_or(error))
}

/// [`common_type_in`], or else a Variant if the settings allow one.
pub fn common_type_or_variant(exprs: &[Expr], settings: &Settings) -> Result<DataType> {
    if !settings.use_variant_as_common_type {
        return common_type_in(exprs, settings);
    }
    let types: Vec<DataType> = exprs.iter().map(|expr| expr.data_type().clone()).collect();
    common_type_in(exprs, settings).or_else(|error| {
        types.iter().try_for_each(headrace_columns::dynamic::check_packable).map_err(|_| error)?;
        Ok(DataType::variant(&types))
    })
}

/// The type with room for whatever a text may say.
fn for_text(data_type: &DataType) -> DataType {
    match data_type {
        DataType::Bool | DataType::UInt64 => data_type.clone(),
        DataType::Date => DataType::Date32,
        DataType::DateTime(zone) => DataType::DateTime64(0, zone.clone()),
        DataType::Nullable(_) | DataType::LowCardinality(_) => data_type.plain().map_children(&for_text),
        _ if data_type.is_integer() && data_type.is_native_number() => DataType::Int64,
        _ => data_type.clone(),
    }
}

fn lenient(types: &[DataType]) -> Option<DataType> {
    let mut bases: Vec<&DataType> =
        types.iter().map(DataType::base).filter(|data_type| **data_type != DataType::Nothing).collect();
    bases.dedup();
    let inner = match bases[..] {
        [] | [_] => return common_type(types).ok(),
        _ if bases.iter().any(|data_type| data_type.is_dynamic()) => return common_type(types).ok(),
        _ if bases.iter().all(|data_type| data_type.is_number()) => numbers(&bases),
        // A TIMESTAMPTZ beside a TIMESTAMP stays one, which decides what AT TIME ZONE does.
        _ if let Some(zone) = bases.iter().filter_map(|base| base.time_zone()).rfind(|zone| zone.is_explicit()) => {
            return common_type(types).ok().map(|common| common.in_session_zone(zone));
        }
        [DataType::Array(_), ..] => DataType::array(lenient(
            &bases.iter().map(|data_type| data_type.as_array().cloned()).collect::<Option<Vec<_>>>()?,
        )?),
        [DataType::Tuple(first), ..] => {
            let element = |data_type: &&DataType, position: usize| {
                let tuple = data_type.as_tuple().filter(|tuple| tuple.elements.len() == first.elements.len())?;
                Some(tuple.elements[position].clone())
            };
            let at = |position| {
                lenient(&bases.iter().map(|data_type| element(data_type, position)).collect::<Option<Vec<_>>>()?)
            };
            let by_position = || (0..first.elements.len()).map(at).collect::<Option<_>>().map(DataType::tuple);
            return common_type(types).ok().or_else(by_position);
        }
        _ => return common_type(types).ok(),
    };
    match types.iter().any(DataType::is_nullable) {
        true => inner.can_be_nullable().then(|| inner.make_nullable()),
        false => Some(inner),
    }
}

/// The digits before the point that an integer or a decimal may have.
pub(crate) fn whole_digits(data_type: &DataType) -> u8 {
    match data_type.as_decimal() {
        Some(decimal) => decimal.precision - decimal.scale,
        None => digits_of(data_type.number_kind().map_or(I256::ZERO, |kind| bounds(kind).1)),
    }
}

/// For numbers of at least two types.
fn numbers(types: &[&DataType]) -> DataType {
    let not_bool =
        |data_type: &&DataType| if **data_type == DataType::Bool { DataType::UInt8 } else { (*data_type).clone() };
    let strict = common_type(&types.iter().map(not_bool).collect::<Vec<_>>());
    if types.iter().any(|data_type| data_type.is_float()) {
        return strict.unwrap_or(DataType::Float64);
    }
    let Some(scale) = types.iter().filter_map(|data_type| data_type.as_decimal()).map(|decimal| decimal.scale).max()
    else {
        let is_narrow = types.iter().all(|data_type| data_type.is_native_number());
        return strict.unwrap_or(DataType::number(if is_narrow { NumberKind::I128 } else { NumberKind::I256 }));
    };
    let whole = types.iter().map(|data_type| whole_digits(data_type)).max().unwrap_or(0);
    DataType::Decimal(DecimalType { precision: (whole + scale).min(DecimalType::MAX_PRECISION), scale })
}
