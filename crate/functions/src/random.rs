//! A seeded generator and the distributions that are drawn from it. It is not fit for secrets.

use std::f64::consts::TAU;

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

pub(crate) struct Random(SplitMix64);

impl Random {
    pub fn new(seed: u64) -> Random {
        Random(SplitMix64::seed_from_u64(seed))
    }

    pub fn next(&mut self) -> u64 {
        self.0.next_u64()
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound as u64) as usize
    }

    /// At least 0, and below 1.
    pub fn fraction(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn normal(&mut self) -> f64 {
        (-2.0 * libm::log(1.0 - self.fraction())).sqrt() * libm::cos(TAU * self.fraction())
    }

    /// A gamma variate, by the method of Marsaglia and Tsang.
    pub fn gamma(&mut self, shape: f64) -> f64 {
        if !(shape > 0.0 && shape.is_finite()) {
            return f64::NAN;
        }
        if shape < 1.0 {
            return self.gamma(shape + 1.0) * self.fraction().powf(1.0 / shape);
        }
        let d = shape - 1.0 / 3.0;
        loop {
            let x = self.normal();
            let v = (1.0 + x / (9.0 * d).sqrt()).powi(3);
            if v > 0.0 && self.fraction().ln() < x * x / 2.0 + d * (1.0 - v + v.ln()) {
                return d * v;
            }
        }
    }

    pub fn chi_squared(&mut self, freedom: f64) -> f64 {
        2.0 * self.gamma(freedom / 2.0)
    }

    /// Each round draws the median of the trials' uniform numbers, which settles half of them.
    pub fn binomial(&mut self, mut trials: f64, mut chance: f64) -> f64 {
        let mut successes = 0.0;
        while (1.0..f64::INFINITY).contains(&trials) {
            let rank = (trials / 2.0).floor() + 1.0;
            let below = self.gamma(rank);
            let above = self.gamma(trials + 1.0 - rank);
            let median = below / (below + above);
            (successes, trials, chance) = match median < chance {
                true => (successes + rank, trials - rank, (chance - median) / (1.0 - median)),
                false => (successes, rank - 1.0, chance / median),
            };
        }
        successes
    }

    /// Counts arrivals: many at once while the time that is left is long.
    pub fn poisson(&mut self, mut mean: f64) -> f64 {
        let mut count = 0.0;
        while mean > 0.0 && mean.is_finite() {
            let arrivals = (mean * 0.875).floor().max(1.0);
            let time = self.gamma(arrivals);
            if time >= mean {
                return count + self.binomial(arrivals - 1.0, mean / time);
            }
            (count, mean) = (count + arrivals, mean - time);
        }
        count
    }

    /// A UUID with the version and the variant in their places. The low half is what is written first.
    pub fn uuid(&mut self, first_half: u64, version: u64) -> u128 {
        u128::from(first_half & !0xf000 | version << 12) | u128::from(self.next() >> 2 | 1 << 63) << 64
    }

    pub fn uuid_at(&mut self, milliseconds: i64) -> u128 {
        let first_half = (milliseconds as u64) << 16 | self.next() >> 48;
        self.uuid(first_half, 7)
    }
}
