//! SQL data types, and the physical column that each is kept in.

pub mod common;
mod interval;
mod json;
pub mod name;
mod parameters;
mod size;

use std::sync::Arc;

pub use interval::IntervalKind;
pub use json::JsonType;
pub use parameters::{AggregateType, DecimalType, EnumType, MapType, PointOf, TupleType};

use crate::time::TimeZone;
use crate::{NumberKind, Value, modules};

/// What values mean. It says nothing of encoding: any column may be constant, and any string dictionary-coded.
#[derive(Clone, Debug, PartialEq)]
pub enum DataType {
    /// The type of no value: `NULL` is `Nullable(Nothing)`, `[]` is `Array(Nothing)`. Kept as zero bytes.
    Nothing,
    Bool,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    UInt128,
    UInt256,
    Int8,
    Int16,
    Int32,
    Int64,
    Int128,
    Int256,
    /// Kept as a Float32 whose low half is zero.
    BFloat16,
    Float32,
    Float64,
    Decimal(DecimalType),
    String,
    /// Kept as strings that all have this length.
    FixedString(usize),
    /// Days since 1970 in a `u16`.
    Date,
    /// Days since 1970 in an `i32`.
    Date32,
    /// Seconds since 1970 in a `u32`.
    DateTime(TimeZone),
    /// Ticks of 10^-scale seconds since 1970 in an `i64`.
    DateTime64(u8, TimeZone),
    /// Standard SQL's TIME: microseconds since midnight in an `i64`, up to 24:00.
    TimeOfDay,
    /// Seconds in an `i32`, within a thousand hours either side of midnight.
    Time,
    /// The same in ticks of 10^-scale seconds, in an `i64`.
    Time64(u8),
    Interval(IntervalKind),
    Enum8(Arc<EnumType>),
    Enum16(Arc<EnumType>),
    /// A `u128` whose low half is the first sixteen hex digits, which gives ClickHouse's order and bytes.
    Uuid,
    /// A `u32` whose highest byte is written first.
    IPv4,
    /// A `u128` whose highest byte is written first.
    IPv6,
    Nullable(Arc<DataType>),
    /// Only a name: the column is that of the inner type, since parts choose dictionaries by themselves.
    LowCardinality(Arc<DataType>),
    Array(Arc<DataType>),
    Tuple(Arc<TupleType>),
    /// Kept as an array of (key, value) tuples.
    Map(Arc<MapType>),
    /// Kept as strings that hold serialized states.
    AggregateFunction(Arc<AggregateType>),
    /// Values of any types, kept as strings in the form of [`crate::dynamic`]. The number is its `max_types`.
    ///
    /// SQL's Dynamic and Variant are these inside `Nullable`, which their names leave out.
    Dynamic(u8),
    /// A Dynamic of only these types, which are in the order of their names.
    Variant(Arc<[DataType]>),
    /// Kept as strings in the form of [`crate::json::entries`].
    Json(Arc<JsonType>),
}

impl DataType {
    /// The type of the literal `NULL`.
    pub fn null() -> DataType {
        DataType::Nullable(Arc::new(DataType::Nothing))
    }

    pub fn array(element: DataType) -> DataType {
        DataType::Array(Arc::new(element))
    }

    /// A tuple without element names.
    pub fn tuple(elements: Vec<DataType>) -> DataType {
        DataType::Tuple(Arc::new(TupleType { elements, names: None, point_of: None }))
    }

    pub fn named_tuple(names: Vec<String>, elements: Vec<DataType>) -> DataType {
        DataType::Tuple(Arc::new(TupleType { elements, names: Some(names), point_of: None }))
    }

    pub fn map(key: DataType, value: DataType) -> DataType {
        DataType::Map(Arc::new(MapType { key, value }))
    }

    pub const DEFAULT_MAX_TYPES: u8 = 32;

