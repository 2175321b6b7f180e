//! Values that carry their own type, as Dynamic, Variant and the paths of JSON hold them.
//!
//! Each is a string: a *tag* that names the type, and then the value. The encoding preserves order: the strings compare
//! as ClickHouse compares the values, by type and then by value. So keys, sorts, joins and dictionaries treat them as
//! plain strings. The empty string is NULL.

mod ordered;
mod tags;

use std::cell::Cell;

pub use tags::{Scalar, check_packable, read_tag, split_tag, tag_of};

use crate::allocation_failure::fail_task;
use crate::keys::{StringTable, hash_bytes};
use crate::{Column, ColumnBuilder, DataType, StringBuilder, error};

/// Appends one row of a column that is not nullable, in any encoding.
pub fn pack_row(tag: &[u8], column: &Column, row: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(tag);
    match column.as_const().unwrap_or(column) {
        Column::String(_) | Column::Dictionary(_) => out.extend_from_slice(column.string_at(row)),
        _ => ordered::write_row(column, row, out),
    }
}

/// Appends the value that follows a tag, to a builder of that tag's type.
pub fn unpack_row(mut value: &[u8], builder: &mut ColumnBuilder) {
    match builder {
        ColumnBuilder::String(strings) => strings.push(value),
        _ => ordered::read_row(builder, &mut value),
    }
}

/// The values of a column of any type as a Dynamic column, which is nullable.
pub fn pack(column: &Column, data_type: &DataType) -> Column {
    if data_type.is_dynamic() {
        return column.make_nullable();
    }
    let column = column.without_const();
    let (values, nulls) = column.split_nulls();
    let tag = tag_of(data_type.base());
    let mut packed = StringBuilder::with_capacity(values.len(), values.len() * tag.len() + values.flat_size());
    for row in 0..values.len() {
        if *data_type.base() != DataType::Nothing && nulls.is_none_or(|nulls| nulls[row] == 0) {
            pack_row(&tag, values, row, &mut packed.bytes);
        }
        packed.end_row();
    }
    with_nulls(packed)
}

/// A Dynamic column of packed values, in which the empty ones are NULL.
pub fn with_nulls(packed: StringBuilder) -> Column {
    let nulls: Vec<u8> = (0..packed.len()).map(|row| packed.get(row).is_empty().into()).collect();
    Column::nullable(nulls, packed.into())
}

/// The rows of a Dynamic column that have one type.
pub struct Group {
    /// Without Nullable.
    pub data_type: DataType,
    pub rows: Vec<u32>,
    pub values: Column,
}

/// Takes a Dynamic column in any encoding apart, in the order in which its types first appear. NULLs are in no group.
pub fn split(column: &Column) -> Vec<Group> {
    let column = column.without_const();
    let (values, nulls) = column.split_nulls();
    let mut tags = StringTable::default();
    let mut groups = Vec::<(DataType, Vec<u32>, ColumnBuilder)>::new();
    let mut last: (&[u8], usize) = (&[], 0);
    for row in (0..values.len()).filter(|&row| nulls.is_none_or(|nulls| nulls[row] == 0)) {
        let (tag, value) = split_tag(values.string_at(row));
        if tag.is_empty() {
            continue;
        }
        if tag != last.0 {
            last = (tag, tags.insert(tag, hash_bytes(tag)) as usize);
        }
        if last.1 == groups.len() {
            let data_type = read_tag(tag);
            groups.push((data_type.clone(), Vec::new(), ColumnBuilder::new(&data_type)));
        }
        let (_, rows, builder) = &mut groups[last.1];
        rows.push(row as u32);
        unpack_row(value, builder);
    }
    groups.into_iter().map(|(data_type, rows, builder)| Group { data_type, rows, values: builder.finish() }).collect()
}

/// Undoes [`split`] for a column that was made of each group. The other rows get the type's default.
pub fn unite(pieces: &[(Vec<u32>, Column)], rows: usize, data_type: &DataType) -> Column {
    let mut positions = vec![Column::NO_ROW; rows];
    let mut next = 0..;
    for &row in pieces.iter().flat_map(|piece| &piece.0) {
        positions[row as usize] = next.next().unwrap_or_default();
    }
    let columns: Vec<Column> =
        [Column::empty(data_type)].into_iter().chain(pieces.iter().map(|piece| piece.1.flat())).collect();
    Column::concat(&columns).take_or_default(&positions, data_type)
}

/// Whether a value's type is this member of a Variant, or this subcolumn of a Dynamic. Tags have no LowCardinality.
pub fn is_member(value_type: &DataType, member: &DataType) -> bool {
    value_type == member || value_type.to_string() == member.plain().to_string()
}

/// For code that recurses into the values inside a value. No type bounds their depth, and a stack overflow is fatal.
pub fn deeper<T>(task: impl FnOnce() -> T) -> T {
    const MAX_DEPTH: usize = 200;
    thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });
    struct Leave;
    impl Drop for Leave {
        fn drop(&mut self) {
            DEPTH.set(DEPTH.get() - 1);
        }
    }
    DEPTH.set(DEPTH.get() + 1);
    let _leave = Leave;
    if DEPTH.get() > MAX_DEPTH {
        fail_task(error!(TOO_DEEP_RECURSION, "A Dynamic value is nested more than {MAX_DEPTH} levels deep"));
    }
    task()
}
