//! Summing into a few groups with several totals for each, so that an addition need not wait for the one before.

const LANES: usize = 4;

pub(super) fn has_few(group_count: usize, groups: &[u32]) -> bool {
    group_count * LANES * 8 <= groups.len()
}

/// The wrapped sum of each of a few groups. Neighbouring rows add to different copies of it, so that a row need not
/// wait for the store of the one before.
#[inline(never)]
pub(super) fn sum_in_lanes<T: Copy>(
    group_count: usize,
    groups: &[u32],
    values: &[T],
    widen: impl Fn(T) -> i64,
) -> Vec<i64> {
    let mut lanes = vec![[0i64; LANES]; group_count];
    let mut add = |groups: &[u32], values: &[T]| {
        for (lane, (&group, &value)) in (0..LANES).zip(groups.iter().zip(values)) {
            let sum = &mut lanes[group as usize][lane];
            *sum = sum.wrapping_add(widen(value));
        }
    };
    let (whole_groups, last_groups) = groups.as_chunks::<LANES>();
    let (whole_values, last_values) = values.as_chunks::<LANES>();
    whole_groups.iter().zip(whole_values).for_each(|(groups, values)| add(groups, values));
    add(last_groups, last_values);
    lanes.iter().map(|sums| sums.iter().fold(0i64, |total, &sum| total.wrapping_add(sum))).collect()
}
