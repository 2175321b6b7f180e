//! ClickHouse's Native format: blocks of whole columns, each with its name and type.

mod dynamic;

use headrace_columns::binary::{read_bytes, read_length, write_length};
use headrace_columns::{
    Block, Chunk, Column, DataType, Field, Header, NumberKind, Result, Settings, StringBuilder, bail, error,
};
use headrace_functions::parse_type;

use crate::raw_values::{numbers_of, reversed};

pub(crate) fn check_type(data_type: &DataType) -> Result<()> {
    if data_type.contains(&|inner| matches!(inner, DataType::AggregateFunction(_))) {
        bail!(NOT_IMPLEMENTED, "The states of aggregate functions cannot be written to or read from a file");
    }
    Ok(())
}

fn write_string(text: &[u8], out: &mut Vec<u8>) {
    write_length(text.len() as u64, out);
    out.extend_from_slice(text);
}

/// LowCardinality columns are written as plain ones.
pub(crate) fn write_block(header: &Header, chunk: &Chunk, out: &mut Vec<u8>) {
    write_length(header.len() as u64, out);
    write_length(chunk.rows() as u64, out);
    for (field, column) in header.iter().zip(chunk.columns()) {
        let data_type = without_dictionaries(&field.data_type);
        write_string(field.name.as_bytes(), out);
        write_string(data_type.to_string().as_bytes(), out);
        if chunk.rows() > 0 {
            let mut values = Vec::new();
            dynamic::write_column(&data_type, &column.flat(), out, &mut values);
            out.append(&mut values);
        }
    }
}

fn without_dictionaries(data_type: &DataType) -> DataType {
    match data_type.as_variant() {
        Some(members) => DataType::variant(&members.iter().map(without_dictionaries).collect::<Vec<_>>()),
        None => data_type.without_low_cardinality().map_children(&without_dictionaries),
    }
}

/// The values alone, of a flat column whose type has no LowCardinality. Dynamic and JSON stay in the form of their columns.
pub fn write_column(data_type: &DataType, column: &Column, out: &mut Vec<u8>) {
    match (data_type, column) {
        (DataType::Nullable(inner), _) => {
            let (values, nulls) = column.split_nulls();
            out.extend((0..column.len()).map(|row| nulls.map_or(0, |nulls| nulls[row])));
            write_column(inner, values, out);
        }
        (DataType::Tuple(tuple), _) if tuple.elements.is_empty() => out.extend((0..column.len()).map(|_| b'0')),
        (DataType::Tuple(tuple), _) => {
            tuple
                .elements
                .iter()
                .zip(column.as_tuple())
                .for_each(|(element_type, field)| write_column(element_type, field, out));
        }
        (_, Column::Array(array)) => {
            out.extend(array.offsets[1..].iter().flat_map(|&end| u64::from(end).to_le_bytes()));
            write_column(&element_of(data_type), &array.values, out);
        }
        (DataType::FixedString(length), _) => out.extend(crate::raw_values::padded(column, *length)),
        (DataType::BFloat16, _) => out.extend(column.as_numbers().bytes().chunks(4).flat_map(|float| &float[2..])),
        (DataType::IPv6, _) => out.extend(reversed(column.as_numbers().bytes(), 16)),
        (_, Column::Number(numbers)) => out.extend_from_slice(numbers.bytes()),
        _ => column.as_strings().iter().for_each(|text| write_string(text, out)),
    }
}

/// The type of the elements of an array or a map.
pub(crate) fn element_of(data_type: &DataType) -> DataType {
    data_type.as_map().map_or_else(|| data_type.as_array().cloned().unwrap_or(DataType::Nothing), |map| map.entry())
}

fn read_string<'a>(input: &mut &'a [u8]) -> Result<&'a [u8]> {
    let length = read_length(input)?;
    read_bytes(input, length)
}

fn read_u64(input: &mut &[u8]) -> Result<u64> {
    Ok(u64::from_le_bytes(read_bytes(input, 8)?.try_into().unwrap_or_default()))
}

