//! `x > ANY (…)` and `x > ALL (…)`, over the rows of a subquery or the elements of an array.
//!
//! ANY is true if the comparison is true for some candidate, else NULL if it is NULL for some, and else false. ALL is the
//! negation of ANY of the negated comparison.

use headrace_columns::{DataType, Result, bail};
use headrace_functions::aggregate::bind_aggregate;
use headrace_functions::{ColumnId, Expr, order_key};
use headrace_sql::ast::{self, ExprKind};

use super::Typer;
use crate::plan::{Aggregate, Aggregating, Node, Step, SubplanKind};

impl Typer<'_> {
    pub(super) fn quantified(
        &mut self,
        left: &ast::Expr,
        comparison: &ast::Expr,
        candidates: &ast::Expr,
        is_all: bool,
    ) -> Result<Expr> {
        let left = self.resolve(left)?;
        let comparison = self.constant_text(comparison, "A comparison")?;
        let any = if let ExprKind::Subquery(query) = &candidates.kind {
            self.size.subqueries += 1;
            let relation = self.subquery(query)?;
            let value = self.as_one_value(&relation)?;
            let text = format!("({query})");
            let is_ordering =
                ["less", "lessOrEquals", "greater", "greaterOrEquals", "equals", "notEquals"].contains(&&*comparison);
            if is_ordering && relation.columns.len() == 1 && !relation.is_correlated() {
                self.any_by_min_max(&text, relation.node, &comparison, left, value, is_all)?
            } else {
                self.any_row(&text, relation.node, &comparison, left, value, is_all)?
            }
        } else {
            let array = self.resolve(candidates)?;
            self.any_element(&comparison, left, array, is_all)?
        };
        if is_all { self.call("not", [any]) } else { Ok(any) }
    }

    fn compare(&mut self, comparison: &str, left: Expr, right: Expr, is_negated: bool) -> Result<Expr> {
        let holds = self.bind(comparison, vec![left, right])?;
        if is_negated { self.call("not", [holds]) } else { Ok(holds) }
    }

    /// An expression that is true if the first condition holds, else NULL if the second does, and else false.
    fn three_valued(&self, is_true: Expr, is_unknown: Expr) -> Result<Expr> {
        self.call("or", [is_true, self.call("and", [is_unknown, Expr::null()])?])
    }

    /// Looks for a row of the subquery for each outer row.
    pub(super) fn any_row(
        &mut self,
        text: &str,
        node: Node,
        comparison: &str,
        left: Expr,
        value: Expr,
        is_negated: bool,
    ) -> Result<Expr> {
        let text = format!("{left:?} {comparison} {is_negated} {text}");
        let holds = self.compare(comparison, left, value, is_negated)?;
        let found = self.defer_correlated(text.clone(), Node::filter(node.clone(), vec![holds.clone()]), None)?;
        if !holds.data_type().is_nullable() || !self.settings().three_valued_membership {
            return Ok(self.as_predicate(found));
        }
        let undecided = Node::filter(node, vec![self.call("isNull", [holds])?]);
        let is_unknown = self.defer_correlated(format!("{text} IS NULL"), undecided, None)?;
        self.three_valued(found, is_unknown)
    }

    /// If any value is less, greater or other than `left`, the least or the greatest one is.
    fn any_by_min_max(
        &mut self,
        text: &str,
        node: Node,
        comparison: &str,
        left: Expr,
        value: Expr,
        is_negated: bool,
    ) -> Result<Expr> {
        let key = order_key(&value, self.functions())?;
        let (left, value) = if key == value {
            (left, value)
        } else {
            (order_key(&self.cast(&left, &value.data_type().make_nullable())?, self.functions())?, key)
        };
        let mut aggregates = Vec::new();
        for (name, args) in [
            ("count", vec![]),
            ("count", vec![value.clone()]),
            ("minOrNull", vec![value.clone()]),
            ("maxOrNull", vec![value]),
        ] {
            let bound = bind_aggregate(name, &[], args, self.functions())?;
            aggregates.push(Aggregate {
                id: self.columns.add(name.into(), &bound.result_type),
                name: name.into(),
                bound,
                state: None,
                signature: Default::default(),
            });
        }
        let summary = Node::passing(Step::Aggregating(Aggregating { aggregates, ..Aggregating::default() }), node);
        let all = self.call("tuple", self.columns.inputs(&summary.outputs))?;
        let all = self.pending_value(&format!("extremes of {text}"), SubplanKind::Scalar, summary, all)?;
        let [rows, values, least, greatest] =
            [1, 2, 3, 4].map(|element| self.call("tupleElement", [all.clone(), Expr::number(element)]));
        let rows = rows?;
        let values = values?;
        let at_ends = [
            self.compare(comparison, left.clone(), least?, is_negated)?,
            self.compare(comparison, left, greatest?, is_negated)?,
        ];
        let any = self.three_valued(self.call("or", at_ends)?, self.call("less", [values, rows.clone()])?)?;
        self.call("and", [self.call("greater", [rows, Expr::number(0)])?, any])
    }

    fn any_element(&mut self, comparison: &str, left: Expr, array: Expr, is_negated: bool) -> Result<Expr> {
        let element = match array.data_type().as_array() {
            Some(element) => element.plain(),
            None if array.data_type().is_null() => return Ok(Expr::null()),
            None => {
                bail!(ILLEGAL_TYPE_OF_ARGUMENT, "ANY and ALL take a subquery or an array, not {}", array.data_type())
            }
        };
        if array.is_constant()
            && comparison == if is_negated { "notEquals" } else { "equals" }
            && left.data_type().as_array().is_none()
        {
            return self.call("in", [left, array]);
        }
        let outer: usize = self.scope().frames.iter().map(|frame| frame.parameters.len()).sum();
        let parameter = ColumnId::parameter(outer);
        let holds = self.compare(comparison, left, Expr::input(parameter, element), is_negated)?;
        let for_any = |test: Expr| {
            let flag = self.cast(&test, &DataType::UInt8)?;
            self.call("arrayExists", [Expr::lambda(vec![parameter], flag), array.clone()])
        };
        let is_true = for_any(self.call("ifNull", [holds.clone(), Expr::flag(false)])?)?;
        if !holds.data_type().is_nullable() {
            return Ok(self.as_predicate(is_true));
        }
        self.three_valued(is_true, for_any(self.call("isNull", [holds])?)?)
    }
}
