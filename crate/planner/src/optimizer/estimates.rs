//! Guesses at how many rows a step gives, from the distinct counts and the min/max of its tables' columns.

use std::collections::HashMap;

use headrace_columns::{Column, DataType};
use headrace_functions::{ColumnId, Expr, ExprKind, FunctionContext, Role, SubqueryId, cast};
use headrace_transforms::join::Matches;

use crate::plan::{Comparison, Join, Node, Read, Relation, Source, Step, alternatives};

/// The share of rows that pass a condition of which nothing is known.
const UNKNOWN_SHARE: f64 = 0.45;

#[derive(Clone, Copy)]
pub(super) struct ColumnEstimate {
    /// The distinct values in its table, and that table's rows, before any filter.
    pub domain: f64,
    pub table_rows: f64,
    /// The distinct values that are left.
    pub distinct: f64,
    range: Option<[f64; 2]>,
}

#[derive(Clone, Default)]
pub(super) struct Estimate {
    pub rows: f64,
    columns: HashMap<ColumnId, ColumnEstimate>,
}

impl Estimate {
    /// The estimate for an expression. A function of one column is assumed to have that column's statistics.
    pub fn of(&self, expr: &Expr) -> ColumnEstimate {
        let known = match expr.inputs()[..] {
            [] => Some(ColumnEstimate { domain: 1.0, table_rows: self.rows, distinct: 1.0, range: None }),
            [only] => self.columns.get(&only).copied(),
            _ => None,
        };
        let column = known.unwrap_or(ColumnEstimate {
            domain: self.rows,
            table_rows: self.rows,
            distinct: self.rows,
            range: None,
        });
        ColumnEstimate {
            distinct: column.distinct.min(self.rows),
            range: if is_column(expr) { column.range } else { None },
            ..column
        }
    }

    /// How many groups these keys make. The columns of one table have no more combinations than it has rows.
    pub fn groups<'a>(&self, keys: impl Iterator<Item = &'a Expr>) -> f64 {
        let mut by_table: Vec<(f64, f64)> = Vec::new();
        for column in keys.map(|key| self.of(key)) {
            match by_table.iter_mut().find(|(rows, _)| *rows == column.table_rows) {
                Some((rows, groups)) => *groups = (*groups * column.distinct).min(*rows),
                None => by_table.push((column.table_rows, column.distinct)),
            }
        }
        by_table.iter().map(|(_, groups)| groups).product::<f64>().clamp(1.0, self.rows.max(1.0))
    }

    fn with_rows(mut self, rows: f64) -> Estimate {
        self.rows = rows.clamp(1.0, 1e30);
        self.columns.values_mut().for_each(|column| column.distinct = column.distinct.min(self.rows));
        self
    }

    /// The rows of a join of the two.
    pub fn joined(mut self, other: Estimate, rows: f64) -> Estimate {
        self.columns.extend(other.columns);
        self.with_rows(rows)
    }
}

/// Whether it is a column, perhaps cast to a wider number.
fn is_column(expr: &Expr) -> bool {
    let is_plain = |number: &Expr| number.data_type().base().is_native_number();
    match expr.children() {
        [] => true,
        [inner] => {
            expr.is_cheap() && expr.role() == Some(Role::Cast) && is_plain(expr) && is_plain(inner) && is_column(inner)
        }
        _ => false,
    }
}

/// The share of all pairs that meet the conditions.
///
/// A key is taken to refer to the side whose table has fewer of its values. That side may yet have rows that nothing
/// refers to, as a calendar has, so no row is expected to find more matches than the other side has for each value.
pub(super) fn join_selectivity(sides: [(&Estimate, &[ColumnId]); 2], conditions: &[Expr]) -> f64 {
    let [(left, left_ids), (right, right_ids)] = sides;
    let mut values = 1.0;
    let mut most_values = 1.0f64;
    let mut rest = 1.0;
    for condition in conditions {
        if let Some(key) = Comparison::across(condition, left_ids, right_ids).filter(Comparison::is_equality) {
            let (a, b) = (left.of(key.left), right.of(key.right));
            let of_key = a.domain.min(b.domain).max(a.distinct).max(b.distinct).max(1.0);
            values *= of_key;
            most_values = most_values.max(a.table_rows.min(b.table_rows)).max(of_key);
        } else if let parts @ [_, _, ..] = &alternatives(condition)[..] {
            rest *= parts.iter().map(|part| join_selectivity(sides, part)).sum::<f64>().min(0.5);
        } else {
            rest *= 0.5;
        }
    }
    rest / most_values.min(values)
}

pub(super) struct Estimator {
    functions: FunctionContext,
    subplans: HashMap<SubqueryId, Estimate>,
}

