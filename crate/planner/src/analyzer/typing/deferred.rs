//! The columns that a SELECT's expressions are waiting for.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Index;
use std::rc::Rc;

use headrace_columns::sort::SortOrder;
use headrace_columns::{DataType, Result, error};
use headrace_functions::aggregate::{BoundAggregate, WrittenAggregate};
use headrace_functions::{ColumnId, Expr};
use headrace_transforms::window::{Frame, WindowKind};

use super::Typer;
use crate::plan::{Node, Signature};

#[derive(Clone, PartialEq)]
pub enum Deferred {
    Aggregate(AggregateUse),
    /// `grouping(keys)`.
    Grouping(Vec<Expr>),
    Window(Box<WindowUse>),
    ArrayJoin(Expr),
    /// Like `arrayJoin`, but several go through their arrays side by side.
    Unnest(Expr),
    Correlated(CorrelatedUse),
    /// A column that sorts as `key` does under the locale's collation.
    Collated {
        key: Expr,
        locale: String,
        place: u32,
    },
    /// A call that is not deterministic. Those at different places in the text are different.
    Once {
        call: Expr,
        place: u32,
    },
}

#[derive(Clone)]
pub struct AggregateUse {
    pub text: String,
    pub call: WrittenAggregate,
    pub bound: BoundAggregate,
}

impl PartialEq for AggregateUse {
    fn eq(&self, other: &AggregateUse) -> bool {
        self.call == other.call
    }
}

#[derive(Clone)]
pub struct WindowUse {
    pub text: String,
    pub result_type: DataType,
    pub partition_by: Vec<Expr>,
    pub order_by: Vec<(Expr, SortOrder)>,
    pub frame: Frame,
    /// For a frame with computed bounds: its key, its start and its end.
    pub bounds: Vec<Expr>,
    pub kind: WindowKind,
    pub aggregate: Option<(String, Signature)>,
    pub args: Vec<Expr>,
}

impl WindowUse {
    pub fn has_order_of(&self, other: &WindowUse) -> bool {
        self.partition_by == other.partition_by && self.order_by == other.order_by
    }
}

impl PartialEq for WindowUse {
    fn eq(&self, other: &WindowUse) -> bool {
        (&self.text, &self.args, self.frame, &self.bounds) == (&other.text, &other.args, other.frame, &other.bounds)
            && self.has_order_of(other)
    }
}

#[derive(Clone)]
pub struct CorrelatedUse {
    /// The text of the subquery and of what is asked of it, and the outer columns that it reads.
    pub text: String,
    pub outer: Vec<ColumnId>,
    pub node: Rc<Node>,
    /// The value in the one row of a scalar subquery. `None` for EXISTS.
    pub value: Option<Expr>,
}

impl PartialEq for CorrelatedUse {
    fn eq(&self, other: &CorrelatedUse) -> bool {
        (&self.text, &self.outer) == (&other.text, &other.outer)
    }
}

impl Deferred {
    /// A hash for finding duplicates: equal deferred columns have equal fingerprints.
    fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        match self {
            Deferred::Aggregate(aggregate) => (&aggregate.call.parameters, &aggregate.call.args).hash(&mut hasher),
            Deferred::Grouping(keys) => keys.hash(&mut hasher),
            Deferred::Window(window) => window.text.hash(&mut hasher),
            Deferred::ArrayJoin(array) | Deferred::Unnest(array) => array.hash(&mut hasher),
            Deferred::Correlated(subquery) => subquery.text.hash(&mut hasher),
            Deferred::Once { call, place } | Deferred::Collated { key: call, place, .. } => {
                (call, place).hash(&mut hasher)
            }
        }
        hasher.finish()
    }
}

#[derive(Default)]
pub struct OfSelect {
    /// In the order in which they came up.
    ids: Vec<ColumnId>,
    /// It may still list some that have been withdrawn.
    by_fingerprint: HashMap<u64, Vec<ColumnId>>,
}

pub struct Deferrals {
    all: HashMap<ColumnId, Deferred>,
    /// One for each open scope.
    selects: Vec<OfSelect>,
}

impl Deferrals {
    pub(super) fn new() -> Deferrals {
        Deferrals { all: HashMap::new(), selects: vec![OfSelect::default()] }
    }

