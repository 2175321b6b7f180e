//! Misspelt keywords. One is often taken for an alias, so that the parser fails only at what follows it.

use headrace_columns::{Error, codes, error};
use sqlparser::tokenizer::Token;

use super::{Parser, RESERVED, is_one_of};
use crate::lexer::span_of;

/// What may follow an expression or a table.
const KEYWORDS: &str = "FROM WHERE GROUP ORDER LIMIT HAVING JOIN UNION OFFSET AND LIKE ILIKE BETWEEN LEFT RIGHT INNER FULL \
    CROSS NATURAL USING EXCEPT INTERSECT PREWHERE QUALIFY WINDOW FETCH SETTINGS FORMAT FINAL SAMPLE ARRAY RETURNING \
    VALUES SELECT ASC DESC WHEN THEN ELSE OVER PARTITION";

/// The keyword that a word is one typo away from, or two if it is long.
fn intended_keyword(word: &str) -> Option<&'static str> {
    if !(3..=12).contains(&word.len()) || is_one_of(word, KEYWORDS) || is_one_of(word, RESERVED) {
        return None;
    }
    let word = word.to_ascii_uppercase();
    let max_edits = if word.len() < 7 { 1 } else { 2 };
    KEYWORDS.split(' ').find(|keyword| strsim::osa_distance(&word, keyword) <= max_edits)
}

impl Parser<'_> {
    /// Moves a syntax error at the next token to the misspelt keyword that caused it, if there is one.
    pub(super) fn blame_misspelling(&self, error: Error) -> Error {
        // The first word of a statement has suggestions of its own.
        if error.code() != codes::SYNTAX_ERROR || error.span() != Some(self.span()) || self.cursor.index() == 0 {
            return error;
        }
        // The alias comes first, since in `FORM orders` both words are close to a keyword.
        for position in self.suspect_alias().into_iter().chain([self.cursor.index()]) {
            let token = self.cursor.token_at(position);
            if let Token::Word(word) = &token.token
                && word.quote_style.is_none()
                && let Some(keyword) = intended_keyword(&word.value)
            {
                let error = error!(SYNTAX_ERROR, "Syntax error: unexpected {}. Did you mean {keyword}?", word.value);
                return error.at(span_of(token));
            }
        }
        error
    }

    /// The last alias without `AS`, if it may be a misspelt keyword: nothing has been parsed since, or only the start
    /// of a list of column aliases. `WHRE (a > 1)` reads as such a list.
    fn suspect_alias(&self) -> Option<usize> {
        let alias = self.last_bare_alias?;
        let mut since = (alias + 1..self.cursor.index()).map(|position| &self.cursor.token_at(position).token);
        let is_suspect = match since.next() {
            None => !self.at_end() && !self.at(&Token::RParen),
            Some(Token::LParen) => since.all(|token| matches!(token, Token::Word(_) | Token::Comma)),
            Some(_) => false,
        };
        is_suspect.then_some(alias)
    }
}
