//! SELECT, its clauses and set operations.

use headrace_columns::Span;

use super::{Expr, Window};

#[derive(Clone, Debug, PartialEq)]
pub enum Query {
    Select(Box<Select>),
    /// Two or more operands. A run of one operator is one flat list, applied left to right; INTERSECT binds tighter
    /// than UNION and EXCEPT. The first SELECT's WITH stays with it, though ClickHouse lets the others see it.
    SetOperation(SetOperation),
}

#[derive(Clone, Debug, PartialEq)]
pub struct SetOperation {
    pub operator: SetOperator,
    /// `None` leaves it to `union_default_mode` and its like.
    pub quantifier: Option<SetQuantifier>,
    pub operands: Vec<Query>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetOperator {
    Union,
    Intersect,
    Except,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetQuantifier {
    All,
    Distinct,
}

/// `DISTINCT ON (a)` is `LIMIT 1 BY a`; `TOP` and `FETCH` are `limit`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Select {
    pub with: Vec<WithItem>,
    pub recursive: bool,
    pub distinct: bool,
    pub projection: Vec<Expr>,
    pub from: Option<FromClause>,
    pub prewhere: Option<Expr>,
    pub where_clause: Option<Expr>,
    pub group_by: Option<GroupBy>,
    pub with_totals: bool,
    pub having: Option<Expr>,
    pub windows: Vec<(String, Window)>,
    pub qualify: Option<Expr>,
    /// `ORDER BY ALL` is one element, the identifier `ALL`, with `order_by_all` set.
    pub order_by: Vec<OrderByElement>,
    pub order_by_all: bool,
    /// An empty list is a bare `INTERPOLATE`, which takes every column.
    pub interpolate: Option<Vec<Interpolation>>,
    pub limit_by: Option<LimitBy>,
    pub limit: Option<Expr>,
    pub offset: Option<Expr>,
    pub with_ties: bool,
    pub settings: Vec<Setting>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum WithItem {
    /// `WITH 1 AS x`: the name is the expression's alias.
    Expr(Expr),
    /// `WITH name (columns) AS (SELECT …)`.
    Table { name: String, columns: Vec<String>, query: Query },
}

#[derive(Clone, Debug, PartialEq)]
pub struct FromClause {
    pub first: TableExpr,
    pub joins: Vec<JoinItem>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TableExpr {
    pub source: TableSource,
    pub alias: Option<String>,
    /// `AS t (a, b)`.
    pub column_aliases: Vec<String>,
    pub is_final: bool,
    pub sample: Option<Sample>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TableSource {
    Table(TableName),
    /// Always an [`ExprKind::Function`](super::ExprKind::Function). `(VALUES (1, 2), …)` is a call of `values`.
    Function(Expr),
    Subquery(Box<Query>),
    /// `FROM (EXPLAIN …)`.
    Explain(Box<super::Explain>),
}

#[derive(Clone, Debug)]
pub struct TableName {
    pub database: Option<String>,
    pub name: String,
    pub span: Span,
}

impl PartialEq for TableName {
    fn eq(&self, other: &TableName) -> bool {
        self.database == other.database && self.name == other.name
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub ratio: Expr,
    pub offset: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum JoinItem {
    Table(Box<Join>),
    Array { left: bool, arrays: Vec<Expr> },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Join {
    pub kind: JoinKind,
    /// `None` leaves it to `join_default_strictness`.
    pub strictness: Option<JoinStrictness>,
    pub table: TableExpr,
    pub constraint: JoinConstraint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    Cross,
    Comma,
    Paste,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinStrictness {
    All,
    Any,
    Semi,
    Anti,
    Asof,
}

#[derive(Clone, Debug, PartialEq)]
pub enum JoinConstraint {
    None,
    On(Expr),
    Using(Vec<Expr>),
    Natural,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GroupBy {
    Keys(Vec<Expr>),
    Rollup(Vec<Expr>),
    Cube(Vec<Expr>),
    GroupingSets(Vec<Vec<Expr>>),
    All,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OrderByElement {
    pub expr: Expr,
    pub descending: bool,
    /// NULLs come last in either direction unless this is set.
    pub nulls_first: bool,
    pub collation: Option<String>,
    pub fill: Option<Box<Fill>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fill {
    pub from: Option<Expr>,
    pub to: Option<Expr>,
    pub step: Option<Expr>,
    pub staleness: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Interpolation {
    pub column: String,
    /// The column itself, where there is no `AS`.
    pub expr: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LimitBy {
    pub limit: Expr,
    pub offset: Option<Expr>,
    /// Empty for `LIMIT n BY ALL`.
    pub keys: Vec<Expr>,
}

/// `name = value`. A bare name is `name = true`, and a bare word as the value is a string.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub name: String,
    /// `None` for `DEFAULT`.
    pub value: Option<super::Literal>,
}

impl Query {
    /// `SELECT column FROM (subquery)`.
    pub(crate) fn select_from(column: Expr, subquery: Query) -> Query {
        let source = TableSource::Subquery(Box::new(subquery));
        let first = TableExpr { source, alias: None, column_aliases: Vec::new(), is_final: false, sample: None };
        let from = Some(FromClause { first, joins: Vec::new() });
        Query::Select(Box::new(Select { projection: vec![column], from, ..Select::default() }))
    }
}
