//! The standard dialect's ways to join text: `||` gives NULL for a NULL, while `concat` and its kin skip it.

use headrace_columns::{DataType, Result, bail};

use crate::framework::Call;
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    registry
        .function("concatStrict", 2.., operator)
        .doc("The operator `||`: joins texts, or arrays and their elements.", "concatStrict('a', 1)");
    registry
        .function("concatSkippingNulls", 0.., |call| {
            if call.types().iter().all(is_container) {
                return call.context.call("concat", call.args.clone());
            }
            call.context.call("concat", (0..call.args.len()).map(|at| text_or_empty(call, at)).collect::<Result<_>>()?)
        })
        .standard("concat")
        .handles_nulls()
        .doc("`concat` of the arguments that are not NULL.", "concatSkippingNulls('a', NULL, 1)");
    registry
        .function("concatWithSeparatorSkippingNulls", 1.., |call| {
            cast_to_texts(call, 1)?;
            if !call.types()[1..].iter().any(DataType::is_nullable) {
                return call.context.call("concatWithSeparator", call.args.clone());
            }
            call.apply("arrayStringConcat", &[&call.context.call("array", call.args[1..].to_vec())?, &call.args[0]])
        })
        .standard("concat_ws")
        .handles_nulls()
        .doc(
            "`concat_ws` of the arguments that are not NULL.",
            "concatWithSeparatorSkippingNulls('-', 'a', NULL, 'b')",
        );
    registry.rare(|registry| {
        registry.function("textFormat", 2.., format).standard("format").handles_nulls().doc(
            "`format`, where a template without braces may have `%s` in their place.",
            "textFormat('%s of %s', 1, 'a')",
        );
    });
}

fn is_container(data_type: &DataType) -> bool {
    matches!(data_type.base(), DataType::Array(_) | DataType::Map(_) | DataType::Tuple(_))
}

/// The arguments from `first` on read as a cast to text has them.
fn cast_to_texts(call: &mut Call<'_>, first: usize) -> Result<()> {
    (first..call.args.len()).try_for_each(|position| match call.type_of(position).base().is_string() {
        true => Ok(()),
        false => call.cast(position, &DataType::String),
    })
}

fn text_or_empty(call: &Call<'_>, position: usize) -> Result<Expr> {
    let text = crate::cast(&call.args[position], &call.nullable_like(position, &DataType::String), call.context)?;
    call.apply("ifNull", &[&text, &Expr::string("")])
}

fn operator(call: &mut Call<'_>) -> Result<Expr> {
    let types = call.types();
    if !types[0].is_string() && types.iter().any(|data_type| data_type.as_array().is_some()) {
        for (position, _) in types.iter().enumerate().filter(|(_, data_type)| data_type.as_array().is_none()) {
            call.args[position] = call.apply("array", &[&call.args[position]])?;
        }
    } else if !types.iter().all(is_container) {
        cast_to_texts(call, 0)?;
    }
    call.context.call("concat", call.args.clone())
}

fn format(call: &mut Call<'_>) -> Result<Expr> {
    let template = call.constant_string(0).ok().filter(|template| template.contains('%') && !template.contains('{'));
    let Some(template) = template else { return call.context.call("format", call.args.clone()) };
    let mut pieces = Vec::new();
    let mut rest = &*template;
    let mut next = 1;
    while let Some((before, after)) = rest.split_once('%') {
        pieces.push(Expr::string(before));
        match after.chars().next() {
            Some('%') => pieces.push(Expr::string("%")),
            Some('s') if next < call.args.len() => {
                pieces.push(text_or_empty(call, next)?);
                next += 1;
            }
            Some('s') => bail!(BAD_ARGUMENTS, "A template names more arguments than there are"),
            _ => bail!(NOT_IMPLEMENTED, "format implements %s and %%. For other conversions there is printf"),
        }
        rest = &after[1..];
    }
    pieces.push(Expr::string(rest));
    call.context.call("concat", pieces)
}
