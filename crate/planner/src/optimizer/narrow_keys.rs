//! Grouping by a narrow copy of a 64-bit key whose values are known to be small, so that more keys fit a word.

use headrace_columns::{DataType, Result};
use headrace_functions::{ColumnId, cast};

use super::{Editor, edit_trees};
use crate::plan::{Node, Plan, Step};

pub(super) fn run(plan: &mut Plan) -> Result<()> {
    edit_trees(plan, |editor, _, tree| narrow_keys(editor, tree))
}

fn narrow_keys(editor: &mut Editor<'_>, node: &mut Node) -> Result<()> {
    let mut widened = Vec::new();
    if let (Step::Aggregating(step), [input]) = (&mut node.step, &node.children[..])
        && step.aggregates.iter().all(|aggregate| aggregate.state.is_none())
        && (step.keys.len() > 1 || step.keys.iter().any(|(_, key)| key.data_type().is_nullable()))
    {
        for (id, key) in &mut step.keys {
            let is_wide = matches!(key.data_type().base(), DataType::Int64 | DataType::UInt64);
            let narrow = match key.as_input().filter(|_| is_wide).and_then(|source| range_of(input, source)) {
                Some([(0.0..), ..=255.0]) => DataType::UInt8,
                Some([(0.0..), ..=65_535.0]) => DataType::UInt16,
                Some([(0.0..), ..=4_294_967_295.0]) => DataType::UInt32,
                _ => continue,
            };
            let like = |wide: &DataType| if wide.is_nullable() { narrow.make_nullable() } else { narrow.clone() };
            let wide = editor.columns.data_type(*id).clone();
            let own = editor.columns.add(editor.columns.name(*id), &like(&wide));
            *key = cast(key, &like(key.data_type()), editor.functions)?;
            widened.push((std::mem::replace(id, own), cast(&editor.columns.input(own), &wide, editor.functions)?));
        }
    }
    node.children.iter_mut().try_for_each(|child| narrow_keys(editor, child))?;
    if !widened.is_empty() {
        node.outputs = node.available();
        node.wrap(|groups| Node::extend(groups, widened, editor.columns));
    }
    Ok(())
}

/// The extremes of the table's column whose values these are. The 0 that an outer join fills in fits any narrow type.
fn range_of(node: &Node, id: ColumnId) -> Option<[f64; 2]> {
    let source = match &node.step {
        Step::Read(read) => return read.table()?.value_range(read.position(id)?),
        Step::Expression(_) => node.definition_of(id)?.as_input()?,
        Step::Aggregating(step) => step.keys.iter().find(|(key, _)| *key == id)?.1.as_input()?,
        Step::Filter(_)
        | Step::Distinct { .. }
        | Step::Sorting(_)
        | Step::Window(_)
        | Step::Limit(_)
        | Step::TailLimit { .. }
        | Step::LimitBy { .. }
        | Step::ArrayJoin { .. }
        | Step::RowNumber(_)
        | Step::Join(_) => id,
        Step::Nothing
        | Step::Totals(_)
        | Step::Filling(_)
        | Step::DependentJoin(_)
        | Step::Union(_)
        | Step::IntersectOrExcept { .. }
        | Step::Recursive(_) => return None,
    };
    range_of(node.children.iter().find(|child| child.outputs.contains(&source))?, source)
}
