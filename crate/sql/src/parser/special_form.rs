//! Standard SQL's forms with keywords inside, each turned into the call that ClickHouse turns it into.

use headrace_columns::{Result, Span, error};
use sqlparser::tokenizer::Token;

use super::operator::Precedence;
use super::{Parser, RESERVED, is_one_of};
use crate::ast::*;
use crate::literal;

/// Each unit of time, its abbreviations, and the function that extracts it.
const UNITS: &[(&str, &str, &str)] = &[
    ("Nanosecond", "ns", "toNanosecond"),
    ("Microsecond", "mcs", "toMicrosecond"),
    ("Millisecond", "ms", "toMillisecond"),
    ("Second", "ss s", "toSecond"),
    ("Minute", "mi n", "toMinute"),
    ("Hour", "hh h", "toHour"),
    ("Day", "dd d", "toDayOfMonth"),
    ("Week", "wk ww", "toISOWeek"),
    ("Month", "mm m", "toMonth"),
    ("Quarter", "qq q", "toQuarter"),
    ("Year", "yyyy yy", "toYear"),
];

/// The name and the extracting function of the unit that a word means.
fn unit(word: &str) -> Option<(&'static str, &'static str)> {
    let full = word.get(..8).filter(|prefix| prefix.eq_ignore_ascii_case("SQL_TSI_")).map_or(word, |_| &word[8..]);
    let singular = full.strip_suffix(['s', 'S']).unwrap_or(full);
    let found = UNITS.iter().find(|(name, short, _)| name.eq_ignore_ascii_case(singular) || is_one_of(word, short));
    found.map(|&(name, _, extract)| (name, extract))
}

fn interval(unit: &str, count: Expr, span: Span) -> Expr {
    Expr::call(&format!("toInterval{unit}"), vec![count], span)
}

