//! CREATE TABLE, VIEW, DATABASE and FUNCTION.

use headrace_columns::{Result, error};
use sqlparser::tokenizer::Token;

use super::constraint::plain_names;
use super::{Parser, is_one_of};
use crate::ast::*;

impl Parser<'_> {
    pub(super) fn create(&mut self) -> Result<StatementKind> {
        let mode = if self.keywords("OR REPLACE") { CreateMode::OrReplace } else { CreateMode::Create };
        let temporary = self.keywords("TEMPORARY") || self.keywords("TEMP");
        if self.keywords("TABLE") {
            self.create_table(mode, temporary)
        } else if !temporary && self.keywords("MATERIALIZED VIEW") {
            self.create_materialized_view(mode)
        } else if !temporary && self.keywords("DICTIONARY") {
            let mode = self.if_not_exists(mode);
            self.create_dictionary(mode)
        } else if self.keywords("VIEW") {
            self.create_view(mode, temporary)
        } else if let Some(is_unique) = self.choice(&[("INDEX", false), ("UNIQUE INDEX", true)]) {
            self.create_index(is_unique)
        } else if !temporary && self.keywords("SEQUENCE") {
            let mode = self.if_not_exists(mode);
            let name = self.dotted_name()?;
            Ok(StatementKind::CreateSequence { name, mode, options: self.sequence_options()? })
        } else if self.keywords("DATABASE") || self.keywords("SCHEMA") {
            let if_not_exists = self.keywords("IF NOT EXISTS");
            let name = self.name()?;
            self.refuse(&["ON CLUSTER"])?;
            let engine = self.after("ENGINE", Self::engine)?;
            self.after("COMMENT", Self::string)?;
            Ok(StatementKind::CreateDatabase { name, if_not_exists, engine })
        } else if self.keywords("FUNCTION") {
            let mode = self.if_not_exists(mode);
            let name = self.name()?;
            self.expect_keywords("AS")?;
            Ok(StatementKind::CreateFunction { name, mode, lambda: self.lambda()? })
        } else {
            Err(self.unknown_object("CREATE"))
        }
    }

    pub(super) fn replace_table(&mut self) -> Result<StatementKind> {
        self.expect_keywords("TABLE")?;
        self.create_table(CreateMode::Replace, false)
    }

    fn if_not_exists(&mut self, mode: CreateMode) -> CreateMode {
        if mode == CreateMode::Create && self.keywords("IF NOT EXISTS") { CreateMode::IfNotExists } else { mode }
    }

    fn create_view(&mut self, mode: CreateMode, temporary: bool) -> Result<StatementKind> {
        let mode = self.if_not_exists(mode);
        let name = self.table_name()?;
        self.refuse(&["ON CLUSTER"])?;
        let mut columns = Vec::new();
        if self.at(&Token::LParen) {
            columns = self.parenthesized_list(Self::unconstrained_column_def)?;
        }
        self.refuse(&["DEFINER", "SQL SECURITY"])?;
        let comment = self.after("COMMENT", Self::string)?;
        self.expect_keywords("AS")?;
        let query = self.query()?;
        let comment = self.after("COMMENT", Self::string)?.or(comment);
        Ok(StatementKind::CreateView(Box::new(CreateView {
            name,
            mode,
            temporary,
            columns,
            query,
            comment,
            dictionary: None,
        })))
    }

    fn create_materialized_view(&mut self, mode: CreateMode) -> Result<StatementKind> {
        let mode = self.if_not_exists(mode);
        let mut view = Box::new(CreateTable { mode, ..CreateTable::named(self.table_name()?) });
        self.refuse(&["ON CLUSTER", "REFRESH"])?;
        let to = self.after("TO", Self::table_name)?;
        self.table_body(&mut view)?;
        let populate = self.keywords("POPULATE");
        self.refuse(&["DEFINER", "SQL SECURITY"])?;
        self.expect_keywords("AS")?;
        view.feed = Some(Feed { query: self.query()?, to, populate, dialect: None });
        view.comment = self.after("COMMENT", Self::string)?.or(view.comment.take());
        Ok(StatementKind::CreateTable(view))
    }

    fn create_table(&mut self, mode: CreateMode, temporary: bool) -> Result<StatementKind> {
        let mode = self.if_not_exists(mode);
        let mut table = Box::new(CreateTable { mode, temporary, ..CreateTable::named(self.table_name()?) });
        self.refuse(&["ON CLUSTER", "CLONE AS"])?;
        self.table_body(&mut table)?;
        if let Some(empty) = self.choice(&[("AS", false), ("EMPTY AS", true)]) {
            table.source = Some(if self.is_query(0) {
                let query = self.query()?;
                let has_no_data = self.choice(&[("WITH NO DATA", true), ("WITH DATA", false)]) == Some(true);
                CreateSource::Query { query, empty: empty || has_no_data }
            } else if self.is(1, &Token::LParen) {
                CreateSource::Function(self.function_call()?)
            } else {
                CreateSource::Table(self.table_name()?)
            });
            self.storage(&mut table)?;
        }
        if table.columns.is_empty() && table.source.is_none() {
            return Err(error!(INCORRECT_QUERY, "CREATE TABLE needs a list of columns or AS").at(table.name.span));
        }
        Ok(StatementKind::CreateTable(table))
    }

    /// Gives the columns of a PRIMARY KEY without a name, which may yet turn out to be a sorting key.
    fn table_elements(&mut self, table: &mut CreateTable) -> Result<Option<Expr>> {
        let start = self.span();
        let mut constraints = Vec::new();
        let mut primary_keys = Vec::new();
        while !self.eat(&Token::RParen) {
            if self.at_index() && self.keywords("INDEX") {
                table.indexes.push(self.index_def()?);
            } else if self.at_keywords("PROJECTION") && self.is(2, &Token::LParen) && self.is_query(2) {
                self.advance();
                table.projections.push(self.projection_def()?);
            } else if self.keywords("PRIMARY KEY") {
                primary_keys.push(self.expr()?);
            } else if self.at_table_constraint() {
                constraints.push(self.table_constraint()?);
            } else if self.dialect.is_standard() && is_one_of(self.text(1), ", )") {
                // Only a name for a column of the query that follows.
                table.columns.push(ColumnDef::named(self.name()?));
            } else {
                table.columns.push(self.typed_column_def(&mut constraints)?);
            }
            self.separator(&Token::RParen)?;
        }
        let mut key_columns = Vec::new();
        for constraint in constraints {
            match constraint {
                TableElement::Key(KeyDef { name, columns, kind: KeyKind::Primary }) if name.is_empty() => {
                    key_columns.extend(columns.into_iter().map(|column| Expr::identifier(column, start)))
                }
                TableElement::Key(key) => table.keys.push(key),
                TableElement::Constraint(check) => table.constraints.push(check),
                _ => {}
            }
        }
        let is_repeated =
            key_columns.len() > 1 && self.dialect.is_standard() && !is_one_of(self.text(0), "ENGINE ORDER");
        primary_keys.extend((!key_columns.is_empty()).then(|| self.call("tuple", key_columns, start)));
        if primary_keys.len() > 1 || is_repeated {
            return Err(error!(BAD_ARGUMENTS, "A table has only one primary key").at(start));
        }
        Ok(primary_keys.pop())
    }

    /// The elements, and the clauses after them. A standard primary key is enforced, and ClickHouse's only sorts.
    fn table_body(&mut self, table: &mut CreateTable) -> Result<()> {
        let primary_key = if self.eat(&Token::LParen) { self.table_elements(table)? } else { None };
        table.storage.primary_key.clone_from(&primary_key);
        self.storage(table)?;
        let Storage { engine, order_by, .. } = &table.storage;
        let key = match primary_key {
            Some(key) if self.dialect.is_standard() && engine.is_none() && order_by.is_none() => key,
            _ => return Ok(()),
        };
        let tuple = key.as_function().filter(|call| call.name == "tuple");
        if let Some(columns) = plain_names(tuple.map_or(std::slice::from_ref(&key), |tuple| &tuple.args)) {
            table.keys.insert(0, KeyDef { name: format!("{}_pkey", table.name.name), columns, kind: KeyKind::Primary });
            table.storage.primary_key = None;
        }
        Ok(())
    }

    /// A column may be named `index`; an index has the word TYPE before the next comma.
    fn at_index(&self) -> bool {
        let mut depth = 0;
        let mut ahead = 2;
        while self.at_keywords("INDEX") && !(depth == 0 && self.is_keyword(ahead, "TYPE")) {
            match self.peek(ahead) {
                Token::LParen | Token::LBracket => depth += 1,
                Token::RParen | Token::RBracket if depth > 0 => depth -= 1,
                Token::Comma if depth > 0 => {}
                Token::Comma | Token::RParen | Token::EOF => return false,
                _ => {}
            }
            ahead += 1;
        }
        self.at_keywords("INDEX")
    }

    pub(super) fn projection_def(&mut self) -> Result<ProjectionDef> {
        Ok(ProjectionDef { name: self.name()?, query: self.parenthesized(Self::query)? })
    }

    pub(super) fn index_def(&mut self) -> Result<IndexDef> {
        let name = self.name()?;
        let expr = self.expr()?;
        self.expect_keywords("TYPE")?;
        let index_type = self.expr()?;
        Ok(IndexDef { name, expr, index_type, granularity: self.granularity()? })
    }

    pub(super) fn granularity(&mut self) -> Result<Option<u64>> {
        self.after("GRANULARITY", |parser| {
            let invalid = parser.expected("a whole number");
            parser.advance().parse().map_err(|_| invalid)
        })
    }

    fn engine(&mut self) -> Result<Engine> {
        self.eat(&Token::Eq);
        let name = self.name()?;
        Ok(Engine {
            name,
            args: if self.at(&Token::LParen) { self.parenthesized_list(Self::expr)? } else { Vec::new() },
        })
    }

    /// The clauses from ENGINE to COMMENT, in any order, each once.
    fn storage(&mut self, table: &mut CreateTable) -> Result<()> {
        let storage = &mut table.storage;
        loop {
            if storage.engine.is_none() && self.keywords("ENGINE") {
                storage.engine = Some(self.engine()?);
            } else if storage.partition_by.is_none() && self.keywords("PARTITION BY") {
                storage.partition_by = Some(self.expr()?);
            } else if storage.primary_key.is_none() && self.keywords("PRIMARY KEY") {
                storage.primary_key = Some(self.expr()?);
            } else if storage.order_by.is_none() && self.keywords("ORDER BY") {
                storage.order_by = Some(self.sorting_key()?);
            } else if storage.sample_by.is_none() && self.keywords("SAMPLE BY") {
                storage.sample_by = Some(self.expr()?);
            } else if storage.ttl.is_empty() && self.keywords("TTL") {
                storage.ttl = self.ttl_rules()?;
            } else if storage.settings.is_empty() && self.keywords("SETTINGS") {
                storage.settings = self.settings()?;
            } else if table.comment.is_none() && self.keywords("COMMENT") {
                table.comment = Some(self.string()?);
            } else {
                return Ok(());
            }
        }
    }

    pub(super) fn sorting_key(&mut self) -> Result<Vec<OrderByElement>> {
        let key = |parser: &mut Self| parser.expr().and_then(|expr| parser.order_of(expr));
        if self.keywords("tuple (") || self.at_key_list() && self.eat(&Token::LParen) {
            return self.list_until(&Token::RParen, key);
        }
        Ok(vec![key(self)?])
    }

    /// Tells `(a, b DESC)` from `(a + b) * 2`.
    fn at_key_list(&self) -> bool {
        let mut depth = 0;
        let mut ahead = 0;
        loop {
            match self.peek(ahead) {
                Token::LParen => depth += 1,
                Token::RParen if depth == 1 => {
                    return matches!(self.peek(ahead + 1), Token::EOF | Token::Comma | Token::RParen)
                        || self.is_word(ahead + 1) && !self.is_keyword(ahead + 1, "DESC");
                }
                Token::EOF => return false,
                _ if depth == 0 => return false,
                Token::RParen => depth -= 1,
                _ => {}
            }
            ahead += 1;
        }
    }

    /// Without those that only move or recompress rows.
    pub(super) fn ttl_rules(&mut self) -> Result<Vec<TtlRule>> {
        Ok(self.list(Self::ttl_rule)?.into_iter().flatten().collect())
    }

    fn ttl_rule(&mut self) -> Result<Option<TtlRule>> {
        let time = self.expr()?;
        if self.keywords("TO DISK") || self.keywords("TO VOLUME") || self.keywords("RECOMPRESS") {
            return self.expr().map(|_| None);
        }
        self.keywords("DELETE");
        let condition = self.after("WHERE", Self::expr)?;
        if self.at_keywords("GROUP BY") {
            return Err(self.unsupported("TTL with GROUP BY"));
        }
        Ok(Some(TtlRule { time, condition }))
    }
}
