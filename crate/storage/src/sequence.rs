//! Sequences: counters that `nextval` advances. A failed statement or a ROLLBACK does not take a number back.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use headrace_columns::{Column, DataType, Result, bail};
use headrace_functions::Expr;
use headrace_functions::framework::Kernel;
use headrace_pipeline::lock;

/// Clones share the counter.
#[derive(Clone)]
pub struct Sequence {
    pub start: i64,
    pub increment: i64,
    pub min: i64,
    pub max: i64,
    pub cycles: bool,
    /// Made for a SERIAL or an identity column, and dropped with it.
    pub is_owned: bool,
    /// The last number that was given out.
    pub last: Arc<Mutex<Option<i64>>>,
}

impl PartialEq for Sequence {
    fn eq(&self, other: &Sequence) -> bool {
        Arc::ptr_eq(&self.last, &other.last)
    }
}

impl Sequence {
    fn next(&self, name: &str) -> Result<i64> {
        let mut last = lock(&self.last);
        let next = last.map_or(Some(self.start), |last| last.checked_add(self.increment));
        let next = match next.filter(|next| (self.min..=self.max).contains(next)) {
            Some(next) => next,
            None if !self.cycles => bail!(LIMIT_EXCEEDED, "The sequence {name} has no more numbers"),
            None if self.increment > 0 => self.min,
            None => self.max,
        };
        Ok(*last.insert(next))
    }

    /// `nextval(name)`: a new number for each row.
    /// Even DESCRIBE may run it, in a table function's argument, so it heeds `readonly` by itself.
    pub fn next_value(&self, name: &str, is_read_only: bool) -> Result<Expr> {
        let sequence = self.clone();
        let owned_name = name.to_owned();
        let numbers = move |_: &[Column], rows: usize| {
            if is_read_only {
                bail!(READONLY, "The sequence {owned_name} cannot advance while the setting readonly is on");
            }
            Ok((0..rows).map(|_| sequence.next(&owned_name)).collect::<Result<Vec<i64>>>()?.into())
        };
        // Equal calls would be computed once, so each gets an argument of its own.
        static CALLS: AtomicU64 = AtomicU64::new(0);
        Expr::call(
            "nextval",
            vec![Expr::string(name), Expr::number(CALLS.fetch_add(1, Relaxed))],
            DataType::Int64,
            Kernel::new(numbers).nondeterministic(),
        )
    }

    /// `currval(name)`: the last number given out before the statement.
    pub fn current_value(&self, name: &str) -> Result<Expr> {
        let Some(last) = *lock(&self.last) else { bail!(BAD_ARGUMENTS, "The sequence {name} has given no number yet") };
        Ok(Expr::from_column(&vec![last].into(), DataType::Int64))
    }
}
