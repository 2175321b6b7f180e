//! Rewrites of a plan that leave its answer as it is. Each is a pass, and `PASSES` lists them in order.

mod aggregates;
mod conditions;
mod decorrelation;
mod domain;
mod estimates;
mod filters;
mod invariants;
mod join_order;
mod join_search;
mod json_paths;
mod key_filters;
mod limits;
mod narrow_keys;
mod origins;
mod partial_aggregation;
mod sharing;
mod top_per_group;
mod unused_columns;

use headrace_columns::{Result, Settings, error};
use headrace_functions::{ColumnId, Expr, FunctionContext, SubqueryId};

use crate::plan::{ColumnTable, Link, Node, Plan};

struct Pass {
    name: &'static str,
    /// Whether the plan can run without it.
    is_optional: bool,
    run: fn(&mut Plan) -> Result<()>,
}

const fn required(name: &'static str, run: fn(&mut Plan) -> Result<()>) -> Pass {
    Pass { name, is_optional: false, run }
}

const fn optional(name: &'static str, run: fn(&mut Plan) -> Result<()>) -> Pass {
    Pass { name, is_optional: true, run }
}

const PASSES: &[Pass] = &[
    // Required, because an unused column could fail if it were computed.
    required("unused_columns", unused_columns::run),
    optional("lift_correlated_filters", decorrelation::lift_filters),
    required("decorrelate", decorrelation::join_with_domains),
    required("inline_shared", sharing::run),
    required("unused_columns", unused_columns::run),
    optional("read_json_paths", json_paths::run),
    optional("push_filters", filters::run),
    // Conditions have now met the paths that subqueries select.
    optional("read_json_paths", json_paths::run),
    optional("order_joins", join_order::run),
    optional("simplify_aggregation", aggregates::run),
    optional("partial_aggregation", partial_aggregation::run),
    optional("push_limits", limits::run),
    optional("top_per_group", top_per_group::run),
    optional("key_filters", key_filters::run),
    optional("narrow_keys", narrow_keys::run),
    required("unused_columns", unused_columns::run),
];

/// Without `wants_optional`, it runs only the passes that the plan needs.
pub(crate) fn optimize(plan: &mut Plan, wants_optional: bool) -> Result<()> {
    let settings = plan.functions.settings.clone();
    let disabled = disabled_passes(&settings)?;
    let is_wanted = |pass: &&Pass| {
        !pass.is_optional
            || (wants_optional && settings.query_plan_enable_optimizations && !disabled.contains(&pass.name))
    };
    for pass in PASSES.iter().filter(is_wanted) {
        (pass.run)(plan)?;
        if cfg!(debug_assertions) {
            invariants::check(plan).map_err(|error| error.context(format_args!("after the pass {}", pass.name)))?;
        }
    }
    Ok(())
}

/// For a plan that will run elsewhere, on other rows than those of its tables.
pub(crate) fn optimize_without_statistics(plan: &mut Plan) -> Result<()> {
    let is_wanted =
        |pass: &&Pass| !pass.is_optional || ["lift_correlated_filters", "push_filters"].contains(&pass.name);
    PASSES.iter().filter(is_wanted).try_for_each(|pass| (pass.run)(plan))
}

fn disabled_passes(settings: &Settings) -> Result<Vec<&str>> {
    let names: Vec<&str> =
        settings.query_plan_disabled_passes.split([',', ' ']).filter(|name| !name.is_empty()).collect();
    let known = || PASSES.iter().filter(|pass| pass.is_optional).map(|pass| pass.name);
    match names.iter().find(|&&name| known().all(|pass| pass != name)) {
        Some(name) => {
            let list = known().collect::<std::collections::BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(", ");
            Err(error!(INVALID_SETTING_VALUE, "There is no pass {name} to leave out. The passes are {list}"))
        }
        None => Ok(names),
    }
}

/// What a pass needs to add columns and calls.
struct Editor<'a> {
    columns: &'a mut ColumnTable,
    functions: &'a FunctionContext,
}

/// Gives each tree to `edit`: the subplans in order, with their ids, and then the result's.
fn edit_trees(
    plan: &mut Plan,
    mut edit: impl FnMut(&mut Editor<'_>, Option<SubqueryId>, &mut Node) -> Result<()>,
) -> Result<()> {
    let editor = &mut Editor { columns: &mut plan.columns, functions: &plan.functions };
    plan.subplans.iter_mut().try_for_each(|subplan| edit(editor, Some(subplan.id), &mut subplan.node))?;
    edit(editor, None, &mut plan.root)
}

/// Hands out [`Link`]s, each with a new number.
#[derive(Default)]
struct Links(u32);

impl Links {
    fn next(&mut self) -> Link {
        self.0 += 1;
        Link(self.0)
    }
}

/// An expression over these columns, in terms of what they are computed from.
fn substitute(expr: &Expr, ids: &[ColumnId], definitions: &[Expr]) -> Expr {
    expr.replace(&mut |part| {
        let id = part.as_input()?;
        Some(definitions[ids.iter().position(|&candidate| candidate == id)?].clone())
    })
}
