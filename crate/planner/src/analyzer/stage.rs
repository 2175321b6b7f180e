//! Growing a SELECT's plan clause by clause.
//!
//! Some things in an expression are not functions of one row: aggregates, windows, `arrayJoin`, correlated
//! subqueries. Resolving one yields a column that does not exist yet. The first clause that needs it adds the step
//! that makes it, or fails if it is too early for that.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use headrace_columns::{DataType, Result, bail, error};
use headrace_functions::{ColumnId, Expr};

use super::Analyzer;
use super::aggregation::AggregateUse;
use super::calls::is_condition;
use super::correlated::CorrelatedUse;
use super::windows::WindowUse;
use super::written_keys::without_marks;
use crate::plan::{Node, Step};

#[derive(Clone, PartialEq)]
pub(super) enum Deferred {
    Aggregate(AggregateUse),
    /// `grouping(keys)`.
    Grouping(Vec<Expr>),
    Window(Box<WindowUse>),
    ArrayJoin(Expr),
    Correlated(CorrelatedUse),
    /// A call that is not deterministic.
    Once(Expr),
}

impl Deferred {
    /// Equal ones have the same.
    fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        match self {
            Deferred::Aggregate(aggregate) => (&aggregate.call.parameters, &aggregate.call.args).hash(&mut hasher),
            Deferred::Grouping(keys) => keys.hash(&mut hasher),
            Deferred::Window(window) => window.text.hash(&mut hasher),
            Deferred::ArrayJoin(expr) | Deferred::Once(expr) => expr.hash(&mut hasher),
            Deferred::Correlated(_) => {}
        }
        hasher.finish()
    }
}

/// Expressions that a node has as columns. One that only gives the same values another type is found too.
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
    pub is_aggregated: bool,
    pub allows_windows: bool,
    /// For errors.
    pub clause: &'static str,
}

impl Stage {
    pub fn new(node: Node) -> Stage {
        Stage { node, computed: Computed::default(), is_aggregated: false, allows_windows: false, clause: "FROM" }
    }

    /// Adds a step whose input is the plan so far.
    pub fn wrap(&mut self, step: impl FnOnce(Node) -> Node) {
        self.node = step(std::mem::take(&mut self.node));
    }
}

