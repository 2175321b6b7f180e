//! From strings to arrays of their pieces, and back.

use headrace_columns::{Column, DataType, Result, bail};
use memchr::memmem;

use super::regexp::with_pattern;
use super::reshape::as_texts;
use super::search::separates_tokens;
use super::utf8;
use crate::framework::rowwise::{Out, Row, each_row, name_in, strings_type};
use crate::framework::{Call, Kernel};
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    registry
        .rowwise("splitByChar", "ss|i", strings_type(), |row, out| match row.text(0) {
            [separator] => emit(&mut row.text(1).split(|byte| byte == separator), row.optional_int(2), out),
            _ => bail!(BAD_ARGUMENTS, "The separator of splitByChar must be one byte"),
        })
        .doc("The pieces between a separator of one byte.", "splitByChar(',', 'a,b')");
    registry
        .rowwise("splitByString", "ss|i", strings_type(), |row, out| {
            split(row, out, row.text(0).is_empty(), &|rest| {
                memmem::find(rest, row.text(0)).map(|at| at..at + row.text(0).len())
            })
        })
        .doc("The pieces between a separator. An empty one gives the bytes.", "splitByString(', ', 'a, b')");
    registry
        .function("splitByRegexp", 2..=3, |call| {
            call.coerce("ssi")?;
            with_pattern(call, 0, strings_type(), |searcher, row, out| {
                let next =
                    |rest: &[u8]| searcher.pattern.regex.find(rest).map(|at| at.range()).filter(|at| !at.is_empty());
                split(row, out, searcher.pattern.is_empty, &next)
            })
        })
        .doc("The pieces between the matches of a pattern.", "splitByRegexp('[0-9]+', 'a12b3c')");
    registry
        .rowwise("splitByWhitespace", "s|i", strings_type(), |row, out| words(row, out, is_space))
        .doc("The words between white space.", "splitByWhitespace(' a  b ')");
    registry
        .rowwise("splitByNonAlpha", "s|i", strings_type(), |row, out| {
            words(row, out, |byte| is_space(byte) || byte.is_ascii_punctuation())
        })
        .doc("The words between white space and punctuation.", "splitByNonAlpha('a, b!')");
    registry
        .rowwise("alphaTokens", "s|i", strings_type(), |row, out| words(row, out, |byte| !byte.is_ascii_alphabetic()))
        .alias("splitByAlpha")
        .doc("The runs of ASCII letters.", "alphaTokens('ab1cd')");
    registry
        .function("tokens", 1..=5, tokens)
        .doc("The words of a text, or the tokens of a named tokenizer.", "tokens('a big, black cat')");
    registry
        .rowwise("ngrams", "si", strings_type(), |row, out| ngrams(row.text(0), row.int(1), out))
        .doc("Every run of N code points.", "ngrams('hello', 3)");
    for (example, on_arrays, summary) in [
        ("hasAnyTokens('a big cat', 'cat dog')", "hasAny", "Whether the text has any of the words."),
        ("hasAllTokens('a big cat', ['a', 'cat'])", "hasAll", "Whether the text has all of the words."),
        ("hasPhrase('a big, black cat', 'big black')", "hasSubstr", "Whether the text has the words in a row."),
    ] {
        let bind = move |call: &mut Call<'_>| {
            let words = |position: usize| match call.type_of(position) {
                DataType::Array(_) if position == 1 => Ok(call.args[1].clone()),
                _ => call.context.call("tokens", [&call.args[position..=position], &call.args[2..]].concat()),
            };
            let wanted = words(1)?;
            let exact = call.apply(
                "and",
                &[&call.apply(on_arrays, &[&words(0)?, &wanted])?, &call.apply("notEmpty", &[&wanted])?],
            )?;
            match (word_by_word(call, &wanted, if on_arrays == "hasAny" { "or" } else { "and" }), on_arrays) {
                (Some(has_words), "hasSubstr") => call.apply("and", &[&has_words, &exact]),
                (has_words, _) => Ok(has_words.unwrap_or(exact)),
            }
        };
        let alias = match on_arrays {
            "hasAny" => "hasAnyToken",
            "hasAll" => "hasAllToken",
            _ => "matchPhrase",
        };
        registry.function(name_in(example), 2..=3, bind).alias(alias).doc(summary, example);
    }
    registry
        .rowwise("reverseBySeparator", "s|s", DataType::String, |row, out| {
            let mut rest = row.text(0);
            let separator = row.optional_text(1).unwrap_or(b".");
            if separator.is_empty() {
                return out.with(|text| text.extend(rest.iter().rev()));
            }
            while let Some(at) = memmem::rfind(rest, separator) {
                out.write(&rest[at + separator.len()..])?;
                out.write(separator)?;
                rest = &rest[..at];
            }
            out.write(rest)
        })
        .doc("The pieces between a separator, or dots, in reverse order.", "reverseBySeparator('www.example.com')");
    registry
        .function("arrayStringConcat", 1..=2, join)
        .alias("array_to_string")
        .any_case()
        .doc("Joins the texts of the elements that are not NULL.", "arrayStringConcat(['a', 'b'], ', ')");
}

