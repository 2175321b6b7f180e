//! The distinct rows of each group: counted, or passed on to another function.
//!
//! All groups share one hash table of (value, group) pairs, so a small group costs no allocation of its own and a
//! large one no more than a table of its own would.

use std::ops::Range;
use std::sync::Arc;

use headrace_columns::keys::{GroupTable, KeyEncoder};
use headrace_columns::{Column, DataType, Result, bail};

use super::adapter::skip_nulls;
use super::collected::{from_rows, read_rows, write_rows};
use super::sketches::{Estimator, estimated_distinct};
use super::sliding::{distinct_count, with_sliding};
use super::sorting::equal_runs;
use super::states::{Function, States, combine, destinations, downcast, function, take_groups};
use super::{AggregateCall, AggregateStates, BoundAggregate, Groups};
use crate::Registry;
use crate::framework::Role;
use crate::framework::rowwise::name_in;

pub(super) fn register(registry: &mut Registry) {
    registry.family("Aggregates: distinct values");
    registry
        .aggregate("uniqExact", 1.., count_distinct)
        .role(Role::CountDistinct)
        .alias("countDistinct")
        .any_case()
        .handles_nulls()
        .doc("The number of distinct values.", "SELECT uniqExact(number % 3) FROM numbers(9)");
    registry.aggregate("uniq", 1.., count_distinct).role(Role::CountDistinct).handles_nulls().doc(
        "The number of distinct values. It is exact, where ClickHouse estimates.",
        "SELECT uniq(number % 3) FROM numbers(9)",
    );
    let combined =
        "A HyperLogLog of 2^17 bytes, or as the parameter says: exact to 16,384 values, then within about 0.3%.";
    registry.rare(|registry| {
        for (example, estimator, summary) in [
            ("uniqCombined(7)", Estimator::HyperLogLog(17), combined),
            ("uniqCombined64(7)", Estimator::HyperLogLog(17), "The same as `uniqCombined`."),
            (
                "uniqHLL12(7)",
                Estimator::HyperLogLog(12),
                "A HyperLogLog of 4 KB: exact to 512 values, then within about 1.6%.",
            ),
            ("uniqTheta(7)", Estimator::Theta, "A theta sketch: exact to 4,096 values, then within about 1.6%."),
        ] {
            let bind = move |call: &mut AggregateCall<'_>| estimate_distinct(call, estimator);
            registry.aggregate(name_in(example), 1.., bind).handles_nulls().doc(summary, example);
        }
        registry
            .aggregate("approx_count_distinct", 1.., |call| estimate_distinct(call, Estimator::HyperLogLog(14)))
            .any_case()
            .handles_nulls()
            .doc("A HyperLogLog of 16 KB: exact to 2,048 values, then within about 0.8%.", "approx_count_distinct(7)");
        registry
            .aggregate("groupBitmap", 1..=1, |call| {
                call.require(0, DataType::is_integer, "an integer")?;
                count_distinct(call)
            })
            .doc(
                "The number of distinct integers. Its state is a bitmap.",
                "SELECT groupBitmap(number % 3) FROM numbers(9)",
            );
        for (name, example) in [
            ("groupBitmapOr", "groupBitmapOr(bitmapBuild([1, 2]))"),
            ("groupBitmapAnd", "groupBitmapAnd(bitmapBuild([1, 2]))"),
            ("groupBitmapXor", "groupBitmapXor(bitmapBuild([1, 2]))"),
        ] {
            registry
                .aggregate(name, 1..=1, combine_bitmaps)
                .doc("The size of the bitmap that the operation leaves.", example);
        }
        registry
            .aggregate("uniqUpTo", 1.., |call| {
                let Some(limit @ 0..=100) =
                    call.parameter_values(0, 1)?.first().map_or(Some(5), |limit| limit.as_u64())
                else {
                    bail!(ARGUMENT_OUT_OF_BOUND, "The limit of uniqUpTo must be from 0 to 100");
                };
                let capped = combine(vec![(count_distinct(call)?.function, 0..call.args.len())], move |counts| {
                    Ok(counts[0].as_slice::<u64>().iter().map(|&count| count.min(limit + 1)).collect())
                });
                call.finish(DataType::UInt64, capped)
            })
            .handles_nulls()
            .doc("The number of distinct values, or N + 1 if above N.", "SELECT uniqUpTo(3)(number) FROM numbers(9)");
    });
}

fn count_distinct(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    counting(call, distinct(call.types(), None))
}

fn estimate_distinct(call: &mut AggregateCall<'_>, mut estimator: Estimator) -> Result<BoundAggregate> {
    if call.name.starts_with("uniqCombined")
        && let Some(precision) = call.parameter_values(0, 1)?.first()
    {
        let Some(precision @ 12..=20) = precision.as_u64() else {
            bail!(ARGUMENT_OUT_OF_BOUND, "The precision of {} must be from 12 to 20", call.name);
        };
        estimator = Estimator::HyperLogLog(precision as u32);
    }
    counting(call, estimated_distinct(call.types(), estimator))
}

