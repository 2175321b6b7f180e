//! The tables of the database `system`. Their rows are made when a query reads them.

use headrace_columns::DataType::{self, String as Text, UInt8, UInt64};
use headrace_columns::{Block, Column, Dialect, Result, Settings, Value, modules};
use headrace_functions::framework::Binder;
use headrace_functions::{Registry, cast_column};
use headrace_pipeline::memory;
use headrace_planner::Context;
use headrace_sql::ast::{self, Statement, StatementKind};
use headrace_sql::for_dialect;
use headrace_storage::{Catalog, Entry, Partition, Table, TableDefinition};

use crate::system_rows::{block, columns_of, default_of, text};

fn number(value: impl TryInto<u64>) -> Value {
    Value::UInt(value.try_into().unwrap_or(u64::MAX))
}

pub(crate) fn create_statement(entry: &Entry) -> String {
    let kind = match entry {
        Entry::Table(table) => StatementKind::CreateTable(Box::new(table.definition.statement.clone())),
        Entry::View(view) => StatementKind::CreateView(Box::new(view.statement.clone())),
    };
    Statement { kind, format: None, settings: Vec::new(), span: Default::default() }.to_string()
}

pub(crate) fn table(context: &Context, name: &str) -> Option<Block> {
    modules::Statements::run(|| table_named(context, name))
}

fn table_named(context: &Context, name: &str) -> Option<Block> {
    let catalog = &context.catalog;
    Some(match name {
        "databases" => {
            let rows = catalog.database_names().map(|name| vec![text(name), text("Memory")]);
            block(&[("name", Text), ("engine", Text)], rows.collect())
        }
        "tables" => tables(catalog, context.settings.dialect),
        "columns" => columns(catalog),
        "parts" => parts(context).ok()?,
        "metrics" => {
            let metrics = [
                ("MemoryTracking", memory::used()),
                ("MemoryLimit", memory::limit().unwrap_or(0)),
                ("MemoryCache", memory::evictable()),
                ("HeapSize", memory::heap_size()),
            ];
            block(
                &[("metric", Text), ("value", UInt64)],
                metrics.map(|(name, value)| vec![text(name), number(value)]).into(),
            )
        }
        "functions" => functions(catalog),
        "settings" => settings(&context.settings),
        _ => return crate::information_schema::table(catalog, name.strip_prefix("information_schema.")?),
    })
}

fn key_text(key: Option<&ast::Expr>) -> String {
    match key.and_then(ast::Expr::as_function).filter(|call| call.name == "tuple") {
        Some(tuple) => tuple.args.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "),
        None => key.map_or(String::new(), ToString::to_string),
    }
}

fn tables(catalog: &Catalog, dialect: Dialect) -> Block {
    let row_of = |(database, name, entry): (&str, &str, &Entry)| {
        let table = entry.as_table();
        let storage = table.map(|table| table.definition.statement.storage.clone()).unwrap_or_default();
        let sorting_key =
            storage.order_by.iter().flatten().map(|key| key.expr.to_string()).collect::<Vec<_>>().join(", ");
        let primary_key = storage.primary_key.as_ref().map_or(sorting_key.clone(), |key| key_text(Some(key)));
        let (comment, as_select) = match entry {
            Entry::Table(table) => {
                let statement = &table.definition.statement;
                (&statement.comment, statement.feed.as_ref().map_or(String::new(), |feed| feed.query.to_string()))
            }
            Entry::View(view) => (&view.statement.comment, view.statement.query.to_string()),
        };
        vec![
            text(database),
            text(name),
            text(name),
            text(match table.is_some_and(|table| table.definition.feed.is_some()) {
                true => "MaterializedView",
                false if matches!(entry, Entry::View(view) if view.statement.dictionary.is_some()) => "Dictionary",
                false => storage.engine.as_ref().map_or("View", |engine| &engine.name),
            }),
            number(database == Catalog::TEMPORARY),
            text(for_dialect(&create_statement(entry), dialect)),
            text(as_select),
            text(key_text(storage.partition_by.as_ref())),
            text(sorting_key),
            text(primary_key),
            table.map_or(Value::Null, |table| number(table.estimated_rows())),
            table.map_or(Value::Null, |table| number(table.byte_size())),
            text(comment.as_deref().unwrap_or_default()),
        ]
    };
    let fields = [
        ("database", Text),
        ("name", Text),
        ("table", Text),
        ("engine", Text),
        ("is_temporary", UInt8),
        ("create_table_query", Text),
        ("as_select", Text),
        ("partition_key", Text),
        ("sorting_key", Text),
        ("primary_key", Text),
        ("total_rows", UInt64.make_nullable()),
        ("total_bytes", UInt64.make_nullable()),
        ("comment", Text),
    ];
    block(&fields, catalog.entries().map(row_of).collect())
}

