//! Writing the rows of a column of any type.

use ethnum::{I256, U256};

use super::*;
use crate::dynamic::{deeper, split};
use crate::{Column, DataType, NumberKind, Primitive, StringBuilder, Value, json, modules};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// As `toString` gives it. NULL is `\N`.
    Raw,
    /// As a field of TSV.
    Escaped,
    /// As in SQL, and inside arrays, tuples and maps.
    Quoted,
    /// As a field of CSV. A tuple is one field for each element.
    Csv,
    Json,
    /// JSON for web/src/values/decode.ts. What JSON cannot say is a string of a zero, a letter and its text: `n` for a
    /// bigint, `f` for a float that is not finite, `d` for a Date's milliseconds, and `s` for a string that starts so.
    JavaScript,
}

impl Style {
    fn is_json(self) -> bool {
        matches!(self, Style::Json | Style::JavaScript)
    }
}

type WriteRow<'a> = Box<dyn Fn(usize, &mut Vec<u8>) + 'a>;

/// Writes rows of one column, which may be in any encoding.
pub struct TextWriter<'a>(WriteRow<'a>);

impl<'a> TextWriter<'a> {
    pub fn new(data_type: &DataType, column: &'a Column, style: Style) -> TextWriter<'a> {
        TextWriter(writer(data_type, column, style))
    }

    #[inline]
    pub fn write(&self, row: usize, out: &mut Vec<u8>) {
        self.0(row, out);
    }
}

/// A value as SQL writes it, for plans and messages: `'2024-03-01'`, `[1,NULL]`.
pub fn sql_literal(data_type: &DataType, value: &Value) -> String {
    let column = Column::constant(data_type, value, 1);
    let mut text = Vec::new();
    writer(data_type, &column, Style::Quoted)(0, &mut text);
    String::from_utf8_lossy(&text).into_owned()
}

fn writer<'a>(data_type: &DataType, column: &'a Column, style: Style) -> WriteRow<'a> {
    if let Column::Const(constant) = column {
        let inner = writer(data_type, &constant.value, style);
        return Box::new(move |_, out| inner(0, out));
    }
    let null: &[u8] = match style {
        Style::Quoted => b"NULL",
        Style::Json | Style::JavaScript => b"null",
        _ => b"\\N",
    };
    let write_string = string_writer(style);
    match data_type {
        _ if style == Style::JavaScript
            && let Some(marked) = marked_writer(data_type, column) =>
        {
            marked
        }
        DataType::Dynamic(_) | DataType::Variant(_) => modules::Functions::run(|| dynamic_writer(column, style, null)),
        DataType::Json(json) => {
            let is_exact = json.is_exact;
            let object: WriteRow<'a> = Box::new(move |row, out| {
                let write = |out: &mut Vec<u8>| {
                    modules::Functions::run(|| {
                        json::write_object(
                            column.string_at(row),
                            if style.is_json() { style } else { Style::Json },
                            out,
                        )
                    })
                };
                if is_exact && !style.is_json() { json::without_escaped_slashes(out, write) } else { write(out) }
            });
            if style.is_json() || style == Style::Raw { object } else { as_string(object, write_string) }
        }
        DataType::Nothing => Box::new(move |_, out| out.extend_from_slice(null)),
        DataType::LowCardinality(inner) => writer(inner, column, style),
        DataType::Nullable(inner) => {
            let (values, nulls) = column.split_nulls();
            let inner = writer(inner, values, style);
            let Some(nulls) = nulls else { return inner };
            Box::new(move |row, out| if nulls[row] == 0 { inner(row, out) } else { out.extend_from_slice(null) })
        }
        DataType::String | DataType::FixedString(_) | DataType::AggregateFunction(_) => {
            Box::new(move |row, out| write_string(column.string_at(row), out))
        }
        DataType::Enum8(names) | DataType::Enum16(names) => {
            let names = names.clone();
            let numbers = column.as_numbers();
            Box::new(move |row, out| {
                let number = i16::from_value(&numbers.value(row));
                match names.name_of(number) {
                    Some(name) => write_string(name.as_bytes(), out),
                    None => write_i64(number.into(), out),
                }
            })
        }
        DataType::Tuple(tuple) if style == Style::Csv && !tuple.elements.is_empty() => {
            tuple_writer(&tuple.elements, None, column, style, b"")
        }
        DataType::Array(_) | DataType::Tuple(_) | DataType::Map(_) => match style {
            Style::Json | Style::JavaScript => composite_writer(data_type, column, style),
            Style::Csv => as_string(composite_writer(data_type, column, Style::Quoted), write_string),
            _ => composite_writer(data_type, column, Style::Quoted),
        },
        float if float.is_float() && style == Style::Json => {
            let inner = number_writer(data_type, column);
            Box::new(move |row, out| {
                let start = out.len();
                inner(row, out);
                if out.last().is_some_and(u8::is_ascii_alphabetic) {
                    out.truncate(start);
                    out.extend_from_slice(null);
                }
            })
        }
        _ => match (formatted_writer(data_type, column), style) {
            (None, _) => number_writer(data_type, column),
            (Some(inner), Style::Raw | Style::Escaped) => inner,
            (Some(inner), _) => {
                let quote = if style == Style::Quoted { b'\'' } else { b'"' };
                Box::new(move |row, out| {
                    out.push(quote);
                    inner(row, out);
                    out.push(quote);
                })
            }
        },
    }
}