/// Fails with CANNOT_READ_ALL_DATA if the input holds only a part of the block.
pub fn read_block(input: &mut &[u8], settings: &Settings) -> Result<Block> {
    let width = read_length(input)?;
    let rows = read_length(input)?;
    let mut fields = Vec::new();
    let mut columns = Vec::new();
    for _ in 0..width {
        let name = String::from_utf8_lossy(read_string(input)?);
        let data_type = parse_type(&String::from_utf8_lossy(read_string(input)?), settings)?;
        check_type(&data_type)?;
        columns.push(match rows {
            0 => Column::empty(&data_type),
            _ => dynamic::Layout::read(&data_type, input, settings, 0)?.read_column(rows, input)?,
        });
        fields.push(Field::new(name, data_type));
    }
    let rows = columns.first().map_or(0, Column::len);
    Ok(Block { header: Header::new(fields), chunk: Chunk::new(columns, rows) })
}

/// Counts the LowCardinality types inside a type. Each has a version number before the column's data.
fn dictionaries_in(data_type: &DataType) -> u64 {
    match data_type {
        DataType::LowCardinality(_) => 1,
        DataType::Array(_) | DataType::Map(_) => dictionaries_in(&element_of(data_type)),
        DataType::Nullable(inner) => dictionaries_in(inner),
        DataType::Tuple(tuple) => tuple.elements.iter().map(dictionaries_in).sum(),
        _ => 0,
    }
}

pub fn read_column(data_type: &DataType, rows: u64, input: &mut &[u8]) -> Result<Column> {
    let mut fixed = |width: usize| read_bytes(input, rows.saturating_mul(width as u64));
    Ok(match data_type {
        _ if rows == 0 => Column::empty(data_type),
        DataType::Nothing => vec![0u8; fixed(1)?.len()].into(),
        DataType::Nullable(inner) => {
            let nulls: Vec<u8> = fixed(1)?.iter().map(|&null| u8::from(null != 0)).collect();
            Column::nullable(nulls, read_column(inner, rows, input)?)
        }
        DataType::LowCardinality(inner) => read_coded(inner, rows, input)?,
        DataType::Tuple(tuple) if tuple.elements.is_empty() => Column::tuple(Vec::new(), fixed(1)?.len()),
        DataType::Tuple(tuple) => {
            let fields = tuple
                .elements
                .iter()
                .map(|element_type| read_column(element_type, rows, input))
                .collect::<Result<_>>()?;
            Column::tuple(fields, rows as usize)
        }
        DataType::Array(_) | DataType::Map(_) => {
            let offsets = read_offsets(rows, input)?;
            let values = read_column(&element_of(data_type), offsets[rows as usize].into(), input)?;
            Column::array(offsets, values)
        }
        DataType::FixedString(length) => Column::String(fixed(*length)?.chunks(*length).collect()),
        DataType::BFloat16 => indices(fixed(2)?, 2).map(|half| f32::from_bits(half << 16)).collect(),
        DataType::IPv6 => numbers_of(NumberKind::U128, &reversed(fixed(16)?, 16)),
        other => match other.number_kind() {
            Some(kind) => numbers_of(kind, fixed(kind.width())?),
            None => {
                let mut strings = StringBuilder::default();
                (0..rows).try_for_each(|_| read_string(input).map(|text| strings.push(text)))?;
                strings.into()
            }
        },
    })
}

fn read_offsets(rows: u64, input: &mut &[u8]) -> Result<Vec<u32>> {
    let offsets: Vec<u32> = [0].into_iter().chain(indices(read_bytes(input, rows.saturating_mul(8))?, 8)).collect();
    if !offsets.is_sorted() {
        bail!(INCORRECT_DATA, "The offsets of an array fall");
    }
    Ok(offsets)
}

fn indices(bytes: &[u8], width: usize) -> impl Iterator<Item = u32> {
    let number = |bytes: &[u8]| bytes.iter().rfold(0u64, |number, &byte| number << 8 | u64::from(byte));
    bytes.chunks(width).map(move |bytes| number(bytes).try_into().unwrap_or(u32::MAX))
}

fn read_coded(data_type: &DataType, rows: u64, input: &mut &[u8]) -> Result<Column> {
    let width = 1 << (read_u64(input)? & 3);
    let entries = read_column(data_type.base(), read_u64(input)?, input)?;
    let count = read_u64(input)?;
    let codes: Vec<u32> = indices(read_bytes(input, rows.saturating_mul(width as u64))?, width).collect();
    if count != rows || codes.iter().any(|&code| code as usize >= entries.len()) {
        return Err(error!(INCORRECT_DATA, "The codes of a LowCardinality column do not fit its dictionary"));
    }
    let values = entries.take(&codes);
    Ok(match data_type.is_nullable() {
        true => Column::nullable(codes.iter().map(|&code| u8::from(code == 0)).collect::<Vec<_>>(), values),
        false => values,
    })
}
