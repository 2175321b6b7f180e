//! Passes the keys of a join's right side to the scan on its left side, which then drops rows without a match early.

use headrace_columns::Result;
use headrace_filters::KeyFilter;
use headrace_functions::{ColumnId, Expr};

use super::Links;
use super::conditions::equality;
use crate::plan::{Comparison, Link, Node, Plan, Step};

pub(super) fn run(plan: &mut Plan) -> Result<()> {
    let mut links = Links::default();
    plan.trees_mut().for_each(|tree| push_key_filters(tree, &mut links));
    Ok(())
}

fn push_key_filters(node: &mut Node, links: &mut Links) {
    node.children.iter_mut().for_each(|child| push_key_filters(child, links));
    let (Step::Join(join), [left, right]) = (&mut node.step, &mut node.children[..]) else { return };
    for condition in
        join.conditions.iter().filter(|condition| equality(condition).is_some() && !join.keeps_unmatched_left)
    {
        let Some(Comparison { left: probed, right: built, .. }) =
            Comparison::across(condition, &left.outputs, &right.outputs)
        else {
            continue;
        };
        let probed_type = probed.data_type().base();
        let built_type = built.data_type().base();
        let is_alike = probed_type == built_type && probed_type.number_kind().is_some_and(KeyFilter::supports);
        if is_alike && let Some((probed, built)) = probed.as_input().zip(built.as_input()) {
            let link = links.next();
            if link_sources(left, probed, link) {
                join.key_filters.push((built, link));
            }
        }
    }
}

/// Adds a key filter to each scan that the column comes from, provided that dropping a row there only drops rows with
/// the same value here. Returns whether it found any such scan.
fn link_sources(node: &mut Node, id: ColumnId, link: Link) -> bool {
    let side = node.children.iter().position(|child| child.outputs.contains(&id));
    let place = node.outputs.iter().position(|&output| output == id);
    let below: Vec<(usize, ColumnId)> = match &mut node.step {
        Step::Read(read) => {
            let column = if read.table().is_some() { read.position(id) } else { None };
            read.key_filters.extend(column.map(|column| (column, link)));
            return column.is_some();
        }
        Step::Expression(exprs) if exprs.iter().all(Expr::is_deterministic) => {
            Vec::from_iter(place.and_then(|place| Some((0, exprs[place].as_input()?))))
        }
        Step::Union(arms) => {
            arms.iter().enumerate().filter_map(|(arm, exprs)| Some((arm, exprs[place?].as_input()?))).collect()
        }
        Step::Aggregating(step) if step.sets.is_none() => {
            step.keys.iter().filter(|(key, _)| *key == id).filter_map(|(_, key)| Some((0, key.as_input()?))).collect()
        }
        Step::Filter(_) => vec![(0, id)],
        Step::Join(join) => Vec::from_iter(side.filter(|&side| join.lets_filters_through(side)).map(|side| (side, id))),
        Step::Nothing
        | Step::Expression(_)
        | Step::Aggregating(_)
        | Step::Totals(_)
        | Step::Distinct { .. }
        | Step::Sorting(_)
        | Step::Window(_)
        | Step::Filling(_)
        | Step::Limit(_)
        | Step::TailLimit { .. }
        | Step::LimitBy { .. }
        | Step::ArrayJoin { .. }
        | Step::Collating { .. }
        | Step::RowNumber(_)
        | Step::DependentJoin(_)
        | Step::IntersectOrExcept { .. }
        | Step::Recursive(_) => Vec::new(),
    };
    below.into_iter().filter(|&(child, id)| link_sources(&mut node.children[child], id, link)).count() > 0
}
