//! Functions of strings. A string is bytes; the functions named UTF8, and the standard dialect's,
//! count in code points.

mod characters;
mod formatting;
mod joining;
mod like;
mod markup;
mod measure;
mod parsing;
mod pattern;
mod readable;
mod regexp;
mod regexp_flags;
mod reshape;
mod search;
mod similarity;
mod slices;
mod sparse_grams;
mod split;
mod unicode;
mod utf8;

pub(super) use similarity::edit_distance;
pub(super) use slices::slice_range;

use crate::Registry;

pub(super) fn register(registry: &mut Registry) {
    registry.family("Strings");
    measure::register(registry);
    slices::register(registry);
    reshape::register(registry);
    characters::register(registry);
    joining::register(registry);
    unicode::register(registry);
    registry.family("Searching in strings");
    search::register(registry);
    like::register(registry);
    registry.family("Regular expressions");
    regexp::register(registry);
    regexp_flags::register(registry);
    registry.family("Splitting strings");
    split::register(registry);
    sparse_grams::register(registry);
    parsing::register(registry);
    registry.family("Comparing strings");
    similarity::register(registry);
    registry.family("Formatting");
    formatting::register(registry);
    readable::register(registry);
    markup::register(registry);
}
