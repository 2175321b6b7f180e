//! Formats that write row after row with fixed text between the values.

use headrace_columns::text::{Style, TextWriter};
use headrace_columns::{Chunk, Column, DataType, Field, Header, Result, Settings, StringBuilder};

use super::OutputFormat;
use super::pretty::is_right_aligned;
use crate::formulas::needs_escape;
use crate::names::{Dialect, csv_separator, leaves};

pub(super) type WriteItem<'a> = dyn Fn(usize, &mut Vec<u8>) + 'a;
pub(super) type WriteValue<'a> = Box<WriteItem<'a>>;
pub(super) type ValueWriter = Box<dyn for<'a> Fn(&DataType, &'a Column) -> WriteValue<'a> + Send>;

pub(super) fn styled<'a>(data_type: &DataType, column: &'a Column, style: Style) -> WriteValue<'a> {
    let writer = TextWriter::new(data_type, column, style);
    Box::new(move |row, out| writer.write(row, out))
}

pub(super) struct Rows {
    header: Header,
    writer: ValueWriter,
    pub heading: Vec<u8>,
    pub before_values: Vec<Vec<u8>>,
    pub row_end: &'static str,
    pub between_rows: &'static str,
    pub footing: &'static str,
    pub written: u64,
    has_totals: bool,
    spreads_tuples: bool,
    escapes_formulas: bool,
}

