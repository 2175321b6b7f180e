//! The rows that a read skips.

use std::sync::{Arc, Mutex};

use headrace_columns::{Error, Result};
use headrace_pipeline::lock;

/// The most bad rows that are listed. Any more are only counted.
const MOST_LISTED: usize = 100;
const MOST_TEXT_BYTES: usize = 200;

#[derive(Clone, Debug)]
pub struct BadRow {
    /// Its place among several files, or 0.
    pub file: usize,
    pub line: u64,
    pub column: Option<String>,
    /// The start of the row.
    pub text: String,
    pub error: Error,
}

impl BadRow {
    pub(super) fn new(error: Error, line: u64, column: Option<&str>, row: &[u8]) -> BadRow {
        let text = String::from_utf8_lossy(row[..row.len().min(MOST_TEXT_BYTES)].trim_ascii()).into_owned();
        BadRow { file: 0, line, column: column.map(String::from), text, error }
    }

    pub(super) fn into_error(self) -> Error {
        let column = self.column.map(|name| format!(", column {name}")).unwrap_or_default();
        self.error.context(format_args!("line {}{column}: {}", self.line, self.text))
    }
}

pub struct BadRows {
    allowed: u64,
    file: usize,
    skipped: Arc<Mutex<(u64, Vec<BadRow>)>>,
}

impl BadRows {
    pub fn allowing(allowed: u64) -> BadRows {
        BadRows { allowed, file: 0, skipped: Arc::default() }
    }

    /// The same count and list, for one of several files.
    pub(super) fn of_file(&self, file: usize) -> BadRows {
        BadRows { allowed: self.allowed, file, skipped: self.skipped.clone() }
    }

    /// Fails with the row's error if no more may be skipped.
    pub(super) fn skip(&self, row: BadRow) -> Result<()> {
        let (count, rows) = &mut *lock(&self.skipped);
        if *count >= self.allowed {
            return Err(row.into_error());
        }
        *count += 1;
        let place = rows.partition_point(|other| (other.file, other.line) <= (self.file, row.line));
        rows.insert(place, BadRow { file: self.file, ..row });
        rows.truncate(MOST_LISTED);
        Ok(())
    }

    /// How many were skipped, and the first of them.
    pub fn take(&self) -> (u64, Vec<BadRow>) {
        std::mem::take(&mut lock(&self.skipped))
    }
}
