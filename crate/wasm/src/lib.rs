//! The engine's bindings to JavaScript. web/src/worker is their only caller.
//!
//! Nothing here is asynchronous: the worker polls a [`Job`], and the job asks through the host to be polled again.

// Only the package's own builds unwind, and they set RUSTC_BOOTSTRAP.
#![cfg_attr(all(target_family = "wasm", panic = "unwind"), feature(alloc_error_hook))]

#[cfg(target_family = "wasm")]
mod allocator;
mod collation;
#[cfg(target_family = "wasm")]
mod compare_bytes;
mod database;
mod disk;
mod embedder;
mod failure;
mod host;
mod input;
mod job;
mod modules;
mod output;
mod packing;
mod sharing;
mod trace;

pub use database::Database;
pub use embedder::Embedder;
pub use host::finish_read;
pub use job::Job;

#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: headrace_pipeline::memory::CountingAllocator<allocator::CachingAllocator> =
    headrace_pipeline::memory::CountingAllocator(allocator::CachingAllocator);

fn install_hooks() {
    console_error_panic_hook::set_once();
    #[cfg(all(target_family = "wasm", panic = "unwind"))]
    std::alloc::set_alloc_error_hook(|_| headrace_pipeline::memory::out_of_memory());
}
