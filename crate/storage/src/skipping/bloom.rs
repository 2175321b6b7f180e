//! A Bloom filter of hashes, with all bits of an item in one word.

/// With five bits set for each, about one absent item in a hundred passes.
const BITS_PER_ITEM: usize = 12;

pub(super) struct Bloom(Vec<u64>);

fn bits_of(item: u64) -> u64 {
    (0..5).fold(0, |bits, number| bits | 1 << (item >> (6 * number) & 63))
}

impl Bloom {
    pub fn of(mut items: Vec<u64>) -> Bloom {
        items.sort_unstable();
        items.dedup();
        let mut filter = Bloom(vec![0; items.len() * BITS_PER_ITEM / 64 + 1]);
        for item in items {
            let word = filter.word_of(item);
            filter.0[word] |= bits_of(item);
        }
        filter
    }

    fn word_of(&self, item: u64) -> usize {
        (((item >> 32) * self.0.len() as u64) >> 32) as usize
    }

    pub fn may_have(&self, item: u64) -> bool {
        self.0[self.word_of(item)] & bits_of(item) == bits_of(item)
    }

    pub fn byte_size(&self) -> usize {
        size_of_val(&self.0[..])
    }
}
