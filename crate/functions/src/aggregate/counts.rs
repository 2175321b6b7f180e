//! Counting the rows of each group.

use headrace_columns::{Column, Result, count_ones, has_ones};

use super::Groups;
use super::lanes::{has_few, sum_in_lanes};
use super::states::{Accumulator, Function};
use super::totals::add_all;

/// Counts rows, but for those where a first argument is NULL.
pub(super) fn count() -> Function {
    Count { if_true: false }.into_function()
}

/// Counts the rows where the argument is true.
pub(super) fn count_true() -> Function {
    Count { if_true: true }.into_function()
}

/// 0 for a group of no rows, and more for any other.
pub(super) fn has_rows() -> Function {
    HasRows.into_function()
}

struct HasRows;

impl Accumulator for HasRows {
    type State = u64;

    fn add(&self, flags: &mut [u64], groups: Groups<'_>, _: &[Column]) -> Result<()> {
        match groups {
            Groups::One { group, .. } => flags[group as usize] = 1,
            Groups::Many(groups) if flags.len() < groups.len() && !flags.contains(&0) => {}
            Groups::Many(groups) => groups.iter().for_each(|&group| flags[group as usize] = 1),
        }
        Ok(())
    }

    fn merge(&self, flag: &mut u64, later: u64) {
        *flag = later.max(*flag);
    }

    fn results(&self, flags: &[u64]) -> Result<Column> {
        Ok(flags.to_vec().into())
    }
}

struct Count {
    if_true: bool,
}

impl Accumulator for Count {
    type State = u64;

    fn add(&self, counts: &mut [u64], groups: Groups<'_>, args: &[Column]) -> Result<()> {
        let counted = match args.first() {
            Some(condition) if self.if_true => Some(condition.to_mask()),
            Some(value) => {
                let value = value.without_const();
                let nulls = value.split_nulls().1.filter(|nulls| has_ones(nulls));
                nulls.map(|nulls| nulls.iter().map(|null| null ^ 1).collect())
            }
            None => None,
        };
        match (counted, groups) {
            (Some(counted), Groups::One { group, .. }) => counts[group as usize] += count_ones(&counted) as u64,
            (Some(counted), Groups::Many(groups)) if has_few(counts.len(), groups) => {
                let added = sum_in_lanes(counts.len(), groups, &counted, i64::from);
                counts.iter_mut().zip(added).for_each(|(count, more)| *count += more as u64)
            }
            (Some(counted), _) => add_all(counts, groups, &counted, u64::from),
            (None, Groups::One { group, rows }) => counts[group as usize] += rows as u64,
            (None, Groups::Many(groups)) if has_few(counts.len(), groups) => {
                let added = sum_in_lanes(counts.len(), groups, groups, |_| 1);
                counts.iter_mut().zip(added).for_each(|(count, more)| *count += more as u64)
            }
            (None, Groups::Many(groups)) => groups.iter().for_each(|&group| counts[group as usize] += 1),
        }
        Ok(())
    }

    fn merge(&self, count: &mut u64, later: u64) {
        *count = count.wrapping_add(later);
    }

    fn results(&self, counts: &[u64]) -> Result<Column> {
        Ok(counts.to_vec().into())
    }
}
