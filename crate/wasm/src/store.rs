//! The files of a saved or persistent database, which the worker has opened.

use headrace_columns::{Error, Result, error};
use headrace_interpreter::StoreFile;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// `SyncFile` in web/src/worker/store.ts. Its methods throw errors of the platform.
    pub type SyncFile;

    #[wasm_bindgen(method, catch)]
    fn size(this: &SyncFile) -> Result<f64, Problem>;

    #[wasm_bindgen(method, catch)]
    fn read(this: &SyncFile, offset: f64, into: &mut [u8]) -> Result<(), Problem>;

    #[wasm_bindgen(method, catch)]
    fn write(this: &SyncFile, offset: f64, bytes: &[u8]) -> Result<(), Problem>;

    #[wasm_bindgen(method, catch)]
    fn truncate(this: &SyncFile, size: f64) -> Result<(), Problem>;

    #[wasm_bindgen(method, catch)]
    fn flush(this: &SyncFile) -> Result<(), Problem>;

    type Problem;

    #[wasm_bindgen(method, getter)]
    fn name(this: &Problem) -> String;

    #[wasm_bindgen(method, getter)]
    fn code(this: &Problem) -> JsValue;

    #[wasm_bindgen(method, getter)]
    fn message(this: &Problem) -> String;
}

fn error_of(problem: Problem) -> Error {
    let is_full = matches!(problem.code().as_string().as_deref(), Some("ENOSPC" | "EDQUOT" | "EFBIG"));
    match is_full || problem.name() == "QuotaExceededError" {
        true => error!(
            NOT_ENOUGH_SPACE,
            "There is no room left for the database, so nothing was changed: {}",
            problem.message()
        ),
        false => error!(
            CANNOT_WRITE_TO_FILE_DESCRIPTOR,
            "The database's file cannot be read or written: {}",
            problem.message()
        ),
    }
}

impl StoreFile for SyncFile {
    fn size(&self) -> Result<u64> {
        SyncFile::size(self).map(|size| size as u64).map_err(error_of)
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> Result<()> {
        SyncFile::read(self, offset as f64, into).map_err(error_of)
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        SyncFile::write(self, offset as f64, bytes).map_err(error_of)
    }

    fn truncate(&self, size: u64) -> Result<()> {
        SyncFile::truncate(self, size as f64).map_err(error_of)
    }

    fn flush(&self) -> Result<()> {
        SyncFile::flush(self).map_err(error_of)
    }
}