impl Rows {
    /// The punctuation stands before, between and after the values of a row.
    pub fn new(header: &Header, writer: ValueWriter, (start, between, row_end): (&str, &str, &'static str)) -> Rows {
        Rows {
            header: header.clone(),
            writer,
            heading: Vec::new(),
            before_values: (0..header.len()).map(|index| if index == 0 { start } else { between }.into()).collect(),
            row_end,
            between_rows: "",
            footing: "",
            written: 0,
            has_totals: false,
            spreads_tuples: false,
            escapes_formulas: false,
        }
    }

    fn in_style(header: &Header, style: Style, punctuation: (&str, &str, &'static str)) -> Rows {
        Rows::new(header, Box::new(move |data_type, column| styled(data_type, column, style)), punctuation)
    }

    pub fn delimited(header: &Header, dialect: Dialect, header_rows: usize, settings: &Settings) -> Result<Rows> {
        let (style, separator) = match dialect {
            Dialect::Csv => (Style::Csv, csv_separator(settings)?.unwrap_or(b',')),
            Dialect::Tsv => (Style::Escaped, b'\t'),
            Dialect::TsvRaw => (Style::Raw, b'\t'),
        };
        let fields: Header = header.iter().flat_map(|field| leaves(field, dialect)).collect();
        let punctuation = ("", &char::from(separator).to_string()[..], "\n");
        let mut rows = match dialect {
            Dialect::Csv => {
                Rows::new(&fields, csv_writer(settings.format_csv_null_representation.clone()), punctuation)
            }
            _ => Rows::in_style(&fields, style, punctuation),
        };
        rows.has_totals = dialect != Dialect::Csv || settings.output_format_csv_totals;
        (rows.spreads_tuples, rows.escapes_formulas) = (true, settings.output_format_escape_formulas);
        rows.add_heading(header_rows);
        Ok(rows)
    }

    /// `LineAsString`: the text as it is.
    pub fn lines(header: &Header) -> Rows {
        Rows::in_style(header, Style::Raw, ("", "\t", "\n"))
    }

    pub fn values(header: &Header) -> Rows {
        Rows { between_rows: ",", ..Rows::in_style(header, Style::Quoted, ("(", ",", ")")) }
    }

    pub fn markdown(header: &Header) -> Rows {
        let mut rows = Rows::in_style(header, Style::Escaped, ("| ", " | ", " |\n"));
        rows.add_heading(1);
        let rule = |field: &Field| if is_right_aligned(&field.data_type) { *b"|-:" } else { *b"|:-" };
        rows.heading.extend(header.iter().flat_map(rule).chain(*b"|\n"));
        rows
    }

    /// A row of names, and then perhaps one of types.
    pub fn add_heading(&mut self, header_rows: usize) {
        let labels = |field: &Field| [field.name.clone(), field.data_type.to_string()];
        let columns = self.header.iter().map(|field| Column::String(labels(field).iter().collect())).collect();
        let texts = vec![Field::new("", DataType::String); self.header.len()];
        let mut heading = Vec::new();
        self.write(&texts, &Chunk::new(columns, 2).slice(0, header_rows), &mut heading);
        self.heading = heading;
    }

    fn write(&self, fields: &[Field], chunk: &Chunk, out: &mut Vec<u8>) {
        let mut columns = chunk.columns().to_vec();
        // Only CSV has fields that are not the chunk's columns.
        let is_tuple = |field: &Field| field.data_type.as_tuple().is_some_and(|tuple| !tuple.elements.is_empty());
        if self.spreads_tuples && !fields.iter().any(is_tuple) {
            columns = columns.iter().flat_map(spread).collect();
        }
        let mut types: Vec<DataType> = fields.iter().map(|field| field.data_type.clone()).collect();
        if self.escapes_formulas {
            types.iter_mut().zip(&mut columns).for_each(|(data_type, column)| escape_formulas(data_type, column));
        }
        let writers: Vec<_> =
            types.iter().zip(&columns).map(|(data_type, column)| (self.writer)(data_type, column)).collect();
        for row in 0..chunk.rows() {
            if row > 0 || self.written > 0 {
                out.extend_from_slice(self.between_rows.as_bytes());
            }
            for (before, writer) in self.before_values.iter().zip(&writers) {
                out.extend_from_slice(before);
                writer(row, out);
            }
            out.extend_from_slice(self.row_end.as_bytes());
        }
    }
}

fn csv_writer(null: String) -> ValueWriter {
    Box::new(move |data_type, column| {
        let writer = TextWriter::new(data_type, column, Style::Csv);
        if !data_type.is_nullable() {
            return Box::new(move |row, out| writer.write(row, out));
        }
        let null = null.clone();
        let is_all_null = data_type.is_null();
        Box::new(move |row, out| match is_all_null || column.is_null_at(row) {
            true => out.extend_from_slice(null.as_bytes()),
            false => writer.write(row, out),
        })
    })
}

/// The columns at the leaves of a tuple.
fn spread(column: &Column) -> Vec<Column> {
    match column.as_const().unwrap_or(column) {
        Column::Tuple(tuple) if !tuple.fields.is_empty() => column.flat().as_tuple().iter().flat_map(spread).collect(),
        _ => vec![column.clone()],
    }
}

/// Puts an apostrophe before each text that a spreadsheet would run.
fn escape_formulas(data_type: &mut DataType, column: &mut Column) {
    if !data_type.base().is_string() && data_type.base().as_enum().is_none() {
        return;
    }
    let flat = column.flat();
    let (values, nulls) = flat.split_nulls();
    if data_type.base().is_string() && !values.as_strings().iter().any(needs_escape) {
        return;
    }
    let writer = TextWriter::new(data_type.base(), values, Style::Raw);
    let mut texts = StringBuilder::default();
    for row in 0..values.len() {
        let start = texts.bytes.len();
        writer.write(row, &mut texts.bytes);
        if needs_escape(&texts.bytes[start..]) {
            texts.bytes.insert(start, b'\'');
        }
        texts.end_row();
    }
    *data_type = DataType::String.make_nullable();
    *column = Column::nullable(nulls.cloned().unwrap_or_else(|| vec![0; values.len()].into()), texts.into());
}

impl OutputFormat for Rows {
    fn prefix(&mut self, out: &mut Vec<u8>) -> Result<()> {
        out.append(&mut self.heading);
        Ok(())
    }

    fn chunk(&mut self, chunk: &Chunk, out: &mut Vec<u8>) -> Result<()> {
        self.write(&self.header, chunk, out);
        self.written += chunk.rows() as u64;
        Ok(())
    }

    fn totals(&mut self, totals: &Chunk, out: &mut Vec<u8>) -> Result<()> {
        if self.has_totals {
            out.push(b'\n');
            self.write(&self.header, totals, out);
        }
        Ok(())
    }

    fn suffix(&mut self, out: &mut Vec<u8>) -> Result<()> {
        out.extend_from_slice(self.footing.as_bytes());
        Ok(())
    }
}
