//! The kinds of step. They are plain data: what changes while a query runs is made with its pipeline.

use std::sync::Arc;

use headrace_columns::Column;
use headrace_columns::sort::{SortKey, SortOrder};
use headrace_functions::aggregate::{BoundAggregate, WrittenAggregate};
use headrace_functions::{ColumnId, Expr, SubqueryId};
use headrace_storage::{Direction, Table};
use headrace_transforms::RowCount;
use headrace_transforms::join::Matches;
use headrace_transforms::window::{Frame, WindowKind};

pub(crate) type OrderKey = (ColumnId, SortOrder);

/// Pairs a step with a read below it, to which it passes what it learns while it runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Link(pub u32);

#[derive(Clone, Default)]
pub(crate) enum Step {
    /// No rows.
    #[default]
    Nothing,
    Read(Box<Read>),
    /// An expression for each of the node's outputs.
    Expression(Vec<Expr>),
    Filter(Vec<Expr>),
    Aggregating(Aggregating),
    Totals(Totals),
    Distinct {
        keys: Vec<ColumnId>,
        limit: Option<u64>,
    },
    Sorting(Sorting),
    Window(Window),
    Filling(Box<Filling>),
    Limit(Limit),
    TailLimit {
        limit: RowCount,
        offset: RowCount,
        ties: Option<Vec<OrderKey>>,
    },
    LimitBy {
        keys: Vec<ColumnId>,
        limit: Limit,
    },
    ArrayJoin {
        /// Each column of elements, with its array.
        arrays: Vec<(ColumnId, ColumnId)>,
        is_left: bool,
    },
    RowNumber(ColumnId),
    /// Adds `ranks`, which sort as the strings of `key` do in a language.
    Collating {
        ranks: ColumnId,
        key: ColumnId,
        locale: String,
    },
    Join(Join),
    /// A join whose right side reads the row on its left. The optimizer makes plain joins of it.
    DependentJoin(Join),
    /// For each child, what it gives for each of the node's outputs.
    Union(Vec<Vec<Expr>>),
    /// The children's outputs match by position, and the node's are those of the first.
    IntersectOrExcept {
        intersects: bool,
    },
    /// The rows of the first child, and then those of the second for the rows of the round before, until there are none.
    /// Outputs match by position.
    Recursive(Recursive),
}

#[derive(Clone)]
pub(crate) struct Recursive {
    pub name: String,
    /// The id under which the second child reads the previous round's rows, and the ids of their columns.
    pub working_table: SubqueryId,
    pub columns: Vec<ColumnId>,
    /// Whether a row that has come once is dropped.
    pub is_distinct: bool,
    pub max_rounds: u64,
}

#[derive(Clone)]
pub(crate) enum Source {
    Table(Arc<dyn Table>),
    /// What a SELECT without FROM reads.
    OneRow,
    /// The rows of a subplan, or of a recursion's last round, and which of its columns each of the read's is.
    Shared {
        id: SubqueryId,
        columns: Vec<ColumnId>,
    },
}

#[derive(Clone)]
pub(crate) struct Read {
    pub source: Source,
    pub name: String,
    /// The id of each column of the table.
    pub ids: Vec<ColumnId>,
    pub filters: Vec<Expr>,
    pub in_order: Option<Direction>,
    /// A sort with a limit will drop the rows whose key lies beyond its boundary.
    pub top: Option<(SortKey, Link)>,
    /// A join will drop the rows whose column has none of its keys.
    pub key_filters: Vec<(usize, Link)>,
    pub limit: Option<u64>,
}

impl Read {
    pub fn position(&self, id: ColumnId) -> Option<usize> {
        self.ids.iter().position(|&candidate| candidate == id)
    }

    pub fn table(&self) -> Option<&Arc<dyn Table>> {
        if let Source::Table(table) = &self.source { Some(table) } else { None }
    }
}

#[derive(Clone)]
pub(crate) struct Aggregate {
    pub id: ColumnId,
    pub name: String,
    pub bound: BoundAggregate,
    /// The column of serialized states, where totals need one.
    pub state: Option<ColumnId>,
    pub signature: Signature,
}

/// What a call of an aggregate says besides its name and its arguments. Only an exported plan needs it.
#[derive(Clone, Default)]
pub(crate) struct Signature {
    pub parameters: Vec<Expr>,
    /// The directions of the aggregate's own ORDER BY, whose keys are the last arguments.
    pub orders: Vec<SortOrder>,
}

impl Signature {
    pub fn of(call: &WrittenAggregate) -> Signature {
        Signature { parameters: call.parameters.clone(), orders: call.order_by.iter().map(|key| key.1).collect() }
    }
}

