//! Guesses at how many rows a step gives.

use headrace_functions::{ColumnId, Expr};
use headrace_transforms::join::Matches;

use crate::plan::{Node, Step, sides_of};

/// The values that a column has in its table, and the rows of that table, before any filter.
fn origin(node: &Node, id: ColumnId) -> Option<(f64, f64)> {
    let below = |expr: &Expr| origin_of(&node.children[0], expr);
    match &node.step {
        Step::Read(read) => {
            let rows = read.table.estimated_rows();
            Some((read.table.distinct_bound(read.position(id)?).unwrap_or(rows) as f64, rows as f64))
        }
        Step::Expression(exprs) => below(&exprs[node.outputs.iter().position(|&own| own == id)?]),
        Step::Aggregating(step) => below(&step.keys.iter().find(|key| key.0 == id)?.1),
        _ => origin(node.children.iter().find(|child| child.outputs.contains(&id))?, id),
    }
}

fn origin_of(node: &Node, expr: &Expr) -> Option<(f64, f64)> {
    match expr.inputs()[..] {
        [only] => origin(node, only),
        _ => None,
    }
}

fn selectivity(node: &Node, condition: &Expr) -> f64 {
    let Some(call) = condition.as_call() else { return 0.5 };
    let one_value = || origin_of(node, condition).map_or(0.1, |(values, _)| 1.0 / values.max(1.0));
    let of_parts = call.args.iter().map(|part| selectivity(node, part));
    match call.name {
        "and" => of_parts.product(),
        "or" => of_parts.sum::<f64>().min(1.0),
        "equals" => one_value(),
        "in" => {
            let set = call.args.get(1).and_then(Expr::as_constant);
            let size = set.map_or(1, |set| match set {
                headrace_columns::Column::Array(array) => array.values.len(),
                headrace_columns::Column::Tuple(tuple) => tuple.fields.len(),
                _ => 1,
            });
            (one_value() * size as f64).min(1.0)
        }
        "like" | "ilike" | "match" | "startsWith" | "endsWith" => 0.1,
        "notEquals" | "notLike" | "notIn" | "isNotNull" | "not" => 0.9,
        _ => 0.45,
    }
}

/// The share of all pairs that meet the conditions. Keys are taken to refer to the side that has fewer values.
pub(super) fn join_selectivity(left: &Node, right: &Node, conditions: &[Expr]) -> f64 {
    let (mut values, mut most_values, mut rest) = (1.0, 1.0f64, 1.0);
    for condition in conditions {
        let is_key = condition.args_of("equals").or(condition.args_of("isNotDistinctFrom")).is_some();
        match sides_of(condition, &left.outputs, &right.outputs).filter(|_| is_key) {
            Some((a, b, _)) => {
                let known = |side: &Node, key: &Expr| {
                    origin_of(side, key).unwrap_or_else(|| (estimated_rows(side), estimated_rows(side)))
                };
                let (a, b) = (known(left, a), known(right, b));
                values *= a.0.min(b.0).max(1.0);
                most_values = most_values.max(a.1.min(b.1));
            }
            None => rest *= 0.5,
        }
    }
    rest / most_values.min(values)
}

pub(super) fn estimated_rows(node: &Node) -> f64 {
    let inputs: Vec<f64> = node.children.iter().map(estimated_rows).collect();
    let passing = |conditions: &[Expr]| conditions.iter().map(|own| selectivity(node, own)).product::<f64>();
    let rows = match &node.step {
        Step::Read(read) => read.table.estimated_rows() as f64 * passing(&read.filters),
        Step::Filter(conditions) => inputs[0] * passing(conditions),
        Step::Aggregating(step) => {
            let values_of = |key: &Expr| origin_of(&node.children[0], key).map_or(inputs[0], |origin| origin.0);
            step.keys.iter().map(|key| values_of(&key.1)).product::<f64>().min(inputs[0])
        }
        Step::Limit(limit) => inputs[0].min(limit.rows as f64),
        Step::Join(join) => {
            let pairs =
                inputs[0] * inputs[1] * join_selectivity(&node.children[0], &node.children[1], &join.conditions);
            let matched = match join.matches {
                Matches::All => pairs,
                Matches::OnePerRight => pairs.min(inputs[1]),
                _ => pairs.min(inputs[0]),
            };
            let kept = |is_kept: bool, rows: f64| if is_kept { rows } else { 0.0 };
            matched.max(kept(join.keeps_unmatched_left, inputs[0])).max(kept(join.keeps_unmatched_right, inputs[1]))
        }
        _ => inputs.iter().sum(),
    };
    rows.clamp(1.0, 1e30)
}
