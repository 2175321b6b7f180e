//! What processors share to finish within the memory limit: when to spill, and where to.
//!
//! A [`Budget`] tells a processor that it holds too much. Rows then go to the host's temporary file as [`Page`]s: in
//! order for a sort or a window, and else partitioned by the hash of their keys, so that each partition fits.

mod budget;
mod partitions;
mod producer;
mod scratch;

pub use budget::Budget;
pub(crate) use partitions::{PartitionWriter, Partitions};
pub(crate) use producer::{Outbox, Producer};
pub(crate) use scratch::Page;
