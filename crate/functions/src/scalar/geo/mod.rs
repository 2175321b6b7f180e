//! Points, lines and polygons, in the plane and on the globe.

mod cells;
mod distances;
mod measures;
mod shape;
mod well_known;

use crate::Registry;

pub(super) fn register(registry: &mut Registry) {
    registry.family("Geography");
    distances::register(registry);
    cells::register(registry);
    measures::register(registry);
    well_known::register(registry);
}
