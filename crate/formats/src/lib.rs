//! Blocks to and from the bytes of files.
