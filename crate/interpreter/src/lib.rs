//! The engine's Rust API: statements in, results out.
