//! LIKE and its variants.

use std::fmt::Write;

use headrace_columns::{Column, DataType, Result, StringColumn, Value, bail, modules};
use memchr::memmem::Finder;
use regex::bytes::Regex;

use super::pattern::build;
use super::reshape::with_bytes;
use super::search::find_in_rows;
use crate::framework::rowwise::name_in;
use crate::framework::{Call, Kernel, Role};
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    for (example, summary) in [
        ("like('hello', 'h%o')", "Whether it fits a pattern, where % is any text and _ any character."),
        ("notLike('hello', 'h%o')", "The opposite of `like`."),
        ("ilike('Hello', 'h%O')", "`like` that ignores case."),
        ("notILike('Hello', 'h%O')", "The opposite of `ilike`."),
    ] {
        let role = Role::PatternTest { is_negated: example.starts_with("not") };
        registry.function(name_in(example), 2..=3, bind).role(role).doc(summary, example);
    }
}

enum Token {
    Byte(u8),
    AnyCharacter,
    AnyText,
}

#[derive(Clone, Copy)]
struct Escape {
    byte: Option<u8>,
    /// Otherwise it stands for itself before any but `%`, `_` and itself.
    escapes_anything: bool,
}

fn tokens(pattern: &[u8], escape: Escape) -> Result<Vec<Token>> {
    let mut tokens = Vec::new();
    let mut bytes = pattern.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        tokens.push(match byte {
            _ if Some(byte) == escape.byte && bytes.peek().is_none() => {
                bail!(CANNOT_PARSE_ESCAPE_SEQUENCE, "A LIKE pattern ends with its escape character")
            }
            _ if Some(byte) == escape.byte => Token::Byte(
                bytes.next_if(|next| escape.escapes_anything || [b'%', b'_', byte].contains(next)).unwrap_or(byte),
            ),
            b'%' => Token::AnyText,
            b'_' => Token::AnyCharacter,
            _ => Token::Byte(byte),
        });
    }
    Ok(tokens)
}

enum Matcher {
    /// Literal pieces with % between them: the first and last are anchored, and may be empty.
    Pieces {
        pieces: Vec<Finder<'static>>,
        lowercases: bool,
    },
    Regex(Regex),
}

impl Matcher {
    fn new(pattern: &[u8], escape: Escape, ignores_case: bool) -> Result<Matcher> {
        let tokens = tokens(pattern, escape)?;
        if (ignores_case && !pattern.is_ascii()) || tokens.iter().any(|token| matches!(token, Token::AnyCharacter)) {
            return Ok(Matcher::Regex(modules::Regex::run(|| as_regex(&tokens, ignores_case))?));
        }
        let piece = |tokens: &[Token]| {
            let literal = literal(tokens);
            Finder::new(&if ignores_case { literal.to_ascii_lowercase() } else { literal }).into_owned()
        };
        let pieces = tokens.split(|token| matches!(token, Token::AnyText)).map(piece).collect();
        Ok(Matcher::Pieces { pieces, lowercases: ignores_case })
    }

    fn run(&self, strings: &StringColumn) -> Vec<u8> {
        let (pieces, strings) = match self {
            Matcher::Regex(regex) => {
                return modules::Regex::run(|| strings.iter().map(|text| regex.is_match(text).into()).collect());
            }
            Matcher::Pieces { pieces, lowercases: true } => (pieces, &with_bytes(strings, <[u8]>::to_ascii_lowercase)),
            Matcher::Pieces { pieces, .. } => (pieces, strings),
        };
        let [first, middle @ .., last] = &pieces[..] else {
            return strings.iter().map(|text| (text == pieces[0].needle()).into()).collect();
        };
        let fits = |text: &[u8]| {
            let inside = text.strip_prefix(first.needle()).and_then(|rest| rest.strip_suffix(last.needle()));
            let after = |rest: &'_ [u8], piece: &Finder<'_>| piece.find(rest).map(|at| at + piece.needle().len());
            inside.is_some_and(|inside| {
                middle.iter().try_fold(0, |at, piece| Some(at + after(&inside[at..], piece)?)).is_some()
            })
        };
        let Some(longest) =
            middle.iter().max_by_key(|piece| piece.needle().len()).filter(|piece| !piece.needle().is_empty())
        else {
            return strings.iter().map(|text| fits(text).into()).collect();
        };
        let is_only_piece = middle.len() == 1 && first.needle().is_empty() && last.needle().is_empty();
        let mut flags = vec![0; strings.len()];
        find_in_rows(strings, longest, &mut |row, _| flags[row] = (is_only_piece || fits(strings.get(row))).into());
        flags
    }
}

