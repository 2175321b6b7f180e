//! Data types.

use headrace_columns::Result;
use sqlparser::tokenizer::Token;

use super::Parser;
use crate::ast::*;

/// Standard SQL's names of several words, each before those that it starts with.
const COMPOUND_NAMES: &[&str] = &[
    "DOUBLE PRECISION",
    "CHAR VARYING",
    "CHAR LARGE OBJECT",
    "CHARACTER VARYING",
    "CHARACTER LARGE OBJECT",
    "NCHAR VARYING",
    "NCHAR LARGE OBJECT",
    "BINARY VARYING",
    "BINARY LARGE OBJECT",
    "NATIONAL CHAR VARYING",
    "NATIONAL CHAR",
    "NATIONAL CHARACTER VARYING",
    "NATIONAL CHARACTER LARGE OBJECT",
    "NATIONAL CHARACTER",
];

impl Parser<'_> {
    pub fn type_name(&mut self) -> Result<TypeName> {
        if !self.is_word(0) {
            return Err(self.expected("a data type"));
        }

        let mut name = match COMPOUND_NAMES.iter().find(|name| self.keywords(name)) {
            Some(name) => name.to_string(),
            None => self.name()?,
        };
        let mut args = Vec::new();
        if self.at(&Token::LParen) {
            let rule =
                if name.eq_ignore_ascii_case("JSON") || name == "Dynamic" { Self::json_arg } else { Self::type_arg };
            args = self.nested(2, |parser| parser.parenthesized_list(rule))?;
        }
        if let Some(sign) = self.choice(&[("SIGNED", "SIGNED"), ("UNSIGNED", "UNSIGNED")]) {
            name = format!("{} {sign}", name.to_ascii_uppercase());
        }
        if self.keywords("WITH TIME ZONE") {
            name = format!("{}TZ", name.to_ascii_uppercase());
        } else if self.keywords("WITHOUT TIME ZONE") {
            name.make_ascii_uppercase();
        }
        let mut data_type = TypeName { name, args };
        while self.dialect.is_standard() && self.at(&Token::LBracket) && self.is(1, &Token::RBracket) {
            self.skip(2);
            self.deepen(2)?;
            data_type = TypeName { name: "Array".into(), args: vec![TypeArg::Type(data_type)] };
        }
        Ok(data_type)
    }

    /// A type as the second argument of `CAST`.
    pub(super) fn type_as_string(&mut self) -> Result<Expr> {
        let start = self.span();
        let text = self.type_name()?.to_string();
        Ok(Expr::literal(Literal::String(text.into_bytes()), self.since(start)))
    }

    fn json_arg(&mut self) -> Result<TypeArg> {
        if self.at_keywords("SKIP REGEXP") && self.is_string(2) {
            self.skip(2);
            return self.string().map(TypeArg::SkipPattern);
        }
        if self.keywords("SKIP") {
            return self.dotted_name().map(TypeArg::Skip);
        }
        let name = self.dotted_name()?;
        if !self.eat(&Token::Eq) {
            return Ok(TypeArg::Named(name, self.type_name()?));
        }
        let invalid = self.expected("a whole number");
        if let Literal::UInt(number) = self.signed_number()? {
            Ok(TypeArg::Setting(name, number))
        } else {
            Err(invalid)
        }
    }

    fn type_arg(&mut self) -> Result<TypeArg> {
        let is_compound = COMPOUND_NAMES.iter().any(|name| self.at_keywords(name)) || self.is_keyword(1, "UNSIGNED");
        if self.is_word(0) && self.is_word(1) && !is_compound {
            return Ok(TypeArg::Named(self.name()?, self.type_name()?));
        }
        if self.at(&Token::LBracket) {
            return self.literal().map(TypeArg::Literal);
        }
        match self.scalar_literal()? {
            Some(Literal::String(name)) if self.eat(&Token::Eq) => {
                let invalid = self.expected("a whole number");
                match self.signed_number()? {
                    Literal::UInt(number) => Ok(TypeArg::EnumPair(name, number.try_into().map_err(|_| invalid)?)),
                    Literal::Int(number) => Ok(TypeArg::EnumPair(name, number)),
                    _ => Err(invalid),
                }
            }
            Some(literal) => Ok(TypeArg::Literal(literal)),
            None => self.type_name().map(TypeArg::Type),
        }
    }

    pub(super) fn literal(&mut self) -> Result<Literal> {
        let invalid = self.expected("a literal");
        match self.bound()?.kind {
            ExprKind::Literal(literal) => Ok(literal),
            _ => Err(invalid),
        }
    }
}
