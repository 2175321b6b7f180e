//! Naming partitions, and dropping and moving them whole.

use std::sync::Arc;

use headrace_columns::{Result, bail};
use headrace_functions::{Expr, cast};
use headrace_planner::{Context, constants};
use headrace_sql::ast::{self, TableName, Transfer};
use headrace_storage::{Catalog, EngineKind, Part, Partition, StoredTable, TableDefinition, TableId};

use crate::definition::context_at;
use crate::names::holder_of;

type Parts = Vec<Arc<Part>>;

/// Whether a part of the one table would do for the other.
fn check_same_shape(a: &TableDefinition, b: &TableDefinition) -> Result<()> {
    let shape = |definition: &TableDefinition| -> Vec<String> {
        definition.header.iter().map(|field| format!("{} {}", field.name, field.data_type)).collect()
    };
    if shape(a) != shape(b) {
        bail!(INCOMPATIBLE_COLUMNS, "The tables must have the same columns, in the same order");
    }
    let controls = |definition: &TableDefinition| {
        definition.merge_mode.as_ref().map(|merge_mode| merge_mode.control_columns()).unwrap_or_default()
    };
    if a.sorting_key != b.sorting_key || a.partition_key != b.partition_key || controls(a) != controls(b) {
        bail!(BAD_ARGUMENTS, "The tables must have the same ORDER BY and PARTITION BY, and the same sign and version");
    }
    Ok(())
}

/// `None` for all of them.
pub(crate) async fn partition_id(
    context: &Context,
    definition: &TableDefinition,
    partition: &ast::Partition,
) -> Result<Option<String>> {
    let written = match partition {
        ast::Partition::All => return Ok(None),
        _ if definition.engine != EngineKind::MergeTree => {
            bail!(NOT_IMPLEMENTED, "Only the MergeTree engines have partitions")
        }
        ast::Partition::Id(id) => return Ok(Some(id.clone())),
        ast::Partition::Part(_) => bail!(NOT_IMPLEMENTED, "Only DROP takes a single part"),
        ast::Partition::Value(written) => written,
    };
    let value = constants(context, &[written]).await?.remove(0);
    let key = &definition.partition_key;
    let functions = context_at(context, &definition.origin).functions();
    let element =
        |position: usize| functions.call("tupleElement", vec![value.clone(), Expr::number(position as u64 + 1)]);
    let elements: Vec<Expr> = match value.data_type().as_tuple() {
        Some(tuple) => (0..tuple.elements.len()).map(element).collect::<Result<_>>()?,
        None => vec![value.clone()],
    };
    if elements.len() != key.len() {
        bail!(
            INVALID_PARTITION_VALUE,
            "The partition key has {} elements, and {written} has {}",
            key.len(),
            elements.len()
        );
    }
    let mut row = Vec::new();
    for (given, key_part) in elements.iter().zip(key) {
        let typed = cast(given, key_part.data_type(), &functions)?;
        // A number that is out of range must not wrap round to another partition.
        let is_exact = !given.data_type().is_number()
            || functions
                .call("equals", vec![typed.clone(), given.clone()])
                .ok()
                .and_then(|same| same.constant_value()?.as_i128())
                != Some(0);
        let column = match typed.as_constant() {
            Some(column) if is_exact => column,
            _ => bail!(INVALID_PARTITION_VALUE, "{written} is no value of the partition key"),
        };
        row.push(column.slice(0, 1).flat());
    }
    Ok(Some(Partition::new(definition, row).id))
}

/// The parts that are meant, and the others.
pub(super) async fn split_parts(
    context: &Context,
    table: &StoredTable,
    partition: &ast::Partition,
) -> Result<(Parts, Parts)> {
    if let ast::Partition::Part(name) = partition {
        let (meant, others): (Parts, Parts) = table.parts.iter().cloned().partition(|part| part.name() == *name);
        if meant.is_empty() {
            bail!(NO_SUCH_DATA_PART, "The table has no part {name}");
        }
        return Ok((meant, others));
    }
    let id = partition_id(context, &table.definition, partition).await?;
    Ok(table.parts.iter().cloned().partition(|part| id.as_ref().is_none_or(|id| part.partition.id == *id)))
}

/// Gives the table that the statement alters, and changes the other in the catalog.
pub(super) async fn transfer_partition(
    context: &Context,
    catalog: &mut Catalog,
    id: &TableId,
    transfer: Transfer,
    partition: &ast::Partition,
    other: &TableName,
) -> Result<StoredTable> {
    let other_id = holder_of(context, other)?.0;
    let table = catalog.table(id)?.clone();
    let other = catalog.table(&other_id)?.clone();
    check_same_shape(&table.definition, &other.definition)?;
    let (target_meant, target_rest) = split_parts(context, &table, partition).await?;
    let others_meant = split_parts(context, &other, partition).await?.0;
    Ok(match transfer {
        Transfer::Attach => table.with_attached(&others_meant),
        Transfer::Replace => table.with_parts(target_rest).with_attached(&others_meant),
        Transfer::Move if other_id == *id => table.with_parts(table.parts.clone()),
        Transfer::Move => {
            catalog.set(&other_id.database, &other_id.name, Some(other.with_attached(&target_meant).into()))?;
            table.with_parts(target_rest)
        }
    })
}
