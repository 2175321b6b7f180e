//! From Arrow's types and arrays to ours.

use arrow_array::types::{ArrowPrimitiveType, Float16Type};
use arrow_array::{Array, BinaryViewArray};
use arrow_data::ArrayData;
use arrow_schema::{DataType as Arrow, Field as ArrowField, Schema, TimeUnit};
use headrace_columns::time::TimeZone;
use headrace_columns::{
    Column, DataType, DecimalType, Error, Field, Header, I256, NumberKind, Result, Settings, StringColumn, bail,
};
use headrace_functions::parse_type;

use super::JSON_EXTENSION;
use super::{TYPE_KEY, UUID_EXTENSION};
use crate::column_names::distinct_names;
use crate::native::element_of;
use crate::raw_values::{numbers_of, reversed};
use headrace_columns::json::JsonReader;
use headrace_columns::{JsonType, StringBuilder};
use headrace_pipeline::fail_task;

/// The columns of a file. One whose type we cannot read is listed as text, and fails whatever reads it.
#[derive(Clone)]
pub(crate) struct Imported {
    pub header: Header,
    pub errors: Vec<Option<Error>>,
}

impl Imported {
    pub fn new(schema: &Schema, settings: &Settings) -> Imported {
        let names = distinct_names(schema.fields().iter().map(|field| field.name().clone()));
        let mut fields = Vec::new();
        let mut errors = Vec::new();
        for (name, field) in names.into_iter().zip(schema.fields()) {
            let data_type = type_of(field, settings).map_err(|error| error.context(format_args!("column {name}")));
            errors.push(data_type.as_ref().err().cloned());
            fields.push(Field::new(name, data_type.unwrap_or_else(|_| DataType::String.make_nullable())));
        }
        Imported { header: Header::new(fields), errors }
    }

    pub fn check(&self, columns: &[usize]) -> Result<()> {
        columns.iter().find_map(|&column| self.errors[column].clone()).map_or(Ok(()), Err)
    }
}

fn scale_of(unit: &TimeUnit) -> u8 {
    match unit {
        TimeUnit::Second => 0,
        TimeUnit::Millisecond => 3,
        TimeUnit::Microsecond => 6,
        TimeUnit::Nanosecond => 9,
    }
}

fn type_of(field: &ArrowField, settings: &Settings) -> Result<DataType> {
    let utc = || TimeZone::utc().with_explicit(true);
    let noted = match field.metadata().get(UUID_EXTENSION.0).is_some_and(|name| name == UUID_EXTENSION.1) {
        true => Some(DataType::Uuid),
        false => field.metadata().get(TYPE_KEY).and_then(|name| parse_type(name, settings).ok()),
    };
    let is_as_wide = |noted: &DataType, width| noted.number_kind().is_some_and(|kind| kind.width() as i32 == width);
    let data_type = match field.data_type() {
        Arrow::Null => return Ok(DataType::null()),
        Arrow::Boolean => DataType::Bool,
        Arrow::Int8 => DataType::Int8,
        Arrow::Int16 => DataType::Int16,
        Arrow::Int32 => DataType::Int32,
        Arrow::Int64 | Arrow::Duration(_) => DataType::Int64,
        Arrow::UInt8 => DataType::UInt8,
        Arrow::UInt16 => DataType::UInt16,
        Arrow::UInt32 => noted.filter(|noted| *noted == DataType::IPv4).unwrap_or(DataType::UInt32),
        Arrow::UInt64 => DataType::UInt64,
        Arrow::Float16 | Arrow::Float32 => DataType::Float32,
        Arrow::Float64 => DataType::Float64,
        Arrow::Date32 => DataType::Date32,
        Arrow::Date64 => DataType::DateTime64(3, utc()),
        Arrow::Time32(_) | Arrow::Time64(TimeUnit::Microsecond) if settings.input_format_lenient_inference => {
            DataType::TimeOfDay
        }
        Arrow::Time32(unit) | Arrow::Time64(unit) => DataType::Time64(scale_of(unit)),
        // An offset such as +02:00 names no zone, and the instants are the same in UTC.
        Arrow::Timestamp(unit, zone) => DataType::DateTime64(
            scale_of(unit),
            zone.as_deref().and_then(|name| TimeZone::named(name).ok()).unwrap_or_else(utc),
        ),
        Arrow::Decimal32(digits, scale @ 0..)
        | Arrow::Decimal64(digits, scale @ 0..)
        | Arrow::Decimal128(digits, scale @ 0..)
        | Arrow::Decimal256(digits, scale @ 0..) => {
            DataType::Decimal(DecimalType::new((*digits).into(), *scale as u64)?)
        }
        Arrow::Utf8 | Arrow::LargeUtf8 | Arrow::Utf8View
            if field.metadata().get(JSON_EXTENSION.0).is_some_and(|name| name == JSON_EXTENSION.1) =>
        {
            JsonType::new(true, settings.session_timezone.clone()).into()
        }
        Arrow::Utf8 | Arrow::LargeUtf8 | Arrow::Utf8View | Arrow::Binary | Arrow::LargeBinary | Arrow::BinaryView => {
            DataType::String
        }
        Arrow::FixedSizeBinary(length @ 1..) => {
            noted.filter(|noted| is_as_wide(noted, *length)).unwrap_or(DataType::FixedString(*length as usize))
        }
        Arrow::Dictionary(_, values) => type_of(&ArrowField::new("", (**values).clone(), false), settings)?,
        Arrow::List(element) | Arrow::LargeList(element) | Arrow::FixedSizeList(element, _) => {
            DataType::array(type_of(element, settings)?)
        }
        Arrow::Map(entries, _) => match type_of(entries, settings)?.as_tuple().map(|entry| &entry.elements[..]) {
            Some([key, value]) => DataType::map(key.base().clone(), value.clone()),
            _ => bail!(INCORRECT_DATA, "A map has no keys or no values"),
        },
        // As in ClickHouse, a struct that is NULL is a tuple of defaults.
        Arrow::Struct(fields) => {
            let elements = fields.iter().map(|field| type_of(field, settings)).collect::<Result<_>>()?;
            let is_numbered = fields.iter().zip(1..).all(|(field, number)| *field.name() == number.to_string());
            let names = distinct_names(fields.iter().map(|field| field.name().clone()));
            return Ok(if is_numbered { DataType::tuple(elements) } else { DataType::named_tuple(names, elements) });
        }
        other => bail!(
            NOT_IMPLEMENTED,
            "Reading the Arrow type {other} is not implemented: select the other columns from file()"
        ),
    };
    Ok(if field.is_nullable() { data_type.make_nullable() } else { data_type })
}

