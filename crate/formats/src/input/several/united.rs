//! Opening the files of a set, and settling the columns of the table that they make.

use std::sync::Arc;

use headrace_columns::{Column, DataType, Error, Field, Header, Result, Settings, bail, codes, error};

use super::folders::{Folder, column_of, folders_of, type_of};
use super::widening::{is_quantity, wider_type_or_text};
use super::{FileSet, Member, OpenOptions, match_columns, skipped_note, stated_types, text_for_blanks};
use crate::input::{Columns, Input, Note};

/// Where one file's values for a column of the table come from.
#[derive(Clone)]
pub(super) enum Origin {
    Read(usize),
    /// One row, from the file's path.
    Constant(Column),
    Missing,
}

pub(super) struct OpenFile {
    pub member: Member,
    /// A failure counts only if the file is read: a query may rule it out by its path.
    pub input: Result<Arc<dyn Input>>,
    /// The folders of its path, apart from those that are columns of the file too.
    folders: Vec<Folder>,
    pub origins: Vec<Origin>,
}

impl OpenFile {
    fn own_columns(&self) -> &[Field] {
        self.input.as_ref().map_or(&[], |input| input.header())
    }
}

/// Open files, and the table that they make.
pub struct United {
    pub(super) header: Header,
    pub(super) files: Vec<OpenFile>,
    pub(super) settings: Arc<Settings>,
    skipped: Vec<(String, Note)>,
}

fn folders_in(member: &Member) -> Vec<Folder> {
    if member.has_folder_columns { folders_of(&member.path) } else { Vec::new() }
}

fn folder_fields(folders: &[Folder]) -> Vec<Field> {
    folders.iter().map(|(key, value)| Field::new(key, type_of(value.as_deref()))).collect()
}

/// A column of the file wins over a folder of its name.
fn without_columns(folders: Vec<Folder>, columns: &[Field]) -> Vec<Folder> {
    let found = match_columns(&folder_fields(&folders), columns);
    folders.into_iter().zip(found).filter(|(_, column)| column.is_none()).map(|(folder, _)| folder).collect()
}

fn has_no_rows(error: &Error) -> bool {
    error.code() == codes::CANNOT_EXTRACT_TABLE_STRUCTURE && error.message().starts_with("The file has no rows")
}

/// Adds the columns that are new, and widens the others.
fn unite(all: &mut Vec<Field>, columns: &[Field], is_first: bool) {
    if all == columns {
        return;
    }
    let found = match_columns(columns, all);
    for (at, field) in all.iter_mut().enumerate() {
        let position = found.iter().position(|&place| place == Some(at));
        field.data_type = wider_type_or_text(
            &field.data_type,
            position.map_or(&DataType::null(), |in_file| &columns[in_file].data_type),
        );
    }
    for (column, _) in columns.iter().zip(found).filter(|(_, place)| place.is_none()) {
        all.push(Field::new(
            &column.name,
            if is_first { column.data_type.clone() } else { column.data_type.make_nullable() },
        ));
    }
}

/// The files' columns in the order in which they first appear, and then the folders'.
fn united_columns(files: &[OpenFile], stated: &Header) -> Vec<Field> {
    let mut columns = Vec::new();
    let mut folders = Vec::new();
    for file in files {
        if file.input.is_ok() {
            let is_first = columns.is_empty();
            unite(&mut columns, file.own_columns(), is_first);
        }
        unite(&mut folders, &folder_fields(&file.folders), false);
    }
    for (folder, place) in folders.iter().zip(match_columns(&folders, &columns)) {
        match place {
            Some(at) => columns[at].data_type = wider_type_or_text(&columns[at].data_type, &folder.data_type),
            None => columns.push(stated.position(&folder.name).map_or(folder, |at| &stated[at]).clone()),
        }
    }
    columns
}

/// Whether a file's values can be cast to the wanted type, rather than parsed again from their text.
fn is_converted(file_type: &DataType, wanted: &DataType) -> bool {
    let from = file_type.base();
    let wanted = wanted.base();
    from == wanted || is_quantity(from) && is_quantity(wanted) || from.is_temporal() && wanted.is_temporal()
}

