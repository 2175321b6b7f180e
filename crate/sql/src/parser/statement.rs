//! Statements other than queries, writes, CREATE and ALTER.

use headrace_columns::Result;
use sqlparser::tokenizer::Token;

use super::{Parser, is_one_of};
use crate::ast::*;

const UNSUPPORTED_STATEMENTS: &str =
    "ATTACH BACKUP CHECK DETACH GRANT KILL MOVE RELEASE RESTORE REVOKE SAVEPOINT SYSTEM UNDROP WATCH";

impl Parser<'_> {
    pub fn statement(&mut self) -> Result<Statement> {
        let start = self.span();
        let mut settings = Vec::new();
        let kind = self.statement_kind(&mut settings)?;
        settings.extend(self.after("SETTINGS", Self::settings)?.unwrap_or_default());
        self.refuse(&["INTO OUTFILE"])?;
        let format = self.after("FORMAT", Self::name)?;
        settings.extend(self.after("SETTINGS", Self::settings)?.unwrap_or_default());
        Ok(Statement { kind, format, settings, span: self.since(start) })
    }

    fn statement_kind(&mut self, settings: &mut Vec<Setting>) -> Result<StatementKind> {
        if self.at_with_then_write() {
            return self.with_then_write(settings);
        }
        if self.is_query(0) {
            return self.query().map(StatementKind::Query);
        }
        let keyword = self.text(0).to_ascii_uppercase();
        let rule: fn(&mut Self) -> Result<StatementKind> = match keyword.as_str() {
            "INSERT" => return Ok(StatementKind::Insert(Box::new(self.insert(settings)?))),
            "EXPLAIN" => return Ok(StatementKind::Explain(Box::new(self.explain()?))),
            "CREATE" => Self::create,
            "REPLACE" => Self::replace_table,
            "ALTER" => Self::alter,
            "UPDATE" | "DELETE" | "MERGE" => return self.change(Select::default()),
            "BEGIN" | "START" => Self::begin,
            "COMMIT" | "END" => |parser| parser.end_of_transaction(StatementKind::Commit),
            "ROLLBACK" | "ABORT" => |parser| parser.end_of_transaction(StatementKind::Rollback),
            "COMMENT" => Self::comment_on,
            "ANALYZE" | "VACUUM" => |parser| {
                parser.keywords("FULL");
                parser.keywords("ANALYZE");
                parser.is_name(0).then(|| parser.table_name()).transpose().map(StatementKind::Analyze)
            },
            "SYSTEM" if self.at_keywords("SYSTEM RELOAD") && is_one_of(self.text(2), "DICTIONARY DICTIONARIES") => {
                |parser| {
                    let names_one = parser.keywords("RELOAD DICTIONARY") || !parser.keywords("RELOAD DICTIONARIES");
                    names_one.then(|| parser.table_name()).transpose().map(StatementKind::Analyze)
                }
            }
            "RENAME" => Self::rename,
            "EXCHANGE" => Self::exchange,
            "DROP" => Self::drop,
            "TRUNCATE" => Self::truncate,
            "USE" => |parser| {
                parser.skip(usize::from(parser.at_keywords("DATABASE") && parser.is_name(1)));
                parser.name().map(StatementKind::Use)
            },
            "SET" => Self::set,
            "SHOW" => Self::show,
            "DESC" | "DESCRIBE" => Self::describe,
            "EXISTS" => Self::exists,
            "OPTIMIZE" => Self::optimize,
            _ if is_one_of(&keyword, UNSUPPORTED_STATEMENTS) => return Err(self.unsupported(&keyword)),
            _ => {
                let known =
                    "SELECT WITH INSERT CREATE ALTER DELETE UPDATE RENAME DROP TRUNCATE SHOW DESCRIBE EXPLAIN OPTIMIZE";
                return Err(self.expected("a statement").suggest(&keyword, known.split(' ')));
            }
        };
        self.advance();
        rule(self)
    }

    fn set(&mut self) -> Result<StatementKind> {
        if self.choice(&[("TIME ZONE", ()), ("timezone =", ()), ("timezone TO", ())]).is_none() {
            return self.settings().map(StatementKind::Set);
        }
        let value = if self.keywords("DEFAULT") { None } else { Some(self.setting_value()?) };
        Ok(StatementKind::Set(vec![Setting { name: "session_timezone".into(), value }]))
    }

    /// Transactions run one after another, which is as strict as any level of isolation.
    fn begin(&mut self) -> Result<StatementKind> {
        self.choice(&[("TRANSACTION", ()), ("WORK", ())]);
        if self.keywords("ISOLATION LEVEL") {
            let levels = ["SERIALIZABLE", "REPEATABLE READ", "READ COMMITTED", "READ UNCOMMITTED"];
            self.choice(&levels.map(|level| (level, ()))).ok_or_else(|| self.expected("a level of isolation"))?;
        }
        self.keywords("READ WRITE");
        self.refuse(&["READ ONLY"]).map(|()| StatementKind::Begin)
    }

    fn end_of_transaction(&mut self, kind: StatementKind) -> Result<StatementKind> {
        self.choice(&[("TRANSACTION", ()), ("WORK", ())]);
        self.refuse(&["TO SAVEPOINT", "AND CHAIN"]).map(|()| kind)
    }

    pub(super) fn settings(&mut self) -> Result<Vec<Setting>> {
        self.list(|parser| {
            let name = parser.dotted_name()?;
            let value = if !parser.eat(&Token::Eq) {
                Some(Literal::Bool(true))
            } else if parser.keywords("DEFAULT") {
                None
            } else {
                Some(parser.setting_value()?)
            };
            Ok(Setting { name, value })
        })
    }

    fn setting_value(&mut self) -> Result<Literal> {
        if let Some(literal) = self.scalar_literal()? {
            return Ok(literal);
        }
        Ok(match self.peek(0) {
            Token::LBrace if self.is_word(1) => Literal::String(self.parameter_value()?.into_bytes()),
            Token::LBrace => return Err(self.unsupported("A map as the value of a setting")),
            Token::Word(_) => Literal::String(self.name()?.into_bytes()),
            _ => self.literal()?,
        })
    }

    /// `{'a': 1}`, as the rows of an INSERT write a map.
    pub(super) fn map_literal(&mut self) -> Result<Expr> {
        let start = self.span();
        self.advance();
        let pairs = self.list_until(&Token::RBrace, |parser| {
            let key = parser.expr()?;
            parser.expect(&Token::Colon)?;
            Ok([key, parser.expr()?])
        })?;
        Ok(self.call("map", pairs.into_flattened(), start))
    }

    fn drop(&mut self) -> Result<StatementKind> {
        let temporary = self.keywords("TEMPORARY");
        self.skip(usize::from(self.at_keywords("MATERIALIZED VIEW")));
        let object = self.text(0).to_ascii_uppercase();
        if !is_one_of(&object, "TABLE VIEW DICTIONARY DATABASE SCHEMA FUNCTION INDEX SEQUENCE") {
            return Err(self.unknown_object("DROP"));
        }
        self.advance();
        let if_exists = self.keywords("IF EXISTS");
        self.refuse(&["IF EMPTY"])?;
        let kind = match object.as_str() {
            "DATABASE" | "SCHEMA" => {
                let name = self.name()?;
                StatementKind::DropDatabase { name, if_exists, must_be_empty: !self.cascade() && object == "SCHEMA" }
            }
            "INDEX" => StatementKind::DropIndex { name: self.table_name()?, if_exists },
            "SEQUENCE" => StatementKind::DropSequence { name: self.dotted_name()?, if_exists },
            "FUNCTION" => StatementKind::DropFunction { name: self.name()?, if_exists },
            _ => StatementKind::DropTables {
                names: self.list(Self::table_name)?,
                if_exists,
                temporary,
                view: object != "TABLE",
                cascade: self.cascade(),
            },
        };
        self.cascade();
        self.synchronously()?;
        Ok(kind)
    }

    /// Takes CASCADE or RESTRICT.
    pub(super) fn cascade(&mut self) -> bool {
        self.choice(&[("CASCADE", true), ("RESTRICT", false)]) == Some(true)
    }

    pub(super) fn unknown_object(&self, verb: &str) -> headrace_columns::Error {
        let known = "USER ROLE ROW POLICY QUOTA SETTINGS PROFILE INDEX NAMED WORKLOAD RESOURCE LIVE WINDOW SEQUENCE SCHEMA TRIGGER TYPE MACRO EXTENSION";
        match is_one_of(self.text(0), known) {
            true => self.unsupported(&format!("{verb} {}", self.text(0).to_ascii_uppercase())),
            false => self.expected("TABLE, VIEW, DATABASE or FUNCTION"),
        }
    }

    /// Takes the words that ask a server to wait, as every statement here does.
    fn synchronously(&mut self) -> Result<()> {
        self.refuse(&["ON CLUSTER"])?;
        self.choice(&[("SYNC", ()), ("NO DELAY", ())]);
        Ok(())
    }

    fn truncate(&mut self) -> Result<StatementKind> {
        self.refuse(&["DATABASE", "ALL TABLES", "TABLES FROM"])?;
        self.keywords("TEMPORARY");
        self.keywords("TABLE");
        let if_exists = self.keywords("IF EXISTS");
        let table = self.table_name()?;
        self.synchronously()?;
        Ok(StatementKind::Truncate { table, if_exists })
    }

    fn show(&mut self) -> Result<StatementKind> {
        if self.keywords("CREATE DATABASE") {
            return self.name().map(StatementKind::ShowCreateDatabase);
        }
        if self
            .choice(&[
                ("CREATE TEMPORARY TABLE", ()),
                ("CREATE TABLE", ()),
                ("CREATE VIEW", ()),
                ("CREATE DICTIONARY", ()),
                ("CREATE", ()),
                ("TABLE", ()),
            ])
            .is_some()
        {
            return self.table_name().map(StatementKind::ShowCreateTable);
        }
        let temporary = self.keywords("TEMPORARY");
        let changed = self.keywords("CHANGED");
        let what = if self.keywords("DATABASES") {
            ShowKind::Databases
        } else if self.keywords("TABLES") {
            ShowKind::Tables { database: self.in_database()?, temporary }
        } else if self.choice(&[("COLUMNS FROM", ()), ("COLUMNS IN", ()), ("FIELDS FROM", ())]).is_some() {
            let mut table = self.table_name()?;
            table.database = self.in_database()?.or(table.database);
            ShowKind::Columns(table)
        } else if self.keywords("DICTIONARIES") {
            ShowKind::Dictionaries
        } else if self.keywords("FUNCTIONS") {
            ShowKind::Functions
        } else if self.keywords("SETTINGS") {
            ShowKind::Settings { changed }
        } else if self.is_word(0) {
            return Err(self.unsupported(&format!("SHOW {}", self.text(0).to_ascii_uppercase())));
        } else {
            return Err(self.expected("TABLES, DATABASES, COLUMNS, FUNCTIONS, SETTINGS or CREATE"));
        };
        let operators = [
            ("LIKE", (false, false)),
            ("ILIKE", (false, true)),
            ("NOT LIKE", (true, false)),
            ("NOT ILIKE", (true, true)),
        ];
        let like = match self.choice(&operators) {
            Some((negated, case_insensitive)) => Some(ShowLike { pattern: self.string()?, negated, case_insensitive }),
            None => None,
        };
        let where_clause = self.after("WHERE", Self::expr)?;
        let limit = self.after("LIMIT", Self::expr)?;
        Ok(StatementKind::Show(Box::new(Show { what, like, where_clause, limit })))
    }

    fn in_database(&mut self) -> Result<Option<String>> {
        if self.keywords("FROM") { self.name().map(Some) } else { self.after("IN", Self::name) }
    }

    fn describe(&mut self) -> Result<StatementKind> {
        self.skip(usize::from(self.at_keywords("TABLE") && !self.is(1, &Token::EOF)));
        let source =
            if self.is_query(0) { TableSource::Subquery(Box::new(self.query()?)) } else { self.table_source()? };
        Ok(StatementKind::Describe(source))
    }

    fn exists(&mut self) -> Result<StatementKind> {
        if self.keywords("DATABASE") {
            return self.name().map(StatementKind::ExistsDatabase);
        }

        self.keywords("TEMPORARY");
        let view = self.choice(&[("TABLE", false), ("VIEW", true), ("DICTIONARY", true)]) == Some(true);
        Ok(StatementKind::ExistsTable { table: self.table_name()?, view })
    }

    fn optimize(&mut self) -> Result<StatementKind> {
        self.expect_keywords("TABLE")?;
        let table = self.table_name()?;
        self.refuse(&["ON CLUSTER"])?;
        let partition = self.after("PARTITION", Self::partition)?.unwrap_or(Partition::All);
        let is_final = self.keywords("FINAL") || self.keywords("FORCE");
        let deduplicate =
            self.after("DEDUPLICATE", |parser| Ok(parser.after("BY", Self::aliased_exprs)?.unwrap_or_default()))?;
        let cleanup = self.keywords("CLEANUP");
        Ok(StatementKind::Optimize(Box::new(Optimize { table, partition, is_final, cleanup, deduplicate })))
    }

    pub(super) fn explain(&mut self) -> Result<Explain> {
        self.refuse(&["EXPLAIN QUERY TREE", "EXPLAIN ESTIMATE", "EXPLAIN TABLE OVERRIDE"])?;
        self.advance();
        let kinds = [
            ("AST", ExplainKind::Ast),
            ("SYNTAX", ExplainKind::Syntax),
            ("PLAN", ExplainKind::Plan),
            ("PIPELINE", ExplainKind::Pipeline),
            ("ANALYZE", ExplainKind::Analyze),
        ];
        let kind = self.choice(&kinds).unwrap_or(ExplainKind::Plan);
        let options = if self.is(1, &Token::Eq) { self.settings()? } else { Vec::new() };
        let start = self.span();
        let mut settings = Vec::new();
        // A FORMAT at the end is the EXPLAIN's own.
        let explained = self.nested(4, |parser| parser.statement_kind(&mut settings))?;
        Ok(Explain {
            kind,
            options,
            statement: Statement { kind: explained, format: None, settings, span: self.since(start) },
        })
    }
}
