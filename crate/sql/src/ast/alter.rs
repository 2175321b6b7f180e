//! ALTER TABLE.

use super::{
    ColumnDef, ConstraintDef, Expr, IndexDef, KeyDef, OrderByElement, ProjectionDef, Query, Setting, TableName,
    TypeName,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Alter {
    pub table: TableName,
    pub if_exists: bool,
    pub commands: Vec<AlterCommand>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum AlterCommand {
    Add {
        element: Box<TableElement>,
        if_not_exists: bool,
    },
    /// A change to an existing column, index, projection or constraint.
    Change {
        kind: ElementKind,
        name: String,
        if_exists: bool,
        change: ElementChange,
    },
    Update {
        assignments: Vec<(String, Expr)>,
        partition: Partition,
        condition: Expr,
    },
    Delete {
        partition: Partition,
        condition: Expr,
    },
    ModifyOrderBy(Vec<OrderByElement>),
    /// `RESET SETTING` gives settings without values.
    ModifySettings(Vec<Setting>),
    ModifyQuery(Query),
    ModifyComment(String),
    /// An empty list stands for `REMOVE TTL`.
    ModifyTtl(Vec<super::TtlRule>),
    MaterializeTtl,
    DropPartition(Partition),
    TransferPartition {
        transfer: Transfer,
        partition: Partition,
        other: TableName,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum TableElement {
    Column(ColumnDef, Option<ColumnPlace>),
    Index(IndexDef),
    Projection(ProjectionDef),
    Constraint(ConstraintDef),
    Key(KeyDef),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ElementKind {
    Column,
    Index,
    Projection,
    Constraint,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ElementChange {
    Drop,
    Clear(Partition),
    Materialize(Partition),
    Rename(String),
    /// What the definition leaves out stays as it is. Also `COMMENT COLUMN`.
    Modify(Box<ColumnDef>, Option<ColumnPlace>),
    Remove(ColumnProperty),
    /// `DROP NOT NULL`, or with false, `SET NOT NULL`.
    Nullable(bool),
    /// `TYPE t USING value`.
    Convert(TypeName, Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnProperty {
    Default,
    Materialized,
    Alias,
    Codec,
    Comment,
    Ttl,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ColumnPlace {
    First,
    After(String),
}

/// Some of a table's parts.
#[derive(Clone, Debug, PartialEq)]
pub enum Partition {
    /// Also where a statement names none.
    All,
    Value(Expr),
    Id(String),
    /// One part, by its name.
    Part(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    /// From the other table, beside the rows that are there.
    Attach,
    /// From the other table, in their place.
    Replace,
    /// To the other table.
    Move,
}
