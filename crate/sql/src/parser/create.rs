//! CREATE TABLE, VIEW, DATABASE and FUNCTION.

use headrace_columns::{Result, error};
use sqlparser::tokenizer::Token;

use super::{Parser, is_one_of};
use crate::ast::*;

const DEFAULT_KINDS: &[(&str, DefaultKind)] = &[
    ("DEFAULT", DefaultKind::Default),
    ("MATERIALIZED", DefaultKind::Materialized),
    ("ALIAS", DefaultKind::Alias),
    ("EPHEMERAL", DefaultKind::Ephemeral),
];

const WORDS_AFTER_A_TYPE: &str = "AFTER ALIAS CODEC COMMENT DEFAULT EPHEMERAL FIRST MATERIALIZED REMOVE TTL";

impl Parser<'_> {
    pub(super) fn create(&mut self) -> Result<StatementKind> {
        let mode = if self.keywords("OR REPLACE") { CreateMode::OrReplace } else { CreateMode::Create };
        let temporary = self.keywords("TEMPORARY");
        if self.keywords("TABLE") {
            self.create_table(mode, temporary)
        } else if !temporary && self.keywords("MATERIALIZED VIEW") {
            self.create_materialized_view(mode)
        } else if self.keywords("VIEW") {
            self.create_view(mode, temporary)
        } else if self.keywords("DATABASE") {
            let (if_not_exists, name) = (self.keywords("IF NOT EXISTS"), self.name()?);
            self.refuse(&["ON CLUSTER"])?;
            let engine = self.after("ENGINE", Self::engine)?;
            self.after("COMMENT", Self::string)?;
            Ok(StatementKind::CreateDatabase { name, if_not_exists, engine })
        } else if self.keywords("FUNCTION") {
            let (mode, name) = (self.if_not_exists(mode), self.name()?);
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
        let (mode, name) = (self.if_not_exists(mode), self.table_name()?);
        self.refuse(&["ON CLUSTER"])?;
        let mut columns = Vec::new();
        if self.at(&Token::LParen) {
            columns = self.parenthesized_list(|parser| parser.column_def(&mut Vec::new()))?;
        }
        self.refuse(&["DEFINER", "SQL SECURITY"])?;
        let comment = self.after("COMMENT", Self::string)?;
        self.expect_keywords("AS")?;
        let query = self.query()?;
        let comment = self.after("COMMENT", Self::string)?.or(comment);
        Ok(StatementKind::CreateView(Box::new(CreateView { name, mode, temporary, columns, query, comment })))
    }

    fn create_materialized_view(&mut self, mode: CreateMode) -> Result<StatementKind> {
        let mode = self.if_not_exists(mode);
        let mut view = Box::new(CreateTable { mode, ..CreateTable::named(self.table_name()?) });
        self.refuse(&["ON CLUSTER", "REFRESH"])?;
        let to = self.after("TO", Self::table_name)?;
        if self.eat(&Token::LParen) {
            self.table_elements(&mut view)?;
        }
        self.storage(&mut view)?;
        let populate = self.keywords("POPULATE");
        self.refuse(&["DEFINER", "SQL SECURITY"])?;
        self.expect_keywords("AS")?;
        view.feed = Some(Feed { query: self.query()?, to, populate });
        view.comment = self.after("COMMENT", Self::string)?.or(view.comment.take());
        Ok(StatementKind::CreateTable(view))
    }

    fn create_table(&mut self, mode: CreateMode, temporary: bool) -> Result<StatementKind> {
        let mode = self.if_not_exists(mode);
        let mut table = Box::new(CreateTable { mode, temporary, ..CreateTable::named(self.table_name()?) });
        self.refuse(&["ON CLUSTER", "CLONE AS"])?;
        if self.eat(&Token::LParen) {
            self.table_elements(&mut table)?;
        }
        self.storage(&mut table)?;
        if let Some(empty) = self.choice(&[("AS", false), ("EMPTY AS", true)]) {
            table.source = Some(if self.is_query(0) {
                CreateSource::Query { query: self.query()?, empty }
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

    fn table_elements(&mut self, table: &mut CreateTable) -> Result<()> {
        let (start, mut key_columns) = (self.span(), Vec::new());
        while !self.eat(&Token::RParen) {
            if self.at_index() && self.keywords("INDEX") {
                table.indexes.push(self.index_def()?);
            } else if self.at_keywords("PROJECTION") && self.is(2, &Token::LParen) && self.is_query(2) {
                self.advance();
                table.projections.push(self.projection_def()?);
            } else if is_one_of(self.text(2), "CHECK ASSUME") && self.keywords("CONSTRAINT") {
                table.constraints.push(self.constraint_def()?);
            } else if self.keywords("PRIMARY KEY") {
                table.storage.primary_key = Some(self.expr()?);
            } else {
                self.refuse(&["FOREIGN KEY"])?;
                table.columns.push(self.typed_column_def(&mut key_columns)?);
            }
            self.separator(&Token::RParen)?;
        }
        if !key_columns.is_empty()
            && table.storage.primary_key.replace(self.call("tuple", key_columns, start)).is_some()
        {
            return Err(error!(BAD_ARGUMENTS, "A table has only one primary key").at(start));
        }
        Ok(())
    }

    /// A column may be named `index`; an index has the word TYPE before the next comma.
    fn at_index(&self) -> bool {
        let (mut depth, mut ahead) = (0, 2);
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

    pub(super) fn constraint_def(&mut self) -> Result<ConstraintDef> {
        let name = self.name()?;
        let assume = self.choice(&[("CHECK", false), ("ASSUME", true)]).ok_or_else(|| self.expected("CHECK"))?;
        Ok(ConstraintDef { name, assume, expr: self.expr()? })
    }

    pub(super) fn index_def(&mut self) -> Result<IndexDef> {
        let (name, expr) = (self.name()?, self.expr()?);
        self.expect_keywords("TYPE")?;
        let index_type = self.expr()?;
        let granularity = self.after("GRANULARITY", |parser| {
            let invalid = parser.expected("a whole number");
            parser.advance().parse().map_err(|_| invalid)
        })?;
        Ok(IndexDef { name, expr, index_type, granularity })
    }

    pub fn column_defs(&mut self) -> Result<Vec<ColumnDef>> {
        self.list(|parser| parser.typed_column_def(&mut Vec::new()))
    }

    pub(super) fn typed_column_def(&mut self, key_columns: &mut Vec<Expr>) -> Result<ColumnDef> {
        let column = self.column_def(key_columns)?;
        if column.data_type.is_none() && column.default.is_none() {
            Err(self.expected("a data type"))
        } else {
            Ok(column)
        }
    }

    pub(super) fn column_def(&mut self, key_columns: &mut Vec<Expr>) -> Result<ColumnDef> {
        let span = self.span();
        let name = self.dotted_name()?;
        let has_type = self.is_word(0) && !is_one_of(self.text(0), WORDS_AFTER_A_TYPE);
        let data_type = if has_type { Some(self.type_name()?) } else { None };
        let mut column = ColumnDef { data_type, ..ColumnDef::named(name) };
        loop {
            self.refuse(&["AUTO_INCREMENT", "COLLATE"])?;
            if let Some(nullable) = self.choice(&[("NULL", true), ("NOT NULL", false)]) {
                match column.data_type.take() {
                    Some(inner) if inner.name != "Nullable" && nullable => {
                        column.data_type = Some(TypeName { name: "Nullable".into(), args: vec![TypeArg::Type(inner)] });
                    }
                    Some(inner) if inner.name != "Nullable" => column.data_type = Some(inner),
                    _ => {
                        return Err(error!(SYNTAX_ERROR, "NULL and NOT NULL need a type that is not Nullable").at(span));
                    }
                }
            } else if let Some(kind) = self.choice(DEFAULT_KINDS) {
                let is_bare =
                    kind == DefaultKind::Ephemeral && (self.at_end() || is_one_of(self.text(0), ", ) COMMENT"));
                let expr = match column.data_type.as_ref().filter(|_| is_bare) {
                    Some(data_type) => {
                        let name = Expr::literal(Literal::String(data_type.to_string().into_bytes()), span);
                        Expr::call("defaultValueOfTypeName", vec![name], span)
                    }
                    None => self.aliased_expr()?,
                };
                column.default = Some(ColumnDefault { kind, expr, dialect: None });
            } else if self.keywords("COMMENT") {
                column.comment = Some(self.string()?);
            } else if self.keywords("CODEC") {
                column.codecs = self.parenthesized_list(Self::expr)?;
            } else if self.keywords("TTL") {
                column.ttl = Some(self.expr()?);
            } else if self.keywords("PRIMARY KEY") {
                key_columns.push(Expr::identifier(&column.name, span));
            } else if self.is(1, &Token::LParen) && (self.keywords("STATISTICS") || self.keywords("SETTINGS")) {
                // Both only tune a server.
                self.parenthesized_list(Self::expr)?;
            } else {
                return Ok(column);
            }
        }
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
            } else if storage.ttl.is_none() && self.keywords("TTL") {
                let start = self.span();
                self.list(Self::ttl_rule)?;
                storage.ttl = Some(self.source(self.since(start)).to_owned());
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
        let (mut depth, mut ahead) = (0, 0);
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

    fn ttl_rule(&mut self) -> Result<()> {
        self.expr()?;
        if self.keywords("TO DISK") || self.keywords("TO VOLUME") {
            self.string()?;
        } else if self.keywords("RECOMPRESS") {
            self.expr()?;
        }
        self.keywords("DELETE");
        self.after("WHERE", Self::expr)?;
        self.after("GROUP BY", Self::aliased_exprs)?;
        self.after("SET", Self::aliased_exprs)?;
        Ok(())
    }
}
