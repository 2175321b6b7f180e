//! The engine and the keys of a new table. What only tunes a server is checked, kept in the statement, and not used.

use std::sync::Arc;

use headrace_columns::sort::{SortKey, SortOrder};
use headrace_columns::{DataType, Field, Header, Result, Settings, bail, modules};
use headrace_functions::{Expr, lasting_type_name};
use headrace_planner::{Context, expression_over};
use headrace_sql::ast::{self, ColumnDef, CreateTable, OrderByElement};
use headrace_storage::{Catalog, ColumnSchema, EngineKind, Origin, SkipIndex, TableDefinition};

use super::columns::check_names;
use super::engines::{GROWTH_SETTING, engine_of, key_elements, merge_mode_of, version_in_key};
use super::feeds::feed_of;

/// `CREATE TABLE t AS other` takes what it does not say itself from the other table.
pub(crate) fn inherit(statement: &mut CreateTable, other: &CreateTable) {
    let storage = &mut statement.storage;
    let inherited = other.storage.clone();
    if storage.engine.is_none() || storage.engine.as_ref().is_some_and(|engine| engine.name.ends_with("MergeTree")) {
        if storage.order_by.is_none() && storage.primary_key.is_none() {
            (storage.order_by, storage.primary_key) = (inherited.order_by, inherited.primary_key);
        }
        storage.engine = storage.engine.take().or(inherited.engine);
        storage.sample_by = storage.sample_by.take().or(inherited.sample_by);
        if storage.ttl.is_empty() {
            storage.ttl = inherited.ttl;
        }
        statement.indexes.extend(other.indexes.iter().cloned());
        storage.partition_by = storage.partition_by.take().or(inherited.partition_by);
        storage.settings.extend(inherited.settings.into_iter().filter(|setting| setting.name != GROWTH_SETTING));
    }
    statement.constraints.extend(other.constraints.iter().cloned());
}

fn ascending(expr: &ast::Expr) -> OrderByElement {
    OrderByElement { expr: expr.clone(), descending: false, nulls_first: false, collation: None, fill: None }
}

fn settle_keys(storage: &mut ast::Storage, kind: EngineKind) -> Result<()> {
    if !storage.ttl.is_empty() && kind != EngineKind::MergeTree {
        bail!(BAD_ARGUMENTS, "Only the MergeTree engines take TTL");
    }
    let has_keys = storage.order_by.is_some() || storage.primary_key.is_some() || storage.partition_by.is_some();
    if has_keys && kind != EngineKind::MergeTree {
        bail!(BAD_ARGUMENTS, "Only the MergeTree engines take ORDER BY, PRIMARY KEY and PARTITION BY");
    }
    if let Some(primary_key) = storage.primary_key.as_ref().map(key_elements) {
        let order_by = storage.order_by.get_or_insert_with(|| primary_key.iter().map(ascending).collect());
        if !order_by.iter().map(|key| &key.expr).take(primary_key.len()).eq(&primary_key) {
            bail!(BAD_ARGUMENTS, "The primary key must be the start of ORDER BY");
        }
    }
    Ok(())
}

fn spelled_out(column: &ColumnSchema) -> Result<ColumnDef> {
    if column.data_type.contains(&|part| *part == DataType::Nothing) {
        bail!(
            DATA_TYPE_CANNOT_BE_USED_IN_TABLES,
            "The column {} cannot have the type {}",
            column.name,
            column.data_type
        );
    }
    Ok(ColumnDef {
        name: column.name.clone(),
        data_type: Some(lasting_type_name(&column.type_name(), &column.data_type)?),
        not_null: column.is_required,
        identity: None,
        default: column.default.clone(),
        comment: Some(column.comment.clone()).filter(|comment| !comment.is_empty()),
        codecs: column.codecs.clone(),
        ttl: column.ttl.clone(),
    })
}

/// Compiles a table's keys. They must always give the same values, so they see nothing of the session.
struct Keys {
    context: Context,
    stored: Vec<Field>,
    allows_nulls: bool,
}

impl Keys {
    async fn compile(&self, key: &ast::Expr) -> Result<Expr> {
        fn has_subquery(expr: &ast::Expr) -> bool {
            matches!(expr.kind, ast::ExprKind::Subquery(_)) || expr.children().into_iter().any(has_subquery)
        }
        let value = expression_over(&self.context, key, &self.stored).await?;
        if !value.is_deterministic() || has_subquery(key) {
            bail!(BAD_ARGUMENTS, "The key {key} is not deterministic");
        }
        if key.as_literal().is_some() || (value.data_type().contains(&DataType::is_nullable) && !self.allows_nulls) {
            bail!(ILLEGAL_COLUMN, "The key {key} is constant, or nullable without the setting allow_nullable_key");
        }
        if value.data_type().contains(&|part| matches!(part, DataType::AggregateFunction(_))) {
            bail!(DATA_TYPE_CANNOT_BE_USED_IN_KEY, "The key {key} holds states of an aggregate function");
        }
        Ok(value)
    }
}

/// A context with nothing of the session but the zone, the dialect and the database of a definition.
pub(crate) fn context_at(context: &Context, origin: &Origin) -> Context {
    let settings = Arc::new(Settings { session_timezone: origin.zone.clone(), ..Settings::of(origin.dialect) });
    let database = origin.database.clone();
    Context { settings, database, catalog: Catalog::default(), parameters: None, ..context.clone() }
}

