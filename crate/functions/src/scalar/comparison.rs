//! The comparison operators, and bringing their operands to one type.

use std::cmp::Ordering;

use headrace_columns::{DataType, DecimalType, NumberKind, Result, bail, common_type};

use super::compare_columns::{compare, compare_integer_with_float, compare_padded, compare_with_nan};
use crate::calendar::LAST_SECOND;
use crate::casts::{Conversion, Mode, cast_in_mode};
use crate::framework::{Call, Kernel, KernelBody, Relation, Role};
use crate::{Expr, Registry, cast};

pub(super) fn register(registry: &mut Registry) {
    registry.family("Comparison");
    for (name, relation, summary, example) in [
        ("equals", Relation::Equal, "Whether two values are equal.", "1 = 1.0"),
        ("notEquals", Relation::NotEqual, "Whether two values differ.", "'a' != 'b'"),
        ("less", Relation::Less, "Whether the first value is less.", "-1 < 1"),
        ("greater", Relation::Greater, "Whether the first value is greater.", "(1, 2) > (1, 1)"),
        ("lessOrEquals", Relation::LessOrEqual, "Whether the first value is not greater.", "[1] <= [1, 2]"),
        ("greaterOrEquals", Relation::GreaterOrEqual, "Whether the first value is not less.", "2 >= 2"),
    ] {
        registry
            .function(name, 2..=2, move |call| bind(call, relation))
            .role(Role::Comparison(relation))
            .doc(summary, example);
    }
    registry
        .function("isNotDistinctFrom", 2..=2, not_distinct)
        .role(Role::NullSafeEquality)
        .handles_nulls()
        .doc("Whether two values are equal or both NULL.", "NULL <=> NULL");
    registry
        .function("isDistinctFrom", 2..=2, |call| {
            call.apply("not", &[&call.context.call("isNotDistinctFrom", call.args.clone())?])
        })
        .handles_nulls()
        .doc("Whether two values differ, taking NULL for a value.", "1 IS DISTINCT FROM NULL");
}

fn bind(call: &mut Call<'_>, relation: Relation) -> Result<Expr> {
    super::dates::align_intervals(call)?;
    if call.types().iter().any(|side| side.as_decimal().is_some()) {
        call.args = call.args.iter().map(Expr::exact).collect();
    }
    for (constant, other) in [(1, 0), (0, 1)] {
        if call.args[constant].is_constant() && !adopt_type(call, constant, other)? {
            let unequal = u8::from(relation == Relation::NotEqual);
            return call.finish(DataType::UInt8, Kernel::new(move |_, rows| Ok(vec![unequal; rows].into())).cheap());
        }
    }
    let (left, right) = (call.type_of(0), call.type_of(1));
    if left.as_tuple().is_some() && right.as_tuple().is_some() {
        return tuples(call, relation);
    }
    if left.is_string() && right.is_string() && left != right {
        let kernel = Kernel::new(move |args, _| Ok(compare_padded(relation, &args[0], &args[1])));
        return call.finish(DataType::UInt8, kernel.sees_constants());
    }
    let is_long = |side: &DataType| side.is_integer() && side.number_kind().is_some_and(|kind| kind.width() >= 8);
    let orders_nan = call.settings().nan_is_greatest && (left.is_float() || right.is_float());
    if (is_long(&left) && right.is_float()) || (left.is_float() && is_long(&right)) {
        let kernel =
            Kernel::new(move |args, _| Ok(compare_integer_with_float(relation, &args[0], &args[1], orders_nan)));
        return call.finish(DataType::UInt8, kernel.cheap());
    }
    let common = comparable_type(&left, &right).ok_or_else(|| match common_type(&[left.clone(), right.clone()]) {
        Err(error) if left.is_string() || right.is_string() => error,
        _ => call.illegal_types(),
    })?;
    cast_all(call, &common)?;
    if !matches!(relation, Relation::Equal | Relation::NotEqual) {
        call.args = call.args.iter().map(|side| crate::order_key(side, call.context)).collect::<Result<_>>()?;
    }
    let compare = if orders_nan { compare_with_nan } else { compare };
    let kernel = Kernel::new(move |args, _| Ok(compare(relation, &args[0], &args[1])));
    call.finish(DataType::UInt8, kernel.sees_constants().sees_dictionaries().cheap())
}

