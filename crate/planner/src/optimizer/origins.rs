//! What is certain of a column's values, because they are those of a table's column.

use headrace_functions::ColumnId;

use crate::plan::{Node, Read, Step};

/// The min/max. An outer join or a rollup may add a 0 or a NULL.
pub(super) fn range_of(node: &Node, id: ColumnId) -> Option<[f64; 2]> {
    let origin = origin_of(node, id)?;
    origin.read.table()?.value_range(origin.position)
}

pub(super) fn is_without_nulls(node: &Node, id: ColumnId) -> bool {
    let origin = origin_of(node, id).filter(|origin| !origin.may_be_padded);
    origin.is_some_and(|origin| origin.read.table().is_some_and(|table| table.is_without_nulls(origin.position)))
}

struct Origin<'a> {
    read: &'a Read,
    position: usize,
    /// Whether a step on the way may fill in defaults.
    may_be_padded: bool,
}

fn origin_of(node: &Node, id: ColumnId) -> Option<Origin<'_>> {
    let (source, pads) = match &node.step {
        Step::Read(read) => return Some(Origin { read, position: read.position(id)?, may_be_padded: false }),
        Step::Expression(_) => (node.definition_of(id)?.as_input()?, false),
        Step::Aggregating(step) => (step.keys.iter().find(|(key, _)| *key == id)?.1.as_input()?, step.sets.is_some()),
        Step::Join(join) => (id, join.keeps_unmatched_left || join.keeps_unmatched_right),
        Step::Filter(_)
        | Step::Distinct { .. }
        | Step::Sorting(_)
        | Step::Window(_)
        | Step::Limit(_)
        | Step::TailLimit { .. }
        | Step::LimitBy { .. }
        | Step::ArrayJoin { .. }
        | Step::Collating { .. }
        | Step::RowNumber(_) => (id, false),
        Step::Nothing
        | Step::Totals(_)
        | Step::Filling(_)
        | Step::DependentJoin(_)
        | Step::Union(_)
        | Step::IntersectOrExcept { .. }
        | Step::Recursive(_) => return None,
    };
    let origin = origin_of(node.children.iter().find(|child| child.outputs.contains(&source))?, source)?;
    Some(Origin { may_be_padded: origin.may_be_padded || pads, ..origin })
}
