//! A block of times as 32-bit seconds from a midnight near them. Wasm divides those in vectors, and 64 bits one by one.

use headrace_columns::time::{SECONDS_PER_DAY, TimeZone};
use headrace_columns::{Column, DataType};
use jiff::Timestamp;

use super::{DAY, FIRST_DAY, LAST_DAY, ticks_per_second};
use crate::numeric::bits;

/// Up to this many ticks, a product of floats rounds down to the exact quotient.
const EXACT_BITS: u32 = 50;
/// Kept free at both ends of the 32 bits, for a zone's offset.
const MARGIN: u32 = 2 * SECONDS_PER_DAY as u32;
/// With more changes of a zone's offset, each row looks up its own.
const MAX_PASSES: usize = 6;
const LOOKUP_SHIFT: u32 = 18;

pub(crate) struct Seconds {
    /// The day since 1970 whose midnight in UTC they count from.
    pub origin_day: i32,
    pub values: Vec<u32>,
    least: u32,
    greatest: u32,
}

impl Seconds {
    /// The instants of a flat column, unless it has dates, or times too far from its first.
    pub fn of(column: &Column, data_type: &DataType) -> Option<Seconds> {
        let (origin_day, values): (i64, Vec<u32>) = match data_type {
            DataType::DateTime(_) => (-3, bits::<u32>(column).iter().map(|at| at.saturating_add(3 * 86_400)).collect()),
            DataType::DateTime64(..) => whole_seconds(bits(column), ticks_per_second(data_type))?,
            _ => return None,
        };
        let (least, greatest) = values.iter().fold((u32::MAX, 0), |(least, most), &at| (at.min(least), at.max(most)));
        let day_of = |seconds: u32| origin_day + i64::from(seconds) / SECONDS_PER_DAY;
        let fits = least >= MARGIN && greatest <= u32::MAX - MARGIN && least <= greatest;
        (fits && day_of(least) > FIRST_DAY.into() && day_of(greatest) < LAST_DAY.into()).then_some(Seconds {
            origin_day: origin_day as i32,
            values,
            least,
            greatest,
        })
    }

    pub fn origin(&self) -> i64 {
        i64::from(self.origin_day) * SECONDS_PER_DAY
    }

    /// The first and last instants, in seconds since 1970.
    pub fn range(&self) -> [i64; 2] {
        [self.least, self.greatest].map(|at| self.origin() + i64::from(at))
    }

    /// The same on a zone's wall clock.
    pub fn local(&self, zone: &TimeZone) -> Option<Vec<u32>> {
        let first = self.origin() + i64::from(self.least);
        // Where each offset starts.
        let mut offsets = vec![(0, zone.offset_at(first))];
        if zone.fixed_offset().is_none() {
            for change in zone.rules().following(Timestamp::from_second(first).ok()?) {
                match u32::try_from(change.timestamp().as_second() - self.origin()) {
                    Ok(since) if since <= self.greatest => offsets.push((since, change.offset().seconds())),
                    _ => break,
                }
                if offsets.len() > MAX_PASSES.max(self.values.len() / 8) {
                    return None;
                }
            }
        }
        if offsets.len() > MAX_PASSES {
            return Some(self.looking_up(&offsets));
        }
        let mut local: Vec<u32> = self.values.iter().map(|at| at.wrapping_add_signed(offsets[0].1)).collect();
        for pair in offsets.windows(2) {
            let since = pair[1].0;
            let step = pair[1].1 - pair[0].1;
            for (local, &at) in local.iter_mut().zip(&self.values) {
                *local = local.wrapping_add_signed(if at >= since { step } else { 0 });
            }
        }
        Some(local)
    }

    fn looking_up(&self, offsets: &[(u32, i32)]) -> Vec<u32> {
        let holding_at = |at: u32| offsets.partition_point(|&(since, _)| since <= at) - 1;
        // For each stretch of three days, its offset, unless that changes in it.
        let stretches = (0..=(self.greatest - self.least) >> LOOKUP_SHIFT).map(|number| {
            let start = self.least + (number << LOOKUP_SHIFT);
            let holding = holding_at(start);
            (holding == holding_at(start.saturating_add(1 << LOOKUP_SHIFT))).then(|| offsets[holding].1)
        });
        let steady: Vec<Option<i32>> = stretches.collect();
        let offset_at =
            |at: u32| steady[((at - self.least) >> LOOKUP_SHIFT) as usize].unwrap_or_else(|| offsets[holding_at(at)].1);
        self.values.iter().map(|&at| at.wrapping_add_signed(offset_at(at))).collect()
    }

    /// Days since 1970 on a zone's calendar.
    pub fn local_days(&self, zone: &TimeZone) -> Option<Vec<i32>> {
        let day_of = |&at: &u32| self.origin_day + DAY.quotient(at) as i32;
        Some(match zone.fixed_offset() {
            Some(0) => self.values.iter().map(day_of).collect(),
            _ => self.local(zone)?.iter().map(day_of).collect(),
        })
    }
}

/// A day about as far before the first value as the others may lie after it, and the seconds since that day.
fn whole_seconds(ticks: &[i64], per_second: i64) -> Option<(i64, Vec<u32>)> {
    /// Its low bits count in ones, so they turn an integer into a float and back.
    const MAGIC: f64 = (1u64 << 52) as f64;
    let per_day = per_second * SECONDS_PER_DAY;
    // A power of ten is in part a power of two, which a shift takes off.
    let shift = per_second.trailing_zeros();
    let reach = (per_second << 32).min(1 << (EXACT_BITS + shift));
    let origin_day = ticks.first()?.div_euclid(per_day) - reach / 2 / per_day;
    let origin = origin_day.checked_mul(per_day)?;
    let reciprocal = 1.0 / (per_second >> shift) as f64;
    origin.checked_add(reach)?;
    let mut excess = 0;
    let second_of = |&at: &i64| {
        let since = at.wrapping_sub(origin) as u64 >> shift;
        let halfway = f64::from_bits(since | MAGIC.to_bits()) - (MAGIC - 0.5);
        let second = ((halfway * reciprocal).floor() + MAGIC).to_bits() ^ MAGIC.to_bits();
        excess |= since >> EXACT_BITS | second >> 32;
        second as u32
    };
    let seconds = ticks.iter().map(second_of).collect();
    (excess == 0).then_some((origin_day, seconds))
}
