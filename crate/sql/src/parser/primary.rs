//! Operands: literals, names, parameters and whatever stands in brackets.

use headrace_columns::{Result, Span};
use sqlparser::tokenizer::Token;

use super::{Parser, is_one_of};
use crate::ast::*;
use crate::literal;

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Result<Expr> {
        let start = self.span();
        let kind = match self.peek(0) {
            Token::LParen => return self.in_parentheses(),
            Token::LBracket => return self.array(start, false),
            Token::Mul => self.matcher(Vec::new())?,
            Token::LBrace if !self.is_word(1) || !self.is_word(3) => return self.map_literal(),
            Token::LBrace if !self.is_name(0) => ExprKind::Parameter(Box::new(self.parameter()?)),
            _ => match self.scalar_literal()? {
                Some(literal) => ExprKind::Literal(literal),
                None => return self.named(start),
            },
        };
        Ok(Expr::new(kind, self.since(start)))
    }

    /// Whatever starts with a word.
    fn named(&mut self, start: Span) -> Result<Expr> {
        if !self.is_name(0) || self.at_clause() {
            return Err(self.expected("an expression"));
        }
        if let Some(expr) = self.keyword_form(start)? {
            return Ok(expr);
        }
        if self.dialect.is_standard() && self.at_keywords("ARRAY (") && self.is_query(2) && !self.is(2, &Token::LParen)
        {
            self.advance();
            let rows = self.nested(4, |parser| parser.parenthesized(Self::query))?;
            let gathered = Query::select_from(self.call("array_agg", vec![Expr::asterisk(start)], start), rows);
            return Ok(Expr::new(ExprKind::Subquery(Box::new(gathered)), self.since(start)));
        }
        if self.is(1, &Token::LParen) && !self.at_keywords("COLUMNS") {
            return self.function_call();
        }
        let mut parts = Vec::new();
        let kind = loop {
            if self.at(&Token::Mul) || self.at_keywords("COLUMNS (") {
                break self.matcher(parts)?;
            }
            parts.push(self.name()?);
            while let Some(step) = self.json_step()? {
                parts.push(step);
            }
            if !(self.at(&Token::Period) && (self.is_name(1) || self.is(1, &Token::Mul))) {
                break ExprKind::Identifier(parts);
            }
            self.advance();
        };
        Ok(Expr::new(kind, self.since(start)))
    }

    /// Keywords are not reserved, so `from` may be a column. It starts a clause if a name or a subquery follows it.
    pub(super) fn at_clause(&self) -> bool {
        let name_follows =
            self.is_name(1) && !is_one_of(self.text(1), "FROM AS AND OR IN IS NOT LIKE BETWEEN ASC DESC");
        is_one_of(self.text(0), "FROM WHERE SELECT") && (name_follows || self.is(1, &Token::LParen))
    }

    pub(super) fn at_signed_number(&self) -> bool {
        let ahead = usize::from(self.at(&Token::Minus) || self.at(&Token::Plus));
        self.is_number(ahead)
            || (is_one_of(self.text(ahead), "inf infinity nan") && !self.is(ahead + 1, &Token::LParen))
    }

    pub(super) fn signed_number(&mut self) -> Result<Literal> {
        let negative = !self.eat(&Token::Plus) && self.eat(&Token::Minus);
        let number = literal::number(self.text(0), negative).ok_or_else(|| self.expected("a number"))?;
        let number = if self.keeps_digits { literal::with_digits(number, self.text(0)) } else { number };
        self.advance();
        Ok(number)
    }

    pub(super) fn scalar_literal(&mut self) -> Result<Option<Literal>> {
        if self.at_signed_number() {
            return self.signed_number().map(Some);
        }
        if self.is_string(0) {
            return Ok(Some(Literal::String(self.string_bytes()?)));
        }
        let is_binary = self.is_keyword(0, "b") && self.is_string(1) && self.span().end == self.span_ahead(1).start;
        if is_binary || matches!(self.peek(0), Token::HexStringLiteral(_)) {
            self.skip(usize::from(is_binary));
            let digits = self.text(0).split('\'').nth(1).unwrap_or_default();
            let bytes = literal::bytes_in_radix(digits, if is_binary { 2 } else { 16 });
            let bytes = bytes.ok_or_else(|| self.expected("only digits between the quotes"))?;
            self.advance();
            return Ok(Some(Literal::String(bytes)));
        }
        if self.keywords("NULL") {
            return Ok(Some(Literal::Null));
        }
        Ok(self.choice(&[("TRUE", true), ("FALSE", false)]).map(Literal::Bool))
    }

    pub(super) fn parameter(&mut self) -> Result<Parameter> {
        self.expect(&Token::LBrace)?;
        if !self.is_word(0) {
            return Err(self.expected("the name of a query parameter, as in {name:Type}"));
        }
        let name = self.name()?;
        self.expect(&Token::Colon)?;
        let data_type = self.type_name()?;
        self.expect(&Token::RBrace)?;
        Ok(Parameter { name, data_type })
    }

    /// `ARRAY[0.10]` holds decimals in standard SQL, where ClickHouse's `[0.10]` holds floats.
    pub(super) fn array(&mut self, start: Span, keeps_decimals: bool) -> Result<Expr> {
        self.expect(&Token::LBracket)?;
        let mut items = self.list_until(&Token::RBracket, Self::aliased_expr)?;
        if keeps_decimals {
            for item in items.iter_mut() {
                if let ExprKind::Literal(Literal::Decimal(..)) = item.kind {
                    let args = vec![item.clone(), Expr::literal(Literal::String("NUMERIC".into()), item.span)];
                    *item = self.call("CAST", args, item.span);
                }
            }
        }
        Ok(match literals(&items, |item| !matches!(item, Literal::Tuple(_))) {
            Some(literals) => Expr::literal(Literal::Array(literals), self.since(start)),
            None => self.call("array", items, start),
        })
    }

    /// A subquery, a tuple or an expression in parentheses.
    fn in_parentheses(&mut self) -> Result<Expr> {
        let start = self.span();
        self.advance();
        if self.eat(&Token::RParen) {
            return Ok(self.call("tuple", Vec::new(), start));
        }
        let mut first = self.argument()?;
        if self.at_rest_of_query() && first.alias.is_none() {
            // Only now is it clear that `((SELECT 1) UNION …` is one query.
            if let ExprKind::Subquery(query) = first.kind {
                first.kind = ExprKind::Subquery(Box::new(self.set_operations(*query)?));
            }
        }
        self.separator_or_close(first, start)
    }

    fn separator_or_close(&mut self, mut first: Expr, start: Span) -> Result<Expr> {
        if !self.eat(&Token::Comma) {
            self.expect(&Token::RParen)?;
            if matches!(first.kind, ExprKind::Subquery(_)) {
                first.span = self.since(start);
            }
            return Ok(first);
        }
        let mut items = self.list_until(&Token::RParen, Self::aliased_expr)?;
        items.insert(0, first);
        Ok(match literals(&items, |item| !matches!(item, Literal::Array(_))) {
            Some(literals) if literals.len() > 1 => Expr::literal(Literal::Tuple(literals), self.since(start)),
            _ => self.call("tuple", items, start),
        })
    }

    /// An expression, or a query that needs no parentheses of its own because it fills a pair.
    pub(super) fn argument(&mut self) -> Result<Expr> {
        if self.at(&Token::LParen) || !self.is_query(0) {
            return self.aliased_expr();
        }
        let start = self.span();
        let query = self.query()?;
        Ok(Expr::new(ExprKind::Subquery(Box::new(query)), self.since(start)))
    }

    /// `x` or `(x, y)`.
    pub(super) fn one_or_list<T>(&mut self, rule: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.at(&Token::LParen) { self.parenthesized_list(rule) } else { Ok(vec![rule(self)?]) }
    }
}

/// The items' values, if all are literals that may be part of a larger literal.
fn literals(items: &[Expr], may_nest: fn(&Literal) -> bool) -> Option<Vec<Literal>> {
    items
        .iter()
        .map(|item| item.as_literal().filter(|literal| item.alias.is_none() && may_nest(literal)).cloned())
        .collect()
}
