//! Building the rows of the tables that describe the catalog.

use std::fmt::Display;

use headrace_columns::{Block, Chunk, Column, DataType, Field, Value};
use headrace_storage::{ColumnSchema, Entry};

type Row = Vec<Value>;

pub(crate) fn text(value: impl Display) -> Value {
    Value::String(value.to_string().into_bytes())
}

pub(crate) fn block(fields: &[(&str, DataType)], rows: Vec<Row>) -> Block {
    let column_at = |(position, (_, data_type)): (usize, &(&str, DataType))| {
        Column::from_values(data_type, &rows.iter().map(|row| row[position].clone()).collect::<Vec<_>>())
    };
    let chunk = Chunk::new(fields.iter().enumerate().map(column_at).collect(), rows.len());
    Block { header: fields.iter().map(|(name, data_type)| Field::new(*name, data_type.clone())).collect(), chunk }
}

pub(crate) fn columns_of(entry: &Entry) -> Vec<ColumnSchema> {
    match entry {
        Entry::Table(table) => table.definition.columns.clone(),
        Entry::View(view) => view.header.iter().flat_map(|header| header.iter().map(ColumnSchema::plain)).collect(),
    }
}

/// Its kind and its expression.
pub(crate) fn default_of(column: &ColumnSchema) -> [Value; 2] {
    match &column.default {
        Some(default) => [text(format!("{:?}", default.kind).to_uppercase()), text(&default.expr)],
        None => [text(""), text("")],
    }
}
