//! `load`: files into a table, which it creates, grows or replaces.
//!
//! It starts with the cheapest guesses, and starts again where they turn out wrong: with what the whole of each file
//! shows, with small files no longer joined, or with columns made nullable.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use headrace_columns::{Chunk, Column, DataType, Error, Field, Header, Result, Settings, codes};
use headrace_formats::{
    BadRows, Columns, FileSet, NamedFile, NoteKind, OpenOptions, TableHints, match_columns, stated_types,
};
use headrace_pipeline::{SimpleTransform, lock};
use headrace_planner::Context;
use headrace_sql::ast::TableName;
use headrace_storage::{Catalog, ColumnSchema};

use super::files::read_options;
use super::growth::{Growth, has_views};
use super::report::Report;
use super::targets::{header_for, listed_columns, with_table_like};
use crate::commits::Committer;
use crate::completion::Given;
use crate::definition::may_grow;
use crate::names::{catalog_with, find_entry, holder_of, id_of, stored_table, with_catalog};
use crate::output::Output;
use crate::writing::{Rows, write};

const FIRST_SAMPLE_BYTES: u64 = 256 << 10;

/// Files for a table.
#[derive(Clone)]
pub struct Load {
    pub files: Vec<NamedFile>,
    /// Whether they were given as a list, even a list of one.
    pub is_list: bool,
    pub format: Option<String>,
    /// Whether their rows take the place of the table's.
    pub replaces: bool,
}

pub(crate) async fn load_files(
    context: &Context,
    committer: &Committer<'_>,
    output: &Output<'_>,
    name: &TableName,
    Load { files, is_list, format, replaces }: Load,
) -> Result<()> {
    // A table that is made anew keeps the letter case of its name.
    let name = &TableName { name: id_of(context, name).name, ..name.clone() };
    let context = &with_catalog(context, if replaces { emptied(context, name)? } else { context.catalog.clone() });
    let files = context.execution.in_time(FileSet::of(files, is_list, is_list, &context.settings)).await?;
    let (catalog, report) =
        Loader { context, name, format, is_thorough: false, was_sampled: true, null_columns: BTreeSet::new() }
            .load(&files)
            .await?;
    committer.claim.count_rows(report.row_count, report.skipped_count);
    // Nothing that can fail comes after the commit.
    output.send_block(report.into_block()).await?;
    committer.commit_tables(&catalog).await
}

/// A table whose definition is only what earlier data showed is made anew. Any other keeps its definition.
fn emptied(context: &Context, name: &TableName) -> Result<Catalog> {
    let mut catalog = context.catalog.clone();
    if find_entry(context, name).is_none() {
        return Ok(catalog);
    }
    let (id, table) = holder_of(context, name)?;
    let definition = &table.definition;
    let is_inferred = may_grow(definition)
        && definition.statement.keys.is_empty()
        && definition.statement.constraints.is_empty()
        && definition.columns.iter().all(|column| column.default.is_none() && !column.is_required);
    if !is_inferred || has_views(&catalog, &id) || id.database != context.database {
        return catalog_with(context, &id, table.with_parts(Vec::new()));
    }
    catalog.set(&id.database, &id.name, None).map(|()| catalog)
}

fn is_about_values(error: &Error) -> bool {
    let others = [
        codes::INCORRECT_DATA,
        codes::CANNOT_EXTRACT_TABLE_STRUCTURE,
        codes::THERE_IS_NO_COLUMN,
        codes::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
        codes::CANNOT_CONVERT_TYPE,
    ];
    error.code().name.starts_with("CANNOT_PARSE")
        || error.code().name.ends_with("FROM_TEXT")
        || others.contains(&error.code())
}

struct Loader<'a> {
    context: &'a Context,
    name: &'a TableName,
    format: Option<String>,
    /// Whether types are inferred from all of each file, and the table widens even where the values might have fitted.
    is_thorough: bool,
    /// Whether the last attempt left a part of a file out of its inference.
    was_sampled: bool,
    /// The columns of a growing table that rows turned out to have no value for.
    null_columns: BTreeSet<usize>,
}

