//! Prefix and infix operators, by precedence climbing. Each becomes a function call.

use headrace_columns::{Result, Span, error};
use sqlparser::tokenizer::Token;

use super::Parser;
use crate::ast::*;

const MAX_COPIED_NODES: usize = 500_000;
/// The deepest nesting of expressions. Each level takes about 2 KB of stack, of which a browser's worker may have only
/// 500 KB.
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
    /// BETWEEN, IN and LIKE in the standard dialect.
    Membership,
    Concat,
    Json,
    Sum,
    Product,
    Power,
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
    // After the longer forms above, these match only `IS [NOT] TRUE` and `IS [NOT] FALSE`.
    ("IS NOT", "isDistinctFrom", Is),
    ("IS", "isNotDistinctFrom", Is),
];

/// The standard dialect's own operators, and those that mean another function or bind more tightly there.
const STANDARD_OPERATORS: &[(&str, &str, Precedence)] = &[
    ("BETWEEN", "and", Membership),
    ("NOT BETWEEN", "or", Membership),
    ("IN", "in", Membership),
    ("NOT IN", "notIn", Membership),
    ("LIKE", "like", Membership),
    ("ILIKE", "ilike", Membership),
    ("NOT LIKE", "notLike", Membership),
    ("NOT ILIKE", "notILike", Membership),
    ("SIMILAR TO", "match", Membership),
    ("NOT SIMILAR TO", "notMatch", Membership),
    ("ISNULL", "isNull", Is),
    ("NOTNULL", "isNotNull", Is),
    ("||", "concatStrict", Concat),
    ("~", "match", Concat),
    ("~*", "matchCaseInsensitive", Concat),
    ("!~", "notMatch", Concat),
    ("!~*", "notMatchCaseInsensitive", Concat),
    ("~~", "like", Concat),
    ("~~*", "ilike", Concat),
    ("!~~", "notLike", Concat),
    ("!~~*", "notILike", Concat),
    ("^@", "startsWith", Concat),
    ("&", "bitwise_and", Concat),
    ("|", "bitwise_or", Concat),
    ("#", "bitwise_xor", Concat),
    ("<<", "bitwise_left_shift", Concat),
    (">>", "bitwise_right_shift", Concat),
    ("@>", "array_has_all", Concat),
    ("<@", "array_has_all", Concat),
    ("&&", "array_has_any", Concat),
    ("->", "json_extract", Json),
    ("->>", "json_extract_string", Json),
    ("#>", "json_extract_at", Json),
    ("#>>", "json_extract_text_at", Json),
    ("^", "power", Power),
    ("* *", "power", Power),
];

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Result<Expr> {
        if self.at_lambda() && !self.at_json_arrow() { self.lambda_expr() } else { self.expr_above(Lowest) }
    }

    /// `payload -> 'key'` and `payload -> 0` are lambdas only where one is expected.
    fn at_json_arrow(&self) -> bool {
        let mut key = 2 + 2 * usize::from(self.at(&Token::LParen));
        if !self.dialect.is_standard() || !self.is(key - 1, &Token::Arrow) {
            return false;
        }
        key += usize::from(self.is(key, &Token::Minus));
        self.is_string(key) || self.is_number(key)
    }

    /// A lambda with its alias, if one comes next: for the places that expect one.
    pub(super) fn expected_lambda(&mut self) -> Result<Option<Expr>> {
        if !self.at_lambda() {
            return Ok(None);
        }
        let lambda = self.lambda_expr()?;
        Ok(Some(Expr { alias: self.after("AS", Self::name)?, ..lambda }))
    }

    fn lambda_expr(&mut self) -> Result<Expr> {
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
        let start = self.span();
        let weight_before = self.cursor.index() + self.copied;
        let mut left = self.prefixed()?;
        let mut previous = "";
        while let Some(&(text, function, precedence)) = self.next_operator().filter(|operator| operator.2 > floor) {
            self.keywords(text);
            if let (true, ExprKind::Function(chain)) =
                (text == previous && matches!(text, "AND" | "OR" | "||"), &mut left.kind)
            {
                chain.args.push(self.expr_above(precedence)?);
                left.span = self.since(start);
                continue;
            }
            self.deepen(1)?;
            left = match text.ends_with("BETWEEN") {
                true => self.between(left, function, precedence, weight_before)?,
                false => self.infix(left, text, function, precedence)?,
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
        let dialect_operators = if self.dialect.is_standard() { STANDARD_OPERATORS } else { &[] };
        dialect_operators
            .iter()
            .chain(OPERATORS)
            .find(|(text, ..)| text.as_bytes()[0].eq_ignore_ascii_case(first) && self.at_keywords(text))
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
        if matches!(precedence, Comparison | Membership) && self.at_quantifier() {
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
        if function == "toTimeZone" && self.dialect.is_standard() {
            args.reverse();
            return Ok(Expr::call("timezone", args, span));
        }
        let is_similar = text.ends_with("SIMILAR TO");
        if (is_similar || text.ends_with("LIKE")) && self.is_string(1) && self.keywords("ESCAPE") {
            args.push(self.primary()?);
        }
        if is_similar {
            self.deepen(1)?;
            let pattern = args.split_off(1);
            args.push(self.call("similar_to_escape", pattern, span));
        } else if text == "<@" {
            args.reverse();
        }
        Ok(Expr::call(function, args, span))
    }

    fn between(&mut self, subject: Expr, function: &str, precedence: Precedence, weight_before: usize) -> Result<Expr> {
        let span = subject.span;
        self.count_copy(weight_before, span)?;
        self.deepen(1)?;
        let has_modifier = self.dialect.is_standard() && self.operand_follows();
        let is_symmetric = has_modifier && self.choice(&[("SYMMETRIC", true), ("ASYMMETRIC", false)]) == Some(true);
        let low = self.expr_above(precedence)?;
        self.expect_keywords("AND")?;
        let high = self.expr_above(precedence)?;
        if is_symmetric {
            self.count_copy(weight_before, span)?;
            self.deepen(1)?;
        }
        let (first, second, either) =
            if function == "and" { ("greaterOrEquals", "lessOrEquals", "or") } else { ("less", "greater", "and") };
        let within = |subject: Expr, low, high| {
            let bounds =
                vec![self.call(first, vec![subject.clone(), low], span), self.call(second, vec![subject, high], span)];
            Expr::call(function, bounds, span)
        };
        if !is_symmetric {
            return Ok(within(subject, low, high));
        }
        let reversed = within(subject.clone(), high.clone(), low.clone());
        Ok(Expr::call(either, vec![within(subject, low, high), reversed], span))
    }

    /// Counts the nodes that a BETWEEN duplicates, and fails past a limit. Its operand appears twice in the tree, so
    /// nested ones grow exponentially.
    fn count_copy(&mut self, weight_before: usize, span: Span) -> Result<()> {
        self.copied += self.cursor.index() + self.copied - weight_before;
        if self.copied > MAX_COPIED_NODES {
            return Err(error!(TOO_BIG_AST, "The query is too big once BETWEEN is expanded").at(span));
        }
        Ok(())
    }

    fn prefixed(&mut self) -> Result<Expr> {
        let start = self.span();
        let (function, precedence) = match self.peek(0) {
            Token::Minus if !self.at_signed_number() => ("negate", Negate),
            Token::Word(_) if self.is_keyword(0, "NOT") => ("not", Not),
            Token::Tilde if self.dialect.is_standard() => ("bitwise_not", Json),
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
}
