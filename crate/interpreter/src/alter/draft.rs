//! A table's definition while ALTER changes it.

use headrace_columns::{Result, bail};
use headrace_sql::ast::{CreateTable, Expr, ExprKind, OrderByElement, Setting};
use headrace_storage::{ColumnSchema, EngineKind, StoredTable};

/// A table's next definition.
pub(super) struct Draft {
    pub statement: CreateTable,
    /// Each with the column of the old header that has its values, if one does.
    pub columns: Vec<(ColumnSchema, Option<usize>)>,
    /// The place of a column, and the USING that gives its new values.
    pub conversion: Option<(usize, headrace_sql::ast::Expr)>,
}

impl Draft {
    pub fn of(table: &StoredTable) -> Draft {
        let definition = &table.definition;
        let with_source = |column: &ColumnSchema| (column.clone(), definition.position_in_header(&column.name));
        Draft {
            statement: definition.statement.clone(),
            columns: definition.columns.iter().map(with_source).collect(),
            conversion: None,
        }
    }

    pub fn change_settings(&mut self, changes: &[Setting]) {
        let settings = &mut self.statement.storage.settings;
        settings.retain(|setting| changes.iter().all(|change| change.name != setting.name));
        settings.extend(changes.iter().filter(|change| change.value.is_some()).cloned());
    }

    /// The rows stay in order if the key only gains columns in which they are all alike.
    pub fn extend_key(&mut self, key: &[OrderByElement], engine: EngineKind, blank: &[String]) -> Result<()> {
        let storage = &mut self.statement.storage;
        let old = storage.order_by.take().unwrap_or_default();
        let shared = old.iter().zip(key).take_while(|(a, b)| a == b).count();
        let is_extended = shared == old.len()
            && key[shared..].iter().all(|added| names_in(&added.expr).iter().all(|name| blank.contains(name)));
        if engine != EngineKind::MergeTree || !(is_extended || shared == key.len()) {
            bail!(
                BAD_ARGUMENTS,
                "ORDER BY can only gain, at its end, columns without defaults that the same ALTER has just added"
            );
        }
        let exprs = old.into_iter().map(|assignment| assignment.expr).collect();
        storage.primary_key.get_or_insert_with(|| headrace_sql::ast::Expr::call("tuple", exprs, Default::default()));
        storage.order_by = Some(key.to_vec());
        Ok(())
    }
}

pub(super) fn names_in(expr: &Expr) -> Vec<String> {
    match &expr.kind {
        ExprKind::Identifier(parts) => vec![parts.join(".")],
        _ => expr.children().into_iter().flat_map(names_in).collect(),
    }
}
