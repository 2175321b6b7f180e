//! What a skip index is on. `skipping/` makes its filters and asks them.

use headrace_columns::{Column, DataType, Result};
use headrace_functions::{ColumnId, Expr, ExpressionActions};

#[derive(Clone, PartialEq)]
pub struct SkipIndex {
    /// The one column of the header that it reads.
    pub(crate) column: usize,
    /// The indexed expression, in which that column is `ColumnId(0)`.
    pub(crate) subject: Expr,
    pub(crate) holds_words: bool,
}

impl SkipIndex {
    /// `None` for an index that would do nothing here. `kind` is its type in SQL.
    pub fn new(kind: &str, subject: &Expr) -> Option<SkipIndex> {
        let holds_words = matches!(kind, "tokenbf_v1" | "ngrambf_v1" | "sparse_grams" | "text");
        let subject_type = subject.data_type().base();
        let is_fit = match holds_words {
            true => *subject_type == DataType::String,
            false => {
                matches!(kind, "bloom_filter" | "set")
                    && equals_by_bytes(subject_type.as_array().unwrap_or(subject_type).base())
            }
        };
        if !is_fit {
            return None;
        }
        let (column, subject) = on_one_column(subject)?;
        Some(SkipIndex { column, subject, holds_words })
    }

    pub(crate) fn is_on(&self, subject: &Expr) -> bool {
        on_one_column(subject).is_some_and(|(column, subject)| column == self.column && subject == self.subject)
    }

    pub(crate) fn values(&self, stored: &Column) -> Result<Column> {
        let mut actions = ExpressionActions::new(&[ColumnId(0)], std::slice::from_ref(&self.subject))?;
        Ok(actions.run(std::slice::from_ref(stored), stored.len())?.remove(0))
    }
}

fn on_one_column(expr: &Expr) -> Option<(usize, Expr)> {
    let [id] = expr.inputs()[..] else { return None };
    let on_first = expr
        .replace(&mut |part| (part.as_input() == Some(id)).then(|| Expr::input(ColumnId(0), part.data_type().plain())));
    Some((id.0 as usize, on_first.retyped(on_first.data_type().plain())))
}

fn equals_by_bytes(data_type: &DataType) -> bool {
    *data_type == DataType::String || data_type.number_kind().is_some_and(|kind| !kind.is_float())
}