fn string_writer(style: Style) -> fn(&[u8], &mut Vec<u8>) {
    match style {
        Style::Raw => |text, out| out.extend_from_slice(text),
        Style::Escaped => write_escaped,
        Style::Quoted => write_quoted,
        Style::Csv => write_csv_quoted,
        Style::Json | Style::JavaScript => write_json_quoted,
    }
}

/// The rows of each type are written beforehand, by a writer of that type.
fn dynamic_writer<'a>(column: &Column, style: Style, null: &'static [u8]) -> WriteRow<'a> {
    let mut texts = StringBuilder::default();
    let mut positions = vec![0; column.len()];
    texts.push(null);
    for group in split(column) {
        deeper(|| {
            let write = match style == Style::Csv && group.data_type.as_tuple().is_some() {
                true => as_string(writer(&group.data_type, &group.values, Style::Quoted), write_csv_quoted),
                false => writer(&group.data_type, &group.values, style),
            };
            for (position, &row) in group.rows.iter().enumerate() {
                positions[row as usize] = texts.len();
                write(position, &mut texts.bytes);
                texts.end_row();
            }
        });
    }
    Box::new(move |row, out| out.extend_from_slice(texts.get(positions[row])))
}

/// For the types that have values which [`Style::JavaScript`] marks.
fn marked_writer<'a>(data_type: &DataType, column: &'a Column) -> Option<WriteRow<'a>> {
    let mark = |letter: u8, text: &[u8], out: &mut Vec<u8>| write_json_quoted(&[&[0, letter], text].concat(), out);
    if data_type.is_string() {
        return Some(Box::new(move |row, out| match column.string_at(row) {
            text @ [0, ..] => mark(b's', text, out),
            text => write_json_quoted(text, out),
        }));
    }
    if data_type.time_zone().is_some() {
        let per_second = 10i128.pow(if let DataType::DateTime64(scale, _) = data_type { (*scale).into() } else { 0 });
        let milliseconds = move |row| (column.value(row).as_i128().unwrap_or(0) * 1000).div_euclid(per_second);
        return Some(Box::new(move |row, out| mark(b'd', milliseconds(row).to_string().as_bytes(), out)));
    }
    let digits = data_type.is_number().then(|| number_writer(data_type, column))?;
    let is_decimal = data_type.as_decimal().is_some();
    Some(Box::new(move |row, out| {
        let start = out.len();
        digits(row, out);
        match column.value(row) {
            Value::Float(number) if number.is_finite() => {}
            Value::Float(_) => mark(
                b'f',
                &out.split_off(start).escape_ascii().to_string().replace("inf", "Infinity").into_bytes(),
                out,
            ),
            whole
                if whole
                    .as_i64()
                    .is_some_and(|number| number.unsigned_abs() < if is_decimal { 10u64.pow(15) } else { 1 << 53 }) => {
            }
            _ => mark(if is_decimal { b's' } else { b'n' }, &out.split_off(start), out),
        }
    }))
}

/// Quotes what another writer writes.
fn as_string(inner: WriteRow<'_>, write_string: fn(&[u8], &mut Vec<u8>)) -> WriteRow<'_> {
    Box::new(move |row, out| {
        let start = out.len();
        inner(row, out);
        let text = out.split_off(start);
        write_string(&text, out);
    })
}

fn each<'a, T: Primitive>(column: &'a Column, write: impl Fn(T, &mut Vec<u8>) + 'a) -> WriteRow<'a> {
    let values = column.as_slice::<T>();
    Box::new(move |row, out| write(values[row], out))
}

/// For the types whose text takes quotes but never an escape.
fn formatted_writer<'a>(data_type: &DataType, column: &'a Column) -> Option<WriteRow<'a>> {
    Some(match data_type.clone() {
        DataType::Date => each(column, |days: u16, out| write_date(days.into(), out)),
        DataType::Date32 => each(column, write_date),
        DataType::DateTime(zone) => each(column, move |seconds: u32, out| write_date_time(seconds.into(), &zone, out)),
        DataType::DateTime64(scale, zone) => {
            each(column, move |ticks, out| write_date_time64(ticks, scale, &zone, out))
        }
        DataType::TimeOfDay => each(column, write_time),
        DataType::Time => each(column, |seconds: i32, out| write_signed_time(seconds.into(), 0, out)),
        DataType::Time64(scale) => each(column, move |ticks, out| write_signed_time(ticks, scale, out)),
        DataType::Uuid => each(column, write_uuid),
        DataType::IPv4 => each(column, write_ipv4),
        DataType::IPv6 => each(column, write_ipv6),
        _ => return None,
    })
}

