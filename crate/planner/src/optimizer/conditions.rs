//! Finding the simpler conditions that lie inside an OR.

use headrace_functions::{ColumnId, Expr};

use super::Optimizer;
use super::filters::take_within;
use crate::plan::conjuncts;

fn alternatives(condition: &Expr) -> Vec<Vec<Expr>> {
    match condition.args_of("or") {
        Some(parts) => parts.iter().flat_map(alternatives).collect(),
        None => vec![conjuncts(condition)],
    }
}

impl Optimizer<'_> {
    /// `None` where an alternative is empty, and so always holds.
    fn any_of(&self, alternatives: Vec<Vec<Expr>>) -> Option<Expr> {
        let joined = |name: &str, mut parts: Vec<Expr>| {
            if parts.len() > 1 { self.functions.call(name, parts).ok() } else { parts.pop() }
        };
        joined("or", alternatives.into_iter().map(|parts| joined("and", parts)).collect::<Option<_>>()?)
    }

    /// Conditions that together say the same: what all alternatives share stands on its own, and may be a join's key.
    pub(super) fn simplified(&self, condition: &Expr) -> Vec<Expr> {
        if condition.as_constant().is_some_and(|value| value.to_mask()[0] == 1) {
            return Vec::new();
        }
        let mut alternatives = alternatives(condition);
        let is_shared = |part: &&Expr| part.is_cheap() && alternatives.iter().all(|parts| parts.contains(part));
        let mut shared: Vec<Expr> = alternatives[0].iter().filter(is_shared).cloned().collect();
        if alternatives.len() == 1 || shared.is_empty() {
            return conjuncts(condition);
        }
        alternatives.iter_mut().for_each(|parts| parts.retain(|part| !shared.contains(part)));
        if !alternatives.iter().any(Vec::is_empty) {
            shared.push(self.any_of(alternatives).unwrap_or_else(|| condition.clone()));
        }
        shared
    }

    /// What an OR over several tables implies for the columns of one.
    pub(super) fn implied_for(&self, condition: &Expr, ids: &[ColumnId]) -> Option<Expr> {
        let harmless = |mut parts: Vec<Expr>| take_within(&mut parts, ids).into_iter().filter(cannot_fail).collect();
        condition.args_of("or").and_then(|_| self.any_of(alternatives(condition).into_iter().map(harmless).collect()))
    }
}

pub(super) fn cannot_fail(condition: &Expr) -> bool {
    let is_plain_test = |name| condition.args_of(name).is_some_and(|args| args.iter().all(Expr::is_cheap));
    condition.is_cheap() || ["equals", "in"].into_iter().any(is_plain_test)
}
