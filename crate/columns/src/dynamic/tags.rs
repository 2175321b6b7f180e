//! Types as bytes. A tag is the number of the type's family, and for a family with parameters, those as one string.
//! Saved files hold them, so no number may change.

use std::sync::Arc;

use super::ordered::{read_number, read_string, string_length, take, write_number, write_string};
use crate::time::TimeZone;
use crate::{
    AggregateType, DataType, DecimalType, EnumType, IntervalKind, JsonType, NumberKind, PointOf, Result, bail,
};

// The families are numbered in the order of their names, with gaps for more.
const AGGREGATE_FUNCTION: u8 = 4;
const ARRAY: u8 = 8;
const BOOL: u8 = 16;
const DATE_TIME: u8 = 28;
const DATE_TIME64: u8 = 32;
const DECIMAL: u8 = 36;
const DYNAMIC: u8 = 40;
const ENUM16: u8 = 44;
const ENUM8: u8 = 48;
const FIXED_STRING: u8 = 52;
const FLOAT64: u8 = 60;
const INT64: u8 = 88;
const INTERVAL: u8 = 96;
const JSON: u8 = 100;
const MAP: u8 = 104;
const NULLABLE: u8 = 112;
const STRING: u8 = 116;
const TIME64: u8 = 124;
const TUPLE: u8 = 132;
const VARIANT: u8 = 164;

static WITHOUT_PARAMETERS: [(u8, DataType); 25] = {
    use DataType::*;
    [
        (INT64, Int64),
        (STRING, String),
        (FLOAT64, Float64),
        (BOOL, Bool),
        (12, BFloat16),
        (20, Date),
        (24, Date32),
        (56, Float32),
        (64, IPv4),
        (68, IPv6),
        (72, Int128),
        (76, Int16),
        (80, Int256),
        (84, Int32),
        (92, Int8),
        (108, Nothing),
        (120, Time),
        (128, TimeOfDay),
        (136, UInt128),
        (140, UInt16),
        (144, UInt256),
        (148, UInt32),
        (152, UInt64),
        (156, UInt8),
        (160, Uuid),
    ]
};

/// The values that JSON has most of. They are packed and read without a type or a column.
#[derive(Clone, Copy)]
pub enum Scalar<'a> {
    Bool(bool),
    Int(i64),
    Float(f64),
    String(&'a [u8]),
}

impl Scalar<'_> {
    pub fn pack(self, out: &mut Vec<u8>) {
        match self {
            Scalar::Bool(flag) => out.extend([BOOL, flag.into()]),
            Scalar::Int(number) => {
                out.push(INT64);
                write_number(NumberKind::I64, &number.to_le_bytes(), out);
            }
            Scalar::Float(number) => {
                out.push(FLOAT64);
                write_number(NumberKind::F64, &number.to_le_bytes(), out);
            }
            Scalar::String(text) => {
                out.push(STRING);
                out.extend_from_slice(text);
            }
        }
    }

    pub fn of(packed: &[u8]) -> Option<Scalar<'_>> {
        let (&family, value) = packed.split_first()?;
        let eight = |kind| read_number(kind, value).first_chunk().copied();
        Some(match family {
            BOOL => Scalar::Bool(value != [0]),
            INT64 => Scalar::Int(i64::from_le_bytes(eight(NumberKind::I64)?)),
            FLOAT64 => Scalar::Float(f64::from_le_bytes(eight(NumberKind::F64)?)),
            STRING => Scalar::String(value),
            _ => return None,
        })
    }
}

/// The tag of a packed value, and what follows it.
#[inline]
pub fn split_tag(packed: &[u8]) -> (&[u8], &[u8]) {
    let length = match packed.first() {
        None => 0,
        Some(family) if WITHOUT_PARAMETERS.iter().any(|plain| plain.0 == *family) => 1,
        Some(_) => 1 + string_length(&packed[1..]),
    };
    packed.split_at(length)
}

pub fn check_packable(data_type: &DataType) -> Result<()> {
    if data_type.contains(&|part| matches!(part, DataType::AggregateFunction(state) if !state.parameters.is_empty())) {
        bail!(NOT_IMPLEMENTED, "A Dynamic or a Variant of {data_type} is not implemented");
    }
    Ok(())
}

pub fn tag_of(data_type: &DataType) -> Vec<u8> {
    let mut writer = Writer(Vec::new());
    writer.data_type(data_type);
    let (&family, parameters) = writer.0.split_first().expect("a type has a family");
    let mut tag = vec![family];
    if !parameters.is_empty() {
        write_string(parameters, &mut tag);
    }
    tag
}

pub fn read_tag(tag: &[u8]) -> DataType {
    let mut bytes = vec![tag[0]];
    if tag.len() > 1 {
        read_string(&mut &tag[1..], &mut bytes);
    }
    Reader(&bytes).data_type()
}

struct Writer(Vec<u8>);

impl Writer {
    fn number(&mut self, number: u32) {
        self.0.extend(number.to_be_bytes());
    }

    fn text(&mut self, text: &str) {
        write_string(text.as_bytes(), &mut self.0);
    }

    fn zone(&mut self, zone: &TimeZone) {
        self.0.push(zone.is_explicit().into());
        self.text(zone.name());
    }

    fn list<T>(&mut self, items: &[T], write: fn(&mut Writer, &T)) {
        for item in items {
            self.0.push(1);
            write(self, item);
        }
        self.0.push(0);
    }