/// `data_type` is what [`Imported`] gave for the array's field.
pub(crate) fn column_of(data: &ArrayData, data_type: &DataType) -> Column {
    if data.is_empty() || *data.data_type() == Arrow::Null {
        return Column::defaults(data_type, data.len()).flat();
    }
    if let Arrow::Dictionary(..) = data.data_type() {
        let code = |(row, code): (usize, i64)| if data.is_null(row) { Column::NO_ROW } else { code as u32 };
        let codes: Vec<u32> = codes_of(data).enumerate().map(code).collect();
        return column_of(&data.child_data()[0], data_type).take_or_default(&codes, data_type);
    }
    let values = values_of(data, data_type.base());
    match data.nulls().filter(|nulls| nulls.null_count() > 0) {
        None if data_type.is_nullable() => values.make_nullable(),
        None => values,
        Some(nulls) if data_type.is_nullable() => {
            Column::nullable(nulls.iter().map(|is_valid| u8::from(!is_valid)).collect::<Vec<_>>(), values)
        }
        Some(nulls) => {
            let rows = nulls.iter().zip(0..).map(|(is_valid, row)| if is_valid { row } else { Column::NO_ROW });
            values.take_or_default(&rows.collect::<Vec<_>>(), data_type)
        }
    }
}

/// The bytes of the array's own rows, in its first buffer.
fn bytes_of(data: &ArrayData, width: usize) -> &[u8] {
    &data.buffers()[0][data.offset() * width..][..data.len() * width]
}

fn codes_of(data: &ArrayData) -> impl Iterator<Item = i64> {
    let Arrow::Dictionary(codes, _) = data.data_type() else { unreachable!("only a dictionary has codes") };
    let width = codes.primitive_width().unwrap_or(4);
    bytes_of(data, width).chunks(width).map(|bytes| bytes.iter().rfold(0, |code, &byte| code << 8 | i64::from(byte)))
}

/// Offsets from 0, with the start and the length of what they span.
fn offsets_of(data: &ArrayData) -> (Vec<u32>, usize, usize) {
    let rows = data.len();
    let mut offsets: Vec<u32> = match data.data_type() {
        Arrow::LargeUtf8 | Arrow::LargeBinary | Arrow::LargeList(_) => {
            data.buffer::<i64>(0)[..=rows].iter().map(|&offset| offset as u32).collect()
        }
        Arrow::FixedSizeList(_, length) => {
            (0..=rows).map(|row| (data.offset() + row) as u32 * *length as u32).collect()
        }
        _ => data.buffer::<u32>(0)[..=rows].to_vec(),
    };
    let start = offsets[0];
    offsets.iter_mut().for_each(|offset| *offset -= start);
    let length = offsets[rows] as usize;
    (offsets, start as usize, length)
}