impl Analyzer<'_> {
    pub(super) fn defer(&mut self, deferred: Deferred) -> Expr {
        let fingerprint = deferred.fingerprint();
        let mut alike = self.scope().deferred_by_fingerprint.get(&fingerprint).into_iter().flatten().copied();
        let known = alike.find(|id| self.scope().deferred.binary_search(id).is_ok() && self.deferred[id] == deferred);
        let id = known.unwrap_or_else(|| {
            let id = match &deferred {
                Deferred::Aggregate(aggregate) => self.columns.add(aggregate.text.clone(), &aggregate.result_type),
                Deferred::Grouping(_) => self.columns.add("grouping".into(), &DataType::UInt64),
                Deferred::Window(window) => self.columns.add(window.text.clone(), &window.result_type),
                Deferred::ArrayJoin(array) => self.element_column(array),
                Deferred::Correlated(subquery) => self.columns.add("subquery".into(), subquery.value.data_type()),
                Deferred::Once(call) => self.columns.add_for(call),
            };
            self.scope_mut().deferred.push(id);
            self.scope_mut().deferred_by_fingerprint.entry(fingerprint).or_default().push(id);
            self.deferred.insert(id, deferred);
            id
        });
        self.columns.input(id)
    }

    /// Adds the steps that an expression waits for, and gives it in terms of the columns that are then there.
    pub(super) fn provide(&mut self, stage: &mut Stage, expr: &Expr) -> Result<Expr> {
        let has_marks = self.scope().marks.is_some();
        let in_columns = |stage: &Stage| {
            let replaced = expr.replace(&mut |part| stage.computed.get(part));
            if has_marks { without_marks(&replaced) } else { replaced }
        };
        let mut missing = in_columns(stage).inputs();
        missing.retain(|id| !stage.node.outputs.contains(id));
        if missing.is_empty() {
            return Ok(in_columns(stage));
        }
        for id in missing {
            if !stage.node.outputs.contains(&id) && stage.computed.get(&self.columns.input(id)).is_none() {
                self.deeper(1, |analyzer| analyzer.provide_column(stage, id))?;
                stage.node.check_depth()?;
            }
        }
        Ok(in_columns(stage))
    }

    pub(super) fn provide_all(&mut self, stage: &mut Stage, exprs: &[Expr]) -> Result<Vec<Expr>> {
        exprs.iter().map(|expr| self.provide(stage, expr)).collect()
    }

    fn provide_column(&mut self, stage: &mut Stage, id: ColumnId) -> Result<()> {
        let (name, clause) = (self.columns.name(id), stage.clause);
        if id < self.scope().first_column {
            // A column of an enclosing query, for the correlated subquery's join to supply.
            return Ok(());
        }
        match self.deferred.get(&id).cloned() {
            Some(Deferred::Aggregate(_) | Deferred::Grouping(_)) => {
                bail!(ILLEGAL_AGGREGATION, "The aggregate {name} cannot be used in {clause}")
            }
            Some(Deferred::Window(_)) if !stage.allows_windows => {
                bail!(ILLEGAL_AGGREGATION, "The window function {name} cannot be used in {clause}")
            }
            Some(Deferred::Window(window)) => self.add_window(stage, &window),
            _ if stage.is_aggregated && self.scope().consumed.contains(&id) => {
                bail!(NOT_AN_AGGREGATE, "{name} is neither in GROUP BY nor inside an aggregate function")
            }
            Some(Deferred::ArrayJoin(array)) => self.add_array_join(stage, vec![(id, array)], false),
            Some(Deferred::Correlated(subquery)) => self.add_correlated(stage, id, &subquery),
            Some(Deferred::Once(call)) => {
                let call = self.provide(stage, &call)?;
                // A step for each call would make a wide row of random columns a deep plan.
                match &mut stage.node {
                    Node { step: Step::Expression(exprs), children, outputs }
                        if children[0].has_outputs(&call.inputs()) =>
                    {
                        exprs.push(call);
                        outputs.push(id);
                    }
                    _ => stage.wrap(|node| Node::extend(node, vec![(id, call)], &self.columns)),
                }
                Ok(())
            }
            None => bail!(NOT_IMPLEMENTED, "The column {name} cannot be used in {clause}"),
        }
    }

    /// Makes each expression a column. Later clauses read the column rather than compute it again.
    pub(super) fn materialize(&mut self, stage: &mut Stage, exprs: &[Expr]) -> Result<Vec<ColumnId>> {
        let provided = self.provide_all(stage, exprs)?;
        let (mut ids, mut added) = (Vec::new(), Vec::new());
        let mut fresh: HashMap<Expr, ColumnId> = HashMap::new();
        for (expr, provided) in exprs.iter().zip(provided) {
            let existing = provided
                .as_input()
                .filter(|&id| stage.node.outputs.contains(&id) && self.columns.input(id) == provided);
            let id = existing.or_else(|| fresh.get(&provided).copied()).unwrap_or_else(|| {
                let id = self.columns.add_for(&provided);
                fresh.insert(provided.clone(), id);
                added.push((id, provided));
                id
            });
            if existing.is_none() && expr.as_input().is_none() {
                stage.computed.insert(expr, self.columns.input(id));
            }
            ids.push(id);
        }
        if !added.is_empty() {
            stage.wrap(|node| Node::extend(node, added, &self.columns));
        }
        Ok(ids)
    }

    pub(super) fn add_filter(&mut self, stage: &mut Stage, condition: &Expr, clause: &'static str) -> Result<()> {
        if !is_condition(condition.data_type()) {
            bail!(
                ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER,
                "The condition of {clause} is {}, not a number",
                condition.data_type()
            );
        }
        stage.clause = clause;
        let mut conjuncts = Vec::new();
        // Conditions that need no further step go first, below the joins that the others add.
        for conjunct in crate::plan::conjuncts(condition) {
            let is_waiting =
                conjunct.inputs().iter().any(|id| matches!(self.deferred.get(id), Some(Deferred::Correlated(_))));
            conjuncts.push((is_waiting, conjunct));
        }
        for waiting in [false, true] {
            let group: Vec<Expr> = conjuncts.iter().filter(|own| own.0 == waiting).map(|own| own.1.clone()).collect();
            let provided = self.provide_all(stage, &group)?;
            if !provided.is_empty() {
                stage.wrap(|node| Node::passing(Step::Filter(provided), node));
            }
        }
        Ok(())
    }

    /// For an expression that stands outside any query, where no step can be added.
    pub(super) fn inline_deferred(&self, expr: &Expr) -> Result<Expr> {
        let mut failure = None;
        let inlined = expr.replace(&mut |part| {
            let id = part.as_input()?;
            let inner = match self.deferred.get(&id)? {
                Deferred::Once(call) => self.inline_deferred(call),
                _ => Err(error!(ILLEGAL_AGGREGATION, "{} cannot be used here", self.columns.name(id))),
            };
            inner.map_err(|error| failure = Some(error)).ok()
        });
        failure.map_or(Ok(inlined), Err)
    }
}
