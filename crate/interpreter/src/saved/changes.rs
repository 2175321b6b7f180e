//! Writing how one catalog differs from another: the columns that the disk lacks, then a commit that refers to them.

use std::collections::HashMap;
use std::sync::Arc;

use headrace_columns::binary::write_length;
use headrace_columns::slices::{Effort, Sliced};
use headrace_columns::{DataType, Dialect, Field, Result, error};
use headrace_formats::native::write_column;
use headrace_functions::lasting_type_name;
use headrace_pipeline::{ExecutionContext, lock};
use headrace_sql::ast::{Expr, ExprKind};
use headrace_storage::{Catalog, DataFile, Entry, Location, Part, PartColumn, StoredTable};

use super::in_slices;
use super::records::{Kind, RecordWriter};
use crate::system::create_statement;

/// What starts each item of a commit.
pub(super) mod tag {
    pub const CREATE_DATABASE: u8 = 1;
    pub const DROP_DATABASE: u8 = 2;
    pub const FUNCTION: u8 = 3;
    pub const DROP_FUNCTION: u8 = 4;
    pub const DROP_TABLE: u8 = 5;
    pub const VIEW: u8 = 6;
    pub const DEFINITION: u8 = 7;
    pub const PARTS: u8 = 8;
    // Since version 2.
    pub const DIALECTS: u8 = 9;
    pub const FUNCTION_DIALECT: u8 = 10;
    pub const SEQUENCES: u8 = 11;
    pub const RECEIPTS: u8 = 32;
}

/// What starts each item of a list of parts.
pub(super) mod run {
    pub const END: u8 = 0;
    pub const KEPT: u8 = 1;
    /// Its values are records of the same file.
    pub const INLINE: u8 = 2;
    /// Its columns are in the data file. Since version 2.
    pub const PAGED: u8 = 3;
}

#[derive(Default)]
struct Commit(Vec<u8>);

impl Commit {
    fn item(&mut self, tag: u8, texts: &[&str]) {
        self.0.push(tag);
        self.texts(texts);
    }

    fn texts(&mut self, texts: &[&str]) {
        for text in texts {
            self.numbers(&[text.len() as u64]);
            self.0.extend_from_slice(text.as_bytes());
        }
    }

    fn dialects(&mut self, database: &str, name: &str, dialects: &[Dialect]) {
        self.item(tag::DIALECTS, &[database, name]);
        self.numbers(&[dialects.len() as u64]);
        dialects.iter().for_each(|dialect| self.texts(&[dialect.name()]));
    }

    /// Writes all sequences, since a counter moves without any change of the catalog.
    fn sequences(&mut self, catalog: &Catalog) {
        self.item(tag::SEQUENCES, &[]);
        self.numbers(&[catalog.sequences().len() as u64]);
        for (name, sequence) in catalog.sequences() {
            let last = *lock(&sequence.last);
            self.texts(&[name]);
            self.numbers(&[sequence.start, sequence.increment, sequence.min, sequence.max].map(|number| number as u64));
            self.numbers(&[sequence.cycles, sequence.is_owned, last.is_some()].map(u64::from));
            self.numbers(last.map(|last| last as u64).as_slice());
        }
    }

    fn paged_column(&mut self, column: &PartColumn) -> Result<()> {
        let Location { bytes, checksum } =
            column.location().ok_or_else(|| error!(LOGICAL_ERROR, "A column is not stored"))?;
        let summary = column.summary();
        self.numbers(&[
            bytes.start,
            bytes.end - bytes.start,
            checksum.into(),
            summary.encoded_bytes,
            summary.plain_bytes,
        ]);
        let subcolumns = summary.subcolumns.map_or(0, |count| u64::from(count) + 1);
        let flags = u64::from(summary.has_dictionary) | u64::from(summary.is_without_nulls) << 1 | subcolumns << 2;
        self.numbers(&[flags, summary.has_index.into()]);
        // The low bits of a float are mostly zeros.
        let range = summary.range.map(|ends| ends.map(|end| end.to_bits().swap_bytes()));
        for list in [range.as_slice().as_flattened(), summary.distinct_bound.as_slice()] {
            self.numbers(&[list.len() as u64]);
            self.numbers(list);
        }
        Ok(())
    }

