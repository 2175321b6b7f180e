//! The parts of a workbook, each read as XML while it expands.

use std::sync::Arc;

use headrace_columns::host::File;
use headrace_columns::{Error, Result, Settings, bail, error};

use super::xml::{Event, read_events};
use crate::input::bytes::fetch;
use crate::input::several::zip::{self, Entry};
use crate::input::several::zip_entry::{self, LEAST_KEPT_OFFSET};
use crate::input::{Source, pause};

/// A few milliseconds' worth of XML, and enough that the next read goes on where this one stopped.
const SLICE_BYTES: usize = LEAST_KEPT_OFFSET as usize;
/// Far more than the longest text that a cell can hold.
const MOST_TOKEN_BYTES: usize = 4 << 20;

pub(super) struct Archive {
    file: Arc<dyn File>,
    size: u64,
    parts: Vec<Entry>,
    settings: Arc<Settings>,
}

pub(super) fn damaged(problem: &str) -> Error {
    error!(INCORRECT_DATA, "The workbook is damaged: {problem}")
}

impl Archive {
    pub async fn open(source: &Source) -> Result<Archive> {
        let file = source.file.clone();
        let settings = source.settings.clone();
        if fetch(&file, 0, 2).await? != b"PK" {
            bail!(INCORRECT_DATA, "The file is no .xlsx workbook. Without the option `format`, its own is detected");
        }
        Ok(Archive { parts: zip::entries(&file).await?, size: file.size(), file, settings })
    }

    fn part(&self, name: &str) -> Option<&Entry> {
        self.parts.iter().find(|part| part.name.trim_start_matches('/').eq_ignore_ascii_case(name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.part(name).is_some()
    }

    /// For a part, and for the text that a sheet's cells come to.
    pub fn check_size(&self, expanded: u64) -> Result<()> {
        zip::check_expansion("workbook", expanded, self.size, &self.settings)
    }

    /// Calls `visit` with all the XML of a part, and pauses between slices of it.
    pub async fn read_xml(&self, name: &str, visit: &mut (dyn FnMut(Event<'_>) -> Result<()> + Send)) -> Result<()> {
        let entry = self.part(name).ok_or_else(|| damaged(&format!("it has no part {name}")))?;
        self.check_size(entry.size)?;
        let part = zip_entry::open(self.file.clone(), entry.clone())?;
        let mut xml = Vec::new();
        for offset in (0..entry.size).step_by(SLICE_BYTES) {
            xml.extend_from_slice(&fetch(&part, offset, SLICE_BYTES).await?);
            let read = read_events(&xml, visit)?;
            xml.drain(..read);
            if xml.len() > MOST_TOKEN_BYTES {
                bail!(TOO_MANY_BYTES, "The workbook has a text or a tag of more than {MOST_TOKEN_BYTES} bytes");
            }
            pause().await;
        }
        if xml.trim_ascii().is_empty() { Ok(()) } else { Err(damaged("its XML ends inside a tag")) }
    }
}
