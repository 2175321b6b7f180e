//! Physical columns. They are immutable and cheap to clone, and do not know their SQL type.

pub mod binary;
pub mod builder;
mod concat;
pub mod number;
pub mod select;
pub mod string;

use std::ops::Range;
use std::sync::Arc;

use crate::{Buffer, ColumnBuilder, DataType, DictionaryColumn, NumberColumn, Primitive, StringColumn, Value};

/// `Const` is only ever outermost. `Dictionary` is outermost or directly inside `Nullable`.
/// A column with neither is *flat*, and the insides of arrays, tuples and constants always are.
#[derive(Clone, Debug)]
pub enum Column {
    Number(NumberColumn),
    String(StringColumn),
    Array(Arc<ArrayColumn>),
    Tuple(Arc<TupleColumn>),
    Nullable(Arc<NullableColumn>),
    Dictionary(DictionaryColumn),
    Const(ConstColumn),
}

/// Row `i` is `values[offsets[i]..offsets[i + 1]]`. The offsets start at 0 and end at the length of `values`.
#[derive(Debug)]
#[non_exhaustive]
pub struct ArrayColumn {
    pub offsets: Buffer<u32>,
    pub values: Column,
}

impl ArrayColumn {
    #[inline]
    pub fn range(&self, row: usize) -> Range<usize> {
        self.offsets[row] as usize..self.offsets[row + 1] as usize
    }

    pub fn ranges(&self) -> impl ExactSizeIterator<Item = Range<usize>> + '_ {
        self.offsets.windows(2).map(|ends| ends[0] as usize..ends[1] as usize)
    }

    /// For each element, the row that it belongs to. Taking these rows of another column aligns it with the elements.
    pub fn owner_rows(&self) -> Vec<u32> {
        let mut rows = Vec::with_capacity(self.values.len());
        for (row, &end) in self.offsets[1..].iter().enumerate() {
            rows.resize(end as usize, row as u32);
        }
        rows
    }
}

#[derive(Debug)]
#[non_exhaustive]
pub struct TupleColumn {
    pub fields: Vec<Column>,
    pub rows: usize,
}

/// `nulls` holds 1 for NULL, else 0. The value under a NULL is arbitrary.
#[derive(Debug)]
#[non_exhaustive]
pub struct NullableColumn {
    pub nulls: Buffer<u8>,
    pub values: Column,
}

/// One value, as a column of one row, that stands for many rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ConstColumn {
    pub value: Arc<Column>,
    pub rows: usize,
}

impl Column {
    pub fn array(offsets: impl Into<Buffer<u32>>, values: Column) -> Column {
        let offsets = offsets.into();
        assert!(offsets[0] == 0 && offsets[offsets.len() - 1] as usize == values.len(), "offsets must span the values");
        Column::Array(Arc::new(ArrayColumn { offsets, values: values.flat() }))
    }

    pub fn tuple(fields: Vec<Column>, rows: usize) -> Column {
        assert!(fields.iter().all(|field| field.len() == rows), "the fields of a tuple differ in length");
        Column::Tuple(Arc::new(TupleColumn { fields: fields.iter().map(Column::flat).collect(), rows }))
    }

    /// Values that are nullable already keep their own NULLs too.
    pub fn nullable(nulls: impl Into<Buffer<u8>>, values: Column) -> Column {
        let nulls = nulls.into();
        assert_eq!(nulls.len(), values.len());
        match values {
            Column::Const(_) => Column::nullable(nulls, values.flat()),
            Column::Nullable(inner) => {
                let either: Buffer<u8> = nulls.iter().zip(inner.nulls.iter()).map(|(a, b)| a | b).collect();
                Column::nullable(either, inner.values.clone())
            }
            values => Column::Nullable(Arc::new(NullableColumn { nulls, values })),
        }
    }

    /// The same values in a nullable column.
    pub fn make_nullable(&self) -> Column {
        match self {
            Column::Nullable(_) => self.clone(),
            Column::Const(constant) => constant.value.make_nullable().repeat(constant.rows),
            _ => Column::nullable(vec![0; self.len()], self.clone()),
        }
    }

