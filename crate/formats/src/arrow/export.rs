//! From our types and columns to Arrow's.

use std::sync::Arc;

use arrow_array::{RecordBatch, make_array};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};
use arrow_data::ArrayData;
use arrow_schema::{DataType as Arrow, Field as ArrowField, Schema, SchemaRef, TimeUnit};
use headrace_columns::text::{Style, TextWriter};
use headrace_columns::{Chunk, Column, DataType, Header, NumberKind, Result, StringBuilder, StringColumn, error};

use super::import::resized;
use super::{JSON_EXTENSION, TYPE_KEY, UUID_EXTENSION};
use crate::native::{check_type, element_of};
use crate::raw_values::{padded, reversed};

pub(crate) struct Exporter {
    header: Header,
    pub schema: SchemaRef,
    /// The format's name, as it is spelled in the names of its settings.
    format: &'static str,
}

impl Exporter {
    pub fn new(header: &Header, is_utf8: bool, format: &'static str) -> Result<Exporter> {
        header.iter().try_for_each(|field| check_type(&field.data_type))?;
        let fields: Vec<_> = header.iter().map(|field| field_of(&field.name, &field.data_type, is_utf8)).collect();
        Ok(Exporter { header: header.clone(), schema: Arc::new(Schema::new(fields)), format })
    }

    pub fn batch(&self, chunk: &Chunk) -> Result<RecordBatch> {
        let mut arrays = Vec::new();
        for ((field, stored), column) in self.header.iter().zip(self.schema.fields()).zip(chunk.columns()) {
            let data = self.array(&field.data_type, stored.data_type(), &column.flat());
            arrays.push(make_array(data.map_err(|error| error.context(format_args!("column {}", field.name)))?));
        }
        RecordBatch::try_new(self.schema.clone(), arrays).map_err(|problem| error!(LOGICAL_ERROR, "{problem}"))
    }

    fn array(&self, data_type: &DataType, stored: &Arrow, column: &Column) -> Result<ArrayData> {
        let (values, nulls) = column.split_nulls();
        let data_type = data_type.base();
        let rows = column.len();
        let mut builder = ArrayData::builder(stored.clone()).len(rows);
        if *stored != Arrow::Null
            && let Some(nulls) = nulls
        {
            builder = builder.nulls(Some(NullBuffer::new(BooleanBuffer::collect_bool(rows, |row| nulls[row] == 0))));
        }
        let buffers = match (stored, data_type) {
            (Arrow::Null, _) => Vec::new(),
            (Arrow::Boolean, _) => {
                let flags = values.as_slice::<u8>();
                vec![BooleanBuffer::collect_bool(rows, |row| flags[row] != 0).into_inner()]
            }
            (Arrow::List(element) | Arrow::Map(element, _), _) => {
                let array = values.as_array();
                builder =
                    builder.add_child_data(self.array(&element_of(data_type), element.data_type(), &array.values)?);
                vec![Buffer::from_slice_ref(&*array.offsets)]
            }
            (Arrow::Struct(fields), DataType::Tuple(tuple)) => {
                for ((element_type, field), column) in tuple.elements.iter().zip(fields).zip(values.as_tuple()) {
                    builder = builder.add_child_data(self.array(element_type, field.data_type(), column)?);
                }
                Vec::new()
            }
            (Arrow::Utf8 | Arrow::Binary, _) => {
                let strings = texts_of(data_type, column);
                if *stored == Arrow::Utf8 && strings.iter().any(|text| std::str::from_utf8(text).is_err()) {
                    let setting = format_args!("output_format_{}_string_as_string", self.format);
                    return Err(error!(INCORRECT_DATA, "A string is not UTF-8: set {setting} = 0 to write bytes"));
                }
                let offsets = strings.offsets().iter().map(|offset| offset - strings.offsets()[0]);
                vec![Buffer::from_vec(offsets.collect::<Vec<u32>>()), Buffer::from_slice_ref(strings.text())]
            }
            _ => vec![Buffer::from_slice_ref(fixed_bytes(data_type, stored, values)?)],
        };
        builder.buffers(buffers).build().map_err(|problem| error!(TOO_LARGE_ARRAY_SIZE, "{problem}"))
    }
}

/// Strings, JSON, or the names of an enum, with nothing under a NULL.
fn texts_of(data_type: &DataType, column: &Column) -> StringColumn {
    if let (Column::String(strings), false) = (column, data_type.is_self_describing()) {
        return strings.clone();
    }
    let style = if data_type.is_dynamic() { Style::Json } else { Style::Raw };
    let writer = TextWriter::new(data_type, column.split_nulls().0, style);
    let mut texts = StringBuilder::default();
    for row in 0..column.len() {
        if !column.is_null_at(row) {
            writer.write(row, &mut texts.bytes);
        }
        texts.end_row();
    }
    texts.finish()
}