impl Parser<'_> {
    /// Forms that start with a keyword, which may also be a column's name.
    pub(super) fn keyword_form(&mut self, start: Span) -> Result<Option<Expr>> {
        if self.is_string(1)
            && let Some(function) = self.choice(&[("DATE", "toDate"), ("TIMESTAMP", "toDateTime")])
        {
            let text = self.primary()?;
            return Ok(Some(self.call(function, vec![text], start)));
        }
        if self.at_keywords("ARRAY [") {
            self.advance();
            return self.array(start).map(Some);
        }
        if self.at_keywords("CASE") && self.operand_follows() {
            return self.case(start).map(Some);
        }
        if self.at_keywords("INTERVAL") && self.operand_follows() && self.unit_follows() {
            return self.interval(start).map(Some);
        }
        Ok(None)
    }

    fn operand_follows(&self) -> bool {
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

    /// Tells `INTERVAL -1 DAY` from `interval - 1`.
    fn unit_follows(&self) -> bool {
        let mut depth = 0;
        self.is_string(1)
            || (1..)
                .map_while(|ahead| {
                    match self.peek(ahead) {
                        Token::LParen | Token::LBracket => depth += 1,
                        Token::RParen | Token::RBracket if depth > 0 => depth -= 1,
                        Token::EOF => return None,
                        _ if depth > 0 => {}
                        Token::RParen | Token::RBracket | Token::Comma => return None,
                        _ if is_one_of(self.text(ahead), "FROM AS INTERVAL") => return None,
                        _ => return Some(ahead > 1 && unit(self.text(ahead)).is_some()),
                    }
                    Some(false)
                })
                .any(|found| found)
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

    fn interval(&mut self, start: Span) -> Result<Expr> {
        self.advance();
        if self.is_string(0) && self.text(0).contains(char::is_alphabetic) {
            return self.interval_in_string(start);
        }
        let count = self.aliased_expr()?;
        let (name, _) = unit(self.text(0)).ok_or_else(|| self.expected("a unit of time, such as DAY"))?;
        self.advance();
        Ok(interval(name, count, self.since(start)))
    }

    /// `INTERVAL '1 day 2 hours'`.
    fn interval_in_string(&mut self, start: Span) -> Result<Expr> {
        let text = self.string()?;
        let span = self.since(start);
        let words: Vec<&str> = text.split_whitespace().collect();
        let part = |pair: &[&str]| {
            let count = literal::number(pair[0].trim_start_matches(['-', '+']), pair[0].starts_with('-'))?;
            Some(interval(unit(pair.get(1)?)?.0, Expr::literal(count, span), span))
        };
        match words.chunks(2).map(part).collect::<Option<Vec<_>>>() {
            Some(mut parts) if parts.len() == 1 => Ok(parts.remove(0)),
            Some(parts) => Ok(Expr::call("tuple", parts, span)),
            None => {
                Err(error!(SYNTAX_ERROR, "Syntax error: expected an interval such as '2 days', found '{text}'")
                    .at(span))
            }
        }
    }

    /// Calls with their own syntax between the parentheses. The opening one has been taken.
    pub(super) fn special_call(&mut self, name: &str, start: Span) -> Result<Option<Expr>> {
        let lowercase = name.to_ascii_lowercase();
        let leading_unit = unit(self.text(0)).filter(|_| self.is(1, &Token::Comma)).map(|(name, _)| name);
        let (function, args) = match (lowercase.as_str(), leading_unit) {
            _ if self.at(&Token::RParen) => return Ok(None),
            ("cast", _) => ("CAST", self.cast_arguments()?),
            ("exists", _) => ("exists", vec![self.argument()?]),
            ("extract", _) if self.is_keyword(1, "FROM") => self.extract(start)?,
            ("substring", _) => ("substring", self.arguments_separated_by(&["FROM", "FOR"])?),
            ("overlay", _) => ("overlay", self.arguments_separated_by(&["PLACING", "FROM", "FOR"])?),
            ("overlayutf8", _) => ("overlayUTF8", self.arguments_separated_by(&["PLACING", "FROM", "FOR"])?),
            ("position", _) => ("position", self.position_arguments()?),
            ("trim", _) => self.trim()?,
            ("ltrim", _) => ("trimLeft", self.list(Self::aliased_expr)?),
            ("rtrim", _) => ("trimRight", self.list(Self::aliased_expr)?),
            ("dateadd" | "date_add" | "timestampadd" | "timestamp_add", _) => {
                ("plus", self.date_and_interval(leading_unit)?)
            }
            ("datesub" | "date_sub" | "timestampsub" | "timestamp_sub", _) => {
                ("minus", self.date_and_interval(leading_unit)?)
            }
            ("datediff" | "date_diff" | "timestampdiff" | "timestamp_diff", _) => {
                let mut args = self.list(Self::aliased_expr)?;
                if let Some(unit) = leading_unit {
                    args[0].kind = ExprKind::Literal(Literal::String(unit.to_ascii_lowercase().into_bytes()));
                }
                ("dateDiff", args)
            }
            _ => return Ok(None),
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

    fn extract(&mut self, span: Span) -> Result<(&'static str, Vec<Expr>)> {
        let unknown = self.expected("a part of a date, such as YEAR");
        let field = self.advance().to_ascii_lowercase();
        self.advance();
        let date = self.aliased_expr()?;
        self.deepen(3)?;
        let number = |value| Expr::literal(Literal::UInt(value), span);
        let year = |date| Expr::call("toYear", vec![date], span);
        let ordinal = |date, years| {
            let elapsed = Expr::call("minus", vec![year(date), number(1)], span);
            ("plus", vec![Expr::call("intDiv", vec![elapsed, number(years)], span), number(1)])
        };
        Ok(match field.as_str() {
            "epoch" => ("toUnixTimestamp", vec![date]),
            "dow" => ("toDayOfWeek", vec![date, number(2)]),
            "isodow" => ("toDayOfWeek", vec![date]),
            "doy" => ("toDayOfYear", vec![date]),
            "isoyear" => ("toISOYear", vec![date]),
            "decade" => ("intDiv", vec![year(date), number(10)]),
            "century" => ordinal(date, 100),
            "millennium" => ordinal(date, 1000),
            _ => (unit(&field).ok_or(unknown)?.1, vec![date]),
        })
    }

    /// Arguments separated by commas, or by these keywords in turn.
    fn arguments_separated_by(&mut self, keywords: &[&str]) -> Result<Vec<Expr>> {
        let mut args = vec![self.aliased_expr()?];
        while self.eat(&Token::Comma) || keywords.get(args.len() - 1).is_some_and(|keyword| self.keywords(keyword)) {
            args.push(self.aliased_expr()?);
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
        let Some(function) = self.choice(&sides) else { return Ok(("trimBoth", self.list(Self::aliased_expr)?)) };
        let mut args = if self.at_keywords("FROM") { Vec::new() } else { vec![self.loosely_aliased_expr()?] };
        self.expect_keywords("FROM")?;
        args.insert(0, self.loosely_aliased_expr()?);
        Ok((function, args))
    }

    /// `DAY, 1, date` or `date, INTERVAL 1 DAY`.
    fn date_and_interval(&mut self, leading_unit: Option<&str>) -> Result<Vec<Expr>> {
        let mut args = self.list(Self::loosely_aliased_expr)?;
        if args.len() == 3 {
            let quoted_unit = match args[0].as_literal() {
                Some(Literal::String(text)) => unit(&String::from_utf8_lossy(text)).map(|(name, _)| name),
                _ => None,
            };
            if let Some(unit) = leading_unit.or(quoted_unit) {
                self.deepen(1)?;
                let (count, span) = (args.remove(1), args.remove(0).span);
                args.push(interval(unit, count, span));
            }
        }
        Ok(args)
    }

    /// An operand of a clause that words such as AND or TO may follow.
    pub(super) fn bound(&mut self) -> Result<Expr> {
        self.expr_above(Precedence::Between)
    }
}
