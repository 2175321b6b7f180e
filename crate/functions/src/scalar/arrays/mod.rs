//! Functions of arrays. Most work out element numbers row by row, and then take those elements in one pass.

mod build;
mod elements;
mod lambdas;
mod numeric;
mod rearrange;
mod reduce;
mod search;
mod series;
mod sets;
mod standard;
mod statistics;

pub(super) use elements::element_type;
pub(super) use lambdas::element_parameters;
pub(super) use reduce::state_arithmetic;

use crate::Registry;

pub(super) fn register(registry: &mut Registry) {
    registry.family("Arrays");
    build::register(registry);
    series::register(registry);
    rearrange::register(registry);
    search::register(registry);
    sets::register(registry);
    reduce::register(registry);
    standard::register(registry);
    registry.family("Arrays with lambdas");
    lambdas::register(registry);
    numeric::register(registry);
    statistics::register(registry);
}
