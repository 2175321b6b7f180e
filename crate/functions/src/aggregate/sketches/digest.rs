//! The t-digest: values with weights, of which neighbours are joined once there are many. The nearer they lie to either
//! end, the fewer are joined.

use std::sync::Arc;

use headrace_columns::binary::{read_length, write_length};
use headrace_columns::{Column, DataType, Result};

use super::{SKETCH_MARK, is_list_of_values};
use crate::aggregate::Groups;
use crate::aggregate::collected::read_rows;
use crate::aggregate::persist::{Persist, read_piece};
use crate::aggregate::quantile_methods::Quantiles;
use crate::aggregate::sorting::ascending;
use crate::aggregate::states::{Accumulator, Function};
use crate::numeric::to_vec;

/// Up to this many centroids, none is joined. Joining leaves about 40 for each doubling of the weight.
const MAX_CENTROIDS: usize = 4096;
/// The greatest share of the weight that a centroid at the median may have.
const MAX_SHARE: f64 = 0.01;

/// A second argument has the weights.
pub(in crate::aggregate) fn digest(types: Vec<DataType>, quantiles: Arc<Quantiles>) -> Function {
    Digests { types, quantiles }.into_function()
}

/// Means with their weights, in no order.
#[derive(Default)]
struct Digest(Vec<(f64, f64)>);

impl Digest {
    #[inline]
    fn push(&mut self, centroid: (f64, f64)) {
        if self.0.len() >= MAX_CENTROIDS {
            self.compress();
        }
        self.0.push(centroid);
    }

    fn sorted(&self) -> Vec<(f64, f64)> {
        let means: Vec<f64> = self.0.iter().map(|centroid| centroid.0).collect();
        ascending(&means).into_iter().map(|row| self.0[row as usize]).collect()
    }

    fn compress(&mut self) {
        let sorted = self.sorted();
        let mut before = 0.0;
        let total: f64 = sorted.iter().map(|centroid| centroid.1).sum();
        self.0.clear();
        for (mean, weight) in sorted {
            if let Some(last) = self.0.last_mut() {
                let joined = last.1 + weight;
                let nearer_end = f64::min(before, total - before - joined) / total;
                let is_light = joined <= 4.0 * MAX_SHARE * total * nearer_end * (1.0 - nearer_end);
                if is_light && (mean == last.0 || (mean - last.0).is_finite()) {
                    *last = (if mean == last.0 { mean } else { last.0 + (mean - last.0) * (weight / joined) }, joined);
                    continue;
                }
                before += last.1;
            }
            self.0.push((mean, weight));
        }
    }
}

impl Persist for Digest {
    /// Weights are whole numbers, and mostly small.
    fn write(&self, out: &mut Vec<u8>) {
        out.push(SKETCH_MARK);
        write_length(self.0.len() as u64, out);
        for (mean, weight) in &self.0 {
            mean.write(out);
            write_length(*weight as u64, out);
        }
    }

    fn read(input: &mut &[u8]) -> Result<Digest> {
        u8::read(input)?;
        let centroids = (0..read_length(input)?).map(|_| Ok((f64::read(input)?, read_length(input)? as f64)));
        centroids.collect::<Result<_>>().map(Digest)
    }
}

struct Digests {
    types: Vec<DataType>,
    quantiles: Arc<Quantiles>,
}

impl Accumulator for Digests {
    type State = Digest;

    fn add(&self, digests: &mut [Digest], groups: Groups<'_>, args: &[Column]) -> Result<()> {
        let weights = args.get(1).map_or(Vec::new(), |weights| to_vec::<f64>(&weights.flat()));
        for (row, value) in to_vec::<f64>(&args[0].flat()).into_iter().enumerate() {
            let weight = weights.get(row).copied().unwrap_or(1.0);
            if weight > 0.0
                && let Some(value) = self.quantiles.method.prepared(value)
            {
                digests[groups.at(row)].push((value, weight));
            }
        }
        Ok(())
    }

    fn merge(&self, digest: &mut Digest, later: Digest) {
        later.0.into_iter().for_each(|centroid| digest.push(centroid));
    }

    fn read(&self, input: &mut &[u8]) -> Result<Digest> {
        if !is_list_of_values(input) {
            return Digest::read(input);
        }
        let mut digest = [Digest::default()];
        let state = Column::String([read_piece(input)?].into_iter().collect());
        let (owners, values) = read_rows(&self.types, Groups::One { group: 0, rows: 1 }, &state)?;
        self.add(&mut digest, Groups::Many(&owners), &values)?;
        Ok(std::mem::take(&mut digest[0]))
    }

    fn results(&self, digests: &[Digest]) -> Result<Column> {
        let Quantiles { method, levels, .. } = &*self.quantiles;
        let mut results = Vec::new();
        for sorted in digests.iter().map(Digest::sorted) {
            results.extend(levels.iter().map(|&level| method.of_weighted(&sorted, level).unwrap_or(f64::NAN)));
        }
        Ok(self.quantiles.column_of(results, None))
    }
}