impl Estimator {
    pub fn new(functions: &FunctionContext) -> Estimator {
        Estimator { functions: functions.clone(), subplans: HashMap::new() }
    }

    /// Stores a subplan's estimate, for the trees that read the subplan.
    pub fn remember(&mut self, id: Option<SubqueryId>, estimate: Estimate) {
        self.subplans.extend(id.map(|id| (id, estimate)));
    }

    /// Estimates a step from the estimates of its children.
    pub fn step(&self, node: &Node, mut inputs: Vec<Estimate>) -> Estimate {
        let total: f64 = inputs.iter().map(|input| input.rows).sum();
        let computed = |input: &Estimate, exprs: &[Expr]| {
            let columns = node.outputs.iter().zip(exprs).map(|(&id, expr)| (id, input.of(expr))).collect();
            Estimate { rows: input.rows, columns }
        };
        match &node.step {
            Step::Nothing => Estimate::default().with_rows(1.0),
            Step::Read(read) => self.filtered(self.read(read, node), &read.filters),
            Step::Filter(conditions) => self.filtered(inputs.remove(0), conditions),
            Step::Expression(exprs) => computed(&inputs[0], exprs),
            Step::Union(arms) => {
                let largest = (0..arms.len()).max_by(|&a, &b| inputs[a].rows.total_cmp(&inputs[b].rows)).unwrap_or(0);
                let mut united = computed(&inputs[largest], &arms[largest]);
                for (id, column) in arms.iter().zip(&inputs).flat_map(|(exprs, input)| computed(input, exprs).columns) {
                    if column.domain == 1.0
                        && let Some(all) = united.columns.get_mut(&id)
                    {
                        (all.domain, all.distinct) =
                            (all.domain.max(arms.len() as f64), all.distinct.max(arms.len() as f64));
                    }
                }
                united.with_rows(total)
            }
            Step::Aggregating(step) => {
                let groups = inputs[0].groups(step.keys.iter().map(|(_, key)| key));
                let columns = step.keys.iter().map(|(id, key)| (*id, inputs[0].of(key))).collect();
                Estimate { rows: groups, columns }.with_rows(if step.sets.is_some() { 2.0 * groups } else { groups })
            }
            Step::Distinct { keys, .. } => {
                let keys: Vec<Expr> = keys.iter().map(|&id| Expr::input(id, DataType::Nothing)).collect();
                let groups = inputs[0].groups(keys.iter());
                inputs.remove(0).with_rows(groups)
            }
            Step::Limit(limit) => inputs.remove(0).with_rows(total.min(limit.rows as f64)),
            Step::Join(join) | Step::DependentJoin(join) => {
                let (right, left) = (inputs.remove(1), inputs.remove(0));
                let rows = join_rows(join, [(&left, &node.children[0].outputs), (&right, &node.children[1].outputs)]);
                left.joined(right, rows)
            }
            Step::Recursive(_) => Estimate::default().with_rows(10.0 * total),
            Step::ArrayJoin { .. } => inputs.remove(0).with_rows(4.0 * total),
            Step::Totals(_)
            | Step::Sorting(_)
            | Step::Window(_)
            | Step::Filling(_)
            | Step::TailLimit { .. }
            | Step::LimitBy { .. }
            | Step::Collating { .. }
            | Step::RowNumber(_)
            | Step::IntersectOrExcept { .. } => inputs.remove(0),
        }
    }

    pub fn tree(&self, node: &Node) -> Estimate {
        self.step(node, node.children.iter().map(|child| self.tree(child)).collect())
    }

    fn read(&self, read: &Read, node: &Node) -> Estimate {
        match &read.source {
            Source::OneRow => Estimate::default().with_rows(1.0),
            Source::Shared { id, columns } => {
                let Some(subplan) = self.subplans.get(id) else { return Estimate::default().with_rows(100.0) };
                let known =
                    read.ids.iter().zip(columns).filter_map(|(&id, source)| Some((id, *subplan.columns.get(source)?)));
                Estimate { rows: subplan.rows, columns: known.collect() }
            }
            Source::Table(table) => {
                let rows = (table.estimated_rows() as f64).max(1.0);
                let of_column = |id: ColumnId| {
                    let position = read.position(id)?;
                    let domain = table.distinct_bound(position).map_or(rows, |bound| (bound as f64).clamp(1.0, rows));
                    Some((
                        id,
                        ColumnEstimate {
                            domain,
                            table_rows: rows,
                            distinct: domain,
                            range: table.value_range(position),
                        },
                    ))
                };
                let ids = node.outputs.iter().copied().chain(read.filters.iter().flat_map(Expr::inputs));
                Estimate { rows, columns: ids.filter_map(of_column).collect() }
            }
        }
    }

