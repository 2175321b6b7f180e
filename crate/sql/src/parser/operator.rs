//! Prefix, infix and postfix operators, by precedence climbing. Each becomes a function call.

use headrace_columns::{Result, Span, error};
use sqlparser::tokenizer::Token;

use super::Parser;
use crate::ast::*;

const MAX_COPIED_NODES: usize = 500_000;
/// Each takes about 2 KB of the machine's stack, of which a browser's worker may have only 500 KB.
const MAX_OPEN_EXPRS: u32 = 150;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Precedence {
    Lowest,
    Ternary,
    Or,
    And,
    Not,
    Is,
    Between,
    Comparison,
    Concat,
    Sum,
    Product,
    Negate,
}

use Precedence::*;

/// The text, the function and the precedence of each infix or postfix operator.
const OPERATORS: &[(&str, &str, Precedence)] = &[
    ("=", "equals", Comparison),
    ("AND", "and", And),
    ("OR", "or", Or),
    ("+", "plus", Sum),
    ("-", "minus", Sum),
    ("−", "minus", Sum),
    ("*", "multiply", Product),
    ("/", "divide", Product),
    ("%", "modulo", Product),
    ("MOD", "modulo", Product),
    ("DIV", "intDiv", Product),
    ("//", "intDiv", Product),
    ("==", "equals", Comparison),
    ("!=", "notEquals", Comparison),
    ("<>", "notEquals", Comparison),
    ("<", "less", Comparison),
    (">", "greater", Comparison),
    ("<=", "lessOrEquals", Comparison),
    (">=", "greaterOrEquals", Comparison),
    ("<=>", "isNotDistinctFrom", Comparison),
    ("LIKE", "like", Comparison),
    ("ILIKE", "ilike", Comparison),
    ("NOT LIKE", "notLike", Comparison),
    ("NOT ILIKE", "notILike", Comparison),
    ("REGEXP", "match", Comparison),
    ("IN", "in", Comparison),
    ("NOT IN", "notIn", Comparison),
    ("GLOBAL IN", "globalIn", Comparison),
    ("GLOBAL NOT IN", "globalNotIn", Comparison),
    ("||", "concat", Concat),
    ("AT TIME ZONE", "toTimeZone", Product),
    ("?", "if", Ternary),
    ("BETWEEN", "and", Between),
    ("NOT BETWEEN", "or", Between),
    ("IS DISTINCT FROM", "isDistinctFrom", Is),
    ("IS NOT DISTINCT FROM", "isNotDistinctFrom", Is),
    ("IS NULL", "isNull", Is),
    ("IS UNKNOWN", "isNull", Is),
    ("IS NOT NULL", "isNotNull", Is),
    ("IS NOT UNKNOWN", "isNotNull", Is),
    // What is left is `IS [NOT] TRUE` and `IS [NOT] FALSE`.
    ("IS NOT", "isDistinctFrom", Is),
    ("IS", "isNotDistinctFrom", Is),
];

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Result<Expr> {
        if !self.at_lambda() {
            return self.expr_above(Lowest);
        }
        let start = self.span();
        let lambda = self.lambda()?;
        Ok(Expr::new(ExprKind::Lambda(Box::new(lambda)), self.since(start)))
    }

    pub fn aliased_expr(&mut self) -> Result<Expr> {
        let mut expr = self.expr()?;
        if self.keywords("AS") {
            expr.alias = Some(self.name()?);
        }
        Ok(expr)
    }

    pub(super) fn at_lambda(&self) -> bool {
        if !self.at(&Token::LParen) {
            return self.is_word(0) && self.is(1, &Token::Arrow);
        }
        let mut ahead = 1;
        while self.is_word(ahead) {
            ahead += 1 + usize::from(self.is(ahead + 1, &Token::Comma));
        }
        self.is(ahead, &Token::RParen) && self.is(ahead + 1, &Token::Arrow)
    }

    pub(super) fn lambda(&mut self) -> Result<Lambda> {
        let parameters = self.one_or_list(Self::name)?;
        self.expect(&Token::Arrow)?;
        Ok(Lambda { parameters, body: self.nested(1, Self::expr)? })
    }

    /// An expression whose operators all bind tighter than `floor`.
    pub(super) fn expr_above(&mut self, floor: Precedence) -> Result<Expr> {
        if self.open_exprs == MAX_OPEN_EXPRS {
            let error = error!(TOO_DEEP_RECURSION, "An expression is nested more than {MAX_OPEN_EXPRS} levels deep");
            return Err(error.at(self.span()));
        }
        self.open_exprs += 1;
        let expr = self.nested(1, |parser| parser.climb(floor));
        self.open_exprs -= 1;
        expr
    }

    fn climb(&mut self, floor: Precedence) -> Result<Expr> {
        let (start, weight_before) = (self.span(), self.cursor.index() + self.copied);
        let mut left = self.prefixed()?;
        let mut previous = "";
        while let Some(&(text, function, precedence)) = self.next_operator().filter(|operator| operator.2 > floor) {
            self.keywords(text);
            if let (true, ExprKind::Function(chain)) =
                (text == previous && matches!(precedence, And | Or | Concat), &mut left.kind)
            {
                chain.args.push(self.expr_above(precedence)?);
                left.span = self.since(start);
                continue;
            }
            self.deepen(1)?;
            left = match precedence {
                Between => self.between(left, function, weight_before)?,
                _ => self.infix(left, text, function, precedence)?,
            };
            left.span = self.since(start);
            previous = text;
        }
        Ok(left)
    }

    fn next_operator(&self) -> Option<&'static (&'static str, &'static str, Precedence)> {
        if matches!(self.peek(0), Token::Comma | Token::RParen | Token::RBracket) || self.at_partition_clause() {
            return None;
        }
        let first = self.text(0).as_bytes().first()?;
        OPERATORS.iter().find(|(text, ..)| text.as_bytes()[0].eq_ignore_ascii_case(first) && self.at_keywords(text))
    }

    /// As in `UPDATE x = 1 IN PARTITION 2`. A table may be named `partition` too.
    fn at_partition_clause(&self) -> bool {
        let starts_value = matches!(self.peek(2), Token::Number(..) | Token::SingleQuotedString(_) | Token::LParen);
        self.at_keywords("IN PARTITION")
            && (starts_value
                || self.at_keywords("IN PARTITION ID")
                || self.at_keywords("IN PARTITION ALL")
                || self.is(3, &Token::LParen))
    }

    fn infix(&mut self, left: Expr, text: &str, function: &str, precedence: Precedence) -> Result<Expr> {
        let span = left.span;
        if precedence == Comparison && self.at_quantifier() {
            return self.quantified_comparison(left, function);
        }
        if matches!(text, "IS" | "IS NOT") && !self.at_keywords("TRUE") && !self.at_keywords("FALSE") {
            return Err(self.expected("NULL, TRUE, FALSE or DISTINCT FROM"));
        }
        let mut args = vec![left];
        match function {
            "isNull" | "isNotNull" => {}
            "if" => {
                args.push(self.expr_above(Lowest)?);
                self.expect(&Token::Colon)?;
                args.push(self.expr_above(Lowest)?);
            }
            _ => args.push(self.expr_above(precedence)?),
        }
        if text.ends_with("LIKE") && self.is_string(1) && self.keywords("ESCAPE") {
            args.push(self.primary()?);
        }
        Ok(Expr::call(function, args, span))
    }

    fn between(&mut self, subject: Expr, function: &str, weight_before: usize) -> Result<Expr> {
        // The subject appears twice, so nested BETWEENs grow exponentially.
        self.copied += self.cursor.index() + self.copied - weight_before;
        let span = subject.span;
        if self.copied > MAX_COPIED_NODES {
            return Err(error!(TOO_BIG_AST, "The query is too big once BETWEEN is expanded").at(span));
        }
        self.deepen(1)?;
        let low = self.expr_above(Between)?;
        self.expect_keywords("AND")?;
        let high = self.expr_above(Between)?;
        let (first, second) = if function == "and" { ("greaterOrEquals", "lessOrEquals") } else { ("less", "greater") };
        let bounds =
            vec![self.call(first, vec![subject.clone(), low], span), self.call(second, vec![subject, high], span)];
        Ok(Expr::call(function, bounds, span))
    }

    fn prefixed(&mut self) -> Result<Expr> {
        let start = self.span();
        let (function, precedence) = match self.peek(0) {
            Token::Minus if !self.at_signed_number() => ("negate", Negate),
            Token::Word(_) if self.is_keyword(0, "NOT") => ("not", Not),
            Token::Plus => {
                self.advance();
                return self.expr_above(Negate);
            }
            _ => {
                let operand = self.primary()?;
                return self.postfixed(operand, start);
            }
        };
        self.advance();
        let operand = self.expr_above(precedence)?;
        Ok(self.call(function, vec![operand], start))
    }

    fn postfixed(&mut self, mut operand: Expr, start: Span) -> Result<Expr> {
        loop {
            let span = self.span();
            let (function, argument) = if self.eat(&Token::LBracket) {
                let index = self.aliased_expr()?;
                self.expect(&Token::RBracket)?;
                ("arrayElement", index)
            } else if self.eat(&Token::Period) {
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
            && !matches!(operand.as_literal(), Some(Literal::String(_) | Literal::Decimal(..)))
            && is_data(operand)
            && outside_strings.all(|byte| b"0123456789.eE+-[](), \t\r\n".contains(&byte))
    }
}