fn fixed_bytes(data_type: &DataType, stored: &Arrow, values: &Column) -> Result<Vec<u8>> {
    if let DataType::FixedString(length) = data_type {
        return Ok(padded(values, *length));
    }
    let numbers = values.as_numbers();
    Ok(match data_type {
        DataType::Uuid => reversed(numbers.bytes(), 8),
        DataType::IPv6 => reversed(numbers.bytes(), 16),
        DataType::Date => numbers.values::<u16>().iter().flat_map(|&days| i32::from(days).to_le_bytes()).collect(),
        DataType::DateTime(_) => {
            numbers.values::<u32>().iter().flat_map(|&seconds| (i64::from(seconds) * 1000).to_le_bytes()).collect()
        }
        DataType::DateTime64(scale, _) => {
            let factor = 10i64.pow((stored_scale(*scale) - scale).into());
            let mut bytes = Vec::new();
            for ticks in numbers.values::<i64>() {
                let overflow = || error!(VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "A time does not fit {stored}");
                bytes.extend(ticks.checked_mul(factor).ok_or_else(overflow)?.to_le_bytes());
            }
            bytes
        }
        DataType::Time | DataType::Time64(_) => {
            let scale = data_type.time_scale().unwrap_or(0);
            let factor = 10i64.pow(u32::from(if scale > 6 { 9 } else { 6 } - scale));
            let day = 86_400 * 10i64.pow(scale.into());
            let ticks =
                (0..numbers.len()).map(|row| numbers.value(row).as_i64().filter(|ticks| (0..=day).contains(ticks)));
            let outside = || error!(VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "{stored} holds only times of day");
            ticks
                .map(|ticks| Ok((ticks.ok_or_else(outside)? * factor).to_le_bytes()))
                .collect::<Result<Vec<_>>>()?
                .concat()
        }
        DataType::Decimal(_) => resized(numbers.bytes(), numbers.kind().width(), numbers.kind().width().max(16)),
        _ => numbers.bytes().to_vec(),
    })
}

/// Parquet has milliseconds, microseconds and nanoseconds.
fn stored_scale(scale: u8) -> u8 {
    scale.max(1).next_multiple_of(3)
}

fn field_of(name: &str, data_type: &DataType, is_utf8: bool) -> ArrowField {
    let base = data_type.base();
    let inner = |name: &str, data_type: &DataType| field_of(name, data_type, is_utf8);
    let stored = match base {
        DataType::Nothing => Arrow::Null,
        DataType::Bool => Arrow::Boolean,
        DataType::String if !is_utf8 => Arrow::Binary,
        DataType::String | DataType::Enum8(_) | DataType::Enum16(_) => Arrow::Utf8,
        _ if base.is_self_describing() => Arrow::Utf8,
        DataType::FixedString(length) => Arrow::FixedSizeBinary(*length as i32),
        DataType::Date | DataType::Date32 => Arrow::Date32,
        DataType::Time64(7..) => Arrow::Time64(TimeUnit::Nanosecond),
        DataType::TimeOfDay | DataType::Time | DataType::Time64(_) => Arrow::Time64(TimeUnit::Microsecond),
        DataType::DateTime(zone) => Arrow::Timestamp(TimeUnit::Millisecond, Some(zone.name().into())),
        DataType::DateTime64(scale, zone) => {
            let units = [TimeUnit::Millisecond, TimeUnit::Microsecond, TimeUnit::Nanosecond];
            Arrow::Timestamp(units[usize::from(stored_scale(*scale) / 3 - 1)], Some(zone.name().into()))
        }
        DataType::Decimal(decimal) if decimal.precision > 38 => {
            Arrow::Decimal256(decimal.precision, decimal.scale as i8)
        }
        DataType::Decimal(decimal) => Arrow::Decimal128(decimal.precision, decimal.scale as i8),
        DataType::Array(element) => Arrow::List(Arc::new(inner("item", element))),
        DataType::Map(map) => {
            let entry = Arrow::Struct(vec![inner("key", &map.key), inner("value", &map.value)].into());
            Arrow::Map(Arc::new(ArrowField::new("entries", entry, false)), false)
        }
        DataType::Tuple(tuple) => {
            let name = |at: usize| tuple.names.as_ref().map_or_else(|| (at + 1).to_string(), |names| names[at].clone());
            Arrow::Struct(
                tuple.elements.iter().enumerate().map(|(at, element_type)| inner(&name(at), element_type)).collect(),
            )
        }
        number => match number.number_kind().expect("every other type is a number") {
            NumberKind::U8 => Arrow::UInt8,
            NumberKind::U16 => Arrow::UInt16,
            NumberKind::U32 => Arrow::UInt32,
            NumberKind::U64 => Arrow::UInt64,
            NumberKind::I8 => Arrow::Int8,
            NumberKind::I16 => Arrow::Int16,
            NumberKind::I32 => Arrow::Int32,
            NumberKind::I64 => Arrow::Int64,
            NumberKind::F32 => Arrow::Float32,
            NumberKind::F64 => Arrow::Float64,
            wide => Arrow::FixedSizeBinary(wide.width() as i32),
        },
    };
    let note = match (base, &stored) {
        (DataType::Uuid, _) => Some((UUID_EXTENSION.0.to_string(), UUID_EXTENSION.1.to_string())),
        (DataType::FixedString(_), _) => None,
        _ if base.is_self_describing() => Some((JSON_EXTENSION.0.to_string(), JSON_EXTENSION.1.to_string())),
        (DataType::IPv4, _) | (_, Arrow::FixedSizeBinary(_)) => Some((TYPE_KEY.to_string(), base.to_string())),
        _ => None,
    };
    let is_nullable = data_type.is_nullable() || stored == Arrow::Null;
    ArrowField::new(name, stored, is_nullable).with_metadata(std::collections::HashMap::from_iter(note))
}
