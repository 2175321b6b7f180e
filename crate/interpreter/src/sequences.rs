//! Sequences: their options, who uses them, and those of SERIAL and identity columns.

use std::collections::BTreeSet;

use headrace_columns::{Result, bail};
use headrace_sql::ast::{ColumnDef, ColumnDefault, DefaultKind, Expr, Literal, SequenceOptions};
use headrace_storage::{Catalog, Entry, Sequence};

pub(crate) fn sequence_of(options: &SequenceOptions, is_owned: bool) -> Result<Sequence> {
    let increment = options.increment.unwrap_or(1);
    let (min, max) = if increment > 0 { (1, i64::MAX) } else { (i64::MIN, -1) };
    let (min, max) = (options.min.unwrap_or(min), options.max.unwrap_or(max));
    let start = options.start.unwrap_or(if increment > 0 { min } else { max });
    if increment == 0 || !(min..=max).contains(&start) {
        bail!(BAD_ARGUMENTS, "A sequence needs an INCREMENT other than 0, and a START from MINVALUE to MAXVALUE");
    }
    Ok(Sequence { start, increment, min, max, cycles: options.cycles, is_owned, last: Default::default() })
}

/// In lower case, the sequences that the defaults of a table take numbers from.
fn used_by(entry: &Entry) -> Vec<String> {
    let columns = entry.as_table().into_iter().flat_map(|table| &table.definition.columns);
    let mut unvisited: Vec<&Expr> = columns.filter_map(|column| Some(&column.default.as_ref()?.expr)).collect();
    let mut used = Vec::new();
    while let Some(expr) = unvisited.pop() {
        let call = expr.as_function().filter(|call| call.name.eq_ignore_ascii_case("nextval"));
        match call.and_then(|call| call.args.first()?.as_literal()) {
            Some(Literal::String(name)) => used.push(String::from_utf8_lossy(name).to_ascii_lowercase()),
            _ => unvisited.extend(expr.children()),
        }
    }
    used
}

/// The name of a table with a default that takes numbers from the sequence.
pub(crate) fn user_of<'a>(catalog: &'a Catalog, sequence: &str) -> Option<&'a str> {
    let sequence = sequence.to_ascii_lowercase();
    catalog.entries().find(|(_, _, entry)| used_by(entry).contains(&sequence)).map(|(_, name, _)| name)
}

/// The sequences that are new or, with `None`, gone. One that was made for a column goes with the column.
pub(crate) fn sequence_changes(old: &Catalog, new: &Catalog) -> Vec<(String, Option<Sequence>)> {
    let mut used_before = Vec::new();
    let mut used_now = Vec::new();
    for (database, name, entry) in new.changes_since(old) {
        used_before.extend(old.find(database, name).into_iter().flat_map(used_by));
        used_now.extend(entry.into_iter().flat_map(used_by));
    }
    // Only these can have lost their last user.
    used_before.retain(|name| !used_now.contains(name));
    if used_before.is_empty() && new.shares_sequences_with(old) {
        return Vec::new();
    }
    let is_among = |names: &[String], name: &str| names.iter().any(|candidate| candidate.eq_ignore_ascii_case(name));
    let is_used = |name: &str| {
        old.sequences().contains_key(name) && !is_among(&used_before, name)
            || is_among(&used_now, name)
            || user_of(new, name).is_some()
    };
    let is_kept = |name: &str| new.sequences().get(name).is_some_and(|it| !it.is_owned || is_used(name));
    let gone = old.sequences().keys().filter(|name| !is_kept(name)).map(|name| (name.clone(), None));
    let added = new.sequences().iter().filter(|(name, it)| old.sequences().get(*name) != Some(it) && is_kept(name));
    gone.chain(added.map(|(name, sequence)| (name.clone(), Some(sequence.clone())))).collect()
}

/// Drops the sequences that a file has of temporary tables.
pub(crate) fn drop_orphans(catalog: &mut Catalog) {
    let used: BTreeSet<String> = catalog.entries().flat_map(|(_, _, entry)| used_by(entry)).collect();
    catalog.sequences_mut().retain(|name, sequence| !sequence.is_owned || used.contains(&name.to_ascii_lowercase()));
}

/// Gives an identity column a new sequence, and a default that reads it.
pub(crate) fn add_identity(catalog: &mut Catalog, table: &str, column: &mut ColumnDef) -> Result<()> {
    let Some(options) = column.identity.take() else { return Ok(()) };
    if column.default.is_some() {
        bail!(BAD_ARGUMENTS, "The column {} numbers its rows, and cannot have a default too", column.name);
    }
    let name = free_name(&format!("{table}_{}_seq", column.name), &|name| catalog.sequences().contains_key(name));
    let argument = Expr::literal(Literal::String(name.clone().into_bytes()), Default::default());
    let expr = Expr::call("nextval", vec![argument], Default::default());
    (column.default, column.not_null) = (Some(ColumnDefault { kind: DefaultKind::Default, expr, dialect: None }), true);
    catalog.sequences_mut().insert(name, sequence_of(&options, true)?);
    Ok(())
}

/// The stem, with a number after it if it is taken.
pub(crate) fn free_name(stem: &str, is_taken: &dyn Fn(&str) -> bool) -> String {
    let mut name = stem.to_owned();
    let mut number = 0;
    while is_taken(&name) {
        number += 1;
        name = format!("{stem}{number}");
    }
    name
}
