//! An order-preserving, self-delimiting encoding of one row: the bytes compare as the rows do.

use crate::{Column, ColumnBuilder, NumberKind, Value};

/// Big-endian, with the bits changed so that negative numbers come first.
pub(super) fn write_number(kind: NumberKind, little_endian: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    out.extend(little_endian.iter().rev());
    if kind.is_float() && out[start] >= 0x80 {
        out[start..].iter_mut().for_each(|byte| *byte = !*byte);
    } else if !kind.is_unsigned() {
        out[start] ^= 0x80;
    }
}

/// The little-endian bytes, at the start of the array.
pub(super) fn read_number(kind: NumberKind, written: &[u8]) -> [u8; 32] {
    let mut bytes = [0; 32];
    let is_negative_float = kind.is_float() && written[0] < 0x80;
    for (byte, &source) in bytes.iter_mut().zip(written.iter().rev()) {
        *byte = if is_negative_float { !source } else { source };
    }
    if !is_negative_float && !kind.is_unsigned() {
        bytes[written.len() - 1] ^= 0x80;
    }
    bytes
}

const END: [u8; 2] = [0, 1];
const ZERO: [u8; 2] = [0, 0xFF];

pub(super) fn write_string(string: &[u8], out: &mut Vec<u8>) {
    for (position, piece) in string.split(|&byte| byte == 0).enumerate() {
        out.extend_from_slice(if position > 0 { &ZERO } else { &[] });
        out.extend_from_slice(piece);
    }
    out.extend_from_slice(&END);
}

/// The bytes that the string at the start of the input takes.
pub(super) fn string_length(input: &[u8]) -> usize {
    memchr::memchr_iter(0, input).find(|&at| input[at + 1] == END[1]).expect("a string has its end") + END.len()
}

pub(super) fn read_string(input: &mut &[u8], out: &mut Vec<u8>) {
    let written = take(input, string_length(input));
    for (position, piece) in written[..written.len() - END.len()].split(|&byte| byte == 0).enumerate() {
        out.extend((position > 0).then_some(0));
        out.extend_from_slice(&piece[usize::from(position > 0)..]);
    }
}

pub(super) fn take<'a>(input: &mut &'a [u8], count: usize) -> &'a [u8] {
    input.split_off(..count).expect("a value is read as it was written")
}

pub(super) fn write_row(column: &Column, row: usize, out: &mut Vec<u8>) {
    match column {
        Column::Number(numbers) => write_number(numbers.kind(), numbers.bytes_at(row), out),
        Column::String(_) | Column::Dictionary(_) => write_string(column.string_at(row), out),
        Column::Array(array) => {
            for element in array.range(row) {
                out.push(1);
                write_row(&array.values, element, out);
            }
            out.push(0);
        }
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

pub(super) fn read_row(builder: &mut ColumnBuilder, input: &mut &[u8]) {
    match builder {
        ColumnBuilder::Number(numbers) => {
            let width = numbers.kind().width();
            numbers.push_bytes(&read_number(numbers.kind(), take(input, width))[..width]);
        }
        ColumnBuilder::String(strings) => {
            read_string(input, &mut strings.bytes);
            strings.end_row();
        }
        ColumnBuilder::Array { offsets, values } => {
            while take(input, 1) == [1] {
                read_row(values, input);
            }
            offsets.push(values.len() as u32);
        }
        ColumnBuilder::Tuple { fields, rows } => {
            fields.iter_mut().for_each(|field| read_row(field, input));
            *rows += 1;
        }
        ColumnBuilder::Nullable { nulls, values, .. } => {
            if take(input, 1) == [0] {
                read_row(values, input);
                nulls.push(0);
            } else {
                builder.push_value(&Value::Null);
            }
        }
    }
}