    pub fn dynamic() -> DataType {
        // Kernels and scans of this type need the module, and by then the statement can no longer restart to fetch it.
        modules::Functions::require();
        DataType::Dynamic(DataType::DEFAULT_MAX_TYPES).make_nullable()
    }

    /// A Variant of these types. Those that are Variants themselves are flattened into their members.
    pub fn variant(types: &[DataType]) -> DataType {
        modules::Functions::run(|| {
            let mut members = std::collections::BTreeMap::new();
            for data_type in types {
                let without_null = match data_type {
                    DataType::LowCardinality(_) => data_type.map_children(&|inner| inner.base().clone()),
                    _ => data_type.base().clone(),
                };
                let listed = without_null.as_variant().unwrap_or(std::slice::from_ref(&without_null));
                members.extend(listed.iter().map(|member| (member.to_string(), member.clone())));
            }
            members.remove("Nothing");
            DataType::Variant(members.into_values().collect()).make_nullable()
        })
    }

    /// A point, or arrays of points this deep.
    pub fn geometry(point_of: PointOf, depth: usize) -> DataType {
        let point = TupleType { elements: vec![DataType::Float64; 2], names: None, point_of: Some(point_of) };
        (0..depth).fold(DataType::Tuple(Arc::new(point)), |inner, _| DataType::array(inner))
    }

    /// The plain integer or float type of a physical kind.
    pub fn number(kind: NumberKind) -> DataType {
        match kind {
            NumberKind::U8 => DataType::UInt8,
            NumberKind::U16 => DataType::UInt16,
            NumberKind::U32 => DataType::UInt32,
            NumberKind::U64 => DataType::UInt64,
            NumberKind::U128 => DataType::UInt128,
            NumberKind::U256 => DataType::UInt256,
            NumberKind::I8 => DataType::Int8,
            NumberKind::I16 => DataType::Int16,
            NumberKind::I32 => DataType::Int32,
            NumberKind::I64 => DataType::Int64,
            NumberKind::I128 => DataType::Int128,
            NumberKind::I256 => DataType::Int256,
            NumberKind::F32 => DataType::Float32,
            NumberKind::F64 => DataType::Float64,
        }
    }

    /// The machine number that holds a value, for every fixed-width type that is not nullable.
    pub fn number_kind(&self) -> Option<NumberKind> {
        use DataType::*;
        Some(match self {
            Nothing | Bool | UInt8 => NumberKind::U8,
            UInt16 | Date => NumberKind::U16,
            UInt32 | DateTime(_) | IPv4 => NumberKind::U32,
            UInt64 => NumberKind::U64,
            UInt128 | Uuid | IPv6 => NumberKind::U128,
            UInt256 => NumberKind::U256,
            Int8 | Enum8(_) => NumberKind::I8,
            Int16 | Enum16(_) => NumberKind::I16,
            Int32 | Date32 | Time => NumberKind::I32,
            Int64 | DateTime64(..) | TimeOfDay | Time64(_) | Interval(_) => NumberKind::I64,
            Int128 => NumberKind::I128,
            Int256 => NumberKind::I256,
            BFloat16 | Float32 => NumberKind::F32,
            Float64 => NumberKind::F64,
            Decimal(decimal) => decimal.kind(),
            LowCardinality(inner) => return inner.number_kind(),
            String | FixedString(_) | Nullable(_) | Array(_) | Tuple(_) | Map(_) | AggregateFunction(_)
            | Dynamic(_) | Variant(_) | Json(_) => return None,
        })
    }

    /// Bool counts as an unsigned integer.
    pub fn is_unsigned(&self) -> bool {
        use DataType::*;
        matches!(self, Bool | UInt8 | UInt16 | UInt32 | UInt64 | UInt128 | UInt256)
    }

    pub fn is_signed_integer(&self) -> bool {
        use DataType::*;
        matches!(self, Int8 | Int16 | Int32 | Int64 | Int128 | Int256)
    }

