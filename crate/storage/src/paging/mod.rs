//! Keeping columns in a file, and in memory only as a cache.

mod cache;
mod file;

pub(crate) use cache::{Loaded, Slot, cache_capacity};
pub use file::DataFile;
pub(crate) use file::{Extent, damaged};
