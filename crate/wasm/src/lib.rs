//! The engine's bindings to JavaScript.