    pub fn is_integer(&self) -> bool {
        self.is_unsigned() || self.is_signed_integer()
    }

    pub fn is_float(&self) -> bool {
        matches!(self, DataType::BFloat16 | DataType::Float32 | DataType::Float64)
    }

    /// An integer, a float or a decimal.
    pub fn is_number(&self) -> bool {
        self.is_integer() || self.is_float() || self.as_decimal().is_some()
    }

    /// An integer or float of at most 64 bits.
    pub fn is_native_number(&self) -> bool {
        (self.is_integer() || self.is_float()) && self.number_kind().is_some_and(|kind| kind.width() <= 8)
    }

    /// String or FixedString.
    pub fn is_string(&self) -> bool {
        matches!(self, DataType::String | DataType::FixedString(_))
    }

    /// Date or Date32.
    pub fn is_date(&self) -> bool {
        matches!(self, DataType::Date | DataType::Date32)
    }

    /// Any of the four date and time types.
    pub fn is_temporal(&self) -> bool {
        self.is_date() || self.time_zone().is_some()
    }

    /// The digits after the second, of any of the three types that have a time and no date.
    pub fn time_scale(&self) -> Option<u8> {
        match self {
            DataType::Time => Some(0),
            DataType::TimeOfDay => Some(6),
            DataType::Time64(scale) => Some(*scale),
            _ => None,
        }
    }

    /// Dynamic or Variant. It looks through Nullable.
    pub fn is_dynamic(&self) -> bool {
        matches!(self.base(), DataType::Dynamic(_) | DataType::Variant(_))
    }

    /// Dynamic, Variant or JSON: each value tells its own types. It looks through Nullable.
    pub fn is_self_describing(&self) -> bool {
        self.is_dynamic() || self.as_json().is_some()
    }

    /// It looks through Nullable.
    pub fn as_variant(&self) -> Option<&[DataType]> {
        if let DataType::Variant(members) = self.base() { Some(members) } else { None }
    }

    /// It looks through Nullable.
    pub fn as_json(&self) -> Option<&Arc<JsonType>> {
        if let DataType::Json(json) = self.base() { Some(json) } else { None }
    }

    pub fn as_decimal(&self) -> Option<DecimalType> {
        if let DataType::Decimal(decimal) = self { Some(*decimal) } else { None }
    }

    pub fn as_enum(&self) -> Option<&EnumType> {
        if let DataType::Enum8(entries) | DataType::Enum16(entries) = self { Some(entries) } else { None }
    }

    /// The element type of an array.
    pub fn as_array(&self) -> Option<&DataType> {
        if let DataType::Array(element) = self { Some(element) } else { None }
    }

    pub fn as_tuple(&self) -> Option<&TupleType> {
        if let DataType::Tuple(tuple) = self { Some(tuple) } else { None }
    }

    pub fn as_map(&self) -> Option<&MapType> {
        if let DataType::Map(map) = self { Some(map) } else { None }
    }

    pub fn time_zone(&self) -> Option<&TimeZone> {
        if let DataType::DateTime(zone) | DataType::DateTime64(_, zone) = self { Some(zone) } else { None }
    }

    /// Looks through LowCardinality.
    pub fn is_nullable(&self) -> bool {
        matches!(self.without_low_cardinality(), DataType::Nullable(_))
    }

    /// Whether NULL is the only value.
    pub fn is_null(&self) -> bool {
        self.is_nullable() && *self.base() == DataType::Nothing
    }

    pub fn can_be_nullable(&self) -> bool {
        use DataType::*;
        !matches!(self, Nullable(_) | LowCardinality(_) | Array(_) | Map(_) | AggregateFunction(_))
    }

    pub fn can_be_low_cardinality(&self) -> bool {
        use DataType::*;
        let base = self.base();
        let fits = base.is_integer() || base.is_float() || base.is_string();
        !matches!(self, LowCardinality(_))
            && (fits || matches!(base, Date | Date32 | DateTime(_) | Uuid | IPv4 | IPv6 | Interval(_)))
    }

