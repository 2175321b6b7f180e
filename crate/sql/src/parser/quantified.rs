//! Comparisons with ANY, SOME and ALL.

use headrace_columns::{Result, error};

use super::Parser;
use crate::ast::*;

impl Parser<'_> {
    pub(super) fn at_quantifier(&self) -> bool {
        let is_quantifier = self.at_keywords("ANY (") || self.at_keywords("SOME (") || self.at_keywords("ALL (");
        // In ClickHouse, `x = any(y)` calls the aggregate.
        is_quantifier && (self.is_query(1) || self.dialect.is_standard())
    }

    /// `x > ALL (…)` is `compareAll(x, 'greater', …)`, of a subquery or an array.
    pub(super) fn quantified_comparison(&mut self, left: Expr, function: &str) -> Result<Expr> {
        if !self.dialect.is_standard() {
            return self.comparison_with_min_or_max(left, function);
        }
        let span = self.span();
        let all = self.advance().eq_ignore_ascii_case("ALL");
        let candidates = self.nested(2, |parser| parser.parenthesized(Self::argument))?;
        let is_subquery = matches!(candidates.kind, ExprKind::Subquery(_));
        let comparison = Expr::literal(Literal::String(function.into()), span);
        Ok(match (function, all) {
            ("equals", false) if is_subquery => Expr::call("in", vec![left, candidates], span),
            ("notEquals", true) if is_subquery => Expr::call("notIn", vec![left, candidates], span),
            _ => Expr::call(if all { "compareAll" } else { "compareAny" }, vec![left, comparison, candidates], span),
        })
    }

    /// ClickHouse compares with the maximum for `x > ALL (SELECT …)`, and so on.
    fn comparison_with_min_or_max(&mut self, left: Expr, function: &str) -> Result<Expr> {
        let span = self.span();
        let all = self.advance().eq_ignore_ascii_case("ALL");
        let (function, aggregate) = match (function, all) {
            ("equals", false) => ("in", None),
            ("notEquals", true) => ("notIn", None),
            ("equals", true) => ("in", Some("singleValueOrNull")),
            ("notEquals", false) => ("notIn", Some("singleValueOrNull")),
            ("greater" | "greaterOrEquals", true) | ("less" | "lessOrEquals", false) => (function, Some("max")),
            ("greater" | "greaterOrEquals", false) | ("less" | "lessOrEquals", true) => (function, Some("min")),
            _ => return Err(error!(SYNTAX_ERROR, "Syntax error: ANY and ALL need a comparison operator").at(span)),
        };
        let mut query = self.nested(4, |parser| parser.parenthesized(Self::query))?;
        if let Some(aggregate) = aggregate {
            query = Query::select_from(Expr::call(aggregate, vec![Expr::asterisk(span)], span), query);
        }
        Ok(Expr::call(function, vec![left, Expr::new(ExprKind::Subquery(Box::new(query)), self.since(span))], span))
    }
}
