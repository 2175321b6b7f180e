//! Values as text, byte for byte as ClickHouse writes and reads them.
//!
//! [`TextWriter`] and [`TextParser`] look at the type once and then serve a whole column. The functions beside them
//! handle one scalar. Every `parse_` function takes the whole text of a value, and fails if anything is left over.

mod date;
mod dynamic;
mod escape;
mod identifier;
mod interval;
mod number;
mod parser;
mod writer;

pub use date::{
    LAST_TIME, parse_date, parse_date_time, parse_signed_time, parse_time, write_date, write_date_time,
    write_date_time64, write_signed_time, write_time,
};
pub(crate) use dynamic::by_parsing_priority;
pub use escape::{unescape, write_csv_quoted, write_escaped, write_json_quoted, write_quoted, write_quoted_with};
pub use identifier::{parse_ipv4, parse_ipv6, parse_uuid, write_ipv4, write_ipv6, write_uuid};
pub use interval::Interval;
pub use number::{
    parse_bool, parse_decimal, parse_f32, parse_f64, parse_i64, parse_u64, write_decimal, write_f32, write_f64,
    write_i64, write_u64,
};
pub use parser::{Strictness, TextParser};
pub use writer::{Style, TextWriter, sql_literal};
