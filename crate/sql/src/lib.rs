//! SQL text to AST and back. Knows no tables or functions.
//!
//! The tokenizer and the token cursor are sqlparser's; the grammar and the tree are ClickHouse's. Every node prints
//! (`Display`) as SQL that parses back to an equal node.

pub mod ast;
mod lexer;
mod literal;
mod parser;
mod print;
mod quoting;

use headrace_columns::{Dialect, Result, bail};

use ast::{ColumnDef, Expr, Literal, Query, Statement, StatementKind, TypeName};
use parser::Parser;
pub use print::{explain_ast, for_dialect, quote_identifier};

/// Gives the value of a `{name:Identifier}` parameter.
pub type ParameterLookup<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Statements separated by semicolons. They are parsed one at a time, so that an error in one does not stop those
/// before it from running. Spans are byte offsets into the whole text.
pub struct Script<'a> {
    sql: &'a str,
    offset: usize,
}

impl<'a> Script<'a> {
    pub fn new(sql: &'a str) -> Script<'a> {
        Script { sql, offset: 0 }
    }

    /// `None` at the end of the script, and after an error.
    pub fn next_statement(&mut self, dialect: Dialect, parameters: ParameterLookup<'_>) -> Result<Option<Statement>> {
        while self.offset < self.sql.len() {
            let start = std::mem::replace(&mut self.offset, self.sql.len());
            let mut parsed = self.statement_at(start, dialect, parameters);
            // A statement that names another dialect in its own SETTINGS is written in that one.
            if let Some(declared_dialect) =
                parsed.as_ref().ok().and_then(|(statement, _)| declared_dialect_of(statement.as_ref()?))
                && declared_dialect != dialect
            {
                parsed = self.statement_at(start, declared_dialect, parameters);
            }
            let statement;
            (statement, self.offset) = parsed?;
            if statement.is_some() {
                return Ok(statement);
            }
        }
        Ok(None)
    }

    /// The statement, unless it is empty, and where the next one starts.
    fn statement_at(
        &self,
        start: usize,
        dialect: Dialect,
        parameters: ParameterLookup<'_>,
    ) -> Result<(Option<Statement>, usize)> {
        let lexed = lexer::lex_statement(self.sql, start, dialect)?;
        let statement = match lexed.tokens.is_empty() {
            true => None,
            false => Some(Parser::new(self.sql, lexed.tokens, dialect, parameters).parse_all(Parser::statement)?),
        };
        Ok((statement, lexed.next_statement))
    }
}

fn declared_dialect_of(statement: &Statement) -> Option<Dialect> {
    let of_query = match &statement.kind {
        StatementKind::Query(query) => &query.last_select().settings[..],
        _ => &[],
    };
    match &of_query.iter().chain(&statement.settings).rfind(|setting| setting.name == "dialect")?.value {
        Some(Literal::String(name)) => Dialect::named(std::str::from_utf8(name).ok()?),
        _ => None,
    }
}

/// In ClickHouse's grammar, which is the one that nodes print in.
fn parse_whole<T>(text: &str, rule: fn(&mut Parser<'_>) -> Result<T>) -> Result<T> {
    let lexed = lexer::lex_statement(text, 0, Dialect::ClickHouse)?;
    if !text[lexed.next_statement..].trim().is_empty() {
        bail!(SYNTAX_ERROR, "Syntax error: expected nothing after the semicolon");
    }
    let mut parser = Parser::new(text, lexed.tokens, Dialect::ClickHouse, &|_| None);
    parser.keeps_digits = true;
    parser.parse_all(rule)
}

pub fn parse_statement(text: &str) -> Result<Statement> {
    parse_whole(text, |parser| parser.statement())
}

pub fn parse_query(text: &str) -> Result<Query> {
    parse_whole(text, |parser| parser.query())
}

pub fn parse_expr(text: &str) -> Result<Expr> {
    parse_whole(text, |parser| parser.aliased_expr())
}

pub fn parse_data_type(text: &str) -> Result<TypeName> {
    parse_whole(text, |parser| parser.type_name())
}

/// Parses a structure such as `a UInt8, b String`.
pub fn parse_columns(text: &str) -> Result<Vec<ColumnDef>> {
    parse_whole(text, |parser| parser.column_defs())
}