fn values_of(data: &ArrayData, data_type: &DataType) -> Column {
    let rows = data.len();
    let start = data.offset();
    match (data.data_type(), data_type) {
        (_, DataType::Json(json)) => {
            let texts = values_of(data, &DataType::String);
            let mut objects = StringBuilder::default();
            let reader = JsonReader::new(json).unwrap_or_else(|error| fail_task(error));
            for row in 0..rows {
                if data.is_valid(row) {
                    reader
                        .write_text(texts.string_at(row), &mut objects.bytes)
                        .unwrap_or_else(|error| fail_task(error));
                }
                objects.end_row();
            }
            objects.into()
        }
        (Arrow::Boolean, _) => (start..start + rows).map(|bit| data.buffers()[0][bit / 8] >> (bit % 8) & 1).collect(),
        (Arrow::Float16, _) => {
            let half = <Float16Type as ArrowPrimitiveType>::Native::from_bits;
            data.buffer::<u16>(0)[..rows].iter().map(|&bits| half(bits).to_f32()).collect()
        }
        (Arrow::Time32(unit), DataType::TimeOfDay) => {
            let factor = 10i64.pow(6u32.saturating_sub(scale_of(unit).into()));
            data.buffer::<i32>(0)[..rows].iter().map(|&ticks| i64::from(ticks) * factor).collect()
        }
        (Arrow::Time32(_), _) => data.buffer::<i32>(0)[..rows].iter().map(|&ticks| i64::from(ticks)).collect(),
        (Arrow::Utf8View | Arrow::BinaryView, _) => {
            let bytes = data.clone().into_builder().data_type(Arrow::BinaryView).build().expect("text is also bytes");
            let views = BinaryViewArray::from(bytes);
            Column::String((0..views.len()).map(|row| views.value(row)).collect())
        }
        (_, DataType::String) => {
            let (offsets, start, length) = offsets_of(data);
            StringColumn::new(offsets, data.buffers()[1][start..][..length].to_vec()).into()
        }
        (_, DataType::FixedString(length)) => Column::String(bytes_of(data, *length).chunks(*length).collect()),
        (_, DataType::Uuid) => numbers_of(NumberKind::U128, &reversed(bytes_of(data, 16), 8)),
        (_, DataType::IPv6) => numbers_of(NumberKind::U128, &reversed(bytes_of(data, 16), 16)),
        (_, DataType::Array(_) | DataType::Map(_)) => {
            let (offsets, start, length) = offsets_of(data);
            Column::array(offsets, column_of(&data.child_data()[0], &element_of(data_type)).slice(start, length))
        }
        // A Parquet map without values, in the groups that it is stored as.
        (Arrow::List(_), DataType::Tuple(groups)) => {
            let (offsets, start, length) = offsets_of(data);
            let entry = element_of(&groups.elements[0]);
            let keys = column_of(&data.child_data()[0], entry.as_tuple().map_or(&entry, |entry| &entry.elements[0]));
            Column::tuple(vec![Column::array(offsets, Column::tuple(vec![keys.slice(start, length)], length))], rows)
        }
        (_, DataType::Tuple(tuple)) => {
            let fields = data.child_data().iter().zip(&tuple.elements);
            Column::tuple(fields.map(|(field, array)| column_of(field, array).slice(start, rows)).collect(), rows)
        }
        (stored, _) => {
            let kind = data_type.number_kind().expect("every other type is a number");
            let width = stored.primitive_width().unwrap_or(kind.width());
            if width == kind.width() {
                return numbers_of(kind, bytes_of(data, width));
            }
            numbers_of(kind, &resized(bytes_of(data, width), width, kind.width()))
        }
    }
}

/// Signed numbers in more or fewer bytes.
pub(super) fn resized(bytes: &[u8], from: usize, to: usize) -> Vec<u8> {
    let mut out = Vec::with_capacity(bytes.len() / from * to);
    for number in bytes.chunks(from) {
        let mut wide = [if number[from - 1] >= 0x80 { 0xFF } else { 0 }; size_of::<I256>()];
        wide[..from].copy_from_slice(number);
        out.extend_from_slice(&wide[..to]);
    }
    out
}
