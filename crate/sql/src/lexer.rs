//! Cuts one statement into tokens with sqlparser's tokenizer, and corrects it where ClickHouse differs.
//!
//! The tokenizer runs over a window at a time, so it never reads far into the next statement or an INSERT's data.
//! A token's span holds byte offsets, in `column`; its text is read from the source, not from the token.

use headrace_columns::{Dialect, Result, Span, bail, error};
use sqlparser::tokenizer::{self, Location, Token, TokenWithSpan, Tokenizer, Whitespace};

use crate::quoting::quoted_length;

const FIRST_WINDOW: usize = 256;
const LARGEST_WINDOW: usize = 64 * 1024;
/// The data after `INSERT … FORMAT` does not count.
const MAX_STATEMENT_BYTES: usize = 64 << 20;

#[derive(Debug)]
pub(crate) struct ClickHouse;

impl sqlparser::dialect::Dialect for ClickHouse {
    fn is_identifier_start(&self, c: char) -> bool {
        c.is_alphabetic() || c == '_'
    }

    fn is_identifier_part(&self, c: char) -> bool {
        c.is_alphanumeric() || c == '_' || c == '$'
    }

    fn supports_string_literal_backslash_escape(&self) -> bool {
        true
    }

    fn supports_numeric_prefix(&self) -> bool {
        true
    }

    fn supports_tuple_element_access(&self) -> bool {
        true
    }

    fn supports_tilde_like_match_operator(&self) -> bool {
        true
    }

    fn supports_nested_comments(&self) -> bool {
        true
    }

    fn supports_hash_comment(&self) -> bool {
        true
    }

    fn requires_hash_comment_space(&self) -> bool {
        true
    }
}

pub(crate) struct Lexed {
    /// Without whitespace, comments and the closing semicolon.
    pub tokens: Vec<TokenWithSpan>,
    pub next_statement: usize,
}

pub(crate) fn span_of(token: &TokenWithSpan) -> Span {
    Span { start: token.span.start.column as u32, end: token.span.end.column as u32 }
}

pub(crate) fn lex_statement(sql: &str, start: usize, dialect: Dialect) -> Result<Lexed> {
    let mut lexer = Lexer { sql, dialect, offset: start, tokens: Vec::new(), depth: 0, data_may_follow: false };
    let mut window = FIRST_WINDOW;
    let mut has_looked_ahead = false;
    let too_large = || bail!(QUERY_IS_TOO_LARGE, "A statement has more than {MAX_STATEMENT_BYTES} bytes");
    while lexer.offset < sql.len() {
        let before = lexer.offset;
        // Without a semicolon in reach, there is no need to read up to the limit.
        let looks_ahead =
            window >= LARGEST_WINDOW && !lexer.data_may_follow && !std::mem::replace(&mut has_looked_ahead, true);
        let reach = || sql.as_bytes().get(start..=start + MAX_STATEMENT_BYTES);
        if before - start > MAX_STATEMENT_BYTES || (looks_ahead && reach().is_some_and(|text| !text.contains(&b';'))) {
            return too_large();
        }
        window = match lexer.lex_window(window)? {
            Outcome::StatementEnded => break,
            Outcome::Corrected => FIRST_WINDOW,
            Outcome::WindowEnded if lexer.offset == before => window.saturating_mul(2),
            Outcome::WindowEnded => (window * 2).min(LARGEST_WINDOW),
        };
    }
    // One string may have reached past the limit in a single step.
    if lexer.tokens.last().is_some_and(|last| span_of(last).end as usize > start + MAX_STATEMENT_BYTES) {
        return too_large();
    }
    Ok(Lexed { tokens: lexer.tokens, next_statement: lexer.offset })
}

enum Outcome {
    StatementEnded,
    WindowEnded,
    /// A token ended elsewhere than the tokenizer thought, so the rest of the window must be tokenized again.
    Corrected,
}

struct Lexer<'a> {
    sql: &'a str,
    dialect: Dialect,
    offset: usize,
    tokens: Vec<TokenWithSpan>,
    depth: isize,
    /// In an INSERT that has not turned out to be INSERT SELECT.
    data_may_follow: bool,
}

