//! The names of formats, and of the fields that CSV spreads a tuple over.

use headrace_columns::{DataType, Error, Field, error};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Csv,
    Tsv,
    /// TSV without escapes.
    TsvRaw,
}

/// The dialect and the number of header rows of a name such as `TSVWithNames`.
pub(crate) fn delimited(name: &str) -> Option<(Dialect, usize)> {
    let name = name.to_ascii_lowercase();
    let (base, suffix) = name.split_at(name.find("with").unwrap_or(name.len()));
    let dialect = match base {
        "csv" => Dialect::Csv,
        "tsv" | "tabseparated" => Dialect::Tsv,
        "tsvraw" | "tabseparatedraw" | "raw" => Dialect::TsvRaw,
        _ => return None,
    };
    Some((dialect, ["", "withnames", "withnamesandtypes"].iter().position(|known| *known == suffix)?))
}

/// The error for a format that cannot be used for "input" or "output".
pub(crate) fn unavailable(name: &str, direction: &str) -> Error {
    let families = "arrow avro bson custom json lineasstring markdown msgpack native ndjson null orc parquet pretty \
        protobuf rawblob regexp rowbinary sqlinsert template tskv values vertical xml";
    if families.split(' ').any(|family| name.to_ascii_lowercase().starts_with(family)) {
        return error!(NOT_IMPLEMENTED, "The format {name} is not implemented for {direction}");
    }
    let common = ["CSV", "CSVWithNames", "TSV", "TSVWithNames", "TabSeparated", "JSONEachRow", "Pretty", "Values"];
    error!(UNKNOWN_FORMAT, "Unknown format {name}").suggest(name, common)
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
