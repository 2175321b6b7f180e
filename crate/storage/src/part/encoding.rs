//! How a part keeps a column.

use std::ops::Range;
use std::sync::Arc;

use headrace_columns::{
    Buffer, Column, Dictionary, DictionaryColumn, NumberColumn, NumberKind, Primitive, with_number,
};
use headrace_transforms::Selection;

pub(crate) enum Encoded {
    Plain(Column),
    /// Integers of this kind, none negative, in a narrower one.
    Narrow(NumberColumn, NumberKind),
    Coded(Box<Encoded>, Arc<Dictionary>),
    /// The flags are absent if there is no NULL.
    Nullable(Option<Buffer<u8>>, Box<Encoded>),
}

impl Encoded {
    pub fn new(column: &Column) -> Encoded {
        match column {
            Column::Number(numbers) => narrowed(numbers)
                .map_or_else(|| Encoded::Plain(column.clone()), |narrow| Encoded::Narrow(narrow, numbers.kind())),
            Column::Dictionary(coded) => {
                Encoded::Coded(Box::new(Encoded::new(&coded.codes.clone().into())), coded.dictionary.clone())
            }
            Column::Nullable(nullable) => {
                let nulls = Some(nullable.nulls.clone()).filter(|nulls| nulls.contains(&1));
                Encoded::Nullable(nulls, Box::new(Encoded::new(&nullable.values)))
            }
            _ => Encoded::Plain(column.clone()),
        }
    }

    /// The selection counts from the start of the range.
    pub fn read(&self, rows: Range<usize>, selection: &Selection) -> Column {
        let pick = |column: &Column| selection.pick(&column.slice(rows.start, rows.len()));
        match self {
            Encoded::Plain(column) => pick(column),
            Encoded::Narrow(narrow, kind) => Column::Number(widened(narrow, rows, selection, *kind)),
            Encoded::Coded(codes, dictionary) => {
                let codes = codes.read(rows, selection).as_numbers().buffer();
                Column::Dictionary(DictionaryColumn { codes, dictionary: dictionary.clone() })
            }
            Encoded::Nullable(None, values) => values.read(rows, selection).make_nullable(),
            Encoded::Nullable(Some(nulls), values) => {
                Column::nullable(pick(&nulls.clone().into()).as_numbers().buffer(), values.read(rows, selection))
            }
        }
    }

    /// Like [`Self::read`] for integers, in whatever width they are kept and without their NULLs.
    pub fn read_integers(&self, rows: Range<usize>, selection: &Selection) -> Column {
        match self {
            Encoded::Narrow(narrow, _) => selection.pick(&Column::Number(narrow.clone()).slice(rows.start, rows.len())),
            Encoded::Nullable(_, values) => values.read_integers(rows, selection),
            Encoded::Plain(_) | Encoded::Coded(..) => self.read(rows, selection),
        }
    }

    pub fn byte_size(&self) -> usize {
        match self {
            Encoded::Plain(column) => column.byte_size(),
            Encoded::Narrow(narrow, _) => narrow.bytes().len(),
            Encoded::Coded(codes, dictionary) => {
                codes.byte_size() + Column::from(dictionary.values().clone()).byte_size()
            }
            Encoded::Nullable(nulls, values) => nulls.as_ref().map_or(0, |nulls| nulls.len()) + values.byte_size(),
        }
    }
}

fn narrowed(numbers: &NumberColumn) -> Option<NumberColumn> {
    macro_rules! narrow {
        ($wide:ty) => {{
            let values = numbers.bits::<$wide>();
            match values.iter().fold(0, |bits, value| bits | value) as u64 {
                ..=0xff => Some(values.iter().map(|&value| value as u8).collect::<Buffer<u8>>().into()),
                0x100..=0xffff => Some(values.iter().map(|&value| value as u16).collect::<Buffer<u16>>().into()),
                0x1_0000..=0xffff_ffff if size_of::<$wide>() == 8 => {
                    Some(values.iter().map(|&value| value as u32).collect::<Buffer<u32>>().into())
                }
                _ => None,
            }
        }};
    }
    #[allow(clippy::unnecessary_cast)]
    match numbers.kind() {
        NumberKind::U32 | NumberKind::I32 => narrow!(u32),
        NumberKind::U64 | NumberKind::I64 => narrow!(u64),
        _ => None,
    }
}

/// Picks and widens in one pass.
fn widened(narrow: &NumberColumn, rows: Range<usize>, selection: &Selection, kind: NumberKind) -> NumberColumn {
    fn pick<T: Copy, Wide: Primitive + From<T>>(values: &[T], selection: &Selection) -> Buffer<Wide> {
        match selection {
            Selection::All(_) => values.iter().map(|&value| Wide::from(value)).collect(),
            Selection::Rows(rows) => rows.iter().map(|&row| Wide::from(values[row as usize])).collect(),
        }
    }
    let wide: NumberColumn = with_number!(narrow.kind(), [U8 = u8, U16 = u16, U32 = u32], T => {
        let values = &narrow.values::<T>()[rows];
        match kind.width() {
            4 => pick::<T, u32>(values, selection).into(),
            _ => pick::<T, u64>(values, selection).into(),
        }
    }, _ => unreachable!("nothing else is narrow"));
    wide.reinterpret(kind)
}
