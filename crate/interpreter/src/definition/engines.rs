//! Table engines by name, and what their arguments say about merging rows of equal keys.

use headrace_columns::{DataType, Result, bail, error, modules};
use headrace_functions::aggregate::{bind_states, bind_to_types};
use headrace_functions::{Expr, FunctionContext, literal_value};
use headrace_sql::ast::{self, CreateTable, Literal, TypeArg, TypeName};
use headrace_storage::{ColumnSchema, Combination, EngineKind, MergeMode, Sums, TableDefinition};

struct KnownEngine {
    name: &'static str,
    kind: EngineKind,
    min_args: usize,
    max_args: usize,
}

const ENGINES: [KnownEngine; 12] = [
    KnownEngine { name: "Memory", kind: EngineKind::Memory, min_args: 0, max_args: 0 },
    KnownEngine { name: "Log", kind: EngineKind::Memory, min_args: 0, max_args: 0 },
    KnownEngine { name: "TinyLog", kind: EngineKind::Memory, min_args: 0, max_args: 0 },
    KnownEngine { name: "StripeLog", kind: EngineKind::Memory, min_args: 0, max_args: 0 },
    KnownEngine { name: "Null", kind: EngineKind::Null, min_args: 0, max_args: 0 },
    KnownEngine { name: "MergeTree", kind: EngineKind::MergeTree, min_args: 0, max_args: 0 },
    KnownEngine { name: "ReplacingMergeTree", kind: EngineKind::MergeTree, min_args: 0, max_args: 2 },
    KnownEngine { name: "SummingMergeTree", kind: EngineKind::MergeTree, min_args: 0, max_args: 1 },
    KnownEngine { name: "CoalescingMergeTree", kind: EngineKind::MergeTree, min_args: 0, max_args: 1 },
    KnownEngine { name: "AggregatingMergeTree", kind: EngineKind::MergeTree, min_args: 0, max_args: 0 },
    KnownEngine { name: "CollapsingMergeTree", kind: EngineKind::MergeTree, min_args: 1, max_args: 1 },
    KnownEngine { name: "VersionedCollapsingMergeTree", kind: EngineKind::MergeTree, min_args: 2, max_args: 2 },
];

/// The name and the arguments, without what only concerns replicas.
fn unreplicated(engine: &ast::Engine) -> (&str, &[ast::Expr]) {
    let local = ["Replicated", "Shared"].iter().find_map(|prefix| engine.name.strip_prefix(prefix));
    let Some(name) = local.filter(|name| name.ends_with("MergeTree")) else { return (&engine.name, &engine.args) };
    let paths = engine.args.iter().take_while(|arg| matches!(arg.as_literal(), Some(Literal::String(_)))).count();
    (name, &engine.args[paths..])
}

pub(super) fn engine_of(statement: &mut CreateTable) -> Result<EngineKind> {
    if statement.feed.as_ref().is_some_and(|feed| feed.to.is_some()) {
        return Ok(EngineKind::Null);
    }
    let default = if statement.temporary { "Memory" } else { "MergeTree" };
    let engine = statement.storage.engine.get_or_insert_with(|| ast::Engine { name: default.into(), args: Vec::new() });
    let (name, args) = unreplicated(engine);
    let Some(&KnownEngine { kind, min_args: least, max_args: most, .. }) =
        ENGINES.iter().find(|known| known.name == name)
    else {
        let error = error!(UNKNOWN_STORAGE, "The table engine {} is unknown or not implemented", engine.name);
        return Err(error.suggest(name, ENGINES.map(|known| known.name)));
    };
    match args.len() {
        count if (least..=most).contains(&count) => Ok(kind),
        _ if most == 0 => bail!(BAD_ARGUMENTS, "The engine {name} takes no arguments"),
        count => {
            bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The engine {name} takes {least} to {most} arguments, not {count}")
        }
    }
}

/// The version of a VersionedCollapsingMergeTree ends its sorting key, unless it is in it already.
pub(super) fn version_in_key(storage: &ast::Storage) -> Option<&ast::Expr> {
    let ("VersionedCollapsingMergeTree", [_, version]) = unreplicated(storage.engine.as_ref()?) else { return None };
    storage.order_by.iter().flatten().all(|key| key.expr != *version).then_some(version)
}

/// A table with this setting gains columns and widens them as `load` and `insert` need.
pub(crate) const GROWTH_SETTING: &str = "allow_growth";

