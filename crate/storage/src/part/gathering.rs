//! One column of a part whose rows are still coming in.

use headrace_columns::slices::Effort;
use headrace_columns::{Column, DataType, has_ones};

use super::numbers::Numbers;
use super::strings::Strings;

enum Values {
    Numbers(Numbers),
    Strings(Strings),
    /// Pieces that are concatenated only at the end, so that each value is copied once.
    Other(Vec<Column>),
}

pub(super) struct Gathering {
    values: Values,
    /// For nullable numbers and strings: the flags up to the last piece that had a NULL.
    nulls: Option<Vec<u8>>,
    rows: usize,
    /// The size that values other than strings would have as flat columns.
    flat_bytes: u64,
}

impl Gathering {
    pub fn new(data_type: &DataType) -> Gathering {
        let values = match Column::empty(data_type.base()) {
            Column::Number(numbers) => Values::Numbers(Numbers::new(numbers.kind())),
            _ if data_type.base().is_string() || data_type.is_dynamic() => Values::Strings(Strings::default()),
            _ => Values::Other(Vec::new()),
        };
        let has_flags = data_type.is_nullable() && !matches!(values, Values::Other(_));
        Gathering { values, nulls: has_flags.then(Vec::new), rows: 0, flat_bytes: 0 }
    }

    #[inline(never)]
    pub fn append(&mut self, column: &Column) {
        if !self.is_strings() {
            self.flat_bytes += column.byte_size() as u64 * if column.is_const() { column.len() as u64 } else { 1 };
        }
        if let Values::Other(pieces) = &mut self.values {
            return pieces.push(column.clone());
        }
        let column = column.without_const();
        let (values, nulls) = column.split_nulls();
        match &mut self.values {
            Values::Strings(strings) => strings.append(values),
            Values::Numbers(numbers) => numbers.append(values.as_numbers()),
            Values::Other(_) => {}
        }
        if let (Some(flags), Some(nulls)) = (&mut self.nulls, nulls)
            && has_ones(nulls)
        {
            flags.resize(self.rows, 0);
            flags.extend_from_slice(nulls);
        }
        self.rows += column.len();
    }

    pub fn is_strings(&self) -> bool {
        matches!(self.values, Values::Strings(_))
    }

    pub fn byte_size(&self) -> u64 {
        match &self.values {
            Values::Strings(strings) => strings.byte_size() + self.nulls.as_ref().map_or(0, |_| self.rows as u64),
            _ => self.flat_bytes,
        }
    }

    /// Roughly how long it takes to finish and encode. Strings must be sorted or compressed.
    pub fn cost(&self) -> u64 {
        self.byte_size() * if self.is_strings() { 4 } else { 1 }
    }

    pub async fn finish(self, effort: &mut Effort) -> Column {
        let values = match self.values {
            Values::Other(pieces) => Column::concat_in_slices(&pieces, effort).await.flat(),
            Values::Numbers(numbers) => Column::Number(numbers.finish(effort).await),
            Values::Strings(strings) => strings.finish(effort).await,
        };
        let Some(mut nulls) = self.nulls else { return values };
        nulls.resize(self.rows, 0);
        nulls.shrink_to_fit();
        Column::nullable(nulls, values)
    }
}
