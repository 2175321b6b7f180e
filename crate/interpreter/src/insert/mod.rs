//! INSERT: which table and columns its rows are for, and where they come from.

mod batch;
mod files;
mod growth;
mod loading;
mod report;
mod rows;
mod targets;
mod values;

use files::write_inline_data;
use headrace_columns::{Block, Chunk, DataType, Field, Header, Result, bail};
use headrace_planner::{Context, QueryPlan, plan_query};
use headrace_sql::ast::{Insert, InsertSource};
use headrace_storage::{Catalog, TableId};
pub use loading::Load;
pub(crate) use loading::load_files;
pub(crate) use rows::insert_rows;
use targets::header_for;
pub(crate) use targets::{column_names, listed_columns};
use values::values_chunk;

use crate::commits::Committer;
use crate::completion::Given;
use crate::names::{holder_of, id_of, stored_table};
use crate::writing::{Rows, write, write_block};

/// Runs an INSERT that has neither ON CONFLICT nor RETURNING.
pub(crate) async fn run_insert(context: &Context, committer: &Committer<'_>, sql: &str, insert: &Insert) -> Result<()> {
    let mut catalog = context.catalog.clone();
    write_source(context, sql, &mut catalog, &id_of(context, &insert.table), insert).await?;
    committer.commit_tables(&catalog).await
}

/// Adds the statement's rows to a table of this catalog, and gives the columns that it listed.
pub(crate) async fn write_source(
    context: &Context,
    sql: &str,
    catalog: &mut Catalog,
    id: &TableId,
    insert: &Insert,
) -> Result<Vec<usize>> {
    let definition = &holder_of(context, &insert.table)?.1.definition;
    let targets = listed_columns(context, definition, &insert.columns, stored_table(context, &insert.table)?).await?;
    let header = header_for(context, definition, &targets);
    match &insert.source {
        InsertSource::Query(query) => {
            let typed = files::with_structure(query, &header);
            let plan = plan_query(context, typed.as_ref().unwrap_or(query)).await?;
            let given = selected_for(&targets, &plan)?;
            // The SETTINGS that end the SELECT are those of the INSERT too.
            let context = &Context { settings: plan.settings(), ..context.clone() };
            write(context, catalog, id, Rows::planned(plan, &context.execution)?, &given, &context.execution).await?;
        }
        InsertSource::Values(rows) => {
            let mut chunk = Some(values_chunk(context, sql, rows, &header).await?);
            write_marked(context, catalog, id, &targets, &header, &mut || Ok(chunk.take())).await?;
        }
        InsertSource::Data { format, data } => {
            write_inline_data(context, catalog, id, &targets, header, format, data).await?;
        }
        InsertSource::Defaults => {
            let header = Header::new(vec![Field::new("dummy", DataType::UInt8)]);
            let one_row = Block { header, chunk: Chunk::new(vec![vec![0u8].into()], 1) };
            write_block(context, catalog, id, one_row, &[]).await?;
        }
    }
    Ok(targets)
}

/// The selected columns go to the ordinary ones.
pub(crate) async fn fill_new_table(
    context: &Context,
    catalog: &mut Catalog,
    id: &TableId,
    plan: QueryPlan,
) -> Result<()> {
    let table = catalog.table(id)?.clone();
    let given = selected_for(&listed_columns(context, &table.definition, &[], &table).await?, &plan)?;
    write(context, catalog, id, Rows::planned(plan, &context.execution)?, &given, &context.execution).await
}

/// The chunks have the header's columns, then for each a UInt8 column that is 1 where the row has no value for it.
async fn write_marked(
    context: &Context,
    catalog: &mut Catalog,
    id: &TableId,
    targets: &[usize],
    header: &Header,
    next: &mut dyn FnMut() -> Result<Option<Chunk>>,
) -> Result<()> {
    let marks = header.iter().map(|_| Field::new("missing", DataType::UInt8));
    let rows = Rows::Chunks(header.iter().cloned().chain(marks).collect(), next);
    write(context, catalog, id, rows, &Given::marked(targets, header), &context.execution).await
}

fn selected_for(targets: &[usize], plan: &QueryPlan) -> Result<Vec<Given>> {
    let header = plan.header();
    if header.len() != targets.len() {
        bail!(NUMBER_OF_COLUMNS_DOESNT_MATCH, "The SELECT gives {} columns for {}", header.len(), targets.len());
    }
    Ok(Given::plain(targets, &header))
}