pub(crate) fn may_grow(definition: &TableDefinition) -> bool {
    is_on(&definition.statement.storage, GROWTH_SETTING)
}

fn is_on(storage: &ast::Storage, name: &str) -> bool {
    let value =
        storage.settings.iter().rfind(|setting| setting.name == name).and_then(|setting| setting.value.as_ref());
    value.is_some_and(|value| !matches!(value, Literal::UInt(0) | Literal::Bool(false)))
}

pub(super) fn check_settings(definition: &TableDefinition) -> Result<()> {
    let storage = &definition.statement.storage;
    if is_on(storage, "non_replicated_deduplication_window") {
        bail!(NOT_IMPLEMENTED, "Dropping repeated inserts (non_replicated_deduplication_window) is not implemented");
    }
    let is_aggregating = storage.engine.as_ref().is_some_and(|engine| unreplicated(engine).0 == "AggregatingMergeTree");
    let Some(MergeMode::Combining(sums)) = &definition.merge_mode else { return Ok(()) };
    if !is_aggregating
        || sums.columns.is_empty()
        || definition.sorting_key.is_empty()
        || is_on(storage, "allow_dimensions_outside_sorting_key")
    {
        return Ok(());
    }
    let is_loose = |&(position, column): &(usize, &ColumnSchema)| {
        column.is_ordinary()
            && !definition.is_in_a_key(position)
            && sums.columns.iter().all(|summed| summed.0 != position)
    };
    match definition.columns.iter().filter(|column| column.is_stored()).enumerate().find(is_loose) {
        Some((_, ColumnSchema { name, .. })) => bail!(
            BAD_ARGUMENTS,
            "The column {name} is neither a key nor an aggregate, so merges would keep any one of its values: \
             add it to ORDER BY, or set allow_dimensions_outside_sorting_key = 1"
        ),
        None => Ok(()),
    }
}

pub(super) fn merge_mode_of(definition: &TableDefinition, context: &FunctionContext) -> Result<Option<MergeMode>> {
    let Some((name, args)) = definition.statement.storage.engine.as_ref().map(unreplicated) else { return Ok(None) };
    if matches!(name, "MergeTree" | "Memory") {
        return Ok(None);
    }
    modules::Statements::run(|| mode_of_engine(name, args, definition, context))
}

fn mode_of_engine(
    name: &str,
    args: &[ast::Expr],
    definition: &TableDefinition,
    context: &FunctionContext,
) -> Result<Option<MergeMode>> {
    let column = |arg: &ast::Expr, fits: fn(&DataType) -> bool, wanted: &str| {
        let position = position_of(definition, arg)?;
        match &definition.header[position].data_type {
            data_type if fits(data_type) => Ok(position),
            other => bail!(BAD_TYPE_OF_FIELD, "The column {arg} of {name} must be {wanted}, not {other}"),
        }
    };
    let sign = |arg| column(arg, |data_type| *data_type == DataType::Int8, "Int8");
    let version = |arg| {
        column(arg, |data_type| data_type.is_integer() || data_type.is_temporal(), "an integer, a date or a time")
    };
    let flag = |arg| column(arg, |data_type| matches!(data_type, DataType::UInt8 | DataType::Bool), "UInt8");
    Ok(Some(match name {
        "ReplacingMergeTree" => MergeMode::Replacing {
            version: args.first().map(version).transpose()?,
            is_deleted: args.get(1).map(flag).transpose()?,
        },
        "CollapsingMergeTree" => MergeMode::Collapsing { sign: sign(&args[0])? },
        "VersionedCollapsingMergeTree" => {
            version(&args[1]).and(sign(&args[0])).map(|sign| MergeMode::VersionedCollapsing { sign })?
        }
        "SummingMergeTree" | "CoalescingMergeTree" | "AggregatingMergeTree" => {
            MergeMode::Combining(sums_of(definition, name, args, context)?)
        }
        _ => return Ok(None),
    }))
}

fn column_name(arg: &ast::Expr) -> Result<String> {
    match &arg.kind {
        ast::ExprKind::Identifier(parts) => Ok(parts.join(".")),
        _ => bail!(BAD_ARGUMENTS, "The engine's argument {arg} is not the name of a column"),
    }
}

fn position_of(definition: &TableDefinition, arg: &ast::Expr) -> Result<usize> {
    let missing = || error!(NO_SUCH_COLUMN_IN_TABLE, "The engine's argument {arg} is not a stored column of the table");
    definition.position_in_header(&column_name(arg)?).ok_or_else(missing)
}

