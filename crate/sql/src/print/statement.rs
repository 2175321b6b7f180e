//! Statements as SQL. With `{:#}`, CREATE TABLE and CREATE VIEW take a line per column and clause, as in SHOW CREATE.

use std::fmt::{self, Display, Formatter};

use super::change::write_value;
use super::expr::Unaliased;
use super::*;
use crate::ast::*;

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let StatementKind::Insert(insert) = &self.kind {
            write_insert(f, insert, &self.settings)?;
            return clause(f, " FORMAT ", self.format.as_ref());
        }
        // Without the parentheses the statement's settings would be read back as the last SELECT's.
        match &self.kind {
            StatementKind::Query(query) if self.format.is_none() && !self.settings.is_empty() => write!(f, "({query})"),
            kind => kind.fmt(f),
        }?;
        clause(f, " FORMAT ", self.format.as_ref())?;
        list_clause(f, " SETTINGS ", &self.settings)
    }
}

impl Display for StatementKind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let guard = |if_exists: &bool| flag(*if_exists, "IF EXISTS ");
        let object = |view: &bool| if *view { "VIEW" } else { "TABLE" };
        match self {
            Self::Query(query) => query.fmt(f),
            Self::Insert(insert) => write_insert(f, insert, &[]),
            Self::CreateTable(table) => table.fmt(f),
            Self::CreateView(view) => view.fmt(f),
            Self::CreateDatabase { name, if_not_exists, engine } => {
                write!(f, "CREATE DATABASE {}{}", flag(*if_not_exists, "IF NOT EXISTS "), Name(name))?;
                clause(f, " ENGINE = ", engine.as_ref())
            }
            Self::CreateFunction { name, mode, lambda } => {
                write_create(f, *mode, false, "FUNCTION")?;
                write!(f, "{} AS {lambda}", Name(name))
            }
            Self::DropTables { names, if_exists, temporary, view, cascade } => {
                write!(f, "DROP {}{} {}", flag(*temporary, "TEMPORARY "), object(view), guard(if_exists))?;
                write!(f, "{}{}", List(names), flag(*cascade, " CASCADE"))
            }
            Self::DropDatabase { name, if_exists, must_be_empty } => {
                write!(
                    f,
                    "DROP {} {}{}",
                    if *must_be_empty { "SCHEMA" } else { "DATABASE" },
                    guard(if_exists),
                    Name(name)
                )
            }
            Self::DropIndex { name, if_exists } => write!(f, "DROP INDEX {}{name}", guard(if_exists)),
            Self::CreateSequence { name, mode, options } => {
                write_create(f, *mode, false, "SEQUENCE")?;
                write!(f, "{}{options}", Name(name))
            }
            Self::DropSequence { name, if_exists } => write!(f, "DROP SEQUENCE {}{}", guard(if_exists), Name(name)),
            Self::Change(change) => change.fmt(f),
            Self::Analyze(table) => {
                f.write_str("ANALYZE")?;
                clause(f, " ", table.as_ref())
            }
            Self::Begin => f.write_str("BEGIN"),
            Self::Commit => f.write_str("COMMIT"),
            Self::Rollback => f.write_str("ROLLBACK"),
            Self::DropFunction { name, if_exists } => write!(f, "DROP FUNCTION {}{}", guard(if_exists), Name(name)),
            Self::Truncate { table, if_exists } => write!(f, "TRUNCATE TABLE {}{table}", guard(if_exists)),
            Self::Alter(alter) => alter.fmt(f),
            Self::RenameTables { pairs, exchange } => {
                let (verb, link) = if *exchange { ("EXCHANGE TABLES ", "AND") } else { ("RENAME TABLE ", "TO") };
                f.write_str(verb)?;
                separated(f, pairs, ", ", |f, (first, second)| write!(f, "{first} {link} {second}"))
            }
            Self::RenameDatabase { name, to } => write!(f, "RENAME DATABASE {} TO {}", Name(name), Name(to)),
            Self::Use(name) => write!(f, "USE {}", Name(name)),
            Self::Set(settings) => write!(f, "SET {}", List(settings)),
            Self::Show(show) => show.fmt(f),
            Self::ShowCreateTable(table) => write!(f, "SHOW CREATE TABLE {table}"),
            Self::ShowCreateDatabase(name) => write!(f, "SHOW CREATE DATABASE {}", Name(name)),
            Self::Describe(source) => write!(f, "DESCRIBE TABLE {source}"),
            Self::ExistsTable { table, view } => write!(f, "EXISTS {} {table}", object(view)),
            Self::ExistsDatabase(name) => write!(f, "EXISTS DATABASE {}", Name(name)),
            Self::Optimize(optimize) => {
                write!(f, "OPTIMIZE TABLE {}", optimize.table)?;
                clause(f, " ", Some(&optimize.partition).filter(|partition| **partition != Partition::All))?;
                write!(
                    f,
                    "{}{}",
                    flag(optimize.is_final, " FINAL"),
                    flag(optimize.deduplicate.is_some(), " DEDUPLICATE")
                )?;
                list_clause(f, " BY ", optimize.deduplicate.as_deref().unwrap_or_default())?;
                f.write_str(flag(optimize.cleanup, " CLEANUP"))
            }
            Self::Explain(explain) => explain.fmt(f),
        }
    }
}

