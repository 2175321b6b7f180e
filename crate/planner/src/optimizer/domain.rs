//! Running a correlated subquery once for all the values of the outer columns that it reads.
//!
//! Those values, the domain, are joined in as low as they are needed, and each step above carries them along: an
//! aggregation groups by them, a window partitions by them, and a limit counts for each.

use headrace_columns::{Column, DataType, Result, bail};
use headrace_functions::{ColumnId, Expr};
use headrace_transforms::join::Matches;
use headrace_transforms::window::{Bound, Frame, FrameUnits, WindowKind};

use super::{Editor, substitute};
use crate::plan::{Join, Node, OrderKey, Sorting, Source, Step, Window, WindowCall};

pub(super) struct Domain<'a> {
    pub outer: &'a [ColumnId],
    /// A row for each distinct value of the outer columns.
    pub values: Source,
}

pub(super) fn same_values(editor: &Editor<'_>, a: &[ColumnId], b: &[ColumnId]) -> Result<Vec<Expr>> {
    let same = |(&a, &b): (&ColumnId, &ColumnId)| {
        let has_nulls = editor.columns.data_type(a).contains(&DataType::is_nullable);
        editor.functions.call(if has_nulls { "isNotDistinctFrom" } else { "equals" }, editor.columns.inputs(&[a, b]))
    };
    a.iter().zip(b).map(same).collect()
}