fn number_writer<'a>(data_type: &DataType, column: &'a Column) -> WriteRow<'a> {
    let numbers = column.as_numbers();
    let scale = data_type.as_decimal().map(|decimal| decimal.scale);
    match (numbers.kind(), scale) {
        _ if *data_type == DataType::Bool => {
            each(column, |value: u8, out| out.extend_from_slice(if value == 0 { b"false" } else { b"true" }))
        }
        (NumberKind::U8, _) => each(column, |value: u8, out| write_u64(value.into(), out)),
        (NumberKind::U16, _) => each(column, |value: u16, out| write_u64(value.into(), out)),
        (NumberKind::U32, _) => each(column, |value: u32, out| write_u64(value.into(), out)),
        (NumberKind::U64, _) => each(column, write_u64),
        (NumberKind::U128, _) => each(column, |value: u128, out| write_decimal(value.into(), 0, out)),
        (NumberKind::U256, _) => each(column, |value: U256, out| out.extend(value.to_string().bytes())),
        (NumberKind::I8, _) => each(column, |value: i8, out| write_i64(value.into(), out)),
        (NumberKind::I16, _) => each(column, |value: i16, out| write_i64(value.into(), out)),
        (NumberKind::I32, None) => each(column, |value: i32, out| write_i64(value.into(), out)),
        (NumberKind::I64, None) => each(column, write_i64),
        (NumberKind::F32, _) => each(column, write_f32),
        (NumberKind::F64, _) => each(column, write_f64),
        _ => Box::new(move |row, out| write_decimal(I256::from_value(&numbers.value(row)), scale.unwrap_or(0), out)),
    }
}

fn composite_writer<'a>(data_type: &DataType, column: &'a Column, style: Style) -> WriteRow<'a> {
    let (brackets, element): (_, WriteRow<'a>) = match data_type {
        DataType::Tuple(tuple) => {
            let names = if style.is_json() { tuple.names.as_deref() } else { None };
            let brackets = if names.is_some() {
                b"{}"
            } else if style.is_json() {
                b"[]"
            } else {
                b"()"
            };
            return tuple_writer(&tuple.elements, names, column, style, brackets);
        }
        DataType::Map(map) => {
            let entries = column.as_array().values.as_tuple();
            let key = match style {
                Style::Json | Style::JavaScript => {
                    as_string(writer(&map.key, &entries[0], Style::Raw), write_json_quoted)
                }
                _ => writer(&map.key, &entries[0], style),
            };
            let value = writer(&map.value, &entries[1], style);
            let entry = move |row, out: &mut Vec<u8>| {
                key(row, out);
                out.push(b':');
                value(row, out);
            };
            (b"{}", Box::new(entry))
        }
        array => (b"[]", writer(array.as_array().unwrap_or(&DataType::Nothing), &column.as_array().values, style)),
    };
    let array = column.as_array();
    Box::new(move |row, out| {
        out.push(brackets[0]);
        for (position, index) in array.range(row).enumerate() {
            out.extend((position > 0).then_some(b','));
            element(index, out);
        }
        out.push(brackets[1]);
    })
}

fn tuple_writer<'a>(
    types: &[DataType],
    names: Option<&[String]>,
    column: &'a Column,
    style: Style,
    brackets: &'a [u8],
) -> WriteRow<'a> {
    let mut fields = Vec::new();
    for (position, (data_type, field)) in types.iter().zip(column.as_tuple()).enumerate() {
        let mut prefix = if position > 0 { vec![b','] } else { Vec::new() };
        if let Some(names) = names {
            write_json_quoted(names[position].as_bytes(), &mut prefix);
            prefix.push(b':');
        }
        fields.push((prefix, writer(data_type, field, style)));
    }
    Box::new(move |row, out| {
        out.extend(brackets.first());
        for (prefix, field) in &fields {
            out.extend_from_slice(prefix);
            field(row, out);
        }
        out.extend(brackets.last());
    })
}
