//! Telling earlier steps how few of their rows are needed.

use headrace_columns::sort::SortKey;
use headrace_functions::{ColumnId, Expr};
use headrace_storage::{Direction, TopHint};

use crate::plan::{Node, Read, Sorting, Step};

/// Under a larger limit, reading each part in order saves little and gives up threads.
const MAX_LIMIT_IN_ORDER: u64 = 1 << 16;

/// Only the first `needed` rows of the node will be read.
pub(super) fn push_limits(node: &mut Node, needed: Option<u64>) {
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
            if let Some((read, keys)) = source_of(&mut node.children[0], keys).filter(|_| needed.is_some()) {
                read_for_top(sorting, read, &keys);
            }
            None
        }
        _ => None,
    };
    node.children.iter_mut().for_each(|child| push_limits(child, below.filter(|&rows| rows < u64::MAX)));
}

/// The table whose rows reach this node one by one and in order, and what these columns are called there.
fn source_of(node: &mut Node, mut ids: Vec<Option<ColumnId>>) -> Option<(&mut Read, Vec<Option<ColumnId>>)> {
    match &mut node.step {
        Step::Read(read) => return Some((read, ids)),
        Step::Expression(exprs) if exprs.iter().all(Expr::is_deterministic) => {
            let source = |id: ColumnId| exprs[node.outputs.iter().position(|&own| own == id)?].as_input();
            ids.iter_mut().for_each(|id| *id = id.and_then(source));
        }
        Step::Filter(_) => {}
        _ => return None,
    }
    source_of(&mut node.children[0], ids)
}

fn read_for_top(sorting: &mut Sorting, read: &mut Read, ids: &[Option<ColumnId>]) {
    let in_table = ids
        .iter()
        .zip(&sorting.keys)
        .map_while(|(id, key)| Some(SortKey { column: read.position((*id)?)?, order: key.1 }));
    let keys: Vec<SortKey> = in_table.collect();
    let Some(&first) = keys.first() else { return };
    // Each use of a plan needs a boundary of its own, and a copied step would share it.
    sorting.boundary = Default::default();
    read.top = Some(TopHint { key: first, boundary: sorting.boundary.clone() });
    let table = read.table.clone();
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
    if let Some((prefix, direction)) = found.filter(|_| sorting.limit <= Some(MAX_LIMIT_IN_ORDER)) {
        (sorting.sorted_prefix, read.in_order) = (prefix, Some(direction));
    }
}
