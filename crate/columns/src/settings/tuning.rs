//! A server's settings that cannot change an answer. They are accepted and have no effect, so that real SQL pastes in.

/// Whether a setting only tunes a server. Each is listed by name, so that one which a later ClickHouse adds is an error
/// rather than ignored.
pub(super) fn is_only_tuning(name: &str) -> bool {
    include_str!("tuning.txt").lines().any(|known| known == name)
}
