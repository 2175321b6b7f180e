//! Writing results.

mod pretty;
mod rows;

use headrace_columns::{Chunk, Header, Result};

use crate::names;
use pretty::Pretty;
use rows::Rows;

/// Turns one result into bytes. The calls come in the order below, and `out` may be drained between them.
pub trait OutputFormat: Send {
    fn prefix(&mut self, _out: &mut Vec<u8>) {}

    fn chunk(&mut self, chunk: &Chunk, out: &mut Vec<u8>);

    /// The row of WITH TOTALS.
    fn totals(&mut self, _totals: &Chunk, _out: &mut Vec<u8>) {}

    fn suffix(&mut self, _out: &mut Vec<u8>) {}
}

/// Finds a format by any of its names, in any case.
pub fn output_format(name: &str, header: &Header) -> Result<Box<dyn OutputFormat>> {
    if let Some((dialect, header_rows)) = names::delimited(name) {
        return Ok(Box::new(Rows::delimited(header, dialect, header_rows)));
    }
    // Pretty never writes colours, and always draws one table.
    Ok(match name.to_ascii_lowercase().trim_end_matches("monoblock").trim_end_matches("noescapes") {
        "jsoneachrow" | "jsonlines" | "jsonl" | "ndjson" => Box::new(Rows::json_each_row(header)),
        "values" => Box::new(Rows::values(header)),
        "pretty" => Box::new(Pretty::new(header, false)),
        "prettycompact" => Box::new(Pretty::new(header, true)),
        "null" => Box::new(Null),
        _ => return Err(names::unavailable(name, "output")),
    })
}

struct Null;

impl OutputFormat for Null {
    fn chunk(&mut self, _chunk: &Chunk, _out: &mut Vec<u8>) {}
}
