//! Subqueries that read the outer row become joins.
//!
//! Where the outer row matters only to the subquery's last filter, that filter is the join's condition. Otherwise the
//! subquery runs once for all distinct values of the outer columns, which it carries through each of its steps.

use std::rc::Rc;

use headrace_columns::{DataType, Result, bail};
use headrace_functions::{ColumnId, Expr};
use headrace_transforms::join::Matches;

use super::stage::{Deferred, Stage};
use super::{Analyzer, Relation};
use crate::plan::{Aggregating, Join, Node, Step};

#[derive(Clone)]
pub(super) struct CorrelatedUse {
    node: Rc<Node>,
    pub value: Expr,
    /// For EXISTS and IN: what else a row of the subquery must meet.
    existence: Option<Vec<Expr>>,
}

impl PartialEq for CorrelatedUse {
    fn eq(&self, other: &CorrelatedUse) -> bool {
        Rc::ptr_eq(&self.node, &other.node)
    }
}

impl Relation {
    pub(super) fn is_correlated(&mut self) -> bool {
        !self.node.outer_columns().is_empty()
    }
}

/// The distinct values of the outer columns.
struct Domain {
    node: Node,
    outer: Vec<ColumnId>,
}

impl Analyzer<'_> {
    fn defer_correlated(&mut self, node: Node, value: Expr, existence: Option<Vec<Expr>>) -> Result<Expr> {
        if self.scope().frames.len() > 1 {
            bail!(NOT_IMPLEMENTED, "A correlated subquery inside a lambda is not implemented");
        }
        Ok(self.defer(Deferred::Correlated(CorrelatedUse { node: Rc::new(node), value, existence })))
    }

    fn one_value(&self, relation: &Relation) -> Result<Expr> {
        let mut values: Vec<Expr> = relation.columns.iter().map(|column| column.expr.clone()).collect();
        if values.len() == 1 { Ok(values.remove(0)) } else { self.call("tuple", values) }
    }

    pub(super) fn correlated_scalar(&mut self, relation: Relation) -> Result<Expr> {
        let value = self.one_value(&relation)?;
        let value = self.cast(&value, &value.data_type().without_low_cardinality().make_nullable())?;
        self.defer_correlated(relation.node, value, None)
    }

    /// With `member`, whether that is among the subquery's rows.
    pub(super) fn correlated_exists(&mut self, relation: Relation, member: Option<Expr>) -> Result<Expr> {
        let equality = member.map(|member| self.call("equals", [member, self.one_value(&relation)?])).transpose()?;
        self.defer_correlated(relation.node, Expr::flag(true), Some(Vec::from_iter(equality)))
    }

    pub(super) fn add_correlated(&mut self, stage: &mut Stage, id: ColumnId, subquery: &CorrelatedUse) -> Result<()> {
        let mut node = (*subquery.node).clone();
        let mut conditions = subquery.existence.clone().unwrap_or_default();
        let mut value = subquery.value.clone();
        let own = node.outputs.clone();
        let mut outer = node.outer_columns();
        outer.extend(conditions.iter().flat_map(Expr::inputs).filter(|id| !own.contains(id)));
        // After an aggregation, or under an alias, the outer column may have another id by now.
        let mut now = Vec::new();
        for &id in &outer {
            now.push(self.materialize(stage, &[self.columns.input(id)])?[0]);
        }
        rename(&mut node, &outer, &now);
        conditions.iter_mut().for_each(|condition| *condition = renamed(condition, &outer, &now));

        let (mut lifted, mut lifted_conditions, mut lifted_value) = (node.clone(), conditions.clone(), value.clone());
        lift_filters(&mut lifted, &mut lifted_conditions, &mut lifted_value);
        if lifted.outer_columns().is_empty() && lifted.has_outputs(&lifted_value.inputs()) {
            (node, conditions, value) = (lifted, lifted_conditions, lifted_value);
        } else {
            let domain = Domain { outer: node.outer_columns(), node: stage.node.clone() };
            let carried;
            (node, carried) = self.carry_domain(node, &domain)?;
            conditions.extend(self.same_values(&domain.outer, &carried)?);
        }
        let right = Node::extend(node, vec![(id, value)], &self.columns);
        let mark = subquery.existence.as_ref().map(|_| id);
        let matches = if mark.is_some() { Matches::OnePerLeft } else { Matches::SinglePerLeft };
        let join = Join { matches, keeps_unmatched_left: true, mark, ..Join::inner(conditions) };
        stage.wrap(|left| Node::new(Step::Join(join), vec![left, right]));
        Ok(())
    }

    fn same_values(&self, a: &[ColumnId], b: &[ColumnId]) -> Result<Vec<Expr>> {
        let same = |(&a, &b): (&ColumnId, &ColumnId)| {
            let name =
                if self.columns.data_type(a).contains(&DataType::is_nullable) { "isNotDistinctFrom" } else { "equals" };
            self.call(name, [self.columns.input(a), self.columns.input(b)])
        };
        a.iter().zip(b).map(same).collect()
    }

    fn copies_of(&mut self, ids: &[ColumnId]) -> Vec<(ColumnId, Expr)> {
        ids.iter()
            .map(|&id| self.columns.input(id))
            .collect::<Vec<_>>()
            .into_iter()
            .map(|own| (self.columns.add_for(&own), own))
            .collect()
    }

    /// The node's rows for every row of the domain, and the columns that say which that is.
    fn carry_domain(&mut self, mut node: Node, domain: &Domain) -> Result<(Node, Vec<ColumnId>)> {
        let is_dependent = |node: &mut Node| !node.outer_columns().is_empty();
        if !is_dependent(&mut node) {
            let keys = self.copies_of(&domain.outer);
            let distinct =
                Node::passing(Step::Aggregating(Aggregating { keys, ..Aggregating::default() }), domain.node.clone());
            let carried = distinct.outputs.clone();
            return Ok((Node::new(Step::Join(Join::inner(Vec::new())), vec![node, distinct]), carried));
        }
        let skips_right = matches!(&node.step, Step::Join(join) if !join.keeps_unmatched_right)
            && !is_dependent(&mut node.children[1]);
        let mut of_children = Vec::new();
        for child in node.children.iter_mut().take(if skips_right { 1 } else { usize::MAX }) {
            let (with_domain, carried) = self.carry_domain(std::mem::take(child), domain)?;
            *child = with_domain;
            of_children.push(carried);
        }
        let mut carried = of_children[0].clone();
        node.expressions().into_iter().for_each(|expr| *expr = renamed(expr, &domain.outer, &carried));
        let inputs = |ids: &[ColumnId]| ids.iter().map(|&id| self.columns.input(id)).collect::<Vec<Expr>>();
        match &mut node.step {
            Step::Filter(_) | Step::Sorting(_) | Step::ArrayJoin { .. } => {}
            Step::Expression(exprs) => {
                exprs.extend(inputs(&carried));
                node.outputs.extend(&carried);
            }
            Step::Aggregating(step) if step.sets.is_none() => {
                let keys = self.copies_of(&carried);
                carried = keys.iter().map(|key| key.0).collect();
                step.keys.extend(keys);
            }
            Step::Distinct { keys, .. } | Step::LimitBy { keys, .. } => keys.extend(&carried),
            Step::Limit(limit) if limit.ties.is_none() => {
                node.step = Step::LimitBy { keys: carried.clone(), limit: limit.clone() }
            }
            Step::Join(join)
                if !join.keeps_unmatched_right
                    && !matches!(join.matches, Matches::OnePerRight | Matches::OnePerKey) =>
            {
                if let Some(right) = of_children.get(1) {
                    join.conditions.extend(self.same_values(&carried, right)?);
                }
            }
            Step::Union(branches) => {
                branches.iter_mut().zip(&of_children).for_each(|(exprs, own)| exprs.extend(inputs(own)));
                carried = self.copies_of(&carried).into_iter().map(|copy| copy.0).collect();
                node.outputs.extend(&carried);
            }
            other => bail!(NOT_IMPLEMENTED, "A correlated subquery with this {} step is not implemented", other.name()),
        }
        node.outputs = node.available();
        Ok((node, carried))
    }
}

