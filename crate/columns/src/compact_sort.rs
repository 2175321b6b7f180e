//! Sorting for lists that are not rows of a table, such as names or conditions.
//!
//! `slice::sort` compiles to about 10 KB for each type and comparison. These share one copy, and are stable.

use std::cmp::Ordering;

pub trait CompactSort<T> {
    fn compact_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn compact_sort_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.compact_sort_by(|a, b| key(a).cmp(&key(b)));
    }

    fn compact_sort(&mut self)
    where
        T: Ord,
    {
        self.compact_sort_by(T::cmp);
    }
}

impl<T> CompactSort<T> for [T] {
    fn compact_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        for (a, b) in swaps_that_sort(self.len(), &|a, b| compare(&self[a], &self[b])) {
            self.swap(a, b);
        }
    }
}

#[inline(never)]
fn swaps_that_sort(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut swaps = Vec::new();
    if (1..length).all(|position| compare(position - 1, position).is_le()) {
        return swaps;
    }
    let mut sources: Vec<usize> = (0..length).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    // Each cycle of the permutation is walked once, and its places are marked as settled.
    for start in 0..length {
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut sources[place], place);
            if source == start || source == place {
                break;
            }
            swaps.push((place, source));
            place = source;
        }
    }
    swaps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_stable_sort() {
        for length in 0..200 {
            let mut items: Vec<(usize, usize)> = (0..length).map(|at| ((at * at + 7 * length) % 13, at)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            items.compact_sort_by_key(|item| item.0);
            assert_eq!(items, expected);
        }
    }
}
