//! The standard forms of UPDATE, DELETE and MERGE, and what an INSERT does on a conflict.

use super::{Expr, FromClause, TableName, WithItem};

/// `column = value`. `None` is the keyword `DEFAULT`.
pub type Assignment = (String, Option<Expr>);

/// A statement that finds its rows with a query. A plain UPDATE or DELETE is an [`Alter`](super::Alter) instead.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub with: Vec<WithItem>,
    pub recursive: bool,
    pub table: TableName,
    pub alias: Option<String>,
    /// The tables after FROM or USING.
    pub source: Option<FromClause>,
    /// WHERE, or the ON of a MERGE.
    pub condition: Option<Expr>,
    pub kind: ChangeKind,
    pub returning: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ChangeKind {
    Update(Vec<Assignment>),
    Delete,
    Merge(Vec<MergeClause>),
}

/// `WHEN MATCHED AND condition THEN action`.
#[derive(Clone, Debug, PartialEq)]
pub struct MergeClause {
    pub when: MergeMatch,
    pub condition: Option<Expr>,
    pub action: MergeAction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MergeMatch {
    Matched,
    NotMatched,
    NotMatchedBySource,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MergeAction {
    Update(Vec<Assignment>),
    Delete,
    /// Without values it is `DEFAULT VALUES`.
    Insert {
        columns: Vec<String>,
        values: Vec<Option<Expr>>,
    },
    Nothing,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OnConflict {
    pub target: ConflictTarget,
    pub action: ConflictAction,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ConflictTarget {
    AnyKey,
    Columns(Vec<String>),
    Constraint(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ConflictAction {
    /// Also `INSERT OR IGNORE`.
    Nothing,
    /// `INSERT OR REPLACE`: the inserted columns take their new values.
    Replace,
    Update {
        assignments: Vec<Assignment>,
        condition: Option<Expr>,
    },
}
