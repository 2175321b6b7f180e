//! Rows from a file, or from the text after `INSERT … FORMAT`.

use std::sync::Arc;

use headrace_columns::host::File;
use headrace_columns::{Block, Chunk, Column, DataType, Field, Header, Result, Settings, codes, quote_identifier};
use headrace_formats::{BadRow, BadRows, Columns, Input, MemoryFile, ReadOptions, Source};
use headrace_planner::Context;
use headrace_sql::ast::{Expr, ExprKind, Literal, MatcherKind, Query, TableName, TableSource};
use headrace_storage::{Catalog, TableId};

use super::targets::{header_for, listed_columns, with_table_like};
use crate::commits::Committer;
use crate::completion::Given;
use crate::names::{find_entry, holder_of, id_of, stored_table};
use crate::output::Output;
use crate::writing::{Rows, write};

const FIRST_SAMPLE_BYTES: u64 = 256 << 10;

/// A file for a table.
pub struct Load {
    pub file: Arc<dyn File>,
    /// Its extension hints at the format. It may be empty.
    pub name: String,
    pub format: Option<String>,
}

/// `SELECT * FROM file(…)` with the table's columns as its structure, if it has none.
pub(super) fn with_structure(query: &Query, header: &Header) -> Option<Query> {
    let Query::Select(select) = query else { return None };
    let [Expr { kind: ExprKind::Matcher(all), .. }] = &select.projection[..] else { return None };
    let mut select = (all.kind == MatcherKind::Asterisk && all.transformers.is_empty()).then(|| select.clone())?;
    let from = select.from.as_mut().filter(|from| from.joins.is_empty() && from.first.column_aliases.is_empty())?;
    let TableSource::Function(Expr { kind: ExprKind::Function(call), span, .. }) = &mut from.first.source else {
        return None;
    };
    if !["file", "url"].iter().any(|name| call.name.eq_ignore_ascii_case(name)) || !matches!(call.args.len(), 1 | 2) {
        return None;
    }
    let text = |text: &str| Expr::literal(Literal::String(text.into()), *span);
    let columns: Vec<_> =
        header.iter().map(|own| format!("{} {}", quote_identifier(&own.name), own.data_type)).collect();
    call.args.resize(2, text("auto"));
    call.args.push(text(&columns.join(", ")));
    Some(Query::Select(select))
}

pub(super) async fn write_inline_data(
    context: &Context,
    catalog: &mut Catalog,
    id: &TableId,
    targets: &[usize],
    header: Header,
    format: &str,
    data: &str,
) -> Result<()> {
    let source = Source {
        file: Arc::new(MemoryFile::new(data.into())),
        name: String::new(),
        format: Some(format.into()),
        infers_nanoseconds: false,
        columns: Columns::Structure(header),
        settings: context.settings.clone(),
    };
    write_file(context, catalog, id, targets, source.open().await?).await.map(drop)
}

async fn write_file(
    context: &Context,
    catalog: &mut Catalog,
    id: &TableId,
    targets: &[usize],
    input: Arc<dyn Input>,
) -> Result<Arc<BadRows>> {
    let (settings, given) = (&context.settings, Given::marked(targets, input.header()));
    let bad_rows = Arc::new(BadRows::allowing(settings.input_format_allow_errors_num));
    let pipe = input.read(ReadOptions {
        columns: (0..targets.len()).collect(),
        marks_missing: true,
        row_groups: None,
        bad_rows: bad_rows.clone(),
        streams: context.execution.max_threads,
        block_rows: settings.block_rows(),
    });
    write(context, catalog, id, Rows::Pipeline(pipe.into()), &given, &context.execution).await?;
    Ok(bad_rows)
}

/// Where the first rows misled, it starts again with what the whole file shows.
pub(crate) async fn load_file(
    context: &Context,
    committer: &Committer<'_>,
    output: &Output<'_>,
    name: &TableName,
    Load { file, name: file_name, format }: Load,
) -> Result<()> {
    let existing = match find_entry(context, name) {
        Some(_) => {
            let definition = &holder_of(context, name)?.1.definition;
            let targets = listed_columns(context, definition, &[], stored_table(context, name)?).await?;
            Some((header_for(context, definition, &targets), targets))
        }
        None => None,
    };
    let columns = existing.as_ref().map_or(Columns::Inferred, |(header, _)| Columns::Table(header.clone()));
    let source = Source {
        file,
        name: file_name,
        format,
        infers_nanoseconds: false,
        columns,
        settings: context.settings.clone(),
    };
    let looking_at = |bytes: u64| {
        let settings =
            Settings { input_format_max_bytes_to_read_for_schema_inference: bytes, ..(*source.settings).clone() };
        Source { settings: Arc::new(settings), ..source.clone() }
    };
    // A row must not be skipped because of a wrong guess.
    let skips_rows = source.settings.input_format_allow_errors_num > 0 && existing.is_none();
    let mut sampled = source.settings.input_format_max_bytes_to_read_for_schema_inference;
    let mut may_retry = sampled == 0 && !skips_rows;
    if sampled == 0 {
        sampled = if skips_rows { u64::MAX } else { FIRST_SAMPLE_BYTES };
    }
    let mut read_before;
    let (catalog, bad_rows) = loop {
        read_before = context.execution.progress.get().rows;
        let attempt = async {
            let input = context.execution.in_time(looking_at(sampled).open()).await?;
            may_retry &= input.is_sampled();
            let (mut catalog, targets) = match &existing {
                Some((_, targets)) => (context.catalog.clone(), targets.clone()),
                None => (with_table_like(context, name, input.header()).await?, (0..input.header().len()).collect()),
            };
            let bad_rows = write_file(context, &mut catalog, &id_of(context, name), &targets, input).await?;
            Ok((catalog, bad_rows))
        };
        match attempt.await {
            Err(error) if may_retry && is_about_values(&error) => (sampled, may_retry) = (u64::MAX, false),
            outcome => break outcome?,
        }
    };
    let added = context.execution.progress.get().rows - read_before;
    // Nothing that can fail comes after the commit.
    output.send_block(report(added, bad_rows.take())).await?;
    committer.commit_tables(&catalog).await
}

fn is_about_values(error: &headrace_columns::Error) -> bool {
    let others = [codes::INCORRECT_DATA, codes::CANNOT_EXTRACT_TABLE_STRUCTURE, codes::THERE_IS_NO_COLUMN];
    error.code().name.starts_with("CANNOT_PARSE")
        || error.code().name.ends_with("FROM_TEXT")
        || others.contains(&error.code())
}

/// One row: how many were added and skipped, and the first that were skipped.
fn report(added: u64, (count, rows): (u64, Vec<BadRow>)) -> Block {
    let texts = |text: fn(&BadRow) -> &str| Column::String(rows.iter().map(text).collect());
    let parts = vec![
        rows.iter().map(|row| row.line).collect(),
        texts(|row| row.column.as_deref().unwrap_or_default()),
        texts(|row| &row.text),
        texts(|row| row.error.message()),
    ];
    let names = ["line", "column", "text", "message"].map(String::from).into();
    let row =
        DataType::named_tuple(names, vec![DataType::UInt64, DataType::String, DataType::String, DataType::String]);
    let fields = [("added", DataType::UInt64), ("skipped", DataType::UInt64), ("rows", DataType::array(row))];
    let listed = Column::array(vec![0, rows.len() as u32], Column::tuple(parts, rows.len()));
    let chunk = Chunk::new(vec![vec![added].into(), vec![count].into(), listed], 1);
    Block { header: fields.into_iter().map(|(name, data_type)| Field::new(name, data_type)).collect(), chunk }
}