impl Lexer<'_> {
    fn lex_window(&mut self, size: usize) -> Result<Outcome> {
        let base = self.offset;
        let text = &self.sql[base..self.sql.floor_char_boundary(base.saturating_add(size))];
        let is_last = base + text.len() == self.sql.len();
        let mut tokens = Vec::new();
        let failure =
            Tokenizer::new(&ClickHouse, text).with_unescape(false).tokenize_with_location_into_buf(&mut tokens);
        if !is_last && failure.is_ok() {
            // The window may have cut the last token short, and that may have split it, as in `1e+`.
            tokens.truncate(tokens.len().saturating_sub(3));
        }
        let mut chars = text.chars();
        let mut location = Location::new(1, 1);
        let mut end = base;
        for TokenWithSpan { token, span } in tokens {
            while location != span.end {
                let Some(c) = chars.next() else { break };
                end += c.len_utf8();
                location = match c {
                    '\n' => Location::new(location.line + 1, 1),
                    _ => Location::new(location.line, location.column + 1),
                };
            }
            let (token, length) = self.correction().unwrap_or((token, end - self.offset));
            if self.push(token, length) {
                return Ok(Outcome::StatementEnded);
            }
            if self.offset != end {
                return Ok(Outcome::Corrected);
            }
        }
        let Err(failure) = failure else { return Ok(Outcome::WindowEnded) };
        match self.correction() {
            Some((token, length)) => {
                Ok(if self.push(token, length) { Outcome::StatementEnded } else { Outcome::Corrected })
            }
            None if is_last => {
                let span = Span { start: self.offset as u32, end: self.offset as u32 + 1 };
                Err(error!(SYNTAX_ERROR, "Syntax error: {}", failure.message).at(span))
            }
            None => Ok(Outcome::WindowEnded),
        }
    }

    /// Returns whether the statement ends here.
    fn push(&mut self, token: Token, length: usize) -> bool {
        let start = self.offset;
        self.offset += length;
        let mut data_follows = false;
        match token {
            Token::Whitespace(_) => return false,
            Token::SemiColon => return true,
            Token::LParen => self.depth += 1,
            Token::RParen => self.depth -= 1,
            Token::Word(_) if self.depth == 0 => {
                let is = |keyword: &str| self.sql[start..self.offset].eq_ignore_ascii_case(keyword);
                let after = |keyword: &str| {
                    let span = self.tokens.last().map(span_of).unwrap_or_default();
                    self.sql[span.start as usize..span.end as usize].eq_ignore_ascii_case(keyword)
                };
                // In `INSERT INTO format …` the word names a table, which the count of tokens rules out.
                data_follows = self.data_may_follow && self.tokens.len() > 3 && after("FORMAT") && !is("Values");
                if self.tokens.is_empty() {
                    self.data_may_follow = is("INSERT");
                } else if is("SELECT") {
                    self.data_may_follow = false;
                }
            }
            _ => {}
        }
        let at = |offset: usize| Location::new(1, offset as u64);
        self.tokens.push(TokenWithSpan::new(token, tokenizer::Span::new(at(start), at(self.offset))));
        if data_follows {
            self.offset = self.sql.len();
        }
        data_follows
    }

    /// The token at the offset and its length, if it is of a kind that sqlparser may read differently.
    fn correction(&self) -> Option<(Token, usize)> {
        let rest = &self.sql[self.offset..];
        let first = rest.chars().next()?;
        let space = || Token::Whitespace(Whitespace::Space);
        let through = |close: char| Some(rest.find(close)? + close.len_utf8());
        let touching = self.tokens.last().filter(|last| span_of(last).end as usize == self.offset);
        let touching = touching.map(|last| &last.token);
        let follows_on_line = || {
            let last = self.tokens.last().filter(|last| self.dialect.is_standard() && last.token != Token::Comma);
            last.is_some_and(|last| !self.sql[span_of(last).end as usize..self.offset].contains('\n'))
        };
        // One that is not closed takes the rest of the text, as a token that no rule accepts.
        let quoted = || quoted_length(rest.as_bytes(), self.dialect);
        let string = || match quoted() {
            Some(length) => (Token::SingleQuotedString(String::new()), length),
            None => (Token::Char('\''), rest.len()),
        };
        Some(match first {
            '\'' => string(),
            'E' | 'e' if rest[1..].starts_with('\'') => string(),
            // After an operand, these are operators in other engines. As comments they would hide the rest of the line.
            '/' if rest.starts_with("//") && follows_on_line() => (Token::DuckIntDiv, 2),
            '#' if rest.starts_with("# ") && follows_on_line() => (Token::Sharp, 1),
            '/' if rest.starts_with("//") => (space(), through('\n').unwrap_or(rest.len())),
            '\u{feff}' | '\u{180e}' | '\u{200b}'..='\u{200d}' | '\u{2060}' => (space(), first.len_utf8()),
            '?' => (Token::Question, 1),
            '|' if rest.starts_with("||") => (Token::StringConcat, 2),
            '−' => (Token::Minus, first.len_utf8()),
            '‘' => (Token::SingleQuotedString(String::new()), through('’')?),
            '“' => (Token::make_word("", Some('"')), through('”')?),
            '`' | '"' => (Token::make_word("", Some(first)), quoted()?),
            '.' if !rest[1..].starts_with(|c: char| c.is_ascii_digit())
                || matches!(touching, Some(Token::Word(_) | Token::RParen | Token::RBracket | Token::Number(..))) =>
            {
                (Token::Period, 1)
            }
            '.' | '0'..='9' => number_or_word(rest.as_bytes(), matches!(touching, Some(Token::Period))),
            _ => return None,
        })
    }
}

/// Reads `1_000`, `0x1.8p3` or `1e-7`; only digits in `t.1.2`; and a name that starts with digits, such as `1st`.
fn number_or_word(text: &[u8], is_tuple_index: bool) -> (Token, usize) {
    let digit_at = |at: usize, radix| text.get(at).is_some_and(|&byte| char::from(byte).is_digit(radix));
    let skip_digits = |start: usize, radix| {
        let mut at = start;
        while digit_at(at, radix) || (at > start && text.get(at) == Some(&b'_') && digit_at(at + 1, radix)) {
            at += 1;
        }
        at
    };
    let (start, radix, exponent) = match text {
        [b'0', b'x' | b'X', ..] if digit_at(2, 16) => (2, 16, b'p'),
        [b'0', b'b' | b'B', ..] if digit_at(2, 2) => (2, 2, b'p'),
        _ => (0, 10, b'e'),
    };
    let mut end = skip_digits(start, radix);
    if !is_tuple_index {
        if text.get(end) == Some(&b'.') {
            end = skip_digits(end + 1, radix);
        }
        let digits = end + 1 + usize::from(matches!(text.get(end + 1), Some(b'+' | b'-')));
        if text.get(end).is_some_and(|byte| byte.to_ascii_lowercase() == exponent) && digit_at(digits, 10) {
            end = skip_digits(digits, 10);
        }
    }
    match text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count() {
        word if word > end => (Token::make_word("", None), word),
        _ => (Token::Number(String::new(), false), end),
    }
}
