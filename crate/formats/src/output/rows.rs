//! Formats that write row after row with fixed text between the values: TSV, CSV, JSONEachRow and Values.

use headrace_columns::text::{Style, TextWriter, write_json_quoted};
use headrace_columns::{Chunk, Column, DataType, Field, Header};

use super::OutputFormat;
use crate::names::{Dialect, leaves};

pub(super) struct Rows {
    header: Header,
    style: Style,
    heading: Vec<u8>,
    before_values: Vec<Vec<u8>>,
    row_end: &'static [u8],
    between_rows: &'static [u8],
    has_rows: bool,
}

impl Rows {
    fn new(header: &Header, style: Style, row_start: &[u8], separator: u8, row_end: &'static [u8]) -> Rows {
        let before = |index| if index == 0 { row_start.to_vec() } else { vec![separator] };
        let before_values = (0..header.len()).map(before).collect();
        Rows {
            header: header.clone(),
            style,
            heading: Vec::new(),
            before_values,
            row_end,
            between_rows: b"",
            has_rows: false,
        }
    }

    pub fn delimited(header: &Header, dialect: Dialect, header_rows: usize) -> Rows {
        let (style, separator) = match dialect {
            Dialect::Csv => (Style::Csv, b','),
            Dialect::Tsv => (Style::Escaped, b'\t'),
            Dialect::TsvRaw => (Style::Raw, b'\t'),
        };
        let mut rows = Rows::new(header, style, b"", separator, b"\n");
        let fields: Vec<Field> = header.iter().flat_map(|field| leaves(field, dialect)).collect();
        let labels: [fn(&Field) -> String; 2] = [|field| field.name.clone(), |field| field.data_type.to_string()];
        for label in &labels[..header_rows] {
            let texts = Column::String(fields.iter().map(label).collect());
            let writer = TextWriter::new(&DataType::String, &texts, style);
            for index in 0..fields.len() {
                writer.write(index, &mut rows.heading);
                rows.heading.push(if index + 1 == fields.len() { b'\n' } else { separator });
            }
        }
        rows
    }

    pub fn json_each_row(header: &Header) -> Rows {
        let mut rows = Rows::new(header, Style::Json, b"{", b',', b"}\n");
        for (field, before) in header.iter().zip(&mut rows.before_values) {
            write_json_quoted(field.name.as_bytes(), before);
            before.push(b':');
        }
        rows
    }

    pub fn values(header: &Header) -> Rows {
        Rows { between_rows: b",", ..Rows::new(header, Style::Quoted, b"(", b',', b")") }
    }
}

impl OutputFormat for Rows {
    fn prefix(&mut self, out: &mut Vec<u8>) {
        out.append(&mut self.heading);
    }

    fn chunk(&mut self, chunk: &Chunk, out: &mut Vec<u8>) {
        let columns = self.header.iter().zip(chunk.columns());
        let writers: Vec<_> =
            columns.map(|(field, column)| TextWriter::new(&field.data_type, column, self.style)).collect();
        for row in 0..chunk.rows() {
            if std::mem::replace(&mut self.has_rows, true) {
                out.extend_from_slice(self.between_rows);
            }
            for (before, writer) in self.before_values.iter().zip(&writers) {
                out.extend_from_slice(before);
                writer.write(row, out);
            }
            out.extend_from_slice(self.row_end);
        }
    }

    fn totals(&mut self, totals: &Chunk, out: &mut Vec<u8>) {
        // As in ClickHouse, JSONEachRow and Values have no place for them.
        if !matches!(self.style, Style::Json | Style::Quoted) {
            out.push(b'\n');
            self.chunk(totals, out);
        }
    }
}