/// A few constant words are found faster one by one, and an index knows of that.
fn word_by_word(call: &Call<'_>, words: &Expr, connective: &str) -> Option<Expr> {
    let words = &words.as_constant()?.split_nulls().0.as_array().values;
    let is_plain = call.args.len() == 2 && call.type_of(0) == DataType::String && (1..=16).contains(&words.len());
    let has = |row| call.apply("hasToken", &[&call.args[0], &Expr::constant(&words.value(row), DataType::String)]).ok();
    let tests = (is_plain && matches!(words, Column::String(_)))
        .then(|| (0..words.len()).map(has).collect::<Option<Vec<_>>>())??;
    call.context.call(connective, [tests, vec![Expr::flag(connective == "and")]].concat()).ok()
}

fn is_space(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || *byte == 0x0b
}

/// A limit that is not positive is none.
fn emit(pieces: &mut dyn Iterator<Item = &[u8]>, limit: Option<i64>, out: &mut Out) -> Result<()> {
    let limit = limit.and_then(|limit| usize::try_from(limit).ok()).filter(|&limit| limit > 0);
    pieces.take(limit.unwrap_or(usize::MAX)).for_each(|piece| out.piece(piece));
    Ok(())
}

type NextSeparator<'a> = dyn Fn(&[u8]) -> Option<std::ops::Range<usize>> + 'a;

fn split(row: &Row<'_>, out: &mut Out, into_bytes: bool, next: &NextSeparator<'_>) -> Result<()> {
    if into_bytes {
        return emit(&mut row.text(1).chunks(1), row.optional_int(2), out);
    }
    let mut rest = Some(row.text(1));
    let mut pieces = std::iter::from_fn(|| {
        let text = rest?;
        let separator = next(rest?);
        rest = separator.as_ref().map(|separator| &text[separator.end..]);
        Some(separator.map_or(text, |separator| &text[..separator.start]))
    });
    emit(&mut pieces, row.optional_int(2), out)
}

fn words(row: &Row<'_>, out: &mut Out, separates: fn(&u8) -> bool) -> Result<()> {
    emit(&mut row.text(0).split(separates).filter(|word| !word.is_empty()), row.optional_int(1), out)
}

fn ngrams(text: &[u8], size: i64, out: &mut Out) -> Result<()> {
    let Ok(size @ 1..) = usize::try_from(size) else { bail!(BAD_ARGUMENTS, "An n-gram must have a positive size") };
    utf8::code_points(text).collect::<Vec<_>>().windows(size).for_each(|gram| out.piece(&gram.concat()));
    Ok(())
}

