//! Scalar functions, a file per family.

mod arithmetic;
mod array_access;
mod arrays;
mod compare_columns;
mod comparison;
mod conditionals;
mod conversions;
mod dates;
mod decimals;
mod division;
mod elementwise;
mod introspection;
mod logic;
mod maps;
mod nulls;
pub(crate) mod rowwise;
mod sets;
mod strings;
mod tuple_reshaping;
mod tuples;
mod vectors;

use crate::Registry;

pub(crate) fn register(registry: &mut Registry) {
    dates::register(registry);
    arithmetic::register(registry);
    decimals::register(registry);
    comparison::register(registry);
    logic::register(registry);
    conditionals::register(registry);
    nulls::register(registry);
    sets::register(registry);
    conversions::register(registry);
    tuples::register(registry);
    elementwise::register(registry);
    array_access::register(registry);
    introspection::register(registry);
    strings::register(registry);
    arrays::register(registry);
    maps::register(registry);
    tuple_reshaping::register(registry);
    vectors::register(registry);
}
