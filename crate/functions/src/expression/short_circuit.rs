//! Which rows still need the next argument of `if`, `and` or `or`.

use headrace_columns::{Column, selected_rows};

use crate::framework::ShortCircuit;

pub(super) struct ActiveRows {
    rule: ShortCircuit,
    /// The rows whose result is not decided yet.
    open: Vec<u8>,
    /// After a condition of `if`: the rows that take its branch.
    branch: Option<Vec<u8>>,
}

impl ActiveRows {
    pub fn new(rule: ShortCircuit, rows: usize) -> ActiveRows {
        ActiveRows { rule, open: vec![1; rows], branch: None }
    }

    pub fn rows(&self) -> Vec<u32> {
        selected_rows(self.branch.as_ref().unwrap_or(&self.open))
    }

    /// Takes in the value of one argument, and moves on to the next.
    pub fn advance(&mut self, arg: &Column) {
        if self.branch.take().is_some() {
            return;
        }
        let is_true = arg.to_mask();
        if self.rule == ShortCircuit::If {
            self.branch = Some(self.open.iter().zip(is_true.iter()).map(|(open, is_true)| open & is_true).collect());
        }
        if self.rule != ShortCircuit::And {
            return self.open.iter_mut().zip(is_true.iter()).for_each(|(open, is_true)| *open &= !is_true);
        }
        // NULL AND x is still open: it is false if x is.
        let arg = arg.without_const();
        let nulls = arg.split_nulls().1.unwrap_or(&is_true);
        self.open
            .iter_mut()
            .zip(is_true.iter().zip(nulls.iter()))
            .for_each(|(open, (is_true, null))| *open &= is_true | null);
    }
}
