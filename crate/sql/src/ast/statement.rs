//! Statements.

use headrace_columns::{Dialect, Span};

use super::{
    Alter, Change, Expr, Lambda, OnConflict, OrderByElement, Partition, Query, Setting, TableName, TableSource,
    TypeName,
};

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    /// The output format. An INSERT's input format is in [`InsertSource::Data`].
    pub format: Option<String>,
    /// Settings for the whole statement. Those that end a SELECT before any FORMAT belong to that SELECT.
    pub settings: Vec<Setting>,
    pub span: Span,
}

impl PartialEq for Statement {
    fn eq(&self, other: &Statement) -> bool {
        self.kind == other.kind && self.format == other.format && self.settings == other.settings
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    Query(Query),
    Insert(Box<Insert>),
    CreateTable(Box<CreateTable>),
    CreateView(Box<CreateView>),
    CreateDatabase {
        name: String,
        if_not_exists: bool,
        engine: Option<Engine>,
    },
    CreateFunction {
        name: String,
        mode: CreateMode,
        lambda: Lambda,
    },
    /// `DROP TABLE` and `DROP VIEW`.
    DropTables {
        names: Vec<TableName>,
        if_exists: bool,
        temporary: bool,
        view: bool,
        /// Also drops the views that read them, and the foreign keys that refer to them.
        cascade: bool,
    },
    DropDatabase {
        name: String,
        if_exists: bool,
        /// `DROP SCHEMA` without CASCADE.
        must_be_empty: bool,
    },
    DropIndex {
        name: TableName,
        if_exists: bool,
    },
    CreateSequence {
        name: String,
        mode: CreateMode,
        options: SequenceOptions,
    },
    DropSequence {
        name: String,
        if_exists: bool,
    },
    Change(Box<Change>),
    /// `ANALYZE`, `VACUUM` or `SYSTEM RELOAD DICTIONARY`, which have nothing to do: parts keep their own statistics and
    /// hold no dead rows, and dictionaries are never stale.
    Analyze(Option<TableName>),
    Begin,
    Commit,
    Rollback,
    DropFunction {
        name: String,
        if_exists: bool,
    },
    Truncate {
        table: TableName,
        if_exists: bool,
    },
    /// Also `CREATE INDEX`, `COMMENT ON`, and a plain `DELETE FROM` or `UPDATE`.
    Alter(Box<Alter>),
    /// `RENAME TABLE`, or with `exchange`, `EXCHANGE TABLES`.
    RenameTables {
        pairs: Vec<(TableName, TableName)>,
        exchange: bool,
    },
    RenameDatabase {
        name: String,
        to: String,
    },
    Use(String),
    Set(Vec<Setting>),
    Show(Box<Show>),
    ShowCreateTable(TableName),
    ShowCreateDatabase(String),
    Describe(TableSource),
    ExistsTable {
        table: TableName,
        view: bool,
    },
    ExistsDatabase(String),
    Optimize(Box<Optimize>),
    Explain(Box<Explain>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Insert {
    pub table: TableName,
    /// Identifiers and matchers; empty for all columns.
    pub columns: Vec<Expr>,
    pub source: InsertSource,
    pub alias: Option<String>,
    pub on_conflict: Option<OnConflict>,
    pub returning: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum InsertSource {
    /// `VALUES` or `FORMAT Values`. `None` is the keyword `DEFAULT`.
    Values(Vec<Vec<Option<Expr>>>),
    /// `DEFAULT VALUES`.
    Defaults,
    Query(Query),
    /// `FORMAT name`, then data up to the end of the script, which may be empty.
    Data {
        format: String,
        data: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CreateMode {
    Create,
    IfNotExists,
    OrReplace,
    /// `REPLACE TABLE`: the table must exist.
    Replace,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CreateTable {
    pub name: TableName,
    pub mode: CreateMode,
    pub temporary: bool,
    pub columns: Vec<ColumnDef>,
    pub indexes: Vec<IndexDef>,
    pub projections: Vec<ProjectionDef>,
    pub constraints: Vec<ConstraintDef>,
    pub keys: Vec<KeyDef>,
    pub storage: Storage,
    pub source: Option<CreateSource>,
    /// Makes it `CREATE MATERIALIZED VIEW`.
    pub feed: Option<Feed>,
    pub comment: Option<String>,
}

impl CreateTable {
    pub fn named(name: TableName) -> CreateTable {
        CreateTable {
            name,
            mode: CreateMode::Create,
            temporary: false,
            columns: Vec::new(),
            indexes: Vec::new(),
            projections: Vec::new(),
            constraints: Vec::new(),
            keys: Vec::new(),
            storage: Storage::default(),
            source: None,
            feed: None,
            comment: None,
        }
    }

    /// The dialect of each default, then of each constraint, then of a materialized view's query.
    pub fn dialects_mut(&mut self) -> impl Iterator<Item = &mut Option<Dialect>> {
        let defaults = self.columns.iter_mut().filter_map(|column| Some(&mut column.default.as_mut()?.dialect));
        let constraints = self.constraints.iter_mut().map(|constraint| &mut constraint.dialect);
        defaults.chain(constraints).chain(self.feed.as_mut().map(|feed| &mut feed.dialect))
    }
}

/// What a materialized view runs on inserted rows, and where the result goes if not into the view itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Feed {
    pub query: Query,
    pub to: Option<TableName>,
    pub populate: bool,
    /// As in [`ColumnDefault`].
    pub dialect: Option<Dialect>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CreateSource {
    /// `AS other_table`.
    Table(TableName),
    /// `AS numbers(10)`.
    Function(Expr),
    /// `AS SELECT`, or with `empty`, `EMPTY AS SELECT`.
    Query { query: Query, empty: bool },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Storage {
    pub engine: Option<Engine>,
    pub partition_by: Option<Expr>,
    /// Also holds a PRIMARY KEY written among the columns.
    pub primary_key: Option<Expr>,
    /// One element per key: `ORDER BY (a, b DESC)` has two, and `ORDER BY tuple()` none.
    pub order_by: Option<Vec<OrderByElement>>,
    pub sample_by: Option<Expr>,
    pub ttl: Vec<super::TtlRule>,
    pub settings: Vec<Setting>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Engine {
    pub name: String,
    pub args: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnDef {
    pub name: String,
    /// Absent only where there is a default. `T NULL` is `Nullable(T)`.
    pub data_type: Option<TypeName>,
    pub not_null: bool,
    /// `GENERATED … AS IDENTITY`, or a SERIAL type.
    pub identity: Option<Box<SequenceOptions>>,
    pub default: Option<ColumnDefault>,
    pub comment: Option<String>,
    pub codecs: Vec<Expr>,
    pub ttl: Option<Expr>,
}

impl ColumnDef {
    pub fn named(name: String) -> ColumnDef {
        ColumnDef {
            name,
            data_type: None,
            not_null: false,
            identity: None,
            default: None,
            comment: None,
            codecs: Vec::new(),
            ttl: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnDefault {
    pub kind: DefaultKind,
    /// A bare `EPHEMERAL` has `defaultValueOfTypeName('T')`.
    pub expr: Expr,
    /// The dialect that it was made in. The parser leaves this empty, and storing the table fills it in.
    pub dialect: Option<Dialect>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefaultKind {
    Default,
    Materialized,
    Alias,
    Ephemeral,
    /// `GENERATED ALWAYS AS (…)`: like `Materialized`, but `*` shows it.
    Generated,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SequenceOptions {
    pub start: Option<i64>,
    pub increment: Option<i64>,
    pub min: Option<i64>,
    pub max: Option<i64>,
    pub cycles: bool,
}

/// A key that is enforced, unlike the sorting key of an engine.
#[derive(Clone, Debug, PartialEq)]
pub struct KeyDef {
    /// If it is empty, storing the table makes one up.
    pub name: String,
    pub columns: Vec<String>,
    pub kind: KeyKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum KeyKind {
    Primary,
    Unique,
    /// Without columns it refers to the table's primary key.
    Foreign {
        table: TableName,
        columns: Vec<String>,
    },
}

impl KeyDef {
    pub fn is_unique(&self) -> bool {
        matches!(self.kind, KeyKind::Primary | KeyKind::Unique)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct IndexDef {
    pub name: String,
    pub expr: Expr,
    pub index_type: Expr,
    pub granularity: Option<u64>,
}

impl IndexDef {
    /// The name of its type.
    pub fn kind(&self) -> &str {
        self.index_type.as_function().map(|call| call.name.as_str()).or(self.index_type.as_name()).unwrap_or_default()
    }

    /// The value of `name = …` among the arguments of its type.
    pub fn option(&self, name: &str) -> Option<&Expr> {
        let mut pairs = self.index_type.as_function()?.args.iter().filter_map(Expr::as_function);
        pairs.find(|pair| pair.name == "equals" && pair.args[0].as_name() == Some(name))?.args.get(1)
    }

    /// The tokenizer of a text index, with its arguments.
    pub fn tokenizer(&self) -> Option<String> {
        let tokenizer = self.option("tokenizer")?;
        Some(match tokenizer.as_literal() {
            Some(super::Literal::String(name)) => String::from_utf8_lossy(name).into(),
            _ => tokenizer.to_string(),
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ProjectionDef {
    pub name: String,
    pub query: Query,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ConstraintDef {
    /// If it is empty, storing the table makes one up.
    pub name: String,
    /// As in [`ColumnDefault`].
    pub dialect: Option<Dialect>,
    /// `ASSUME`, which is not checked, in place of `CHECK`.
    pub assume: bool,
    pub expr: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CreateView {
    pub name: TableName,
    pub mode: CreateMode,
    pub temporary: bool,
    /// In `CREATE VIEW v (a, b)` they have no types, and rename the query's columns.
    pub columns: Vec<ColumnDef>,
    pub query: Query,
    pub comment: Option<String>,
    /// Makes it `CREATE DICTIONARY`.
    pub dictionary: Option<super::Dictionary>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Show {
    pub what: ShowKind,
    pub like: Option<ShowLike>,
    pub where_clause: Option<Expr>,
    pub limit: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ShowKind {
    Databases,
    Tables { database: Option<String>, temporary: bool },
    Dictionaries,
    Columns(TableName),
    Functions,
    Settings { changed: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub struct ShowLike {
    pub pattern: String,
    pub negated: bool,
    pub case_insensitive: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Optimize {
    pub table: TableName,
    pub partition: Partition,
    pub is_final: bool,
    pub cleanup: bool,
    /// `DEDUPLICATE`, with the columns after `BY` if there are any.
    pub deduplicate: Option<Vec<Expr>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Explain {
    pub kind: ExplainKind,
    /// `header = 1, graph = 1`.
    pub options: Vec<Setting>,
    pub statement: Statement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExplainKind {
    Ast,
    Syntax,
    Plan,
    Pipeline,
    Analyze,
}
