//! What `load` and `insert` tell their caller, as one row. web/src/client/loading.ts reads it.

use headrace_columns::{Block, Chunk, Column, DataType, Field};
use headrace_formats::{BadRow, Note};

use super::growth::Growth;

#[derive(Default)]
pub(super) struct Report {
    pub row_count: u64,
    pub skipped_count: u64,
    /// These two have the name of each one's file, which is empty for a lone file.
    pub skipped: Vec<(String, BadRow)>,
    pub notes: Vec<(String, Note)>,
    pub growth: Option<Growth>,
}

type NamedColumn = (Field, Column);

fn numbers(name: &str, values: Vec<u64>) -> NamedColumn {
    (Field::new(name, DataType::UInt64), values.into())
}

fn texts<T>(name: &str, items: &[T], text: fn(&T) -> String) -> NamedColumn {
    let texts: Vec<String> = items.iter().map(text).collect();
    (Field::new(name, DataType::String), Column::String(texts.iter().map(String::as_str).collect()))
}

/// One array of named tuples.
fn list(name: &str, parts: Vec<NamedColumn>) -> NamedColumn {
    let length = parts[0].1.len();
    let (fields, columns): (Vec<Field>, Vec<Column>) = parts.into_iter().unzip();
    let (names, types) = fields.into_iter().map(|field| (field.name, field.data_type)).unzip();
    let values = Column::array(vec![0, length as u32], Column::tuple(columns, length));
    (Field::new(name, DataType::array(DataType::named_tuple(names, types))), values)
}

impl Report {
    pub fn into_block(self) -> Block {
        let Report { row_count, skipped_count, skipped, notes, growth } = self;
        let (added, widened) = growth.map(|growth| (growth.added, growth.widened)).unwrap_or_default();
        let skipped = vec![
            numbers("line", skipped.iter().map(|(_, row)| row.line).collect()),
            texts("column", &skipped, |(_, row)| row.column.clone().unwrap_or_default()),
            texts("text", &skipped, |(_, row)| row.text.clone()),
            texts("message", &skipped, |(_, row)| row.error.message().into()),
            texts("file", &skipped, |(file, _)| file.clone()),
        ];
        let notes = vec![
            texts("kind", &notes, |(_, note)| note.kind.name().into()),
            numbers("line", notes.iter().map(|(_, note)| note.line).collect()),
            texts("column", &notes, |(_, note)| note.column.clone().unwrap_or_default()),
            texts("message", &notes, |(_, note)| note.message.clone()),
            texts("file", &notes, |(file, _)| file.clone()),
        ];
        let added = vec![
            texts("name", &added, |field| field.name.clone()),
            texts("type", &added, |field| field.data_type.to_string()),
        ];
        let widened = vec![
            texts("name", &widened, |widening| widening.name.clone()),
            texts("from", &widened, |widening| widening.from.to_string()),
            texts("to", &widened, |widening| widening.to.to_string()),
        ];
        let columns = [
            numbers("rowCount", vec![row_count]),
            numbers("skippedCount", vec![skipped_count]),
            list("skipped", skipped),
            list("notes", notes),
            list("addedColumns", added),
            list("widenedColumns", widened),
        ];
        let (fields, columns): (Vec<Field>, Vec<Column>) = columns.into_iter().unzip();
        Block { header: fields.into_iter().collect(), chunk: Chunk::new(columns, 1) }
    }
}
