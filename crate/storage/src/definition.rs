//! What CREATE TABLE says about a table.

use headrace_columns::sort::SortKey;
use headrace_columns::{DataType, Field, Header};
use headrace_sql::ast::{self, DefaultKind};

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
    pub default: Option<ast::ColumnDefault>,
    pub comment: String,
    pub codecs: Vec<ast::Expr>,
}

impl ColumnSchema {
    pub fn plain(field: &Field) -> ColumnSchema {
        let Field { name, data_type } = field.clone();
        ColumnSchema { name, data_type, default: None, comment: String::new(), codecs: Vec::new() }
    }

    pub fn field(&self) -> Field {
        Field::new(&self.name, self.data_type.clone())
    }

    pub fn kind(&self) -> DefaultKind {
        self.default.as_ref().map_or(DefaultKind::Default, |default| default.kind)
    }

    /// Whether `*`, and an INSERT that lists no columns, mean it.
    pub fn is_ordinary(&self) -> bool {
        self.kind() == DefaultKind::Default
    }

    pub fn is_stored(&self) -> bool {
        matches!(self.kind(), DefaultKind::Default | DefaultKind::Materialized)
    }
}

#[derive(Clone, Debug)]
pub struct TableDefinition {
    /// The statement, with every column's type spelled out, and no source.
    pub statement: ast::CreateTable,
    pub engine: EngineKind,
    pub columns: Vec<ColumnSchema>,
    /// The stored columns, then one for each of `key_expressions`.
    pub header: Header,
    /// The parts of the sorting key that are not plain columns.
    pub key_expressions: Vec<ast::Expr>,
    pub sorting_key: Vec<SortKey>,
}