    fn numbers(&mut self, numbers: &[u64]) {
        numbers.iter().for_each(|&number| write_length(number, &mut self.0));
    }
}

pub(super) fn lasting_changes<'a>(old: &'a Catalog, new: &'a Catalog) -> Vec<(&'a str, &'a str, Option<&'a Entry>)> {
    new.changes_since(old).into_iter().filter(|change| change.0 != Catalog::TEMPORARY).collect()
}

/// The statement as text. It fails if the text would not parse again, so that no unreadable file is written.
fn statement_of(entry: &Entry) -> Result<String> {
    let text = create_statement(entry);
    headrace_sql::parse_statement(&text)
        .map_err(|error| error.without_span().context("The definition cannot be saved"))?;
    Ok(text)
}

pub(super) async fn store_columns(
    file: &Arc<DataFile>,
    columns: &[Arc<PartColumn>],
    execution: &ExecutionContext,
) -> Result<()> {
    let file = file.clone();
    let columns = columns.to_vec();
    in_slices(Sliced::new(async move { file.store(&columns, &mut Effort::default()).await }), execution).await
}

pub(super) struct ChangeWriter<'a> {
    records: RecordWriter<'a>,
    /// Absent for a saved file, which holds its values itself.
    data_file: Option<&'a Arc<DataFile>>,
    /// Where the values of each column start, by the column's id.
    offsets: HashMap<u64, u64>,
    commit: Commit,
    execution: &'a ExecutionContext,
}