impl Display for Explain {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "EXPLAIN {}", keyword(&self.kind))?;
        list_clause(f, " ", &self.options)?;
        write!(f, " {}", self.statement)
    }
}

fn write_insert(f: &mut Formatter<'_>, insert: &Insert, settings: &[Setting]) -> fmt::Result {
    let replaces = insert.on_conflict.as_ref().is_some_and(|conflict| conflict.action == ConflictAction::Replace);
    write!(f, "INSERT {}INTO {}", flag(replaces, "OR REPLACE "), insert.table)?;
    clause(f, " AS ", insert.alias.as_deref().map(Name))?;
    if !insert.columns.is_empty() {
        write!(f, " ({})", List(&insert.columns))?;
    }
    list_clause(f, " SETTINGS ", settings)?;
    match &insert.source {
        InsertSource::Query(query) => write!(f, " {query}"),
        InsertSource::Defaults => f.write_str(" DEFAULT VALUES"),
        InsertSource::Data { format, data } => write!(f, " FORMAT {format}\n{data}"),
        InsertSource::Values(rows) => {
            f.write_str(" VALUES ")?;
            separated(f, rows, ", ", |f, row| {
                f.write_str("(")?;
                separated(f, row, ", ", write_value)?;
                f.write_str(")")
            })
        }
    }?;
    clause(f, "", insert.on_conflict.as_ref())?;
    list_clause(f, " RETURNING ", &insert.returning)
}

fn write_create(f: &mut Formatter<'_>, mode: CreateMode, temporary: bool, object: &str) -> fmt::Result {
    let verb = match mode {
        CreateMode::Create | CreateMode::IfNotExists => "CREATE",
        CreateMode::OrReplace => "CREATE OR REPLACE",
        CreateMode::Replace => "REPLACE",
    };
    write!(
        f,
        "{verb} {}{object} {}",
        flag(temporary, "TEMPORARY "),
        flag(mode == CreateMode::IfNotExists, "IF NOT EXISTS ")
    )
}

fn write_elements(f: &mut Formatter<'_>, elements: &[String]) -> fmt::Result {
    match (elements.is_empty(), f.alternate()) {
        (true, _) => Ok(()),
        (false, true) => write!(f, "\n(\n    {}\n)", elements.join(",\n    ")),
        (false, false) => write!(f, " ({})", elements.join(", ")),
    }
}

/// A clause that starts a line in the long form.
fn line(f: &mut Formatter<'_>, prefix: &str, node: Option<&dyn Display>) -> fmt::Result {
    let separator = if f.alternate() { '\n' } else { ' ' };
    node.map_or(Ok(()), |node| write!(f, "{separator}{prefix}{node}"))
}

fn shown(node: &Option<impl Display>) -> Option<&dyn Display> {
    node.as_ref().map(|node| node as &dyn Display)
}

