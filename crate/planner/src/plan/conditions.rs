//! The shapes of condition that steps act on.

use std::cmp::Ordering;

use headrace_functions::{self as functions, ColumnId, Expr, Role};

/// The parts of a condition that must all hold.
pub(crate) fn conjuncts(condition: &Expr) -> Vec<Expr> {
    match condition.args_as(Role::Conjunction) {
        Some(parts) => parts.iter().flat_map(conjuncts).collect(),
        None => vec![condition.clone()],
    }
}

/// The parts of a condition of which one must hold, each as its conjuncts.
pub(crate) fn alternatives(condition: &Expr) -> Vec<Vec<Expr>> {
    match condition.args_as(Role::Disjunction) {
        Some(parts) => parts.iter().flat_map(alternatives).collect(),
        None => vec![conjuncts(condition)],
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Relation {
    Equal { nulls_match: bool },
    Unequal { left_is_less: bool, or_equal: bool },
}

#[derive(Clone, Copy)]
pub(crate) struct Comparison<'a> {
    pub left: &'a Expr,
    pub relation: Relation,
    pub right: &'a Expr,
}

impl<'a> Comparison<'a> {
    pub fn of(condition: &'a Expr) -> Option<Comparison<'a>> {
        let [left, right] = condition.children() else { return None };
        let relation = match condition.role()? {
            Role::Comparison(functions::Relation::Equal) => Relation::Equal { nulls_match: false },
            Role::NullSafeEquality => Relation::Equal { nulls_match: true },
            Role::Comparison(order) if order != functions::Relation::NotEqual => {
                Relation::Unequal { left_is_less: order.holds(Ordering::Less), or_equal: order.holds(Ordering::Equal) }
            }
            _ => return None,
        };
        Some(Comparison { left, relation, right })
    }

    /// A comparison of something on a join's left side with something on its right, turned that way round.
    pub fn across(condition: &'a Expr, left: &[ColumnId], right: &[ColumnId]) -> Option<Comparison<'a>> {
        let is_on = |expr: &Expr, side: &[ColumnId]| {
            let inputs = expr.inputs();
            !inputs.is_empty() && inputs.iter().all(|id| side.contains(id))
        };
        let written = Comparison::of(condition)?;
        [written, written.mirrored()].into_iter().find(|turned| is_on(turned.left, left) && is_on(turned.right, right))
    }

    /// A comparison with a constant, which is on the right.
    pub fn with_constant(condition: &'a Expr) -> Option<Comparison<'a>> {
        let written = Comparison::of(condition)?;
        [written, written.mirrored()].into_iter().find(|turned| turned.right.is_constant() || turned.right.is_pending())
    }

    pub fn is_equality(&self) -> bool {
        matches!(self.relation, Relation::Equal { .. })
    }

    fn mirrored(self) -> Comparison<'a> {
        let relation = match self.relation {
            Relation::Unequal { left_is_less, or_equal } => Relation::Unequal { left_is_less: !left_is_less, or_equal },
            equality @ Relation::Equal { .. } => equality,
        };
        Comparison { left: self.right, relation, right: self.left }
    }
}
