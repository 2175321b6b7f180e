//! Scalar functions, a file per family.

mod addresses;
mod arithmetic;
mod array_access;
mod arrays;
mod binary;
mod bitmaps;
mod compare_columns;
mod comparison;
mod conditionals;
mod conversions;
mod dates;
mod decimals;
mod division;
mod dynamic;
mod elementwise;
mod finance;
mod geo;
mod introspection;
mod json;
mod least_greatest;
mod logic;
mod maps;
mod nulls;
mod numbers;
mod overflow;
mod random;
pub(crate) mod rowwise;
mod sets;
mod standard_casts;
mod strings;
mod subcolumns;
mod transform;
mod tuple_reshaping;
mod tuples;
mod urls;
mod vectors;

pub(crate) use conditionals::select;
pub use subcolumns::subcolumn;

use crate::Registry;

pub(crate) fn register(registry: &mut Registry) {
    transform::register(registry);
    random::register(registry);
    binary::register(registry);
    numbers::register(registry);
    dates::register(registry);
    arithmetic::register(registry);
    decimals::register(registry);
    comparison::register(registry);
    least_greatest::register(registry);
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
    bitmaps::register(registry);
    dynamic::register(registry);
subcolumns::register(registry);
json::register(registry);
    urls::register(registry);
    addresses::register(registry);
    geo::register(registry);
    finance::register(registry);
}
