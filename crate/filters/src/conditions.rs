//! Finding the rows that meet conditions. Each column is fetched only for the rows that earlier conditions have let
//! through.

use std::ops::Range;

use headrace_columns::{Buffer, Column, CompactSort, Result, count_ones, error, selected_rows};
use headrace_functions::{ColumnId, Expr, ExpressionActions};
use headrace_pipeline::BatchSizer;

/// While more than one row in this many is left, a cheap condition runs on all rows faster than they can be picked.
const DENSE: usize = 8;

/// Some rows of a block, in rising order.
pub enum Selection {
    All(usize),
    Rows(Vec<u32>),
}

impl Selection {
    pub fn len(&self) -> usize {
        match self {
            Selection::All(rows) => *rows,
            Selection::Rows(rows) => rows.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn pick(&self, column: &Column) -> Column {
        match self {
            Selection::All(_) => column.clone(),
            Selection::Rows(rows) => column.take(rows),
        }
    }

    fn slice(&self, places: Range<usize>) -> Selection {
        Selection::Rows(match self {
            Selection::All(_) => (places.start as u32..places.end as u32).collect(),
            Selection::Rows(rows) => rows[places].to_vec(),
        })
    }

    /// The mask has a byte for each selected row.
    pub fn narrow(&mut self, mask: &[u8]) {
        let mut kept = selected_rows(mask);
        if kept.len() < mask.len() {
            if let Selection::Rows(rows) = self {
                kept.iter_mut().for_each(|row| *row = rows[*row as usize]);
            }
            *self = Selection::Rows(kept);
        }
    }
}

#[derive(Clone)]
struct Condition {
    columns: Vec<usize>,
    actions: ExpressionActions,
    is_cheap: bool,
}

/// Conditions that must all hold. One that can fail sees only the rows that those before it let through.
#[derive(Clone, Default)]
pub struct Conditions {
    /// The cheap ones come first.
    list: Vec<Condition>,
    batch_sizer: BatchSizer,
}

/// A selection that [`Conditions::select_some`] has tested in part.
pub struct Remainder {
    selection: Selection,
    /// The selected rows that have passed other conditions.
    mask: Option<Buffer<u8>>,
    tested: usize,
    passed: Vec<u32>,
}

impl From<Selection> for Remainder {
    fn from(selection: Selection) -> Remainder {
        Remainder { selection, mask: None, tested: 0, passed: Vec::new() }
    }
}

impl Remainder {
    /// The mask has a byte for each row of the block: 1 if it is to be tested, or else 0.
    pub fn masked(selection: Selection, mask: Buffer<u8>) -> Remainder {
        let mask = selection.pick(&mask.into()).as_numbers().buffer();
        Remainder { mask: Some(mask), ..selection.into() }
    }
}

type Fetch<'a> = dyn Fn(usize, &Selection) -> Column + 'a;

impl Conditions {
    /// `inputs` names the columns by position.
    pub fn new(inputs: &[ColumnId], conditions: &[Expr]) -> Result<Conditions> {
        let position_of = |id: &ColumnId| {
            let found = inputs.iter().position(|input| input == id);
            found.ok_or_else(|| error!(LOGICAL_ERROR, "A condition reads the absent column {id:?}"))
        };
        let compile = |condition: &Expr| {
            let ids = condition.inputs();
            let columns = ids.iter().map(position_of).collect::<Result<_>>()?;
            let actions = ExpressionActions::new(&ids, std::slice::from_ref(condition))?;
            Ok(Condition { columns, actions, is_cheap: condition.is_cheap() })
        };
        let mut compiled: Vec<Condition> = conditions.iter().map(compile).collect::<Result<_>>()?;
        compiled.compact_sort_by_key(|condition| !condition.is_cheap);
        Ok(Conditions { list: compiled, batch_sizer: BatchSizer::default() })
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(crate) fn are_cheap(&self) -> bool {
        self.list.last().is_none_or(|condition| condition.is_cheap)
    }

    /// `fetch` gives the selected rows of the column at a position.
    pub fn select(&mut self, selection: Selection, fetch: &Fetch<'_>) -> Result<Selection> {
        select(&mut self.list, selection, None, fetch)
    }

    /// Tests as many rows as fit in one `work` call. Gives the rows that passed if it has tested all, or else the
    /// remainder to call it with again.
    pub fn select_some(&mut self, mut rest: Remainder, fetch: &Fetch<'_>) -> Result<Result<Selection, Remainder>> {
        if self.are_cheap() {
            return select(&mut self.list, rest.selection, rest.mask, fetch).map(Ok);
        }
        if let Some(mask) = rest.mask.take() {
            rest.selection.narrow(&mask);
        }
        if rest.selection.is_empty() {
            return Ok(Ok(rest.selection));
        }
        let all = rest.selection.len();
        let start = rest.tested;
        let mut test = |selection| select(&mut self.list, selection, None, fetch);
        let rows = self
            .batch_sizer
            .batch_rows(all - start, &mut |rows| test(rest.selection.slice(start..start + rows)).map(drop))?;
        if rows == all {
            return self.batch_sizer.timed(rows, || test(rest.selection)).map(Ok);
        }
        if let Selection::Rows(passed) =
            self.batch_sizer.timed(rows, || test(rest.selection.slice(start..start + rows)))?
        {
            rest.passed.extend(passed);
        }
        rest.tested += rows;
        Ok(if rest.tested == all { Ok(Selection::Rows(rest.passed)) } else { Err(rest) })
    }
}

fn select(
    conditions: &mut [Condition],
    mut selection: Selection,
    mut pending: Option<Buffer<u8>>,
    fetch: &Fetch<'_>,
) -> Result<Selection> {
    for condition in conditions {
        if let Some(mask) = pending.take_if(|mask| !condition.is_cheap || count_ones(mask) * DENSE < mask.len()) {
            selection.narrow(&mask);
        }
        if selection.is_empty() {
            return Ok(selection);
        }
        let inputs: Vec<Column> = condition.columns.iter().map(|&column| fetch(column, &selection)).collect();
        let mask = condition.actions.run(&inputs, selection.len())?[0].to_mask();
        pending = Some(match pending {
            Some(earlier) => earlier.iter().zip(mask.iter()).map(|(a, b)| a & b).collect(),
            None => mask,
        });
    }
    if let Some(mask) = pending {
        selection.narrow(&mask);
    }
    Ok(selection)
}
