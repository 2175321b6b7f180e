//! The values of a moving frame by their rank, in a Fenwick tree over the sorted values of all rows.

use std::ops::Range;

/// For a row that has no place among the values, such as a NaN.
const NO_PLACE: u32 = u32::MAX;

pub(in crate::aggregate) struct Ranked {
    place_of_row: Vec<u32>,
    /// Empty if each row weighs 1.
    weights: Vec<u64>,
    /// Entry `i` has the weight of the places before `i`, back to `i` without its lowest bit.
    sums: Vec<u64>,
    total: u64,
}

impl Ranked {
    /// `places` has rows with their places, in rising order of those.
    pub fn new(rows: usize, places: &mut dyn Iterator<Item = (u32, u32)>, weights: Vec<u64>) -> Ranked {
        let mut place_of_row = vec![NO_PLACE; rows];
        let mut count = 0;
        for (row, place) in places {
            (place_of_row[row as usize], count) = (place, place as usize + 1);
        }
        Ranked { place_of_row, weights, sums: vec![0; count + 1], total: 0 }
    }

    pub fn change(&mut self, rows: Range<u32>, is_entering: bool) {
        for row in rows.map(|row| row as usize).filter(|&row| self.place_of_row[row] != NO_PLACE) {
            let weight = self.weights.get(row).copied().unwrap_or(1);
            let change = if is_entering { weight } else { weight.wrapping_neg() };
            self.total = self.total.wrapping_add(change);
            let mut entry = self.place_of_row[row] as usize + 1;
            while let Some(sum) = self.sums.get_mut(entry) {
                *sum = sum.wrapping_add(change);
                entry += entry & entry.wrapping_neg();
            }
        }
    }

    pub fn total(&self) -> u64 {
        self.total
    }

    /// The place of the value that has this rank, from 0 and below the total.
    pub fn place_at(&self, mut rank: u64) -> usize {
        let mut place = 0;
        for bit in (0..=self.sums.len().ilog2()).rev() {
            if let Some(&sum) = self.sums.get(place | 1 << bit).filter(|&&sum| sum <= rank) {
                (place, rank) = (place | 1 << bit, rank - sum);
            }
        }
        place
    }

    /// The ranks that a place has.
    pub fn ranks_of(&self, place: usize) -> Range<u64> {
        let before = |place: usize| {
            let entries = std::iter::successors(Some(place), |&entry| (entry > 0).then(|| entry & (entry - 1)));
            entries.fold(0, |sum: u64, entry| sum.wrapping_add(self.sums[entry]))
        };
        before(place)..before(place + 1)
    }
}
