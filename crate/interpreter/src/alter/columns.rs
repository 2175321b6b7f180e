//! Adding, dropping, renaming and modifying columns.

use headrace_columns::{DataType, Dialect, Result, bail, error};
use headrace_planner::Context;
use headrace_sql::ast::{ColumnDef, ColumnPlace, ColumnProperty, DefaultKind, ElementChange, Expr, ExprKind, KeyKind};
use headrace_storage::{Catalog, ColumnSchema, MaterializedView, StoredTable, TableDefinition, TableId};

use super::draft::{Draft, names_in};
use super::partitions::partition_id;
use crate::definition::{declared_columns, is_implicitly_nullable, plan_feed};
use crate::names::column_spelling;

fn rename_in(expr: &mut Expr, old: &str, new: &str) {
    match &mut expr.kind {
        ExprKind::Identifier(parts) if parts.join(".") == old => *parts = vec![new.into()],
        // An element of a tuple, or another subcolumn.
        ExprKind::Identifier(parts) if parts[0] == old => parts[0] = new.into(),
        ExprKind::Lambda(lambda) if lambda.parameters.iter().any(|parameter| parameter == old) => {}
        _ => expr.children_mut().into_iter().for_each(|child| rename_in(child, old, new)),
    }
}

/// Whether it is that column, or a part of that Nested column.
fn is_called(column: &ColumnSchema, name: &str) -> bool {
    column
        .name
        .strip_prefix(name)
        .is_some_and(|rest| rest.is_empty() || (rest.starts_with('.') && column.data_type.as_array().is_some()))
}

fn is_in_a_key(definition: &TableDefinition, name: &str) -> bool {
    definition.position_in_header(name).is_some_and(|position| definition.is_in_a_key(position))
}

fn check_free(definition: &TableDefinition, name: &str) -> Result<()> {
    let controls = definition.merge_mode.iter().flat_map(|merge_mode| merge_mode.control_columns());
    if is_in_a_key(definition, name) || controls.into_iter().any(|control| definition.header[control].name == name) {
        bail!(ALTER_OF_COLUMN_IS_FORBIDDEN, "The column {name} is in a key, or tells the engine how to fold rows");
    }
    Ok(())
}

/// Whether the stored values are as good for the one type as for the other.
fn keeps_values(old: &DataType, new: &DataType) -> bool {
    match (old.as_enum(), new.as_enum()) {
        (Some(a), Some(b)) => {
            old.number_kind() == new.number_kind() && a.entries().iter().all(|entry| b.entries().contains(entry))
        }
        _ => old.plain() == new.plain(),
    }
}

impl Draft {
    pub(super) fn position(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|(column, _)| column.name == name)
    }

    fn schemas(&self) -> Vec<ColumnSchema> {
        self.columns.iter().map(|(column, _)| column.clone()).collect()
    }

    fn position_for(&self, place: &ColumnPlace) -> Result<usize> {
        let ColumnPlace::After(name) = place else { return Ok(0) };
        let position = self.columns.iter().rposition(|(column, _)| is_called(column, name));
        Ok(position.ok_or_else(|| error!(NO_SUCH_COLUMN_IN_TABLE, "The table has no column {name}"))? + 1)
    }

    fn rename(&mut self, position: usize, new: &str) -> Result<()> {
        if self.position(new).is_some() {
            bail!(DUPLICATE_COLUMN, "The table has a column {new} already");
        }
        let old = std::mem::replace(&mut self.columns[position].0.name, new.into());
        let statement = &mut self.statement;
        let of_columns = self
            .columns
            .iter_mut()
            .flat_map(|(column, _)| column.default.iter_mut().map(|default| &mut default.expr).chain(&mut column.ttl));
        let uses = of_columns
            .chain(statement.storage.ttl.iter_mut().flat_map(|rule| rule.condition.iter_mut().chain([&mut rule.time])))
            .chain(&mut statement.storage.sample_by)
            .chain(statement.indexes.iter_mut().map(|index| &mut index.expr))
            .chain(statement.constraints.iter_mut().map(|constraint| &mut constraint.expr))
            .chain(statement.storage.engine.iter_mut().flat_map(|engine| &mut engine.args));
        uses.for_each(|expr| rename_in(expr, &old, new));
        for key in &mut statement.keys {
            let referred = match &mut key.kind {
                KeyKind::Foreign { table, columns } if *table == statement.name => &mut columns[..],
                _ => &mut [],
            };
            key.columns.iter_mut().chain(referred).filter(|name| **name == old).for_each(|name| *name = new.into());
        }
        Ok(())
    }

    /// The keys and the standard checks that read a column go with it.
    fn drop_constraints_on(&mut self, column: &str) {
        let reads_it = |expr: &Expr| names_in(expr).iter().any(|name| name == column);
        self.statement.keys.retain(|key| key.columns.iter().all(|name| name != column));
        self.statement.constraints.retain(|check| check.dialect != Some(Dialect::Standard) || !reads_it(&check.expr));
    }

    fn remove(&mut self, position: usize, property: ColumnProperty) -> Result<()> {
        let column = &mut self.columns[position].0;
        let kind = column.default.as_ref().map(|default| default.kind);
        match (property, kind) {
            (ColumnProperty::Codec, _) if !column.codecs.is_empty() => column.codecs.clear(),
            (ColumnProperty::Ttl, _) if column.ttl.is_some() => column.ttl = None,
            (ColumnProperty::Comment, _) if !column.comment.is_empty() => column.comment.clear(),
            (ColumnProperty::Default, Some(DefaultKind::Default))
            | (ColumnProperty::Materialized, Some(DefaultKind::Materialized))
            | (ColumnProperty::Alias, Some(DefaultKind::Alias)) => column.default = None,
            _ => bail!(
                BAD_ARGUMENTS,
                "The column {} has no {} to remove",
                column.name,
                format!("{property:?}").to_uppercase()
            ),
        }
        Ok(())
    }
}

