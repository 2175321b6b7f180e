//! The hash join. The right side is gathered into a table, and the streams of the left side then probe it side by
//! side. With no keys every row matches every other, which gives cross joins and conditions of any shape.
//! Inequalities and alternatives narrow those candidates down, and the residual then tests them.

mod build;
mod candidates;
mod groups;
mod probe;
mod ranges;
mod spilling;
mod totals;

use std::sync::{Arc, OnceLock};

use build::JoinTable;
use groups::Keys;
use headrace_columns::Result;
use headrace_columns::{Chunk, Header};
use headrace_filters::{Conditions, KeyFilter};
use headrace_pipeline::{QueryPipelineBuilder, Transform};
use headrace_pipeline::{SimpleTransform, StreamKind};
use spilling::{BuildSink, Join, JoiningTransform};
use totals::JoinedTotals;

use crate::spill::Budget;

/// Which of a row's matches make rows of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matches {
    All,
    /// Each row on the left with its first match.
    OnePerLeft,
    /// The same, and a second match is an error.
    SinglePerLeft,
    /// Each row on the right with its first match.
    OnePerRight,
    /// One pair for each key.
    OnePerKey,
    None,
}

#[derive(Clone, Copy)]
pub struct JoinKey {
    pub left: usize,
    pub right: usize,
    pub nulls_match: bool,
}

/// `left > right`, or what the flags make of that.
#[derive(Clone, Copy)]
pub struct Inequality {
    pub left: usize,
    pub right: usize,
    pub left_is_less: bool,
    pub or_equal: bool,
}

pub struct JoinDescription {
    pub keys: Vec<JoinKey>,
    /// The match is the closest row that meets it.
    pub asof: Option<Inequality>,
    /// Inequalities that the residual implies, by which the right side's rows are searched.
    pub inequalities: Vec<Inequality>,
    /// Lists of keys, of which the residual implies at least one. Only for a join without `keys`.
    pub alternatives: Vec<Vec<JoinKey>>,
    /// To be filled with columns of the right side.
    pub key_filters: Vec<(usize, Arc<KeyFilter>)>,
    /// What else a pair must meet. Positions count the left columns, then the right.
    pub residual: Conditions,
    pub matches: Matches,
    /// Whether a row with no match is given out too, beside defaults.
    pub keeps_unmatched_left: bool,
    pub keeps_unmatched_right: bool,
    /// A join that must keep the order of its left side cannot spill.
    pub keeps_order: bool,
    /// The columns of the result, counted as in `residual`.
    pub outputs: Vec<usize>,
    pub block_rows: usize,
    pub budget: Budget,
}

/// The join of the right side, or of a part of it, in memory.
struct HashJoin {
    description: Arc<JoinDescription>,
    left: Header,
    right: Header,
    keys: Keys,
    alternatives: Vec<Keys>,
    table: OnceLock<JoinTable>,
}

impl HashJoin {
    fn new(description: Arc<JoinDescription>, left: Header, right: Header) -> Arc<HashJoin> {
        let keys = Keys::new(&description.keys, &right, !description.keeps_unmatched_right);
        let alternatives = description.alternatives.iter().map(|keys| Keys::new(keys, &right, false)).collect();
        Arc::new(HashJoin { description, left, right, keys, alternatives, table: OnceLock::new() })
    }

    /// The rows of a chunk on the right that belong in the table, if any do, and their packed keys.
    fn pack(&self, chunk: Chunk) -> Option<(Chunk, Vec<u64>)> {
        let chunk = Some(self.keys.rows_to_keep(chunk)).filter(|chunk| !chunk.is_empty())?;
        let keys = self.keys.pack_right(&chunk);
        Some((chunk, keys))
    }

    fn table(&self) -> &JoinTable {
        self.table.get().expect("the left side waits for the table")
    }
}

pub fn add_join(
    left: &mut QueryPipelineBuilder,
    mut right: QueryPipelineBuilder,
    description: JoinDescription,
    header: Header,
) -> Result<()> {
    let [probes, builders] = [left.stream_count(), right.stream_count()];
    let totals = JoinedTotals::of(left, &right, &description.outputs);
    let join = Arc::new(Join::new(description, [left.header().clone(), right.header().clone()], [probes, builders]));
    right.add_per_stream(Header::default(), || BuildSink::new(join.clone(), builders).into_processor());
    totals.iter().for_each(|totals| totals.prepare(left, &mut right));
    left.run_after(right);
    left.add_simple_transform(header, &mut |kind| {
        Ok(match kind {
            StreamKind::Main => Some(JoiningTransform::new(join.clone(), probes).into_processor()),
            StreamKind::Totals => totals.clone().map(SimpleTransform::into_processor),
        })
    })
}
