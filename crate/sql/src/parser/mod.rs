//! A recursive-descent parser that never backtracks. This file holds the cursor; the others hold the grammar.

mod alter;
mod call;
mod change;
mod column;
mod constraint;
mod create;
mod dictionary;
mod from;
mod grouping;
mod insert;
mod matcher;
mod misspelling;
mod operator;
mod postfix;
mod primary;
mod quantified;
mod reshaping;
mod select;
mod sequence;
mod special_form;
mod statement;
mod time_form;
mod type_name;
mod window;

use headrace_columns::{Dialect, Error, Result, Span, error};
use sqlparser::tokenizer::{Token, TokenWithSpan};

use crate::ParameterLookup;
use crate::ast::{Expr, TableName};
use crate::lexer::{ClickHouse, span_of};
use crate::quoting::unquote;

/// How deep a tree may be. Every later pass recurses over it, and a stack overflow in WebAssembly is fatal.
const MAX_DEPTH: u32 = 256;

/// Words that cannot be an alias without `AS`.
const RESERVED: &str = "ALL AND ANTI ANY ARRAY AS ASOF BETWEEN COMMENT CROSS EXCEPT FETCH FINAL FORMAT FROM FULL GLOBAL GROUP \
    HAVING ILIKE INNER INTERSECT INTO JOIN LEFT LIKE LIMIT NATURAL NOT OFFSET ON ONLY OR ORDER PASTE PREWHERE QUALIFY \
    RETURNING RIGHT SAMPLE SELECT SEMI SETTINGS UNION USING WHERE WINDOW WITH";

pub(crate) struct Parser<'a> {
    sql: &'a str,
    cursor: sqlparser::parser::Parser<'static>,
    dialect: Dialect,
    /// Whether a number such as `1.50` keeps its digits.
    pub keeps_digits: bool,
    parameters: ParameterLookup<'a>,
    /// The depth of the node being parsed.
    depth: u32,
    /// The depth of the deepest node below it. An operator pushes its left operand down without any recursion.
    deepest: u32,
    /// The expressions that have been begun and not ended.
    open_exprs: u32,
    /// About how many nodes BETWEEN has duplicated.
    copied: usize,
    /// The position among the tokens of the last alias that had no `AS`.
    last_bare_alias: Option<usize>,
}

/// Whether a word is in a list separated by spaces, in any case.
fn is_one_of(word: &str, list: &str) -> bool {
    list.split(' ').any(|candidate| candidate.eq_ignore_ascii_case(word))
}

