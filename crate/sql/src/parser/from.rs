//! The FROM clause: tables, subqueries, table functions and joins.

use headrace_columns::{Result, error};
use sqlparser::tokenizer::Token;

use super::Parser;
use crate::ast::*;

const STRICTNESSES: &[(&str, JoinStrictness)] = &[
    ("ALL", JoinStrictness::All),
    ("ANY", JoinStrictness::Any),
    ("SEMI", JoinStrictness::Semi),
    ("ANTI", JoinStrictness::Anti),
    ("ONLY", JoinStrictness::Anti),
    ("ASOF", JoinStrictness::Asof),
];

const KINDS: &[(&str, JoinKind)] = &[
    ("INNER", JoinKind::Inner),
    ("LEFT", JoinKind::Left),
    ("RIGHT", JoinKind::Right),
    ("FULL", JoinKind::Full),
    ("CROSS", JoinKind::Cross),
    ("PASTE", JoinKind::Paste),
];

impl Parser<'_> {
    pub(super) fn tables(&mut self) -> Result<FromClause> {
        let mut from = FromClause { first: self.table_expr()?, joins: Vec::new() };
        while let Some(join) = self.join()? {
            // The plan nests joins, though the tree lists them.
            self.deepen(1)?;
            from.joins.push(join);
        }
        Ok(from)
    }

    fn join(&mut self) -> Result<Option<JoinItem>> {
        if let Some(left) =
            self.choice(&[("ARRAY JOIN", false), ("INNER ARRAY JOIN", false), ("LEFT ARRAY JOIN", true)])
        {
            return Ok(Some(JoinItem::Array { left, arrays: self.list(Self::loosely_aliased_expr)? }));
        }
        let (start, first_token) = (self.span(), self.cursor.index());
        let (mut kind, mut strictness, mut natural) = (Some(JoinKind::Comma), None, false);
        if !self.eat(&Token::Comma) {
            self.choice(&[("GLOBAL", ()), ("LOCAL", ())]);
            natural = self.keywords("NATURAL");
            strictness = self.choice(STRICTNESSES);
            kind = self.choice(KINDS);
            self.keywords("OUTER");
            strictness = strictness.or_else(|| self.choice(STRICTNESSES));
            self.keywords("OUTER");
            if self.cursor.index() == first_token && !self.at_keywords("JOIN") {
                return Ok(None);
            }
            self.expect_keywords("JOIN")?;
        }
        let is_one_sided = matches!(strictness, Some(JoinStrictness::Semi | JoinStrictness::Anti));
        let kind = kind.unwrap_or(if is_one_sided { JoinKind::Left } else { JoinKind::Inner });
        let is_unconditional = matches!(kind, JoinKind::Cross | JoinKind::Comma | JoinKind::Paste);
        if is_one_sided && !matches!(kind, JoinKind::Left | JoinKind::Right) || is_unconditional && strictness.is_some()
        {
            let span = self.since(start);
            return Err(error!(SYNTAX_ERROR, "Syntax error: there is no {}", self.source(span)).at(span));
        }
        let table = self.table_expr()?;
        let constraint = if is_unconditional {
            JoinConstraint::None
        } else if natural {
            JoinConstraint::Natural
        } else if self.keywords("ON") {
            JoinConstraint::On(self.aliased_expr()?)
        } else if self.keywords("USING") {
            let is_enclosed = self.at(&Token::LParen);
            JoinConstraint::Using(if is_enclosed {
                self.parenthesized_list(Self::aliased_expr)?
            } else {
                self.aliased_exprs()?
            })
        } else {
            return Err(self.expected("ON or USING"));
        };
        Ok(Some(JoinItem::Table(Box::new(Join { kind, strictness, table, constraint }))))
    }

    fn table_expr(&mut self) -> Result<TableExpr> {
        let source = self.table_source()?;
        let alias = self.alias()?;
        let column_aliases = self.column_aliases()?;
        let is_final = self.keywords("FINAL");
        let sample = self.after("SAMPLE", |parser| {
            Ok(Sample { ratio: parser.expr()?, offset: parser.after("OFFSET", Self::expr)? })
        })?;
        Ok(TableExpr { source, alias, column_aliases, is_final, sample })
    }

    pub(super) fn column_aliases(&mut self) -> Result<Vec<String>> {
        if self.at(&Token::LParen) { self.parenthesized_list(Self::name) } else { Ok(Vec::new()) }
    }

    pub(super) fn table_source(&mut self) -> Result<TableSource> {
        let start = self.span();
        Ok(if self.at_keywords("( EXPLAIN") {
            TableSource::Explain(Box::new(self.parenthesized(Self::explain)?))
        } else if self.keywords("( VALUES") {
            let rows = self.list_until(&Token::RParen, Self::expr)?;
            TableSource::Function(self.call("values", rows, start))
        } else if self.at(&Token::LParen) {
            TableSource::Subquery(Box::new(self.parenthesized(Self::query)?))
        } else if self.is_word(0) && self.is(1, &Token::LParen) {
            TableSource::Function(self.nested(1, Self::function_call)?)
        } else if self.is_string(0) {
            TableSource::Table(TableName { database: None, name: self.string()?, span: start })
        } else if self.is_name(0) {
            TableSource::Table(self.table_name()?)
        } else {
            return Err(self.expected("a table, a table function or a subquery"));
        })
    }
}
