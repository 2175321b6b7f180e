//! What a reader left out of a file or found in it, for the user to see.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteKind {
    /// A line above the header was left out.
    Title,
    /// A line of units under the header was left out.
    Units,
    /// A last line that holds the sums of the columns was left out.
    Totals,
    /// The last line looks like totals, but not surely, and was kept.
    PossibleTotals,
    /// Rows of bare separators were left out.
    EmptyRows,
    /// Cells of a workbook that hold an error, or a formula that was never computed, are NULL.
    ErrorCells,
    /// The currency sign that all numbers of a column share was left out.
    Currency,
    /// A column is text because of a few cells, of which this is the first.
    NotANumber,
    NotADate,
    /// A workbook has other sheets than the one that was read.
    Sheets,
    /// Members of a JSON object beside its array of rows were left out.
    Members,
    /// One of several files was left out: it is empty, or a hidden entry of an archive.
    SkippedFile,
}

impl NoteKind {
    pub fn name(self) -> &'static str {
        match self {
            NoteKind::Title => "title",
            NoteKind::Units => "units",
            NoteKind::Totals => "totals",
            NoteKind::PossibleTotals => "possible-totals",
            NoteKind::EmptyRows => "empty-rows",
            NoteKind::ErrorCells => "error-cells",
            NoteKind::Currency => "currency",
            NoteKind::NotANumber => "not-a-number",
            NoteKind::NotADate => "not-a-date",
            NoteKind::Sheets => "sheets",
            NoteKind::Members => "members",
            NoteKind::SkippedFile => "skipped-file",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Note {
    pub kind: NoteKind,
    /// From 1. In a workbook it is the number of the row.
    pub line: u64,
    pub column: Option<String>,
    pub message: String,
}
