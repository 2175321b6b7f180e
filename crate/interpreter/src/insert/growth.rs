//! A table that `load` or `insert` made follows later data: it gains columns, and their types widen.

use std::rc::Rc;

use headrace_columns::{DataType, Field, Result, modules};
use headrace_formats::{cast_exactly, text_for_blanks, wider_type};
use headrace_planner::Context;
use headrace_sql::ast::TableName;
use headrace_storage::{Catalog, ColumnSchema, StoredTable, TableId};

use crate::alter::with_columns;
use crate::definition::may_grow;
use crate::names::{catalog_with, id_of};

pub(super) struct Widening {
    /// Its position in the table's definition.
    column: usize,
    pub name: String,
    pub from: DataType,
    pub to: DataType,
}

/// The changes to one table.
pub(super) struct Growth {
    id: TableId,
    table: Rc<StoredTable>,
    /// A materialized view would squeeze wider values into its own columns, so the types under one are fixed.
    has_views: bool,
    pub added: Vec<Field>,
    pub widened: Vec<Widening>,
}

pub(super) fn has_views(catalog: &Catalog, id: &TableId) -> bool {
    catalog
        .materialized_views()
        .any(|view| catalog.source_of(view.table).as_ref() == Some(id) || view.feed.to.as_ref() == Some(id))
}

/// Whether only the time zone can differ.
fn has_same_ticks(a: &DataType, b: &DataType) -> bool {
    match (a, b) {
        (DataType::DateTime(_), DataType::DateTime(_)) => true,
        (DataType::DateTime64(a, _), DataType::DateTime64(b, _)) => a == b,
        _ => a == b,
    }
}

impl Growth {
    /// `None` if there is no such table, or it may not grow.
    pub fn of(context: &Context, name: &TableName) -> Option<Growth> {
        let id = id_of(context, name);
        let table = context.catalog.table(&id).ok().filter(|table| may_grow(&table.definition))?.clone();
        Some(Growth { has_views: has_views(&context.catalog, &id), id, table, added: Vec::new(), widened: Vec::new() })
    }

    pub fn columns(&self) -> &[ColumnSchema] {
        &self.table.definition.columns
    }

    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.widened.is_empty()
    }

    fn can_widen(&self, column: usize) -> bool {
        !self.has_views && self.columns()[column].is_assignable()
    }

    /// Adds a column, in which the earlier rows have NULL.
    pub fn add(&mut self, field: &Field) {
        self.added.push(Field::new(&field.name, text_for_blanks(&field.data_type).make_nullable()));
    }

    /// Whether the column is text only because it has never had a value.
    pub fn is_untyped(&self, column: usize) -> bool {
        let ColumnSchema { name, data_type, default, .. } = &self.columns()[column];
        let is_placeholder = match data_type.as_array() {
            Some(element) => *element.base() == DataType::String,
            None => *data_type == DataType::String.make_nullable(),
        };
        let stored = match self.table.definition.position_in_header(name) {
            Some(stored) if is_placeholder && default.is_none() => stored,
            _ => return false,
        };
        let blank = data_type.default_value();
        self.table.parts.iter().all(|part| {
            part.granule_rows().into_iter().all(|rows| {
                let values = part.columns[stored].read(rows);
                (0..values.len()).all(|row| values.value(row) == blank)
            })
        })
    }

    /// The type that would hold values of the type `incoming` too, if that is not the column's own. Whether it is
    /// nullable stays as it is.
    pub fn wider_type(&self, column: usize, incoming: &DataType) -> Option<DataType> {
        let current = &self.columns()[column].data_type;
        if !self.can_widen(column) || current.base() == incoming.base() || *incoming.base() == DataType::Nothing {
            return None;
        }
        let wider =
            if self.is_untyped(column) { incoming.base().clone() } else { wider_type(current.base(), incoming.base()) };
        Some(text_for_blanks(&wider)).filter(|wider| !has_same_ticks(wider, current.base()))
    }

    pub fn widen(&mut self, column: usize, to: &DataType) {
        let ColumnSchema { name, data_type: from, .. } = self.columns()[column].clone();
        let before =
            self.widened.iter().position(|widening| widening.column == column).map(|at| self.widened.remove(at).to);
        let to = if before.as_ref().unwrap_or(&from).is_nullable() { to.make_nullable() } else { to.clone() };
        if to != from && self.can_widen(column) {
            self.widened.push(Widening { column, name, from, to });
        }
    }

    /// Whether a row without a value for the column is to make it nullable.
    pub fn could_take_null(&self, column: usize) -> bool {
        let schema = &self.columns()[column];
        self.can_widen(column)
            && schema.data_type.base().can_be_nullable()
            && !schema.data_type.is_nullable()
            && schema.default.is_none()
            && !schema.is_required
    }

    pub fn allow_null(&mut self, column: usize) {
        if self.could_take_null(column) {
            let widened = self.widened.iter().find(|widening| widening.column == column).map(|widening| &widening.to);
            self.widen(column, &widened.unwrap_or(&self.columns()[column].data_type).make_nullable());
        }
    }

    /// The catalog with the grown table. It fails if a value of the table would change.
    pub async fn apply(&self, context: &Context) -> Result<Catalog> {
        if self.is_empty() {
            return Ok(context.catalog.clone());
        }
        modules::Statements::run_async(|| self.grown_catalog(context)).await
    }

    async fn grown_catalog(&self, context: &Context) -> Result<Catalog> {
        let mut columns: Vec<(ColumnSchema, bool)> =
            self.columns().iter().map(|column| (column.clone(), true)).collect();
        for widening in &self.widened {
            let keeps_values = !self.is_untyped(widening.column);
            if keeps_values && widening.from.base() != widening.to.base() {
                self.check_values(context, widening)
                    .await
                    .map_err(|error| error.context(format_args!("column {}", widening.name)))?;
            }
            columns[widening.column].0.data_type = widening.to.clone();
            columns[widening.column].1 = keeps_values;
        }
        columns.extend(self.added.iter().map(|field| (ColumnSchema::plain(field), false)));
        catalog_with(context, &self.id, with_columns(context, &self.table, columns).await?)
    }

    async fn check_values(&self, context: &Context, Widening { name, from, to, .. }: &Widening) -> Result<()> {
        let Some(stored) = self.table.definition.position_in_header(name) else { return Ok(()) };
        for part in &self.table.parts {
            for rows in part.granule_rows() {
                cast_exactly(&part.columns[stored].read(rows).flat(), from, to, &context.settings)?;
                context.execution.yield_if_due().await;
            }
        }
        Ok(())
    }
}
