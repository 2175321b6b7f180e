//! A SELECT's plan as it grows, clause by clause.
//!
//! The first clause that needs a deferred column adds the step that makes it, or fails if it is too early for that.

use std::collections::HashMap;

use headrace_columns::sort::SortOrder;
use headrace_columns::{DataType, Result, bail};
use headrace_functions::{ColumnId, Expr, Role};
use headrace_transforms::join::Matches;

use crate::analyzer::typing::{CorrelatedUse, Deferred, Typer, WindowUse, is_condition, without_marks};
use crate::plan::{Join, Node, Sorting, Step, Window, WindowCall, conjuncts};

/// Maps expressions that are already computed to their columns. A lookup also finds an expression that gives the same
/// values under another type.
#[derive(Default)]
pub(super) struct Computed(HashMap<Expr, Expr>);

impl Computed {
    pub fn get(&self, expr: &Expr) -> Option<Expr> {
        if self.0.is_empty() { None } else { self.0.get(&expr.retyped(DataType::Nothing)).cloned() }
    }

    /// A constant needs no column.
    pub fn insert(&mut self, expr: &Expr, column: Expr) {
        if !expr.is_constant() {
            self.0.insert(expr.retyped(DataType::Nothing), column);
        }
    }
}

pub(super) struct Stage {
    pub node: Node,
    pub computed: Computed,
    /// The columns that went into the aggregation, and are gone after it.
    pub consumed: Vec<ColumnId>,
    /// The columns of the other side of a dependent join, which this side may read.
    pub beside: Vec<ColumnId>,
    pub is_aggregated: bool,
    pub allows_windows: bool,
    /// The clause that is being planned, for error messages.
    pub clause: &'static str,
    /// The column that a NOT_AN_AGGREGATE error is about.
    pub ungrouped: Option<ColumnId>,
}

impl Stage {
    pub fn new(node: Node) -> Stage {
        Stage {
            node,
            computed: Computed::default(),
            consumed: Vec::new(),
            beside: Vec::new(),
            is_aggregated: false,
            allows_windows: false,
            clause: "FROM",
            ungrouped: None,
        }
    }

    /// Adds a step whose input is the plan so far.
    pub fn add(&mut self, step: Step) {
        self.node.wrap(|node| Node::passing(step, node));
    }

    /// Adds the steps that an expression waits for, and gives it in terms of the columns that are then there.
    pub fn provide(&mut self, typer: &mut Typer<'_>, expr: &Expr) -> Result<Expr> {
        let mut missing = self.in_columns(typer, expr).inputs();
        missing.retain(|id| !self.node.outputs.contains(id));
        for id in missing {
            if !self.node.outputs.contains(&id) && self.computed.get(&typer.columns.input(id)).is_none() {
                typer.deeper(1, |typer| self.provide_column(typer, id))?;
                self.node.check_depth()?;
            }
        }
        Ok(self.in_columns(typer, expr))
    }

    pub fn in_columns(&self, typer: &Typer<'_>, expr: &Expr) -> Expr {
        let replaced = expr.replace(&mut |part| self.computed.get(part));
        if typer.scope().marks.is_some() { without_marks(&replaced) } else { replaced }
    }

    pub fn provide_all(&mut self, typer: &mut Typer<'_>, exprs: &[Expr]) -> Result<Vec<Expr>> {
        exprs.iter().map(|expr| self.provide(typer, expr)).collect()
    }

    fn provide_column(&mut self, typer: &mut Typer<'_>, id: ColumnId) -> Result<()> {
        let name = typer.columns.name(id);
        let clause = self.clause;
        if typer.is_outer(id) || self.beside.contains(&id) {
            return Ok(());
        }
        match typer.deferred.get(id).cloned() {
            Some(Deferred::Aggregate(_) | Deferred::Grouping(_)) => {
                bail!(ILLEGAL_AGGREGATION, "The aggregate {name} cannot be used in {clause}")
            }
            Some(Deferred::Window(_)) if !self.allows_windows => {
                bail!(ILLEGAL_AGGREGATION, "The window function {name} cannot be used in {clause}")
            }
            Some(Deferred::Window(window)) => self.add_window(typer, &window),
            Some(Deferred::Correlated(subquery)) => self.add_correlated(typer, id, &subquery),
            _ if self.consumed.contains(&id) => {
                self.ungrouped = Some(id);
                bail!(NOT_AN_AGGREGATE, "{name} is neither in GROUP BY nor inside an aggregate function")
            }
            Some(Deferred::ArrayJoin(array)) => self.add_array_join(typer, vec![(id, array)], false),
            Some(Deferred::Unnest(array)) => self.add_unnests(typer, id, &array),
            Some(Deferred::Collated { key, locale, .. }) => {
                let key = self.materialize(typer, &[key])?[0];
                self.add(Step::Collating { ranks: id, key, locale });
                Ok(())
            }
            Some(Deferred::Once { call, .. }) => {
                let call = self.provide(typer, &call)?;
                // A step for each call would make a wide row of random columns a deep plan.
                match &mut self.node {
                    Node { step: Step::Expression(exprs), children, outputs }
                        if children[0].has_outputs(&call.inputs()) =>
                    {
                        exprs.push(call);
                        outputs.push(id);
                    }
                    node => node.wrap(|node| Node::extend(node, vec![(id, call)], &typer.columns)),
                }
                Ok(())
            }
            None => bail!(NOT_IMPLEMENTED, "The column {name} cannot be used in {clause}"),
        }
    }

