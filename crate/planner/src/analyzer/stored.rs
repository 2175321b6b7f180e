//! Reading a table of the catalog: FINAL, ALIAS columns, and the table behind a materialized view.
//! Also the calls that lead to the catalog's other objects.

use std::rc::Rc;

use headrace_columns::{Dialect, Error, Result, bail, error};
use headrace_functions::{ColumnId, Expr};
use headrace_sql::ast::{self, DefaultKind, Literal};
use headrace_storage::{ColumnSchema, FinalTable, StoredTable};

use super::scope::ScopeTable;
use super::stage::{Deferred, Stage};
use super::{Analyzer, Named, Relation};
use crate::context::settings_in;
use crate::plan::{Node, Step};

pub(super) fn nothing_to_fold() -> Error {
    error!(ILLEGAL_FINAL, "FINAL needs an engine that folds rows, and this table has none")
}

impl Analyzer<'_> {
    pub(super) fn stored_table(
        &mut self,
        named: &Rc<StoredTable>,
        name: &str,
        is_final: bool,
    ) -> Result<(Node, ScopeTable)> {
        let stored = self.context.catalog.holder_of(named)?.clone();
        let settings = self.settings().clone();
        let wants_folding = is_final || settings.r#final;
        let folded =
            wants_folding.then(|| FinalTable::of(&stored, settings.do_not_merge_across_partitions_select_final));
        let Relation { node, columns } = match folded.flatten() {
            Some(folded) => self.read(folded, name),
            None if is_final => return Err(nothing_to_fold()),
            None => self.read(stored.clone(), name),
        };
        let schemas = || stored.definition.columns.iter().filter(|schema| schema.is_stored()).zip(&columns);
        let mut table = ScopeTable::of(schemas().filter(|own| own.0.is_ordinary()).map(|own| own.1.clone()).collect());
        schemas().filter(|own| !own.0.is_ordinary()).for_each(|own| table.push(own.1.clone()));
        let simple = schemas()
            .filter_map(|(schema, own)| Some((own.expr.as_input()?, schema.simple_aggregate.as_ref()?.to_string())));
        self.simple_aggregates.extend(simple);
        self.add_alias_columns(&mut table, &stored.definition.columns)?;
        if Rc::ptr_eq(named, &stored) {
            Ok((node, table))
        } else {
            self.through_view(node, &table, &named.definition.columns)
        }
    }

    fn add_alias_columns(&mut self, table: &mut ScopeTable, schemas: &[ColumnSchema]) -> Result<()> {
        let mut scope = self.new_scope(None);
        let mut aliases = Vec::new();
        for schema in schemas.iter().filter(|schema| schema.kind() == DefaultKind::Alias) {
            let Some(default) = &schema.default else { continue };
            let type_name =
                ast::Expr::literal(Literal::String(schema.data_type.to_string().into_bytes()), default.expr.span);
            let typed = ast::Expr::call("_CAST", vec![default.expr.clone(), type_name], default.expr.span);
            let typed = typed.in_dialect(default.dialect.unwrap_or(self.settings().dialect));
            scope.frames[0].collect_aliases(&ast::Expr { alias: Some(schema.name.clone()), ..typed });
            aliases.push(schema.name.clone());
        }
        if !aliases.is_empty() {
            scope.tables.push(ScopeTable::of(table.columns.clone()));
            let resolve = |analyzer: &mut Self, name: String| {
                let expr = analyzer.identifier(std::slice::from_ref(&name))?.expr;
                Ok(Named { name, expr: analyzer.inline_deferred(&expr)? })
            };
            let all = |analyzer: &mut Self| {
                aliases.into_iter().map(|name| resolve(analyzer, name)).collect::<Result<Vec<_>>>()
            };
            self.in_scope(scope, all).map_err(Error::without_span)?.into_iter().for_each(|column| table.push(column));
        }
        Ok(())
    }

    /// What [`ast::Expr::in_dialect`] has marked.
    pub(super) fn resolve_in_dialect(&mut self, dialect: &ast::Expr, stored: &ast::Expr) -> Result<Expr> {
        let name = self.constant_text(dialect, "A dialect")?;
        let dialect = Dialect::named(&name).ok_or_else(|| error!(BAD_ARGUMENTS, "There is no dialect {name}"))?;
        let settings = settings_in(dialect, &self.functions().settings);
        let outer = std::mem::replace(&mut self.scope_mut().functions.settings, settings);
        let resolved = self.resolve(stored);
        self.scope_mut().functions.settings = outer;
        resolved
    }

    /// `nextval` or `currval`.
    pub(super) fn sequence_call(&mut self, function: &str, sequence: &ast::Expr) -> Result<Expr> {
        let name = self.constant_text(sequence, "The name of a sequence")?;
        let (name, sequence) = self.context.catalog.sequence(&name)?;
        if function.eq_ignore_ascii_case("currval") {
            return sequence.current_value(name);
        }
        let next = sequence.next_value(name)?;
        Ok(if self.scope().frames.len() > 1 { next } else { self.defer(Deferred::Once(next)) })
    }

    /// A materialized view shows its own columns of the table that it fills, in its own types.
    fn through_view(
        &mut self,
        node: Node,
        target: &ScopeTable,
        schemas: &[ColumnSchema],
    ) -> Result<(Node, ScopeTable)> {
        let (mut computed, mut shown) = (Vec::new(), Vec::new());
        for schema in schemas {
            let Some(source) = target.columns.iter().find(|column| column.name == schema.name) else {
                bail!(NOT_FOUND_COLUMN_IN_BLOCK, "The table of the view has no column {}", schema.name);
            };
            let data_type = schema.data_type.in_session_zone(&self.settings().session_timezone);
            let column = self.new_column(&schema.name, &data_type);
            computed.extend(column.expr.as_input().zip(Some(self.cast(&source.expr, &data_type)?)));
            shown.push(column);
        }
        Ok((Node::expression(node, computed), ScopeTable::of(shown)))
    }

    /// Under FINAL, PREWHERE comes before the folding. False if the stage reads no such table.
    pub(super) fn prewhere_before_folding(&mut self, stage: &mut Stage, condition: &Expr) -> bool {
        let Ok(condition) = self.inline_deferred(condition) else { return false };
        let mut is_taken = false;
        stage.wrap(|mut node| {
            if let Step::Read(read) = &mut node.step {
                let position_of = |part: &Expr| {
                    let position = read.ids.iter().position(|&id| Some(id) == part.as_input())?;
                    Some(Expr::input(ColumnId(position as u32), part.data_type().clone()))
                };
                if let Some(table) = read.table.with_prewhere(condition.replace(&mut { position_of })) {
                    (read.table, is_taken) = (table, true);
                }
            }
            node
        });
        is_taken
    }
}