impl Loader<'_> {
    async fn load(mut self, files: &FileSet) -> Result<(Catalog, Report)> {
        let Loader { context, name, .. } = self;
        let skips_rows = context.settings.input_format_allow_errors_num > 0;
        let is_growing = Growth::of(context, name).is_some();
        // A row must not be skipped because of a wrong guess.
        self.is_thorough = skips_rows && (is_growing || find_entry(context, name).is_none());
        let mut joined = None;
        if !skips_rows {
            let options = self.options(Columns::Inferred, TableHints::default());
            joined = context.execution.in_time(async { Ok(files.joined(&options).await) }).await?;
        }
        loop {
            let known_nulls = self.null_columns.len();
            let has_notes = |report: &Report| report.notes.iter().any(|(_, note)| note.kind != NoteKind::SkippedFile);
            match self.attempt(joined.as_ref().unwrap_or(files)).await {
                Ok((_, report)) if joined.is_some() && has_notes(&report) => joined = None,
                Ok(_) if self.null_columns.len() > known_nulls => {}
                Err(error)
                    if is_about_values(&error)
                        && !self.is_thorough
                        && !skips_rows
                        && (self.was_sampled || is_growing) =>
                {
                    self.is_thorough = true;
                }
                Err(_) if joined.is_some() => joined = None,
                outcome => return outcome,
            }
        }
    }

    fn options(&self, columns: Columns, table: TableHints) -> OpenOptions {
        let sampled = match self.context.settings.input_format_max_bytes_to_read_for_schema_inference {
            0 if self.is_thorough => u64::MAX,
            0 => FIRST_SAMPLE_BYTES,
            stated => stated,
        };
        let settings = Settings {
            input_format_max_bytes_to_read_for_schema_inference: sampled,
            ..(*self.context.settings).clone()
        };
        OpenOptions {
            format: self.format.clone(),
            infers_nanoseconds: false,
            columns,
            table,
            settings: Arc::new(settings),
        }
    }

    async fn attempt(&mut self, files: &FileSet) -> Result<(Catalog, Report)> {
        let Loader { context, name, .. } = *self;
        let id = id_of(context, name);
        let execution = &context.execution;
        let mut growth = Growth::of(context, name);
        let mut hints = TableHints::default();
        let mut catalog = context.catalog.clone();
        if let Some(growth) = &mut growth {
            self.grow_for(files, growth).await?;
            catalog = growth.apply(context).await?;
            let stated = stated_types(&context.settings)?;
            let numbers =
                catalog.table(&id)?.definition.columns.iter().filter(|column| column.data_type.base().is_number());
            hints.inferred =
                numbers.map(|column| column.name.clone()).filter(|name| stated.position(name).is_none()).collect();
        }
        let existing = match find_entry(context, name) {
            Some(_) => Some(target_columns(&with_catalog(context, catalog.clone()), name).await?),
            None => None,
        };
        let columns = existing.as_ref().map_or(Columns::Inferred, |(header, _)| Columns::Table(header.clone()));
        let united = execution.in_time(files.open(&self.options(columns, hints))).await?;
        united.check_opened()?;
        self.was_sampled = united.is_sampled();
        let targets = match existing {
            Some((_, targets)) => targets,
            None => {
                united.check_related()?;
                catalog = with_table_like(context, name, united.header()).await?;
                (0..united.header().len()).collect()
            }
        };
        let bad_rows = Arc::new(BadRows::allowing(context.settings.input_format_allow_errors_num));
        let all_files = (0..united.file_count()).map(|file| (file, None)).collect();
        let mut pipe = united.read(all_files, &read_options(context, targets.len(), bad_rows.clone()))?;
        let watcher = NullWatcher::new(growth.as_ref(), &targets, united.header());
        if !watcher.watched.is_empty() {
            pipe.add_per_stream(pipe.header().clone(), || watcher.clone().into_processor());
        }
        let given = Given::marked(&targets, united.header());
        let read_before = execution.progress.get().rows;
        write(context, &mut catalog, &id, Rows::Pipeline(pipe.into()), &given, execution).await?;
        self.null_columns.extend(lock(&watcher.found).iter());
        let (skipped_count, skipped) = bad_rows.take();
        let skipped = skipped.into_iter().map(|row| (united.label(row.file).into(), row)).collect();
        let row_count = execution.progress.get().rows - read_before;
        Ok((catalog, Report { row_count, skipped_count, skipped, notes: united.notes(), growth }))
    }

    /// Files whose columns cannot be inferred, or are none of the table's, are left to be read as the table is.
    async fn grow_for(&self, files: &FileSet, growth: &mut Growth) -> Result<()> {
        let table_fields: Vec<Field> = growth.columns().iter().map(ColumnSchema::field).collect();
        // Text that looks like an ambiguous date needs no answer if the column is text.
        let is_text =
            |&column: &usize| *table_fields[column].data_type.base() == DataType::String && !growth.is_untyped(column);
        let types = (0..table_fields.len()).filter(is_text).map(|column| table_fields[column].clone()).collect();
        let options = self.options(Columns::Inferred, TableHints { types, ..TableHints::default() });
        let incoming = self
            .context
            .execution
            .in_time(async { Ok(files.infer_columns(&options).await.unwrap_or_default()) })
            .await?;
        let places = match_columns(&incoming, &table_fields);
        let stated = stated_types(&self.context.settings)?;
        if places.iter().any(Option::is_some) {
            for (field, place) in incoming.iter().zip(&places) {
                let Some(place) = *place else {
                    growth.add(field);
                    continue;
                };
                let (from, to) = (table_fields[place].data_type.base(), field.data_type.base());
                if *to == DataType::String && stated.position(&field.name).is_some() {
                    growth.widen(place, to);
                } else if let Some(wider) = growth.wider_type(place, to)
                    && (self.is_thorough || !may_fit(from, to))
                {
                    growth.widen(place, &wider);
                }
            }
        }
        self.null_columns.iter().for_each(|&column| growth.allow_null(column));
        Ok(())
    }
}

