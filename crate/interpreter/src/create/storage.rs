//! The engine and the keys of a new table. What only tunes a server is checked, kept in the statement, and not used.

use headrace_columns::sort::{SortKey, SortOrder};
use headrace_columns::{DataType, Field, Header, Result, bail, error};
use headrace_planner::expression_over;
use headrace_sql::ast::{self, ColumnDef, CreateTable, OrderByElement};
use headrace_storage::{ColumnSchema, EngineKind, TableDefinition};

use super::columns::check_names;
use crate::execute::Interpreter;

const ENGINES: [(&str, EngineKind); 8] = [
    ("Memory", EngineKind::Memory),
    ("Log", EngineKind::Memory),
    ("TinyLog", EngineKind::Memory),
    ("StripeLog", EngineKind::Memory),
    ("MergeTree", EngineKind::MergeTree),
    ("ReplicatedMergeTree", EngineKind::MergeTree),
    ("SharedMergeTree", EngineKind::MergeTree),
    ("Null", EngineKind::Null),
];

/// `CREATE TABLE t AS other` takes what it does not say itself from the other table.
pub(super) fn inherit(statement: &mut CreateTable, other: &CreateTable) {
    let (own, inherited) = (&mut statement.storage, other.storage.clone());
    if own.engine.is_none() || own.engine.as_ref().is_some_and(|engine| engine.name.ends_with("MergeTree")) {
        if own.order_by.is_none() && own.primary_key.is_none() {
            (own.order_by, own.primary_key) = (inherited.order_by, inherited.primary_key);
        }
        own.engine = own.engine.take().or(inherited.engine);
        own.partition_by = own.partition_by.take().or(inherited.partition_by);
        own.settings.extend(inherited.settings);
    }
    statement.constraints.extend(other.constraints.iter().cloned());
}

fn elements_of(key: &ast::Expr) -> Vec<ast::Expr> {
    key.as_function().filter(|call| call.name == "tuple").map_or_else(|| vec![key.clone()], |tuple| tuple.args.clone())
}

fn engine_of(statement: &mut CreateTable) -> Result<EngineKind> {
    let storage = &mut statement.storage;
    let default = if statement.temporary { "Memory" } else { "MergeTree" };
    let engine = storage.engine.get_or_insert_with(|| ast::Engine { name: default.into(), args: Vec::new() });
    let Some(&(_, kind)) = ENGINES.iter().find(|known| known.0 == engine.name) else {
        let error = error!(UNKNOWN_STORAGE, "The table engine {} is unknown or not implemented", engine.name);
        return Err(error.suggest(&engine.name, ENGINES.map(|known| known.0)));
    };
    if !engine.args.is_empty() && !engine.name.starts_with("Replicated") && !engine.name.starts_with("Shared") {
        bail!(BAD_ARGUMENTS, "The engine {} takes no arguments", engine.name);
    }
    if storage.ttl.is_some() {
        bail!(NOT_IMPLEMENTED, "TTL is not implemented");
    }
    let has_keys = storage.order_by.is_some() || storage.primary_key.is_some() || storage.partition_by.is_some();
    if has_keys && kind != EngineKind::MergeTree {
        bail!(BAD_ARGUMENTS, "The engine {} takes no ORDER BY, PRIMARY KEY or PARTITION BY", engine.name);
    }
    if let Some(primary_key) = storage.primary_key.as_ref().map(elements_of) {
        let ascending = |expr: &ast::Expr| OrderByElement {
            expr: expr.clone(),
            descending: false,
            nulls_first: false,
            collation: None,
            fill: None,
        };
        let order_by = storage.order_by.get_or_insert_with(|| primary_key.iter().map(ascending).collect());
        if !order_by.iter().map(|key| &key.expr).take(primary_key.len()).eq(&primary_key) {
            bail!(BAD_ARGUMENTS, "The primary key must be the start of ORDER BY");
        }
    }
    Ok(kind)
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
        data_type: Some(headrace_sql::parse_data_type(&column.data_type.to_string())?),
        default: column.default.clone(),
        comment: Some(column.comment.clone()).filter(|comment| !comment.is_empty()),
        codecs: column.codecs.clone(),
        ttl: None,
    })
}

impl Interpreter<'_> {
    pub(super) async fn define(
        &self,
        mut statement: CreateTable,
        columns: Vec<ColumnSchema>,
    ) -> Result<TableDefinition> {
        let engine = engine_of(&mut statement)?;
        let all: Vec<Field> = columns.iter().map(ColumnSchema::field).collect();
        check_names(&all)?;
        statement.columns = columns.iter().map(spelled_out).collect::<Result<_>>()?;
        let stored: Vec<Field> = columns.iter().filter(|column| column.is_stored()).map(ColumnSchema::field).collect();
        if stored.is_empty() {
            bail!(EMPTY_LIST_OF_COLUMNS_QUERIED, "A table needs a column that is stored");
        }
        let storage = &statement.storage;
        for expr in
            statement.indexes.iter().map(|index| &index.expr).chain(&storage.partition_by).chain(&storage.sample_by)
        {
            expression_over(&self.context, expr, &all).await?;
        }
        let allows_nulls = storage.settings.iter().any(|setting| setting.name == "allow_nullable_key");
        let (mut fields, mut key_expressions, mut sorting_key) = (stored.clone(), Vec::new(), Vec::new());
        for key in storage.order_by.iter().flatten().filter(|key| !elements_of(&key.expr).is_empty()) {
            let value = expression_over(&self.context, &key.expr, &stored).await?;
            if !value.is_deterministic() {
                bail!(BAD_ARGUMENTS, "The key {} is not deterministic", key.expr);
            }
            if key.expr.as_literal().is_some() || (value.data_type().contains(&DataType::is_nullable) && !allows_nulls)
            {
                bail!(
                    ILLEGAL_COLUMN,
                    "The key {} is constant, or nullable without the setting allow_nullable_key",
                    key.expr
                );
            }
            let column = value.as_input().map(|id| id.0 as usize).unwrap_or_else(|| {
                fields.push(Field::new(key.expr.to_string(), value.data_type().clone()));
                key_expressions.push(key.expr.clone());
                fields.len() - 1
            });
            sorting_key
                .push(SortKey { column, order: SortOrder { descending: key.descending, nulls_first: key.descending } });
        }
        Ok(TableDefinition { statement, engine, columns, header: Header::new(fields), key_expressions, sorting_key })
    }
}
