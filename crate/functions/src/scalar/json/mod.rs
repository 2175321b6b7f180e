//! Functions that read JSON held in strings, and those that make JSON.

mod building;
mod convert;
mod extract;
mod operators;
mod path;
mod simple;

use crate::Registry;

pub(super) fn register(registry: &mut Registry) {
    registry.family("JSON");
    extract::register(registry);
    operators::register(registry);
    path::register(registry);
    simple::register(registry);
    building::register(registry);
}