/// Makes a table's definition. It depends on its arguments alone, so a saved table gets the same definition again.
pub(crate) async fn define(
    context: &Context,
    mut statement: CreateTable,
    columns: Vec<ColumnSchema>,
    origin: Origin,
) -> Result<TableDefinition> {
    let engine = engine_of(&mut statement)?;
    settle_keys(&mut statement.storage, engine)?;
    check_names(&columns.iter().map(ColumnSchema::field).collect::<Vec<_>>())?;
    statement.columns = columns.iter().map(spelled_out).collect::<Result<_>>()?;
    let mut fields: Vec<Field> = columns.iter().filter(|column| column.is_stored()).map(ColumnSchema::field).collect();
    if fields.is_empty() {
        bail!(EMPTY_LIST_OF_COLUMNS_QUERIED, "A table needs a column that is stored");
    }
    let storage = &statement.storage;
    let keys = Keys {
        context: context_at(context, &origin),
        stored: fields
            .iter()
            .map(|field| Field::new(&field.name, field.data_type.in_session_zone(&origin.zone)))
            .collect(),
        allows_nulls: storage.settings.iter().any(|setting| setting.name == "allow_nullable_key"),
    };
    let mut key_expressions = Vec::new();
    let mut sorting_key = Vec::new();
    let mut partition_key = Vec::new();
    let version = version_in_key(storage).map(ascending);
    for key in storage.order_by.iter().flatten().chain(&version).filter(|key| !key_elements(&key.expr).is_empty()) {
        let value = keys.compile(&key.expr).await?;
        let column = value.as_input().map(|id| id.0 as usize).unwrap_or_else(|| {
            fields.push(Field::new(key.expr.to_string(), value.data_type().clone()));
            key_expressions.push(value);
            fields.len() - 1
        });
        sorting_key
            .push(SortKey { column, order: SortOrder { descending: key.descending, nulls_first: key.descending } });
    }
    for key in storage.partition_by.iter().flat_map(key_elements) {
        partition_key.push(keys.compile(&key).await?);
    }
    let mut skip_indexes = Vec::new();
    for index in &statement.indexes {
        for element in key_elements(&index.expr) {
            // An index on an ALIAS column or with a SQL function is recorded, but not built.
            let subject =
                expression_over(&keys.context, &element, &keys.stored).await.ok().filter(Expr::is_deterministic);
            skip_indexes.extend(subject.and_then(|subject| SkipIndex::new(index.kind(), &subject)));
        }
    }
    let header = Header::new(fields);
    let feed = feed_of(&statement, &origin.database)?;
    let mut definition = TableDefinition {
        statement,
        origin,
        engine,
        columns,
        header,
        key_expressions,
        sorting_key,
        partition_key,
        skip_indexes,
        merge_mode: None,
        feed,
        data_file: context.catalog.data_file.clone(),
    };
    definition.merge_mode = merge_mode_of(&definition, &keys.context.functions())?;
    // Scans, merges and commits need it.
    if definition.merge_mode.is_some()
        || !definition.skip_indexes.is_empty()
        || definition.statement.keys.iter().any(|key| !key.is_unique())
    {
        modules::Statements::require();
    }
    Ok(definition)
}

pub(super) async fn check_unused_parts(context: &Context, definition: &TableDefinition) -> Result<()> {
    let CreateTable { indexes, storage, .. } = &definition.statement;
    let all: Vec<Field> = definition.columns.iter().map(ColumnSchema::field).collect();
    for expr in indexes.iter().map(|index| &index.expr).chain(&storage.sample_by) {
        expression_over(context, expr, &all).await?;
    }
    check_ttl(context, definition).await?;
    super::engines::check_settings(definition)
}

async fn check_ttl(context: &Context, definition: &TableDefinition) -> Result<()> {
    let CreateTable { columns, storage, keys, .. } = &definition.statement;
    if definition.has_ttl() && !keys.is_empty() {
        bail!(NOT_IMPLEMENTED, "TTL on a table with a primary, unique or foreign key is not implemented");
    }
    let context = context_at(context, &definition.origin);
    let fields = definition.stored_fields();
    for column in columns.iter().filter(|column| column.ttl.is_some()) {
        if definition.position_in_header(&column.name).is_none_or(|position| definition.is_in_a_key(position)) {
            bail!(ILLEGAL_COLUMN, "The column {} is in a key or is not stored, and cannot have a TTL", column.name);
        }
    }
    for time in storage.ttl.iter().map(|rule| &rule.time).chain(columns.iter().flat_map(|column| &column.ttl)) {
        let value = expression_over(&context, time, fields).await?;
        if !value.data_type().base().is_temporal() || value.inputs().is_empty() || !value.is_deterministic() {
            bail!(BAD_TTL_EXPRESSION, "The TTL {time} must be a date or a time that follows from the row");
        }
    }
    for expr in columns.iter().filter_map(ColumnDef::unexpired_value).chain(storage.row_is_alive()) {
        expression_over(&context, &expr, fields).await?;
    }
    Ok(())
}
