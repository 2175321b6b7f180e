//! What follows an operand and binds most tightly: subscripts, fields, `::` and COLLATE.

use headrace_columns::{Result, Span};
use sqlparser::tokenizer::Token;

use super::{Parser, is_one_of};
use crate::ast::*;

impl Parser<'_> {
    pub(super) fn postfixed(&mut self, mut operand: Expr, start: Span) -> Result<Expr> {
        loop {
            let span = self.span();
            if let Some(step) = self.json_step()? {
                self.deepen(1)?;
                let step = Expr::literal(Literal::String(step.into_bytes()), self.since(span));
                operand = self.call("getSubcolumn", vec![operand, step], start);
                continue;
            }
            if self.eat(&Token::LBracket) {
                operand = self.subscript(operand, start)?;
                continue;
            }
            if self.at_binary_collation() {
                self.skip(2);
                continue;
            }
            let (function, argument) = if self.eat(&Token::Period) {
                let element =
                    if self.is_word(0) { Literal::String(self.name()?.into_bytes()) } else { self.signed_number()? };
                ("tupleElement", Expr::literal(element, self.since(span)))
            } else if self.at(&Token::DoubleColon) {
                // The cast reads the digits as written, not the nearest Float64.
                if self.is_cast_as_text(&operand, start) {
                    operand.kind = ExprKind::Literal(Literal::String(self.source(operand.span).into()));
                }
                self.advance();
                ("CAST", self.type_as_string()?)
            } else {
                return Ok(operand);
            };
            self.deepen(1)?;
            operand = self.call(function, vec![operand, argument], start);
        }
    }

    /// `.:Type`, `.^object`, `.@path` or `[]`, as a part of a name.
    pub(super) fn json_step(&mut self) -> Result<Option<String>> {
        if self.at(&Token::LBracket) && self.is(1, &Token::RBracket) {
            self.skip(2);
            return Ok(Some("[]".into()));
        }
        if !(self.at(&Token::Period) && matches!(self.text(1), ":" | "^" | "@") && self.is_word(2)) {
            return Ok(None);
        }
        self.advance();
        let mark = self.advance();
        let name = if mark == ":" && self.is(1, &Token::LParen) { self.type_name()?.to_string() } else { self.name()? };
        Ok(Some(format!("{mark}{name}")))
    }

    /// `a[i]`, and in the standard dialect `a[i:j]`, of which either end may be left out.
    fn subscript(&mut self, array: Expr, start: Span) -> Result<Expr> {
        let is_standard = self.dialect.is_standard();
        let span = self.span();
        let is_open = is_standard && self.at(&Token::Colon);
        let mut args = vec![array, if is_open { Expr::literal(Literal::UInt(1), span) } else { self.aliased_expr()? }];
        let mut function = if is_standard { "array_extract" } else { "arrayElement" };
        if is_standard && self.eat(&Token::Colon) {
            function = "array_slice";
            args.push(if self.at(&Token::RBracket) { Expr::literal(Literal::Int(-1), span) } else { self.expr()? });
        }
        self.expect(&Token::RBracket)?;
        self.deepen(1)?;
        Ok(self.call(function, args, start))
    }

    /// Strings compare by their bytes anyway.
    fn at_binary_collation(&self) -> bool {
        self.dialect.is_standard()
            && self.is_keyword(0, "COLLATE")
            && is_one_of(self.text(1).trim_matches('"'), "C POSIX ucs_basic binary")
    }

    fn is_cast_as_text(&self, operand: &Expr, start: Span) -> bool {
        fn is_plain(literal: &Literal) -> bool {
            match literal {
                Literal::Null | Literal::Bool(_) => false,
                Literal::Array(items) | Literal::Tuple(items) => items.iter().all(is_plain),
                _ => true,
            }
        }
        fn is_data(expr: &Expr) -> bool {
            expr.alias.is_none()
                && match &expr.kind {
                    ExprKind::Literal(literal) => is_plain(literal),
                    ExprKind::Function(call) => {
                        matches!(&*call.name, "array" | "tuple") && call.args.iter().all(is_data)
                    }
                    _ => false,
                }
        }
        // Words, comments and other number syntaxes mean nothing to the cast's text reader.
        let mut outside_strings = self.source(operand.span).split('\'').step_by(2).flat_map(str::bytes);
        operand.span.start == start.start
            && !matches!(operand.as_literal(), Some(Literal::String(_)))
            && (!self.dialect.is_standard() || self.source(operand.span).starts_with(['[', '(']))
            && is_data(operand)
            && outside_strings.all(|byte| b"0123456789.eE+-[](), \t\r\n".contains(&byte))
    }
}
