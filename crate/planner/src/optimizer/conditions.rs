//! Finding the simpler conditions that lie inside others, or that follow from them.

use headrace_columns::DataType;
use headrace_functions::{ColumnId, Expr, FunctionContext, Role};

use crate::plan::{Comparison, Relation, alternatives, conjuncts};

/// Removes and gives the conditions that read only these columns.
pub(super) fn take_within(conditions: &mut Vec<Expr>, ids: &[ColumnId]) -> Vec<Expr> {
    let is_within =
        |condition: &mut Expr| condition.is_deterministic() && condition.inputs().iter().all(|id| ids.contains(id));
    conditions.extract_if(.., is_within).collect()
}

/// The OR of the alternatives. `None` if one of them is empty, since the OR then always holds.
pub(super) fn any_of(alternatives: Vec<Vec<Expr>>, functions: &FunctionContext) -> Option<Expr> {
    let joined =
        |name: &str, mut parts: Vec<Expr>| if parts.len() > 1 { functions.call(name, parts).ok() } else { parts.pop() };
    joined("or", alternatives.into_iter().map(|parts| joined("and", parts)).collect::<Option<_>>()?)
}

/// Splits a condition into conjuncts. What all branches of an OR share is factored out, so that it can be a join's key:
/// `(a AND b) OR (a AND c)` becomes `a` and `b OR c`.
pub(super) fn simplified(condition: &Expr, functions: &FunctionContext) -> Vec<Expr> {
    let folded = condition.with_constants_folded();
    if folded.as_constant().is_some_and(|value| value.to_mask()[0] == 1) {
        return Vec::new();
    }
    let mut alternatives = alternatives(&folded);
    let is_shared = |part: &&Expr| cannot_fail(part) && alternatives.iter().all(|parts| parts.contains(part));
    let mut shared: Vec<Expr> = alternatives[0].iter().filter(is_shared).cloned().collect();
    if alternatives.len() == 1 || shared.is_empty() {
        return conjuncts(&folded);
    }
    alternatives.iter_mut().for_each(|parts| parts.retain(|part| !shared.contains(part)));
    if !alternatives.iter().any(Vec::is_empty) {
        shared.push(any_of(alternatives, functions).unwrap_or(folded));
    }
    shared
}

/// What a list of alternatives implies for some of its columns.
pub(super) fn implied_for(alternatives: &[Vec<Expr>], ids: &[ColumnId], functions: &FunctionContext) -> Option<Expr> {
    let harmless = |parts: &Vec<Expr>| take_within(&mut parts.clone(), ids).into_iter().filter(cannot_fail).collect();
    let mut distinct: Vec<Vec<Expr>> = Vec::new();
    for parts in alternatives.iter().map(harmless) {
        if distinct.len() > 64 || !distinct.contains(&parts) {
            distinct.push(parts);
        }
    }
    any_of(distinct, functions)
}

pub(super) fn cannot_fail(condition: &Expr) -> bool {
    let is_plain_test =
        Comparison::of(condition).is_some() || condition.role() == Some(Role::Membership { is_negated: false });
    condition.is_cheap() || (is_plain_test && condition.children().iter().all(Expr::is_cheap))
}

/// The two sides of `a = b`.
pub(super) fn equality(condition: &Expr) -> Option<[&Expr; 2]> {
    let comparison = Comparison::of(condition)?;
    (comparison.relation == Relation::Equal { nulls_match: false }).then_some([comparison.left, comparison.right])
}

/// As a join's key NaN matches itself, which it must not where the equality comes from WHERE.
pub(super) fn without_nan(condition: &Expr, functions: &FunctionContext) -> Option<Expr> {
    let sides = equality(condition).filter(|sides| sides.iter().all(|side| !side.inputs().is_empty()))?;
    let side = sides.iter().all(|side| side.data_type().contains(&DataType::is_float)).then_some(sides[0])?;
    functions.call("equals", vec![side.clone(), side.clone()]).ok().filter(Expr::is_deterministic)
}

/// Where two columns must be equal, a comparison of one with constants holds for the other too.
pub(super) fn add_transitive(conditions: &mut Vec<Expr>) {
    let mut implied = Vec::new();
    for [a, b] in conditions.iter().filter_map(equality) {
        let is_exact = a.data_type() == b.data_type() && !a.data_type().contains(&DataType::is_float);
        for (from, to) in [(a, b), (b, a)].into_iter().filter(|(_, to)| is_exact && to.as_input().is_some()) {
            let Some(id) = from.as_input() else { continue };
            let sources = conditions.iter().filter(|condition| cannot_fail(condition) && condition.inputs() == [id]);
            implied.extend(sources.map(|condition| condition.replace(&mut |part| part.as_input().map(|_| to.clone()))));
        }
    }
    for condition in implied {
        if condition.is_deterministic() && !conditions.contains(&condition) {
            conditions.push(condition);
        }
    }
}