fn tokens(call: &mut Call<'_>) -> Result<Expr> {
    if call.type_of(0).as_array().is_some_and(|element| element.base().is_string()) {
        let parameter = crate::ColumnId::parameter(0);
        let text = call.apply(
            "assumeNotNull",
            &[&Expr::input(parameter, call.type_of(0).as_array().cloned().unwrap_or(DataType::String))],
        )?;
        let each = Expr::lambda(vec![parameter], call.context.call("tokens", [&[text], &call.args[1..]].concat())?);
        return call.apply("arrayFlatten", &[&call.apply("arrayMap", &[&each, &call.args[0]])?]);
    }
    // A tokenizer may have its arguments in brackets, as in an index.
    if let Some((name, arguments)) = (call.args.len() == 2)
        .then(|| call.constant_string(1))
        .transpose()?
        .as_deref()
        .and_then(|text| text.split_once('('))
    {
        let listed = headrace_sql::parse_data_type(&format!("{name}({arguments}"))
            .map_err(headrace_columns::Error::without_span)?;
        call.args[1] = Expr::string(name);
        for argument in listed.args {
            let headrace_sql::ast::TypeArg::Literal(literal) = argument else {
                bail!(BAD_ARGUMENTS, "A tokenizer takes literals")
            };
            call.args.push(crate::literal_expr(&literal, call.settings())?);
        }
    }
    let tokenizer = if call.args.len() > 1 { call.constant_string(1)? } else { "splitByNonAlpha".into() };
    call.coerce(if tokenizer == "splitByString" { "ssS" } else { "ssi" })?;
    if call.args.len() > 3 && tokenizer != "sparseGrams" {
        bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The tokenizer '{tokenizer}' takes at most one argument");
    }
    match tokenizer.as_str() {
        "sparseGrams" => call.by_row(strings_type(), |row, out| super::sparse_grams::pieces(row, 2, out)),
        "splitByNonAlpha" => call.by_row(strings_type(), |row, out| {
            emit(&mut row.text(0).split(separates_tokens).filter(|word| !word.is_empty()), None, out)
        }),
        "ngrams" => call.by_row(strings_type(), |row, out| ngrams(row.text(0), row.optional_int(2).unwrap_or(3), out)),
        "array" => call.by_row(strings_type(), |row, out| {
            emit(&mut [row.text(0)].into_iter().filter(|piece| !piece.is_empty()), None, out)
        }),
        "splitByString" => call.by_row(strings_type(), |row, out| {
            let separators: Vec<&[u8]> = if row.args.len() > 2 { row.texts(2).collect() } else { vec![b" "] };
            let text = row.text(0);
            let mut start = 0;
            let mut at = 0;
            while at <= text.len() {
                let separator =
                    separators.iter().find(|candidate| !candidate.is_empty() && text[at..].starts_with(candidate));
                if (separator.is_some() || at == text.len()) && at > start {
                    out.piece(&text[start..at]);
                }
                at += separator.map_or(1, |separator| separator.len());
                start = if separator.is_some() { at } else { start };
            }
            Ok(())
        }),
        other => bail!(NOT_IMPLEMENTED, "The tokenizer '{other}' is unknown or not implemented"),
    }
}

fn join(call: &mut Call<'_>) -> Result<Expr> {
    call.coerce("as")?;
    let element = call.type_of(0).as_array().map_or(DataType::Nothing, |element| element.base().clone());
    let kernel = Kernel::new(move |args, rows| {
        let arrays = args[0].as_array();
        let (values, nulls) = arrays.values.split_nulls();
        let texts: Column = as_texts(std::slice::from_ref(&element), std::slice::from_ref(values)).remove(0);
        each_row(&DataType::String, args, rows, &mut |row, out| {
            let present = arrays.range(row.number).filter(|&at| nulls.is_none_or(|nulls| nulls[at] == 0));
            present.enumerate().try_for_each(|(position, at)| {
                let separator = if position > 0 { row.optional_text(1) } else { None };
                out.write(separator.unwrap_or_default())?;
                out.write(texts.string_at(at))
            })
        })
    });
    call.finish(DataType::String, kernel)
}
