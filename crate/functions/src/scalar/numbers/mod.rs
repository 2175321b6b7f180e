//! Functions of numbers, beyond the operators.

mod bits;
mod math;
mod properties;
mod rounding;

use crate::Registry;

pub(super) fn register(registry: &mut Registry) {
    rounding::register(registry);
    math::register(registry);
    properties::register(registry);
    registry.rare(bits::register);
}
