//! The JSON formats.

use std::ops::Range;

use headrace_columns::text::{Style, TextWriter, write_json_quoted};
use headrace_columns::{Chunk, Column, DataType, Header, Result, Settings};

use super::OutputFormat;
use super::rows::{Rows, ValueWriter, WriteItem, WriteValue, styled};
use crate::names::Json;
use crate::native::element_of;

fn quoted(text: &str) -> String {
    let mut out = Vec::new();
    write_json_quoted(text.as_bytes(), &mut out);
    String::from_utf8_lossy(&out).into_owned()
}

fn as_string<'a>(data_type: &DataType, column: &'a Column) -> WriteValue<'a> {
    let writer = TextWriter::new(data_type, column, Style::Raw);
    Box::new(move |row, out| {
        let mut text = Vec::new();
        writer.write(row, &mut text);
        write_json_quoted(if column.is_null_at(row) { "ᴺᵁᴸᴸ".as_bytes() } else { &text }, out);
    })
}

/// All but scalars and arrays of them get a line for each member, `depth` tabs in.
fn indented<'a>(data_type: &DataType, column: &'a Column, depth: usize) -> WriteValue<'a> {
    let is_object = |data_type: &DataType| {
        data_type.as_map().is_some() || data_type.as_tuple().is_some_and(|tuple| tuple.names.is_some())
    };
    let is_composite =
        |data_type: &DataType| matches!(data_type.base(), DataType::Array(_) | DataType::Tuple(_) | DataType::Map(_));
    if !is_composite(data_type.as_array().unwrap_or(data_type)) {
        return styled(data_type, column, Style::Json);
    }
    let brackets = if is_object(data_type) { *b"{}" } else { *b"[]" };
    match column {
        Column::Const(constant) => {
            let inner = indented(data_type, &constant.value, depth);
            Box::new(move |_, out| inner(0, out))
        }
        Column::Nullable(nullable) => {
            let inner = indented(data_type.base(), &nullable.values, depth);
            Box::new(move |row, out| if nullable.nulls[row] == 0 { inner(row, out) } else { out.extend(b"null") })
        }
        Column::Tuple(fields) => {
            let tuple = data_type.as_tuple().expect("the type of a tuple");
            let key = |at: usize| tuple.names.as_ref().map_or_else(String::new, |names| quoted(&names[at]) + ": ");
            let member = |at: usize| (key(at), indented(&tuple.elements[at], &fields.fields[at], depth + 1));
            let members: Vec<_> = (0..tuple.elements.len()).map(member).collect();
            Box::new(move |row, out| {
                write_lines(brackets, 0..members.len(), depth, out, &|at, out| {
                    out.extend(members[at].0.bytes());
                    members[at].1(row, out);
                })
            })
        }
        _ => {
            let array = column.as_array();
            let element = match data_type.as_map() {
                Some(map) => {
                    let entries = array.values.as_tuple();
                    let key = as_string(&map.key, &entries[0]);
                    let value = indented(&map.value, &entries[1], depth + 1);
                    Box::new(move |entry, out: &mut Vec<u8>| {
                        key(entry, out);
                        out.extend(b": ");
                        value(entry, out);
                    })
                }
                None => indented(&element_of(data_type), &array.values, depth + 1),
            };
            Box::new(move |row, out| write_lines(brackets, array.range(row), depth, out, &element))
        }
    }
}

fn write_lines(brackets: [u8; 2], items: Range<usize>, depth: usize, out: &mut Vec<u8>, write: &WriteItem<'_>) {
    out.push(brackets[0]);
    for item in items.clone() {
        out.push(b'\n');
        out.resize(out.len() + depth + 1, b'\t');
        write(item, out);
        match item + 1 < items.end {
            true => out.push(b','),
            false => out.extend([b'\n'].into_iter().chain(std::iter::repeat_n(b'\t', depth))),
        }
    }
    out.push(brackets[1]);
}

fn value_writer(json: Json, depth: Option<usize>) -> ValueWriter {
    Box::new(move |data_type, column| match depth {
        _ if json.is_strings => as_string(data_type, column),
        Some(depth) => indented(data_type, column, depth),
        None => styled(data_type, column, Style::Json),
    })
}

fn with_keys(mut rows: Rows, header: &Header, colon: &str) -> Rows {
    for (field, before) in header.iter().zip(&mut rows.before_values) {
        before.extend((quoted(&field.name) + colon).bytes());
    }
    rows
}

