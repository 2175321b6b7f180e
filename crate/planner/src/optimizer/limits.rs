//! Limit pushdown: tells earlier steps how many of their rows are needed.
//!
//! Before: `Limit(3)` over `Sorting`. After: the same steps, but the sort keeps only its best three rows.

use headrace_columns::Result;
use headrace_columns::sort::SortKey;
use headrace_functions::{ColumnId, Expr};
use headrace_storage::Direction;

use super::Links;
use crate::plan::{Link, Node, Plan, Read, Sorting, Step, TopAggregate};

/// Under a larger limit, reading each part in order saves little and gives up threads.
const MAX_LIMIT_IN_ORDER: u64 = 1 << 16;

pub(super) fn run(plan: &mut Plan) -> Result<()> {
    let mut links = Links::default();
    plan.trees_mut().for_each(|tree| push_limits(tree, None, &mut links));
    Ok(())
}

/// Only the first `needed` rows of the node will be read.
fn push_limits(node: &mut Node, needed: Option<u64>, links: &mut Links) {
    let below = match &mut node.step {
        Step::Limit(limit) if limit.ties.is_none() => {
            limit.offset.checked_add(needed.unwrap_or(u64::MAX).min(limit.rows))
        }
        Step::Expression(_) | Step::Union(_) => needed,
        Step::Read(read) => return read.limit = needed,
        Step::Distinct { limit, .. } => {
            *limit = needed;
            None
        }
        Step::Sorting(sorting) => {
            sorting.limit = needed;
            let keys: Vec<Option<ColumnId>> = sorting.keys.iter().map(|key| Some(key.0)).collect();
            match source_of(&mut node.children[0], keys) {
                _ if needed.is_none() => {}
                (Step::Read(read), keys) => read_for_top(sorting, read, &keys, links.next()),
                (Step::Aggregating(step), keys) => {
                    let order = sorting.keys[0].1;
                    let keeps_ties = keys.len() > 1;
                    let link = links.next();
                    step.top = keys[0].map(|id| TopAggregate { id, order, keeps_ties, link });
                    sorting.boundary = Some(link);
                }
                _ => {}
            }
            None
        }
        Step::Nothing
        | Step::Filter(_)
        | Step::Aggregating(_)
        | Step::Totals(_)
        | Step::Window(_)
        | Step::Filling(_)
        | Step::Limit(_)
        | Step::TailLimit { .. }
        | Step::LimitBy { .. }
        | Step::ArrayJoin { .. }
        | Step::Collating { .. }
        | Step::RowNumber(_)
        | Step::Join(_)
        | Step::DependentJoin(_)
        | Step::IntersectOrExcept { .. }
        | Step::Recursive(_) => None,
    };
    node.children.iter_mut().for_each(|child| push_limits(child, below.filter(|&rows| rows < u64::MAX), links));
}

/// The step whose rows reach this node one by one and in order, and what these columns are called there.
fn source_of(node: &mut Node, mut ids: Vec<Option<ColumnId>>) -> (&mut Step, Vec<Option<ColumnId>>) {
    if matches!(&node.step, Step::Expression(exprs) if exprs.iter().all(Expr::is_deterministic)) {
        ids.iter_mut().for_each(|id| *id = id.and_then(|id| node.definition_of(id)?.as_input()));
    } else if !matches!(node.step, Step::Filter(_)) {
        return (&mut node.step, ids);
    }
    source_of(&mut node.children[0], ids)
}

fn read_for_top(sorting: &mut Sorting, read: &mut Read, ids: &[Option<ColumnId>], link: Link) {
    let in_table = ids
        .iter()
        .zip(&sorting.keys)
        .map_while(|(id, key)| Some(SortKey { column: read.position((*id)?)?, order: key.1 }));
    let keys: Vec<SortKey> = in_table.collect();
    let (Some(&first), Some(table)) = (keys.first(), read.table().cloned()) else { return };
    (sorting.boundary, read.top) = (Some(link), Some((first, link)));
    let prefix_for = |direction: Direction| {
        let agrees = |(wanted, stored): &(&SortKey, &SortKey)| {
            let order = if direction == Direction::Forward { stored.order } else { stored.order.reversed() };
            let has_nulls =
                table.header()[stored.column].data_type.contains(&|part| part.is_nullable() || part.is_float());
            wanted.column == stored.column
                && wanted.order.descending == order.descending
                && (!has_nulls || wanted.order == order)
        };
        (keys.iter().zip(table.sorting_key()).take_while(agrees).count(), direction)
    };
    let found = [Direction::Forward, Direction::Backward].map(prefix_for).into_iter().find(|found| found.0 > 0);
    if let Some((prefix, direction)) = found
        && sorting.limit <= Some(MAX_LIMIT_IN_ORDER)
    {
        (sorting.sorted_prefix, read.in_order) = (prefix, Some(direction));
    }
}
