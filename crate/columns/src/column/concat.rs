//! Joining columns end to end, and other copies of whole columns that are made in slices.

use std::sync::Arc;

use crate::slices::{Effort, SLICE_ROWS, at_once};
use crate::{Column, ColumnBuilder, DictionaryColumn};

/// When a copy is cut into time slices, this many bytes count as one row of [`Effort`].
const BYTES_PER_EFFORT: usize = 32;

impl Column {
    /// One or more columns of one type, in any encodings. Codes stay codes if they share their dictionary.
    pub fn concat(columns: &[Column]) -> Column {
        at_once(Column::concat_in_slices(columns, &mut Effort::default()))
    }

    pub async fn concat_in_slices(columns: &[Column], effort: &mut Effort) -> Column {
        let filled: Vec<&Column> = columns.iter().filter(|column| !column.is_empty()).collect();
        match filled[..] {
            [] => return columns[0].clone(),
            [only] => return only.clone(),
            _ if !filled.iter().all(|column| matches!(column, Column::Nullable(_))) => {
                return concat_filled(&filled, effort).await;
            }
            _ => {}
        }
        let mut nulls = Vec::with_capacity(filled.iter().map(|column| column.len()).sum());
        filled
            .iter()
            .filter_map(|column| column.split_nulls().1)
            .for_each(|column_nulls| nulls.extend_from_slice(column_nulls));
        let values: Vec<&Column> = filled.iter().map(|column| column.split_nulls().0).collect();
        Column::nullable(nulls, concat_filled(&values, effort).await)
    }

    /// [`Column::take`].
    pub async fn take_in_slices(&self, rows: &[u32], effort: &mut Effort) -> Column {
        if rows.len() <= SLICE_ROWS || self.is_const() {
            effort.spend(rows.len()).await;
            return self.take(rows);
        }
        let (values, nulls) = self.split_nulls();
        let values = match values {
            Column::Dictionary(coded) => {
                let codes = take_flat(&coded.codes.clone().into(), rows, effort).await;
                Column::Dictionary(coded.with_codes(codes.as_numbers().buffer()))
            }
            _ => take_flat(values, rows, effort).await,
        };
        let Some(nulls) = nulls else { return values };
        Column::nullable(take_flat(&nulls.clone().into(), rows, effort).await.as_numbers().buffer(), values)
    }
}

async fn take_flat(column: &Column, rows: &[u32], effort: &mut Effort) -> Column {
    let mut builder = ColumnBuilder::like(column);
    builder.reserve(rows.len());
    if let (ColumnBuilder::String(taken), Column::String(strings), true) =
        (&mut builder, column, rows.len() >= column.len())
    {
        taken.bytes.reserve(strings.text().len());
    }
    for rows in rows.chunks(SLICE_ROWS / 4) {
        let piece = column.take(rows);
        builder.append(&piece);
        effort.spend(rows.len() + piece.byte_size() / BYTES_PER_EFFORT).await;
    }
    if let ColumnBuilder::String(taken) = &mut builder {
        taken.shrink_to_fit();
    }
    builder.finish()
}

async fn concat_filled(columns: &[&Column], effort: &mut Effort) -> Column {
    let rows = columns.iter().map(|column| column.len()).sum();
    let is_like_first = |other: &&Column| match (columns[0], other) {
        (Column::Const(a), Column::Const(b)) => Arc::ptr_eq(&a.value, &b.value),
        (Column::Dictionary(a), Column::Dictionary(b)) => a.dictionary.id() == b.dictionary.id(),
        _ => false,
    };
    if !columns.iter().all(is_like_first) {
        let mut builder = ColumnBuilder::like(columns[0]);
        builder.reserve_for(columns);
        for column in columns {
            builder.append(column);
            effort.spend(column.len() / 4 + column.byte_size() / BYTES_PER_EFFORT).await;
        }
        return builder.finish();
    }
    let Column::Dictionary(first) = columns[0] else { return columns[0].repeat(rows) };
    let mut codes = Vec::with_capacity(rows);
    for column in columns {
        if let Column::Dictionary(DictionaryColumn { codes: column_codes, .. }) = column {
            codes.extend_from_slice(column_codes);
            effort.spend(column_codes.len() / 4).await;
        }
    }
    Column::Dictionary(first.with_codes(codes.into()))
}
