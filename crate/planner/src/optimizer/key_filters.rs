//! Passing the keys of a join's right side to the table that its left side reads.

use std::sync::Arc;

use headrace_functions::{ColumnId, Expr};
use headrace_transforms::join::KeyFilter;

use crate::plan::{Node, Read, Step, sides_of};

pub(super) fn push_key_filters(node: &mut Node) {
    node.children.iter_mut().for_each(push_key_filters);
    let (Step::Join(join), [left, right]) = (&mut node.step, &mut node.children[..]) else { return };
    for condition in join.conditions.iter().filter(|own| own.args_of("equals").is_some() && !join.keeps_unmatched_left)
    {
        let Some((probed, built, _)) = sides_of(condition, &left.outputs, &right.outputs) else { continue };
        let (probed_type, built_type) = (probed.data_type().base(), built.data_type().base());
        let is_alike = probed_type == built_type && probed_type.number_kind().is_some_and(KeyFilter::supports);
        if let Some((probed, built)) = probed.as_input().zip(built.as_input()).filter(|_| is_alike)
            && let Some((read, column)) = source_of(left, probed)
        {
            let filter = Arc::<KeyFilter>::default();
            read.key_filters.push((column, filter.clone()));
            join.key_filters.push((built, filter));
        }
    }
}

/// The table and the column that the values come from, if dropping rows there drops only rows with the same value here.
fn source_of(node: &mut Node, id: ColumnId) -> Option<(&mut Read, usize)> {
    let side = node.children.iter().position(|child| child.outputs.contains(&id));
    let (child, id) = match &mut node.step {
        Step::Read(read) => return read.position(id).map(|column| (&mut **read, column)),
        Step::Expression(exprs) if exprs.iter().all(Expr::is_deterministic) => {
            (0, exprs[node.outputs.iter().position(|&own| own == id)?].as_input()?)
        }
        Step::Aggregating(step) if step.sets.is_none() => (0, step.keys.iter().find(|key| key.0 == id)?.1.as_input()?),
        Step::Filter(_) => (0, id),
        Step::Join(join) => (side.filter(|&side| join.lets_filters_through(side))?, id),
        _ => return None,
    };
    source_of(&mut node.children[child], id)
}
