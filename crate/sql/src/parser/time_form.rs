//! Dates, times and intervals as standard SQL writes them, each turned into a call.

use headrace_columns::{Result, Span, error};
use sqlparser::tokenizer::Token;

use super::{Parser, is_one_of};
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
    /// `DATE '…'`, `TIMESTAMP '…'` or `INTERVAL …`.
    pub(super) fn time_literal(&mut self, start: Span) -> Result<Option<Expr>> {
        if self.dialect.is_standard()
            && let Some(standard) = self.standard_time_literal(start)?
        {
            return Ok(Some(standard));
        }
        if self.is_string(1)
            && let Some(function) = self.choice(&[("DATE", "toDate"), ("TIMESTAMP", "toDateTime")])
        {
            let text = self.primary()?;
            return Ok(Some(self.call(function, vec![text], start)));
        }
        if self.at_keywords("INTERVAL") && self.operand_follows() && self.unit_follows() {
            return self.interval(start).map(Some);
        }
        Ok(None)
    }

    /// A type's name before a string, or a word such as `current_date`.
    fn standard_time_literal(&mut self, start: Span) -> Result<Option<Expr>> {
        let word = self.text(0);
        if is_one_of(word, "current_date current_timestamp localtimestamp current_time localtime")
            && !matches!(self.peek(1), Token::LParen | Token::Period)
        {
            self.advance();
            return Ok(Some(self.call(&word.to_ascii_lowercase(), Vec::new(), start)));
        }
        let has_zone_words = is_one_of(self.text(1), "WITH WITHOUT") && self.is_keyword(3, "ZONE") && self.is_string(4);
        let types = "DATE TIME TIMESTAMP TIMESTAMPTZ DATETIME UUID NUMERIC DECIMAL INTEGER BIGINT BOOLEAN";
        if !is_one_of(word, types) || !(self.is_string(1) || has_zone_words) {
            return Ok(None);
        }
        let name = TypeName { name: self.type_name()?.name.to_ascii_uppercase(), args: Vec::new() };
        let args = vec![self.primary()?, Expr::literal(Literal::String(name.to_string().into_bytes()), start)];
        Ok(Some(self.call("CAST", args, start)))
    }

    /// Whether the string after INTERVAL is a whole count and a unit's full name, as in `'3 days'`.
    fn at_plain_interval(&self) -> bool {
        let words: Vec<&str> = self.text(0).trim_matches('\'').split_whitespace().collect();
        matches!(words[..], [count, word] if count.parse::<i64>().is_ok() && word.len() > 2 && unit(word).is_some())
    }

    /// The function and the arguments of a call that names a unit. The opening parenthesis has been taken.
    pub(super) fn time_call(&mut self, lowercase: &str, start: Span) -> Result<Option<(&'static str, Vec<Expr>)>> {
        let leading_unit = if self.is(1, &Token::Comma) { unit(self.text(0)).map(|(name, _)| name) } else { None };
        Ok(Some(match lowercase {
            "extract" if self.is_keyword(1, "FROM") => self.extract(start)?,
            "dateadd" | "date_add" | "timestampadd" | "timestamp_add" => {
                ("plus", self.date_and_interval(leading_unit)?)
            }
            "datesub" | "date_sub" | "timestampsub" | "timestamp_sub" => {
                ("minus", self.date_and_interval(leading_unit)?)
            }
            "datediff" | "date_diff" | "timestampdiff" | "timestamp_diff" => {
                let mut args = self.list(Self::aliased_expr)?;
                if let Some(unit) = leading_unit {
                    args[0].kind = ExprKind::Literal(Literal::String(unit.to_ascii_lowercase().into_bytes()));
                }
                ("dateDiff", args)
            }
            _ => return Ok(None),
        }))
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

    fn interval(&mut self, start: Span) -> Result<Expr> {
        self.advance();
        let has_unit = !self.text(0).contains(char::is_alphabetic) && unit(self.text(1)).is_some();
        if self.dialect.is_standard() && self.is_string(0) && !has_unit && !self.at_plain_interval() {
            let text = self.primary()?;
            return Ok(self.call("toInterval", vec![text], start));
        }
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

    fn extract(&mut self, span: Span) -> Result<(&'static str, Vec<Expr>)> {
        let unknown = self.expected("a part of a date, such as YEAR");
        let field = self.advance().to_ascii_lowercase();
        self.advance();
        let date = self.aliased_expr()?;
        if self.dialect.is_standard() {
            let field = unit(&field).map_or(field.trim_matches('\'').into(), |(name, _)| name.to_ascii_lowercase());
            return Ok(("date_part", vec![Expr::literal(Literal::String(field.into_bytes()), span), date]));
        }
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
                let count = args.remove(1);
                let span = args.remove(0).span;
                args.push(interval(unit, count, span));
            }
        }
        Ok(args)
    }
}
