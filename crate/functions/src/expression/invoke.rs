//! Calling a kernel: constants, NULLs and dictionaries are dealt with here, so that kernels see plain columns.

use headrace_columns::{Buffer, Column, DataType, Result, bail, selected_rows, watch};

use super::dictionary_cache::DictionaryCache;
use crate::framework::{Kernel, KernelBody};

pub(super) fn invoke(
    kernel: &Kernel,
    result: &DataType,
    args: Vec<Column>,
    rows: usize,
    cache: &DictionaryCache,
) -> Result<Column> {
    if rows == 0 {
        return Ok(Column::empty(result));
    }
    if rows > 1 && kernel.deterministic && args.iter().all(Column::is_const) {
        let single = args.iter().map(|arg| arg.repeat(1)).collect();
        return Ok(invoke(kernel, result, single, 1, cache)?.repeat(rows));
    }
    if kernel.sees_nulls {
        return on_values(kernel, args, rows, cache);
    }
    if args.iter().any(|arg| arg.is_const() && arg.is_null_at(0)) {
        return Ok(Column::defaults(result, rows));
    }
    let nulls = rows_with_nulls(&args);
    let values: Vec<Column> = args.iter().map(without_nulls).collect();
    let Some(nulls) = nulls else {
        let output = on_values(kernel, values, rows, cache)?;
        return Ok(if result.is_nullable() { output.make_nullable() } else { output });
    };
    if result.is_nullable() && (kernel.cheap || !nulls.contains(&1)) {
        return Ok(Column::nullable(nulls, on_values(kernel, values, rows, cache)?));
    }
    if result.is_nullable()
        && kernel.speculative
        && let Ok(output) = on_values(kernel, values.clone(), rows, cache)
    {
        return Ok(Column::nullable(nulls, output));
    }
    // What lies under a NULL is arbitrary, and could make the kernel fail.
    let present = selected_rows(&nulls.iter().map(|null| null ^ 1).collect::<Vec<u8>>());
    if present.is_empty() {
        return Ok(Column::defaults(result, rows));
    }
    let output = on_values(kernel, values.iter().map(|arg| arg.take(&present)).collect(), present.len(), cache)?;
    if result.is_nullable() {
        return Ok(Column::nullable(nulls, output.expand(&present, rows)));
    }
    let mut positions = vec![Column::NO_ROW; rows];
    present.iter().zip(0..).for_each(|(&row, position)| positions[row as usize] = position);
    Ok(output.take_or_default(&positions, result))
}

fn rows_with_nulls(args: &[Column]) -> Option<Buffer<u8>> {
    let flags = args.iter().filter_map(|arg| arg.split_nulls().1.cloned());
    flags.reduce(|all, more| all.iter().zip(more.iter()).map(|(a, b)| a | b).collect())
}

fn without_nulls(arg: &Column) -> Column {
    match arg.as_const() {
        Some(Column::Nullable(nullable)) => nullable.values.repeat(arg.len()),
        _ => arg.split_nulls().0.clone(),
    }
}

fn on_values(kernel: &Kernel, args: Vec<Column>, rows: usize, cache: &DictionaryCache) -> Result<Column> {
    let varying = args.iter().filter(|arg| !arg.is_const());
    let coded: Option<Vec<_>> =
        varying.map(|arg| if let Column::Dictionary(coded) = arg { Some(coded) } else { None }).collect();
    let on_entries = |entries: Vec<Column>| {
        let rows = entries[0].len();
        let mut entries = entries.into_iter();
        let entry_args =
            args.iter().filter_map(|arg| if arg.is_const() { Some(arg.repeat(rows)) } else { entries.next() });
        run(kernel, entry_args.collect(), rows)
    };
    if let Some(coded) = coded.filter(|coded| !coded.is_empty() && kernel.deterministic && !kernel.sees_dictionaries)
        && let Some(cached) = cache.map(&coded, kernel.reads_ahead, &on_entries)?
    {
        return Ok(cached);
    }
    run(kernel, args, rows)
}

fn run(kernel: &Kernel, mut args: Vec<Column>, rows: usize) -> Result<Column> {
    let KernelBody::Plain(body) = &kernel.body else { bail!(LOGICAL_ERROR, "A higher-order kernel has no lambda") };
    for arg in &mut args {
        let stays = if arg.is_const() { kernel.sees_constants } else { kernel.sees_dictionaries };
        if !stays {
            *arg = arg.flat();
        }
    }
    watch::check()?;
    let output = body(&args, rows)?;
    assert_eq!(output.len(), rows, "a kernel returned the wrong number of rows");
    Ok(output)
}
