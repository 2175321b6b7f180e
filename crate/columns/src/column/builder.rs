//! Growing a flat column.

use super::number::gather;
use super::select::take_ranges;
use super::string::checked_offset;
use crate::{Column, DataType, NumberBuilder, Primitive, StringBuilder, Value};

macro_rules! with_vector {
    ($builder:expr, $values:ident => $body:expr) => {
        with_vector!($builder, $values => $body, U8 U16 U32 U64 U128 U256 I8 I16 I32 I64 I128 I256 F32 F64)
    };
    ($builder:expr, $values:ident => $body:expr, $($kind:ident)*) => {
        match $builder {
            $(NumberBuilder::$kind($values) => $body),*
        }
    };
}

impl NumberBuilder {
    /// Panics unless `T` is the builder's kind.
    #[inline]
    #[track_caller]
    pub fn values<T: Primitive>(&mut self) -> &mut Vec<T> {
        T::vector_of(self).expect("a builder of another kind")
    }

    /// The values so far, as any type of their width.
    pub fn bits<T: Primitive>(&self) -> &[T] {
        with_vector!(self, values => crate::buffer::cast_slice(values))
    }

    /// Appends one value from its little-endian bytes.
    pub fn push_bytes(&mut self, bytes: &[u8]) {
        assert_eq!(bytes.len(), self.kind().width());
        crate::with_number!(self.kind(), T => {
            self.values().push(T::from_le_bytes(bytes.try_into().unwrap_or_default()))
        })
    }
}

/// The variants are open so that a parser can append to the inside of an array or tuple.
#[derive(Clone, Debug)]
pub enum ColumnBuilder {
    Number(NumberBuilder),
    String(StringBuilder),
    /// `offsets` starts with 0; after a row's elements, push the length of `values`.
    Array {
        offsets: Vec<u32>,
        values: Box<ColumnBuilder>,
    },
    Tuple {
        fields: Vec<ColumnBuilder>,
        rows: usize,
    },
    /// `filler` is what `values` gets under a NULL.
    Nullable {
        nulls: Vec<u8>,
        values: Box<ColumnBuilder>,
        filler: Value,
    },
}

impl ColumnBuilder {
    pub fn new(data_type: &DataType) -> ColumnBuilder {
        let array = |element| ColumnBuilder::Array { offsets: vec![0], values: Box::new(ColumnBuilder::new(element)) };
        match data_type {
            DataType::LowCardinality(inner) => ColumnBuilder::new(inner),
            DataType::Nullable(inner) => ColumnBuilder::Nullable {
                nulls: Vec::new(),
                values: Box::new(ColumnBuilder::new(inner)),
                filler: inner.default_value(),
            },
            DataType::Array(element) => array(element),
            DataType::Map(map) => array(&map.entry()),
            DataType::Tuple(tuple) => {
                ColumnBuilder::Tuple { fields: tuple.elements.iter().map(ColumnBuilder::new).collect(), rows: 0 }
            }
            other => match other.number_kind() {
                Some(kind) => ColumnBuilder::Number(NumberBuilder::new(kind)),
                None => ColumnBuilder::String(StringBuilder::default()),
            },
        }
    }