    pub fn get(&self, id: ColumnId) -> Option<&Deferred> {
        self.all.get(&id)
    }

    /// The deferred columns of the SELECT that is being analyzed.
    pub fn of_select(&self) -> &[ColumnId] {
        self.selects.last().map_or(&[], |select| &select.ids)
    }

    /// Forgets all but the first `count` deferred columns of this SELECT.
    pub fn withdraw_after(&mut self, count: usize) {
        self.selects.last_mut().into_iter().for_each(|select| select.ids.truncate(count));
    }

    pub(super) fn enter_select(&mut self) {
        self.selects.push(OfSelect::default());
    }

    /// To the query around it, what a SELECT has deferred is a column like any other.
    pub(super) fn leave_select(&mut self) {
        self.selects.pop().into_iter().flat_map(|select| select.ids).for_each(|id| _ = self.all.remove(&id));
    }

    pub(super) fn return_to(&mut self, scope: usize) -> Vec<OfSelect> {
        self.selects.split_off(scope + 1)
    }

    pub(super) fn resume(&mut self, inner: Vec<OfSelect>) {
        self.selects.extend(inner);
    }

    fn find_or_add(&mut self, deferred: Deferred, new_column: impl FnOnce(&Deferred) -> ColumnId) -> ColumnId {
        let select = self.selects.last_mut().expect("the root scope is never left");
        let alike = select.by_fingerprint.entry(deferred.fingerprint()).or_default();
        let known = alike.iter().copied().find(|id| select.ids.binary_search(id).is_ok() && self.all[id] == deferred);
        known.unwrap_or_else(|| {
            let id = new_column(&deferred);
            alike.push(id);
            select.ids.push(id);
            self.all.insert(id, deferred);
            id
        })
    }
}

impl Index<ColumnId> for Deferrals {
    type Output = Deferred;

    fn index(&self, id: ColumnId) -> &Deferred {
        &self.all[&id]
    }
}

impl Typer<'_> {
    pub(super) fn defer(&mut self, deferred: Deferred) -> Expr {
        let columns = &mut self.columns;
        let id = self.deferred.find_or_add(deferred, |deferred| match deferred {
            Deferred::Aggregate(aggregate) => columns.add(aggregate.text.clone(), &aggregate.bound.result_type),
            Deferred::Grouping(_) => columns.add("grouping".into(), &DataType::UInt64),
            Deferred::Window(window) => columns.add(window.text.clone(), &window.result_type),
            Deferred::ArrayJoin(array) | Deferred::Unnest(array) => columns.add_element_of(array),
            Deferred::Correlated(subquery) => {
                columns.add("subquery".into(), subquery.value.as_ref().map_or(&DataType::UInt8, Expr::data_type))
            }
            Deferred::Once { call, .. } => columns.add_for(call),
            Deferred::Collated { key, .. } => columns.add("collated".into(), &with_ranks(&key.data_type().plain())),
        });
        self.columns.input(id)
    }

    /// Whether the column is an enclosing query's, for a dependent join to supply.
    pub fn is_outer(&self, id: ColumnId) -> bool {
        id < self.scope().first_column
            || (self.deferred.get(id).is_some() && self.deferred.of_select().binary_search(&id).is_err())
    }

    /// For an expression that stands outside any query, where no step can be added.
    pub fn inline_deferred(&self, expr: &Expr) -> Result<Expr> {
        self.inline_deferred_except(expr, &|_| false)
    }

    pub fn inline_deferred_except(&self, expr: &Expr, stays: &dyn Fn(ColumnId) -> bool) -> Result<Expr> {
        let mut failure = None;
        let inlined = expr.replace(&mut |part| {
            let id = part.as_input().filter(|&id| !self.is_outer(id) && !stays(id))?;
            let inner = match self.deferred.get(id)? {
                Deferred::Once { call, .. } => self.inline_deferred_except(call, stays),
                _ => Err(error!(ILLEGAL_AGGREGATION, "{} cannot be used here", self.columns.name(id))),
            };
            inner.map_err(|error| failure = Some(error)).ok()
        });
        failure.map_or(Ok(inlined), Err)
    }
}

fn with_ranks(data_type: &DataType) -> DataType {
    if *data_type == DataType::String { DataType::UInt32 } else { data_type.map_children(&with_ranks) }
}