impl<'a> Parser<'a> {
    pub fn new(
        sql: &'a str,
        tokens: Vec<TokenWithSpan>,
        dialect: Dialect,
        parameters: ParameterLookup<'a>,
    ) -> Parser<'a> {
        let cursor = sqlparser::parser::Parser::new(&ClickHouse).with_tokens_with_locations(tokens);
        let keeps_digits = dialect.is_standard();
        Parser {
            sql,
            cursor,
            dialect,
            keeps_digits,
            parameters,
            depth: 0,
            deepest: 0,
            open_exprs: 0,
            copied: 0,
            last_bare_alias: None,
        }
    }

    pub fn parse_all<T>(mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let error = match rule(&mut self) {
            Ok(node) if self.at_end() => return Ok(node),
            Ok(_) => self.expected("the end of the statement"),
            Err(error) => error,
        };
        Err(self.blame_misspelling(error))
    }

    fn peek(&self, ahead: usize) -> &Token {
        &self.cursor.token_at(self.cursor.index() + ahead).token
    }

    fn at_end(&self) -> bool {
        self.at(&Token::EOF)
    }

    fn at(&self, token: &Token) -> bool {
        self.is(0, token)
    }

    /// Compares only the kind of token.
    fn is(&self, ahead: usize, token: &Token) -> bool {
        std::mem::discriminant(self.peek(ahead)) == std::mem::discriminant(token)
    }

    fn span_ahead(&self, ahead: usize) -> Span {
        span_of(self.cursor.token_at(self.cursor.index() + ahead))
    }

    fn previous_end(&self) -> u32 {
        span_of(self.cursor.get_current_token()).end
    }

    /// The span of the next token.
    fn span(&self) -> Span {
        if self.at_end() { Span { start: self.previous_end(), end: self.previous_end() } } else { self.span_ahead(0) }
    }

    /// From `start` to the last token taken.
    fn since(&self, start: Span) -> Span {
        Span { start: start.start, end: self.previous_end().max(start.start) }
    }

    fn source(&self, span: Span) -> &'a str {
        &self.sql[span.start as usize..span.end as usize]
    }

    /// A token's text, with its quotes, so that a quoted name never equals a keyword.
    fn text(&self, ahead: usize) -> &'a str {
        self.source(self.span_ahead(ahead))
    }

    fn advance(&mut self) -> &'a str {
        let text = self.text(0);
        if !self.at_end() {
            self.cursor.advance_token();
        }
        text
    }

    fn skip(&mut self, tokens: usize) {
        for _ in 0..tokens {
            self.advance();
        }
    }

    fn eat(&mut self, token: &Token) -> bool {
        let found = self.at(token);
        self.skip(usize::from(found));
        found
    }

    fn expect(&mut self, token: &Token) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("'{token}'"))) }
    }

    fn is_keyword(&self, ahead: usize, keyword: &str) -> bool {
        self.text(ahead).eq_ignore_ascii_case(keyword)
    }

    /// Whether the next tokens are these, given as text separated by spaces.
    fn at_keywords(&self, keywords: &str) -> bool {
        keywords.split(' ').enumerate().all(|(ahead, keyword)| self.is_keyword(ahead, keyword))
    }

    fn keywords(&mut self, keywords: &str) -> bool {
        let found = self.at_keywords(keywords);
        if found {
            self.skip(keywords.split(' ').count());
        }
        found
    }

    fn expect_keywords(&mut self, keywords: &str) -> Result<()> {
        if self.keywords(keywords) { Ok(()) } else { Err(self.expected(keywords)) }
    }

    /// Takes the first of the phrases that comes next, and gives its value.
    fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(keywords, _)| self.keywords(keywords)).map(|&(_, value)| value)
    }

    /// Applies the rule if the keywords come next.
    fn after<T>(&mut self, keywords: &str, rule: fn(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if self.keywords(keywords) { rule(self).map(Some) } else { Ok(None) }
    }

    fn list<T>(&mut self, rule: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![rule(self)?];
        while self.eat(&Token::Comma) {
            items.push(rule(self)?);
        }
        Ok(items)
    }

    /// A list that may be empty or end in a comma, and the bracket that closes it.
    fn list_until<T>(&mut self, close: &Token, rule: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(rule(self)?);
            self.separator(close)?;
        }
        Ok(items)
    }

    fn separator(&mut self, close: &Token) -> Result<()> {
        if self.eat(&Token::Comma) || self.at(close) {
            Ok(())
        } else {
            Err(self.expected(&format!("',' or '{close}'")))
        }
    }

    fn parenthesized_list<T>(&mut self, rule: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect(&Token::LParen)?;
        self.list_until(&Token::RParen, rule)
    }

    fn parenthesized<T>(&mut self, rule: fn(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(&Token::LParen)?;
        let node = rule(self)?;
        self.expect(&Token::RParen)?;
        Ok(node)
    }

    fn expected(&self, what: &str) -> Error {
        let text = self.text(0);
        match &text[..text.floor_char_boundary(40)] {
            "" => error!(SYNTAX_ERROR, "Syntax error: expected {what}, but the statement ends here"),
            found => error!(SYNTAX_ERROR, "Syntax error: expected {what}, found {found}"),
        }
        .at(self.span())
    }

    fn unsupported(&self, what: &str) -> Error {
        error!(NOT_IMPLEMENTED, "{what} is not implemented").at(self.span())
    }

    /// If one of the phrases comes next, fails with an error that names it as unsupported.
    fn refuse(&self, phrases: &[&str]) -> Result<()> {
        phrases.iter().find(|phrase| self.at_keywords(phrase)).map_or(Ok(()), |phrase| Err(self.unsupported(phrase)))
    }

    /// Parses a node that lies `levels` below the current one.
    fn nested<T>(&mut self, levels: u32, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        self.depth += levels;
        self.deepen(levels)?;
        let node = rule(self);
        self.depth -= levels;
        self.deepest = self.deepest.max(outer);
        node
    }

    /// Notes that everything parsed so far in the current node moves down.
    fn deepen(&mut self, levels: u32) -> Result<()> {
        self.deepest += levels;
        if self.deepest > MAX_DEPTH {
            return Err(
                error!(TOO_DEEP_RECURSION, "The query is nested more than {MAX_DEPTH} levels deep").at(self.span())
            );
        }
        Ok(())
    }

    fn is_word(&self, ahead: usize) -> bool {
        matches!(self.peek(ahead), Token::Word(_))
    }

    fn is_string(&self, ahead: usize) -> bool {
        matches!(self.peek(ahead), Token::SingleQuotedString(_) | Token::DollarQuotedString(_))
    }

    fn is_number(&self, ahead: usize) -> bool {
        matches!(self.peek(ahead), Token::Number(..))
    }

    fn is_name(&self, ahead: usize) -> bool {
        self.is_word(ahead) || (self.is(ahead, &Token::LBrace) && self.text(ahead + 3) == "Identifier")
    }

    /// A word, a quoted name or the value of `{name:Identifier}`.
    fn name(&mut self) -> Result<String> {
        match self.peek(0) {
            Token::Word(word) if word.quote_style.is_none() => Ok(self.advance().to_owned()),
            Token::Word(_) if self.text(0).len() > 2 => {
                let name = unquote(self.advance(), self.dialect);
                Ok(String::from_utf8_lossy(&name).into_owned())
            }
            Token::LBrace if self.is_name(0) => self.parameter_value(),
            _ => Err(self.expected("a name")),
        }
    }

    fn parameter_value(&mut self) -> Result<String> {
        let start = self.span();
        let name = self.parameter()?.name;
        (self.parameters)(&name)
            .ok_or_else(|| error!(UNKNOWN_QUERY_PARAMETER, "Substitution {name} is not set").at(self.since(start)))
    }

    fn name_parts(&mut self) -> Result<Vec<String>> {
        let mut parts = vec![self.name()?];
        while self.at(&Token::Period) && self.is_name(1) {
            self.advance();
            parts.push(self.name()?);
        }
        Ok(parts)
    }

    /// A name such as `nested.column`.
    fn dotted_name(&mut self) -> Result<String> {
        Ok(self.name_parts()?.join("."))
    }

    fn table_name(&mut self) -> Result<TableName> {
        let start = self.span();
        let first = self.name()?;
        let (database, name) = if self.eat(&Token::Period) { (Some(first), self.name()?) } else { (None, first) };
        Ok(TableName { database, name, span: self.since(start) })
    }

    fn string_bytes(&mut self) -> Result<Vec<u8>> {
        let value = match self.peek(0) {
            Token::SingleQuotedString(_) => unquote(self.text(0), self.dialect),
            Token::DollarQuotedString(string) => string.value.clone().into_bytes(),
            _ => return Err(self.expected("a string in single quotes")),
        };
        self.advance();
        Ok(value)
    }

    fn string(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.string_bytes()?).into_owned())
    }

    /// `AS name`, or a name that is no keyword.
    fn alias(&mut self) -> Result<Option<String>> {
        let is_bare = self.is_word(0) && !is_one_of(self.text(0), RESERVED) && !self.at_reshaping_clause();
        if !is_bare {
            return self.after("AS", Self::name);
        }
        self.last_bare_alias = Some(self.cursor.index());
        self.name().map(Some)
    }

    /// A call that spans from `start` to here.
    fn call(&self, name: &str, args: Vec<Expr>, start: Span) -> Expr {
        Expr::call(name, args, self.since(start))
    }
}