fn combination(function: &TypeName, data_type: &DataType, context: &FunctionContext) -> Result<Combination> {
    let constant = |arg: &TypeArg| match arg {
        TypeArg::Literal(literal) => literal_value(literal).map(|(value, data_type)| Expr::constant(&value, data_type)),
        _ => bail!(BAD_ARGUMENTS, "The parameters of {function} must be literals"),
    };
    let parameters: Vec<Expr> = function.args.iter().map(constant).collect::<Result<_>>()?;
    let (function, result_type) = bind_to_types(&function.name, &parameters, &[data_type.plain()], context)?;
    Ok(Combination::Values(function, result_type))
}

fn is_summable(data_type: &DataType) -> bool {
    let base = data_type.base();
    *base != DataType::Bool && (base.is_number() || base.as_decimal().is_some())
}

fn sums_of(definition: &TableDefinition, engine: &str, args: &[ast::Expr], context: &FunctionContext) -> Result<Sums> {
    let stored: Vec<&ColumnSchema> = definition.columns.iter().filter(|column| column.is_stored()).collect();
    let nest_of = |position: usize| stored[position].name.split_once('.').map(|(nest, _)| nest);
    let listed: Vec<String> = args.iter().flat_map(key_elements).map(|arg| column_name(&arg)).collect::<Result<_>>()?;
    let is_named =
        |position: usize, name: &String| *name == stored[position].name || Some(&**name) == nest_of(position);
    for name in &listed {
        match (0..stored.len()).find(|&position| is_named(position, name)) {
            None => bail!(NO_SUCH_COLUMN_IN_TABLE, "The engine's argument {name} is not a stored column of the table"),
            Some(position) if definition.is_in_a_key(position) => {
                bail!(BAD_ARGUMENTS, "The column {name} is in a key, and cannot be folded")
            }
            Some(_) => {}
        }
    }
    let is_listed = |position: usize| listed.is_empty() || listed.iter().any(|name| is_named(position, name));
    let plain =
        |name: &str, data_type| combination(&TypeName { name: name.into(), args: Vec::new() }, data_type, context);
    let is_summing = engine == "SummingMergeTree";
    let mut sums = Sums::default();
    let mut has_aggregates = false;
    for (position, column) in stored.iter().enumerate().filter(|(position, _)| !definition.is_in_a_key(*position)) {
        let combined = match (&column.data_type, &column.simple_aggregate) {
            _ if !is_listed(position) => continue,
            (DataType::AggregateFunction(states), _) => Combination::States(bind_states(states, context)?.0),
            (data_type, Some(function)) => combination(function, data_type, context)?,
            (data_type, None) if is_summing && is_summable(data_type) => plain("sumWithOverflow", data_type)?,
            (data_type, None) if engine == "CoalescingMergeTree" => plain("anyLast", data_type)?,
            _ => continue,
        };
        has_aggregates |= column.simple_aggregate.is_some() || matches!(combined, Combination::States(_));
        sums.columns.push((position, combined));
    }
    let positions: Vec<usize> = if is_summing { (0..stored.len()).collect() } else { Vec::new() };
    for nest in positions.chunk_by(|&a, &b| nest_of(a) == nest_of(b)) {
        let is_map = nest.len() > 1 && nest_of(nest[0]).is_some_and(|name| name.ends_with("Map"));
        let role_of = |&position: &usize| {
            let ColumnSchema { name, data_type, .. } = stored[position];
            if !is_map || definition.is_in_a_key(position) {
                return None;
            }
            let element = data_type.as_array()?;
            match position == nest[0] || ["ID", "Key", "Type"].iter().any(|suffix| name.ends_with(suffix)) {
                true => (!element.base().is_float()).then_some(Ok((position, None))),
                false => is_summable(element).then(|| Ok((position, Some(plain("sumWithOverflow", element)?)))),
            }
        };
        sums.maps.extend(nest.iter().map(role_of).collect::<Option<Result<Vec<_>>>>().transpose()?);
    }
    sums.drops_zeros = is_summing && !has_aggregates && sums.maps.is_empty() && !sums.columns.is_empty();
    Ok(sums)
}

pub(super) fn key_elements(key: &ast::Expr) -> Vec<ast::Expr> {
    key.as_function().filter(|call| call.name == "tuple").map_or_else(|| vec![key.clone()], |tuple| tuple.args.clone())
}