impl Domain<'_> {
    /// Rewrites the node to give its rows once for every row of the domain. Returns the columns that identify the
    /// domain's row.
    pub fn carry_through(&self, editor: &mut Editor<'_>, node: &mut Node) -> Result<Vec<ColumnId>> {
        if !node.reads_any(self.outer) {
            let values = self.read(editor);
            let carried = values.outputs.clone();
            node.wrap(|rows| Node::new(Step::Join(Join::inner(Vec::new())), vec![rows, values]));
            return Ok(carried);
        }
        if matches!(node.step, Step::Join(_) | Step::DependentJoin(_)) {
            return self.through_join(editor, node);
        }
        let children = node.children.iter_mut();
        let of_children: Vec<_> = children.map(|child| self.carry_through(editor, child)).collect::<Result<_>>()?;
        let mut carried = of_children[0].clone();
        for (child, carried) in of_children.iter().enumerate() {
            let exprs = if let Step::Union(arms) = &mut node.step {
                arms[child].iter_mut().collect()
            } else {
                node.step.expressions_mut()
            };
            self.redirect(editor, exprs, carried);
        }
        match &mut node.step {
            Step::Filter(_) | Step::Sorting(_) | Step::ArrayJoin { .. } | Step::IntersectOrExcept { .. } => {}
            Step::Expression(exprs) => {
                exprs.extend(editor.columns.inputs(&carried));
                node.outputs.extend(&carried);
            }
            Step::Aggregating(_) => return self.through_aggregation(editor, node, &carried),
            Step::Distinct { keys, .. } | Step::LimitBy { keys, .. } => keys.extend(&carried),
            Step::Window(window) => {
                window.partition_by.splice(0..0, carried.iter().copied());
                sort_for_window(&mut node.children[0], window);
            }
            Step::Limit(limit) if limit.ties.is_none() => {
                node.step = Step::LimitBy { keys: carried.clone(), limit: limit.clone() }
            }
            Step::Limit(limit) if limit.offset == 0 => {
                let order = limit.ties.take().unwrap_or_default();
                let rows = limit.rows;
                *node = top_with_ties(editor, node.children.remove(0), &carried, order, rows)?;
            }
            Step::Union(arms) => {
                arms.iter_mut().zip(&of_children).for_each(|(exprs, ids)| exprs.extend(editor.columns.inputs(ids)));
                carried = self.new_ids(editor);
                node.outputs.extend(&carried);
            }
            Step::Nothing
            | Step::Read(_)
            | Step::Join(_)
            | Step::DependentJoin(_)
            | Step::Totals(_)
            | Step::Filling(_)
            | Step::Limit(_)
            | Step::TailLimit { .. }
            | Step::Collating { .. }
            | Step::RowNumber(_)
            | Step::Recursive(_) => {
                bail!(NOT_IMPLEMENTED, "A correlated subquery with this {} step is not implemented", node.step.name())
            }
        }
        node.outputs = node.available();
        Ok(carried)
    }

    fn new_ids(&self, editor: &mut Editor<'_>) -> Vec<ColumnId> {
        self.outer.iter().map(|&id| editor.columns.add_like(id)).collect()
    }

    fn read(&self, editor: &mut Editor<'_>) -> Node {
        Node::read(self.values.clone(), "outer values".into(), self.new_ids(editor))
    }

    /// Rewrites the expressions to read the carried columns in place of the outer ones.
    fn redirect(&self, editor: &Editor<'_>, exprs: Vec<&mut Expr>, carried: &[ColumnId]) {
        let inputs = editor.columns.inputs(carried);
        exprs.into_iter().for_each(|expr| *expr = substitute(expr, self.outer, &inputs));
    }

    fn through_join(&self, editor: &mut Editor<'_>, node: &mut Node) -> Result<Vec<ColumnId>> {
        let is_dependent = matches!(node.step, Step::DependentJoin(_));
        let (Step::Join(join) | Step::DependentJoin(join), [left, right]) = (&mut node.step, &mut node.children[..])
        else {
            bail!(LOGICAL_ERROR, "A join has no two sides");
        };
        let picks_per_right = matches!(join.matches, Matches::OnePerRight | Matches::OnePerKey);
        let needs_right =
            !is_dependent && (right.reads_any(self.outer) || join.keeps_unmatched_right || picks_per_right);
        let needs_left = !needs_right || !join.is_inner() || left.reads_any(self.outer);
        let of_left = needs_left.then(|| self.carry_through(editor, left)).transpose()?;
        let of_right = needs_right.then(|| self.carry_through(editor, right)).transpose()?;
        let mut carried = of_left.clone().or(of_right.clone()).unwrap_or_default();
        self.redirect(editor, join.conditions.iter_mut().collect(), &carried);
        if is_dependent {
            right.rename(&mut |id| self.outer.iter().position(|&outer| outer == id).map_or(id, |place| carried[place]));
        }
        let mut has_left = None;
        if let (Some(of_left), Some(of_right)) = (&of_left, &of_right) {
            join.conditions.extend(same_values(editor, of_left, of_right)?);
            if join.keeps_unmatched_right {
                has_left = Some(add_mark(editor, left));
            }
        }
        node.outputs = node.available();
        if let (Some(has_left), Some(of_right)) = (has_left, of_right) {
            let pairs = std::mem::replace(&mut carried, self.new_ids(editor)).into_iter().zip(of_right);
            let either =
                pairs.map(|(left, right)| editor.functions.call("if", editor.columns.inputs(&[has_left, left, right])));
            let added = carried.iter().copied().zip(either.collect::<Result<Vec<_>>>()?).collect();
            node.wrap(|joined| Node::extend(joined, added, editor.columns));
        }
        Ok(carried)
    }

    /// An aggregation without keys has a row even for no rows, which grouping by the domain alone would lose.
    fn through_aggregation(
        &self,
        editor: &mut Editor<'_>,
        node: &mut Node,
        below: &[ColumnId],
    ) -> Result<Vec<ColumnId>> {
        let Step::Aggregating(step) = &mut node.step else { bail!(LOGICAL_ERROR, "This is no aggregation") };
        let written_keys = step.keys.len();
        let grouped = self.new_ids(editor);
        let mut empty_sets = Vec::new();
        for (number, set) in step.sets.iter_mut().flat_map(|sets| &mut sets.sets).enumerate() {
            empty_sets.extend(set.is_empty().then_some(number));
            set.extend(written_keys..written_keys + grouped.len());
        }
        empty_sets.retain(|_| step.sets.as_ref().is_some_and(|sets| sets.totals_nothing));
        step.keys.extend(grouped.iter().copied().zip(editor.columns.inputs(below)));
        // A row that the join pads has the type's default, which for most aggregates is their result of no rows.
        let mut exceptions = Vec::new();
        match (&mut step.sets, &empty_sets[..]) {
            (None, _) if written_keys == 0 && step.answers_every_outer_row => {}
            (Some(sets), &[total]) => {
                let inner = editor.columns.add_like(sets.number);
                let number = editor.functions.call("toUInt32", vec![Expr::number(total as u64)])?;
                exceptions.push((std::mem::replace(&mut sets.number, inner), inner, number));
            }
            (Some(_), [_, _, ..]) => {
                bail!(NOT_IMPLEMENTED, "A correlated subquery with two empty grouping sets is not implemented")
            }
            _ => {
                node.outputs = node.available();
                return Ok(grouped);
            }
        }
        for aggregate in &mut step.aggregates {
            let mut states = aggregate.bound.function.new_states();
            let data_type = aggregate.bound.result_type.clone();
            states.grow(1);
            let of_no_rows = Expr::from_column(&states.results(0..1)?, data_type.clone());
            if of_no_rows != Expr::from_column(&Column::defaults(&data_type, 1), data_type) {
                let inner = editor.columns.add_like(aggregate.id);
                exceptions.push((std::mem::replace(&mut aggregate.id, inner), inner, of_no_rows));
            }
        }
        node.outputs = node.available();
        let has_rows = add_mark(editor, node);
        let values = self.read(editor);
        let carried = values.outputs.clone();
        let join = Join::left(same_values(editor, &carried, &grouped)?);
        let mut added = Vec::new();
        for (id, inner, of_no_rows) in exceptions {
            let args = vec![editor.columns.input(has_rows), editor.columns.input(inner), of_no_rows];
            added.push((id, editor.functions.call("if", args)?));
        }
        node.wrap(|groups| Node::extend(Node::new(Step::Join(join), vec![values, groups]), added, editor.columns));
        Ok(carried)
    }
}

