//! Arrow arrays as columns and back, for Parquet and Arrow IPC alike. It works on buffers, so it needs no code for
//! each type of array.

mod export;
mod import;

pub(crate) use export::Exporter;
pub(crate) use import::{Imported, column_of};

/// A field's metadata names here the type of values that Arrow has no type for.
const TYPE_KEY: &str = "headrace.type";
pub(crate) const JSON_EXTENSION: (&str, &str) = ("ARROW:extension:name", "arrow.json");
pub(crate) const UUID_EXTENSION: (&str, &str) = ("ARROW:extension:name", "arrow.uuid");