    /// Adds NULL to the values, unless it is there already or the type cannot hold it.
    pub fn make_nullable(&self) -> DataType {
        match self {
            DataType::LowCardinality(inner) => DataType::LowCardinality(Arc::new(inner.make_nullable())),
            plain if plain.can_be_nullable() => DataType::Nullable(Arc::new(plain.clone())),
            other => other.clone(),
        }
    }

    pub fn without_low_cardinality(&self) -> &DataType {
        if let DataType::LowCardinality(inner) = self { inner } else { self }
    }

    /// The type inside LowCardinality and Nullable.
    pub fn base(&self) -> &DataType {
        match self.without_low_cardinality() {
            DataType::Nullable(inner) => inner,
            other => other,
        }
    }

    /// Removes LowCardinality at every depth.
    pub fn plain(&self) -> DataType {
        self.without_low_cardinality().map_children(&DataType::plain)
    }

    /// Puts dates and times that name no zone, at every depth, in the session's.
    pub fn in_session_zone(&self, zone: &TimeZone) -> DataType {
        match self {
            DataType::DateTime(old_zone) if !old_zone.is_explicit() => DataType::DateTime(zone.clone()),
            DataType::DateTime64(scale, old_zone) if !old_zone.is_explicit() => {
                DataType::DateTime64(*scale, zone.clone())
            }
            DataType::Json(json) if json.zone != *zone => {
                DataType::Json(Arc::new(JsonType { zone: zone.clone(), ..JsonType::clone(json) }))
            }
            other => other.map_children(&|child| child.in_session_zone(zone)),
        }
    }

    /// The same type around changed inner types.
    pub fn map_children(&self, change: &dyn Fn(&DataType) -> DataType) -> DataType {
        match self {
            DataType::Nullable(inner) => DataType::Nullable(Arc::new(change(inner))),
            DataType::LowCardinality(inner) => DataType::LowCardinality(Arc::new(change(inner))),
            DataType::Array(element) => DataType::array(change(element)),
            DataType::Map(map) => DataType::map(change(&map.key), change(&map.value)),
            DataType::Tuple(tuple) => DataType::Tuple(Arc::new(TupleType {
                elements: tuple.elements.iter().map(change).collect(),
                names: tuple.names.clone(),
                point_of: tuple.point_of,
            })),
            leaf => leaf.clone(),
        }
    }

    /// Whether this type, or one inside it, passes the test.
    pub fn contains(&self, test: &dyn Fn(&DataType) -> bool) -> bool {
        test(self)
            || match self {
                DataType::Nullable(inner) | DataType::LowCardinality(inner) | DataType::Array(inner) => {
                    inner.contains(test)
                }
                DataType::Map(map) => map.key.contains(test) || map.value.contains(test),
                DataType::Tuple(tuple) => tuple.elements.iter().any(|element| element.contains(test)),
                _ => false,
            }
    }

    /// What a missing value becomes: zero, empty, NULL, or an enum's first entry.
    pub fn default_value(&self) -> Value {
        match self {
            DataType::Nullable(_) => Value::Null,
            DataType::LowCardinality(inner) => inner.default_value(),
            DataType::FixedString(length) => Value::String(vec![0; *length]),
            DataType::Array(_) | DataType::Map(_) => Value::Array(Vec::new()),
            DataType::Json(json) => Value::String(crate::json::default_object(json)),
            DataType::Tuple(tuple) => Value::Tuple(tuple.elements.iter().map(DataType::default_value).collect()),
            DataType::Enum8(entries) | DataType::Enum16(entries) => {
                Value::Int(entries.entries().first().map_or(0, |entry| entry.1.into()))
            }
            other => match other.number_kind() {
                Some(kind) => crate::with_number!(kind, T => crate::Primitive::to_value(T::default())),
                None => Value::String(Vec::new()),
            },
        }
    }
}
