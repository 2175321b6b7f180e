//! The order of inner joins: again and again, the two inputs whose join is expected to be smallest are joined.

use headrace_columns::DataType;
use headrace_functions::Expr;

use super::Optimizer;
use super::conditions::cannot_fail;
use super::estimates::{estimated_rows, join_selectivity};
use super::filters::{MIN_ROWS_TO_SWAP, take_within};
use crate::plan::{Join, Node, Step};

/// While all pairs together are fewer, the written order stays.
const MIN_PAIRS_TO_REORDER: f64 = 100_000.0;
/// Choosing takes cubic time.
const MAX_INPUTS_TO_REORDER: usize = 24;

impl Optimizer<'_> {
    fn flatten(&self, node: Node, inputs: &mut Vec<Node>, conditions: &mut Vec<Expr>) {
        match &node.step {
            Step::Join(join) if join.is_inner() => {
                let own: Vec<Expr> = join.conditions.iter().flat_map(|condition| self.simplified(condition)).collect();
                node.children.into_iter().for_each(|child| self.flatten(child, inputs, conditions));
                conditions.extend(own);
            }
            _ => inputs.push(node),
        }
    }

    /// As a join's key NaN matches itself, which it must not where the equality comes from WHERE.
    fn without_nan(&self, condition: &Expr) -> Option<Expr> {
        let sides = condition.args_of("equals").filter(|sides| !sides.iter().any(Expr::is_constant))?;
        let side = sides.iter().all(|side| side.data_type().contains(&DataType::is_float)).then_some(&sides[0])?;
        self.functions.call("equals", vec![side.clone(), side.clone()]).ok().filter(Expr::is_deterministic)
    }

    pub(super) fn order_joins(&mut self, node: Node, above: Vec<Expr>) -> Node {
        let (mut written, mut conditions) = (Vec::new(), Vec::new());
        self.flatten(node, &mut written, &mut conditions);
        conditions.extend(above.iter().filter_map(|condition| self.without_nan(condition)));
        conditions.extend(above);
        add_transitive(&mut conditions);
        let mut inputs: Vec<(Node, f64)> = Vec::new();
        for input in written {
            let mut own = take_within(&mut conditions, &input.outputs);
            own.extend(conditions.iter().filter_map(|condition| self.implied_for(condition, &input.outputs)));
            let input = self.push_filters(input, own);
            let rows = estimated_rows(&input);
            inputs.push((input, rows));
        }
        let is_free = inputs.iter().map(|input| input.1).product::<f64>() >= MIN_PAIRS_TO_REORDER
            && inputs.len() <= MAX_INPUTS_TO_REORDER;
        while inputs.len() > 1 {
            let (first, second) = if is_free { cheapest_pair(&inputs, &conditions) } else { (0, 1) };
            let (mut right, mut left) = (inputs.remove(second), inputs.remove(first));
            if right.1 > left.1 && right.1 > MIN_ROWS_TO_SWAP {
                std::mem::swap(&mut left, &mut right);
            }
            let own = take_within(&mut conditions, &[&left.0.outputs[..], &right.0.outputs].concat());
            let rows = left.1 * right.1 * join_selectivity(&left.0, &right.0, &own);
            inputs.insert(first, (Node::new(Step::Join(Join::inner(own)), vec![left.0, right.0]), rows.max(1.0)));
        }
        Node::filter(inputs.remove(0).0, conditions)
    }
}

/// Where two columns must be equal, a comparison of one with constants holds for the other too.
fn add_transitive(conditions: &mut Vec<Expr>) {
    let mut implied = Vec::new();
    for pair in conditions.iter().filter_map(|condition| condition.args_of("equals")) {
        let is_exact = pair[0].data_type() == pair[1].data_type() && !pair[0].data_type().contains(&DataType::is_float);
        for (from, to) in [(&pair[0], &pair[1]), (&pair[1], &pair[0])] {
            let is_on_from = |own: &&Expr| cannot_fail(own) && from.as_input().is_some_and(|id| own.inputs() == [id]);
            let sources = conditions.iter().filter(is_on_from).filter(|_| is_exact && to.as_input().is_some());
            implied.extend(sources.map(|own| own.replace(&mut |part| part.as_input().map(|_| to.clone()))));
        }
    }
    implied.retain(|condition| condition.is_deterministic() && !conditions.contains(condition));
    conditions.extend(implied);
}

/// Inputs that a key connects come before any others.
fn cheapest_pair(inputs: &[(Node, f64)], conditions: &[Expr]) -> (usize, usize) {
    let cost_of = |(first, second): (usize, usize)| {
        let ((left, left_rows), (right, right_rows)) = (&inputs[first], &inputs[second]);
        let own = take_within(&mut conditions.to_vec(), &[&left.outputs[..], &right.outputs].concat());
        let has_key = own
            .iter()
            .any(|condition| condition.args_of("equals").or(condition.args_of("isNotDistinctFrom")).is_some());
        ((!has_key, left_rows * right_rows * join_selectivity(left, right, &own)), (first, second))
    };
    let pairs = (0..inputs.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
    pairs.map(cost_of).reduce(|best, other| if other.0 < best.0 { other } else { best }).map_or((0, 1), |best| best.1)
}
