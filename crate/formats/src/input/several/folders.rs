//! Columns from the names of folders, as Hive and Spark write them: `year=2024/country=NO/part.parquet`.

use headrace_columns::text::{Strictness, TextParser, parse_date, parse_i64};
use headrace_columns::{Column, ColumnBuilder, DataType, Field, Result, bail};

const NULL_FOLDER: &str = "__HIVE_DEFAULT_PARTITION__";

/// A folder's key, and its value unless that is NULL.
pub(super) type Folder = (String, Option<String>);

/// Where a key comes twice, the inner folder counts.
pub(super) fn folders_of(path: &str) -> Vec<Folder> {
    let mut folders: Vec<Folder> = Vec::new();
    let pairs = path.rsplit(['/', '\\']).skip(1).filter_map(|folder| folder.split_once('='));
    for (key, value) in pairs.filter(|(key, _)| !key.is_empty()) {
        let key = unescaped(key);
        if folders.iter().all(|folder| folder.0 != key) {
            folders.insert(0, (key, (value != NULL_FOLDER && !value.is_empty()).then(|| unescaped(value))));
        }
    }
    folders
}

fn unescaped(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let digits = piece.get(..2).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        match digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([&[byte], &piece.as_bytes()[2..]].concat()),
            None => bytes.extend(format!("%{piece}").bytes()),
        }
    }
    String::from_utf8(bytes).unwrap_or_else(|_| text.into())
}

/// As in a cell, `007` is text.
pub(super) fn type_of(value: Option<&str>) -> DataType {
    let Some(text) = value else { return DataType::null() };
    let is_integer = parse_i64(text.as_bytes()).is_some_and(|number| number.to_string() == text);
    let is_date = text.len() == 10 && text.as_bytes()[4] == b'-' && text.as_bytes()[7] == b'-';
    match parse_date(text.as_bytes()).filter(|(_, is_valid)| is_date && *is_valid) {
        _ if is_integer => DataType::Int64,
        Some((days, _)) if u16::try_from(days).is_ok() => DataType::Date,
        Some(_) => DataType::Date32,
        None => DataType::String,
    }
    .make_nullable()
}

/// One row.
pub(super) fn column_of(value: Option<&str>, field: &Field) -> Result<Column> {
    let Field { name, data_type } = field;
    let Some(text) = value else {
        if !data_type.is_nullable() {
            bail!(CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN, "The folder of the column {name} stands for NULL");
        }
        return Ok(Column::defaults(data_type, 1));
    };
    let mut builder = ColumnBuilder::new(data_type.base());
    let parsed = TextParser::new(data_type.base(), Strictness::Exact).parse(text.as_bytes(), &mut builder);
    parsed.map_err(|error| error.context(format_args!("the folder of the column {name}")))?;
    Ok(if data_type.is_nullable() { builder.finish().make_nullable() } else { builder.finish() })
}