#[derive(Clone)]
pub(crate) struct GroupingSets {
    pub number: ColumnId,
    /// The positions of each set's keys.
    pub sets: Vec<Vec<usize>>,
    /// Whether a set of no keys gives a row for no rows. It does in GROUPING SETS, and not in ROLLUP or CUBE.
    pub totals_nothing: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Aggregating {
    pub keys: Vec<(ColumnId, Expr)>,
    pub aggregates: Vec<Aggregate>,
    pub sets: Option<GroupingSets>,
    pub phase: Phase,
    /// Whether, without keys and in a correlated subquery, it has a row even for an outer row that nothing matches. In
    /// standard SQL it has, and in ClickHouse it has not.
    pub answers_every_outer_row: bool,
    pub top: Option<TopAggregate>,
}

/// A sort with a limit will drop the groups in which this aggregate lies beyond its boundary.
#[derive(Clone, Copy)]
pub(crate) struct TopAggregate {
    pub id: ColumnId,
    pub order: SortOrder,
    pub keeps_ties: bool,
    pub link: Link,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Phase {
    #[default]
    Whole,
    /// Aggregates some of the rows, for a later step to merge. An empty input gives no row.
    Partial,
    Final,
}

impl Aggregating {
    pub fn outputs(&self) -> Vec<ColumnId> {
        let keys = self.keys.iter().map(|key| key.0).chain(self.sets.as_ref().map(|sets| sets.number));
        keys.chain(self.aggregates.iter().flat_map(|aggregate| [aggregate.id].into_iter().chain(aggregate.state)))
            .collect()
    }
}

#[derive(Clone)]
pub(crate) struct Totals {
    pub aggregates: Vec<Aggregate>,
    pub set_number: Option<ColumnId>,
    /// Keys that only `group_by_use_nulls` made nullable. ClickHouse's totals have zero in them, not NULL.
    pub zero_keys: Vec<ColumnId>,
}

impl Totals {
    pub fn of(step: &Aggregating) -> Totals {
        Totals {
            aggregates: step.aggregates.clone(),
            set_number: step.sets.as_ref().map(|sets| sets.number),
            zero_keys: Vec::new(),
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Sorting {
    pub keys: Vec<OrderKey>,
    pub limit: Option<u64>,
    /// For each value of this many of the keys, only that many rows are needed.
    pub limit_by: Option<(usize, u64)>,
    /// Each stream comes sorted by this many of the keys.
    pub sorted_prefix: usize,
    pub boundary: Option<Link>,
}

#[derive(Clone)]
pub(crate) struct WindowCall {
    pub id: ColumnId,
    pub kind: WindowKind,
    /// If it is an aggregate: its name and signature.
    pub aggregate: Option<(String, Signature)>,
    pub args: Vec<ColumnId>,
    pub frame: Frame,
    /// For a frame with computed bounds: its key, its start and its end.
    pub bounds: Vec<ColumnId>,
}

/// Its input is sorted.
#[derive(Clone)]
pub(crate) struct Window {
    pub partition_by: Vec<ColumnId>,
    pub order_by: Vec<OrderKey>,
    pub calls: Vec<WindowCall>,
}

impl Window {
    /// The order that its input must have.
    pub fn sort_keys(&self) -> Vec<OrderKey> {
        self.partition_by.iter().map(|&id| (id, SortOrder::ASCENDING)).chain(self.order_by.iter().copied()).collect()
    }
}

#[derive(Clone)]
pub(crate) struct FilledKey {
    pub key: OrderKey,
    pub from: Option<Column>,
    pub to: Option<Column>,
    /// Both are expressions of the key.
    pub step: Expr,
    pub staleness: Option<Expr>,
    pub hits_every_value: bool,
}

#[derive(Clone)]
pub(crate) struct Filling {
    pub prefix: Vec<OrderKey>,
    pub keys: Vec<FilledKey>,
    pub interpolation: Vec<(ColumnId, Expr)>,
}

#[derive(Clone, Default)]
pub(crate) struct Limit {
    pub rows: u64,
    pub offset: u64,
    pub ties: Option<Vec<OrderKey>>,
}

impl Limit {
    pub fn of(rows: u64) -> Limit {
        Limit { rows, ..Limit::default() }
    }
}

#[derive(Clone)]
pub(crate) struct Join {
    pub conditions: Vec<Expr>,
    pub matches: Matches,
    pub keeps_unmatched_left: bool,
    pub keeps_unmatched_right: bool,
    /// The one inequality among the conditions picks the closest row.
    pub is_asof: bool,
    /// Whether its rows must come in the order of the left side, as those of PASTE JOIN do.
    pub keeps_order: bool,
    /// For EXISTS: the only column of the right side that is used. It is 1, and so tells which rows have matched.
    pub mark: Option<ColumnId>,
    /// The columns of the right side whose values are passed to a scan on the left, as key filters.
    pub key_filters: Vec<(ColumnId, Link)>,
}

impl Join {
    pub fn inner(conditions: Vec<Expr>) -> Join {
        let matches = Matches::All;
        Join {
            conditions,
            matches,
            keeps_unmatched_left: false,
            keeps_unmatched_right: false,
            is_asof: false,
            keeps_order: false,
            mark: None,
            key_filters: Vec::new(),
        }
    }

    pub fn left(conditions: Vec<Expr>) -> Join {
        Join { keeps_unmatched_left: true, ..Join::inner(conditions) }
    }

    /// Whether dropping rows of a side before the join is the same as dropping the rows that they make after it. It is
    /// not where the other side fills the gap, or where a row's fate depends on the other rows of its side.
    pub fn lets_filters_through(&self, side: usize) -> bool {
        match side {
            0 => !self.keeps_unmatched_right && !matches!(self.matches, Matches::OnePerRight | Matches::OnePerKey),
            _ => {
                !self.keeps_unmatched_left
                    && !self.is_asof
                    && matches!(self.matches, Matches::All | Matches::OnePerRight | Matches::None)
            }
        }
    }

    pub fn is_inner(&self) -> bool {
        let keeps_unmatched = self.keeps_unmatched_left || self.keeps_unmatched_right;
        self.matches == Matches::All && !keeps_unmatched && !self.is_asof && !self.keeps_order
    }
}
