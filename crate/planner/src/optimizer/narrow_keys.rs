//! Groups by narrower copies of keys, so that more of them fit in a word. It applies to a 64-bit key whose values are
//! known to be small, and to a nullable key that has no NULL.

use headrace_columns::{DataType, Result};
use headrace_functions::cast;

use super::origins::{is_without_nulls, range_of};
use super::{Editor, edit_trees};
use crate::plan::{Node, Plan, Step};

pub(super) fn run(plan: &mut Plan) -> Result<()> {
    edit_trees(plan, |editor, _, tree| narrow_keys(editor, tree))
}

fn narrow_keys(editor: &mut Editor<'_>, node: &mut Node) -> Result<()> {
    let mut widened = Vec::new();
    if let (Step::Aggregating(step), [input]) = (&mut node.step, &node.children[..])
        && step.aggregates.iter().all(|aggregate| aggregate.state.is_none())
    {
        let has_several = step.keys.len() > 1;
        for (id, key) in &mut step.keys {
            let (Some(source), wide) = (key.as_input(), editor.columns.data_type(*id).clone()) else { continue };
            let drops_flag = wide.is_nullable()
                && wide == *key.data_type()
                && step.sets.is_none()
                && is_without_nulls(input, source);
            if drops_flag {
                *key = editor.functions.call("assumeNotNull", vec![key.clone()])?;
            }
            let is_wide = matches!(key.data_type().base(), DataType::Int64 | DataType::UInt64);
            let is_crowded = has_several || key.data_type().is_nullable();
            let range = (is_wide && is_crowded).then(|| range_of(input, source)).flatten();
            let narrow = match range.and_then(narrow_type) {
                Some(narrow) => narrow,
                None if drops_flag => key.data_type().clone(),
                None => continue,
            };
            let like = |wide: &DataType| {
                if wide.is_nullable() && !drops_flag { narrow.make_nullable() } else { narrow.clone() }
            };
            let narrow_id = editor.columns.add(editor.columns.name(*id), &like(&wide));
            *key = cast(key, &like(key.data_type()), editor.functions)?;
            widened.push((
                std::mem::replace(id, narrow_id),
                cast(&editor.columns.input(narrow_id), &wide, editor.functions)?,
            ));
        }
    }
    node.children.iter_mut().try_for_each(|child| narrow_keys(editor, child))?;
    if !widened.is_empty() {
        node.outputs = node.available();
        node.wrap(|groups| Node::extend(groups, widened, editor.columns));
    }
    Ok(())
}

/// The narrow type for a range of values. It always holds 0 too, which an outer join may fill in.
fn narrow_type(range: [f64; 2]) -> Option<DataType> {
    Some(match range {
        [(0.0..), ..=255.0] => DataType::UInt8,
        [(0.0..), ..=65_535.0] => DataType::UInt16,
        [(0.0..), ..=4_294_967_295.0] => DataType::UInt32,
        [(-32_768.0..), ..=32_767.0] => DataType::Int16,
        [(-2_147_483_648.0..), ..=2_147_483_647.0] => DataType::Int32,
        _ => return None,
    })
}
