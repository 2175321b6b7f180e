//! The steps of a plan as JSON. One that is given as `other` has only its name.

use headrace_columns::sort::SortOrder;
use headrace_functions::ColumnId;
use headrace_storage::Generated;
use headrace_transforms::window::{Bound, Frame, WindowKind};

use super::json::{constant, expression, expressions, ids, list, object, text};
use crate::plan::{Aggregating, Limit, Node, OrderKey, Plan, Read, Signature, Source, Step, WindowCall};

type Members = Vec<(&'static str, String)>;

pub(super) fn plan(plan: &Plan) -> String {
    let column = |id| {
        let name = plan.columns.name(ColumnId(id));
        let data_type = plan.columns.data_type(ColumnId(id));
        object(vec![("name", text(&name)), ("type", text(&data_type.to_string()))])
    };
    object(vec![
        ("columns", list(0..plan.columns.next_id().0, column)),
        ("subplans", list(&plan.subplans, |subplan| format!("[{},{}]", subplan.id.0, node(&subplan.node)))),
        ("root", node(&plan.root)),
    ])
}

fn node(plan_node: &Node) -> String {
    let (step, mut members) = step(&plan_node.step);
    members.extend([
        ("step", text(step)),
        ("outputs", ids(&plan_node.outputs)),
        ("children", list(&plan_node.children, node)),
    ]);
    object(members)
}

fn step(step: &Step) -> (&'static str, Members) {
    let other = |name: &str| ("other", vec![("name", text(name))]);
    match step {
        Step::Nothing => ("nothing", Vec::new()),
        Step::Read(step) => ("read", read(step)),
        Step::Expression(values) => ("expression", vec![("values", expressions(values))]),
        Step::Filter(conditions) => ("filter", vec![("conditions", expressions(conditions))]),
        Step::Aggregating(step) => ("aggregating", aggregating(step)),
        Step::Distinct { keys, .. } => ("distinct", vec![("keys", ids(keys))]),
        Step::Sorting(sorting) => ("sorting", vec![("order", order_keys(&sorting.keys))]),
        Step::Window(window) => (
            "window",
            vec![
                ("keys", ids(&window.partition_by)),
                ("order", order_keys(&window.order_by)),
                ("calls", list(&window.calls, window_call)),
            ],
        ),
        Step::Limit(step) => ("limit", limit(step)),
        Step::LimitBy { keys, limit: per_key } => ("limit", [limit(per_key), vec![("keys", ids(keys))]].concat()),
        Step::ArrayJoin { arrays, is_left } => (
            "arrayJoin",
            vec![("arrays", list(arrays, |&(element, array)| ids(&[element, array]))), ("isLeft", is_left.to_string())],
        ),
        Step::Join(join) if join.is_asof || join.keeps_order => other("ASOF or PASTE JOIN"),
        Step::Join(join) => (
            "join",
            vec![
                ("conditions", expressions(&join.conditions)),
                ("matches", text(&format!("{:?}", join.matches))),
                ("keepsLeft", join.keeps_unmatched_left.to_string()),
                ("keepsRight", join.keeps_unmatched_right.to_string()),
            ],
        ),
        Step::Union(inputs) => ("union", vec![("inputs", list(inputs, |values| expressions(values)))]),
        Step::IntersectOrExcept { intersects } => (if *intersects { "intersect" } else { "except" }, Vec::new()),
        Step::Recursive(step) if step.is_distinct => other("WITH RECURSIVE over UNION without ALL"),
        Step::Recursive(step) => {
            ("recursive", vec![("id", step.working_table.0.to_string()), ("columns", ids(&step.columns))])
        }
        Step::Totals(_) => other("WITH TOTALS"),
        Step::Filling(_) => other("WITH FILL"),
        Step::TailLimit { .. } => other("A negative or fractional LIMIT"),
        Step::Collating { .. } => other("COLLATE"),
        Step::RowNumber(_) | Step::DependentJoin(_) => other(step.name()),
    }
}

fn read(read: &Read) -> Members {
    let mut members =
        vec![("name", text(&read.name)), ("ids", ids(&read.ids)), ("conditions", expressions(&read.filters))];
    members.push(match &read.source {
        Source::OneRow => ("rows", "[[\"0\"]]".into()),
        Source::Shared { id, columns } => ("shared", format!("[{},{}]", id.0, ids(columns))),
        Source::Table(table) => match table.generated() {
            None => ("stored", (!table.is_external()).to_string()),
            Some(Generated::Numbers(progression)) => ("numbers", list(progression, |number| format!("\"{number}\""))),
            Some(Generated::Rows(block)) => {
                let columns = || block.header.iter().zip(block.chunk.columns());
                let row = |row| list(columns(), |(field, column)| constant(&field.data_type, &column.value(row)));
                ("rows", list(0..block.chunk.rows(), row))
            }
        },
    });
    members
}

fn aggregating(step: &Aggregating) -> Members {
    let calls = list(&step.aggregates, |aggregate| {
        let call = vec![
            ("id", aggregate.id.0.to_string()),
            ("name", text(&aggregate.name)),
            ("args", expressions(&aggregate.bound.args)),
        ];
        object([call, signature(&aggregate.signature)].concat())
    });
    let keys = list(&step.keys, |(id, key)| format!("[{},{}]", id.0, expression(key)));
    let mut members = vec![("keys", keys), ("calls", calls)];
    if let Some(sets) = &step.sets {
        members.extend([
            ("setNumber", sets.number.0.to_string()),
            ("sets", format!("{:?}", sets.sets)),
            ("totalsNothing", sets.totals_nothing.to_string()),
        ]);
    }
    members
}

fn signature(signature: &Signature) -> Members {
    let orders = list(&signature.orders, |sort_order| object(order(*sort_order)));
    vec![("parameters", expressions(&signature.parameters)), ("orders", orders)]
}

fn order(order: SortOrder) -> Members {
    vec![("descending", order.descending.to_string()), ("nullsFirst", order.nulls_first.to_string())]
}

fn order_keys(keys: &[OrderKey]) -> String {
    list(keys, |&(id, sort_order)| object([order(sort_order), vec![("id", id.0.to_string())]].concat()))
}

fn limit(limit: &Limit) -> Members {
    let count = |count: u64| format!("\"{count}\"");
    vec![("rows", count(limit.rows)), ("offset", count(limit.offset)), ("hasTies", limit.ties.is_some().to_string())]
}

fn window_call(call: &WindowCall) -> String {
    let name = match (&call.kind, &call.aggregate) {
        (_, Some((name, _))) => name.clone(),
        (WindowKind::RowNumber, _) => "row_number".into(),
        (WindowKind::Rank, _) => "rank".into(),
        (WindowKind::DenseRank, _) => "dense_rank".into(),
        (WindowKind::PercentRank, _) => "percent_rank".into(),
        (WindowKind::CumeDist, _) => "cume_dist".into(),
        (WindowKind::Ntile(tiles), _) => format!("ntile {tiles}"),
        (WindowKind::Shifted { forward: true, skips_nulls: false }, _) => "leadInFrame".into(),
        (WindowKind::Shifted { forward: false, skips_nulls: false }, _) => "lagInFrame".into(),
        (WindowKind::NthValue { from_last: true, skips_nulls: false }, _) => "last_value".into(),
        (WindowKind::NthValue { from_last: false, skips_nulls: false }, _) => "nth_value".into(),
        _ => "IGNORE NULLS".into(),
    };
    let Frame { units, start, end, exclusion } = call.frame;
    let bound = |bound| match bound {
        Bound::Unbounded => text("unbounded"),
        Bound::Current => "0".into(),
        Bound::Offset(by) => by.to_string(),
        Bound::Computed => text("computed"),
    };
    let members = vec![
        ("id", call.id.0.to_string()),
        ("name", text(&name)),
        ("args", ids(&call.args)),
        ("isAggregate", call.aggregate.is_some().to_string()),
        ("units", text(&format!("{units:?}"))),
        ("bounds", list([start, end], bound)),
        ("hasExclusion", exclusion.is_some().to_string()),
    ];
    let aggregate = call.aggregate.as_ref().map(|(_, signature)| signature.clone()).unwrap_or_default();
    object([members, signature(&aggregate)].concat())
}
