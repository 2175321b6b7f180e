//! A plan, and the pipeline that it makes, as text.

use std::fmt::Write;

use headrace_columns::Result;
use headrace_functions::{ColumnId, Expr};
use headrace_pipeline::ExecutionContext;
use headrace_storage::Direction;

use super::{Node, QueryPlan, Step};

impl Step {
    pub fn name(&self) -> &'static str {
        match self {
            Step::Nothing => "ReadNothing",
            Step::Read(read) => read.table.step_name(),
            Step::Expression(_) => "Expression",
            Step::Filter(_) => "Filter",
            Step::Aggregating(_) => "Aggregating",
            Step::Totals(_) => "TotalsHaving",
            Step::Distinct { .. } => "Distinct",
            Step::Sorting(_) => "Sorting",
            Step::Window(_) => "Window",
            Step::Filling(_) => "Filling",
            Step::Limit(_) | Step::TailLimit { .. } => "Limit",
            Step::LimitBy { .. } => "LimitBy",
            Step::ArrayJoin { .. } => "ArrayJoin",
            Step::RowNumber(_) => "RowNumber",
            Step::Join(_) => "Join",
            Step::Union(_) => "Union",
            Step::IntersectOrExcept { .. } => "IntersectOrExcept",
        }
    }
}

/// Parents first, each with its depth and its number among the steps that are built. Gives the next number.
fn list<'a>(node: &'a Node, depth: usize, first: usize, steps: &mut Vec<(&'a Node, usize, usize)>) -> usize {
    let place = steps.len();
    steps.push((node, depth, 0));
    steps[place].2 = node.children.iter().fold(first, |next, child| list(child, depth + 1, next, steps));
    steps[place].2 + 1
}

impl QueryPlan {
    pub(crate) fn steps(&self) -> Vec<(&Node, usize, usize)> {
        let mut steps = Vec::new();
        list(&self.root, 0, 0, &mut steps);
        steps
    }

    pub(crate) fn details(&self, step: &Step) -> Vec<String> {
        let exprs = |exprs: &[Expr]| exprs.iter().map(|expr| self.columns.describe(expr)).collect::<Vec<_>>();
        let names = |ids: &[ColumnId]| ids.iter().map(|&id| self.columns.name(id)).collect::<Vec<_>>();
        let limit = |limit: &Option<u64>| Vec::from_iter(limit.map(|rows| format!("limit {rows}")));
        match step {
            Step::Read(read) => {
                let order =
                    read.in_order.map(|way| if way == Direction::Forward { "in order" } else { "in reverse order" });
                [
                    vec![read.name.clone()],
                    exprs(&read.filters),
                    Vec::from_iter(order.map(String::from)),
                    limit(&read.limit),
                ]
                .concat()
            }
            Step::Expression(all) => {
                exprs(&all.iter().filter(|expr| expr.as_input().is_none()).cloned().collect::<Vec<_>>())
            }
            Step::Filter(conditions) => exprs(conditions),
            Step::Join(join) => exprs(&join.conditions),
            Step::Aggregating(step) => names(&step.outputs()),
            Step::Distinct { keys, .. } | Step::LimitBy { keys, .. } => names(keys),
            Step::Sorting(sorting) => {
                let keys = sorting
                    .keys
                    .iter()
                    .map(|(id, order)| self.columns.name(*id) + if order.descending { " DESC" } else { "" });
                keys.chain(limit(&sorting.limit)).collect()
            }
            Step::Window(window) => window.calls.iter().map(|call| self.columns.name(call.id)).collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn explain(&self, with_headers: bool, with_details: bool) -> String {
        let mut text = String::new();
        for (node, depth, _) in self.steps() {
            let (indent, details) = ("  ".repeat(depth), self.details(&node.step).join(", "));
            let details =
                if with_details && !details.is_empty() { format!(" ({details})") } else { details[..0].into() };
            _ = writeln!(text, "{indent}{}{details}", node.step.name());
            for (position, field) in self.columns.header(&node.outputs).iter().enumerate().filter(|_| with_headers) {
                let label = if position == 0 { "Header:" } else { "" };
                _ = writeln!(text, "{indent}{label:7} {} {}", field.name, field.data_type);
            }
        }
        text
    }

    pub(crate) fn explain_pipeline(&self, database: &ExecutionContext, as_graph: bool) -> Result<String> {
        let pipeline = self.build_query_pipeline(&self.execution(database))?;
        if as_graph {
            return Ok(pipeline.to_dot());
        }
        let mut text = String::new();
        for (node, depth, number) in self.steps() {
            let lines = [format!("({})", node.step.name())].into_iter().chain(pipeline.describe_step(number));
            lines.for_each(|line| _ = writeln!(text, "{}{line}", "  ".repeat(depth)));
        }
        Ok(text)
    }
}
