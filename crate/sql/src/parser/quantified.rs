//! Comparisons with ANY, SOME and ALL.

use headrace_columns::{Result, error};

use super::Parser;
use crate::ast::*;

impl Parser<'_> {
    pub(super) fn at_quantifier(&self) -> bool {
        (self.at_keywords("ANY (") || self.at_keywords("SOME (") || self.at_keywords("ALL (")) && self.is_query(1)
    }

    /// `x > ALL (SELECT …)` compares with the maximum, and so on.
    pub(super) fn quantified_comparison(&mut self, left: Expr, function: &str) -> Result<Expr> {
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