/// A window holds all its rows anyway, so even a sketch counts exactly as it slides.
fn counting(call: &AggregateCall<'_>, function: Function) -> Result<BoundAggregate> {
    Ok(skip_nulls(call.finish(DataType::UInt64, with_sliding(function, call.types(), distinct_count))?))
}

fn combine_bitmaps(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    call.args = vec![call.context.call("bitmapToArray", call.args.clone())?];
    let needs_all = call.name.ends_with("And");
    let needs_odd = call.name.ends_with("Xor");
    from_rows(call, DataType::UInt64, move |args, rows, out| {
        let runs = equal_runs(&args[0].slice(rows.start, rows.len()).as_array().values);
        out.count(
            runs.iter()
                .filter(|run| (!needs_all || run.len() == rows.len()) && (!needs_odd || run.len() % 2 == 1))
                .count(),
        )
    })
}

/// Passes each distinct row of a group to `consumer` once, in the order of arrival. With none, counts them.
pub(super) fn distinct(types: Vec<DataType>, consumer: Option<Function>) -> Function {
    let bits = |data_type: &DataType| {
        usize::from(data_type.is_nullable()) + data_type.base().number_kind().map_or(32, |kind| 8 * kind.width())
    };
    let is_narrow = types.iter().map(bits).sum::<usize>() <= 32;
    let shared = Arc::new(Shared { encoder: KeyEncoder::new(&types), types, is_narrow, consumer });
    function(move || Distinct::new(shared.clone(), Vec::new(), Layout::Alone, Vec::new()))
}

struct Shared {
    encoder: KeyEncoder,
    types: Vec<DataType>,
    is_narrow: bool,
    consumer: Option<Function>,
}

/// Where a pair keeps its group.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// Nowhere: there is only group 0.
    Alone,
    /// In the upper half of the value's word.
    Packed,
    /// In a word after the value's.
    Appended,
}

impl Layout {
    fn width(self, value_width: usize) -> usize {
        value_width + usize::from(self == Layout::Appended)
    }

    #[inline(always)]
    fn group(self, pair: &[u64]) -> usize {
        match self {
            Layout::Alone => 0,
            Layout::Packed => (pair[0] >> 32) as usize,
            Layout::Appended => pair[pair.len() - 1] as usize,
        }
    }

    /// Appends the pair of a group and the value at the start of `source`, which may be a pair itself.
    #[inline(always)]
    fn push(self, shared: &Shared, source: &[u64], group: usize, pairs: &mut Vec<u64>) {
        if shared.is_narrow {
            return pairs.push(u64::from(source[0] as u32) | (group as u64) << 32);
        }
        source[..shared.encoder.width()].iter().for_each(|&word| pairs.push(word));
        if self == Layout::Appended {
            pairs.push(group as u64);
        }
    }
}

/// Pairs that came from a split are distinct already, and get a table only if more are added.
enum Pairs {
    Listed(Vec<u64>),
    Hashed(GroupTable),
}

struct Distinct {
    shared: Arc<Shared>,
    counts: Vec<u64>,
    layout: Layout,
    pairs: Pairs,
    /// The consumer's states, and how many words of the pairs they have seen.
    consumed: Option<(States, usize)>,
    /// The values as columns, and the rows of each group in them, while nothing is added.
    by_group: Option<(Vec<u32>, Vec<Column>)>,
}

/// Rows inserted at once: their pairs stay in the cache.
const BATCH: usize = 8192;

impl Distinct {
    fn new(shared: Arc<Shared>, counts: Vec<u64>, layout: Layout, pairs: Vec<u64>) -> Distinct {
        Distinct { shared, counts, layout, pairs: Pairs::Listed(pairs), consumed: None, by_group: None }
    }

    fn width(&self) -> usize {
        self.layout.width(self.shared.encoder.width())
    }

    fn pairs(&self) -> &[u64] {
        match &self.pairs {
            Pairs::Listed(pairs) => pairs,
            Pairs::Hashed(table) => table.keys(),
        }
    }

    /// The same values in another layout, with the groups that `group_of` gives for each row and pair.
    #[inline(always)]
    fn repacked(&self, source: &[u64], width: usize, group_of: impl Fn(usize, &[u64]) -> usize) -> Vec<u64> {
        let mut pairs = Vec::with_capacity(source.len() / width * self.width());
        for (row, pair) in source.chunks_exact(width).enumerate() {
            self.layout.push(&self.shared, pair, group_of(row, pair), &mut pairs);
        }
        pairs
    }

    fn insert(&mut self, pairs: &[u64]) {
        let width = self.width();
        let mut numbers = Vec::new();
        if let Pairs::Listed(listed) = &self.pairs {
            let mut table = GroupTable::new(width);
            table.insert(listed, &mut numbers);
            self.pairs = Pairs::Hashed(table);
        }
        let Pairs::Hashed(table) = &mut self.pairs else { return };
        let known = table.keys().len();
        table.insert(pairs, &mut numbers);
        table.keys()[known..].chunks_exact(width).for_each(|pair| self.counts[self.layout.group(pair)] += 1);
        self.by_group = None;
    }

