//! The worker's side of loading the engine's modules, and the entry of the pool's workers, which must each link them.

use std::cell::OnceCell;
use std::sync::{Arc, LazyLock};

use headrace_columns::allocation_failure::fail_task;
use headrace_columns::{error, modules};
use headrace_pipeline::ThreadPool;
use wasm_bindgen::prelude::*;

use crate::embedder::{Embedder, set_embedder};

pub(crate) static POOL: LazyLock<Arc<ThreadPool>> = LazyLock::new(ThreadPool::new);

thread_local! {
    static WORKER_NUMBER: OnceCell<usize> = const { OnceCell::new() };
}

/// Blocks until the workers have been recalled more often than this.
#[wasm_bindgen(js_name = runPoolWorker)]
pub fn run_pool_worker(embedder: Embedder, recalls: u32) {
    set_embedder(embedder);
    POOL.run_until_recall(WORKER_NUMBER.with(|number| *number.get_or_init(|| POOL.add_worker())), recalls);
}

#[wasm_bindgen(js_name = recallPool)]
pub fn recall_pool() {
    POOL.recall();
}

#[wasm_bindgen(js_name = closeGates)]
pub fn close_gates() {
    modules::set_all_missing();
}

/// Every thread has linked the module.
#[wasm_bindgen(js_name = openGate)]
pub fn open_gate(module: &str) {
    modules::set_loaded(module);
}

/// What web/scripts/split/omissions.js puts in the place of a library's code.
#[unsafe(no_mangle)]
extern "C-unwind" fn omitted_code() {
    fail_task(error!(NOT_IMPLEMENTED, "This build leaves out a feature of Arrow or Parquet that the statement needs"))
}