pub(super) fn each_row(header: &Header, json: Json, header_rows: usize, settings: &Settings) -> Rows {
    if json.is_compact {
        let mut rows = Rows::new(header, value_writer(json, None), ("[", ", ", "]\n"));
        rows.add_heading(header_rows);
        return rows;
    }
    let mut rows = with_keys(Rows::new(header, value_writer(json, None), ("{", ",", "}\n")), header, ":");
    if settings.output_format_json_array_of_rows {
        (rows.heading, rows.row_end, rows.between_rows, rows.footing) = ("[\n".into(), "}", ",\n", "\n]\n");
    }
    rows
}

/// JSON and JSONCompact.
pub(super) struct Document {
    data: Rows,
    totals: Rows,
    written_totals: Vec<u8>,
}

impl Document {
    pub fn new(header: &Header, json: Json) -> Document {
        let objects = |depth, punctuation| {
            with_keys(Rows::new(header, value_writer(json, Some(depth)), punctuation), header, ": ")
        };
        let arrays = |start| Rows::new(header, value_writer(json, None), (start, ", ", "]"));
        let (mut data, totals) = match json.is_compact {
            true => (arrays("\t\t["), arrays(",\n\n\t\"totals\": [")),
            false => (
                objects(3, ("\t\t{\n\t\t\t", ",\n\t\t\t", "\n\t\t}")),
                objects(2, (",\n\n\t\"totals\":\n\t{\n\t\t", ",\n\t\t", "\n\t}")),
            ),
        };
        let meta = header.iter().map(|field| {
            let name = quoted(&field.name);
            let data_type = quoted(&field.data_type.to_string());
            format!("\t\t{{\n\t\t\t\"name\": {name},\n\t\t\t\"type\": {data_type}\n\t\t}}")
        });
        let meta = meta.collect::<Vec<_>>().join(",\n");
        data.heading = format!("{{\n\t\"meta\":\n\t[\n{meta}\n\t],\n\n\t\"data\":\n\t[\n").into();
        data.between_rows = ",\n";
        Document { data, totals, written_totals: Vec::new() }
    }
}

/// A document is read as a whole, so one stray byte must not spoil it.
fn write_valid(rows: &mut Rows, chunk: &Chunk, out: &mut Vec<u8>) -> Result<()> {
    let mut text = Vec::new();
    rows.chunk(chunk, &mut text)?;
    out.extend_from_slice(String::from_utf8_lossy(&text).as_bytes());
    Ok(())
}

impl OutputFormat for Document {
    fn prefix(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.data.prefix(out)
    }

    fn chunk(&mut self, chunk: &Chunk, out: &mut Vec<u8>) -> Result<()> {
        write_valid(&mut self.data, chunk, out)
    }

    fn totals(&mut self, totals: &Chunk, _out: &mut Vec<u8>) -> Result<()> {
        write_valid(&mut self.totals, totals, &mut self.written_totals)
    }

    fn suffix(&mut self, out: &mut Vec<u8>) -> Result<()> {
        out.extend(b"\n\t]");
        out.append(&mut self.written_totals);
        out.extend(format!(",\n\n\t\"rows\": {}\n}}\n", self.data.written).bytes());
        Ok(())
    }
}

/// JSONColumns and JSONCompactColumns, which are written last.
pub(super) struct Columns {
    header: Header,
    is_compact: bool,
    texts: Vec<Vec<u8>>,
}

impl Columns {
    pub fn new(header: &Header, is_compact: bool) -> Columns {
        Columns { header: header.clone(), is_compact, texts: vec![Vec::new(); header.len()] }
    }
}

impl OutputFormat for Columns {
    fn chunk(&mut self, chunk: &Chunk, _out: &mut Vec<u8>) -> Result<()> {
        for ((field, column), text) in self.header.iter().zip(chunk.columns()).zip(&mut self.texts) {
            let writer = TextWriter::new(&field.data_type, column, Style::Json);
            for row in 0..chunk.rows() {
                text.extend(if text.is_empty() { "" } else { ", " }.bytes());
                writer.write(row, text);
            }
        }
        Ok(())
    }

    fn suffix(&mut self, out: &mut Vec<u8>) -> Result<()> {
        out.push(if self.is_compact { b'[' } else { b'{' });
        for (position, (field, text)) in self.header.iter().zip(&mut self.texts).enumerate() {
            let key = if self.is_compact { String::new() } else { quoted(&field.name) + ": " };
            out.extend(format!("{}\n\t{key}[", if position > 0 { "," } else { "" }).bytes());
            out.append(text);
            out.push(b']');
        }
        out.extend(if self.is_compact { b"\n]\n" } else { b"\n}\n" });
        Ok(())
    }
}
