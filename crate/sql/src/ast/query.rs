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
    /// It may read the columns of the tables before it.
    pub is_lateral: bool,
    /// `WITH ORDINALITY` adds a column that numbers a function's rows.
    pub has_ordinality: bool,
    pub is_final: bool,
    pub sample: Option<Sample>,
}

impl TableExpr {
    pub fn of(source: TableSource) -> TableExpr {
        TableExpr {
            source,
            alias: None,
            column_aliases: Vec::new(),
            is_lateral: false,
            has_ordinality: false,
            is_final: false,
            sample: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum TableSource {
    Table(TableName),
    /// Always an [`ExprKind::Function`](super::ExprKind::Function).
    Function(Expr),
    Subquery(Box<Query>),
    /// `FROM (EXPLAIN …)`.
    Explain(Box<super::Explain>),
    /// `(VALUES (1, 2), …)`, row by row.
    Values(Vec<Vec<Expr>>),
    /// `(a JOIN b ON …)`.
    Joined(Box<FromClause>),
    Pivot(Box<Pivot>),
    Unpivot(Box<Unpivot>),
    /// A row of statistics for each column of a query.
    Summarize(Box<Query>),
}

/// A column for each aggregate of `using` and each combination of the keys' values.
#[derive(Clone, Debug, PartialEq)]
pub struct Pivot {
    pub table: TableExpr,
    pub on: Vec<PivotKey>,
    /// With none, rows are counted.
    pub using: Vec<Expr>,
    /// `None` groups by the columns that are not otherwise named.
    pub group_by: Option<Vec<Expr>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PivotKey {
    pub key: Expr,
    /// `None` takes all that the table has.
    pub values: Option<Vec<Expr>>,
}

/// A row for each column of `on`, with its name and its value. With several `values`, each of `on` is a tuple.
#[derive(Clone, Debug, PartialEq)]
pub struct Unpivot {
    pub table: TableExpr,
    pub on: Vec<Expr>,
    pub name: String,
    pub values: Vec<String>,
    pub includes_nulls: bool,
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
    RollupOfAll,
    CubeOfAll,
}

impl GroupBy {
    pub fn keys(&self) -> Vec<&Expr> {
        match self {
            GroupBy::Keys(keys) | GroupBy::Rollup(keys) | GroupBy::Cube(keys) => keys.iter().collect(),
            GroupBy::GroupingSets(sets) => sets.iter().flatten().collect(),
            GroupBy::All | GroupBy::RollupOfAll | GroupBy::CubeOfAll => Vec::new(),
        }
    }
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

impl From<TableSource> for TableExpr {
    fn from(source: TableSource) -> TableExpr {
        let is_lateral = false;
        let has_ordinality = false;
        let is_final = false;
        TableExpr {
            source,
            alias: None,
            column_aliases: Vec::new(),
            is_lateral,
            has_ordinality,
            is_final,
            sample: None,
        }
    }
}

impl Select {
    /// `SELECT projection FROM table`.
    pub fn of(projection: Vec<Expr>, table: impl Into<TableExpr>) -> Select {
        Select { projection, from: Some(FromClause { first: table.into(), joins: Vec::new() }), ..Select::default() }
    }
}

impl From<Select> for Query {
    fn from(select: Select) -> Query {
        Query::Select(Box::new(select))
    }
}

impl Query {
    /// `SELECT column FROM (subquery)`.
    pub(crate) fn select_from(column: Expr, subquery: Query) -> Query {
        Select::of(vec![column], TableSource::Subquery(Box::new(subquery))).into()
    }

    /// `SELECT * FROM source`.
    pub fn all_of(source: TableSource) -> Query {
        Select::of(vec![Expr::asterisk(Span::default())], source).into()
    }

    /// The leftmost SELECT, which gives the whole query its WITH clause and its column names.
    pub fn first_select(&self) -> &Select {
        match self {
            Query::Select(select) => select,
            Query::SetOperation(operation) => operation.operands[0].first_select(),
        }
    }

    /// The rightmost SELECT, whose SETTINGS apply to the whole query.
    pub fn last_select(&self) -> &Select {
        match self {
            Query::Select(select) => select,
            Query::SetOperation(operation) => operation.operands[operation.operands.len() - 1].last_select(),
        }
    }

    pub(crate) fn first_select_mut(&mut self) -> &mut Select {
        match self {
            Query::Select(select) => select,
            Query::SetOperation(operation) => operation.operands[0].first_select_mut(),
        }
    }
}
