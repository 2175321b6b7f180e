//! The standard views of the catalog. A database is a schema, and types have the names that PostgreSQL gives them.

use headrace_columns::DataType::{self, String as Text};
use headrace_columns::{Block, Value};
use headrace_sql::ast::{DefaultKind, KeyDef, KeyKind};
use headrace_storage::{Catalog, ColumnSchema, Entry};

use crate::system_rows::{block, columns_of, text};

const CATALOG: &str = "headrace";

/// The rows for an entry of a database, without the three names that each starts with.
type RowsOf = fn(&str, &Entry) -> Vec<Vec<Value>>;

pub(crate) fn table(catalog: &Catalog, name: &str) -> Option<Block> {
    let nullable = DataType::Int32.make_nullable();
    let (fields, rows_of): (Vec<(&str, DataType)>, RowsOf) = match name {
        "schemata" => {
            let rows = catalog.database_names().map(|name| vec![text(CATALOG), text(name)]);
            return Some(block(&[("catalog_name", Text), ("schema_name", Text)], rows.collect()));
        }
        "tables" => (vec![("table_type", Text)], |database, entry| {
            vec![vec![text(match entry {
                Entry::View(_) => "VIEW",
                Entry::Table(_) if database == Catalog::TEMPORARY => "LOCAL TEMPORARY",
                Entry::Table(_) => "BASE TABLE",
            })]]
        }),
        "views" => (vec![("view_definition", Text)], |_, entry| match entry {
            Entry::View(view) => vec![vec![text(&view.statement.query)]],
            Entry::Table(_) => Vec::new(),
        }),
        "columns" => {
            let fields = vec![
                ("column_name", Text),
                ("ordinal_position", DataType::Int32),
                ("column_default", Text.make_nullable()),
                ("is_nullable", Text),
                ("data_type", Text),
                ("character_maximum_length", nullable.clone()),
                ("numeric_precision", nullable.clone()),
                ("numeric_precision_radix", nullable.clone()),
                ("numeric_scale", nullable),
            ];
            (fields, |_, entry| columns_of(entry).iter().zip(1..).map(column_row).collect())
        }
        "table_constraints" => (vec![("constraint_name", Text), ("constraint_type", Text)], constraint_rows),
        "key_column_usage" => {
            let fields = vec![("constraint_name", Text), ("column_name", Text), ("ordinal_position", DataType::Int32)];
            (fields, |_, entry| {
                let columns =
                    keys_of(entry).iter().flat_map(|key| key.columns.iter().zip(1..).map(move |it| (key, it)));
                columns.map(|(key, (name, place))| vec![text(&key.name), text(name), Value::Int(place)]).collect()
            })
        }
        _ => return None,
    };
    let mut rows = Vec::new();
    for (database, name, entry) in catalog.entries() {
        let names = [CATALOG, if database == Catalog::TEMPORARY { "temp" } else { database }, name].map(text);
        rows.extend(rows_of(database, entry).iter().map(|row| [&names[..], row].concat()));
    }
    let names = ["table_catalog", "table_schema", "table_name"].map(|name| (name, Text));
    Some(block(&[&names[..], &fields].concat(), rows))
}

fn keys_of(entry: &Entry) -> &[KeyDef] {
    entry.as_table().map_or(&[], |table| &table.definition.statement.keys)
}

fn constraint_rows(_: &str, entry: &Entry) -> Vec<Vec<Value>> {
    let keys = keys_of(entry).iter().map(|key| match key.kind {
        KeyKind::Primary => (&key.name, "PRIMARY KEY"),
        KeyKind::Unique => (&key.name, "UNIQUE"),
        KeyKind::Foreign { .. } => (&key.name, "FOREIGN KEY"),
    });
    let checks = entry.as_table().into_iter().flat_map(|table| &table.definition.statement.constraints);
    keys.chain(checks.map(|check| (&check.name, "CHECK"))).map(|(name, kind)| vec![text(name), text(kind)]).collect()
}

fn column_row((column, position): (&ColumnSchema, i64)) -> Vec<Value> {
    let base = column.data_type.base();
    let bits = base.number_kind().map_or(0, |kind| 8 * kind.width() as i64);
    let [precision, radix, scale] = match base.as_decimal() {
        Some(decimal) => [Some(decimal.precision.into()), Some(10), Some(decimal.scale.into())],
        None if base.is_float() => [Some(if bits == 64 { 53 } else { 24 }), Some(2), None],
        None if base.is_integer() && *base != DataType::Bool => [Some(bits), Some(2), Some(0)],
        None => [None; 3],
    };
    let length = if let DataType::FixedString(length) = base { Some(*length as i64) } else { None };
    let default = column.default.as_ref().filter(|default| default.kind == DefaultKind::Default);
    let mut row = vec![
        text(&column.name),
        Value::Int(position),
        default.map_or(Value::Null, |default| text(&default.expr)),
        text(if column.data_type.is_nullable() { "YES" } else { "NO" }),
        standard_name(base).map_or_else(|| text(base), text),
    ];
    row.extend([length, precision, radix, scale].map(|number| number.map_or(Value::Null, Value::Int)));
    row
}

/// `None` for a type that the standard lacks.
fn standard_name(data_type: &DataType) -> Option<&'static str> {
    Some(match data_type {
        DataType::Bool => "boolean",
        DataType::Int16 => "smallint",
        DataType::Int32 => "integer",
        DataType::Int64 => "bigint",
        DataType::Float32 => "real",
        DataType::Float64 => "double precision",
        DataType::Decimal(_) => "numeric",
        DataType::String => "character varying",
        DataType::FixedString(_) => "character",
        DataType::Date | DataType::Date32 => "date",
        DataType::DateTime(_) | DataType::DateTime64(..) => "timestamp without time zone",
        DataType::Uuid => "uuid",
        DataType::Array(_) => "ARRAY",
        _ => return None,
    })
}