impl FileSet {
    pub async fn open(&self, options: &OpenOptions) -> Result<United> {
        let mut united = self.open_files(options, self.members.len() > 1).await?;
        if options.columns.given().is_none() {
            let typed = |field: &Field| Field::new(&field.name, text_for_blanks(&field.data_type));
            let is_lone = self.members.len() == 1 && united.files[0].folders.is_empty();
            if !is_lone {
                united.header = united.header.iter().map(typed).collect();
            }
            united.check_stated_types()?;
            for file in &mut united.files {
                reopen_as_needed(file, &united.header, options).await;
            }
        }
        for file in &mut united.files {
            file.origins = origins_of(file, &united.header).map_err(|error| file.member.blamed(error))?;
        }
        Ok(united)
    }

    /// The columns that [`Self::open`] would infer, but with the type Nothing where there are no values.
    pub async fn infer_columns(&self, options: &OpenOptions) -> Result<Header> {
        Ok(self.open_files(&OpenOptions { columns: Columns::Inferred, ..options.clone() }, true).await?.header)
    }

    async fn open_files(&self, options: &OpenOptions, leaves_blanks_untyped: bool) -> Result<United> {
        let mut files = Vec::new();
        let mut skipped = self.skipped.clone();
        for member in &self.members {
            let file = match options.columns.given() {
                Some(header) => open_with_columns(member, header, options).await,
                None => {
                    let mut source = options.source_of(member, Columns::Inferred);
                    source.table.leaves_blanks_untyped = leaves_blanks_untyped;
                    let input = source.open().await;
                    let folders =
                        without_columns(folders_in(member), input.as_ref().map_or(&[], |input| input.header()));
                    OpenFile { member: member.clone(), input, folders, origins: Vec::new() }
                }
            };
            match &member.label {
                Some(label) if member.file.size() == 0 || file.input.as_ref().is_err_and(has_no_rows) => {
                    skipped.push((label.clone(), skipped_note("it is empty")));
                }
                _ => files.push(file),
            }
        }
        let mut united = United { header: Header::default(), files, settings: options.settings.clone(), skipped };
        if united.files.iter().all(|file| file.input.is_err()) {
            united.check_opened()?;
        }
        united.header = match options.columns.given() {
            Some(header) => header.clone(),
            None if united.files.is_empty() => {
                bail!(CANNOT_EXTRACT_TABLE_STRUCTURE, "No file has rows to infer columns from")
            }
            None => Header::new(united_columns(&united.files, &stated_types(&options.settings)?)),
        };
        Ok(united)
    }
}

/// The file is asked only for the columns that its folders do not give.
async fn open_with_columns(member: &Member, header: &Header, options: &OpenOptions) -> OpenFile {
    let mut folders = folders_in(member);
    folders.retain(|folder| match_columns(&folder_fields(std::slice::from_ref(folder)), header)[0].is_some());
    if !folders.is_empty()
        && let Ok(input) = options.source_of(member, Columns::Inferred).open().await
    {
        folders = without_columns(folders, input.header());
    }
    let given = match_columns(&folder_fields(&folders), header);
    let others: Header =
        (0..header.len()).filter(|&at| !given.contains(&Some(at))).map(|at| header[at].clone()).collect();
    let columns =
        if matches!(options.columns, Columns::Table(_)) { Columns::Table(others) } else { Columns::Structure(others) };
    let input = options.source_of(member, columns).open().await;
    OpenFile { member: member.clone(), input, folders, origins: Vec::new() }
}

/// A column that is text in the table is parsed as text, so that `1.50` keeps its last digit.
async fn reopen_as_needed(file: &mut OpenFile, header: &Header, options: &OpenOptions) {
    let file_columns = file.own_columns();
    let pairs = file_columns
        .iter()
        .zip(match_columns(file_columns, header))
        .filter_map(|(field, at)| Some((field, &header[at?].data_type)));
    let changed: Vec<Field> = pairs
        .filter(|(field, wanted)| !is_converted(&field.data_type, wanted))
        .map(|(field, wanted)| Field::new(&field.name, wanted.clone()))
        .collect();
    if !changed.is_empty() {
        let mut source = options.source_of(&file.member, Columns::Inferred);
        source.table.inferred.extend(changed.iter().map(|field| field.name.clone()));
        let kept = source.table.types.iter().filter(|hint| changed.iter().all(|field| field.name != hint.name));
        source.table.types = kept.chain(&changed).cloned().collect();
        file.input = source.open().await;
    }
}

