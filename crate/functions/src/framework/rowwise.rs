//! Functions written as a closure that reads one row and appends to the result column.
//!
//! The closure is a plain function pointer, so all such functions share one loop and cost few bytes of code.

use std::ops::Range;

use headrace_columns::{Column, ColumnBuilder, DataType, Primitive, Result, StringBuilder};

use super::{Call, Definition, Kernel};
use crate::{Expr, Registry};

/// One row of the arguments, each flat or constant.
pub(crate) struct Row<'a> {
    pub args: &'a [Column],
    pub number: usize,
}

impl<'a> Row<'a> {
    /// The flat column of an argument, and the row in it.
    #[inline]
    pub fn cell(&self, position: usize) -> (&'a Column, usize) {
        let column = &self.args[position];
        column.as_const().map_or((column, self.number), |value| (value, 0))
    }

    #[inline]
    pub fn text(&self, position: usize) -> &'a [u8] {
        self.args[position].string_at(self.number)
    }

    pub fn optional_text(&self, position: usize) -> Option<&'a [u8]> {
        (position < self.args.len()).then(|| self.text(position))
    }

    #[inline]
    pub fn get<T: Primitive>(&self, position: usize) -> T {
        let (column, row) = self.cell(position);
        column.as_slice()[row]
    }

    pub fn int(&self, position: usize) -> i64 {
        self.get(position)
    }

    pub fn optional_int(&self, position: usize) -> Option<i64> {
        (position < self.args.len()).then(|| self.int(position))
    }

    /// The elements of all arrays of an argument, and those of this row.
    pub fn elements(&self, position: usize) -> (&'a Column, Range<usize>) {
        let (column, row) = self.cell(position);
        (&column.as_array().values, column.as_array().range(row))
    }

    pub fn texts(&self, position: usize) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let (strings, range) = self.elements(position);
        range.map(|element| strings.string_at(element))
    }
}

/// The result column. A closure appends one value; a string or an array is ended for it.
pub(crate) struct Out(pub ColumnBuilder);

impl Out {
    /// Where the next string is written, or the next element of an array of strings.
    #[inline]
    pub fn bytes(&mut self) -> &mut Vec<u8> {
        &mut self.strings().bytes
    }

    #[inline]
    pub fn write(&mut self, text: &[u8]) -> Result<()> {
        self.bytes().extend_from_slice(text);
        Ok(())
    }

    /// Has a writer that cannot fail append to the string.
    pub fn with(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        write(self.bytes());
        Ok(())
    }

    /// Appends a string to the array.
    pub fn piece(&mut self, text: &[u8]) {
        self.strings().push(text);
    }

    /// Appends the number, or an element of an array of numbers.
    #[inline]
    pub fn number<T: Primitive>(&mut self, number: T) -> Result<()> {
        self.inner().numbers().push(number);
        Ok(())
    }

    pub fn flag(&mut self, flag: bool) -> Result<()> {
        self.number(u8::from(flag))
    }

    pub fn count(&mut self, count: usize) -> Result<()> {
        self.number(count as u64)
    }

    #[inline]
    pub fn strings(&mut self) -> &mut StringBuilder {
        self.inner().strings()
    }

    /// The builder of an array's elements, or else the column's own.
    #[inline]
    pub fn inner(&mut self) -> &mut ColumnBuilder {
        match &mut self.0 {
            ColumnBuilder::Array { values, .. } => values,
            other => other,
        }
    }

    #[inline]
    fn end_row(&mut self, row: usize) {
        match &mut self.0 {
            ColumnBuilder::String(strings) if strings.len() == row => strings.end_row(),
            ColumnBuilder::Array { offsets, values } if offsets.len() == row + 1 => offsets.push(values.len() as u32),
            _ => {}
        }
    }
}