pub(crate) fn mentions(expr: &ast::Expr, name: &str) -> bool {
    expr.as_name() == Some(name) || expr.children().into_iter().any(|child| mentions(child, name))
}

fn columns(catalog: &Catalog) -> Block {
    let mut rows = Vec::new();
    for (database, table, entry) in catalog.entries() {
        let storage = entry.as_table().map(|table| table.definition.statement.storage.clone()).unwrap_or_default();
        for (column, position) in columns_of(entry).iter().zip(1..) {
            let is_in = |key: &Option<ast::Expr>| key.as_ref().map(|key| mentions(key, &column.name));
            let is_sorted_by = storage.order_by.iter().flatten().any(|key| mentions(&key.expr, &column.name));
            let mut row =
                vec![text(database), text(table), text(&column.name), text(column.type_name()), number(position)];
            row.extend(default_of(column));
            row.push(text(&column.comment));
            row.extend(
                [
                    is_in(&storage.partition_by) == Some(true),
                    is_sorted_by,
                    is_in(&storage.primary_key).unwrap_or(is_sorted_by),
                ]
                .map(number),
            );
            rows.push(row);
        }
    }
    let fields = [
        ("database", Text),
        ("table", Text),
        ("name", Text),
        ("type", Text),
        ("position", UInt64),
        ("default_kind", Text),
        ("default_expression", Text),
        ("comment", Text),
        ("is_in_partition_key", UInt8),
        ("is_in_sorting_key", UInt8),
        ("is_in_primary_key", UInt8),
    ];
    block(&fields, rows)
}

/// As `PARTITION` would take it.
fn partition_text(definition: &TableDefinition, partition: &Partition, settings: &Settings) -> Result<Value> {
    let types: Vec<DataType> = definition.partition_key.iter().map(|key| key.data_type().plain()).collect();
    let (column, data_type) = match (&partition.key[..], &types[..]) {
        ([], _) => return Ok(text("tuple()")),
        ([column], [data_type]) => (column.clone(), data_type.clone()),
        (columns, _) => (Column::tuple(columns.to_vec(), 1), DataType::tuple(types)),
    };
    let shown = cast_column(&column, &data_type, &Text.make_nullable(), settings)?.value(0);
    Ok(if shown == Value::Null { text("NULL") } else { shown })
}

fn parts(context: &Context) -> Result<Block> {
    let mut rows = Vec::new();
    for (database, name, entry) in context.catalog.entries() {
        let Some(table) = entry.as_table() else { continue };
        for part in &table.parts {
            let partition = partition_text(&table.definition, &part.partition, &context.settings)?;
            let names =
                [text(database), text(name), text(part.name()), partition, text(&part.partition.id), number(true)];
            let sizes = [part.rows as u64, part.granules() as u64, part.byte_size()].map(number);
            let lineage = [part.lineage.first, part.lineage.last, part.lineage.level].map(number);
            rows.push(names.into_iter().chain(sizes).chain(lineage).collect());
        }
    }
    let names = ["database", "table", "name", "partition", "partition_id"].map(|name| (name, Text));
    let numbers =
        ["rows", "marks", "bytes", "min_block_number", "max_block_number", "level"].map(|name| (name, UInt64));
    Ok(block(&[&names[..], &[("active", UInt8)], &numbers].concat(), rows))
}

fn functions(catalog: &Catalog) -> Block {
    let mut rows = Vec::new();
    for definition in Registry::definitions() {
        for name in [&definition.name].into_iter().chain(&definition.aliases) {
            rows.push(vec![
                text(name),
                number(matches!(definition.binder, Binder::Aggregate(_))),
                number(definition.any_case_names.contains(name)),
                text(if *name == definition.name { "" } else { definition.name }),
                text("System"),
                text(definition.summary),
                text(definition.example),
                text(definition.family),
            ]);
        }
    }
    for name in catalog.functions().keys() {
        rows.push(vec![
            text(name),
            number(0),
            number(0),
            text(""),
            text("SQLUserDefined"),
            text(""),
            text(""),
            text(""),
        ]);
    }
    let fields = [
        ("name", Text),
        ("is_aggregate", UInt8),
        ("case_insensitive", UInt8),
        ("alias_to", Text),
        ("origin", Text),
        ("description", Text),
        ("examples", Text),
        ("categories", Text),
    ];
    block(&fields, rows)
}

fn settings(settings: &Settings) -> Block {
    let rows = settings.list().into_iter().zip(Settings::of(settings.dialect).list()).map(|(setting, default)| {
        let changed = number(setting.value != default.value);
        vec![
            text(setting.name),
            text(setting.value),
            changed,
            text(setting.description),
            text(setting.type_name),
            text(default.value),
        ]
    });
    let fields =
        [("name", Text), ("value", Text), ("changed", UInt8), ("description", Text), ("type", Text), ("default", Text)];
    block(&fields, rows.collect())
}
