//! Data formats: results as text, and CSV and TSV files as chunks.

mod input;
mod names;
mod output;

pub use input::{InputFormat, MemoryFile, Piece, PieceParser, PieceReader, ReadOptions, infer_schema};
pub use output::{OutputFormat, output_format};