fn renamed(expr: &Expr, from: &[ColumnId], to: &[ColumnId]) -> Expr {
    expr.replace(&mut |part| {
        Some(Expr::input(to[from.iter().position(|&id| Some(id) == part.as_input())?], part.data_type().clone()))
    })
}

fn rename(node: &mut Node, from: &[ColumnId], to: &[ColumnId]) {
    if from != to {
        node.expressions().into_iter().for_each(|expr| *expr = renamed(expr, from, to));
        node.children.iter_mut().for_each(|child| rename(child, from, to));
    }
}

/// Takes the expressions and filters off the top of a subquery, for as long as they read the outer row.
fn lift_filters(node: &mut Node, conditions: &mut Vec<Expr>, value: &mut Expr) {
    while !node.outer_columns().is_empty() {
        match &node.step {
            Step::Filter(own) => conditions.extend(own.iter().cloned()),
            Step::Expression(exprs) if exprs.iter().all(Expr::is_deterministic) => {
                let mut define =
                    |part: &Expr| Some(exprs[node.outputs.iter().position(|&id| Some(id) == part.as_input())?].clone());
                conditions.iter_mut().chain([&mut *value]).for_each(|expr| *expr = expr.replace(&mut define));
            }
            _ => return,
        }
        *node = node.children.remove(0);
    }
}
