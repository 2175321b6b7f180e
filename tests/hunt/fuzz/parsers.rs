//! The fuzzer's entry. `FUZZ_TARGET` names the parser, so that one program serves them all.
#![no_main]

#[path = "../../../crate/interpreter/tests/support/mod.rs"]
mod support;
mod targets;

use std::sync::LazyLock;

use targets::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").expect("FUZZ_TARGET is set");
    TARGETS.iter().find(|target| target.name == name).expect("FUZZ_TARGET names a target")
});

libfuzzer_sys::fuzz_target!(
    init: {
        let corpus = std::env::var("FUZZ_CORPUS").expect("FUZZ_CORPUS is set");
        for (number, seed) in (TARGET.seeds)().iter().enumerate() {
            std::fs::write(format!("{corpus}/seed-{number}"), seed).expect("the corpus is writable");
        }
    },
    |bytes: &[u8]| (TARGET.check)(bytes)
);
