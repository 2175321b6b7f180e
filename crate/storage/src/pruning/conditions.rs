//! The shapes of condition that can rule out a range of values.

use headrace_columns::{Column, DataType};
use headrace_functions::{Expr, Relation, Role};

pub(crate) enum Shape<'a> {
    All(&'a [Expr]),
    Any(&'a [Expr]),
    /// False or NULL.
    Never,
    /// `subject <relation> bound`, whichever way round it was written. `call` is the comparison itself.
    Comparison {
        call: &'a Expr,
        subject: &'a Expr,
        relation: Relation,
        bound: &'a Expr,
    },
    /// The members have the subject's type, and are in no order.
    Membership {
        call: &'a Expr,
        subject: &'a Expr,
        members: &'a Column,
    },
    Other,
}

impl Shape<'_> {
    pub fn of(call: &Expr) -> Shape<'_> {
        let is_flag = |expr: &Expr| matches!(expr.data_type().base(), DataType::Bool | DataType::UInt8);
        if call.as_constant().is_some_and(|value| value.is_null_at(0) || value.to_mask()[0] == 0) {
            return Shape::Never;
        }
        match (call.role(), call.children()) {
            (Some(Role::Conjunction), parts) => Shape::All(parts),
            (Some(Role::Disjunction), parts) => Shape::Any(parts),
            (Some(Role::Cast), [inner]) if is_flag(call) && is_flag(inner) => Shape::of(inner),
            (Some(Role::Comparison(relation)), [subject, bound]) if bound.is_constant() => {
                Shape::Comparison { call, subject, relation, bound }
            }
            (Some(Role::Comparison(relation)), [bound, subject]) if bound.is_constant() => {
                Shape::Comparison { call, subject, relation: relation.mirrored(), bound }
            }
            (Some(Role::Membership { is_negated: false }), [subject, _]) => {
                call.members().map_or(Shape::Other, |members| Shape::Membership { call, subject, members })
            }
            _ => Shape::Other,
        }
    }
}