    /// Makes each expression a column. Later clauses read the column rather than compute it again.
    pub fn materialize(&mut self, typer: &mut Typer<'_>, exprs: &[Expr]) -> Result<Vec<ColumnId>> {
        let provided = self.provide_all(typer, exprs)?;
        let mut ids = Vec::new();
        let mut added = Vec::new();
        let mut fresh: HashMap<Expr, ColumnId> = HashMap::new();
        for (expr, provided) in exprs.iter().zip(provided) {
            let existing = provided
                .as_input()
                .filter(|&id| self.node.outputs.contains(&id) && typer.columns.input(id) == provided);
            let id = existing.or_else(|| fresh.get(&provided).copied()).unwrap_or_else(|| {
                let id = typer.columns.add_for(&provided);
                fresh.insert(provided.clone(), id);
                added.push((id, provided));
                id
            });
            if existing.is_none() && expr.as_input().is_none() {
                self.computed.insert(expr, typer.columns.input(id));
            }
            ids.push(id);
        }
        if !added.is_empty() {
            self.node.wrap(|node| Node::extend(node, added, &typer.columns));
        }
        Ok(ids)
    }

    pub fn add_filter(&mut self, typer: &mut Typer<'_>, condition: &Expr, clause: &'static str) -> Result<()> {
        if !is_condition(condition.data_type()) {
            bail!(
                ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER,
                "The condition of {clause} is {}, not a number",
                condition.data_type()
            );
        }
        self.clause = clause;
        let mut parts = Vec::new();
        for conjunct in conjuncts(condition) {
            parts.extend(when_true(typer, conjunct)?);
        }
        // Conditions that need no further step go first, below the joins that the others add.
        let (waiting, plain): (Vec<Expr>, Vec<Expr>) = parts.into_iter().partition(|part| has_correlated(typer, part));
        for group in [plain].into_iter().chain(waiting.into_iter().map(|part| vec![part])) {
            let provided = self.provide_all(typer, &group)?;
            self.node.wrap(|node| Node::filter(node, provided));
        }
        Ok(())
    }

    /// Each column of elements comes with its array.
    pub fn add_array_join(
        &mut self,
        typer: &mut Typer<'_>,
        arrays: Vec<(ColumnId, Expr)>,
        is_left: bool,
    ) -> Result<()> {
        let (elements, arrays): (Vec<ColumnId>, Vec<Expr>) = arrays.into_iter().unzip();
        let arrays = elements.into_iter().zip(self.materialize(typer, &arrays)?).collect();
        self.add(Step::ArrayJoin { arrays, is_left });
        Ok(())
    }

