//! The settings that write some types in another form, such as times as ISO 8601.
//!
//! Columns are converted before a format sees them. Its heading still names the types as they were.

use headrace_columns::text::{Style, TextWriter};
use headrace_columns::time::TimeZone;
use headrace_columns::{Chunk, Column, DataType, DecimalType, Field, Header, Result, Settings, StringBuilder};

use super::OutputFormat;
use crate::native::element_of;

#[derive(Clone, Copy)]
pub(super) struct Forms {
    times_as_iso: bool,
    times_as_seconds: bool,
    quotes_wide_integers: bool,
    quotes_doubles: bool,
    quotes_decimals: bool,
    drops_tuple_names: bool,
}

impl Forms {
    pub fn of(settings: &Settings, is_json: bool) -> Forms {
        Forms {
            times_as_iso: settings.date_time_output_format.as_str() == "iso",
            times_as_seconds: settings.date_time_output_format.as_str() == "unix_timestamp",
            quotes_wide_integers: is_json && settings.output_format_json_quote_64bit_integers,
            quotes_doubles: is_json && settings.output_format_json_quote_64bit_floats,
            quotes_decimals: is_json && settings.output_format_json_quote_decimals,
            drops_tuple_names: is_json && !settings.output_format_json_named_tuples_as_objects,
        }
    }

    /// `None` if no column changes.
    pub fn header(self, header: &Header) -> Option<Header> {
        let changes = |part: &DataType| {
            self.becomes_text(part)
                || (self.drops_tuple_names && part.as_tuple().is_some_and(|tuple| tuple.names.is_some()))
        };
        let converted = |field: &Field| Field::new(&field.name, self.converted_type(&field.data_type.plain()));
        header.iter().any(|field| field.data_type.contains(&changes)).then(|| header.iter().map(converted).collect())
    }

    fn becomes_text(self, data_type: &DataType) -> bool {
        match data_type {
            DataType::DateTime(_) | DataType::DateTime64(..) => self.times_as_iso || self.times_as_seconds,
            DataType::Float64 => self.quotes_doubles,
            DataType::Decimal(_) => self.quotes_decimals,
            base => {
                self.quotes_wide_integers && base.is_integer() && base.number_kind().is_some_and(|it| it.width() >= 8)
            }
        }
    }

    fn converted_type(self, data_type: &DataType) -> DataType {
        match data_type.map_children(&|child| self.converted_type(child)) {
            _ if self.becomes_text(data_type) => DataType::String,
            DataType::Tuple(tuple) if self.drops_tuple_names => DataType::tuple(tuple.elements.clone()),
            converted => converted,
        }
    }

    /// The column is flat, and the type has no LowCardinality.
    fn converted(self, data_type: &DataType, column: &Column) -> Column {
        match column {
            Column::Nullable(nullable) => {
                Column::nullable(nullable.nulls.clone(), self.converted(data_type.base(), &nullable.values))
            }
            Column::Array(array) => {
                Column::array(array.offsets.clone(), self.converted(&element_of(data_type), &array.values))
            }
            Column::Tuple(tuple_column) if let Some(tuple) = data_type.as_tuple() => {
                let fields = tuple
                    .elements
                    .iter()
                    .zip(&tuple_column.fields)
                    .map(|(element, field)| self.converted(element, field));
                Column::tuple(fields.collect(), column.len())
            }
            _ if self.becomes_text(data_type) => self.texts(data_type, column),
            _ => column.clone(),
        }
    }

    fn texts(self, data_type: &DataType, column: &Column) -> Column {
        let is_iso = self.times_as_iso && data_type.is_temporal();
        let written = match data_type {
            DataType::DateTime(_) if is_iso => DataType::DateTime(TimeZone::utc()),
            DataType::DateTime64(scale, _) if is_iso => DataType::DateTime64(*scale, TimeZone::utc()),
            DataType::DateTime(_) => DataType::UInt32,
            DataType::DateTime64(scale, _) => DataType::Decimal(DecimalType { precision: 18, scale: *scale }),
            other => other.clone(),
        };
        let writer = TextWriter::new(&written, column, Style::Raw);
        let mut texts = StringBuilder::default();
        for row in 0..column.len() {
            let start = texts.bytes.len();
            writer.write(row, &mut texts.bytes);
            if is_iso {
                texts.bytes[start..].iter_mut().filter(|byte| **byte == b' ').for_each(|space| *space = b'T');
                texts.bytes.push(b'Z');
            } else if let &DataType::DateTime64(scale @ 1.., _) = data_type {
                // A decimal drops its last zeros, and a time keeps them.
                let point = texts.bytes[start..]
                    .iter()
                    .position(|&byte| byte == b'.')
                    .map_or(texts.bytes.len(), |at| start + at);
                texts.bytes.resize(point + 1 + usize::from(scale), b'0');
                texts.bytes[point] = b'.';
            }
            texts.end_row();
        }
        texts.into()
    }
}

pub(super) struct InForms {
    pub forms: Forms,
    pub header: Header,
    /// For the original types. It writes only the heading.
    pub heading: Box<dyn OutputFormat>,
    /// For the converted types.
    pub body: Box<dyn OutputFormat>,
}

impl InForms {
    fn converted(&self, chunk: &Chunk) -> Chunk {
        let convert =
            |(field, column): (&Field, &Column)| self.forms.converted(&field.data_type.plain(), &column.flat());
        Chunk::new(self.header.iter().zip(chunk.columns()).map(convert).collect(), chunk.rows())
    }
}

impl OutputFormat for InForms {
    fn prefix(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.body.prefix(&mut Vec::new())?;
        self.heading.prefix(out)
    }

    fn chunk(&mut self, chunk: &Chunk, out: &mut Vec<u8>) -> Result<()> {
        self.body.chunk(&self.converted(chunk), out)
    }

    fn totals(&mut self, totals: &Chunk, out: &mut Vec<u8>) -> Result<()> {
        self.body.totals(&self.converted(totals), out)
    }

    fn suffix(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.body.suffix(out)
    }
}
