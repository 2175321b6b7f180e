//! What needs Unicode's tables. The host has those, so the engine carries none.

use headrace_columns::{DataType, Result, error};

use crate::framework::Call;
use crate::framework::rowwise::name_in;
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    for example in [
        "length(normalizeUTF8NFC('é'))",
        "length(normalizeUTF8NFD('é'))",
        "length(normalizeUTF8NFKC('²'))",
        "length(normalizeUTF8NFKD('²'))",
    ] {
        let name = name_in(&example["length(".len()..]);
        registry
            .function(name, 1..=1, move |call| normalize(call, &name["normalizeUTF8".len()..]))
            .doc("The text in this normal form of Unicode.", example);
    }
    registry
        .function("removeDiacriticsUTF8", 1..=1, |call| {
            let apart = call.apply("normalizeUTF8NFD", &[&call.args[0]])?;
            call.apply(
                "normalizeUTF8NFC",
                &[&call.apply("replaceRegexpAll", &[&apart, &Expr::string(r"\p{Mn}"), &Expr::string("")])?],
            )
        })
        .alias("removeAccentsUTF8")
        .alias("strip_accents")
        .any_case()
        .doc("The text without its accents.", "removeDiacriticsUTF8('crème brûlée')");
    registry
        .function("visibleWidth", 1..=1, |call| {
            let text = call.apply("ifNull", &[&call.apply("toString", &[&call.args[0]])?, &Expr::string("NULL")])?;
            // East Asian scripts and emoji take two cells, and marks none.
            let count = |class: &str| call.apply("countMatches", &[&text, &Expr::string(class)]);
            let wide = count(r"[\x{1100}-\x{115F}\x{2E80}-\x{A4CF}\x{AC00}-\x{D7A3}\x{F900}-\x{FAFF}\x{FE30}-\x{FE6F}\x{FF00}-\x{FF60}\x{1F300}-\x{1FAFF}\x{20000}-\x{3FFFD}]")?;
            let cells = call.apply("plus", &[&call.apply("lengthUTF8", &[&text])?, &wide])?;
            call.apply("toUInt64", &[&call.apply("minus", &[&cells, &count(r"[\p{Mn}\p{Me}\p{Cf}]")?])?])
        })
        .handles_nulls()
        .doc("The cells that a value's text takes in a terminal.", "visibleWidth('日本')");
}

fn normalize(call: &mut Call<'_>, form: &'static str) -> Result<Expr> {
    call.coerce("s")?;
    let host = call.context.host.clone();
    call.by_row(DataType::String, move |row, out| match str::from_utf8(row.text(0)) {
        Ok(text) if text.is_ascii() => out.write(text.as_bytes()),
        Ok(text) => out.write(host.normalized(text, form)?.as_bytes()),
        Err(_) => Err(error!(BAD_ARGUMENTS, "Only UTF-8 can be normalized")),
    })
}
