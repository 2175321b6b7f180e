//! Reading the subcolumns of a JSON column's paths, in place of its whole objects.
//!
//! Before: `Filter(JSONValueAt(props, 'plan') = 'pro')` over a read of `props`. After: `Filter(props.plan.:String = 'pro')`
//! over a read of that one column, which later passes treat like any other.

use std::collections::HashMap;

use headrace_columns::Result;
use headrace_columns::modules;
use headrace_functions::{ColumnId, Expr, Role};

use super::{Editor, edit_trees};
use crate::plan::{Node, Plan, Source, Step};

#[derive(Clone, PartialEq, Eq, Hash)]
struct Path {
    bytes: Vec<u8>,
    gives_objects: bool,
}

/// The columns that were added to a read, for each path of one of its columns.
type Added = HashMap<(ColumnId, Path), Vec<ColumnId>>;

pub(super) fn run(plan: &mut Plan) -> Result<()> {
    let has_json = |node: &Node| match &node.step {
        Step::Read(read) => {
            read.table().is_some_and(|table| table.header().iter().any(|field| field.data_type.as_json().is_some()))
        }
        _ => false,
    };
    edit_trees(plan, |editor, _, tree| {
        if tree.descendants().any(has_json) {
            modules::Functions::run(|| rewrite(editor, tree, &mut Added::new()))
        } else {
            Ok(())
        }
    })
}

fn as_path(call: &Expr) -> Option<(ColumnId, Path)> {
    let (Some(Role::JsonPath { gives_objects }), [whole, path]) = (call.role(), call.children()) else { return None };
    Some((source_of(whole)?, Path { bytes: path.constant_value()?.as_bytes()?.into(), gives_objects }))
}

/// The column that it is, or that it only makes nullable.
fn source_of(json: &Expr) -> Option<ColumnId> {
    match json.args_as(Role::Cast) {
        Some([inner]) if inner.data_type().base() == json.data_type().base() => inner.as_input(),
        _ => json.as_input(),
    }
}

fn rewrite(editor: &mut Editor<'_>, node: &mut Node, added: &mut Added) -> Result<()> {
    node.children.iter_mut().try_for_each(|child| rewrite(editor, child, added))?;
    let mut calls = Vec::new();
    for expr in node.step.expressions() {
        expr.walk(&mut |part| {
            calls.extend(as_path(part).map(|path| (part.clone(), path)));
            true
        });
    }
    let mut values = HashMap::new();
    for (call, (id, path)) in calls {
        let pieces = match node.children.iter_mut().find(|child| child.outputs.contains(&id)) {
            Some(child) => provide(editor, child, id, &path, added),
            None if matches!(node.step, Step::Read(_)) => provide(editor, node, id, &path, added),
            None => None,
        };
        if let Some(pieces) = pieces {
            let value = Expr::dynamic_of(editor.columns.inputs(&pieces), call.data_type())?;
            values.insert(call, value);
        }
    }
    for expr in node.step.expressions_mut() {
        *expr = expr.replace(&mut |part| values.get(part).cloned()).specialized(editor.functions);
    }
    group_by_pieces(editor, node)
}

/// Makes the node give the subcolumns of a path, if the JSON column comes unchanged from a table that has them.
fn provide(
    editor: &mut Editor<'_>,
    node: &mut Node,
    id: ColumnId,
    path: &Path,
    added: &mut Added,
) -> Option<Vec<ColumnId>> {
    let source = match &mut node.step {
        Step::Read(read) => {
            let key = (id, path.clone());
            if !added.contains_key(&key) {
                let table = read.table()?.with_path(read.position(id)?, &path.bytes, path.gives_objects)?;
                let fields = &table.header()[read.ids.len()..];
                let ids: Vec<ColumnId> =
                    fields.iter().map(|field| editor.columns.add(field.name.clone(), &field.data_type)).collect();
                read.ids.extend(&ids);
                read.source = Source::Table(table);
                added.insert(key.clone(), ids);
            }
            let pieces = added[&key].clone();
            node.outputs.extend(pieces.iter().filter(|piece| !node.outputs.contains(piece)).collect::<Vec<_>>());
            return Some(pieces);
        }
        Step::Expression(_) => source_of(node.definition_of(id)?)?,
        // The default of a row that an outer join fills in has no paths, and that of a subcolumn is NULL.
        Step::Join(_)
        | Step::Filter(_)
        | Step::Distinct { .. }
        | Step::Sorting(_)
        | Step::Window(_)
        | Step::Limit(_)
        | Step::TailLimit { .. }
        | Step::LimitBy { .. }
        | Step::ArrayJoin { .. }
        | Step::Collating { .. }
        | Step::RowNumber(_) => id,
        Step::Nothing
        | Step::Aggregating(_)
        | Step::Totals(_)
        | Step::Filling(_)
        | Step::DependentJoin(_)
        | Step::Union(_)
        | Step::IntersectOrExcept { .. }
        | Step::Recursive(_) => return None,
    };
    let child = node.children.iter_mut().find(|child| child.outputs.contains(&source))?;
    let pieces = provide(editor, child, source, path, added)?;
    for &piece in &pieces {
        if !node.outputs.contains(&piece) {
            node.outputs.push(piece);
            if let Step::Expression(exprs) = &mut node.step {
                exprs.push(editor.columns.input(piece));
            }
        }
    }
    Some(pieces)
}

/// Groups by the typed columns of a key, and makes the Dynamic value once for each group.
fn group_by_pieces(editor: &mut Editor<'_>, node: &mut Node) -> Result<()> {
    let Step::Aggregating(step) = &mut node.step else { return Ok(()) };
    if step.sets.is_some() || step.aggregates.iter().any(|aggregate| aggregate.state.is_some()) {
        return Ok(());
    }
    let mut values = Vec::new();
    for (id, key) in std::mem::take(&mut step.keys) {
        // Two pieces that can hold the same value would split its group.
        let is_apart = |pieces: &&[Expr]| {
            let is_unique =
                |piece: &Expr| pieces.iter().filter(|other| other.data_type() == piece.data_type()).count() == 1;
            pieces.iter().all(|piece| !piece.data_type().is_dynamic() && is_unique(piece))
        };
        let Some(pieces) = key.dynamic_pieces().filter(is_apart) else {
            step.keys.push((id, key));
            continue;
        };
        let ids: Vec<ColumnId> =
            pieces.iter().map(|piece| editor.columns.add(editor.columns.name(id), piece.data_type())).collect();
        step.keys.extend(ids.iter().copied().zip(pieces.iter().cloned()));
        values.push((id, Expr::dynamic_of(editor.columns.inputs(&ids), editor.columns.data_type(id))?));
    }
    if !values.is_empty() {
        node.outputs = node.available();
        node.wrap(|groups| Node::extend(groups, values, editor.columns));
    }
    Ok(())
}
