//! The fuzzer's targets, on their seeds with a few random changes.

mod support;
#[path = "../../../tests/hunt/fuzz/targets.rs"]
mod targets;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

#[test]
fn damaged_input_causes_no_panic() {
    for target in targets::TARGETS {
        let seeds = (target.seeds)();
        let config =
            Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
        proptest!(config, |(seed: Index, changes in vec(any::<(Index, Index, u8)>(), 0..4))| {
            let mut bytes = seed.get(&seeds).clone();
            for (place, other, byte) in changes {
                let at = place.index(bytes.len());
                match byte % 4 {
                    0 => bytes[at] = other.index(256) as u8,
                    1 => bytes.insert(at, *other.get(&bytes)),
                    2 if at > 0 => _ = bytes.remove(at),
                    _ => bytes.truncate(bytes.len().min(at + 1 + usize::from(byte))),
                }
            }
            let outcome = std::panic::catch_unwind(|| (target.check)(&bytes));
            prop_assert!(outcome.is_ok(), "{}: {}", target.name, bytes.escape_ascii());
        });
    }
}
