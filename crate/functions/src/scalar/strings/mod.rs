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
    registry.rare(unicode::register);
    registry.family("Searching in strings");
    search::register(registry);
    like::register(registry);
    registry.family("Regular expressions");
    registry.rare(regexp::register);
    registry.rare(regexp_flags::register);
    registry.family("Splitting strings");
    registry.rare(split::register);
    registry.rare(sparse_grams::register);
    registry.rare(parsing::register);
    registry.family("Comparing strings");
    registry.rare(similarity::register);
    registry.family("Formatting");
    registry.rare(formatting::register);
    registry.rare(readable::register);
    registry.rare(markup::register);
}