    /// A constant of the first row. A constant of no rows still has its value.
    pub fn repeat(&self, rows: usize) -> Column {
        let value = match self {
            Column::Const(constant) => constant.value.clone(),
            _ => Arc::new(self.slice(0, 1).flat()),
        };
        Column::Const(ConstColumn { value, rows })
    }

    pub fn constant(data_type: &DataType, value: &Value, rows: usize) -> Column {
        Column::from_values(data_type, std::slice::from_ref(value)).repeat(rows)
    }

    /// A constant of the type's default value.
    pub fn defaults(data_type: &DataType, rows: usize) -> Column {
        Column::constant(data_type, &data_type.default_value(), rows)
    }

    pub fn empty(data_type: &DataType) -> Column {
        ColumnBuilder::new(data_type).finish()
    }

    pub fn from_values(data_type: &DataType, values: &[Value]) -> Column {
        let mut builder = ColumnBuilder::new(data_type);
        values.iter().for_each(|value| builder.push_value(value));
        builder.finish()
    }

    pub fn len(&self) -> usize {
        match self {
            Column::Number(numbers) => numbers.len(),
            Column::String(strings) => strings.len(),
            Column::Array(array) => array.offsets.len() - 1,
            Column::Tuple(tuple) => tuple.rows,
            Column::Nullable(nullable) => nullable.nulls.len(),
            Column::Dictionary(coded) => coded.codes.len(),
            Column::Const(constant) => constant.rows,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The bytes of these rows. A dictionary is shared, so only its codes count.
    pub fn byte_size(&self) -> usize {
        match self {
            Column::Number(numbers) => numbers.bytes().len(),
            Column::String(strings) => strings.text().len() + 4 * strings.len(),
            Column::Array(array) => 4 * array.offsets.len() + array.values.byte_size(),
            Column::Tuple(tuple) => tuple.fields.iter().map(Column::byte_size).sum(),
            Column::Nullable(nullable) => nullable.nulls.len() + nullable.values.byte_size(),
            Column::Dictionary(coded) => 4 * coded.codes.len(),
            Column::Const(constant) => constant.value.byte_size(),
        }
    }

    /// About the bytes that these rows take once their dictionary's strings are written out.
    pub fn flat_size(&self) -> usize {
        let Column::Dictionary(coded) = self.split_nulls().0 else { return self.byte_size() };
        const SAMPLES: usize = 16;
        let step = coded.codes.len().div_ceil(SAMPLES).max(1);
        let sampled: usize = (0..coded.codes.len()).step_by(step).map(|row| coded.get(row).len()).sum();
        self.byte_size().saturating_add(sampled.saturating_mul(step))
    }

    /// The same values with no constant and no dictionary.
    pub fn flat(&self) -> Column {
        match self {
            Column::Const(constant) => constant.value.take(&vec![0; constant.rows]),
            Column::Dictionary(coded) => Column::String(coded.dictionary.values().take(&coded.codes)),
            Column::Nullable(nullable) if matches!(nullable.values, Column::Dictionary(_)) => {
                Column::nullable(nullable.nulls.clone(), nullable.values.flat())
            }
            _ => self.clone(),
        }
    }

    /// The same values with no constant. A dictionary stays.
    pub fn without_const(&self) -> Column {
        if self.is_const() { self.flat() } else { self.clone() }
    }

    pub fn is_const(&self) -> bool {
        matches!(self, Column::Const(_))
    }

    /// The one-row column of a constant.
    pub fn as_const(&self) -> Option<&Column> {
        if let Column::Const(constant) = self { Some(&constant.value) } else { None }
    }

    /// The values, and the NULL flags if the column is nullable. A nullable constant must be unwrapped first.
    pub fn split_nulls(&self) -> (&Column, Option<&Buffer<u8>>) {
        match self {
            Column::Nullable(nullable) => (&nullable.values, Some(&nullable.nulls)),
            other => (other, None),
        }
    }

    pub fn is_null_at(&self, row: usize) -> bool {
        match self {
            Column::Nullable(nullable) => nullable.nulls[row] != 0,
            Column::Const(constant) => constant.value.is_null_at(0),
            _ => false,
        }
    }

    /// The numbers of a flat column. Like the other `as_` accessors, it panics on any other kind: that is a bug.
    #[inline]
    #[track_caller]
    pub fn as_slice<T: Primitive>(&self) -> &[T] {
        self.as_numbers().values()
    }

    #[inline]
    #[track_caller]
    pub fn as_numbers(&self) -> &NumberColumn {
        if let Column::Number(numbers) = self { numbers } else { self.is_not("numbers") }
    }

    #[inline]
    #[track_caller]
    pub fn as_strings(&self) -> &StringColumn {
        if let Column::String(strings) = self { strings } else { self.is_not("strings") }
    }

    #[track_caller]
    pub fn as_array(&self) -> &ArrayColumn {
        if let Column::Array(array) = self { array } else { self.is_not("arrays") }
    }

    #[track_caller]
    pub fn as_tuple(&self) -> &[Column] {
        if let Column::Tuple(tuple) = self { &tuple.fields } else { self.is_not("tuples") }
    }

    /// One string of a flat, dictionary-coded or constant column.
    #[inline]
    #[track_caller]
    pub fn string_at(&self, row: usize) -> &[u8] {
        match self {
            Column::Dictionary(coded) => coded.get(row),
            Column::Const(constant) => constant.value.as_strings().get(0),
            other => other.as_strings().get(row),
        }
    }

    #[cold]
    #[track_caller]
    fn is_not(&self, expected: &str) -> ! {
        let found = match self {
            Column::Number(_) => "numbers",
            Column::String(_) => "strings",
            Column::Array(_) => "arrays",
            Column::Tuple(_) => "tuples",
            Column::Nullable(_) => "nullable values",
            Column::Dictionary(_) => "dictionary codes",
            Column::Const(_) => "a constant",
        };
        panic!("expected a column of {expected}, found {found}")
    }

    /// One value, boxed. Not for loops over rows.
    pub fn value(&self, row: usize) -> Value {
        match self {
            Column::Number(numbers) => numbers.value(row),
            Column::String(_) | Column::Dictionary(_) => Value::String(self.string_at(row).to_vec()),
            Column::Array(array) => Value::Array(array.range(row).map(|element| array.values.value(element)).collect()),
            Column::Tuple(tuple) => Value::Tuple(tuple.fields.iter().map(|field| field.value(row)).collect()),
            Column::Nullable(nullable) if nullable.nulls[row] != 0 => Value::Null,
            Column::Nullable(nullable) => nullable.values.value(row),
            Column::Const(constant) => constant.value.value(0),
        }
    }

    /// A column of numbers as a condition: 1 where the value is neither zero nor NULL, else 0.
    pub fn to_mask(&self) -> Buffer<u8> {
        match self {
            Column::Const(constant) => vec![constant.value.to_mask()[0]; constant.rows].into(),
            Column::Nullable(nullable) => {
                nullable.values.to_mask().iter().zip(nullable.nulls.iter()).map(|(value, null)| value & !null).collect()
            }
            other => other.as_numbers().to_mask(),
        }
    }
}

impl<T: Primitive> From<Buffer<T>> for Column {
    fn from(values: Buffer<T>) -> Column {
        Column::Number(values.into())
    }
}

impl<T: Primitive> From<Vec<T>> for Column {
    fn from(values: Vec<T>) -> Column {
        Buffer::from(values).into()
    }
}

impl<T: Primitive> FromIterator<T> for Column {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Column {
        Vec::from_iter(values).into()
    }
}

impl From<StringColumn> for Column {
    fn from(strings: StringColumn) -> Column {
        Column::String(strings)
    }
}

impl From<crate::StringBuilder> for Column {
    fn from(strings: crate::StringBuilder) -> Column {
        Column::String(strings.finish())
    }
}
