//! Aggregates whose states stay small however many rows they take. All are exact for small groups.

mod digest;
mod hashes;
mod hyperloglog;
mod uniques;

pub(super) use digest::digest;
pub(super) use uniques::{Estimator, estimated_distinct};

/// The first byte of a stored sketch, which more bytes follow. In files of format 1 these functions kept every value, and
/// a state starts with a count, or a length, that is 0 only if nothing follows.
const SKETCH_MARK: u8 = 0;

fn is_list_of_values(state: &[u8]) -> bool {
    !matches!(state, [SKETCH_MARK, _, ..])
}
