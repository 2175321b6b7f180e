//! From the min/max of a column in each granule to those of a monotonic expression of it.

use std::cmp::Ordering;

use headrace_columns::Column;
use headrace_columns::sort::compare_rows;
use headrace_functions::{ColumnId, Expr, ExpressionActions, Monotonic};

/// What is known of one column or expression in each granule.
pub(super) struct Ranges {
    /// The least value of each granule, then the greatest of each. NULL and NaN are left out where there are others.
    pub ends: Column,
    /// 1 where the ends say nothing.
    pub is_unknown: Vec<u8>,
    /// 1 where there may be a NaN.
    pub has_nan: Vec<u8>,
}

fn is_float(column: &Column) -> bool {
    matches!(column.split_nulls().0, Column::Number(numbers) if numbers.kind().is_float())
}

impl Ranges {
    /// Without `has_nan`, any granule of floats may have one.
    pub fn new(min_max: &[Column; 2], has_nan: Option<&[u8]>) -> Ranges {
        let ends = Column::concat(min_max).flat();
        let granules = min_max[0].len();
        let has_nan = has_nan.map_or_else(|| vec![is_float(&ends).into(); granules], <[u8]>::to_vec);
        Ranges { ends, is_unknown: vec![0; granules], has_nan }
    }

    pub fn granules(&self) -> usize {
        self.is_unknown.len()
    }

    /// Whether the granule has nothing but NULL and NaN.
    pub fn is_empty(&self, granule: usize) -> bool {
        self.ends.is_null_at(granule)
            || is_float(&self.ends) && self.ends.value(granule).as_f64().is_some_and(f64::is_nan)
    }

    fn through(mut self, call: &mut MonotonicCall) -> Option<Ranges> {
        let granules = self.granules();
        // If it fails here it may yet not fail on the rows that other conditions leave.
        let results = call.actions.run(std::slice::from_ref(&self.ends), 2 * granules).ok()?.remove(0).flat();
        let mut order: Vec<u32> = (0..2 * granules as u32).collect();
        for granule in 0..granules {
            let other = granules + granule;
            let is_lost = self.has_nan[granule] == 1 && !is_float(&results);
            let holds = || {
                call.monotonic.holds_between(self.ends.split_nulls().0, granule, other)
                    && !results.is_null_at(granule)
                    && !results.is_null_at(other)
            };
            self.is_unknown[granule] |= u8::from(is_lost || !self.is_empty(granule) && !holds());
            if compare_rows(&results, granule, &results, other, Ordering::Greater).is_gt() {
                order.swap(granule, other);
            }
        }
        Some(Ranges { ends: results.take(&order).flat(), ..self })
    }
}

/// A call with one argument that is not constant, which is its only input.
pub(super) fn on_input(call: &Expr) -> Option<ExpressionActions> {
    let subject = call.children().iter().find(|arg| !arg.is_constant())?;
    let input = Expr::input(ColumnId(0), subject.data_type().clone());
    let call = call.replace(&mut |part| (part == subject).then(|| input.clone()));
    ExpressionActions::new(&[ColumnId(0)], &[call]).ok()
}

struct MonotonicCall {
    actions: ExpressionActions,
    monotonic: Monotonic,
}

/// A column, and the monotonic functions that are applied to it in turn.
pub(super) struct Chain {
    pub column: usize,
    calls: Vec<MonotonicCall>,
}

impl Chain {
    pub fn of(expr: &Expr) -> Option<Chain> {
        if let Some(column) = expr.as_input() {
            return Some(Chain { column: column.0 as usize, calls: Vec::new() });
        }
        let monotonic = expr.monotonic()?.clone();
        let mut chain = Chain::of(&expr.children()[monotonic.subject])?;
        chain.calls.push(MonotonicCall { actions: on_input(expr)?, monotonic });
        Some(chain)
    }

    pub fn apply(&mut self, column: Ranges) -> Option<Ranges> {
        self.calls.iter_mut().try_fold(column, Ranges::through)
    }
}
