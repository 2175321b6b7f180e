//! The names of formats, and of the fields that CSV spreads a tuple over.

use headrace_columns::{DataType, Error, Field, Result, Settings, bail, error};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Csv,
    Tsv,
    /// TSV without escapes.
    TsvRaw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum JsonLayout {
    /// One row after another.
    EachRow,
    /// One object, with the columns under `meta` and the rows under `data`.
    Document,
    /// An array for each column.
    Columns,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Json {
    pub layout: JsonLayout,
    /// Arrays take the place of objects.
    pub is_compact: bool,
    /// Every value is written as a string.
    pub is_strings: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Delimited(Dialect),
    Json(Json),
    LineAsString,
    JsonAsString,
    Xlsx,
    Parquet,
    Arrow,
    ArrowStream,
    Native,
    Values,
    Pretty,
    PrettyCompact,
    Vertical,
    Markdown,
    Null,
}

impl Format {
    /// The format, in any case, and the number of header rows that a name such as `TSVWithNames` promises.
    pub fn named(name: &str) -> Result<(Format, usize)> {
        let lowercase = name.to_ascii_lowercase();
        let (base, suffix) = lowercase.split_at(lowercase.find("withnames").unwrap_or(name.len()));
        let json = |layout| {
            Format::Json(Json { layout, is_compact: base.contains("compact"), is_strings: base.contains("strings") })
        };
        // Pretty never writes colours, and always draws one table.
        let format = match base.trim_end_matches("monoblock").trim_end_matches("noescapes") {
            "csv" => Format::Delimited(Dialect::Csv),
            "tsv" | "tabseparated" => Format::Delimited(Dialect::Tsv),
            "tsvraw" | "tabseparatedraw" | "raw" => Format::Delimited(Dialect::TsvRaw),
            "jsoneachrow" | "jsonlines" | "jsonl" | "ndjson" | "jsonstringseachrow" => json(JsonLayout::EachRow),
            "jsoncompacteachrow" | "jsoncompactstringseachrow" => json(JsonLayout::EachRow),
            "json" | "jsonstrings" | "jsoncompact" | "jsoncompactstrings" => json(JsonLayout::Document),
            "jsoncolumns" | "jsoncompactcolumns" => json(JsonLayout::Columns),
            "lineasstring" => Format::LineAsString,
            "jsonasstring" => Format::JsonAsString,
            "xlsx" => Format::Xlsx,
            "parquet" => Format::Parquet,
            "arrow" => Format::Arrow,
            "arrowstream" => Format::ArrowStream,
            "native" => Format::Native,
            "values" => Format::Values,
            "pretty" => Format::Pretty,
            "prettycompact" => Format::PrettyCompact,
            "vertical" => Format::Vertical,
            "markdown" | "md" => Format::Markdown,
            "null" => Format::Null,
            _ => return Err(unavailable(name)),
        };
        let takes_header = matches!(
            format,
            Format::Delimited(_) | Format::Json(Json { layout: JsonLayout::EachRow, is_compact: true, .. })
        );
        let header_rows = ["", "withnames", "withnamesandtypes"].iter().position(|known| *known == suffix);
        Ok((format, header_rows.filter(|&rows| rows == 0 || takes_header).ok_or_else(|| unavailable(name))?))
    }
}

fn unavailable(name: &str) -> Error {
    let families = "avro bson capnproto custom json msgpack npy orc pretty protobuf rawblob regexp \
        rowbinary sqlinsert template tskv xml";
    if families.split(' ').any(|family| name.to_ascii_lowercase().starts_with(family)) {
        return error!(NOT_IMPLEMENTED, "The format {name} is not implemented");
    }
    let common =
        "CSV CSVWithNames TSV TSVWithNames TabSeparated JSON JSONEachRow Parquet Arrow Native Pretty Values XLSX";
    error!(UNKNOWN_FORMAT, "Unknown format {name}").suggest(name, common.split(' '))
}

/// The separator of CSV, if the settings name one.
pub(crate) fn csv_separator(settings: &Settings) -> Result<Option<u8>> {
    match settings.format_csv_delimiter.as_bytes() {
        [] => Ok(None),
        [separator] if !b"\"\r\n".contains(separator) => Ok(Some(*separator)),
        _ => bail!(BAD_ARGUMENTS, "The delimiter must be one ASCII character, and no quote or line break"),
    }
}

/// The fields of a row that a column takes: itself, or in CSV, one for each element of a tuple.
pub(crate) fn leaves(field: &Field, dialect: Dialect) -> Vec<Field> {
    match &field.data_type {
        DataType::Tuple(tuple) if dialect == Dialect::Csv && !tuple.elements.is_empty() => {
            let element = |(index, data_type): (usize, &DataType)| {
                let name = tuple.names.as_ref().map_or_else(|| (index + 1).to_string(), |names| names[index].clone());
                leaves(&Field::new(format!("{}.{name}", field.name), data_type.clone()), dialect)
            };
            tuple.elements.iter().enumerate().flat_map(element).collect()
        }
        _ => vec![field.clone()],
    }
}