/// Gives a constant the type of the other side, if it is a string or loses nothing by that, so that the column need
/// not be converted. False if it turns out to be no value of that type at all.
fn adopt_type(call: &mut Call<'_>, constant: usize, other: usize) -> Result<bool> {
    let (from, to) = (call.type_of(constant), call.type_of(other));
    let Some(value) = call.args[constant].as_constant().filter(|value| !value.is_null_at(0)) else { return Ok(true) };
    let value = value.split_nulls().0;
    let attempt = |to: &DataType, mode| {
        let converted = Conversion::new(&from, to, mode, call.settings()).ok()?.apply(value).ok()?;
        Some(Expr::from_column(&converted, to.clone()))
    };
    let is_past_9999 = || value.value(0).as_f64().is_some_and(|seconds| seconds > LAST_SECOND as f64);
    if from.is_number() && to.time_zone().is_some() && call.settings().checked_conversions && is_past_9999() {
        bail!(
            TYPE_MISMATCH,
            "A time compares with a number as seconds, and this one is past the year 9999. epoch_ms makes a time of milliseconds"
        );
    }
    let adopted = if from.is_string() && !to.is_string() {
        let widest = match &to {
            DataType::Date => DataType::Date32,
            DataType::DateTime(zone) => DataType::DateTime64(0, zone.clone()),
            DataType::Decimal(_) => DataType::Decimal(DecimalType::of_width(32, 38)?),
            _ if to.is_integer() => DataType::Int256,
            _ => to.clone(),
        };
        let fallback = || match &widest {
            DataType::DateTime64(scale, zone) if call.settings().checked_conversions => {
                attempt(&DataType::DateTime64(6.max(*scale), zone.clone()), Mode::Rounded)
            }
            _ if call.settings().checked_conversions => {
                let direct = if to.as_decimal().is_none() { attempt(&to, Mode::Rounded) } else { None };
                direct.or_else(|| attempt(&widest, Mode::Rounded))
            }
            _ => attempt(&widest, if to.is_date() { Mode::Lossless } else { Mode::Wrapping }),
        };
        match attempt(&to, Mode::Lossless).or_else(fallback) {
            None if to.as_enum().is_some() => return Ok(false),
            None => {
                let text = String::from_utf8_lossy(value.string_at(0));
                bail!(TYPE_MISMATCH, "Cannot compare '{text}' with a value of the type {to}")
            }
            adopted => adopted,
        }
    } else {
        let is_alike = (from.is_number() && to.is_number()) || (from.is_temporal() && to.is_temporal());
        // A float stands for one decimal only as far as its digits reach.
        let is_ambiguous = to.as_decimal().is_some_and(|decimal| {
            from == DataType::Float32
                || from.is_float()
                    && value.value(0).as_f64().is_none_or(|float| float.abs() * 10f64.powi(decimal.scale.into()) > 1e15)
        });
        let converts = is_alike && !is_ambiguous && !(from.as_decimal().is_some() && to.is_float());
        if converts || (from.is_string() && matches!(to, DataType::FixedString(_))) {
            attempt(&to, Mode::Lossless)
        } else {
            None
        }
    };
    if let Some(adopted) = adopted {
        let data_type = adopted.data_type().clone();
        let is_nullable = call.args[constant].data_type().is_nullable();
        call.args[constant] =
            if is_nullable { cast(&adopted, &data_type.make_nullable(), call.context)? } else { adopted };
    }
    Ok(true)
}

/// A type in which values of both types compare as they should. It reaches further than the common type.
pub(super) fn comparable_type(left: &DataType, right: &DataType) -> Option<DataType> {
    use DataType::*;
    if left.is_nullable() || right.is_nullable() {
        return Some(comparable_type(left.base(), right.base())?.make_nullable());
    }
    let as_number = |data_type: &DataType| match data_type {
        DateTime64(scale, _) => DecimalType::of_width(8, (*scale).into()).ok().map(Decimal),
        DateTime(_) | IPv4 | Enum8(_) | Enum16(_) | Interval(_) | Bool => data_type.number_kind().map(DataType::number),
        _ => data_type.is_number().then(|| data_type.clone()),
    };
    match (left, right) {
        _ if left == right => Some(left.clone()),
        // Dates reach further than DateTime does.
        (Date, DateTime(zone)) | (DateTime(zone), Date) => Some(DateTime64(0, zone.clone())),
        (Array(left), Array(right)) => comparable_type(left, right).map(DataType::array),
        (Tuple(left), Tuple(right)) if left.elements.len() == right.elements.len() => {
            let pairs = left.elements.iter().zip(&right.elements);
            pairs.map(|(left, right)| comparable_type(left, right)).collect::<Option<_>>().map(DataType::tuple)
        }
        _ if (left.is_number() || right.is_number()) && *left != Nothing && *right != Nothing => {
            Some(comparable_numbers(&as_number(left)?, &as_number(right)?))
        }
        _ => common_type(&[left.clone(), right.clone()]).ok(),
    }
}