    /// The groups and the values of the pairs from this word on.
    fn decode(&self, from: usize) -> (Vec<u32>, Vec<Column>) {
        let pairs = self.pairs()[from..].chunks_exact(self.width());
        let mut values = Vec::new();
        pairs.clone().for_each(|pair| Layout::Alone.push(&self.shared, pair, 0, &mut values));
        (pairs.map(|pair| self.layout.group(pair) as u32).collect(), self.shared.encoder.decode(&values))
    }
}

impl AggregateStates for Distinct {
    fn grow(&mut self, groups: usize) {
        if groups > self.counts.len() {
            self.counts.resize(groups, 0);
            self.by_group = None;
        }
        if groups > 1 && self.layout == Layout::Alone {
            self.layout = if self.shared.is_narrow { Layout::Packed } else { Layout::Appended };
            self.pairs = Pairs::Listed(self.repacked(self.pairs(), self.shared.encoder.width(), |_, _| 0));
            self.consumed = None;
        }
    }

    fn add(&mut self, groups: Groups<'_>, args: &[Column]) -> Result<()> {
        let mut values = Vec::new();
        let width = self.shared.encoder.width();
        self.shared.encoder.encode(args, groups.rows(), &mut values);
        for (number, batch) in values.chunks(BATCH * width).enumerate() {
            match (self.layout, groups) {
                (Layout::Alone, _) => self.insert(batch),
                (layout, Groups::Many(groups)) if width == 1 => {
                    let pairs =
                        batch.iter().zip(&groups[number * BATCH..]).map(|(&value, &group)| [value, group.into()]);
                    self.insert(&match layout {
                        Layout::Packed => pairs.map(|[value, group]| value | group << 32).collect(),
                        _ => pairs.collect::<Vec<_>>().into_flattened(),
                    })
                }
                _ => self.insert(&self.repacked(batch, width, |row, _| groups.at(number * BATCH + row))),
            }
        }
        Ok(())
    }

    fn merge(&mut self, other: States, targets: &[u32]) -> Result<()> {
        let other = downcast::<Self>(other);
        if self.layout == Layout::Alone && other.layout == Layout::Alone && self.pairs().is_empty() {
            if !other.counts.is_empty() {
                *self = other;
            }
            return Ok(());
        }
        for batch in other.pairs().chunks(BATCH * other.width()) {
            self.insert(&self.repacked(batch, other.width(), |_, pair| targets[other.layout.group(pair)] as usize));
        }
        Ok(())
    }

    fn split(mut self: Box<Self>, parts: &[Vec<u32>]) -> Vec<States> {
        let destinations = destinations(parts, self.counts.len());
        let counts: Vec<Vec<u64>> = parts.iter().map(|part| take_groups(&mut self.counts, part)).collect();
        let room = |counts: &Vec<u64>| Vec::with_capacity(counts.iter().sum::<u64>() as usize * self.width());
        let mut lists: Vec<Vec<u64>> = counts.iter().map(room).collect();
        for pair in self.pairs().chunks_exact(self.width()) {
            let (part, group) = destinations[self.layout.group(pair)];
            if let Some(list) = lists.get_mut(part as usize) {
                self.layout.push(&self.shared, pair, group as usize, list);
            }
        }
        let part = |(counts, list)| Box::new(Distinct::new(self.shared.clone(), counts, self.layout, list)) as States;
        counts.into_iter().zip(lists).map(part).collect()
    }

    fn results(&mut self, groups: Range<usize>) -> Result<Column> {
        let Some(consumer) = &self.shared.consumer else { return Ok(self.counts[groups].to_vec().into()) };
        let (mut states, seen) = self.consumed.take().unwrap_or_else(|| (consumer.new_states(), 0));
        states.grow(self.counts.len());
        let (owners, values) = self.decode(seen);
        states.add(Groups::Many(&owners), &values)?;
        let results = states.results(groups);
        self.consumed = Some((states, self.pairs().len()));
        results
    }

    fn serialize(&mut self, groups: Range<usize>) -> Result<Column> {
        let by_group = self.by_group.take().unwrap_or_else(|| {
            let (owners, values) = self.decode(0);
            let (offsets, order) = super::collected::order_by_group(&owners, self.counts.len());
            (offsets, values.iter().map(|column| column.take(&order)).collect())
        });
        let (offsets, values) = self.by_group.insert(by_group);
        Ok(write_rows(offsets, values, groups))
    }

    fn merge_serialized(&mut self, groups: Groups<'_>, states: &Column) -> Result<()> {
        let (owners, values) = read_rows(&self.shared.types, groups, states)?;
        self.add(Groups::Many(&owners), &values)
    }
}
