//! Functions of the bytes of values: encodings, hashes and identifiers.

mod digests;
mod dynamic_bytes;
mod encodings;
mod hashes;
mod identifiers;
mod operators;
mod reinterpretation;
mod siphash;

use crate::Registry;

pub(super) fn register(registry: &mut Registry) {
    reinterpretation::register(registry);
    encodings::register(registry);
    hashes::register(registry);
    digests::register(registry);
    identifiers::register(registry);
    operators::register(registry);
}
