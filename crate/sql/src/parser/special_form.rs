//! Standard SQL's forms with keywords inside, each turned into the call that ClickHouse turns it into.

use headrace_columns::{Result, Span};
use sqlparser::tokenizer::Token;

use super::operator::Precedence;
use super::{Parser, RESERVED, is_one_of};
use crate::ast::*;

impl Parser<'_> {
    /// Forms that start with a keyword, which may also be a column's name.
    pub(super) fn keyword_form(&mut self, start: Span) -> Result<Option<Expr>> {
        if self.at_keywords("ARRAY [") {
            self.advance();
            return self.array(start, self.dialect.is_standard()).map(Some);
        }
        if self.at_keywords("CASE") && self.operand_follows() {
            return self.case(start).map(Some);
        }
        self.time_literal(start)
    }

    pub(super) fn operand_follows(&self) -> bool {
        match self.peek(1) {
            Token::Word(_) => {
                self.is(2, &Token::LParen) && !is_one_of(self.text(1), "FROM IN AND OR")
                    || self.is_keyword(1, "NOT")
                    || !is_one_of(self.text(1), RESERVED) && !is_one_of(self.text(1), "IS IN ASC DESC THEN ELSE END")
            }
            Token::LParen | Token::LBracket | Token::LBrace | Token::Minus | Token::Plus => true,
            _ => self.is_number(1) || self.is_string(1),
        }
    }

    fn case(&mut self, start: Span) -> Result<Expr> {
        self.advance();
        let mut args = if self.at_keywords("WHEN") { Vec::new() } else { vec![self.aliased_expr()?] };
        let function = if args.is_empty() { "multiIf" } else { "caseWithExpression" };
        loop {
            self.expect_keywords("WHEN")?;
            args.push(self.aliased_expr()?);
            self.expect_keywords("THEN")?;
            args.push(self.aliased_expr()?);
            if !self.at_keywords("WHEN") {
                break;
            }
        }
        args.push(self.after("ELSE", Self::aliased_expr)?.unwrap_or(Expr::literal(Literal::Null, start)));
        self.expect_keywords("END")?;
        Ok(self.call(function, args, start))
    }

    /// Calls with their own syntax between the parentheses. The opening one has been taken.
    pub(super) fn special_call(&mut self, name: &str, start: Span) -> Result<Option<Expr>> {
        let lowercase = name.to_ascii_lowercase();
        let (function, args) = match lowercase.as_str() {
            _ if self.at(&Token::RParen) => return Ok(None),
            "cast" => ("CAST", self.cast_arguments()?),
            "try_cast" => ("try_cast", self.cast_arguments()?),
            "exists" => ("exists", vec![self.argument()?]),
            "substring" => ("substring", self.substring_arguments(start)?),
            "overlay" => ("overlay", self.arguments_separated_by(&["PLACING", "FROM", "FOR"])?),
            "overlayutf8" => ("overlayUTF8", self.arguments_separated_by(&["PLACING", "FROM", "FOR"])?),
            "position" => ("position", self.position_arguments()?),
            "regexp_split_to_table" => {
                let args = self.list(Self::aliased_expr)?;
                ("arrayJoin", vec![self.call("regexp_split_to_array", args, start)])
            }
            "trim" => self.trim()?,
            "ltrim" => ("trimLeft", self.list(Self::aliased_expr)?),
            "rtrim" => ("trimRight", self.list(Self::aliased_expr)?),
            _ => match self.time_call(&lowercase, start)? {
                Some(call) => call,
                None => return Ok(None),
            },
        };
        self.expect(&Token::RParen)?;
        Ok(Some(self.call(function, args, start)))
    }

    fn cast_arguments(&mut self) -> Result<Vec<Expr>> {
        let mut value = self.expr()?;
        if !self.at_keywords("AS") || self.is_keyword(2, "AS") || self.is(2, &Token::Comma) {
            value.alias = self.alias()?.or(value.alias);
        }
        if self.eat(&Token::Comma) {
            return Ok(vec![value, self.loosely_aliased_expr()?]);
        }
        self.expect_keywords("AS")?;
        Ok(vec![value, self.type_as_string()?])
    }

    /// Arguments separated by commas, or by these keywords in turn.
    fn arguments_separated_by(&mut self, keywords: &[&str]) -> Result<Vec<Expr>> {
        let mut args = vec![self.aliased_expr()?];
        while self.eat(&Token::Comma) || keywords.get(args.len() - 1).is_some_and(|keyword| self.keywords(keyword)) {
            args.push(self.aliased_expr()?);
        }
        Ok(args)
    }

    fn substring_arguments(&mut self, start: Span) -> Result<Vec<Expr>> {
        let mut args = self.arguments_separated_by(&["FROM", "FOR"])?;
        if args.len() == 1 && self.keywords("FOR") {
            let length = self.aliased_expr()?;
            let first = self.after("FROM", Self::aliased_expr)?.unwrap_or(Expr::literal(Literal::UInt(1), start));
            args.extend([first, length]);
        }
        Ok(args)
    }

    fn position_arguments(&mut self) -> Result<Vec<Expr>> {
        let mut args = self.list(Self::aliased_expr)?;
        // `needle IN haystack` has been read as the operator.
        if let [Expr { kind: ExprKind::Function(call), .. }] = &mut args[..]
            && call.name == "in"
        {
            call.args.reverse();
            return Ok(std::mem::take(&mut call.args));
        }
        if self.keywords("IN") {
            args.insert(0, self.aliased_expr()?);
        }
        Ok(args)
    }

    fn trim(&mut self) -> Result<(&'static str, Vec<Expr>)> {
        let sides = [("BOTH", "trimBoth"), ("LEADING", "trimLeft"), ("TRAILING", "trimRight")];
        let side = self.choice(&sides);
        let mut args = match side {
            _ if self.at_keywords("FROM") && (side.is_some() || self.operand_follows()) => Vec::new(),
            Some(_) => self.list(Self::loosely_aliased_expr)?,
            None => self.list(Self::aliased_expr)?,
        };
        if args.len() < 2 && self.keywords("FROM") {
            args.insert(0, self.loosely_aliased_expr()?);
        }
        Ok((side.unwrap_or("trimBoth"), args))
    }

    /// An operand of a clause that words such as AND or TO may follow.
    pub(super) fn bound(&mut self) -> Result<Expr> {
        self.expr_above(Precedence::Between)
    }
}
