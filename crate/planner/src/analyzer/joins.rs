//! JOIN: its conditions, and what it makes of the columns of both sides.

use headrace_columns::{DataType, Result, bail, common_type, error};
use headrace_functions::{ColumnId, Expr};
use headrace_sql::ast::{self, JoinConstraint, JoinKind, JoinStrictness};
use headrace_transforms::join::Matches;

use super::calls::is_condition;
use super::scope::ColumnRef;
use super::stage::Stage;
use super::{Analyzer, Named};
use crate::plan::{Join, Node, Step, conjuncts};

/// A column of USING, with both sides in their common type.
struct Shared {
    name: String,
    sides: [Expr; 2],
}

impl Analyzer<'_> {
    #[inline(never)]
    pub(super) fn join(&mut self, stage: &mut Stage, written: &ast::Join) -> Result<()> {
        let mut join = self.kind_of(written)?;
        let (mut right, mut table) = self.table_expr(&written.table)?;
        if join.is_asof {
            // Its inequality must not be folded away.
            let mut tables = std::mem::take(&mut self.scope_mut().tables);
            stage.wrap(|node| self.without_constants(node, &mut tables));
            self.scope_mut().tables = tables;
            right = self.without_constants(right, std::slice::from_mut(&mut table));
        }
        let tables = &self.scope().tables;
        let lacks_alias = tables.iter().chain([&table]).any(|table| table.qualifier().is_none());
        if lacks_alias && self.settings().joined_subquery_requires_alias && written.kind != JoinKind::Paste {
            bail!(ALIAS_REQUIRED, "A subquery or a table function in a join needs an alias");
        }
        if let Some(alias) = table.alias.as_ref().filter(|_| tables.iter().any(|other| other.alias == table.alias)) {
            bail!(MULTIPLE_EXPRESSIONS_FOR_ALIAS, "Two tables have the alias {alias}");
        }
        let names = self.using_names(&written.constraint, &table.columns[..table.shown])?;
        let left_columns: Vec<Named> = names.iter().map(|(left, _)| self.using_column(left)).collect::<Result<_>>()?;
        let (number, shown) = (self.scope().tables.len(), table.shown);
        self.scope_mut().tables.push(table);
        self.scope_mut().asterisk.extend((0..shown).map(|column| ColumnRef { table: number, column }));
        self.scope_mut().forget_resolved_aliases();
        let mut shared = Vec::new();
        for (left, (_, name)) in left_columns.into_iter().zip(names) {
            shared.push(self.share(left, name)?);
        }

        let mut sides = [std::mem::take(&mut stage.node), right];
        join.conditions = self.join_conditions(written, &shared, &mut sides)?;
        let mut left_mark = None;
        if join.keeps_unmatched_left && join.keeps_unmatched_right && !shared.is_empty() {
            let mark = self.columns.add("has_left".into(), &DataType::UInt8);
            sides[0] = Node::extend(std::mem::take(&mut sides[0]), vec![(mark, Expr::flag(true))], &self.columns);
            left_mark = Some(self.columns.input(mark));
        }
        for (side, outer_kind) in [JoinKind::Right, JoinKind::Left].into_iter().enumerate() {
            if written.kind == outer_kind || written.kind == JoinKind::Full {
                sides[side] = self.prepare_for_padding(std::mem::take(&mut sides[side]), side, &mut shared)?;
            }
        }
        for Shared { name, sides: [left, right] } in shared.into_iter().rev() {
            let expr = match &left_mark {
                Some(has_left) => {
                    self.call("if", [has_left.clone(), left.clone(), right])?.retyped(left.data_type().clone())
                }
                None if written.kind == JoinKind::Right => right,
                None => left,
            };
            self.merge_in_asterisk(&name);
            self.scope_mut().preferred.push(Named { name, expr });
        }
        stage.node = Node::new(Step::Join(join), sides.into());
        Ok(())
    }

    fn kind_of(&self, written: &ast::Join) -> Result<Join> {
        let default = if self.settings().join_default_strictness.as_str() == "ANY" {
            JoinStrictness::Any
        } else {
            JoinStrictness::All
        };
        let (kind, strictness) = (written.kind, written.strictness.unwrap_or(default));
        let matches = match (strictness, kind) {
            (JoinStrictness::All | JoinStrictness::Asof, _)
            | (_, JoinKind::Cross | JoinKind::Comma | JoinKind::Paste) => Matches::All,
            (JoinStrictness::Anti, _) => Matches::None,
            (_, JoinKind::Left) => Matches::OnePerLeft,
            (_, JoinKind::Right) => Matches::OnePerRight,
            (_, JoinKind::Inner) => Matches::OnePerKey,
            (_, JoinKind::Full) => bail!(NOT_IMPLEMENTED, "ANY FULL JOIN is not implemented"),
        };
        let is_asof = strictness == JoinStrictness::Asof;
        if is_asof && !matches!(kind, JoinKind::Inner | JoinKind::Left) {
            bail!(NOT_IMPLEMENTED, "ASOF JOIN is implemented only as INNER and LEFT");
        }
        let keeps = |side: JoinKind| (kind == side || kind == JoinKind::Full) && strictness != JoinStrictness::Semi;
        let (keeps_unmatched_left, keeps_unmatched_right) = (keeps(JoinKind::Left), keeps(JoinKind::Right));
        Ok(Join { matches, keeps_unmatched_left, keeps_unmatched_right, is_asof, ..Join::inner(Vec::new()) })
    }

    /// For each column of USING: what it is on the left, and its name on the right.
    fn using_names(&self, constraint: &JoinConstraint, right: &[Named]) -> Result<Vec<(ast::Expr, String)>> {
        match constraint {
            JoinConstraint::Natural => {
                let left = self.scope().asterisk.iter().map(|&column| &self.column_at(column).name);
                let common = left.filter(|name| right.iter().any(|column| column.name == **name));
                Ok(common.map(|name| (ast::Expr::identifier(name, Default::default()), name.clone())).collect())
            }
            JoinConstraint::Using(columns) => {
                let named = |column: &ast::Expr| match (&column.alias, &column.kind) {
                    (Some(alias), _) => Ok((column.clone(), alias.clone())),
                    (None, ast::ExprKind::Identifier(parts)) => Ok((column.clone(), parts.join("."))),
                    _ => Err(error!(UNSUPPORTED_METHOD, "USING takes the names of columns").at(column.span)),
                };
                columns.iter().map(named).collect()
            }
            _ => Ok(Vec::new()),
        }
    }

    fn using_column(&mut self, column: &ast::Expr) -> Result<Named> {
        if let ast::ExprKind::Identifier(parts) = &column.kind
            && let Some(found) = self.find_column(self.current(), parts)?
        {
            return Ok(found);
        }
        Ok(Named { name: column.to_string(), expr: self.resolve_unaliased(column)? })
    }

    /// Gives the columns of both tables their common type, too.
    fn share(&mut self, left: Named, name: String) -> Result<Shared> {
        let right_table = &self.scope().tables[self.scope().tables.len() - 1];
        let Some(right) = right_table.position(&name).map(|position| right_table.columns[position].expr.clone()) else {
            bail!(UNKNOWN_IDENTIFIER, "The right side of the join has no column {name} for USING");
        };
        let common = common_type(&[left.expr.data_type().clone(), right.data_type().clone()])?;
        let sides = [self.cast(&left.expr, &common)?, self.cast(&right, &common)?];
        for column in
            self.scope_mut().tables.iter_mut().flat_map(|table| &mut table.columns).filter(|own| own.name == name)
        {
            if let Some(side) = [&left.expr, &right].iter().position(|&original| *original == column.expr) {
                column.expr = sides[side].clone();
            }
        }
        Ok(Shared { name, sides })
    }

    /// `*` shows a column of USING once, and first.
    fn merge_in_asterisk(&mut self, name: &str) {
        let named: Vec<ColumnRef> =
            self.scope().asterisk.iter().copied().filter(|&at| self.column_at(at).name == name).collect();
        let scope = self.scope_mut();
        scope.asterisk.retain(|at| !named.contains(at));
        let hidden = scope
            .tables
            .iter()
            .enumerate()
            .find_map(|(table, own)| Some(ColumnRef { table, column: own.position(name)? }));
        if let Some(first) = named.first().copied().or(hidden) {
            scope.asterisk.insert(0, first);
            scope.using.push(first);
        }
    }

    fn join_conditions(&mut self, written: &ast::Join, shared: &[Shared], sides: &mut [Node; 2]) -> Result<Vec<Expr>> {
        if written.kind == JoinKind::Paste {
            let numbers = sides.each_mut().map(|side| {
                let id = self.columns.add("row_number".into(), &DataType::UInt64);
                *side = Node::passing(Step::RowNumber(id), std::mem::take(side));
                self.columns.input(id)
            });
            return Ok(vec![self.call("equals", numbers)?]);
        }
        let conditions = match &written.constraint {
            JoinConstraint::On(condition) => {
                let resolved = self.resolve(condition)?;
                if !is_condition(resolved.data_type()) {
                    bail!(
                        INVALID_JOIN_ON_EXPRESSION,
                        "The condition of a join is {}, not a number",
                        resolved.data_type()
                    );
                }
                conjuncts(&self.inline_deferred(&resolved).map_err(|error| error.at(condition.span))?)
            }
            _ => {
                let is_closest =
                    |position| written.strictness == Some(JoinStrictness::Asof) && position + 1 == shared.len();
                let name_at = |position| if is_closest(position) { "greaterOrEquals" } else { "equals" };
                shared
                    .iter()
                    .enumerate()
                    .map(|(at, own)| self.call(name_at(at), own.sides.clone()))
                    .collect::<Result<_>>()?
            }
        };
        Ok(conditions)
    }

    /// A side that gets rows of defaults must have every column that SQL sees as a column of its own, and under
    /// `join_use_nulls` as a nullable one.
    fn prepare_for_padding(&mut self, node: Node, side: usize, shared: &mut [Shared]) -> Result<Node> {
        let (mut tables, mut preferred) =
            (std::mem::take(&mut self.scope_mut().tables), std::mem::take(&mut self.scope_mut().preferred));
        let last = tables.len() - 1;
        let (own_tables, own_preferred) =
            if side == 0 { (&mut tables[..last], &mut preferred[..]) } else { (&mut tables[last..], &mut [][..]) };
        let visible = own_tables
            .iter_mut()
            .flat_map(|table| &mut table.columns)
            .chain(own_preferred)
            .map(|column| &mut column.expr);
        let mut added: Vec<(ColumnId, Expr)> = Vec::new();
        let outcome = visible.chain(shared.iter_mut().map(|own| &mut own.sides[side])).try_for_each(|expr| {
            let padded = if self.settings().join_use_nulls {
                self.cast(expr, &expr.data_type().make_nullable())?
            } else {
                expr.clone()
            };
            if padded.as_input().is_none() {
                let id = added.iter().find(|known| known.1 == padded).map(|known| known.0).unwrap_or_else(|| {
                    added.push((self.columns.add_for(&padded), padded));
                    added[added.len() - 1].0
                });
                *expr = self.columns.input(id);
            }
            Ok(())
        });
        (self.scope_mut().tables, self.scope_mut().preferred) = (tables, preferred);
        outcome.map(|()| Node::extend(node, added, &self.columns))
    }
}
