//! Result columns as bytes for the page, and the schema that says how to read them. web/src/values/unpack.ts does.
//!
//! A packed chunk is its row count and then each column's buffers, outermost first. Every buffer is padded to 8 bytes,
//! so the page can view it in place.

use headrace_columns::text::{Style, TextWriter};
use headrace_columns::{Chunk, Column, DataType, Header, StringBuilder, StringColumn};
use serde::Serialize;

#[derive(Serialize)]
pub struct PackedField {
    name: String,
    r#type: String,
    layout: Layout,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum Layout {
    Bool,
    Integer {
        width: usize,
        signed: bool,
    },
    Float {
        width: usize,
    },
    Decimal {
        width: usize,
        scale: u8,
    },
    Time {
        width: usize,
        scale: u8,
    },
    Text,
    /// As text, like `2024-03-01`.
    Date,
    /// As text, in [`Style::JavaScript`].
    Json,
    Nullable {
        inner: Box<Layout>,
    },
    Array {
        inner: Box<Layout>,
    },
    Map {
        fields: Vec<Layout>,
    },
    Tuple {
        fields: Vec<Layout>,
        names: Option<Vec<String>>,
    },
}

/// Types that are numbers in the engine and strings in JavaScript.
fn is_written_as_text(data_type: &DataType) -> bool {
    use DataType::*;
    matches!(data_type, Date | Date32 | TimeOfDay | Time | Time64(_) | Enum8(_) | Enum16(_) | Uuid | IPv4 | IPv6)
}

fn layout(data_type: &DataType) -> Layout {
    match (data_type, data_type.number_kind().map(|kind| (kind.width(), kind))) {
        (DataType::LowCardinality(inner), _) => layout(inner),
        (DataType::Nullable(inner), _) => Layout::Nullable { inner: Box::new(layout(inner)) },
        (DataType::Array(inner), _) => Layout::Array { inner: Box::new(layout(inner)) },
        (DataType::Map(map), _) => Layout::Map { fields: vec![layout(&map.key), layout(&map.value)] },
        (DataType::Tuple(tuple), _) => {
            Layout::Tuple { fields: tuple.elements.iter().map(layout).collect(), names: tuple.names.clone() }
        }
        _ if data_type.is_self_describing() => Layout::Json,
        (_, None) => Layout::Text,
        (DataType::Date | DataType::Date32, _) => Layout::Date,
        _ if is_written_as_text(data_type) => Layout::Text,
        (DataType::Bool, _) => Layout::Bool,
        (DataType::Decimal(decimal), Some((width, _))) => Layout::Decimal { width, scale: decimal.scale },
        (DataType::DateTime(_), Some((width, _))) => Layout::Time { width, scale: 0 },
        (DataType::DateTime64(scale, _), Some((width, _))) => Layout::Time { width, scale: *scale },
        (_, Some((width, kind))) if kind.is_float() => Layout::Float { width },
        (_, Some((width, kind))) => Layout::Integer { width, signed: !kind.is_unsigned() },
    }
}

pub fn schema(header: &Header) -> Vec<PackedField> {
    let describe = |name: &str, data_type: &DataType| PackedField {
        name: name.into(),
        r#type: data_type.to_string(),
        layout: layout(data_type),
    };
    header.iter().map(|field| describe(&field.name, &field.data_type)).collect()
}

pub fn pack_chunk(header: &Header, chunk: &Chunk, out: &mut Vec<u8>) {
    out.extend_from_slice(&(chunk.rows() as u64).to_le_bytes());
    for (field, column) in header.iter().zip(chunk.columns()) {
        pack_column(&field.data_type, &column.flat(), out);
    }
}

fn pack_column(data_type: &DataType, column: &Column, out: &mut Vec<u8>) {
    match data_type {
        DataType::LowCardinality(inner) => pack_column(inner, column, out),
        DataType::Nullable(inner) => {
            let column = column.make_nullable();
            let (values, Some(nulls)) = column.split_nulls() else { unreachable!("the column is nullable") };
            pack_bytes(nulls, out);
            // What lies under a NULL is arbitrary, and must not decide between the plain and the exact form.
            let source_row = |(row, &null): (usize, &u8)| if null == 0 { row as u32 } else { Column::NO_ROW };
            let rows: Vec<u32> = nulls.iter().enumerate().map(source_row).collect();
            pack_column(inner, &values.take_or_default(&rows, inner).flat(), out);
        }
        DataType::Array(element) => pack_array(element, column, out),
        DataType::Map(map) => pack_array(&map.entry(), column, out),
        DataType::Tuple(tuple) => {
            tuple.elements.iter().zip(column.as_tuple()).for_each(|(element, field)| pack_column(element, field, out));
        }
        _ if is_written_as_text(data_type) || data_type.is_self_describing() => {
            let writer = TextWriter::new(
                data_type,
                column,
                if data_type.is_self_describing() { Style::JavaScript } else { Style::Raw },
            );
            let mut strings = StringBuilder::with_capacity(column.len(), 10 * column.len());
            for row in 0..column.len() {
                writer.write(row, &mut strings.bytes);
                strings.end_row();
            }
            pack_strings(&strings.finish(), out);
        }
        _ if data_type.number_kind().is_some() => pack_bytes(column.as_numbers().bytes(), out),
        _ => pack_strings(column.as_strings(), out),
    }
}

fn pack_array(element: &DataType, column: &Column, out: &mut Vec<u8>) {
    let array = column.as_array();
    pack_offsets(&array.offsets, out);
    pack_column(element, &array.values, out);
}

fn pack_strings(strings: &StringColumn, out: &mut Vec<u8>) {
    pack_offsets(strings.offsets(), out);
    pack_bytes(strings.text(), out);
}

fn pack_offsets(offsets: &[u32], out: &mut Vec<u8>) {
    out.extend(offsets.iter().flat_map(|offset| (offset - offsets[0]).to_le_bytes()));
    pack_bytes(&[], out);
}

fn pack_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    out.extend_from_slice(bytes);
    out.resize(out.len().next_multiple_of(8), 0);
}
