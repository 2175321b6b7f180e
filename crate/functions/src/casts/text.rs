//! Conversions to and from strings.

use headrace_columns::text::{Strictness, Style, TextParser, TextWriter};
use headrace_columns::{Column, ColumnBuilder, DataType, StringBuilder, StringColumn};

use super::Mode;
use super::conversion::{Failures, Rules, Step};

pub(super) fn to_text(from: &DataType) -> Step {
    if matches!(from, DataType::AggregateFunction(_)) {
        return Step::IDENTITY;
    }
    let from = from.clone();
    Step::total(move |column| {
        let writer = TextWriter::new(&from, column, Style::Raw);
        let mut texts = StringBuilder::with_capacity(column.len(), 8 * column.len());
        for row in 0..column.len() {
            writer.write(row, &mut texts.bytes);
            texts.end_row();
        }
        texts.into()
    })
}

fn without_padding(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

pub(super) fn from_text(rules: Rules<'_>, from: &DataType, to: &DataType) -> Option<Step> {
    use DataType::*;
    let unpad =
        || Step::total(|column| column.as_strings().iter().map(without_padding).collect::<StringColumn>().into());
    Some(match (from, to) {
        (_, Nothing | AggregateFunction(_)) => return None,
        (FixedString(_), String) => unpad(),
        (FixedString(16), IPv6) => Step::total(|column| {
            column.as_strings().iter().map(|bytes| u128::from_be_bytes(bytes.try_into().unwrap_or_default())).collect()
        }),
        (FixedString(_), _) => unpad().then(parse(rules, to)),
        _ => parse(rules, to),
    })
}

fn parse(rules: Rules<'_>, to: &DataType) -> Step {
    let is_exact = rules.mode >= Mode::Inserted || (rules.mode == Mode::Accurate && to.is_integer());
    let parser = TextParser::new(to, if is_exact { Strictness::Exact } else { Strictness::Cast });
    let code = parser.error(b"").code();
    let to = to.clone();
    Step::new(Some(code), move |column| parse_rows(column, &to, &|text, builder| parser.try_parse(text, builder)))
}

fn parse_rows(column: &Column, to: &DataType, parse: &dyn Fn(&[u8], &mut ColumnBuilder) -> bool) -> (Column, Failures) {
    let (mut builder, default, mut failed) = (ColumnBuilder::new(to), to.default_value(), None);
    builder.reserve(column.len());
    for (row, text) in column.as_strings().iter().enumerate() {
        if !parse(text, &mut builder) {
            builder.push_value(&default);
            failed.get_or_insert_with(|| vec![0; column.len()])[row] = 1;
        }
    }
    (builder.finish(), failed)
}
