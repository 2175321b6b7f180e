//! The type that a JSON value gets where none is declared.

use std::collections::BTreeMap;

use super::{Json, Kind};
use crate::text::parse_date_time;
use crate::time::{SECONDS_PER_DAY, TimeZone};
use crate::{DataType, I256, JsonType};

const EXACT_IN_A_FLOAT: u64 = 1 << 53;

/// Date, DateTime or DateTime64, for a text that starts with a year and is nothing but a date or a time.
pub(crate) fn temporal_type(text: &[u8], zone: &TimeZone) -> Option<DataType> {
    if !matches!(text, [b'1' | b'2', _, _, _, b'-' | b'/', b'0'..=b'9', _, _, ..]) {
        return None;
    }
    let is_date = text.len() <= "2024-03-01".len();
    let utc = TimeZone::utc();
    let (seconds, _, exists) = parse_date_time(text, if is_date { &utc } else { zone })?;
    if !exists || !is_date && !text.contains(&b':') {
        return None;
    }
    Some(match seconds {
        _ if is_date && u16::try_from(seconds.div_euclid(SECONDS_PER_DAY)).is_ok() => DataType::Date,
        _ if !text.contains(&b'.') && u32::try_from(seconds).is_ok() => DataType::DateTime(zone.clone()),
        _ => seconds.checked_mul(1_000_000_000).map(|_| DataType::DateTime64(9, zone.clone()))?,
    })
}

/// A float that is exactly an integer. Where values come back as they went in, 1.0 and 1 must be one value.
pub(super) fn whole_number(number: f64) -> Option<i64> {
    (number.fract() == 0.0 && number.abs() <= EXACT_IN_A_FLOAT as f64).then_some(number as i64)
}

#[derive(Clone, Copy)]
pub(super) struct Inference<'a> {
    /// The type of the objects that lie inside a value.
    pub objects: &'a JsonType,
    pub infers_tuples: bool,
}

impl Inference<'_> {
    pub fn type_of(self, json: Json<'_>) -> DataType {
        let objects = self.objects;
        match json.kind() {
            Kind::Null => DataType::Nothing,
            Kind::Bool(_) => DataType::Bool,
            Kind::Int(_) => DataType::Int64,
            Kind::UInt(_) => DataType::UInt64,
            Kind::Float(number) if objects.is_exact && whole_number(number).is_some() => DataType::Int64,
            Kind::Float(_) => DataType::Float64,
            Kind::String if json.instant().is_some() => DataType::DateTime64(3, objects.zone.clone()),
            Kind::String if objects.is_exact => {
                let is_wide_integer = str::from_utf8(json.source()).is_ok_and(|digits| digits.parse::<I256>().is_ok());
                if is_wide_integer { DataType::Int256 } else { DataType::String }
            }
            Kind::String => temporal_type(&json.string(), &objects.zone).unwrap_or(DataType::String),
            Kind::Array => DataType::array(self.element_type(&json.children().collect::<Vec<_>>())),
            Kind::Object if self.infers_tuples && json.children().next().is_some() => {
                let type_of = |value: Json<'_>| {
                    if value.kind() == Kind::Null { DataType::String.make_nullable() } else { self.type_of(value) }
                };
                let members: BTreeMap<_, _> = json
                    .entries()
                    .map(|(key, value)| (String::from_utf8_lossy(&key.string()).into_owned(), type_of(value)))
                    .collect();
                DataType::named_tuple(members.keys().cloned().collect(), members.into_values().collect())
            }
            Kind::Object => objects.clone().into(),
        }
    }

    fn element_type(self, elements: &[Json<'_>]) -> DataType {
        let objects = self.objects;
        let present: Vec<Json<'_>> = elements.iter().copied().filter(|element| element.kind() != Kind::Null).collect();
        let has_nulls = present.len() < elements.len();
        let is_array = |element: &Json<'_>| element.kind() == Kind::Array;
        if present.iter().any(is_array) {
            // An array cannot be NULL, so ClickHouse makes an empty one of it.
            if !present.iter().all(is_array) || has_nulls && objects.is_exact {
                return DataType::dynamic();
            }
            let inner: Vec<Json<'_>> = present.iter().flat_map(|array| array.children()).collect();
            return DataType::array(self.element_type(&inner));
        }
        let mut types: Vec<DataType> = present.iter().map(|&element| self.type_of(element)).collect();
        types.dedup();
        let all = |test: &dyn Fn(&DataType) -> bool| types.iter().all(test);
        let fits_float = |element: &Json<'_>| match element.kind() {
            Kind::Int(number) => number.unsigned_abs() <= EXACT_IN_A_FLOAT,
            kind => matches!(kind, Kind::Float(_)),
        };
        let common = match &types[..] {
            [] => DataType::String,
            [only] if only.as_json().is_some() && !has_nulls => return only.clone(),
            [only] => only.clone(),
            _ if all(&|data_type| matches!(data_type, DataType::Int64 | DataType::UInt64))
                && present.iter().all(|element| !element.source().starts_with(b"-")) =>
            {
                DataType::UInt64
            }
            _ if present.iter().all(fits_float) => DataType::Float64,
            _ if objects.is_exact => DataType::dynamic(),
            _ if all(&|data_type| data_type.is_native_number() && *data_type != DataType::Bool)
                && types.contains(&DataType::Float64) =>
            {
                DataType::Float64
            }
            _ if all(&DataType::is_temporal) => crate::common_type(&types).unwrap_or(DataType::String),
            _ if all(&|data_type| data_type.is_temporal() || data_type.is_string()) => DataType::String,
            _ => DataType::dynamic(),
        };
        if self.infers_tuples && !has_nulls { common } else { common.make_nullable() }
    }
}