fn literal(tokens: &[Token]) -> Vec<u8> {
    tokens.iter().filter_map(|token| if let Token::Byte(byte) = token { Some(*byte) } else { None }).collect()
}

fn as_regex(tokens: &[Token], ignores_case: bool) -> Result<Regex> {
    let mut source = String::from("^");
    for run in tokens.chunk_by(|a, b| matches!((a, b), (Token::Byte(_), Token::Byte(_)))) {
        match run[0] {
            Token::AnyCharacter => source.push('.'),
            Token::AnyText => source.push_str("(?-u:.)*"),
            Token::Byte(_) => literal(run).utf8_chunks().for_each(|chunk| {
                source.push_str(&regex::escape(chunk.valid()));
                chunk.invalid().iter().for_each(|byte| _ = write!(source, "(?-u:\\x{byte:02x})"));
            }),
        }
    }
    build(&(source + "$"), ignores_case, true)
}

fn bind(call: &mut Call<'_>) -> Result<Expr> {
    call.coerce("es")?;
    let negated = call.name().starts_with("not");
    let ignores_case = matches!(call.name(), "ilike" | "notILike");
    let escapes_anything = call.args.len() == 3 && call.settings().like_escapes_any_character;
    let byte = match call.args.get(2).map(|_| call.constant_string(2)).transpose()?.as_ref().map(String::as_bytes) {
        None => Some(b'\\'),
        Some([]) if escapes_anything => None,
        Some(&[escape]) => Some(escape),
        Some(_) => bail!(BAD_ARGUMENTS, "The escape of a LIKE pattern must be one ASCII character"),
    };
    let escape = Escape { byte, escapes_anything };
    let fixed = match call.args[1].constant_value() {
        Some(Value::String(pattern)) => Some(Matcher::new(&pattern, escape, ignores_case)?),
        _ => None,
    };
    let is_fixed = fixed.is_some();
    // Any row may bring a pattern that needs it.
    if !is_fixed {
        modules::Regex::require();
    }
    let pieces = match call.args[1].constant_value() {
        // A regular expression folds more than ASCII letters.
        Some(Value::String(pattern)) if !(negated || ignores_case && matches!(fixed, Some(Matcher::Regex(_)))) => {
            let padded: Vec<Token> =
                [Token::Byte(b' ')].into_iter().chain(tokens(&pattern, escape)?).chain([Token::Byte(b' ')]).collect();
            Some(padded.split(|token| !matches!(token, Token::Byte(_))).map(literal).collect())
        }
        _ => None,
    };
    let kernel = Kernel::new(move |args, rows| {
        let strings = args[0].flat();
        let mut flags = fixed.as_ref().map(|matcher| matcher.run(strings.as_strings())).unwrap_or_default();
        while flags.len() < rows {
            let start = flags.len();
            let pattern = args[1].string_at(flags.len());
            let run = (start..rows).take_while(|&row| args[1].string_at(row) == pattern).count();
            flags.extend(Matcher::new(pattern, escape, ignores_case)?.run(&strings.as_strings().slice(start, run)));
        }
        flags.iter_mut().for_each(|flag| *flag ^= u8::from(negated));
        Ok(Column::from(flags))
    });
    call.finish(
        DataType::UInt8,
        if is_fixed { kernel.reads_ahead() } else { kernel }.sees_constants().with_pieces(pieces),
    )
}
