//! FROM: its tables come into scope one by one.

use headrace_columns::{Result, bail};
use headrace_sql::ast::{self, JoinItem, TableSource};

use super::Analyzer;
use super::scope::ColumnRef;
use super::stage::Stage;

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
            stage.computed.clear();
            self.scope_mut().forget_resolved_aliases();
        }
        Ok(stage)
    }

    /// PREWHERE acts on the first table, which matters where a join then adds rows for what it has dropped.
    fn prewhere_before_joins(&mut self, select: &ast::Select, from: &ast::FromClause, stage: &mut Stage) -> Result<()> {
        let Some(condition) = &select.prewhere else { return Ok(()) };
        match self.resolve(condition) {
            Ok(resolved) => self.add_filter(stage, &resolved, "PREWHERE").map_err(|error| error.at(condition.span)),
            Err(error) if error.code().name == "UNKNOWN_IDENTIFIER" && !from.joins.is_empty() => {
                bail!(ILLEGAL_PREWHERE, "PREWHERE can use only the columns of the first table")
            }
            Err(error) => Err(error),
        }
    }
}