    /// Adds every waiting `unnest` that needs no other. They come after the windows, and go on to the longest array's end.
    fn add_unnests(&mut self, typer: &mut Typer<'_>, wanted: ColumnId, array: &Expr) -> Result<()> {
        self.provide(typer, array)?;
        let waiting = |typer: &Typer<'_>, stage: &Stage| {
            let is_waiting = |id: &ColumnId| !stage.node.outputs.contains(id) && !stage.consumed.contains(id);
            typer.deferred.of_select().iter().copied().filter(is_waiting).collect::<Vec<_>>()
        };
        let is_window = |id: &ColumnId| self.allows_windows && matches!(typer.deferred[*id], Deferred::Window(_));
        let windows: Vec<ColumnId> = waiting(typer, self).into_iter().filter(is_window).collect();
        self.provide_all(typer, &typer.columns.inputs(&windows))?;
        if self.node.outputs.contains(&wanted) {
            return Ok(());
        }
        let waiting = waiting(typer, self);
        let is_unnest = |id: &ColumnId| waiting.contains(id) && matches!(typer.deferred[*id], Deferred::Unnest(_));
        let mut arrays = Vec::new();
        for &id in &waiting {
            if let Deferred::Unnest(array) = &typer.deferred[id]
                && !array.inputs().iter().any(is_unnest)
            {
                arrays.push((id, array.clone()));
            }
        }
        if arrays.len() > 1 {
            let lengths = arrays.iter().map(|(_, array)| typer.call("length", [array.clone()]));
            let longest = typer.call("greatest", lengths.collect::<Result<Vec<_>>>()?)?;
            for (_, array) in &mut arrays {
                *array = typer.call("arrayResize", [array.clone(), longest.clone()])?;
            }
        }
        self.add_array_join(typer, arrays, false)
    }

    /// Adds every waiting call that needs the same order as this one.
    fn add_window(&mut self, typer: &mut Typer<'_>, window: &WindowUse) -> Result<()> {
        let alike = typer.deferred.of_select().iter().filter_map(|&id| match &typer.deferred[id] {
            Deferred::Window(other) if other.has_order_of(window) && !self.node.outputs.contains(&id) => {
                Some((id, other.clone()))
            }
            _ => None,
        });
        let alike: Vec<(ColumnId, Box<WindowUse>)> = alike.collect();
        let clause = std::mem::replace(&mut self.clause, "another window function");
        self.allows_windows = false;
        let mut calls = Vec::new();
        for (id, call) in alike {
            let args = self.materialize(typer, &call.args)?;
            let bounds = self.materialize(typer, &call.bounds)?;
            calls.push(WindowCall { id, args, kind: call.kind, aggregate: call.aggregate, frame: call.frame, bounds });
        }
        let partition_by = self.materialize(typer, &window.partition_by)?;
        let (keys, orders): (Vec<Expr>, Vec<SortOrder>) = window.order_by.iter().cloned().unzip();
        let order_by = self.materialize(typer, &keys)?.into_iter().zip(orders).collect();
        (self.clause, self.allows_windows) = (clause, true);
        let window = Window { partition_by, order_by, calls };
        if let keys @ [_, ..] = &window.sort_keys()[..] {
            self.add(Step::Sorting(Sorting { keys: keys.to_vec(), ..Sorting::default() }));
        }
        self.add(Step::Window(window));
        Ok(())
    }

    fn add_correlated(&mut self, typer: &mut Typer<'_>, id: ColumnId, subquery: &CorrelatedUse) -> Result<()> {
        let value = subquery.value.clone().unwrap_or(Expr::flag(true));
        let mut right = Node::expression((*subquery.node).clone(), vec![(id, value)])
            .copy(&mut [(id, id)].into(), &mut typer.columns);
        // After an aggregation, an outer column or an expression of some may have another id.
        self.use_computed(&mut right);
        let mut outer = right.outer_columns();
        outer.retain(|&id| !typer.is_outer(id) && !self.beside.contains(&id));
        let now = self.materialize(typer, &typer.columns.inputs(&outer))?;
        right.rename(&mut |id| outer.binary_search(&id).map_or(id, |place| now[place]));
        let (matches, mark) =
            if subquery.value.is_some() { (Matches::SinglePerLeft, None) } else { (Matches::OnePerLeft, Some(id)) };
        let join = Join { matches, mark, ..Join::left(Vec::new()) };
        self.node.wrap(|left| Node::new(Step::DependentJoin(join), vec![left, right]));
        Ok(())
    }

    fn use_computed(&self, node: &mut Node) {
        let outer_only = |part: &Expr| {
            let computed = self.computed.get(part)?;
            (!part.inputs().is_empty()).then_some(computed)
        };
        for expr in node.step.expressions_mut() {
            *expr = without_marks(&expr.replace(&mut { outer_only }));
        }
        node.children.iter_mut().for_each(|child| self.use_computed(child));
    }
}

pub(super) fn has_correlated(typer: &Typer<'_>, expr: &Expr) -> bool {
    expr.inputs()
        .into_iter()
        .any(|id| !typer.is_outer(id) && matches!(typer.deferred.get(id), Some(Deferred::Correlated(_))))
}

/// Conditions that hold where this one is true. A filter does not tell NULL from false, so `found OR (unknown AND NULL)`,
/// which a correlated IN is, needs only its first part, and its negation needs both to be false.
fn when_true(typer: &Typer<'_>, condition: Expr) -> Result<Vec<Expr>> {
    let parts_of = |three_valued: &Expr| {
        let [found, rest] = three_valued.args_as(Role::Disjunction)? else { return None };
        let [unknown, null] = rest.args_as(Role::Conjunction)? else { return None };
        let is_null = null.as_constant().is_some_and(|value| value.is_null_at(0));
        (is_null && !found.data_type().is_nullable() && !unknown.data_type().is_nullable())
            .then(|| [found.clone(), unknown.clone()])
    };
    if let Some([found, _]) = parts_of(&condition) {
        return Ok(vec![found]);
    }
    match condition.args_as(Role::Negation).and_then(|args| parts_of(&args[0])) {
        Some(parts) => parts.into_iter().map(|part| typer.call("not", [part])).collect(),
        None => Ok(vec![condition]),
    }
}
