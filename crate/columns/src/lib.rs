//! Data types, values, columns and the kernels over them, with the errors and settings that every layer shares.

pub mod allocation_failure;
mod block;
mod buffer;
pub mod codes;
mod column;
pub mod dynamic;
mod error;
pub mod host;
pub mod json;
pub mod keys;
pub mod modules;
mod primitive;
mod settings;
pub mod slices;
pub mod sort;
pub mod text;
pub mod time;
mod types;
mod value;
pub mod watch;

pub use block::{Block, Chunk, Field, Header};
pub use buffer::Buffer;
pub use column::builder::{ColumnBuilder, NumberBuilder};
pub use column::number::{NumberColumn, gather_vec, map_unrolled};
pub use column::select::{count_ones, has_ones, selected_rows};
pub use column::string::{Dictionary, DictionaryColumn, StringBuilder, StringColumn};
pub use column::{ArrayColumn, Column, ConstColumn, NullableColumn, TupleColumn};
pub use column::{binary, raw};
pub use error::{Error, Result, Span};
pub use ethnum::{I256, U256};
pub use primitive::{NumberKind, Primitive, to_bfloat16};
pub use settings::{Choice, Dialect, SettingInfo, Settings};
pub use types::common::common_type;
pub use types::name::{quote_identifier, quote_string};
pub use types::{AggregateType, DataType, DecimalType, EnumType, IntervalKind, JsonType, MapType, PointOf, TupleType};
pub use value::Value;
