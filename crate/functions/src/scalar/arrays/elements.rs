//! What the array functions share: their element types, and building arrays from element numbers.

use std::ops::Range;

use headrace_columns::{ArrayColumn, Column, DataType, Result, bail};

use crate::aggregate::placeholders;
use crate::framework::rowwise::Row;
use crate::framework::{Call, Kernel};
use crate::{Expr, common_type_in};

/// The most elements that a function may make for one block.
pub(super) const MAX_ELEMENTS: u64 = 500_000_000;

pub(in crate::scalar) fn element_type(call: &Call<'_>, position: usize) -> Result<DataType> {
    call.type_of(position).as_array().cloned().ok_or_else(|| call.illegal_type(position, "an array"))
}

/// Casts these arrays, and these single values, to one element type.
pub(super) fn unify(call: &mut Call<'_>, arrays: Range<usize>, values: Range<usize>) -> Result<DataType> {
    let mut types = arrays.clone().map(|position| element_type(call, position)).collect::<Result<Vec<_>>>()?;
    types.extend(values.clone().map(|position| call.type_of(position)));
    let element = common_type_in(&placeholders(&types), call.settings())?;
    arrays.into_iter().try_for_each(|position| call.cast(position, &DataType::array(element.clone())))?;
    values.into_iter().try_for_each(|position| call.cast(position, &element))?;
    Ok(element)
}

/// The arrays of an argument: a single one if it is constant.
pub(super) fn arrays_of(arg: &Column) -> &ArrayColumn {
    arg.as_const().unwrap_or(arg).as_array()
}

/// The first of flat columns of arrays, all of which must have its sizes.
pub(super) fn aligned(arrays: &[Column]) -> Result<&ArrayColumn> {
    let first = arrays[0].as_array();
    if arrays[1..].iter().any(|other| other.as_array().offsets[..] != first.offsets[..]) {
        bail!(SIZES_OF_ARRAYS_DONT_MATCH, "Arrays that are read side by side differ in size");
    }
    Ok(first)
}

pub(super) fn values_of(arrays: &[Column]) -> Vec<Column> {
    arrays.iter().map(|array| array.as_array().values.clone()).collect()
}

pub(super) fn check_size(elements: u64) -> Result<()> {
    if elements > MAX_ELEMENTS {
        bail!(TOO_LARGE_ARRAY_SIZE, "A function may make at most {MAX_ELEMENTS} array elements at once");
    }
    Ok(())
}

/// The numbers of the elements of the result so far.
#[derive(Default)]
pub(super) struct Picks {
    pub elements: Vec<u32>,
    /// Where each inner array ends, if the result has two levels.
    inner_ends: Vec<u32>,
}

impl Picks {
    pub fn add(&mut self, elements: impl Iterator<Item = usize>) -> Result<()> {
        self.elements.extend(elements.map(|element| element as u32));
        Ok(())
    }

    /// `element` may be [`Column::NO_ROW`], for the type's default.
    pub fn repeat(&mut self, element: u32, times: u64) -> Result<()> {
        check_size(times.saturating_add(self.elements.len() as u64))?;
        self.elements.resize(self.elements.len() + times as usize, element);
        Ok(())
    }

    pub fn add_inner(&mut self, elements: impl Iterator<Item = usize>) -> Result<()> {
        self.add(elements)?;
        self.inner_ends.push(self.elements.len() as u32);
        check_size(self.elements.len() as u64)
    }
}

pub(super) type Pick<'a> = dyn FnMut(&Row<'_>, &mut Picks) -> Result<()> + 'a;

/// Arrays of the elements of `pool` that `pick` names for each row. `nested` gives arrays of arrays.
#[inline(never)]
pub(super) fn pick_rows(
    (pool, element): (&Column, &DataType),
    nested: bool,
    (args, rows): (&[Column], usize),
    pick: &mut Pick<'_>,
) -> Result<Column> {
    let mut picks = Picks::default();
    let mut offsets = vec![0];
    for number in 0..rows {
        pick(&Row { args, number }, &mut picks)?;
        offsets.push(if nested { picks.inner_ends.len() } else { picks.elements.len() } as u32);
    }
    let values = pool.take_or_default(&picks.elements, element);
    Ok(Column::array(
        offsets,
        if nested { Column::array([vec![0], picks.inner_ends].concat(), values) } else { values },
    ))
}

/// Gets the elements of the first argument in this row, and the number of the filler.
pub(super) type Rearrange = fn(&Row<'_>, Range<usize>, u32, &mut Picks) -> Result<()>;

/// An array made of elements of the first argument. The filler is the argument at `filler_at` if there is one, and
/// else the default value.
pub(super) fn rearranged(call: &mut Call<'_>, filler_at: usize, nested: bool, pick: Rearrange) -> Result<Expr> {
    let has_filler = filler_at < call.args.len();
    let element = unify(call, 0..1, if has_filler { filler_at..filler_at + 1 } else { 0..0 })?;
    let result = if nested { DataType::array(call.type_of(0)) } else { call.type_of(0) };
    let kernel = Kernel::new(move |args, rows| {
        let elements = &arrays_of(&args[0]).values;
        let pool =
            if has_filler { Column::concat(&[elements.clone(), args[filler_at].flat()]) } else { elements.clone() };
        pick_rows((&pool, &element), nested, (args, rows), &mut |row, picks| {
            let filler = if has_filler { (elements.len() + row.number) as u32 } else { Column::NO_ROW };
            pick(row, row.elements(0).1, filler, picks)
        })
    });
    call.finish(result, kernel.sees_constants())
}

/// The elements of all arguments end to end, and where those of each begin.
pub(super) fn pooled(args: &[Column]) -> (Column, Vec<usize>) {
    let values: Vec<Column> = args.iter().map(|arg| arrays_of(arg).values.clone()).collect();
    let starts = values.iter().scan(0, |end, column| Some(std::mem::replace(end, *end + column.len()))).collect();
    (Column::concat(&values), starts)
}

pub(super) fn shifted(range: Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}
