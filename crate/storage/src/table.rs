//! What a query can read from.

use std::sync::Arc;

use headrace_columns::sort::SortKey;
use headrace_columns::{Block, Header, Result};
use headrace_filters::{Boundary, Conditions, FilterTransform, KeyFilter};
use headrace_functions::{ColumnId, Expr, FunctionContext};
use headrace_pipeline::{Pipe, SimpleTransform};

/// A table never changes: a write makes a new one.
pub trait Table: Send + Sync {
    /// The name of the plan step that reads it.
    fn step_name(&self) -> &'static str;

    fn header(&self) -> &Header;

    /// How many columns at the end of the header `*` leaves out.
    fn hidden_columns(&self) -> usize {
        0
    }

    /// For the planner. It may be a guess.
    fn estimated_rows(&self) -> u64;

    /// Whether its rows are fetched or parsed, so that reading them twice costs more than keeping them.
    fn is_external(&self) -> bool {
        false
    }

    /// Its rows, if they are made up rather than stored.
    fn generated(&self) -> Option<Generated<'_>> {
        None
    }

    /// At most how many values a column has, if that is known.
    fn distinct_bound(&self, _column: usize) -> Option<u64> {
        None
    }

    /// A column's least and greatest value as the numbers that hold them, if those are known.
    fn value_range(&self, _column: usize) -> Option<[f64; 2]> {
        None
    }

    /// Whether a column is known to have no NULL, whatever its type.
    fn is_without_nulls(&self, _column: usize) -> bool {
        false
    }

    /// The order in which each stream can be read.
    fn sorting_key(&self) -> &[SortKey] {
        &[]
    }

    /// The same table under PREWHERE, if that differs from filtering what it gives.
    fn with_prewhere(&self, _condition: Expr) -> Option<Arc<dyn Table>> {
        None
    }

    /// The same table with more columns at its end, if it keeps this JSON column's paths apart. They are nullable, and in
    /// each row at most one has a value: that at the path.
    fn with_path(&self, _column: usize, _path: &[u8], _gives_objects: bool) -> Option<Arc<dyn Table>> {
        None
    }

    fn read(&self, request: &ReadRequest<'_>) -> Result<Pipe>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// A later ORDER BY with a limit will drop the rows beyond this boundary, so they need not be read.
#[derive(Clone)]
pub struct TopHint {
    pub key: SortKey,
    pub boundary: Arc<Boundary>,
}

/// Columns are positions in the table's header, and expressions know them as `ColumnId(position)`.
pub struct ReadRequest<'a> {
    pub columns: Vec<usize>,
    /// Only rows that meet all of these are given out.
    pub filters: Vec<Expr>,
    /// Set if each stream must follow the sorting key.
    pub in_order: Option<Direction>,
    pub top: Option<TopHint>,
    /// Columns whose rows may be dropped unless a join has their value.
    pub key_filters: Vec<(usize, Arc<KeyFilter>)>,
    /// Set if no more than this many rows will be taken.
    pub limit: Option<u64>,
    pub max_streams: usize,
    pub context: &'a FunctionContext,
}

impl ReadRequest<'_> {
    pub fn block_rows(&self) -> usize {
        let limit = if self.filters.is_empty() { self.limit.unwrap_or(u64::MAX) } else { u64::MAX };
        (self.context.settings.block_rows() as u64).min(limit).max(1) as usize
    }

    pub fn header(&self, table: &Header) -> Header {
        self.columns.iter().map(|&column| table[column].clone()).collect()
    }

    /// For a table that does no filtering of its own: `read` gets the columns that the filters need as well.
    pub fn filtering(&self, table: &Header, read: impl FnOnce(Vec<usize>) -> Result<Pipe>) -> Result<Pipe> {
        let mut ids: Vec<ColumnId> = self.columns.iter().map(|&column| ColumnId(column as u32)).collect();
        for id in self.filters.iter().flat_map(Expr::inputs) {
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
        let mut pipe = read(ids.iter().map(|id| id.0 as usize).collect())?;
        if !self.filters.is_empty() {
            let conditions = Conditions::new(&ids, &self.filters)?;
            let filter = FilterTransform { conditions, kept: (0..self.columns.len()).collect() };
            pipe.add_per_stream(self.header(table), || filter.clone().into_processor());
        }
        Ok(pipe)
    }
}

pub enum Generated<'a> {
    Rows(&'a Block),
    /// The first, the step and the count.
    Numbers([u64; 3]),
}