fn origins_of(file: &OpenFile, header: &Header) -> Result<Vec<Origin>> {
    if file.own_columns() == &header[..] {
        return Ok((0..header.len()).map(Origin::Read).collect());
    }
    let mut origins = vec![Origin::Missing; header.len()];
    let own_count = file.own_columns().len();
    let columns = [file.own_columns(), &folder_fields(&file.folders)].concat();
    for (in_file, at) in match_columns(&columns, header).into_iter().enumerate() {
        let Some(at) = at else {
            bail!(INCORRECT_DATA, "The column {} differs from another only in letter case", columns[in_file].name)
        };
        origins[at] = match in_file.checked_sub(own_count) {
            Some(folder) => Origin::Constant(column_of(file.folders[folder].1.as_deref(), &header[at])?),
            None => Origin::Read(in_file),
        };
    }
    Ok(origins)
}

impl United {
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Fails as the first file did that could not be opened.
    pub fn check_opened(&self) -> Result<()> {
        (0..self.files.len()).try_for_each(|file| self.input(file).map(drop))
    }

    fn check_stated_types(&self) -> Result<()> {
        let stated = stated_types(&self.settings)?;
        let Some(Field { name, .. }) =
            stated.iter().find(|field| match_columns(&[(*field).clone()], &self.header)[0].is_none())
        else {
            return Ok(());
        };
        self.check_opened()?;
        let error = error!(THERE_IS_NO_COLUMN, "A type is given for {name}, which is in none of the files");
        Err(error.suggest(name, self.header.iter().map(|field| field.name.as_str())))
    }

    /// A file that has no column in common with any other is another table, or no table at all.
    pub fn check_related(&self) -> Result<()> {
        let is_read = |origin: &Origin| matches!(origin, Origin::Read(_));
        let readers = |at: usize| self.files.iter().filter(|file| is_read(&file.origins[at])).count();
        let is_shared: Vec<bool> = (0..self.header.len()).map(|at| readers(at) > 1).collect();
        let is_apart = |file: &&OpenFile| {
            !file.origins.iter().zip(&is_shared).any(|(origin, &is_shared)| is_shared && is_read(origin))
        };
        if self.files.len() <= 1 {
            return Ok(());
        }
        let Some(file) = self.files.iter().rfind(is_apart) else { return Ok(()) };
        let names: Vec<&str> = file.own_columns().iter().map(|field| field.name.as_str()).collect();
        let error = error!(INCORRECT_DATA, "None of the columns ({}) is in another of the files", names.join(", "));
        Err(file.member.blamed(error))
    }

    /// Adds `_file` and `_path`, unless the files have columns of those names. Tells how many it added.
    pub fn add_path_columns(&mut self) -> usize {
        let mut fields = self.header.to_vec();
        for name in ["_file", "_path"].into_iter().filter(|name| self.header.position(name).is_none()) {
            fields.push(Field::new(name, DataType::String));
            for file in &mut self.files {
                let path = &file.member.path[..];
                let text = if name == "_file" { path.rsplit('/').next().unwrap_or_default() } else { path };
                file.origins.push(Origin::Constant(Column::String([text].into_iter().collect())));
            }
        }
        let added = fields.len() - self.header.len();
        self.header = Header::new(fields);
        added
    }

    /// Each with the label of its file, which is empty for a lone one. They are complete once all has been read.
    pub fn notes(&self) -> Vec<(String, Note)> {
        let mut notes = self.skipped.clone();
        for (index, file) in self.files.iter().enumerate() {
            let file_notes = file.input.iter().flat_map(|input| input.notes());
            notes.extend(file_notes.map(|note| (self.label(index).into(), note)));
        }
        notes
    }
}