pub(super) async fn add_column(
    context: &Context,
    draft: &mut Draft,
    written: &ColumnDef,
    place: Option<&ColumnPlace>,
    if_not_exists: bool,
) -> Result<()> {
    let mut added = declared_columns(context, std::slice::from_ref(written), &draft.schemas()).await?;
    if let Some(taken) = added.iter().find(|column| draft.position(&column.name).is_some() && !if_not_exists) {
        bail!(DUPLICATE_COLUMN, "The table has a column {} already", taken.name);
    }
    added.retain(|column| draft.position(&column.name).is_none());
    let position = place.map_or(Ok(draft.columns.len()), |place| draft.position_for(place))?;
    draft.columns.splice(position..position, added.into_iter().map(|column| (column, None)));
    Ok(())
}

/// Gives the id of the one partition that the change is for.
pub(super) async fn change_column(
    context: &Context,
    draft: &mut Draft,
    table: &StoredTable,
    name: &str,
    if_exists: bool,
    change: &ElementChange,
) -> Result<Option<String>> {
    let definition = &table.definition;
    let name = column_spelling(context, name, &definition.columns);
    let is_whole = matches!(change, ElementChange::Drop | ElementChange::Clear(_));
    let is_meant = |column: &ColumnSchema| column.name == name || (is_whole && is_called(column, name));
    let Some(position) = definition.columns.iter().position(is_meant) else {
        let error = error!(NOT_FOUND_COLUMN_IN_BLOCK, "The table has no column {name}");
        return if if_exists {
            Ok(None)
        } else {
            Err(error.suggest(name, definition.columns.iter().map(|column| &*column.name)))
        };
    };
    if !matches!(change, ElementChange::Modify(..) | ElementChange::Remove(_) | ElementChange::Nullable(false)) {
        definition
            .columns
            .iter()
            .filter(|column| is_meant(column))
            .try_for_each(|column| check_free(definition, &column.name))?;
    }
    match change {
        ElementChange::Drop => {
            draft.columns.retain(|(column, _)| !is_meant(column));
            draft.drop_constraints_on(name);
            if context.settings.dialect.is_standard() {
                draft.statement.indexes.retain(|index| !names_in(&index.expr).iter().any(|read| read == name));
            }
        }
        ElementChange::Nullable(is_nullable) => {
            if *is_nullable
                && draft
                    .statement
                    .keys
                    .iter()
                    .any(|key| key.kind == KeyKind::Primary && key.columns.iter().any(|it| it == name))
            {
                bail!(ALTER_OF_COLUMN_IS_FORBIDDEN, "The column {name} is in the primary key");
            }
            let column = &mut draft.columns[position].0;
            column.is_required = !is_nullable;
            if column.data_type.is_nullable() != *is_nullable {
                column.data_type =
                    if *is_nullable { column.data_type.make_nullable() } else { column.data_type.base().clone() };
            }
        }
        ElementChange::Convert(data_type, value) => {
            let written = ColumnDef { data_type: Some(data_type.clone()), ..ColumnDef::named(name.into()) };
            modify_column(context, draft, position, &written, definition).await?;
            draft.conversion = Some((position, value.clone()));
            draft.columns[position].1 = None;
        }
        ElementChange::Remove(ColumnProperty::Default)
            if definition.columns[position].default.is_none() && context.settings.dialect.is_standard() => {}
        ElementChange::Materialize(_) if definition.columns[position].default.is_none() => {
            bail!(BAD_ARGUMENTS, "The column {name} has no expression to materialize")
        }
        // Values that were inserted stay, and every other row has had its default all along.
        ElementChange::Materialize(_) if definition.columns[position].is_ordinary() => {}
        ElementChange::Clear(partition) | ElementChange::Materialize(partition) => {
            draft.columns.iter_mut().filter(|(column, _)| is_meant(column)).for_each(|(_, source)| *source = None);
            return partition_id(context, definition, partition).await;
        }
        ElementChange::Rename(new) => draft.rename(position, new)?,
        ElementChange::Remove(property) => draft.remove(position, *property)?,
        ElementChange::Modify(written, place) => {
            modify_column(context, draft, position, written, definition).await?;
            if let Some(place) = place.as_ref().filter(|place| **place != ColumnPlace::After(name.into())) {
                let moved = draft.columns.remove(position);
                draft.columns.insert(draft.position_for(place)?, moved);
            }
        }
    }
    Ok(None)
}

