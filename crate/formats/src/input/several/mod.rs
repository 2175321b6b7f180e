//! Several files as one table. Archives are unpacked here, and `united` matches the files' columns by name.

mod folders;
mod joining;
mod reading;
mod slices;
mod united;
mod widening;
pub(super) mod zip;
pub(super) mod zip_entry;

use std::sync::Arc;

use headrace_columns::host::{File, UNKNOWN_SIZE};
use headrace_columns::{DataType, Error, Field, Header, Result, Settings, bail, modules};
pub use slices::FileSlice;
pub use united::United;
pub use widening::{cast_exactly, text_for_blanks, wider_type};

use super::bytes::final_size;
use super::{Columns, Note, NoteKind, Source, parse_structure};

#[derive(Clone)]
pub struct NamedFile {
    /// Its extension hints at the format, and its folders may give columns. It may be empty.
    pub name: String,
    pub file: Arc<dyn File>,
}

/// What is known of the table that a file is only a part of.
#[derive(Clone, Default)]
pub struct TableHints {
    /// The types of those of these columns that the file has.
    pub types: Header,
    /// Columns whose given type was itself inferred from other rows, and so must not turn `007` into 7.
    pub inferred: Vec<String>,
    /// Whether a column without values has the type Nothing, so that other files can decide it.
    pub leaves_blanks_untyped: bool,
}

impl TableHints {
    pub(super) fn is_inferred(&self, column: &str) -> bool {
        self.inferred.iter().any(|name| name == column)
    }

    pub(super) fn blank_type(&self) -> DataType {
        if self.leaves_blanks_untyped { DataType::null() } else { DataType::String.make_nullable() }
    }
}

/// What holds for every file of a set. The fields are those of [`Source`].
#[derive(Clone)]
pub struct OpenOptions {
    pub format: Option<String>,
    pub infers_nanoseconds: bool,
    pub columns: Columns,
    pub table: TableHints,
    pub settings: Arc<Settings>,
}

impl OpenOptions {
    fn source_of(&self, member: &Member, columns: Columns) -> Source {
        let OpenOptions { format, infers_nanoseconds, mut table, settings, .. } = self.clone();
        // Any one of several files may lack a column that the user gave a type for.
        if let (Some(_), Ok(stated)) = (&member.label, stated_types(&settings)) {
            let others = table.types.iter().filter(|field| stated.position(&field.name).is_none());
            table.types = stated.iter().chain(others).cloned().collect();
        }
        Source {
            file: member.file.clone(),
            name: member.path.clone(),
            format,
            infers_nanoseconds,
            columns,
            table,
            settings,
        }
    }
}

/// The types that the user gave for some columns.
pub fn stated_types(settings: &Settings) -> Result<Header> {
    match &settings.schema_inference_hints[..] {
        "" => Ok(Header::default()),
        hints => parse_structure(hints, settings),
    }
}

/// For each of `columns`, its position among `fields`. Letter case counts only where it tells two columns apart.
pub fn match_columns(columns: &[Field], fields: &[Field]) -> Vec<Option<usize>> {
    let names: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
    super::matching::positions(&names, fields)
}

#[derive(Clone)]
struct Member {
    path: String,
    file: Arc<dyn File>,
    /// What errors and notes call it. A lone file needs no name there.
    label: Option<String>,
    /// Whether folders such as `year=2024` in its path give columns.
    has_folder_columns: bool,
}

impl Member {
    fn blamed(&self, error: Error) -> Error {
        match &self.label {
            Some(label) => error.context(format_args!("in {label}")),
            None => error,
        }
    }
}

/// Files that have not been opened yet, with each archive replaced by its entries.
#[derive(Clone, Default)]
pub struct FileSet {
    members: Vec<Member>,
    /// The files that were left out, by their labels.
    skipped: Vec<(String, Note)>,
}

fn skipped_note(reason: &str) -> Note {
    Note { kind: NoteKind::SkippedFile, line: 0, column: None, message: format!("The file was left out: {reason}") }
}

impl FileSet {
    /// `is_list` tells a list or a pattern, which may turn out to have one file, from a file that was named alone.
    pub async fn of(
        files: Vec<NamedFile>,
        is_list: bool,
        has_folder_columns: bool,
        settings: &Settings,
    ) -> Result<FileSet> {
        let member_of = |(NamedFile { name, file }, number): (NamedFile, usize)| {
            let label = is_list.then(|| if name.is_empty() { format!("source {number}") } else { name.clone() });
            Member { path: name, file, label, has_folder_columns }
        };
        let members: Vec<Member> = files.into_iter().zip(1..).map(member_of).collect();
        let mut set = FileSet::default();
        for batch in members.chunks(slices::READS_AT_ONCE) {
            let heads = slices::fetch_heads(batch, |member| if needs_look(member) { 8 } else { 0 }).await;
            for (member, head) in batch.iter().zip(heads) {
                set.add(member.clone(), &head, settings).await.map_err(|error| member.blamed(error))?;
            }
        }
        if set.members.is_empty() {
            bail!(CANNOT_EXTRACT_TABLE_STRUCTURE, "There is no file to read, or only hidden and empty ones");
        }
        Ok(set)
    }

    async fn add(&mut self, mut member: Member, head: &[u8], settings: &Settings) -> Result<()> {
        let is_zip = head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06");
        let is_read_from_end = is_zip || head.starts_with(b"PAR1") || head.starts_with(b"ARROW1");
        if member.file.size() == UNKNOWN_SIZE && is_read_from_end {
            let size = final_size(&member.file).await?;
            member.file = Arc::new(FileSlice::new(member.file, 0, size));
        }
        let entries =
            if is_zip { modules::Files::run_async(|| zip::data_entries(&member.file, settings)).await? } else { None };
        let Some(entries) = entries else {
            self.members.push(member);
            return Ok(());
        };
        for entry in entries {
            let path =
                if member.path.is_empty() { entry.name.clone() } else { format!("{}/{}", member.path, entry.name) };
            let label = member.label.as_ref().map_or(entry.name.clone(), |archive| format!("{archive}/{}", entry.name));
            if entry.is_hidden() {
                self.skipped.push((label, skipped_note("it is hidden")));
                continue;
            }
            let file = modules::Files::run(|| zip_entry::open(member.file.clone(), entry))?;
            self.members.push(Member { path, file, label: Some(label), has_folder_columns: true });
        }
        Ok(())
    }
}

/// Whether to look at its first bytes for an archive. That costs a request to a server, or a pass over a long list.
fn needs_look(member: &Member) -> bool {
    let is_named_text = [".csv", ".tsv", ".json", ".jsonl"].iter().any(|extension| member.path.ends_with(extension));
    let is_trusted = member.path.ends_with(".parquet") || is_named_text && member.label.is_some();
    member.file.size() == UNKNOWN_SIZE || !is_trusted
}
