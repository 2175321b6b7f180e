//! `insert`: rows that come from the program rather than from SQL.

use headrace_columns::{Chunk, Column, DataType, Field, Header, Result, bail};
use headrace_formats::cast_exactly;
use headrace_planner::Context;
use headrace_sql::ast::TableName;

use super::growth::Growth;
use super::report::Report;
use super::targets::{header_for, positions_of, with_table_like};
use super::write_marked;
use crate::commits::Committer;
use crate::names::{find_entry, id_of, spelling};
use crate::output::Output;
use crate::request::InsertRows;

/// It has a result only if the table grew.
pub(crate) async fn insert_rows(
    context: &Context,
    committer: &Committer<'_>,
    output: &Output<'_>,
    name: &TableName,
    rows: &dyn InsertRows,
) -> Result<()> {
    let mut growth = Growth::of(context, name);
    let mut catalog = match (&mut growth, find_entry(context, name)) {
        (Some(growth), _) => {
            grow_for(context, growth, rows)?;
            growth.apply(context).await?
        }
        (None, Some(_)) => context.catalog.clone(),
        (None, None) => with_table_like(context, name, &inferred_header(rows)?).await?,
    };
    let id = id_of(context, name);
    let definition = catalog.holder_of(catalog.table(&id)?)?.definition.clone();
    let targets = positions_of(context, &definition, &rows.column_names())?;
    let header = header_for(context, &definition, &targets);
    let mut batches = 0..rows.batch_count();
    let mut next_chunk = || batches.next().map(|batch| marked_chunk(rows, batch, &header)).transpose();
    write_marked(context, &mut catalog, &id, &targets, &header, &mut next_chunk).await?;
    if growth.as_ref().is_some_and(|growth| !growth.is_empty()) {
        output.send_block(Report { growth, ..Report::default() }.into_block()).await?;
    }
    committer.commit_tables(&catalog).await
}

fn inferred_header(rows: &dyn InsertRows) -> Result<Header> {
    let names = rows.column_names();
    if names.is_empty() {
        bail!(CANNOT_EXTRACT_TABLE_STRUCTURE, "The table does not exist, and the rows have no columns to make it from");
    }
    names.into_iter().enumerate().map(|(column, name)| Ok(Field::new(name, rows.infer_type(column)?))).collect()
}

pub(super) fn marked_chunk(rows: &dyn InsertRows, batch: usize, header: &Header) -> Result<Chunk> {
    let mut values = Vec::new();
    let mut marks = Vec::new();
    for (column, field) in header.iter().enumerate() {
        let (read, missing) = rows.read(column, batch, &field.data_type)?;
        values.push(read);
        marks.push(Column::from(missing));
    }
    let length = values.first().map_or(0, Column::len);
    Ok(Chunk::new([values, marks].concat(), length))
}

/// Rows that share no column with the table change nothing, and so are refused.
pub(super) fn grow_for(context: &Context, growth: &mut Growth, rows: &dyn InsertRows) -> Result<()> {
    let table_names = || growth.columns().iter().map(|column| column.name.as_str());
    let place_of = |name: &String| {
        let spelled = || {
            spelling(context, name, table_names())
                .and_then(|spelled| table_names().position(|candidate| candidate == spelled))
        };
        table_names().position(|candidate| candidate == name).or_else(spelled)
    };
    let names = rows.column_names();
    let places: Vec<Option<usize>> = names.iter().map(place_of).collect();
    if rows.batch_count() == 0 || places.iter().all(Option::is_none) {
        return Ok(());
    }
    for (column, (name, place)) in names.iter().zip(&places).enumerate() {
        match (*place, rows.infer_type(column)) {
            (None, inferred) => growth.add(&Field::new(name, inferred?)),
            (Some(place), Ok(incoming)) => {
                let stored_type = growth.columns()[place].data_type.clone();
                if let Some(wider) = growth.wider_type(place, &incoming)
                    && (growth.is_untyped(place) || !fits(context, rows, column, &incoming, &stored_type))
                {
                    growth.widen(place, &wider);
                }
                if incoming.is_nullable() {
                    growth.allow_null(place);
                }
            }
            // Mixed values may still suit the column's type.
            (Some(_), Err(_)) => {}
        }
    }
    (0..growth.columns().len())
        .filter(|&position| !places.contains(&Some(position)))
        .for_each(|position| growth.allow_null(position));
    Ok(())
}

/// Whether the column's present type holds every value as it is. Values that are nested are not looked at.
fn fits(context: &Context, rows: &dyn InsertRows, column: usize, incoming: &DataType, stored: &DataType) -> bool {
    let is_kept = |batch: usize| {
        let (values, _) = rows.read(column, batch, incoming)?;
        cast_exactly(&values, incoming, &stored.make_nullable(), &context.settings)
    };
    (stored.base().is_number() || stored.base().is_temporal())
        && (0..rows.batch_count()).all(|batch| is_kept(batch).is_ok())
}
