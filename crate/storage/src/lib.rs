//! Tables: their parts, how those are written, merged, changed and read, and the catalog that names them.

mod catalog;
mod codec;
mod database;
mod definition;
mod edits;
mod folding;
mod generated;
mod keys;
mod merge;
mod mutation;
mod packed_conditions;
mod paging;
mod parallel_sink;
mod part;
mod pruning;
mod scan;
mod sequence;
mod stored;
mod table;
mod writer;

pub use catalog::{Catalog, Entry, SqlFunction, TableId, View, match_name};
pub use definition::{ColumnSchema, EngineKind, Feed, Origin, TableDefinition};
pub use edits::RowId;
pub use folding::{Combination, FinalTable, Folding, Sums};
pub use generated::{BlockTable, Numbers};
pub use keys::KeyedRows;
pub use merge::Optimization;
pub use mutation::{Mutation, Rewritten};
pub use paging::DataFile;
pub use part::{Lineage, Location, Part, PartBuilder, PartColumn, Partition, Summary, Vacated};
pub use pruning::GranuleFilter;
pub use sequence::Sequence;
pub use stored::StoredTable;
pub use table::{Direction, ReadRequest, Table, TopHint};
pub use writer::{TableSink, Written};