/// A column of ones, which is 0 in the rows that a join pads.
fn add_mark(editor: &mut Editor<'_>, node: &mut Node) -> ColumnId {
    let mark = editor.columns.add("is_present".into(), &DataType::UInt8);
    node.wrap(|rows| Node::extend(rows, vec![(mark, Expr::flag(true))], editor.columns));
    mark
}

fn sort_for_window(input: &mut Node, window: &Window) {
    let keys = window.sort_keys();
    if let Step::Sorting(sorting) = &mut input.step
        && !window.order_by.is_empty()
    {
        sorting.keys = keys;
    } else {
        input.wrap(|rows| Node::passing(Step::Sorting(Sorting { keys, ..Sorting::default() }), rows));
    }
}

/// `LIMIT rows WITH TIES` for each value of the carried columns.
fn top_with_ties(
    editor: &mut Editor<'_>,
    mut input: Node,
    carried: &[ColumnId],
    order_by: Vec<OrderKey>,
    rows: u64,
) -> Result<Node> {
    let rank = editor.columns.add("rank".into(), &DataType::UInt64);
    let frame = Frame { units: FrameUnits::Rows, start: Bound::Unbounded, end: Bound::Unbounded, exclusion: None };
    let call =
        WindowCall { aggregate: None, id: rank, kind: WindowKind::Rank, args: Vec::new(), frame, bounds: Vec::new() };
    let window = Window { partition_by: carried.to_vec(), order_by, calls: vec![call] };
    sort_for_window(&mut input, &window);
    let is_within = editor.functions.call("lessOrEquals", vec![editor.columns.input(rank), Expr::number(rows)])?;
    Ok(Node::filter(Node::passing(Step::Window(window), input), vec![is_within]))
}
