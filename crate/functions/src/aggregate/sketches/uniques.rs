//! Estimated counts of distinct values. A small group keeps the hashes of its values, and so is counted exactly. No
//! result depends on the order of the rows, or on how they were split.

use headrace_columns::binary::{read_bytes, read_length, write_length};
use headrace_columns::{Column, DataType, Result, bail};

use super::hashes::{Hashes, hash_rows};
use super::hyperloglog::HyperLogLog;
use super::{SKETCH_MARK, is_list_of_values};
use crate::aggregate::Groups;
use crate::aggregate::collected::read_rows;
use crate::aggregate::persist::Persist;
use crate::aggregate::states::{Accumulator, Function};

/// A theta sketch estimates from the hash that has this many below it.
const THETA_RANK: usize = 4096;

#[derive(Clone, Copy)]
pub(in crate::aggregate) enum Estimator {
    /// With 2 to this power registers. It takes over once the hashes have as many bytes.
    HyperLogLog(u32),
    Theta,
}

pub(in crate::aggregate) fn estimated_distinct(types: Vec<DataType>, estimator: Estimator) -> Function {
    Uniques { types, estimator }.into_function()
}

enum Sketch {
    /// The hashes themselves. A theta sketch drops those above the bound.
    Hashes {
        hashes: Hashes,
        bound: u64,
    },
    Registers(Box<HyperLogLog>),
}

impl Default for Sketch {
    fn default() -> Sketch {
        Sketch::Hashes { hashes: Hashes::default(), bound: u64::MAX }
    }
}

fn ascending(hashes: &Hashes) -> Vec<u64> {
    let mut sorted = Vec::from_iter(hashes.iter().copied());
    sorted.sort_unstable();
    sorted
}

impl Persist for Sketch {
    /// After the mark: 0 and the hashes, or the precision and the registers.
    fn write(&self, out: &mut Vec<u8>) {
        match self {
            Sketch::Hashes { hashes, .. } => {
                out.extend([SKETCH_MARK, 0]);
                write_length(hashes.len() as u64, out);
                ascending(hashes).iter().for_each(|hash| hash.write(out));
            }
            Sketch::Registers(sketch) => {
                out.extend([SKETCH_MARK, sketch.registers().len().ilog2() as u8]);
                out.extend_from_slice(sketch.registers());
            }
        }
    }

    fn read(input: &mut &[u8]) -> Result<Sketch> {
        match read_bytes(input, 2)?[1] {
            0 => {
                let hashes = (0..read_length(input)?).map(|_| u64::read(input)).collect::<Result<_>>()?;
                Ok(Sketch::Hashes { hashes, bound: u64::MAX })
            }
            precision @ 12..=20 => {
                let mut sketch = HyperLogLog::new(precision.into());
                sketch.merge(read_bytes(input, 1 << precision)?);
                Ok(Sketch::Registers(Box::new(sketch)))
            }
            _ => bail!(INCORRECT_DATA, "The state of a distinct count is damaged"),
        }
    }
}

struct Uniques {
    types: Vec<DataType>,
    estimator: Estimator,
}

impl Uniques {
    #[inline]
    fn insert(&self, sketch: &mut Sketch, hash: u64) {
        match sketch {
            Sketch::Registers(registers) => registers.insert(hash),
            Sketch::Hashes { bound, .. } if hash > *bound => {}
            Sketch::Hashes { .. } => self.keep(sketch, hash),
        }
    }

    fn keep(&self, sketch: &mut Sketch, hash: u64) {
        let Sketch::Hashes { hashes, bound } = sketch else { return };
        hashes.insert(hash);
        match self.estimator {
            Estimator::HyperLogLog(precision) if hashes.len() > 1 << (precision - 3) => {
                let mut registers = HyperLogLog::new(precision);
                hashes.iter().for_each(|&hash| registers.insert(hash));
                *sketch = Sketch::Registers(Box::new(registers));
            }
            Estimator::Theta if hashes.len() > THETA_RANK * 3 / 2 => {
                *bound = ascending(hashes)[THETA_RANK];
                hashes.retain(|hash| hash <= bound);
            }
            _ => {}
        }
    }

    fn count(&self, sketch: &Sketch) -> u64 {
        match (sketch, self.estimator) {
            (Sketch::Registers(registers), _) => registers.estimate().round() as u64,
            (Sketch::Hashes { hashes, .. }, Estimator::Theta) if hashes.len() > THETA_RANK => {
                (THETA_RANK as f64 * u64::MAX as f64 / ascending(hashes)[THETA_RANK] as f64).round() as u64
            }
            (Sketch::Hashes { hashes, .. }, _) => hashes.len() as u64,
        }
    }
}

impl Accumulator for Uniques {
    type State = Sketch;

    fn add(&self, sketches: &mut [Sketch], groups: Groups<'_>, args: &[Column]) -> Result<()> {
        let hashes = hash_rows(args, groups.rows()).into_iter().enumerate();
        hashes.for_each(|(row, hash)| self.insert(&mut sketches[groups.at(row)], hash));
        Ok(())
    }

    fn merge(&self, sketch: &mut Sketch, mut later: Sketch) {
        if matches!(sketch, Sketch::Hashes { hashes, .. } if hashes.is_empty() || matches!(later, Sketch::Registers(_)))
        {
            std::mem::swap(sketch, &mut later);
        }
        match (sketch, later) {
            (Sketch::Registers(registers), Sketch::Registers(later)) => registers.merge(later.registers()),
            (sketch, Sketch::Hashes { hashes, .. }) => hashes.into_iter().for_each(|hash| self.insert(sketch, hash)),
            (Sketch::Hashes { .. }, Sketch::Registers(_)) => unreachable!("they have changed places"),
        }
    }

    fn read(&self, input: &mut &[u8]) -> Result<Sketch> {
        if is_list_of_values(input) {
            let mut sketch = [Sketch::default()];
            let state = Column::String([*input].into_iter().collect());
            let (owners, values) = read_rows(&self.types, Groups::One { group: 0, rows: 1 }, &state)?;
            self.add(&mut sketch, Groups::Many(&owners), &values)?;
            return Ok(std::mem::take(&mut sketch[0]));
        }
        match (Sketch::read(input)?, self.estimator) {
            (Sketch::Registers(registers), Estimator::HyperLogLog(precision))
                if registers.registers().len() == 1 << precision =>
            {
                Ok(Sketch::Registers(registers))
            }
            (Sketch::Registers(_), _) => bail!(INCORRECT_DATA, "The state is that of another kind of sketch"),
            (hashes, _) => Ok(hashes),
        }
    }

    fn results(&self, sketches: &[Sketch]) -> Result<Column> {
        Ok(sketches.iter().map(|sketch| self.count(sketch)).collect())
    }
}