impl Display for CreateTable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_create(f, self.mode, self.temporary, if self.feed.is_some() { "MATERIALIZED VIEW" } else { "TABLE" })?;
        self.name.fmt(f)?;
        clause(f, " TO ", self.feed.as_ref().and_then(|feed| feed.to.as_ref()))?;
        let mut elements: Vec<String> = self.columns.iter().map(ToString::to_string).collect();
        elements.extend(self.indexes.iter().map(|index| format!("INDEX {index}")));
        elements.extend(self.constraints.iter().map(|check| constraint(&check.name, "", check)));
        elements.extend(self.keys.iter().map(|key| constraint(&key.name, "", key)));
        elements.extend(self.projections.iter().map(|projection| format!("PROJECTION {projection}")));
        write_elements(f, &elements)?;
        self.storage.fmt(f)?;
        line(f, "COMMENT ", shown(&self.comment.as_deref().map(string)))?;
        if let Some(feed) = &self.feed {
            line(f, if feed.populate { "POPULATE AS " } else { "AS " }, Some(&feed.query))?;
        }
        match &self.source {
            None => Ok(()),
            Some(CreateSource::Table(table)) => line(f, "AS ", Some(table)),
            Some(CreateSource::Function(call)) => line(f, "AS ", Some(call)),
            Some(CreateSource::Query { query, empty }) => {
                line(f, if *empty { "EMPTY AS " } else { "AS " }, Some(query))
            }
        }
    }
}

impl Display for IndexDef {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} TYPE {}", Name(&self.name), Unaliased(&self.expr), self.index_type)?;
        clause(f, " GRANULARITY ", self.granularity)
    }
}

impl Display for ConstraintDef {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let verb = if self.assume { "ASSUME" } else { "CHECK" };
        if self.name.is_empty() { write!(f, "{verb} ({})", self.expr) } else { write!(f, "{verb} {}", self.expr) }
    }
}

/// A check or a key, after its name if it has one.
pub(super) fn constraint(name: &str, guard: &str, body: &dyn Display) -> String {
    if name.is_empty() { body.to_string() } else { format!("CONSTRAINT {guard}{} {body}", Name(name)) }
}

impl Display for KeyDef {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let names = Names(&self.columns, ", ");
        match &self.kind {
            KeyKind::Primary => write!(f, "PRIMARY KEY ({names})"),
            KeyKind::Unique => write!(f, "UNIQUE ({names})"),
            KeyKind::Foreign { table, columns } => {
                write!(f, "FOREIGN KEY ({names}) REFERENCES {table}")?;
                if columns.is_empty() { Ok(()) } else { write!(f, " ({})", Names(columns, ", ")) }
            }
        }
    }
}

impl Display for SequenceOptions {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        clause(f, " START ", self.start)?;
        clause(f, " INCREMENT ", self.increment)?;
        clause(f, " MINVALUE ", self.min)?;
        clause(f, " MAXVALUE ", self.max)?;
        f.write_str(flag(self.cycles, " CYCLE"))
    }
}

impl Display for ProjectionDef {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", Name(&self.name), self.query)
    }
}

pub(super) fn sorting_key(keys: &[OrderByElement]) -> String {
    let key = |key: &OrderByElement| format!("{}{}", Unaliased(&key.expr), flag(key.descending, " DESC"));
    match keys.iter().map(key).collect::<Vec<_>>().join(", ") {
        text if text.is_empty() => "tuple()".to_owned(),
        text if keys.len() == 1 && !text.starts_with('(') && !text.starts_with("tuple(") => text,
        text => format!("({text})"),
    }
}

impl Display for Storage {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let order_by = self.order_by.as_deref().map(sorting_key);
        line(f, "ENGINE = ", shown(&self.engine))?;
        line(f, "PARTITION BY ", shown(&self.partition_by))?;
        line(f, "PRIMARY KEY ", shown(&self.primary_key))?;
        line(f, "ORDER BY ", shown(&order_by))?;
        line(f, "SAMPLE BY ", shown(&self.sample_by))?;
        line(f, "TTL ", shown(&(!self.ttl.is_empty()).then_some(List(&self.ttl))))?;
        line(f, "SETTINGS ", shown(&(!self.settings.is_empty()).then_some(List(&self.settings))))
    }
}

impl Display for TtlRule {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.time.fmt(f)?;
        clause(f, " DELETE WHERE ", self.condition.as_ref())
    }
}

impl Display for Engine {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if self.args.is_empty() { Ok(()) } else { write!(f, "({})", List(&self.args)) }
    }
}

