//! Excel workbooks. A sheet becomes CSV, so that its titles, names, types and totals are found as in any other table.
//!
//! The reader is our own because it has to fetch ranges, pause between slices and stop at a limit of size.

mod archive;
mod numbers;
mod sheet;
mod strings;
mod xml;

use std::sync::Arc;

use archive::{Archive, damaged};
use headrace_columns::{CompactSort, Error, Result, Settings, bail, error};
pub(crate) use numbers::UNIX_EPOCH_SERIAL;
use sheet::{Shared, read_sheet};
use strings::SharedStrings;
use xml::Event;

use super::delimited::{self, Delimited};
use super::{MemoryFile, Note, NoteKind, Source};
use crate::names::Dialect;

pub(crate) const MOST_ROWS: u64 = 1 << 20;
pub(crate) const MOST_COLUMNS: usize = 1 << 14;
/// How a workbook says that we wrote it.
pub(crate) const APPLICATION: &str = "Headrace";

/// `A` for 1, `AA` for 27.
pub(crate) fn column_name(column: usize) -> String {
    let mut letters = String::new();
    let mut rest = column;
    while rest > 0 {
        letters.insert(0, char::from(b'A' + ((rest - 1) % 26) as u8));
        rest = (rest - 1) / 26;
    }
    letters
}

struct Sheet {
    name: String,
    /// `None` for a chart.
    part: Option<String>,
    is_hidden: bool,
}

struct Relationship {
    id: String,
    kind: String,
    part: String,
}

/// The sheets of a workbook, and the parts that they share.
#[derive(Default)]
struct Contents {
    sheets: Vec<Sheet>,
    relationships: Vec<Relationship>,
    is_1904: bool,
    is_ours: bool,
}

impl Contents {
    async fn read(archive: &Archive) -> Result<Contents> {
        let mut contents = Contents::default();
        let mut add_relationship = |event: Event<'_>| {
            if let Event::Start(b"Relationship", attributes) = event {
                let kind = attributes.text("Type");
                let target = attributes.text("Target");
                contents.relationships.push(Relationship {
                    id: attributes.text("Id"),
                    kind: kind.rsplit('/').next().unwrap_or_default().into(),
                    part: target.strip_prefix('/').map_or_else(|| format!("xl/{target}"), String::from),
                });
            }
            Ok(())
        };
        archive.read_xml("xl/_rels/workbook.xml.rels", &mut add_relationship).await?;
        contents.relationships.compact_sort_by(|a, b| a.id.cmp(&b.id));
        let mut take_in = |event: Event<'_>| {
            contents.take_in(event);
            Ok(())
        };
        archive.read_xml("xl/workbook.xml", &mut take_in).await?;
        Ok(contents)
    }

    fn take_in(&mut self, event: Event<'_>) {
        let Event::Start(name, attributes) = event else { return };
        match name {
            b"fileVersion" => self.is_ours = attributes.text("appName") == APPLICATION,
            b"workbookPr" => self.is_1904 |= matches!(&attributes.text("date1904")[..], "1" | "true"),
            b"sheet" => {
                let id = attributes.text("id");
                let found = self.relationships.binary_search_by(|relationship| relationship.id.cmp(&id));
                let relationship = found.ok().map(|at| &self.relationships[at]);
                self.sheets.push(Sheet {
                    name: attributes.text("name"),
                    part: relationship.filter(|found| found.kind == "worksheet").map(|found| found.part.clone()),
                    is_hidden: matches!(&attributes.text("state")[..], "hidden" | "veryHidden"),
                });
            }
            _ => {}
        }
    }

    fn part_of_kind(&self, kind: &str) -> Option<&str> {
        self.relationships.iter().find(|relationship| relationship.kind == kind).map(|found| &found.part[..])
    }

    fn sheet_names(&self) -> String {
        self.sheets.iter().map(|sheet| format!("'{}'", sheet.name)).collect::<Vec<_>>().join(", ")
    }

    /// A name comes before a number, since a sheet may be called `2024`.
    fn choose(&self, wanted: &str) -> Result<&Sheet> {
        let mut sheets = self.sheets.iter();
        if wanted.is_empty() {
            return sheets
                .find(|sheet| sheet.part.is_some() && !sheet.is_hidden)
                .ok_or_else(|| damaged("it shows no sheet"));
        }
        let by_number = || self.sheets.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        sheets.find(|sheet| sheet.name.to_lowercase() == wanted.to_lowercase()).or_else(by_number).ok_or_else(|| {
            error!(
                BAD_ARGUMENTS,
                "The workbook has no sheet '{wanted}'. The option `sheet` takes one of {}, or its number from 1",
                self.sheet_names()
            )
        })
    }
}

fn not_a_workbook(archive: &Archive) -> Error {
    let what = match () {
        _ if archive.has("content.xml") => "an OpenDocument file, such as .ods: save it as .xlsx or CSV",
        _ if archive.has("xl/workbook.bin") => "an .xlsb workbook: save it as .xlsx or CSV",
        _ if archive.has("[Content_Types].xml") => "an Office document, but no workbook",
        _ => "a ZIP archive, but no workbook",
    };
    error!(CANNOT_DETECT_FORMAT, "The file is {what}")
}

pub(super) async fn open(source: Source) -> Result<Delimited> {
    let archive = Archive::open(&source).await?;
    if !archive.has("xl/workbook.xml") {
        return Err(not_a_workbook(&archive));
    }
    let contents = Contents::read(&archive).await?;
    let wanted = &source.settings.input_format_sheet;
    let Sheet { name, part, .. } = contents.choose(wanted)?;
    let Some(part) = part else { bail!(BAD_ARGUMENTS, "The sheet '{name}' is a chart, and has no cells") };
    let mut shared = Shared { strings: SharedStrings::default(), styles: Vec::new(), is_1904: contents.is_1904 };
    if let Some(part) = contents.part_of_kind("sharedStrings").filter(|part| archive.has(part)) {
        shared.strings = SharedStrings::read(&archive, part).await?;
    }
    if let Some(part) = contents.part_of_kind("styles") {
        shared.styles = numbers::read_styles(&archive, part).await?;
    }
    let (csv, mut facts) = read_sheet(&archive, part, &shared, contents.is_ours).await?;
    drop(shared);
    let others = format!("The option `sheet` chooses among {}", contents.sheet_names());
    if csv.is_empty() {
        bail!(CANNOT_EXTRACT_TABLE_STRUCTURE, "The sheet '{name}' is empty. {others}");
    }
    if wanted.is_empty() && contents.sheets.len() > 1 {
        let message = format!("Only the sheet '{name}' was read. {others}");
        facts.notes.insert(0, Note { kind: NoteKind::Sheets, line: 1, column: None, message });
    }
    let settings = Settings {
        format_csv_delimiter: ",".into(),
        input_format_encoding: "binary".into(),
        // To look at all rows costs less than to expand the sheet again after a wrong guess.
        input_format_max_bytes_to_read_for_schema_inference: u64::MAX,
        input_format_skip_units_and_totals: source.settings.input_format_skip_units_and_totals && !contents.is_ours,
        ..(*source.settings).clone()
    };
    let source = Source { file: Arc::new(MemoryFile::new(csv)), format: None, settings: Arc::new(settings), ..source };
    delimited::open(source, Dialect::Csv, 0, Some(Arc::new(facts))).await
}