    /// An empty builder for columns of the same physical type as this one.
    pub fn like(column: &Column) -> ColumnBuilder {
        match column {
            Column::Number(numbers) => ColumnBuilder::Number(NumberBuilder::new(numbers.kind())),
            Column::String(_) | Column::Dictionary(_) => ColumnBuilder::String(StringBuilder::default()),
            Column::Array(array) => {
                ColumnBuilder::Array { offsets: vec![0], values: Box::new(ColumnBuilder::like(&array.values)) }
            }
            Column::Tuple(tuple) => {
                ColumnBuilder::Tuple { fields: tuple.fields.iter().map(ColumnBuilder::like).collect(), rows: 0 }
            }
            Column::Nullable(nullable) => ColumnBuilder::Nullable {
                nulls: Vec::new(),
                values: Box::new(ColumnBuilder::like(&nullable.values)),
                filler: Value::Null,
            },
            Column::Const(constant) => ColumnBuilder::like(&constant.value),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            ColumnBuilder::Number(numbers) => with_vector!(numbers, values => values.len()),
            ColumnBuilder::String(strings) => strings.len(),
            ColumnBuilder::Array { offsets, .. } => offsets.len() - 1,
            ColumnBuilder::Tuple { rows, .. } => *rows,
            ColumnBuilder::Nullable { nulls, .. } => nulls.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The vector of a builder of numbers. Panics on any other.
    #[inline]
    #[track_caller]
    pub fn numbers<T: Primitive>(&mut self) -> &mut Vec<T> {
        if let ColumnBuilder::Number(numbers) = self { numbers.values() } else { panic!("not a builder of numbers") }
    }

    /// Panics unless it is a builder of strings.
    #[inline]
    #[track_caller]
    pub fn strings(&mut self) -> &mut StringBuilder {
        if let ColumnBuilder::String(strings) = self { strings } else { panic!("not a builder of strings") }
    }

    /// Appends a value of the builder's type. NULL into what is not nullable gives zero or empty.
    pub fn push_value(&mut self, value: &Value) {
        let items = value.as_list().unwrap_or_default();
        match self {
            ColumnBuilder::Number(numbers) => {
                with_vector!(numbers, values => values.push(Primitive::from_value(value)))
            }
            ColumnBuilder::String(strings) => strings.push(value.as_bytes().unwrap_or_default()),
            ColumnBuilder::Array { offsets, values } => {
                items.iter().for_each(|item| values.push_value(item));
                offsets.push(checked_offset(values.len() as u64));
            }
            ColumnBuilder::Tuple { fields, rows } => {
                for (position, field) in fields.iter_mut().enumerate() {
                    field.push_value(items.get(position).unwrap_or(&Value::Null));
                }
                *rows += 1;
            }
            ColumnBuilder::Nullable { nulls, values, filler } => {
                nulls.push(value.is_null().into());
                values.push_value(if value.is_null() { filler } else { value });
            }
        }
    }

    /// Appends one row of a column in any encoding. For many rows, `Column::take` is far faster.
    pub fn push_row(&mut self, column: &Column, row: usize) {
        match (self, column) {
            (builder, Column::Const(constant)) => builder.push_row(&constant.value, 0),
            (ColumnBuilder::Number(numbers), _) => with_vector!(numbers, values => values.push(column.as_slice()[row])),
            (ColumnBuilder::String(strings), _) => strings.push(column.string_at(row)),
            (ColumnBuilder::Nullable { nulls, values, .. }, _) => {
                nulls.push(column.is_null_at(row).into());
                values.push_row(column.split_nulls().0, row);
            }
            (builder, _) => builder.append(&column.slice(row, 1)),
        }
    }

    /// Appends a column in any encoding. A nullable builder also takes columns that are not nullable.
    pub fn append(&mut self, column: &Column) {
        let column = column.flat();
        match self {
            ColumnBuilder::Number(numbers) => {
                with_vector!(numbers, values => values.extend_from_slice(column.as_slice()))
            }
            ColumnBuilder::String(strings) => strings.append(column.as_strings()),
            ColumnBuilder::Array { offsets, values } => {
                let array = column.as_array();
                let start = values.len() as u32;
                values.append(&array.values);
                checked_offset(values.len() as u64);
                offsets.extend(array.offsets[1..].iter().map(|end| start + end));
            }
            ColumnBuilder::Tuple { fields, rows } => {
                fields.iter_mut().zip(column.as_tuple()).for_each(|(field, more)| field.append(more));
                *rows += column.len();
            }
            ColumnBuilder::Nullable { nulls, values, .. } => {
                let (more, more_nulls) = column.split_nulls();
                values.append(more);
                match more_nulls {
                    Some(more_nulls) => nulls.extend_from_slice(more_nulls),
                    None => nulls.resize(values.len(), 0),
                }
            }
        }
    }

    /// A column of some of the rows so far.
    pub fn take(&self, rows: &[u32]) -> Column {
        match self {
            ColumnBuilder::Number(numbers) => with_vector!(numbers, values => gather(values, rows).into()),
            ColumnBuilder::String(strings) => {
                Column::String(rows.iter().map(|&row| strings.get(row as usize)).collect())
            }
            ColumnBuilder::Array { offsets, values } => {
                let (offsets, elements) = take_ranges(offsets, rows);
                Column::array(offsets, values.take(&elements))
            }
            ColumnBuilder::Tuple { fields, .. } => {
                Column::tuple(fields.iter().map(|field| field.take(rows)).collect(), rows.len())
            }
            ColumnBuilder::Nullable { nulls, values, .. } => Column::nullable(gather(nulls, rows), values.take(rows)),
        }
    }

    /// Makes room for this many more rows, not counting what is inside strings and arrays.
    pub fn reserve(&mut self, rows: usize) {
        match self {
            ColumnBuilder::Number(numbers) => with_vector!(numbers, values => values.reserve(rows)),
            ColumnBuilder::String(strings) => strings.reserve(rows),
            ColumnBuilder::Array { offsets, .. } => offsets.reserve(rows),
            ColumnBuilder::Tuple { fields, .. } => fields.iter_mut().for_each(|field| field.reserve(rows)),
            ColumnBuilder::Nullable { nulls, values, .. } => {
                nulls.reserve(rows);
                values.reserve(rows);
            }
        }
    }

    pub(super) fn reserve_for(&mut self, columns: &[&Column]) {
        self.reserve(columns.iter().map(|column| column.len()).sum());
        if let ColumnBuilder::String(strings) = self {
            let text_of = |column: &&Column| if let Column::String(source) = column { source.text().len() } else { 0 };
            strings.bytes.reserve(columns.iter().map(text_of).fold(0, usize::saturating_add));
        }
    }

    /// Keeps the first rows, and drops whatever part of a further row was written.
    pub fn truncate(&mut self, len: usize) {
        match self {
            ColumnBuilder::Number(numbers) => with_vector!(numbers, values => values.truncate(len)),
            ColumnBuilder::String(strings) => strings.truncate(len),
            ColumnBuilder::Array { offsets, values } => {
                offsets.truncate(len + 1);
                values.truncate(offsets[offsets.len() - 1] as usize);
            }
            ColumnBuilder::Tuple { fields, rows } => {
                fields.iter_mut().for_each(|field| field.truncate(len));
                *rows = len.min(*rows);
            }
            ColumnBuilder::Nullable { nulls, values, .. } => {
                nulls.truncate(len);
                values.truncate(len);
            }
        }
    }

    pub fn finish(self) -> Column {
        match self {
            ColumnBuilder::Number(numbers) => with_vector!(numbers, values => values.into()),
            ColumnBuilder::String(strings) => strings.into(),
            ColumnBuilder::Array { offsets, values } => Column::array(offsets, values.finish()),
            ColumnBuilder::Tuple { fields, rows } => {
                Column::tuple(fields.into_iter().map(ColumnBuilder::finish).collect(), rows)
            }
            ColumnBuilder::Nullable { nulls, values, .. } => Column::nullable(nulls, values.finish()),
        }
    }
}
