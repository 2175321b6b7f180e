//! What CREATE TABLE says about a table.

mod merge_mode;
mod skip_index;

use std::sync::Arc;

use headrace_columns::sort::SortKey;
use headrace_columns::time::TimeZone;
use headrace_columns::{DataType, Dialect, Field, Header};
use headrace_functions::Expr;
use headrace_sql::ast::{self, DefaultKind};
pub use merge_mode::{Combination, MergeMode, Sums};
pub use skip_index::SkipIndex;

use crate::{DataFile, TableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EngineKind {
    Memory,
    MergeTree,
    /// Accepts rows, and keeps none.
    Null,
}

#[derive(Clone, Debug)]
pub struct ColumnSchema {
    pub name: String,
    pub data_type: DataType,
    /// The `f` of `SimpleAggregateFunction(f, data_type)`.
    pub simple_aggregate: Option<ast::TypeName>,
    /// NOT NULL in the standard dialect: without a default, every row must be given a value.
    pub is_required: bool,
    pub default: Option<ast::ColumnDefault>,
    pub comment: String,
    pub codecs: Vec<ast::Expr>,
    pub ttl: Option<ast::Expr>,
}

impl ColumnSchema {
    pub fn plain(field: &Field) -> ColumnSchema {
        let Field { name, data_type } = field.clone();
        ColumnSchema {
            name,
            data_type,
            simple_aggregate: None,
            is_required: false,
            default: None,
            comment: String::new(),
            codecs: Vec::new(),
            ttl: None,
        }
    }

    pub fn field(&self) -> Field {
        Field::new(&self.name, self.data_type.clone())
    }

    pub fn type_name(&self) -> String {
        match &self.simple_aggregate {
            Some(function) => format!("SimpleAggregateFunction({function}, {})", self.data_type),
            None => self.data_type.to_string(),
        }
    }

    pub fn kind(&self) -> DefaultKind {
        self.default.as_ref().map_or(DefaultKind::Default, |default| default.kind)
    }

    /// Whether `*` shows it.
    pub fn is_ordinary(&self) -> bool {
        matches!(self.kind(), DefaultKind::Default | DefaultKind::Generated)
    }

    /// Whether UPDATE may set it, and an INSERT that lists no columns means it.
    pub fn is_assignable(&self) -> bool {
        self.kind() == DefaultKind::Default
    }

    pub fn is_stored(&self) -> bool {
        matches!(self.kind(), DefaultKind::Default | DefaultKind::Materialized | DefaultKind::Generated)
    }
}

/// What a table's statement leaves to the session that made it.
#[derive(Clone)]
pub struct Origin {
    /// The database that names without one refer to.
    pub database: String,
    /// Keys are computed in this zone, whoever inserts.
    pub zone: TimeZone,
    /// The dialect that keys are computed in.
    pub dialect: Dialect,
}

/// The tables at the two ends of a materialized view. They are found by name at each INSERT.
#[derive(Clone)]
pub struct Feed {
    pub source: Option<TableId>,
    /// Absent if the view keeps its rows itself.
    pub to: Option<TableId>,
}

/// A table's definition. Its expressions refer to the header's columns as `ColumnId(position)`.
#[derive(Clone)]
pub struct TableDefinition {
    /// The statement, with every column's type spelled out, and no source.
    pub statement: ast::CreateTable,
    pub origin: Origin,
    pub engine: EngineKind,
    pub columns: Vec<ColumnSchema>,
    /// The stored columns, then one for each of `key_expressions`.
    pub header: Header,
    /// The parts of the sorting key that are not plain columns.
    pub key_expressions: Vec<Expr>,
    pub sorting_key: Vec<SortKey>,
    pub partition_key: Vec<Expr>,
    pub skip_indexes: Vec<SkipIndex>,
    pub merge_mode: Option<MergeMode>,
    pub feed: Option<Feed>,
    /// Where its columns go, in a persistent database.
    pub data_file: Option<Arc<DataFile>>,
}

impl TableDefinition {
    pub fn has_ttl(&self) -> bool {
        !self.statement.storage.ttl.is_empty() || self.statement.columns.iter().any(|column| column.ttl.is_some())
    }

    pub fn position_in_header(&self, column: &str) -> Option<usize> {
        self.stored_fields().iter().position(|field| field.name == column)
    }

    /// The places in the header of a key's columns.
    pub fn key_positions(&self, columns: &[String]) -> Vec<usize> {
        columns.iter().filter_map(|column| self.position_in_header(column)).collect()
    }

    pub fn stored_fields(&self) -> &[Field] {
        &self.header[..self.header.len() - self.key_expressions.len()]
    }

    /// Whether the sorting key or the partition key reads this column of the header.
    pub fn is_in_a_key(&self, column: usize) -> bool {
        let mut read = self.key_expressions.iter().chain(&self.partition_key).flat_map(Expr::inputs);
        self.sorting_key.iter().any(|key| key.column == column) || read.any(|id| id.0 as usize == column)
    }
}
