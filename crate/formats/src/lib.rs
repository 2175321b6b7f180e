//! Data formats: results as bytes, and files as chunks.

mod arrow;
mod column_names;
mod formulas;
mod input;
mod names;
pub mod native;
mod output;
mod raw_values;

pub use input::{
    BadRow, BadRows, Columns, Input, MemoryFile, NULL_MARK, Note, NoteKind, ReadOptions, Source, parse_structure,
};
pub use input::{
    FileSet, FileSlice, NamedFile, OpenOptions, TableHints, United, cast_exactly, match_columns, stated_types,
    text_for_blanks, wider_type,
};
pub use native::read_block as read_native_block;
pub use output::{OutputFormat, output_format, require_output_modules};