/// Whether values of the incoming type may well fit the column, and are refused if they do not.
fn may_fit(stored: &DataType, incoming: &DataType) -> bool {
    stored.is_integer() && incoming.is_integer()
        || stored.as_decimal().is_some() && incoming.as_decimal().is_none()
        || *incoming == DataType::String
}

async fn target_columns(context: &Context, name: &TableName) -> Result<(Header, Vec<usize>)> {
    let definition = &holder_of(context, name)?.1.definition;
    let targets = listed_columns(context, definition, &[], stored_table(context, name)?).await?;
    Ok((header_for(context, definition, &targets), targets))
}

/// Finds the columns that must become nullable. It lets their rows through, so that one attempt finds them all.
#[derive(Clone)]
struct NullWatcher {
    /// The position of a column's marks in the chunks, and of the column in the table.
    watched: Vec<(usize, usize)>,
    found: Arc<Mutex<BTreeSet<usize>>>,
}

impl NullWatcher {
    fn new(growth: Option<&Growth>, targets: &[usize], header: &Header) -> NullWatcher {
        let is_watched = |&(read, column): &(usize, usize)| {
            !header[read].data_type.is_nullable()
                && growth.is_some_and(|growth| column < growth.columns().len() && growth.could_take_null(column))
        };
        let columns = targets.iter().copied().enumerate().filter(is_watched);
        NullWatcher {
            watched: columns.map(|(read, column)| (targets.len() + read, column)).collect(),
            found: Arc::default(),
        }
    }
}

impl SimpleTransform for NullWatcher {
    fn name(&self) -> &'static str {
        "NullWatcher"
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        let mut columns = chunk.columns().to_vec();
        for &(marks, column) in &self.watched {
            if columns[marks].flat().as_slice::<u8>().iter().any(|&mark| mark != 0) {
                lock(&self.found).insert(column);
                columns[marks] = Column::from(vec![0u8; chunk.rows()]);
            }
        }
        Ok(Chunk::new(columns, chunk.rows()))
    }
}