    fn filtered(&self, mut input: Estimate, conditions: &[Expr]) -> Estimate {
        let shares = self.shares(&input, conditions);
        let rows = input.rows * shares.iter().map(|(_, share)| share).product::<f64>();
        for (id, share) in shares {
            if let Some(column) = id.and_then(|id| input.columns.get_mut(&id)) {
                column.distinct = (column.distinct * share).max(1.0);
            }
        }
        input.with_rows(rows)
    }

    /// The share of rows that each condition leaves, with its column if it has only one. The bounds on a column count
    /// together, as one range.
    fn shares(&self, input: &Estimate, conditions: &[Expr]) -> Vec<(Option<ColumnId>, f64)> {
        let mut shares = Vec::new();
        let mut ranges = Vec::<(ColumnId, f64, [f64; 2])>::new();
        for condition in conditions {
            let only = if let [only] = condition.inputs()[..] { Some(only) } else { None };
            let Some((id, (below, is_upper))) = only.zip(self.bound(input, condition)) else {
                shares.push((only, self.share(input, condition)));
                continue;
            };
            let place = ranges.iter().position(|&(known, ..)| known == id).unwrap_or_else(|| {
                ranges.push((id, 1.0 / input.of(condition).domain, [0.0, 1.0]));
                ranges.len() - 1
            });
            let [from, to] = &mut ranges[place].2;
            if is_upper { *to = to.min(below) } else { *from = from.max(below) }
        }
        shares.extend(
            ranges
                .into_iter()
                .map(|(id, one_value, [from, to])| (Some(id), ((to - from).max(0.0) + one_value).min(1.0))),
        );
        shares
    }

    /// For `column < constant` and its like: the share of the column's range below the constant, and whether rows
    /// must lie below it.
    fn bound(&self, input: &Estimate, condition: &Expr) -> Option<(f64, bool)> {
        let Comparison { left, relation: Relation::Unequal { left_is_less, .. }, right } =
            Comparison::with_constant(condition)?
        else {
            return None;
        };
        let [least, greatest] = input.of(left).range?;
        let is_comparable =
            right.data_type().base() == left.data_type().base() || left.data_type().base().is_native_number();
        let alike = if is_comparable && right.data_type().base().as_decimal().is_none() {
            right.clone()
        } else {
            cast(right, left.data_type(), &self.functions).ok()?
        };
        let share = (alike.constant_value()?.as_f64()? - least) / (greatest - least);
        (!share.is_nan()).then_some((share.clamp(0.0, 1.0), left_is_less))
    }

    fn share(&self, input: &Estimate, condition: &Expr) -> f64 {
        let (Some(role), args) = (condition.role(), condition.children()) else { return UNKNOWN_SHARE };
        if let Some(comparison) = Comparison::of(condition).filter(Comparison::is_equality) {
            return 1.0 / input.of(comparison.left).domain.max(input.of(comparison.right).domain).max(1.0);
        }
        let of_parts = |parts: &[Expr]| self.shares(input, parts).iter().map(|(_, share)| share).product::<f64>();
        match role {
            Role::Conjunction | Role::Disjunction => {
                alternatives(condition).iter().map(|parts| of_parts(parts)).sum::<f64>().min(1.0)
            }
            Role::Membership { is_negated: false } => (self.members(&args[1]) / input.of(&args[0]).domain).min(1.0),
            Role::PatternTest { is_negated: false } | Role::NullTest { is_negated: false } => 0.1,
            Role::Comparison(headrace_functions::Relation::NotEqual)
            | Role::PatternTest { .. }
            | Role::Membership { .. }
            | Role::NullTest { .. }
            | Role::Negation => 0.9,
            _ => UNKNOWN_SHARE,
        }
    }

    fn members(&self, set: &Expr) -> f64 {
        match (set.kind(), set.as_constant()) {
            (ExprKind::Subquery(id), _) => self.subplans.get(id).map_or(1.0, |subplan| subplan.rows),
            (_, Some(Column::Array(array))) => array.values.len() as f64,
            (_, Some(Column::Tuple(tuple))) => tuple.fields.len() as f64,
            _ => 1.0,
        }
    }
}

fn join_rows(join: &Join, sides: [(&Estimate, &[ColumnId]); 2]) -> f64 {
    let [left, right] = sides.map(|(side, _)| side.rows);
    let pairs = left * right * join_selectivity(sides, &join.conditions);
    let matched = match join.matches {
        Matches::All => pairs,
        Matches::OnePerRight => pairs.min(right),
        Matches::OnePerLeft | Matches::SinglePerLeft | Matches::OnePerKey => pairs.min(left),
        Matches::None => 0.0,
    };
    let kept = |is_kept: bool, rows: f64| if is_kept { rows } else { 0.0 };
    matched.max(kept(join.keeps_unmatched_left, left)).max(kept(join.keeps_unmatched_right, right))
}
