//! The least type that holds the values of several, as for `if`, arrays and UNION.

use std::sync::Arc;

use crate::{DataType, DecimalType, NumberKind, Result, TupleType, error};

/// Fails with NO_COMMON_TYPE where no type holds them all exactly. No types at all give Nothing.
pub fn common_type(types: &[DataType]) -> Result<DataType> {
    least(types.iter().collect()).ok_or_else(|| {
        let mut names: Vec<String> = types.iter().map(DataType::to_string).collect();
        names.dedup();
        error!(NO_COMMON_TYPE, "There is no common type for {}", names.join(", "))
    })
}

fn least(mut types: Vec<&DataType>) -> Option<DataType> {
    types.retain(|data_type| **data_type != DataType::Nothing);
    types.dedup();
    let first = match types[..] {
        [] => return Some(DataType::Nothing),
        [only] => return Some(only.clone()),
        [first, ..] => first,
    };
    let all = |test: &dyn Fn(&DataType) -> bool| types.iter().all(|data_type| test(data_type));
    let max_types = |member: &&DataType| if let DataType::Dynamic(most) = member.base() { Some(*most) } else { None };
    if let Some(most) = types.iter().filter_map(max_types).max() {
        return Some(DataType::Dynamic(most).make_nullable());
    }
    if !all(&|data_type| !data_type.is_dynamic()) {
        return Some(DataType::variant(&types.into_iter().cloned().collect::<Vec<_>>()));
    }
    let is_low_cardinality = |data_type: &DataType| matches!(data_type, DataType::LowCardinality(_));

    if !all(&|data_type| !is_low_cardinality(data_type)) {
        let inner = least(types.iter().map(|data_type| data_type.without_low_cardinality()).collect())?;
        return Some(if all(&is_low_cardinality) { DataType::LowCardinality(Arc::new(inner)) } else { inner });
    }
    if !all(&|data_type| !data_type.is_nullable()) {
        let inner = least(types.iter().map(|data_type| data_type.base()).collect())?;
        return inner.can_be_nullable().then(|| inner.make_nullable());
    }
    match first {
        DataType::Array(_) => {
            Some(DataType::array(least(types.iter().map(|array| array.as_array()).collect::<Option<_>>()?)?))
        }
        DataType::Map(_) => {
            let maps: Vec<_> = types.iter().map(|map| map.as_map()).collect::<Option<_>>()?;
            let key = least(maps.iter().map(|map| &map.key).collect())?;
            Some(DataType::map(key, least(maps.iter().map(|map| &map.value).collect())?))
        }
        DataType::Tuple(_) => tuples(&types.iter().map(|tuple| tuple.as_tuple()).collect::<Option<Vec<_>>>()?),
        _ if all(&|data_type| data_type.is_string() || data_type.as_enum().is_some())
            && !all(&|data_type| !data_type.is_string()) =>
        {
            Some(DataType::String)
        }
        _ if all(&DataType::is_temporal) => Some(dates_and_times(&types)),
        DataType::Json(json) => {
            all(&|other| other.as_json().is_some_and(|other| other.typed_paths == json.typed_paths))
                .then(|| first.clone())
        }
        _ if all(&|data_type| data_type.time_scale().is_some()) => {
            types.iter().filter_map(|time| time.time_scale()).max().map(DataType::Time64)
        }
        _ if all(&|data_type| data_type.is_temporal() || matches!(data_type, DataType::Time | DataType::Time64(_))) => {
            let zone = types.iter().find_map(|data_type| data_type.time_zone())?;
            let dated = |member: &&DataType| match member {
                DataType::Time => DataType::DateTime(zone.clone()),
                DataType::Time64(scale) => DataType::DateTime64(*scale, zone.clone()),
                other => (*other).clone(),
            };
            Some(dates_and_times(&types.iter().map(dated).collect::<Vec<_>>().iter().collect::<Vec<_>>()))
        }
        _ if all(&|data_type| matches!(data_type, DataType::IPv4 | DataType::IPv6)) => Some(DataType::IPv6),
        DataType::Interval(_) => intervals(&types),
        _ if !all(&|data_type| data_type.as_decimal().is_none()) => decimals(&types),
        _ => numbers(&types),
    }
}