impl<'a> ChangeWriter<'a> {
    pub fn new(
        records: RecordWriter<'a>,
        data_file: Option<&'a Arc<DataFile>>,
        execution: &'a ExecutionContext,
    ) -> ChangeWriter<'a> {
        ChangeWriter { records, data_file, offsets: HashMap::new(), commit: Commit::default(), execution }
    }

    /// Gives the file's new length.
    pub async fn write(mut self, old: &Catalog, new: &Catalog) -> Result<u64> {
        for name in new.database_names().filter(|name| !old.has_database(name)) {
            self.commit.item(tag::CREATE_DATABASE, &[name]);
        }
        for name in old.database_names().filter(|name| !new.has_database(name)) {
            self.commit.item(tag::DROP_DATABASE, &[name]);
        }
        for name in old.functions().keys().filter(|name| !new.functions().contains_key(*name)) {
            self.commit.item(tag::DROP_FUNCTION, &[name]);
        }
        for (name, function) in
            new.functions().iter().filter(|(name, function)| old.functions().get(*name) != Some(function))
        {
            let text = Expr::new(ExprKind::Lambda(Box::new(function.lambda.clone())), Default::default()).to_string();
            headrace_sql::parse_expr(&text)?;
            self.commit.item(tag::FUNCTION, &[name, &text]);
            self.commit.item(tag::FUNCTION_DIALECT, &[name, function.dialect.name()]);
        }
        if !old.sequences().is_empty() || !new.sequences().is_empty() {
            self.commit.sequences(new);
        }
        if !new.receipts.is_empty() {
            self.commit.item(tag::RECEIPTS, &[]);
            self.commit.numbers(&[new.receipts.len() as u64]);
            self.commit.numbers(&new.receipts);
        }
        for (database, name, entry) in lasting_changes(old, new) {
            match entry {
                None => self.commit.item(tag::DROP_TABLE, &[database, name]),
                Some(entry @ Entry::View(view)) => {
                    self.commit.item(tag::VIEW, &[database, name, &statement_of(entry)?, &view.home]);
                    let fields = view.header.as_deref().unwrap_or_default();
                    self.commit.numbers(&[fields.len() as u64]);
                    for Field { name, data_type } in fields {
                        self.commit.texts(&[name, &lasting_type_name(&data_type.to_string(), data_type)?.to_string()]);
                    }
                    self.commit.dialects(database, name, &[view.dialect]);
                }
                Some(entry @ Entry::Table(table)) => {
                    let before = old.find(database, name).and_then(Entry::as_table);
                    let before = before.filter(|before| Arc::ptr_eq(&before.definition, &table.definition));
                    if before.is_none() {
                        let origin = &table.definition.origin;
                        self.commit.item(
                            tag::DEFINITION,
                            &[database, name, &statement_of(entry)?, &origin.database, origin.zone.name()],
                        );
                        let mut statement = table.definition.statement.clone();
                        let parts = statement.dialects_mut().map(|dialect| dialect.unwrap_or(origin.dialect));
                        self.commit.dialects(
                            database,
                            name,
                            &[origin.dialect].into_iter().chain(parts).collect::<Vec<_>>(),
                        );
                    }
                    self.commit.item(tag::PARTS, &[database, name]);
                    self.parts(table, before.map_or(&[], |before| &before.parts)).await?;
                }
            }
        }
        self.data_file.map_or(Ok(()), |file| file.flush())?;
        self.records.write(Kind::Commit, &self.commit.0).await?;
        Ok(self.records.position())
    }

    async fn parts(&mut self, table: &StoredTable, before: &[Arc<Part>]) -> Result<()> {
        let places: HashMap<*const Part, u64> = before.iter().map(Arc::as_ptr).zip(0..).collect();
        let placed: Vec<_> = table.parts.iter().map(|part| (part, places.get(&Arc::as_ptr(part)).copied())).collect();
        for parts in placed.chunk_by(|a, b| a.1.is_some_and(|place| b.1 == Some(place + 1))) {
            let (part, place) = parts[0];
            if let Some(first) = place {
                self.commit.item(run::KEPT, &[]);
                self.commit.numbers(&[first, parts.len() as u64]);
                continue;
            }
            let lineage = part.lineage;
            self.commit.item(if self.data_file.is_some() { run::PAGED } else { run::INLINE }, &[]);
            self.commit.numbers(&[part.rows as u64, lineage.first, lineage.last, lineage.level, part.is_merged.into()]);
            match self.data_file {
                Some(file) => self.paged_part(part, file).await?,
                None => self.inline_part(part, table).await?,
            }
        }
        self.commit.item(run::END, &[]);
        Ok(())
    }

    async fn paged_part(&mut self, part: &Part, file: &Arc<DataFile>) -> Result<()> {
        store_columns(file, &part.columns, self.execution).await?;
        let key = part.partition.to_bytes();
        self.commit.numbers(&[key.len() as u64]);
        self.commit.0.extend(key);
        self.commit.numbers(&[part.columns.len() as u64]);
        part.columns.iter().try_for_each(|column| self.commit.paged_column(column))
    }

    async fn inline_part(&mut self, part: &Part, table: &StoredTable) -> Result<()> {
        let fields = table.definition.stored_fields();
        self.commit.numbers(&[fields.len() as u64]);
        for (field, column) in fields.iter().zip(&part.columns) {
            let offset = self.column(part, column, &field.data_type.plain()).await?;
            self.commit.numbers(&[offset]);
        }
        Ok(())
    }

    async fn column(&mut self, part: &Part, column: &PartColumn, data_type: &DataType) -> Result<u64> {
        if let Some(&start) = self.offsets.get(&column.id()) {
            return Ok(start);
        }
        let start = self.records.position();
        for rows in part.granule_rows() {
            let mut content = Vec::new();
            write_length(rows.len() as u64, &mut content);
            write_column(data_type, &column.read(rows).flat(), &mut content);
            self.records.write(Kind::Values, &content).await?;
            self.execution.yield_if_due().await;
        }
        self.offsets.insert(column.id(), start);
        Ok(start)
    }
}
