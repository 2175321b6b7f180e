//! The processors that queries are made of.