fn tuples(tuples: &[&TupleType]) -> Option<DataType> {
    let first = tuples[0];
    if tuples.iter().any(|tuple| tuple.elements.len() != first.elements.len()) {
        return None;
    }
    let elements = (0..first.elements.len())
        .map(|position| least(tuples.iter().map(|tuple| &tuple.elements[position]).collect()))
        .collect::<Option<_>>()?;
    let names = if tuples.iter().all(|tuple| tuple.names == first.names) { first.names.clone() } else { None };
    Some(DataType::Tuple(Arc::new(TupleType { elements, names, point_of: None })))
}

fn dates_and_times(types: &[&DataType]) -> DataType {
    let Some(zone) = types.iter().find_map(|data_type| data_type.time_zone()) else { return DataType::Date32 };
    let finest = types
        .iter()
        .filter_map(
            |data_type| if let DataType::DateTime64(scale, zone) = data_type { Some((*scale, zone)) } else { None },
        )
        .max_by_key(|(scale, _)| *scale);
    match finest {
        Some((scale, zone)) => DataType::DateTime64(scale, zone.clone()),
        None if types.contains(&&DataType::Date32) => DataType::DateTime64(0, zone.clone()),
        None => DataType::DateTime(zone.clone()),
    }
}

fn intervals(types: &[&DataType]) -> Option<DataType> {
    let kinds: Vec<_> = types
        .iter()
        .map(|data_type| if let DataType::Interval(kind) = data_type { Some(*kind) } else { None })
        .collect::<Option<_>>()?;
    let shortest = *kinds.iter().min()?;
    let longest = *kinds.iter().max()?;
    (shortest.months().is_some() == longest.months().is_some()).then_some(DataType::Interval(shortest))
}

fn decimals(types: &[&DataType]) -> Option<DataType> {
    let mut scale = 0;
    let mut width = 0;
    let mut integer_digits = 0;
    for data_type in types {
        match data_type {
            DataType::Decimal(decimal) => {
                scale = scale.max(decimal.scale.into());
                width = width.max(decimal.kind().width());
            }
            _ if !data_type.is_integer() => return None,
            DataType::Bool | DataType::UInt8 | DataType::Int8 => integer_digits = integer_digits.max(3),
            DataType::UInt16 | DataType::Int16 => integer_digits = integer_digits.max(5),
            DataType::UInt32 | DataType::Int32 => integer_digits = integer_digits.max(10),
            DataType::Int64 => integer_digits = integer_digits.max(19),
            DataType::UInt64 => integer_digits = integer_digits.max(20),
            _ => return None,
        }
    }
    // Without a fraction, ClickHouse lets Int32 and Int64 into the decimals of their own width.
    if scale == 0 && (integer_digits == 19 || integer_digits == 10 && !types.contains(&&DataType::UInt32)) {
        integer_digits -= 1;
    }
    let needed = DecimalType::new((scale + integer_digits).max(1), scale).ok()?;
    DecimalType::of_width(width.max(needed.kind().width()), scale).ok().map(DataType::Decimal)
}

fn numbers(types: &[&DataType]) -> Option<DataType> {
    let mut signed = 0;
    let mut unsigned = 0;
    let mut float = 0;
    for data_type in types {
        let widest = match data_type {
            _ if data_type.is_unsigned() => &mut unsigned,
            _ if data_type.is_signed_integer() || data_type.as_enum().is_some() => &mut signed,
            _ if data_type.is_float() => &mut float,
            _ => return None,
        };
        let width = if **data_type == DataType::BFloat16 { 2 } else { data_type.number_kind()?.width() };
        *widest = width.max(*widest);
    }
    if float > 0 {
        return match signed.max(unsigned) {
            0..=1 if float == 2 => Some(DataType::BFloat16),
            0..=2 if float <= 4 => Some(DataType::Float32),
            0..=4 => Some(DataType::Float64),
            _ => None,
        };
    }
    if signed == 0 {
        let is_bool = unsigned == 1 && *types[0] == DataType::Bool;
        return Some(if is_bool { DataType::Bool } else { DataType::number(NumberKind::integer(false, unsigned)) });
    }
    // ClickHouse does not step from 64 to 128 bits by itself.
    let width = signed.max(2 * unsigned);
    (width <= 32 && !(unsigned == 8 && signed <= 8)).then(|| DataType::number(NumberKind::integer(true, width)))
}