    fn data_type(&mut self, data_type: &DataType) {
        use DataType::*;
        match data_type {
            LowCardinality(inner) => self.data_type(inner),
            Array(inner) | Nullable(inner) => {
                self.0.push(if data_type.is_nullable() { NULLABLE } else { ARRAY });
                self.data_type(inner);
            }
            Map(map) => {
                self.0.push(MAP);
                self.data_type(&map.key);
                self.data_type(&map.value);
            }
            Tuple(tuple) => {
                self.0.push(TUPLE);
                self.list(&tuple.elements, Writer::data_type);
                self.list(tuple.names.as_deref().unwrap_or_default(), |writer, name| writer.text(name));
                self.0.push(tuple.point_of.map_or(0, |point_of| point_of as u8 + 1));
            }
            Variant(members) => {
                self.0.push(VARIANT);
                self.list(members, Writer::data_type);
            }
            DateTime(zone) => {
                self.0.push(DATE_TIME);
                self.zone(zone);
            }
            DateTime64(scale, zone) => {
                self.0.extend([DATE_TIME64, *scale]);
                self.zone(zone);
            }
            Time64(scale) => self.0.extend([TIME64, *scale]),
            Decimal(decimal) => self.0.extend([DECIMAL, decimal.precision, decimal.scale]),
            Dynamic(max_types) => self.0.extend([DYNAMIC, *max_types]),
            Interval(kind) => self.0.extend([INTERVAL, *kind as u8]),
            FixedString(length) => {
                self.0.push(FIXED_STRING);
                self.number(*length as u32);
            }
            Enum8(names) | Enum16(names) => {
                self.0.push(if matches!(data_type, Enum8(_)) { ENUM8 } else { ENUM16 });
                self.list(names.entries(), |writer, (name, number)| {
                    writer.text(name);
                    writer.number(*number as u32);
                });
            }
            AggregateFunction(state) => {
                self.0.push(AGGREGATE_FUNCTION);
                self.text(&state.name);
                self.list(&state.arguments, Writer::data_type);
            }
            // The skipped paths and the time zone matter only for parsing, so the tag leaves them out.
            Json(json) => {
                self.0.extend([JSON, json.max_types, json.is_exact.into()]);
                self.number(json.max_paths);
                self.list(&json.typed_paths, |writer, (path, path_type)| {
                    writer.text(path);
                    writer.data_type(path_type);
                });
            }
            plain => self.0.extend(WITHOUT_PARAMETERS.iter().find(|entry| entry.1 == *plain).map(|entry| entry.0)),
        }
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn byte(&mut self) -> u8 {
        take(&mut self.0, 1)[0]
    }

    fn number(&mut self) -> u32 {
        (0..4).fold(0, |number, _| number << 8 | u32::from(self.byte()))
    }

    fn text(&mut self) -> String {
        let mut text = Vec::new();
        read_string(&mut self.0, &mut text);
        String::from_utf8_lossy(&text).into_owned()
    }

    fn zone(&mut self) -> TimeZone {
        match (self.byte() != 0, &*self.text()) {
            (false, "UTC") => TimeZone::utc(),
            (is_explicit, name) => TimeZone::named(name).expect("a zone stays known").with_explicit(is_explicit),
        }
    }

    fn list<T>(&mut self, read: fn(&mut Self) -> T) -> Vec<T> {
        std::iter::from_fn(|| (self.byte() == 1).then(|| read(self))).collect()
    }

    fn enumeration(&mut self) -> Arc<EnumType> {
        let entries = self.list(|reader| (reader.text(), reader.number() as i16));
        Arc::new(EnumType::new(entries).expect("it was a valid enum"))
    }

    fn data_type(&mut self) -> DataType {
        match self.byte() {
            ARRAY => DataType::array(self.data_type()),
            NULLABLE => self.data_type().make_nullable(),
            MAP => DataType::map(self.data_type(), self.data_type()),
            TUPLE => {
                let elements = self.list(Reader::data_type);
                let names = Some(self.list(Reader::text)).filter(|names| !names.is_empty());
                let point_of = [None, Some(PointOf::Ring), Some(PointOf::LineString), Some(PointOf::MultiPoint)]
                    [usize::from(self.byte())];
                DataType::Tuple(Arc::new(crate::TupleType { elements, names, point_of }))
            }
            VARIANT => DataType::Variant(self.list(Reader::data_type).into()),
            DATE_TIME => DataType::DateTime(self.zone()),
            DATE_TIME64 => DataType::DateTime64(self.byte(), self.zone()),
            TIME64 => DataType::Time64(self.byte()),
            DECIMAL => DataType::Decimal(DecimalType { precision: self.byte(), scale: self.byte() }),
            DYNAMIC => DataType::Dynamic(self.byte()),
            INTERVAL => DataType::Interval(IntervalKind::ALL[usize::from(self.byte())]),
            FIXED_STRING => DataType::FixedString(self.number() as usize),
            ENUM8 => DataType::Enum8(self.enumeration()),
            ENUM16 => DataType::Enum16(self.enumeration()),
            AGGREGATE_FUNCTION => {
                let name = self.text();
                let arguments = self.list(Reader::data_type);
                DataType::AggregateFunction(Arc::new(AggregateType { name, parameters: Vec::new(), arguments }))
            }
            JSON => {
                let max_types = self.byte();
                let plain = JsonType::new(self.byte() != 0, TimeZone::utc());
                let max_paths = self.number();
                let typed_paths = self.list(|reader| (reader.text(), reader.data_type()));
                JsonType { max_types, max_paths, typed_paths, ..plain }.into()
            }
            family => WITHOUT_PARAMETERS.iter().find(|plain| plain.0 == family).expect("a known family").1.clone(),
        }
    }
}
