//! Tables: their parts, how those are written and read, and the catalog that names them.

mod catalog;
mod definition;
mod generated;
mod part;
mod pruning;
mod scan;
mod stored;
mod table;
mod writer;

pub use catalog::{Catalog, Entry, View};
pub use definition::{ColumnSchema, EngineKind, TableDefinition};
pub use generated::{BlockTable, Numbers};
pub use part::Part;
pub use pruning::GranuleFilter;
pub use stored::StoredTable;
pub use table::{Direction, ReadRequest, Table, TopHint};
pub use writer::{TableSink, Written};
