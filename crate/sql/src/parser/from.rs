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
        if self.dialect.is_standard() {
            from.joins = with_commas_last(from.joins);
        }
        Ok(from)
    }

    fn join(&mut self) -> Result<Option<JoinItem>> {
        if let Some(left) =
            self.choice(&[("ARRAY JOIN", false), ("INNER ARRAY JOIN", false), ("LEFT ARRAY JOIN", true)])
        {
            return Ok(Some(JoinItem::Array { left, arrays: self.list(Self::loosely_aliased_expr)? }));
        }
        let start = self.span();
        let first_token = self.cursor.index();
        let mut kind = Some(JoinKind::Comma);
        let mut strictness = None;
        let mut natural = false;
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
        let mut table = self.table_expr()?;
        // In `a JOIN b JOIN c ON … ON …`, the first condition is that of the second join.
        let mut inner = Vec::new();
        while !is_unconditional
            && !natural
            && !self.at(&Token::Comma)
            && let Some(join) = self.nested(1, Self::join)?
        {
            inner.push(join);
        }
        if !inner.is_empty() {
            table = TableSource::Joined(Box::new(FromClause { first: table, joins: inner })).into();
        }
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

    pub(super) fn table_expr(&mut self) -> Result<TableExpr> {
        let is_lateral =
            (self.is(1, &Token::LParen) || self.is(2, &Token::LParen) && self.is_word(1)) && self.keywords("LATERAL");
        let source = self.table_source()?;
        let mut table = TableExpr { is_lateral, ..self.after_source(source)? };
        while self.at_reshaping_clause() {
            self.deepen(3)?;
            let source = self.reshaping_clause(table)?;
            table = self.after_source(source)?;
        }
        Ok(table)
    }

    fn after_source(&mut self, source: TableSource) -> Result<TableExpr> {
        let has_ordinality = self.keywords("WITH ORDINALITY");
        let alias = self.alias()?;
        let column_aliases = self.column_aliases()?;
        let is_final = self.keywords("FINAL");
        let sample = self.after("SAMPLE", |parser| {
            Ok(Sample { ratio: parser.expr()?, offset: parser.after("OFFSET", Self::expr)? })
        })?;
        Ok(TableExpr { source, alias, column_aliases, is_lateral: false, has_ordinality, is_final, sample })
    }

    pub(super) fn column_aliases(&mut self) -> Result<Vec<String>> {
        if self.at(&Token::LParen) { self.parenthesized_list(Self::name) } else { Ok(Vec::new()) }
    }

    pub(super) fn table_source(&mut self) -> Result<TableSource> {
        let start = self.span();
        Ok(if self.at_keywords("( EXPLAIN") {
            TableSource::Explain(Box::new(self.parenthesized(Self::explain)?))
        } else if self.at(&Token::LParen) {
            self.nested(1, |parser| parser.parenthesized(Self::enclosed_source))?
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

    /// A query, or joined tables.
    fn enclosed_source(&mut self) -> Result<TableSource> {
        if self.at(&Token::LParen) || !self.is_query(0) {
            let tables = self.tables()?;
            let is_bare = tables.joins.is_empty() && tables.first.alias.is_none();
            // Only now is it clear that `((SELECT 1) UNION …` is one query.
            return Ok(match tables.first.source {
                TableSource::Subquery(first) if is_bare => {
                    TableSource::Subquery(Box::new(self.set_operations(*first)?))
                }
                source if is_bare && self.at_rest_of_query() => {
                    TableSource::Subquery(Box::new(self.set_operations(Query::all_of(source))?))
                }
                _ => TableSource::Joined(Box::new(tables)),
            });
        }
        let is_table = self.is_values(0) || self.is_reshaping(0);
        let mut query = self.query()?;
        // Without more clauses, VALUES and its like need no SELECT around them.
        if is_table && let Query::Select(select) = &mut query {
            let from = select.from.take();
            let is_bare = **select == Select { projection: select.projection.clone(), ..Select::default() };
            match from {
                Some(from) if is_bare => return Ok(from.first.source),
                _ => select.from = from,
            }
        }
        Ok(TableSource::Subquery(Box::new(query)))
    }
}

/// In standard SQL a comma binds less than JOIN: `a, b RIGHT JOIN c` is `a, (b RIGHT JOIN c)`. That matters only for
/// a join that keeps its right side, or that looks its columns up by name.
fn with_commas_last(joins: Vec<JoinItem>) -> Vec<JoinItem> {
    let is_comma = |item: &JoinItem| matches!(item, JoinItem::Table(join) if join.kind == JoinKind::Comma);
    let binds_tighter = |item: &JoinItem| match item {
        JoinItem::Table(join) => {
            matches!(join.kind, JoinKind::Right | JoinKind::Full)
                || matches!(join.constraint, JoinConstraint::Using(_) | JoinConstraint::Natural)
        }
        JoinItem::Array { .. } => false,
    };
    let mut regrouped = Vec::new();
    let mut rest = joins.into_iter().peekable();
    while let Some(item) = rest.next() {
        let after: Vec<JoinItem> = std::iter::from_fn(|| rest.next_if(|next| !is_comma(next))).collect();
        match item {
            JoinItem::Table(mut comma) if comma.kind == JoinKind::Comma && after.iter().any(binds_tighter) => {
                comma.table = TableSource::Joined(Box::new(FromClause { first: comma.table, joins: after })).into();
                regrouped.push(JoinItem::Table(comma));
            }
            _ => regrouped.extend([item].into_iter().chain(after)),
        }
    }
    regrouped
}