pub(crate) type RowBody<'a> = dyn FnMut(&Row<'_>, &mut Out) -> Result<()> + 'a;
pub(crate) type RowFunction = fn(&Row<'_>, &mut Out) -> Result<()>;

#[inline(never)]
pub(crate) fn each_row(result: &DataType, args: &[Column], rows: usize, body: &mut RowBody<'_>) -> Result<Column> {
    let mut out = Out(ColumnBuilder::new(result));
    out.0.reserve(rows);
    for number in 0..rows {
        body(&Row { args, number }, &mut out)?;
        out.end_row(number);
    }
    Ok(out.0.finish())
}

pub(crate) fn strings_type() -> DataType {
    DataType::array(DataType::String)
}

impl Call<'_> {
    /// Checks and casts the arguments, by a letter for each: `s` a string, `e` a string or an enum, `i` an integer
    /// (as Int64), `f` a number (as Float64), `S` an array of strings, `a` any array, `_` anything. The last letter
    /// serves for all further arguments.
    pub(crate) fn coerce(&mut self, signature: &str) -> Result<()> {
        let letters: Vec<u8> = signature.bytes().filter(|&letter| letter != b'|').collect();
        for position in 0..self.args.len() {
            let arg_type = self.type_of(position);
            match letters[position.min(letters.len() - 1)] {
                b'e' if arg_type.as_enum().is_some() => self.cast(position, &DataType::String)?,
                b's' | b'e' => _ = self.require(position, DataType::is_string, "a string")?,
                b'i' => self.cast_to_index(position)?,
                b'f' => {
                    self.require(position, DataType::is_number, "a number")?;
                    self.cast(position, &DataType::Float64)?;
                }
                b'S' => match arg_type.as_array() {
                    Some(element) if element.is_string() => {}
                    Some(DataType::Nothing) => self.cast(position, &strings_type())?,
                    _ => return Err(self.illegal_type(position, "an array of strings")),
                },
                b'a' => _ = self.require(position, |data_type| data_type.as_array().is_some(), "an array")?,
                _ => {}
            }
        }
        Ok(())
    }

    /// To Int64. A float is cut to its whole part, as positions in ClickHouse are.
    pub(crate) fn cast_to_index(&mut self, position: usize) -> Result<()> {
        self.require(position, |data_type| data_type.is_integer() || data_type.is_float(), "an integer")?;
        // The greatest unsigned ones would count from the end.
        if self.type_of(position) == DataType::UInt64
            && self.args[position].constant_value().is_some_and(|value| value.as_u64() > Some(i64::MAX as u64))
        {
            self.args[position] = Expr::number(i64::MAX as u64);
        }
        self.cast(position, &DataType::Int64)
    }

    pub(crate) fn by_row(
        &self,
        result: DataType,
        body: impl Fn(&Row<'_>, &mut Out) -> Result<()> + Send + Sync + 'static,
    ) -> Result<Expr> {
        self.by_row_boxed(result, Box::new(body))
    }

    fn by_row_boxed(&self, result: DataType, body: Box<SharedBody>) -> Result<Expr> {
        let result_type = result.clone();
        let kernel = Kernel::new(move |args, rows| each_row(&result_type, args, rows, &mut |row, out| body(row, out)));
        self.finish(result, kernel.sees_constants())
    }
}

type SharedBody = dyn Fn(&Row<'_>, &mut Out) -> Result<()> + Send + Sync;

/// The fewest and the most arguments of a signature: those after a `|` are optional.
pub(crate) fn arity(signature: &str) -> std::ops::RangeInclusive<usize> {
    signature.find('|').map_or(signature.len()..=signature.len(), |required| required..=signature.len() - 1)
}

impl Registry {
    /// A function with the arguments that [`Call::coerce`] describes.
    pub(crate) fn rowwise(
        &mut self,
        name: &'static str,
        signature: &'static str,
        result: DataType,
        body: RowFunction,
    ) -> &mut Definition {
        self.function(name, arity(signature), move |call| {
            call.coerce(signature)?;
            call.by_row(result.clone(), body)
        })
    }

    /// A function from one string to another.
    pub(crate) fn rewriting(&mut self, name: &'static str, rewrite: fn(&[u8], &mut Vec<u8>)) -> &mut Definition {
        self.function(name, 1..=1, move |call| {
            call.coerce("s")?;
            call.by_row(DataType::String, move |row, out| {
                rewrite(row.text(0), out.bytes());
                Ok(())
            })
        })
    }

    /// A function from a string to a part of it.
    pub(crate) fn cutting(&mut self, name: &'static str, cut: fn(&[u8]) -> &[u8]) -> &mut Definition {
        self.function(name, 1..=1, move |call| {
            call.coerce("s")?;
            call.by_row(DataType::String, move |row, out| out.write(cut(row.text(0))))
        })
    }
}

/// The function that an example calls.
pub(crate) fn name_in(example: &'static str) -> &'static str {
    example.split_once('(').map_or(example, |(name, _)| name)
}
