//! A plan's steps in words, for EXPLAIN, profiles and traces.

use headrace_functions::{ColumnId, Expr};
use headrace_storage::Direction;

use super::{Node, Phase, Plan, Source, Step, SubplanKind};

pub(crate) struct ListedStep<'a> {
    pub name: &'static str,
    pub details: String,
    pub outputs: &'a [ColumnId],
    pub depth: usize,
    /// Its place in the order in which steps are built: children first, and subplans before the result.
    pub number: usize,
}

impl Step {
    pub fn name(&self) -> &'static str {
        match self {
            Step::Nothing => "ReadNothing",
            Step::Read(read) => match &read.source {
                Source::Table(table) => table.step_name(),
                Source::OneRow => "ReadFromStorage",
                Source::Shared { .. } => "ReadFromSubquery",
            },
            Step::Expression(_) => "Expression",
            Step::Filter(_) => "Filter",
            Step::Aggregating(step) => match step.phase {
                Phase::Whole => "Aggregating",
                Phase::Partial => "PartialAggregating",
                Phase::Final => "MergingAggregated",
            },
            Step::Totals(_) => "TotalsHaving",
            Step::Distinct { .. } => "Distinct",
            Step::Sorting(_) => "Sorting",
            Step::Window(_) => "Window",
            Step::Filling(_) => "Filling",
            Step::Limit(_) | Step::TailLimit { .. } => "Limit",
            Step::LimitBy { .. } => "LimitBy",
            Step::ArrayJoin { .. } => "ArrayJoin",
            Step::RowNumber(_) => "RowNumber",
            Step::Collating { .. } => "Collating",
            Step::Join(_) => "Join",
            Step::DependentJoin(_) => "DependentJoin",
            Step::Union(_) => "Union",
            Step::IntersectOrExcept { .. } => "IntersectOrExcept",
            Step::Recursive(_) => "Recursive",
        }
    }
}

impl Plan {
    /// Parents first. A plan with subplans starts with the step that runs them, and each has a step that keeps its rows.
    pub fn steps(&self) -> Vec<ListedStep<'_>> {
        let mut steps = Vec::new();
        let mut next = 0;
        if self.subplans.is_empty() {
            self.list(&self.root, 0, &mut next, &mut steps);
            return steps;
        }
        let outputs = &self.root.outputs;
        steps.push(ListedStep { name: "CreatingSets", details: String::new(), outputs, depth: 0, number: 0 });
        for subplan in &self.subplans {
            let name = match subplan.kind {
                SubplanKind::Scalar => "CreatingScalar",
                SubplanKind::Set => "CreatingSet",
                SubplanKind::Shared => "Materializing",
            };
            let details = format!("subquery{}", subplan.id.0);
            let number = next + subplan.node.descendants().count();
            steps.push(ListedStep { name, details, outputs: &subplan.node.outputs, depth: 1, number });
            self.list(&subplan.node, 2, &mut next, &mut steps);
            next += 1;
        }
        self.list(&self.root, 1, &mut next, &mut steps);
        steps[0].number = next;
        steps
    }

    fn list<'a>(&self, node: &'a Node, depth: usize, next: &mut usize, steps: &mut Vec<ListedStep<'a>>) {
        let place = steps.len();
        let details = self.details(&node.step).join(", ");
        steps.push(ListedStep { name: node.step.name(), details, outputs: &node.outputs, depth, number: 0 });
        node.children.iter().for_each(|child| self.list(child, depth + 1, next, steps));
        steps[place].number = *next;
        *next += 1;
    }

    fn details(&self, step: &Step) -> Vec<String> {
        let exprs = |exprs: &[Expr]| exprs.iter().map(|expr| self.columns.describe(expr)).collect::<Vec<_>>();
        let names = |ids: &[ColumnId]| ids.iter().map(|&id| self.columns.name(id)).collect::<Vec<_>>();
        let limit = |limit: &Option<u64>| limit.map(|rows| format!("limit {rows}"));
        match step {
            Step::Read(read) => {
                let mut details = vec![read.name.clone()];
                if let Source::Shared { id, .. } = read.source {
                    details.push(format!("subquery{}", id.0));
                }
                details.extend(exprs(&read.filters));
                let order = |way| if way == Direction::Forward { "in order" } else { "in reverse order" };
                details.extend(read.in_order.map(order).map(String::from).into_iter().chain(limit(&read.limit)));
                details
            }
            Step::Expression(all) => {
                exprs(&all.iter().filter(|expr| expr.as_input().is_none()).cloned().collect::<Vec<_>>())
            }
            Step::Filter(conditions) => exprs(conditions),
            Step::Join(join) | Step::DependentJoin(join) => exprs(&join.conditions),
            Step::Aggregating(step) => names(&step.outputs()),
            Step::Distinct { keys, .. } | Step::LimitBy { keys, .. } => names(keys),
            Step::Sorting(sorting) => {
                let keys = sorting.keys.iter();
                let keys = keys.map(|(id, order)| self.columns.name(*id) + if order.descending { " DESC" } else { "" });
                keys.chain(limit(&sorting.limit)).collect()
            }
            Step::Window(window) => window.calls.iter().map(|call| self.columns.name(call.id)).collect(),
            Step::Recursive(recursive) => {
                vec![recursive.name.clone(), format!("subquery{}", recursive.working_table.0)]
            }
            Step::Nothing
            | Step::Totals(_)
            | Step::Filling(_)
            | Step::Limit(_)
            | Step::TailLimit { .. }
            | Step::ArrayJoin { .. }
            | Step::Collating { .. }
            | Step::RowNumber(_)
            | Step::Union(_)
            | Step::IntersectOrExcept { .. } => Vec::new(),
        }
    }
}
