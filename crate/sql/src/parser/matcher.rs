//! `*` and `COLUMNS(…)`, with EXCEPT, REPLACE and APPLY.

use headrace_columns::Result;
use sqlparser::tokenizer::Token;

use super::{Parser, is_one_of};
use crate::ast::*;

impl Parser<'_> {
    pub(super) fn matcher(&mut self, qualifier: Vec<String>) -> Result<ExprKind> {
        let kind = if self.eat(&Token::Mul) {
            MatcherKind::Asterisk
        } else {
            self.advance();
            match self.is_string(1) {
                true => MatcherKind::Regexp(self.parenthesized(Self::string)?),
                false => MatcherKind::List(self.parenthesized_list(Self::identifier)?),
            }
        };
        let mut transformers = Vec::new();
        while let Some(transformer) = self.transformer()? {
            // Each transformer may wrap the columns in one more call, which deepens the tree.
            self.deepen(1)?;
            transformers.push(transformer);
        }
        Ok(ExprKind::Matcher(Box::new(Matcher { qualifier, kind, transformers })))
    }

    fn identifier(&mut self) -> Result<Expr> {
        let start = self.span();
        Ok(Expr::new(ExprKind::Identifier(self.name_parts()?), self.since(start)))
    }

    fn transformer(&mut self) -> Result<Option<Transformer>> {
        if self.keywords("APPLY") {
            let is_enclosed = self.at(&Token::LParen) && !self.at_lambda();
            return if is_enclosed { self.parenthesized(Self::apply) } else { self.apply() }.map(Some);
        }
        if self.keywords("REPLACE") {
            let strict = self.keywords("STRICT");
            return Ok(Some(Transformer::Replace { replacements: self.one_or_list(Self::replacement)?, strict }));
        }
        let is_set_operator = self.is_query(1) || is_one_of(self.text(1), "ALL DISTINCT");
        // EXCLUDE is DuckDB's word for it.
        if is_set_operator || !(self.keywords("EXCEPT") || self.keywords("EXCLUDE")) {
            return Ok(None);
        }
        let strict = self.keywords("STRICT");
        Ok(Some(if self.is_string(0) {
            Transformer::ExceptRegexp(self.string()?)
        } else if self.at(&Token::LParen) && self.is_string(1) {
            Transformer::ExceptRegexp(self.parenthesized(Self::string)?)
        } else {
            Transformer::Except { names: self.one_or_list(Self::dotted_name)?, strict }
        }))
    }

    fn replacement(&mut self) -> Result<(String, Expr)> {
        let expr = self.expr()?;
        self.expect_keywords("AS")?;
        Ok((self.name()?, expr))
    }

    fn apply(&mut self) -> Result<Transformer> {
        if self.at_lambda() {
            return self.lambda().map(Transformer::ApplyLambda);
        }
        let name = self.name()?;
        let parameters = if self.at(&Token::LParen) { self.parenthesized_list(Self::expr)? } else { Vec::new() };
        Ok(Transformer::ApplyFunction { name, parameters })
    }
}
