//! Data formats: results as text, and CSV and TSV files as chunks.

mod input;
mod names;
mod output;

pub use input::{InputFormat, MemoryFile, ReadOptions, infer_schema, read_file};
pub use output::{OutputFormat, output_format};
