//! Joining columns end to end.

use std::sync::Arc;

use crate::{Column, ColumnBuilder, DictionaryColumn};

impl Column {
    /// One or more columns of one type, in any encodings. Codes stay codes if they share their dictionary.
    pub fn concat(columns: &[Column]) -> Column {
        let filled: Vec<&Column> = columns.iter().filter(|column| !column.is_empty()).collect();
        match filled[..] {
            [] => columns[0].clone(),
            [only] => only.clone(),
            _ => concat_filled(&filled),
        }
    }
}

fn concat_filled(columns: &[&Column]) -> Column {
    let rows = columns.iter().map(|column| column.len()).sum();
    let is_like_first = |other: &&Column| match (columns[0], other) {
        (Column::Const(a), Column::Const(b)) => Arc::ptr_eq(&a.value, &b.value),
        (Column::Dictionary(a), Column::Dictionary(b)) => a.dictionary.id() == b.dictionary.id(),
        (Column::Nullable(_), Column::Nullable(_)) => true,
        _ => false,
    };
    if !columns.iter().all(is_like_first) {
        let mut builder = ColumnBuilder::like(columns[0]);
        builder.reserve_for(columns);
        columns.iter().for_each(|column| builder.append(column));
        return builder.finish();
    }
    match columns[0] {
        Column::Dictionary(first) => {
            let mut codes = Vec::with_capacity(rows);
            for column in columns {
                if let Column::Dictionary(DictionaryColumn { codes: own, .. }) = column {
                    codes.extend_from_slice(own);
                }
            }
            Column::Dictionary(first.with_codes(codes.into()))
        }
        Column::Nullable(_) => {
            let mut nulls = Vec::with_capacity(rows);
            columns.iter().filter_map(|column| column.split_nulls().1).for_each(|own| nulls.extend_from_slice(own));
            let values: Vec<&Column> = columns.iter().map(|column| column.split_nulls().0).collect();
            Column::nullable(nulls, concat_filled(&values))
        }
        constant => constant.repeat(rows),
    }
}