impl Display for ColumnDef {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Quoted(self.name.as_bytes(), b'`').fmt(f)?;
        clause(f, " ", self.data_type.as_ref())?;
        f.write_str(flag(self.not_null, " NOT NULL"))?;
        if let Some(options) = &self.identity {
            write!(f, " GENERATED BY DEFAULT AS IDENTITY ({options})")?;
        }
        match &self.default {
            Some(ColumnDefault { kind: DefaultKind::Generated, expr, .. }) => {
                write!(f, " GENERATED ALWAYS AS ({expr})")?
            }
            Some(default) => write!(f, " {} {}", keyword(&default.kind), default.expr)?,
            None => {}
        }
        clause(f, " COMMENT ", self.comment.as_deref().map(string))?;
        if !self.codecs.is_empty() {
            write!(f, " CODEC({})", List(&self.codecs))?;
        }
        clause(f, " TTL ", self.ttl.as_ref())
    }
}

impl Display for CreateView {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(dictionary) = &self.dictionary {
            return write_dictionary(f, self, dictionary);
        }
        write_create(f, self.mode, self.temporary, "VIEW")?;
        self.name.fmt(f)?;
        write_elements(f, &self.columns.iter().map(ToString::to_string).collect::<Vec<_>>())?;
        line(f, "COMMENT ", shown(&self.comment.as_deref().map(string)))?;
        line(f, "AS ", Some(&self.query))
    }
}

fn write_dictionary(f: &mut Formatter<'_>, view: &CreateView, dictionary: &Dictionary) -> fmt::Result {
    let attribute = |column: &ColumnDef| {
        let computed = dictionary.expressions.iter().find(|(name, _)| *name == column.name);
        let computed = computed.map_or(String::new(), |(_, value)| format!(" EXPRESSION {value}"));
        format!("{column}{computed}{}", flag(dictionary.parent.as_ref() == Some(&column.name), " HIERARCHICAL"))
    };
    write_create(f, view.mode, false, "DICTIONARY")?;
    view.name.fmt(f)?;
    write_elements(f, &view.columns.iter().map(attribute).collect::<Vec<_>>())?;
    line(f, "PRIMARY KEY ", Some(&Names(&dictionary.keys, ", ")))?;
    match &dictionary.source {
        DictionarySource::Table(table) => {
            line(f, "SOURCE(CLICKHOUSE(TABLE ", Some(&string(&table.name)))?;
            clause(f, " DB ", table.database.as_deref().map(string))
        }
        DictionarySource::Query(query) => line(f, "SOURCE(CLICKHOUSE(QUERY ", Some(&string(&query.to_string()))),
    }?;
    clause(f, " WHERE ", dictionary.condition.as_ref().map(ToString::to_string).as_deref().map(string))?;
    write!(f, ")) LIFETIME(0) LAYOUT({}())", dictionary.layout)?;
    if let Some([start, end]) = &dictionary.range {
        write!(f, " RANGE(MIN {} MAX {})", Name(start), Name(end))?;
    }
    line(f, "COMMENT ", shown(&view.comment.as_deref().map(string)))
}

impl Display for Show {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.what {
            ShowKind::Databases => f.write_str("SHOW DATABASES"),
            ShowKind::Tables { database, temporary } => {
                write!(f, "SHOW {}TABLES", flag(*temporary, "TEMPORARY "))?;
                clause(f, " FROM ", database.as_deref().map(Name))
            }
            ShowKind::Columns(table) => write!(f, "SHOW COLUMNS FROM {table}"),
            ShowKind::Dictionaries => f.write_str("SHOW DICTIONARIES"),
            ShowKind::Functions => f.write_str("SHOW FUNCTIONS"),
            ShowKind::Settings { changed } => write!(f, "SHOW {}SETTINGS", flag(*changed, "CHANGED ")),
        }?;
        if let Some(like) = &self.like {
            write!(
                f,
                " {}{}LIKE {}",
                flag(like.negated, "NOT "),
                flag(like.case_insensitive, "I"),
                string(&like.pattern)
            )?;
        }
        clause(f, " WHERE ", self.where_clause.as_ref())?;
        clause(f, " LIMIT ", self.limit.as_ref())
    }
}
