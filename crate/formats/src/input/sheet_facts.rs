//! What a sheet tells the reader of CSV beside its text.

use super::Note;

/// Cells that are joined into one.
#[derive(Clone, Copy)]
pub(super) struct Merge {
    /// The first.
    pub row: u64,
    pub is_wide: bool,
    pub is_tall: bool,
}

/// What a sheet says that its CSV does not.
#[derive(Default)]
pub(super) struct SheetFacts {
    /// We wrote it, so its first row has the names and every other row is data.
    pub is_ours: bool,
    pub merges: Vec<Merge>,
    pub notes: Vec<Note>,
    /// The lines of the CSV that start inside a cell.
    pub inner_lines: Vec<u64>,
}

impl SheetFacts {
    pub fn row_of(&self, line: u64) -> u64 {
        line - self.inner_lines.partition_point(|&inner| inner <= line) as u64
    }
}
