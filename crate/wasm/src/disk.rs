//! Files that the worker has opened: those of a saved or persistent database, and the temporary one.

use std::sync::{PoisonError, RwLock};

use headrace_columns::host::DiskFile;
use headrace_columns::{Error, Result, bail, error};
use wasm_bindgen::prelude::*;

use crate::embedder::{Problem, with_embedder};

fn error_of(problem: Problem) -> Error {
    let is_full = matches!(problem.code().as_string().as_deref(), Some("ENOSPC" | "EDQUOT" | "EFBIG"));
    match is_full || problem.name() == "QuotaExceededError" {
        true => {
            error!(NOT_ENOUGH_SPACE, "There is no room left on the disk, so nothing was changed: {}", problem.message())
        }
        false if problem.name() == "RangeError" => {
            error!(CORRUPTED_DATA, "The database's file is damaged: {}", problem.message())
        }
        false => error!(
            CANNOT_WRITE_TO_FILE_DESCRIPTOR,
            "The database's file cannot be read or written: {}",
            problem.message()
        ),
    }
}

/// In the order of `perform` in web/src/worker/keeper.ts.
enum Operation {
    Size,
    Read,
    Write,
    Truncate,
    Flush,
    Release,
}

/// Each operation holds it for reading.
static IS_CLOSED: RwLock<bool> = RwLock::new(false);

/// Waits for the operations that other threads have begun, and refuses later ones. Only then may the files be closed:
/// a cancelled task could otherwise write to a descriptor that has been reused, or to a log that has a new owner.
#[wasm_bindgen(js_name = stopUsingFiles)]
pub fn stop_using_files() {
    *IS_CLOSED.write().unwrap_or_else(PoisonError::into_inner) = true;
}

/// A file by the number that every thread's embedder knows it under.
pub struct WorkerFile(pub i32);

impl WorkerFile {
    fn perform(&self, operation: Operation, offset: u64, address: usize, length: usize) -> Result<u64> {
        let is_closed = IS_CLOSED.read().unwrap_or_else(PoisonError::into_inner);
        if *is_closed {
            bail!(QUERY_WAS_CANCELLED, "The database is closed");
        }
        let outcome = with_embedder(|embedder| embedder.disk(operation as u8, self.0, offset as f64, address, length));
        outcome.map(|size| size as u64).map_err(error_of)
    }
}

impl DiskFile for WorkerFile {
    fn size(&self) -> Result<u64> {
        self.perform(Operation::Size, 0, 0, 0)
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> Result<()> {
        self.perform(Operation::Read, offset, into.as_mut_ptr().expose_provenance(), into.len()).map(drop)
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.perform(Operation::Write, offset, bytes.as_ptr().expose_provenance(), bytes.len()).map(drop)
    }

    fn truncate(&self, size: u64) -> Result<()> {
        self.perform(Operation::Truncate, size, 0, 0).map(drop)
    }

    fn flush(&self) -> Result<()> {
        self.perform(Operation::Flush, 0, 0, 0).map(drop)
    }
}

impl Drop for WorkerFile {
    fn drop(&mut self) {
        _ = self.perform(Operation::Release, 0, 0, 0);
    }
}
