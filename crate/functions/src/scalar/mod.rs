//! Scalar functions, a file per family.

mod strings;

use crate::Registry;

pub(crate) fn register(registry: &mut Registry) {
    strings::register(registry);
}
