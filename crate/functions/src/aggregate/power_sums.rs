//! The state of variance and its kin: sums of powers of each value's distance from the group's first.
//!
//! Sums of the values' own powers lose every digit of a small spread around a large mean, as of timestamps.

use headrace_columns::{Column, Result};

use super::Groups;
use super::persist::{Persist, read_piece};
use super::states::{Accumulator, Function};

/// Which sums are kept, of x, the first argument, and y, the last.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Powers {
    /// x, x².
    Squares,
    /// x, x², x³, x⁴.
    Fourths,
    /// x, x², y, y², xy.
    Pairs,
}

/// Computes a statistic from the count, the five sums, and the origins of x and y, in that order.
pub(super) type Formula = fn(&[f64]) -> f64;

pub(super) const X_ORIGIN: usize = 6;
pub(super) const Y_ORIGIN: usize = 7;

/// The results are those of the formula, or a tuple of them if there are several.
pub(super) fn from_power_sums(powers: Powers, formulas: Vec<Formula>) -> Function {
    Summing { powers, formulas }.into_function()
}

struct Summing {
    powers: Powers,
    formulas: Vec<Formula>,
}

#[derive(Clone, Copy, Default)]
struct PowerSums {
    count: u64,
    origin: [f64; 2],
    sums: [f64; 5],
}

/// The first byte of a state. In format 1 it was 8, the length of the count, and the origin was zero.
const WITH_ORIGIN: u8 = 2;

impl Persist for PowerSums {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(WITH_ORIGIN);
        self.count.write(out);
        self.origin.iter().chain(&self.sums).for_each(|number| number.write(out));
    }

    fn read(input: &mut &[u8]) -> Result<PowerSums> {
        let mut state = PowerSums::default();
        if let Some(rest) = input.strip_prefix(&[WITH_ORIGIN]) {
            *input = rest;
            state.count = Persist::read(input)?;
            for number in state.origin.iter_mut().chain(&mut state.sums) {
                *number = Persist::read(input)?;
            }
            return Ok(state);
        }
        state.count = Persist::read(&mut read_piece(input)?)?;
        for sum in &mut state.sums {
            if !input.is_empty() {
                *sum = Persist::read(&mut read_piece(input)?)?;
            }
        }
        Ok(state)
    }
}

impl PowerSums {
    #[inline]
    fn start_at(&mut self, x: f64, y: f64) {
        if self.count == 0 {
            self.origin = [x, y].map(|first| if first.is_finite() { first } else { 0.0 });
        }
    }

    /// The sums from another origin, by the binomial theorem.
    fn moved_to(self, origin: [f64; 2], powers: Powers) -> PowerSums {
        if origin == self.origin {
            return self;
        }
        let n = self.count as f64;
        let d = self.origin[0] - origin[0];
        let e = self.origin[1] - origin[1];
        let [x, xx, third, fourth, xy] = self.sums;
        let mut sums = [x + n * d, xx + d * (2.0 * x + n * d), 0.0, 0.0, 0.0];
        match powers {
            Powers::Squares => {}
            Powers::Fourths => {
                sums[2] = third + d * (3.0 * xx + d * (3.0 * x + n * d));
                sums[3] = fourth + d * (4.0 * third + d * (6.0 * xx + d * (4.0 * x + n * d)));
            }
            Powers::Pairs => {
                let y = third;
                let yy = fourth;
                sums[2] = y + n * e;
                sums[3] = yy + e * (2.0 * y + n * e);
                sums[4] = xy + d * y + e * (x + n * d);
            }
        }
        PowerSums { count: self.count, origin, sums }
    }

    /// Whether the origins are within ten deviations of zero. Sums from zero are as good then, and round as
    /// ClickHouse's do.
    fn is_near_zero(&self, powers: Powers) -> bool {
        let n = self.count as f64;
        let is_near = |origin: f64, sum: f64, squares: f64| origin * origin * n < 100.0 * (squares - sum * sum / n);
        is_near(self.origin[0], self.sums[0], self.sums[1])
            && (powers != Powers::Pairs || is_near(self.origin[1], self.sums[2], self.sums[3]))
    }
}

#[inline(always)]
fn add_terms<const N: usize>(
    states: &mut [PowerSums],
    groups: Groups<'_>,
    (x, y): (&[f64], &[f64]),
    terms: impl Fn(f64, f64) -> [f64; N],
) {
    const LANES: usize = 4;
    let add = |state: &mut PowerSums, x: f64, y: f64| {
        state.start_at(x, y);
        state.count += 1;
        let terms = terms(x - state.origin[0], y - state.origin[1]);
        state.sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
    };
    match groups {
        Groups::Many(groups) => {
            groups.iter().zip(x.iter().zip(y)).for_each(|(&group, (&x, &y))| add(&mut states[group as usize], x, y))
        }
        Groups::One { group, rows } => {
            let state = &mut states[group as usize];
            state.start_at(x[0], y[0]);
            // Partial sums run as vectors.
            let mut lanes = [[0.0; LANES]; N];
            let in_lanes = rows - rows % (4 * LANES);
            for (x, y) in x[..in_lanes].as_chunks::<LANES>().0.iter().zip(y.as_chunks::<LANES>().0) {
                for lane in 0..LANES {
                    let terms = terms(x[lane] - state.origin[0], y[lane] - state.origin[1]);
                    lanes.iter_mut().zip(terms).for_each(|(sums, term)| sums[lane] += term);
                }
            }
            state.count += in_lanes as u64;
            state.sums.iter_mut().zip(lanes).for_each(|(sum, lanes)| *sum += lanes.iter().sum::<f64>());
            x[in_lanes..].iter().zip(&y[in_lanes..]).for_each(|(&x, &y)| add(state, x, y));
        }
    }
}

impl Accumulator for Summing {
    type State = PowerSums;

    fn add(&self, states: &mut [PowerSums], groups: Groups<'_>, args: &[Column]) -> Result<()> {
        let (x, y) = (args[0].flat(), args[args.len() - 1].flat());
        let values = (x.as_slice(), y.as_slice());
        match self.powers {
            Powers::Squares => add_terms(states, groups, values, |x, _| [x, x * x]),
            Powers::Fourths => add_terms(states, groups, values, |x, _| [x, x * x, x * x * x, x * x * x * x]),
            Powers::Pairs => add_terms(states, groups, values, |x, y| [x, x * x, y, y * y, x * y]),
        }
        Ok(())
    }

    fn merge(&self, state: &mut PowerSums, later: PowerSums) {
        if state.count == 0 {
            *state = later;
        } else if later.count > 0 {
            let later = later.moved_to(state.origin, self.powers);
            state.count = state.count.wrapping_add(later.count);
            state.sums.iter_mut().zip(later.sums).for_each(|(sum, more)| *sum += more);
        }
    }

    fn results(&self, states: &[PowerSums]) -> Result<Column> {
        let apply = |formula: Formula, &state: &PowerSums| {
            let state = if state.is_near_zero(self.powers) { state.moved_to([0.0; 2], self.powers) } else { state };
            let mut values = [state.count as f64; Y_ORIGIN + 1];
            values[1..X_ORIGIN].copy_from_slice(&state.sums);
            values[X_ORIGIN..].copy_from_slice(&state.origin);
            formula(&values)
        };
        let of_all = |&formula: &Formula| states.iter().map(|state| apply(formula, state)).collect();
        let mut results: Vec<Column> = self.formulas.iter().map(of_all).collect();
        Ok(if results.len() == 1 { results.remove(0) } else { Column::tuple(results, states.len()) })
    }
}
