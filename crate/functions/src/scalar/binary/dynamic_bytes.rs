//! The bytes that ClickHouse hashes of a Dynamic, a Variant or a JSON value.

use headrace_columns::binary::{write_length, write_row};
use headrace_columns::dynamic::{deeper, is_member, split};
use headrace_columns::json::{entries, shown_path};
use headrace_columns::{Column, DataType, StringBuilder};

pub(super) fn hashed_bytes(column: &Column, data_type: &DataType) -> Column {
    let mut rows = StringBuilder::default();
    for row in 0..column.len() {
        write_hashed(data_type, column, row, &mut rows.bytes);
        rows.end_row();
    }
    rows.into()
}

fn write_hashed(data_type: &DataType, column: &Column, row: usize, out: &mut Vec<u8>) {
    let write_packed = |packed: &[u8], members: Option<&[DataType]>, out: &mut Vec<u8>| {
        let Some(group) = split(&Column::String([packed].into_iter().collect())).pop() else {
            return out.push(if members.is_some() { u8::MAX } else { 0 });
        };
        match members.and_then(|members| members.iter().position(|member| is_member(&group.data_type, member))) {
            Some(position) => out.push(position as u8),
            None => write_type_code(&group.data_type, out),
        }
        deeper(|| write_hashed(&group.data_type, &group.values, 0, out));
    };
    match (data_type.base(), column) {
        _ if !data_type.contains(&DataType::is_self_describing) => write_row(column, row, out),
        (base, _) if base.is_dynamic() => write_packed(
            if column.is_null_at(row) { &[] } else { column.split_nulls().0.string_at(row) },
            base.as_variant(),
            out,
        ),
        (base, Column::Nullable(nullable)) => {
            out.push(nullable.nulls[row]);
            if nullable.nulls[row] == 0 {
                write_hashed(base, &nullable.values, row, out);
            }
        }
        (DataType::Tuple(tuple), _) => tuple
            .elements
            .iter()
            .zip(column.as_tuple())
            .for_each(|(element_type, field)| write_hashed(element_type, field, row, out)),
        (base, Column::Array(array)) => {
            let element =
                base.as_map().map_or_else(|| base.as_array().cloned().unwrap_or(DataType::Nothing), |map| map.entry());
            write_length(array.range(row).len() as u64, out);
            array.range(row).for_each(|at| write_hashed(&element, &array.values, at, out));
        }
        _ => {
            for entry in entries(column.string_at(row)).filter(|entry| !entry.value.is_empty()) {
                write_length(entry.path.len() as u64, out);
                out.extend(shown_path(entry.path));
                write_packed(entry.value, None, out);
            }
        }
    }
}

/// ClickHouse's binary encoding of the types that JSON text gives. Any other is written as its name.
fn write_type_code(data_type: &DataType, out: &mut Vec<u8>) {
    use DataType::*;
    const IN_ORDER: [DataType; 17] = [
        Nothing, UInt8, UInt16, UInt32, UInt64, UInt128, UInt256, Int8, Int16, Int32, Int64, Int128, Int256, Float32,
        Float64, Date, Date32,
    ];
    match data_type {
        _ if let Some(code) = IN_ORDER.iter().position(|plain| plain == data_type) => out.push(code as u8),
        DateTime(_) => out.push(0x11),
        DateTime64(scale, _) => out.extend([0x13, *scale]),
        String => out.push(0x15),
        _ if data_type.is_dynamic() => out.push(0x2B),
        Array(inner) | Nullable(inner) => {
            out.push(if data_type.is_nullable() { 0x23 } else { 0x1E });
            write_type_code(inner, out);
        }
        Bool => out.push(0x2D),
        Json(_) => out.push(0x30),
        other => out.extend(other.to_string().bytes()),
    }
}
