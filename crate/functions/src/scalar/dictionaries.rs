//! Finding rows in a dictionary, which the planner hands over as a constant array.

use std::cmp::Ordering;
use std::sync::OnceLock;

use headrace_columns::keys::{GroupTable, KeyEncoder, NOT_FOUND};
use headrace_columns::sort::compare_rows;
use headrace_columns::{Column, DataType, Result, bail};

use crate::framework::{Call, Kernel};
use crate::{Expr, Registry};

/// ClickHouse stops here too.
const MAX_DEPTH: usize = 1000;

pub(super) fn register(registry: &mut Registry) {
    registry.family("Dictionaries");
    registry.function("dictionaryRow", 2..=5, row).doc(
        "For `dictGet`: the position of a key in constant keys, or 0. It may take a point, and each row's start and end.",
        "dictionaryRow(tuple(7), [tuple(5), tuple(7)])",
    );
    registry.function("dictionaryAncestors", 3..=3, ancestors).doc(
        "For `dictGetHierarchy`: a key and its ancestors, given constant keys and their parents.",
        "dictionaryAncestors(3, [1, 2, 3], [0, 1, 2])",
    );
}

/// The rows of each key, as chains.
struct Index {
    encoder: KeyEncoder,
    table: GroupTable,
    first: Vec<u32>,
    next: Vec<u32>,
}

impl Index {
    fn new(types: &[DataType], keys: &[Column], rows: usize) -> Index {
        let encoder = KeyEncoder::new(types);
        let mut table = GroupTable::new(encoder.width());
        let mut words = Vec::new();
        let mut groups = Vec::new();
        encoder.encode(keys, rows, &mut words);
        table.insert(&words, &mut groups);
        let mut first = vec![NOT_FOUND; rows];
        let mut next = vec![NOT_FOUND; rows];
        for (row, &group) in groups.iter().enumerate().rev() {
            next[row] = std::mem::replace(&mut first[group as usize], row as u32);
        }
        Index { encoder, table, first, next }
    }

    fn first_rows(&self, keys: &[Column], rows: usize) -> Vec<u32> {
        let mut words = Vec::new();
        let mut groups = Vec::new();
        self.encoder.encode_for_lookup(keys, rows, &mut words);
        self.table.find(&words, &mut groups);
        groups.iter().map(|&group| self.first.get(group as usize).copied().unwrap_or(NOT_FOUND)).collect()
    }
}

fn elements(constant: &Column) -> &Column {
    &constant.as_const().unwrap_or(constant).as_array().values
}

/// The argument must be an array of this type, the same in every row.
fn require_table(call: &Call<'_>, position: usize, element: &DataType) -> Result<()> {
    let is_fixed = call.args[position].is_constant() || call.args[position].is_pending();
    match call.type_of(position).as_array() {
        Some(element_type) if is_fixed && element_type.base() == element => Ok(()),
        _ => Err(call.illegal_type(position, &format!("a constant array of {element}"))),
    }
}

fn check_lengths(keys: &Column, others: &[Column]) -> Result<()> {
    if others.iter().any(|other| elements(other).len() != elements(keys).len()) {
        bail!(SIZES_OF_ARRAYS_DONT_MATCH, "The arrays of a dictionary must have one length");
    }
    Ok(())
}

/// Of the ranges that hold the point, the one that starts first counts. A NULL leaves a range open.
fn row(call: &mut Call<'_>) -> Result<Expr> {
    let key = call.require(0, |data_type| data_type.as_tuple().is_some(), "a tuple")?;
    require_table(call, 1, &key)?;
    match call.args.len() {
        2 => {}
        5 => (3..5).try_for_each(|bound| require_table(call, bound, &call.type_of(2)))?,
        _ => return Err(call.illegal_types()),
    }
    let types = key.as_tuple().map_or(Vec::new(), |tuple| tuple.elements.to_vec());
    let index = OnceLock::new();
    let kernel = Kernel::new(move |args, rows| {
        let index = index.get_or_init(|| {
            Index::new(&types, elements(&args[1]).flat().split_nulls().0.as_tuple(), elements(&args[1]).len())
        });
        let mut found = index.first_rows(args[0].flat().as_tuple(), rows);
        if let [_, _, point, starts, ends] = args {
            check_lengths(&args[1], &args[3..])?;
            let point = point.flat();
            let starts = elements(starts);
            let ends = elements(ends);
            for (row, found) in found.iter_mut().enumerate() {
                let is_beyond = |bounds: &Column, at: usize, side: Ordering| {
                    !bounds.is_null_at(at)
                        && compare_rows(&point, row, bounds.split_nulls().0, at, Ordering::Greater) == side
                };
                let chain = std::iter::successors(Some(*found), |&at| index.next.get(at as usize).copied());
                let candidates = chain.take_while(|&at| at != NOT_FOUND).map(|at| at as usize);
                let holding = candidates
                    .filter(|&at| !is_beyond(starts, at, Ordering::Less) && !is_beyond(ends, at, Ordering::Greater));
                let order = |a: &usize, b: &usize| {
                    compare_rows(starts, *a, starts, *b, Ordering::Less).then(compare_rows(
                        ends,
                        *a,
                        ends,
                        *b,
                        Ordering::Greater,
                    ))
                };
                *found = holding.min_by(order).map_or(NOT_FOUND, |at| at as u32);
            }
        }
        Ok(found.into_iter().map(|at| at.wrapping_add(1)).collect())
    });
    call.finish(DataType::UInt32, kernel.sees_constants())
}

fn ancestors(call: &mut Call<'_>) -> Result<Expr> {
    let key = call.require(0, DataType::is_integer, "an integer")?;
    (1..3).try_for_each(|table| require_table(call, table, &key))?;
    let types = [key.clone()];
    let index = OnceLock::new();
    let kernel = Kernel::new(move |args, rows| {
        check_lengths(&args[1], &args[2..])?;
        let keys = elements(&args[1]).split_nulls().0;
        let parents = elements(&args[2]);
        let (index, parent_rows) = index.get_or_init(|| {
            let index = Index::new(&types, &[keys.flat()], keys.len());
            let mut parent_rows = index.first_rows(&[parents.split_nulls().0.flat()], parents.len());
            (0..parents.len()).filter(|&row| parents.is_null_at(row)).for_each(|row| parent_rows[row] = NOT_FOUND);
            (index, parent_rows)
        });
        let mut offsets = vec![0];
        let mut picked = Vec::new();
        for mut at in index.first_rows(&[args[0].flat()], rows) {
            let start = picked.len();
            while at != NOT_FOUND && picked.len() - start < MAX_DEPTH && !picked[start..].contains(&at) {
                picked.push(at);
                at = parent_rows[at as usize];
            }
            offsets.push(picked.len() as u32);
        }
        Ok(Column::array(offsets, keys.take(&picked)))
    });
    call.finish(DataType::array(key), kernel.sees_constants())
}
