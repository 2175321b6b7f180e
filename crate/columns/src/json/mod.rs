//! JSON: the one parser of its text, and the form in which a JSON column holds an object.

mod cursor;
mod document;
mod inference;
mod object;
mod reading;
mod writing;

pub use cursor::Cursor;
pub use document::{Json, Kind, Node, Syntax, unescaped, write_list};
pub(crate) use inference::temporal_type;
pub use object::{
    Entry, LITERAL_DOT, NESTING_DOT, ObjectWriter, ROOT, declared_type, default_object, entries, is_below,
    is_same_path, shown_path, write_object_at, write_value_at,
};
pub use reading::JsonReader;
pub use writing::without_escaped_slashes;
pub(crate) use writing::write_object;
