//! Finding the granules whose range holds a member of a set.

use std::cell::OnceCell;
use std::cmp::Ordering;

use headrace_columns::Column;
use headrace_columns::sort::{SortKey, SortOrder, compare_rows, sort_permutation};

use super::ranges::Ranges;

/// A large set mostly has a member in every granule, and about this many show that without sorting them all.
const SAMPLED_MEMBERS: usize = 16_384;

pub(super) struct MemberSearch {
    members: Column,
    sample: OnceCell<Sorted>,
    all: OnceCell<Sorted>,
}

impl MemberSearch {
    pub fn new(members: Column) -> MemberSearch {
        MemberSearch { members, sample: OnceCell::new(), all: OnceCell::new() }
    }

    pub fn has_member_in(&self, ranges: &Ranges, granule: usize) -> bool {
        let stride = self.members.len() / SAMPLED_MEMBERS;
        let sample = || {
            let rows: Vec<u32> = (0..self.members.len() as u32).step_by(stride).collect();
            Sorted::new(self.members.take(&rows))
        };
        (stride > 1 && self.sample.get_or_init(sample).has_member_in(ranges, granule))
            || self.all.get_or_init(|| Sorted::new(self.members.clone())).has_member_in(ranges, granule)
    }
}

struct Sorted {
    members: Column,
    order: Vec<u32>,
}

impl Sorted {
    fn new(members: Column) -> Sorted {
        let key = SortKey { column: 0, order: SortOrder::ASCENDING };
        Sorted { order: sort_permutation(std::slice::from_ref(&members), &[key], members.len(), None), members }
    }

    fn has_member_in(&self, ranges: &Ranges, granule: usize) -> bool {
        let compare =
            |member: u32, end| compare_rows(&self.members, member as usize, &ranges.ends, end, Ordering::Greater);
        let first = self.order.partition_point(|&member| compare(member, granule).is_lt());
        self.order.get(first).is_some_and(|&member| compare(member, ranges.granules() + granule).is_le())
    }
}