async fn modify_column(
    context: &Context,
    draft: &mut Draft,
    position: usize,
    written: &ColumnDef,
    definition: &TableDefinition,
) -> Result<()> {
    if written.identity.is_some() {
        bail!(NOT_IMPLEMENTED, "Giving a column an identity is not implemented");
    }
    let column = &mut draft.columns[position].0;
    column.default = written.default.clone().or(column.default.take());
    column.ttl = written.ttl.clone().or(column.ttl.take());
    column.comment = written.comment.clone().unwrap_or(std::mem::take(&mut column.comment));
    if !written.codecs.is_empty() {
        column.codecs.clone_from(&written.codecs);
    }
    if written.data_type.is_none() {
        return Ok(());
    }
    // A standard type name says nothing about NULL, so that stays as it is.
    let keeps_nullability = is_implicitly_nullable(context, written);
    let not_null = written.not_null || keeps_nullability && !column.data_type.is_nullable();
    let [declared] = &declared_columns(context, &[ColumnDef { not_null, ..written.clone() }], &[]).await?[..] else {
        bail!(NOT_IMPLEMENTED, "A Nested column is modified a part at a time");
    };
    if !keeps_values(&column.data_type, &declared.data_type) {
        check_free(definition, &column.name)?;
    }
    if column.data_type.is_nullable()
        && !declared.data_type.is_nullable()
        && column.default.is_none()
        && column.is_stored()
        && context.settings.insert_null_as_default
    {
        bail!(BAD_ARGUMENTS, "The column {} is nullable: give it a DEFAULT to take the place of NULL", column.name);
    }
    if !keeps_nullability {
        column.is_required = declared.is_required;
    }
    (column.data_type, column.simple_aggregate) = (declared.data_type.clone(), declared.simple_aggregate.clone());
    Ok(())
}

/// Fails if the table has lost a column that a materialized view reads: every INSERT would fail from then on.
pub(super) async fn check_views_of(context: &Context, id: &TableId, changed: &Catalog) -> Result<()> {
    let old = &context.catalog.table(id)?.definition;
    let new = &changed.table(id)?.definition;
    if old.columns.iter().all(|column| new.columns.iter().any(|new_column| new_column.name == column.name)) {
        return Ok(());
    }
    let readers = changed.materialized_views().filter(|view| changed.source_of(view.table).as_ref() == Some(id));
    for MaterializedView { name, table: view, .. } in readers {
        let Some(feed) = &view.definition.statement.feed else { continue };
        if let Err(error) = plan_feed(context, feed, &view.definition.origin, changed).await {
            bail!(
                ALTER_OF_COLUMN_IS_FORBIDDEN,
                "The materialized view {name} would no longer work: {}",
                error.message()
            );
        }
    }
    Ok(())
}
