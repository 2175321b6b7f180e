//! The hash join. The right side is gathered into a table, and the streams of the left side then probe it side by
//! side. With no keys every row matches every other, which gives cross joins and conditions of any shape.
//! Inequalities and alternatives narrow those candidates down, and the residual then tests them.

mod build;
mod candidates;
mod groups;
mod key_filter;
mod probe;
mod ranges;

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, OnceLock};

use build::{BuildSink, Gathered, JoinTable};
use groups::Keys;
use headrace_columns::Header;
use headrace_pipeline::{QueryPipelineBuilder, Sink, Transform};
pub use key_filter::{KeyBits, KeyFilter};
use probe::JoiningTransform;

use crate::Conditions;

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
    /// Some that the residual implies, by which rows are searched for.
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
    /// The columns of the result, counted as in `residual`.
    pub outputs: Vec<usize>,
    pub block_rows: usize,
}

struct HashJoin {
    description: JoinDescription,
    left: Header,
    right: Header,
    keys: Keys,
    alternatives: Vec<Keys>,
    gathered: Mutex<Gathered>,
    table: OnceLock<JoinTable>,
    probes_running: AtomicUsize,
}

impl HashJoin {
    fn table(&self) -> &JoinTable {
        self.table.get().expect("the left side waits for the table")
    }
}

pub fn add_join(
    left: &mut QueryPipelineBuilder,
    mut right: QueryPipelineBuilder,
    description: JoinDescription,
    header: Header,
) {
    let join = Arc::new(HashJoin {
        keys: Keys::new(&description.keys, right.header(), !description.keeps_unmatched_right),
        alternatives: description.alternatives.iter().map(|keys| Keys::new(keys, right.header(), false)).collect(),
        description,
        left: left.header().clone(),
        right: right.header().clone(),
        gathered: Mutex::new(Gathered::new(right.stream_count())),
        table: OnceLock::new(),
        probes_running: AtomicUsize::new(left.stream_count()),
    });
    right.add_per_stream(Header::default(), || BuildSink::new(join.clone()).into_processor());
    left.drop_totals();
    left.run_after(right);
    left.add_per_stream(header, || JoiningTransform::new(join.clone()).into_processor());
}