fn comparable_numbers(left: &DataType, right: &DataType) -> DataType {
    let sides = [left, right];
    if left.is_float() || right.is_float() {
        return if left == right { left.clone() } else { DataType::Float64 };
    }
    let width = |side: &DataType| side.number_kind().map_or(0, NumberKind::width);
    let Some(scale) = sides.iter().filter_map(|side| side.as_decimal()).map(|decimal| decimal.scale).max() else {
        let is_signed = !left.is_unsigned() || !right.is_unsigned();
        let needed = |side: &DataType| width(side) * (1 + usize::from(is_signed && side.is_unsigned()));
        return DataType::number(NumberKind::integer(is_signed, needed(left).max(needed(right))));
    };
    let whole_digits = |side: &DataType| match side.as_decimal() {
        Some(decimal) => decimal.precision - decimal.scale,
        None => (width(side) * 5).div_ceil(2) as u8,
    };
    let precision = (whole_digits(left).max(whole_digits(right)) + scale).min(DecimalType::MAX_PRECISION);
    let least_precision = if width(left).max(width(right)) > 4 { 18 } else { 9 };
    DataType::Decimal(DecimalType { precision: precision.max(least_precision), scale })
}

/// Tuples compare element by element, so that a NULL matters only where it would decide.
fn tuples(call: &mut Call<'_>, relation: Relation) -> Result<Expr> {
    let left = super::tuples::elements(call, 0)?;
    let right = super::tuples::elements(call, 1)?;
    if left.len() != right.len() {
        bail!(BAD_ARGUMENTS, "Tuples of {} and {} elements cannot be compared", left.len(), right.len());
    }
    let mut pairs = left.iter().zip(&right).rev();
    let Some((a, b)) = pairs.next() else { return Ok(Expr::flag(relation.holds(Ordering::Equal))) };
    let mut rest = call.apply(call.name(), &[a, b])?;
    for (a, b) in pairs {
        rest = match relation {
            Relation::Equal => call.apply("and", &[&call.apply("equals", &[a, b])?, &rest])?,
            Relation::NotEqual => call.apply("or", &[&call.apply("notEquals", &[a, b])?, &rest])?,
            _ => {
                let strictly = call.apply(if relation.holds(Ordering::Less) { "less" } else { "greater" }, &[a, b])?;
                call.apply("or", &[&strictly, &call.apply("and", &[&call.apply("equals", &[a, b])?, &rest])?])?
            }
        };
    }
    Ok(rest)
}

fn not_distinct(call: &mut Call<'_>) -> Result<Expr> {
    let (left, right) = (call.type_of(0), call.type_of(1));
    if left.base().as_tuple().is_some() {
        let common = comparable_type(&left, &right).ok_or_else(|| call.illegal_types())?;
        cast_all(call, &common)?;
        let kernel = Kernel::new(|args, _| Ok(compare(Relation::Equal, &args[0], &args[1])));
        return call.finish(DataType::UInt8, kernel);
    }
    let (a, b) = (&call.args[0], &call.args[1]);
    let equality = call.apply("equals", &[a, b])?;
    if let Some(joinable) = matching_nulls(call, &equality) {
        return joinable;
    }
    let is_equal = call.apply("ifNull", &[&equality, &Expr::flag(false)])?;
    if !left.is_nullable() || !right.is_nullable() {
        return Ok(is_equal);
    }
    let both_null = call.apply("and", &[&call.apply("isNull", &[a])?, &call.apply("isNull", &[b])?])?;
    call.apply("or", &[&is_equal, &both_null])
}

/// An equality of two nullable columns as one call in which NULL equals NULL, so that a join can take it for a key.
fn matching_nulls(call: &Call<'_>, equality: &Expr) -> Option<Result<Expr>> {
    let sides = equality.args_as(Role::Comparison(Relation::Equal))?;
    let kernel = &equality.as_call()?.kernel;
    let KernelBody::Plain(equals) = kernel.body.clone() else { return None };
    if sides.iter().any(Expr::is_constant) || !equality.data_type().is_nullable() {
        return None;
    }
    let null_safe = Kernel::new(move |args, rows| {
        let values = [0, 1].map(|side| args[side].split_nulls().0.flat());
        let [left, right] =
            [0, 1].map(|side| args[side].split_nulls().1.map_or_else(|| vec![0; rows], |it| it.to_vec()));
        let is_same = |((equal, left), right): ((&u8, u8), u8)| (equal & !(left | right)) | (left & right);
        Ok(equals(&values, rows)?.to_mask().iter().zip(left).zip(right).map(is_same).collect())
    });
    let null_safe = if kernel.cheap { null_safe.cheap() } else { null_safe };
    Some(Expr::call(call.name(), sides.to_vec(), DataType::UInt8, null_safe.sees_nulls()))
}

/// No signed type holds every UInt256, so that cast fails on a value that would wrap.
pub(super) fn cast_all(call: &mut Call<'_>, common: &DataType) -> Result<()> {
    for position in 0..call.args.len() {
        let may_wrap = *call.type_of(position).base() == DataType::UInt256 && !common.base().is_float();
        let target = call.nullable_like(position, common);
        let mode = if may_wrap { Mode::Accurate } else { Mode::Wrapping };
        let mode = if call.args[position].is_constant() && !may_wrap { Mode::of_cast(call.settings()) } else { mode };
        call.args[position] = cast_in_mode(&call.args[position], &target, mode, call.settings())?;
    }
    Ok(())
}
