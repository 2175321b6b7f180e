//! Values that come from JavaScript: parameters, and the rows of `insert`.
//!
//! The page does not know the types that its values are to have, so it sends them tagged (`items`). They are checked
//! against the type here (`convert`).

mod convert;
mod items;
mod json;

use convert::Converter;
use headrace_columns::{
    Column, ColumnBuilder, DataType, Error, Field, JsonType, NumberKind, Result, Settings, bail, error, with_number,
};
use headrace_interpreter::{InsertRows, Parameters};
use items::{Encoding, Item, Items, MAX_SAFE_INTEGER};
use js_sys::Uint8Array;
use serde::Deserialize;

/// Bytes that stay in JavaScript's memory until they are needed.
#[derive(Deserialize)]
struct Bytes(#[serde(with = "serde_wasm_bindgen::preserve")] Uint8Array);

#[derive(Deserialize)]
pub struct EncodedParameters(Vec<(String, Bytes)>);

impl EncodedParameters {
    fn bytes(&self, name: &str) -> Option<Vec<u8>> {
        self.0.iter().find(|entry| entry.0 == name).map(|entry| entry.1.0.to_vec())
    }
}

impl Parameters for EncodedParameters {
    fn value(&self, name: &str, data_type: &DataType) -> Result<Option<Column>> {
        let Some(bytes) = self.bytes(name) else { return Ok(None) };
        let mut items = Items::new(Encoding::Tagged, &bytes);
        let mut builder = ColumnBuilder::new(data_type);
        Converter::new(data_type)
            .push(items.next(), &mut items, &mut builder)
            .map_err(|error| error!(BAD_QUERY_PARAMETER, "{} (parameter {name})", error.message()))?;
        Ok(Some(builder.finish()))
    }

    fn identifier(&self, name: &str) -> Result<Option<String>> {
        let Some(bytes) = self.bytes(name) else { return Ok(None) };
        match Items::new(Encoding::Tagged, &bytes).next() {
            Item::Text(text) => Ok(Some(String::from_utf8_lossy(text).into_owned())),
            other => bail!(BAD_QUERY_PARAMETER, "The identifier {name} must be a string, not {other}"),
        }
    }
}

#[derive(Deserialize)]
struct EncodedColumn {
    name: String,
    /// The type for a new table, or else `problem` says why the values have none.
    r#type: Option<String>,
    problem: Option<String>,
    encoding: Encoding,
    batches: Vec<Bytes>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EncodedRows {
    columns: Vec<EncodedColumn>,
    batch_rows: Vec<usize>,
}

impl InsertRows for EncodedRows {
    fn column_names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }

    fn infer_type(&self, column: usize) -> Result<DataType> {
        let column = &self.columns[column];
        let Some(name) = &column.r#type else {
            let problem = column.problem.as_deref().unwrap_or_default();
            bail!(NO_COMMON_TYPE, "Column {} has no type: {problem}. Create the table first", column.name);
        };
        headrace_sql::parse_data_type(name)
            .and_then(|name| headrace_functions::resolve_type(&name, &Settings::clickhouse()))
            .map(|data_type| with_exact_json(&data_type))
            .map_err(Error::without_span)
    }

    fn batch_count(&self) -> usize {
        self.batch_rows.len()
    }

    fn row_count(&self) -> usize {
        self.batch_rows.iter().sum()
    }

    fn read(&self, column: usize, batch: usize, data_type: &DataType) -> Result<(Column, Vec<u8>)> {
        let EncodedColumn { name, encoding, batches, .. } = &self.columns[column];
        let field = Field::new(name, data_type.clone());
        let first = self.batch_rows[..batch].iter().sum();
        read_column(&field, *encoding, &batches[batch].0.to_vec(), self.batch_rows[batch], first)
    }
}

/// The values, and 1 for each row that has none.
fn read_column(
    field: &Field,
    encoding: Encoding,
    bytes: &[u8],
    rows: usize,
    first: usize,
) -> Result<(Column, Vec<u8>)> {
    let mut missing = vec![0; rows];
    if let Some(kind) = encoding.kind().filter(|&kind| DataType::number(kind) == field.data_type) {
        return Ok((with_number!(kind, T => copy_numbers::<T>(bytes, rows)), missing));
    }
    if encoding.kind() == Some(NumberKind::F64) && field.data_type == DataType::Int64 {
        let numbers = copy_numbers::<f64>(bytes, rows);
        let numbers = numbers.as_slice::<f64>();
        if numbers.iter().all(|number| number.trunc() == *number && number.abs() <= MAX_SAFE_INTEGER) {
            return Ok((numbers.iter().map(|&number| number as i64).collect(), missing));
        }
    }
    let is_text = field.data_type == DataType::String;
    let is_bool = field.data_type == DataType::Bool;
    let converter = Converter::new(&field.data_type);
    let default = field.data_type.default_value();
    let mut items = Items::new(encoding, bytes);
    let mut builder = ColumnBuilder::new(&field.data_type);
    builder.reserve(rows);
    for (row, is_missing) in missing.iter_mut().enumerate() {
        match items.next() {
            Item::Missing => {
                *is_missing = 1;
                builder.push_value(&default);
            }
            Item::Text(text) if is_text => builder.strings().push(text),
            Item::Bool(flag) if is_bool => builder.numbers().push(u8::from(flag)),
            item => converter
                .push(item, &mut items, &mut builder)
                .map_err(|error| error.context(format_args!("row {}, column {}", first + row + 1, field.name)))?,
        }
    }
    Ok((builder.finish(), missing))
}

fn copy_numbers<T: headrace_columns::Primitive>(bytes: &[u8], rows: usize) -> Column {
    let mut numbers = vec![T::default(); rows];
    // SAFETY: the view covers exactly the vector, and every bit pattern is a value of a `Primitive`.
    let view = unsafe { std::slice::from_raw_parts_mut(numbers.as_mut_ptr().cast::<u8>(), size_of_val(&numbers[..])) };
    view.copy_from_slice(bytes);
    numbers.into()
}

/// JavaScript's objects come back as they were, in either dialect.
fn with_exact_json(data_type: &DataType) -> DataType {
    match data_type {
        DataType::Json(json) => JsonType { is_exact: true, ..JsonType::clone(json) }.into(),
        other => other.map_children(&with_exact_json),
    }
}
