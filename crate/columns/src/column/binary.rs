//! One row as bytes, laid out as in ClickHouse's RowBinary. Two rows are identical exactly if their bytes are.

use crate::{Column, ColumnBuilder, Result, Value, bail};

pub fn write_length(mut length: u64, out: &mut Vec<u8>) {
    while length >= 0x80 {
        out.push(length as u8 | 0x80);
        length >>= 7;
    }
    out.push(length as u8);
}

pub fn read_length(input: &mut &[u8]) -> Result<u64> {
    let mut length = 0;
    for shift in (0..64).step_by(7) {
        let byte = read_bytes(input, 1)?[0];
        length |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    Ok(length)
}

pub fn read_bytes<'a>(input: &mut &'a [u8], count: u64) -> Result<&'a [u8]> {
    match usize::try_from(count).ok().and_then(|count| input.split_off(..count)) {
        Some(bytes) => Ok(bytes),
        None => bail!(CANNOT_READ_ALL_DATA, "Binary data ends in the middle of a value"),
    }
}

pub fn write_row(column: &Column, row: usize, out: &mut Vec<u8>) {
    match column {
        Column::Number(numbers) => out.extend_from_slice(numbers.bytes_at(row)),
        Column::String(_) | Column::Dictionary(_) => {
            let string = column.string_at(row);
            write_length(string.len() as u64, out);
            out.extend_from_slice(string);
        }
        Column::Array(array) => {
            write_length(array.range(row).len() as u64, out);
            array.range(row).for_each(|element| write_row(&array.values, element, out));
        }
        Column::Tuple(tuple) if tuple.fields.is_empty() => out.push(0),
        Column::Tuple(tuple) => tuple.fields.iter().for_each(|field| write_row(field, row, out)),
        Column::Nullable(nullable) => {
            out.push(nullable.nulls[row]);
            if nullable.nulls[row] == 0 {
                write_row(&nullable.values, row, out);
            }
        }
        Column::Const(constant) => write_row(&constant.value, 0, out),
    }
}

/// Appends the row at the start of the input, and moves past it.
pub fn read_row(builder: &mut ColumnBuilder, input: &mut &[u8]) -> Result<()> {
    match builder {
        ColumnBuilder::Number(numbers) => numbers.push_bytes(read_bytes(input, numbers.kind().width() as u64)?),
        ColumnBuilder::String(strings) => {
            let length = read_length(input)?;
            strings.push(read_bytes(input, length)?);
        }
        ColumnBuilder::Array { offsets, values } => {
            (0..read_length(input)?).try_for_each(|_| read_row(values, input))?;
            offsets.push(values.len() as u32);
        }
        ColumnBuilder::Tuple { fields, rows } => {
            read_bytes(input, fields.is_empty().into())?;
            fields.iter_mut().try_for_each(|field| read_row(field, input))?;
            *rows += 1;
        }
        ColumnBuilder::Nullable { nulls, values, .. } => {
            if read_bytes(input, 1)?[0] != 0 {
                builder.push_value(&Value::Null);
            } else {
                read_row(values, input)?;
                nulls.push(0);
            }
        }
    }
    Ok(())
}
