//! DuckDB's PIVOT, UNPIVOT and SUMMARIZE: as queries of their own, and the first two after a table in FROM.

use headrace_columns::Result;
use sqlparser::tokenizer::Token;

use super::operator::Precedence;
use super::{Parser, is_one_of};
use crate::ast::*;

impl Parser<'_> {
    /// The words are not reserved, so this tells `PIVOT sales` from a column that is named `pivot`.
    pub(super) fn is_reshaping(&self, ahead: usize) -> bool {
        let table_follows =
            self.is_name(ahead + 1) && !is_one_of(self.text(ahead + 1), "AS IS IN AND OR NOT LIKE BETWEEN");
        is_one_of(self.text(ahead), "PIVOT UNPIVOT SUMMARIZE") && (table_follows || self.is(ahead + 1, &Token::LParen))
    }

    pub(super) fn reshaping(&mut self) -> Result<TableSource> {
        let keyword = self.advance().to_ascii_uppercase();
        if keyword == "SUMMARIZE" {
            let query = match self.is_query(0) {
                true => self.query()?,
                false => Query::all_of(self.table_source()?),
            };
            return Ok(TableSource::Summarize(Box::new(query)));
        }
        let table = self.table_expr()?;
        if keyword == "PIVOT" {
            let on = self.after("ON", |parser| parser.list(Self::pivot_key))?.unwrap_or_default();
            let using = self.after("USING", |parser| parser.list(Self::loosely_aliased_expr))?.unwrap_or_default();
            let group_by = self.after("GROUP BY", Self::aliased_exprs)?;
            return Ok(TableSource::Pivot(Box::new(Pivot { table, on, using, group_by })));
        }
        self.expect_keywords("ON")?;
        let on = self.list(Self::aliased_expr)?;
        let mut name = "name".to_owned();
        let mut values = vec!["value".to_owned()];
        if self.keywords("INTO NAME") {
            name = self.name()?;
            self.choice(&[("VALUE", ()), ("VALUES", ())]).ok_or_else(|| self.expected("VALUE"))?;
            values = self.list(Self::name)?;
        }
        Ok(TableSource::Unpivot(Box::new(Unpivot { table, on, name, values, includes_nulls: false })))
    }

    pub(super) fn at_reshaping_clause(&self) -> bool {
        self.at_keywords("PIVOT (") || (self.at_keywords("UNPIVOT") && is_one_of(self.text(1), "( INCLUDE EXCLUDE"))
    }

    /// `table PIVOT (…)` or `table UNPIVOT (…)`.
    pub(super) fn reshaping_clause(&mut self, table: TableExpr) -> Result<TableSource> {
        let source = if self.keywords("PIVOT (") {
            let using = if self.at_keywords("FOR") { Vec::new() } else { self.list(Self::aliased_expr)? };
            let mut on = Vec::new();
            if self.keywords("FOR") {
                while !self.at(&Token::RParen) && !self.at_keywords("GROUP BY") {
                    on.push(self.pivot_key()?);
                    self.eat(&Token::Comma);
                }
            }
            let group_by = self.after("GROUP BY", Self::aliased_exprs)?;
            TableSource::Pivot(Box::new(Pivot { table, on, using, group_by }))
        } else {
            self.advance();
            let includes_nulls = self.choice(&[("INCLUDE NULLS", true), ("EXCLUDE NULLS", false)]) == Some(true);
            self.expect(&Token::LParen)?;
            let values = self.one_or_list(Self::name)?;
            self.expect_keywords("FOR")?;
            let name = self.name()?;
            self.expect_keywords("IN")?;
            let on = self.parenthesized_list(Self::labelled_expr)?;
            TableSource::Unpivot(Box::new(Unpivot { table, on, name, values, includes_nulls }))
        };
        self.expect(&Token::RParen)?;
        Ok(source)
    }

    fn pivot_key(&mut self) -> Result<PivotKey> {
        let key = self.expr_above(Precedence::Membership)?;
        Ok(PivotKey { key, values: self.after("IN", |parser| parser.parenthesized_list(Self::labelled_expr))? })
    }

    /// An expression whose alias may be a string.
    fn labelled_expr(&mut self) -> Result<Expr> {
        let mut expr = self.expr()?;
        let is_string = self.is_string(1) && self.keywords("AS");
        expr.alias = if is_string { Some(self.string()?) } else { self.alias()? };
        Ok(expr)
    }
}
