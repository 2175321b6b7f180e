//! FROM: its tables come into scope one by one.

use headrace_columns::{Result, bail};
use headrace_sql::ast::{self, JoinItem, TableSource};

use super::calls::is_condition;
use super::scope::{ColumnRef, ScopeTable};
use super::stage::Stage;
use super::{Analyzer, Named};
use crate::plan::Node;

impl Analyzer<'_> {
    #[inline(never)]
    pub(super) fn from(&mut self, select: &ast::Select) -> Result<Stage> {
        let (node, table) = match &select.from {
            Some(from) => self.table_expr(&from.first)?,
            None => self.one_row(),
        };
        self.scope_mut().asterisk = (0..table.shown).map(|column| ColumnRef { table: 0, column }).collect();
        self.scope_mut().tables.push(table);
        self.scope_mut().forget_resolved_aliases();
        let mut stage = Stage::new(node);
        let Some(from) = &select.from else { return Ok(stage) };
        if select.prewhere.is_some() && matches!(from.first.source, TableSource::Subquery(_)) {
            bail!(ILLEGAL_PREWHERE, "PREWHERE needs a table, not a subquery");
        }
        self.prewhere_before_joins(select, from, &mut stage)?;
        for item in &from.joins {
            match item {
                JoinItem::Table(join) => self.join(&mut stage, join)?,
                JoinItem::Array { left, arrays } => self.array_join_clause(&mut stage, arrays, *left)?,
            }
            stage.computed = Default::default();
            self.scope_mut().forget_resolved_aliases();
        }
        Ok(stage)
    }

    /// Gives the tables' constants columns in the node.
    pub(super) fn without_constants(&mut self, node: Node, tables: &mut [ScopeTable]) -> Node {
        let columns = tables.iter_mut().flat_map(|table| &mut table.columns);
        self.with_own_columns(node, columns.filter(|column| column.expr.is_constant()))
    }

    pub(super) fn with_own_columns<'c>(&mut self, node: Node, columns: impl Iterator<Item = &'c mut Named>) -> Node {
        let added = columns.map(|column| {
            let id = self.columns.add(column.name.clone(), column.expr.data_type());
            (id, std::mem::replace(&mut column.expr, self.columns.input(id)))
        });
        let added = added.collect();
        Node::extend(node, added, &self.columns)
    }

    /// PREWHERE acts on the first table, which matters where a join then adds rows for what it has dropped.
    fn prewhere_before_joins(&mut self, select: &ast::Select, from: &ast::FromClause, stage: &mut Stage) -> Result<()> {
        let Some(condition) = &select.prewhere else { return Ok(()) };
        match self.resolve(condition) {
            Ok(resolved) if is_condition(resolved.data_type()) && self.prewhere_before_folding(stage, &resolved) => {
                Ok(())
            }
            Ok(resolved) => self.add_filter(stage, &resolved, "PREWHERE").map_err(|error| error.at(condition.span)),
            Err(error) if error.code().name == "UNKNOWN_IDENTIFIER" && !from.joins.is_empty() => {
                bail!(ILLEGAL_PREWHERE, "PREWHERE can use only the columns of the first table")
            }
            Err(error) => Err(error),
        }
    }
}
