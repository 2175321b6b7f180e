//! Tables: their parts, how those are written, merged, changed and read, and the catalog that names them.

mod catalog;
mod codec;
mod database;
mod definition;
mod edits;
mod entry;
mod generated;
mod key_groups;
mod keys;
mod merge;
mod merge_modes;
mod mutation;
mod packed_conditions;
mod paging;
mod parallel_sink;
mod part;
mod pruning;
mod sequence;
mod skipping;
mod stored;
mod table;
mod table_id;
mod writer;

pub use catalog::{Catalog, MaterializedView, SqlFunction, match_name};
pub use definition::{
    ColumnSchema, Combination, EngineKind, Feed, MergeMode, Origin, SkipIndex, Sums, TableDefinition,
};
pub use edits::RowId;
pub use entry::{Entry, View};
pub use generated::{BlockTable, Numbers};
pub use keys::KeyedRows;
pub use merge::Optimization;
pub use merge_modes::FinalTable;
pub use mutation::{Mutation, Rewritten};
pub use paging::DataFile;
pub use part::{Lineage, Location, Part, PartBuilder, PartColumn, Partition, Summary, Vacated};
pub use pruning::GranuleFilter;
pub use sequence::Sequence;
pub use stored::StoredTable;
pub use table::{Direction, Generated, ReadRequest, Table, TopHint};
pub use table_id::TableId;
pub use writer::{TableSink, Written};
